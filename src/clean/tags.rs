//! Tags, by which a later session knows a secret that stands there without its name.
//!
//! A tag is a version, the value's length and 32 bits of its hash. Only a long random value gets one,
//! so far too many values share a tag for it to give one away.

use std::collections::BTreeSet;

use super::words::{is_pronounceable, is_wordy, starts_word, words};

pub type Tags = BTreeSet<String>;

/// Twenty hex digits, the poorest random value, leave 2^48 candidates for each tag.
const MIN_BYTES: usize = 20;

fn tag(value: &str) -> String {
    let hash = blake3::derive_key("snap secret tag 1", value.as_bytes());
    format!("1:{}:{}", value.len(), &blake3::Hash::from(hash).to_hex()[..8])
}

/// The tag of a secret, unless a person may have made it up: a tag would confirm a guess.
pub fn of(secret: &str) -> Option<String> {
    let letter = |c| "013457@$".find(c).map_or(c, |at| char::from(b"oieastas"[at]));
    let stem = secret.trim_end_matches(|c: char| !c.is_alphabetic());
    let spelled: String = stem.chars().map(letter).collect();
    let is_spelled = words(&spelled).all(|word| word.len() < 16 && is_pronounceable(word));
    (secret.len() >= MIN_BYTES && !is_wordy(secret) && !is_spelled).then(|| tag(secret))
}

/// The lengths of the tagged values, if there are any. Tags of a later version are passed over.
pub fn lengths(tags: &Tags) -> Option<BTreeSet<usize>> {
    let length = |tag: &String| tag.strip_prefix("1:")?.split(':').next()?.parse().ok();
    let lengths = tags.iter().filter_map(length).filter(|len| (MIN_BYTES..=256).contains(len));
    Some(BTreeSet::from_iter(lengths)).filter(|all| !all.is_empty())
}

/// Adds the values in a text that have one of these tags.
pub fn find(text: &str, tags: &Tags, lengths: &BTreeSet<usize>, mut add: impl FnMut(&str)) {
    for run in text.split_ascii_whitespace().filter(|run| run.len() >= MIN_BYTES) {
        let ends = |end: &usize| !run.as_bytes().get(*end).is_some_and(u8::is_ascii_alphanumeric);
        for at in (0..=run.len() - MIN_BYTES).filter(|&at| starts_word(&run.as_bytes()[..at])) {
            let values = lengths.iter().filter_map(|len| run.get(at..Some(at + len).filter(ends)?));
            values.filter(|it| !is_wordy(it) && tags.contains(&tag(it))).for_each(&mut add);
        }
    }
}
