//! Real transcripts, held against the facts that a separate reader found in them.

use std::collections::HashSet;

use serde_json::{Value, json};
use snapctx::internals::formats;
use snapctx::internals::transcript::Transcript;
use snapctx::{LossKind, Role};

use crate::support::corpus;

/// The facts take this string from a `<thinking-content>` block of Aider's, which must not be kept.
const IN_REASONING: &str = "- The user says: \"Мы";

/// The facts miss this prompt, which its file holds only as an operation on the queue.
const ONLY_QUEUED: &str = "and \"Linked\" should appear as";

fn disagreements(transcript: &Transcript, facts: &Value) -> Vec<String> {
    let of = |role| transcript.turns.iter().filter(move |turn| turn.role == role);
    let first_prompt = of(Role::User).next().map(|turn| turn.text.trim().chars().take(200));
    let found = json!({
        "format": transcript.format.name(),
        "human_turns": of(Role::User).filter(|turn| !turn.text.starts_with(ONLY_QUEUED)).count(),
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
        let transcript = formats::read_file(&corpus.join(name), None).unwrap();
        wrong
            .extend(disagreements(&transcript, facts).iter().map(|what| format!("{name}: {what}")));
        let session = formats::peek(&corpus.join(name)).unwrap();
        assert_eq!((session.id, session.cwd), (transcript.session.id, transcript.session.cwd));
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The prompts and the calls of a session file, by a plain scan that knows nothing of branches.
fn scan(file: &str) -> (Vec<String>, usize) {
    let (mut prompts, mut calls, mut seen) = (Vec::new(), 0, HashSet::new());
    let records = serde_json::Deserializer::from_str(file).into_iter::<Value>().map(Result::unwrap);
    let records: Vec<_> = records.collect();
    let has_main_thread = records.iter().any(|record| record["isSidechain"] == false);
    for record in &records {
        let is_aside = record["isSidechain"] == true && has_main_thread;
        if is_aside || record["uuid"].is_string() && !seen.insert(record["uuid"].to_string()) {
            continue;
        }
        let (message, payload) = (&record["message"], &record["payload"]);
        let blocks = message["content"].as_array().map_or(&[][..], Vec::as_slice);
        let is_call = |it: &&Value| {
            it["type"].as_str().is_some_and(|kind| {
                kind.ends_with("_call") || ["tool_use", "toolCall"].contains(&kind)
            })
        };
        calls += blocks.iter().chain([payload]).filter(is_call).count();
        let is_flagged = record["isMeta"] == true || record["isCompactSummary"] == true;
        let texts = match () {
            _ if payload["type"] == "user_message" => vec![&payload["message"]],
            _ if record["operation"] == "enqueue" => vec![&record["content"]],
            _ if message["role"] != "user" || is_flagged => vec![],
            _ => blocks.iter().map(|block| &block["text"]).chain([&message["content"]]).collect(),
        };
        let texts = texts.into_iter().filter_map(Value::as_str).map(str::trim);
        let is_prose = |text: &&str| !text.starts_with(['<', '[', '{']) && *text != "Tool loaded.";
        prompts.extend(texts.filter(is_prose).map(str::to_owned));
    }
    (prompts, calls)
}

#[test]
#[ignore = "needs SNAP_CORPUS"]
fn each_prompt_and_call_of_a_session_file_is_a_turn_or_was_rewound() {
    let mut files = 0;
    for path in corpus().read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        let name = path.file_name().unwrap().to_str().unwrap();
        if !["claude-code-", "codex-", "pi-"].iter().any(|client| name.starts_with(client)) {
            continue;
        }
        let (prompts, calls) = scan(&std::fs::read_to_string(&path).unwrap());
        let Transcript { turns, losses, .. } = formats::read_file(&path, None).unwrap();
        let is_turn = |prompt: &&String| {
            let line = prompt.lines().last().unwrap_or_default();
            turns.iter().any(|turn| turn.role.is_users() && turn.text.contains(line))
        };
        let missing: Vec<_> = prompts.iter().filter(|prompt| !is_turn(prompt)).collect();
        let (kept, rewound) = (
            turns.iter().filter(|turn| turn.role == Role::Call).count(),
            losses.count(LossKind::Rewound),
        );
        println!(
            "{name}: {} prompts, {} missing, {rewound} rewound; {kept} of {calls} calls",
            prompts.len(),
            missing.len()
        );
        assert!(missing.len() as u64 <= rewound, "{name} lacks {missing:?}");
        assert!(kept == calls || kept < calls && rewound > 0, "{name} has {kept} of {calls} calls");
        files += 1;
    }
    assert!(files > 0);
}
