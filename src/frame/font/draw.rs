//! A character and a face in, metrics and coverage out. Shared with the build script.
//!
//! Coverage is stored column by column, in whole blocks, starting one pixel left of the pen.

use std::sync::LazyLock;

use ab_glyph::{Font, FontRef, GlyphId, OutlineCurve, OutlinedGlyph, Point, PxScaleFactor};
use ab_glyph::{Rect, point};

use super::face::{BASELINE_PX, BLOCK, COLUMN_PX, FULL_INK, Face, PHASES, Scale, Width, sign};

static SANS: LazyLock<FontRef> =
    LazyLock::new(|| parse(include_bytes!("../../../fonts/SnapSans.ttf")));
static CJK: LazyLock<FontRef> =
    LazyLock::new(|| parse(include_bytes!("../../../fonts/SnapCJK.ttf")));
static CELLS: &str = include_str!("../../../fonts/6x10.hex");

/// Where the fonts keep the signs that have a shape.
const FIRST_SIGN: u32 = 0xE000;

// The measures of Snap Sans, in its own units.
const EM: f32 = 2048.0;
const X_HEIGHT: f32 = 1130.0;
const CAP_HEIGHT: f32 = 1500.0;
const ASCENDER: f32 = 1660.0;
const DESCENDER: f32 = 430.0;

// The measures of Snap CJK: its em, and how far its characters reach below the baseline.
const CJK_EM: f32 = 256.0;
const CJK_DESCENDER: f32 = 34.0;

/// Strokes are thinner than a pixel. This much darker they use all four greys; more fills counters.
const GAIN: f32 = 1.15;
/// Under an em of this width, stems are so thin that they need more gain still.
const THIN_EM_PX: f32 = 8.0;

const CELL_WIDTH_PX: usize = 6;
const CELL_RISE_PX: usize = 8;

/// The room that a glyph takes.
#[derive(Clone, Copy, Debug)]
pub struct Metrics {
    /// How far the pen moves, in steps of [`PHASES`] a pixel.
    pub advance: u8,
    /// How far its row must reach above the baseline.
    pub rise_px: u8,
}

