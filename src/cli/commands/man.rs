use std::path::PathBuf;
use std::process::ExitCode;

use clap::CommandFactory;

use crate::cli::{Cli, Output};
use crate::error::IoContext;

/// Print the manual page, or write one for each command into a folder
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  snap man | man -l -\n  snap man ~/.local/share/man/man1")]
pub struct Args {
    /// Where to write the pages
    #[arg(value_name = "DIR")]
    folder: Option<PathBuf>,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let Some(folder) = args.folder else {
        let mut page = Vec::new();
        clap_mangen::Man::new(Cli::command()).render(&mut page)?;
        let page = String::from_utf8(page)?;
        out.result(&page, || page.clone())?;
        return Ok(ExitCode::SUCCESS);
    };
    std::fs::create_dir_all(&folder).cannot("create", &folder)?;
    clap_mangen::generate_to(Cli::command(), &folder).cannot("write into", &folder)?;
    out.result(&folder, || format!("Wrote the manual pages into {}", folder.display()))?;
    Ok(ExitCode::SUCCESS)
}
