use std::process::ExitCode;

use serde_json::json;

use crate::cli::Output;
use crate::doctor::{self, Diagnosis, Severity};

/// Check the clients, installs, settings, models and disk, and name each remedy
#[derive(clap::Args)]
#[command(after_help = "Changes nothing. Exits with 1 for a fault.\n\nExample:\n  snap doctor")]
pub struct Args {}

pub fn run(_: Args, out: Output) -> anyhow::Result<ExitCode> {
    let found = doctor::examine()?;
    let count = |level| found.iter().filter(|finding| finding.level == level).count();
    let (faults, warnings) = (count(Severity::Fault), count(Severity::Warning));
    out.result(&json!({"ok": faults == 0, "findings": found}), || {
        let lines: String = found.iter().map(line).collect();
        format!("{lines}\nFaults: {faults}. Warnings: {warnings}.")
    })?;
    Ok(if faults == 0 { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn line(Diagnosis { area, subject, level, message, remedy }: &Diagnosis) -> String {
    let level = match level {
        Severity::Ok => "ok",
        Severity::Warning => "warning",
        Severity::Fault => "FAULT",
    };
    let remedy = remedy.as_ref().map(|remedy| format!("\nRemedy: {remedy}")).unwrap_or_default();
    let text = format!("{subject}: {message}{remedy}").replace('\n', &format!("\n{:18}", ""));
    format!("{level:<8} {area:<8} {text}\n")
}
