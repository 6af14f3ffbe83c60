//! Context compaction for coding agents: the whole history as dense PNG frames, a short handoff
//! whose verdicts carry evidence, and the exact source to look things up in.
//!
//! ```
//! use snapctx::{Api, Input, Lookup, Options, lookup::Search};
//!
//! let bundle = snapctx::render(Input::Path("fixtures/sample.jsonl".as_ref()), &Options::default())?;
//! assert!(bundle.manifest.tokens.message() < bundle.manifest.tokens.as_text / 5);
//! assert!(bundle.handoff.markdown.contains("RULED OUT: clock skew"));
//!
//! // The one user message to send, and what answers the model's lookups.
//! let message = bundle.message(&Lookup::Tool("search".into())).to_api(Api::Anthropic);
//! let search = Search { pattern: "dlv_5e0c".into(), ..Search::default() };
//! assert_eq!(search.run(&bundle.turns)?.last().map(|line| line.turn), Some(105));
//! # Ok::<(), snapctx::Error>(())
//! ```
//!
//! [`render_into`] writes a bundle to disk, [`compact::Compactor`] rewrites API requests in memory,
//! and [`cost::compare`] says whether either pays.

#![forbid(unsafe_code)]

pub mod compact;
pub mod cost;
pub mod lookup;

#[doc(inline)]
pub use {
    bundle::{Bundle, Context, Folder, Frame, History, Manifest, Source, Tokens},
    error::{Error, Result},
    frame::{Profile, Size},
    handoff::{Handoff, Wishes},
    loss::{Loss, LossKind, Losses},
    message::{Api, Lookup, Message, Part},
    options::{Images, Options},
    pipeline::{Input, Loaded, load, render, render_into},
    plan::Cut,
    settings::Settings,
    transcript::{Attachment, Format, Role, Session, Turn, TurnNo},
};

// The stages are open to the tests and benches, and change freely.
#[doc(hidden)]
pub mod bundle;
#[doc(hidden)]
pub mod clean;
#[doc(hidden)]
pub mod document;
#[doc(hidden)]
pub mod frame;
#[doc(hidden)]
pub mod handoff;
#[doc(hidden)]
pub mod message;
#[doc(hidden)]
pub mod model;
#[doc(hidden)]
pub mod pipeline;
#[doc(hidden)]
pub mod plan;
#[doc(hidden)]
pub mod settings;
#[doc(hidden)]
pub mod transcript;

mod error;
mod loss;
mod options;
mod slice;
mod stored;

#[cfg(feature = "cli")]
mod campaign;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod client;
#[cfg(feature = "cli")]
mod eval;
#[cfg(feature = "cli")]
mod files;
#[cfg(feature = "cli")]
mod mcp;
#[cfg(feature = "cli")]
mod numbers;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod writer;
