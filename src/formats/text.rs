//! Plain text. It has no structure that could say who wrote what, so all of it is context.

use crate::transcript::history::TurnLog;
use crate::turn::{Role, Turn};

/// A turn ends at the first blank line past this size, so that a budget can cut it in small steps.
const TURN_BYTES: usize = 2_000;
/// Without a blank line, it ends at the first line break past this size.
const LONG_TURN_BYTES: usize = 4_000;
/// A longer line is split between words.
const LINE_BYTES: usize = 16_000;

pub(super) fn read(text: &str, history: &mut TurnLog) {
    let mut turn = String::new();
    let mut end_turn = |turn: &mut String| {
        let text = turn.trim_end_matches('\n');
        if !text.trim_start().is_empty() {
            history.turns.push(Turn::new(Role::Context, text));
        }
        turn.clear();
    };
    // A key that is split between turns could no longer be recognised and redacted.
    let mut in_key = false;
    for mut line in text.lines() {
        in_key = (in_key || line.contains("-----BEGIN ")) && turn.len() < LINE_BYTES;
        while !in_key && let Some(cut) = word_end(line) {
            turn += &line[..cut];
            end_turn(&mut turn);
            line = &line[cut..];
        }
        turn.extend([line, "\n"]);
        in_key = in_key && !line.contains("-----END ");
        if !in_key && turn.len() > if line.is_empty() { TURN_BYTES } else { LONG_TURN_BYTES } {
            end_turn(&mut turn);
        }
    }
    end_turn(&mut turn);
}

/// Where to split a line that is too long: after a space between two words, or after a full stop of CJK text.
fn word_end(line: &str) -> Option<usize> {
    let from = (line.len() > LINE_BYTES).then(|| line.ceil_char_boundary(LINE_BYTES))?;
    let mut gaps = line[from..].match_indices([' ', '。']).map(|(at, gap)| (from + at, gap.len()));
    // A secret is known by the `name:`, `name =` or `Bearer` before it.
    let is_safe = |&(at, length): &(usize, usize)| {
        let (before, after) = (&line[..at], &line[at + length..]);
        !before.ends_with([':', '=', ' '])
            && !before.ends_with("Bearer")
            && !after.starts_with([':', '='])
    };
    gaps.find(is_safe).map(|(at, length)| at + length)
}
