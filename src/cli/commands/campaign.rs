use std::io;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::Context;
use clap::builder::NonEmptyStringValueParser;
use serde_json::{Value, json};

use crate::campaign::{Campaign, CampaignFile, Status, Unit};
use crate::cli::Output;
use crate::cli::output::note;
use crate::stored::without_bom;
use crate::turn::Losses;
use crate::{clean, files};

/// Keep a DONE/PENDING list for work that outlives many sessions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  \
    git ls-files '*.js' | snap campaign init --goal 'Port to TypeScript' --from -\n  \
    snap campaign next\n  snap campaign done src/app.js --note 'two casts left'")]
pub struct Args {
    #[command(subcommand)]
    step: Step,
}

#[derive(clap::Subcommand)]
enum Step {
    /// Write snap-campaign.json at the repository's root
    Init {
        /// The units of work, in order
        #[arg(value_name = "UNIT", required_unless_present = "from")]
        units: Vec<String>,
        /// Read more units from a file, one a line; `-` is standard input
        #[arg(long, value_name = "FILE")]
        from: Option<PathBuf>,
        /// What is to be done to each unit
        #[arg(long, value_name = "TEXT")]
        goal: Option<String>,
    },
    /// Print the next pending unit; the status is 1 when there is none
    Next {
        /// Take the unit for this worker, so that no other worker gets it
        #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
        worker: Option<String>,
    },
    /// Mark units DONE
    Done {
        /// Their names
        #[arg(value_name = "UNIT", required = true)]
        units: Vec<String>,
        /// What later sessions should know about them
        #[arg(long, value_name = "TEXT")]
        note: Option<String>,
    },
    /// Print the goal and every unit
    Status,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let file = CampaignFile::of(&std::env::current_dir().context("cannot find this folder")?);
    match args.step {
        Step::Init { mut units, from, goal } => {
            units.extend(from.as_deref().map(lines).transpose()?.unwrap_or_default());
            let campaign = Campaign::new(goal.map(redacted), units)?;
            file.create(&campaign)?;
            let text = || format!("wrote {}: {}", file.path().display(), progress(&campaign));
            out.result(&figures(&file, &campaign), text)?;
        }
        Step::Next { worker } => return next(&file, worker.as_deref(), out),
        Step::Done { units, note } => {
            let note = note.map(redacted);
            let (campaign, ()) = file.change(|campaign| {
                units.iter().try_for_each(|name| campaign.finish(name, note.as_deref()))
            })?;
            out.result(&figures(&file, &campaign), || progress(&campaign))?;
        }
        Step::Status => {
            let campaign = file.read()?;
            let mut value = figures(&file, &campaign);
            value["units"] = json!(campaign.units);
            out.result(&value, || {
                let goal = campaign.goal.iter().map(|goal| format!("Goal: {goal}"));
                let lines = goal.chain(campaign.units.iter().map(line));
                lines.chain([progress(&campaign)]).collect::<Vec<_>>().join("\n")
            })?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

fn next(file: &CampaignFile, worker: Option<&str>, out: Output) -> anyhow::Result<ExitCode> {
    let (campaign, unit) = match worker {
        Some(worker) => file.change(|campaign| Ok(campaign.take(worker).cloned()))?,
        None => file.read().map(|campaign| (campaign.clone(), campaign.next().cloned()))?,
    };
    let mut value = figures(file, &campaign);
    value["unit"] = json!(unit);
    // Standard output holds the name alone, for `while unit=$(snap campaign next)`.
    out.result(&value, || unit.as_ref().map(|unit| unit.name.clone()).unwrap_or_default())?;
    match (&unit, campaign.pending().count()) {
        (Some(_), _) => return Ok(ExitCode::SUCCESS),
        (None, 0) => note(&format!("nothing is left: {}", progress(&campaign))),
        (None, _) => note("other workers hold all that is pending; without --worker you get one"),
    }
    Ok(ExitCode::FAILURE)
}

fn lines(path: &Path) -> anyhow::Result<Vec<String>> {
    let text = if path == Path::new("-") {
        io::read_to_string(io::stdin()).context("cannot read standard input")?
    } else {
        files::read_text(path)?
    };
    let lines = without_bom(&text).lines();
    Ok(lines.filter(|line| !line.trim().is_empty()).map(str::to_owned).collect())
}

/// The file is meant to be committed, and agents paste command lines into notes.
fn redacted(text: String) -> String {
    let mut losses = Losses::default();
    let text = clean::text(&text, &mut losses).into_owned();
    losses.iter().for_each(|loss| note(&format!("{} {}", loss.count, loss.kind.describe())));
    text
}

fn figures(file: &CampaignFile, campaign: &Campaign) -> Value {
    let pending = campaign.pending().count();
    let (path, done) = (file.path().to_string_lossy(), campaign.units.len() - pending);
    json!({"file": path, "goal": campaign.goal, "done": done, "pending": pending})
}

fn progress(campaign: &Campaign) -> String {
    let all = campaign.units.len();
    format!("{} of {all} done", all - campaign.pending().count())
}

fn line(unit: &Unit) -> String {
    let (status, remark) = match unit.status {
        Status::Done => ("DONE", unit.note.clone()),
        Status::Pending => ("PENDING", unit.worker.as_ref().map(|name| format!("taken by {name}"))),
    };
    let remark = remark.map(|remark| format!("  ({remark})")).unwrap_or_default();
    format!("{status:<8}{}{remark}", unit.name)
}
