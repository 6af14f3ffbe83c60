//! Cleaned turns in, the [`Document`] that frames draw out.

use std::borrow::Cow;

use crate::transcript::TurnNo;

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
