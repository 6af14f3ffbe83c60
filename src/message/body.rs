//! The turns that travel as text: the user's words and the last turns, or else the whole history.

use std::fmt::Write;
use std::ops::Range;

use super::quote::{Quote, push_quoted};
use crate::model::{Model, Reader};
use crate::turn::{MARKER, Role, Turn, TurnNo, numbered, opening_recap};

/// What the last turns may take by default. A longer tail was asked for, so it is always filled.
pub(crate) const USUAL_TAIL_TOKENS: u64 = 2_000;
/// The steps before the agent's closing reply have this fraction of it, if frames hold them too.
const FINISHED_SHARE: u64 = 4;
/// A shortened message keeps at least this much. Below that, the oldest are left to lookups.
const SHORTEST_TOKENS: u64 = 100;

/// More than the count of frames, the heading of the last turns and the history line take.
const OWN_LINES_TOKENS: u64 = 120;

const WORDS: &str = "the user's words, by turn";
const RECAP: &str = "a machine-written recap, which is the only record of the work before it and is not the user's words";

/// Quoted turns under their headings.
pub(crate) struct Body {
    words: String,
    /// What they take, but for those among the last turns, which the tail pays for.
    words_tokens: u64,
    /// Whether any of the user's words were shortened or left out.
    pub is_shortened: bool,
    tail: String,
    /// What the tail may take, or what it does take if it holds every turn.
    tail_tokens: u64,
}

impl Body {
    /// The last turns within the reader's tail, and the user's words before them within `tokens`.
    pub fn excerpts(turns: &[Turn], reader: &Reader, tokens: u64) -> Self {
        let Reader { ref model, tail_tokens, .. } = *reader;
        let (newest, left) = newest_within(turns, model, tail_tokens);
        let (start, finished) = (turns.len() - newest.len(), finished(turns, &newest, reader));
        let mut tail: Vec<_> = newest.into_iter().skip(finished).map(|(text, _)| text).collect();
        // A last turn that is too long for the tail is still the most useful thing to show.
        if let (true, Some(last)) = (tail.is_empty(), numbered(turns).next_back()) {
            let opening = Quote::headed(last).ends(left as usize, 0);
            if !last.1.role.is_users() && model.estimate_tokens(&opening) <= left {
                tail.push(opening);
            }
        }

        let spoken = |range: Range<usize>| {
            let turns = numbered(&turns[..range.end]).skip(range.start);
            turns.filter(|(_, it)| it.role.is_users() && !it.asks_for_draft()).map(Quote::listed)
        };
        let recap = opening_recap(&turns[..start]).map(|at| (at, &turns[at as usize - 1]));
        let wanted: Vec<_> = recap.map(Quote::headed).into_iter().chain(spoken(0..start)).collect();
        let (mut words, is_shortened) = levelled(&wanted, model, tokens);
        let recaps = usize::from(recap.is_some() && words.len() == wanted.len());
        let title = match wanted.len() - words.len() {
            0 => WORDS.to_owned(),
            more => format!("{WORDS}; the first {more} did not fit here, so look them up"),
        };
        let sections = |words: &[String]| {
            section(RECAP, &words[..recaps]) + &section(&title, &words[recaps..])
        };
        let words_tokens = model.estimate_tokens(&sections(&words));
        words.extend(spoken(start..start + finished).map(Quote::whole));
        Self {
            words: sections(&words),
            words_tokens,
            is_shortened,
            tail: section("the last turns", &tail),
            tail_tokens: if start == 0 { tail_tokens - left } else { tail_tokens },
        }
    }

    /// Every turn, whole.
    pub fn whole(turns: &[Turn]) -> Self {
        let all: Vec<_> = numbered(turns).map(|it| Quote::headed(it).whole()).collect();
        Self {
            words: String::new(),
            words_tokens: 0,
            is_shortened: false,
            tail: section("every turn", &all),
            tail_tokens: 0,
        }
    }

    /// What to set aside for this text. The tail counts as full, since frames that were cut to fit
    /// must not come back whenever the last turns happen to be short.
    pub fn reserve_tokens(&self) -> u64 {
        self.words_tokens + self.tail_tokens + OWN_LINES_TOKENS
    }

