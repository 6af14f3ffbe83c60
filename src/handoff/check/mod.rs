//! A handoff, its transcript and its project in, what is wrong with the handoff out.
//!
//! The check proves that evidence exists, not that the conclusion drawn from it is right.

mod finding;
mod quotes;
mod tree;

use super::markdown::{Entry, Markdown};
use super::project::Project;
use super::sheet::Section;
use super::stored::Handoff;
use super::text::{clip, redacted};
use crate::clean;
use crate::transcript::Transcript;
use crate::turn::{LossKind, Losses};
pub use finding::{Checked, Finding, Problem, Standing};
pub use quotes::fill_turns;

/// Verdicts, rules and leads are never cut, so they do not count.
const MAX_WORDS: usize = 600;

/// Holds a handoff against a cleaned transcript and, if given, the working tree. One that was
/// written elsewhere comes with a default state.
pub fn check(handoff: &Handoff, transcript: &Transcript, project: Option<&Project>) -> Checked {
    let (safe, mut findings) = without_secrets(&handoff.markdown);
    let sheet = Markdown::parse(&safe);
    let verdicts = quotes::grade(&sheet, &handoff.state, &transcript.turns, &mut findings);
    findings.extend(pins(handoff, &sheet));
    findings.extend(tree::stale(&verdicts, transcript, project));
    findings.extend(tree::files(&sheet, transcript, project));

    let counted = sheet.entries().filter(|(section, entry)| {
        !matches!(section, Some(Section::Verdicts | Section::Constraints | Section::Leads))
            && entry.verdict().is_none()
    });
    let words = counted.map(|(_, entry)| entry.content().split(' ').count()).sum();
    if words > MAX_WORDS {
        let message = format!(
            "{words} words apart from verdicts, rules and leads; aim for {MAX_WORDS} at most"
        );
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

fn pins(handoff: &Handoff, sheet: &Markdown) -> Vec<Finding> {
    let pinned = &handoff.state.pinned;
    let mut findings = Vec::new();
    for (section, pin) in [(Section::Goal, &pinned.goal), (Section::DoneMeans, &pinned.done)] {
        let changed = pin.as_ref().filter(|pin| !sheet.says(section, pin));
        if let Some(first) = changed.and_then(|pin| pin.first()) {
            let line = sheet.section(section).next().map(|entry| entry.number);
            let (title, was) = (section.title(), clip(&Entry::new(first).content(), 20));
            let message = format!("{title} differs from what the user pinned, {was}");
            findings.push(Problem::ChangedPin.at(line, message));
        }
    }
    let gone = pinned.rules.iter().filter(|rule| !sheet.holds(Section::Constraints, rule));
    findings.extend(gone.map(|rule| {
        let rule = Entry::new(rule).content();
        Problem::ChangedPin.at(None, format!("Constraints lacks {rule}"))
    }));
    findings
}
