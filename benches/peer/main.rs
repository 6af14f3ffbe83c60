//! snap beside snapcompact, in one run on one machine.
//!
//! ```text
//! cargo bench --bench peer -- tokens FOLDER [MODEL...]   tokens and money for each transcript
//! cargo bench --bench peer -- process PI_SESSION...      whole-process time and peak memory
//! cargo bench --bench peer -- throughput TRANSCRIPT      characters a second from text to PNGs
//! ```
//!
//! The first run installs snapcompact and bun from npm into `benches/peer/node_modules`.

mod driver;
mod process;
#[path = "../support/mod.rs"]
mod support;
mod throughput;
mod tokens;

use std::path::Path;

use anyhow::bail;
use support::{heading, row};

fn main() -> anyhow::Result<()> {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    let args: Vec<&str> = args.iter().map(String::as_str).collect();
    match args[..] {
        ["tokens", folder, ref models @ ..] => tokens::run(Path::new(folder), models),
        ["process", ref sessions @ ..] if !sessions.is_empty() => process::run(sessions),
        ["throughput", transcript] => throughput::run(Path::new(transcript)),
        // A plain `cargo bench` runs every bench, and this one has no input of its own.
        [] => {
            eprintln!("peer: skipped; benches/peer/main.rs says how to run it");
            Ok(())
        }
        _ => bail!("give `tokens FOLDER [MODEL...]`, `process PI_SESSION...` or `throughput FILE`"),
    }
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
