//! Transcripts in, turns out.

mod apis;
mod claude;
mod codex;
mod corpus;
mod damage;
mod formats;
mod generated;
mod others;
mod rewinds;
mod roles;
mod rollouts;

use serde_json::{Value, json};
use snapctx::internals::transcript::Transcript;

use crate::support::fixture;

/// The same short session in every format. A file's stem is its format's name.
fn samples() -> Vec<(String, String)> {
    let files = std::fs::read_dir(fixture("formats")).unwrap().map(|entry| entry.unwrap().path());
    let name = |path: &std::path::Path| path.file_name().unwrap().to_str().unwrap().to_owned();
    files.map(|path| (name(&path), std::fs::read_to_string(&path).unwrap())).collect()
}

fn read(text: impl AsRef<[u8]>) -> Transcript {
    snapctx::internals::formats::read(text.as_ref(), None).unwrap()
}

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// Each turn as `role: text`, with a result's call and failure.
fn outline(transcript: &Transcript) -> Vec<String> {
    let line = |turn: &snapctx::Turn| {
        let call = turn.call_turn().map_or(String::new(), |call| format!(" of {call}"));
        let failed = if turn.failed() { " failed" } else { "" };
        format!("{}{call}{failed}: {}", turn.role.name(), turn.text)
    };
    transcript.turns.iter().map(line).collect()
}

/// An Anthropic request in which the user and the model take turns.
fn dialogue(contents: &[Value]) -> Transcript {
    let roles = ["user", "assistant"].into_iter().cycle();
    let messages =
        roles.zip(contents).map(|(role, content)| json!({"role": role, "content": content}));
    read(json!({"messages": messages.collect::<Vec<_>>()}).to_string())
}

fn text(text: &str) -> Value {
    json!({"type": "text", "text": text})
}

fn call(id: &str, name: &str, input: Value) -> Value {
    json!({"type": "tool_use", "id": id, "name": name, "input": input})
}

fn result(id: &str, content: &str, failed: bool) -> Value {
    json!({"type": "tool_result", "tool_use_id": id, "content": content, "is_error": failed})
}

/// The signature of a PNG, which is as much of an image as a reader looks at.
fn image() -> Value {
    json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": "iVBORw0KGgo="}})
}
