//! Context compaction for coding agents.

pub mod bundle;
pub mod clean;
pub mod compact;
pub mod cost;
pub mod document;
mod error;
pub mod frame;
pub mod handoff;
pub mod lookup;
mod loss;
pub mod message;
pub mod model;
mod options;
pub mod pipeline;
pub mod plan;
pub mod settings;
mod slice;
pub mod transcript;

#[cfg(feature = "cli")]
pub mod campaign;
#[cfg(feature = "cli")]
pub mod cli;
#[cfg(feature = "cli")]
pub mod client;
#[cfg(feature = "cli")]
pub mod eval;
#[cfg(feature = "cli")]
mod files;
#[cfg(feature = "cli")]
pub mod mcp;
#[cfg(feature = "cli")]
pub mod report;

pub use error::{Error, Result};
pub use loss::{Loss, LossKind, Losses};
pub use options::{Images, Options};
