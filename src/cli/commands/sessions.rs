use std::process::ExitCode;
use std::time::SystemTime;

use comfy_table::{Table, presets};

use crate::cli::Output;
use crate::cli::output::thousands;
use crate::client::{self, Found};

/// List this project's sessions in every client, newest first
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snap sessions\n  snap resume ID --to codex")]
pub struct Args {}

pub fn run(_: Args, out: Output) -> anyhow::Result<ExitCode> {
    let sessions = client::sessions(&std::env::current_dir()?)?;
    out.result(&sessions, || listing(&sessions))?;
    Ok(ExitCode::SUCCESS)
}

fn listing(sessions: &[Found]) -> String {
    if sessions.is_empty() {
        return "This project has no sessions.".into();
    }
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(["ID", "CLIENT", "LAST USED", "TURNS", "TITLE"]);
    for Found { id, format, modified, turns, title, .. } in sessions {
        table.add_row([id, format.name(), &ago(*modified), &thousands(*turns as u64), title]);
    }
    table.trim_fmt()
}

pub fn ago(time: SystemTime) -> String {
    match time.elapsed().unwrap_or_default().as_secs() / 60 {
        0 => "just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}
