//! A message, or the events that build one.

use serde_json::Value;

use crate::api::reply::{Reply, count};

pub(in crate::api) fn take(reply: &mut Reply, value: &Value) -> Option<()> {
    let delta = &value["delta"];
    match value["type"].as_str() {
        Some("message_start") => usage(reply, &value["message"]["usage"]),
        Some("content_block_start") => block(reply, &value["content_block"]),
        Some("content_block_delta") => {
            reply.say(&delta["text"]);
            reply.call(None, &delta["partial_json"]);
        }
        Some("message_delta") => end(reply, delta, value),
        _ => {
            value["content"].as_array()?.iter().for_each(|it| block(reply, it));
            end(reply, value, value);
        }
    }
    Some(())
}

fn block(reply: &mut Reply, block: &Value) {
    reply.say(&block["text"]);
    if let Some(name) = block["name"].as_str() {
        // A stream opens each call with empty input.
        let is_empty = block["input"].as_object().is_none_or(|input| input.is_empty());
        reply.call(Some(name), if is_empty { &Value::Null } else { &block["input"] });
    }
}

fn end(reply: &mut Reply, stop: &Value, message: &Value) {
    reply.stop(&stop["stop_reason"], "end_turn", &["refusal"]);
    usage(reply, &message["usage"]);
}

/// A later event's counts are totals. It may leave out those that stand, and a gateway may give 0 for them.
fn usage(reply: &mut Reply, given: &Value) {
    if !given.is_object() {
        return;
    }
    let usage = reply.usage.get_or_insert_default();
    let later = |key: &str| given[key].as_u64().filter(|&tokens| tokens > 0);
    usage.input = later("input_tokens").unwrap_or(usage.input);
    usage.read = later("cache_read_input_tokens").unwrap_or(usage.read);
    usage.output = later("output_tokens").unwrap_or(usage.output);
    if let Some(written) = later("cache_creation_input_tokens") {
        let long = count(&given["cache_creation"]["ephemeral_1h_input_tokens"]);
        usage.write_long = usage.write_long.max(long).min(written);
        usage.write = written - usage.write_long;
    }
}
