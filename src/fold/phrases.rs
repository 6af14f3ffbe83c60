//! Repeats inside a line: a long phrase that was drawn before, and a run of one character.

use std::collections::hash_map::Entry;
use std::iter::once;
use std::ops::Range;

use memchr::memmem;

use super::seen::SeenLines;
use super::words::{self, CLOSING_BYTES, OPENING_BYTES, shared_len};
use crate::turn::{Turn, TurnNo};

/// A mark is as wide as about 8 repeated letters, so below this it is not worth a reader's look back.
const MIN_HIDDEN_BYTES: usize = 20;
const MIN_PHRASE_BYTES: usize = OPENING_BYTES + MIN_HIDDEN_BYTES + CLOSING_BYTES;
/// Bytes of earlier turns that may be searched for each byte of a new one, which keeps time linear.
const SEARCH_RATE: usize = 256;
/// What a hit of such a search costs, in bytes searched, besides its length.
const HIT_BYTES: usize = 64;
const KEY_BYTES: usize = 32;
/// Fixed, because which phrases are remembered must not depend on the turns that follow.
const SLOT_BITS: u32 = 15;
const MIN_RUN_CHARS: usize = 16;

/// Where phrases were drawn, by a hash of how they begin. A newer one may displace an older.
#[derive(Default)]
pub struct Phrases {
    /// The hash's low half (odd, unless the slot is empty), a line of the history, and a column.
    slots: Vec<[u32; 3]>,
    /// The line and the columns that each reference so far hides, in order.
    marks: Vec<(usize, Range<usize>)>,
    /// The [`forks`] of each source that was looked up, by its line, column and length.
    forks: foldhash::HashMap<[usize; 3], Vec<usize>>,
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
        self.marks.push((line, hidden));
    }

    /// The drawn stretch that holds a `column` of a `line`, as far as references bound it.
    fn drawn_around(&self, line: usize, column: usize) -> Range<usize> {
        let next = self.marks.partition_point(|mark| (mark.0, mark.1.start) <= (line, column));
        let hidden =
            |at: usize| self.marks.get(at).filter(|mark| mark.0 == line).map(|mark| &mark.1);
        hidden(next.wrapping_sub(1)).map_or(0, |it| it.end)
            ..hidden(next).map_or(usize::MAX, |it| it.start)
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
        let starts = &bytes[..=bytes.len().checked_sub(MIN_PHRASE_BYTES)?];
        let column = seen.at(line).column(text, turns);
        let mut at = 0;
        loop {
            let hash = hash(bytes[at..].first_chunk()?);
            let (slot, tag) = ((hash >> (64 - SLOT_BITS)) as usize, hash as u32 | 1);
            if self.slots[slot][0] == tag {
                let [_, from @ ..] = self.slots[slot].map(|field| field as usize);
                let phrase = self.repeat(text, at, [line, column], from, seen, turns);
                if let Some(Phrase { hidden, .. }) = &phrase {
                    self.note_mark(line, column + hidden.start..column + hidden.end);
                    return phrase;
                }
            }
            self.slots[slot] = [tag, line as u32, u32::try_from(column + at).ok()?];
            at += starts[at..].iter().position(|&byte| is_gap(byte))?;
            at += starts[at..].iter().position(|&byte| !is_gap(byte))?;
        }
    }

    /// What a mark can stand for, if the words `at` some place in `text` were remembered `from` a
    /// line and column of the history. `text` begins at `line` and `column`.
    fn repeat(
        &mut self,
        text: &str,
        at: usize,
        [line, column]: [usize; 2],
        [from, from_column]: [usize; 2],
        seen: &SeenLines,
        turns: &[Turn],
    ) -> Option<Phrase> {
        if from == line
            && let Some(phrase) = periodic(text, at, column + at - from_column)
        {
            return Some(phrase);
        }
        // Words that were remembered may since have gone behind a mark.
        let drawn =
            Some(self.drawn_around(from, from_column)).filter(|it| it.contains(&from_column))?;
        let (body, turn) = (seen.at(from).body(turns), seen.at(from).turn);
        let start = words::shared_start(&text[..at], &body[drawn.start..from_column]);
        let end = drawn.end.min(if from == line { column + start } else { body.len() });
        let place = [from, from_column - (at - start)];
        let source = &body[place[1]..end];
        let hidden = self.middle(&text[start..], source, place, &turns[turn as usize - 1])?;
        let hidden = start + hidden.start..start + hidden.end;
        Some(Phrase { hidden, source: PhraseSource::Turn(turn) })
    }

    /// What can be hidden of the opening that `text` shares with `source`, which is drawn at a
    /// `place` in `turn`. Wherever that turn has the words before the mark, this follows them.
    fn middle(
        &mut self,
        text: &str,
        source: &[u8],
        place: [usize; 2],
        turn: &Turn,
    ) -> Option<Range<usize>> {
        let shared = shared_len(source, text.as_bytes());
        let opening = words::opening(text);
        if words::closing(text, shared) < opening + MIN_HIDDEN_BYTES {
            return None;
        }
        let forks = match self.forks.entry([place[0], place[1], source.len()]) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => {
                new.insert(forks(turn.text.as_bytes(), source, &mut self.allowance)?)
            }
        };
        let forks = &forks[..forks.partition_point(|&fork| fork < shared)];
        let starts = forks.iter().map(|fork| words::through_word(text, fork + 1).max(opening));
        let stretches = once(opening).chain(starts).zip(forks.iter().chain([&shared]));
        let longest = stretches.map(|(start, &end)| start..end).max_by_key(Range::len)?;
        words::before_closing(text, longest, MIN_HIDDEN_BYTES)
    }
}

/// After how many bytes the places in `turn` that open like `source` part from it, in order.
fn forks(turn: &[u8], source: &[u8], allowance: &mut usize) -> Option<Vec<usize>> {
    *allowance = allowance.checked_sub(turn.len())?;
    let mut forks = Vec::new();
    let (finder, mut at) = (memmem::Finder::new(&source[..OPENING_BYTES]), 0);
    // Places may overlap, which `find_iter` would not report.
    while let Some(found) = finder.find(&turn[at..]) {
        let shared = shared_len(&turn[at + found..], source);
        forks.extend((shared < source.len()).then_some(shared));
        *allowance = allowance.saturating_sub(HIT_BYTES + shared);
        if *allowance == 0 {
            return None;
        }
        at += found + 1;
    }
    forks.sort_unstable();
    forks.dedup();
    Some(forks)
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

fn is_gap(byte: u8) -> bool {
    matches!(byte, b' ' | b'"')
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
