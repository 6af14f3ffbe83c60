//! How long `snap` takes through every door, and how that grows with the input.
//!
//! ```text
//! cargo bench --bench doors -- table [TRANSCRIPT...]   every command, tool, hook and call
//! cargo bench --bench doors -- scale                   time and memory at 2, 20 and 200 MB
//! ```
//!
//! The table has Python and Node rows once `.ci/bindings` has built those packages.

mod calls;
mod commands;
mod inputs;
mod mcp;
mod scale;
mod site;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;

use inputs::{Language, Session};
use site::Site;
use support::{heading, row};

/// The name of a door, and its best time in milliseconds.
type Timings = Vec<(String, f64)>;

fn main() -> anyhow::Result<()> {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    match args.split_first() {
        None => table(&[]),
        Some((mode, transcripts)) if mode == "table" => table(transcripts),
        Some((mode, [])) if mode == "scale" => scale::run(),
        _ => anyhow::bail!("give `table [TRANSCRIPT...]` or `scale`"),
    }
}

fn table(transcripts: &[String]) -> anyhow::Result<()> {
    let packages = calls::Packages::install()?;
    let (mut names, mut columns) = (vec!["Best time, ms".to_owned()], Vec::new());
    let mut measure = |name: String, site: Site| -> anyhow::Result<()> {
        eprintln!("timing {name}");
        let doors = [commands::time(&site)?, mcp::time(&site)?, calls::time(&site, &packages)?];
        columns.push(doors.concat());
        names.push(name);
        Ok(())
    };
    for (tongue, language) in [("en", Language::English), ("ja", Language::Japanese)] {
        for (size, bytes) in [("10 KB", 10_000), ("2 MB", 2_000_000), ("50 MB", 50_000_000)] {
            let session = Session::new(language, bytes);
            measure(
                format!("{tongue} {size}"),
                Site::new(&session.transcript(), Some(session.request()))?,
            )?;
        }
    }
    for path in transcripts.iter().map(Path::new) {
        let name = path.file_stem().unwrap_or_default().display().to_string();
        measure(name, Site::new(&std::fs::read_to_string(path)?, None)?)?;
    }

    heading(&names);
    for (door, _) in &columns[0] {
        let cell = |column: &Timings| match column.iter().find(|(name, _)| name == door) {
            Some((_, ms)) => format!("{ms:.*}", usize::from(*ms < 100.0)),
            None => String::new(),
        };
        row(&[door.clone()].into_iter().chain(columns.iter().map(cell)).collect::<Vec<_>>());
    }
    Ok(())
}
