//! Bytes in, a [`Transcript`] out. Every quirk of a client's format ends here.
//!
//! A reader in `formats` turns each record into `events`, and `history` joins those of the live
//! branch into turns. What can be read is read, what is skipped is counted, and only input of which
//! nothing is understood is an error.

pub(crate) mod arguments;
pub(crate) mod attachment;
pub(crate) mod branch;
pub(crate) mod content;
pub(crate) mod events;
pub(crate) mod history;
pub(crate) mod json;
pub(crate) mod outcome;
pub(crate) mod prompt;
pub(crate) mod records;

use serde::{Deserialize, Serialize};

use crate::error::Error;
use crate::turn::Losses;
use crate::turn::{Action, BUNDLE_CLOSING, BUNDLE_OPENING, Role, Turn, TurnNo};

/// The largest transcript that is read.
pub const MAX_BYTES: u64 = 1 << 30;
/// How deep a call's arguments or a result's content may be nested.
pub(crate) const MAX_NESTING: usize = 64;

/// The kinds of transcript that can be read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Format {
    /// A Claude Code session file.
    ClaudeCode,
    /// Claude Code's `stream-json` output.
    ClaudeStream,
    /// A Codex CLI rollout.
    Codex,
    /// A pi or oh-my-pi session.
    Pi,
    /// A Gemini CLI chat.
    Gemini,
    /// A Qwen Code session.
    Qwen,
    /// A GitHub Copilot CLI event log.
    CopilotCli,
    /// A Cursor agent transcript.
    Cursor,
    /// A Cline or Roo Code task.
    Cline,
    /// SpecStory's Markdown.
    Specstory,
    /// An OpenCode export.
    Opencode,
    /// Aider's chat history.
    Aider,
    /// An ATIF trajectory.
    Atif,
    /// A SWE-agent trajectory.
    SweAgent,
    /// A mini-swe-agent trajectory.
    MiniSweAgent,
    /// An OpenHands event list.
    Openhands,
    /// An Anthropic Messages request, or its messages.
    Anthropic,
    /// An OpenAI Chat request or stored completion, or its messages.
    OpenaiChat,
    /// An OpenAI Responses request, or its items.
    OpenaiResponses,
    /// A Gemini API request, or its contents.
    GeminiApi,
    /// Plain text.
    Text,
}

impl Format {
    /// The format as `--format` and the manifest spell it.
    pub fn name(self) -> &'static str {
        match self {
            Self::ClaudeCode => "claude-code",
            Self::ClaudeStream => "claude-stream",
            Self::Codex => "codex",
            Self::Pi => "pi",
            Self::Gemini => "gemini",
            Self::Qwen => "qwen",
            Self::CopilotCli => "copilot-cli",
            Self::Cursor => "cursor",
            Self::Cline => "cline",
            Self::Specstory => "specstory",
            Self::Opencode => "opencode",
            Self::Aider => "aider",
            Self::Atif => "atif",
            Self::SweAgent => "swe-agent",
            Self::MiniSweAgent => "mini-swe-agent",
            Self::Openhands => "openhands",
            Self::Anthropic => "anthropic",
            Self::OpenaiChat => "openai-chat",
            Self::OpenaiResponses => "openai-responses",
            Self::GeminiApi => "gemini-api",
            Self::Text => "text",
        }
    }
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
    /// The tokens of the bundle's message that it sends in place of the turns before that one, if it does.
    pub opening_tokens: Option<u64>,
    /// The provider's own token counts, one for each request that has them.
    pub usage: Vec<Usage>,
    /// Images that the user attached.
    pub attachments: Vec<Attachment>,
    /// What was skipped or replaced so far.
    pub losses: Losses,
}

impl Transcript {
    /// A transcript that has nothing but these turns.
    pub fn new(format: Format, turns: Vec<Turn>) -> Self {
        let (session, usage, attachments, losses) = Default::default();
        Self {
            format,
            session,
            turns,
            context_start: 0,
            opening_tokens: None,
            usage,
            attachments,
            losses,
        }
    }

    /// A path relative to the session's folder, if it lies there.
    pub(crate) fn relative<'a>(&self, path: &'a str) -> &'a str {
        let folder = self.session.cwd.as_deref().map(|cwd| cwd.trim_end_matches(['/', '\\']));
        let inside = folder.and_then(|folder| path.strip_prefix(folder)?.strip_prefix(['/', '\\']));
        inside.unwrap_or(path).trim_start_matches("./")
    }

    /// The files that successful edit calls named, as they spelled them, in order of first use.
    pub fn files_changed(&self) -> Vec<&str> {
        let mut seen = foldhash::HashSet::default();
        let paths = self.turns.iter().flat_map(Turn::changed).map(String::as_str);
        paths.filter(|&path| seen.insert(path)).collect()
    }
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
    /// The id under which the client last started a model. Replies leave out a `[1m]` or a region.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub selected_model: Option<String>,
    /// The context that the client gives that model, in tokens, where it says so.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub window: Option<u64>,
    /// The cloud that gave the last reply, where that reply's id shows one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub route: Option<String>,
    /// The first working directory.
    pub cwd: Option<String>,
    /// The time of the first record, in RFC 3339.
    pub started: Option<String>,
    /// The time of the last record, in RFC 3339.
    pub updated: Option<String>,
    /// Short hashes of its long random secrets, by which a session that joins it knows them.
    #[serde(skip_serializing_if = "std::collections::BTreeSet::is_empty")]
    pub secret_tags: std::collections::BTreeSet<String>,
}

/// The billed size of one request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Usage {
    /// How many turns came before the reply.
    pub turns_before: usize,
    /// The whole prompt, cached parts included.
    pub prompt_tokens: u64,
    /// The reply, reasoning included; 0 where the file does not say.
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

pub(crate) fn too_large() -> Error {
    Error::Input(format!("the transcript is larger than the limit of {} GiB", MAX_BYTES >> 30))
}

pub(crate) fn too_deep() -> Error {
    Error::Input(format!("the JSON is nested deeper than the limit of {MAX_NESTING} levels"))
}
