//! When to bring up a switch. This runs after every turn, so below the threshold it reads nothing
//! but the settings.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use super::places::data_folder;
use crate::error::Result;
use crate::files;
use crate::settings::{Settings, Switch};
use crate::transcript::Transcript;

const DEFAULT_PERCENT: u64 = 60;
const DEFAULT_TOKENS: u64 = 300_000;
/// Once it has been weighed, a switch comes up again after this much more of the window has filled.
const QUIET_PERCENT: u64 = 10;
/// The most that a client's own instructions and tools are taken to fill. The tested clients' bare
/// requests hold 2,000 to 13,000 tokens; project rules and MCP servers add to that.
const INSTRUCTION_TOKENS: u64 = 30_000;
/// Follows the count in the marker of a session that had background work.
const BUSY: &str = " busy";

/// How full a session's context is.
#[derive(Clone, Copy)]
pub struct Fill {
    pub tokens: u64,
    pub window: u64,
}

impl Fill {
    /// If it is time to weigh a switch for this session, whether it `is_busy` with background work.
    /// That time does not come again at the next turn, unless such work has ended since.
    pub fn due(
        self,
        session: &str,
        project: &Path,
        settings: &Settings,
        is_busy: impl Fn() -> Result<bool>,
    ) -> Result<Option<bool>> {
        let default = DEFAULT_TOKENS.min(self.window / 100 * DEFAULT_PERCENT);
        let marker = marker("weighed", session)?;
        if settings.switch(project) == Switch::Off
            || self.tokens < settings.switch_at(project).unwrap_or(default)
        {
            // After a compaction the session starts afresh. Usually there is nothing to remove.
            let _ = fs::remove_file(marker);
            return Ok(None);
        }
        let last = files::read_if_present(&marker)?.unwrap_or_default();
        let is_recent = last
            .trim_end_matches(BUSY)
            .parse::<u64>()
            .is_ok_and(|then| self.tokens.abs_diff(then) < self.window / 100 * QUIET_PERCENT);
        if is_recent && !last.ends_with(BUSY) {
            return Ok(None);
        }
        let is_busy = is_busy()?;
        if is_recent && is_busy {
            return Ok(None);
        }
        let busy = if is_busy { BUSY } else { "" };
        files::put_unsynced(&marker, |file| write!(file, "{}{busy}", self.tokens))?;
        Ok(Some(is_busy))
    }

    /// What a fresh session with a message of this size would start at, if that frees at least half.
    pub fn after_switch(self, transcript: &Transcript, message_tokens: u64) -> Option<u64> {
        let first_request = transcript.usage.first().map_or(u64::MAX, |usage| usage.prompt_tokens);
        Some(first_request.min(INSTRUCTION_TOKENS) + message_tokens)
            .filter(|&fresh| fresh <= self.tokens / 2)
    }
}

/// A file whose existence or content remembers something about `subject`, whatever that spells.
pub fn marker(kind: &str, subject: &str) -> Result<PathBuf> {
    Ok(data_folder()?.join(kind).join(&blake3::hash(subject.as_bytes()).to_hex()[..16]))
}
