//! Coding clients: finding their sessions, opening a fresh one with a bundle, and living inside them.
//!
//! Each client's folder implements [`interface::CodingClient`], and `registry` lists them; nothing
//! else knows one from another. Their session files are internal formats, so `tests/e2e` holds all
//! of this against the real programs.

mod claude;
mod codex;
mod destination;
pub(crate) mod headless;
pub(crate) mod hook;
mod inherited;
pub(crate) mod install;
mod interface;
pub(crate) mod kept;
pub(crate) mod launch;
mod pi;
pub(crate) mod places;
mod process;
mod registry;
mod rescue;
mod restrictions;
pub(crate) mod resume;
mod saved;
pub(crate) mod scratch;
mod sessions;
mod threshold;
pub(crate) mod version;

pub(crate) use install::copy::lasting_path;
pub(crate) use places::data_folder;
pub use registry::Client;
pub(crate) use saved::once_written;
pub use sessions::{Found, current_session, session_by_id, sessions};
pub(crate) use threshold::marker;
