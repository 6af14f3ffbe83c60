//! A request or a list of messages in, its API out. Only keys and kinds in their own places count,
//! so a tool's schema, arguments and output say nothing.

use crate::api::{anthropic, chat, responses};
use crate::transcript::Format;
use crate::transcript::json::{Json, Object};
use crate::transcript::records::Records;

/// Where a request keeps its messages.
pub(crate) fn list<'a>(request: &Object<'a>) -> Json<'a> {
    request.any_of(&["messages", "input", "contents"])
}

pub(crate) fn is_request(record: &Object) -> bool {
    let list = list(record);
    !record.has("role")
        && !record.has("type")
        && (list.is_list() || list.is_some() && record.has("model"))
}

/// Which API a request was written for, or the messages of `input`, of which `record` is one.
pub(crate) fn api_of(record: &Object, input: &str) -> Format {
    if record.has("contents") || record.has("parts") {
        Format::GeminiApi
    } else if record.has("system") && !record.has("input") || record.has("anthropic_version") {
        Format::Anthropic
    } else if record.has("messages") {
        of_request(record)
    } else if record.has("input") {
        Format::OpenaiResponses
    } else {
        let items = input.trim_start().starts_with('[').then(|| Json::parse(input).ok()).flatten();
        let items = items.map(Json::items);
        let source = items.as_deref().map_or(Records::Text(input), Records::List);
        let mut messages = source.records().flatten();
        messages.find_map(|message| owner(&message.top)).unwrap_or(Format::OpenaiChat)
    }
}

/// Tells apart the two APIs that have `messages`.
fn of_request(request: &Object) -> Format {
    let messages = request.get("messages").objects().unwrap_or_default();
    let tools = request.get("tools").objects().unwrap_or_default();
    let opens_with_instructions =
        messages.first().is_some_and(|first| matches!(first.word("role"), "system" | "developer"));
    if opens_with_instructions || tools.iter().any(|tool| tool.has("function")) {
        return Format::OpenaiChat;
    }
    if tools.iter().any(|tool| tool.has("input_schema")) {
        return Format::Anthropic;
    }
    match messages.iter().filter_map(owner).find(|&api| api != Format::OpenaiResponses) {
        Some(api) => api,
        // Gateways that serve Claude through Chat Completions put a vendor before its name.
        None if request.word("model").starts_with("claude") && request.has("max_tokens") => {
            Format::Anthropic
        }
        None => Format::OpenaiChat,
    }
}

/// The one API that has such a message, if only one has.
fn owner(message: &Object) -> Option<Format> {
    let blocks = message.get("content").objects().unwrap_or_default();
    if responses::read::owns(message, &blocks) {
        Some(Format::OpenaiResponses)
    } else if chat::read::owns(message, &blocks) {
        Some(Format::OpenaiChat)
    } else {
        blocks.iter().any(anthropic::read::owns_block).then_some(Format::Anthropic)
    }
}
