//! Repeats inside a line: a long phrase that was drawn before, and a run of one character.

use std::ops::Range;

use memchr::memmem;

use super::seen::SeenLines;
use super::starts::WordStarts;
use super::words::{self, CLOSING_BYTES, OPENING_BYTES, shared_len};
use crate::turn::{Turn, TurnNo};

/// A mark is as wide as about 8 repeated letters, so below this it is not worth a reader's look back.
const MIN_HIDDEN_BYTES: usize = 20;
const MIN_PHRASE_BYTES: usize = OPENING_BYTES + MIN_HIDDEN_BYTES + CLOSING_BYTES;
/// Bytes of earlier turns that may be searched for each byte of a new one, which keeps time linear.
const SEARCH_RATE: usize = 64;
/// What a hit of such a search costs, in bytes searched, besides its length.
const HIT_BYTES: usize = 256;
const KEY_BYTES: usize = 32;
/// Fixed, because which phrases are remembered must not depend on the turns that follow.
const SLOT_BITS: u32 = 15;
const MIN_RUN_CHARS: usize = 16;

/// Where phrases were drawn, by a hash of how they begin. A newer one may displace an older.
#[derive(Default)]
pub struct Phrases {
    /// The hash's low half (odd, unless the slot is empty), a line of the history, and a column.
    slots: Vec<[u32; 3]>,
    /// The columns that each reference so far hides, in order.
    marks: Vec<Range<usize>>,
    /// For each line of the history up to the last that has any, where its `marks` begin.
    first_marks: Vec<u32>,
    /// What was [`unambiguous`] of each source that was looked up, by its line, column and length.
    known: foldhash::HashMap<[usize; 3], Option<Range<usize>>>,
    /// Bytes that may still be searched.
    allowance: usize,
}

/// A part of a line that need not be drawn.
pub struct Phrase {
    pub hidden: Range<usize>,
    pub source: PhraseSource,
}

pub enum PhraseSource {
    /// It stands in this turn between the same words.
    Turn(TurnNo),
    /// It repeats this many bytes before it.
    Period(usize),
}

impl Phrases {
    /// Starts afresh, as is needed whenever the history does.
    pub fn reset(&mut self) {
        *self = Self { slots: vec![[0; 3]; 1 << SLOT_BITS], ..Self::default() };
    }

    /// Notes that this many bytes are about to be folded.
    pub fn allow(&mut self, bytes: usize) {
        self.allowance = self.allowance.saturating_add(bytes.saturating_mul(SEARCH_RATE));
    }

    /// Notes a part of a `line` of the history that is not drawn.
    pub fn note_mark(&mut self, line: usize, hidden: Range<usize>) {
        self.first_marks.resize(line + 1, self.marks.len() as u32);
        self.marks.push(hidden);
    }

    /// The drawn stretch that holds a `column` of a `line`, as far as references bound it.
    fn drawn_around(&self, line: usize, column: usize) -> Range<usize> {
        let first =
            |line| self.first_marks.get(line).map_or(self.marks.len(), |&at: &u32| at as usize);
        let marks = &self.marks[first(line)..first(line + 1)];
        let (before, after) = marks.split_at(marks.partition_point(|mark| mark.start <= column));
        before.last().map_or(0, |it| it.end)..after.first().map_or(usize::MAX, |it| it.start)
    }

    /// The first repeat in `text`, which is part of a `line` of the history. The words before it
    /// are going to be drawn, and are remembered.
    pub fn find(
        &mut self,
        text: &str,
        line: usize,
        seen: &SeenLines,
        turns: &[Turn],
    ) -> Option<Phrase> {
        let bytes = text.as_bytes();
        let last = bytes.len().checked_sub(MIN_PHRASE_BYTES)?;
        let column = seen.at(line).column(text, turns);
        let mut tried_to = 0;
        for at in WordStarts::new(bytes, last) {
            let hash = hash(bytes[at..].first_chunk()?);
            let (slot, tag) = ((hash >> (64 - SLOT_BITS)) as usize, hash as u32 | 1);
            if self.slots[slot][0] == tag && at + KEY_BYTES > tried_to {
                let [_, from @ ..] = self.slots[slot].map(|field| field as usize);
                match self.repeat(text, at, [line, column], from, seen, turns) {
                    Ok(phrase) => {
                        let Range { start, end } = phrase.hidden;
                        self.note_mark(line, column + start..column + end);
                        return Some(phrase);
                    }
                    Err(end) => tried_to = end,
                }
            }
            self.slots[slot] = [tag, line as u32, u32::try_from(column + at).ok()?];
        }
        None
    }

