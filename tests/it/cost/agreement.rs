//! `render`, `resume`, `cost` and `report` give one window, one plan and one advice.

use std::path::Path;

use regex::Regex;
use serde_json::{Value, json};

use super::FABLE;
use crate::chat::filler;
use crate::support::{Sandbox, corpus, fixture};

const SHAPES: [&[&str]; 5] = [
    &[],
    &["--budget", "20000"],
    &["--tail", "6000"],
    &["--focus", "translate the marketing brochure into Portuguese"],
    &["--budget", "30000", "--tail", "0", "--focus", "fix the failing test"],
];

/// The window, the session's and a fresh session's prompt, the choice and its reason.
type Advice = ([u64; 3], String, String);

fn found(pattern: &str, text: &str) -> Vec<String> {
    let groups = Regex::new(pattern).unwrap().captures(text);
    let groups = groups.unwrap_or_else(|| panic!("no {pattern} in {text:.2000}"));
    groups.iter().skip(1).map(|group| group.unwrap().as_str().to_owned()).collect()
}

fn summarised(summary: &str) -> Advice {
    let said = found(
        r"window of (\S+) tokens, the session takes ~(\S+) and a fresh one ~(\S+)\.\nRecommendation: (carry on|snap|hand off)[^.]*\. (.*)",
        summary,
    );
    let figures = [0, 1, 2].map(|at| said[at].replace(',', "").parse().unwrap());
    (figures, said[3].replace("carry on", "carry_on").replace(' ', ""), said[4].clone())
}

fn compared(cost: &Value) -> Advice {
    let [window, kept, fixed, frames, text] = [
        "/window",
        "/context/tokens",
        "/context/fixed",
        "/render/tokens/frames",
        "/render/tokens/text",
    ]
    .map(|path| cost.pointer(path).and_then(Value::as_u64).unwrap());
    let word = |key: &str| cost["recommendation"][key].as_str().unwrap().to_owned();
    ([window, kept, fixed + frames + text], word("choice"), word("reason"))
}

/// A manifest in the form that `cost` gives it.
fn outline(manifest: &Value) -> Value {
    let [history, cuts, tokens] = ["history", "cuts", "tokens"].map(|key| &manifest[key]);
    let frames = manifest["frames"].as_array().unwrap().len();
    json!({"history": history, "frames": frames, "cuts": cuts, "tokens": tokens})
}

fn manifest(bundle: &Path) -> Value {
    serde_json::from_slice(&std::fs::read(bundle.join("manifest.json")).unwrap()).unwrap()
}

/// Runs every command on `file` with `options`, and returns the manifest on which they agree.
fn agreed(sandbox: &Sandbox, file: &str, options: &[&str]) -> Value {
    let case = format!("{file} {options:?}");
    let _ = std::fs::remove_dir_all(sandbox.path("b"));
    let summary = sandbox.stdout(&[&["render", file, "-o", "b"], options].concat());
    let (advice, rendered) = (summarised(&summary), manifest(&sandbox.path("b")));
    assert_eq!(rendered["reader"]["window"], advice.0[0], "{case}");
    assert_eq!(summary.contains(", then "), advice.1 != "carry_on", "{summary}");

    let on_file = sandbox.json(&[&["cost", file], options].concat());
    assert_eq!(on_file["render"], outline(&rendered), "{case}");
    assert_eq!(compared(&on_file), advice, "{case}");
    assert_eq!(sandbox.json(&["cost", "b"]), on_file, "{case}");

    sandbox.stdout(&["report", "b"]);
    let page = sandbox.read("b/report.html");
    let shown = found(r"(?s)<p class=.advice.>\s*<strong>(.*?)\.</strong> (.*?)\n", &page);
    let choice = shown[0].to_lowercase().replace("carry on", "carry_on").replace(' ', "");
    assert_eq!((choice.trim_end_matches("alone"), &shown[1]), (&*advice.1, &advice.2), "{case}");
    let figures = |pattern| -> Vec<u64> {
        let all = Regex::new(pattern).unwrap();
        all.captures_iter(&page).map(|it| it[1].replace(',', "").parse().unwrap()).collect()
    };
    assert_eq!(figures(r"with a window of ([\d,]+) tokens and\n"), [advice.0[0]], "{case}");
    let rows = figures(r"<td>~([\d,]+)");
    assert_eq!(rows[0], advice.0[1], "{case}");
    assert!(rendered["history"] == "text" || rows.contains(&advice.0[2]), "{case}");

    // pi takes any model as it is. Codex's own program would have to make its session, so with no
    // program to be found `resume` stops after its summary.
    let has_client = ["claude-code", "claude-stream", "codex", "pi"]
        .contains(&rendered["source"]["format"].as_str().unwrap())
        && !options.contains(&"--model");
    let model = rendered["model"].as_str().unwrap();
    let to: &[&str] = if has_client { &[] } else { &["--to", "pi", "--model", model] };
    let shape = options.strip_prefix(&["--model", model]).unwrap_or(options);
    for input in [&[&[file], shape].concat(), &vec!["b"]] {
        let mut resume = sandbox.snap(&[&["resume", "--no-launch"], to, input].concat());
        let told = String::from_utf8(resume.env("PATH", "").output().unwrap().stderr).unwrap();
        // A client that the session did not run in may give its model a smaller window.
        if !has_client && summarised(&told).0[0] < advice.0[0] {
            assert!(model.starts_with("gpt-"), "{case}: {told}");
            continue;
        }
        assert_eq!(summarised(&told), advice, "{case}: resume {input:?}");
        let kept = manifest(found(r"(?m)^(.*?\.snap): [\d,]+ turns? of", &told)[0].as_ref());
        assert_eq!(outline(&kept), outline(&rendered), "{case}: resume {input:?}");
    }
    rendered
}

fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

#[test]
fn all_commands_keep_to_the_window_that_codex_records() {
    let record = |kind: &str, payload: Value| json!({"type": kind, "payload": payload});
    let said = |turn: usize| {
        let content = json!([{"type": "input_text", "text": filler(&format!("t{turn}"), 6_000)}]);
        let role = ["user", "assistant"][turn.min(1)];
        record("response_item", json!({"type": "message", "role": role, "content": content}))
    };
    let info =
        json!({"model_context_window": 100_000, "last_token_usage": {"input_tokens": 80_000}});
    let head = [
        record("session_meta", json!({"id": "s"})),
        record("turn_context", json!({"model": "gpt-5.5"})),
    ];
    let bill = record("event_msg", json!({"type": "token_count", "info": info}));
    let sandbox = Sandbox::new();
    sandbox.write("s.jsonl", lines(head.into_iter().chain((0..50).map(said)).chain([bill])));
    for options in [SHAPES[0], SHAPES[4]] {
        let manifest = agreed(&sandbox, "s.jsonl", options);
        assert_eq!(manifest["reader"]["window"], 100_000);
        assert_ne!(manifest["cuts"], json!([]));
    }
}

#[test]
fn all_commands_agree_with_frames_and_without() {
    let sandbox = Sandbox::new();
    for options in [SHAPES[3], &["--model", "deepseek-chat", "--tail", "6000"]] {
        agreed(&sandbox, &fixture("sample.jsonl"), options);
    }
}

#[test]
fn claude_code_shows_its_window_and_its_route_in_the_transcript() {
    let sandbox = Sandbox::new();
    for (selected, reply, window, route) in [
        ("claude-opus-4-6", "msg_01", 200_000, "anthropic"),
        ("claude-opus-4-6[1m]", "msg_bdrk_01", 1_000_000, "bedrock"),
        // The model was changed after this was noted.
        ("claude-sonnet-4-6[1m]", "msg_vrtx_01", 200_000, "vertex"),
    ] {
        let content = json!([{"type": "text", "text": "Hello."}]);
        let records = [
            json!({"type": "user", "sessionId": "s", "uuid": "a", "parentUuid": null,
                "message": {"role": "user", "content": "Hello?"}}),
            json!({"type": "attachment", "sessionId": "s", "uuid": "b", "parentUuid": "a",
                "attachment": {"type": "model", "identity": {"modelId": selected}}}),
            json!({"type": "assistant", "sessionId": "s", "uuid": "c", "parentUuid": "b",
                "message": {"id": reply, "model": "claude-opus-4-6", "content": content}}),
        ];
        sandbox.write("s.jsonl", lines(records));
        let expected = json!({"window": window, "route": route, "budget_tokens": window / 4});
        assert_eq!(agreed(&sandbox, "s.jsonl", &[])["reader"], expected);
        assert_eq!(sandbox.json(&["render", "b"])["reader"], expected);
    }
}

#[test]
fn an_option_that_is_given_overrides_the_one_in_the_bundle() {
    let (sandbox, file) = (Sandbox::new(), fixture("sample.jsonl"));
    sandbox.stdout(&["render", &file, "-o", "b", "--tail", "0", "--budget", "9000"]);
    for option in [["--tail", "2000"], ["--model", "claude-haiku-4-5"]] {
        let rest: &[&str] = if option[0] == "--tail" { &[] } else { &["--tail", "0"] };
        assert_eq!(
            sandbox.json(&[&["cost", "b"], &option[..]].concat()),
            sandbox.json(&[&["cost", &file, "--budget", "9000"], &option[..], rest].concat()),
        );
    }
}

#[test]
#[ignore = "needs SNAP_CORPUS"]
fn all_commands_agree_on_the_corpus() {
    let files = corpus().read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files: Vec<_> = files
        .filter(|path| !path.ends_with("facts.json") && !path.ends_with("SOURCES.md"))
        .collect();
    assert!(!files.is_empty());
    for file in files {
        let (sandbox, file) = (Sandbox::new(), file.to_str().unwrap());
        // Where no model is named, `resume` takes its client's, of which a render knows nothing.
        let is_named = !sandbox.json(&["render", file, "-o", "b"])["model"].is_null();
        let model: &[&str] = if is_named { &[] } else { &["--model", FABLE] };
        for options in SHAPES {
            agreed(&sandbox, file, &[model, options].concat());
        }
    }
}
