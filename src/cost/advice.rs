//! The compared strategies in, one recommendation with its reason out.

use serde::Serialize;

use super::forecast::{Assumptions, Cache};
use super::strategy::Strategy;

/// A switch has to save this share of the money to be worth the risk of a misread frame.
const WORTHWHILE_SAVING: f64 = 0.1;

/// Below this share of its terms in the history, a focus is taken for new work.
const RELATED_SHARE: f64 = 0.3;

/// What to do now.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Choice {
    /// Stay in the session, without frames.
    CarryOn,
    /// Go on in a fresh session that opens with the frames.
    Snap,
    /// Go on in a fresh session that opens with the handoff alone.
    Handoff,
}

/// A choice, and why.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Recommendation {
    /// What to do.
    pub choice: Choice,
    /// One sentence.
    pub reason: String,
}

/// The strategies between which the choice lies.
pub(super) struct Candidates<'a> {
    pub text: &'a Strategy,
    /// The frames that a render with these options draws, if it draws any.
    pub frames: Option<&'a Strategy>,
    /// Why there are none, unless a render could have drawn them and chose the text instead.
    pub hindrance: Option<&'static str>,
    /// The prompt with the handoff alone, if that fits. Most advice does not need it.
    pub handoff_tokens: &'a dyn Fn() -> Option<u64>,
    /// How much of the focus occurs in the history, if there is a focus.
    pub related: Option<f64>,
    /// How many turns the text no longer holds.
    pub compacted_turns: usize,
}

pub(super) fn recommend(candidates: Candidates, assumptions: &Assumptions) -> Recommendation {
    let (choice, reason) = choose(candidates, assumptions);
    Recommendation { choice, reason }
}

fn choose(candidates: Candidates, assumptions: &Assumptions) -> (Choice, String) {
    let Candidates { text, frames, hindrance, handoff_tokens, related, compacted_turns } =
        candidates;
    let may_hand_off = || handoff_tokens().is_some_and(|tokens| tokens < text.tokens);
    if related.is_some_and(|share| share < RELATED_SHARE) && may_hand_off() {
        let reason = "The focus shares little with the history, so leave that on disk.";
        return (Choice::Handoff, reason.into());
    }
    let smaller = frames.filter(|frames| frames.tokens < text.tokens);
    let fills = text.requests_left.filter(|&left| left < assumptions.requests.into());
    if let Some(left) = fills.filter(|_| smaller.is_some() || may_hand_off()) {
        let reason = match left {
            0 => "The history no longer fits the window.".into(),
            left => format!("The window will be full after request {left}."),
        };
        return (if smaller.is_some() { Choice::Snap } else { Choice::Handoff }, reason);
    }
    let reason = match (smaller, hindrance.filter(|_| frames.is_none()), compacted_turns) {
        (Some(frames), ..) => return by_money(text, frames, assumptions),
        (None, Some(why), _) => format!("The window has room, and {why}."),
        (None, None, 0) => "Frames would take more tokens than the text does.".into(),
        (None, None, turns) => format!(
            "Frames would take more tokens than the text does, though they would bring \
             back the {turns} turns that the client has compacted away."
        ),
    };
    (Choice::CarryOn, reason)
}

fn by_money(text: &Strategy, frames: &Strategy, assumptions: &Assumptions) -> (Choice, String) {
    let freed = (text.window_share - frames.window_share) * 100.0;
    let (Some(kept), Some(snapped)) = (text.dollars, frames.dollars) else {
        let reason = format!(
            "The window has room. Frames would free {freed:.0}% of it, at a price that is not known."
        );
        return (Choice::CarryOn, reason);
    };
    let last_warm_request = assumptions.requests == 1 && assumptions.cache == Cache::Warm;
    if snapped < kept * (1.0 - WORTHWHILE_SAVING) && !last_warm_request {
        let (saved, requests) = (kept - snapped, assumptions.requests);
        return (
            Choice::Snap,
            format!(
                "It frees {freed:.0}% of the window, and saves about ${saved:.2} by request {requests}."
            ),
        );
    }
    let money = match frames.break_even {
        _ if snapped < kept => format!("save only ${:.2}", kept - snapped),
        Some(request) => format!("cost ${:.2} more, until request {request}", snapped - kept),
        None => format!("cost ${:.2} more", snapped - kept),
    };
    (Choice::CarryOn, format!("Frames would free {freed:.0}% of the window, but {money}."))
}
