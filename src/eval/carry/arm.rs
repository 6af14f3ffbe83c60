//! What each way of carrying on leaves in its reader's context.

use serde::{Deserialize, Serialize};

use crate::bundle::Bundle;
use crate::lookup::{listing, shown_from};
use crate::message::{Lookup, Part};
use crate::model::Model;
use crate::turn::{Role, Turn, TurnNo};

/// What pi keeps beside its summary by default (`keepRecentTokens`).
const TAIL_TOKENS: u64 = 20_000;
const RESULTS_KEPT: usize = 10;
const PLACEHOLDER: &str = "[old output cleared]";
const LOOKUP_HINT: &str = "For the exact text of any turn, call `show` or `grep`.";

/// One way of carrying a session on.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, clap::ValueEnum,
)]
#[serde(rename_all = "snake_case")]
pub enum CarryArm {
    /// snap's whole message
    Snap,
    /// The written handoff, as `--images never` sends it
    Handoff,
    /// A model's summary, and the last turns
    Summary,
    /// Every turn, with old tool output masked
    Masked,
    /// Every turn, as text
    Full,
    /// No context, to show what can be guessed
    None,
}

/// All that the arms are made of.
pub struct Materials {
    /// The session as `snap` renders it, with the writer's draft.
    pub whole: Bundle,
    /// The same with `--images never`.
    pub bare: Bundle,
    /// A model's summary of it.
    pub summary: String,
    /// The reader.
    pub model: Model,
}

impl CarryArm {
    /// Every arm, in the order of the tables.
    pub const ALL: [Self; 6] =
        [Self::Snap, Self::Handoff, Self::Summary, Self::Masked, Self::Full, Self::None];

    /// The name of its folder.
    pub fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    /// A client that summarises or masks leaves its transcript on disk, where its agent can search
    /// it. Those arms get the very lookups that snap's have, so that only the context differs.
    pub fn has_lookups(self) -> bool {
        !matches!(self, Self::Full | Self::None)
    }

    /// The context, and its tokens.
    pub(super) fn context(self, materials: &Materials) -> (Vec<Part<'_>>, u64) {
        let Materials { whole, bare, summary, model } = materials;
        let turns = &whole.turns[..];
        let text = match self {
            Self::Snap | Self::Handoff => {
                let bundle = if self == Self::Snap { whole } else { bare };
                let message = bundle.message(&Lookup::Tool("show` or `grep".into()));
                let text: u64 = message.texts().map(|text| model.estimate_tokens(text)).sum();
                return (message.parts, text + bundle.manifest.tokens.frames);
            }
            Self::Summary => format!(
                "The session so far was compacted into this summary. {LOOKUP_HINT}\n\n{}\n\n\
                 Its last turns:\n{}",
                summary.trim(),
                listed_from(tail_start(turns, model), turns)
            ),
            Self::Masked => format!(
                "The session so far, without its old tool output. {LOOKUP_HINT}\n\n{}",
                listed_from(0, &masked(turns))
            ),
            Self::Full => format!("The session so far.\n\n{}", listed_from(0, turns)),
            Self::None => "Nothing is left of the session so far.".into(),
        };
        let tokens = model.estimate_tokens(&text);
        (vec![Part::Text(text)], tokens)
    }
}

fn listed_from(index: usize, turns: &[Turn]) -> String {
    listing(&shown_from(index as TurnNo + 1, &turns[index..]))
}

/// The tail holds the turn that crosses its limit, so a long last turn does not leave it empty.
fn tail_start(turns: &[Turn], model: &Model) -> usize {
    let mut tokens = 0;
    let fills_the_tail = |turn: &Turn| {
        tokens += model.estimate_tokens(&turn.text);
        tokens >= TAIL_TOKENS
    };
    turns.iter().rposition(fills_the_tail).unwrap_or(0)
}

fn masked(turns: &[Turn]) -> Vec<Turn> {
    let mut turns = turns.to_vec();
    let results = turns.iter_mut().filter(|turn| turn.role == Role::Result);
    results.rev().skip(RESULTS_KEPT).for_each(|turn| turn.text = PLACEHOLDER.into());
    turns
}
