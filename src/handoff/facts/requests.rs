//! Turns in, the user's first and latest message out, and whether the agent had answered.

use crate::handoff::text::{both_ends, cited};
use crate::turn::{Role, Turn, TurnNo, numbered, opening_recap};

/// The whole message travels beside the handoff, so this much of each end is enough to know it by.
const END_WORDS: usize = 40;

/// The lines of Goal for the messages after turn `since`.
pub fn after(turns: &[Turn], since: TurnNo) -> Vec<String> {
    let mut requests = numbered(turns).filter(|(at, _)| *at > since && is_request(*at, turns));
    let quoted = |(number, turn): (TurnNo, &Turn)| cited(&both_ends(&turn.text, END_WORDS), number);
    let (latest, first) = (requests.next_back(), requests.next().filter(|_| since == 0));
    let mut lines = Vec::new();
    lines.extend(opening_recap(turns).filter(|_| since == 0).map(|turn| {
        format!("The record opens with a machine-written recap of earlier work [turn {turn}].")
    }));
    lines.extend(first.map(|it| {
        format!("The user's first message, which later ones may have replaced: {}", quoted(it))
    }));
    lines.extend(latest.map(|it| {
        let which = if first.is_none() && since == 0 { "only" } else { "latest" };
        format!("The user's {which} message: {} {}", quoted(it), outcome(it.0, turns))
    }));
    lines
}

/// Whether a turn asks something of the agent. A command does unless the client answered it alone.
fn is_request(number: TurnNo, turns: &[Turn]) -> bool {
    let (turn, later) = (&turns[number as usize - 1], &turns[number as usize..]);
    let is_taken_up = || {
        let next = later.iter().find(|turn| turn.role != Role::Context);
        next.is_some_and(|turn| matches!(turn.role, Role::Assistant | Role::Call))
    };
    let asks = match turn.role {
        Role::User => true,
        Role::Command if turn.text.starts_with("/goal ") => true,
        Role::Command if turn.text.starts_with('/') => later.is_empty() || is_taken_up(),
        _ => false,
    };
    asks && !turn.asks_for_draft()
}

fn outcome(request: TurnNo, turns: &[Turn]) -> String {
    let later = numbered(turns).skip(request as usize);
    let work = later.take_while(|(_, turn)| !turn.asks_for_draft());
    match work.filter(|(_, turn)| matches!(turn.role, Role::Assistant | Role::Call)).last() {
        None => "No reply to it is recorded.".to_owned(),
        Some((number, turn)) if turn.role == Role::Call => {
            format!(
                "The agent's last step since is a tool call [turn {number}], with no reply after it."
            )
        }
        Some((number, _)) => format!("The agent has replied since, last in [turn {number}]."),
    }
}
