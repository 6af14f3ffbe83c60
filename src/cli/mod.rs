//! The command line: argument parsing, exit codes and printing. The work is the library's.

mod batch;
mod commands;
mod failure;
mod options;
pub(crate) mod output;
mod subject;
mod summary;
mod writer;

use std::io;
use std::process::ExitCode;

use clap::Parser;

use output::Output;

/// Keep a coding agent's whole history as dense PNG frames, with a handoff that carries evidence.
#[derive(Parser)]
#[command(name = "snap", version)]
struct Cli {
    /// Print the result as one JSON value
    #[arg(long, global = true)]
    json: bool,
    #[command(subcommand)]
    command: commands::Command,
}

/// Runs the command. The status is 0 when done, 1 when it failed and 2 for bad usage.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    match cli.command.run(Output { json: cli.json }) {
        Ok(code) => code,
        Err(error) if is_closed_pipe(&error) => ExitCode::SUCCESS,
        Err(error) => {
            output::note(&format!("error: {}", failure::explain(&error)));
            ExitCode::from(if error.downcast_ref().is_some_and(failure::is_usage) { 2 } else { 1 })
        }
    }
}

fn is_closed_pipe(error: &anyhow::Error) -> bool {
    let cause = error.downcast_ref::<io::Error>();
    cause.is_some_and(|cause| cause.kind() == io::ErrorKind::BrokenPipe)
}
