//! Bytes in, a [`Transcript`] out. Every quirk of a client's format ends here.

mod turn;

use serde::{Deserialize, Serialize};

use crate::loss::Losses;
pub use turn::{Role, Tool, Turn, TurnNo, numbered};

/// How the message that carries a bundle begins. Readers make that message one [`Role::Summary`]
/// turn without its frames, so that it is never taken for the user's words.
pub const BUNDLE_OPENING: &str = "[snap: record of an earlier session]";
/// The last line of that message. Whatever follows it is the user's again.
pub const BUNDLE_CLOSING: &str = "[snap: end of record]";

/// The kinds of transcript that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// A Claude Code session file.
    ClaudeCode,
    /// Plain text.
    Text,
}

/// A conversation's live history, oldest turn first, back through its compactions.
#[derive(Clone, Debug, PartialEq)]
pub struct Transcript {
    /// What it was read from.
    pub format: Format,
    /// What the file says about the session.
    pub session: Session,
    /// Turn `n` is at index `n - 1`.
    pub turns: Vec<Turn>,
    /// The index of the first turn that the client would still send: 0 unless it has compacted.
    pub context_start: usize,
    /// The provider's own token counts, one for each request that has them.
    pub usage: Vec<Usage>,
    /// Images that the user attached.
    pub attachments: Vec<Attachment>,
    /// What was skipped or replaced so far.
    pub losses: Losses,
}

/// What a transcript says about its session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    /// The client's id. It stays the same as the file grows, and a subagent's differs from its parent's.
    pub id: Option<String>,
    /// The title in the client's session list.
    pub title: Option<String>,
    /// The model of the last reply.
    pub model: Option<String>,
    /// The first working directory.
    pub cwd: Option<String>,
    /// The time of the first record, in RFC 3339.
    pub started: Option<String>,
    /// The time of the last record, in RFC 3339.
    pub updated: Option<String>,
}

/// The billed size of one request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Usage {
    /// How many turns came before the reply.
    pub turns_before: usize,
    /// The whole prompt, cached parts included.
    pub prompt_tokens: u64,
    /// The reply, reasoning included.
    pub output_tokens: u64,
    /// Whether the reply held reasoning, which is billed but is not in the turns.
    pub reasoned: bool,
}

/// An image that the user attached. Its turn's text names it as `attachments/<file>`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Attachment {
    /// A file name made from the content, such as `3fa9c2d1.png`.
    pub file: String,
    /// The decoded image.
    pub bytes: Vec<u8>,
}
