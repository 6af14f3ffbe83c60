//! A cleaned transcript and a budget in; the laid-out pages, and what was cut to fit, out.
//!
//! Tokens, the number of images and their bytes are planned together. A history that fits is folded
//! and laid out once. Cuts depend on the transcript and the budget alone, and come in large, rare
//! steps, between which full frames do not change.

mod fit;
mod order;
mod room;

use serde::{Deserialize, Serialize};

use crate::document::Keep;
use crate::frame::{Page, Profile, Size};
use crate::model::Model;
use crate::transcript::{Transcript, TurnNo};
use crate::{Error, Losses, Result};

/// The tokens that a message may take, and how many of them are spoken for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Budget {
    /// For the whole message.
    pub total: u64,
    /// For its text, which is never cut. Frames stay steadiest if this never falls between turns.
    pub text: u64,
    /// How much of `text` is only held for the last turns to grow into.
    pub idle: u64,
}

/// What the frames hold.
pub struct Plan {
    /// How much of each turn.
    pub keep: Vec<Keep>,
    /// Lines that cannot be drawn and go as text. The budget allows for them.
    pub as_text: Vec<(TurnNo, String)>,
    /// The frames, laid out but not yet drawn.
    pub pages: Vec<Page>,
    /// The tokens to set aside for it. A smaller budget that leaves as many gives the same plan.
    pub tokens: u64,
    /// What was cut, or drawn as an escape.
    pub losses: Losses,
    /// The turns that are not whole, in order.
    pub cuts: Vec<Cut>,
}

/// Neighbouring turns that were cut in the same way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Cut {
    /// The first and the last of them.
    pub turns: [TurnNo; 2],
    /// Whether they are missing from the frames, and not just shortened.
    pub dropped: bool,
    /// For outsize turns, about how many bytes are kept from their two ends.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub ends: Option<usize>,
}

/// Plans the frames of a transcript, cutting as much as the budget and the route's limits demand.
pub fn frames(
    transcript: &Transcript,
    model: &Model,
    profile: Profile,
    size: Size,
    budget: Budget,
) -> Result<Plan> {
    model.check_frame(size)?;
    let room = room::Room::new(model, profile, size, budget)?;
    // Doubled, since the text that goes with frames may grow with the budget, up to half of it.
    let enough = budget.text.saturating_add(room.frame_tokens).saturating_mul(2);
    let frame_tokens = room.frame_tokens;
    let mut fitter = fit::Fitter { transcript, model, profile, size, room };
    // Just after an outsize turn, more of that turn is worth more than steady frames.
    if fitter.ends_on_outsize_turn() {
        let text = budget.text.saturating_sub(budget.idle);
        fitter.room = room::Room::new(model, profile, size, Budget { text, ..budget })?;
    }
    fitter.whole().or_else(|| fitter.cut()).ok_or_else(|| {
        Error::Budget(format!(
            "a budget of {} tokens is too small: the handoff, the user's words and the last turns \
             take about {}, and a frame {frame_tokens}; --budget {enough} would do",
            budget.total, budget.text
        ))
    })
}

fn cuts(keep: &[Keep]) -> Vec<Cut> {
    let mut last = 0;
    let cut = |run: &[Keep]| {
        let first = last + 1;
        last += run.len() as TurnNo;
        let dropped = run[0] == Keep::Dropped;
        let ends = if let Keep::Ends(bytes) = run[0] { Some(bytes) } else { None };
        (run[0] != Keep::Whole).then_some(Cut { turns: [first, last], dropped, ends })
    };
    keep.chunk_by(PartialEq::eq).filter_map(cut).collect()
}

/// How much of each of `turns` turns the frames hold, given their cuts.
pub fn keep(cuts: &[Cut], turns: usize) -> Vec<Keep> {
    let mut keep = vec![Keep::Whole; turns];
    for &Cut { turns: [first, last], dropped, ends } in cuts {
        if let Some(run) = keep.get_mut((first as usize).saturating_sub(1)..last as usize) {
            run.fill(if dropped { Keep::Dropped } else { ends.map_or(Keep::Brief, Keep::Ends) });
        }
    }
    keep
}
