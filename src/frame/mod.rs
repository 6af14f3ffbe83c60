//! A document in, PNG frames out.

mod profile;
mod size;

pub use profile::Profile;
pub use size::Size;
