//! Writes the spans of one turn. Neighbouring pieces of its text become one span.

use std::fmt::{self, Write};
use std::ops::Range;

use super::script;
use crate::slice::offset_in;
use crate::turn::TurnNo;

/// A span ends at the first line break past this, so that full paper is noticed soon.
const SPAN_BYTES: usize = 8192;
/// A longer line is taken in pieces, for the same reason.
pub const LINE_BYTES: usize = 1 << 20;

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

/// Where spans go.
pub trait Paper {
    /// Starts the passage of a turn, or of a gap of cut turns.
    fn open(&mut self, turns: [TurnNo; 2]);
    /// Adds a span that is not empty.
    fn write(&mut self, ink: Ink, text: &str);
    /// Whether more has been written than it takes, so that the rest need not be folded.
    fn is_full(&self) -> bool;
}

pub struct Pen<'a> {
    pub turn: TurnNo,
    source: &'a str,
    /// The part of `source` that is drawn but is not a span yet.
    pending: Range<usize>,
    may_need_shaping: bool,
    paper: &'a mut dyn Paper,
    as_text: &'a mut Vec<(TurnNo, String)>,
    mark: String,
}

impl<'a> Pen<'a> {
    pub fn new(
        turn: TurnNo,
        source: &'a str,
        paper: &'a mut dyn Paper,
        as_text: &'a mut Vec<(TurnNo, String)>,
    ) -> Self {
        let may_need_shaping = script::may_need_shaping(source);
        Self { turn, source, pending: 0..0, may_need_shaping, paper, as_text, mark: String::new() }
    }

    pub fn is_full(&self) -> bool {
        self.paper.is_full()
    }

    /// Where a slice of the turn's text begins.
    fn offset(&self, piece: &str) -> usize {
        offset_in(self.source, piece)
    }

    /// Draws a slice of the turn's text.
    #[inline(always)]
    pub fn text(&mut self, piece: &str) {
        let start = self.offset(piece);
        if start != self.pending.end {
            self.flush();
            self.pending.start = start;
        }
        self.pending.end = start + piece.len();
        if self.pending.len() >= LINE_BYTES {
            self.flush();
        }
    }

    /// Ends the line that `piece` is the last part of.
    #[inline]
    pub fn line_break(&mut self, piece: &str) {
        let end = self.offset(piece) + piece.len();
        match self.source.as_bytes().get(end) {
            Some(b'\n') => self.text(&self.source[end..=end]),
            _ => self.push(Ink::Text, "\n"),
        }
        if self.pending.len() >= SPAN_BYTES {
            self.flush();
        }
    }

    pub fn mark(&mut self, mark: &str) {
        self.push(Ink::Mark, mark);
    }

    /// A mark with numbers in it.
    pub fn mark_fmt(&mut self, mark: fmt::Arguments) {
        self.flush();
        self.mark.clear();
        let _ = self.mark.write_fmt(mark);
        self.paper.write(Ink::Mark, &self.mark);
    }

    /// Whether frames cannot draw some of `line`.
    pub fn needs_shaping(&self, line: &str) -> bool {
        self.may_need_shaping && script::needs_shaping(line)
    }

    /// Draws a line without folding it, and sets aside as text what frames cannot draw.
    pub fn unfolded(&mut self, mut line: &str) {
        while self.may_need_shaping
            && let Some(stretch) = script::first_stretch(line)
        {
            self.text(&line[..stretch.start]);
            self.mark("as text");
            self.as_text.push((self.turn, line[stretch.clone()].to_owned()));
            line = &line[stretch.end..];
        }
        self.text(line);
    }

    fn push(&mut self, ink: Ink, text: &str) {
        self.flush();
        self.paper.write(ink, text);
    }

    /// Writes what is pending. A turn ends with this.
    #[inline(never)]
    pub fn flush(&mut self) {
        if !self.pending.is_empty() {
            self.paper.write(Ink::Text, &self.source[self.pending.clone()]);
            self.pending.start = self.pending.end;
        }
    }
}
