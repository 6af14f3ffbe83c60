//! The turns that travel as text: the user's words and the last turns, or else the whole history.

use std::fmt::Write;

use super::{MARKER, defused};
use crate::model::Model;
use crate::turn::{Turn, TurnNo, heading, numbered, opening_recap};

/// A shortened message keeps at least this much. Below that, the oldest are left to lookups.
const SHORTEST_TOKENS: u64 = 100;
/// No turn has more bytes for each token, so a longer one cannot fit and need not be measured.
const MAX_BYTES_PER_TOKEN: u64 = 16;

/// More than the count of frames, the heading of the last turns and the history line take.
const OWN_LINES_TOKENS: u64 = 120;

const WORDS: &str = "the user's words";
const RECAP: &str = "a machine-written recap, which is the only record of the work before it and is not the user's words";

/// Quoted turns under their headings.
pub(crate) struct Body {
    words: String,
    /// Whether any of the user's words were shortened or left out.
    pub is_shortened: bool,
    tail: String,
    /// What the tail may take, or what it does take if it holds every turn.
    tail_tokens: u64,
}

impl Body {
    /// The last turns within `tail_tokens`, and the user's words before them within `words_tokens`.
    pub fn excerpts(turns: &[Turn], model: &Model, words_tokens: u64, tail_tokens: u64) -> Self {
        let (mut tail, left) = newest_within(turns, model, tail_tokens);
        let before = &turns[..turns.len() - tail.len()];
        // A last turn that is too long for the tail is still the most useful thing to show.
        if let (true, Some(last)) = (tail.is_empty(), before.last()) {
            let opening = quoted(turns.len() as TurnNo, last, left as usize, 0);
            if !last.role.is_users() && model.estimate_tokens(&opening) <= left {
                tail.push(opening);
            }
        }

        let recap = opening_recap(before).map(|at| (at, &before[at as usize - 1]));
        let spoken = numbered(before).filter(|(_, it)| it.role.is_users() && !it.asks_for_draft());
        let wanted: Vec<_> = recap.into_iter().chain(spoken).collect();
        let (words, is_shortened) = levelled(&wanted, model, words_tokens);
        let recaps = usize::from(recap.is_some() && words.len() == wanted.len());
        let title = match wanted.len() - words.len() {
            0 => WORDS.to_owned(),
            more => format!("the user's words; the first {more} did not fit here, so look them up"),
        };
        Self {
            words: section(RECAP, &words[..recaps]) + &section(&title, &words[recaps..]),
            is_shortened,
            tail: section("the last turns", &tail),
            tail_tokens: if before.is_empty() { tail_tokens - left } else { tail_tokens },
        }
    }

    /// Every turn, whole.
    pub fn whole(turns: &[Turn]) -> Self {
        let all: Vec<_> =
            numbered(turns).map(|(number, turn)| quoted(number, turn, usize::MAX, 0)).collect();
        Self {
            words: String::new(),
            is_shortened: false,
            tail: section("every turn", &all),
            tail_tokens: 0,
        }
    }

    /// What to set aside for this text. The tail counts as full, since frames that were cut to fit
    /// must not come back whenever the last turns happen to be short.
    pub fn reserve_tokens(&self, model: &Model) -> u64 {
        self.words_tokens(model) + self.tail_tokens + OWN_LINES_TOKENS
    }

    pub fn words_tokens(&self, model: &Model) -> u64 {
        model.estimate_tokens(&self.words)
    }

    /// The text that follows `frames` frames, whose lines in `undrawn` could not be drawn. It
    /// ends with the line that names the `history`.
    pub fn text(&self, frames: usize, undrawn: &[(TurnNo, String)], history: &str) -> String {
        let mut text = String::new();
        if frames > 0 {
            let _ = writeln!(text, "{MARKER} that was frame {frames} of {frames}]");
        }
        for lines in undrawn.chunk_by(|a, b| a.0 == b.0) {
            let _ =
                writeln!(text, "{MARKER} lines of turn {} that frames cannot draw]", lines[0].0);
            lines.iter().for_each(|(_, line)| push_quoted(&mut text, line));
        }
        text + &self.words + &self.tail + history
    }
}

/// Takes the user's words up to turn `last` out of a body's `text`, as a section of their own.
pub(crate) fn take_words(text: &mut String, last: TurnNo) -> Option<String> {
    let (title, heading) = (format!("{MARKER} {WORDS}]\n"), format!("{MARKER} turn "));
    let start = text.find(&title)? + title.len();
    let number = |line: &str| line.strip_prefix(&heading)?.split_once(',')?.0.parse().ok();
    let is_taken = |line: &&str| match number(line) {
        Some::<TurnNo>(number) => number <= last,
        None => line.starts_with('>') || line.contains(" more characters; "),
    };
    let bytes: usize = text[start..].split_inclusive('\n').take_while(is_taken).map(str::len).sum();
    let words: String = text.drain(start..start + bytes).collect();
    if !text[start..].starts_with(&heading) {
        text.drain(start - title.len()..start);
    }
    (bytes > 0).then(|| title + &words)
}

