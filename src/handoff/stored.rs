//! The handoff as a bundle keeps it: the Markdown, and what lasts from one render to the next.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::draft::{Draft, Given, Scope};
use super::ledger::{Ledger, Verified};
use super::markdown::{Entry, Markdown};
use super::sheet::Section;
use super::text::redacted;
use super::verdict::Verdict;
use crate::turn::{Turn, TurnNo};

/// A handoff, as it is stored in a bundle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Handoff {
    /// `HANDOFF.md`, which a person may have edited.
    pub markdown: String,
    /// What is stored beside it.
    pub(crate) state: State,
}

/// What was pinned and drafted, and what is needed to tell a person's edits from the generated text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct State {
    pub(super) pinned: Pins,
    pub(super) drafts: Vec<Given>,
    /// The last turn that a writer saw.
    pub(super) saw: Option<TurnNo>,
    /// What was wrong with the latest draft.
    pub(super) refused: Vec<String>,
    /// The Markdown as it would be with no edits.
    pub(super) generated: String,
    /// Generated lines that a person removed.
    pub(super) deleted: BTreeSet<String>,
}

/// The lines that the user pinned, as they stand in the Markdown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Pins {
    pub goal: Option<Vec<String>>,
    pub done: Option<Vec<String>>,
    pub rules: Vec<String>,
}

impl Handoff {
    /// A handoff or a summary that was written elsewhere, to be [checked](crate::Conversation::check).
    pub fn new(markdown: impl Into<String>) -> Self {
        Self { markdown: markdown.into(), state: State::default() }
    }

    /// The last turn that a writer saw, if one has seen the session.
    pub fn seen(&self) -> Option<TurnNo> {
        self.state.saw
    }

    /// Each refused line of the latest draft, with its reason.
    pub fn refused(&self) -> &[String] {
        &self.state.refused
    }

    /// The verdicts that it lists as settled.
    pub fn verdicts(&self) -> Vec<Verdict> {
        let markdown = Markdown::parse(&redacted(&self.markdown));
        markdown.section(Section::Verdicts).filter_map(Entry::verdict).collect()
    }

    /// Says which lines of a draft a render of these turns would take. Nothing is changed.
    pub fn verify(&self, draft: &str, turns: &[Turn]) -> Verified {
        let draft = Draft::parse(&redacted(draft), Scope::Points, turns.len() as TurnNo);
        Ledger::of(turns, &self.state.drafts, Some(draft)).latest.unwrap_or_default()
    }

    /// Takes the Goal, Done means and pinned rules as they now stand for the user's own.
    pub fn accept(&mut self) {
        let sheet = Markdown::parse(&redacted(&self.markdown));
        let generated = Markdown::parse(&self.state.generated);
        let Pins { goal, done, rules } = &mut self.state.pinned;
        for (pin, section) in [(goal, Section::Goal), (done, Section::DoneMeans)] {
            if pin.is_some() || !sheet.says(section, &generated.lines(section)) {
                *pin = Some(sheet.lines(section)).filter(|lines| !lines.is_empty());
            }
        }
        rules.retain(|rule| sheet.holds(Section::Constraints, rule));
    }
}
