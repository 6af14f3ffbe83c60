//! Which records of a Claude Code session stand. Its links are often null, missing or stale, so
//! being off the last record's chain proves nothing. A rewind is proven by a later prompt that
//! takes an earlier one's place.

use foldhash::HashMap;

use crate::transcript::branch::{Fate, Parent};
use crate::transcript::json::Json;

pub(super) struct Node<'a> {
    /// Empty if the record has none.
    pub id: &'a str,
    pub parent: Parent<'a>,
    pub kind: NodeKind<'a>,
    pub time: &'a str,
    /// What it says, as the file spells it.
    pub content: Json<'a>,
    /// Which of the user's prompts recent releases count it under, from 1; otherwise 0.
    pub prompt_number: u64,
}

impl<'a> Node<'a> {
    /// What a second copy of it would share.
    fn key(&self) -> &'a str {
        if self.id.is_empty() { self.time } else { self.id }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum NodeKind<'a> {
    /// What the user sent. An approved plan starts afresh without taking anything back.
    Prompt {
        is_plan: bool,
    },
    /// A user record in which the client speaks.
    Notice,
    /// A message that reached the model in mid-turn.
    MidTurn {
        is_typed: bool,
    },
    Reply,
    Results,
    Boundary,
    Summary,
    /// An operation on the queue of mid-turn messages, with the reason for it.
    Queue(&'a str, &'a str),
    /// A title for the conversation that ends at its parent, which may be in another file.
    Title(Json<'a>),
    Other,
}

impl NodeKind<'_> {
    fn is_prompt(self) -> bool {
        matches!(self, Self::Prompt { .. } | Self::MidTurn { is_typed: true })
    }

    /// Whether it shows that its branch was still in use. Results can come in after a rewind.
    fn carries_on(self) -> bool {
        self.is_prompt() || self == Self::Reply
    }

    fn is_compaction(self) -> bool {
        matches!(self, Self::Boundary | Self::Summary)
    }
}

/// The place in the conversation that a record follows, past hooks, notices and bookkeeping.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Slot<'a> {
    Start,
    After(usize),
    /// After a record that is not in the file.
    AfterMissing(&'a str),
    Unknown,
}

#[derive(Default)]
struct Tree<'a> {
    /// The latest record with each key.
    known: HashMap<&'a str, usize>,
    /// The message that stands in for each missing parent.
    stand_ins: HashMap<&'a str, Option<usize>>,
    last_message: Option<usize>,
    /// Each is earlier than its child, so there are no cycles.
    parents: Vec<Option<usize>>,
    places: Vec<Slot<'a>>,
}

impl<'a> Tree<'a> {
    /// The record of which this one is a second copy. Ids alone can collide in a redacted file.
    fn original(&self, nodes: &[&Node<'a>], at: usize) -> Option<usize> {
        let node = nodes[at];
        let key = node.key();
        let first = *self.known.get(key).filter(|_| !key.is_empty())?;
        let (old, same_time) = (nodes[first], nodes[first].time == node.time);
        let is_copy = old.kind == node.kind
            && match old.content == node.content {
                true => same_time || old.parent == node.parent && old.parent != Parent::Id(key),
                // The client clears old output from the copy.
                false => {
                    let is_same_record = !node.id.is_empty()
                        && old.parent == node.parent
                        && old.parent != Parent::Id(key);
                    is_same_record && same_time && node.kind == NodeKind::Results
                }
            };
        is_copy.then_some(first)
    }

    /// The place of this record's children.
    fn place_after(&self, nodes: &[&Node], at: usize) -> Slot<'a> {
        let kind = nodes[at].kind;
        let is_message = kind.carries_on() || matches!(kind, NodeKind::Results | NodeKind::Summary);
        match self.places[at] {
            place @ (Slot::After(_) | Slot::AfterMissing(_)) if !is_message => place,
            _ => Slot::After(at),
        }
    }

