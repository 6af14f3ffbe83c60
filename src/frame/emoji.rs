//! The names of emoji, from Unicode's list. The table is built when the first one is met.

use std::sync::LazyLock;

use foldhash::HashMap;

/// The most characters in one listed emoji: a kiss between two people.
const MAX_CHARS: usize = 8;

static NAMES: LazyLock<HashMap<&str, &str>> = LazyLock::new(|| {
    let lines = include_str!("../../fonts/emoji.txt").lines();
    // Listed first, so that the table is made at its full size.
    HashMap::from_iter(Vec::from_iter(lines.filter_map(|line| line.split_once(' '))))
});

/// The longest emoji that `text` starts with, and its name.
pub(super) fn at_start(text: &str) -> Option<(&str, &'static str)> {
    let prefixes = text.char_indices().take(MAX_CHARS).map(|(at, ch)| &text[..at + ch.len_utf8()]);
    prefixes.filter_map(|emoji| Some((emoji, *NAMES.get(emoji)?))).last()
}
