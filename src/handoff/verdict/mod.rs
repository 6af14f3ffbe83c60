//! Verdicts and their line.

use std::fmt;

use serde::Serialize;

use crate::transcript::TurnNo;

/// What a verdict says of its claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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
    /// The evidence, word for word.
    pub quote: String,
}

impl Verdict {
    fn parse_as(kind: Kind, line: &str) -> Option<Self> {
        let rest = line.trim_start_matches("- ").strip_prefix(kind.label())?.strip_prefix(": ")?;
        let (claim, citation) = rest.strip_suffix("\"]")?.rsplit_once(" [")?;
        let (turn, quote) = citation.split_once('"')?;
        let turn = turn.trim_matches(|c: char| !c.is_ascii_digit()).parse().ok();
        Some(Self { kind, claim: claim.into(), turn, quote: quote.into() })
    }

    pub(super) fn parse(line: &str) -> Option<Self> {
        let kinds = [Kind::RuledOut, Kind::Confirmed, Kind::Decided];
        kinds.into_iter().find_map(|kind| Self::parse_as(kind, line))
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let turn = self.turn.map(|turn| format!("turn {turn}: ")).unwrap_or_default();
        write!(f, "{}: {} [{turn}\"{}\"]", self.kind.label(), self.claim, self.quote)
    }
}