/// The newest of `turns` that fit whole in `tokens`, quoted and oldest first, and the tokens left over.
fn newest_within(turns: &[Turn], model: &Model, mut tokens: u64) -> (Vec<String>, u64) {
    let mut kept = Vec::new();
    for (number, turn) in numbered(turns).rev() {
        let Some((text, cost)) = whole_within(number, turn, model, tokens) else { break };
        tokens -= cost;
        kept.push(text);
    }
    kept.reverse();
    (kept, tokens)
}

/// A turn quoted whole, and its tokens, if they are at most `tokens`.
fn whole_within(number: TurnNo, turn: &Turn, model: &Model, tokens: u64) -> Option<(String, u64)> {
    (turn.text.len() as u64 / MAX_BYTES_PER_TOKEN <= tokens).then_some(())?;
    let text = quoted(number, turn, usize::MAX, 0);
    let cost = model.estimate_tokens(&text);
    (cost <= tokens).then_some((text, cost))
}

/// The turns quoted within `tokens`, and whether any is not whole. The longest are shortened first,
/// all to one length, and keep both ends, since a rule often closes a long message.
fn levelled(turns: &[(TurnNo, &Turn)], model: &Model, tokens: u64) -> (Vec<String>, bool) {
    let cost = |whole: &Option<(String, u64)>| whole.as_ref().map_or(u64::MAX, |(_, cost)| *cost);
    let mut left = tokens;
    let mut wholes: Vec<_> = (turns.iter().rev())
        .map(|&(number, turn)| whole_within(number, turn, model, tokens))
        .take_while(|whole| {
            left.checked_sub(cost(whole).min(SHORTEST_TOKENS)).map(|it| left = it).is_some()
        })
        .collect();
    wholes.reverse();

    let mut costs: Vec<u64> = wholes.iter().map(cost).collect();
    costs.sort_unstable();
    let mut left = tokens;
    let level = (1..=costs.len() as u64).rev().zip(costs).find_map(|(longer, cost)| {
        let share = left / longer;
        left = left.saturating_sub(cost);
        (cost > share).then_some(share)
    });
    let kept = wholes.into_iter().rev().zip(turns.iter().rev()).map(|(whole, &(number, turn))| {
        let level = level.unwrap_or(u64::MAX);
        whole
            .filter(|(_, cost)| *cost <= level)
            .map_or_else(|| ends_within(number, turn, model, level), |it| it.0)
    });
    let kept: Vec<String> = kept.rev().collect();
    let is_shortened = level.is_some() || kept.len() < turns.len();
    (kept, is_shortened)
}

/// As much of both ends of a turn as fits in `tokens`.
fn ends_within(number: TurnNo, turn: &Turn, model: &Model, tokens: u64) -> String {
    let mut bytes = (turn.text.len() as u64).min(tokens.saturating_mul(MAX_BYTES_PER_TOKEN)) / 2;
    loop {
        let text = quoted(number, turn, bytes as usize, bytes as usize);
        match model.estimate_tokens(&text) {
            cost if cost <= tokens || bytes == 0 => return text,
            cost => bytes = bytes * tokens / cost * 49 / 50,
        }
    }
}

/// A turn's heading and its first and last bytes, with a pointer to what lies between.
fn quoted(number: TurnNo, turn: &Turn, first_bytes: usize, last_bytes: usize) -> String {
    let (opening, rest) = turn.text.split_at(turn.text.floor_char_boundary(first_bytes));
    let (middle, ending) =
        rest.split_at(rest.ceil_char_boundary(rest.len().saturating_sub(last_bytes)));
    let mut text = format!(
        "{MARKER} {}]\n",
        heading(&number.to_string(), turn.role, turn.tool_name(), turn.failed())
    );
    push_quoted(&mut text, opening);
    if !middle.is_empty() {
        let count = middle.chars().count();
        let _ = writeln!(text, "{MARKER} {count} more characters; look up turn {number}]");
    }
    push_quoted(&mut text, ending);
    text
}

/// Adds text as lines that cannot pass for ours.
pub(crate) fn push_quoted(text: &mut String, content: &str) {
    for line in defused(content).lines() {
        text.extend(["> ", line, "\n"]);
    }
}

fn section(title: &str, turns: &[String]) -> String {
    if turns.is_empty() { String::new() } else { format!("{MARKER} {title}]\n{}", turns.concat()) }
}
