//! The stages, joined: [`load`] a history, [`prepare`] everything but the pixels, then draw.
//!
//! Files and git are touched by `load` and [`render_into`] alone.

mod draft;
mod join;
mod load;
mod save;
mod subagents;

use std::path::Path;

use crate::bundle::{Bundle, Manifest};
use crate::error::Result;
use crate::options::Options;
pub use draft::{Draft, prepare};
pub use load::{Input, Loaded, load};
pub use save::save;

/// Renders a transcript in memory. Nothing is written and git is not asked.
pub fn render(input: Input, options: &Options) -> Result<Bundle> {
    let Loaded { transcript, earlier, .. } = load(input, options.format)?;
    Ok(prepare(&transcript, options, earlier.as_ref(), None)?.draw(transcript, None))
}

/// Renders a transcript into the folder `bundle`, all or nothing.
///
/// The folder must be missing, empty, or this session's own bundle. In that case a person's edits to
/// the handoff are kept, and only frames that changed are drawn.
pub fn render_into(input: Input, bundle: impl AsRef<Path>, options: &Options) -> Result<Manifest> {
    let bundle = bundle.as_ref();
    save(&load::load_beside(input, options.format, Some(bundle))?, bundle, options)
}
