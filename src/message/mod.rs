//! The one user message that carries a bundle, ordered from stable to changing so that a provider's
//! cache keeps hitting: guide, frames, the user's words, the last turns, the handoff.
//!
//! Every line of ours that gives structure starts with `[snap: `. Transcript text is quoted and
//! cannot produce such a line.

mod body;
mod guide;
mod origin;
mod quote;
mod shell;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use crate::api::Api;
use crate::turn::{BUNDLE_CLOSING, MARKER, TurnNo};
pub(crate) use body::{Body, USUAL_TAIL_TOKENS, take_words};
pub use guide::Lookup;
pub(crate) use guide::PATH_TOKENS;
pub(crate) use origin::{Fingerprint, Origin};
use quote::defused;
pub(crate) use quote::push_quoted;
#[cfg(feature = "cli")]
pub(crate) use shell::shell_word;

/// A message in no provider's shape yet.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message<'a> {
    /// Text and frames, in the order in which they are sent.
    pub parts: Vec<Part<'a>>,
    /// The `detail` at which OpenAI's APIs pass these frames to the model unresampled.
    pub detail: String,
}

/// One block of a message.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Part<'a> {
    /// Text.
    Text(String),
    /// A PNG.
    Frame(&'a [u8]),
}

/// The parts of the message that are settled at a render. A bundle stores them, so that its frames
/// keep the legend that they were drawn for.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Wording {
    /// How the frames are marked; empty when there are none.
    pub legend: String,
    /// What stands between the frames and the handoff.
    pub body: String,
    /// See [`Message::detail`].
    pub detail: String,
}

impl Wording {
    /// Puts the message together. Each frame comes with the first turn that it holds.
    pub(crate) fn message<'a>(
        &self,
        frames: impl IntoIterator<Item = (TurnNo, &'a [u8])>,
        handoff: &str,
        lookup: &Lookup,
    ) -> Message<'a> {
        let mut parts = vec![Part::Text(guide::opening(&self.legend, lookup))];
        for (index, (turn, png)) in frames.into_iter().enumerate() {
            // The total follows the last frame: here it would change as the history grows.
            parts.push(Part::Text(format!("{MARKER} frame {}, from turn {turn}]", index + 1)));
            parts.push(Part::Frame(png));
        }
        parts.push(Part::Text(self.body.clone()));
        parts.push(Part::Text(format!(
            "{MARKER} handoff]\n{}\n{}{}\n{BUNDLE_CLOSING}",
            defused(handoff.trim_end()),
            guide::HOW_TO_GO_ON,
            guide::closing(lookup),
        )));
        Message { parts, detail: self.detail.clone() }
    }
}

impl Message<'_> {
    /// The message as one user entry of `api`'s history.
    pub fn to_api(&self, api: Api) -> Value {
        let dialect = api.dialect();
        dialect.user(
            self.parts
                .iter()
                .map(|part| match part {
                    Part::Text(text) => dialect.text(text),
                    Part::Frame(png) => dialect.frame(png, &self.detail),
                })
                .collect(),
        )
    }

    /// The PNGs, in order.
    pub(crate) fn frames(&self) -> impl Iterator<Item = &[u8]> {
        self.parts.iter().filter_map(|part| match part {
            Part::Text(_) => None,
            Part::Frame(png) => Some(*png),
        })
    }

    /// The text parts, in order.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.parts.iter().filter_map(|part| match part {
            Part::Text(text) => Some(text.as_str()),
            Part::Frame(_) => None,
        })
    }
}
