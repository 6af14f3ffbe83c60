//! The words that are drawn on each side of a reference. A reader finds its place by them.

use std::ops::Range;

/// What is drawn of a repeat before its mark, up to the end of a word. On the corpus each
/// further byte draws about 0.4% more.
pub const OPENING_BYTES: usize = 10;
/// What is drawn of a repeat after its mark, from the start of a word: a file's name, for one.
pub const CLOSING_BYTES: usize = 5;
const MAX_WORD_BYTES: usize = 20;

fn in_word(byte: &u8) -> bool {
    // One look, since branches on the kind of letter are mispredicted.
    static IN_WORD: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0_u8);
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
            byte += 1;
        }
        table
    };
    IN_WORD[usize::from(*byte)]
}

/// How much of a repeat is drawn so that a reader can recognise it.
pub fn opening(text: &str) -> usize {
    let is_ascii = text.as_bytes().iter().take(OPENING_BYTES).all(u8::is_ascii);
    through_word(text, if is_ascii { OPENING_BYTES } else { 2 * OPENING_BYTES })
}

/// The length of the first `least` bytes with the rest of the word that they end in.
pub fn through_word(text: &str, least: usize) -> usize {
    let least = text.ceil_char_boundary(least);
    let splits_word = least > 0 && in_word(&text.as_bytes()[least - 1]);
    let word = text.as_bytes()[least..].iter().take(MAX_WORD_BYTES).take_while(|b| in_word(b));
    least + if splits_word { word.count() } else { 0 }
}

/// Where the closing words of the first `len` bytes begin.
pub fn closing(text: &str, len: usize) -> usize {
    let latest = text.floor_char_boundary(len.saturating_sub(CLOSING_BYTES));
    let word = text.as_bytes()[..latest].iter().rev().take(2 * MAX_WORD_BYTES);
    latest - word.take_while(|byte| in_word(byte) || b".-".contains(byte)).count()
}

/// The most of `within` that can be hidden, if that is `least` bytes, so that the words after it
/// do not also stand in it. A reader stops at the first place where they do.
pub fn before_closing(text: &str, within: Range<usize>, least: usize) -> Option<Range<usize>> {
    const TRIES: usize = 4;
    let earlier = |&end: &usize| Some(closing(text, end + CLOSING_BYTES - 2));
    let ends = std::iter::successors(Some(closing(text, within.end)), earlier).take(TRIES);
    let stops_there = |hidden: &Range<usize>| {
        let bytes = &text.as_bytes()[hidden.start..hidden.end + CLOSING_BYTES];
        let words = bytes.last_chunk::<CLOSING_BYTES>();
        bytes.windows(CLOSING_BYTES).position(|it| it.first_chunk() == words) == Some(hidden.len())
    };
    ends.map(|end| within.start..end).take_while(|hidden| hidden.len() >= least).find(stops_there)
}

/// Where the whole words begin that `text` and `other` both end with.
pub fn shared_start(text: &str, other: &[u8]) -> usize {
    let bytes = text.as_bytes();
    let pairs = bytes.iter().rev().zip(other.iter().rev());
    let start = text.ceil_char_boundary(bytes.len() - pairs.take_while(|(a, b)| a == b).count());
    let splits_word = start > 0 && in_word(&bytes[start - 1]);
    let word = bytes[start..].iter().take_while(|byte| splits_word && in_word(byte)).count();
    text.len() - text[start + word..].trim_ascii_start().len()
}

pub fn shared_len(a: &[u8], b: &[u8]) -> usize {
    let blocks = a.as_chunks::<8>().0.iter().zip(b.as_chunks::<8>().0);
    let whole = 8 * blocks.take_while(|(a, b)| a == b).count();
    whole + a[whole..].iter().zip(&b[whole..]).take_while(|(a, b)| a == b).count()
}
