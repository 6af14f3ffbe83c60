//! Claude Code: session files, whose records form a tree, and `stream-json` output, which is the
//! same records in a row.

mod queue;
mod skipped;
mod tree;

use foldhash::HashSet;

use crate::transcript::branch::{Fate, Parent};
use crate::transcript::content::ContentPart;
use crate::transcript::events::{Event, Events};
use crate::transcript::history::TurnLog;
use crate::transcript::json::{JsonRecord, Object};
use crate::transcript::records::Records;
use crate::turn::Role;
use tree::{Node, NodeKind};

const PLAN_OPENING: &str = "Implement the following plan:";

pub(super) fn read<'a>(source: Records<'_, 'a>, history: &mut TurnLog<'a>) {
    let is_message = |record: &JsonRecord| matches!(record.top.kind(), "user" | "assistant");
    let mut messages = source.records().flatten().filter(is_message);
    let is_subagent = messages.all(|record| record.top.get("isSidechain").is_true());
    let pieces: Vec<_> = source.read(|record, out| node(&record, is_subagent, out)).collect();
    let nodes: Vec<_> =
        pieces.iter().flat_map(|piece| &piece.records).map(|(node, _)| node).collect();
    note_titles(&nodes, history);
    let fates = tree::fates(&nodes);
    let mut queued = queue::only_queued(&nodes, &fates).into_iter().peekable();
    history.read_fated(pieces, |at, history| {
        while let Some(message) = queued.next_if(|message| message.at == at) {
            match message.is_withdrawn || fates[at] == Fate::Withdrawn {
                true => history.rewound(1),
                false => history.read(|out| out.prompt(message.content)),
            }
        }
        fates[at]
    });
}

fn note_titles<'a>(nodes: &[&Node<'a>], history: &mut TurnLog<'a>) {
    let mut ids = None;
    for node in nodes {
        if let (NodeKind::Title(title), Parent::Id(leaf)) = (node.kind, node.parent)
            && ids
                .get_or_insert_with(|| HashSet::from_iter(nodes.iter().map(|it| it.id)))
                .contains(leaf)
        {
            history.facts.title.note(title);
        }
    }
}

fn node<'a>(record: &JsonRecord<'a>, is_subagent: bool, out: &mut Events<'a>) -> Node<'a> {
    let top = &record.top;
    let attachment = top.get("attachment").object();
    // The parent saw only a subagent's report.
    let is_aside = top.get("isSidechain").is_true() && !is_subagent;
    let kind = match is_aside || top.get("parent_tool_use_id").is_some() {
        true => NodeKind::Other,
        false => {
            note_session(top, is_subagent, out);
            events(record, &attachment, out)
        }
    };
    let parent =
        match top.get("parentUuid").or(top.get("logicalParentUuid")).or(top.get("leafUuid")) {
            id if !id.word().is_empty() => Parent::Id(id.word()),
            _ if top.has("parentUuid") => Parent::None,
            _ => Parent::Previous,
        };
    Node {
        id: top.word("uuid"),
        parent,
        kind,
        time: top.word("timestamp"),
        content: record
            .body
            .get("content")
            .or(attachment.get("prompt"))
            .or(top.get("content"))
            .or(top.get("attachment")),
        prompt_number: top.get("turnPosition").get("promptIndex").count(),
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

fn events<'a>(
    JsonRecord { top, body }: &JsonRecord<'a>,
    attachment: &Object<'a>,
    out: &mut Events<'a>,
) -> NodeKind<'a> {
    match top.kind() {
        "user" => return user(top, body, out),
        "assistant" => {
            reply(top, body, out);
            return NodeKind::Reply;
        }
        "system" => match top.word("subtype") {
            "compact_boundary" => {
                out.list.push(Event::Compaction);
                return NodeKind::Boundary;
            }
            "init" => out.facts.model.note(top.get("model")),
            "local_command" => {
                out.injected(top.get("content"));
                // It is never a rewind, but it can come from the queue.
                return NodeKind::Notice;
            }
            // The rest are notices for the screen, which the model never sees.
            _ => {}
        },
        "attachment" => return attached(top, attachment, out),
        "queue-operation" => return NodeKind::Queue(top.word("operation"), top.word("reason")),
        "custom-title" => out.facts.name.note(top.get("customTitle")),
        "ai-title" => out.facts.title.note(top.get("aiTitle")),
        "summary" => return NodeKind::Title(top.get("summary")),
        kind if skipped::is_record(kind) => {}
        kind => out.unknown(kind),
    }
    NodeKind::Other
}

/// What the client added for the model. Each release has new kinds, so all are kept that are not
/// known to be needless.
fn attached<'a>(top: &Object<'a>, attachment: &Object<'a>, out: &mut Events<'a>) -> NodeKind<'a> {
    match attachment.kind() {
        "queued_command" => {
            let is_prompt = matches!(attachment.word("commandMode"), "prompt" | "");
            let is_human = is_prompt && is_human(attachment);
            let parts = out.parts(attachment.get("prompt"));
            let is_typed = out.adds_prompt(|out| {
                out.prompt_parts(parts, if is_human { Role::User } else { Role::Context });
            });
            return NodeKind::MidTurn { is_typed };
        }
        "hook_success" | "hook_additional_context" => {
            out.message(Role::Context, attachment.get("content"));
        }
        "model" => out.facts.selected_model.note(attachment.get("identity").get("modelId")),
        kind if skipped::is_attachment(kind) => {}
        _ => {
            let fields = out.call_turn("", top.get("attachment"));
            out.say(Role::Context, fields.text);
        }
    }
    NodeKind::Other
}

fn is_human(record: &Object) -> bool {
    let flags = ["isMeta", "isSynthetic", "hookText", "isVisibleInTranscriptOnly"];
    let is_plan = record.has("planContent");
    !flags.iter().any(|flag| record.get(flag).is_true())
        && (is_plan || record.word("promptSource") != "system")
        && (is_plan || matches!(record.get("origin").get("kind").word(), "" | "human" | "user"))
}

fn user<'a>(top: &Object<'a>, message: &Object<'a>, out: &mut Events<'a>) -> NodeKind<'a> {
    let content = message.get("content");
    if top.get("isCompactSummary").is_true() {
        out.list.push(Event::Compaction);
        let text = out.output(content);
        out.summary(text);
        return NodeKind::Summary;
    }
    let parts = out.parts(content);
    let has_results = parts.iter().any(|part| matches!(part, ContentPart::Result { .. }));
    let is_plan = parts
        .iter()
        .any(|it| matches!(it, ContentPart::Text(text) if text.starts_with(PLAN_OPENING)));
    let is_prompt = out.adds_prompt(|out| match is_human(top) {
        // Words beside a result are a note that the user added when they allowed the call.
        true if has_results => out.prompt_parts(parts, Role::Answer),
        true if top.word("promptSource") == "typed" => out.typed(parts),
        true => out.prompt_parts(parts, Role::User),
        false => out.prompt_parts(parts, Role::Context),
    });
    match is_prompt {
        _ if has_results => NodeKind::Results,
        true => NodeKind::Prompt { is_plan },
        false => NodeKind::Notice,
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
    out.facts.reply.note(message.get("id"));
    out.message(Role::Assistant, message.get("content"));
    let usage = message.get("usage").object();
    let prompt = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"];
    // A stream gives the reply's size before it is known.
    let output = if top.has("session_id") { 0 } else { usage.get("output_tokens").count() };
    out.usage(message.word("id"), prompt.iter().map(|key| usage.get(key).count()).sum(), output);
}
