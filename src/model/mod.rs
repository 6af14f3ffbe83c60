//! What is known about each model: image rule, limits, prices, default profile.
//!
//! A [`Model`] comes from [`Settings::model`](crate::settings::Settings::model). Any id gives one:
//! a model that is not known gets its family's image rule or a cautious one, and no price.

mod catalog;
mod image;
mod name;
mod price;
mod profile;
mod reader;
mod size;
mod text;

use serde::Serialize;

pub use catalog::Limits;
pub(crate) use catalog::{Catalog, CatalogEntry, RouteEntry};
pub(crate) use image::CLAUDE_PATCH_PX;
pub use image::{Detail, SeenImage};
pub use price::{Prices, Rates, Tier};
pub use profile::Profile;
pub use reader::{Host, Images, Reader};
pub use size::Size;
pub use text::{TextSize, Vocabulary};
#[cfg(feature = "internals")]
pub use text::{Weights, weigh};

use crate::error::{Error, Remedy, Result};
use crate::turn::Turn;

/// The model that will read a bundle, and the route to it.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Model {
    /// The id as it was given.
    pub id: String,
    /// Whether there is an entry for this very model, and not only for its family.
    pub known: bool,
    /// Whether it reads images.
    pub vision: bool,
    /// The densest type that it is known to read.
    pub profile: Profile,
    /// Whether it is known to misread even `large`. It then gets frames only on request.
    pub misreads: bool,
    /// The frame size to use; the model takes it unresampled.
    pub frame: Size,
    /// Its context window, in tokens.
    pub window: u64,
    /// The name of the route that the id's spelling or the settings imply.
    pub route: String,
    /// What that route accepts.
    pub limits: Limits,
    /// Its list prices, if they are known.
    pub prices: Option<Prices>,
    /// Its surcharges on long prompts.
    pub tiers: Vec<Tier>,
    /// The fewest tokens that the provider caches.
    pub min_cached: u64,
    /// Whether it refuses a thinking block whose history has changed.
    pub binds_thinking: bool,
    /// Whether it takes explicit cache breakpoints through OpenAI's APIs.
    pub breakpoints: bool,
    /// How it splits text into tokens.
    pub vocabulary: Vocabulary,
    #[serde(skip)]
    rule: image::Rule,
}

impl Model {
    /// What to tell the user when the model misreads frames, or is not known.
    pub fn warning(&self) -> Option<String> {
        let remedy = "Name one of `snap models`, or describe it in the settings";
        self.misreading().or_else(|| Some(format!("{}. {remedy}", self.doubt()?)))
    }

    /// What follows from its misreading frames.
    pub(crate) fn misreading(&self) -> Option<String> {
        (self.vision && self.misreads).then(|| {
            format!(
                "{} is known to misread even `large` type, so it gets no frames until it passes the \
                 eye test (`snap eval run`) or the settings give it a `profile`",
                self.id
            )
        })
    }

    /// What follows from not knowing it.
    pub(crate) fn doubt(&self) -> Option<String> {
        let Self { id, frame, profile, .. } = self;
        let price = if self.prices.is_none() { " and no price" } else { "" };
        (!self.known).then(|| {
            let subject = match id.as_str() {
                catalog::UNNAMED => "no model is named, so the reader is unknown".to_owned(),
                id => format!("unknown model `{id}`"),
            };
            match self.misreads {
                true => format!("{subject}: it gets its family's limits{price}"),
                false => {
                    format!("{subject}: it gets {frame} frames in the `{profile}` profile{price}")
                }
            }
        })
    }

    /// Whether a history may be drawn for it.
    pub(crate) fn gets_frames(&self, images: Images) -> bool {
        self.vision && (images == Images::Always || images == Images::Auto && !self.misreads)
    }

    /// The tokens that a whole message may take unless the user says otherwise.
    pub fn default_budget(&self) -> u64 {
        self.window / 4
    }

    /// How the model sees an image, and what it bills for it.
    pub fn see(&self, size: Size, detail: Detail) -> Result<SeenImage> {
        let refusal =
            |why| Error::Options(format!("{} cannot take a {size} image: {why}", self.id));
        if !self.vision {
            return Err(refusal("it reads only text".to_owned()));
        }
        self.rule.apply(size, detail).map_err(refusal)
    }

    /// The tokens billed for a frame that is sent at [`Self::detail`]; 0 if it would be refused.
    pub fn frame_tokens(&self, size: Size) -> u64 {
        self.rule.apply(size, self.detail(size)).map_or(0, |seen| seen.tokens)
    }

    /// The level of detail at which to send frames; [`Detail::Auto`] where none need be named.
    pub fn detail(&self, size: Size) -> Detail {
        self.rule.detail(size)
    }

    /// OpenAI's `detail` for these frames. A model without such levels may still be behind its APIs.
    pub(crate) fn detail_to_send(&self, size: Size) -> String {
        let named = Some(self.detail(size)).filter(|&detail| detail != Detail::Auto);
        named.unwrap_or(Detail::High).name().to_owned()
    }

    /// Refuses a frame size that the model would resample, or that its route would reject.
    pub fn check_frame(&self, size: Size) -> Result<()> {
        let Self { id, frame, route, limits, .. } = self;
        let seen = self.see(size, self.detail(size))?.size;
        if seen != size {
            let advice = if size == *frame { seen } else { *frame };
            return Err(Error::Options(format!(
                "{id} would resample a {size} frame to {seen}, which blurs small type; use {advice}"
            )));
        }
        if size.width.max(size.height) > limits.edge {
            return Err(Error::Avoidable(Remedy::SmallerFrame.to(format!(
                "the route `{route}` takes images of at most {} px a side, not {size}",
                limits.edge
            ))));
        }
        Ok(())
    }

    /// The shortest frame that holds `text` and is not resampled, given that `full` is not.
    pub(crate) fn pad(&self, text: Size, full: Size) -> Size {
        let sizes = (text.height..full.height).map(|height| Size { height, ..full });
        sizes.into_iter().find(|&size| self.rule.keeps(size, self.detail(full))).unwrap_or(full)
    }

    /// An estimate of the tokens in `text`.
    pub fn estimate_tokens(&self, text: &str) -> u64 {
        self.vocabulary.estimate(text)
    }

    /// An estimate of the tokens that turns take as messages, with what the API wraps them in.
    pub fn estimate_turns(&self, turns: &[Turn]) -> u64 {
        let mut size = TextSize::default();
        size.add(turns);
        self.tokens(size)
    }

    /// The same for turns that have been measured.
    pub fn tokens(&self, size: TextSize) -> u64 {
        self.vocabulary.tokens(size)
    }

    /// What each kind of token costs in a request with a prompt of this length.
    pub fn rates(&self, prompt_tokens: u64) -> Option<Rates> {
        Some(self.prices.as_ref()?.rates(&self.tiers, prompt_tokens))
    }

    /// US dollars for sending a prompt once, without the cache.
    pub fn input_price(&self, prompt_tokens: u64) -> Option<f64> {
        Some(self.rates(prompt_tokens)?.input * prompt_tokens as f64)
    }
}

/// The name under which settings for `id` apply to all of its spellings.
pub(crate) fn plain_name(id: &str) -> String {
    name::Name::parse(id).plain
}
