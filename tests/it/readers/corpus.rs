//! Real transcripts, held against the facts that a separate reader found in them.

use serde_json::{Value, json};
use snapctx::LossKind;
use snapctx::transcript::{self, Role, Transcript};

use crate::support::corpus;

/// The facts take this string from a `<thinking-content>` block of Aider's, which must not be kept.
const IN_REASONING: &str = "- The user says: \"Мы";

fn disagreements(transcript: &Transcript, facts: &Value) -> Vec<String> {
    let of = |role| transcript.turns.iter().filter(move |turn| turn.role == role);
    let first_prompt = of(Role::User).next().map(|turn| turn.text.trim().chars().take(200));
    let found = json!({
        "format": transcript.format.name(),
        "human_turns": of(Role::User).count(),
        "slash_commands": of(Role::Command).filter(|turn| turn.text.starts_with('/')).count(),
        "tool_calls": of(Role::Call).count(),
        "first_prompt": first_prompt.map(String::from_iter),
        "files_changed": transcript.files_changed(),
    });
    let found = found.as_object().unwrap().iter().filter(|(key, value)| facts[key] != **value);
    let mut wrong: Vec<_> = found.map(|(key, value)| format!("{key} is {value}")).collect();

    for string in facts["strings"].as_array().unwrap() {
        let role = match string["from"].as_str().unwrap() {
            "user" => Role::User,
            "assistant" => Role::Assistant,
            _ => Role::Result,
        };
        let text = string["text"].as_str().unwrap();
        if of(role).any(|turn| turn.text.contains(text)) == text.starts_with(IN_REASONING) {
            wrong.push(format!("is wrong about {string}"));
        }
    }
    for prompt in facts["abandoned_prompts"].as_array().into_iter().flatten() {
        if of(Role::User).any(|turn| turn.text.trim() == prompt.as_str().unwrap()) {
            wrong.push(format!("keeps {prompt}"));
        }
    }
    let skipped = [LossKind::UnknownRecord, LossKind::DamagedRecord];
    let skipped = transcript.losses.iter().filter(|loss| skipped.contains(&loss.kind));
    wrong.extend(skipped.map(|loss| format!("{loss:?}")));
    wrong
}

#[test]
#[ignore = "needs SNAP_CORPUS"]
fn every_file_agrees_with_its_facts() {
    let corpus = corpus();
    let facts: Value =
        serde_json::from_slice(&std::fs::read(corpus.join("facts.json")).unwrap()).unwrap();
    let mut wrong = Vec::new();
    for (name, facts) in facts.as_object().unwrap() {
        let transcript = transcript::read_file(&corpus.join(name), None).unwrap();
        wrong
            .extend(disagreements(&transcript, facts).iter().map(|what| format!("{name}: {what}")));
        let session = transcript::peek(&corpus.join(name)).unwrap();
        assert_eq!((session.id, session.cwd), (transcript.session.id, transcript.session.cwd));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
