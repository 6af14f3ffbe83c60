use std::process::ExitCode;

use crate::cli::Output;
use crate::client::hook::{self, Event};

/// Answer the code that `snap install` put into a client: JSON in, JSON out
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// What is asked
    event: Event,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    out.value(&hook::answer(args.event, &std::io::read_to_string(std::io::stdin())?)?)?;
    Ok(ExitCode::SUCCESS)
}
