//! Spans in, pages out: the galley is broken into rows, and the rows into pages.
//!
//! A row depends only on the text up to the first glyph that does not fit it, so a page that is
//! followed by another never changes when more is written.

use std::mem;
use std::ops::Range;

use super::ahead::Drawing;
use super::font::{Font, Glyph, PHASES, Width, sign};
use super::galley::{Galley, Typesetter};
use super::page::{Page, Row};
use super::{Profile, Size};
use crate::fold::{Document, Ink, Paper};
use crate::model::CLAUDE_PATCH_PX;
use crate::turn::{Losses, TurnNo};

/// Random characters in `dense` take 0.19 bytes a pixel; a larger page would have to give up greys.
const SMALL_TYPE_AREA_PX: u32 = 1600 * 1600;

/// Glyphs start one pixel in, and may reach one past their advance.
const MARGINS_PX: usize = 2;

/// Follows the repeated badge at the top of a page that starts in mid-turn.
const CONTINUED: &str = "cont.";

/// How many glyphs are set before rows are broken: more than any row holds, few enough for the cache.
const BATCH_GLYPHS: usize = 4096;

/// How far back a row looks for a space to end at, and then for any end of a word. The second is
/// longer than a SHA-256 in hexadecimal.
const SPACE_REACH: usize = 20;
const WORD_REACH: usize = 72;

/// Paper for folded turns, which keeps the pages that are full and goes on with the last.
pub struct Layout {
    setter: Typesetter,
    breaker: Breaker,
    /// Once the text needs more pages than this, the rest of it is not set.
    pub max_pages: usize,
    pub drawing: Drawing,
}

impl Layout {
    /// A size that [`Size::for_frames`] refuses is taken as the nearest that it accepts.
    pub fn new(profile: Profile, size: Size, max_pages: usize) -> Self {
        let (font, size) = (Font::of(profile), full_page(profile, size.clamped()));
        let mut setter = Typesetter::new(font, 4 * BATCH_GLYPHS);
        setter.label(Ink::Mark, CONTINUED);
        setter.separate();
        let breaker = Breaker::new(profile, size, setter.galley.glyphs.len());
        Self { breaker, setter, max_pages, drawing: Drawing::OnRequest }
    }

    /// The pages so far, or `None` if there are too many. More text can follow.
    pub fn pages(&self) -> Option<Vec<Page>> {
        (!self.is_full()).then_some(())?;
        let (mut breaker, mut galley) = (self.breaker.clone(), self.setter.galley.clone());
        breaker.break_rows(&mut galley, 0);
        Some(breaker.into_pages(galley)).filter(|pages| pages.len() <= self.max_pages)
    }

    /// What could not be drawn as it was written.
    pub fn losses(&self) -> &Losses {
        &self.setter.losses
    }
}

impl Paper for Layout {
    fn open(&mut self, turns: [TurnNo; 2]) {
        self.setter.start_passage(turns);
    }

    fn write(&mut self, ink: Ink, text: &str) {
        match ink {
            Ink::Text => self.setter.set(ink, text),
            Ink::Mark | Ink::Badge => self.setter.label(ink, text),
        }
        let known = self.breaker.full_pages.len();
        self.breaker.break_rows(&mut self.setter.galley, BATCH_GLYPHS);
        if self.drawing == Drawing::Ahead {
            self.breaker.full_pages[known..].iter().for_each(Page::draw_ahead);
        }
    }

    fn is_full(&self) -> bool {
        // A page is closed only by a row that does not fit it.
        self.breaker.full_pages.len() >= self.max_pages.max(1)
    }
}

/// Lays out a whole document.
pub fn layout(document: &Document, profile: Profile, size: Size, max_pages: usize) -> Layout {
    let mut layout = Layout::new(profile, size, max_pages);
    for passage in &document.passages {
        layout.open(passage.turns);
        let spans = passage.spans.iter().filter(|span| !span.text.is_empty());
        spans.for_each(|span| layout.write(span.ink, &span.text));
    }
    layout
}

/// The size of a full page: `size`, less any height that would take it over the limit in bytes.
fn full_page(profile: Profile, size: Size) -> Size {
    match profile {
        Profile::Large | Profile::Classic => size,
        Profile::Medium | Profile::Balanced | Profile::Dense => {
            let most = SMALL_TYPE_AREA_PX / size.width;
            if size.height > most {
                Size { height: most - most % CLAUDE_PATCH_PX, ..size }
            } else {
                size
            }
        }
    }
}

