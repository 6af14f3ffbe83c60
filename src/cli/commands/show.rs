use std::path::PathBuf;
use std::process::ExitCode;

use serde_json::json;

use crate::cli::Output;
use crate::cli::options::RenderOptions;
use crate::cli::subject::Searchable;
use crate::error::Error;
use crate::fold;
use crate::handoff::Project;
use crate::lookup::Place;
use crate::lookup::query::Hits;
use crate::store::{self, Subagent};
use crate::turn::TurnRange;

/// Print turns of a bundle or a session, exactly
#[derive(clap::Args)]
#[command(after_help = "Examples:
  snap show 41-45                  of the current session
  snap show 7f3a a2.7              of the session whose id starts so
  snap show session.snap 41-45
  snap show session.snap --drawn")]
pub struct Args {
    /// A bundle's folder, or a session's id or its start [default: the current session]
    #[arg(value_name = "BUNDLE or ID")]
    subject: Option<PathBuf>,
    /// A turn such as 41, a range such as 41-45, or a subagent's, such as a2 or a2.7-9 [default: all]
    turns: Option<Place>,
    /// List instead the subagents whose turns it holds
    #[arg(long, conflicts_with_all = ["turns", "drawn"])]
    subagents: bool,
    /// Print instead what the frames hold for these turns
    #[arg(long)]
    drawn: bool,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    // Alone, a word that can be turns is turns, unless it is a bundle's folder.
    let lone = args
        .subject
        .as_deref()
        .filter(|word| args.turns.is_none() && !args.subagents && !store::is_bundle(word));
    let (subject, place) = match lone.and_then(|word| word.to_str()?.parse().ok()) {
        Some(place) => (None, Some(place)),
        None => (args.subject.as_deref(), args.turns),
    };
    let source = Searchable::open(subject)?;
    if let Some(why) = source.renumbering().filter(|_| place.is_some()) {
        return Err(Error::Bundle(format!("{why}; leave them out to see all that is left")).into());
    }
    let place = place.unwrap_or(Place::ALL);
    if args.subagents {
        return subagents(&source.subagents()?, out);
    }
    if args.drawn {
        anyhow::ensure!(place.subagent.is_none(), "subagents are not drawn; leave out --drawn");
        return drawn(source, place.turns, out);
    }
    let threads = source.threads(Some(place))?;
    let hits = Hits::Turns(threads[0].shown());
    out.result(&hits, || hits.listing())?;
    Ok(ExitCode::SUCCESS)
}

fn subagents(subagents: &[Subagent], out: Output) -> anyhow::Result<ExitCode> {
    let numbered = || (1..).zip(subagents);
    let rows = numbered().map(|(number, Subagent { id, turns, task, losses, .. })| {
        json!({"subagent": number, "id": id, "turns": turns, "task": task, "losses": losses})
    });
    let line = |(number, it): (u32, &Subagent)| {
        format!("a{number}  {}  {} turns  {}\n", it.id, it.turns, it.task)
    };
    out.result(&rows.collect::<Vec<_>>(), || numbered().map(line).collect::<String>())?;
    Ok(ExitCode::SUCCESS)
}

fn drawn(source: Searchable, range: TurnRange, out: Output) -> anyhow::Result<ExitCode> {
    let manifest = match &source {
        Searchable::Bundle(folder) => folder.manifest.clone(),
        Searchable::Session(loaded) => {
            let (options, project) =
                (RenderOptions::default(), Project::inspect(loaded.transcript()));
            loaded.prepare(&options.resolve()?, None, project.as_ref())?.manifest
        }
    };
    let turns = source.threads(Some(Place::ALL))?.remove(0).turns;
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
