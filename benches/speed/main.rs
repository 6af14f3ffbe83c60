//! Prints the tables of `docs/speed.md` that concern `snap` alone.
//!
//! ```text
//! cargo bench --bench speed -- times    commands and calls, on sessions of 10 KB to 50 MB
//! cargo bench --bench speed -- growth   time and memory as awkward inputs grow
//! ```
//!
//! The first has rows for Python and Node once `bindings/pack` has built those packages.

mod calls;
mod commands;
mod growth;
mod home;
mod inputs;
mod mcp;
#[path = "../support/mod.rs"]
mod support;

use home::Home;
use inputs::{Language, Session};
use support::{figure, heading, row};

/// What was timed, and its milliseconds.
type Timings = Vec<(String, f64)>;

const SESSIONS: [(&str, Language, usize); 4] = [
    ("10 KB", Language::English, 10_000),
    ("2 MB", Language::English, 2_000_000),
    ("2 MB, Japanese", Language::Japanese, 2_000_000),
    ("50 MB", Language::English, 50_000_000),
];

fn main() -> anyhow::Result<()> {
    let args: Vec<String> = std::env::args().skip(1).filter(|arg| arg != "--bench").collect();
    match &args[..] {
        [] => times().inspect(|()| println!()).and_then(|()| growth::run()),
        [table] if table == "times" => times(),
        [table] if table == "growth" => growth::run(),
        _ => anyhow::bail!("give `times`, `growth`, or nothing for both"),
    }
}

fn times() -> anyhow::Result<()> {
    let packages = calls::Packages::install()?;
    let (mut names, mut columns) = (vec!["Milliseconds"], Vec::new());
    for (name, language, bytes) in SESSIONS {
        eprintln!("timing {name}");
        let session = Session::new(language, bytes);
        let home = Home::new(&session.transcript(), session.request())?;
        let parts = [commands::time(&home)?, mcp::time(&home)?, calls::time(&home, &packages)?];
        columns.push(parts.concat());
        names.push(name);
    }
    heading(&names);
    for (task, _) in &columns[0] {
        let cell = |column: &Timings| {
            column.iter().find(|(name, _)| name == task).map_or(String::new(), |it| figure(it.1))
        };
        row(&[task.clone()].into_iter().chain(columns.iter().map(cell)).collect::<Vec<_>>());
    }
    Ok(())
}
