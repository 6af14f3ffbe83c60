//! The live branch of a file whose records name their parents.

use foldhash::HashMap;

/// What becomes of a record.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Fate {
    Kept,
    /// It is a second copy.
    Repeated,
    /// The user took it back.
    Withdrawn,
}

/// What a record continues.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Parent<'a> {
    /// Nothing: the conversation starts here.
    None,
    /// The record before it in the file.
    Previous,
    Id(&'a str),
}

/// A record's place in the tree.
#[derive(Clone, Copy)]
pub(crate) struct Link<'a> {
    /// Empty if the record has none.
    pub id: &'a str,
    pub parent: Parent<'a>,
    /// Whether the branch can end here, or go on here where a link is broken.
    pub is_message: bool,
}

/// The index of each record's parent. Where the parent is not in the file, it is the message before.
pub(crate) fn parents<'a>(links: impl Iterator<Item = Link<'a>> + Clone) -> Vec<Option<usize>> {
    let ids = links.clone().enumerate().filter(|(_, link)| !link.id.is_empty());
    // Starts as each id's last use. Going down the file, it becomes the nearest earlier one.
    let mut index: HashMap<&str, usize> = ids.map(|(at, link)| (link.id, at)).collect();
    let mut previous = None;
    let parents = links.enumerate().map(|(at, link)| {
        let parent = match link.parent {
            Parent::None => None,
            Parent::Previous => previous,
            Parent::Id(id) => index.get(id).copied().or(previous),
        };
        index.entry(link.id).and_modify(|known| *known = at);
        previous = if link.is_message { Some(at) } else { previous };
        parent
    });
    parents.collect()
}

/// Which records lie on the path up from the last message. A cycle is left at the message before it.
pub(crate) fn live(parents: &[Option<usize>], is_message: impl Fn(usize) -> bool) -> Vec<bool> {
    let mut live = vec![false; parents.len()];
    let message_before = |end: usize| (0..end).rfind(|&at| is_message(at));
    let (mut next, mut earliest) = (message_before(parents.len()), parents.len());
    while let Some(at) = next {
        if std::mem::replace(&mut live[at], true) {
            next = message_before(earliest);
        } else {
            (next, earliest) = (parents[at], earliest.min(at));
        }
    }
    live
}
