//! What the benches that run processes share.

use std::process::Command;

use anyhow::{Context, ensure};

/// The standard output of a command that must succeed.
pub fn output(command: &mut Command) -> anyhow::Result<Vec<u8>> {
    let ran = command.output().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(ran.status.success(), "{command:?}: {}", String::from_utf8_lossy(&ran.stderr));
    Ok(ran.stdout)
}

/// The most memory that one run of a command holds.
pub fn peak_mib(tool: &Command) -> anyhow::Result<f64> {
    let report = tempfile::NamedTempFile::new()?;
    let mut timed = Command::new("time");
    timed.args(["-f", "%M", "-o"]).arg(report.path()).arg(tool.get_program()).args(tool.get_args());
    timed.envs(tool.get_envs().filter_map(|(name, value)| Some((name, value?))));
    timed.current_dir(tool.get_current_dir().unwrap_or(".".as_ref()));
    output(&mut timed).context("peak memory is measured with GNU time")?;
    Ok(std::fs::read_to_string(report)?.trim().parse::<f64>()? / 1024.0)
}

/// One row of a Markdown table.
pub fn row(cells: &[impl AsRef<str>]) {
    println!("| {} |", cells.iter().map(AsRef::as_ref).collect::<Vec<_>>().join(" | "));
}

pub fn heading(cells: &[impl AsRef<str>]) {
    row(cells);
    row(&vec!["---"; cells.len()]);
}

/// A measurement, with no more decimals than it can bear.
pub fn figure(value: f64) -> String {
    match (value * 10.0).round() {
        ..10.0 => format!("{value:.2}"),
        10.0..1_000.0 => format!("{value:.1}"),
        _ => format!("{value:.0}"),
    }
}
