//! The tests that `snap eval make` writes.

use std::collections::BTreeSet;
use std::fs;

use serde_json::json;

use super::{make, right_answers, tally};
use crate::support::{Sandbox, fixture};

#[test]
fn the_reader_gets_pages_and_questions_but_no_value() {
    let sandbox = Sandbox::new();
    let made = make(&sandbox, "test", &[&fixture("sample.jsonl"), "--structure", "0"]);
    assert_eq!((&made["pages"], &made["questions"]), (&json!(2), &json!(48)));
    assert_eq!(made["tokens"], 2 * (896 / 28) * (672 / 28), "both pages are full");
    assert!(made["chars_per_token"].as_f64().unwrap() > 15.0, "{made}");

    let files = fs::read_dir(sandbox.path("test/reader")).unwrap();
    let names: BTreeSet<_> = files.map(|file| file.unwrap().file_name()).collect();
    let expected = ["frame-001.png", "frame-002.png", "guide.txt", "questions.txt"];
    assert_eq!(names, expected.map(Into::into).into());
    let shown = sandbox.read("test/reader/guide.txt") + &sandbox.read("test/reader/questions.txt");
    for answer in right_answers(&sandbox, "test").values() {
        assert!(!shown.contains(answer.as_str().unwrap()), "{answer}");
    }
}

#[test]
fn a_seed_decides_the_test() {
    let sandbox = Sandbox::new();
    let page = |name: &str, seed| {
        make(&sandbox, name, &["--seed", seed]);
        fs::read(sandbox.path(&format!("{name}/reader/frame-001.png"))).unwrap()
    };
    let first = page("a", "5");
    assert!(first == page("b", "5") && first != page("c", "6"));
    assert_eq!(sandbox.read("a/key.json"), sandbox.read("b/key.json"));
}

#[test]
fn a_secret_in_the_transcript_stays_out_of_the_test() {
    let sandbox = Sandbox::new();
    let secret = format!("ghp_{}", "aB3dE6gH9".repeat(4));
    sandbox.write(
        "chat.jsonl",
        json!({"role": "user", "content": format!("use {secret} now")}).to_string(),
    );
    make(&sandbox, "test", &["chat.jsonl", "--model", "claude-fable-5-2"]);
    let control = sandbox.read("test/control.txt");
    assert!(control.contains("> use ") && !control.contains(&secret));
}

#[test]
fn what_cannot_be_made_is_refused_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    let crowded = ["eval", "make", "-o", "test", "--frame", "224x224", "--values", "500"];
    let refusal = sandbox.snap(&crowded).assert().code(2);
    assert!(String::from_utf8_lossy(&refusal.get_output().stderr).contains("more pages"));
    assert!(!sandbox.path("test").exists());

    sandbox.write("test/key.json", "mine");
    assert!(sandbox.failure(&["eval", "make", "-o", "test", "--pages", "1"]).contains("not empty"));
    assert_eq!(sandbox.read("test/key.json"), "mine");
}

#[test]
fn a_squad_file_is_scored_by_f1() {
    let sandbox = Sandbox::new();
    let qas = json!([
        {"question": "Where does the river end?", "answers": [{"text": "the North Sea"}]},
        {"question": "Who named it?", "answers": [], "is_impossible": true},
    ]);
    let paragraph = json!({"context": "The river ends in the North Sea.", "qas": qas});
    sandbox.write("squad.json", json!({"data": [{"paragraphs": [paragraph]}]}).to_string());
    make(&sandbox, "test", &["--squad", "squad.json"]);
    let answers = json!(right_answers(&sandbox, "test")).to_string();
    sandbox.write("test/answers.json", answers.replace("the North Sea", "Red Sea"));
    assert_eq!(tally(&sandbox.json(&["eval", "score", "test"]), "frames", "squad"), (1.5, 2));
}
