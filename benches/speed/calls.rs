//! Library calls from Rust, Python and Node, in a process that is already running.

use std::fs;
use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;

use snapctx::{Input, Options};

use crate::Timings;
use crate::home::{FILE, Home};
use crate::inputs::MODEL;
use crate::support::output;

/// About 200 turns, which fill several frames, so the last frame is met at every height.
const LAST_RECORDS: usize = 140;
const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The Python and Node packages, installed in a scratch folder; each is an interpreter and a script.
pub struct Packages {
    _folder: tempfile::TempDir,
    timers: Vec<(&'static str, PathBuf, PathBuf)>,
}

impl Packages {
    pub fn install() -> anyhow::Result<Self> {
        let (folder, mut timers) = (tempfile::tempdir()?, Vec::new());
        let (place, root) = (folder.path(), Path::new(ROOT));
        for built in root.join("target/packages").read_dir().into_iter().flatten() {
            let built = built?.path();
            let (language, interpreter, script) =
                if built.extension().is_some_and(|end| end == "whl") {
                    output(
                        Command::new("python3")
                            .args(["-m", "pip", "install", "--no-index", "--target"])
                            .args([place, &built]),
                    )?;
                    ("Python", "python3", "python/bench.py")
                } else {
                    output(
                        Command::new("npm")
                            .args(["install", "--offline", "--prefix"])
                            .args([place, &built]),
                    )?;
                    ("Node", "node", "node/bench.mjs")
                };
            let copy = place.join(Path::new(script).file_name().unwrap_or_default());
            fs::copy(root.join("bindings").join(script), &copy)?;
            timers.push((language, interpreter.into(), copy));
        }
        if timers.is_empty() {
            eprintln!("Python and Node: skipped; bindings/pack builds their packages");
        }
        timers.sort();
        // Node's package is two tarballs.
        timers.dedup();
        Ok(Self { _folder: folder, timers })
    }
}

pub fn time(home: &Home, packages: &Packages) -> anyhow::Result<Timings> {
    let file = home.path(FILE);
    let options = Options { model: Some(MODEL.into()), ..Options::default() };
    let render = || Ok(snapctx::render(Input::Path(&file), &options)?);
    let languages = ["Rust"].into_iter().chain(packages.timers.iter().map(|timer| timer.0));
    let mut timings: Timings =
        languages.map(|language| (format!("`render` in {language}"), f64::INFINITY)).collect();
    // In turns, since the machine's speed drifts by more than the languages differ.
    for _ in 0..home.runs {
        let mut round = vec![home.best_ms(|| Ok(()), render)?];
        for (_, interpreter, script) in &packages.timers {
            let mut timer = home.command(interpreter);
            let printed = output(timer.arg(script).args([FILE, &home.runs.to_string()]))?;
            round.push(serde_json::from_slice(&printed)?);
        }
        timings.iter_mut().zip(round).for_each(|((_, best), ms)| *best = best.min(ms));
    }
    let turns = last_turns_ms(&fs::read_to_string(file)?, &options)?;
    timings.push(("One more turn in a `Conversation`, median".into(), turns[turns.len() / 2]));
    timings.push(("The same, slowest".into(), turns[turns.len() - 1]));
    Ok(timings)
}

/// What it takes to add each of the last turns and get the bundle, from least to most.
fn last_turns_ms(transcript: &str, options: &Options) -> anyhow::Result<Vec<f64>> {
    let lines: Vec<&str> = transcript.split_inclusive('\n').collect();
    let opening = lines[..lines.len() - LAST_RECORDS.min(lines.len() / 2)].concat();
    let whole = snapctx::load(Input::Bytes(transcript.as_bytes()), None)?;
    let mut conversation = snapctx::load(Input::Bytes(opening.as_bytes()), None)?;
    conversation.bundle(options)?;
    let mut times = Vec::new();
    for turn in whole.turns()[conversation.turns().len()..].iter().cloned() {
        let start = Instant::now();
        conversation.push(turn);
        black_box(conversation.bundle(options)?);
        times.push(start.elapsed().as_secs_f64() * 1e3);
    }
    times.sort_by(f64::total_cmp);
    Ok(times)
}
