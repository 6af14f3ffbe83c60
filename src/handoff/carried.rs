//! The message of a bundle that is gone in, the goal, rules and verdicts that it holds out.
//!
//! The turns that those lines cite went with the bundle. Each line now cites the message itself,
//! which can be looked up, and its verdicts count as stated.

use super::markdown::Markdown;
use super::sheet::Section;
use super::text::is_item;
use super::verdict::Verdict;
use super::words::Words;
use crate::turn::{Turn, TurnNo, opening_recap};

const CARRIED: &str = " [carried in turn ";

/// The handoff inside such a message.
pub struct LostBundle {
    turn: TurnNo,
    markdown: Markdown,
}

impl LostBundle {
    /// Finds a bundle's message with no history before it: had the bundle been found, its turns
    /// would be there.
    pub fn find(turns: &[Turn]) -> Option<Self> {
        let turn = opening_recap(turns)?;
        let handoff = turns[turn as usize - 1].carried_handoff()?;
        Some(Self { turn, markdown: Markdown::parse(&handoff) })
    }

    /// The verdicts or the quoted words of a section.
    pub fn lines(&self, section: Section) -> impl Iterator<Item = String> {
        self.markdown.section(section).filter(|entry| is_item(&entry.text)).filter_map(|entry| {
            if let Some(verdict) = entry.verdict() {
                // Version 1 guessed verdicts, and marked them so.
                let is_guess = verdict.claim.contains("inferred from turn ");
                let verdict = Verdict { turn: Some(self.turn), stated: true, ..verdict };
                return (!is_guess).then(|| verdict.to_string());
            }
            let content = entry.content();
            let content = content.split(CARRIED).next().unwrap_or_default();
            let is_quoted = content.starts_with('"') || content.contains(": \"");
            let text = match is_quoted {
                true => format!("\"{}\"", Words::parse(content).quote),
                false if content.contains("[turn ") => return None,
                false => content.to_owned(),
            };
            Some(format!("{text}{CARRIED}{}]", self.turn))
        })
    }

    pub fn note(&self) -> String {
        format!(
            "This session opened with a bundle that is gone, so its turns cannot be looked up. \
             What its message held is in turn {}; lines that cite that turn are carried from it \
             unchecked.",
            self.turn
        )
    }
}
