//! The handoff's sections, the typed lines that writers put in them, and the text of each.

use std::fmt;

use super::verdict::Verdict;
use super::words::Words;
use crate::turn::TurnNo;

/// Opens the mark on what a writer says in its own words.
pub const BY_WRITER: &str = "(writer, at turn ";

/// The sections of a handoff, in their order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Section {
    Goal,
    DoneMeans,
    Constraints,
    Verdicts,
    Leads,
    Done,
    Open,
    Files,
    Next,
    Notes,
    /// Only in a draft: earlier lines that no longer hold.
    Withdrawn,
}

impl Section {
    const TITLES: [(Self, &str); 11] = [
        (Self::Goal, "Goal"),
        (Self::DoneMeans, "Done means"),
        (Self::Constraints, "Constraints"),
        (Self::Verdicts, "Verdicts"),
        (Self::Leads, "Leads"),
        (Self::Done, "Done"),
        (Self::Open, "Open"),
        (Self::Files, "Files changed"),
        (Self::Next, "Next"),
        (Self::Notes, "Notes"),
        (Self::Withdrawn, "Withdrawn"),
    ];

    pub fn title(self) -> &'static str {
        Self::TITLES[self as usize].1
    }

    pub fn titled(title: &str) -> Option<Self> {
        let title = title.trim_matches(['*', ':', ' ']);
        Self::TITLES.iter().find(|(_, known)| known.eq_ignore_ascii_case(title)).map(|it| it.0)
    }

    /// Whether its lines are the user's own words.
    pub fn quotes_the_user(self) -> bool {
        matches!(self, Self::Goal | Self::DoneMeans | Self::Constraints)
    }

    /// The sentence that says how to read its lines.
    pub fn legend(self) -> Option<&'static str> {
        Some(match self {
            Self::Constraints => {
                "The user's words, in order; a later line overrides an earlier one."
            }
            Self::Verdicts => {
                "Do not reinvestigate these unless later turns or new evidence contradict them. \
                 \"Stated\" rests on the agent's word alone."
            }
            Self::Leads => "The agent's own sentences, unchecked: a later turn may refute any.",
            Self::Files => {
                "From edit calls; a command may since have changed, moved or removed any file. Read \
                 one again before editing it."
            }
            _ => return None,
        })
    }
}

/// One item of a section.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SheetLine {
    /// A goal or a rule.
    Words(Words),
    Verdict(Verdict),
    /// What a writer that had seen so many turns says is done, open or next.
    Remark(String, TurnNo),
}

impl fmt::Display for SheetLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Words(words) => words.fmt(f),
            Self::Verdict(verdict) => verdict.fmt(f),
            Self::Remark(text, saw) => write!(f, "{text} {BY_WRITER}{saw})"),
        }
    }
}
