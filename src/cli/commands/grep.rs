use std::path::PathBuf;
use std::process::ExitCode;

use crate::cli::Output;
use crate::cli::output::note;
use crate::cli::subject::Searchable;
use crate::error::Error;
use crate::lookup::query::Hits;
use crate::lookup::{Place, Search};
use crate::store;

/// Print the lines of a bundle or a session that match, with turn and role; exit 1 if none does
#[derive(clap::Args)]
#[command(
    override_usage = "snap grep [OPTIONS] [BUNDLE or ID] <PATTERN>",
    after_help = "Examples:
  snap grep 'clock skew'                  in the current session
  snap grep 7f3a 'clock skew'             in the session whose id starts so
  snap grep session.snap -i -C 2 'clock skew'"
)]
pub struct Args {
    /// A bundle's folder, or a session's id or its start; alone, the pattern for the current session
    #[arg(value_name = "BUNDLE or ID")]
    first: PathBuf,
    /// A regular expression, as in grep -E
    #[arg(allow_hyphen_values = true)]
    pattern: Option<String>,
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
    let Args { fixed_strings: fixed, ignore_case, context, .. } = args;
    let (subject, pattern) = match args.pattern {
        Some(pattern) => (Some(args.first), pattern),
        None => (None, lone_pattern(args.first)?),
    };
    let source = Searchable::open(subject.as_deref())?;
    if let Some(why) = source.renumbering() {
        note(&format!("note: {why}"));
    }
    let threads = source.threads(args.no_subagents.then_some(Place::ALL))?;
    let search = Search { pattern, fixed, ignore_case, context };
    let lines = search.run_all(&threads)?;
    let status = if lines.is_empty() { ExitCode::FAILURE } else { ExitCode::SUCCESS };
    let hits = Hits::Lines(&search, lines);
    out.result(&hits, || hits.listing())?;
    Ok(status)
}

/// A bundle's folder is taken for a forgotten pattern, since a search for its name would mislead.
fn lone_pattern(word: PathBuf) -> Result<String, Error> {
    if store::is_bundle(&word) {
        return Err(Error::Options(format!("{} is a bundle; add a pattern", word.display())));
    }
    let pattern = word.into_os_string().into_string();
    pattern.map_err(|_| Error::Options("the pattern is not valid Unicode".into()))
}
