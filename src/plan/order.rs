//! Turns and a size to reach in, what to keep of each turn out.
//!
//! What can be fetched again goes first, errors and the user's words last, and within one kind the
//! oldest first. The user's words go newest first, since the message's text holds the newest.
//! Sizes are weights, a cheap stand-in for the room that a turn takes in a frame.

use crate::fold::{Keep, has_error_line};
use crate::turn::{Action, Role, Turn};

/// The weight of a badge.
const BADGE: u64 = 10;

/// The usual weight of a turn that is kept in brief. A lighter turn gains nothing by that.
const BRIEF: u64 = 200;

/// A whole turn's weight: its bytes and its badge.
pub fn weight(turn: &Turn) -> u64 {
    turn.text.len() as u64 + BADGE
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Worth {
    /// A file's text or a search's hits, which the reader can fetch again, or injected text.
    Fetchable,
    Output,
    /// Output that has an error line, of a call that did not fail.
    ErrorLog,
    Call,
    Reply,
    /// A failed call, or its result.
    Failure,
    Users,
}

/// The order of cuts.
const CUTS: [(&[Worth], Keep); 10] = [
    (&[Worth::Fetchable], Keep::Brief),
    (&[Worth::Output, Worth::ErrorLog], Keep::Brief),
    (&[Worth::Call], Keep::Brief),
    (&[Worth::Fetchable], Keep::Dropped),
    (&[Worth::Reply], Keep::Brief),
    (&[Worth::Call, Worth::Output, Worth::Reply], Keep::Dropped),
    (&[Worth::Failure], Keep::Brief),
    (&[Worth::Users], Keep::Brief),
    (&[Worth::Failure, Worth::ErrorLog], Keep::Dropped),
    (&[Worth::Users], Keep::Dropped),
];

/// The kind and weight of each turn of a history.
pub struct Order(Vec<(Worth, u64)>);

impl Order {
    pub fn new(turns: &[Turn]) -> Self {
        let mut order = Vec::with_capacity(turns.len());
        for turn in turns {
            let call = turn.call_turn().and_then(|no| (no as usize).checked_sub(1));
            let kind = kind(turn, call.and_then(|index| turns.get(index)));
            if let (Worth::Failure, Some((of_call, _))) =
                (kind, call.and_then(|i| order.get_mut(i)))
            {
                *of_call = Worth::Failure;
            }
            order.push((kind, weight(turn)));
        }
        Self(order)
    }

    /// Cuts no more than it takes to bring the weight down to `target`.
    pub fn cut_to(&self, target: u64) -> Vec<Keep> {
        // One outsize turn must not push out all the others, whatever its kind.
        let outsize = (target / 3).max(BRIEF);
        let first = |&(_, whole): &(Worth, u64)| match whole {
            whole if whole > outsize => (Keep::Ends(outsize as usize), outsize),
            whole => (Keep::Whole, whole),
        };
        let mut kept: Vec<(Keep, u64)> = self.0.iter().map(first).collect();
        let mut total: u64 = kept.iter().map(|(_, weight)| weight).sum();
        for (kinds, keep) in CUTS {
            let lighter = if keep == Keep::Brief { BRIEF } else { 0 };
            let mut turns = self.0.iter().zip(&mut kept);
            while total > target
                && let Some(((kind, _), turn)) =
                    if kinds == [Worth::Users] { turns.next_back() } else { turns.next() }
            {
                if kinds.contains(kind) && turn.1 > lighter {
                    total -= turn.1 - lighter;
                    *turn = (keep, lighter);
                }
            }
        }
        kept.into_iter().map(|(keep, _)| keep).collect()
    }
}

fn kind(turn: &Turn, call: Option<&Turn>) -> Worth {
    match turn.role {
        Role::User | Role::Command | Role::Answer => Worth::Users,
        Role::Assistant | Role::Summary => Worth::Reply,
        Role::Context => Worth::Fetchable,
        Role::Call => Worth::Call,
        Role::Result if turn.failed() => Worth::Failure,
        Role::Result => match call.map(Turn::action) {
            Some(Action::Read(_) | Action::Search | Action::Lookup) => Worth::Fetchable,
            // A subagent's report took a session of its own to write.
            Some(Action::Delegate) => Worth::Reply,
            _ if has_error_line(&turn.text) => Worth::ErrorLog,
            _ => Worth::Output,
        },
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn reads_go_first_and_the_users_words_last() {
        let long = "x".repeat(990);
        let turns = [
            Turn::new(Role::User, &long),
            Turn::call("Bash", [("command", "make")]),
            Turn::result("Bash", Some(2), true, &long),
            Turn::new(Role::Assistant, &long),
            Turn::call("Bash", [("command", "ls")]),
            Turn::result("Bash", Some(5), false, &long),
            Turn::call("Read", [("file_path", "a.rs")]),
            Turn::result("Read", Some(7), false, &long),
        ];
        let order = Order::new(&turns);
        let cut = |target, to: Keep| -> Vec<usize> {
            (1..).zip(order.cut_to(target)).filter(|cut| cut.1 == to).map(|cut| cut.0).collect()
        };
        assert_eq!(cut(6000, Keep::Whole).len(), turns.len());
        assert_eq!(cut(5000, Keep::Brief), [8]);
        assert_eq!(cut(4000, Keep::Brief), [6, 8]);
        assert_eq!(cut(430, Keep::Dropped), [4, 5, 6, 7, 8]);
        assert_eq!(cut(200, Keep::Dropped), [2, 3, 4, 5, 6, 7, 8]);
    }
}
