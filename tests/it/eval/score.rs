//! How `snap eval score` grades answers.

use serde_json::json;

use super::{VALUES_ONLY, make, right_answers, tally};
use crate::support::{Sandbox, fixture};

/// Makes a test of exact values, and answers all but `wrong` of them rightly.
fn answered(sandbox: &Sandbox, seed: &str, wrong: usize) {
    make(sandbox, seed, &[&["--seed", seed, "--pages", "1"], &VALUES_ONLY[..]].concat());
    let mut answers = right_answers(sandbox, seed);
    answers.values_mut().take(wrong).for_each(|answer| *answer = json!("misread"));
    sandbox.write(&format!("{seed}/answers.json"), format!("\u{feff}{}", json!(answers)));
}

#[test]
fn tests_are_pooled_and_half_of_the_values_cannot_be_guessed() {
    let sandbox = Sandbox::new();
    answered(&sandbox, "1", 0);
    answered(&sandbox, "2", 4);
    let score = sandbox.json(&["eval", "score", "1", "2", "--misses"]);
    assert_eq!(tally(&score, "frames", "exact values"), (92.0, 96));
    assert_eq!(tally(&score, "frames", "hex").1 + tally(&score, "frames", "number").1, 48);
    assert_eq!(score["misses"].as_array().unwrap().len(), 4);
    assert_eq!(score["advice"]["profile"], "large");
    assert!(sandbox.stdout(&["eval", "score", "1", "2"]).contains("89.8-98.4%"));
    assert!(sandbox.failure(&["eval", "score", "1", "1"]).contains("repeats a test"));
}

#[test]
fn a_saved_profile_becomes_the_models_default() {
    let sandbox = Sandbox::new();
    sandbox.write("chat.txt", "hello");
    let render = ["render", "chat.txt", "--model", "claude-opus-5-6", "--images", "always"];
    assert_eq!(sandbox.json(&render)["profile"], "large");
    answered(&sandbox, "1", 1);
    sandbox.snap(&["eval", "score", "1", "--save"]).assert().code(2);
    sandbox.stdout(&["eval", "score", "1", "--save", "--model", "claude-opus-5-6"]);
    assert_eq!(sandbox.json(&render)["profile"], "balanced");
}

#[test]
fn silence_is_wrong_even_where_nothing_was_stated() {
    let sandbox = Sandbox::new();
    make(&sandbox, "test", &[]);
    assert!(sandbox.failure(&["eval", "score", "test"]).contains("no answers yet"));
    sandbox.write("few.json", r#"{"1": "a guess"}"#);
    let score = sandbox.json(&["eval", "score", "test", "--answers", "few.json"]);
    assert_eq!(tally(&score, "frames", "absent"), (0.0, 3));
    sandbox.write("test/answers.json", r#"{"0": "counted from zero"}"#);
    assert!(sandbox.failure(&["eval", "score", "test"]).contains("questions 1 to 101"));
}

#[test]
fn a_stored_test_of_each_version_still_scores() {
    for (version, questions, right) in [("eval-1", "exact values", 4), ("eval-2", "real lines", 3)]
    {
        let sandbox = Sandbox::new();
        for (name, content) in sandbox.files(&fixture(&format!("stored/{version}"))) {
            sandbox.write(&format!("test/{name}"), content);
        }
        let score = sandbox.json(&["eval", "score", "test"]);
        assert_eq!(tally(&score, "frames", questions), (right as f64, right), "{version}");
    }
}
