//! Cline and Roo Code tasks: an API's messages, in which the user's role also carries the tools'
//! output and the client's notices. Only what stands in the client's own tags was typed.

mod marks;
mod xml;

use super::credit_every_path;
use crate::api;
use crate::transcript::content::{ContentPart, append};
use crate::transcript::events::{Event, Events};
use crate::transcript::history::TurnLog;
use crate::transcript::json::{Json, Object};
use crate::transcript::records::Records;
use crate::turn::{Role, Turn};
use marks::Typed;

const ENVIRONMENT: &str = "<environment_details>";
/// Tools through which the agent only speaks to the user, and the argument that holds its words.
const REPLIES: [(&str, &str); 4] = [
    ("attempt_completion", "result"),
    ("plan_mode_respond", "response"),
    ("plan_mode_response", "response"),
    ("act_mode_respond", "response"),
];

/// Whether this is the document that Cline's command line keeps.
pub(super) fn is_session(document: &Object) -> bool {
    ["sessionId", "updated_at", "messages"].iter().all(|key| document.has(key))
}

/// Whether an API's messages are such a task: the first prompt is tagged, and the client adds to it.
pub(super) fn is_task(source: Records, input: &str) -> bool {
    let holds = |mark: &str| memchr::memmem::find(input.as_bytes(), mark.as_bytes()).is_some();
    if !holds(ENVIRONMENT) && !holds("] Result:") {
        return false;
    }
    let mut messages = source.records().flatten().flat_map(|record| messages_of(record.top));
    let prompt = messages.find(|message| message.word("role") == "user").unwrap_or_default();
    let parts = Events::default().parts(prompt.get("content"));
    parts
        .iter()
        .any(|part| matches!(part, ContentPart::Text(text) if marks::in_block(text).is_some()))
}

fn messages_of(record: Object) -> Vec<Object> {
    match api::read::is_request(&record) {
        true => api::read::list(&record).items().into_iter().map(Json::object).collect(),
        false => vec![record],
    }
}

/// Returns the working directory, which only the text of a message gives.
pub(super) fn read<'a>(source: Records<'_, 'a>, history: &mut TurnLog<'a>) -> Option<String> {
    let mut task = Task::default();
    for record in source.records() {
        match record {
            Ok(record) => {
                task.is_bare = is_session(&record.top);
                history.read(|out| {
                    out.facts.id.note(record.top.get("sessionId"));
                    out.facts.model.note(record.top.get("model"));
                    out.message(Role::Context, record.top.get("system"));
                });
                for message in messages_of(record.top) {
                    history.read(|out| task.message(&message, out));
                }
            }
            Err(place) => history.read(|out| out.damaged.push(place)),
        }
    }
    credit_every_path(&mut history.turns);
    task.cwd
}

#[derive(Default)]
struct Task<'a> {
    /// Whether prompts can come without tags, as they do where results are never plain text.
    is_bare: bool,
    /// The id and tool of each call of the last reply that has no result yet.
    waiting: Vec<(&'a str, String)>,
    cwd: Option<String>,
}

impl<'a> Task<'a> {
    fn message(&mut self, message: &Object<'a>, out: &mut Events<'a>) {
        out.facts.time.note(message.get("ts"));
        let model = message.get("modelInfo").object();
        out.facts.model.note(model.get("modelId").or(model.get("id")));
        let content = message.get("content");
        match message.word("role") {
            _ if message.kind() == "reasoning" => out.list.push(Event::Reasoning),
            _ if message.get("isSummary").is_true() => {
                out.list.push(Event::Compaction);
                let text = out.output(content);
                out.summary(text);
            }
            _ if message.get("isTruncationMarker").is_true() => out.message(Role::Context, content),
            "user" => self.prompt(content, out),
            "assistant" => self.reply(message, out),
            "tool" => {
                let text = out.output(content);
                self.result_by_id(message.word("tool_call_id"), &text, false, out);
            }
            _ => api::read::message(message, out),
        }
    }

    fn reply(&mut self, message: &Object<'a>, out: &mut Events<'a>) {
        // The client tells the model to take such a call as failed. Left open, it would take a later result.
        for (id, _) in self.waiting.drain(..).filter(|(_, tool)| spoken(tool).is_none()) {
            out.result(id, String::new(), Some(true));
        }
        let start = out.list.len();
        api::read::message(message, out);
        let events = out.list.split_off(start).into_iter().flat_map(|event| match event {
            Event::Turn(turn) if !self.is_bare => xml::events(&turn.text),
            other => vec![other],
        });
        for event in events {
            let Event::Call { id, turn } = &event else {
                out.list.push(event);
                continue;
            };
            self.waiting.push((id, turn.tool_name().to_owned()));
            match spoken(turn.tool_name()) {
                Some(words) => out.say(Role::Assistant, speech(turn, words)),
                None => out.list.push(event),
            }
        }
    }

