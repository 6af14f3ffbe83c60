use std::process::ExitCode;
use std::time::Duration;

use super::sessions::{ago, kilobytes};
use crate::cli::Output;
use crate::cli::output::{note, table};
use crate::client::kept::{self, Kept};

/// List or prune the bundles that sessions were opened with
#[derive(clap::Args)]
#[command(after_help = "Examples:
  snap bundles --prune              those whose sessions are gone
  snap bundles --prune --idle 90    also those whose sessions have rested for 90 days")]
pub struct Args {
    /// Remove the bundles that no saved session needs
    #[arg(long)]
    prune: bool,
    /// Also remove those whose sessions have been idle this long; they lose their exact history
    #[arg(long, value_name = "DAYS", requires = "prune", value_parser = clap::value_parser!(u32).range(1..))]
    idle: Option<u32>,
    /// List what would be removed, and remove nothing
    #[arg(long, requires = "prune")]
    dry_run: bool,
    /// Spare those whose sessions were saved where this environment does not look
    #[arg(long, requires = "prune", hide = true)]
    unattended: bool,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let idle = args.idle.map(|days| Duration::from_hours(24 * u64::from(days)));
    let bundles = if args.prune { kept::stale(idle, args.unattended)? } else { kept::list()? };
    for bundle in bundles.iter().filter(|_| args.prune && !args.dry_run) {
        bundle.remove()?;
        for session in &bundle.sessions {
            note(&format!(
                "note: {} can no longer look up or carry on its earlier history",
                session.display()
            ));
        }
    }
    out.result(&bundles, || match (args.prune, bundles.is_empty()) {
        (false, true) => "No bundles are kept.".into(),
        (true, true) => "Nothing to prune.".into(),
        (false, false) => {
            let total = kilobytes(kept::size(bundles.iter().map(|bundle| bundle.path.clone())));
            let table = listing("BUNDLE", &bundles);
            format!("{}\n{total} in all, counting shared files once.", table.trim_end())
        }
        (true, false) => listing(if args.dry_run { "WOULD REMOVE" } else { "REMOVED" }, &bundles),
    })?;
    Ok(ExitCode::SUCCESS)
}

fn listing(heading: &str, bundles: &[Kept]) -> String {
    let row = |Kept { path, sessions, used, bytes, title, .. }: &Kept| {
        [
            path.display().to_string(),
            sessions.len().to_string(),
            ago(*used),
            kilobytes(*bytes),
            title.clone().unwrap_or_default(),
        ]
    };
    table([heading, ">SESSIONS", "LAST USED", ">SIZE", "TITLE"], bundles.iter().map(row))
}
