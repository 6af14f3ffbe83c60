//! A request's body and a response's meaning, in each provider's shape.

use std::iter::Sum;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::api::Api;
use crate::message::Message;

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

/// What a model said.
pub(super) struct Reply {
    pub text: String,
    /// The provider's word for why it refused or stopped early, if it did.
    pub stopped: Option<String>,
    pub billed: Billed,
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

/// `None` if the body is not a reply of this API.
pub(super) fn reply(api: Api, body: &Value) -> Option<Reply> {
    match api {
        Api::Anthropic => Some(Reply {
            text: text_of(body["content"].as_array()?),
            stopped: unless(&body["stop_reason"], "end_turn"),
            billed: billed(
                &body["usage"],
                &["input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens"],
                &["output_tokens"],
            ),
        }),
        Api::Chat => {
            let choice = body["choices"].get(0)?;
            let refusal = choice["message"]["refusal"].as_str().filter(|why| !why.is_empty());
            Some(Reply {
                text: choice["message"]["content"].as_str().unwrap_or_default().to_owned(),
                stopped: refusal
                    .map(|_| "refusal".into())
                    .or(unless(&choice["finish_reason"], "stop")),
                billed: billed(&body["usage"], &["prompt_tokens"], &["completion_tokens"]),
            })
        }
        Api::Responses => {
            let items = body["output"].as_array()?.iter().filter(|item| item["type"] == "message");
            let parts = items.filter_map(|item| item["content"].as_array()).flatten();
            let refusal = parts.clone().find(|part| part["type"] == "refusal");
            let cut = body["incomplete_details"]["reason"].as_str().map(str::to_owned);
            Some(Reply {
                text: text_of(parts),
                stopped: refusal
                    .map(|_| "refusal".into())
                    .or(cut)
                    .or(unless(&body["status"], "completed")),
                billed: billed(&body["usage"], &["input_tokens"], &["output_tokens"]),
            })
        }
        Api::Gemini => {
            let blocked = body["promptFeedback"]["blockReason"].as_str().map(str::to_owned);
            let candidate = &body["candidates"][0];
            let parts = candidate["content"]["parts"].as_array().into_iter().flatten();
            (blocked.is_some() || candidate.is_object()).then(|| Reply {
                text: text_of(parts.filter(|part| part["thought"] != true)),
                stopped: blocked.or(unless(&candidate["finishReason"], "STOP")),
                billed: billed(
                    &body["usageMetadata"],
                    &["promptTokenCount"],
                    &["candidatesTokenCount", "thoughtsTokenCount"],
                ),
            })
        }
    }
}

fn text_of<'a>(parts: impl IntoIterator<Item = &'a Value>) -> String {
    parts.into_iter().filter_map(|part| part["text"].as_str()).collect()
}

fn unless(reason: &Value, normal: &str) -> Option<String> {
    reason.as_str().filter(|&reason| reason != normal).map(str::to_owned)
}

fn billed(usage: &Value, input: &[&str], output: &[&str]) -> Billed {
    let sum = |names: &[&str]| {
        names.iter().filter_map(|&name| usage[name].as_u64()).fold(0, u64::saturating_add)
    };
    Billed { input: sum(input), output: sum(output) }
}
