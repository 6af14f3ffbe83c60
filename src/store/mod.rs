//! Bundles on disk: reading one, changing one all or nothing, and loading a history back through
//! the bundles that it opened with.

mod commit;
mod folder;
mod gather;
mod join;
mod load;
pub(crate) mod names;
mod save;
mod source;
mod subagents;
mod writer;

use std::path::Path;

use crate::bundle::{Bundle, Manifest};
use crate::conversation::Options;
use crate::error::Result;
pub use folder::Folder;
pub(crate) use load::load_beside;
pub use load::{Input, Loaded, load};
pub use save::save;
pub use subagents::Subagent;
#[cfg(feature = "cli")]
pub use writer::change_handoff;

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
