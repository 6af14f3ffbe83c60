//! The compared strategies in, one recommendation with its reason out.

use serde::Serialize;

use super::{Assumptions, Cache, Strategy};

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
pub struct Recommendation {
    /// What to do.
    pub choice: Choice,
    /// One sentence.
    pub reason: String,
}

/// The strategies between which the choice lies.
pub(super) struct Candidates<'a> {
    pub text: &'a Strategy,
    /// Frames in the profile that a render would use, if the model can take them.
    pub frames: Option<&'a Strategy>,
    pub handoff: Option<&'a Strategy>,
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
    let Candidates { text, frames, handoff, related, compacted_turns } = candidates;
    let smaller = |other: &&Strategy| other.tokens < text.tokens;
    let hand_off = handoff.filter(smaller).map(|_| Choice::Handoff);
    if let (Some(choice), true) = (hand_off, related.is_some_and(|share| share < RELATED_SHARE)) {
        return (choice, "The focus shares little with the history, so leave that on disk.".into());
    }
    let switch = frames.filter(smaller).map(|_| Choice::Snap).or(hand_off);
    let fills = text.requests_left.filter(|&left| left < assumptions.requests.into());
    match (fills, switch, frames) {
        (Some(0), Some(choice), _) => (choice, "The history no longer fits the window.".into()),
        (Some(left), Some(choice), _) => {
            (choice, format!("The window will be full after request {left}."))
        }
        (.., None) => (Choice::CarryOn, "The window has room, and frames cannot be used.".into()),
        (.., Some(frames)) if frames.tokens >= text.tokens => {
            let reason = match compacted_turns {
                0 => "Frames would take more tokens than the text does.".into(),
                turns => format!(
                    "Frames would take more tokens than the text does, though they would bring \
                     back the {turns} turns that the client has compacted away."
                ),
            };
            (Choice::CarryOn, reason)
        }
        (.., Some(frames)) => by_money(text, frames, assumptions),
    }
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
