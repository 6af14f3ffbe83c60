//! A bundle as a render finds it: whatever of it is still sound, to go on from or to keep.

use std::fs::File;
use std::path::{Path, PathBuf};

use super::{commit, names, parts, plain};
use crate::bundle::{Frame, Manifest};
use crate::error::Result;
use crate::handoff::{self, Handoff, Inputs, Project};
use crate::message::{Origin, Wording};
use crate::transcript::{Format, Transcript};
use crate::turn::{LossKind, Turn, TurnRange};

/// A bundle any of whose files may be missing or damaged.
pub(super) struct Remains {
    pub path: PathBuf,
    pub manifest: Option<Manifest>,
    _lock: Option<File>,
}

impl Remains {
    pub fn open(path: &Path) -> Result<Self> {
        Self::locked(path, commit::lock_for_reading(path)?)
    }

    /// Opens a bundle whose lock the caller has taken.
    pub fn locked(path: &Path, lock: Option<File>) -> Result<Self> {
        Ok(Self { path: path.to_owned(), manifest: parts::manifest(path)?.ok(), _lock: lock })
    }

    pub fn session_id(&self) -> Option<&str> {
        self.manifest.as_ref()?.session.id.as_deref()
    }

    pub fn turns(&self, range: TurnRange) -> Result<Vec<Turn>> {
        let count = self.manifest.as_ref().map(|manifest| manifest.source.turns);
        parts::turns(&self.path.join(names::SOURCE), range, count)
    }

    /// These turns, as a history to go on from.
    pub fn transcript(&self, range: TurnRange) -> Result<Transcript> {
        let mut transcript = Transcript::new(Format::Text, self.turns(range)?);
        transcript.attachments = parts::attachments(&self.path)?;
        let Some(manifest) = &self.manifest else {
            transcript.losses.add_named(LossKind::DamagedRecord, names::MANIFEST);
            return Ok(transcript);
        };
        // Counts for a part of a bundle are not known, and those of drawing are made again.
        let whole = transcript.turns.len() == manifest.source.turns;
        let mut losses = manifest.losses.clone();
        losses.retain(|kind| {
            whole && !matches!(kind, LossKind::CutTurn | LossKind::EscapedCharacter)
        });
        Ok(Transcript {
            format: manifest.source.format,
            session: manifest.session.clone(),
            context_start: manifest.context.compacted_turns.min(transcript.turns.len()),
            opening_tokens: manifest.context.opening_tokens,
            usage: manifest.context.usage.clone(),
            losses,
            ..transcript
        })
    }

    /// The handoff, unless a person deleted it to get a fresh one.
    pub fn handoff(&self) -> Result<Option<Handoff>> {
        let Some(markdown) = parts::markdown(&self.path)? else { return Ok(None) };
        let lost = Handoff::default();
        let state = plain::json(&self.path.join(names::STATE)).ok().filter(|it| *it != lost.state);
        // What a plain render writes stands in, so that every other line lasts as a person's edit.
        let afresh = || {
            let transcript = self.transcript(TurnRange::ALL).ok()?;
            let (wishes, project) = (&Default::default(), Project::inspect(&transcript));
            let inputs = Inputs { wishes, draft: None, earlier: None, project: project.as_ref() };
            Some(handoff::write(&transcript, inputs, &mut Default::default()).state)
        };
        Ok(Some(Handoff { markdown, state: state.or_else(afresh).unwrap_or(lost.state) }))
    }

    /// The history that its message names.
    pub fn origin(&self) -> Option<Origin> {
        Origin::of_message(&plain::json::<Wording>(&self.path.join(names::WORDING)).ok()?.body)
    }

    /// The size of the file at `index`, if it is sound and has the pixels of `wanted`.
    pub fn frame_bytes(&self, index: usize, wanted: &Frame) -> Option<u64> {
        let frame = self.manifest.as_ref()?.frames.get(index)?;
        (frame.digest == wanted.digest && parts::frame(&self.path, frame).is_ok())
            .then_some(frame.bytes)
    }
}
