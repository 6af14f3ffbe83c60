//! From an input to the whole cleaned history, back through the bundle that a session opened with.
//! A second pass therefore starts from source, never from a summary.

use std::path::Path;

use super::{join, subagents};
use crate::bundle::subagents::Subagents;
use crate::bundle::{Folder, names};
use crate::error::Result;
use crate::handoff::Handoff;
use crate::lookup::TurnRange;
use crate::loss::LossKind;
use crate::transcript::{self, Format, Transcript};

/// Where a history comes from.
#[derive(Clone, Copy, Debug)]
pub enum Input<'a> {
    /// A transcript file, or a bundle to render afresh.
    Path(&'a Path),
    /// The content of a transcript file.
    Bytes(&'a [u8]),
}

/// A cleaned history, and the handoff that it inherits.
#[derive(Clone, Debug)]
pub struct Loaded {
    pub transcript: Transcript,
    /// The handoff of the bundle that the history came from or opens with.
    pub earlier: Option<Handoff>,
    pub(super) subagents: Subagents,
}

/// Reads and cleans a history.
pub fn load(input: Input, format: Option<Format>) -> Result<Loaded> {
    load_beside(input, format, None)
}

/// The same; `own` is the session's own bundle, which holds the old turns if their bundle is gone.
pub(super) fn load_beside(
    input: Input,
    format: Option<Format>,
    own: Option<&Path>,
) -> Result<Loaded> {
    let mut transcript = match input {
        Input::Path(path) if path.join(names::MANIFEST).exists() => {
            let folder = Folder::open(path)?;
            let subagents = Subagents::of(&folder)?;
            return Ok(Loaded { subagents, ..from_bundle(&folder, TurnRange::ALL)? });
        }
        Input::Path(path) => transcript::read_file(path, format)?,
        Input::Bytes(bytes) => transcript::read(bytes, format)?,
    };
    // Found before cleaning, which may redact a part of a bundle's path.
    let messages = join::messages(&transcript.turns);
    let subagents = subagents::clean_together(&mut transcript, input, own)?;
    let earlier = join::bundles(&mut transcript, messages, own);
    Ok(Loaded { transcript, earlier, subagents })
}

pub(super) fn from_bundle(folder: &Folder, range: TurnRange) -> Result<Loaded> {
    let manifest = &folder.manifest;
    let turns = folder.turns_in(range)?;
    // Counts for a part of a bundle are not known, and those of drawing are made again.
    let whole = turns.len() == manifest.source.turns;
    let mut losses = manifest.losses.clone();
    losses.retain(|kind| whole && !matches!(kind, LossKind::CutTurn | LossKind::EscapedCharacter));
    let transcript = Transcript {
        format: manifest.source.format,
        session: manifest.session.clone(),
        context_start: manifest.context.compacted_turns.min(turns.len()),
        usage: manifest.context.usage.clone(),
        turns,
        attachments: folder.attachments()?,
        losses,
    };
    Ok(Loaded { transcript, earlier: folder.handoff_if_kept()?, subagents: Subagents::default() })
}
