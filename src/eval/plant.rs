//! A stretch of a transcript and [`Probes`] in, the turns of a test out.

use std::collections::HashMap;

use super::probe::{ASKED_ROLES, Placed, Probes};
use crate::turn::{Role, Turn, TurnNo, numbered};

/// A turn, and its number in the transcript that it came from.
type Taken = (Option<TurnNo>, Turn);

/// The turns from `start` on, going round at the end, that hold at most `bytes` of text.
pub(super) fn stretch(turns: &[Turn], start: usize, mut bytes: usize) -> Vec<Taken> {
    // This one gives every probe a place, whatever the transcript holds.
    let mut taken = vec![(None, Turn::new(Role::User, "Carry on."))];
    for (number, turn) in numbered(turns).cycle().skip(start).take(turns.len()) {
        if let Some(left) = bytes.checked_sub(turn.text.len()) {
            taken.push((Some(number), turn.clone()));
            bytes = left;
        } else if turn.role != Role::Call {
            let mut opening = turn.clone();
            opening.text.truncate(turn.text.floor_char_boundary(bytes));
            taken.push((Some(number), opening));
            break;
        }
    }
    taken
}

/// Plants the probes, and numbers the turns from `skipped + 1`.
pub(super) fn plant(mut taken: Vec<Taken>, probes: &Probes, skipped: usize) -> Vec<Turn> {
    spread_over_text(&mut taken, &probes.by_text);
    spread_over_turns(&mut taken, &probes.by_turn);
    for (place, exchange) in last_first(&probes.exchanges, |place| place) {
        // Counted among the transcript's own turns, which keeps the exchanges in their order.
        let own = taken.iter().filter(|(number, _)| number.is_some()).count();
        let mut own_at = (0..taken.len()).filter(|&at| taken[at].0.is_some());
        let mut at = own_at.nth(share(place, own)).unwrap_or(0) + 1;
        while taken.get(at).is_some_and(|(_, turn)| turn.role == Role::Result) {
            at += 1;
        }
        taken.splice(at..at, exchange.clone().map(|turn| (None, turn)));
    }
    renumber(taken, skipped)
}

fn share(place: f64, count: usize) -> usize {
    (place * count as f64) as usize
}

/// From the end backwards, so that planting one does not move the place of the next.
fn last_first<T, P>(items: &[Placed<T>], place: impl Fn(f64) -> P) -> Vec<(P, &T)> {
    let mut items: Vec<_> = items.iter().collect();
    items.sort_by(|a, b| b.0.total_cmp(&a.0));
    items.into_iter().map(|(at, item)| (place(*at), item)).collect()
}

/// A call's text is made from its arguments, so only other turns take a line in their middle.
fn spread_over_text(taken: &mut [Taken], lines: &[Placed<String>]) {
    let turns = taken.iter_mut().map(|(_, turn)| turn).filter(|turn| turn.role != Role::Call);
    let mut texts: Vec<_> = turns.map(|turn| &mut turn.text).collect();
    let line_ends = texts.iter().enumerate().flat_map(|(index, text)| {
        let ends = text.match_indices('\n').map(|(at, _)| at).chain([text.len()]);
        ends.map(move |at| (index, at))
    });
    let line_ends: Vec<_> = line_ends.collect();
    for ((index, at), line) in last_first(lines, |place| line_ends[share(place, line_ends.len())]) {
        texts[index].insert_str(at, &format!("\n{line}"));
    }
}

fn spread_over_turns(taken: &mut [Taken], lines: &[Placed<String>]) {
    let turns = taken.iter_mut().map(|(_, turn)| turn);
    let mut turns: Vec<_> = turns.filter(|turn| ASKED_ROLES.contains(&turn.role)).collect();
    for (place, line) in lines {
        let at = share(*place, turns.len());
        let turn = &mut *turns[at];
        if turn.role == Role::Call {
            *turn = Turn::call(turn.tool_name(), turn.args().chain([("note", line.as_str())]));
        } else {
            turn.text.extend(["\n", line]);
        }
    }
}

/// Points each result at its call's new number. A planted result follows its call directly.
fn renumber(taken: Vec<Taken>, skipped: usize) -> Vec<Turn> {
    let mut turns = vec![Turn::new(Role::Context, ""); skipped];
    let mut moved = HashMap::new();
    for (old, mut turn) in taken {
        let previous = turns.len() as TurnNo;
        if let (Role::Result, Some(tool)) = (turn.role, &mut turn.tool) {
            tool.call = match old {
                Some(_) => tool.call.and_then(|call| moved.get(&call).copied()),
                None => Some(previous),
            };
        }
        moved.extend(old.map(|old| (old, previous + 1)));
        turns.push(turn);
    }
    turns
}
