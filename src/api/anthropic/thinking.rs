//! The messages after a cut in; the same, within Claude's two rules on thinking, out.
//!
//! Recent models bind a thinking block to all that precedes it, and refuse one whose history has
//! changed. And a tool loop that is still open must start with the block that opened it. Where that
//! block is gone, a line of text after the results closes the loop, so neither rule is broken.

use std::borrow::Cow;

use serde_json::json;

use crate::api::dialect::{CLOSER, Stretch, spliced};
use crate::transcript::json::{Json, Object};

/// A system message has to be followed by a reply, so there an emptied one cannot just go.
const EMPTIED: &str = r#"[{"type":"text","text":"[snap: thinking left out]"}]"#;

/// What becomes of a message depends only on those before it.
pub(super) fn mend(entries: &mut Vec<Cow<str>>, stretch: Stretch) -> u64 {
    // Whether the loop thinks as it came, and whether it opens with thinking as it goes.
    let (mut thinks, mut opens_so) = (stretch.loop_thinks, None);
    let (mut server_waits, mut after_system, mut removed) = (false, false, 0);
    let mut index = 0;
    entries.retain_mut(|entry| {
        index += 1;
        let message = Json::parse(entry).unwrap_or_default().object();
        let (role, content) = (message.word("role"), message.get("content"));
        let blocks = content.objects().unwrap_or_default();
        let follows_system = std::mem::replace(&mut after_system, role == "system");
        let mended = match role {
            "assistant" => {
                let count = blocks.iter().filter(|block| is_thinking(block)).count();
                thinks |= count > 0;
                server_waits = has_running_server_tool(&blocks);
                opens_so
                    .get_or_insert(!stretch.is_unbound && blocks.first().is_some_and(is_thinking));
                if !stretch.is_unbound || count == 0 {
                    return true;
                }
                removed += count as u64;
                let others =
                    content.items().into_iter().zip(&blocks).filter(|(_, it)| !is_thinking(it));
                match others.map(|(block, _)| block.raw()).collect::<Vec<_>>().join(",") {
                    none if none.is_empty() && !follows_system => return false,
                    none if none.is_empty() => Some(spliced(entry, content, EMPTIED)),
                    others => Some(spliced(entry, content, &format!("[{others}]"))),
                }
            }
            "user" if blocks.is_empty() || !blocks.iter().all(|it| it.kind() == "tool_result") => {
                (thinks, opens_so) = (false, None);
                None
            }
            "user" if thinks && !server_waits && index > stretch.sent_from => {
                opens_so.take_if(|opens| !*opens).and_then(|_| with_text(entry, CLOSER))
            }
            _ => None,
        };
        if let Some(mended) = mended {
            *entry = mended.into();
        }
        true
    });
    removed
}

pub(super) fn is_thinking(block: &Object) -> bool {
    matches!(block.kind(), "thinking" | "redacted_thinking")
}

/// While a tool of the provider's own waits for results, the next message may hold nothing else.
fn has_running_server_tool(blocks: &[Object]) -> bool {
    let ending = |ending| blocks.iter().filter(|block| block.kind().ends_with(ending)).count();
    let is_from_code = |block: &Object| block.get("caller").get("tool_id").is_some();
    ending("_tool_use") > ending("_tool_result") || blocks.iter().any(is_from_code)
}

/// A message with one more block of text at its end.
pub(super) fn with_text(message: &str, text: &str) -> Option<String> {
    let content = Json::parse(message).ok()?.get("content");
    let own = format!(r#"{{"type":"text","text":{}}}"#, content.raw());
    let mut blocks: Vec<&str> = content.items().into_iter().map(Json::raw).collect();
    let added = json!({"type": "text", "text": text}).to_string();
    blocks.extend(content.is_string().then_some(&*own).into_iter().chain([&*added]));
    content.is_some().then(|| spliced(message, content, &format!("[{}]", blocks.join(","))))
}
