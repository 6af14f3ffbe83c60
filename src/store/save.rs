//! A render onto disk, over this session's earlier bundle if there is one.

use std::path::Path;

use rayon::prelude::*;

use super::load::Loaded;
use crate::bundle::Manifest;
use crate::conversation::Options;
use crate::error::{Error, Result};
use crate::frame::Drawing;
use crate::handoff::Project;
use crate::store::Folder;
use crate::store::writer::Writer;
use crate::turn::Turn;

/// Renders a loaded history into the folder `bundle`, as [`render_into`](super::render_into) does.
pub fn save(loaded: &Loaded, bundle: &Path, options: &Options) -> Result<Manifest> {
    let transcript = loaded.transcript();
    let writer = Writer::claim(bundle)?;
    let existing = writer.existing.as_ref();
    let own_handoff = match existing {
        Some(existing) => own_bundle(existing, loaded)?.handoff_if_kept()?,
        None => None,
    };

    let drawing = if existing.is_none() { Drawing::Ahead } else { Drawing::OnRequest };
    let (prepared, stored) = rayon::join(
        || {
            loaded.prepare_with(
                options,
                own_handoff.as_ref(),
                Project::inspect(transcript).as_ref(),
                drawing,
            )
        },
        || writer.put_source(&transcript.turns, &transcript.attachments),
    );
    let mut prepared = prepared?;
    stored?;
    writer.put_subagents(&loaded.subagents)?;
    let frames = prepared.manifest.frames.par_iter_mut().zip(&prepared.pages).enumerate();
    frames.rev().with_max_len(1).try_for_each(|(index, (frame, page))| {
        if let Some(kept) = existing.and_then(|old| old.intact_frame(index, &frame.digest)) {
            frame.bytes = kept.bytes;
            return Ok(());
        }
        let png = page.png();
        frame.bytes = png.len() as u64;
        writer.put_frame(index, &png)
    })?;
    writer.put_handoff(&prepared.handoff)?;
    writer.put_manifest(&prepared.manifest, &prepared.wording)?;
    writer.commit()?;
    Ok(prepared.manifest)
}

/// `existing`, if it is this session's to replace.
fn own_bundle<'a>(existing: &'a Folder, loaded: &Loaded) -> Result<&'a Folder> {
    let (old, new) = (&existing.manifest.session, &loaded.transcript().session);
    let own = match (&old.id, &new.id) {
        (Some(old), Some(new)) if old == new => true,
        // With no ids, or in a session that opened with a bundle, the history itself is the proof.
        (None, None) => continues(&existing.turns()?, loaded.turns()),
        _ => loaded.earlier.is_some() && continues(&existing.turns()?, loaded.turns()),
    };
    if own {
        return Ok(existing);
    }
    let name = old.title.as_ref().or(old.id.as_ref()).map(|name| format!(" ({name})"));
    Err(Error::Bundle(format!(
        "{} is the bundle of another session{}; name another folder with -o, or remove this one",
        existing.path().display(),
        name.unwrap_or_default(),
    )))
}

/// Whether `new` holds all of `old`, whose last turn may have been unfinished.
fn continues(old: &[Turn], new: &[Turn]) -> bool {
    let Some((last, settled)) = old.split_last() else { return true };
    let same = |(old, new): (&Turn, &Turn)| old.role == new.role && old.text == new.text;
    // A file that was still being written may have ended inside a character.
    let begun = last.text.trim_end_matches(char::REPLACEMENT_CHARACTER);
    new.get(settled.len()).is_some_and(|turn| turn.text.starts_with(begun))
        && settled.iter().zip(new).all(same)
}