    /// What a mark can stand for, if the words `at` some place in `text` were remembered `from` a
    /// line and column of the history. `text` begins at `line` and `column`. If
    /// nothing can be hidden, the error is where the repeat ends.
    #[inline(never)]
    fn repeat(
        &mut self,
        text: &str,
        at: usize,
        [line, column]: [usize; 2],
        [from, from_column]: [usize; 2],
        seen: &SeenLines,
        turns: &[Turn],
    ) -> Result<Phrase, usize> {
        if from == line
            && let Some(phrase) = periodic(text, at, column + at - from_column)
        {
            return Ok(phrase);
        }
        let drawn = self.drawn_around(from, from_column);
        // Words that were remembered may since have gone behind a mark.
        if !drawn.contains(&from_column) {
            return Err(at);
        }
        let (body, turn) = (seen.at(from).body(turns), seen.at(from).turn);
        let start = words::shared_start(&text[..at], &body[drawn.start..from_column]);
        let end = drawn.end.min(if from == line { column + start } else { body.len() });
        let from_column = from_column - (at - start);
        let shared = shared_len(&body[from_column..end], &text.as_bytes()[start..]);
        let phrase = &text[start..text.floor_char_boundary(start + shared)];
        let whole = words::opening(phrase)..phrase.len();
        if words::closing(phrase, whole.end) < whole.start + MIN_HIDDEN_BYTES {
            return Err(start + shared);
        }
        let known = self.known.entry([from, from_column, shared]).or_insert_with(|| {
            let within =
                unambiguous(phrase, whole, &turns[turn as usize - 1].text, &mut self.allowance)?;
            words::before_closing(phrase, within, MIN_HIDDEN_BYTES)
        });
        let hidden =
            known.as_ref().map(|it| start + it.start..start + it.end).ok_or(start + shared)?;
        Ok(Phrase { hidden, source: PhraseSource::Turn(turn) })
    }
}

/// Narrows a `part` of a phrase until it follows wherever `turn` has the words before it.
fn unambiguous(
    phrase: &str,
    mut part: Range<usize>,
    turn: &str,
    allowance: &mut usize,
) -> Option<Range<usize>> {
    *allowance = allowance.checked_sub(turn.len())?;
    let (bytes, mut rest) = (phrase.as_bytes(), turn.as_bytes());
    let mut finder = memmem::Finder::new(&bytes[..part.start]);
    while let Some(found) = finder.find(rest) {
        let shared = shared_len(&rest[found..], &bytes[..part.end]);
        if shared < part.start.midpoint(part.end) {
            part.start = words::through_word(phrase, shared + 1);
            finder = memmem::Finder::new(&bytes[..part.start]);
        } else {
            part.end = shared;
        }
        *allowance = allowance.saturating_sub(HIT_BYTES + shared);
        if *allowance == 0 || part.len() < MIN_HIDDEN_BYTES + CLOSING_BYTES {
            return None;
        }
        // Places may overlap, which `find_iter` would not report.
        rest = &rest[found + 1..];
    }
    Some(part)
}

/// The copies of the `period` bytes before `at` that follow it, if there are many.
fn periodic(text: &str, at: usize, period: usize) -> Option<Phrase> {
    let copies =
        shared_len(&text.as_bytes()[at.checked_sub(period)?..], &text.as_bytes()[at..]) / period;
    let hidden = at..at + copies * period;
    // The closing words of an earlier reference must stay drawn.
    let is_worth = at >= CLOSING_BYTES && copies > 1 && hidden.len() >= 4 * MIN_HIDDEN_BYTES;
    is_worth.then_some(Phrase { hidden, source: PhraseSource::Period(period) })
}

/// Spelled out here so that every platform and release remembers the same phrases.
fn hash(key: &[u8; KEY_BYTES]) -> u64 {
    let mix = |hash: u64, word: &[u8; 8]| {
        (hash.rotate_left(29) ^ u64::from_le_bytes(*word)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    key.as_chunks().0.iter().fold(0, mix)
}

/// The first long run of one character, such as a rule or a bar. Frames shorten spaces themselves.
pub fn character_run(text: &str) -> Option<(Range<usize>, char)> {
    // Any run covers one of these windows, and they repeat after 3 bytes for ASCII and for boxes.
    let bytes = text.as_bytes();
    let mut at = 0;
    while let Some(window) = bytes.get(at..).and_then(<[u8]>::first_chunk::<7>) {
        if window[..4] == window[3..] && window[0] > b' ' {
            let (before, after) = text.split_at(text.floor_char_boundary(at));
            let c = after.chars().next()?;
            let run =
                before.trim_end_matches(c).len()..text.len() - after.trim_start_matches(c).len();
            if run.len() >= MIN_RUN_CHARS * c.len_utf8() {
                return Some((run, c));
            }
        }
        at += 8;
    }
    None
}
