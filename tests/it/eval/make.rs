//! The tests that `snap eval make` writes.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use super::{VALUES_ONLY, make, right_answers, tally};
use crate::support::{Sandbox, fixture};

#[test]
fn the_reader_gets_pages_and_questions_but_no_value() {
    let sandbox = Sandbox::new();
    let made = make(&sandbox, "test", &[&[&*fixture("sample.jsonl")], &VALUES_ONLY[..]].concat());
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
fn real_lines_are_asked_by_an_opening_that_only_they_have() {
    let sandbox = Sandbox::new();
    let line = |n: usize| format!("{} is what the ledger says of entry {n}.", n * 7919 % 1000);
    let listing = |range: std::ops::Range<usize>| {
        range.map(|n| format!("{n:>6}\t  {}\n", line(n))).collect::<String>()
    };
    let unfit = "short\n----------------------------------------\n\
        this line has a sign that is spelled out \u{200b} in its second half\n\
        these two lines open with the very same words and end in apples\n\
        these two lines open with the very same words and end in plums";
    let turns = [listing(1..21), unfit.to_owned(), format!("Again:\n{}", listing(1..11))];
    let turns = turns.map(|text| json!({"role": "user", "content": text}).to_string());
    sandbox.write("chat.jsonl", turns.join("\n"));
    let mut kinds = BTreeSet::new();
    for seed in ["1", "2", "3"] {
        let options =
            ["--values=0", "--structure=0", "--look-alikes=0", "--lines=12", "--folded=2"];
        make(&sandbox, seed, &[&["chat.jsonl", "--seed", seed], &options[..]].concat());
        let key: Value = serde_json::from_str(&sandbox.read(&format!("{seed}/key.json"))).unwrap();
        let (control, guess) = (format!("{seed}/control.txt"), format!("{seed}/guess.txt"));
        let (control, guess) = (sandbox.read(&control), sandbox.read(&guess));
        for asked in key["questions"].as_array().unwrap() {
            let [text, whole, kind] = [&asked["text"], &asked["expected"][0], &asked["kind"]]
                .map(|field| field.as_str().unwrap());
            let (turn, opening) = text.split_once(", which line opens with: ").unwrap();
            assert!((1..21).any(|n| line(n) == whole) && whole.starts_with(opening), "{asked}");
            assert!((whole.len() / 3 - 1..=whole.len() * 2 / 3).contains(&opening.len()));
            assert!(guess.contains(text) && !guess.contains(whole));
            let (before, own) = control.split_once(&format!("[{} ", &turn[3..])).unwrap();
            assert!(own.split("[turn").next().unwrap().contains(whole), "{asked}");
            assert_eq!(kind != "whole_line", before.contains(whole), "{asked}");
            kinds.insert(kind.to_owned());
        }
        let answers = json!(right_answers(&sandbox, seed)).to_string();
        sandbox.write(&format!("{seed}/answers.json"), answers.replacen(".\"", "\"", 1));
    }
    assert_eq!(kinds, ["extra_folded", "folded_line", "whole_line"].map(Into::into).into());
    let score = sandbox.json(&["eval", "score", "1", "2", "3", "--misses"]);
    assert_eq!(tally(&score, "frames", "real lines").1, 36);
    assert_eq!(score["misses"].as_array().unwrap().len(), 3, "a lost last character is a miss");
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
