//! The words of names and values, and what the rules know of each.

use std::sync::LazyLock;

use super::rules::{Senses, WORDS};

/// What a word means, in any case.
pub fn senses(word: &str) -> Senses {
    static DICTIONARY: LazyLock<foldhash::HashMap<u128, Senses>> = LazyLock::new(|| {
        let mut all = foldhash::HashMap::with_capacity_and_hasher(800, Default::default());
        for (senses, list) in WORDS {
            list.split(' ').for_each(|word| *all.entry(key(word)).or_default() |= senses);
        }
        all
    });
    if word.len() > 16 { 0 } else { DICTIONARY.get(&key(word)).map_or(0, |senses| *senses) }
}

fn key(word: &str) -> u128 {
    word.bytes().fold(0, |key, byte| key << 8 | u128::from(byte | 0x20))
}

/// Whether a word can start after this, which may end in an escape that is spelled out.
pub fn starts_word(before: &[u8]) -> bool {
    match before {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', _, _] | [.., b'\\', b'u', _, _, _, _] => true,
        [.., b'[' | b';', b'0'..=b'9', b'm'] | [.., b'[' | b';', _, b'0'..=b'9', b'm'] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
        [] => true,
    }
}

/// Whether a word begins by its case, as in `dbPass`, `dbPASS` and `DBPass`.
pub fn is_camel(before: &str, word: &str) -> bool {
    let is_lower = |text: &str| text.ends_with(char::is_lowercase);
    word.starts_with(char::is_uppercase) && (is_lower(word) || is_lower(before))
}

/// The words of a name or value: `parseURLPath_2` has `parse`, `URL`, `Path` and `2`.
pub fn words(mut text: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::from_fn(move || {
        text = &text[text.bytes().position(|byte| byte.is_ascii_alphanumeric())?..];
        let bytes = &text.as_bytes()[..text.len().min(64)];
        let span = |from: usize, class: fn(&u8) -> bool| {
            from + bytes[from..].iter().take_while(|byte| class(byte)).count()
        };
        let len = match span(0, u8::is_ascii_uppercase) {
            0 if bytes[0].is_ascii_digit() => span(0, u8::is_ascii_digit),
            capitals @ (0 | 1) => span(capitals, u8::is_ascii_lowercase),
            capitals => {
                capitals - usize::from(bytes.get(capitals).is_some_and(u8::is_ascii_lowercase))
            }
        };
        let word;
        (word, text) = text.split_at(len);
        Some(word)
    })
}

/// Whether it reads as words and small numbers. Random characters change case and class every
/// two or three, or not at all, and cannot be pronounced.
pub fn is_wordy(value: &str) -> bool {
    let (mut count, mut letters, mut odd, mut known, mut is_long) = (0, 0, 0, 0, false);
    for word in words(value) {
        is_long |= word.len() > if word.as_bytes()[0].is_ascii_digit() { 8 } else { 15 };
        let is_known = word.len() > 1 && senses(word) != 0;
        known += if is_known && word.len() > 3 { word.len() } else { 0 };
        odd += if is_known || is_pronounceable(word) {
            0
        } else if word.as_bytes()[0] <= b'9' {
            word.len().min(4)
        } else {
            word.len()
        };
        (count, letters) = (count + 1, letters + word.len());
    }
    let room = letters + 2 * value.bytes().filter(|byte| b" _-./:".contains(byte)).count();
    known * 3 >= letters || !is_long && (odd == 0 || (room + 2 >= 4 * count && odd * 5 <= room * 2))
}

pub fn is_pronounceable(word: &str) -> bool {
    let (mut vowels, mut rare, mut consonants) = (0, 0, 0);
    for byte in word.bytes().map(|byte| byte.to_ascii_lowercase()) {
        match byte {
            b'a' | b'e' | b'i' | b'o' | b'u' | b'y' => (vowels, consonants) = (vowels + 1, 0),
            // These join any cluster, as in "lengths".
            b'h' | b's' => {}
            _ if consonants == 3 => return false,
            _ => consonants += 1,
        }
        rare += usize::from(matches!(byte, b'j' | b'q' | b'x' | b'z'));
    }
    word.len() > 2 && vowels > 0 && rare < 2
}
