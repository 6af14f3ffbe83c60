//! Shortens a turn that does not fit. Error lines stay, and each gap says how much it holds.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::cut::Keep;
use super::pen::Pen;

/// The most that is kept of a first line, and on each side of an error's word.
const LINE_BYTES: usize = 160;
const ERROR_LINES: usize = 12;
/// A gap smaller than this would save less than its mark takes.
const MIN_GAP_BYTES: usize = 24;

/// Case matters: it tells a report of an error from code and prose that mention errors.
static ERROR_WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let words = "error:|error[|error TS|Error:|ERROR|ERR!|FAIL|failed|Failed|panic:|panicked|\
        Exception:|Exception in|Traceback|fatal:|FATAL|CRITICAL|not ok|denied|not found|\
        No such file|timed out|Segmentation fault|✗|✖";
    AhoCorasick::new(words.split('|')).expect("a few short words")
});

/// Whether any line of the text reports an error.
pub fn has_error_line(text: &str) -> bool {
    ERROR_WORDS.is_match(text)
}

/// The parts of the text to draw, in order, or `None` for all of it.
pub fn kept(text: &str, keep: Keep) -> Option<Vec<Range<usize>>> {
    let (head, tail) = match keep {
        Keep::Brief => (line_around(text, 0).end, text.len()),
        Keep::Ends(bytes) if bytes < text.len() => ends(text, bytes / 2),
        _ => return None,
    };
    let mut parts = Vec::new();
    let mut last = 0..head;
    for part in error_lines(text, head..tail).chain(std::iter::once(tail..text.len())) {
        if part.start < last.end + MIN_GAP_BYTES {
            last.end = last.end.max(part.end);
        } else {
            parts.push(std::mem::replace(&mut last, part));
        }
    }
    parts.push(last);
    (parts.len() > 1).then_some(parts)
}

/// Draws the parts as they are: a reference to a turn with gaps could lead into one of them.
pub fn draw(pen: &mut Pen, text: &str, parts: &[Range<usize>]) {
    let mut drawn_to = 0;
    for part in parts {
        let gap = &text[drawn_to..part.start];
        if !gap.is_empty() {
            draw_gap(pen, gap);
        }
        for line in text[part.clone()].split_inclusive('\n') {
            let (body, line_break) = line.split_at(line.trim_end_matches('\n').len());
            pen.unfolded(body);
            pen.text(line_break);
        }
        drawn_to = part.end;
    }
}

fn draw_gap(pen: &mut Pen, gap: &str) {
    let (before, gap) = gap.split_at(usize::from(gap.starts_with('\n')));
    let (gap, after) = gap.split_at(gap.len() - usize::from(gap.ends_with('\n')));
    let chars = gap.chars().count();
    pen.text(before);
    pen.mark(&match memchr::memchr_iter(b'\n', gap.as_bytes()).count() {
        0 => format!("cut {chars} chars"),
        breaks => format!("cut {} lines, {chars} chars", breaks + 1),
    });
    pen.text(after);
}

/// Where the opening stops and the ending starts, at line breaks if there are any nearby.
fn ends(text: &str, half: usize) -> (usize, usize) {
    let head = line_around(text, text.floor_char_boundary(half)).end;
    let tail = line_around(text, text.floor_char_boundary(text.len() - half)).start;
    (head, tail.max(head))
}

fn error_lines(text: &str, mut within: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let lines = std::iter::from_fn(move || {
        let word = ERROR_WORDS.find(text.get(within.clone())?)?;
        let line = line_around(text, within.start + word.start());
        within.start = line.end;
        Some(line)
    });
    lines.take(ERROR_LINES)
}

/// The line that holds `at`, as far as it lies within [`LINE_BYTES`] of it.
fn line_around(text: &str, at: usize) -> Range<usize> {
    let from = text.floor_char_boundary(at.saturating_sub(LINE_BYTES));
    let to = text.floor_char_boundary(at + LINE_BYTES);
    let start = text[from..at].rfind('\n').map_or(from, |before| from + before + 1);
    start..text[at..to].find('\n').map_or(to, |after| at + after)
}
