//! Cursor's agent transcripts: messages with calls, and with no ids, times or results.

use crate::transcript::content::ContentPart;
use crate::transcript::events::{Event, Events};
use crate::transcript::history::TurnLog;
use crate::transcript::json::{Json, JsonRecord};
use crate::transcript::records::Records;
use crate::turn::Role;

const QUERY: [&str; 2] = ["<user_query>", "</user_query>"];
/// What Cursor writes in place of the model's reasoning.
const REASONING: &str = "[REDACTED]";

pub(super) fn read<'a>(source: Records<'_, 'a>, history: &mut TurnLog<'a>) {
    history.read_all(source.read(record));
}

fn record<'a>(JsonRecord { top, body }: JsonRecord<'a>, out: &mut Events<'a>) {
    let content = body.get("content");
    match (top.word("role"), top.kind()) {
        ("user", _) => prompt(content, out),
        ("assistant", _) => reply(content, out),
        ("system" | "tool", _) => out.message(Role::Context, content),
        ("", "turn_ended") => out.message(Role::Context, top.get("error")),
        ("", kind) | (kind, _) => out.unknown(kind),
    }
}

fn prompt<'a>(content: Json<'a>, out: &mut Events<'a>) {
    let parts = out.parts(content);
    let is_marked =
        parts.iter().any(|part| matches!(part, ContentPart::Text(text) if query(text).is_some()));
    let mut typed = Vec::new();
    for part in parts {
        let ContentPart::Text(text) = &part else {
            typed.push(part);
            continue;
        };
        match query(text) {
            Some([before, words, after]) => {
                [before, after].iter().for_each(|text| out.say(Role::Context, text.trim()));
                typed.push(ContentPart::Text(words.trim().to_owned()));
            }
            // Early releases put no tag around a prompt that came alone.
            None if !is_marked && !text.trim_start().starts_with('<') => typed.push(part),
            None => out.say(Role::Context, text),
        }
    }
    out.prompt_parts(typed, Role::User);
}

/// The user's words, with what is before and after them. Attached files come first and can quote
/// the tag, so the last one counts.
fn query(text: &str) -> Option<[&str; 3]> {
    let (rest, after) = text.rsplit_once(QUERY[1])?;
    let opens = |&(at, _): &(usize, &str)| at == 0 || rest[..at].ends_with(['\n', '>']);
    let (at, tag) = rest.rmatch_indices(QUERY[0]).find(opens)?;
    // A tag that closes after it shows that it was itself a quotation.
    let is_last = after.trim().is_empty() || !after.trim_start().starts_with("</");
    is_last.then(|| [&rest[..at], &rest[at + tag.len()..], after])
}

fn reply<'a>(content: Json<'a>, out: &mut Events<'a>) {
    let mut said = Events::default();
    said.message(Role::Assistant, content);
    out.losses.merge(&said.losses);
    out.too_deep |= said.too_deep;
    for event in said.list {
        match event {
            Event::Turn(turn) if turn.text.trim_end().ends_with(REASONING) => {
                out.list.push(Event::Reasoning);
                out.say(turn.role, turn.text.trim_end().trim_end_matches(REASONING).trim_end());
            }
            // An edit is taken to have worked. Nothing is supposed of a command, which stays unanswered.
            Event::Call { id: "", turn } if !turn.action().changes().is_empty() => {
                out.list.push(Event::Call { id: "edit", turn });
                out.result("edit", String::new(), Some(false));
            }
            other => out.list.push(other),
        }
    }
}
