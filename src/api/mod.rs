//! The providers' APIs. Each folder holds all that is known of one: how it is read, how it is
//! written, and its rules.

mod anthropic;
mod chat;
mod dialect;
mod endpoint;
mod gemini;
pub(crate) mod read;
#[cfg(feature = "cli")]
pub(crate) mod reply;
mod responses;
#[cfg(feature = "cli")]
pub(crate) mod stream;

use serde::{Deserialize, Serialize};

use crate::transcript::Format;
use crate::transcript::json::Object;
pub(crate) use dialect::{Dialect, EntryKind, EntryRules, MARK_KEYS, Stretch};
pub(crate) use endpoint::{Endpoint, Purpose};

/// The request formats that a message can be written in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Api {
    /// Anthropic Messages
    Anthropic,
    /// OpenAI Chat Completions
    Chat,
    /// OpenAI Responses
    Responses,
    /// Gemini generateContent
    Gemini,
}

impl Api {
    pub(crate) const ALL: [Self; 4] = [Self::Anthropic, Self::Chat, Self::Responses, Self::Gemini];

    /// The API of a request with these fields and this text.
    pub(crate) fn of(request: &Object, body: &str) -> Self {
        let format = read::api_of(request, body);
        Self::ALL.into_iter().find(|api| api.format() == format).unwrap_or(Self::Chat)
    }

    pub(crate) fn format(self) -> Format {
        match self {
            Self::Anthropic => Format::Anthropic,
            Self::Chat => Format::OpenaiChat,
            Self::Responses => Format::OpenaiResponses,
            Self::Gemini => Format::GeminiApi,
        }
    }

    pub(crate) fn dialect(self) -> &'static dyn Dialect {
        match self {
            Self::Anthropic => &anthropic::Anthropic,
            Self::Chat => &chat::Chat,
            Self::Responses => &responses::Responses,
            Self::Gemini => &gemini::Gemini,
        }
    }
}
