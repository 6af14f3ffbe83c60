//! Claude Code: session files, whose records form a tree, and `stream-json` output, which is the
//! same records in a row.

use foldhash::HashSet;

use crate::transcript::Role;
use crate::transcript::branch::{self, Link, Parent};
use crate::transcript::content::Part;
use crate::transcript::events::{Event, Events};
use crate::transcript::history::History;
use crate::transcript::json::{Json, Object, Record};
use crate::transcript::records::Source;

/// Records that hold nothing of the conversation.
const BOOKKEEPING: [&str; 24] = [
    "progress",
    "file-history-snapshot",
    "queue-operation",
    "last-prompt",
    "permission-mode",
    "mode",
    "pr-link",
    "tag",
    "agent-name",
    "agent-color",
    "agent-setting",
    "attribution-snapshot",
    "worktree-state",
    "content-replacement",
    "task-summary",
    "bridge-session",
    "result",
    "rate_limit_event",
    "tool_progress",
    "stream_event",
    "tool_use_summary",
    "auth_status",
    "control_request",
    "control_response",
];

struct Node<'a> {
    link: Link<'a>,
    kind: Kind<'a>,
    time: &'a str,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind<'a> {
    /// One block of the reply with this id.
    Reply(&'a str),
    Results,
    Prompt,
    /// A title for the conversation that ends at its parent, which may be in another file.
    Title(Json<'a>),
    Other,
    /// A subagent's record in its parent's file.
    Aside,
}

pub(super) fn read<'a>(source: Source<'_, 'a>, history: &mut History<'a>) {
    let is_message = |record: &Record| matches!(record.top.kind(), "user" | "assistant");
    let mut messages = source.records().flatten().filter(is_message);
    let is_subagent = messages.all(|record| record.top.get("isSidechain").is_true());
    let pieces: Vec<_> = source.read(|record, out| node(&record, is_subagent, out)).collect();
    let nodes: Vec<_> =
        pieces.iter().flat_map(|piece| &piece.records).map(|(node, _)| node).collect();
    let parents = branch::parents(nodes.iter().map(|node| node.link));
    for (node, parent) in nodes.iter().zip(&parents) {
        if let (Kind::Title(title), Some(parent)) = (node.kind, *parent)
            && node.link.parent == Parent::Id(nodes[parent].link.id)
        {
            history.facts.title.note(title);
        }
    }
    let live = live_records(&nodes, parents);
    history.read_some(pieces, |index, _| live[index]);
}

/// The chain of parents, and the records that parallel calls leave hanging beside it.
fn live_records(nodes: &[&Node], parents: Vec<Option<usize>>) -> Vec<bool> {
    let chain = branch::live(&parents, |at| nodes[at].link.is_message);
    let on_chain = nodes.iter().zip(&chain).filter(|(_, live)| **live);
    let replies: HashSet<_> = on_chain
        .filter_map(|(node, _)| if let Kind::Reply(id) = node.kind { Some(id) } else { None })
        .collect();
    let leaf = nodes.iter().rposition(|node| node.link.is_message).unwrap_or(0);

    let mut reached = chain.clone();
    let mut seen = HashSet::default();
    let live = nodes.iter().enumerate().map(|(at, node)| {
        let parent = parents[at].filter(|&parent| reached[parent]);
        reached[at] |= parent.is_some()
            && match node.kind {
                Kind::Reply(id) => !id.is_empty() && replies.contains(id),
                Kind::Results | Kind::Other => true,
                Kind::Prompt | Kind::Title(_) | Kind::Aside => false,
            };
        // A queued prompt that hangs from the middle of the chain is one that was taken back.
        let is_abandoned = node.kind == Kind::Other
            && !chain[at]
            && at < leaf
            && parent.is_some_and(|parent| chain[parent]);
        // Resuming a session can write its records again.
        let is_new = node.link.id.is_empty() || node.time.is_empty();
        reached[at] && !is_abandoned && (is_new || seen.insert((&node.link.id, &node.time)))
    });
    live.collect()
}

fn node<'a>(record: &Record<'a>, is_subagent: bool, out: &mut Events<'a>) -> Node<'a> {
    let top = &record.top;
    let is_aside = top.get("isSidechain").is_true() && !is_subagent;
    let kind = match is_aside || top.get("parent_tool_use_id").is_some() {
        true => Kind::Aside,
        false => {
            note_session(top, is_subagent, out);
            events(record, out)
        }
    };
    let restarts =
        top.word("subtype") == "compact_boundary" || top.get("isCompactSummary").is_true();
    let parent =
        match top.get("parentUuid").or(top.get("logicalParentUuid")).or(top.get("leafUuid")) {
            id if id.is_string() => Parent::Id(id.word()),
            _ if restarts || !top.has("parentUuid") => Parent::Previous,
            _ => Parent::None,
        };
    let is_message =
        kind != Kind::Aside && (restarts || matches!(top.kind(), "user" | "assistant"));
    Node {
        link: Link { id: top.word("uuid"), parent, is_message },
        kind,
        time: top.word("timestamp"),
    }
}

fn note_session<'a>(top: &Object<'a>, is_subagent: bool, out: &mut Events<'a>) {
    let id = top.get("sessionId").or(top.get("session_id"));
    out.facts.id.note(id);
    if is_subagent && top.get("isSidechain").is_true() {
        out.facts.agent.note(top.get("agentId").or(id));
    }
    out.facts.cwd.note(top.get("cwd"));
    out.facts.time.note(top.get("timestamp"));
}

