use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use crate::cli::Output;
use crate::fold;
use crate::lookup::Place;
use crate::lookup::query::{Haystack, Query};
use crate::store::{Folder, Subagent};
use crate::turn::TurnRange;

/// Print turns of a bundle, exactly
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  snap show session.snap 41-45\n  snap show session.snap a2.7\n  snap show session.snap --drawn"
)]
pub struct Args {
    /// The bundle's folder
    bundle: PathBuf,
    /// A turn such as 41, a range such as 41-45, or a subagent's, such as a2 or a2.7-9 [default: all]
    turns: Option<Place>,
    /// List instead the subagents whose turns the bundle holds
    #[arg(long, conflicts_with_all = ["turns", "drawn"])]
    subagents: bool,
    /// Print instead what the frames hold for these turns
    #[arg(long)]
    drawn: bool,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let folder = Folder::open(&args.bundle)?;
    let place = args.turns.unwrap_or(Place::ALL);
    if args.subagents {
        return subagents(folder, out);
    }
    if args.drawn {
        anyhow::ensure!(place.subagent.is_none(), "subagents are not drawn; leave out --drawn");
        return drawn(folder, place.turns, out);
    }
    Query::Turns(place)
        .run(Haystack::Bundle(folder.into()), |hits| out.result(&hits, || hits.listing()))??;
    Ok(ExitCode::SUCCESS)
}

fn subagents(folder: Folder, out: Output) -> anyhow::Result<ExitCode> {
    let subagents = folder.subagents()?;
    drop(folder);
    let numbered = || (1..).zip(&subagents);
    let rows = numbered().map(|(number, Subagent { id, turns, task, losses, .. })| {
        json!({"subagent": number, "id": id, "turns": turns, "task": task, "losses": losses})
    });
    let line = |(number, it): (u32, &Subagent)| {
        format!("a{number}  {}  {} turns  {}\n", it.id, it.turns, it.task)
    };
    out.result(&rows.collect::<Vec<_>>(), || numbered().map(line).collect::<String>())?;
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
    let document = fold::fold(&turns, manifest.session.cwd.as_deref(), &manifest.cuts);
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
