//! `snap render` and the commands that read its bundle, through the real binary.

use std::io::Read;
use std::process::Stdio;

use serde_json::Value;

use crate::chat::Chat;
use crate::support::{Sandbox, corpus, fixture};

fn frames(manifest: &Value) -> &Vec<Value> {
    manifest["frames"].as_array().unwrap()
}

#[test]
fn the_sample_becomes_frames_and_a_summary() {
    let sandbox = Sandbox::new();
    let summary = sandbox.stdout(&["render", &fixture("sample.jsonl")]);
    for expected in
        ["balanced frames", "as text", "x fewer", "$", "No turn was cut", "snap resume sample.snap"]
    {
        assert!(summary.contains(expected), "{expected:?} is missing from:\n{summary}");
    }
    let manifest = sandbox.json(&["render", &fixture("sample.jsonl")]);
    assert_eq!(
        manifest,
        serde_json::from_str::<Value>(&sandbox.read("sample.snap/manifest.json")).unwrap()
    );
    assert!(frames(&manifest).len() >= 3);
    for frame in frames(&manifest) {
        let png = std::fs::read(sandbox.path("sample.snap").join(frame["file"].as_str().unwrap()))
            .unwrap();
        let decoder = png::Decoder::new(std::io::Cursor::new(&png)).read_info().unwrap();
        assert_eq!(decoder.info().size(), (1568, frame["height"].as_u64().unwrap() as u32));
        assert!(png.len() < 500_000);
    }
}

#[test]
fn any_thread_count_gives_the_same_bytes() {
    let sandbox = Sandbox::new();
    for threads in ["1", "2", "7"] {
        let mut render = sandbox.snap(&["render", &fixture("sample.jsonl"), "-o", threads]);
        render.env("RAYON_NUM_THREADS", threads).assert().success();
    }
    assert!(sandbox.files("1") == sandbox.files("2"));
    assert!(sandbox.files("1") == sandbox.files("7"));
}

#[test]
fn standard_input_gives_the_same_bundle_as_a_file() {
    let sandbox = Sandbox::new();
    let chat = Chat::new("a").user("find the leak").work(20).jsonl();
    sandbox.write("a.jsonl", &chat);
    sandbox.stdout(&["render", "a.jsonl"]);
    sandbox.snap(&["render", "-"]).write_stdin(chat).assert().success();
    assert!(sandbox.files("a.snap") == sandbox.files("transcript.snap"));
}

#[test]
fn a_short_chat_stays_text_unless_frames_are_asked_for() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", Chat::new("a").user("what is 2 + 2?").reply("It is four.").jsonl());
    let summary = sandbox.stdout(&["render", "a.jsonl"]);
    assert!(summary.contains("Recommendation: carry on") && !summary.contains("snap resume"));
    assert_eq!(sandbox.json(&["render", "a.jsonl"])["history"], "text");
    let prompt = sandbox.stdout(&["prompt", "a.snap", "--api", "chat"]);
    assert!(prompt.contains("It is four.") && !prompt.contains("frame"), "{prompt}");
    assert_eq!(frames(&sandbox.json(&["render", "a.jsonl", "--images", "always"])).len(), 1);
}

#[test]
fn without_images_the_words_and_the_last_turns_remain() {
    let sandbox = Sandbox::new();
    let chat = Chat::new("a")
        .user("find the leak")
        .shell("ls", "early-output")
        .work(30)
        .reply("Last reply.");
    sandbox.write("a.jsonl", chat.jsonl());
    sandbox.stdout(&["render", "a.jsonl"]);
    let manifest = sandbox.json(&["render", "a.jsonl", "--images", "never"]);
    assert_eq!((manifest["history"].as_str(), frames(&manifest).len()), (Some("omitted"), 0));
    assert!(!sandbox.path("a.snap/frame-001.png").exists());
    let summary = sandbox.stdout(&["render", "a.jsonl", "--images", "never"]);
    assert!(summary.contains("part of the history") && !summary.contains("x fewer"), "{summary}");
    let prompt = sandbox.stdout(&["prompt", "a.snap"]);
    assert!(prompt.contains("> find the leak") && prompt.contains("> Last reply."));
    assert!(!prompt.contains("early-output"));
}

