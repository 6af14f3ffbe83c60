//! Reading a bundle on disk, one part at a time, under a lock that keeps renders out meanwhile.
//!
//! Only plain files with fixed names are read, so neither a manifest nor a link can point a
//! command at anything outside the bundle.

use std::fs::{self, File};
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;

use super::{commit, names, source};
use crate::bundle::{Bundle, Frame, Manifest, Turns, VERSION};
use crate::error::{Error, IoContext, Result};
use crate::handoff::Handoff;
use crate::stored::{later_version, without_bom};
use crate::transcript::{Attachment, Transcript};
use crate::turn::{LossKind, Turn, TurnRange};

/// An open bundle on disk. A render into it waits until this is dropped.
#[derive(Debug)]
pub struct Folder {
    path: PathBuf,
    /// What it holds.
    pub manifest: Manifest,
    _lock: Option<File>,
}

/// A bundle's history, and its handoff unless a person deleted that.
pub(super) struct Stored {
    pub transcript: Transcript,
    pub handoff: Option<Handoff>,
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
        Self::locked(path, commit::lock_for_reading(path)?)
    }

    /// Opens a bundle whose lock the caller has taken.
    pub(super) fn locked(path: &Path, lock: Option<File>) -> Result<Self> {
        let shown = path.display();
        let Some(text) = read_text(&path.join(names::MANIFEST))? else {
            return Err(Error::Bundle(format!(
                "{shown} is not a bundle: it has no {}",
                names::MANIFEST
            )));
        };
        if let Some(version) = later_version(&text, VERSION) {
            return Err(Error::Bundle(format!(
                "{shown} is a version {version} bundle, and this snap reads up to version {VERSION}; upgrade snap"
            )));
        }
        let manifest: Manifest = parse(path, names::MANIFEST, &text)?;
        let mut frames = manifest.frames.iter().enumerate();
        if let Some((_, frame)) =
            frames.find(|(index, frame)| frame.file != Frame::file_name(*index))
        {
            return Err(damaged(
                path,
                names::MANIFEST,
                format!("{:?} is not a frame of this bundle", frame.file),
            ));
        }
        Ok(Self { path: path.to_owned(), manifest, _lock: lock })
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
        let indices = range.indices(self.manifest.source.turns)?;
        let text = self.text(names::SOURCE)?;
        source::read(&text, indices).map_err(|why| damaged(&self.path, names::SOURCE, why))
    }

    /// The handoff as it stands, with a person's edits.
    pub fn handoff(&self) -> Result<Handoff> {
        self.handoff_if_kept()?.ok_or_else(|| self.missing(names::HANDOFF))
    }

    /// The handoff, unless a person deleted it to get a fresh one.
    pub(crate) fn handoff_if_kept(&self) -> Result<Option<Handoff>> {
        let Some(markdown) = read_text(&self.path.join(names::HANDOFF))? else { return Ok(None) };
        Ok(Some(Handoff {
            markdown: markdown.replace("\r\n", "\n"),
            state: self.json(names::STATE)?,
        }))
    }

    /// The images that the user attached, by name.
    pub fn attachments(&self) -> Result<Vec<Attachment>> {
        let folder = self.path.join(names::ATTACHMENTS);
        if !commit::is_real_folder(&folder) {
            return Ok(Vec::new());
        }
        let mut attachments = Vec::new();
        for file in commit::entries(&folder)? {
            let bytes = read(&folder.join(&file))?.unwrap_or_default();
            attachments.push(Attachment { file, bytes });
        }
        Ok(attachments)
    }

    /// Reads all of it into memory.
    pub fn load(&self) -> Result<Bundle> {
        let frame = |frame: &Frame| match read(&self.path.join(&frame.file))? {
            Some(png) if png.len() as u64 == frame.bytes => Ok(png),
            Some(_) => Err(damaged(&self.path, &frame.file, "its size has changed; render again")),
            None => Err(self.missing(&frame.file)),
        };
        Ok(Bundle {
            manifest: self.manifest.clone(),
            turns: Turns::of(Transcript::new(self.manifest.source.format, self.turns()?).into()),
            frames: self.manifest.frames.iter().map(frame).collect::<Result<_>>()?,
            handoff: self.handoff()?,
            attachments: self.attachments()?,
            wording: self.json(names::WORDING)?,
        })
    }

    /// These turns, as a history to go on from.
    pub(super) fn stored(&self, range: TurnRange) -> Result<Stored> {
        let manifest = &self.manifest;
        let turns = self.turns_in(range)?;
        // Counts for a part of a bundle are not known, and those of drawing are made again.
        let whole = turns.len() == manifest.source.turns;
        let mut losses = manifest.losses.clone();
        losses.retain(|kind| {
            whole && !matches!(kind, LossKind::CutTurn | LossKind::EscapedCharacter)
        });
        let transcript = Transcript {
            format: manifest.source.format,
            session: manifest.session.clone(),
            context_start: manifest.context.compacted_turns.min(turns.len()),
            usage: manifest.context.usage.clone(),
            turns,
            attachments: self.attachments()?,
            losses,
        };
        Ok(Stored { transcript, handoff: self.handoff_if_kept()? })
    }

    /// The frame at `index`, if it has this digest and its file is whole.
    pub(crate) fn intact_frame(&self, index: usize, digest: &str) -> Option<&Frame> {
        let frame = self.manifest.frames.get(index).filter(|frame| frame.digest == digest)?;
        let file = fs::symlink_metadata(self.path.join(&frame.file)).ok()?;
        (file.is_file() && file.len() == frame.bytes).then_some(frame)
    }

    pub(super) fn text(&self, name: &str) -> Result<String> {
        read_text(&self.path.join(name))?.ok_or_else(|| self.missing(name))
    }

    fn json<T: DeserializeOwned>(&self, name: &str) -> Result<T> {
        parse(&self.path, name, &self.text(name)?)
    }

    fn missing(&self, name: &str) -> Error {
        damaged(&self.path, name, "it is missing; render again")
    }
}

impl Bundle {
    /// Reads the bundle at `path`. To read only a part, open a [`Folder`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self> {
        Folder::open(path)?.load()
    }
}

/// A plain file's bytes, or `None` if there is no such file.
fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() => Err(Error::Bundle(format!(
            "{} is a link or a folder; a bundle holds plain files only",
            path.display()
        ))),
        _ => fs::read(path).map(Some).cannot("read", path),
    }
}

/// The same as text, without the byte-order mark that an editor may have added.
pub(super) fn read_text(path: &Path) -> Result<Option<String>> {
    let Some(bytes) = read(path)? else { return Ok(None) };
    let text = String::from_utf8(bytes).map_err(|_| {
        Error::Bundle(format!("{} is not UTF-8 text; save it as UTF-8", path.display()))
    })?;
    // The source can be large, and is copied only if it has a mark.
    let bare = without_bom(&text);
    Ok(Some(if bare.len() < text.len() { bare.to_owned() } else { text }))
}

pub(super) fn parse<T: DeserializeOwned>(bundle: &Path, name: &str, text: &str) -> Result<T> {
    serde_json::from_str(text).map_err(|error| damaged(bundle, name, error))
}

pub(super) fn damaged(bundle: &Path, name: &str, why: impl std::fmt::Display) -> Error {
    Error::Bundle(format!("cannot use {}: {why}", bundle.join(name).display()))
}
