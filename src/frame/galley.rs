//! Spans in, one long line of glyphs out, not yet broken into rows.
//!
//! Every character becomes a glyph, a sign or an escape. Signs and escapes take the ink of marks,
//! or a glyph that no character has, so content cannot imitate them.

use std::borrow::Cow;
use std::ops::Range;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use super::emoji;
use super::font::{Font, Glyph, Width, sign};
use super::width::{self, Widths};
use crate::fold::Ink;
use crate::turn::{LossKind, Losses, TurnNo};

/// Asks for the character before it to be shown as an emoji.
const EMOJI_SELECTOR: char = '\u{FE0F}';

/// Stands for the turns of what is set before the first passage.
const NO_TURNS: [TurnNo; 2] = [0; 2];

/// Glyphs of one ink and one passage, from `start` to the start of the next run.
#[derive(Clone, Copy, Debug)]
pub(super) struct InkRun {
    pub start: usize,
    pub ink: Ink,
    pub turns: [TurnNo; 2],
}

/// All the glyphs of a document, in order.
#[derive(Clone, Debug, Default)]
pub(super) struct Galley {
    pub glyphs: Vec<Glyph>,
    runs: Vec<InkRun>,
}

impl Galley {
    /// The glyphs in `range`, cut where a run ends.
    pub fn pieces(&self, range: Range<usize>) -> impl Iterator<Item = (InkRun, &[Glyph])> {
        let first = self.runs.partition_point(|run| run.start <= range.start).saturating_sub(1);
        let runs = &self.runs[first..];
        let ends = runs.iter().skip(1).map(|next| next.start).chain([self.glyphs.len()]);
        let inside = runs.iter().zip(ends).take_while(move |(run, _)| run.start < range.end);
        inside.map(move |(run, end)| {
            (*run, &self.glyphs[run.start.max(range.start)..end.min(range.end)])
        })
    }

    /// The turns of the passage that the glyph `at` is part of.
    pub fn turns_at(&self, at: usize) -> [TurnNo; 2] {
        self.pieces(at..at + 1).next().map_or(NO_TURNS, |(run, _)| run.turns)
    }

    /// Ends this galley at `at`, and returns one that goes on from there, with where that is in it.
    /// It opens with the first `kept` glyphs and the start of the passage, for the next page's heading.
    pub fn split_off(&mut self, kept: usize, at: usize) -> (Self, usize) {
        const BADGE_GLYPHS: usize = 128;
        let current = self.runs.partition_point(|run| run.start <= at) - 1;
        let opening = self.runs[self.opening(current)].start;
        let badge = opening..at.min(opening + BADGE_GLYPHS);
        let room = |len: usize| len + len / 8;
        let mut rest = Self {
            glyphs: Vec::with_capacity(room(self.glyphs.len())),
            runs: Vec::with_capacity(room(self.runs.len())),
        };
        let next = kept + badge.len();
        for range in [0..kept, badge, at..self.glyphs.len()] {
            for (run, glyphs) in self.pieces(range).filter(|(_, glyphs)| !glyphs.is_empty()) {
                rest.switch(run.ink, run.turns);
                rest.glyphs.extend_from_slice(glyphs);
            }
        }
        self.glyphs.truncate(at);
        self.runs.truncate(self.runs.partition_point(|run| run.start < at));
        (rest, next)
    }

    fn switch(&mut self, ink: Ink, turns: [TurnNo; 2]) {
        if self.runs.last().is_none_or(|run| run.ink != ink || run.turns != turns) {
            self.runs.push(InkRun { start: self.glyphs.len(), ink, turns });
        }
    }

    /// The first run of the passage that this run is part of.
    fn opening(&self, run: usize) -> usize {
        self.runs[..run].partition_point(|earlier| earlier.turns < self.runs[run].turns)
    }

    /// The badge of the passage that the glyph `at` is part of, if that badge ends before it.
    pub fn badge_before(&self, at: usize) -> Option<Range<usize>> {
        let current = self.runs.partition_point(|run| run.start <= at).checked_sub(1)?;
        let badge =
            (self.opening(current)..current).find(|&index| self.runs[index].ink == Ink::Badge)?;
        Some(self.runs[badge].start..self.runs[badge + 1].start)
    }
}

/// Appends text to a galley.
pub(super) struct Typesetter {
    font: Font,
    widths: Widths,
    pub galley: Galley,
    pub losses: Losses,
    turns: [TurnNo; 2],
    /// No content is on this line yet, so even a single space is an indent.
    at_line_start: bool,
}

impl Typesetter {
    pub fn new(font: Font, expected_glyphs: usize) -> Self {
        let galley = Galley { glyphs: Vec::with_capacity(expected_glyphs), runs: Vec::new() };
        let (widths, losses) = (Widths::new(), Losses::default());
        Self { font, widths, galley, losses, turns: NO_TURNS, at_line_start: true }
    }

    pub fn start_passage(&mut self, turns: [TurnNo; 2]) {
        if self.turns != NO_TURNS {
            self.sign(Ink::Text, sign::GAP);
        }
        self.turns = turns;
        self.at_line_start = true;
    }

