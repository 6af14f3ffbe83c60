//! Qwen Code sessions: Gemini's parts in records that look like Claude Code's.

use foldhash::HashMap;

use crate::transcript::content::ContentPart;
use crate::transcript::events::{Event, Events};
use crate::transcript::history::TurnLog;
use crate::transcript::json::{Json, JsonRecord, Object};
use crate::transcript::outcome::exit_code;
use crate::transcript::records::Records;
use crate::turn::Role;

/// How the result of a question opens. Each answer follows as `**Header**: words`.
const ANSWERS: &str = "User has provided the following answers:";

pub(super) fn read<'a>(source: Records<'_, 'a>, history: &mut TurnLog<'a>) {
    let is_aside = |record: &JsonRecord| record.top.get("isSidechain").is_true();
    let is_subagent = source.records().flatten().all(|record| is_aside(&record));
    let mut live: Vec<JsonRecord> = Vec::new();
    let mut places = HashMap::default();
    for record in source.records() {
        let record = match record {
            Ok(record) if is_aside(&record) && !is_subagent => continue,
            Ok(record) => record,
            Err(place) => {
                history.read(|out| out.damaged.push(place));
                continue;
            }
        };
        // A rewind is a record of its own, whose parent is the last one that stands.
        if record.top.word("subtype") == "rewind" {
            let parent = record.top.get("parentUuid");
            let kept = if parent.is_null() { Some(0) } else { places.get(parent.word()).copied() };
            let gone = live.split_off(kept.unwrap_or(usize::MAX).min(live.len()));
            history.rewound(gone.iter().filter(|record| is_typed(&record.top)).count());
        }
        places.insert(record.top.word("uuid"), live.len() + 1);
        live.push(record);
    }
    let mut expands = false;
    for record in &live {
        history.read(|out| events(record, &mut expands, out));
    }
}

fn is_typed(record: &Object) -> bool {
    record.kind() == "user"
        && matches!(record.word("subtype"), "" | "mid_turn_user_message" | "realtime_message")
        && matches!(record.word("provenance"), "" | "real_user")
}

/// `expands` says that the next prompt is what a slash command stood for.
fn events<'a>(JsonRecord { top, body }: &JsonRecord<'a>, expands: &mut bool, out: &mut Events<'a>) {
    out.facts.id.note(top.get("sessionId"));
    out.facts.cwd.note(top.get("cwd"));
    out.facts.time.note(top.get("timestamp"));
    if top.get("isSidechain").is_true() {
        out.facts.agent.note(top.get("agentId"));
    }
    let (parts, payload) = (body.get("parts"), || top.get("systemPayload").object());
    match (top.kind(), top.word("subtype")) {
        ("user", _) if std::mem::take(expands) || !is_typed(top) => out.injected(parts),
        ("user", _) => prompt(parts, &payload().get("displayText").str(), out),
        ("assistant", _) => {
            *expands = false;
            out.facts.model.note(top.get("model"));
            out.facts.window.note(top.get("contextWindowSize"));
            out.message(Role::Assistant, parts);
            let usage = top.get("usageMetadata").object();
            let tokens = |key| usage.get(key).count();
            out.usage("", tokens("promptTokenCount"), tokens("candidatesTokenCount"));
        }
        ("tool_result", _) => results(parts, top.get("toolCallResult").get("status").word(), out),
        ("system", "slash_command") if payload().word("phase") == "invocation" => {
            *expands = payload().get("sentToModel").is_true();
            out.message(Role::Command, payload().get("rawCommand"));
        }
        ("system", "chat_compression") => compaction(&payload(), out),
        ("system", "custom_title") => out.facts.name.note(payload().get("customTitle")),
        ("system", _) => out.message(Role::Context, parts),
        (kind, _) => out.unknown(kind),
    }
}

/// `typed` is what the screen showed, where the record has it. The parts are what the model was sent.
fn prompt<'a>(parts: Json<'a>, typed: &str, out: &mut Events<'a>) {
    let is_added = |part: &ContentPart| match part {
        ContentPart::Text(text) => !typed.is_empty() || text.trim_start().starts_with("<qwen:"),
        _ => false,
    };
    let (mut added, mut own): (Vec<_>, Vec<_>) = out.parts(parts).into_iter().partition(is_added);
    if !typed.is_empty() {
        own.insert(0, ContentPart::Text(typed.to_owned()));
        // One that is sent in mid-turn gets a label in brackets.
        let repeats = |text: &str| {
            let label = text.trim().strip_suffix(typed.trim());
            label.is_some_and(|label| label.is_empty() || label.ends_with("]: "))
        };
        added.retain(|part| !matches!(part, ContentPart::Text(text) if repeats(text)));
    }
    out.prompt_parts(own, Role::User);
    out.prompt_parts(added, Role::Context);
}

fn results<'a>(parts: Json<'a>, status: &str, out: &mut Events<'a>) {
    for part in parts.items() {
        let tool = part.get("functionResponse").get("name").word();
        out.message(Role::Context, part);
        let Some(Event::Result { text, failed, .. }) = out.list.last_mut() else { continue };
        // A command that ran is a success whatever its status, which follows its output.
        let code = || text.lines().rev().take(5).find_map(exit_code);
        let exited = tool == "run_shell_command" && code().is_some_and(|code| code != 0);
        *failed = Some(*failed == Some(true) || exited || matches!(status, "error" | "cancelled"));
        if let Some(answers) = text.strip_prefix(ANSWERS).filter(|_| tool == "ask_user_question") {
            let words = answers.trim().lines().map(|line| {
                line.strip_prefix("**").and_then(|it| it.split_once("**: ")).map_or(line, |it| it.1)
            });
            let words = words.collect::<Vec<_>>().join("\n");
            out.say(Role::Answer, words);
        }
    }
}

/// The new context is the client's preamble, a summary, and messages that the history already has.
fn compaction<'a>(payload: &Object<'a>, out: &mut Events<'a>) {
    out.list.push(Event::Compaction);
    let context = payload.get("compressedHistory").items();
    let summary = context.iter().find(|message| message.raw().contains("<state_snapshot>"));
    let first = context.get(payload.get("contextPrefixLength").count() as usize);
    if let Some(summary) = summary.or(first)
        && payload.get("summaryPrefixLength").integer() != Some(0)
    {
        let text = out.output(summary.get("parts"));
        out.summary(text);
    }
}
