//! One file for each command, with its `Args` and its `run`.

mod completions;
mod sessions;

use std::process::ExitCode;

use super::Output;

#[derive(clap::Subcommand)]
pub enum Command {
    Completions(completions::Args),
    Sessions(sessions::Args),
}

impl Command {
    pub fn run(self, out: Output) -> anyhow::Result<ExitCode> {
        match self {
            Self::Completions(args) => completions::run(args, out),
            Self::Sessions(args) => sessions::run(args, out),
        }
    }
}
