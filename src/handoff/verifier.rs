//! Lines that anyone wrote in, each backed by the turns or refused out. Drafts, verdict lines, a
//! person's edits and `snap check` all pass through here.
//!
//! It proves that the quoted words exist, not that the conclusion drawn from them is right.

use std::fmt;

use serde::Serialize;

use super::evidence::{Evidence, MIN_QUOTE_BYTES};
use super::sheet::SheetLine;
use super::verdict::{Verdict, citation};
use super::words::{self, Words};
use crate::turn::{Turn, TurnNo};

/// Why a line is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// A verdict quotes nothing.
    NoQuote,
    /// The quote is too short to prove anything.
    TooShort,
    /// The quote is not in the turns.
    NotFound,
    /// A goal or rule is not in a turn of the user's.
    NotTheUsers,
    /// The line cites a turn that does not exist.
    NoSuchTurn,
    /// A line under Verdicts is not in a verdict's form.
    NotAVerdict,
    /// The line is under no section that a writer fills.
    NoSection,
    /// A withdrawal names no earlier line, or several.
    NoSuchLine,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoQuote => "it quotes no evidence",
            Self::TooShort => "its quote is too short to prove anything",
            Self::NotFound => "its quote is in no earlier turn",
            Self::NotTheUsers => "these words are in no turn of the user's",
            Self::NoSuchTurn => "it cites a turn that does not exist",
            Self::NotAVerdict => "it does not start with RULED OUT:, CONFIRMED: or DECIDED:",
            Self::NoSection => {
                "it is not under Goal, Done means, Constraints, Verdicts, Done, Open, Next or Withdrawn"
            }
            Self::NoSuchLine => "it does not name one earlier rule or verdict",
        })
    }
}

/// The turns, searched once for the quotes of some lines.
pub struct Verifier<'a> {
    turns: &'a [Turn],
    evidence: Evidence,
}

impl<'a> Verifier<'a> {
    /// Each line comes with the last turn that its writer saw.
    pub fn new<'l>(
        lines: impl Iterator<Item = (&'l SheetLine, TurnNo)>,
        turns: &'a [Turn],
    ) -> Self {
        let quotes = lines.filter_map(|(line, saw)| Some((quote_of(line)?, saw)));
        Self { turns, evidence: Evidence::locate(quotes, turns) }
    }

    /// One of those lines as the turns up to `saw` back it, citing the turn that really holds its quote.
    pub fn line(&self, line: &SheetLine, saw: TurnNo) -> Result<SheetLine, Reason> {
        match line {
            SheetLine::Verdict(verdict) => self.verdict(verdict, saw).map(SheetLine::Verdict),
            SheetLine::Words(words) => {
                let turn = self.said_in(words, saw)?;
                let mut words = Words { turn: Some(turn), ..words.clone() };
                let places = self.evidence.of(&words.quote, saw).into_iter();
                let starts = places.flat_map(|places| places.starts_in(turn));
                words.widen(&self.turns[turn as usize - 1].text, starts);
                Ok(SheetLine::Words(words))
            }
            SheetLine::Remark(text, _) => Ok(SheetLine::Remark(self.remark(text, saw)?, saw)),
            SheetLine::Fact(_) | SheetLine::Pinned(_) => Ok(line.clone()),
        }
    }

    pub fn verdict(&self, verdict: &Verdict, saw: TurnNo) -> Result<Verdict, Reason> {
        let (turn, stated) = self.shown_in(&verdict.quote, verdict.turn, saw)?;
        Ok(Verdict { turn: Some(turn), stated, ..verdict.clone() })
    }

    /// The turn of the user's that holds these words.
    pub fn said_in(&self, words: &Words, saw: TurnNo) -> Result<TurnNo, Reason> {
        let is_users = |turn: &TurnNo| self.turns[*turn as usize - 1].role.is_users();
        let places = self.evidence.of(&words.quote, saw).ok_or(Reason::NotTheUsers)?;
        let turns: Vec<TurnNo> = places.evidence.iter().copied().filter(is_users).collect();
        pick(&turns, words.turn, saw).ok_or(Reason::NotTheUsers)
    }

    /// Whether a quote is in this turn at all.
    pub fn is_in(&self, quote: &str, turn: TurnNo) -> bool {
        let has = |turns: &[TurnNo]| turns.binary_search(&turn).is_ok();
        self.evidence
            .of(quote, turn)
            .is_some_and(|places| has(&places.evidence) || has(&places.stated))
    }

    /// The turn that shows a quote, and whether that is only the agent's word.
    fn shown_in(
        &self,
        quote: &str,
        cited: Option<TurnNo>,
        saw: TurnNo,
    ) -> Result<(TurnNo, bool), Reason> {
        let places = self.evidence.of(quote, saw).ok_or(match super::text::core(quote).len() {
            0 => Reason::NoQuote,
            MIN_QUOTE_BYTES.. => Reason::NotFound,
            _ => Reason::TooShort,
        })?;
        let evidenced = pick(&places.evidence, cited, saw).map(|turn| (turn, false));
        evidenced
            .or_else(|| Some((pick(&places.stated, cited, saw)?, true)))
            .ok_or(Reason::NotFound)
    }

    fn remark(&self, text: &str, saw: TurnNo) -> Result<String, Reason> {
        let mut rest = text;
        while let Some((_, turn, after)) = words::numbered(rest) {
            turn.filter(|turn| (1..=saw).contains(turn)).ok_or(Reason::NoSuchTurn)?;
            rest = after;
        }
        let Some(cited) = citation(text) else { return Ok(text.to_owned()) };
        let (turn, _) = self.shown_in(cited.quote, cited.turn, saw)?;
        Ok(format!("{} [turn {turn}: \"{}\"]{}", cited.before, cited.quote, cited.after))
    }
}

fn quote_of(line: &SheetLine) -> Option<&str> {
    match line {
        SheetLine::Words(words) => Some(&words.quote),
        SheetLine::Verdict(verdict) => Some(&verdict.quote),
        SheetLine::Remark(text, _) => citation(text).map(|cited| cited.quote),
        SheetLine::Fact(_) | SheetLine::Pinned(_) => None,
    }
}

/// The cited turn if it is among those up to `saw`, or else the latest of them.
fn pick(turns: &[TurnNo], cited: Option<TurnNo>, saw: TurnNo) -> Option<TurnNo> {
    let seen = &turns[..turns.partition_point(|&turn| turn <= saw)];
    cited.filter(|turn| seen.binary_search(turn).is_ok()).or(seen.last().copied())
}
