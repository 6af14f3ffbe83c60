use std::process::ExitCode;

use super::install::Target;
use crate::cli::Output;
use crate::client::install::Changes;

/// Undo `snap install`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snap uninstall claude")]
pub struct Args {
    #[command(flatten)]
    target: Target,
}

pub fn run(Args { target }: Args, out: Output) -> anyhow::Result<ExitCode> {
    let done = "Uninstalled. Sessions keep their bundles, and the copy of snap that reads them; see `snap bundles`.";
    target.carry_out(&Changes::uninstall(target.client)?, done, "Not installed.", out)
}
