//! One turn of a conversation, in the form that every stage after the readers works on.

mod action;
mod detail;
mod loss;
mod marker;
mod range;
mod run;
pub(crate) mod script;
mod shell;

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::slice::offset_in;
pub use action::Action;
pub(crate) use action::{ToolKind, job};
pub(crate) use detail::{Argument, TodoChange};
pub use loss::{Loss, LossKind, Losses};
pub(crate) use marker::is_snaps;
pub use marker::{BUNDLE_CLOSING, BUNDLE_OPENING, INSTRUCTIONS, MARKER};
pub use range::TurnRange;
pub(crate) use run::runs;
pub(crate) use shell::ShellLine;

/// A turn's place in the history, counted from 1.
pub type TurnNo = u32;

/// Who a turn is from. It is decided by the record's structure, never by its text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    /// Prose that the user typed, or a plan that they approved.
    User,
    /// A slash command with its arguments, or a `!` shell line, typed by the user.
    Command,
    /// The user's answer to a tool's question, or their reason for refusing a call.
    Answer,
    /// The agent's reply.
    Assistant,
    /// A tool call.
    Call,
    /// A tool's result.
    Result,
    /// Text injected by the client: system prompts, reminders, notifications.
    Context,
    /// A machine-written recap of earlier turns.
    Summary,
}

impl Role {
    /// The role as it is spelled in bundles and by `snap show`.
    pub fn name(self) -> &'static str {
        match self {
            Self::User => "user",
            Self::Command => "command",
            Self::Answer => "answer",
            Self::Assistant => "assistant",
            Self::Call => "call",
            Self::Result => "result",
            Self::Context => "context",
            Self::Summary => "summary",
        }
    }

    /// Whether the text is the user's own.
    pub fn is_users(self) -> bool {
        matches!(self, Self::User | Self::Command | Self::Answer)
    }
}

/// One user message, reply, tool call or tool result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Turn {
    /// Who it is from.
    pub role: Role,
    /// Its text. For a call, its arguments as `name: value` lines with no JSON quoting.
    pub text: String,
    /// Set on calls and results. Boxed, so that a million short messages stay small.
    pub tool: Option<Box<Tool>>,
}

/// What a call or a result knows beyond its text.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tool {
    /// The tool's name; empty on a result whose call is missing.
    pub name: String,
    /// On a result: the call failed or was refused.
    pub failed: bool,
    /// On a result: the turn of its call.
    pub call: Option<TurnNo>,
    /// On a result: the files that the call changed, as it wrote their paths.
    pub changed: Vec<String>,
    /// On a call: where each argument's name and value lie in the text.
    args: Vec<(Range<usize>, Range<usize>)>,
    /// On a call: what it does, and where the text that it does that to lies.
    action: (Action<'static>, Range<usize>),
}

impl Turn {
    /// A turn that is neither a call nor a result.
    pub fn new(role: Role, text: impl Into<String>) -> Self {
        let text = text.into();
        Self { role, text, tool: None }
    }

    /// A tool call. Nested arguments come flattened, with names such as `edits[0].oldText`.
    pub fn call(
        name: &str,
        args: impl IntoIterator<Item = (impl AsRef<str>, impl AsRef<str>)>,
    ) -> Self {
        let mut text = String::new();
        let mut tool = Tool { name: name.to_owned(), ..Tool::default() };
        for (name, value) in args {
            let (name, value) = (name.as_ref(), value.as_ref());
            if !tool.args.is_empty() {
                text.push('\n');
            }
            let name_at = text.len()..text.len() + name.len();
            text.push_str(name);
            // A value of several lines starts on its own, so that its first indent lines up.
            text.push_str(if value.contains('\n') { ":\n" } else { ": " });
            tool.args.push((name_at, text.len()..text.len() + value.len()));
            text.push_str(value);
        }
        let args =
            tool.args.iter().map(|(name, value)| (&text[name.clone()], &text[value.clone()]));
        let mut place = 0..0;
        let action = Action::of(name, args).map(|subject| {
            place = offset_in(&text, subject)..offset_in(&text, subject) + subject.len();
            ""
        });
        tool.action = (action, place);
        Self { role: Role::Call, text, tool: Some(Box::new(tool)) }
    }

