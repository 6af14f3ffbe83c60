//! One turn as lines of the message, whole or by its ends, which cannot pass for lines of ours.

use std::fmt::Write;

use crate::model::Model;
use crate::turn::{MARKER, Role, Turn, TurnNo, heading};

/// No turn has more bytes for each token, so a longer one cannot fit and need not be measured.
const MAX_BYTES_PER_TOKEN: u64 = 16;

/// A turn to be quoted.
#[derive(Clone, Copy)]
pub(super) struct Quote<'a> {
    number: TurnNo,
    turn: &'a Turn,
    /// Its number opens its first line, in place of a heading.
    is_bare: bool,
}

impl<'a> Quote<'a> {
    pub fn headed((number, turn): (TurnNo, &'a Turn)) -> Self {
        Self { number, turn, is_bare: false }
    }

    /// For under a title that says whose words follow. A heading is half as long as a usual message.
    pub fn listed((number, turn): (TurnNo, &'a Turn)) -> Self {
        Self { number, turn, is_bare: turn.role == Role::User }
    }

    /// The turn that a line opens, in either form.
    pub fn opened_by(line: &str) -> Option<TurnNo> {
        let headed = line.strip_prefix(MARKER).and_then(|rest| rest.strip_prefix(" turn "));
        headed.unwrap_or(line).split([',', '>']).next()?.parse().ok()
    }

    pub fn whole(self) -> String {
        self.ends(usize::MAX, 0)
    }

    /// The whole turn and its tokens, if they are at most `tokens`.
    pub fn whole_within(self, model: &Model, tokens: u64) -> Option<(String, u64)> {
        (self.turn.text.len() as u64 / MAX_BYTES_PER_TOKEN <= tokens).then_some(())?;
        let text = self.whole();
        let cost = model.estimate_tokens(&text);
        (cost <= tokens).then_some((text, cost))
    }

    /// As much of both ends as fits in `tokens`.
    pub fn ends_within(self, model: &Model, tokens: u64) -> String {
        let most = tokens.saturating_mul(MAX_BYTES_PER_TOKEN);
        let mut bytes = (self.turn.text.len() as u64).min(most) / 2;
        loop {
            let text = self.ends(bytes as usize, bytes as usize);
            match model.estimate_tokens(&text) {
                cost if cost <= tokens || bytes == 0 => return text,
                cost => bytes = bytes * tokens / cost * 49 / 50,
            }
        }
    }

    /// The first and last bytes, with a pointer to what lies between.
    pub fn ends(self, first_bytes: usize, last_bytes: usize) -> String {
        let Self { number, turn, is_bare } = self;
        let (opening, rest) = turn.text.split_at(turn.text.floor_char_boundary(first_bytes));
        let (middle, ending) =
            rest.split_at(rest.ceil_char_boundary(rest.len().saturating_sub(last_bytes)));
        let mut text = number.to_string();
        if !is_bare || opening.is_empty() {
            let heading = heading(&text, turn.role, turn.tool_name(), turn.failed());
            text = format!("{MARKER} {heading}]\n");
        }
        push_quoted(&mut text, opening);
        if !middle.is_empty() {
            let count = middle.chars().count();
            let _ = writeln!(text, "{MARKER} {count} more characters; look up turn {number}]");
        }
        push_quoted(&mut text, ending);
        text
    }
}

/// Adds text as lines that cannot pass for ours.
pub(crate) fn push_quoted(text: &mut String, content: &str) {
    for line in defused(content).lines() {
        text.extend(["> ", line, "\n"]);
    }
}

/// `text` with every imitation of our marker visibly broken.
pub(super) fn defused(text: &str) -> String {
    text.replace(MARKER, r"[snap\:")
}
