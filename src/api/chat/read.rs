//! The messages of OpenAI Chat Completions, which keep calls and results outside their content.

use crate::transcript::content::ContentPart;
use crate::transcript::events::Events;
use crate::transcript::json::{Json, Object};

/// The kinds of block that hold or name a file, and the keys under which they describe it.
pub(crate) const MEDIA: &[&str] = &["image_url", "file", "audio", "input_audio"];
pub(crate) const HOLDERS: &[&str] = &["image_url", "file", "input_audio"];

pub(crate) fn block<'a>(block: &Object<'a>, out: &mut Events<'a>) -> Option<ContentPart<'a>> {
    (block.kind() == "refusal")
        .then(|| ContentPart::Text(out.text(block.any_of(&["text", "refusal"]))))
}

/// Counts the reasoning that gateways put beside a reply's content.
pub(crate) fn reasoning(reply: &Object, out: &mut Events) {
    out.reasoning(reply.any_of(&["reasoning_content", "reasoning"]));
}

/// Adds the calls of a reply.
pub(crate) fn calls<'a>(reply: &Object<'a>, out: &mut Events<'a>) {
    let legacy = Some(reply.get("function_call")).filter(|call| call.is_some());
    for call in reply.get("tool_calls").items().into_iter().chain(legacy) {
        let outer = call.object();
        let function = outer.any_of(&["function", "custom"]).or(call).object();
        let (name, arguments) =
            (function.get("name"), function.any_of(&["arguments", "input", "args"]));
        out.call(outer.get("id").or(name).word(), &name.str(), arguments);
    }
}

/// Adds a tool's message, whose content is `text`.
pub(crate) fn result<'a>(message: &Object<'a>, text: String, out: &mut Events<'a>) {
    let id = message.get("tool_call_id").or(message.get("tool_call_ids").first());
    let is_error = message.get("is_error").is_true() || message.word("status") == "error";
    out.result(id.or(message.get("name")).word(), text, is_error.then_some(true));
}

/// The reply of a stored completion.
pub(crate) fn answer<'a>(exchange: &Object<'a>) -> Json<'a> {
    exchange.get("choices").first().get("message")
}

/// Whether no other API has such a message.
pub(crate) fn owns(message: &Object, blocks: &[Object]) -> bool {
    message.any_of(&["tool_calls", "tool_call_id", "function_call"]).is_some()
        || blocks.iter().any(|block| block.kind() == "image_url")
}