    /// Sets a badge or a mark, apart from any other that it follows.
    pub fn label(&mut self, ink: Ink, text: &str) {
        self.separate();
        if ink == Ink::Badge {
            self.sign(ink, sign::PAD);
        }
        self.set(ink, text);
        if ink == Ink::Badge {
            self.sign(ink, sign::PAD);
            self.separate();
        }
    }

    /// Sets text in which nothing that follows can compose with its end, such as whole lines.
    pub fn set(&mut self, ink: Ink, text: &str) {
        let composed = if is_composed(text) { Cow::from(text) } else { text.nfc().collect() };
        let mut rest = &*composed;
        while !rest.is_empty() {
            let indent = ink == Ink::Text && self.at_line_start && rest.starts_with(' ');
            let plain = if indent { 0 } else { plain_len(rest.as_bytes()) };
            let taken = match plain {
                0 => self.special(ink, rest),
                _ => self.words(ink, &rest.as_bytes()[..plain]),
            };
            if ink == Ink::Text {
                self.at_line_start = rest.starts_with('\n');
            }
            rest = &rest[taken..];
        }
    }

    /// Sets printable ASCII and returns its length.
    fn words(&mut self, ink: Ink, bytes: &[u8]) -> usize {
        self.switch(ink);
        match ink {
            Ink::Text => self.widths.set(bytes, &mut self.galley.glyphs),
            _ => self.galley.glyphs.extend(width::of_label(bytes)),
        }
        bytes.len()
    }

    /// Sets the white space or the character that `text` starts with, and returns its length.
    fn special(&mut self, ink: Ink, text: &str) -> usize {
        match text.as_bytes()[0] {
            b'\n' => {
                self.sign(ink, sign::LINE_BREAK);
                1
            }
            blank @ (b' ' | b'\t') => {
                let count = text.bytes().take_while(|&byte| byte == blank).count();
                self.separate();
                if blank == b' ' || count > 1 {
                    self.count(count);
                }
                self.sign(Ink::Mark, if blank == b' ' { sign::SPACES } else { sign::TAB });
                count
            }
            _ if ink == Ink::Mark && text == "·" => {
                self.sign(ink, sign::SPACES);
                text.len()
            }
            _ => self.beyond_ascii(ink, text),
        }
    }

    /// Sets characters for as long as the fonts have them, or else one escape.
    fn beyond_ascii(&mut self, ink: Ink, text: &str) -> usize {
        let mut taken = 0;
        for ch in text.chars() {
            let end = taken + ch.len_utf8();
            let glyph = self.font.glyph(ch).filter(|_| !text[end..].starts_with(EMOJI_SELECTOR));
            let Some(glyph) = glyph else { break };
            self.switch(ink);
            self.galley.glyphs.push(glyph);
            taken = end;
        }
        if taken > 0 { taken } else { self.escape(text) }
    }

    /// Names the emoji or the character that `text` starts with, once however often it repeats.
    fn escape(&mut self, text: &str) -> usize {
        let (unit, mut name) = match emoji::at_start(text) {
            Some((emoji, name)) => (emoji, format!(":{name}:")),
            None => {
                let ch = text.chars().next().unwrap_or_default();
                (&text[..ch.len_utf8()], format!("U+{:04X}", u32::from(ch)))
            }
        };
        let count = (text.len() - text.trim_start_matches(unit).len()) / unit.len();
        if count > 1 {
            name += &format!("*{count}");
        }
        self.losses.add(LossKind::EscapedCharacter, count as u64);
        self.label(Ink::Mark, &name);
        count * unit.len()
    }

    fn count(&mut self, count: usize) {
        self.switch(Ink::Mark);
        let digit = |place| b'0' + (count / 10_usize.pow(place) % 10) as u8;
        self.galley.glyphs.extend(
            (0..=count.ilog10()).rev().map(|place| Glyph::ascii(digit(place), Width::Wide)),
        );
    }

    /// Leaves a blank pixel after a badge or a mark.
    pub fn separate(&mut self) {
        if self.galley.runs.last().is_some_and(|run| run.ink != Ink::Text) {
            self.sign(Ink::Text, sign::PAD);
        }
    }

    fn sign(&mut self, ink: Ink, sign: u8) {
        self.switch(ink);
        self.galley.glyphs.push(Glyph::sign(sign));
    }

    fn switch(&mut self, ink: Ink) {
        self.galley.switch(ink, self.turns);
    }
}

/// Whether the text is in NFC. Nothing composes across lines, and most are ASCII.
fn is_composed(text: &str) -> bool {
    text.is_ascii() || text.lines().all(|line| line.is_ascii() || is_nfc(line))
}

/// How much of the start is printable ASCII whose spaces stand alone between other characters.
fn plain_len(bytes: &[u8]) -> usize {
    let ends =
        |byte: u8, next: u8| !(b' '..=b'~').contains(&byte) | ((byte == b' ') & (next <= b' '));
    // A block is tested whole, without an early exit, so that the test is a few vector operations.
    let is_plain =
        |block: &[u8; 17]| !(0..16).fold(false, |any, i| any | ends(block[i], block[i + 1]));
    let mut len = 0;
    while bytes[len..].first_chunk().is_some_and(is_plain) {
        len += 16;
    }
    let next = |at: usize| bytes.get(at + 1).copied().unwrap_or(b'.');
    (len..bytes.len()).find(|&at| ends(bytes[at], next(at))).unwrap_or(bytes.len())
}
