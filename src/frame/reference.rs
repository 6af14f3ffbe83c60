//! A page drawn the obvious way, one pixel at a time. Tests and benches hold `raster` against it.

use super::font::{COLUMN_PX, PHASES};
use super::page::{Page, columns};
use super::raster::{Bitmap, PAPER, first_line, inked};
use crate::fold::Ink;

/// The pixels that [`Page::bitmap`] must give.
pub fn reference_bitmap(page: &Page) -> Bitmap {
    let font = page.font();
    let mut bitmap = Bitmap::blank(page);
    let (width, stride) = (page.size.width as usize, bitmap.stride());
    for row in page.rows() {
        let mut sums = vec![vec![u32::from(PAPER); width]; COLUMN_PX];
        let mut inks = vec![Ink::Text; width];
        let mut pen = 0;
        for (run, glyphs) in page.pieces(row) {
            let start = pen;
            for &glyph in glyphs {
                for (at, &coverage) in font.bitmap(glyph, pen).iter().enumerate() {
                    let (x, y) = (pen / PHASES + at / COLUMN_PX, at % COLUMN_PX);
                    if x < width {
                        sums[y][x] += u32::from(coverage);
                    }
                }
                pen += font.advance(glyph);
            }
            inks[columns(start..pen)].fill(run.ink);
        }
        for line in 0..row.height_px as usize {
            let y = first_line(font, row) + line;
            for x in 0..width {
                let grey = inked(font, inks[x], y, sums[y][x].min(255) as u8) / 64;
                let byte = (row.top_px as usize + line) * stride + 1 + x / 4;
                bitmap.scanlines[byte] |= grey << (6 - 2 * (x % 4));
            }
        }
    }
    bitmap
}
