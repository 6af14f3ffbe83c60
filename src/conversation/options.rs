//! What a caller can choose about a render. Every default is right for most sessions.

use super::carry::EXCERPT_SHARE;
use crate::error::{Error, Result};
use crate::handoff::Wishes;
use crate::model::{Images, Profile, Reader, Size};
use crate::settings::Settings;
use crate::transcript::{Format, Transcript};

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

    /// Fills in each default for this transcript.
    pub(crate) fn reader(&self, transcript: &Transcript) -> Result<Reader> {
        let model =
            self.settings.model(self.model.as_deref().or(transcript.session.model.as_deref()));
        if self.images == Images::Always && !model.vision {
            return Err(Error::Options(format!(
                "{} cannot read images; leave out --images always",
                model.id
            )));
        }
        let budget_tokens = self.budget_tokens.unwrap_or_else(|| model.default_budget());
        // A tail longer than the default was asked for, so it is not shortened behind the user's back.
        let tail_tokens = match self.tail_tokens {
            asked if asked > Self::DEFAULT_TAIL_TOKENS => asked,
            usual => usual.min(budget_tokens / EXCERPT_SHARE),
        };
        let (profile, frame) =
            (self.profile.unwrap_or(model.profile), self.frame.unwrap_or(model.frame));
        Ok(Reader { model, profile, frame, images: self.images, budget_tokens, tail_tokens })
    }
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
