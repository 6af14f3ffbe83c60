//! A page in, its pixels out.
//!
//! A row is built as a strip of 16-byte columns, as glyphs are stored. Blending a glyph is then a
//! few whole-vector additions wherever the pen stands, and so is packing four columns into one.

use super::Size;
use super::font::{BASELINE_PX, BLOCK, COLUMN_PX, Font, Glyph, PHASES, SlimGlyphs};
use super::page::{Page, Row, columns};
use crate::fold::Ink;

/// Half a step of grey. A strip starts at this, so that dropping the low six bits rounds.
pub(super) const PAPER: u8 = 32;

/// Room past the right edge for the blocks of the widest glyph.
const OVERHANG_PX: usize = 80;

type Column = [u8; COLUMN_PX];

/// Pixels of four greys, 0 for white and 3 for black, as the scanlines of a PNG.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bitmap {
    pub(super) size: Size,
    /// Whether only black and white are wanted.
    pub(super) one_bit: bool,
    /// Each line is a zero, which means unfiltered, and then four pixels a byte.
    pub(super) scanlines: Vec<u8>,
}

impl Bitmap {
    pub(super) fn blank(page: &Page) -> Self {
        let Size { width, height } = page.size;
        let scanlines = vec![0; (1 + width.div_ceil(4) as usize) * height as usize];
        Self { size: page.size, one_bit: page.font().is_one_bit(), scanlines }
    }

    /// Becomes the page's pixels, on this thread alone, given that its first `kept` rows are here.
    pub(super) fn draw(&mut self, page: &Page, kept: usize) {
        (self.size, self.one_bit) = (page.size, page.font().is_one_bit());
        let (stride, (done, rows)) = (self.stride(), page.rows().split_at(kept));
        self.scanlines.truncate(done.last().map_or(0, Row::bottom_px) as usize * stride);
        self.scanlines.resize(page.size.height as usize * stride, 0);
        draw_rows(page, rows, &mut self.scanlines, stride, 0);
    }

    pub(super) fn stride(&self) -> usize {
        1 + self.size.width.div_ceil(4) as usize
    }
}

/// The first pixel of a column that a row shows.
pub(super) fn first_line(font: Font, row: &Row) -> usize {
    BASELINE_PX + usize::from(font.face.drop_px) - row.height_px as usize
}

/// What a pixel at line `y` of a column becomes in this ink.
#[inline]
pub(super) fn inked(font: Font, ink: Ink, y: usize, pixel: u8) -> u8 {
    let underline = BASELINE_PX + usize::from(font.face.drop_px) - 1;
    match ink {
        Ink::Text => pixel,
        Ink::Badge => !pixel,
        Ink::Mark => pixel.max(if y == underline { 64 * font.face.underline_grey } else { 0 }),
    }
}

impl Page {
    /// The frame's pixels.
    pub fn bitmap(&self) -> Bitmap {
        draw(self)
    }
}

fn draw(page: &Page) -> Bitmap {
    let mut bitmap = Bitmap::blank(page);
    let stride = bitmap.stride();
    // In halves, so that a thread that has run out of frames can help with the last.
    let (upper, lower) = page.rows().split_at(page.rows().len() / 2);
    let middle_px = lower[0].top_px as usize;
    let (above, below) = bitmap.scanlines.split_at_mut(middle_px * stride);
    rayon::join(
        || draw_rows(page, upper, above, stride, 0),
        || draw_rows(page, lower, below, stride, middle_px),
    );
    bitmap
}

