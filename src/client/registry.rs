//! The list of clients. A new one needs its folder, and its lines here.

use std::env;
use std::ops::Deref;

use serde::{Deserialize, Serialize};

use super::interface::CodingClient;
use super::{claude, codex, pi};
use crate::transcript::Format;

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

impl Deref for Client {
    type Target = dyn CodingClient;

    fn deref(&self) -> &Self::Target {
        match self {
            Self::Claude => &claude::ClaudeCode,
            Self::Codex => &codex::CodexCli,
            Self::Pi => &pi::PiAgent,
        }
    }
}

impl Client {
    pub fn all() -> impl Iterator<Item = Self> {
        <Self as clap::ValueEnum>::value_variants().iter().copied()
    }

    /// The client that writes this format.
    pub fn of(format: Format) -> Option<Self> {
        Self::all().find(|client| client.writes(format))
    }

    /// The client whose agent is running this command, if one is.
    pub fn surrounding() -> Option<Self> {
        Self::all()
            .find(|client| env::var_os(client.session_variable()).is_some_and(|id| !id.is_empty()))
    }
}
