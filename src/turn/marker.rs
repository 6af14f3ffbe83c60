//! How `snap`'s own text is known wherever it comes back in a conversation.

use super::{Role, Turn};

/// How every line of ours that gives a message its structure begins.
pub const MARKER: &str = "[snap:";
/// How the message that carries a bundle begins. Readers make that message one [`Role::Summary`]
/// turn without its frames, so that it is never taken for the user's words.
pub const BUNDLE_OPENING: &str = "[snap: record of an earlier session]";
/// The last line of that message. Whatever follows it is the user's again.
pub const BUNDLE_CLOSING: &str = "[snap: end of record]";

impl Turn {
    /// Whether this is the message that carried a bundle.
    pub(crate) fn carries_bundle(&self) -> bool {
        self.role == Role::Summary && self.text.starts_with(BUNDLE_OPENING)
    }
}
