//! An image's size in; the size at which a model sees it, and the tokens billed for it, out.
//!
//! `docs/cost.md` states each rule with its source.

use serde::{Deserialize, Serialize};

use crate::model::Size;

/// How closely a model is asked to look: OpenAI's `detail`, or Gemini's media resolution.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Detail {
    /// The provider's default.
    #[default]
    Auto,
    /// OpenAI and Gemini.
    Low,
    /// Gemini.
    Medium,
    /// OpenAI and Gemini.
    High,
    /// Gemini.
    #[cfg_attr(feature = "cli", value(alias = "ultra_high"))]
    UltraHigh,
    /// OpenAI, from gpt-5.4 on.
    Original,
}

impl Detail {
    /// The level's name, as OpenAI's `detail` field spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Auto => "auto",
            Self::Low => "low",
            Self::Medium => "medium",
            Self::High => "high",
            Self::UltraHigh => "ultra-high",
            Self::Original => "original",
        }
    }
}

/// What becomes of an image on its way into a model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct SeenImage {
    /// Its size after the provider's resampling.
    pub size: Size,
    /// The tokens billed for its pixels.
    pub tokens: u64,
}

/// The longest edge and the most patches, 0 for no limit, that a level of detail allows.
type Level = (u32, u64);

/// How a provider resamples and bills images.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Rule {
    /// Anthropic: a token for each 28 px square.
    Claude { edge: u32, tokens: u64 },
    /// OpenAI's newer models: 32 px patches.
    Patches { multiplier: f64, low: Level, high: Level, original: Option<Level>, auto: Detail },
    /// OpenAI's older models: 512 px tiles.
    Tiles { base: u64, tile: u64 },
    /// Gemini 3 and later: a grid of a fixed number of cells, whatever the size.
    Grid,
    /// Gemini 2: crops that are each scaled to 768 px.
    Crops,
    /// Qwen-VL: both sides resampled to a multiple of the patch.
    Qwen { patch: u32 },
}

/// The side of the squares that Claude bills images by. A last page ends on this grid.
pub(crate) const CLAUDE_PATCH_PX: u32 = 28;
const OPENAI_PATCH_PX: u32 = 32;
const OPENAI_MAX_PATCHES: u64 = 30_000;
const GEMINI_CELL_PX: u32 = 48;

impl Rule {
    /// What the model sees, or the reason why the provider refuses the image.
    pub fn apply(self, size: Size, detail: Detail) -> Result<SeenImage, String> {
        use Detail::*;
        match (self, detail) {
            (Self::Claude { edge, tokens }, Auto) => Ok(claude(size, edge, tokens)),
            (Self::Patches { auto, .. }, Auto) => self.apply(size, auto),
            (Self::Patches { multiplier, low: level, .. }, Low)
            | (Self::Patches { multiplier, high: level, .. }, High)
            | (Self::Patches { multiplier, original: Some(level), .. }, Original) => {
                patches(size, level, multiplier)
            }
            (Self::Tiles { base, .. }, Low) => {
                Ok(SeenImage { size: within(size, 512), tokens: base })
            }
            (Self::Tiles { base, tile }, Auto | High) => Ok(tiles(size, base, tile)),
            (Self::Grid, Low) => Ok(grid(size, 280)),
            (Self::Grid, Medium) => Ok(grid(size, 560)),
            (Self::Grid, Auto | High) => Ok(grid(size, 1120)),
            (Self::Grid, UltraHigh) => Ok(grid(size, 2240)),
            (Self::Crops, Auto) => Ok(crops(size)),
            (Self::Qwen { patch }, Auto) => qwen(size, patch),
            _ => Err(format!("it has no `{}` level of detail", detail.name())),
        }
    }

    /// The level to ask for so that `size` is not resampled, if the provider needs asking.
    pub fn detail(self, size: Size) -> Detail {
        match self {
            // Some gateways reject `original`, so it is asked for only where `high` would shrink.
            Self::Patches { original: Some(_), .. } if !self.keeps(size, Detail::High) => {
                Detail::Original
            }
            Self::Patches { .. } | Self::Tiles { .. } => Detail::High,
            _ => Detail::Auto,
        }
    }

    /// Whether an image of this size reaches the model pixel for pixel.
    pub fn keeps(self, size: Size, detail: Detail) -> bool {
        self.apply(size, detail).is_ok_and(|seen| seen.size == size)
    }
}

