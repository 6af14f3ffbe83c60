//! pi: where its sessions are, how to write one, and the extension that it loads.

use std::path::{Path, PathBuf};

use super::{Client, folder_from};
use crate::Result;

/// Names one folder for the sessions of all projects.
const SESSION_FOLDER: &str = "PI_CODING_AGENT_SESSION_DIR";

pub fn sessions() -> Result<PathBuf> {
    folder_from(SESSION_FOLDER).map_or_else(|| Ok(Client::Pi.home()?.join("sessions")), Ok)
}

/// Where the project at `cwd` has its sessions, unless all projects share a folder.
pub fn project_folder(cwd: &Path) -> Result<PathBuf> {
    let cwd = cwd.to_string_lossy();
    let name = cwd.strip_prefix(['/', '\\']).unwrap_or(&cwd).replace(['/', '\\', ':'], "-");
    Ok(sessions()?.join(format!("--{name}--")))
}
