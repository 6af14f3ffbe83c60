use std::path::PathBuf;
use std::process::ExitCode;

use crate::cli::options::output_path;
use crate::cli::output::{Output, table};
use crate::files;
use crate::numbers::thousands;
use crate::settings::Settings;
use crate::stats::{self, ProxyRun, RUN_VARIABLE, Stats, Which, counted, money, percent};

/// How many of the latest runs get a row.
const MAX_ROWS: usize = 20;

/// Show what proxied sessions were billed, and what they saved or lost against text
///
/// Tokens are the provider's own counts, and dollars are those at list prices. Text is an estimate
/// under the same cache state. Records are kept for 90 days.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  snap stats\n  snap stats --line\n  snap stats --html stats.html"
)]
pub struct Args {
    /// Only this run [default: all]
    run: Option<String>,
    /// One short line for a status bar, about the run that this is started in, or else the latest
    #[arg(long, conflicts_with_all = ["html", "json"])]
    line: bool,
    /// Write a page that draws context and cost over time
    #[arg(long, value_name = "FILE", value_parser = output_path())]
    html: Option<PathBuf>,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let own = std::env::var(RUN_VARIABLE).ok().filter(|name| args.line && !name.is_empty());
    let which = match args.run.as_deref().or(own.as_deref()) {
        Some(name) => Which::Named(name),
        None if args.line => Which::Latest,
        None => Which::All,
    };
    let stats = Stats::read(which, Settings::load()?)?;
    if let (Some(name), []) = (&args.run, &stats.runs[..]) {
        anyhow::bail!("no run is named `{name}`; `snap stats` lists them");
    }
    if let Some(page) = args.html {
        anyhow::ensure!(
            page.extension().is_some_and(|it| it == "html" || it == "htm") || !page.exists(),
            "{} exists and is not an HTML page; name another file",
            page.display()
        );
        files::put(&page, &stats::html(&stats))?;
        let written = serde_json::json!({"page": page.to_string_lossy()});
        out.result(&written, || page.display().to_string())?;
    } else {
        out.result(&stats, || if args.line { stats.status_line() } else { summary(&stats) })?;
    }
    Ok(ExitCode::SUCCESS)
}

fn summary(Stats { totals, damaged_records, runs }: &Stats) -> String {
    if runs.is_empty() {
        return "nothing has gone through `snap run` or `snap proxy` yet".into();
    }
    let headings = [
        "run (UTC)",
        ">requests",
        ">cuts",
        ">lookups",
        ">refusals",
        ">window",
        ">billed",
        ">saved",
    ];
    let tokens = totals.tokens;
    let mut lines = vec![
        table(headings, runs[runs.len().saturating_sub(MAX_ROWS)..].iter().map(row)),
        String::new(),
        format!(
            "{} in {}: {} prompt tokens ({} read from the cache, {} written to it), {} of output",
            counted(totals.requests, "request"),
            counted(runs.len() as u64, "run"),
            thousands(tokens.prompt()),
            thousands(tokens.read),
            thousands(tokens.write.saturating_add(tokens.write_long)),
            thousands(tokens.output),
        ),
    ];
    lines.extend(totals.is_priced().then(|| totals.money()));
    lines.extend((tokens.prompt() > 0).then(|| totals.window()));
    lines.extend(totals.remarks());
    lines.extend(
        (*damaged_records > 0).then(|| counted(*damaged_records, "damaged record") + " left out"),
    );
    lines.join("\n")
}

fn row(ProxyRun { name, totals, .. }: &ProxyRun) -> [String; 8] {
    let priced = |text: String| if totals.is_priced() { text } else { "-".into() };
    let saved = match totals.would_save_dollars {
        Some(would) => format!("would be ~{}", money(would)),
        None if totals.saved_dollars < 0.0 => format!("lost ~{}", money(-totals.saved_dollars)),
        None => format!("~{}", money(totals.saved_dollars)),
    };
    [
        name.clone(),
        thousands(totals.requests),
        thousands(totals.cuts),
        thousands(totals.lookups),
        thousands(totals.refusals),
        percent(totals.peak_share),
        priced(money(totals.dollars)),
        priced(saved),
    ]
}
