//! Private keys, whose lines may be numbered, signed as in a diff, quoted, escaped or cut short.

use std::ops::Range;

use super::words::is_wordy;
use super::{Finding, Found, values};
use crate::slice::offset_in;

/// The most that lies between two lines of a key: a gutter, a file's name or a header field.
const MAX_GAP_BYTES: usize = 160;
const MIN_LINE_BYTES: usize = 20;

/// From `-----BEGIN ... PRIVATE KEY-----` to the footer. A header alone, as in code, is no key.
pub fn pem(text: &str, word: Range<usize>, found: &mut Found) -> Option<()> {
    let from = text.floor_char_boundary(word.start.saturating_sub(24));
    let begin = from + text[from..word.start].rfind("BEGIN ")?;
    let start = text[..begin].trim_end_matches('-').len().max(begin.saturating_sub(5));
    let header_end = word.end + dashes(&text[word.end..])?;
    let body_end = body_end(text, header_end);
    let after = near(text, body_end);
    let footer = after.find("--END ").and_then(|footer| {
        let word_end = footer + after[footer..].find("PRIVATE KEY")? + "PRIVATE KEY".len();
        Some((&after[..footer], body_end + word_end + dashes(&text[body_end + word_end..])?))
    });
    let end = match footer {
        Some((_, end)) if body_end > header_end => end,
        Some((body, end))
            if body.starts_with(['\n', '\\'])
                && !is_wordy(body)
                && !values::is_placeholder(body) =>
        {
            end
        }
        _ => body_end,
    };
    (end > header_end).then(|| found.push(Finding::secret(start..end, "private key")))
}

/// The lines after `Private-Lines:` in a PuTTY key file.
pub fn putty(text: &str, word: Range<usize>, found: &mut Found) -> Option<()> {
    let end = body_end(text, word.end);
    (end > word.end).then(|| found.push(Finding::secret(word.start..end, "private key")))
}

/// The length of what closes a header or footer.
fn dashes(text: &str) -> Option<usize> {
    ["-----", " BLOCK-----", " ----"].into_iter().find(|end| text.starts_with(end)).map(str::len)
}

fn near(text: &str, from: usize) -> &str {
    &text[from..text.floor_char_boundary(from + MAX_GAP_BYTES)]
}

/// Where the last of the lines of base64 that follow `end` stops.
fn body_end(text: &str, mut end: usize) -> usize {
    let in_line = |c: char| c.is_ascii_alphanumeric() || matches!(c, '+' | '/' | '=');
    // Header fields may come before the first line, but after it no whole line lies between two.
    let mut breaks = 6;
    loop {
        let gap = near(text, end);
        let gap = gap.match_indices('\n').nth(breaks).map_or(gap, |(at, _)| &gap[..at]);
        let gap = gap.split_once("--END ").map_or(gap, |(gap, _)| gap);
        let is_line = |run: &&str| run.len() >= MIN_LINE_BYTES && !is_wordy(run);
        let Some(line) = gap.split(|c| !in_line(c)).find(is_line) else { return end };
        let rest = &text[offset_in(text, line)..];
        end = text.len() - rest.trim_start_matches(in_line).len();
        breaks = if line.len() < 60 { 3 } else { 1 };
    }
}
