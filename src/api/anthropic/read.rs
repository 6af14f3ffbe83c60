//! The blocks of Anthropic Messages, which Claude Code and pi store too.

use crate::transcript::attachment::Media;
use crate::transcript::content::{ContentPart, append};
use crate::transcript::events::Events;
use crate::transcript::json::{Json, Object};

/// The kinds of block that hold or name a file, and the keys under which they describe it.
pub(crate) const MEDIA: &[&str] = &["image", "document", "container_upload"];
pub(crate) const HOLDERS: &[&str] = &["source"];

pub(crate) fn block<'a>(block: &Object<'a>, out: &mut Events<'a>) -> Option<ContentPart<'a>> {
    Some(match block.kind() {
        "thinking" | "redacted_thinking" | "redactedThinking" => ContentPart::Reasoning,
        "tool_use" | "server_tool_use" | "mcp_tool_use" | "toolCall" => ContentPart::Call {
            id: block.word("id"),
            name: block.get("name"),
            arguments: block.any_of(&["input", "arguments"]),
        },
        "document" => {
            let source = block.get("source").object();
            matches!(source.kind(), "text" | "content").then_some(())?;
            quoted(block, source.any_of(&["data", "content"]), out)
        }
        "search_result" => quoted(block, block.get("content"), out),
        "compaction" => ContentPart::Text(out.text(block.get("content"))),
        "tool_reference" => ContentPart::Text(out.text(block.get("tool_name"))),
        "web_search_result" => {
            ContentPart::Text(format!("{} {}", block.get("title").str(), block.get("url").str()))
        }
        _ => return None,
    })
}

/// A document's text under its title and source.
fn quoted<'a>(block: &Object<'a>, content: Json<'a>, out: &mut Events<'a>) -> ContentPart<'a> {
    let mut text = block.get("title").str().into_owned();
    append(&mut text, block.get("source").str().into_owned());
    for part in if content.is_list() { content.items() } else { vec![content] } {
        let inner = part.object();
        let part = match MEDIA.contains(&inner.kind()) {
            true => out.placeholder(Media::new(&inner, &inner.any_of(HOLDERS).object())),
            false => out.text(inner.get("text").or(part)),
        };
        append(&mut text, part);
    }
    ContentPart::Quoted(text)
}

/// Of a tool's result, the id of its call, its content, and whether it failed.
pub(crate) fn result<'a>(block: &Object<'a>) -> Option<(&'a str, Json<'a>, Option<bool>)> {
    block.kind().ends_with("tool_result").then_some(())?;
    let content = block.get("content").object();
    let failed = block.get("is_error").is_true()
        || content.kind().ends_with("_error")
        || content.get("return_code").integer().is_some_and(|code| code != 0);
    Some((block.word("tool_use_id"), block.get("content"), Some(failed)))
}

/// Whether an object in a result is one of this API's blocks, and not a tool's data.
pub(crate) fn is_output(block: &Object) -> bool {
    match block.kind() {
        "search_result" => block.has("content") && block.has("source"),
        kind => matches!(kind, "tool_reference" | "web_search_result"),
    }
}

/// Whether no other API has such a block.
pub(crate) fn owns_block(block: &Object) -> bool {
    match block.kind() {
        "thinking" => block.has("signature"),
        "image" | "document" => block.has("source"),
        kind => {
            ["tool_use", "tool_result", "redacted_thinking"].iter().any(|it| kind.ends_with(it))
        }
    }
}
