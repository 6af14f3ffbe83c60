//! Printable ASCII in, glyphs out, each word as wide as it is hard to guess.
//!
//! A reader makes out small type largely by expecting it. So a word that has followed the same
//! word before is drawn narrow, any other wider, and an id widest. Only earlier text
//! counts, so later text never changes a width.

use std::ops::RangeInclusive;

use super::font::{Glyph, Width};

/// How many pairs of words are remembered: those of the last few frames.
const SLOTS: usize = 1 << 15;

/// An id is a word of at least this many characters and digits. Less reads as well as any word.
const ID_CHARS: usize = 6;
const ID_DIGITS: usize = 2;

/// A word of another length is known by itself: a short one is common, a long one is a name.
const KNOWN_BY_PAIR: RangeInclusive<usize> = 4..=10;

/// An odd number with well-mixed bits, for hashing by multiplication.
const MIX: u64 = 0x9E37_79B9_7F4A_7C15;

const LETTER: u8 = 1;
const DIGIT: u8 = 2;

static KINDS: [u8; 256] = {
    let mut kinds = [0; 256];
    let mut byte: u8 = 0;
    while byte < 128 {
        kinds[byte as usize] =
            byte.is_ascii_alphabetic() as u8 * LETTER + byte.is_ascii_digit() as u8 * DIGIT;
        byte += 1;
    }
    kinds
};

/// Remembers which word has followed which.
pub(super) struct Widths {
    /// A fingerprint of the pair that last hashed to each slot.
    pairs: Box<[u16; SLOTS]>,
    previous_word: u64,
}

impl Widths {
    pub fn new() -> Self {
        Self { pairs: Box::new([0; SLOTS]), previous_word: 0 }
    }

    /// Appends the glyphs of the transcript's own text.
    pub fn set(&mut self, bytes: &[u8], glyphs: &mut Vec<Glyph>) {
        let first = glyphs.len();
        glyphs.extend(bytes.iter().map(|&byte| Glyph::ascii(byte, Width::Narrow)));
        let glyphs = &mut glyphs[first..];
        let mut end = 0;
        while let Some(gap) = bytes[end..].iter().position(|&byte| KINDS[usize::from(byte)] != 0) {
            let start = end + gap;
            let (mut word, mut digits) = (0_u64, 0);
            end = start;
            while let Some(&byte) = bytes.get(end)
                && let kind @ 1.. = KINDS[usize::from(byte)]
            {
                word = word.wrapping_mul(131).wrapping_add(u64::from(byte));
                digits += usize::from(kind == DIGIT);
                end += 1;
            }
            let is_new = self.is_new(word, KNOWN_BY_PAIR.contains(&(end - start)));
            let width = if end - start >= ID_CHARS && digits >= ID_DIGITS {
                Width::Wide
            } else if is_new || digits > 0 {
                Width::Normal
            } else {
                continue;
            };
            for (glyph, &byte) in glyphs[start..end].iter_mut().zip(&bytes[start..end]) {
                *glyph = Glyph::ascii(byte, width);
            }
        }
    }

    /// Whether the word has not been seen, `by_pair` after the one before it. From now on it has.
    fn is_new(&mut self, word: u64, by_pair: bool) -> bool {
        let context = if by_pair { self.previous_word.wrapping_mul(MIX) } else { 0 };
        let pair = (context.rotate_left(32) ^ word).wrapping_mul(MIX);
        self.previous_word = word;
        let slot = &mut self.pairs[(pair >> 48) as usize % SLOTS];
        let fingerprint = (pair >> 32) as u16 | 1;
        std::mem::replace(slot, fingerprint) != fingerprint
    }
}

/// The glyphs of a badge or a mark. A number that opens one (a turn, a line) cannot be guessed;
/// its punctuation always stands in the same places.
pub(super) fn of_label(bytes: &[u8]) -> impl Iterator<Item = Glyph> {
    let number = bytes.iter().take_while(|byte| byte.is_ascii_digit()).count();
    bytes.iter().enumerate().map(move |(at, &byte)| {
        let other = if byte.is_ascii_punctuation() { Width::Narrow } else { Width::Normal };
        Glyph::ascii(byte, if at < number { Width::Wide } else { other })
    })
}
