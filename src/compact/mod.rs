//! A request with the original history in; one that is ready to send, with old turns as frames, out.
//!
//! Where the history is cut depends on the request alone, and what a cut draws depends only on the
//! messages up to it. So between cuts each request starts with the bytes of the one before.

mod assemble;
mod body;
mod compactor;
mod cutter;
mod entries;
mod figures;
mod identity;
mod interceptor;
mod lean;
pub(crate) mod live;
mod record;
mod schedule;
mod setup;
mod slips;
pub(crate) mod switchboard;
mod tool;
mod totals;
mod working;

pub use body::MAX_REQUEST_BYTES;
#[cfg(feature = "cli")]
pub(crate) use body::check_size;
pub use compactor::Compactor;
pub use cutter::Saved;
pub use figures::{Compacted, Figures, Unchanged};
pub use interceptor::{Intercepted, Interceptor};
pub use setup::CompactOptions;
pub use switchboard::MAX_CONVERSATIONS;
pub use tool::LOOKUP_TOOL;
