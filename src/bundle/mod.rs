//! A rendered session: in memory as a [`Bundle`], on disk as a [`Folder`].

mod commit;
mod folder;
pub(crate) mod manifest;
mod source;
pub(crate) mod subagents;
mod writer;

use std::path::Path;

use crate::error::Result;
use crate::handoff::{self, Handoff};
use crate::message::{Lookup, Message, Wording};
use crate::transcript::{Attachment, Turn};
pub use folder::Folder;
pub use manifest::{Context, Frame, History, Manifest, Source, Tokens};
pub use subagents::Subagent;
pub(crate) use writer::Writer;

/// The files of a bundle.
pub(crate) mod names {
    pub const MANIFEST: &str = "manifest.json";
    pub const HANDOFF: &str = "HANDOFF.md";
    pub const SOURCE: &str = "source.jsonl";
    pub const SUBAGENTS: &str = "subagents.json";
    pub const ATTACHMENTS: &str = "attachments";
    pub const STATE: &str = "handoff.json";
    pub const WORDING: &str = "message.json";
    pub const REPORT: &str = "report.html";
    pub const GITIGNORE: &str = ".gitignore";
    pub const LOCK: &str = ".lock";
    pub const STAGING: &str = ".staging";
    pub const READY: &str = ".ready";
}

/// A rendered session, whole and in memory.
#[derive(Clone, Debug)]
pub struct Bundle {
    /// What it holds.
    pub manifest: Manifest,
    /// The cleaned history; turn `n` is at index `n - 1`.
    pub turns: Vec<Turn>,
    /// The PNG of each of the manifest's frames.
    pub frames: Vec<Vec<u8>>,
    /// The handoff, with any edits.
    pub handoff: Handoff,
    /// The images that the user attached.
    pub attachments: Vec<Attachment>,
    pub(crate) wording: Wording,
}

impl Bundle {
    /// Reads the bundle at `path`. To read only a part, open a [`Folder`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Folder::open(path)?.load()
    }

    /// The one user message that carries it.
    pub fn message(&self, lookup: &Lookup) -> Message<'_> {
        let first_turns = self.manifest.frames.iter().map(|frame| frame.turns[0]);
        let frames = first_turns.zip(self.frames.iter().map(Vec::as_slice));
        self.wording.message(frames, &handoff::for_reader(&self.handoff, &self.turns), lookup)
    }
}

/// Replaces the handoff of the bundle at `path` by what `change` makes of the bundle as it stands.
pub fn change_handoff(path: &Path, change: impl FnOnce(&Folder) -> Result<Handoff>) -> Result<()> {
    drop(Folder::open(path)?);
    let writer = Writer::claim(path)?;
    writer.put_handoff(&change(&Folder::locked(path, None)?)?)?;
    writer.commit()
}
