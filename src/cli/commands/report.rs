use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::cli::Output;
use crate::cli::options::{RenderOptions, output_path};
use crate::cli::subject::Subject;
use crate::cost::{Assumptions, Counting};
use crate::store::{Folder, Input, names};
use crate::{files, report};

/// Write one offline HTML page with a bundle's handoff, frames and costs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  snap report                      the current session, which is rendered first
  snap report session.snap
  snap report session.snap -o review.html --requests 200")]
pub struct Args {
    /// A bundle's folder, or a session's id or its start [default: the current session]
    #[arg(value_name = "BUNDLE or ID")]
    subject: Option<PathBuf>,
    /// The page to write [default: report.html in the bundle]
    #[arg(short, long, value_name = "FILE", value_parser = output_path())]
    output: Option<PathBuf>,
    #[command(flatten)]
    assumptions: Assumptions,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let path = Subject::new(args.subject.as_deref())?.into_path()?;
    // Open until the page is written, or a render could come between and leave it outdated.
    let folder = Folder::open(&path)?;
    // Read before the handoff, so that the page never claims an edit that it lacks.
    let saved = folder.path().join(names::HANDOFF).metadata().and_then(|file| file.modified());
    let bundle = folder.load()?;
    let own = path.join(names::REPORT);
    // A bundle may come from someone else, and must not choose which file is written.
    anyhow::ensure!(
        args.output.is_some() || !own.is_symlink(),
        "{} is a link; name a file with -o",
        own.display()
    );
    let page = args.output.unwrap_or(own);
    let is_page = page.extension().is_some_and(|it| it == "html" || it == "htm");
    anyhow::ensure!(
        is_page || !page.exists(),
        "{} exists and is not an HTML page; name another file with -o",
        page.display()
    );
    let (input, options) = (Input::Path(&path), RenderOptions::default());
    let (_, costs) = super::cost::compare(input, options, args.assumptions, Counting::Estimated)?;
    let html = report::html(&bundle, saved?.try_into()?, &costs)?;
    files::put_unsynced(&page, |file| file.write_all(html.as_bytes()))?;
    let written = serde_json::json!({"report": page.to_string_lossy(), "bytes": html.len()});
    out.result(&written, || page.display().to_string())?;
    Ok(ExitCode::SUCCESS)
}
