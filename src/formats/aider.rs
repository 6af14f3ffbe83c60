//! Aider's Markdown chat history, with every session in it.
//!
//! Aider ends the user's lines and its own with two spaces, which tells them from a heading or a
//! quotation in a reply.

use crate::transcript::Session;
use crate::transcript::events::{Event, Events};
use crate::transcript::history::TurnLog;
use crate::turn::{Role, Turn};

pub(super) const HEADING: &str = "# aider chat started at";
const APPLIED: &str = "Applied edit to ";
const FAILURES: [&str; 3] =
    ["The LLM did not conform to the edit format", "litellm.", "Unable to create "];

#[derive(Clone, Copy, PartialEq)]
enum AiderRole {
    Heading,
    User,
    Aider,
    Model,
}

/// Returns what the file says about the session, which is not JSON as other formats' facts are.
pub(super) fn read(text: &str, history: &mut TurnLog) -> Session {
    // An editor may have stripped the two spaces from every line.
    let is_marked = |line: &str| line.ends_with("  ") && line.starts_with(['>', '#']);
    let ending = if text.lines().any(is_marked) { "  " } else { "" };
    let mut lines = text.lines().map(|line| classify(line, ending)).peekable();
    let mut session = Session::default();
    while let Some((speaker, first)) = lines.next() {
        let mut block = first.to_owned();
        while let Some((_, line)) = lines.next_if(|&(next, _)| next == speaker) {
            block.extend(["\n", line]);
        }
        history.read(|out| match speaker {
            AiderRole::Heading => {
                out.list.push(Event::Compaction);
                session
                    .id
                    .get_or_insert_with(|| format!("aider {}", block[HEADING.len()..].trim()));
                out.say(Role::Context, block);
            }
            AiderRole::User if is_command(&block) => out.say(Role::Command, block),
            AiderRole::User => out.say(Role::User, block),
            AiderRole::Aider => output(block, &mut session, out),
            AiderRole::Model => reply(&block, out),
        });
    }
    session
}

fn classify<'t>(line: &'t str, ending: &str) -> (AiderRole, &'t str) {
    let after = |mark: &str| {
        let rest = line.strip_suffix(ending)?.strip_prefix(mark)?;
        if rest.is_empty() { Some(rest) } else { rest.strip_prefix(' ') }
    };
    if line.starts_with(HEADING) {
        (AiderRole::Heading, line)
    } else if let Some(words) = after("####") {
        (AiderRole::User, words)
    } else {
        after(">").map_or((AiderRole::Model, line), |output| (AiderRole::Aider, output))
    }
}

fn is_command(prompt: &str) -> bool {
    let word = prompt.split_whitespace().next().unwrap_or("");
    let is_name = |name: &str| name.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-');
    word.starts_with('!') || word.strip_prefix('/').is_some_and(is_name)
}

fn output(text: String, session: &mut Session, out: &mut Events) {
    let (mut changed, mut failed) = (Vec::new(), false);
    for line in text.lines() {
        changed.extend(line.strip_prefix(APPLIED).map(|path| path.trim().to_owned()));
        failed |= FAILURES.iter().any(|opening| line.starts_with(opening));
        if let Some(model) = line.strip_prefix("Model: ").or(line.strip_prefix("Main model: ")) {
            session.model = model.split(' ').next().map(str::to_owned);
        }
    }
    if !text.trim().is_empty() {
        out.list.push(Event::Turn(Turn::result("aider", None, failed, text).with_changed(changed)));
    }
}

/// Aider writes a model's reasoning ahead of its reply, inside a tag with a random suffix.
fn reply(text: &str, out: &mut Events) {
    let mut text = text.trim_matches('\n');
    if text.starts_with("<thinking-content-") {
        out.list.push(Event::Reasoning);
        let after =
            text.split_once("</thinking-content-").and_then(|(_, rest)| rest.split_once('>'));
        text = after.map_or("", |(_, reply)| reply.trim_start_matches('\n'));
    }
    out.say(Role::Assistant, text);
}
