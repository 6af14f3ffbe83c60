use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::cli::Output;
use crate::cli::options::GivenInput;
use crate::cli::subject::Subject;
use crate::error::Error;
use crate::files;
use crate::handoff::{self, Checked, Handoff, Problem, Project};
use crate::store::names::HANDOFF;
use crate::store::{self, Folder, Input, change_handoff};
use crate::turn::Turn;

/// Hold a handoff against its transcript and the working tree
#[derive(clap::Args)]
#[command(
    after_help = "Exits with 1 for an unsupported verdict, a wrong turn, a changed pin or a secret.

Examples:
  snap check                       the current session, which is rendered first
  snap check session.snap
  snap check SUMMARY.md --transcript session.jsonl"
)]
pub struct Args {
    /// A bundle, a session's id or its start, or a summary in a Markdown file [default: the current session]
    #[arg(value_name = "BUNDLE, ID or FILE")]
    handoff: Option<PathBuf>,
    /// The transcript, bundle or session that FILE was written from
    #[arg(long, value_name = "PATH or ID", requires = "handoff")]
    transcript: Option<PathBuf>,
    /// Take the bundle's edited Goal, Done means and pinned rules as your own
    #[arg(long, conflicts_with = "transcript")]
    accept: bool,
    /// Write the turn number into each verdict that lacks one
    #[arg(long, visible_alias = "fix")]
    fill_turns: bool,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let (file, handoff, loaded) = match args.transcript.as_ref().zip(args.handoff.as_ref()) {
        Some((source, file)) => {
            let loaded = store::load(GivenInput::new(Some(source))?.input(), None)?;
            (file.clone(), written_elsewhere(file, &args, loaded.turns())?, loaded)
        }
        None => {
            let path = Subject::new(args.handoff.as_deref())?.into_path()?;
            let bundle = bundle_of(&path)?;
            if args.accept || args.fill_turns {
                amend(bundle, &args)?;
            }
            let folder = Folder::open(bundle)?;
            let loaded = store::load(Input::Path(bundle), None)?;
            (bundle.join(HANDOFF), folder.handoff()?, loaded)
        }
    };
    let transcript = loaded.transcript();
    let checked = handoff::check(&handoff, transcript, Project::inspect(transcript).as_ref());
    out.result(&checked, || describe(&checked, &file))?;
    Ok(if checked.ok { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

/// The bundle that a path names, by its folder or by its handoff.
fn bundle_of(path: &Path) -> crate::Result<&Path> {
    let folder = path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(".".as_ref());
    match path.is_file() {
        false => Ok(path),
        true if path.ends_with(HANDOFF) && store::is_bundle(folder) => Ok(folder),
        true => Err(Error::Options(format!(
            "{} is not in a bundle; name the session it describes with --transcript",
            path.display()
        ))),
    }
}

fn amend(bundle: &Path, args: &Args) -> crate::Result<()> {
    change_handoff(bundle, |folder| {
        let mut handoff = folder.handoff()?;
        if args.fill_turns {
            handoff.markdown = handoff::fill_turns(&handoff.markdown, &folder.turns()?);
        }
        if args.accept {
            handoff.accept();
        }
        Ok(handoff)
    })
}

fn written_elsewhere(path: &Path, args: &Args, turns: &[Turn]) -> crate::Result<Handoff> {
    let mut markdown = files::read_text(path)?;
    if args.fill_turns {
        let filled = handoff::fill_turns(&markdown, turns);
        if filled != markdown {
            files::replace(path, filled.as_bytes())?;
        }
        markdown = filled;
    }
    Ok(Handoff::new(markdown))
}

/// One line for each verdict and finding, in the `file:line:` form that editors can follow.
fn describe(checked: &Checked, file: &Path) -> String {
    let verdicts = checked
        .verdicts
        .iter()
        .map(|standing| (Some(standing.line), standing.grade, standing.summary()));
    let findings = checked.findings.iter().map(|finding| {
        let way_out = match finding.problem {
            Problem::ChangedPin => "; restore it, or run with --accept if the change is yours",
            Problem::MissingTurn => ", which --fill-turns adds",
            _ => "",
        };
        let kind = if finding.fault { "fault" } else { "warning" };
        (finding.line, kind, finding.message.clone() + way_out)
    });
    let mut rows: Vec<_> = verdicts.chain(findings).collect();
    rows.sort_by_key(|(line, ..)| line.unwrap_or(usize::MAX));
    let mut text = String::new();
    for (line, label, message) in &rows {
        let line = line.map(|line| format!(":{line}")).unwrap_or_default();
        let _ = writeln!(text, "{}{line}: {label}: {message}", file.display());
    }
    let counts = ["evidenced", "stated", "unsupported", "fault", "warning"].map(|label| {
        let count = rows.iter().filter(|row| row.1 == label).count();
        let is_noun = matches!(label, "fault" | "warning");
        (count > 0 || label == "fault")
            .then(|| format!("{count} {label}{}", if is_noun && count != 1 { "s" } else { "" }))
    });
    text + &counts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}
