//! Repeats inside a line: a long phrase that was drawn before, and a run of one character.

use std::ops::Range;

use super::seen::SeenLines;
use crate::turn::Turn;

/// What is drawn of a repeat before its mark, up to the end of a word. On the corpus each
/// further byte draws about 0.4% more.
const OPENING_BYTES: usize = 10;
const MAX_WORD_BYTES: usize = 20;
/// What is drawn of a phrase after its mark, from the start of a word: a file's name, for one.
const CLOSING_BYTES: usize = 5;
/// Below this a mark saves little, and would hide the subject of lines that differ in one value.
const MIN_HIDDEN_BYTES: usize = 26;
const MIN_PHRASE_BYTES: usize = OPENING_BYTES + MIN_HIDDEN_BYTES + CLOSING_BYTES;
const KEY_BYTES: usize = 32;
/// Fixed, because which phrases are remembered must not depend on the turns that follow.
const SLOT_BITS: u32 = 15;
const MIN_RUN_CHARS: usize = 16;

/// Where phrases were drawn, by a hash of how they begin. A newer one may displace an older.
#[derive(Default)]
pub struct Phrases {
    /// The hash's low half (odd, unless the slot is empty), a line of the history, and a column.
    slots: Vec<[u32; 3]>,
}

/// A part of a line that is also at `column` of an earlier `line` of the history.
pub struct Phrase {
    pub hidden: Range<usize>,
    pub line: usize,
    pub column: usize,
}

impl Phrases {
    /// Starts afresh, as is needed whenever the history does.
    pub fn reset(&mut self) {
        self.slots = vec![[0; 3]; 1 << SLOT_BITS];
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
            let slot = &mut self.slots[(hash >> (64 - SLOT_BITS)) as usize];
            let tag = hash as u32 | 1;
            if slot[0] == tag {
                let [_, line, column] = slot.map(|field| field as usize);
                let pairs = seen.at(line).body(turns)[column..].iter().zip(&bytes[at..]);
                let shared = pairs.take_while(|(a, b)| a == b).count();
                if let Some(Range { start, end }) = middle(&text[at..], shared) {
                    let hidden = at + start..at + end;
                    return Some(Phrase { hidden, line, column: column + start });
                }
            }
            *slot = [tag, line as u32, u32::try_from(column + at).ok()?];
            at += starts[at..].iter().position(|&byte| is_gap(byte))?;
            at += starts[at..].iter().position(|&byte| !is_gap(byte))?;
        }
    }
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

fn in_word(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || *byte == b'_'
}

/// How much of a repeat is drawn so that a reader can recognise it.
pub fn opening(text: &str) -> usize {
    let is_ascii = text.as_bytes().iter().take(OPENING_BYTES).all(u8::is_ascii);
    let least = text.ceil_char_boundary(if is_ascii { OPENING_BYTES } else { 2 * OPENING_BYTES });
    let splits_word = least > 0 && in_word(&text.as_bytes()[least - 1]);
    let word = text.as_bytes()[least..].iter().take(MAX_WORD_BYTES).take_while(|b| in_word(b));
    least + if splits_word { word.count() } else { 0 }
}

/// What a mark can stand for when the first `shared` bytes of `text` are a repeat.
fn middle(text: &str, shared: usize) -> Option<Range<usize>> {
    let start = opening(text);
    let latest = text.floor_char_boundary(shared.checked_sub(CLOSING_BYTES)?);
    let word = text.as_bytes()[..latest].iter().rev().take(2 * MAX_WORD_BYTES);
    let end = latest - word.take_while(|byte| in_word(byte) || b".-".contains(byte)).count();
    (end >= start + MIN_HIDDEN_BYTES).then_some(start..end)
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
