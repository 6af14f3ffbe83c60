//! The images and files that the user attached before a cut. No frame or lookup can stand for
//! them, so they follow the frames as they came, as far as the route has room.

use serde_json::Value;

use super::cache::BREAKPOINT_KEYS;
use super::cut::Cut;
use super::request::Request;
use crate::model::Model;
use crate::transcript::json::Json;

/// Above 20 images Anthropic refuses a large one. The other four are left to later messages.
const MOST_IMAGES: usize = 16;
/// The share of a route's limits that frames leave free.
const FREE_SHARE: u64 = 10;

const KINDS: [&str; 6] = ["image", "document", "image_url", "file", "input_image", "input_file"];
const GEMINI_KEYS: [&str; 4] = ["inlineData", "inline_data", "fileData", "file_data"];

/// A label and a block for each of the newest attachments that fit, in the order in which they came.
/// `turns_after` has, for each message, the number of turns up to its end.
pub(super) fn blocks(
    request: &Request,
    cut: Cut,
    turns_after: &[usize],
    frames: usize,
    model: &Model,
) -> Vec<[Value; 2]> {
    let messages = request.history[..cut.at].iter().map(|message| message.object());
    let from_user = messages.zip(turns_after).filter(|(message, _)| message.word("role") == "user");
    let attached = from_user.rev().flat_map(|(message, turn)| {
        let blocks = message.get("content").or(message.get("parts")).items();
        blocks.into_iter().rev().filter(is_attachment).map(move |block| (turn, block))
    });
    let mut room = model.limits.request_bytes / FREE_SHARE;
    let mut carried: Vec<[Value; 2]> = Vec::new();
    let most = MOST_IMAGES.min(model.limits.images as usize).saturating_sub(frames);
    for (turn, raw) in attached {
        let Some(left) = room.checked_sub(raw.raw().len() as u64) else { continue };
        let Ok(Value::Object(mut block)) = serde_json::from_str(raw.raw()) else { continue };
        // The caller's breakpoints move on as the conversation grows.
        block.retain(|key, _| !BREAKPOINT_KEYS.contains(&key.as_str()));
        let block = Value::Object(block);
        if carried.len() < most && carried.iter().all(|[_, newer]| *newer != block) {
            let label = format!("[snap: attached by the user in turn {turn}]");
            carried.push([request.api.dialect().text(&label), block]);
            room = left;
        }
    }
    carried.reverse();
    carried
}

/// A document of plain text is drawn like any other text.
fn is_attachment(block: &Json) -> bool {
    let block = block.object();
    KINDS.contains(&block.kind()) && block.get("source").get("type").word() != "text"
        || GEMINI_KEYS.iter().any(|key| block.has(key))
}
