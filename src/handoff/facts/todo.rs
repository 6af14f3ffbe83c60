//! Turns in, the items still open on the agent's own to-do list out.

use std::collections::BTreeMap;

use crate::handoff::text::{cited, clip};
use crate::turn::{Action, TodoChange, Turn, TurnNo, numbered};

const SHOWN: usize = 8;

/// The turns after the first `known` that bear on the list.
pub fn turns_after(turns: &[Turn], known: usize) -> impl Iterator<Item = TurnNo> {
    let bears = |turn: &Turn| turn.action() == Action::Todo || turn.todo_change(turns).is_some();
    numbered(turns).skip(known).filter(move |(_, turn)| bears(turn)).map(|(at, _)| at)
}

/// One line for each open item, in the list's order, if the list has changed after turn `since`.
pub fn open(turns: &[Turn], bearing: &[TurnNo], since: TurnNo) -> Vec<String> {
    let bearing = bearing.iter().map(|&at| (at, &turns[at as usize - 1]));
    if !bearing.clone().any(|(at, turn)| at > since && turn.action() == Action::Todo) {
        return Vec::new();
    }
    let mut list = BTreeMap::new();
    for (at, turn) in bearing {
        match turn.todo_change(turns) {
            Some(TodoChange::List(items)) => {
                list = items.into_iter().map(|(id, it)| (id, (at, it.0, it.1))).collect()
            }
            Some(TodoChange::Status(id, status)) => {
                _ = list.entry(id).and_modify(|it| it.2 = status)
            }
            Some(TodoChange::Added(id, text)) => {
                list.insert(id, (turn.call_turn().unwrap_or(at), text, "pending"));
            }
            None => {}
        }
    }
    let open: Vec<_> =
        list.values().filter(|it| matches!(it.2, "pending" | "in_progress")).collect();
    let lines = open.iter().take(SHOWN).map(|(turn, text, status)| {
        let (label, item) = (status.replace('_', " "), cited(&clip(text, 30), *turn));
        format!("The agent's to-do list last showed as {label}: {item}")
    });
    let more = open
        .get(SHOWN)
        .map(|(turn, ..)| format!("{} more to-do items [turn {turn}]", open.len() - SHOWN));
    lines.chain(more).collect()
}
