//! One file for each command, with its `Args` and its `run`.

mod completions;

use std::process::ExitCode;

use super::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    Completions(completions::Args),
}

impl Command {
    pub fn run(self, out: Output) -> anyhow::Result<ExitCode> {
        match self {
            Self::Completions(args) => completions::run(args, out),
        }
    }
}
