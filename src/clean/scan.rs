//! The one scan that leads to every secret: for the words, cues and prefixes in the tables. The
//! rules look only at what it finds, and only a bounded way around it.

use std::sync::LazyLock;

use super::places::{self, PLACES};
use super::shapes::{self, VENDORS};
use super::words::{CUE, GLUED, WORDS, senses, starts_word, words};
use super::{Sightings, loose, named};

/// In an opening, the bits of names and of exact cues: one for each value of a fourth byte's low bits.
const NAMES: u16 = 0xff;
const EXACT: u16 = 0xff00;

struct Index {
    /// What may open with three bytes, by their [`slot`].
    openings: Box<[u16; 1 << 14]>,
    /// Each cue with its row, in [`PLACES`] followed by [`VENDORS`].
    exact: foldhash::HashMap<&'static [u8], Vec<(&'static [u8], usize)>>,
}

static INDEX: LazyLock<Index> = LazyLock::new(|| {
    let mut index = Index { openings: Box::new([0; _]), exact: Default::default() };
    let mut open = |[first, second]: [u8; 2], rest: &[u8], bits: u16| {
        let bits = rest.get(1).map_or(bits, |fourth| bits & 0x101 << (fourth & 7));
        for &third in rest.get(..1).unwrap_or(b" \"'=:_`<") {
            index.openings[slot([first, second, third, 0])] |= bits;
        }
    };
    for word in WORDS.iter().filter(|row| row.0 & CUE != 0).flat_map(|row| row.1.split(' ')) {
        let (lower, upper) = (word.as_bytes(), word.to_ascii_uppercase().into_bytes());
        for (first, later) in [(lower, lower), (&upper, lower), (&upper, &upper)] {
            open([first[0], later[1]], &later[2..], NAMES);
        }
    }
    let rows = PLACES.iter().map(|it| it.0).chain(VENDORS.iter().map(|it| it.0)).enumerate();
    for (cue, row) in rows.flat_map(|(row, all)| all.iter().map(move |it| (it.as_bytes(), row))) {
        open([cue[0], cue[1]], &cue[2..], EXACT);
        index.exact.entry(&cue[..3]).or_default().push((cue, row));
    }
    index
});

/// The multiplier's low byte is zero, which drops the fourth byte.
fn slot(bytes: [u8; 4]) -> usize {
    (u32::from_le_bytes(bytes).wrapping_mul(0x9e37_b100) >> 18) as usize
}

/// The secrets in a text, perhaps overlapping.
pub fn secrets(text: &str) -> Sightings {
    let (index, bytes, mut found, mut from) = (&*INDEX, text.as_bytes(), Vec::new(), 0);
    while let Some((at, opens)) = next_opening(&index.openings, bytes, from) {
        let count = found.len();
        let cues = (opens & EXACT != 0).then(|| index.exact.get(&bytes[at..at + 3])).flatten();
        for &(cue, row) in cues.into_iter().flatten().filter(|it| bytes[at..].starts_with(it.0)) {
            match row.checked_sub(PLACES.len()) {
                _ if found.len() > count => break,
                Some(row) => shapes::find(row, text, at..at + cue.len(), &mut found),
                None => places::find(row, text, at..at + cue.len(), &mut found),
            };
        }
        if opens & NAMES != 0
            && bytes[at].is_ascii_alphabetic()
            && let Some(word) = words(&text[at..]).next()
            && let sense = senses(word)
            && sense & CUE != 0
            // A word may begin by its case, as in `dbPass`, `dbPASS` and `DBPass`.
            && let is_camel = [word, &text[..at]].iter().any(|it| it.ends_with(char::is_lowercase))
            && (sense & GLUED != 0 || is_camel && bytes[at] < b'a' || starts_word(&bytes[..at]))
        {
            named::find(text, at..at + word.len(), sense, &mut found);
        }
        // What stands inside a token or a key is no cue.
        let around = found[count..].iter().find(|it| it.range.start <= at);
        from = around.map_or(0, |it| it.range.end).max(at + 1);
    }
    loose::strays(text, &mut found);
    found
}

/// The next place where a cue may open. Blocks of a fixed size let the compiler unroll the loop.
#[inline(never)]
fn next_opening(openings: &[u16; 1 << 14], bytes: &[u8], mut from: usize) -> Option<(usize, u16)> {
    let any = |all: &[u8], at: usize| all[at..].first_chunk().map_or(0, |it| openings[slot(*it)]);
    loop {
        while let Some(block) = bytes.get(from..)?.first_chunk::<35>() {
            let skipped = (0..32).find(|&at| any(block, at) != 0);
            from += skipped.unwrap_or(32);
            let None = skipped else { break };
        }
        match 0x101 << (bytes.get(from + 3)? & 7) & any(bytes, from) {
            0 => from += 1,
            opens => return Some((from, opens)),
        }
    }
}
