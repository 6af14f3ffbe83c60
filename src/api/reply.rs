//! A provider's reply in, whole or as the chunks of a stream; what it said and billed out.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{Api, anthropic, chat, gemini, responses};

/// The most that is held of one event or of a whole body. A larger one goes unread.
const MAX_HELD_BYTES: usize = 32 << 20;

/// Tokens as the provider billed them. No token is in two fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// Prompt tokens that were neither read from the cache nor written to it.
    pub input: u64,
    pub read: u64,
    pub write: u64,
    /// Written to the long-lived cache.
    pub write_long: u64,
    /// The reply, reasoning included.
    pub output: u64,
}

impl Usage {
    /// The whole prompt.
    pub fn prompt(self) -> u64 {
        [self.read, self.write, self.write_long].into_iter().fold(self.input, u64::saturating_add)
    }

    /// From counts in which the prompt's includes its cached parts.
    pub(super) fn within(prompt: u64, read: &Value, write: &Value, output: u64) -> Self {
        let read = count(read).min(prompt);
        let write = count(write).min(prompt - read);
        Self { input: prompt - read - write, read, write, write_long: 0, output }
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
    pub usage: Option<Usage>,
}

#[derive(Debug, Default, PartialEq)]
pub struct ToolCall {
    pub name: String,
    pub arguments: String,
}

impl Reply {
    /// `None` if the body is not a reply of this API.
    pub fn of(api: Api, body: &Value) -> Option<Self> {
        let mut reply = Self::default();
        reply.take(api, body).map(|()| reply)
    }

    /// Adds a whole body or one event of a stream.
    fn take(&mut self, api: Api, value: &Value) -> Option<()> {
        match api {
            Api::Anthropic => anthropic::reply::take(self, value),
            Api::Chat => chat::reply::take(self, value),
            Api::Responses => responses::reply::take(self, value),
            Api::Gemini => gemini::reply::take(self, value),
        }
    }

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

/// Reads a reply as its bytes pass. They alone tell whether it is a stream: ChatGPT's backend
/// sends no `Content-Type` and no `event:` lines.
pub struct ReplyReader {
    api: Api,
    reply: Reply,
    is_stream: Option<bool>,
    /// The line that is not yet complete, or all of a body that is no stream.
    held: Vec<u8>,
    /// The `data:` lines of the event that is not yet complete.
    event: Vec<u8>,
}

impl ReplyReader {
    pub fn new(api: Api) -> Self {
        Self { api, reply: Reply::default(), is_stream: None, held: Vec::new(), event: Vec::new() }
    }

    pub fn feed(&mut self, chunk: &[u8]) {
        let opening = || chunk.trim_ascii_start().first().map(|byte| !b"{[".contains(byte));
        self.is_stream = self.is_stream.or_else(opening);
        let mut start = 0;
        if self.is_stream == Some(true) {
            for end in memchr::memchr_iter(b'\n', chunk) {
                hold(&mut self.held, &chunk[start..end]);
                self.end_line();
                start = end + 1;
            }
        }
        hold(&mut self.held, &chunk[start..]);
    }

    /// What has been read, even of a stream that broke off.
    pub fn finish(mut self) -> Reply {
        match self.is_stream {
            Some(true) => self.end_line(),
            _ => self.event = std::mem::take(&mut self.held),
        }
        self.end_event();
        self.reply
    }

    fn end_line(&mut self) {
        match self.held.strip_prefix(b"data:") {
            Some(data) => hold(&mut self.event, data),
            None if self.held.trim_ascii().is_empty() => self.end_event(),
            None => {}
        }
        self.held.clear();
    }

    fn end_event(&mut self) {
        match serde_json::from_slice(&self.event) {
            // Gemini streams a list unless it is asked for events.
            Ok(Value::Array(list)) => list.iter().for_each(|it| _ = self.reply.take(self.api, it)),
            Ok(value) => _ = self.reply.take(self.api, &value),
            Err(_) => {}
        }
        self.event.clear();
    }
}

fn hold(held: &mut Vec<u8>, bytes: &[u8]) {
    held.extend_from_slice(&bytes[..bytes.len().min(MAX_HELD_BYTES - held.len())]);
}
