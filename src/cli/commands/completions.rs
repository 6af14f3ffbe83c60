use std::process::ExitCode;

use clap::CommandFactory;

use crate::cli::{Cli, Output};

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snap completions zsh > ~/.zfunc/_snap")]
pub struct Args {
    /// The shell to complete in
    shell: clap_complete::Shell,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "snap", &mut script);
    let script = String::from_utf8(script)?;
    out.result(&script, || script.clone())?;
    Ok(ExitCode::SUCCESS)
}
