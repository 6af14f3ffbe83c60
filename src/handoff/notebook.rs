//! What has been found in the turns so far, so that the next handoff reads only the new ones.

use super::draft::{Draft, Given};
use super::facts::files::Edited;
use super::facts::{leads, notes, todo, work};
use super::ledger::Ledger;
use crate::transcript::Transcript;
use crate::turn::TurnNo;

/// Belongs to one history that only grows.
#[derive(Default)]
pub struct Notebook {
    turns: usize,
    /// The drafts from outside the turns that the ledger holds, unless it has to start afresh.
    given: Option<Vec<Given>>,
    pub(super) ledger: Ledger,
    pub(super) leads: Vec<(TurnNo, String)>,
    pub(super) published: Vec<(TurnNo, String)>,
    pub(super) last_check: Option<TurnNo>,
    pub(super) edited: Edited,
    pub(super) todo: Vec<TurnNo>,
    pub(super) skills: Vec<String>,
}

impl Notebook {
    pub(super) fn read(&mut self, transcript: &Transcript, given: &[Given], last: Option<Draft>) {
        let turns = &transcript.turns;
        let known = std::mem::replace(&mut self.turns, turns.len());
        if last.is_none() && self.given.as_deref() == Some(given) {
            self.ledger.extend(turns, known, std::iter::empty(), None);
        } else {
            let is_settled =
                last.is_none() && given.iter().all(|it| it.saw as usize <= turns.len());
            self.given = is_settled.then(|| given.to_vec());
            self.ledger = Ledger::of(turns, given, last);
        }
        let since = known as TurnNo;
        self.leads.extend(leads::after(turns, since));
        self.published.extend(work::published(turns, since));
        self.last_check = work::last_check(turns, since).or(self.last_check);
        self.edited.read(transcript, known);
        self.todo.extend(todo::turns_after(turns, known));
        self.skills.extend(notes::skills(turns, known));
    }
}

/// The lines after turn `since`. Of those that quote the same words, such as a commit and its
/// amendment, only the last counts.
pub(super) fn after(lines: &[(TurnNo, String)], since: TurnNo) -> Vec<(TurnNo, &str)> {
    let mut seen = foldhash::HashSet::default();
    let later = lines.iter().rev().take_while(|(turn, _)| *turn > since);
    let distinct = later.filter(|(_, line)| seen.insert(line.split(" [turn ").next()));
    let mut lines: Vec<_> = distinct.map(|(turn, line)| (*turn, line.as_str())).collect();
    lines.reverse();
    lines
}
