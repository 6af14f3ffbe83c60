use std::path::PathBuf;
use std::process::ExitCode;

use crate::cli::Output;

/// Serve lookups in bundles, `record` and the eye test over MCP on standard input and output
#[derive(clap::Args)]
#[command(after_help = "Example:\n  claude mcp add snap -- snap mcp")]
pub struct Args {
    /// The bundle to use when a call names none
    bundle: Option<PathBuf>,
    /// Offer only what a session behind the proxy needs: show, grep and record
    #[arg(long)]
    proxied: bool,
}

pub fn run(args: Args, _: Output) -> anyhow::Result<ExitCode> {
    crate::mcp::serve(args.bundle, args.proxied)?;
    Ok(ExitCode::SUCCESS)
}
