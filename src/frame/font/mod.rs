//! Glyphs by number, with their metrics and coverage.
//!
//! ASCII is drawn at build time. Any other character is drawn when first used, and kept.

mod draw;
mod face;

use std::sync::OnceLock;

use draw::{GlyphSource, Metrics};
pub(super) use face::{BASELINE_PX, BLOCK, COLUMN_PX, Face, PHASES, Width, sign};
use face::{BUILT_IN, FACES};

use super::Profile;

/// A built-in glyph, or a character of the Basic Multilingual Plane.
///
/// Characters below the surrogates are moved up to make room for the widths of ASCII.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Glyph(u16);

impl Glyph {
    const SHIFT: u16 = BUILT_IN as u16 - 128;

    /// A printable ASCII character.
    pub const fn ascii(byte: u8, width: Width) -> Self {
        Self(byte as u16 + 128 * width as u16)
    }

    /// The character in the width of this glyph, which is `ascii(0, width)`.
    pub const fn of(self, byte: u8) -> Self {
        Self(self.0 + byte as u16)
    }

    pub const fn sign(sign: u8) -> Self {
        Self::ascii(sign, Width::Narrow)
    }

    /// The ASCII character or [`sign`] that a built-in glyph shows.
    pub fn byte(self) -> Option<u8> {
        (usize::from(self.0) < BUILT_IN).then_some((self.0 % 128) as u8)
    }

    pub fn to_le_bytes(self) -> [u8; 2] {
        self.0.to_le_bytes()
    }

    /// Whether it belongs to a script in which a row may end after any character.
    pub fn is_cjk(self) -> bool {
        self.0 >= 0x3000 + Self::SHIFT
    }

    fn beyond_ascii(ch: char) -> Option<Self> {
        match u16::try_from(ch).ok()? {
            code @ 0x80..0xD800 => Some(Self(code + Self::SHIFT)),
            // Private use ends here; the fonts keep our signs in it.
            code @ 0xF900.. => Some(Self(code)),
            _ => None,
        }
    }

    fn char(self) -> Option<char> {
        char::from_u32(u32::from(if self.0 < 0xF900 { self.0 - Self::SHIFT } else { self.0 }))
    }
}

/// One face's glyphs from the build script. A glyph's phases lie one after another.
struct BuiltIn {
    advances: [u8; BUILT_IN],
    starts: [u32; BUILT_IN + 1],
    coverage: &'static [u8],
}

/// A glyph beyond ASCII. Layout needs only its metrics, so the threads that draw make its bitmaps.
struct OnDemand {
    source: GlyphSource,
    metrics: Metrics,
    bitmaps: OnceLock<Vec<Vec<u8>>>,
}

/// The glyphs that share a high byte; `None` where the fonts lack one.
type Shelf = Box<[OnceLock<Option<Box<OnDemand>>>]>;

static TABLES: [BuiltIn; FACES.len()] = include!(concat!(env!("OUT_DIR"), "/built_in.rs"));
static SHELVES: [[OnceLock<Shelf>; 256]; FACES.len()] =
    [const { [const { OnceLock::new() }; 256] }; FACES.len()];

/// The glyphs of one profile.
#[derive(Clone, Copy)]
pub(super) struct Font {
    pub face: &'static Face,
    built_in: &'static BuiltIn,
    shelves: &'static [OnceLock<Shelf>; 256],
}

impl Font {
    pub fn of(profile: Profile) -> Self {
        let index = profile as usize;
        Self { face: &FACES[index], built_in: &TABLES[index], shelves: &SHELVES[index] }
    }

    /// Whether it has black and white alone.
    pub fn is_one_bit(self) -> bool {
        self.face.scale.is_none()
    }

    /// The glyph for a character beyond ASCII, if the fonts have one.
    pub fn glyph(self, ch: char) -> Option<Glyph> {
        Glyph::beyond_ascii(ch).filter(|&glyph| self.on_demand(glyph).is_some())
    }

