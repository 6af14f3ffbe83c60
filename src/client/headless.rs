//! What a client is given and asked when it runs headless: as the writer, or in a reading test.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

pub use super::process::failure;
use super::process::{Patience, Process};
use crate::error::Result;
use crate::files;
use crate::message::Message;

/// Answers a call, given the tool's name and arguments.
pub type ToolHost<'a> = &'a mut dyn FnMut(&Value, &Value) -> Result<String>;

/// A client with the message in its context.
pub trait Dialogue {
    /// The last reply to `prompt`.
    fn ask(&mut self, prompt: &str, tools: ToolHost) -> Result<String>;
}

/// What a client is started with.
pub struct Stage<'a> {
    /// Takes the place of its system prompt.
    pub role: &'a str,
    pub model: Option<&'a str>,
    pub message: Message<'a>,
    /// Each has a `name`, a `description` and an `inputSchema`.
    pub tools: Vec<Value>,
    /// An empty one, to run in.
    pub folder: &'a Path,
    pub timeout: Duration,
    /// What ends the error when the time is up.
    pub timeout_advice: &'static str,
}

impl Stage<'_> {
    pub(super) fn start(&self, mut command: Command) -> Result<Process> {
        let (grace, advice) = (Duration::from_secs(3), self.timeout_advice);
        command.current_dir(self.folder);
        Process::start(command, Patience { limit: self.timeout, grace, advice })
    }

    /// Writes a file that only the user can read.
    pub(super) fn put(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.folder.join(name);
        files::put(&path, text).map(|()| path)
    }
}