fn events<'a>(Record { top, body }: &Record<'a>, out: &mut Events<'a>) -> Kind<'a> {
    match top.kind() {
        "user" => return user(top, body, out),
        "assistant" => {
            reply(top, body, out);
            return Kind::Reply(body.word("id"));
        }
        "system" => match top.word("subtype") {
            "compact_boundary" => out.list.push(Event::Compaction),
            "init" => out.facts.model.note(top.get("model")),
            _ => {}
        },
        "attachment" => {
            let attachment = top.get("attachment").object();
            let is_typed = matches!(attachment.word("commandMode"), "prompt" | "");
            match attachment.kind() {
                "queued_command" if is_typed && is_human(&attachment) => {
                    out.prompt(attachment.get("prompt"));
                }
                "queued_command" => out.injected(attachment.get("prompt")),
                _ => {}
            }
        }
        "custom-title" => out.facts.name.note(top.get("customTitle")),
        "ai-title" => out.facts.title.note(top.get("aiTitle")),
        "summary" => return Kind::Title(top.get("summary")),
        kind if BOOKKEEPING.contains(&kind) => {}
        kind => out.unknown(kind),
    }
    Kind::Other
}

fn is_human(record: &Object) -> bool {
    let origin = record.get("origin").get("kind").word();
    let is_flagged = record.get("isMeta").is_true() || record.get("isSynthetic").is_true();
    !is_flagged && matches!(origin, "" | "human" | "user")
}

fn user<'a>(top: &Object<'a>, message: &Object<'a>, out: &mut Events<'a>) -> Kind<'a> {
    if top.get("isCompactSummary").is_true() {
        out.list.push(Event::Compaction);
        let text = out.output(message.get("content"));
        out.summary(text);
        return Kind::Prompt;
    }
    let parts = out.parts(message.get("content"));
    let has_results = parts.iter().any(|part| matches!(part, Part::Result { .. }));
    let role = match is_human(top) {
        // Words beside a result are a note that the user added when they allowed the call.
        true if has_results => Role::Answer,
        true => Role::User,
        false => Role::Context,
    };
    out.prompt_parts(parts, role);
    match role {
        _ if has_results => Kind::Results,
        Role::User => Kind::Prompt,
        _ => Kind::Other,
    }
}

fn reply<'a>(top: &Object<'a>, message: &Object<'a>, out: &mut Events<'a>) {
    if message.word("model") == "<synthetic>" {
        let notice = out.output(message.get("content"));
        if notice != "No response requested." {
            out.say(Role::Context, notice);
        }
        return;
    }
    out.facts.model.note(message.get("model"));
    out.message(Role::Assistant, message.get("content"));
    let usage = message.get("usage").object();
    let prompt = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    // A stream gives the reply's size before it is known.
    let output = if top.has("session_id") { 0 } else { usage.get("output_tokens").count() };
    out.usage(message.word("id"), prompt.iter().map(|key| usage.get(key).count()).sum(), output);
}