    /// How far the pen moves, in steps of [`PHASES`] a pixel.
    #[inline]
    pub fn advance(self, glyph: Glyph) -> usize {
        usize::from(match self.built_in.advances.get(usize::from(glyph.0)) {
            Some(&advance) => advance,
            None => self.on_demand(glyph).map_or(0, |glyph| glyph.metrics.advance),
        })
    }

    pub fn width(self, glyphs: &[Glyph]) -> usize {
        if glyphs.len() >= 16 && are_built_in(glyphs) {
            // No branch is left in this loop.
            let advance = |it: &Glyph| self.built_in.advances[usize::from(it.0).min(BUILT_IN - 1)];
            return glyphs.iter().map(advance).map(usize::from).sum();
        }
        glyphs.iter().map(|&glyph| self.advance(glyph)).sum()
    }

    /// How far a row that holds these glyphs reaches above its baseline.
    pub fn rise_px(self, glyphs: &[Glyph]) -> u8 {
        if are_built_in(glyphs) {
            return self.face.rise_px;
        }
        let others = glyphs.iter().filter(|glyph| glyph.byte().is_none());
        let rises = others.filter_map(|&glyph| Some(self.on_demand(glyph)?.metrics.rise_px));
        rises.fold(self.face.rise_px, u8::max)
    }

    /// The glyph's coverage with the pen at `pen`: whole blocks, column by column.
    #[inline]
    pub fn bitmap(self, glyph: Glyph, pen: usize) -> &'static [u8] {
        let code = usize::from(glyph.0);
        if code >= BUILT_IN {
            return self.bitmap_on_demand(glyph, pen);
        }
        let BuiltIn { starts, coverage, .. } = self.built_in;
        let bytes = (starts[code + 1] - starts[code]) as usize / PHASES;
        &coverage[starts[code] as usize + pen % PHASES * bytes..][..bytes]
    }

    fn bitmap_on_demand(self, glyph: Glyph, pen: usize) -> &'static [u8] {
        let Some(glyph) = self.on_demand(glyph) else { return &[] };
        let bitmaps = glyph.bitmaps.get_or_init(|| glyph.source.bitmaps(self.face));
        bitmaps.get(pen % PHASES).unwrap_or(&bitmaps[0])
    }

    fn on_demand(self, glyph: Glyph) -> Option<&'static OnDemand> {
        let [low, high] = glyph.to_le_bytes().map(usize::from);
        let shelf = self.shelves[high].get_or_init(|| (0..256).map(|_| OnceLock::new()).collect());
        let load = || {
            let ch = glyph.char()?;
            let source = GlyphSource::find(self.face, ch, width_of(ch))?;
            let metrics = source.metrics(self.face);
            Some(Box::new(OnDemand { source, metrics, bitmaps: OnceLock::new() }))
        };
        shelf[low].get_or_init(load).as_deref()
    }
}

/// A block for each phase, and the advance.
type Slim = (&'static [[u8; BLOCK]; PHASES], usize);

/// The built-in glyphs that fit one block, which nearly all do, ready to be drawn with no arithmetic.
pub(super) struct SlimGlyphs([Option<Slim>; BUILT_IN]);

impl SlimGlyphs {
    pub fn of(font: Font) -> Self {
        let BuiltIn { advances, starts, coverage } = font.built_in;
        Self(std::array::from_fn(|code| {
            let phases =
                match coverage[starts[code] as usize..starts[code + 1] as usize].as_chunks().0 {
                    // Blending nothing is quicker than a branch at every space.
                    [] => &[[0; BLOCK]; PHASES],
                    blocks => blocks.try_into().ok()?,
                };
            Some((phases, advances[code].into()))
        }))
    }

    #[inline]
    pub fn get(&self, glyph: Glyph) -> Option<Slim> {
        *self.0.get(usize::from(glyph.0))?
    }
}

fn are_built_in(glyphs: &[Glyph]) -> bool {
    usize::from(glyphs.iter().fold(0, |highest, glyph| glyph.0.max(highest))) < BUILT_IN
}

fn width_of(ch: char) -> Width {
    match ch {
        // Box drawing.
        '─'..='╿' => Width::Narrow,
        _ => Width::Normal,
    }
}

#[cfg(test)]
mod tests;