/// Where a character's shape comes from.
pub enum GlyphSource {
    Sans { id: GlyphId, scale: &'static Scale, em_px: f32, margin_px: f32, may_rise: bool },
    Cjk(GlyphId),
    Cell(&'static str),
    Blank { width_px: f32 },
}

fn parse(bytes: &'static [u8]) -> FontRef<'static> {
    FontRef::try_from_slice(bytes).expect("the bundled fonts are valid")
}

impl GlyphSource {
    /// The shape of a character or a [`sign`], if there is one.
    pub fn find(face: &'static Face, ch: char, width: Width) -> Option<Self> {
        let blank = |width_px| Some(Self::Blank { width_px });
        match (u8::try_from(ch), &face.scale) {
            (Ok(sign::PAD | sign::GAP), None) => blank(0.0),
            (Ok(sign::PAD | sign::GAP), Some(_)) => blank(1.0),
            (Ok(b' '), Some(scale)) => blank(scale.space_px),
            (Ok(sign @ (sign::LINE_BREAK | sign::TAB | sign::SPACES)), _) => {
                Self::in_fonts(face, char::from_u32(FIRST_SIGN + u32::from(sign))?, Width::Normal)
            }
            _ => Self::in_fonts(face, ch, width),
        }
    }

    fn in_fonts(face: &'static Face, ch: char, width: Width) -> Option<Self> {
        let id_in = |font: &FontRef| Some(font.glyph_id(ch)).filter(|id| id.0 != 0);
        let narrow = match &face.scale {
            Some(scale) => id_in(&SANS).map(|id| {
                let em_px = scale.em_px[width as usize] * stretch(ch, width);
                let is_bar = u32::from(ch) == FIRST_SIGN + u32::from(sign::LINE_BREAK);
                let margin_px = if is_bar { scale.bar_margin_px } else { 0.0 };
                Self::Sans { id, scale, em_px, margin_px, may_rise: ch.is_alphabetic() }
            }),
            None => cell(ch).map(Self::Cell),
        };
        narrow.or_else(|| id_in(&CJK).map(Self::Cjk))
    }

    pub fn metrics(&self, face: &Face) -> Metrics {
        let (advance_px, rise_px) = match *self {
            Self::Sans { id, scale, em_px, margin_px, may_rise } => {
                let bounds = SANS.outline(id).map(|outline| outline.bounds).unwrap_or_default();
                let (top, bottom) = (bounds.min.y, bounds.max.y);
                // A sign that lies wholly above the capitals would be squeezed to nothing.
                let accented = (may_rise || bottom >= CAP_HEIGHT) && top > ASCENDER;
                let rise_px = if accented { height_px(scale, top).ceil() as u8 } else { 0 };
                (SANS.h_advance_unscaled(id) * em_px / EM + 2.0 * margin_px, rise_px)
            }
            Self::Cjk(id) => {
                let width_px = CJK.h_advance_unscaled(id) * f32::from(face.cjk_px) / CJK_EM;
                (width_px.ceil(), face.cjk_px + 1 - face.drop_px)
            }
            Self::Cell(_) => (CELL_WIDTH_PX as f32, 0),
            Self::Blank { width_px } => (width_px, 0),
        };
        Metrics {
            advance: (advance_px * PHASES as f32).round() as u8,
            rise_px: rise_px.clamp(face.rise_px, BASELINE_PX as u8),
        }
    }

    /// One bitmap for each phase, or a single one if the glyph sits on whole pixels.
    pub fn bitmaps(&self, face: &Face) -> Vec<Vec<u8>> {
        let Metrics { advance, rise_px } = self.metrics(face);
        // One column to the left, one for the phase, and one for ink past the advance.
        let bytes = ((usize::from(advance) / PHASES + 3) * COLUMN_PX).next_multiple_of(BLOCK);
        let (floor, ceiling) = (-f32::from(face.drop_px), f32::from(rise_px));
        match *self {
            Self::Sans { id, scale, em_px, margin_px, .. } => {
                let gain = GAIN * (THIN_EM_PX / em_px).max(1.0).sqrt().sqrt();
                let at_phase = |phase: usize| {
                    let left = margin_px + phase as f32 / PHASES as f32;
                    fill(&SANS, id, bytes, gain, |p| {
                        point(left + p.x * em_px / EM, height_px(scale, p.y).clamp(floor, ceiling))
                    })
                };
                (0..PHASES).map(at_phase).collect()
            }
            Self::Cjk(id) => {
                let px = f32::from(face.cjk_px) / CJK_EM;
                let place = |p: Point| point(p.x * px, floor + (p.y + CJK_DESCENDER) * px);
                vec![fill(&CJK, id, bytes, GAIN, place)]
            }
            Self::Cell(rows) => vec![fill_cell(rows)],
            Self::Blank { .. } => vec![vec![0; BLOCK]],
        }
    }
}

/// Corrects the width of characters that take more or less room than it takes to read them.
fn stretch(ch: char, width: Width) -> f32 {
    match (ch, width) {
        // In ids a slim f was the character most often dropped or moved.
        ('f', Width::Wide) => 1.5,
        // Keeps rn from closing up into m.
        ('r', Width::Narrow) => 1.15,
        // A line's last character is often one of these, and nothing else hints at it.
        ('.' | ',' | ';' | ':' | '\'' | '`' | '!', Width::Narrow) => 1.2,
        ('i' | 'l' | 't' | 'f' | 'j', Width::Narrow | Width::Known) => 1.1,
        ('=' | '+' | '<' | '>' | '#' | '~' | '^' | '{' | '}', Width::Narrow) => 0.85,
        // Squeezed, these come close to 8 and 0.
        ('B' | 'O', _) => 1.0,
        (_, Width::Wide) => 1.0,
        ('A'..='Z' | '@' | '%' | '&' | '_' | 'm' | 'w', _) => 0.9,
        _ if (FIRST_SIGN..=FIRST_SIGN + u32::from(sign::SPACES)).contains(&ch.into()) => 0.9,
        _ => 1.0,
    }
}

/// The height in pixels of a point `y` font units above the baseline.
fn height_px(scale: &Scale, y: f32) -> f32 {
    let above_baseline = if y < 0.0 {
        y * scale.descender_px / DESCENDER
    } else if y < X_HEIGHT {
        y * scale.x_height_px / X_HEIGHT
    } else {
        let slope = (scale.cap_height_px - scale.x_height_px) / (CAP_HEIGHT - X_HEIGHT);
        scale.x_height_px + (y - X_HEIGHT) * slope
    };
    above_baseline + scale.lift_px
}

/// The coverage of an outline whose points `place` turns into pixels from the pen, y upwards.
fn fill(
    font: &FontRef,
    id: GlyphId,
    bytes: usize,
    gain: f32,
    place: impl Fn(Point) -> Point,
) -> Vec<u8> {
    let mut bitmap = vec![0; bytes];
    let Some(mut outline) = font.outline(id) else { return bitmap };
    let right = (bytes / COLUMN_PX) as f32;
    let (top, bottom) = (BASELINE_PX as f32, BASELINE_PX as f32 - COLUMN_PX as f32);
    let put = |p: &mut Point| {
        let placed = place(*p);
        *p = point((placed.x + 1.0).clamp(0.0, right - 0.01), placed.y.clamp(bottom, top));
    };
    for curve in &mut outline.curves {
        match curve {
            OutlineCurve::Line(a, b) => [a, b].into_iter().for_each(put),
            OutlineCurve::Quad(a, b, c) => [a, b, c].into_iter().for_each(put),
            OutlineCurve::Cubic(a, b, c, d) => [a, b, c, d].into_iter().for_each(put),
        }
    }
    outline.bounds = Rect { min: point(0.0, top), max: point(right, bottom) };
    let unscaled = PxScaleFactor { horizontal: 1.0, vertical: 1.0 };
    OutlinedGlyph::new(id.with_scale(1.0), outline, unscaled).draw(|x, y, coverage| {
        let ink = (coverage * gain).min(1.0) * f32::from(FULL_INK);
        bitmap[x as usize * COLUMN_PX + y as usize] = ink.round() as u8;
    });
    bitmap
}

/// The rows of a 6x10 character. The file is sorted.
fn cell(ch: char) -> Option<&'static str> {
    static LINES: LazyLock<Vec<&str>> = LazyLock::new(|| CELLS.lines().collect());
    let key = format!("{:04X}:", u32::from(ch));
    LINES.get(LINES.partition_point(|line| *line < key.as_str()))?.strip_prefix(&key)
}

fn fill_cell(rows: &str) -> Vec<u8> {
    let mut bitmap = vec![0; BLOCK];
    for y in 0..rows.len() / 2 {
        let row = u8::from_str_radix(&rows[2 * y..][..2], 16).expect("the bundled fonts are valid");
        for x in (0..CELL_WIDTH_PX).filter(|x| row & (0x80 >> x) != 0) {
            bitmap[(x + 1) * COLUMN_PX + BASELINE_PX - CELL_RISE_PX + y] = FULL_INK;
        }
    }
    bitmap
}
