//! The messages after a cut in; the same, within Claude's two rules on thinking, out.
//!
//! Recent models bind a thinking block to all that precedes it, and refuse one whose history has
//! changed. And a tool loop that is still open must start with the block that opened it. Where that
//! block is gone, a line of text after the results closes the loop, so neither rule is broken.
//! Every other API wants its reasoning back untouched.

use std::borrow::Cow;

use super::cut::Cut;
use super::request::{Request, with_list};
use crate::api::Api;
use crate::model::Model;
use crate::transcript::json::{Json, Object};
use crate::turn::{LossKind, Losses};

/// Any block but a tool result starts a new user turn.
const CLOSER: &str = r#"{"type":"text","text":"[snap: go on]"}"#;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Thinking {
    Untouched,
    /// All of it goes, since a request does not show which history each block was bound to.
    Removed,
    /// Blocks written since the cut were bound to the compacted history, and stay.
    KeptSinceCut,
}

impl Thinking {
    pub fn of(request: &Request, model: &Model, keep: bool) -> Self {
        let on_mismatch =
            request.fields.get("thinking").get("block_binding").get("prefix_mismatch_behavior");
        let binds = request.api == Api::Anthropic && model.binds_thinking;
        if !binds || on_mismatch.word() == "drop_block" {
            Self::Untouched
        } else if keep {
            Self::KeptSinceCut
        } else {
            Self::Removed
        }
    }

    /// The messages from the cut on. One that held nothing but thinking is `None`. What becomes of
    /// a message depends only on those before it.
    pub fn kept_messages<'a>(
        self,
        request: &Request<'a>,
        cut: Cut,
        losses: &mut Losses,
    ) -> Vec<Option<Cow<'a, str>>> {
        let valid_from = match self {
            Self::Untouched => cut.at,
            Self::Removed => usize::MAX,
            Self::KeptSinceCut => cut.made_at,
        };
        let mut kept = Vec::new();
        // Whether the loop thinks as it came, and whether it opens with thinking as it goes.
        let (mut thinks, mut opens_so) = (false, None);
        let mut server_waits = false;
        for (place, &message) in request.history.iter().enumerate() {
            let (fields, is_kept) = (message.object(), place >= cut.at);
            let blocks = fields.get("content").items();
            let is_reply = fields.word("role") == "assistant";
            if is_reply {
                thinks |= blocks.iter().copied().any(is_thinking);
                server_waits = has_running_server_tool(&blocks);
            } else if !blocks.iter().any(is_result) {
                (thinks, opens_so) = (false, None);
            }
            if !is_kept {
                continue;
            }
            kept.push(if is_reply {
                opens_so.get_or_insert(place >= valid_from && opens(&fields));
                match place < valid_from {
                    true => without_thinking(message, &blocks, losses),
                    false => Some(message.raw().into()),
                }
            } else if thinks && !server_waits && opens_so.take_if(|&mut opens| !opens).is_some() {
                Some(closed(message, &blocks))
            } else {
                Some(message.raw().into())
            });
        }
        kept
    }
}

/// Whether a message opens with a thinking block.
pub(super) fn opens(message: &Object) -> bool {
    is_thinking(message.get("content").first())
}

fn is_thinking(block: Json) -> bool {
    matches!(block.get("type").word(), "thinking" | "redacted_thinking")
}

fn is_result(block: &Json) -> bool {
    block.get("type").word() == "tool_result"
}

/// While a tool of the provider's own waits for results, the next message may hold nothing else.
fn has_running_server_tool(blocks: &[Json]) -> bool {
    let kinds = || blocks.iter().map(|block| block.get("type").word());
    let ending = |ending| kinds().filter(|kind| kind.ends_with(ending)).count();
    let is_from_code = |block: &Json| block.get("caller").get("tool_id").is_some();
    ending("_tool_use") > ending("_tool_result") || blocks.iter().any(is_from_code)
}

fn without_thinking<'a>(
    message: Json<'a>,
    blocks: &[Json],
    losses: &mut Losses,
) -> Option<Cow<'a, str>> {
    let others: Vec<_> =
        blocks.iter().filter(|&&block| !is_thinking(block)).map(|block| block.raw()).collect();
    if others.len() == blocks.len() {
        return Some(message.raw().into());
    }
    losses.add(LossKind::Reasoning, (blocks.len() - others.len()) as u64);
    (!others.is_empty()).then(|| with_list(message.raw(), message.get("content"), &others).into())
}

/// A message of tool results that ends the loop.
fn closed<'a>(message: Json<'a>, blocks: &[Json]) -> Cow<'a, str> {
    if !blocks.iter().all(is_result) {
        return message.raw().into();
    }
    let blocks: Vec<_> = blocks.iter().map(|block| block.raw()).chain([CLOSER]).collect();
    with_list(message.raw(), message.get("content"), &blocks).into()
}
