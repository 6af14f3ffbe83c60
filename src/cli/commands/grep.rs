use std::path::PathBuf;
use std::process::ExitCode;

use crate::cli::Output;
use crate::lookup::Search;
use crate::lookup::query::{Haystack, Hits, Query};
use crate::store::Folder;

/// Print the lines of a bundle's source that match, with turn and role; exit 1 if none does
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snap grep session.snap -i -C 2 'clock skew'")]
pub struct Args {
    /// The bundle's folder
    bundle: PathBuf,
    /// A regular expression, as in grep -E
    #[arg(allow_hyphen_values = true)]
    pattern: String,
    /// Take the pattern as plain text
    #[arg(short = 'F', long)]
    fixed_strings: bool,
    /// Let upper and lower case match each other
    #[arg(short, long)]
    ignore_case: bool,
    /// Also print this many lines before and after each match
    #[arg(short = 'C', long, value_name = "LINES", default_value_t = 0)]
    context: usize,
    /// Leave out the subagents' turns, which are written a2.41
    #[arg(long)]
    no_subagents: bool,
    /// Taken from those who type them by habit; they ask for what is always done.
    #[arg(short = 'n', short_aliases = ['E', 'r'], hide = true, action = clap::ArgAction::Count)]
    _habitual: u8,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let Args { bundle, pattern, fixed_strings: fixed, ignore_case, context, no_subagents, .. } =
        args;
    let search = Search { pattern, fixed, ignore_case, context };
    let haystack = Haystack::Bundle(Folder::open(bundle)?.into());
    Query::Lines { search, in_subagents: !no_subagents }.run(haystack, |hits| {
        out.result(&hits, || hits.listing())?;
        let is_empty = matches!(hits, Hits::Lines(_, lines) if lines.is_empty());
        Ok(if is_empty { ExitCode::FAILURE } else { ExitCode::SUCCESS })
    })?
}
