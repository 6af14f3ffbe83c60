//! Lines that anyone wrote in, each backed by the turns or refused out. Drafts, verdict lines, a
//! person's edits and `snap check` all pass through here.
//!
//! It proves that the quoted words exist, not that the conclusion drawn from them is right.

use serde::Serialize;

use super::evidence::{Evidence, MIN_QUOTE_BYTES};
use super::sheet::SheetLine;
use super::verdict::{Verdict, citation};
use super::words::{self, Words};
use crate::turn::{Turn, TurnNo};

/// Why a line is refused.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Reason {
    /// A verdict quotes nothing.
    #[error("it quotes no evidence")]
    NoQuote,
    /// The quote is too short to prove anything.
    #[error("its quote is too short to prove anything")]
    TooShort,
    /// The quote is not in the turns.
    #[error("its quote is in no earlier turn")]
    NotFound,
    /// A goal or rule is not in a turn of the user's.
    #[error("these words are in no turn of the user's")]
    NotTheUsers,
    /// The line cites a turn that does not exist.
    #[error("it cites a turn that does not exist")]
    NoSuchTurn,
    /// A line under Verdicts is not in a verdict's form.
    #[error("it does not start with RULED OUT:, CONFIRMED: or DECIDED:")]
    NotAVerdict,
    /// The line is under no section that a writer fills.
    #[error(
        "it is not under Goal, Done means, Constraints, Verdicts, Done, Open, Next or Withdrawn"
    )]
    NoSection,
    /// A withdrawal names no earlier line, or several.
    #[error("it does not name one earlier rule or verdict")]
    NoSuchLine,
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

    /// For verdicts that any turn may back.
    pub fn of_verdicts(verdicts: impl Iterator<Item = Verdict>, turns: &'a [Turn]) -> Self {
        let lines: Vec<_> = verdicts.map(SheetLine::Verdict).collect();
        Self::new(lines.iter().map(|line| (line, TurnNo::MAX)), turns)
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
        self.evidence.of(quote, turn).is_some_and(|it| has(&it.evidence) || has(&it.stated))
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
    }
}

/// The cited turn if it is among those up to `saw`, or else the latest of them.
fn pick(turns: &[TurnNo], cited: Option<TurnNo>, saw: TurnNo) -> Option<TurnNo> {
    let seen = &turns[..turns.partition_point(|&turn| turn <= saw)];
    cited.filter(|turn| seen.binary_search(turn).is_ok()).or(seen.last().copied())
}
