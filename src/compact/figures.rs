//! What compacting gives back.

use std::fmt;

use serde::{Serialize, Serializer};
use serde_json::value::RawValue;

use crate::api::Api;
use crate::turn::Losses;

/// A request that is ready to send.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Compacted {
    /// Its body, as JSON.
    #[serde(serialize_with = "as_json")]
    pub request: String,
    /// The handoff inside it; `None` if nothing was cut.
    pub handoff: Option<String>,
    /// What was done.
    pub figures: Figures,
}

/// What compacting did to a request. Tokens are estimates.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Figures {
    /// The API that the request was taken to be for.
    pub api: Api,
    /// Why the request goes as it came, if it does.
    pub unchanged: Option<Unchanged>,
    /// How many messages one has replaced. It changes only at a cut, and is 0 before the first.
    pub replaced_messages: usize,
    /// Whether this compactor had not sent that cut before.
    pub is_new_cut: bool,
    /// The frames in the request.
    pub frames: usize,
    /// The history as it came.
    pub tokens_before: u64,
    /// The history as it goes.
    pub tokens_after: u64,
    /// The system prompt and the tools, which those two leave out.
    pub fixed_tokens: u64,
    /// The model's context window.
    pub window: u64,
    /// What was redacted, cut or left out.
    pub losses: Losses,
    /// Set if the model is not known, and so gets cautious frames.
    pub warning: Option<String>,
}

/// Why a request goes as it came.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Unchanged {
    /// No cut would pay yet, or there is no place for one.
    TooEarly,
    /// The provider holds a part of the history.
    HeldByProvider,
    /// The model reads no images, or is known to misread frames.
    NoVision,
    /// Frames would not take fewer tokens than the text.
    NotSmaller,
    /// The history cannot be drawn for this model or within this budget, for this reason.
    CannotDraw(String),
}

impl fmt::Display for Unchanged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::TooEarly => "no cut would pay yet",
            Self::HeldByProvider => "the provider holds a part of the history",
            Self::NoVision => "the model cannot read frames",
            Self::NotSmaller => "frames would not take fewer tokens than the text",
            Self::CannotDraw(why) => why,
        })
    }
}

fn as_json<S: Serializer>(json: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serde_json::from_str::<&RawValue>(json)
        .map_err(serde::ser::Error::custom)?
        .serialize(serializer)
}
