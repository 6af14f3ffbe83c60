//! What a call's arguments mean, under the names that the clients give them.

use std::collections::BTreeMap;

use super::{Action, Turn};
use crate::slice::offset_in;

/// One argument of a call, or two that belong together. All text is a slice of the turn's.
pub(crate) enum Argument<'a> {
    /// The path or the command, on one line with its name.
    Subject(&'a str),
    /// An edit's old and new text, under the first of their two names.
    Change { name: &'a str, old: &'a str, new: &'a str },
    /// Any other, with its name.
    Other(&'a str),
}

/// What a turn does to the agent's to-do list, whose items have numbers.
pub(crate) enum TodoChange<'a> {
    /// The whole list anew, as each item's text and status.
    List(BTreeMap<usize, (&'a str, &'a str)>),
    Status(usize, &'a str),
    Added(usize, &'a str),
}

impl Turn {
    /// A call's arguments in order.
    pub(crate) fn arguments(&self) -> impl Iterator<Item = Argument<'_>> {
        let mut args = self.args().peekable();
        std::iter::from_fn(move || {
            let (name, value) = args.next()?;
            if let Some((_, other)) = args.next_if(|(other, _)| are_old_and_new(name, other)) {
                let (old, new) = if name.contains("old") { (value, other) } else { (other, value) };
                return Some(Argument::Change { name, old, new });
            }
            let end = offset_in(&self.text, value) + value.len();
            let whole = &self.text[offset_in(&self.text, name)..end];
            let is_subject = matches!(name, "command" | "cmd") || name.ends_with("ath");
            Some(match is_subject && !value.contains('\n') {
                true => Argument::Subject(whole),
                false => Argument::Other(whole),
            })
        })
    }

    /// The old and the new text of a call that replaces one piece of a file.
    pub(crate) fn replacement(&self) -> Option<(&str, &str)> {
        let old =
            self.arg(&["old_string", "oldString", "oldText", "old_str", "edits[0].oldText"])?;
        let new =
            self.arg(&["new_string", "newString", "newText", "new_str", "edits[0].newText"])?;
        self.arg(&["edits[1].oldText"]).is_none().then_some((old, new))
    }

    /// The questions that a call puts to the user.
    pub(crate) fn questions(&self) -> Vec<&str> {
        let args = self.args().filter(|_| self.action() == Action::Ask);
        args.filter(|(name, _)| name.ends_with("question")).map(|(_, it)| it).collect()
    }

    /// The name of the skill that a call loads.
    pub(crate) fn skill(&self) -> Option<&str> {
        (self.action() == Action::Skill).then(|| self.arg(&["skill", "name", "skill_name"]))?
    }

    /// What a call asks a subagent to do.
    pub(crate) fn task(&self) -> Option<&str> {
        (self.action() == Action::Delegate).then(|| self.arg(&["prompt", "message"]))?
    }

    /// What a call does to the to-do list, or what a result among `turns` reports as added to it.
    pub(crate) fn todo_change<'a>(&'a self, turns: &'a [Turn]) -> Option<TodoChange<'a>> {
        if self.action() != Action::Todo {
            let number = self.text.strip_prefix("Task #")?.split(' ').next()?.parse().ok()?;
            let call = self.call_in(turns).filter(|call| call.action() == Action::Todo)?;
            return Some(TodoChange::Added(number, call.arg(&["subject"])?));
        }
        if let (Some(number), Some(status)) = (self.arg(&["taskId"]), self.arg(&["status"])) {
            return Some(TodoChange::Status(number.parse().ok()?, status));
        }
        let mut list = BTreeMap::new();
        // An item's field has a name such as `todos[2].status`.
        let fields = self.args().filter_map(|(name, value)| {
            let (index, field) = name.split_once('[')?.1.split_once("].")?;
            Some((index.parse().ok()?, field, value))
        });
        for (index, field, value) in fields {
            let (text, status) = list.entry(index).or_insert(("", "pending"));
            match field {
                "status" => *status = value,
                "content" | "step" | "description" | "title" if text.is_empty() => *text = value,
                _ => {}
            }
        }
        let is_whole = !list.is_empty() || self.arg(&["todos", "plan"]).is_some();
        is_whole.then_some(TodoChange::List(list))
    }
}

/// Whether two names differ only in `old` and `new`, as `old_string` and `new_string` do.
fn are_old_and_new(first: &str, second: &str) -> bool {
    let pairs = |old: &str, new: &str| {
        old.contains("old") && !old.contains("new") && old.replace("old", "new") == new
    };
    !first.contains('\n') && (pairs(first, second) || pairs(second, first))
}
