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
#![cfg_attr(not(feature = "internals"), warn(unnameable_types))]
// The stages hold some things that only the command uses. A build with the command finds dead code.
#![cfg_attr(not(feature = "cli"), allow(dead_code, unused_imports))]

pub mod compact;
pub mod cost;
pub mod lookup;
#[doc(hidden)]
pub mod message;

pub use api::Api;
pub use bundle::{
    Bundle, Context, Frame, GivenOptions, History, Manifest, ReaderRoom, Source, Tokens, Turns,
    WriterProgress,
};
pub use conversation::{Conversation, Options};
pub use error::{Error, Obstacle, Remedy, Result};
pub use fold::Cut;
pub use handoff::{
    Checked, Finding, Handoff, Problem, Reason, Refusal, Standing, Verdict, VerdictKind, Verified,
    Wishes,
};
pub use message::{Lookup, Message, Part};
pub use model::{Images, Profile, Size};
pub use settings::Settings;
pub use store::{Folder, Input, Loaded, Subagent, load, render, render_into};
pub use transcript::{Attachment, Format, Session, Usage};
pub use turn::{Action, Loss, LossKind, Losses, Role, Tool, Turn, TurnNo};

mod api;
mod bundle;
mod clean;
mod conversation;
mod encoded;
mod error;
mod fold;
mod formats;
mod frame;
mod git;
mod handoff;
mod model;
mod plan;
mod rename;
mod settings;
mod slice;
mod store;
mod stored;
mod transcript;
mod turn;

#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals;

#[cfg(feature = "cli")]
mod campaign;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
#[cfg(feature = "cli")]
mod client;
#[cfg(feature = "cli")]
mod doctor;
#[cfg(feature = "cli")]
mod eval;
#[cfg(feature = "cli")]
mod files;
#[cfg(feature = "cli")]
mod mcp;
#[cfg(feature = "cli")]
mod numbers;
#[cfg(feature = "cli")]
mod private_files;
#[cfg(feature = "cli")]
mod proxy;
#[cfg(feature = "cli")]
mod report;
#[cfg(feature = "cli")]
mod run;
#[cfg(feature = "cli")]
mod stats;
#[cfg(feature = "cli")]
mod writer;
