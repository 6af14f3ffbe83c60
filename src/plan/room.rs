//! A budget and a route's limits in, the number of frames that meets them all out.

use crate::error::{Error, Remedy, Result};
use crate::model::{Model, Profile, Size};

/// Tokens that a frame costs beyond its pixels: its image block and its label.
pub const FRAME_OVERHEAD_TOKENS: u64 = 28;

/// Room is counted in these parts of a frame, so that a small budget is not rounded down to whole ones.
const PARTS: usize = 8;

/// The tokens that a message may take, and how many of them are spoken for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Budget {
    /// For the whole message.
    pub total: u64,
    /// For its text, which is never cut. Frames stay steadiest if this never falls between turns.
    pub text: u64,
    /// How much of `text` is only held for the last turns to grow into.
    pub idle: u64,
}

/// What is left for frames.
pub struct Room {
    /// The tokens of the budget that the message's text does not take.
    pub tokens: u64,
    /// The tokens of one full frame, with its overhead.
    pub frame_tokens: u64,
    /// The most frames that the route takes.
    pub images: usize,
    /// The tokens of a last frame that is so many parts tall, with its overhead.
    part_tokens: [u64; PARTS],
}

impl Room {
    pub fn new(model: &Model, profile: Profile, size: Size, budget: Budget) -> Result<Self> {
        let limits = model.limits;
        let bytes = heaviest_png_bytes(profile, size).div_ceil(3) * 4;
        // A tenth is left for the message's text and for the images that the user will add.
        let spare = |limit: u64| limit - limit.div_ceil(10);
        let images = spare(limits.images).max(1).min(spare(limits.request_bytes) / bytes);
        if images.min(limits.images) == 0 || bytes > limits.image_bytes {
            return Err(Error::Budget(Remedy::SmallerFrameOrNone.to(format!(
                "the limits of the route `{}` leave no room for one {size} frame of up to {bytes} bytes",
                model.route
            ))));
        }
        Ok(Self {
            tokens: budget.total.saturating_sub(budget.text),
            frame_tokens: model.frame_tokens(size) + FRAME_OVERHEAD_TOKENS,
            images: usize::try_from(images).unwrap_or(usize::MAX),
            part_tokens: std::array::from_fn(|parts| {
                let height = (size.height * parts as u32).div_ceil(PARTS as u32);
                match height {
                    0 => 0,
                    _ => {
                        model.frame_tokens(model.pad(Size { height, ..size }, size))
                            + FRAME_OVERHEAD_TOKENS
                    }
                }
            }),
        })
    }

    /// The most full frames that fit.
    fn full_frames(&self) -> usize {
        usize::try_from(self.tokens / self.frame_tokens).unwrap_or(usize::MAX).min(self.images)
    }

    /// The most frames that fit if the last is short.
    pub fn most_frames(&self) -> usize {
        self.full_frames().saturating_add(1).min(self.images)
    }

    /// The frames to cut a history down to, and their tokens. The number keeps four significant
    /// bits, so that it seldom changes while the message's text grows.
    pub fn steady_frames(&self) -> (f64, u64) {
        let frames = self.full_frames();
        let left = self.tokens - frames as u64 * self.frame_tokens;
        let fitting = self.part_tokens.iter().take_while(|&&tokens| tokens <= left).count() - 1;
        let parts = frames * PARTS + if (1..self.images).contains(&frames) { fitting } else { 0 };
        let spare_bits = parts.checked_ilog2().unwrap_or(0).saturating_sub(3);
        let parts = parts >> spare_bits << spare_bits;
        let tokens = (parts / PARTS) as u64 * self.frame_tokens + self.part_tokens[parts % PARTS];
        (parts as f64 / PARTS as f64, tokens)
    }
}

/// A bound on a frame's PNG, so that bytes can be planned without drawing: its pixels with nothing
/// compressed, or the size that the encoder never passes.
fn heaviest_png_bytes(profile: Profile, size: Size) -> u64 {
    let px_per_byte = if profile == Profile::Classic { 8 } else { 4 };
    let row_bytes = u64::from(size.width.div_ceil(px_per_byte)) + 1;
    (row_bytes * u64::from(size.height) + 1000).min(500_000)
}
