//! Who reads a bundle, and all that follows from that.

use serde::{Deserialize, Serialize};

use super::Model;
use super::profile::Profile;
use super::size::Size;

/// When the history is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Images {
    /// Frames when they take fewer tokens than the text, else the text
    #[default]
    Auto,
    /// Frames, however short the history
    Always,
    /// No frames: the handoff, the user's words and the last turns
    Never,
}

/// A model on its route, with the options that shape a message for it and nothing left to default.
#[derive(Clone, Debug, PartialEq)]
pub struct Reader {
    pub model: Model,
    pub profile: Profile,
    /// The size of a full frame.
    pub frame: Size,
    pub images: Images,
    /// The most that the whole message may take.
    pub budget_tokens: u64,
    /// How much of the last turns goes as text too.
    pub tail_tokens: u64,
}

impl Reader {
    pub fn may_draw(&self) -> bool {
        self.model.vision && self.images != Images::Never
    }
}
