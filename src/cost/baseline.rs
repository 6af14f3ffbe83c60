//! A transcript in, what its client would send with the next request out.

use serde::Serialize;

use crate::model::Model;
use crate::transcript::{Transcript, Usage};
use crate::turn::{Role, Turn};

/// How many of the last tool results survive eliding, as in Anthropic's context editing.
const RESULTS_KEPT: usize = 3;

/// What stands in for an elided result.
const PLACEHOLDER_TOKENS: u64 = 10;

/// About the middle of the system prompts and tools of the coding clients that were measured.
const USUAL_FIXED_TOKENS: u64 = 20_000;

/// The prompt of the next request, if the session simply goes on. Figures are tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Baseline {
    /// The whole prompt.
    pub tokens: u64,
    /// Whether that figure rests on the provider's count for the session's last request.
    pub billed: bool,
    /// The system prompt and tools, which a fresh session sends too; 0 where no bill shows them.
    pub fixed: u64,
    /// The text of the turns that the client has not compacted away.
    pub text: u64,
    /// Whether `text` was counted with the model's own tokenizer.
    pub exact: bool,
    /// How many turns the client has compacted away.
    pub compacted_turns: usize,
    /// What eliding old tool output would remove.
    pub elidable: u64,
    /// How many of the compacted turns are gone from the context, and not there as a bundle's message.
    #[serde(skip)]
    pub(crate) forgotten_turns: usize,
}

impl Baseline {
    /// The prompt alone, which is quick: the turns that a bill covers are not measured again.
    ///
    /// `bills` says whether the transcript's own counts are in the tokens of `model`, and `as_text`
    /// is what all its turns take, if that is known. No tokenizer is asked, so that a render, which
    /// has no time to load one, has the same baseline as `snap cost`.
    pub(super) fn of(
        transcript: &Transcript,
        model: &Model,
        bills: bool,
        as_text: Option<u64>,
    ) -> Self {
        let turns = &transcript.turns;
        let start = transcript.context_start.min(turns.len());
        let from = |index: usize| match as_text {
            Some(all) if index == 0 => all,
            _ => model.estimate_turns(turns.get(index..).unwrap_or_default()),
        };
        let usage = if bills { transcript.usage.as_slice() } else { &[] };
        let fixed = usage.first().map_or(0, |first| fixed(turns, first, model));
        let last = usage.last().filter(|last| last.turns_before >= start);
        let billed = last.map(|last| last.prompt_tokens.saturating_add(from(last.turns_before)));
        let opening = transcript.opening_tokens.unwrap_or(0);
        let tokens =
            billed.unwrap_or_else(|| fixed.saturating_add(opening).saturating_add(from(start)));
        Self {
            tokens,
            billed: billed.is_some(),
            fixed: fixed.min(tokens),
            text: 0,
            exact: false,
            compacted_turns: start,
            elidable: 0,
            forgotten_turns: if transcript.opening_tokens.is_some() { 0 } else { start },
        }
    }

    /// Adds what the turns in the prompt hold, given the tokens of `each`.
    pub(super) fn with_text(self, live: &[Turn], each: &[u64], exact: bool) -> Self {
        let results = live.iter().zip(each).filter(|(turn, _)| turn.role == Role::Result);
        let old = results.rev().skip(RESULTS_KEPT);
        let elidable: u64 = old.map(|(_, tokens)| tokens.saturating_sub(PLACEHOLDER_TOKENS)).sum();
        let elidable = elidable.min(self.tokens - self.fixed);
        Self { text: each.iter().sum(), exact, elidable, ..self }
    }
}

/// What the first request held beyond its turns.
fn fixed(turns: &[Turn], first: &Usage, model: &Model) -> u64 {
    let before = &turns[..first.turns_before.min(turns.len())];
    if before.iter().any(Turn::carries_bundle) {
        // That request held frames in place of these turns, so its bill cannot be taken apart.
        return first.prompt_tokens.min(USUAL_FIXED_TOKENS);
    }
    first.prompt_tokens.saturating_sub(model.estimate_turns(before))
}
