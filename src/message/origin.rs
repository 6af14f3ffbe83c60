//! The two lines by which a message names the history behind it, and how they are read back.

use std::path::{Path, PathBuf};

use libdeflater::crc32;

use crate::turn::{MARKER, Role, Turn};

/// The bundle and the turns that a message was made from.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Origin {
    pub bundle: Option<PathBuf>,
    pub turns: usize,
    fingerprint: String,
}

impl Origin {
    pub(super) fn place_line(bundle: &Path) -> String {
        format!("{MARKER} bundle {}]", serde_json::Value::from(bundle.to_string_lossy()))
    }

    /// Reads both lines from the text of a whole message.
    pub(crate) fn of_message(text: &str) -> Option<Self> {
        let field = |name: &str| {
            text.lines()
                .find_map(|line| line.strip_prefix(MARKER)?.strip_prefix(name)?.strip_suffix(']'))
        };
        let (fingerprint, turns) = field(" source ")?.split_once(", turns ")?;
        Some(Self {
            bundle: field(" bundle ").and_then(|path| serde_json::from_str(path).ok()),
            turns: turns.parse().ok()?,
            fingerprint: fingerprint.to_owned(),
        })
    }

    /// Whether `history` starts with the turns that the message was made from. The last of them
    /// may have been unfinished then.
    pub(crate) fn is_start_of(&self, history: &[Turn]) -> bool {
        let Some(start) = history.get(..self.turns) else { return false };
        let (Some(bytes), Some((last, settled))) = (self.last_bytes(), start.split_last()) else {
            return version_1_fingerprint(start) == self.fingerprint;
        };
        let begun = last.text.get(..bytes).filter(|_| last.role != Role::Call);
        let mut fingerprint = Fingerprint::default();
        fingerprint.add(settled);
        fingerprint.add_one(last, begun.unwrap_or(&last.text));
        fingerprint.text() == self.fingerprint
    }

    /// The same, and it takes off what that last turn has gained since.
    pub(crate) fn cut_back(&self, history: &mut [Turn]) -> bool {
        let is_start = self.is_start_of(history);
        if let (true, Some(bytes), Some(last)) =
            (is_start, self.last_bytes(), self.turns.checked_sub(1))
        {
            history[last].text.truncate(bytes);
        }
        is_start
    }

    fn last_bytes(&self) -> Option<usize> {
        self.fingerprint.split_once('-')?.1.parse().ok()
    }
}

/// Tells a growing history from any that differs from it, anywhere.
#[derive(Default)]
pub(crate) struct Fingerprint {
    hasher: blake3::Hasher,
    turns: usize,
    last_bytes: usize,
}

impl Fingerprint {
    pub(crate) fn add(&mut self, turns: &[Turn]) {
        turns.iter().for_each(|turn| self.add_one(turn, &turn.text));
    }

    /// The line by which a message names these turns.
    pub(crate) fn history_line(&self) -> String {
        format!("{MARKER} source {}, turns {}]", self.text(), self.turns)
    }

    /// A checksum stands for each text: it is several times as fast, and nobody gains by a forgery.
    fn add_one(&mut self, turn: &Turn, text: &str) {
        let sums = [turn.role.name(), turn.tool_name(), text].map(|it| crc32(it.as_bytes()));
        self.hasher.update(sums.map(u32::to_le_bytes).as_flattened());
        self.hasher.update(&(text.len() as u64).to_le_bytes()).update(&[turn.failed().into()]);
        (self.turns, self.last_bytes) = (self.turns + 1, text.len());
    }

    fn text(&self) -> String {
        format!("{}-{}", &self.hasher.finalize().to_hex()[..12], self.last_bytes)
    }
}

/// What messages of version 1 carry, which knows only how the first turns begin.
fn version_1_fingerprint(turns: &[Turn]) -> String {
    const TURNS: usize = 256;
    const BYTES: usize = 64;
    let mut hasher = blake3::Hasher::new();
    for turn in turns.iter().take(TURNS) {
        let opening = turn.text.lines().next().unwrap_or("").as_bytes();
        hasher.update(turn.role.name().as_bytes()).update(&opening[..opening.len().min(BYTES)]);
    }
    hasher.finalize().to_hex()[..12].to_owned()
}
