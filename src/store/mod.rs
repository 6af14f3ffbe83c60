//! Bundles on disk: reading one, changing one all or nothing, and loading a history back through
//! the bundles that it opened with.

#[cfg(feature = "cli")]
mod amend;
mod commit;
mod folder;
mod gather;
mod join;
mod load;
pub(crate) mod names;
mod owner;
mod parts;
mod plain;
mod remains;
mod roster;
mod save;
mod source;
mod subagents;
#[cfg(feature = "cli")]
mod threads;
mod writer;

#[cfg(feature = "cli")]
pub use self::{
    amend::change_handoff, amend::copy, load::load_beside, parts::is_bundle, save::save,
};
pub use folder::Folder;
pub use load::{Input, Loaded, load};
pub use roster::Subagent;
pub use save::{render, render_into};
