//! The message of a bundle that is gone in, the goal, rules and verdicts that it holds out.
//!
//! The turns that those lines cite went with the bundle. Each line now cites the message itself,
//! which can be looked up, and its verdicts count as stated.

use super::sheet::{Section, Sheet};
use super::verdict::Verdict;
use crate::transcript::{BUNDLE_OPENING, Role, Turn, TurnNo, numbered};

const HANDOFF_MARK: &str = "[snap: handoff]";
const ANY_MARK: &str = "[snap: ";

/// The handoff inside such a message.
pub struct Carried {
    turn: TurnNo,
    sheet: Sheet,
}

impl Carried {
    /// Finds a bundle's message with no history before it: had the bundle been found, its turns
    /// would be there.
    pub fn find(turns: &[Turn]) -> Option<Self> {
        let mut opening = numbered(turns)
            .take_while(|(_, turn)| !matches!(turn.role, Role::User | Role::Assistant));
        let (turn, message) = opening.find(|(_, turn)| {
            turn.role == Role::Summary && turn.text.starts_with(BUNDLE_OPENING)
        })?;
        let lines: Vec<&str> = message.text.lines().collect();
        let start =
            lines.iter().rposition(|line| *line == HANDOFF_MARK).map_or(lines.len(), |at| at + 1);
        let handoff = lines[start..].split(|line| line.starts_with(ANY_MARK)).next()?;
        Some(Self { turn, sheet: Sheet::parse(&handoff.join("\n")) })
    }

    /// The list items of a section, with their turn numbers taken out.
    pub fn lines(&self, section: Section) -> Vec<String> {
        let entries =
            self.sheet.section(section).filter(|entry| !super::is_instruction(&entry.text));
        let lines = entries.map(|entry| entry.content()).map(|text| match Verdict::parse(&text) {
            Some(verdict) => {
                let claim = without_turns(&verdict.claim);
                let inferred_from = verdict.inferred_from.and(Some(self.turn));
                format!(
                    "- {}",
                    Verdict {
                        claim,
                        turn: Some(self.turn),
                        stated: true,
                        inferred_from,
                        ..verdict
                    }
                )
            }
            None => {
                let uncited = text
                    .rsplit_once(" [")
                    .filter(|(_, end)| end.contains("turn ") && end.ends_with(']'));
                format!(
                    "- {} [carried in turn {}]",
                    uncited.map_or(&*text, |(words, _)| words),
                    self.turn
                )
            }
        });
        lines.collect()
    }

    pub fn note(&self) -> String {
        format!(
            "- This session opened with a bundle that is gone, so its turns cannot be looked up. \
             What its message held is in turn {}; lines that cite that turn are carried from it \
              unchecked.",
            self.turn
        )
    }
}

fn without_turns(claim: &str) -> String {
    let mut pieces = claim.split("turn ");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |claim, piece| {
        match piece.trim_start_matches(|c: char| c.is_ascii_digit()) {
            rest if rest.len() < piece.len() => claim + "a lost turn" + rest,
            _ => claim + "turn " + piece,
        }
    })
}
