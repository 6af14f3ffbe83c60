//! Small tools for quoting text in a handoff and for reading Markdown lines.
//!
//! Whatever is quoted goes on one line behind words of ours, so it cannot pose as a heading, a rule
//! or a verdict.

use std::borrow::Cow;

use crate::clean;
use crate::turn::{Losses, TurnNo};

/// Bounds text that has no spaces, such as Japanese or a blob.
const BYTES_PER_WORD: usize = 12;

/// The text with each run of white space as one space.
pub fn squeezed(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        line.extend([if line.is_empty() { "" } else { " " }, word]);
    }
    line
}

/// The text on one line, cut after `max_words` with an ellipsis.
pub fn clip(text: &str, max_words: usize) -> String {
    let kept = &text[..text.floor_char_boundary(max_words * BYTES_PER_WORD)];
    let mut words = kept.split_whitespace();
    let mut line = words.by_ref().take(max_words).collect::<Vec<_>>().join(" ");
    if words.next().is_some() || kept.len() < text.trim_end().len() {
        line.push('…');
    }
    line
}

/// The text on one line. If it is long, an ellipsis stands for all but `words` at each end.
pub fn both_ends(text: &str, words: usize) -> String {
    let whole = clip(text, 2 * words);
    if !whole.ends_with('…') {
        return whole;
    }
    let end = &text[text.ceil_char_boundary(text.len().saturating_sub(words * BYTES_PER_WORD))..];
    let end: Vec<&str> = end.split_whitespace().collect();
    let start = clip(text, words);
    [start.trim_end_matches('…'), &end[end.len().saturating_sub(words)..].join(" ")].join(" … ")
}

/// Words in quotation marks, with the turn that they come from.
pub fn cited(words: &str, turn: TurnNo) -> String {
    format!("\"{words}\" [turn {turn}]")
}

/// The number that opens a text, and the rest. One too large to be a turn is a wrong one, 0.
pub fn leading_turn(text: &str) -> (TurnNo, &str) {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    (text[..text.len() - rest.len()].parse().unwrap_or(0), rest)
}

/// A name between backticks, which it cannot close.
pub fn code(name: &str) -> String {
    format!("`{}`", clip(name, 30).replace('`', "'"))
}

/// The first few names, and how many more there are.
pub fn list(names: &[&str], shown: usize) -> String {
    let first: Vec<String> = names.iter().take(shown).map(|name| code(name)).collect();
    match names.len() - first.len() {
        0 => first.join(", "),
        more => format!("{} and {more} more", first.join(", ")),
    }
}

pub fn redacted(text: &str) -> Cow<'_, str> {
    clean::text(text, &mut Losses::default())
}

/// Whether a line is an item of a list.
pub fn is_item(line: &str) -> bool {
    item_text(line).len() < line.trim().len()
}

/// A line without its bullet or number.
pub fn item_text(line: &str) -> &str {
    let line = line.trim();
    let unnumbered = line.trim_start_matches(|c: char| c.is_ascii_digit());
    let marks: &[char] =
        if unnumbered.len() < line.len() { &['.', ')'] } else { &['-', '*', '+', '•'] };
    unnumbered.strip_prefix(marks).filter(|rest| rest.starts_with(' ')).map_or(line, str::trim)
}

/// The run of backticks or tildes with which a line opens or closes a block of code.
pub fn fence(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|mark| matches!(mark, '`' | '~'))?;
    let (run, rest) = line.split_at(line.len() - line.trim_start_matches(mark).len());
    (run.len() >= 3 && !rest.contains('`')).then_some(run)
}

/// The lines of a message outside code, quotations and tables.
pub fn prose_lines(text: &str) -> impl Iterator<Item = &str> {
    let mut open: Option<&str> = None;
    text.lines().filter(move |line| {
        if let Some(opening) = open {
            open = open.filter(|_| !fence(line).is_some_and(|run| run.starts_with(opening)));
            return false;
        }
        open = fence(line);
        let is_code = (line.starts_with("    ") || line.starts_with('\t')) && !is_item(line);
        open.is_none() && !is_code && !line.trim_start().starts_with(['>', '|'])
    })
}

/// A quote without the ellipses that show where it was cut.
pub fn core(quote: &str) -> &str {
    quote.trim_matches(['…', ' ']).trim_start_matches("...").trim_end_matches("...").trim()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn quoted_text_is_one_line() {
        assert_eq!(clip("a\n## b\u{2028}c\rd", 9), "a ## b c d");
        assert_eq!(clip("a b c", 2), "a b…");
        assert_eq!(both_ends("a\nb c d", 2), "a b c d");
        assert_eq!(both_ends("a b c\nd e", 2), "a b … d e");
    }

    #[test]
    fn a_fence_is_closed_only_by_one_as_long() {
        let text = "a\n````md\n```\nb\n```\n````\n> c\n    d\n```e``` f";
        assert_eq!(prose_lines(text).collect::<Vec<_>>(), ["a", "```e``` f"]);
    }
}
