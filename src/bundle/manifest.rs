//! `manifest.json`: what a bundle holds and what it lost. Its keys are public.

use serde::{Deserialize, Serialize};

use crate::fold::Cut;
use crate::model::{Images, Profile, Size};
use crate::transcript::{Format, Session, Transcript, Usage};
use crate::turn::{LossKind, Losses, Role, Turn, TurnNo};

/// The bundle format that this release writes, and the newest that it opens.
pub(crate) const VERSION: u32 = 2;

/// What a bundle holds.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Manifest {
    /// The version of the bundle format.
    pub version: u32,
    /// The model that it was rendered for, if one was named.
    pub model: Option<String>,
    /// The type that frames are set in.
    pub profile: Profile,
    /// The size of a full frame.
    pub frame_size: Size,
    /// The room that the model has in its client. The first release did not store it.
    #[serde(default)]
    pub reader: Option<ReaderRoom>,
    /// The options that were given. The first release did not store them.
    #[serde(default)]
    pub options: Option<GivenOptions>,
    /// What writers had added to the handoff by this render.
    #[serde(default)]
    pub writer: WriterProgress,
    /// How the message carries the history.
    pub history: History,
    /// The session that it came from.
    pub session: Session,
    /// The size of that session.
    pub source: Source,
    /// What that session's client would send next, which costs are measured against.
    #[serde(default)]
    pub context: Context,
    /// The frames, in order.
    pub frames: Vec<Frame>,
    /// What the history takes as text, and what the message takes.
    pub tokens: Tokens,
    /// The files that the transcript's own calls changed.
    pub files_changed: Vec<String>,
    /// What was skipped, cut or replaced.
    pub losses: Losses,
    /// The turns that the frames hold only in part, or not at all, to fit the budget.
    pub cuts: Vec<Cut>,
}

impl Manifest {
    /// Whether the message carries every turn in full.
    pub fn is_whole(&self) -> bool {
        self.cuts.is_empty()
            && self.history != History::Omitted
            && self.losses.count(LossKind::MissingHistory) == 0
    }
}

/// The room that a bundle was made to fit.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ReaderRoom {
    /// The context that the client gives the model, in tokens.
    pub window: u64,
    /// The route whose limits the frames keep to.
    pub route: String,
    /// The most that the whole message could take.
    pub budget_tokens: u64,
}

/// The [`Options`](crate::Options) that shaped a bundle, other than those that its handoff keeps.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct GivenOptions {
    /// The profile, if one was asked for.
    pub profile: Option<Profile>,
    /// The size of a full frame, if one was asked for.
    pub frame: Option<Size>,
    /// When the history was to be drawn.
    pub images: Images,
    /// How many tokens of the last turns were to go as text as well.
    pub tail_tokens: u64,
    /// The budget, if one was asked for.
    pub budget_tokens: Option<u64>,
    /// What the next session is for, with secrets redacted.
    pub focus: Option<String>,
}

/// How far writers have come with a session.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct WriterProgress {
    /// The last turn that a writer saw, if one has seen the session.
    pub seen: Option<TurnNo>,
    /// Each refused line of the latest draft, with its reason.
    pub refused: Vec<String>,
}

/// How a message carries the history.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum History {
    /// Drawn in frames.
    Frames,
    /// Whole, as text, since that takes fewer tokens.
    Text,
    /// Not at all: the handoff stands alone, and the source can be looked up.
    Omitted,
}

/// The size of a transcript.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// What it was read from.
    pub format: Format,
    /// Messages, replies, tool calls and tool results.
    pub turns: usize,
    /// Messages of prose from the user.
    pub user_turns: usize,
    /// Calls made, answered or not.
    pub tool_calls: usize,
    /// The characters of all turns, before any folding.
    pub chars: usize,
}

impl Source {
    pub(crate) fn empty(format: Format) -> Self {
        Self { format, turns: 0, user_turns: 0, tool_calls: 0, chars: 0 }
    }

    pub(crate) fn add(&mut self, turns: &[Turn]) {
        let count = |role| turns.iter().filter(|turn| turn.role == role).count();
        self.turns += turns.len();
        self.user_turns += count(Role::User);
        self.tool_calls += count(Role::Call);
        self.chars += turns.iter().map(|turn| turn.text.chars().count()).sum::<usize>();
    }
}

/// What a transcript shows of its client's context.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Context {
    /// How many turns the client has compacted away.
    pub compacted_turns: usize,
    /// The tokens of the bundle's message that stands for those turns, if the session opened with one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub opening_tokens: Option<u64>,
    /// The provider's counts for the first and the last request, where the transcript has them.
    pub usage: Vec<Usage>,
}

impl Context {
    pub(crate) fn of(transcript: &Transcript) -> Self {
        let usage = match transcript.usage[..] {
            [first, .., last] => vec![first, last],
            _ => transcript.usage.clone(),
        };
        let opening_tokens = transcript.opening_tokens;
        Self { compacted_turns: transcript.context_start, opening_tokens, usage }
    }
}

/// One frame.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// Its name in the bundle.
    pub file: String,
    /// In pixels.
    pub width: u32,
    /// In pixels; the last frame is only as tall as its text.
    pub height: u32,
    /// What the model bills for it.
    pub tokens: u64,
    /// The characters that it draws.
    pub chars: usize,
    /// The first and last turn that it holds.
    pub turns: [TurnNo; 2],
    /// Equal for frames with equal pixels, so that a later render can keep the file.
    pub digest: String,
    /// The size of the file.
    pub bytes: u64,
}

impl Frame {
    pub(crate) fn file_name(index: usize) -> String {
        format!("frame-{:03}.png", index + 1)
    }
}

/// Token counts. Those of text are estimates; those of frames follow the provider's rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tokens {
    /// The whole history, were it sent as text.
    pub as_text: u64,
    /// The message's frames.
    pub frames: u64,
    /// The message's text.
    pub text: u64,
}

impl Tokens {
    /// The whole message.
    pub fn message(&self) -> u64 {
        self.frames.saturating_add(self.text)
    }
}
