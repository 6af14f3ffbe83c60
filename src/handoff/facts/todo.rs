//! Turns in, the items still open on the agent's own to-do list out.

use std::collections::BTreeMap;

use crate::handoff::shell;
use crate::handoff::text::{cited, clip};
use crate::turn::{Action, Turn, TurnNo, numbered};

const SHOWN: usize = 8;
const TEXT_FIELDS: &[&str] = &["content", "step", "description", "title"];

struct Item<'a> {
    turn: TurnNo,
    text: &'a str,
    status: &'a str,
}

/// One line for each open item, in the list's order, if the list has changed after turn `since`.
pub fn open(turns: &[Turn], since: TurnNo) -> Vec<String> {
    let mut list: BTreeMap<usize, Item> = BTreeMap::new();
    let mut changed = 0;
    for (turn, entry) in numbered(turns) {
        if entry.action() == Action::Todo {
            changed = turn;
            let items = whole_list(turn, entry);
            let id = entry.arg(&["taskId"]).and_then(|id| id.parse().ok());
            match (id.and_then(|id| list.get_mut(&id)), entry.arg(&["status"])) {
                (Some(item), Some(status)) => item.status = status,
                _ if !items.is_empty() || entry.arg(&["todos", "plan"]).is_some() => list = items,
                _ => {}
            }
        } else if let Some((id, item)) = created(entry, turns) {
            list.insert(id, item);
        }
    }
    let is_open = |item: &&Item| matches!(item.status, "pending" | "in_progress");
    let open: Vec<&Item> = list.values().filter(|_| changed > since).filter(is_open).collect();
    let lines = open.iter().take(SHOWN).map(|item| {
        let label = if item.status == "pending" { "pending" } else { "in progress" };
        format!(
            "The agent's to-do list last showed as {label}: {}",
            cited(&clip(item.text, 30), item.turn)
        )
    });
    let more = open
        .get(SHOWN)
        .map(|item| format!("{} more to-do items [turn {}]", open.len() - SHOWN, item.turn));
    lines.chain(more).collect()
}

/// The items of a call that writes the list whole, as in `todos[2].status`.
fn whole_list(turn: TurnNo, call: &Turn) -> BTreeMap<usize, Item<'_>> {
    let mut list = BTreeMap::new();
    for (name, value) in call.args() {
        let place = name.split_once('[').and_then(|(_, rest)| rest.split_once("]."));
        let Some((Ok(index), field)) = place.map(|(index, field)| (index.parse(), field)) else {
            continue;
        };
        let item = list.entry(index).or_insert(Item { turn, text: "", status: "pending" });
        match field {
            "status" => item.status = value,
            _ if item.text.is_empty() && TEXT_FIELDS.contains(&field) => item.text = value,
            _ => {}
        }
    }
    list
}

/// The item that a result reports as added, as in `Task #3 created`.
fn created<'a>(result: &Turn, turns: &'a [Turn]) -> Option<(usize, Item<'a>)> {
    let id = result.text.strip_prefix("Task #")?.split(' ').next()?.parse().ok()?;
    let call = shell::call_of(result, turns).filter(|call| call.action() == Action::Todo)?;
    Some((id, Item { turn: result.call_turn()?, text: call.arg(&["subject"])?, status: "pending" }))
}
