//! Whole processes, from start to exit, taking turns so that both meet the same machine.
//!
//! snap writes a new bundle each time and cuts nothing. snapcompact keeps its frames in memory, with
//! its default caps on tool output, and bun's cache of compiled sources is warm.

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::ensure;
use snapctx::Settings;
use snapctx::internals::Models;

use crate::support::{figure, output, peak_mib};
use crate::{driver, heading, median, row};

const MODEL: &str = "claude-fable-5-2";
const RUNS: usize = 15;

pub fn run(sessions: &[&str]) -> anyhow::Result<()> {
    heading(&["Session", "`snap`", "snapcompact", "Times as fast"]);
    sessions.iter().try_for_each(|session| race(Path::new(session)))
}

fn race(session: &Path) -> anyhow::Result<()> {
    let scratch = tempfile::tempdir()?;
    let bundle = scratch.path().join("bundle");
    let model = Settings::default().model(Some(MODEL));
    let mut snap = Command::new(env!("CARGO_BIN_EXE_snap"));
    snap.arg("render").arg(session).arg("-o").arg(&bundle).args(["--model", MODEL]);
    let mut tools = [snap, driver::command("compact", session, driver::target(&model))?];

    let (mut times, mut peaks) = (vec![Vec::new(); tools.len()], Vec::new());
    for tool in &tools {
        // This run also warms the caches.
        peaks.push(peak_mib(tool)?);
        clear(&bundle)?;
    }
    for _ in 0..RUNS {
        for (tool, times) in tools.iter_mut().zip(&mut times) {
            let start = Instant::now();
            output(tool)?;
            times.push(start.elapsed().as_secs_f64() * 1e3);
            clear(&bundle)?;
        }
    }

    let times: Vec<f64> = times.into_iter().map(median).collect();
    let cell = |tool: usize| format!("{} ms, {:.0} MiB", figure(times[tool]), peaks[tool]);
    let size = format!("{:.1} MB", session.metadata()?.len() as f64 / 1e6);
    row(&[size, cell(0), cell(1), format!("{:.0}", times[1] / times[0])]);
    Ok(())
}

/// Removes the bundle of a run, if it made one, after checking that the run cut nothing.
fn clear(bundle: &Path) -> anyhow::Result<()> {
    if bundle.exists() {
        let manifest = snapctx::Bundle::open(bundle)?.manifest;
        ensure!(manifest.cuts.is_empty(), "snap cut turns, so it did less than the whole job");
        std::fs::remove_dir_all(bundle)?;
    }
    Ok(())
}
