//! Printable ASCII in, glyphs out, each word as wide as it is hard to guess.
//!
//! A reader makes out small type largely by expecting it. So a word that has followed the same
//! word before is drawn narrow, a long one that was seen elsewhere a little wider, any other
//! wider still, and an id widest. Only earlier text counts, so later text never changes a width.

use std::hint::select_unpredictable;
use std::ops::RangeInclusive;

use super::font::{Glyph, Width};

/// How many words, and how many pairs of words, are remembered: those of the last few frames.
const SLOTS: usize = 1 << 15;

/// An id is a word of at least this many characters and digits. Less reads as well as any word.
const ID_CHARS: usize = 6;
const ID_DIGITS: usize = 2;

/// A word of another length is known by itself: a short one is common, a long one is a name.
const KNOWN_BY_PAIR: RangeInclusive<usize> = 4..=10;

/// A shorter word has too few letters to tell it from others, so knowing it alone is little help.
const TELLING_CHARS: usize = 7;

/// An odd number with well-mixed bits, for hashing by multiplication.
const MIX: u64 = 0x9E37_79B9_7F4A_7C15;

/// So many glyphs get a width at once, which covers most words.
const FILL: usize = 16;
/// How many words are noted before they get their widths.
const WORDS: usize = 256;

/// What each byte adds to [`Word::size`]; 0 if it is no part of a word.
static SIZES: [u64; 256] = {
    let mut sizes = [0; 256];
    let mut byte: u8 = 0;
    while byte < 128 {
        sizes[byte as usize] =
            byte.is_ascii_alphanumeric() as u64 | (byte.is_ascii_digit() as u64) << 32;
        byte += 1;
    }
    sizes
};

#[derive(Clone, Copy, Default)]
struct Word {
    hash: u64,
    /// The count of its characters in the low half, and of its digits in the high.
    size: u64,
}

/// A fingerprint of what last hashed to each slot.
struct Fingerprints(Box<[u16; SLOTS]>);

impl Fingerprints {
    /// Whether it has not been seen. From now on it has.
    #[inline]
    fn is_new(&mut self, hash: u64) -> bool {
        let mixed = hash.wrapping_mul(MIX);
        let fingerprint = (mixed >> 32) as u16 | 1;
        std::mem::replace(&mut self.0[(mixed >> 48) as usize % SLOTS], fingerprint) != fingerprint
    }
}

/// Remembers words, and which has followed which.
pub(super) struct Widths {
    singles: Fingerprints,
    pairs: Fingerprints,
    previous_word: u64,
    /// Room for words, and where they end among the glyphs.
    words: Box<[(Word, usize); WORDS]>,
}

impl Widths {
    pub fn new() -> Self {
        Self {
            singles: Fingerprints(Box::new([0; SLOTS])),
            pairs: Fingerprints(Box::new([0; SLOTS])),
            previous_word: 0,
            words: Box::new([Default::default(); WORDS]),
        }
    }

    /// Appends the glyphs of the transcript's own text.
    ///
    /// Where words end cannot be predicted, so no branch depends on it: one pass notes the word so
    /// far at every byte, and moves to the next note only at a word's end.
    pub fn set(&mut self, bytes: &[u8], glyphs: &mut Vec<Glyph>) {
        let first = glyphs.len();
        glyphs.resize(first + bytes.len() + FILL, Glyph::ascii(0, Width::Narrow));
        let (mut word, mut end) = (Word::default(), first);
        for chunk in bytes.chunks(WORDS) {
            let mut count = 0;
            for &byte in chunk {
                self.words[count % WORDS] = (word, end);
                let size = SIZES[usize::from(byte)];
                count += usize::from((size == 0) & (word.size != 0));
                let hash = word.hash.wrapping_mul(131).wrapping_add(u64::from(byte));
                word.hash = select_unpredictable(size == 0, 0, hash);
                word.size = select_unpredictable(size == 0, 0, word.size + size);
                end += 1;
            }
            (0..count).for_each(|at| self.widen(self.words[at], glyphs));
        }
        if word.size != 0 {
            self.widen((word, end), glyphs);
        }
        glyphs.truncate(end);
        glyphs[first..].iter_mut().zip(bytes).for_each(|(glyph, &byte)| *glyph = glyph.of(byte));
    }

    /// Gives the glyphs of a word its width, and leaves those after it narrow.
    #[inline]
    fn widen(&mut self, (word, end): (Word, usize), glyphs: &mut [Glyph]) {
        let (len, digits) = (word.size as u32 as usize, (word.size >> 32) as usize);
        let context = std::mem::replace(&mut self.previous_word, word.hash).wrapping_mul(MIX);
        let is_new_pair = self.pairs.is_new(context.rotate_left(32) ^ word.hash);
        let is_unexpected = is_new_pair & KNOWN_BY_PAIR.contains(&len);
        let width = select_unpredictable(is_unexpected, Width::Known, Width::Narrow);
        let is_hard = self.singles.is_new(word.hash) | (is_unexpected & (len < TELLING_CHARS));
        let width = select_unpredictable(is_hard | (digits > 0), Width::Normal, width);
        let is_id = (len >= ID_CHARS) & (digits >= ID_DIGITS);
        let blank = Glyph::ascii(0, select_unpredictable(is_id, Width::Wide, width));
        glyphs[end - len..][..FILL].fill(blank);
        if len > FILL {
            glyphs[end - len..end].fill(blank);
        }
        glyphs[end..][..FILL].fill(Glyph::ascii(0, Width::Narrow));
    }
}

/// The glyphs of a badge or a mark. The number that opens one (a turn, a line) cannot be guessed,
/// and its words can. In narrow type, a short reference would pass for content.
pub(super) fn of_label(bytes: &[u8]) -> impl Iterator<Item = Glyph> {
    let sign = usize::from(bytes.starts_with(b"="));
    let number = sign + bytes[sign..].iter().take_while(|byte| byte.is_ascii_digit()).count();
    bytes.iter().enumerate().map(move |(at, &byte)| {
        let width = match byte {
            b'0'..=b'9' if at < number => Width::Wide,
            b'0'..=b'9' => Width::Normal,
            _ if sign == 1 => Width::Normal,
            _ if byte.is_ascii_punctuation() => Width::Narrow,
            _ => Width::Known,
        };
        Glyph::ascii(byte, width)
    })
}
