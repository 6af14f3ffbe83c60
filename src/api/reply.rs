//! What a provider's reply said and billed.

use serde::{Deserialize, Serialize};
use serde_json::Value;

/// Tokens as the provider billed them. No token is in two fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct BilledUsage {
    /// Prompt tokens that were neither read from the cache nor written to it.
    pub input: u64,
    pub read: u64,
    pub write: u64,
    /// Written to the long-lived cache.
    pub write_long: u64,
    /// The reply, reasoning included.
    pub output: u64,
}

impl BilledUsage {
    /// The whole prompt.
    pub fn prompt(self) -> u64 {
        [self.read, self.write, self.write_long].into_iter().fold(self.input, u64::saturating_add)
    }

    /// From counts in which the prompt's includes its cached parts.
    pub(super) fn within(prompt: u64, read: &Value, output: u64) -> Self {
        let read = count(read).min(prompt);
        Self { input: prompt - read, read, output, ..Self::default() }
    }

    /// From either of OpenAI's APIs, which give the same details of a prompt.
    pub(super) fn of_openai(prompt: u64, details: &Value, output: &Value) -> Self {
        let usage = Self::within(prompt, &details["cached_tokens"], count(output));
        // The second name is LiteLLM's.
        let written =
            ["cache_write_tokens", "cache_creation_tokens"].map(|key| count(&details[key]));
        let written = written[0].max(written[1]).min(usage.input);
        let long = count(&details["cache_write_tokens_details"]["ttl_12h_tokens"]).min(written);
        Self { input: usage.input - written, write: written - long, write_long: long, ..usage }
    }
}

/// What a model said.
#[derive(Debug, Default, PartialEq)]
pub struct Reply {
    pub text: String,
    pub calls: Vec<ToolCall>,
    /// The provider's word for why it stopped, unless the answer simply ended.
    pub stopped: Option<String>,
    /// Whether the model or a filter declined to answer.
    pub is_refusal: bool,
    pub usage: Option<BilledUsage>,
}

#[derive(Debug, Default, PartialEq)]
pub struct ToolCall {
    pub name: String,
    pub arguments: String,
}

impl Reply {
    pub(super) fn say(&mut self, text: &Value) {
        self.text.push_str(text.as_str().unwrap_or_default());
    }

    /// Starts a call if it is named, and adds to the arguments of the latest.
    pub(super) fn call(&mut self, name: Option<&str>, arguments: &Value) {
        self.calls.extend(name.map(|name| ToolCall { name: name.into(), ..ToolCall::default() }));
        match (self.calls.last_mut(), arguments) {
            (None, _) | (_, Value::Null) => {}
            (Some(call), Value::String(piece)) => call.arguments.push_str(piece),
            (Some(call), whole) => call.arguments = whole.to_string(),
        }
    }

    pub(super) fn stop(&mut self, reason: &Value, normal: &str, refusals: &[&str]) {
        if let Some(reason) = reason.as_str().filter(|&reason| reason != normal) {
            self.is_refusal |= refusals.contains(&reason);
            self.stopped.get_or_insert_with(|| reason.into());
        }
    }

    pub(super) fn refuse(&mut self, reason: &str) {
        (self.is_refusal, self.stopped) = (true, Some(reason.into()));
    }
}

pub(super) fn count(value: &Value) -> u64 {
    value.as_u64().unwrap_or_default()
}

pub(super) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}
