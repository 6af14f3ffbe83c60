//! Cache breakpoints in the message that carries the frames. The caller's own are left as they are.

use serde_json::{Value, json};

use super::cut::Cut;
use super::request::Request;
use crate::api::Api;
use crate::model::Model;

/// The most breakpoints in one request, at Anthropic and at OpenAI.
const MAX_BREAKPOINTS: usize = 4;
/// What Anthropic and OpenAI call one.
pub(super) const BREAKPOINT_KEYS: [&str; 2] = ["cache_control", "prompt_cache_breakpoint"];

/// Marks the message's end, which holds until the next cut, and if there is room its last full
/// frame, which outlives that cut.
pub(super) fn place_breakpoints(parts: &mut [Value], request: &Request, cut: Cut, model: &Model) {
    let [anthropic, openai] = BREAKPOINT_KEYS;
    let (key, mark, implicit) = match request.api {
        Api::Anthropic => (anthropic, anthropic_mark(request, cut), 0),
        Api::Chat | Api::Responses if model.breakpoints => (openai, json!({"mode": "explicit"}), 1),
        _ => return,
    };
    // Counting those that the cut removes keeps ours in place while the caller's move along.
    let taken = marks(request.body, key).count() + implicit;
    let is_freed =
        request.history[..cut.at].iter().any(|old| marks(old.raw(), key).next().is_some());
    let room = MAX_BREAKPOINTS.saturating_sub(taken).max(usize::from(is_freed));

    let mut from_end = parts.iter_mut().rev();
    let end = from_end.next();
    let full_frame = from_end.filter(|part| part.get("text").is_none()).nth(1);
    for part in end.into_iter().chain(full_frame).take(room) {
        part[key] = mark.clone();
    }
}

/// A breakpoint may not have a shorter life than one after it.
fn anthropic_mark(request: &Request, cut: Cut) -> Value {
    let later =
        request.history[cut.at..].iter().flat_map(|kept| marks(kept.raw(), "cache_control"));
    let mut later = later.chain([request.fields.get("cache_control").raw()]);
    match later.any(|mark| mark.contains("\"1h\"")) {
        true => json!({"type": "ephemeral", "ttl": "1h"}),
        false => json!({"type": "ephemeral"}),
    }
}

/// The inside of each object under `key`, at any depth. In a string its quotes would be escaped.
fn marks<'a>(json: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    memchr::memmem::find_iter(json.as_bytes(), key).filter_map(move |at| {
        let value = json[at + key.len()..].strip_prefix('"')?.trim_start().strip_prefix(':')?;
        Some(value.trim_start().strip_prefix('{')?.split_once('}')?.0)
    })
}
