//! A completion, or one of its chunks.

use serde_json::Value;

use crate::api::reply::{BilledUsage, Reply, items};

pub(in crate::api) fn take(reply: &mut Reply, value: &Value) -> Option<()> {
    // A stream has usage only if the request asked for it, in a last chunk with no choice.
    let usage = &value["usage"];
    if let Some(prompt) = usage["prompt_tokens"].as_u64() {
        let (details, output) = (&usage["prompt_tokens_details"], &usage["completion_tokens"]);
        reply.usage = Some(BilledUsage::of_openai(prompt, details, output));
    }
    let choice = value["choices"].get(0)?;
    let message = choice.get("message").unwrap_or(&choice["delta"]);
    reply.say(&message["content"]);
    for call in items(&message["tool_calls"]) {
        let name = call["function"]["name"].as_str().filter(|name| !name.is_empty());
        reply.call(name, &call["function"]["arguments"]);
    }
    if message["refusal"].as_str().is_some_and(|why| !why.is_empty()) {
        reply.refuse("refusal");
    }
    reply.stop(&choice["finish_reason"], "stop", &["content_filter"]);
    Some(())
}
