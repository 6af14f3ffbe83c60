//! A transcript in, what its client would send with the next request out.

use serde::Serialize;

use super::Counter;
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
pub struct Context {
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
}

impl Context {
    /// `bills` says whether the transcript's own counts are in the tokens of `model`.
    pub(super) fn of(
        transcript: &Transcript,
        model: &Model,
        counter: Counter,
        bills: bool,
    ) -> Self {
        let start = transcript.context_start.min(transcript.turns.len());
        let live = &transcript.turns[start..];
        let each = counter.each(live);
        let from = |index: usize| {
            let index = index.min(live.len());
            each[index..].iter().sum::<u64>() + model.vocabulary.wrapping(&live[index..])
        };

        let usage = if bills { transcript.usage.as_slice() } else { &[] };
        let fixed = usage.first().map_or(0, |first| fixed(&transcript.turns, first, model));
        let billed = usage.last().and_then(|last| {
            Some(last.prompt_tokens.saturating_add(from(last.turns_before.checked_sub(start)?)))
        });
        let tokens = billed.unwrap_or(fixed.saturating_add(from(0)));
        let fixed = fixed.min(tokens);

        let results = live.iter().zip(&each).filter(|(turn, _)| turn.role == Role::Result);
        let old = results.rev().skip(RESULTS_KEPT);
        let elidable: u64 = old.map(|(_, tokens)| tokens.saturating_sub(PLACEHOLDER_TOKENS)).sum();
        Self {
            tokens,
            billed: billed.is_some(),
            fixed,
            text: each.iter().sum(),
            exact: counter.is_exact(),
            compacted_turns: start,
            elidable: elidable.min(tokens - fixed),
        }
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
