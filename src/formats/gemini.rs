//! Gemini CLI chats: one document, or lines that add, replace, reorder and take back messages.

use foldhash::{HashMap, HashSet};

use crate::transcript::events::{Event, Events};
use crate::transcript::history::TurnLog;
use crate::transcript::json::{Json, Object};
use crate::transcript::outcome::exit_code;
use crate::transcript::records::Records;
use crate::turn::{LossKind, Role};

/// How the summary of a compression is marked.
const SNAPSHOT: &str = "<state_snapshot>";
/// How many messages a compression adds: its summary, a stock reply and the session's context.
const ADDED_BY_COMPRESSION: usize = 4;

struct GeminiMessage<'a> {
    fields: Object<'a>,
    /// The message that it was put in front of, if it was moved from its place in the file.
    before: Option<usize>,
}

/// Every message but those that the user rewound. The client also removes and rewrites messages
/// to shorten its context, which leaves the history as it was.
#[derive(Default)]
struct GeminiChat<'a> {
    messages: Vec<GeminiMessage<'a>>,
    places: HashMap<&'a str, usize>,
}

impl<'a> GeminiChat<'a> {
    fn put(&mut self, fields: Object<'a>) -> usize {
        let (id, end) = (fields.word("id"), self.messages.len());
        match self.place(id) {
            Some(place) => self.messages[place].fields = fields,
            None => {
                self.places.insert(id, end);
                self.messages.push(GeminiMessage { fields, before: None });
            }
        }
        self.places[id]
    }

    fn place(&self, id: &str) -> Option<usize> {
        self.places.get(id).copied().filter(|_| !id.is_empty())
    }

    /// Takes back a message and all after it. An unknown id takes back everything, as in the client.
    fn rewind(&mut self, id: &str, out: &mut Events) {
        let kept = self.place(id).unwrap_or(0);
        let gone = self.messages.split_off(kept);
        gone.iter().for_each(|message| _ = self.places.remove(message.fields.word("id")));
        let (earlier, gone): (Vec<_>, Vec<_>) =
            gone.into_iter().partition(|it| it.before.is_some_and(|before| before <= kept));
        for message in earlier.into_iter().take(ADDED_BY_COMPRESSION) {
            let place = self.put(message.fields);
            self.messages[place].before = message.before;
        }
        let is_prompt =
            |it: &&GeminiMessage| Events::default().adds_prompt(|out| message(&it.fields, out));
        out.losses.add(LossKind::Rewound, gone.iter().filter(is_prompt).count() as u64);
    }

    /// Moves each message that the client now has in front of an older one: a summary and its reply.
    fn order(&mut self, places: Vec<usize>) {
        let mut next = usize::MAX;
        for place in places.into_iter().rev() {
            match place > next {
                true => _ = self.messages[place].before.get_or_insert(next),
                false => next = self.messages[place].before.unwrap_or(place),
            }
        }
    }

    /// Takes the client's whole new context. What it kept can come under new ids.
    fn reset(&mut self, context: &[Json<'a>]) {
        let key = |message: &Object<'a>| (message.kind(), words(message.get("content")));
        let recent = self.messages.iter().enumerate().rev().take(2 * context.len());
        let mut known: HashMap<_, _> = recent.rev().map(|(at, it)| (key(&it.fields), at)).collect();
        let mut places = Vec::new();
        for message in context.iter().map(|message| message.object()) {
            let (key, id) = (key(&message), message.word("id"));
            let same = known.remove(&key).filter(|_| !key.1.is_empty());
            places.push(match (self.place(id), same) {
                (Some(place), _) => place,
                (None, Some(place)) => {
                    self.places.remove(self.messages[place].fields.word("id"));
                    self.messages[place].fields.set("id", message.get("id"));
                    self.places.insert(id, place);
                    place
                }
                (None, None) => self.put(message),
            });
        }
        self.order(places);
    }

    fn apply(&mut self, line: Object<'a>, out: &mut Events<'a>) {
        if line.has("$rewindTo") {
            self.rewind(line.word("$rewindTo"), out);
        } else if line.has("$patch") {
            let ids = line.get("$patch").get("orderIds").items();
            self.order(ids.iter().filter_map(|id| self.place(id.word())).collect());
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
        let messages = metadata.get("messages").items();
        match self.messages.is_empty() {
            true => messages.iter().for_each(|message| _ = self.put(message.object())),
            false => self.reset(&messages),
        }
    }
}

/// A message's text as the file spells it, without its reasoning.
fn words(content: Json) -> String {
    let parts = content.items().into_iter().filter(|part| !part.get("thought").is_true());
    parts.map(|part| part.get("text").word()).chain([content.word()]).collect()
}

pub(super) fn read<'a>(source: Records<'_, 'a>, history: &mut TurnLog<'a>) {
    let mut chat = GeminiChat::default();
    history.read(|out| {
        for record in source.records() {
            match record {
                Ok(record) => chat.apply(record.top, out),
                Err(place) => out.damaged.push(place),
            }
        }
    });
    let mut messages: Vec<_> = chat.messages.into_iter().enumerate().collect();
    messages.sort_by_key(|(at, it)| (it.before.unwrap_or(*at), it.before.is_none()));
    let (mut called, mut answered) = (HashSet::default(), HashSet::default());
    let mut follows_summary = false;
    for (_, GeminiMessage { fields, before }) in messages {
        let content = fields.get("content");
        let is_summary = fields.kind() == "user"
            && content.raw().contains(SNAPSHOT)
            && (before.is_some() || words(content).trim_start().starts_with(SNAPSHOT));
        let is_original = fields.has("toolCalls");
        let is_stock_reply =
            follows_summary && fields.kind() == "gemini" && !fields.has("model") && !is_original;
        history.read(|out| {
            if is_summary {
                out.list.push(Event::Compaction);
                let text = out.output(content);
                out.summary(text);
            } else if is_stock_reply {
                out.message(Role::Context, content);
            } else {
                message(&fields, out);
            }
            // What `toolCalls` held can come again, as the parts of a message.
            out.list.retain(|event| match event {
                Event::Call { id, turn } => {
                    called.insert(*id) || is_original || *id == turn.tool_name()
                }
                Event::Result { id, .. } => answered.insert(*id) || is_original,
                _ => true,
            });
        });
        follows_summary = is_summary;
    }
}

fn message<'a>(message: &Object<'a>, out: &mut Events<'a>) {
    out.facts.time.note(message.get("timestamp"));
    let (content, shown) = (message.get("content"), message.get("displayContent"));
    match message.kind() {
        // What the user typed is shown, and the command's template is sent.
        "user" if words(shown).starts_with('/') && words(shown) != words(content) => {
            out.message(Role::Command, shown);
            out.injected(content);
        }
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
    let mut trailer = text.lines().rev().take(5).filter(|line| line.starts_with("Exit Code: "));
    let mut status = || trailer.find_map(exit_code);
    let failed = stopped || name == "run_shell_command" && status().is_some_and(|code| code != 0);
    out.result(id, text, Some(failed));
}
