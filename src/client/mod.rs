//! Coding clients: finding their sessions, opening a fresh one with a bundle, and living inside them.
//!
//! Each client's folder knows where that client keeps things and how it spells them. Their session
//! files are internal formats, so `tests/e2e` holds all of this against the real programs.

mod claude;
mod codex;
pub(crate) mod hook;
pub(crate) mod install;
pub(crate) mod kept;
mod pi;
mod reader;
mod rescue;
mod restrictions;
pub(crate) mod resume;
mod saved;
mod sessions;
mod threshold;

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::files;
pub(crate) use pi::provider_of as pi_provider_of;
pub use sessions::{Found, current_session, session_by_id, sessions};

const VERDICTS_PROMPT: &str = crate::handoff::INSTRUCTIONS;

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

    /// The variable by which the client tells the commands that it runs which session they are in.
    fn session_variable(self) -> &'static str {
        match self {
            Self::Claude => "CLAUDE_CODE_SESSION_ID",
            Self::Codex => "CODEX_THREAD_ID",
            Self::Pi => "PI_SESSION_FILE",
        }
    }

    /// The client whose agent is running this command, if one is.
    pub(crate) fn surrounding() -> Option<Self> {
        Self::ALL
            .into_iter()
            .find(|client| env::var_os(client.session_variable()).is_some_and(|id| !id.is_empty()))
    }

    pub(crate) fn command(self) -> Command {
        // On Windows npm installs a batch file, which is not found by its bare name.
        let batch = format!("{}.cmd", self.name());
        let is_on = |path| env::split_paths(&path).any(|folder| folder.join(&batch).is_file());
        let is_batch = cfg!(windows) && env::var_os("PATH").is_some_and(is_on);
        Command::new(if is_batch { &batch } else { self.name() })
    }

    /// The folder of the client's settings and sessions.
    fn home(self) -> Result<PathBuf> {
        let (variable, default) = match self {
            Self::Claude => ("CLAUDE_CONFIG_DIR", ".claude"),
            Self::Codex => ("CODEX_HOME", ".codex"),
            Self::Pi => ("PI_CODING_AGENT_DIR", ".pi/agent"),
        };
        let named =
            if self == Self::Pi { pi::folder_from(variable) } else { folder_from(variable) };
        named.map_or_else(|| Ok(user_home()?.join(default)), Ok)
    }
}

/// Where `snap` keeps bundles, and remembers what it has already asked.
pub(crate) fn data_folder() -> Result<PathBuf> {
    let folders =
        etcetera::choose_base_strategy().map_err(|error| Error::Client(error.to_string()))?;
    Ok(etcetera::BaseStrategy::data_dir(&folders).join("snapctx"))
}

fn user_home() -> Result<PathBuf> {
    env::home_dir().ok_or_else(|| Error::Client("cannot find the home folder; set HOME".into()))
}

/// The absolute path in an environment variable. An empty one counts as unset.
fn folder_from(variable: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(variable)?).ok()
}

/// A client's JSON file, unless it is missing or broken.
fn json_file(path: &Path) -> Option<serde_json::Value> {
    serde_json::from_str(&files::read_text(path).ok()?).ok()
}

/// A client's script, with the path of the command as a string literal.
fn script(source: &str, command: &str) -> String {
    source.replacen(r#""__SNAP__""#, &serde_json::Value::from(command).to_string(), 1)
}
