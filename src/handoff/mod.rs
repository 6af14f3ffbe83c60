//! A transcript in, the Markdown handoff out, with no model call.
//!
//! The goal and the rules are the user's own words, and each verdict quotes a turn that holds its
//! evidence; what cannot be backed is listed as open. Quoted text never begins a line, so it cannot
//! pose as a heading, a rule or a verdict. Only [`Project`] looks at the machine.

mod carried;
mod check;
mod draft;
mod edits;
mod files;
mod focus;
mod goal;
mod history;
mod message;
mod notes;
mod progress;
mod project;
mod prose;
mod reader;
mod rules;
mod sheet;
mod shell;
mod todo;
mod verdict;

use std::borrow::Cow;
use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::clean;
use crate::loss::Losses;
use crate::transcript::{Transcript, Turn};
pub use check::{Checked, Finding, Problem, Standing, check, fill_turns};
use draft::{cited, is_instruction};
use history::History;
pub use project::{CAMPAIGN_FILE, Project};
pub use reader::for_reader;
use sheet::{Entry, Section, Sheet};
pub use verdict::{Kind, Verdict};

/// How a lead without a verdict opens its line.
const LEAD: &str = "- No verdict: ";

/// What the user asks of the handoff, beyond what the transcript says.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Wishes {
    /// The goal, in place of the one found in the user's turns. It lasts through later renders.
    pub goal: Option<String>,
    /// What must be true for the work to be finished. It lasts too.
    pub done: Option<String>,
    /// Rules to add under Constraints. They last too.
    pub pins: Vec<String>,
    /// What the next session is for. Turns, files and leads are ranked by it, in this render only.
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
    pinned: Pins,
    /// The Markdown as it would be with no edits.
    generated: String,
    /// Generated lines that a person removed.
    deleted: BTreeSet<String>,
}

/// The lines that the user pinned, as they stand in the Markdown.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
struct Pins {
    goal: Option<Vec<String>>,
    done: Option<Vec<String>>,
    rules: Vec<String>,
}

impl Handoff {
    /// Takes the Goal, Done means and pinned rules as they now stand for the user's own.
    pub fn accept(&mut self) {
        let sheet = Sheet::parse(&redacted(&self.markdown));
        let generated = Sheet::parse(&self.state.generated);
        let lines = |sheet: &Sheet, section| -> Vec<String> {
            sheet.section(section).map(|entry| entry.text.clone()).collect()
        };
        let Pins { goal, done, rules } = &mut self.state.pinned;
        for (pin, section) in [(goal, Section::Goal), (done, Section::DoneMeans)] {
            if pin.is_some() || !edits::says(&sheet, section, &lines(&generated, section)) {
                *pin = Some(lines(&sheet, section)).filter(|lines| !lines.is_empty());
            }
        }
        rules.retain(|rule| sheet.holds(Section::Constraints, rule));
    }
}

/// Writes the handoff of a cleaned transcript. `earlier` is that of the bundle being rendered
/// again, or of the bundle that this session opened with; its pins and a person's edits last.
pub fn write(
    transcript: &Transcript,
    wishes: &Wishes,
    earlier: Option<&Handoff>,
    project: Option<&Project>,
) -> Handoff {
    let State { mut pinned, generated: old, mut deleted } =
        earlier.map(|it| it.state.clone()).unwrap_or_default();
    // An emptied file is a request to start afresh, not to delete every line for good.
    let edited = earlier.map(|it| &it.markdown).filter(|markdown| !markdown.trim().is_empty());
    let is_edited = edited.is_some_and(|markdown| *markdown != old || !deleted.is_empty());
    let mut theirs =
        Sheet::parse(&redacted(edited.filter(|_| is_edited).map_or("", String::as_str)));
    let mut old = Sheet::parse(if is_edited { &old } else { "" });

    let mut renewed = Vec::new();
    for (wish, pin, section) in [
        (&wishes.goal, &mut pinned.goal, Section::Goal),
        (&wishes.done, &mut pinned.done, Section::DoneMeans),
    ] {
        let Some(line) = wish.as_deref().and_then(pinned_line) else { continue };
        // The same wish again, as from a script, is no reason to undo an edit.
        if pin.replace(vec![line.clone()]).is_none_or(|earlier| earlier != [&*line]) {
            theirs.section_mut(section).clear();
            renewed.push(line);
        }
    }
    for line in wishes.pins.iter().filter_map(|rule| pinned_line(rule)) {
        if !pinned.rules.contains(&line) {
            pinned.rules.push(line.clone());
            renewed.push(line);
        }
    }
    for content in renewed.into_iter().map(|line| Entry::new(line).content()) {
        old.parts
            .iter_mut()
            .for_each(|part| part.entries.retain(|entry| entry.content() != content));
        deleted.remove(&content);
    }

    let focus = wishes.focus.as_deref().filter(|focus| !focus.trim().is_empty()).map(redacted);
    let new = draft::draft(transcript, &pinned, focus.as_deref(), project);
    // Names from git and text of a lost bundle have not been through the cleaner.
    let generated = redacted(&new.to_string()).into_owned();
    let markdown = if is_edited {
        edits::merge(&old, theirs, Sheet::parse(&generated), &mut deleted).to_string()
    } else {
        deleted.clear();
        generated.clone()
    };
    Handoff { markdown, state: State { pinned, generated, deleted } }
}

fn pinned_line(wish: &str) -> Option<String> {
    let words = prose::clip(&redacted(wish), usize::MAX);
    (!words.is_empty()).then(|| format!("- \"{words}\" (pinned)"))
}

fn redacted(text: &str) -> Cow<'_, str> {
    clean::text(text, &mut Losses::default())
}

/// The verdicts that a handoff lists as settled, each with the turn of its evidence.
pub fn verdicts(handoff: &Handoff) -> Vec<Verdict> {
    let sheet = Sheet::parse(&redacted(&handoff.markdown));
    sheet.section(Section::Verdicts).filter_map(Entry::verdict).collect()
}

/// How many leads the handoff lists as examined without a verdict.
pub fn open_leads(handoff: &Handoff) -> usize {
    handoff.markdown.lines().filter(|line| line.starts_with(LEAD)).count()
}

/// The share of a focus's words that occur in the history, from 0 (none) to 1 (all).
pub fn shared_with_history(focus: &str, turns: &[Turn]) -> f64 {
    focus::Ranking::new(focus, turns).shared()
}
