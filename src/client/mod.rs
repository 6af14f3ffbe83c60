//! Coding clients: finding their sessions, opening a fresh one with a bundle, and living inside them.
//!
//! Each client's folder knows where that client keeps things and how it spells them. Their session
//! files are internal formats, so `tests/e2e` holds all of this against the real programs.

mod claude;
mod codex;
mod pi;
mod sessions;

use std::env;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::{Error, Result};
pub use sessions::{Found, current_session, session_by_id, sessions};

/// A coding client that can be handed a bundle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Client {
    /// Claude Code
    Claude,
    /// Codex CLI
    Codex,
    /// pi
    Pi,
}

impl Client {
    const ALL: [Self; 3] = [Self::Claude, Self::Codex, Self::Pi];

    /// The client's command, which is also its name on our command line.
    pub fn name(self) -> &'static str {
        match self {
            Self::Claude => "claude",
            Self::Codex => "codex",
            Self::Pi => "pi",
        }
    }

    /// The folder of the client's settings and sessions.
    fn home(self) -> Result<PathBuf> {
        let (variable, default) = match self {
            Self::Claude => ("CLAUDE_CONFIG_DIR", ".claude"),
            Self::Codex => ("CODEX_HOME", ".codex"),
            Self::Pi => ("PI_CODING_AGENT_DIR", ".pi/agent"),
        };
        folder_from(variable).map_or_else(|| Ok(user_home()?.join(default)), Ok)
    }
}

fn user_home() -> Result<PathBuf> {
    env::home_dir().ok_or_else(|| Error::Client("cannot find the home folder; set HOME".into()))
}

/// The absolute path in an environment variable. An empty one counts as unset.
fn folder_from(variable: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(variable)?).ok()
}
