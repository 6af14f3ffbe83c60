//! A session in, the lines of Notes out: pointers to what the other sections do not repeat.

use super::files::list;
use super::focus::Ranking;
use super::goal::Goal;
use super::message::{is_foreign, says_something};
use super::project::CAMPAIGN_FILE;
use super::rules::Rule;
use super::{History, Project, cited, shell};
use crate::loss::LossKind;
use crate::transcript::{Action, BUNDLE_OPENING, Role, Transcript, TurnNo, numbered};

const FOCUS_TURNS: usize = 8;
const POINTERS_SHOWN: usize = 4;

/// Which turns to read for a focus.
pub fn focus(ranking: &Ranking) -> String {
    match &ranking.turns(FOCUS_TURNS)[..] {
        [] => "- No turn of this session mentions the focus.".to_owned(),
        turns => format!("- Turns that bear most on the focus, best first: {}.", numbers(turns)),
    }
}

/// Where the user's intent is to be found, beyond the goal.
pub fn origins(history: &History, goal: Option<&Goal>) -> Vec<String> {
    let mut lines = Vec::new();
    let users = || history.speeches.iter().filter(|speech| speech.is_users());
    let first = users().find(|speech| says_something(speech));
    if let Some(first) =
        first.filter(|first| goal.is_some_and(|goal| goal.first_turn() > first.turn))
    {
        lines.push(format!("- The session began with: {}", cited(&first.gist(25), first.turn)));
    }
    let is_recap = |text: &str| !text.starts_with(BUNDLE_OPENING);
    let recap = numbered(history.turns)
        .find(|(_, turn)| turn.role == Role::Summary && is_recap(&turn.text));
    if let Some((turn, _)) = recap.filter(|(turn, _)| first.is_none_or(|first| first.turn > *turn))
    {
        lines.push(format!(
            "- The machine-written recap in turn {turn} is the only record of the first request."
        ));
    }
    if users().filter(|speech| is_foreign(speech)).count() * 4 > users().count() {
        lines.push(
            "- Rules and verdicts in ordinary words are found in English only. Read the \
         user's own turns for the rest."
                .into(),
        );
    }
    lines
}

/// The pull requests and issues that the session opened, and the skills that it loaded.
pub fn pointers(history: &History) -> Vec<String> {
    let mut links = Vec::new();
    let mut skills = Vec::new();
    for (turn, result) in numbered(history.turns).filter(|(_, turn)| !turn.failed()) {
        let Some(call) = shell::call_of(result, history.turns) else { continue };
        match call.action() {
            Action::Shell(line)
                if line.contains("gh pr create") || line.contains("gh issue create") =>
            {
                let link =
                    result.text.split_whitespace().rfind(|word| word.starts_with("https://"));
                links.extend(
                    link.map(|link| format!("- Opened {} [turn {turn}]", super::files::code(link))),
                );
            }
            Action::Read(path) => {
                skills.extend(path.strip_suffix("/SKILL.md").and_then(|p| p.rsplit('/').next()))
            }
            _ if call.tool_name().eq_ignore_ascii_case("skill") => {
                skills.extend(call.arg(&["skill", "name"]))
            }
            _ => {}
        }
    }
    let mut lines = links.split_off(links.len().saturating_sub(POINTERS_SHOWN));
    let mut seen = foldhash::HashSet::default();
    skills.reverse();
    skills.retain(|skill| seen.insert(*skill));
    if !skills.is_empty() {
        lines.push(format!("- Skills that the session loaded: {}", list(&skills, POINTERS_SHOWN)));
    }
    lines
}

/// What to know about the project and the record itself.
pub fn upkeep(transcript: &Transcript, rules: &[Rule], project: Option<&Project>) -> Vec<String> {
    let mut lines = Vec::new();
    if project.is_some_and(Project::has_campaign) {
        lines.push(format!(
            "- A campaign is under way in `{CAMPAIGN_FILE}`; see `snap campaign \
         status` and `snap campaign next`."
        ));
    }
    // A rule that came before a withdrawal may be the one withdrawn.
    let standing = rules.rsplit(|rule| rule.is_withdrawal).next().unwrap_or_default();
    let mut lasting: Vec<TurnNo> =
        standing.iter().filter(|rule| rule.is_lasting()).map(|rule| rule.turn).collect();
    lasting.dedup();
    lasting.truncate(POINTERS_SHOWN);
    if !lasting.is_empty() {
        lines.push(format!(
            "- Rules that may belong in the project's rules file: turn {}.",
            numbers(&lasting)
        ));
    }
    if let count @ 1.. = transcript.losses.count(LossKind::Secret) {
        lines.push(format!("- Secrets redacted: {count}. They cannot be looked up; ask the user."));
    }
    lines
}

fn numbers(turns: &[TurnNo]) -> String {
    turns.iter().map(TurnNo::to_string).collect::<Vec<_>>().join(", ")
}
