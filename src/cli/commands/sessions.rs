use std::process::ExitCode;
use std::time::SystemTime;

use crate::cli::Output;
use crate::cli::output::table;
use crate::client::{self, Found};
use crate::numbers::thousands;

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
    let row = |Found { id, client, modified, bytes, title, .. }: &Found| {
        [id.clone(), client.to_string(), ago(*modified), kilobytes(*bytes), title.clone()]
    };
    table(["ID", "CLIENT", "LAST USED", ">SIZE", "TITLE"], sessions.iter().map(row))
}

pub fn ago(time: SystemTime) -> String {
    match time.elapsed().unwrap_or_default().as_secs() / 60 {
        0 => "just now".into(),
        minutes @ ..120 => format!("{minutes} min ago"),
        minutes @ ..2880 => format!("{} hours ago", minutes / 60),
        minutes => format!("{} days ago", minutes / 1440),
    }
}

pub fn kilobytes(bytes: u64) -> String {
    format!("{} KB", thousands(bytes.div_ceil(1000)))
}
