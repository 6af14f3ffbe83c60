//! The handoff as typed lines in sections, and the form that each takes in Markdown.

use std::collections::BTreeMap;
use std::fmt;

use super::verdict::Verdict;
use super::words::Words;
use crate::turn::TurnNo;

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
    /// What the record's structure shows, in words of ours.
    Fact(String),
    /// A goal or a rule.
    Words(Words),
    Verdict(Verdict),
    /// What a writer that had seen so many turns says is done, open or next.
    Remark(String, TurnNo),
    /// Markdown that the user pinned, as it stands.
    Pinned(String),
}

impl fmt::Display for SheetLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fact(text) => write!(f, "- {text}"),
            Self::Words(words) => write!(f, "- {words}"),
            Self::Verdict(verdict) => write!(f, "- {verdict}"),
            Self::Remark(text, saw) => write!(f, "- {text} {}{saw})", Self::BY_WRITER),
            Self::Pinned(markdown) => f.write_str(markdown),
        }
    }
}

impl SheetLine {
    /// Opens the mark on what a writer says in its own words.
    pub const BY_WRITER: &str = "(writer, at turn ";
}

/// A whole handoff.
#[derive(Default)]
pub struct Sheet(BTreeMap<Section, Vec<SheetLine>>);

impl Sheet {
    pub fn add(&mut self, section: Section, lines: impl IntoIterator<Item = SheetLine>) {
        self.0.entry(section).or_default().extend(lines);
    }

    pub fn facts(&mut self, section: Section, facts: impl IntoIterator<Item = String>) {
        self.add(section, facts.into_iter().map(SheetLine::Fact));
    }
}

/// Writes the Markdown, leaving out the sections that are empty.
impl fmt::Display for Sheet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "# Handoff")?;
        for (section, lines) in self.0.iter().filter(|(_, lines)| !lines.is_empty()) {
            writeln!(f, "\n## {}\n", section.title())?;
            section.legend().map_or(Ok(()), |legend| writeln!(f, "{legend}"))?;
            lines.iter().try_for_each(|line| writeln!(f, "{line}"))?;
        }
        Ok(())
    }
}
