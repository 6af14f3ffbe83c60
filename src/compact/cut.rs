//! Where a history is cut.
//!
//! The conversation is replayed from its start. At each point where a request was sent, a cut is
//! made if enough has been added since the last one. Nothing after that point has a say, so a cut
//! stays where it is as the conversation grows.

use super::CompactOptions;
use super::request::Request;
use super::thinking::{self, Thinking};
use crate::error::Result;
use crate::model::{Images, Model};
use crate::transcript::json::Object;
use crate::turn::{Role, numbered};

/// A cut re-bills the last frame, the handoff and the tail, about 10,000 tokens, at 12 to 50 times
/// the price of a cache read. At 2,000 tokens a request, steps of 22,000 to 45,000 tokens cost
/// least. The first come sooner, and later ones grow to half of what is in frames.
const FIRST_STEP_TOKENS: u64 = 16_000;
const LARGEST_STEP_TOKENS: u64 = 64_000;
/// No step is larger than this fraction of the model's window.
const WINDOW_SHARE: u64 = 8;
/// A tool loop that thinks only at its start stays whole, with that thinking, up to this length.
const WHOLE_LOOP_TOKENS: u64 = 32_000;

/// Places are counts of the history's messages.
#[derive(Clone, Copy, Default)]
pub(super) struct Cut {
    /// The messages before this place become frames.
    pub at: usize,
    /// The length of the history when the cut was made.
    pub made_at: usize,
}

pub(super) struct Schedule {
    /// The tokens before each message, and last those of all.
    tokens_before: Vec<u64>,
    /// The turns up to the end of each message.
    pub turns_after: Vec<usize>,
    /// Where a reply starts, with no call before it that is answered after it.
    boundaries: Vec<usize>,
    /// The lengths at which the history was sent and could be cut.
    occasions: Vec<usize>,
}

impl Schedule {
    pub fn new(request: &Request, model: &Model, thinking: Thinking) -> Result<Self> {
        let (transcript, starts) = request.read(0..request.history.len())?;
        let turns = &transcript.turns;
        let mut answered_at = vec![0; turns.len()];
        for (number, turn) in numbered(turns) {
            if let Some(call) = turn.call_turn() {
                answered_at[call as usize - 1] = number as usize;
            }
        }
        let (mut tokens_before, mut boundaries, mut occasions) = (vec![0], Vec::new(), Vec::new());
        let (mut open_until, mut after_reply, mut loop_thinks) = (0, true, false);
        for (place, message) in request.history.iter().enumerate() {
            let (message, own) = (message.object(), starts[place]..starts[place + 1]);
            let (is_reply, thinks) = (is_reply(&message), thinking::opens(&message));
            if is_reply && !after_reply {
                occasions.push(place);
                let since = tokens_before[place] - tokens_before[*boundaries.last().unwrap_or(&0)];
                let needs_opening = loop_thinks && !thinks && thinking == Thinking::Untouched;
                let may_part = !needs_opening || since > WHOLE_LOOP_TOKENS;
                boundaries.extend((open_until <= own.start && may_part).then_some(place));
            }
            if is_reply {
                loop_thinks |= thinks;
            } else {
                loop_thinks &= turns[own.clone()].iter().any(|turn| turn.role == Role::Result);
            }
            after_reply = is_reply;
            open_until = answered_at[own.clone()].iter().copied().fold(open_until, usize::max);
            tokens_before.push(tokens_before[place] + model.estimate_turns(&turns[own]));
        }
        if !after_reply {
            occasions.push(request.history.len());
        }
        Ok(Self { tokens_before, turns_after: starts[1..].to_vec(), boundaries, occasions })
    }

    /// The tokens of the messages from this place on.
    pub fn tokens_from(&self, place: usize) -> u64 {
        self.tokens(place, self.tokens_before.len() - 1)
    }

    fn tokens(&self, from: usize, to: usize) -> u64 {
        self.tokens_before[to] - self.tokens_before[from]
    }

    /// Every cut so far, in order.
    pub fn cuts(&self, options: &CompactOptions, model: &Model) -> Vec<Cut> {
        let first_step =
            if options.render.images == Images::Always { 1 } else { FIRST_STEP_TOKENS };
        let (mut cuts, mut cut) = (Vec::new(), Cut::default());
        for &made_at in &self.occasions {
            let grown = (self.tokens(0, cut.at) / 2).clamp(first_step, LARGEST_STEP_TOKENS);
            let step = options.step_tokens.unwrap_or(grown.min(model.window / WINDOW_SHARE));
            if let Some(at) = self.tail_start(made_at, options.render.tail_tokens)
                && at > cut.at
                && self.tokens(cut.at, at) >= step
            {
                cut = Cut { at, made_at };
                cuts.push(cut);
            }
        }
        cuts
    }

    /// The boundary that keeps the most within `tail_tokens` of `end`, and at least the last exchange.
    fn tail_start(&self, end: usize, tail_tokens: u64) -> Option<usize> {
        let earlier = &self.boundaries[..self.boundaries.partition_point(|&place| place < end)];
        let within = earlier.partition_point(|&place| self.tokens(place, end) > tail_tokens);
        earlier.get(within).or(earlier.last()).copied()
    }
}

/// Whether the model wrote a message. In the Responses API one reply is several items with no role.
fn is_reply(message: &Object) -> bool {
    let kind = message.kind();
    matches!(message.word("role"), "assistant" | "model")
        || kind == "reasoning"
        || kind.ends_with("_call")
}
