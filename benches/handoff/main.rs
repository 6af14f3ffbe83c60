//! Adds up model-made grades of handoffs. `docs/handoff.md` gives the method.
//!
//! `cargo bench --bench handoff -- FOLDER...`, with one folder for each session. It holds the graded
//! `HANDOFF.md` and `grades.json`; if a writer saw the session, also `labels.json` and `plain.md`,
//! the handoff with no writer, whose lines are then not counted as right.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde::de::DeserializeOwned;

#[derive(Deserialize)]
struct Grades {
    lines: Vec<Graded>,
    goal_right: Option<bool>,
    #[serde(default)]
    rules_found: Vec<bool>,
    #[serde(default)]
    verdicts_found: Vec<bool>,
}

#[derive(Deserialize)]
struct Graded {
    line: usize,
    grade: Grade,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Grade {
    Right,
    Trivial,
    Wrong,
    Harmful,
}

#[derive(Deserialize)]
struct Labels {
    rules: Vec<String>,
    verdicts: Vec<String>,
}

fn json<T: DeserializeOwned>(path: &Path) -> Option<T> {
    let text = std::fs::read_to_string(path).ok()?;
    Some(serde_json::from_str(&text).unwrap_or_else(|error| panic!("{}: {error}", path.display())))
}

fn main() {
    let folders: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    if folders.is_empty() {
        return println!("handoff: skipped, no folder of grades was named");
    }
    let mut marks: BTreeMap<&str, Vec<bool>> = BTreeMap::new();
    let mut grades = Vec::new();
    for folder in folders.iter().map(Path::new) {
        let graded: Grades = json(&folder.join("grades.json")).expect("grades.json is missing");
        let handoff = std::fs::read_to_string(folder.join("HANDOFF.md")).expect("no HANDOFF.md");
        let plain = std::fs::read_to_string(folder.join("plain.md")).unwrap_or_default();
        for (number, text) in (1..).zip(handoff.lines()).filter(|(_, it)| it.starts_with("- ")) {
            let grade = graded.lines.iter().find(|it| it.line == number).map(|it| it.grade);
            let grade = grade.unwrap_or_else(|| panic!("{}:{number}: no grade", folder.display()));
            let is_ours = plain.lines().any(|it| it == text) || text.starts_with("- A writer saw");
            grades.extend(
                (!is_ours || matches!(grade, Grade::Wrong | Grade::Harmful)).then_some(grade),
            );
        }
        if let Some(labels) = json::<Labels>(&folder.join("labels.json")) {
            let counts = [graded.rules_found.len(), graded.verdicts_found.len()];
            assert_eq!(counts, [labels.rules.len(), labels.verdicts.len()], "{}", folder.display());
            marks.entry("goals right").or_default().push(graded.goal_right == Some(true));
            marks.entry("rules found").or_default().extend(graded.rules_found);
            marks.entry("verdicts found").or_default().extend(graded.verdicts_found);
        }
    }
    let row = |name: &str, hits: usize, all: usize| {
        println!(
            "{name:<16}{hits:>4} of {all:<4} {:5.1}%",
            100.0 * hits as f64 / all.max(1) as f64
        );
    };
    for grade in [Grade::Right, Grade::Trivial, Grade::Wrong, Grade::Harmful] {
        let name = format!("lines {grade:?}").to_lowercase();
        row(&name, grades.iter().filter(|it| **it == grade).count(), grades.len());
    }
    for (name, marks) in marks {
        row(name, marks.iter().filter(|found| **found).count(), marks.len());
    }
}
