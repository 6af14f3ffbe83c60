//! Codex: where its sessions are, how to have it write one, and what its settings need.

use std::path::PathBuf;

use super::Client;
use super::sessions::files;
use crate::Result;

/// Holds a folder for each year, month and day.
pub fn sessions() -> Result<PathBuf> {
    Ok(Client::Codex.home()?.join("sessions"))
}

/// Every session file, archived ones included.
pub fn rollouts() -> Result<Vec<PathBuf>> {
    let archive = Client::Codex.home()?.join("archived_sessions");
    Ok([files(&sessions()?, 3), files(&archive, 3)].concat())
}