fn cells(size: Size, px: u32) -> u64 {
    u64::from(size.width.div_ceil(px)) * u64::from(size.height.div_ceil(px))
}

fn sides(size: Size) -> (f64, f64) {
    (size.width.into(), size.height.into())
}

fn map_sides(size: Size, side: impl Fn(f64) -> f64) -> Size {
    let (width, height) = sides(size);
    Size { width: (side(width) as u32).max(1), height: (side(height) as u32).max(1) }
}

/// The same shape, with the side that was `from` pixels long now `to` pixels long.
fn rescaled(size: Size, from: u32, to: u32) -> Size {
    map_sides(size, |side| (side * f64::from(to) / f64::from(from)).round())
}

/// Shrunk to fit a square; never enlarged.
fn within(size: Size, edge: u32) -> Size {
    let long = size.width.max(size.height);
    rescaled(size, long, long.min(edge))
}

fn claude(size: Size, edge: u32, most: u64) -> SeenImage {
    let size = (1..=edge.min(size.width.max(size.height)))
        .rev()
        .map(|long| within(size, long))
        .find(|&shrunk| cells(shrunk, CLAUDE_PATCH_PX) <= most)
        .unwrap_or(size);
    SeenImage { size, tokens: cells(size, CLAUDE_PATCH_PX) }
}

fn patches(size: Size, (edge, most): Level, multiplier: f64) -> Result<SeenImage, String> {
    let mut size = within(size, edge);
    if most > 0 && cells(size, OPENAI_PATCH_PX) > most {
        let ((width, height), patch) = (sides(size), f64::from(OPENAI_PATCH_PX));
        let by_area = (patch * patch * most as f64 / (width * height)).sqrt();
        // The small term keeps a product that should be whole from falling just short of it.
        let floor = |value: f64| (value + 1e-9).floor();
        let whole_patches = |side: f64| floor(side * by_area / patch).max(1.0) * patch / side;
        let scale = whole_patches(width).min(whole_patches(height));
        size = map_sides(size, |side| floor(side * scale));
    }
    match cells(size, OPENAI_PATCH_PX) {
        count if count > OPENAI_MAX_PATCHES => {
            Err(format!("it is {count} patches, and the most is {OPENAI_MAX_PATCHES}"))
        }
        count => {
            let percent = (multiplier * 100.0).round() as u64;
            Ok(SeenImage { size, tokens: (count * percent).div_ceil(100) })
        }
    }
}

fn tiles(size: Size, base: u64, tile: u64) -> SeenImage {
    let size = within(size, 2048);
    let short = size.width.min(size.height);
    let size = rescaled(size, short, short.min(768));
    SeenImage { size, tokens: base + tile * cells(size, 512) }
}

fn grid(size: Size, most: u64) -> SeenImage {
    let across = |side: u32, other: u32| {
        (most * u64::from(side) / u64::from(other)).isqrt().clamp(1, most) as u32
    };
    let (columns, rows) = (across(size.width, size.height), across(size.height, size.width));
    let size = Size { width: columns * GEMINI_CELL_PX, height: rows * GEMINI_CELL_PX };
    SeenImage { size, tokens: u64::from(columns * rows) }
}

fn crops(size: Size) -> SeenImage {
    const CROP_TOKENS: u64 = 258;
    if size.width.max(size.height) <= 384 {
        return SeenImage { size, tokens: CROP_TOKENS };
    }
    let crop = ((f64::from(size.width.min(size.height)) / 1.5) as u32).max(1);
    SeenImage { size: rescaled(size, crop, 768), tokens: CROP_TOKENS * cells(size, crop) }
}

fn qwen(size: Size, patch_px: u32) -> Result<SeenImage, String> {
    let (least, most) = (4, 16_384);
    let ((width, height), patch) = (sides(size), f64::from(patch_px));
    if width.max(height) > 200.0 * width.min(height) {
        return Err("one side is over 200 times the other".to_owned());
    }
    let snapped = |scale: f64, round: fn(f64) -> f64| {
        map_sides(size, |side| round(side * scale / patch).max(1.0) * patch)
    };
    let by_area = |tokens: u64| (tokens as f64 * patch * patch / (width * height)).sqrt();
    let nearest = snapped(1.0, f64::round_ties_even);
    let size = match cells(nearest, patch_px) {
        count if count > most => snapped(by_area(most), f64::floor),
        count if count < least => snapped(by_area(least), f64::ceil),
        _ => nearest,
    };
    Ok(SeenImage { size, tokens: cells(size, patch_px) })
}
