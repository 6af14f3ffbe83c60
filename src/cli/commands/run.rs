use std::ffi::OsString;
use std::io::ErrorKind;
use std::path::Path;
use std::process::ExitCode;

use super::proxy::ProxyOptions;
use crate::Error;
use crate::cli::{Output, output};
use crate::run::{self, Launched};

/// Run a coding client behind a private proxy that keeps its session from filling up
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  snap run -- claude\n  snap run --lean -- codex exec 'fix the tests'"
)]
pub struct Args {
    /// The client that COMMAND passes its arguments to, if its name does not tell
    #[arg(long)]
    client: Option<Launched>,
    /// The command, with its arguments
    #[arg(required = true, trailing_var_arg = true)]
    command: Vec<OsString>,
    #[command(flatten)]
    options: ProxyOptions,
}

pub fn run(mut args: Args, _: Output) -> anyhow::Result<ExitCode> {
    let program = args.command.remove(0);
    let kind = args.client.unwrap_or_else(|| Launched::of(Path::new(&program)));
    match run::run(kind, program, args.command, args.options.resolve()?, output::note) {
        Ok(status) => Ok(run::end_like(status)),
        // A shell's statuses for a command that is missing, or cannot be run.
        Err(ref error @ Error::Io { action: "start", ref cause, .. }) => {
            output::note(&format!("error: {error}"));
            Ok(ExitCode::from(if cause.kind() == ErrorKind::NotFound { 127 } else { 126 }))
        }
        Err(error) => Err(error.into()),
    }
}
