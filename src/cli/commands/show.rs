use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use crate::bundle::Folder;
use crate::cli::Output;
use crate::lookup::{self, TurnRange};
use crate::{document, plan};

/// Print turns of a bundle, exactly
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  snap show session.snap 41-45\n  snap show session.snap --drawn"
)]
pub struct Args {
    /// The bundle's folder
    bundle: PathBuf,
    /// A turn such as 41, or a range such as 41-45 [default: all]
    turns: Option<TurnRange>,
    /// Print instead what the frames hold for these turns
    #[arg(long)]
    drawn: bool,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let folder = Folder::open(&args.bundle)?;
    let range = args.turns.unwrap_or(TurnRange::ALL);
    if args.drawn {
        return drawn(folder, range, out);
    }
    let turns = folder.turns_in(range)?;
    drop(folder);
    let shown = lookup::shown_from(range.first, &turns);
    out.result(&shown, || lookup::listing(&shown))?;
    Ok(ExitCode::SUCCESS)
}

fn drawn(folder: Folder, range: TurnRange, out: Output) -> anyhow::Result<ExitCode> {
    let (turns, manifest) = (folder.turns()?, folder.manifest.clone());
    // A pager on the other end of the output must not keep renders waiting for the lock.
    drop(folder);
    range.indices(turns.len())?;
    anyhow::ensure!(
        !manifest.frames.is_empty(),
        "this bundle has no frames; render with --images always"
    );
    let keep = plan::keep(&manifest.cuts, turns.len());
    let document = document::fold(&turns, manifest.session.cwd.as_deref(), &keep);
    let wanted =
        document.passages.iter().filter(|p| p.turns[0] <= range.last && p.turns[1] >= range.first);
    if out.json {
        out.value(
            &wanted.map(|p| json!({"turns": p.turns, "text": p.drawn()})).collect::<Vec<_>>(),
        )?;
    } else {
        out.text(&wanted.map(|passage| passage.drawn() + "\n").collect::<String>())?;
    }
    Ok(ExitCode::SUCCESS)
}