/// Breaks a growing galley into rows and pages.
#[derive(Clone)]
struct Breaker {
    profile: Profile,
    font: Font,
    size: Size,
    /// Where the galley holds [`CONTINUED`].
    continued: Range<usize>,
    /// The first glyph that is not yet in a row.
    next: usize,
    /// The top of the next row, in fifths of a pixel.
    top_fifths: u32,
    rows: Vec<Row>,
    full_pages: Vec<Page>,
}

impl Breaker {
    fn new(profile: Profile, size: Size, start: usize) -> Self {
        Self {
            profile,
            font: Font::of(profile),
            size,
            continued: 0..start,
            next: start,
            top_fifths: 0,
            rows: Vec::new(),
            full_pages: Vec::new(),
        }
    }

    /// Breaks rows until at most `leave` glyphs are left. A full page takes its glyphs along.
    fn break_rows(&mut self, galley: &mut Galley, leave: usize) {
        while galley.glyphs.len() - self.next > leave {
            let row = self.next_row(galley);
            if row.bottom_px() > self.size.height {
                let rest;
                (rest, self.next) = galley.split_off(self.continued.end, self.next);
                let (full, rows) = (mem::replace(galley, rest), mem::take(&mut self.rows));
                self.full_pages.push(Page::new(self.profile, self.size, full, rows));
                self.top_fifths = 0;
                continue;
            }
            self.next = row.text.end;
            self.top_fifths += 5 * row.height_px + u32::from(self.font.face.leading_fifths);
            self.rows.push(row);
        }
    }

    fn next_row(&self, galley: &Galley) -> Row {
        let width = (self.size.width as usize - MARGINS_PX) * PHASES;
        let heading = self.heading(galley, width);
        let heading_glyphs = heading.iter().map(|range| &galley.glyphs[range.clone()]);
        let room = width.saturating_sub(heading_glyphs.clone().map(|g| self.font.width(g)).sum());

        let rest = &galley.glyphs[self.next..];
        let fitting = &rest[..fit(self.font, rest, room).max(1)];
        let len = if fitting.len() == rest.len() { rest.len() } else { row_end(fitting) };
        // Judged by all that fits, so that more text can never make the row shorter.
        let rises = heading_glyphs.chain([fitting]).map(|glyphs| self.font.rise_px(glyphs));
        let height_px = u32::from(rises.max().unwrap_or_default() + self.font.face.drop_px);
        Row { heading, text: self.next..self.next + len, top_px: self.top_fifths / 5, height_px }
    }

    /// What opens a page that starts in mid-turn: the turn's badge, and [`CONTINUED`].
    fn heading(&self, galley: &Galley, width: usize) -> Vec<Range<usize>> {
        let badge = self.rows.is_empty().then(|| galley.badge_before(self.next)).flatten();
        badge.map_or_else(Vec::new, |badge| {
            let len = fit(self.font, &galley.glyphs[badge.clone()], width / 2);
            vec![badge.start..badge.start + len, self.continued.clone()]
        })
    }

    fn into_pages(mut self, galley: Galley) -> Vec<Page> {
        if let Some(last) = self.rows.last() {
            let height = last.bottom_px().next_multiple_of(CLAUDE_PATCH_PX).min(self.size.height);
            self.full_pages.push(Page::new(
                self.profile,
                Size { height, ..self.size },
                galley,
                self.rows,
            ));
        }
        self.full_pages
    }
}

/// How many of the glyphs fit in `room`.
fn fit(font: Font, glyphs: &[Glyph], room: usize) -> usize {
    let (mut len, mut pen) = (0, 0);
    // Long steps first, then short ones.
    for step in [32, 1] {
        for next in glyphs[len..].chunks_exact(step) {
            let end = pen + font.width(next);
            if end > room {
                break;
            }
            (len, pen) = (len + step, end);
        }
    }
    len
}

/// How many of the glyphs that fit stay in the row, so that no word is split.
fn row_end(fitting: &[Glyph]) -> usize {
    let is_space = |glyph: &Glyph| {
        [b' ', sign::LINE_BREAK, sign::GAP].map(Glyph::sign).contains(glyph) || glyph.is_cjk()
    };
    // The punctuation of a reference is never narrow, so a reference stays whole.
    let ends_word = |glyph: &Glyph| {
        let parts = |byte: u8| byte.is_ascii_punctuation() || byte == sign::SPACES;
        let is_narrow = |byte| *glyph == Glyph::ascii(byte, Width::Narrow);
        is_space(glyph) || glyph.byte().is_some_and(|byte| parts(byte) && is_narrow(byte))
    };
    let back = || fitting.iter().rev();
    let given_up = (back().take(SPACE_REACH).position(is_space))
        .or_else(|| back().take(WORD_REACH).position(ends_word));
    fitting.len() - given_up.unwrap_or(0)
}
