//! Messages that the user typed while the agent worked. Most come again as a prompt or an
//! attachment; some releases record them only in the queue.

use super::tree::{Node, NodeKind};
use crate::transcript::branch::Fate;
use crate::transcript::json::Json;
use crate::transcript::prompt::is_notice;

/// How many waiting messages a record is compared with, which keeps time linear.
const COMPARED: usize = 32;

/// A typed message that no other record holds.
pub(super) struct Queued<'a> {
    pub content: Json<'a>,
    /// The record at which it left the queue or, if it never did, joined it.
    pub at: usize,
    has_left: bool,
    /// The user took it out of the queue again.
    pub is_withdrawn: bool,
}

/// In the order of the file.
pub(super) fn only_queued<'a>(nodes: &[&Node<'a>], fates: &[Fate]) -> Vec<Queued<'a>> {
    let (mut waiting, mut settled) = (Vec::<Queued>::new(), Vec::new());
    let mut is_dequeued = false;
    for (at, node) in nodes.iter().enumerate().filter(|&(at, _)| fates[at] != Fate::Repeated) {
        // Older releases do not say which message an operation is about.
        let content = node.content;
        let is_meant = |it: &Queued| match content.is_some() {
            true => it.content == content,
            false => !it.has_left,
        };
        match node.kind {
            NodeKind::Queue("enqueue", _) if is_typed(content) => {
                settled.extend((waiting.len() == COMPARED).then(|| waiting.remove(0)));
                waiting.push(Queued { content, at, has_left: false, is_withdrawn: false });
            }
            NodeKind::Queue("dequeue", _) => is_dequeued = true,
            NodeKind::Queue("remove", reason) => {
                for it in waiting.iter_mut().filter(|it| is_meant(it) && !it.has_left) {
                    (it.at, it.has_left) = (at, true);
                    it.is_withdrawn = !matches!(reason, "" | "absorbed_mid_turn");
                }
            }
            NodeKind::Queue("popAll" | "popOne", _) => {
                let popped = waiting.extract_if(.., |it| is_meant(it) && !it.has_left);
                settled.extend(popped.map(|it| Queued { is_withdrawn: true, ..it }));
            }
            NodeKind::MidTurn { is_typed } => deliver(&mut waiting, content, is_typed, |_| true),
            NodeKind::Prompt { .. } | NodeKind::Notice => {
                let is_typed = node.kind != NodeKind::Notice;
                deliver(&mut waiting, content, is_typed, |it| is_dequeued || !it.has_left);
                // A command's caveat comes between the queue and the command.
                is_dequeued = is_dequeued && !is_typed && !is_notice(&content.str());
            }
            _ => {}
        }
    }
    settled.extend(waiting);
    settled.sort_by_key(|it| it.at);
    settled
}

/// The client queues its own notices too, at first as JSON.
fn is_typed(content: Json) -> bool {
    let text = content.str();
    content.is_some() && !is_notice(&text) && !text.starts_with("{\"task_id\"")
}

/// Takes out the waiting messages that a record holds. A typed one can hold several, or one that
/// the client has expanded.
fn deliver(
    waiting: &mut Vec<Queued>,
    content: Json,
    is_typed: bool,
    may_be: impl Fn(&Queued) -> bool,
) {
    if let Some(same) = waiting.iter().rposition(|it| it.content == content && may_be(it)) {
        waiting.remove(same);
    } else if is_typed {
        let is_held = |it: &mut Queued| {
            may_be(it) && it.content.is_string() && content.raw().contains(it.content.word().trim())
        };
        let is_expanded = |it: &Queued| {
            let words = it.content.word();
            may_be(it)
                && (words.is_empty()
                    || words.starts_with(['/', '!'])
                    || words.contains("[Pasted text"))
        };
        if waiting.extract_if(.., is_held).count() == 0
            && let Some(expanded) = waiting.iter().position(is_expanded)
        {
            waiting.remove(expanded);
        }
    }
}
