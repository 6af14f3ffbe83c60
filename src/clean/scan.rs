//! The one scan that leads to every secret: for the words, cues and prefixes in the tables. The
//! rules look only at what it finds, and only a bounded way around it.

use std::sync::LazyLock;

use super::places::{self, PLACES};
use super::shapes::{self, VENDORS};
use super::words::{CUE, GLUED, WORDS, is_camel, senses, starts_word, words};
use super::{Found, named};

/// In an opening, the bits of names and of exact cues: one for each value of a fourth byte's low bits.
const NAMES: u16 = 0xff;
const EXACT: u16 = 0xff00;

/// Takes a row of its table, a text, and the place of the row's cue in it.
type Rule = fn(usize, &str, std::ops::Range<usize>, &mut Found) -> Option<()>;

struct Index {
    /// What may open with three bytes, in any case, by their [`slot`].
    openings: Box<[u16; 1 << 14]>,
    exact: foldhash::HashMap<&'static [u8], Vec<(&'static str, Rule, usize)>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index { openings: Box::new([0; _]), exact: Default::default() };
    let mut open = |cue: &[u8], bits: u16| {
        let bits = cue.get(3).map_or(bits, |fourth| bits & 0x101 << (fourth & 7));
        for &third in cue.get(2..3).unwrap_or(b" \"'=:_`<") {
            index.openings[slot([cue[0], cue[1], third, 0])] |= bits;
        }
    };
    let names = WORDS.iter().filter(|row| row.0 & CUE != 0).flat_map(|row| row.1.split(' '));
    names.for_each(|word| open(word.as_bytes(), NAMES));
    let places = PLACES.iter().enumerate().map(|(row, it)| (it.0, places::find as Rule, row));
    let vendors = VENDORS.iter().enumerate().map(|(row, it)| (it.0, shapes::find as Rule, row));
    for (cues, rule, row) in places.chain(vendors) {
        for cue in cues {
            open(cue.as_bytes(), EXACT);
            index.exact.entry(&cue.as_bytes()[..3]).or_default().push((cue, rule, row));
        }
    }
    index
});

/// The multiplier's low byte is zero, which drops the fourth byte.
fn slot(bytes: [u8; 4]) -> usize {
    ((u32::from_le_bytes(bytes) | 0x20_2020).wrapping_mul(0x9e37_b100) >> 18) as usize
}

/// The secrets in a text, perhaps overlapping.
pub fn secrets(text: &str) -> Found {
    let (index, bytes, mut found, mut from) = (&*INDEX, text.as_bytes(), Vec::new(), 0);
    while let Some((at, opens)) = next_opening(&index.openings, bytes, from) {
        let count = found.len();
        let cues = (opens & EXACT != 0).then(|| index.exact.get(&bytes[at..at + 3])).flatten();
        for (cue, rule, row) in cues.into_iter().flatten() {
            if bytes[at..].starts_with(cue.as_bytes()) && found.len() == count {
                rule(*row, text, at..at + cue.len(), &mut found);
            }
        }
        if opens & NAMES != 0
            && bytes[at].is_ascii_alphabetic()
            && let Some(word) = words(&text[at..]).next()
            && let sense = senses(word)
            && sense & CUE != 0
            && (sense & GLUED != 0 || is_camel(&text[..at], word) || starts_word(&bytes[..at]))
        {
            named::find(text, at..at + word.len(), sense, &mut found);
        }
        // What stands inside a token or a key is no cue.
        let around = found[count..].iter().find(|it| it.range.start <= at);
        from = around.map_or(0, |it| it.range.end).max(at + 1);
    }
    found
}

/// The next place where a cue may open. Blocks of a fixed size let the compiler unroll the loop.
#[inline(never)]
fn next_opening(openings: &[u16; 1 << 14], bytes: &[u8], mut from: usize) -> Option<(usize, u16)> {
    let any =
        |bytes: &[u8], at: usize| bytes[at..].first_chunk().map_or(0, |it| openings[slot(*it)]);
    loop {
        while let Some(block) = bytes.get(from..)?.first_chunk::<35>() {
            let skipped = (0..32).find(|&at| any(block, at) != 0);
            from += skipped.unwrap_or(32);
            if skipped.is_some() {
                break;
            }
        }
        match 0x101 << (bytes.get(from + 3)? & 7) & any(bytes, from) {
            0 => from += 1,
            opens => return Some((from, opens)),
        }
    }
}
