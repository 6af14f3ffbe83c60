//! Library calls from Rust, Python and Node, and the floor that no render can go under.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use rayon::prelude::*;
use snapctx::compact::{CompactOptions, Compactor};
use snapctx::cost::{self, Assumptions, Counting};
use snapctx::lookup::Search;
use snapctx::{Input, Options};

use crate::Timings;
use crate::inputs::MODEL;
use crate::site::{FILE, REQUEST, Site};
use crate::support::output;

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
            eprintln!("Python and Node: skipped; .ci/bindings builds their packages");
        }
        timers.sort();
        Ok(Self { _folder: folder, timers })
    }
}

pub fn time(site: &Site, packages: &Packages) -> anyhow::Result<Timings> {
    let file = site.path(FILE);
    let options = Options { model: Some(MODEL.into()), ..Options::default() };
    let load = || snapctx::load(Input::Path(&file), None);
    let bundle = snapctx::render(Input::Path(&file), &options)?;
    let search = Search { pattern: "error".into(), ..Search::default() };

    let mut timings = Timings::new();
    let mut call = |name: &str, work: &dyn Fn() -> anyhow::Result<()>| {
        site.best_ms(|| Ok(()), work).map(|ms| timings.push((name.to_owned(), ms)))
    };
    let pages =
        snapctx::internals::prepare(&snapctx::internals::cleaned(Input::Path(&file))?, &options)?
            .pages;
    call("Floor: scan the JSON, draw and deflate", &|| {
        let text = fs::read_to_string(&file)?;
        text.par_lines().for_each(|line| drop(serde_json::from_str::<serde::de::IgnoredAny>(line)));
        pages.par_iter().for_each(|page| drop(std::hint::black_box(page.png())));
        Ok(())
    })?;
    call("Rust `render`", &|| Ok(snapctx::render(Input::Path(&file), &options).map(drop)?))?;
    call("Rust `cost`", &|| {
        Ok(cost::compare(&load()?, &options, Assumptions::default(), Counting::Exact).map(drop)?)
    })?;
    call("Rust `grep`", &|| Ok(search.run(&bundle.turns).map(drop)?))?;
    let Ok(request) = fs::read_to_string(site.path(REQUEST)) else { return Ok(timings) };
    let compactor =
        || Compactor::new(CompactOptions { render: options.clone(), ..CompactOptions::default() });
    call("Rust `compact`", &|| Ok(compactor().compact(&request).map(drop)?))?;

    for (language, interpreter, script) in &packages.timers {
        let printed = output(site.command(interpreter).arg(script).args([
            FILE,
            REQUEST,
            &site.runs.to_string(),
        ]))?;
        let times: BTreeMap<String, f64> = serde_json::from_slice(&printed)?;
        timings.extend(times.into_iter().map(|(call, ms)| (format!("{language} `{call}`"), ms)));
    }
    Ok(timings)
}
