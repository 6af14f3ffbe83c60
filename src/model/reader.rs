//! Who reads a bundle, and all that follows from that.

use serde::{Deserialize, Serialize};

use super::Model;
use super::name::Name;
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

/// The client that a model runs in, as far as that narrows its window.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Host {
    ClaudeCode,
    Codex,
    Pi,
    Other,
}

impl Host {
    /// The context that Codex 0.177 reports for its default model, though the model's API takes more.
    pub const CODEX_WINDOW: u64 = 258_400;
    /// What pi 1.11 lists for OpenAI's usual models.
    const PI_GPT_WINDOW: u64 = 272_000;
    /// Claude Code gives these their long window only under an id that ends in `[1m]`.
    const OPT_IN: [&str; 2] = ["claude-opus-4-6", "claude-sonnet-4-6"];

    /// The context that it gives `model`, in tokens, where no transcript says.
    pub fn window(self, model: &Model) -> u64 {
        let is_short =
            |name: Name| !name.long_window && Self::OPT_IN.iter().any(|it| name.matches(it));
        match self {
            Self::ClaudeCode if is_short(Name::parse(&model.id)) => model.window.min(200_000),
            Self::Codex => model.window.min(Self::CODEX_WINDOW),
            Self::Pi if model.route == "openai" => model.window.min(Self::PI_GPT_WINDOW),
            _ => model.window,
        }
    }
}

/// A model on its route and in its client's window, with the options that shape a message for it.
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
        self.model.gets_frames(self.images)
    }
}