    /// What this call does. It was decided when the turn was made.
    pub fn action(&self) -> Action<'_> {
        let Some((action, place)) = self.tool.as_ref().map(|tool| &tool.action) else {
            return Action::Other;
        };
        action.map(|_| self.text.get(place.clone()).unwrap_or_default())
    }

    /// The result of the call at turn `call`.
    pub fn result(name: &str, call: Option<TurnNo>, failed: bool, text: impl Into<String>) -> Self {
        let tool = Tool { name: name.to_owned(), failed, call, ..Tool::default() };
        Self { role: Role::Result, text: text.into(), tool: Some(Box::new(tool)) }
    }

    /// This result, as having changed these files.
    pub(crate) fn with_changed(mut self, changed: Vec<String>) -> Self {
        self.tool.get_or_insert_default().changed = changed;
        self
    }

    /// The tool's name, or the empty string.
    pub fn tool_name(&self) -> &str {
        self.tool.as_ref().map_or("", |tool| &tool.name)
    }

    /// Whether this is the result of a call that failed.
    pub fn failed(&self) -> bool {
        self.tool.as_ref().is_some_and(|tool| tool.failed)
    }

    /// On a result, the turn of its call.
    pub fn call_turn(&self) -> Option<TurnNo> {
        self.tool.as_ref()?.call
    }

    /// On a result, its call among the turns of its history.
    pub(crate) fn call_in<'a>(&self, turns: &'a [Turn]) -> Option<&'a Turn> {
        turns.get((self.call_turn()? as usize).checked_sub(1)?)
    }

    pub(crate) fn call_turn_mut(&mut self) -> Option<&mut TurnNo> {
        self.tool.as_mut()?.call.as_mut()
    }

    /// This turn as the next after `count` others. A number that points at none of them must not
    /// reach code that indexes by it.
    pub(crate) fn following(mut self, count: usize) -> Self {
        if let Some(tool) = &mut self.tool {
            tool.call = tool.call.filter(|&call| (1..=count).contains(&(call as usize)));
        }
        self
    }

    /// On a result, the files that its call changed.
    pub fn changed(&self) -> &[String] {
        self.tool.as_ref().map_or(&[], |tool| &tool.changed)
    }

    /// A call's arguments as names and values, in order.
    pub fn args(&self) -> impl Iterator<Item = (&str, &str)> {
        let args = self.tool.iter().flat_map(|tool| &tool.args);
        args.filter_map(|(name, value)| {
            Some((self.text.get(name.clone())?, self.text.get(value.clone())?))
        })
    }

    /// The value of the first argument that has one of these names.
    pub fn arg(&self, names: &[&str]) -> Option<&str> {
        self.args().find(|(name, _)| names.contains(name)).map(|(_, value)| value)
    }
}

/// `turn 41, result Bash, failed`. A tool's name is content too, so it is held to one plain word.
pub(crate) fn heading(address: &str, role: Role, tool: &str, failed: bool) -> String {
    let plain = |c: char| if c.is_alphanumeric() || "-._".contains(c) { c } else { '_' };
    let mut heading = format!("turn {address}, {}", role.name());
    heading.extend((!tool.is_empty()).then_some(' ').into_iter().chain(tool.chars().map(plain)));
    heading + if failed { ", failed" } else { "" }
}

/// Pairs each turn of a whole history with its number.
pub fn numbered(
    turns: &[Turn],
) -> impl DoubleEndedIterator<Item = (TurnNo, &Turn)> + ExactSizeIterator + Clone {
    turns.iter().enumerate().map(|(index, turn)| (index as TurnNo + 1, turn))
}

/// The recap that is the only record of the turns before it.
pub(crate) fn opening_recap(turns: &[Turn]) -> Option<TurnNo> {
    let opening =
        numbered(turns).take_while(|(_, it)| !matches!(it.role, Role::User | Role::Assistant));
    opening.filter(|(_, turn)| turn.role == Role::Summary).map(|(number, _)| number).next()
}
