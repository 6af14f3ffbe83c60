//! What becomes of the thinking in the messages that are kept.
//!
//! Recent Claude models bind a thinking block to all that precedes it, and refuse one whose history
//! has changed. Every other model, and every other API, wants reasoning back untouched.

use std::borrow::Cow;

use super::cut::Cut;
use super::request::{Request, with_list};
use super::version;
use crate::loss::{LossKind, Losses};
use crate::message::Api;
use crate::model::Model;
use crate::transcript::json::{Json, Object};

/// The first version of each family that binds its thinking (Anthropic, "Preserved thinking", late 2026).
const BINDS_FROM: [(&str, (u8, u8)); 4] =
    [("fable", (5, 1)), ("mythos", (5, 1)), ("opus", (5, 5)), ("sonnet", (5, 5))];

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
        let binds = BINDS_FROM.iter().any(|&(family, from)| version(model, family) >= Some(from));
        let on_mismatch =
            request.fields.get("thinking").get("block_binding").get("prefix_mismatch_behavior");
        if request.api != Api::Anthropic || !binds || on_mismatch.word() == "drop_block" {
            Self::Untouched
        } else if keep {
            Self::KeptSinceCut
        } else {
            Self::Removed
        }
    }

    /// The messages from the cut on. One that held nothing but thinking is `None`.
    pub fn kept_messages<'a>(
        self,
        request: &Request<'a>,
        cut: Cut,
        losses: &mut Losses,
    ) -> Vec<Option<Cow<'a, str>>> {
        let valid_from = match self {
            Self::Untouched => 0,
            Self::Removed => usize::MAX,
            Self::KeptSinceCut => cut.made_at,
        };
        let kept = request.history.iter().enumerate().skip(cut.at);
        kept.map(|(place, &message)| match place < valid_from {
            true => without_thinking(message, losses),
            false => Some(message.raw().into()),
        })
        .collect()
    }
}

/// Whether a message opens with a thinking block.
pub(super) fn opens(message: &Object) -> bool {
    is_thinking(message.get("content").first())
}

fn is_thinking(block: Json) -> bool {
    matches!(block.get("type").word(), "thinking" | "redacted_thinking")
}

fn without_thinking<'a>(message: Json<'a>, losses: &mut Losses) -> Option<Cow<'a, str>> {
    let content = message.get("content");
    let blocks = content.items();
    let others: Vec<_> =
        blocks.iter().filter(|&&block| !is_thinking(block)).map(|block| block.raw()).collect();
    if others.len() == blocks.len() {
        return Some(message.raw().into());
    }
    losses.add(LossKind::Reasoning, (blocks.len() - others.len()) as u64);
    (!others.is_empty()).then(|| with_list(message.raw(), content, &others).into())
}
