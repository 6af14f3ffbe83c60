//! Request bodies and bare message lists of the four APIs. Each message says enough about itself,
//! so a list that mixes their styles reads too.

mod content;
mod detect;

use super::{chat, gemini, responses};
use crate::transcript::events::Events;
use crate::transcript::history::TurnLog;
use crate::transcript::json::{Json, Object};
use crate::transcript::records::Records;
use crate::turn::Role;
pub(crate) use content::media;
pub(crate) use detect::{api_of, is_request, list};

pub(crate) fn read_list<'a>(source: Records<'_, 'a>, history: &mut TurnLog<'a>) {
    history.read_all(source.read(|record, out| {
        out.facts.model.note(record.top.get("model"));
        out.facts.time.note(record.top.get("timestamp"));
        item(&record.top, out);
    }));
}

pub(crate) fn read_request<'a>(request: &Object<'a>, history: &mut TurnLog<'a>) {
    history.read(|out| {
        let system = request.any_of(&["system", "instructions"]);
        out.message(Role::Context, system.or(gemini::read::system(request)));
    });
    match list(request) {
        list if list.is_list() => read_list(Records::List(&list.items()), history),
        prompt => history.read(|out| out.prompt(prompt)),
    }
    // A stored exchange also has the answer.
    history.end_reply();
    history.read(|out| {
        out.facts.model.note(request.get("model"));
        let answer = request.get("output").items().into_iter().chain([chat::read::answer(request)]);
        answer.filter(|it| it.is_object()).for_each(|it| item(&it.object(), out));
        bill(request.get("usage"), out);
    });
}

/// Adds one entry of a request's list: a message, or another item of the Responses API.
pub(crate) fn item<'a>(item: &Object<'a>, out: &mut Events<'a>) {
    match item.kind() {
        "message" | "" => message(item, out),
        "agent_message" => out.message(Role::Context, item.get("content")),
        _ if responses::read::item(item, Events::output, out) => {}
        _ if item.has("role") => message(item, out),
        kind => out.unknown(kind),
    }
}

pub(crate) fn message<'a>(message: &Object<'a>, out: &mut Events<'a>) {
    let content = message.get("content").or(message.get("parts"));
    match message.word("role").trim().to_ascii_lowercase().as_str() {
        "user" | "human" => out.prompt(content),
        "" if message.has("parts") => out.prompt(content),
        "assistant" | "model" | "ai" => {
            chat::read::reasoning(message, out);
            out.message(Role::Assistant, content.or(message.get("refusal")));
            chat::read::calls(message, out);
        }
        "system" | "developer" => out.message(Role::Context, content),
        "tool" | "function" if message.has("parts") => out.message(Role::Context, content),
        "tool" | "function" => {
            let text = out.output(content);
            chat::read::result(message, text, out);
        }
        "" => out.unknown(""),
        role => {
            out.unknown(role);
            out.message(Role::Context, content);
        }
    }
}

/// Bills the reply before it with a `usage` object of OpenAI's.
pub(crate) fn bill(usage: Json, out: &mut Events) {
    let usage = usage.object();
    let count = |chat: &str, responses: &str| usage.get(chat).or(usage.get(responses)).count();
    out.usage(
        "",
        count("prompt_tokens", "input_tokens"),
        count("completion_tokens", "output_tokens"),
    );
}
