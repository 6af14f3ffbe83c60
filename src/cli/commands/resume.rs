use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, anyhow, ensure};

use crate::bundle::names;
use crate::cli::options::{Given, RenderOptions};
use crate::cli::output::note;
use crate::cli::{Output, summary};
use crate::client::Client;
use crate::client::resume::{Fresh, Packed};
use crate::message::shell_word;
use crate::{Error, Options, pipeline};

/// Carry a session on in a fresh one that opens with its bundle
#[derive(clap::Args)]
#[command(after_help = "Examples:
  snap resume                          the current session, in the same client
  snap resume session.snap --to codex
  snap resume -- --permission-mode plan")]
pub struct Args {
    /// A transcript, a bundle or a session's id; - is standard input [default: the current session]
    #[arg(value_name = "FILE")]
    file: Option<PathBuf>,
    /// The client to carry on in [default: the one that wrote the transcript]
    #[arg(long, value_name = "CLIENT")]
    to: Option<Client>,
    /// Only make the session and print its id
    #[arg(long)]
    no_launch: bool,
    /// Do not offer the handoff for review
    #[arg(long)]
    no_review: bool,
    /// Do not keep the session's sandbox, approval policy and plan mode
    #[arg(long)]
    drop_restrictions: bool,
    /// More arguments for the client
    #[arg(last = true, value_name = "CLIENT_ARGS", conflicts_with = "no_launch")]
    client_args: Vec<String>,
    #[command(flatten)]
    options: RenderOptions,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let options = args.options.resolve()?;
    let packed = pack(args.file.as_deref(), args.to, !args.drop_restrictions, &options)?;
    let model = options.settings.model(packed.manifest.model.as_deref());
    note(&summary::of(&packed.manifest, &model, &packed.path));
    if let Some(warning) = model.warning() {
        note(&format!("note: {warning}"));
    }

    let on_terminal = io::stdin().is_terminal() && io::stderr().is_terminal();
    let dropped = if args.drop_restrictions { " --drop-restrictions" } else { "" };
    let retry =
        format!("snap resume {} --to {}{dropped}", shell_word(&packed.path), packed.client.name());
    let no_session =
        |cause: anyhow::Error| anyhow!("{cause:#}\nNo session was made. To try again: {retry}");
    if on_terminal && !args.no_review && !args.no_launch {
        review(&packed.path.join(names::HANDOFF)).map_err(no_session)?;
    }
    let fresh =
        packed.into_session(&std::env::current_dir()?).map_err(explained).map_err(no_session)?;
    out.result(&fresh, || fresh.id.clone())?;
    if let Some(restrictions) = &fresh.restrictions {
        note(&format!("restrictions: {restrictions} (--drop-restrictions leaves them out)"));
    }
    // A client cannot be started from inside an agent's shell.
    if args.no_launch || (!on_terminal && Client::surrounding().is_some()) {
        note(&format!("Open \"{}\" with: {}", fresh.title, command_line(&fresh)));
        return Ok(ExitCode::SUCCESS);
    }
    hand_over(fresh.launcher().args(&args.client_args)).with_context(|| {
        format!(
            "the session is ready ({}), but {} did not start",
            command_line(&fresh),
            fresh.client.name()
        )
    })
}

fn pack(
    file: Option<&Path>,
    to: Option<Client>,
    restricted: bool,
    options: &Options,
) -> anyhow::Result<Packed> {
    let given = Given::new(file)?;
    let loaded = pipeline::load(given.input(), options.format)?;
    let format = loaded.transcript.format;
    let client = to.or(Client::of(format)).ok_or_else(|| {
        Error::Options(format!(
            "say where to carry on this {} transcript: --to claude, codex or pi",
            format.name()
        ))
    })?;
    Packed::new(client, given.input(), &loaded, restricted, options).map_err(explained)
}

/// Names the likely cause when a write fails in an agent's shell.
fn explained(error: Error) -> anyhow::Error {
    let is_refusal = |cause: &io::Error| {
        matches!(cause.kind(), io::ErrorKind::PermissionDenied | io::ErrorKind::ReadOnlyFilesystem)
    };
    match (&error, Client::surrounding()) {
        (Error::Io { cause, .. }, Some(client)) if is_refusal(cause) => {
            anyhow!(
                "{error}; {}'s sandbox may be the cause, so run this in a terminal of your own",
                client.name()
            )
        }
        _ => error.into(),
    }
}

fn review(handoff: &Path) -> anyhow::Result<()> {
    let set = |name| std::env::var(name).ok().filter(|editor| !editor.trim().is_empty());
    let editor = set("VISUAL")
        .or(set("EDITOR"))
        .unwrap_or_else(|| if cfg!(windows) { "notepad" } else { "vi" }.into());
    note(&format!("Review the handoff in {editor} first? [y/N]"));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    if !answer.trim_start().starts_with(['y', 'Y']) {
        return Ok(());
    }
    // As in git, the variable is a command line, and the file is one more argument.
    let mut command = Command::new(if cfg!(windows) { "cmd" } else { "sh" });
    match cfg!(windows) {
        true => command.args(["/C", &editor]),
        false => command.args(["-c", &format!("{editor} \"$1\""), "sh"]),
    };
    let status = command.arg(handoff).status()?;
    ensure!(status.success(), "{editor} ended with {status}");
    Ok(())
}

fn command_line(fresh: &Fresh) -> String {
    fresh.command.iter().map(|word| shell_word(Path::new(word))).collect::<Vec<_>>().join(" ")
}

/// Becomes the client, so that signals and the exit status are its own.
#[cfg(unix)]
fn hand_over(client: &mut Command) -> io::Result<ExitCode> {
    Err(std::os::unix::process::CommandExt::exec(client))
}

#[cfg(not(unix))]
fn hand_over(client: &mut Command) -> io::Result<ExitCode> {
    Ok(if client.status()?.success() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
