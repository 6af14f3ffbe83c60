//! From an input to the whole cleaned history, back through the bundle that a session opened with.
//! A second pass therefore starts from source, never from a summary.

use std::path::Path;

use crate::bundle::{Folder, names};
use crate::clean;
use crate::error::Result;
use crate::handoff::Handoff;
use crate::lookup::TurnRange;
use crate::loss::LossKind;
use crate::message::Origin;
use crate::transcript::{self, BUNDLE_OPENING, Format, Role, Transcript, Turn, TurnNo};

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
            return from_bundle(&Folder::open(path)?, TurnRange::ALL);
        }
        Input::Path(path) => transcript::read_file(path, format)?,
        Input::Bytes(bytes) => transcript::read(bytes, format)?,
    };
    // Found before cleaning, which may redact a part of the bundle's path.
    let opening = opening_message(&transcript.turns);
    let origin = opening.and_then(|at| Origin::of_message(&transcript.turns[at].text));
    clean::transcript(&mut transcript);
    let Some(opening) = opening else { return Ok(Loaded { transcript, earlier: None }) };

    let old = origin.and_then(|origin| {
        let mut places = [origin.bundle.as_deref(), own].into_iter().flatten();
        places.find_map(|place| old_history(place, &origin))
    });
    Ok(match old {
        Some(old) => {
            Loaded { transcript: join(old.transcript, transcript, opening), earlier: old.earlier }
        }
        None => {
            transcript.losses.add(LossKind::MissingBundle, 1);
            Loaded { transcript, earlier: None }
        }
    })
}

/// The index of a bundle's message that comes before any work.
fn opening_message(turns: &[Turn]) -> Option<usize> {
    let at = turns.iter().position(|turn| !matches!(turn.role, Role::Context | Role::Command))?;
    (turns[at].role == Role::Summary && turns[at].text.starts_with(BUNDLE_OPENING)).then_some(at)
}

/// The turns that a message was made from, if the bundle at `place` still holds them.
fn old_history(place: &Path, origin: &Origin) -> Option<Loaded> {
    let range = TurnRange { first: 1, last: origin.turns.try_into().ok()? };
    let old = from_bundle(&Folder::open(place).ok()?, range).ok()?;
    origin.is_start_of(&old.transcript.turns).then_some(old)
}

fn from_bundle(folder: &Folder, range: TurnRange) -> Result<Loaded> {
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
    Ok(Loaded { transcript, earlier: folder.handoff_if_kept()? })
}

/// Puts the old turns in front of the new, so that they keep their numbers.
fn join(mut old: Transcript, mut new: Transcript, opening: usize) -> Transcript {
    let shift = old.turns.len();
    new.turns[opening].text =
        format!("{BUNDLE_OPENING} A new session began here, with turns 1-{shift} as its record.");
    for call in new.turns.iter_mut().filter_map(|turn| turn.tool.as_mut()?.call.as_mut()) {
        *call += shift as TurnNo;
    }
    new.usage.iter_mut().for_each(|usage| usage.turns_before += shift);
    new.context_start += shift;
    old.turns.append(&mut new.turns);
    new.turns = old.turns;
    new.attachments.append(&mut old.attachments);
    new.losses.merge(&old.losses);
    new.session.started = old.session.started.or(new.session.started);
    new.session.cwd = new.session.cwd.or(old.session.cwd);
    new.session.model = new.session.model.or(old.session.model);
    new
}
