//! Request bodies and bare message lists of the four APIs. Each message says enough about itself,
//! so a list that mixes their styles reads too.

use super::responses;
use crate::transcript::events::Events;
use crate::transcript::history::History;
use crate::transcript::json::{Json, Object};
use crate::transcript::records::Source;
use crate::turn::Role;

/// Where a request keeps its messages.
pub(super) fn list<'a>(request: &Object<'a>) -> Json<'a> {
    request.get("messages").or(request.get("input")).or(request.get("contents"))
}

pub(super) fn read_list<'a>(source: Source<'_, 'a>, history: &mut History<'a>) {
    history.read_all(source.read(|record, out| {
        out.facts.model.note(record.top.get("model"));
        out.facts.time.note(record.top.get("timestamp"));
        responses::item(&record.top, out);
    }));
}

pub(super) fn read_request<'a>(request: &Object<'a>, history: &mut History<'a>) {
    history.read(|out| {
        let gemini = request.get("systemInstruction").or(request.get("system_instruction"));
        let system = request.get("system").or(request.get("instructions"));
        out.message(Role::Context, system.or(gemini.get("parts")).or(gemini));
    });
    match list(request) {
        list if list.is_list() => read_list(Source::List(&list.items()), history),
        prompt => history.read(|out| out.prompt(prompt)),
    }
    // A stored exchange also has the answer.
    history.end_reply();
    history.read(|out| {
        out.facts.model.note(request.get("model"));
        let choice = request.get("choices").first().get("message");
        let answer = request.get("output").items().into_iter().chain([choice]);
        answer
            .filter(|item| item.is_object())
            .for_each(|item| responses::item(&item.object(), out));
        bill(request.get("usage"), out);
    });
}

pub(super) fn message<'a>(message: &Object<'a>, out: &mut Events<'a>) {
    let content = message.get("content").or(message.get("parts"));
    match message.word("role").trim().to_ascii_lowercase().as_str() {
        "user" | "human" => out.prompt(content),
        "" if message.has("parts") => out.prompt(content),
        "assistant" | "model" | "ai" => reply(message, content, out),
        "system" | "developer" => out.message(Role::Context, content),
        "tool" | "function" if message.has("parts") => out.message(Role::Context, content),
        "tool" | "function" => {
            let id = message.get("tool_call_id").or(message.get("tool_call_ids").first());
            let is_error = message.get("is_error").is_true() || message.word("status") == "error";
            let text = out.output(content);
            out.result(id.or(message.get("name")).word(), text, is_error.then_some(true));
        }
        "" => out.unknown(""),
        role => {
            out.unknown(role);
            out.message(Role::Context, content);
        }
    }
}

fn reply<'a>(message: &Object<'a>, content: Json<'a>, out: &mut Events<'a>) {
    out.reasoning(message.get("reasoning_content").or(message.get("reasoning")));
    out.message(Role::Assistant, content.or(message.get("refusal")));
    let legacy = Some(message.get("function_call")).filter(|call| call.is_some());
    for call in message.get("tool_calls").items().into_iter().chain(legacy) {
        let outer = call.object();
        let function = outer.get("function").or(outer.get("custom")).or(call).object();
        let arguments =
            function.get("arguments").or(function.get("input")).or(function.get("args"));
        let name = function.get("name");
        out.call(outer.get("id").or(name).word(), &name.str(), arguments);
    }
}

/// Bills the reply before it with a `usage` object of OpenAI's.
pub(super) fn bill(usage: Json, out: &mut Events) {
    let usage = usage.object();
    let count = |chat: &str, responses: &str| usage.get(chat).or(usage.get(responses)).count();
    out.usage(
        "",
        count("prompt_tokens", "input_tokens"),
        count("completion_tokens", "output_tokens"),
    );
}
