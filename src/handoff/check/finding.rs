//! What a check reports.

use serde::Serialize;

use crate::handoff::text::clip;
use crate::handoff::verdict::Verdict;

/// The result of a check.
#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    /// Whether no finding is a fault.
    pub ok: bool,
    /// Each verdict line, graded.
    pub verdicts: Vec<Standing>,
    /// Faults and warnings, in the order of their lines.
    pub findings: Vec<Finding>,
    /// The length apart from verdicts and rules.
    pub words: usize,
}

/// One fault or warning.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The line of the handoff, counted from 1, if it is about one.
    pub line: Option<usize>,
    /// What kind it is.
    pub problem: Problem,
    /// A fault fails the check; a warning does not.
    pub fault: bool,
    /// What is wrong, for a person.
    pub message: String,
}

/// What a check can find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Problem {
    /// A verdict's quote is missing, too short or not in the transcript.
    Unsupported,
    /// A quote is not in the turn that it cites, or a goal or rule is not the user's own words there.
    WrongTurn,
    /// The Goal, Done means or a rule differs from what the user pinned.
    ChangedPin,
    /// A line holds a secret.
    Secret,
    /// A verdict cites no turn.
    MissingTurn,
    /// The transcript holds a verdict that the handoff leaves out.
    LeftOut,
    /// A file that a verdict rests on has changed since.
    Stale,
    /// Files changed disagrees with the transcript or the working tree.
    Files,
    /// The handoff is too long.
    Length,
}

impl Problem {
    pub(super) fn at(self, line: impl Into<Option<usize>>, message: impl Into<String>) -> Finding {
        let fault =
            matches!(self, Self::Unsupported | Self::WrongTurn | Self::ChangedPin | Self::Secret);
        Finding { line: line.into(), problem: self, fault, message: message.into() }
    }
}

/// A verdict line and how well it is backed.
#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    /// The line of the handoff, counted from 1.
    pub line: usize,
    /// `evidenced`, `stated` or `unsupported`.
    pub grade: &'static str,
    /// The verdict, with the turn that really holds its quote.
    #[serde(flatten)]
    pub verdict: Verdict,
}

impl Standing {
    /// The kind and the start of the claim, enough to recognise the line.
    pub fn summary(&self) -> String {
        format!("{}: {}", self.verdict.kind.label(), clip(&self.verdict.claim, 10))
    }
}