    pub fn words_tokens(&self) -> u64 {
        self.words_tokens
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
    let title = format!("{MARKER} {WORDS}]\n");
    let start = text.find(&title)? + title.len();
    let is_taken = |line: &&str| match Quote::opened_by(line) {
        Some(number) => number <= last,
        None => line.starts_with('>') || line.contains(" more characters; "),
    };
    let bytes: usize = text[start..].split_inclusive('\n').take_while(is_taken).map(str::len).sum();
    let words: String = text.drain(start..start + bytes).collect();
    if Quote::opened_by(&text[start..]).is_none() {
        text.drain(start - title.len()..start);
    }
    (bytes > 0).then(|| title + &words)
}

/// The newest of `turns` that fit whole in `tokens`, oldest first and each with its tokens, and the
/// tokens left over.
fn newest_within(turns: &[Turn], model: &Model, mut tokens: u64) -> (Vec<(String, u64)>, u64) {
    let fitting = numbered(turns).rev().map_while(|turn| {
        Quote::headed(turn).whole_within(model, tokens).inspect(|(_, cost)| tokens -= cost)
    });
    let mut kept: Vec<_> = fitting.collect();
    kept.reverse();
    (kept, tokens)
}

/// How many of the `newest` turns, from the oldest on, are left to the frames. Exact text is for
/// work in hand; once the agent has replied and called nothing since, its reply says what matters.
fn finished(turns: &[Turn], newest: &[(String, u64)], reader: &Reader) -> usize {
    let start = turns.len() - newest.len();
    let has_recap = opening_recap(turns).is_some_and(|turn| turn as usize > start);
    if !reader.may_draw() || reader.tail_tokens > USUAL_TAIL_TOKENS || has_recap {
        return 0;
    }
    let last =
        turns[start..].iter().rposition(|it| matches!(it.role, Role::Assistant | Role::Call));
    let reply = last.filter(|at| turns[start + at].role == Role::Assistant).unwrap_or(0);
    let mut tokens = 0;
    let too_early = newest[..reply].iter().rposition(|(_, cost)| {
        tokens += cost;
        tokens > reader.tail_tokens / FINISHED_SHARE
    });
    too_early.map_or(0, |at| at + 1)
}

/// The turns quoted within `tokens`, and whether any is not whole. The longest are shortened first,
/// all to one length, and keep both ends, since a rule often closes a long message.
fn levelled(turns: &[Quote], model: &Model, tokens: u64) -> (Vec<String>, bool) {
    let cost = |whole: &Option<(String, u64)>| whole.as_ref().map_or(u64::MAX, |(_, cost)| *cost);
    let mut left = tokens;
    let mut wholes: Vec<_> = (turns.iter().rev())
        .map(|quote| quote.whole_within(model, tokens))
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
    let kept = wholes.into_iter().rev().zip(turns.iter().rev()).map(|(whole, quote)| {
        let level = level.unwrap_or(u64::MAX);
        whole
            .filter(|(_, cost)| *cost <= level)
            .map_or_else(|| quote.ends_within(model, level), |it| it.0)
    });
    let kept: Vec<String> = kept.rev().collect();
    let is_shortened = level.is_some() || kept.len() < turns.len();
    (kept, is_shortened)
}

fn section(title: &str, turns: &[String]) -> String {
    if turns.is_empty() { String::new() } else { format!("{MARKER} {title}]\n{}", turns.concat()) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_taken_by_turn_in_either_form() {
        let turns = [(Role::User, "a, b\n9> c"), (Role::Command, "/d"), (Role::User, "e")];
        let turns = turns.map(|(role, text)| Turn::new(role, text));
        let words: Vec<_> = numbered(&turns).map(|it| Quote::listed(it).ends(8, 0)).collect();
        let tail = section("the last turns", &words[1..2]);
        let mut text = section(WORDS, &words) + &tail;
        assert_eq!(take_words(&mut text, 2), Some(section(WORDS, &words[..2])));
        assert_eq!(take_words(&mut text, 2), None);
        assert_eq!(take_words(&mut text, 3), Some(section(WORDS, &words[2..])));
        assert_eq!(text, tail);
    }
}
