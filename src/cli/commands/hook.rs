use std::process::ExitCode;

use crate::cli::Output;
use crate::client::hook;

/// Answer the code that `snap install` put into a client: JSON in, JSON out
#[derive(clap::Args)]
#[command(hide = true)]
pub struct Args {
    /// What is asked
    event: String,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    super::join_the_pool()?;
    out.value(&hook::answer(&args.event, &std::io::read_to_string(std::io::stdin())?)?)?;
    Ok(ExitCode::SUCCESS)
}
