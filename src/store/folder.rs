//! Reading a bundle on disk, one part at a time, under a lock that keeps renders out meanwhile.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::roster::{Roster, Subagent};
use super::{commit, names, parts, plain};
use crate::bundle::{Bundle, Manifest, Turns};
use crate::error::{Error, IoContext, Result};
use crate::handoff::Handoff;
use crate::lookup::{Place, Thread};
use crate::transcript::{Attachment, Transcript};
use crate::turn::{Turn, TurnRange};

/// An open bundle on disk. A render into it waits until this is dropped.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    /// What it holds.
    pub manifest: Manifest,
    _lock: Option<File>,
}

impl Folder {
    /// Opens the bundle at `path`.
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        if !fs::metadata(path).cannot("open", path)?.is_dir() {
            let path = path.display();
            return Err(Error::Bundle(format!(
                "{path} is a file, not a bundle; `snap render` makes one"
            )));
        }
        if !parts::is_bundle(path) {
            // A later version may have other files.
            parts::manifest(path)?.ok();
            return Err(Error::Bundle(format!("{} is not a bundle", path.display())));
        }
        Self::locked(path, commit::lock_for_reading(path)?)
    }

    /// Opens a bundle whose lock the caller has taken.
    pub(super) fn locked(path: &Path, lock: Option<File>) -> Result<Self> {
        Ok(Self { path: path.to_owned(), manifest: parts::manifest(path)??, _lock: lock })
    }

    /// Where it is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The whole history.
    pub fn turns(&self) -> Result<Vec<Turn>> {
        self.turns_in(TurnRange::ALL)
    }

    /// These turns alone, without parsing the others.
    pub fn turns_in(&self, range: TurnRange) -> Result<Vec<Turn>> {
        parts::turns(&self.path.join(names::SOURCE), range, Some(self.manifest.source.turns))
    }

    /// The handoff as it stands, with a person's edits.
    pub fn handoff(&self) -> Result<Handoff> {
        let markdown = parts::markdown(&self.path)?.filter(|markdown| !markdown.is_empty());
        let lost = || plain::damaged(&self.path.join(names::HANDOFF), "it is missing or empty");
        let markdown = markdown.ok_or_else(lost)?;
        Ok(Handoff { markdown, state: plain::json(&self.path.join(names::STATE))? })
    }

    /// The images that the user attached, by name.
    pub fn attachments(&self) -> Result<Vec<Attachment>> {
        parts::attachments(&self.path)
    }

    /// Reads all of it into memory.
    pub fn load(&self) -> Result<Bundle> {
        self.load_with(Turns::of(
            Transcript::new(self.manifest.source.format, self.turns()?).into(),
        ))
    }

    /// The same for a caller that still has the `turns` that it was rendered from.
    pub(crate) fn load_with(&self, turns: Turns) -> Result<Bundle> {
        let frames = self.manifest.frames.iter().map(|frame| parts::frame(&self.path, frame));
        Ok(Bundle {
            manifest: self.manifest.clone(),
            turns,
            frames: frames.collect::<Result<_>>()?,
            handoff: self.handoff()?,
            attachments: self.attachments()?,
            wording: plain::json(&self.path.join(names::WORDING))?,
        })
    }

    /// The subagents whose turns it holds. The first is `a1`.
    pub fn subagents(&self) -> Result<Vec<Subagent>> {
        Ok(Roster::of(&self.path)?.subagents)
    }

    /// Some turns of the session or of a subagent.
    pub fn thread(&self, place: Place) -> Result<Thread> {
        let Some(number) = place.subagent else {
            let turns = self.turns_in(place.turns)?;
            return Ok(Thread { subagent: None, first: place.turns.first, turns });
        };
        let subagents = self.subagents()?;
        let subagent = (number as usize).checked_sub(1).and_then(|index| subagents.get(index));
        let subagent = subagent.ok_or_else(|| {
            Error::Input(format!("no subagent a{number}: the bundle holds {}", subagents.len()))
        })?;
        self.thread_of(number, subagent, place.turns)
    }

    /// All that can be looked up: the session's turns, then each subagent's.
    pub fn threads(&self) -> Result<Vec<Thread>> {
        let subagents = self.subagents()?;
        let read = |(index, subagent)| self.thread_of(index as u32 + 1, subagent, TurnRange::ALL);
        let others: Vec<_> = match subagents.len() {
            0 => Vec::new(),
            _ => subagents.par_iter().enumerate().map(read).collect(),
        };
        [self.thread(Place::ALL)].into_iter().chain(others).collect()
    }

    fn thread_of(&self, number: u32, subagent: &Subagent, range: TurnRange) -> Result<Thread> {
        let turns = parts::turns(&self.path.join(subagent.file()), range, Some(subagent.turns))?;
        Ok(Thread { subagent: Some(number), first: range.first, turns })
    }
}

impl Bundle {
    /// Reads the bundle at `path`. To read only a part, open a [`Folder`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Folder::open(path)?.load()
    }
}
