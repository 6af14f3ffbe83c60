//! A transcript in, the Markdown handoff out.

mod project;
mod verdict;

use serde::{Deserialize, Serialize};

use crate::transcript::{Role, Transcript, Turn};
pub use project::Project;
pub use verdict::{Kind, Verdict};

/// What the user asks of the handoff, beyond what the transcript says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wishes {
    /// The goal, in place of the one found in the user's turns.
    pub goal: Option<String>,
    /// What must be true for the work to be finished.
    pub done: Option<String>,
    /// Rules to list under Constraints.
    pub pins: Vec<String>,
    /// What the next session is for. Turns, files and leads are ranked by it.
    pub focus: Option<String>,
}

/// A handoff, as it is stored in a bundle.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Handoff {
    /// `HANDOFF.md`, which a person may have edited.
    pub markdown: String,
    /// What is stored beside it.
    pub state: State,
}

/// What was pinned, and what is needed to tell a person's edits from the generated text.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct State {
    pinned: Wishes,
}

/// Writes the handoff. `earlier` is that of the bundle being rendered again, or of the bundle
/// that this session opened with.
pub fn write(
    transcript: &Transcript,
    wishes: &Wishes,
    _earlier: Option<&Handoff>,
    _project: Option<&Project>,
) -> Handoff {
    let turns = &transcript.turns;
    let asked = turns.iter().rev().find(|turn| turn.role == Role::User).map(|turn| &turn.text);
    let mut markdown = String::from("# Handoff\n");
    if let Some(goal) = wishes.goal.as_ref().or(asked) {
        let words: Vec<_> = goal.split_whitespace().take(80).collect();
        markdown += &format!("\n## Goal\n\"{}\"\n", words.join(" "));
    }
    let replies = turns.iter().filter(|turn| turn.role == Role::Assistant);
    let lines = replies.flat_map(|turn| turn.text.lines()).filter_map(Verdict::parse);
    let verdicts: String = lines.map(|verdict| format!("- {verdict}\n")).collect();
    if !verdicts.is_empty() {
        markdown += &format!("\n## Verdicts\n{verdicts}");
    }
    Handoff { markdown, state: State { pinned: wishes.clone() } }
}

/// The handoff as the prompt carries it.
pub fn for_reader(handoff: &Handoff, _turns: &[Turn]) -> String {
    handoff.markdown.clone()
}

/// The verdicts that a handoff lists as settled.
pub fn verdicts(handoff: &Handoff) -> Vec<Verdict> {
    handoff.markdown.lines().filter_map(Verdict::parse).collect()
}

/// How many leads the handoff lists as examined without a verdict.
pub fn open_leads(handoff: &Handoff) -> usize {
    handoff.markdown.lines().filter(|line| line.starts_with("- No verdict: ")).count()
}

/// How much of what `focus` speaks of occurs in the history, from 0 (nothing) to 1 (all).
pub fn shared_with_history(focus: &str, turns: &[Turn]) -> f64 {
    let words: Vec<_> = focus.split_whitespace().collect();
    let found = words.iter().filter(|word| turns.iter().any(|turn| turn.text.contains(**word)));
    found.count() as f64 / words.len().max(1) as f64
}
