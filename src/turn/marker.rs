//! How `snap`'s own text is known wherever it comes back in a conversation.

use super::{Role, Turn};

/// How every line of ours that gives a message its structure begins.
pub const MARKER: &str = "[snap:";
/// How the message that carries a bundle begins. Readers make that message one [`Role::Summary`]
/// turn without its frames, so that it is never taken for the user's words.
pub const BUNDLE_OPENING: &str = "[snap: record of an earlier session]";
/// The last line of that message. Whatever follows it is the user's again.
pub const BUNDLE_CLOSING: &str = "[snap: end of record]";
/// The line of that message under which the handoff stands.
const HANDOFF_OPENING: &str = "[snap: handoff]";
/// What every writer is told, whichever way its draft comes in.
pub const INSTRUCTIONS: &str = include_str!("instructions.md");

/// Whether `snap` wrote a block that a client gives to the user.
pub(crate) fn is_snaps(text: &str) -> bool {
    text.starts_with(MARKER) || is_instructions(text)
}

/// A client, or the eye test, can put words before them.
fn is_instructions(text: &str) -> bool {
    text.trim_end().ends_with(INSTRUCTIONS.trim_end())
}

impl Turn {
    /// Whether this is `snap`'s own request for a draft, or the user's command that led to it.
    pub(crate) fn asks_for_draft(&self) -> bool {
        let command = || self.text.strip_prefix(['/', '$'])?.split([' ', '\n', ':']).next();
        let is_users = self.role.is_users();
        is_users && command() == Some("snap")
            || (is_users || self.role == Role::Context) && is_instructions(&self.text)
    }

    /// Of the message that carried a bundle, the handoff in it.
    pub(crate) fn carried_handoff(&self) -> Option<String> {
        let lines: Vec<&str> = self.text.strip_prefix(BUNDLE_OPENING)?.lines().collect();
        let opening = lines.iter().rposition(|line| *line == HANDOFF_OPENING);
        let rest = &lines[opening.map_or(lines.len(), |at| at + 1)..];
        Some(rest.split(|line| line.starts_with(MARKER)).next()?.join("\n"))
    }

    /// Whether this is the message that carried a bundle.
    pub(crate) fn carries_bundle(&self) -> bool {
        self.role == Role::Summary && self.text.starts_with(BUNDLE_OPENING)
    }
}
