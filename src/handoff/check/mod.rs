//! A handoff, its transcript and its project in, what is wrong with the handoff out.
//!
//! The check proves that evidence exists, not that the conclusion drawn from it is right.

mod tree;
mod verdicts;

use serde::Serialize;

use super::prose::{Speech, clip};
use super::sheet::{Entry, Section, Sheet};
use super::{Handoff, History, Project, edits, redacted};
use crate::clean;
use crate::loss::{LossKind, Losses};
use crate::transcript::Transcript;
pub use verdicts::{Standing, fill_turns};

/// Verdicts and rules are never cut, so they do not count.
const MAX_WORDS: usize = 600;

/// The result of a check.
#[derive(Clone, Debug, Serialize)]
pub struct Checked {
    /// Whether no finding is a fault.
    pub ok: bool,
    /// Each verdict line, graded.
    pub verdicts: Vec<Standing>,
    /// Faults and warnings, in the order of their lines.
    pub findings: Vec<Finding>,
    /// The length apart from verdicts and rules.
    pub words: usize,
}

/// One fault or warning.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The line of the handoff, counted from 1, if it is about one.
    pub line: Option<usize>,
    /// What kind it is.
    pub problem: Problem,
    /// A fault fails the check; a warning does not.
    pub fault: bool,
    /// What is wrong, for a person.
    pub message: String,
}

/// What a check can find.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Problem {
    /// A verdict's quote is missing, too short or not in the transcript.
    Unsupported,
    /// A quote is not in the turn that it cites, or a rule is not the user's own words there.
    WrongTurn,
    /// The Goal, Done means or a rule differs from what the user pinned.
    ChangedPin,
    /// A line holds a secret.
    Secret,
    /// A verdict cites no turn.
    MissingTurn,
    /// Something is mentioned as examined, with no verdict.
    NoVerdict,
    /// The transcript holds a verdict that the handoff leaves out.
    LeftOut,
    /// A file that a verdict rests on has changed since.
    Stale,
    /// The Goal or Done means is not in the user's words, and nothing is pinned.
    ChangedGoal,
    /// Files changed disagrees with the transcript or the working tree.
    Files,
    /// The handoff is too long.
    Length,
}

impl Problem {
    fn at(self, line: impl Into<Option<usize>>, message: impl Into<String>) -> Finding {
        let fault =
            matches!(self, Self::Unsupported | Self::WrongTurn | Self::ChangedPin | Self::Secret);
        Finding { line: line.into(), problem: self, fault, message: message.into() }
    }
}

/// Holds a handoff against a cleaned transcript and, if given, the working tree. One that was
/// written elsewhere comes with a default [`State`](super::State).
pub fn check(handoff: &Handoff, transcript: &Transcript, project: Option<&Project>) -> Checked {
    let (safe, mut findings) = without_secrets(&handoff.markdown);
    let sheet = Sheet::parse(&safe);
    let history = History::of(&transcript.turns);
    let verdicts = verdicts::grade(&sheet, &history, &mut findings);
    verdicts::compare(&sheet, &history, &mut findings);
    findings.extend(pins(handoff, &sheet));
    findings
        .extend(sheet.section(Section::Constraints).filter_map(|rule| misquoted(rule, &history)));
    findings.extend(tree::stale(&verdicts, transcript, project));
    findings.extend(tree::files(&sheet, transcript, project));

    let counted = sheet.entries().filter(|(section, entry)| {
        !matches!(section, Some(Section::Verdicts | Section::Constraints))
            && entry.verdict().is_none()
    });
    let words = counted.map(|(_, entry)| entry.content().split(' ').count()).sum();
    if words > MAX_WORDS {
        let message =
            format!("{words} words apart from verdicts and rules; aim for {MAX_WORDS} at most");
        findings.push(Problem::Length.at(None, message));
    }
    findings.sort_by_key(|finding| finding.line.unwrap_or(usize::MAX));
    Checked { ok: !findings.iter().any(|finding| finding.fault), verdicts, findings, words }
}

/// The text with its secrets redacted and its lines where they were, so that no message repeats
/// one.
fn without_secrets(markdown: &str) -> (String, Vec<Finding>) {
    let mut losses = Losses::default();
    let cleaned = clean::text(markdown, &mut losses);
    if losses.count(LossKind::Secret) == 0 {
        return (markdown.to_owned(), Vec::new());
    }
    // A secret such as a private key spans lines, so the lines to blame are those that are gone.
    let kept: foldhash::HashSet<&str> = cleaned.lines().collect();
    let mut findings = Vec::new();
    let mut in_secret = false;
    let lines = markdown.lines().enumerate().map(|(index, line)| {
        let follows = std::mem::replace(&mut in_secret, !kept.contains(line));
        let alone = redacted(line);
        if in_secret && (!follows || alone != line) {
            findings.push(Problem::Secret.at(index + 1, "holds a secret; remove it"));
        }
        if in_secret && alone == line { "".into() } else { alone }
    });
    (lines.collect::<Vec<_>>().join("\n"), findings)
}

fn pins(handoff: &Handoff, sheet: &Sheet) -> Vec<Finding> {
    const WAY_OUT: &str = "restore it, or run with --accept if the change is yours";
    let pinned = &handoff.state.pinned;
    let generated = Sheet::parse(&handoff.state.generated);
    let mut findings = Vec::new();
    for (section, pin) in [(Section::Goal, &pinned.goal), (Section::DoneMeans, &pinned.done)] {
        let quoted: Vec<String> =
            generated.section(section).map(|entry| entry.text.clone()).collect();
        let (problem, expected, source) = match pin {
            Some(pin) => (Problem::ChangedPin, pin, "what the user pinned"),
            None => (Problem::ChangedGoal, &quoted, "the user's words"),
        };
        if let Some(first) = expected.first().filter(|_| !edits::says(sheet, section, expected)) {
            let line = sheet.section(section).next().map(|entry| entry.number);
            let (title, was) = (section.title(), clip(&Entry::new(first).content(), 20));
            findings
                .push(problem.at(line, format!("{title} differs from {source}, {was}; {WAY_OUT}")));
        }
    }
    let gone = pinned.rules.iter().filter(|rule| !sheet.holds(Section::Constraints, rule));
    findings.extend(gone.map(|rule| {
        let rule = Entry::new(rule).content();
        Problem::ChangedPin.at(None, format!("Constraints lacks {rule}; {WAY_OUT}"))
    }));
    findings
}

/// A rule of the form `"words" [turn N]` must be what the user typed in that turn.
fn misquoted(rule: &Entry, history: &History) -> Option<Finding> {
    let content = rule.content();
    let (words, turn) = content.strip_prefix('"')?.strip_suffix(']')?.rsplit_once("\" [turn ")?;
    let turn = turn.parse().ok()?;
    let at = history.speeches.binary_search_by_key(&turn, |speech| speech.turn);
    let typed = |speech: &Speech| {
        let sentences: Vec<&str> = speech.sentences.iter().map(|sentence| sentence.text).collect();
        speech.is_users()
            && clip(&sentences.join(" "), usize::MAX).contains(words.trim_end_matches('…'))
    };
    let message = format!("the user did not type these words in turn {turn}");
    (!at.is_ok_and(|at| typed(&history.speeches[at])))
        .then(|| Problem::WrongTurn.at(rule.number, message))
}
