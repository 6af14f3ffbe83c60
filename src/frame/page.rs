//! One laid-out page: what it holds, where each turn lies on it.

use std::fmt;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use super::font::{Font, Glyph, PHASES, sign};
use super::galley::{Galley, InkRun};
use super::{Profile, Size};
use crate::turn::TurnNo;

/// Raised whenever the same rows and glyphs come out as other pixels, which the golden frames show.
const DRAWING: u32 = 1;

/// One row of a page, as ranges of the galley.
#[derive(Clone, Debug)]
pub(super) struct Row {
    /// What is repeated before the text, to say whose turn it continues.
    pub heading: Vec<Range<usize>>,
    pub text: Range<usize>,
    pub top_px: u32,
    pub height_px: u32,
}

impl Row {
    pub fn bottom_px(&self) -> u32 {
        self.top_px + self.height_px
    }
}

/// A part of a page, in pixels from its top left corner.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rect {
    pub x: u32,
    pub y: u32,
    pub width: u32,
    pub height: u32,
}

/// A frame before it is drawn.
#[derive(Clone)]
pub struct Page {
    /// The last page is only as tall as its text.
    pub size: Size,
    /// How many characters and signs it draws. An indent counts as its mark, not as its spaces.
    pub chars: usize,
    /// The first and the last turn on it.
    pub turns: [TurnNo; 2],
    pub(super) profile: Profile,
    pub(super) content: Arc<Content>,
}

/// What the copies of a page share.
pub(super) struct Content {
    galley: Galley,
    rows: Vec<Row>,
    hash: OnceLock<blake3::Hash>,
    pub early: Mutex<Early>,
}

/// How far drawing a page before its PNG is asked for has come.
pub(super) enum Early {
    Open,
    Drawn(Size, Vec<u8>),
    Over,
}

/// The pixel columns that the pen passes between two positions.
pub(super) fn columns(pen: Range<usize>) -> Range<usize> {
    let nearest = |pen: usize| 1 + (pen + PHASES / 2) / PHASES;
    nearest(pen.start)..nearest(pen.end)
}

impl Page {
    /// A page of at least one row.
    pub(super) fn new(profile: Profile, size: Size, galley: Galley, rows: Vec<Row>) -> Self {
        let text = rows[0].text.start..rows[rows.len() - 1].text.end;
        let turns = [galley.turns_at(text.start)[0], galley.turns_at(text.end - 1)[1]];
        let padding = [sign::PAD, sign::GAP].map(Glyph::sign);
        let drawn = |&glyph: &Glyph| u32::from((glyph != padding[0]) & (glyph != padding[1]));
        let chars = galley.glyphs[text].iter().map(drawn).sum::<u32>() as usize;
        let content =
            Arc::new(Content { galley, rows, hash: OnceLock::new(), early: Early::Open.into() });
        Self { size, chars, turns, profile, content }
    }

    pub(super) fn rows(&self) -> &[Row] {
        &self.content.rows
    }

    /// How many rows at the top come out as the same pixels on both pages.
    pub(super) fn rows_shared_with(&self, other: &Self) -> usize {
        let is_alike = (self.profile, self.size.width) == (other.profile, other.size.width);
        let is_same = |(ours, theirs): &(&Row, &Row)| {
            let inked = |(run, glyphs): (InkRun, _)| (run.ink, glyphs);
            (ours.top_px, ours.height_px) == (theirs.top_px, theirs.height_px)
                && self.pieces(ours).map(inked).eq(other.pieces(theirs).map(inked))
        };
        self.rows().iter().zip(other.rows()).take_while(|rows| is_alike && is_same(rows)).count()
    }

    /// A name for the pixels, found without drawing them: equal digests mean equal frames.
    pub fn digest(&self) -> String {
        let drawing = format!("{DRAWING} {} {} {}", env!("SNAP_GLYPHS"), self.profile, self.size);
        let content = self.content.hash.get_or_init(|| self.hash());
        blake3::keyed_hash(content.as_bytes(), drawing.as_bytes()).to_hex()[..32].to_owned()
    }

    fn hash(&self) -> blake3::Hash {
        // Enough for the widest vectors. A buffer for the whole page would cost more to fault in.
        const BATCH_BYTES: usize = 32 << 10;
        let (mut hasher, mut bytes) = (blake3::Hasher::new(), Vec::with_capacity(2 * BATCH_BYTES));
        for row in self.rows() {
            bytes.extend([row.top_px, row.height_px].map(u32::to_le_bytes).as_flattened());
            for (run, glyphs) in self.pieces(row) {
                bytes.extend((glyphs.len() as u16).to_le_bytes());
                bytes.push(run.ink as u8);
                bytes.extend(glyphs.iter().flat_map(|glyph| glyph.to_le_bytes()));
            }
            bytes.extend([0, 0]);
            if bytes.len() >= BATCH_BYTES {
                hasher.update(bytes.drain(..BATCH_BYTES).as_slice());
            }
        }
        hasher.update(&bytes).finalize()
    }

    /// Where the turn is drawn: one rectangle for each row that holds part of it.
    pub fn outline(&self, turn: TurnNo) -> Vec<Rect> {
        let Content { galley, rows, .. } = &*self.content;
        let holds_turn = |run: &InkRun| (run.turns[0]..=run.turns[1]).contains(&turn);
        let in_row = |row: &Row| {
            if !galley.pieces(row.text.clone()).any(|(run, _)| holds_turn(&run)) {
                return None;
            }
            let (mut pen, mut left, mut right) = (0, usize::MAX, 0);
            for (run, glyphs) in self.pieces(row) {
                let end = pen + self.font().width(glyphs);
                if holds_turn(&run) {
                    (left, right) = (left.min(pen), end);
                }
                pen = end;
            }
            let Range { start, end } = columns(left..right);
            let (x, width) = (start as u32, (end - start) as u32);
            Some(Rect { x, y: row.top_px, width, height: row.height_px })
        };
        let first = rows.partition_point(|row| galley.turns_at(row.text.end - 1)[1] < turn);
        let near =
            rows[first..].iter().take_while(|row| galley.turns_at(row.text.start)[0] <= turn);
        near.filter_map(in_row).collect()
    }

    pub(super) fn font(&self) -> Font {
        Font::of(self.profile)
    }

    /// The row's glyphs from left to right, cut where the ink or the turn changes.
    pub(super) fn pieces(&self, row: &Row) -> impl Iterator<Item = (InkRun, &[Glyph])> {
        let ranges = row.heading.iter().chain([&row.text]);
        ranges.flat_map(|range| self.content.galley.pieces(range.clone()))
    }
}

impl fmt::Debug for Page {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { size, chars, turns: [first, last], profile, .. } = self;
        write!(f, "Page({size} {profile}, {chars} characters, turns {first}-{last})")
    }
}
