//! A session and its project in, the lines of Files changed out.
//!
//! The edit calls are the record of what the agent changed, committed or not. What git adds is
//! labelled as git's, since anyone may have made those changes.

use foldhash::{HashMap, HashSet};

use crate::handoff::focus::Ranking;
use crate::handoff::project::Project;
use crate::handoff::text::{code, list};
use crate::transcript::Transcript;
use crate::turn::{Turn, TurnNo, numbered};

/// The manifest lists every file; past this many the handoff keeps the most relevant.
const EDITED_SHOWN: usize = 40;
const FROM_GIT_SHOWN: usize = 12;

pub const FROM_GIT: &str = "Also changed since the session began, by anyone (from git): ";
pub const HEAD: &str = "Now (from git): ";

/// Each file that an edit call changed, with the turn of its last edit, oldest first.
pub fn edited(transcript: &Transcript) -> Vec<(TurnNo, &str)> {
    let mut last: HashMap<&str, TurnNo> = HashMap::default();
    for (number, turn) in numbered(&transcript.turns) {
        let call = turn.call_turn().unwrap_or(number);
        last.extend(turn.changed().iter().map(|path| (transcript.relative(path), call)));
    }
    let mut edited: Vec<_> = last.into_iter().map(|(path, turn)| (turn, path)).collect();
    edited.sort_unstable();
    edited
}

/// The files in which each edit was followed by its exact opposite.
fn undone(transcript: &Transcript) -> HashSet<&str> {
    let mut standing: HashMap<&str, Vec<Option<(&str, &str)>>> = HashMap::default();
    for result in &transcript.turns {
        for path in result.changed() {
            let edit = result.call_in(&transcript.turns).and_then(Turn::replacement);
            let edits = standing.entry(transcript.relative(path)).or_default();
            let opposite = edit.map(|(old, new)| (new, old));
            if edits.pop_if(|last| last.is_some() && *last == opposite).is_none() {
                edits.push(edit);
            }
        }
    }
    standing.into_iter().filter(|(_, edits)| edits.is_empty()).map(|(path, _)| path).collect()
}

pub fn lines(transcript: &Transcript, project: Option<&Project>, ranking: &Ranking) -> Vec<String> {
    let edited = edited(transcript);
    let known: HashSet<&str> = edited.iter().map(|(_, path)| *path).collect();
    let shown = ranking.best(edited, EDITED_SHOWN);
    let undone = undone(transcript);
    let remark = |path| if undone.contains(path) { " (edited, then undone)" } else { "" };
    let mut lines: Vec<String> =
        shown.iter().map(|(_, path)| format!("{}{}", code(path), remark(path))).collect();
    if known.len() > shown.len() {
        lines.push(format!("{} more are listed in manifest.json.", known.len() - shown.len()));
    }
    if let Some(git) = project.and_then(Project::git) {
        let others: Vec<&str> =
            git.changed.iter().map(String::as_str).filter(|path| !known.contains(path)).collect();
        if !others.is_empty() {
            lines.push(format!("{FROM_GIT}{}", list(&others, FROM_GIT_SHOWN)));
        }
        lines.push(format!("{HEAD}branch {}, HEAD {}", code(&git.branch), code(&git.head)));
    }
    lines
}