#[test]
fn show_and_grep_give_exact_text() {
    let sandbox = Sandbox::new();
    let output = "def f():\n\treturn 1  \n- pool 3/50 in use";
    sandbox.write("a.jsonl", Chat::new("a").user("look").shell("cat f.py", output).jsonl());
    sandbox.stdout(&["render", "a.jsonl", "--images", "always"]);
    assert_eq!(
        sandbox.stdout(&["show", "a.snap", "3"]),
        format!("=== turn 3, result Bash ===\n{output}\n")
    );
    assert_eq!(sandbox.json(&["show", "a.snap", "2-3"])[1]["text"], output);
    assert!(sandbox.stdout(&["show", "a.snap", "3", "--drawn"]).contains("pool 3/50"));
    assert!(sandbox.failure(&["show", "a.snap", "4"]).contains("1 to 3"));
    assert_eq!(
        sandbox.stdout(&["grep", "a.snap", "-F", "- pool 3/50"]),
        "3:result:- pool 3/50 in use\n"
    );
    sandbox.snap(&["grep", "a.snap", "absent"]).assert().code(1).stdout("");
    sandbox.snap(&["grep", "a.snap", "f("]).assert().code(2);
}

#[test]
fn several_files_share_a_table_and_a_bad_one_stops_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("logs/one/a.jsonl", Chat::new("a").user("first").jsonl());
    sandbox.write("logs/two/a.jsonl", Chat::new("b").user("second").jsonl());
    sandbox.write("logs/c.jsonl", Chat::new("c").user("third").jsonl());
    sandbox.write("logs/empty.jsonl", "");
    // The second run meets the first one's bundles inside the folder that it reads.
    for _ in 0..2 {
        let run = sandbox.snap(&["render", "logs", "-o", "logs/out", "--json"]).assert().code(1);
        let outcomes: Vec<Value> = serde_json::from_slice(&run.get_output().stdout).unwrap();
        let bundles: Vec<_> =
            outcomes.iter().filter_map(|outcome| outcome["bundle"].as_str()).collect();
        assert_eq!((outcomes.len(), bundles.len()), (4, 3));
        for (bundle, word) in bundles.into_iter().zip(["third", "first", "second"]) {
            sandbox.stdout(&["grep", bundle, word]);
        }
        assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("empty.jsonl"));
    }
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    sandbox.stdout(&["render", &fixture("sample.jsonl")]);
    let mut show = sandbox.process(&["show", "sample.snap"]);
    let mut show = show.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    show.stdout.take().unwrap().read_exact(&mut [0; 10]).unwrap();
    let ended = show.wait_with_output().unwrap();
    assert!(ended.status.success() && ended.stderr.is_empty(), "{ended:?}");
}

#[test]
fn no_text_can_drive_the_terminal() {
    let sandbox = Sandbox::new();
    // Windows allows no such name.
    let name = if cfg!(windows) { "a.jsonl" } else { "a\u{1b}]0;owned\u{7}.jsonl" };
    sandbox.write(name, Chat::new("a").user("hello \u{1b}[2J\u{9b}31m").jsonl());
    let mut printed = sandbox.stdout(&["render", name, "--model", "m\u{1b}[2J"]);
    sandbox.stdout(&["render", name, "-o", "b"]);
    sandbox.write(
        "b/source.jsonl",
        sandbox.read("b/source.jsonl").replace("hello", r"\u001b[2J\u009b"),
    );
    printed += &sandbox.stdout(&["show", "b"]);
    assert!(!printed.contains(['\u{1b}', '\u{7}', '\u{9b}']), "{printed:?}");
}

#[test]
#[ignore = "needs SNAP_CORPUS"]
fn the_corpus_renders_uncut_and_its_strings_can_be_found() {
    let corpus = corpus();
    let facts: Value =
        serde_json::from_slice(&std::fs::read(corpus.join("facts.json")).unwrap()).unwrap();
    let sandbox = Sandbox::new();
    for (name, facts) in facts.as_object().unwrap() {
        let file = corpus.join(name);
        let manifest = sandbox.json(&[
            "render",
            file.to_str().unwrap(),
            "-o",
            name,
            "--model",
            "claude-fable-5-2",
        ]);
        assert_eq!(manifest["cuts"], serde_json::json!([]), "{name}");
        assert!(
            frames(&manifest).iter().all(|frame| frame["bytes"].as_u64().unwrap() < 500_000),
            "{name}"
        );
        for string in facts["strings"].as_array().unwrap() {
            // One of the strings lies in a model's reasoning, which is never stored.
            let text = string["text"].as_str().unwrap();
            let status = if text.starts_with("- The user says:") { 1 } else { 0 };
            sandbox.snap(&["grep", name, "-F", text]).assert().code(status);
        }
    }
}
