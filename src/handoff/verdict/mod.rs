//! Verdicts: their line, their evidence, and how they are found in ordinary words.

mod answers;
mod claim;
mod context;
mod cues;
mod evidence;
mod inferred;
mod ledger;
mod reverted;
mod shown;
mod wording;

use std::fmt;

use serde::Serialize;

use super::prose::{clip, item_text};
use crate::transcript::TurnNo;
pub use cues::{Cue, classify};
pub use evidence::{Flaw, Grade, Quotes};
pub use ledger::Ledger;

/// What a verdict says of its claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// A cause or an approach is a dead end.
    RuledOut,
    /// A cause or a fact is established.
    Confirmed,
    /// A choice was made.
    Decided,
}

impl Kind {
    /// The words that open a verdict line.
    pub fn label(self) -> &'static str {
        match self {
            Self::RuledOut => "RULED OUT",
            Self::Confirmed => "CONFIRMED",
            Self::Decided => "DECIDED",
        }
    }

    /// The kind that a line opens with, and the rest of the line.
    fn opening(line: &str) -> Option<(Self, &str)> {
        let line = item_text(line).trim_start_matches('*');
        [Self::RuledOut, Self::Confirmed, Self::Decided].into_iter().find_map(|kind| {
            let rest =
                line.strip_prefix(kind.label())?.trim_start_matches('*').strip_prefix(':')?;
            Some((kind, rest.strip_prefix("**").unwrap_or(rest).trim()))
        })
    }
}

/// Whether a line opens like a verdict.
pub fn is_verdict_line(line: &str) -> bool {
    Kind::opening(line).is_some()
}

/// One settled point with its evidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Verdict {
    /// What is said of the claim.
    pub kind: Kind,
    /// The cause, approach or choice, with its reason.
    pub claim: String,
    /// The turn that holds the evidence.
    pub turn: Option<TurnNo>,
    /// The evidence, word for word. Empty if the line cites none.
    pub quote: String,
    /// The quote is only in the agent's own words.
    pub stated: bool,
    /// The turn from whose ordinary words or actions it was inferred; `None` for a verdict line.
    pub inferred_from: Option<TurnNo>,
}

const STATED: &str = "stated";
const INFERRED: &str = "inferred from turn ";

impl Verdict {
    /// Reads `KIND: claim (marks) [turn N: "quote"]`, where all after the claim may be missing.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let (kind, rest) = Kind::opening(line)?;
        let (claim, turn, quote) = match citation(rest) {
            Some(cited) => (cited.before, cited.turn, cited.quote),
            None => (rest, None, ""),
        };
        let marks = claim.strip_suffix(')').and_then(|claim| claim.rsplit_once(" ("));
        let (claim, marks) = marks
            .filter(|(_, marks)| marks.split(", ").all(|m| m == STATED || m.starts_with(INFERRED)))
            .unwrap_or((claim, ""));
        let verdict = Self {
            kind,
            claim: claim.to_owned(),
            turn,
            quote: quote.to_owned(),
            stated: marks.starts_with(STATED),
            inferred_from: marks.split_once(INFERRED).and_then(|(_, turn)| turn.parse().ok()),
        };
        // `RULED OUT: <cause>` shows the form and claims nothing.
        let is_template = claim.starts_with('<') && quote.starts_with('<') || claim == "...";
        Some(verdict).filter(|_| claim.contains(char::is_alphanumeric) && !is_template)
    }

    /// The line under Open that stands for this verdict when it cannot be backed.
    pub(super) fn unsupported(&self, flaw: Flaw) -> String {
        let (kind, claim) = (self.kind.label().to_lowercase(), clip(&self.claim, usize::MAX));
        format!("- Unsupported, so not settled: {claim} (It was called {kind}, but {flaw}.)")
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The first citation in a line is the verdict's own, so the claim must hold none.
        let claim = clip(&self.claim, usize::MAX).replace("[turn ", "[ turn ");
        write!(f, "{}: {}", self.kind.label(), claim.replace("[Turn ", "[ Turn "))?;
        match (self.stated, self.inferred_from) {
            (true, Some(turn)) => write!(f, " ({STATED}, {INFERRED}{turn})")?,
            (true, None) => write!(f, " ({STATED})")?,
            (false, Some(turn)) => write!(f, " ({INFERRED}{turn})")?,
            (false, None) => {}
        }
        let quote = self.quote.replace(|c: char| c.is_whitespace() && c != '\t', " ");
        match self.turn {
            Some(turn) => write!(f, " [turn {turn}: \"{quote}\"]"),
            None => write!(f, " [\"{quote}\"]"),
        }
    }
}

