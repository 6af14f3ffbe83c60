//! A response. A stream is a run of them, each with the usage so far.

use serde_json::Value;

use crate::api::reply::{BilledUsage, Reply, count, items};

const REFUSALS: [&str; 5] = ["SAFETY", "PROHIBITED_CONTENT", "BLOCKLIST", "SPII", "IMAGE_SAFETY"];

pub(in crate::api) fn take(reply: &mut Reply, value: &Value) -> Option<()> {
    // Code Assist, which serves Google logins, wraps each one.
    let value = value.get("response").unwrap_or(value);
    let usage = &value["usageMetadata"];
    if let Some(prompt) = usage["promptTokenCount"].as_u64() {
        let output = count(&usage["candidatesTokenCount"])
            .saturating_add(count(&usage["thoughtsTokenCount"]));
        let read = &usage["cachedContentTokenCount"];
        reply.usage = Some(BilledUsage::within(prompt, read, output));
    }
    if let Some(reason) = value["promptFeedback"]["blockReason"].as_str() {
        reply.refuse(reason);
        return Some(());
    }
    let candidate = value["candidates"].get(0)?;
    for part in items(&candidate["content"]["parts"]).iter().filter(|it| it["thought"] != true) {
        reply.say(&part["text"]);
        reply.call(part["functionCall"]["name"].as_str(), &part["functionCall"]["args"]);
    }
    reply.stop(&candidate["finishReason"], "STOP", &REFUSALS);
    Some(())
}
