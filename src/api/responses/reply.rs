//! A response, or the events that build one.

use serde_json::Value;

use crate::api::reply::{BilledUsage, Reply, items};

pub(in crate::api) fn take(reply: &mut Reply, value: &Value) -> Option<()> {
    match value["type"].as_str() {
        Some("response.output_item.done") => item(reply, &value["item"]),
        // ChatGPT's backend does not repeat the items here, so they are taken as they are done.
        Some("response.completed" | "response.incomplete" | "response.failed") => {
            end(reply, &value["response"]);
        }
        _ => {
            value["output"].as_array()?.iter().for_each(|it| item(reply, it));
            end(reply, value);
        }
    }
    Some(())
}

fn item(reply: &mut Reply, item: &Value) {
    if let Some(name) = item["name"].as_str() {
        let name = [item["namespace"].as_str().unwrap_or_default(), name].concat();
        reply.call(Some(&name), item.get("arguments").unwrap_or(&item["input"]));
    }
    for part in items(&item["content"]).iter().filter(|_| item["type"] == "message") {
        reply.say(&part["text"]);
        if part["type"] == "refusal" {
            reply.refuse("refusal");
        }
    }
}

fn end(reply: &mut Reply, response: &Value) {
    reply.stop(&response["incomplete_details"]["reason"], "", &["content_filter"]);
    reply.stop(&response["status"], "completed", &[]);
    let usage = &response["usage"];
    if let Some(prompt) = usage["input_tokens"].as_u64() {
        let (details, output) = (&usage["input_tokens_details"], &usage["output_tokens"]);
        reply.usage = Some(BilledUsage::of_openai(prompt, details, output));
    }
}
