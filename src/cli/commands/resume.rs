use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, anyhow, ensure};

use crate::cli::options::{GivenInput, RenderOptions};
use crate::cli::output::note;
use crate::cli::writer;
use crate::cli::{Output, batch, summary};
use crate::client::resume::{Fresh, Packed};
use crate::client::{Client, session_by_id};
use crate::conversation::Options;
use crate::error::{Error, IoContext};
use crate::message::shell_word;
use crate::model::Images;
use crate::store::{self, Input, Loaded, names};
use crate::{cost, eval};

/// Carry a session on in a fresh one that opens with its bundle
#[derive(clap::Args)]
#[command(after_help = "Examples:
  snap resume                          the current session, in the same client
  snap resume session.snap --to codex
  snap resume --writer claude          with rules and verdicts, written by Claude Code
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
    /// Do not offer the eye test, a writer, or the handoff for review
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
    #[command(flatten)]
    writer: writer::Args,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let (mut options, mut writer) = (args.options.resolve()?, args.writer);
    super::join_the_pool()?;
    let given = GivenInput::new(args.file.as_deref())?;
    let loaded = load(&given, &options)?;
    let packer = Packer::new(given, &loaded, args.to, !args.drop_restrictions)?;
    let mut packed = packer.pack(&loaded, &options)?;
    let is_offering = !args.no_review && !args.no_launch;
    if let Some(model) = packed.model.as_deref().filter(|_| is_offering)
        && let Some(outcome) = eval::offer_eye_test(packed.client, model, &mut options, note)
    {
        // Named as options, so that a bundle is not sent as it was drawn before the test.
        options.profile = outcome.profile;
        if outcome.profile.is_none() && options.images == Images::Auto {
            options.images = Images::Never;
        }
        packer.repack(&mut packed, &loaded, &options)?;
    }
    packed = packer.finish(packed, &loaded, &writer, &options)?;

    let on_terminal = io::stdin().is_terminal() && io::stderr().is_terminal();
    let mut wants_review = false;
    if on_terminal && is_offering {
        let mut answer = ask(packed.client, writer.offer(packed.client, &packed.path, &options))?;
        if answer == Consent::Writer {
            writer.writer = Some(packed.client);
            packed = packer.finish(packed, &loaded, &writer, &options)?;
            answer = ask(packed.client, None)?;
        }
        wants_review = answer == Consent::Review;
    }
    let dropped = if args.drop_restrictions { " --drop-restrictions" } else { "" };
    let retry =
        format!("snap resume {} --to {}{dropped}", shell_word(&packed.path), packed.client.name());
    let no_session =
        |cause: anyhow::Error| anyhow!("{cause:#}\nNo session was made. To try again: {retry}");
    if wants_review {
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

/// A session with the handoff that `snap render` left for it here, or a bundle as it is.
fn load(given: &GivenInput, options: &Options) -> anyhow::Result<Loaded> {
    let mut loaded = store::load(given.input(), options.format)?;
    let GivenInput::Path(path) = given else { return Ok(loaded) };
    let own = batch::bundle_name(path);
    if !path.is_dir() && loaded.take_handoff_of(&own)? {
        note(&format!("with the handoff in {}", own.display()));
    }
    if let Some((id, more)) = path.is_dir().then(|| turns_since(&loaded)).flatten() {
        note(&format!(
            "warning: the session has {more} later turns, which this bundle lacks; \
             `snap render {id} -o {}` adds them",
            shell_word(path)
        ));
    }
    Ok(loaded)
}

/// The id of a bundle's session, if that is saved and has gone on, and by how many turns.
fn turns_since(bundle: &Loaded) -> Option<(String, usize)> {
    let id = bundle.transcript().session.id.as_deref()?;
    let found = session_by_id(id, &std::env::current_dir().ok()?).ok()??;
    let now = store::load(Input::Path(&found.path), None).ok()?.turns().len();
    let more = now.checked_sub(bundle.turns().len()).filter(|&more| more > 0)?;
    Some((shell_word(found.id.as_ref()), more))
}

/// Makes the kept bundle, and makes it again if a writer or the eye test changes it.
struct Packer {
    given: GivenInput,
    client: Client,
    restricted: bool,
}

impl Packer {
    fn new(
        given: GivenInput,
        loaded: &Loaded,
        to: Option<Client>,
        restricted: bool,
    ) -> Result<Self, Error> {
        let format = loaded.transcript().format;
        let client = to.or(Client::of(format)).ok_or_else(|| {
            Error::Options(format!(
                "say where to carry on this {} transcript: --to claude, codex or pi",
                format.name()
            ))
        })?;
        Ok(Self { given, client, restricted })
    }

    fn pack(&self, loaded: &Loaded, options: &Options) -> anyhow::Result<Packed> {
        Packed::new(self.client, self.given.input(), loaded, self.restricted, options)
            .map_err(explained)
    }

    fn repack(
        &self,
        packed: &mut Packed,
        loaded: &Loaded,
        options: &Options,
    ) -> anyhow::Result<()> {
        let old = std::mem::replace(packed, self.pack(loaded, options)?);
        Ok(std::fs::remove_dir_all(&old.path).cannot("remove", &old.path)?)
    }

    /// Adds the writer's draft, if there is one, and shows what will be sent.
    fn finish(
        &self,
        mut packed: Packed,
        loaded: &Loaded,
        writer: &writer::Args,
        options: &Options,
    ) -> anyhow::Result<Packed> {
        if let Some(drafted) = writer.consult(&packed.path, options) {
            self.repack(&mut packed, &drafted.loaded, &drafted.options)?;
        }
        let outlook = cost::outlook(loaded, options, &packed.manifest);
        note(&summary::of(&packed.manifest, &outlook, &packed.path));
        summary::warn_if_unknown(&outlook.model);
        Ok(packed)
    }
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

#[derive(PartialEq)]
enum Consent {
    Go,
    Review,
    Writer,
}

/// `offer` is what a writer would take, if one is to be offered.
fn ask(client: Client, offer: Option<String>) -> io::Result<Consent> {
    if let Some(cost) = &offer {
        note(&format!("Answer w to have {} write the rules and verdicts: {cost}.", client.name()));
    }
    let choices = if offer.is_some() { "y/N/w" } else { "y/N" };
    note(&format!("Review the handoff in {} first? [{choices}]", editor()));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    Ok(match answer.trim_start().chars().next() {
        Some('y' | 'Y') => Consent::Review,
        Some('w' | 'W') if offer.is_some() => Consent::Writer,
        _ => Consent::Go,
    })
}

fn editor() -> String {
    let set = |name| std::env::var(name).ok().filter(|editor| !editor.trim().is_empty());
    let default = if cfg!(windows) { "notepad" } else { "vi" };
    set("VISUAL").or(set("EDITOR")).unwrap_or_else(|| default.into())
}

fn review(handoff: &Path) -> anyhow::Result<()> {
    let editor = editor();
    let status = editing(&editor, handoff).status()?;
    ensure!(status.success(), "{editor} ended with {status}");
    Ok(())
}

/// As in git, the variable is a command line, and the file is one more argument.
#[cfg(unix)]
fn editing(editor: &str, file: &Path) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{editor} \"$1\""), "sh"]).arg(file);
    command
}

/// `cmd` does not know the escapes that an ordinary argument's quotes would get.
#[cfg(windows)]
fn editing(editor: &str, file: &Path) -> Command {
    use std::os::windows::process::CommandExt;
    let mut command = Command::new("cmd");
    command.env("SNAP_HANDOFF", file).raw_arg(format!(r#"/D /S /C "{editor} "%SNAP_HANDOFF%"""#));
    command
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
    crate::client::scratch::yield_signals();
    crate::run::child::wait_for(client).map(crate::run::end_like)
}
