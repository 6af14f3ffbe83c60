//! Cleaned turns in, the [`Document`] that frames draw out.

use std::borrow::Cow;

use crate::transcript::{Turn, TurnNo, numbered};

/// How a span is drawn. Content is always [`Ink::Text`], so it cannot imitate a badge or a mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ink {
    /// The transcript's own characters, line breaks, tabs and indentation included.
    Text,
    /// A note of ours inside a turn: a back-reference, a count, a line number, a gap.
    Mark,
    /// The number and role that open a turn.
    Badge,
}

/// A run of characters in one ink.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span<'a> {
    pub ink: Ink,
    pub text: Cow<'a, str>,
}

/// What is drawn for one turn, or for one gap of cut turns. It opens with a badge.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Passage<'a> {
    /// The first and last turn that it stands for; they differ only for a gap.
    pub turns: [TurnNo; 2],
    pub spans: Vec<Span<'a>>,
}

/// Everything that the frames hold, in order.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Document<'a> {
    pub passages: Vec<Passage<'a>>,
    /// Lines that need shaping or right-to-left order. They go as text; a mark holds their place.
    pub as_text: Vec<(TurnNo, &'a str)>,
}

/// How much of a turn the frames hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keep {
    /// All of it.
    Whole,
    /// Its badge, its first line, its error lines, and a mark that says how much went.
    Brief,
    /// Nothing; neighbouring dropped turns share one gap mark that names them.
    Dropped,
}

/// How badges and marks read, for the guide that goes with the frames.
pub const LEGEND: &str = "Each turn opens with a badge: its number and who it is from.";

/// Folds a history. `keep` has one entry a turn, and `root` is the project's folder.
pub fn fold<'a>(turns: &'a [Turn], _root: Option<&str>, keep: &[Keep]) -> Document<'a> {
    let mut document = Document::default();
    for ((no, turn), keep) in numbered(turns).zip(keep) {
        let text = match keep {
            Keep::Whole => turn.text.as_str(),
            Keep::Brief => turn.text.lines().next().unwrap_or(""),
            Keep::Dropped => continue,
        };
        let badge = Span { ink: Ink::Badge, text: format!("{no} {}", turn.role.name()).into() };
        let spans = vec![badge, Span { ink: Ink::Text, text: text.into() }];
        document.passages.push(Passage { turns: [no, no], spans });
    }
    document
}

impl Passage<'_> {
    /// What the frames hold, as text.
    pub fn drawn(&self) -> String {
        let spans = self.spans.iter().map(|span| match span.ink {
            Ink::Text => span.text.to_string(),
            Ink::Mark => format!("⟦{}⟧", span.text),
            Ink::Badge => format!("【{}】", span.text),
        });
        spans.collect()
    }
}
