//! A session in, the lines of Notes out: what to know about the record and the project.

use crate::handoff::focus::Ranking;
use crate::handoff::project::{CAMPAIGN_FILE, Project};
use crate::handoff::text::list;
use crate::transcript::Transcript;
use crate::turn::{LossKind, Turn, TurnNo};

const FOCUS_TURNS: usize = 8;
const SKILLS_SHOWN: usize = 4;

/// How far a writer has seen the session.
pub fn writer(saw: Option<TurnNo>) -> String {
    const NONE: &str = "No writer has seen this whole session, so this handoff may not say which \
        request is current or which rules stand. A person can get one with `/snap` or `--writer`.";
    let up_to =
        |saw| format!("A writer saw this session up to turn {saw}, and its quotes were checked.");
    saw.map_or(NONE.into(), up_to)
}

/// Which turns to read for a focus.
pub fn focus(ranking: &Ranking) -> String {
    let turns: Vec<String> = ranking.turns(FOCUS_TURNS).iter().map(TurnNo::to_string).collect();
    match turns.is_empty() {
        true => "No turn of this session mentions the focus.".to_owned(),
        false => format!("Turns that bear most on the focus, best first: {}.", turns.join(", ")),
    }
}

/// The skills that were loaded, a campaign, and the secrets that were redacted.
pub fn others(
    transcript: &Transcript,
    skills: &[String],
    project: Option<&Project>,
) -> Vec<String> {
    let mut lines = Vec::new();
    let (latest_first, mut seen) = (skills.iter().rev(), foldhash::HashSet::default());
    let skills: Vec<&str> =
        latest_first.map(String::as_str).filter(|it| seen.insert(*it)).collect();
    if !skills.is_empty() {
        lines.push(format!("Skills that the session loaded: {}", list(&skills, SKILLS_SHOWN)));
    }
    if project.is_some_and(|it| it.has_campaign) {
        lines.push(format!(
            "The project has a list of work for `snap campaign` in `{CAMPAIGN_FILE}`."
        ));
    }
    if let count @ 1.. = transcript.losses.count(LossKind::Secret) {
        lines.push(format!("Values redacted as secrets: {count}. They cannot be looked up."));
    }
    lines
}

/// The skills that the turns after the first `known` loaded, in order.
pub fn skills(turns: &[Turn], known: usize) -> impl Iterator<Item = String> {
    let results = turns[known..].iter().filter(|it| !it.failed());
    results.filter_map(|result| Some(result.call_in(turns)?.skill()?.to_owned()))
}
