//! A render into memory or onto disk, and a bundle in memory onto disk.

use std::path::Path;

use super::load::{Input, Loaded, load, load_beside};
use super::owner::ensure_own;
use super::subagents::Subagents;
use super::writer::Writer;
use crate::bundle::{Bundle, Frame, Manifest};
use crate::conversation::{Options, Prepared, draw_missing};
use crate::error::Result;
use crate::frame::Drawing;
use crate::handoff::Project;

/// Renders a transcript in memory. Nothing is written and git is not asked.
pub fn render(input: Input, options: &Options) -> Result<Bundle> {
    load(input, options.format)?.conversation.into_bundle(options)
}

/// Renders a transcript into the folder `bundle`, all or nothing.
///
/// The folder must be missing, empty, or this session's own bundle. In that case a person's edits to
/// the handoff are kept, and only frames that changed are drawn.
pub fn render_into(input: Input, bundle: impl AsRef<Path>, options: &Options) -> Result<Manifest> {
    let bundle = bundle.as_ref();
    save(&load_beside(input, options.format, Some(bundle))?, bundle, options)
}

/// Renders a loaded history into the folder `bundle`, as [`render_into`] does.
pub fn save(loaded: &Loaded, bundle: &Path, options: &Options) -> Result<Manifest> {
    let transcript = loaded.transcript();
    let writer = Writer::claim(bundle)?;
    let old = writer.existing.as_ref();
    let own_handoff = match old {
        Some(old) => ensure_own(old, loaded).and_then(|()| old.handoff())?,
        None => None,
    };

    let drawing = if old.is_none() { Drawing::Ahead } else { Drawing::OnRequest };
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
    let Prepared { mut manifest, pages, handoff, wording, .. } = prepared?;
    stored?;
    writer.put_subagents(&loaded.subagents)?;
    let kept = |index, frame: &Frame| old?.frame_bytes(index, frame);
    let put = |index, png: Vec<u8>| writer.put_frame(index, &png);
    draw_missing(&mut manifest.frames, &pages, None, kept, put)
        .into_iter()
        .collect::<Result<()>>()?;
    writer.finish(&manifest, &wording, &handoff)?;
    Ok(manifest)
}

impl Bundle {
    /// Writes it into the folder `path`, all or nothing. The folder must be missing, empty or a
    /// bundle, which is replaced whoever made it. Frames that are there are not written again, and
    /// subagents stay if the bundle there has this session's id.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let writer = Writer::claim(path.as_ref())?;
        let id = self.manifest.session.id.as_deref();
        if id.is_none() || writer.existing.as_ref().is_none_or(|old| old.session_id() != id) {
            writer.put_subagents(&Subagents::default())?;
        }
        writer.put_all(self)
    }
}
