use std::path::PathBuf;
use std::process::ExitCode;

use crate::api::Api;
use crate::bundle::Bundle;
use crate::cli::Output;
use crate::message::Lookup;

/// Print the one user message that carries a bundle, as JSON
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snap prompt session.snap --api anthropic > message.json")]
pub struct Args {
    /// The bundle's folder
    bundle: PathBuf,
    /// The API whose shape the message takes
    #[arg(long, value_enum, default_value = "anthropic")]
    api: Api,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let bundle = Bundle::open(&args.bundle)?;
    let lookup =
        Lookup::Command { program: "snap".into(), bundle: std::path::absolute(&args.bundle)? };
    out.value(&bundle.message(&lookup).to_api(args.api))?;
    Ok(ExitCode::SUCCESS)
}
