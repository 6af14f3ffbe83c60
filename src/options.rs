//! What a caller can choose about a render. Every default is right for most sessions.

use serde::{Deserialize, Serialize};

use crate::frame::{Profile, Size};
use crate::handoff::Wishes;
use crate::settings::Settings;
use crate::transcript::Format;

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

/// The options of a render.
#[derive(Clone, Debug)]
pub struct Options {
    /// The model that will read the bundle; by default the transcript's own.
    pub model: Option<String>,
    /// The type that frames are set in; by default the model's.
    pub profile: Option<Profile>,
    /// The size of a full frame; by default the model's.
    pub frame: Option<Size>,
    /// When the history is drawn.
    pub images: Images,
    /// How many tokens of the last turns go as text as well.
    pub tail_tokens: u64,
    /// The most that the whole message may take; by default a quarter of the model's window.
    pub budget_tokens: Option<u64>,
    /// What the user wants the handoff to say.
    pub wishes: Wishes,
    /// A writer's draft of the handoff, in Markdown. Each line is checked, and those that hold last.
    pub draft: Option<String>,
    /// The transcript's format; by default it is detected from the content.
    pub format: Option<Format>,
    /// Models and prices. The default is the built-in table; [`Settings::load`] adds the user's.
    pub settings: Settings,
}

impl Options {
    pub(crate) const DEFAULT_TAIL_TOKENS: u64 = 2_000;
}

impl Default for Options {
    fn default() -> Self {
        Self {
            model: None,
            profile: None,
            frame: None,
            images: Images::Auto,
            tail_tokens: Self::DEFAULT_TAIL_TOKENS,
            budget_tokens: None,
            wishes: Wishes::default(),
            draft: None,
            format: None,
            settings: Settings::default(),
        }
    }
}
