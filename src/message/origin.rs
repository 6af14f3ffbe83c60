//! The two lines by which a message names the history behind it, and how they are read back.

use std::path::{Path, PathBuf};

use super::MARKER;
use crate::turn::Turn;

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

    pub(super) fn history_line(turns: &[Turn]) -> String {
        format!("{MARKER} source {}, turns {}]", fingerprint(turns), turns.len())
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

    /// Whether `history` starts with the turns that the message was made from.
    pub(crate) fn is_start_of(&self, history: &[Turn]) -> bool {
        history.get(..self.turns).is_some_and(|start| fingerprint(start) == self.fingerprint)
    }
}

/// Tells one history from another by how its first turns begin. The ends of turns are left out,
/// since the last one may have grown when its bundle was rendered again.
fn fingerprint(turns: &[Turn]) -> String {
    const TURNS: usize = 256;
    const BYTES: usize = 64;
    let mut hasher = blake3::Hasher::new();
    for turn in turns.iter().take(TURNS) {
        let opening = turn.text.lines().next().unwrap_or("").as_bytes();
        hasher.update(turn.role.name().as_bytes()).update(&opening[..opening.len().min(BYTES)]);
    }
    hasher.finalize().to_hex()[..12].to_owned()
}
