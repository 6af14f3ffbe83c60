//! A request in; which conversation it is of, as far as its history tells, out. Only its ends are parsed.

use super::body::{self, List};
use super::entries::{Entries, digest};
use crate::api::{Api, EntryKind};

/// The digests of the inputs before the first reply. Where a greeting or a system message opens
/// the conversation, there are none, and the replies up to the first input stand in with that input.
pub(super) fn opening(body: &str, api: Api) -> Vec<[u8; 16]> {
    let (mut digests, mut has_reply, mut has_input) = (Vec::new(), false, false);
    for entry in body::first_entries(body) {
        match api.dialect().rules(&entry.object()).kind {
            EntryKind::Reply if has_input => break,
            EntryKind::Reply => has_reply = true,
            EntryKind::Input => has_input = true,
            EntryKind::Instruction | EntryKind::Sealed => continue,
        }
        digests.push(digest(entry));
        if has_reply && has_input {
            break;
        }
    }
    if has_input { digests } else { Vec::new() }
}

/// Whether `body` repeats the history that is `known`, or is the request after it. What follows the
/// last known reply may differ, since some clients write there for one request only.
pub(super) fn continues(body: &str, api: Api, list: &List, known: &Entries) -> bool {
    let (same, mut others) = list.beyond(body);
    let last_reply = known.all.iter().rposition(|it| it.rules.kind == EntryKind::Reply);
    let mut settled = known.all[..last_reply.map_or(0, |at| at + 1)].iter().enumerate().skip(same);
    let is_alike = settled.all(|(at, ours)| {
        others.next().is_some_and(|entry| at < known.start || digest(entry) == ours.digest)
    });
    let kinds = others.map(|entry| api.dialect().rules(&entry.object()).kind);
    let mut after_next_reply = (kinds.skip_while(|&kind| kind != EntryKind::Reply))
        .skip_while(|&kind| kind != EntryKind::Input);
    is_alike && after_next_reply.all(|kind| kind != EntryKind::Reply)
}