/// The `[turn N: "quote"]` of a line, and the text around it.
pub struct Citation<'a> {
    pub opens_at: usize,
    pub before: &'a str,
    pub turn: Option<TurnNo>,
    pub quote: &'a str,
    pub after: &'a str,
}

/// Finds a line's citation. Both claim and quote may hold brackets of their own.
pub fn citation(text: &str) -> Option<Citation<'_>> {
    let (end, close) =
        ["\"]", "”]"].iter().filter_map(|c| Some((text.rfind(c)?, c.len()))).max()?;
    let openings = text[..end].match_indices('[').filter_map(|(at, _)| {
        let (before, inside) = (&text[..at], &text[at + 1..end]);
        let numbered = inside.strip_prefix("turn ").or(inside.strip_prefix("Turn "));
        let inside = numbered.unwrap_or(inside);
        let rest = inside.trim_start_matches(|c: char| c.is_ascii_digit());
        // A number too large to be a turn is still a number, and a wrong one.
        let turn = numbered.map(|_| inside[..inside.len() - rest.len()].parse().unwrap_or(0));
        let quote = rest.trim_start_matches([':', ',', ' ']).strip_prefix(['"', '“'])?;
        let stands_apart = turn.is_some() || before.ends_with(char::is_whitespace);
        stands_apart.then(|| Citation {
            opens_at: at,
            before: before.trim(),
            turn,
            quote,
            after: &text[end + close..],
        })
    });
    let ends_claim = |cited: &Citation| cited.before.ends_with(['.', ')']);
    openings.min_by_key(|cited| (cited.turn.is_none(), cited.turn.is_none() && !ends_claim(cited)))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn lines_are_read_as_agents_write_them() {
        for (line, turn, quote) in [
            ("- RULED OUT: the pool. [turn 41: \"3/50 in use\"]", Some(41), "3/50 in use"),
            ("1. **RULED OUT:** the pool. [“3/50 in use”].", None, "3/50 in use"),
            ("**RULED OUT**: the pool. [\"got [\"a\"] back\"]", None, "got [\"a\"] back"),
            ("RULED OUT: the pool.", None, ""),
        ] {
            let verdict = Verdict::parse(line).unwrap();
            assert_eq!(
                (&*verdict.claim, verdict.turn, &*verdict.quote),
                ("the pool.", turn, quote)
            );
        }
        assert_eq!(Verdict::parse("RULED OUT: <cause>. [\"<quote>\"]"), None);
        assert_eq!(Verdict::parse("It says RULED OUT: the pool. [\"3/50 in use\"]"), None);
    }

    proptest! {
        #[test]
        fn no_claim_or_quote_changes_the_citation(
            claim in r#"x(\[turn 9: "|"\]| \["|\n|[a-c ])*"#,
            quote in r#"(\[turn 9: "|"\]|[a-c ])*"#,
            stated: bool,
        ) {
            let (kind, turn, inferred_from) = (Kind::Decided, Some(4), Some(5));
            let verdict = Verdict { kind, claim, turn, quote, stated, inferred_from };
            let read = Verdict::parse(&verdict.to_string()).unwrap();
            prop_assert_eq!(Verdict { claim: verdict.claim.clone(), ..read }, verdict);
        }
    }
}
