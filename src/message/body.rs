//! The turns that travel as text: the user's words and the last turns, or else the whole history.

use std::fmt::Write;

use super::{MARKER, Origin, defused};
use crate::lookup::Shown;
use crate::model::Model;
use crate::transcript::{Turn, TurnNo, numbered};

/// A user's message up to this size goes whole; a longer one is taken for a paste.
const TYPED_BYTES: usize = 2_000;
/// How much of a paste's opening is kept.
const OPENING_BYTES: usize = 500;
/// No turn has more bytes for each token, so a longer one cannot fit and need not be measured.
const MAX_BYTES_PER_TOKEN: u64 = 16;

/// More than the count of frames, the heading of the last turns and the history line take.
const OWN_LINES_TOKENS: u64 = 120;

/// Quoted turns under their headings.
pub(crate) struct Body {
    words: String,
    tail: String,
    /// What the tail may take, or what it does take if it holds every turn.
    tail_tokens: u64,
    history: String,
}

impl Body {
    /// The last turns within `tail_tokens`, and the user's words before them within `words_tokens`.
    pub fn excerpts(turns: &[Turn], model: &Model, words_tokens: u64, tail_tokens: u64) -> Self {
        let (mut tail, left) = newest_within(numbered(turns), usize::MAX, model, tail_tokens);
        let before = &turns[..turns.len() - tail.len()];
        // A last turn that is too long for the tail is still the most useful thing to show.
        if let (true, Some(last)) = (tail.is_empty(), before.last()) {
            let opening = quoted(turns.len() as TurnNo, last, left as usize);
            if !last.role.is_users() && model.estimate_tokens(&opening) <= left {
                tail.push(opening);
            }
        }

        let spoken = numbered(before).filter(|(_, turn)| turn.role.is_users());
        let (words, _) = newest_within(spoken.clone(), TYPED_BYTES, model, words_tokens);
        let title = match spoken.count() - words.len() {
            0 => "the user's words".to_owned(),
            more => format!("the user's words; the first {more} did not fit here, so look them up"),
        };
        Self {
            words: section(&title, &words),
            tail: section("the last turns", &tail),
            tail_tokens: if before.is_empty() { tail_tokens - left } else { tail_tokens },
            history: Origin::history_line(turns),
        }
    }

    /// Every turn, whole.
    pub fn whole(turns: &[Turn]) -> Self {
        let all: Vec<_> =
            numbered(turns).map(|(number, turn)| quoted(number, turn, usize::MAX)).collect();
        Self {
            words: String::new(),
            tail: section("every turn", &all),
            tail_tokens: 0,
            history: Origin::history_line(turns),
        }
    }

    /// What to set aside for this text. The tail counts as full, since frames that were cut to fit
    /// must not come back whenever the last turns happen to be short.
    pub fn reserve_tokens(&self, model: &Model) -> u64 {
        model.estimate_tokens(&self.words) + self.tail_tokens + OWN_LINES_TOKENS
    }

    /// The text that follows `frames` frames, whose lines in `undrawn` could not be drawn.
    pub fn text(&self, frames: usize, undrawn: &[(TurnNo, String)]) -> String {
        let mut text = String::new();
        if frames > 0 {
            let _ = writeln!(text, "{MARKER} that was frame {frames} of {frames}]");
        }
        for lines in undrawn.chunk_by(|a, b| a.0 == b.0) {
            let _ =
                writeln!(text, "{MARKER} lines of turn {} that frames cannot draw]", lines[0].0);
            lines.iter().for_each(|(_, line)| push_quoted(&mut text, line));
        }
        text + &self.words + &self.tail + &self.history
    }
}

/// The newest of `turns` that fit in `tokens`, quoted and oldest first, and the tokens left over.
fn newest_within<'a>(
    turns: impl DoubleEndedIterator<Item = (TurnNo, &'a Turn)>,
    whole_bytes: usize,
    model: &Model,
    mut tokens: u64,
) -> (Vec<String>, u64) {
    let mut kept = Vec::new();
    for (number, turn) in turns.rev() {
        let bytes = if turn.text.len() <= whole_bytes { turn.text.len() } else { OPENING_BYTES };
        if bytes as u64 / MAX_BYTES_PER_TOKEN > tokens {
            break;
        }
        let text = quoted(number, turn, bytes);
        let Some(left) = tokens.checked_sub(model.estimate_tokens(&text)) else { break };
        tokens = left;
        kept.push(text);
    }
    kept.reverse();
    (kept, tokens)
}

/// A turn's heading and its first `bytes`, with a pointer to the rest.
fn quoted(number: TurnNo, turn: &Turn, bytes: usize) -> String {
    let (opening, rest) = turn.text.split_at(turn.text.floor_char_boundary(bytes));
    let mut text = format!("{MARKER} {}]\n", Shown::new(number, turn).heading());
    push_quoted(&mut text, opening);
    if !rest.is_empty() {
        let _ = writeln!(
            text,
            "{MARKER} {} more characters; look up turn {number}]",
            rest.chars().count()
        );
    }
    text
}

fn push_quoted(text: &mut String, content: &str) {
    for line in defused(content).lines() {
        text.extend(["> ", line, "\n"]);
    }
}

fn section(title: &str, turns: &[String]) -> String {
    if turns.is_empty() { String::new() } else { format!("{MARKER} {title}]\n{}", turns.concat()) }
}
