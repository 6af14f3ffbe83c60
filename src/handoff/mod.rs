//! A transcript and its writers' drafts in, the Markdown handoff out, with no model call.
//!
//! Code states facts, a writer judges, and code checks the writer: `facts` holds what the record's
//! structure shows, and each line of a `draft` passes the `verifier` before the `ledger` takes it.
//! Only [`Project`] looks at the machine.

mod carried;
mod check;
mod compose;
mod draft;
mod edits;
mod evidence;
mod facts;
mod focus;
mod ledger;
mod markdown;
mod notebook;
mod pieces;
mod project;
mod reader;
mod sheet;
mod stored;
mod text;
mod verdict;
mod verifier;
mod words;
mod write;

pub use crate::turn::INSTRUCTIONS;
pub use check::{Checked, Finding, Problem, Standing, check, fill_turns};
pub use focus::shared_with_history;
pub use ledger::{Refusal, Verified};
pub use notebook::Notebook;
pub use project::{CAMPAIGN_FILE, Project};
pub use reader::for_reader;
pub use stored::Handoff;
pub use verdict::{Verdict, VerdictKind};
pub use verifier::Reason;
pub use write::{Inputs, Wishes, write};
#[cfg(feature = "cli")]
pub(crate) use {
    markdown::Markdown,
    pieces::{Piece, mark_misquotes, pieces},
    text::squeezed,
};
