//! The names of emoji, from Unicode's list. The table is built when the first one is met.

use std::collections::HashMap;
use std::sync::LazyLock;

/// The most characters in one listed emoji: a kiss between two people.
const MAX_CHARS: usize = 8;

static NAMES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    include_str!("../../fonts/emoji.txt").lines().filter_map(|line| line.split_once(' ')).collect()
});

/// The longest emoji that `text` starts with, and its name.
pub(super) fn at_start(text: &str) -> Option<(&str, &'static str)> {
    let prefixes = text.char_indices().take(MAX_CHARS).map(|(at, ch)| &text[..at + ch.len_utf8()]);
    prefixes.filter_map(|emoji| Some((emoji, *NAMES.get(emoji)?))).last()
}
