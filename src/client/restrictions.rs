//! What a session's agent was allowed to do, and the nearest in another client that is no wider.
//!
//! Restrictions only take away: a session that had none, or whose file says nothing, gets its
//! client's defaults, so that no transcript can turn a sandbox or the prompts off.

use std::any::Any;

/// Restrictions in one client's own terms.
pub trait Restrictions: Any {
    fn reach(&self) -> Reach;

    /// Whether a fresh session, in the same client or not, can hide all the files that these hide.
    fn can_be_kept(&self, _in_same_client: bool) -> bool {
        true
    }
}

/// What an agent can do without its user's consent: the scale on which clients are compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// It reads and plans.
    Plan,
    /// It reads.
    Read,
    /// It reads, and asks before each change.
    Ask,
    /// It edits the project's files, and runs no command unasked.
    Edit,
    /// It edits and runs commands, inside a sandbox or past a check.
    Guarded,
    /// Anything.
    All,
}
