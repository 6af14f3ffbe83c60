//! Gemini CLI chats: one document, or lines that add, replace and take back messages.

use foldhash::{HashMap, HashSet};

use crate::loss::LossKind;
use crate::transcript::Role;
use crate::transcript::events::{Event, Events};
use crate::transcript::history::History;
use crate::transcript::json::{Json, Object};
use crate::transcript::outcome::exit_code;
use crate::transcript::records::Source;

/// The messages that stand once every line has had its effect.
#[derive(Default)]
struct Chat<'a> {
    messages: Vec<Object<'a>>,
    places: HashMap<&'a str, usize>,
}

impl<'a> Chat<'a> {
    fn put(&mut self, message: Object<'a>) {
        let (id, end) = (message.word("id"), self.messages.len());
        match *self.places.entry(id).or_insert(end) {
            place if place < end && !id.is_empty() => self.messages[place] = message,
            _ => self.messages.push(message),
        }
    }

    /// Puts `messages` in place of all but the first `kept`, and counts the prompts that are gone.
    fn replace(&mut self, kept: usize, messages: Json<'a>, out: &mut Events) {
        let old = self.messages.split_off(kept);
        old.iter().for_each(|message| _ = self.places.remove(message.word("id")));
        messages.items().iter().for_each(|message| self.put(message.object()));
        let is_gone =
            |old: &&Object| old.kind() == "user" && !self.places.contains_key(old.word("id"));
        out.losses.add(LossKind::Rewound, old.iter().filter(is_gone).count() as u64);
    }

    fn apply(&mut self, line: Object<'a>, out: &mut Events<'a>) {
        if line.has("$rewindTo") {
            let kept = self.places.get(line.word("$rewindTo")).copied().unwrap_or(0);
            self.replace(kept, Json::default(), out);
        } else if line.has("$set") {
            self.set(&line.get("$set").object(), out);
        } else if line.has("sessionId") && !line.has("type") {
            self.set(&line, out);
        } else {
            self.put(line);
        }
    }

    fn set(&mut self, metadata: &Object<'a>, out: &mut Events<'a>) {
        out.facts.id.note(metadata.get("sessionId"));
        out.facts.title.note(metadata.get("summary"));
        out.facts.time.note(metadata.get("startTime"));
        if metadata.get("messages").is_list() {
            self.replace(0, metadata.get("messages"), out);
        }
    }
}

pub(super) fn read<'a>(source: Source<'_, 'a>, history: &mut History<'a>) {
    let mut chat = Chat::default();
    history.read(|out| {
        for record in source.records() {
            match record {
                Ok(record) => chat.apply(record.top, out),
                Err(place) => out.damaged.push(place),
            }
        }
    });
    let mut answered = HashSet::default();
    for next in chat.messages {
        history.read(|out| {
            message(&next, out);
            // Results that `toolCalls` held can come again, as the parts of a user message.
            out.list.retain(|event| match *event {
                Event::Result { id, .. } => answered.insert(id) || next.kind() != "user",
                _ => true,
            });
        });
    }
}

fn message<'a>(message: &Object<'a>, out: &mut Events<'a>) {
    out.facts.time.note(message.get("timestamp"));
    let content = message.get("content");
    match message.kind() {
        "user" => out.prompt(content),
        "gemini" => reply(message, out),
        "info" | "warning" | "error" => out.message(Role::Context, content),
        kind => out.unknown(kind),
    }
}

fn reply<'a>(message: &Object<'a>, out: &mut Events<'a>) {
    out.facts.model.note(message.get("model"));
    out.reasoning(message.get("thoughts"));
    out.message(Role::Assistant, message.get("content"));
    let calls = message.get("toolCalls").items();
    out.list.retain(|event| calls.is_empty() || !matches!(event, Event::Call { .. }));
    for call in calls {
        tool(&call.object(), out);
    }
    let tokens = message.get("tokens").object();
    let output = tokens.get("output").count() + tokens.get("thoughts").count();
    out.usage("", tokens.get("input").count(), output);
}

fn tool<'a>(call: &Object<'a>, out: &mut Events<'a>) {
    let (id, name) = (call.word("id"), call.get("name").str());
    out.call(id, &name, call.get("args"));
    let stopped = matches!(call.word("status"), "error" | "cancelled");
    let shown = Some(call.get("resultDisplay")).filter(|shown| stopped && shown.is_string());
    let result = call.get("result").or(shown.unwrap_or_default());
    if !result.is_some() && !stopped && call.word("status") != "success" {
        return;
    }
    let text = out.output(result);
    // A command that ran is a `success` whatever its status, which follows its output.
    let status = || text.lines().rev().take(5).find_map(exit_code);
    let failed = stopped || name == "run_shell_command" && status().is_some_and(|code| code != 0);
    out.result(id, text, Some(failed));
}
