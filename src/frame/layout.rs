//! A document in, pages out: the galley is broken into rows, and the rows into pages.
//!
//! A row depends only on the text up to the first glyph that does not fit it, so a page that is
//! followed by another never changes when the document grows.

use std::mem;
use std::ops::Range;
use std::sync::Arc;

use super::font::{Font, Glyph, PHASES, sign};
use super::galley::{Galley, Typesetter};
use super::page::{Page, Row};
use super::{Profile, Size};
use crate::Losses;
use crate::document::{Document, Ink};

/// The side of the squares that Claude bills images by. The last page ends on this grid.
const PATCH_PX: u32 = 28;

/// Random characters in `dense` take 0.19 bytes a pixel; a larger page would have to give up greys.
const SMALL_TYPE_AREA_PX: u32 = 1600 * 1600;

/// Glyphs start one pixel in, and may reach one past their advance.
const MARGINS_PX: usize = 2;

/// Follows the repeated badge at the top of a page that starts in mid-turn.
const CONTINUED: &str = "cont.";

/// How many glyphs are set before rows are broken: more than any row holds, few enough for the cache.
const BATCH_GLYPHS: usize = 8192;

/// How far back a row looks for a space to end at, and then for any end of a word. The second is
/// longer than a SHA-256 in hexadecimal.
const SPACE_REACH: usize = 20;
const WORD_REACH: usize = 72;

/// A document's pages, and what could not be drawn as it was written.
#[derive(Clone, Debug, Default)]
pub struct Layout {
    pub pages: Vec<Page>,
    pub losses: Losses,
}

/// Lays out the document, or gives `None` as soon as it needs more than `max_pages`.
///
/// A size that [`Size::for_frames`] refuses is taken as the nearest that it accepts.
pub fn layout(
    document: &Document,
    profile: Profile,
    size: Size,
    max_pages: usize,
) -> Option<Layout> {
    let (font, size) = (Font::of(profile), full_page(profile, size.clamped()));
    let mut setter = Typesetter::new(font, expected_glyphs(document, size, max_pages));
    setter.label(Ink::Mark, CONTINUED);
    setter.separate();
    let mut breaker = Breaker::new(profile, size, max_pages, setter.galley.glyphs.len());
    for passage in &document.passages {
        setter.start_passage(passage.turns);
        for span in passage.spans.iter().filter(|span| !span.text.is_empty()) {
            if span.ink != Ink::Text {
                setter.label(span.ink, &span.text);
                continue;
            }
            for lines in batches(&span.text) {
                setter.set(Ink::Text, lines);
                breaker.break_rows(&setter.galley, BATCH_GLYPHS)?;
            }
        }
    }
    breaker.break_rows(&setter.galley, 0)?;
    Some(Layout { pages: breaker.into_pages(Arc::new(setter.galley)), losses: setter.losses })
}

/// The text in pieces of whole lines, so that a long turn is not all set before it overflows.
fn batches(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let beyond = text.as_bytes().get(BATCH_GLYPHS..).unwrap_or_default();
        let end = memchr::memchr(b'\n', beyond).map_or(text.len(), |at| BATCH_GLYPHS + at + 1);
        let batch;
        (batch, text) = text.split_at(end);
        (!batch.is_empty()).then_some(batch)
    })
}

/// The size of a full page: `size`, less any height that would take it over the limit in bytes.
fn full_page(profile: Profile, size: Size) -> Size {
    match profile {
        Profile::Large | Profile::Classic => size,
        Profile::Balanced | Profile::Dense => {
            let most = SMALL_TYPE_AREA_PX / size.width;
            if size.height > most { Size { height: most - most % PATCH_PX, ..size } } else { size }
        }
    }
}

/// Enough room that the galley seldom moves, but no more than the pages could hold.
fn expected_glyphs(document: &Document, size: Size, max_pages: usize) -> usize {
    let spans = document.passages.iter().flat_map(|passage| &passage.spans);
    let glyphs: usize = spans.map(|span| span.text.len() + 8).sum();
    glyphs.min(max_pages.saturating_mul(size.width as usize * size.height as usize / 8))
}

/// Breaks a growing galley into rows and pages.
struct Breaker {
    profile: Profile,
    font: Font,
    size: Size,
    max_pages: usize,
    /// Where the galley holds [`CONTINUED`].
    continued: Range<usize>,
    /// The first glyph that is not yet in a row.
    next: usize,
    /// The top of the next row, in thirds of a pixel.
    top_thirds: u32,
    rows: Vec<Row>,
    full_pages: Vec<Vec<Row>>,
}

impl Breaker {
    fn new(profile: Profile, size: Size, max_pages: usize, start: usize) -> Self {
        Self {
            profile,
            font: Font::of(profile),
            size,
            max_pages,
            continued: 0..start,
            next: start,
            top_thirds: 0,
            rows: Vec::new(),
            full_pages: Vec::new(),
        }
    }

    /// Breaks rows until at most `leave` glyphs are left. `None` if the pages run out.
    fn break_rows(&mut self, galley: &Galley, leave: usize) -> Option<()> {
        while galley.glyphs.len() - self.next > leave {
            if self.full_pages.len() >= self.max_pages {
                return None;
            }
            let row = self.next_row(galley);
            if row.bottom_px() > self.size.height {
                self.full_pages.push(mem::take(&mut self.rows));
                self.top_thirds = 0;
                continue;
            }
            self.next = row.text.end;
            self.top_thirds += 3 * row.height_px + u32::from(self.font.face.leading_thirds);
            self.rows.push(row);
        }
        Some(())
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
        Row { heading, text: self.next..self.next + len, top_px: self.top_thirds / 3, height_px }
    }

    /// What opens a page that starts in mid-turn: the turn's badge, and [`CONTINUED`].
    fn heading(&self, galley: &Galley, width: usize) -> Vec<Range<usize>> {
        let badge = self.rows.is_empty().then(|| galley.badge_before(self.next)).flatten();
        badge.map_or_else(Vec::new, |badge| {
            let len = fit(self.font, &galley.glyphs[badge.clone()], width / 2);
            vec![badge.start..badge.start + len, self.continued.clone()]
        })
    }

    fn into_pages(self, galley: Arc<Galley>) -> Vec<Page> {
        let Self { profile, size, rows, full_pages, .. } = self;
        let last = rows.last().map(|row| row.bottom_px().next_multiple_of(PATCH_PX));
        let last = last.map(|height| (rows, Size { height: height.min(size.height), ..size }));
        let pages = full_pages.into_iter().map(|rows| (rows, size)).chain(last);
        pages.map(|(rows, size)| Page::new(profile, size, Arc::clone(&galley), rows)).collect()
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
    let ends_word = |glyph: &Glyph| {
        is_space(glyph)
            || glyph.byte().is_some_and(|byte| byte.is_ascii_punctuation() || byte == sign::SPACES)
    };
    let back = || fitting.iter().rev();
    let given_up = (back().take(SPACE_REACH).position(is_space))
        .or_else(|| back().take(WORD_REACH).position(ends_word));
    fitting.len() - given_up.unwrap_or(0)
}