    /// `earlier` is the record that its link names, if that came before it.
    fn add(&mut self, nodes: &[&Node<'a>], at: usize, earlier: Option<usize>) {
        let node = nodes[at];
        let (parent, place) = match (node.parent, earlier) {
            (_, Some(parent)) => (earlier, self.place_after(nodes, parent)),
            (Parent::Id(id), None) => {
                (*self.stand_ins.entry(id).or_insert(self.last_message), Slot::AfterMissing(id))
            }
            (Parent::Previous, None) => (self.last_message, Slot::Unknown),
            (Parent::None, None) => (None, Slot::Start),
        };
        // Nothing after a compaction is taken back with what came before it.
        self.parents.push(parent.filter(|_| !node.kind.is_compaction()));
        self.places.push(place);
    }
}

pub(super) fn fates<'a>(nodes: &[&Node<'a>]) -> Vec<Fate> {
    let mut fates = vec![Fate::Kept; nodes.len()];
    let mut tree = Tree::default();
    // The prompt at each place since the last compaction, and before it.
    let (mut prompts, mut compacted) = (HashMap::default(), HashMap::default());
    let mut replaced = Vec::new();
    for (at, node) in nodes.iter().enumerate() {
        let parent = if let Parent::Id(id) = node.parent { tree.known.get(id) } else { None };
        tree.add(nodes, at, parent.copied());
        if let Some(first) = tree.original(nodes, at) {
            fates[at] = Fate::Repeated;
            // What follows a replay links to it, whatever followed the original.
            prompts.remove(&tree.place_after(nodes, first));
            if node.kind.is_prompt() && !node.id.is_empty() && tree.places[first] != Slot::Unknown {
                prompts.entry(tree.places[first]).or_insert(first);
            }
            continue;
        }
        tree.known.insert(node.key(), at);
        let place = tree.places[at];
        match node.kind {
            // The client's own chain passes over a record without an id.
            kind if kind.is_prompt() && (node.id.is_empty() || place == Slot::Unknown) => {}
            NodeKind::Prompt { is_plan: false } => {
                replaced.extend(prompts.insert(place, at).map(|old| (old, at)))
            }
            kind if kind.is_prompt() => _ = prompts.entry(place).or_insert(at),
            NodeKind::Reply => _ = prompts.remove(&place),
            NodeKind::Boundary => compacted = std::mem::take(&mut prompts),
            NodeKind::Summary => {
                // A boundary's link can be stale, so the count of prompts must have gone back too.
                let is_back =
                    |&&old: &&usize| (1..nodes[old].prompt_number).contains(&node.prompt_number);
                replaced.extend(compacted.get(&place).filter(is_back).map(|&old| (old, at)));
                (prompts, compacted) = Default::default();
            }
            _ => {}
        }
        if node.kind.carries_on() || node.kind.is_compaction() {
            tree.last_message = Some(at);
        }
    }
    withdraw(nodes, &tree, &replaced, &mut fates);
    fates
}

/// Withdraws each replaced prompt with all that descends from it.
fn withdraw(nodes: &[&Node], tree: &Tree, replaced: &[(usize, usize)], fates: &mut [Fate]) {
    let mut last_used = vec![0; nodes.len()];
    for at in (0..nodes.len()).rev() {
        if nodes[at].kind.carries_on() && fates[at] == Fate::Kept {
            last_used[at] = last_used[at].max(at);
        }
        if let Some(parent) = tree.parents[at] {
            last_used[parent] = last_used[parent].max(last_used[at]);
        }
    }
    for &(old, new) in replaced {
        // Two terminals on one session take turns in its file, and both branches are real.
        if last_used[old] < new && (tree.places[old] != Slot::Start || restarts(nodes, old, new)) {
            fates[old] = Fate::Withdrawn;
        }
    }
    for at in 0..nodes.len() {
        if fates[at] == Fate::Kept
            && tree.parents[at].is_some_and(|up| fates[up] == Fate::Withdrawn)
        {
            fates[at] = Fate::Withdrawn;
        }
    }
}

/// Whether a second root takes the first prompt back. It does if the client numbers both as the
/// first, or if it is the same words again before any work was done.
fn restarts(nodes: &[&Node], old: usize, new: usize) -> bool {
    let (first, second) = (nodes[old], nodes[new]);
    let is_retyped = || {
        let words = first.content.word();
        !words.is_empty()
            && second.content.word().starts_with(words)
            && !nodes[old + 1..new]
                .iter()
                .any(|it| it.kind.is_prompt() || it.kind == NodeKind::Results)
    };
    first.prompt_number == 1 && second.prompt_number == 1 || is_retyped()
}
