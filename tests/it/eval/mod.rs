//! `snap eval`, through the real binary.

mod carry;
mod eye;
mod make;
mod mock;
mod run;
mod score;

use serde_json::{Map, Value};

use crate::support::Sandbox;

/// The options that leave only planted values to ask for.
const VALUES_ONLY: [&str; 3] = ["--structure=0", "--lines=0", "--look-alikes=0"];

/// Makes a test of small pages in the folder `name`.
fn make(sandbox: &Sandbox, name: &str, options: &[&str]) -> Value {
    sandbox.json(&[&["eval", "make", "-o", name, "--frame", "896x672"], options].concat())
}

/// The right answers to the test in the folder `name`.
fn right_answers(sandbox: &Sandbox, name: &str) -> Map<String, Value> {
    let key: Value = serde_json::from_str(&sandbox.read(&format!("{name}/key.json"))).unwrap();
    let answers = key["questions"].as_array().unwrap().iter().map(|asked| &asked["expected"][0]);
    (1..).zip(answers).map(|(number, answer)| (format!("{number}"), answer.clone())).collect()
}

/// How many were right, and how many asked, in one row of a score.
fn tally(score: &Value, arm: &str, questions: &str) -> (f64, u64) {
    let mut rows = score["rows"].as_array().unwrap().iter();
    let row = rows.find(|row| row["arm"] == arm && row["questions"] == questions).unwrap();
    (row["right"].as_f64().unwrap(), row["asked"].as_u64().unwrap())
}
