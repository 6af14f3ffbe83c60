//! A verdict, and the line that it is written as.

use std::fmt;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use serde::Serialize;

use super::text::{item_text, leading_turn, squeezed};
use crate::turn::TurnNo;

/// What a verdict says of its claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum VerdictKind {
    /// A cause or an approach is a dead end.
    RuledOut,
    /// A cause or a fact is established.
    Confirmed,
    /// A choice was made.
    Decided,
}

impl VerdictKind {
    /// Every kind.
    pub const ALL: [Self; 3] = [Self::RuledOut, Self::Confirmed, Self::Decided];

    /// The words that open a verdict line.
    pub fn label(self) -> &'static str {
        match self {
            Self::RuledOut => "RULED OUT",
            Self::Confirmed => "CONFIRMED",
            Self::Decided => "DECIDED",
        }
    }

    /// The kind that a line opens with, and the rest of the line.
    pub(super) fn opening(line: &str) -> Option<(Self, &str)> {
        let line = item_text(line).trim_start_matches('*');
        Self::ALL.into_iter().find_map(|kind| {
            let rest =
                line.strip_prefix(kind.label())?.trim_start_matches('*').strip_prefix(':')?;
            Some((kind, rest.strip_prefix("**").unwrap_or(rest).trim()))
        })
    }
}

/// Whether a text has the words that open a verdict line anywhere in it.
pub fn has_label(text: &str) -> bool {
    static LABELS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        AhoCorasick::new(VerdictKind::ALL.map(VerdictKind::label)).expect("three short words")
    });
    LABELS.is_match(text)
}

/// One settled point with its evidence.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Verdict {
    /// What is said of the claim.
    pub kind: VerdictKind,
    /// The cause, approach or choice, with its reason.
    pub claim: String,
    /// The turn that holds the evidence.
    pub turn: Option<TurnNo>,
    /// The evidence, word for word. Empty if the line cites none.
    pub quote: String,
    /// The quote is only in the agent's own words.
    pub stated: bool,
}

const STATED: &str = " (stated)";

impl Verdict {
    /// Reads `KIND: claim (stated) [turn N: "quote"]`, where all after the claim may be missing.
    pub(super) fn parse(line: &str) -> Option<Self> {
        let (kind, rest) = VerdictKind::opening(line)?;
        let (claim, turn, quote) = match citation(rest) {
            Some(cited) => (cited.before, cited.turn, cited.quote),
            None => (rest, None, ""),
        };
        let (claim, stated) = claim.strip_suffix(STATED).map_or((claim, false), |it| (it, true));
        let verdict = Self { kind, claim: claim.to_owned(), turn, quote: quote.to_owned(), stated };
        // `RULED OUT: <cause>` shows the form and claims nothing.
        let is_template = claim.starts_with('<') && quote.starts_with('<') || claim == "...";
        Some(verdict).filter(|_| claim.contains(char::is_alphanumeric) && !is_template)
    }

    /// What stands under Open for this verdict when it cannot be backed.
    pub(super) fn unsupported(&self, reason: impl fmt::Display) -> String {
        let (kind, claim) = (self.kind.label().to_lowercase(), squeezed(&self.claim));
        format!("Unsupported, so not settled: {claim} (It was called {kind}, but {reason}.)")
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The first citation in a line is the verdict's own, so the claim must hold none.
        let claim = squeezed(&self.claim).replace("[turn ", "[ turn ");
        write!(f, "{}: {}", self.kind.label(), claim.replace("[Turn ", "[ Turn "))?;
        f.write_str(if self.stated { STATED } else { "" })?;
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

/// How a citation ends. Editors and phones curl the quotes that a person types.
pub(super) const CLOSINGS: [&str; 2] = ["\"]", "”]"];

/// Where the last of those is in `text`, and its length.
pub(super) fn last_closing(text: &str) -> Option<(usize, usize)> {
    CLOSINGS.iter().filter_map(|closing| Some((text.rfind(closing)?, closing.len()))).max()
}

/// Finds a line's citation. Both claim and quote may hold brackets of their own.
pub fn citation(text: &str) -> Option<Citation<'_>> {
    let (end, close) = last_closing(text)?;
    let openings = text[..end].match_indices('[').filter_map(|(at, _)| {
        let (before, inside) = (&text[..at], &text[at + 1..end]);
        let numbered = inside.strip_prefix("turn ").or(inside.strip_prefix("Turn "));
        let (turn, rest) = leading_turn(numbered.unwrap_or(inside));
        let (turn, after) = (numbered.and(Some(turn)), &text[end + close..]);
        let quote = rest.trim_start_matches([':', ',', ' ']).strip_prefix(['"', '“'])?;
        let stands_apart = turn.is_some() || before.ends_with(char::is_whitespace);
        stands_apart.then(|| Citation { opens_at: at, before: before.trim(), turn, quote, after })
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
            let verdict = Verdict { kind: VerdictKind::Decided, claim, turn: Some(4), quote, stated };
            let read = Verdict::parse(&verdict.to_string()).unwrap();
            prop_assert_eq!(Verdict { claim: verdict.claim.clone(), ..read }, verdict);
        }
    }
}
