//! pi and oh-my-pi sessions: a plain list in version 1, a tree of entries since.

use foldhash::HashSet;

use crate::transcript::branch::{self, Fate, Link, Parent};
use crate::transcript::events::{Event, Events};
use crate::transcript::history::TurnLog;
use crate::transcript::json::{Json, JsonRecord, Object};
use crate::transcript::records::Records;
use crate::turn::{Role, Turn};

const BOOKKEEPING: [&str; 10] = [
    "usage",
    // It changes what the model is sent, and leaves the history as it was.
    "context_edit",
    "model_change",
    "thinking_level_change",
    "custom",
    "label",
    "session_init",
    "mode_change",
    "service_tier_change",
    "ttsr_injection",
];

struct PiEntry<'a> {
    link: Link<'a>,
    time: &'a str,
    is_prompt: bool,
    /// On a compaction: the id or the index of the first entry that it kept.
    first_kept: Option<Json<'a>>,
}

pub(super) fn read<'a>(source: Records<'_, 'a>, history: &mut TurnLog<'a>) {
    let pieces: Vec<_> = source.read(entry).collect();
    let entries = || pieces.iter().flat_map(|piece| &piece.records).map(|(entry, _)| entry);
    let fates = fates(&entries().collect::<Vec<_>>());
    let compactions = entries().enumerate().filter(|&(at, _)| fates[at] == Fate::Kept);
    let last = compactions.filter_map(|(at, entry)| Some((at, entry.first_kept?))).last();
    let context = last.map(|(at, kept)| {
        let by_id = || entries().position(|entry| kept.is_string() && entry.link.id == kept.word());
        let by_index = kept.integer().and_then(|index| usize::try_from(index).ok());
        by_id().or(by_index).map_or(at, |kept| kept.min(at))
    });
    let mut context_start = 0;
    history.read_fated(pieces, |at, history| {
        if Some(at) == context {
            context_start = history.turns.len();
        }
        fates[at]
    });
    history.context_start = context_start;
}

/// pi moves to another branch only at the user's command, so a prompt off the path to the last
/// entry was taken back, with all that descends from it.
fn fates(entries: &[&PiEntry]) -> Vec<Fate> {
    let mut seen = HashSet::default();
    let mut fates = vec![Fate::Repeated; entries.len()];
    let is_first = |&at: &usize| {
        let PiEntry { link, time, .. } = entries[at];
        let parent = if let Parent::Id(id) = link.parent { id } else { "" };
        link.id.is_empty() || link.id == parent || seen.insert((link.id, parent, *time))
    };
    let firsts: Vec<usize> = (0..entries.len()).filter(is_first).collect();
    // Only a conversation whose very first entry is a prompt can be rewound to a new root.
    let root = entries.iter().find(|entry| entry.link.parent == Parent::None);
    let has_one_root = root.is_some_and(|root| !root.is_prompt);
    let parents = branch::parents(firsts.iter().map(|&at| match entries[at].link {
        link if link.parent == Parent::None && has_one_root => {
            Link { parent: Parent::Previous, ..link }
        }
        link => link,
    }));
    let live = branch::live(&parents, |index| entries[firsts[index]].link.is_message);
    for (index, &at) in firsts.iter().enumerate() {
        let entry = entries[at];
        let follows_withdrawn =
            parents[index].is_some_and(|up| fates[firsts[up]] == Fate::Withdrawn);
        // The path passes over an entry without an id.
        let is_left = follows_withdrawn || entry.is_prompt && !entry.link.id.is_empty();
        fates[at] = if is_left && !live[index] { Fate::Withdrawn } else { Fate::Kept };
    }
    fates
}

fn entry<'a>(JsonRecord { top, body }: JsonRecord<'a>, out: &mut Events<'a>) -> PiEntry<'a> {
    out.facts.time.note(top.get("timestamp"));
    let (mut first_kept, mut is_prompt) = (None, false);
    match top.kind() {
        "session" => {
            out.facts.id.note(top.get("id"));
            out.facts.cwd.note(top.get("cwd"));
            out.facts.title.note(top.get("title"));
        }
        "message" => is_prompt = out.adds_prompt(|out| message(&body, out)),
        "compaction" | "branch_summary" => {
            let kept = top.get("firstKeptEntryId").or(top.get("firstKeptEntryIndex"));
            first_kept = (top.kind() == "compaction").then_some(kept);
            let text = out.text(top.get("summary"));
            out.summary(text);
        }
        "custom_message" => out.injected(top.get("content")),
        "session_info" => out.facts.name.note(top.get("name")),
        "title" | "title_change" => out.facts.title.note(top.get("title")),
        kind if BOOKKEEPING.contains(&kind) => {}
        kind => out.unknown(kind),
    }
    let parent = match top.get("parentId") {
        id if id.is_string() => Parent::Id(id.word()),
        id if id.is_null() => Parent::None,
        _ => Parent::Previous,
    };
    let is_message = top.has("parentId") || top.kind() == "message" || top.has("summary");
    let link = Link { id: top.word("id"), parent, is_message };
    PiEntry { link, time: top.word("timestamp"), is_prompt, first_kept }
}

fn message<'a>(message: &Object<'a>, out: &mut Events<'a>) {
    let content = message.get("content");
    match message.word("role") {
        "user" if message.get("synthetic").is_true() => out.injected(content),
        "user" => out.prompt(content),
        "assistant" => reply(message, out),
        "toolResult" => {
            let text = out.output(content);
            out.result(message.word("toolCallId"), text, Some(message.get("isError").is_true()));
        }
        "bashExecution" => {
            out.say(Role::Command, format!("!{}", message.get("command").str()));
            let failed = message.get("exitCode").integer().is_some_and(|code| code != 0)
                || message.get("cancelled").is_true();
            let output = out.text(message.get("output"));
            out.list.push(Event::Turn(Turn::result("bash", None, failed, output)));
        }
        "custom" | "hookMessage" | "developer" | "system" => out.injected(content),
        "compactionSummary" | "branchSummary" => {
            let text = out.text(message.get("summary"));
            out.summary(text);
        }
        role => out.unknown(role),
    }
}

fn reply<'a>(message: &Object<'a>, out: &mut Events<'a>) {
    out.facts.model.note(message.get("model"));
    out.message(Role::Assistant, message.get("content"));
    let usage = message.get("usage").object();
    let prompt = ["input", "cacheRead", "cacheWrite"].iter().map(|key| usage.get(key).count());
    out.usage("", prompt.sum(), usage.get("output").count());
    out.say(Role::Context, message.get("errorMessage").str());
}