/// Draws `rows` into `scanlines`, which begin `top_px` down the page.
fn draw_rows(page: &Page, rows: &[Row], scanlines: &mut [u8], stride: usize, top_px: usize) {
    let (font, slim) = (page.font(), SlimGlyphs::of(page.font()));
    let squares = (stride - 1).div_ceil(COLUMN_PX);
    let mut strip = vec![[PAPER; COLUMN_PX]; 4 * COLUMN_PX * squares + OVERHANG_PX];
    let mut packed = vec![[[0; COLUMN_PX]; COLUMN_PX]; squares];
    let mut labels = Vec::new();
    for row in rows {
        strip.as_flattened_mut().fill(PAPER);
        let mut pen = 0;
        for (run, glyphs) in page.pieces(row) {
            let start = pen;
            pen = blit(font, &slim, glyphs, pen, strip.as_flattened_mut());
            if run.ink != Ink::Text {
                labels.push((run.ink, columns(start..pen)));
            }
        }
        for (ink, columns) in labels.drain(..) {
            apply_ink(font, ink, &mut strip[columns]);
        }
        strip[page.size.width as usize..].fill([PAPER; COLUMN_PX]);
        pack(&strip, packed.as_flattened_mut());
        packed.iter_mut().for_each(transpose);
        let lines = scanlines.chunks_exact_mut(stride).skip(row.top_px as usize - top_px);
        for (line, y) in lines.take(row.height_px as usize).zip(first_line(font, row)..COLUMN_PX) {
            let (whole, rest) = line[1..].as_chunks_mut::<COLUMN_PX>();
            whole.iter_mut().zip(&packed).for_each(|(bytes, square)| *bytes = square[y]);
            rest.copy_from_slice(&packed[squares - 1][y][..rest.len()]);
        }
    }
}

/// Adds the glyphs' coverage to the strip, and returns where the pen ends.
#[inline(never)]
fn blit(
    font: Font,
    slim: &SlimGlyphs,
    glyphs: &[Glyph],
    mut pen: usize,
    strip: &mut [u8],
) -> usize {
    for &glyph in glyphs {
        let under = &mut strip[pen / PHASES * COLUMN_PX..];
        pen += match (slim.get(glyph), under.first_chunk_mut()) {
            (Some((phases, advance)), Some(under)) => {
                blend(under, &phases[pen % PHASES]);
                advance
            }
            _ => blit_any(font, glyph, pen, under),
        };
    }
    pen
}

/// Adds a glyph of any width, and returns its advance.
#[inline(never)]
fn blit_any(font: Font, glyph: Glyph, pen: usize, under: &mut [u8]) -> usize {
    let blocks = font.bitmap(glyph, pen).as_chunks().0;
    under.as_chunks_mut().0.iter_mut().zip(blocks).for_each(|(under, block)| blend(under, block));
    font.advance(glyph)
}

#[inline]
fn blend(under: &mut [u8; BLOCK], block: &[u8; BLOCK]) {
    for (pixel, coverage) in under.iter_mut().zip(block) {
        *pixel = pixel.saturating_add(*coverage);
    }
}

/// Does what [`inked`] says to whole columns at once.
#[inline(never)]
fn apply_ink(font: Font, ink: Ink, columns: &mut [Column]) {
    let blank: Column = std::array::from_fn(|y| inked(font, ink, y, 0));
    let columns = columns.iter_mut();
    match ink {
        Ink::Text => {}
        Ink::Badge => columns.for_each(|column| *column = column.map(|pixel| !pixel)),
        Ink::Mark => columns.for_each(|it| *it = std::array::from_fn(|y| it[y].max(blank[y]))),
    }
}

/// Keeps the top two bits of each pixel, and joins every four columns into one.
#[inline(never)]
fn pack(strip: &[Column], packed: &mut [Column]) {
    for (packed, four) in packed.iter_mut().zip(strip.as_chunks::<4>().0) {
        let [a, b, c, d] = four;
        for y in 0..COLUMN_PX {
            packed[y] = (a[y] & 0xC0) | (b[y] & 0xC0) >> 2 | (c[y] & 0xC0) >> 4 | d[y] >> 6;
        }
    }
}

/// Turns sixteen columns into sixteen lines, by four rounds of interleaving whole vectors.
#[inline(never)]
fn transpose(square: &mut [Column; COLUMN_PX]) {
    const HALF: usize = COLUMN_PX / 2;
    for _ in 0..COLUMN_PX.ilog2() {
        let before = *square;
        let (first, second) = before.as_flattened().split_at(HALF * COLUMN_PX);
        let (pairs, _) = square.as_flattened_mut().as_chunks_mut::<2>();
        for (pair, (&a, &b)) in pairs.iter_mut().zip(first.iter().zip(second)) {
            *pair = [a, b];
        }
    }
}
