//! Anthropic Messages.

pub(super) mod read;

mod thinking;

#[cfg(feature = "cli")]
pub(super) mod reply;

use std::borrow::Cow;

use serde_json::{Value, json};

use super::dialect::{Dialect, EntryKind, EntryRules, MARK_KEYS, Stretch, with};
use crate::encoded::base64;
use crate::transcript::json::{Json, Object};

pub(super) struct Anthropic;

impl Dialect for Anthropic {
    fn frame(&self, png: &[u8], _: &str) -> Value {
        let source =
            with(json!({"type": "base64", "media_type": "image/png"}), "data", base64(png));
        with(json!({"type": "image"}), "source", source)
    }

    fn family(&self) -> Option<&'static str> {
        Some("claude")
    }

    fn tool(&self, name: &str, description: &str, schema: Value) -> Value {
        json!({"name": name, "description": description, "input_schema": schema})
    }

    fn rules(&self, entry: &Object) -> EntryRules {
        let blocks = entry.get("content").objects().unwrap_or_default();
        let rules = EntryRules::by_role(entry);
        EntryRules {
            stays: rules.kind != EntryKind::Instruction && blocks.iter().any(has_to_stay),
            // The API ignores all before a summary of its own.
            is_floor: blocks.iter().any(|block| block.kind() == "compaction"),
            thinks: blocks.first().is_some_and(thinking::is_thinking),
            ..rules
        }
    }

    fn is_partial(&self, request: &Object) -> bool {
        let thread = request.get("thread").object();
        thread.kind() == "continue" || thread.has("previous_message_id")
    }

    fn checks_thinking(&self, request: &Object) -> bool {
        request.get("thinking").get("block_binding").get("prefix_mismatch_behavior").word()
            != "drop_block"
    }

    fn mend(&self, entries: &mut Vec<Cow<str>>, stretch: Stretch) -> u64 {
        thinking::mend(entries, stretch)
    }

    /// A mark may not have a shorter life than one after it.
    fn cache_mark(&self, is_long: bool, _: bool) -> Option<(&'static str, Value, usize)> {
        let mark = json!({"type": "ephemeral"});
        Some((MARK_KEYS[0], if is_long { with(mark, "ttl", "1h") } else { mark }, 4))
    }

    /// A document of plain text is drawn like any other text.
    fn is_attachment(&self, part: &Object) -> bool {
        matches!(part.kind(), "image" | "document")
            && part.get("source").get("type").word() != "text"
    }

    fn outputs<'a>(&self, entry: Json<'a>) -> Vec<Json<'a>> {
        let blocks = entry.get("content").objects().unwrap_or_default();
        blocks.iter().filter(|it| it.kind() == "tool_result").map(|it| it.get("content")).collect()
    }

    fn noted<'a>(&self, input: Cow<'a, str>, note: &str) -> Vec<Cow<'a, str>> {
        vec![thinking::with_text(&input, note).map_or(input, Cow::Owned)]
    }
}

/// Whether a block loads a tool, or is of a kind that is not understood.
fn has_to_stay(block: &Object) -> bool {
    const DRAWN: [&str; 7] = [
        "text",
        "image",
        "document",
        "search_result",
        "thinking",
        "redacted_thinking",
        "container_upload",
    ];
    let is_tools = block.kind().ends_with("tool_use") || block.kind().ends_with("tool_result");
    // Inside a string the quotes would be escaped, so this matches only a whole key or value.
    let loads_tool = block.get("content").raw().contains("\"tool_reference\"");
    if is_tools { loads_tool } else { !DRAWN.contains(&block.kind()) }
}
