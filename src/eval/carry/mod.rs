//! The paired test of carrying on: one session, one set of items, and a reader for each way of
//! carrying that session forward.
//!
//! Models write the [`Items`], a summary and a draft of the handoff. Code checks the items against
//! the source, builds each [`CarryArm`], counts the lookups and scores the answers.

mod arm;
mod folder;
mod items;
mod score;

pub use arm::{CarryArm, Materials};
pub use folder::{CarryFolder, SECOND_PASS};
pub use items::Items;
pub use score::{CarryMiss, CarryRow, CarryScore};

/// What each writer is told, after it has read the whole session, by the option that takes its work.
pub const WRITERS: [(&str, &str); 3] = [
    ("items", include_str!("items.md")),
    ("summary", include_str!("summary.md")),
    ("draft", crate::handoff::INSTRUCTIONS),
];