    fn prompt(&mut self, content: Json<'a>, out: &mut Events<'a>) {
        let mut parts = out.parts(content).into_iter().peekable();
        while let Some(part) = parts.next() {
            match part {
                ContentPart::Text(text) if self.is_bare && !text.starts_with('<') => {
                    out.prompt_parts(vec![ContentPart::Text(text)], Role::User);
                }
                ContentPart::Text(text) => match marks::result_heading(&text) {
                    // The output has a block of its own, whatever it looks like.
                    Some((tool, "")) => {
                        let output = parts.next_if(|part| matches!(part, ContentPart::Text(_)));
                        let output =
                            if let Some(ContentPart::Text(text)) = &output { text } else { "" };
                        self.result_by_tool(tool, output, out);
                    }
                    Some((tool, output)) => self.result_by_tool(tool, output, out),
                    None => self.block(&text, out),
                },
                ContentPart::Result { id, text, failed } => {
                    self.result_by_id(id, &text, failed == Some(true), out);
                }
                ContentPart::Media(media) => {
                    let prompt = out.list.iter().rposition(
                        |event| matches!(event, Event::Turn(turn) if turn.role.is_users()),
                    );
                    let name = match prompt {
                        Some(_) => out.attach(media),
                        None => out.placeholder(media),
                    };
                    match prompt.map(|at| &mut out.list[at]) {
                        Some(Event::Turn(turn)) => append(&mut turn.text, name),
                        _ => out.say(Role::Context, name),
                    }
                }
                other => out.add_part(other),
            }
        }
    }

    /// A block of text that is not a result.
    fn block(&mut self, text: &str, out: &mut Events<'a>) {
        self.cwd = self.cwd.take().or_else(|| marks::working_directory(text));
        match marks::in_block(text) {
            Some(Typed { role, words, rest }) => {
                out.prompt_parts(vec![ContentPart::Text(words)], role);
                out.say(Role::Context, rest);
            }
            None => out.say(Role::Context, text.trim()),
        }
    }

    fn result_by_id(&mut self, id: &'a str, text: &str, failed: bool, out: &mut Events<'a>) {
        let call = self.waiting.iter().position(|&(waiting, _)| waiting == id);
        let text = marks::result_heading(text).map_or(text, |(_, output)| output);
        self.result(call, text, failed, out);
    }

    /// A heading names the tool, though not always as the call did.
    fn result_by_tool(&mut self, tool: &str, text: &str, out: &mut Events<'a>) {
        let call = self.waiting.iter().position(|(_, waiting)| waiting == tool);
        self.result(call.or((!self.waiting.is_empty()).then_some(0)), text, false, out);
    }

    fn result(&mut self, call: Option<usize>, text: &str, failed: bool, out: &mut Events<'a>) {
        let (id, tool) = call.map(|at| self.waiting[at].clone()).unwrap_or_default();
        let typed = marks::in_result(&tool, text);
        let output = typed.as_ref().map_or(text, |typed| &typed.rest);
        // Roo Code gives a note that came with the user's approval as a result ahead of the real one.
        if !marks::is_only_approval(output) {
            call.map(|at| self.waiting.remove(at));
            if spoken(&tool).is_none() {
                let failed = failed || marks::is_failure(&tool, text);
                out.result(id, output.to_owned(), failed.then_some(true));
            } else if output.trim() != "Done" {
                out.say(Role::Context, output);
            }
        }
        if let Some(Typed { role, words, .. }) = typed {
            out.prompt_parts(vec![ContentPart::Text(words)], role);
        }
    }
}

/// The argument that holds the agent's words, if this tool only speaks.
fn spoken(tool: &str) -> Option<&'static str> {
    REPLIES.iter().find(|&&(name, _)| name == tool).map(|&(_, words)| words)
}

fn speech(call: &Turn, words: &str) -> String {
    let mut text = call.arg(&[words]).unwrap_or_default().to_owned();
    for (name, value) in call.args().filter(|&(name, _)| name != words) {
        append(&mut text, format!("{name}: {value}"));
    }
    text
}
