//! What proxied sessions were billed, beside an estimate of the other way of sending them.

mod log;
mod tally;
mod totals;

pub use log::{Effect, Exchange, MAX_MODEL_CHARS, RunLog, prune};
pub use tally::Tally;

/// Names the run that a process belongs to.
pub const RUN_VARIABLE: &str = "SNAP_RUN";
