//! What commands do to a bundle without rendering it.

use std::path::Path;

use super::folder::Folder;
use super::subagents::Subagents;
use super::writer::Writer;
use crate::error::Result;
use crate::handoff::Handoff;

/// Replaces the handoff of the bundle at `path` by what `change` makes of the bundle as it stands.
pub fn change_handoff(path: &Path, change: impl FnOnce(&Folder) -> Result<Handoff>) -> Result<()> {
    drop(Folder::open(path)?);
    let writer = Writer::claim(path)?;
    writer.put_handoff(&change(&Folder::locked(path, None)?)?)?;
    writer.commit()
}

/// Copies a bundle that is whole, with its subagents and without a person's other files.
pub fn copy(bundle: &Folder, to: &Path) -> Result<()> {
    let (whole, writer) = (bundle.load()?, Writer::claim(to)?);
    writer.put_subagents(&Subagents::of(bundle.path())?.without_lost(&mut Default::default()))?;
    writer.put_all(&whole)
}
