//! Collects the spans of one turn. Neighbouring pieces of its text become one borrowed span.

use std::borrow::Cow;
use std::ops::Range;

use super::{Ink, Span, script};
use crate::slice::offset_in;
use crate::transcript::TurnNo;

pub struct Pen<'a, 'd> {
    pub turn: TurnNo,
    source: &'a str,
    /// The part of `source` that is drawn but is not a span yet.
    pending: Range<usize>,
    spans: Vec<Span<'a>>,
    may_need_shaping: bool,
    as_text: &'d mut Vec<(TurnNo, &'a str)>,
}

impl<'a, 'd> Pen<'a, 'd> {
    pub fn new(
        turn: TurnNo,
        source: &'a str,
        badge: String,
        as_text: &'d mut Vec<(TurnNo, &'a str)>,
    ) -> Self {
        // Two spans are all that a short turn needs, and there may be a million of those.
        let mut spans = Vec::with_capacity(2);
        spans.push(Span { ink: Ink::Badge, text: badge.into() });
        let may_need_shaping = script::may_need_shaping(source);
        Self { turn, source, pending: 0..0, spans, may_need_shaping, as_text }
    }

    /// Where a slice of the turn's text begins.
    fn offset(&self, piece: &str) -> usize {
        offset_in(self.source, piece)
    }

    /// Draws a slice of the turn's text.
    pub fn text(&mut self, piece: &'a str) {
        let start = self.offset(piece);
        if start != self.pending.end {
            self.flush();
            self.pending.start = start;
        }
        self.pending.end = start + piece.len();
    }

    /// Ends the line that `piece` is the last part of.
    pub fn line_break(&mut self, piece: &'a str) {
        let end = self.offset(piece) + piece.len();
        match self.source.get(end..end + 1) {
            Some(line_break @ "\n") => self.text(line_break),
            _ => self.push(Ink::Text, "\n".into()),
        }
    }

    pub fn mark(&mut self, mark: impl Into<Cow<'a, str>>) {
        self.push(Ink::Mark, mark.into());
    }

    /// Whether frames cannot draw some of `line`.
    pub fn needs_shaping(&self, line: &str) -> bool {
        self.may_need_shaping
            && script::may_need_shaping(line)
            && script::first_stretch(line).is_some()
    }

    /// Draws a line without folding it, and sets aside as text what frames cannot draw.
    pub fn unfolded(&mut self, mut line: &'a str) {
        while self.may_need_shaping
            && let Some(stretch) = script::first_stretch(line)
        {
            self.text(&line[..stretch.start]);
            self.mark("as text");
            self.as_text.push((self.turn, &line[stretch.clone()]));
            line = &line[stretch.end..];
        }
        self.text(line);
    }

    pub fn finish(mut self) -> Vec<Span<'a>> {
        self.flush();
        self.spans
    }

    fn push(&mut self, ink: Ink, text: Cow<'a, str>) {
        self.flush();
        self.spans.push(Span { ink, text });
    }

    fn flush(&mut self) {
        if !self.pending.is_empty() {
            let text = self.source[self.pending.clone()].into();
            self.spans.push(Span { ink: Ink::Text, text });
            self.pending.start = self.pending.end;
        }
    }
}
