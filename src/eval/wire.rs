//! A request's body in each provider's shape, and what a run keeps of the bill.

use std::fmt;
use std::iter::Sum;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::Api;
use crate::api::reply::BilledUsage;
use crate::message::Message;
use crate::numbers::thousands;

/// Room for reasoning besides the answers: a model that is cut off cannot be scored.
const MAX_OUTPUT_TOKENS: u32 = 16_000;

/// Tokens as the provider bills them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Billed {
    /// The whole prompt, cached parts included.
    pub input: u64,
    /// The reply, reasoning included.
    pub output: u64,
}

impl Sum for Billed {
    fn sum<I: Iterator<Item = Self>>(bills: I) -> Self {
        bills.fold(Self::default(), |all, bill| Self {
            input: all.input.saturating_add(bill.input),
            output: all.output.saturating_add(bill.output),
        })
    }
}

impl fmt::Display for Billed {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} tokens in and {} out", thousands(self.input), thousands(self.output))
    }
}

impl From<BilledUsage> for Billed {
    fn from(usage: BilledUsage) -> Self {
        Self { input: usage.prompt(), output: usage.output }
    }
}

/// No sampling option is set, since current Claude models refuse them.
pub(super) fn request(api: Api, model: &str, message: &Message) -> Value {
    let (history, limit) = match api {
        Api::Anthropic => ("messages", "max_tokens"),
        Api::Chat => ("messages", "max_completion_tokens"),
        Api::Responses => ("input", "max_output_tokens"),
        Api::Gemini => ("contents", "maxOutputTokens"),
    };
    let mut body = match api {
        Api::Gemini => json!({"generationConfig": {limit: MAX_OUTPUT_TOKENS}}),
        Api::Responses => json!({"model": model, limit: MAX_OUTPUT_TOKENS, "store": false}),
        Api::Anthropic | Api::Chat => json!({"model": model, limit: MAX_OUTPUT_TOKENS}),
    };
    body[history] = Value::Array(vec![message.to_api(api)]);
    body
}
