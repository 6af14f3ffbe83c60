//! The output of `opencode export`.

use crate::api::read::media;
use crate::transcript::content::ContentPart;
use crate::transcript::events::{Event, Events};
use crate::transcript::history::TurnLog;
use crate::transcript::json::Object;
use crate::transcript::records::Records;
use crate::turn::Role;

const BOOKKEEPING: [&str; 6] = ["step-start", "step-finish", "patch", "snapshot", "retry", "agent"];

pub(super) fn read<'a>(export: &Object<'a>, history: &mut TurnLog<'a>) {
    let info = export.get("info").object();
    history.facts.id.note(info.get("id"));
    history.facts.title.note(info.get("title"));
    history.facts.cwd.note(info.get("directory"));
    let mut messages = export.get("messages").items();
    let undone = info.get("revert").get("messageID");
    if undone.is_some() {
        let first = messages.iter().position(|message| message.get("info").get("id") == undone);
        let undone = messages.drain(first.unwrap_or(messages.len())..);
        history.rewound(
            undone.filter(|message| message.get("info").get("role").word() == "user").count(),
        );
    }
    history.read_all(Records::List(&messages).read(|record, out| message(&record.top, out)));
}

fn message<'a>(message: &Object<'a>, out: &mut Events<'a>) {
    let info = message.get("info").object();
    out.facts.time.note(info.get("time").get("created"));
    let parts = message.get("parts").items().into_iter().map(|part| part.object());
    let parts = parts.filter(|part| !BOOKKEEPING.contains(&part.kind()));
    match info.word("role") {
        "user" => prompt(parts, out),
        "assistant" => reply(&info, parts, out),
        role => out.unknown(role),
    }
}

fn prompt<'a>(parts: impl Iterator<Item = Object<'a>>, out: &mut Events<'a>) {
    let (mut typed, mut injected) = (Vec::new(), Vec::new());
    for part in parts {
        let is_injected = part.get("synthetic").is_true() || part.get("ignored").is_true();
        match part.kind() {
            "text" if is_injected => injected.push(ContentPart::Text(out.text(part.get("text")))),
            "text" => typed.push(ContentPart::Text(out.text(part.get("text")))),
            // A text file's content follows as an injected part.
            "file" if matches!(part.word("mime"), "text/plain" | "application/x-directory") => {}
            "file" => typed.push(ContentPart::Media(media(&part))),
            "subtask" => injected.push(ContentPart::Text(out.text(part.get("prompt")))),
            "compaction" => out.list.push(Event::Compaction),
            kind => out.unknown(kind),
        }
    }
    out.prompt_parts(typed, Role::User);
    out.prompt_parts(injected, Role::Context);
}

fn reply<'a>(info: &Object<'a>, parts: impl Iterator<Item = Object<'a>>, out: &mut Events<'a>) {
    out.facts.model.note(info.get("modelID"));
    let role = if info.get("summary").is_true() { Role::Summary } else { Role::Assistant };
    for part in parts {
        let text = match part.kind() {
            "text" => out.text(part.get("text")),
            "file" => out.placeholder(media(&part)),
            kind => {
                match kind {
                    "reasoning" => out.list.push(Event::Reasoning),
                    "tool" => tool(&part, out),
                    _ => out.unknown(kind),
                }
                continue;
            }
        };
        out.say(role, text);
    }
    let tokens = info.get("tokens").object();
    let cache = tokens.get("cache").object();
    let prompt =
        tokens.get("input").count() + cache.get("read").count() + cache.get("write").count();
    out.usage("", prompt, tokens.get("output").count() + tokens.get("reasoning").count());
    out.say(Role::Context, info.get("error").get("data").get("message").str());
}

fn tool<'a>(part: &Object<'a>, out: &mut Events<'a>) {
    let (id, state) = (part.word("callID"), part.get("state").object());
    out.call(id, &part.get("tool").str(), state.get("input"));
    let failed = match state.word("status") {
        "completed" => state.get("metadata").get("exit").integer().is_some_and(|code| code != 0),
        "error" => true,
        _ => return,
    };
    let text = out.output(state.get("error").or(state.get("output")));
    out.result(id, text, Some(failed));
}
