//! A reply's bytes in, whole or as a stream of events; the [`Reply`] that its API's module reads out.

use serde_json::Value;

use super::reply::Reply;
use super::{Api, anthropic, chat, gemini, responses};

/// The most that is held of one event or of a whole body. A larger one goes unread.
const MAX_HELD_BYTES: usize = 32 << 20;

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
