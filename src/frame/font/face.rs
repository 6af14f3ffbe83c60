//! The measures of each profile's type. Shared with the build script.

/// Horizontal positions are counted in this many steps a pixel, with a bitmap for each step.
pub const PHASES: usize = 4;

/// Pixels in one column of a glyph or a row: one vector, and the tallest that a row can be.
pub const COLUMN_PX: usize = 16;

/// How many pixels of a column lie above the baseline.
pub const BASELINE_PX: usize = 13;

/// Bytes in the eight columns that are blended at once. Most glyphs are one such block.
pub const BLOCK: usize = 8 * COLUMN_PX;

/// A fully inked pixel. Three steps of 64, so that the top two bits of a sum are its grey.
pub const FULL_INK: u8 = 192;

/// How many glyphs are drawn at build time: ASCII in each [`Width`].
pub const BUILT_IN: usize = 128 * Width::ALL.len();

/// How much room a character gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Width {
    /// For punctuation, and words that the reader can expect.
    Narrow,
    /// For a long word that has been seen, but not after the word that it follows here.
    Known,
    /// For any other word, and a short number.
    Normal,
    /// For numbers and ids, in which no character hints at another.
    Wide,
}

impl Width {
    pub const ALL: [Self; 4] = [Self::Narrow, Self::Known, Self::Normal, Self::Wide];
}

/// Our own signs. They take the places of control characters, which are never drawn.
pub mod sign {
    /// A solid bar that ends a line.
    pub const LINE_BREAK: u8 = 0;
    /// An arrow that stands for a tab.
    pub const TAB: u8 = 1;
    /// A dot that follows a count of spaces.
    pub const SPACES: u8 = 2;
    /// One blank pixel.
    pub const PAD: u8 = 3;
    /// The blank before a badge, where a row may end.
    pub const GAP: u8 = 4;
}

/// The size and spacing of one profile's type, in pixels.
#[derive(Debug)]
pub struct Face {
    /// How far an ordinary row reaches above its baseline.
    pub rise_px: u8,
    /// How far every row reaches below its baseline.
    pub drop_px: u8,
    /// Blank space after each row, in fifths of a pixel. Rows read best where they keep step with
    /// a reader's 28 px patches, so every face fits whole rows in one patch or a few.
    pub leading_fifths: u8,
    /// The grey of the line under a mark, from 1 to 3. Where it touches the digits it is faint.
    pub underline_grey: u8,
    /// The side of a Chinese, Japanese or Korean character.
    pub cjk_px: u8,
    /// How outlines are scaled; without it the type is the 6x10 bitmap font.
    pub scale: Option<Scale>,
}

/// Heights are set one by one, so that letters make the most of a low row.
#[derive(Debug)]
pub struct Scale {
    pub x_height_px: f32,
    pub cap_height_px: f32,
    pub descender_px: f32,
    pub space_px: f32,
    /// Added on each side of a line break. Close to a value, the bar is read as part of it.
    pub bar_margin_px: f32,
    /// The width of an em in each [`Width`].
    pub em_px: [f32; Width::ALL.len()],
    /// How far the letters sit above the row's baseline, which leaves more room for descenders.
    pub lift_px: f32,
}

/// The faces in the order of `Profile::ALL`. `docs/legibility.md` has the readings that chose them.
pub const FACES: [Face; 5] = [
    Face {
        rise_px: 13,
        drop_px: 3,
        leading_fifths: 0,
        underline_grey: 3,
        cjk_px: 15,
        scale: Some(Scale {
            x_height_px: 8.0,
            cap_height_px: 11.0,
            descender_px: 3.0,
            space_px: 4.0,
            bar_margin_px: 0.0,
            em_px: [12.0, 13.0, 13.0, 14.0],
            lift_px: 0.0,
        }),
    },
    Face {
        rise_px: 11,
        drop_px: 3,
        leading_fifths: 0,
        underline_grey: 3,
        cjk_px: 13,
        scale: Some(Scale {
            x_height_px: 7.0,
            cap_height_px: 9.0,
            descender_px: 2.0,
            space_px: 2.25,
            bar_margin_px: 1.0,
            em_px: [6.6, 7.6, 9.5, 12.5],
            lift_px: 0.0,
        }),
    },
    Face {
        rise_px: 9,
        drop_px: 2,
        leading_fifths: 1,
        underline_grey: 2,
        cjk_px: 12,
        scale: Some(Scale {
            x_height_px: 6.0,
            cap_height_px: 8.0,
            descender_px: 1.9,
            space_px: 1.75,
            bar_margin_px: 1.0,
            em_px: [5.6, 6.3, 8.6, 12.5],
            lift_px: 0.0,
        }),
    },
    Face {
        rise_px: 6,
        drop_px: 1,
        leading_fifths: 0,
        underline_grey: 1,
        cjk_px: 10,
        scale: Some(Scale {
            x_height_px: 4.0,
            cap_height_px: 5.5,
            descender_px: 1.15,
            space_px: 2.5,
            bar_margin_px: 1.0,
            em_px: [7.1, 7.9, 10.2, 12.0],
            lift_px: 0.15,
        }),
    },
    Face { rise_px: 8, drop_px: 2, leading_fifths: 0, underline_grey: 3, cjk_px: 12, scale: None },
];
