//! A session and its project in, the lines of Files changed out.
//!
//! The edit calls are the record of what the agent changed, committed or not. What git adds is
//! labelled as git's, since anyone may have made those changes.

use std::path::Path;

use foldhash::{HashMap, HashSet};

use crate::git::Git;
use crate::handoff::focus::Ranking;
use crate::handoff::project::Project;
use crate::handoff::text::{code, list};
use crate::transcript::Transcript;
use crate::turn::{TurnNo, numbered};

/// The manifest lists every file; past this many the handoff keeps the most relevant.
const EDITED_SHOWN: usize = 40;
const FROM_GIT_SHOWN: usize = 12;

pub const FROM_GIT: &str = "Also changed since the session began, by anyone (from git): ";
pub const HEAD: &str = "Now (from git): ";

/// The files that edit calls have changed.
#[derive(Default)]
pub struct Edited(HashMap<String, Edits>);

#[derive(Default)]
struct Edits {
    /// The turn of the last call.
    last: TurnNo,
    /// The results of those that were not followed by their exact opposite.
    standing: Vec<TurnNo>,
}

impl Edited {
    pub fn of(transcript: &Transcript) -> Self {
        let mut edited = Self::default();
        edited.read(transcript, 0);
        edited
    }

    /// Adds the edits of the turns after the first `known`.
    pub fn read(&mut self, transcript: &Transcript, known: usize) {
        let turns = &transcript.turns;
        let edit = |result: TurnNo| turns[result as usize - 1].call_in(turns)?.replacement();
        for (number, turn) in numbered(turns).skip(known) {
            for path in turn.changed() {
                let edits = self.0.entry(transcript.relative(path).to_owned()).or_default();
                edits.last = turn.call_turn().unwrap_or(number);
                let opposite = edit(number).map(|(old, new)| (new, old));
                let is_undone = |last: &mut TurnNo| opposite.is_some() && edit(*last) == opposite;
                if edits.standing.pop_if(is_undone).is_none() {
                    edits.standing.push(number);
                }
            }
        }
    }

    /// Each file with the turn of its last edit, oldest first.
    pub fn in_order(&self) -> Vec<(TurnNo, &str)> {
        let mut edited: Vec<_> = self.0.iter().map(|(path, it)| (it.last, &**path)).collect();
        edited.sort_unstable();
        edited
    }
}

pub fn lines(edited: &Edited, project: Option<&Project>, ranking: &Ranking) -> Vec<String> {
    let (shown, Edited(known)) = (ranking.best(edited.in_order(), EDITED_SHOWN), edited);
    let remark =
        |path: &str| if known[path].standing.is_empty() { " (edited, then undone)" } else { "" };
    let mut lines: Vec<String> =
        shown.iter().map(|(_, path)| format!("{}{}", code(path), remark(path))).collect();
    if known.len() > shown.len() {
        lines.push(format!("{} more are listed in manifest.json.", known.len() - shown.len()));
    }
    if let Some(git) = project.and_then(|it| it.git.as_ref()) {
        let changed = git.changed.iter().map(String::as_str);
        // On Windows the client writes backslashes and git does not; as paths they are equal.
        let known: HashSet<&Path> = known.keys().map(Path::new).collect();
        let others: Vec<&str> = changed.filter(|path| !known.contains(Path::new(path))).collect();
        if !others.is_empty() {
            lines.push(format!("{FROM_GIT}{}", list(&others, FROM_GIT_SHOWN)));
        }
        lines.push(format!("{HEAD}{}", position(git)));
    }
    lines
}

pub fn position(git: &Git) -> String {
    format!("branch {}, HEAD {}", code(&git.branch), code(&git.head))
}
