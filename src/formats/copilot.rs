//! GitHub Copilot CLI's `events.jsonl`: typed events in a row. A rewind shortens the file itself.

use foldhash::HashMap;

use crate::api::read::media;
use crate::transcript::content::ContentPart;
use crate::transcript::events::{Event, Events};
use crate::transcript::history::TurnLog;
use crate::transcript::json::{Json, Object};
use crate::transcript::records::Records;
use crate::turn::{Role, ToolKind, job};

/// Events, and families of them, that hold nothing of the conversation or only repeat it.
const BOOKKEEPING: [&str; 8] = [
    "session.",
    "assistant.turn_",
    "subagent.",
    "hook.",
    "permission.",
    "external_tool.",
    "tool_search.",
    "model.",
];
/// How the result of a question opens.
const ANSWERS: [&str; 2] = ["User selected: ", "User responded: "];

/// The tool of each call so far, by the call's id.
type Calls<'a> = HashMap<&'a str, &'a str>;

pub(super) fn read<'a>(source: Records<'_, 'a>, history: &mut TurnLog<'a>) {
    let mut calls = Calls::default();
    for record in source.records() {
        history.read(|out| match record {
            Ok(record) => event(&record.top, &mut calls, out),
            Err(place) => out.damaged.push(place),
        });
    }
}

fn event<'a>(event: &Object<'a>, calls: &mut Calls<'a>, out: &mut Events<'a>) {
    let data = event.get("data").object();
    let is_subagents = event.get("agentId").or(data.get("parentToolCallId")).is_some();
    if is_subagents || event.get("ephemeral").is_true() {
        return;
    }
    out.facts.time.note(event.get("timestamp"));
    match event.kind() {
        "session.start" | "session.resume" => {
            out.facts.id.note(data.get("sessionId"));
            out.facts.cwd.note(data.get("context").get("cwd"));
            out.facts.model.note(data.get("selectedModel"));
        }
        "session.model_change" => out.facts.model.note(data.get("newModel")),
        "session.context_cleared" => out.list.push(Event::Compaction),
        "session.compaction_complete" if data.get("success").is_true() => {
            out.list.push(Event::Compaction);
            let text = out.text(data.get("summaryContent"));
            out.summary(text);
        }
        "session.handoff" => out.message(Role::Summary, data.get("summary")),
        "session.error" => out.message(Role::Context, data.get("message")),
        "abort" => out.say(Role::Context, format!("[aborted: {}]", data.get("reason").str())),
        "system.message" | "system.notification" | "skill.invoked" => {
            out.message(Role::Context, data.get("content"));
        }
        "user.message" => prompt(&data, out),
        "tool.user_requested" => {
            out.say(Role::Command, format!("!{}", data.get("arguments").get("command").str()));
        }
        "permission.completed" => out.message(Role::Answer, data.get("result").get("feedback")),
        "assistant.reasoning" => out.reasoning(data.get("content")),
        "assistant.message" => {
            out.facts.model.note(data.get("model"));
            out.reasoning(data.get("reasoningText").or(data.get("reasoningOpaque")));
            out.message(Role::Assistant, data.get("content"));
            for request in data.get("toolRequests").objects().unwrap_or_default() {
                call(&request, request.get("name"), calls, out);
            }
        }
        // It repeats a reply's request, unless the user or the client made the call.
        "tool.execution_start" if calls.contains_key(data.word("toolCallId")) => {}
        "tool.execution_start" => call(&data, data.get("toolName"), calls, out),
        "tool.execution_complete" => result(&data, calls, out),
        "result" => out.facts.id.note(event.get("sessionId")),
        kind if BOOKKEEPING.iter().any(|family| kind.starts_with(family)) => {}
        kind => out.unknown(kind),
    }
}

fn prompt<'a>(message: &Object<'a>, out: &mut Events<'a>) {
    let is_typed = matches!(message.word("source"), "" | "user")
        && !message.get("isAutopilotContinuation").is_true();
    let mut parts = out.parts(message.get("content"));
    let attachments = message.get("attachments").objects().unwrap_or_default();
    let (selections, files): (Vec<_>, Vec<_>) = attachments.iter().partition(|it| it.has("text"));
    parts.extend(files.into_iter().map(|file| ContentPart::Media(media(file))));
    out.prompt_parts(parts, if is_typed { Role::User } else { Role::Context });
    selections.iter().for_each(|selection| out.message(Role::Context, selection.get("text")));
}

fn call<'a>(call: &Object<'a>, name: Json<'a>, calls: &mut Calls<'a>, out: &mut Events<'a>) {
    calls.insert(call.word("toolCallId"), name.word());
    out.call(call.word("toolCallId"), &name.str(), call.get("arguments"));
}

fn result<'a>(data: &Object<'a>, calls: &Calls<'a>, out: &mut Events<'a>) {
    out.facts.model.note(data.get("model"));
    let id = data.word("toolCallId");
    let job = calls.get(id).and_then(|tool| job(tool));
    let text = out.output(data.get("result").get("content").or(data.get("error").get("message")));
    // A command that ran is a success whatever its status, which is its result's last line.
    let failed = data.get("success").raw() == "false"
        || job == Some(ToolKind::Shell) && exit_code(&text).is_some_and(|code| code != 0);
    let answer = ANSWERS.iter().find_map(|opening| text.strip_prefix(opening));
    let answer = answer.filter(|_| job == Some(ToolKind::Ask)).unwrap_or_default().to_owned();
    out.result(id, text, Some(failed));
    out.say(Role::Answer, answer);
}

fn exit_code(output: &str) -> Option<i64> {
    let (_, code) = output.trim_end().strip_suffix('>')?.rsplit_once(" with exit code ")?;
    code.parse().ok()
}
