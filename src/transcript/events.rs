//! What a reader says about a record. Events need no knowledge of other records, so they can be
//! made in parallel; [`TurnLog`](super::history::TurnLog) puts them together.

use super::json::Json;
use super::{Attachment, BUNDLE_CLOSING, BUNDLE_OPENING, Role, Turn};
use crate::turn::{LossKind, Losses};

pub(crate) enum Event<'a> {
    /// A turn that needs no pairing.
    Turn(Turn),
    Call {
        id: &'a str,
        turn: Turn,
    },
    /// `failed` is `None` where the format has no flag and only the text can tell.
    Result {
        id: &'a str,
        text: String,
        failed: Option<bool>,
    },
    /// A call that a script made, with its result.
    Step {
        call: Turn,
        text: String,
        failed: bool,
    },
    /// The user typed the turn before, if this is its text, although it looked injected.
    Typed(String),
    /// The turn before is `snap`'s, but the client counts it among the user's prompts.
    Prompted,
    /// The reply before only wrote a recap, if this recap ends with it.
    Recapped(String),
    /// An image that the user attached.
    Image(Attachment),
    /// An attachment of which only a placeholder is kept.
    Placeholder,
    Reasoning,
    /// The bill for the reply that came before. Records of one reply share a non-empty `reply` id.
    Usage {
        reply: &'a str,
        prompt_tokens: u64,
        output_tokens: u64,
    },
    /// The client's context starts again here.
    Compaction,
    /// The user took back this many prompts, with all that followed them.
    RollBack(u64),
}

impl Event<'_> {
    /// Whether this is a prompt or a command, as the client counts them.
    pub fn is_prompt(&self) -> bool {
        matches!(self, Self::Turn(Turn { role: Role::User | Role::Command, .. }) | Self::Prompted)
    }
}

/// The events of some records, with what those records say about the file as a whole.
#[derive(Default)]
pub(crate) struct Events<'a> {
    pub list: Vec<Event<'a>>,
    pub facts: Facts<'a>,
    pub losses: Losses,
    /// The input from the start of each damaged record.
    pub damaged: Vec<&'a str>,
    /// Whether arguments or content were nested past the limit.
    pub too_deep: bool,
}

/// What records say about the session.
#[derive(Default)]
pub(crate) struct Facts<'a> {
    pub id: Ends<'a>,
    /// A subagent's own id, in a file that also carries its parent's.
    pub agent: Ends<'a>,
    /// A title that the user chose.
    pub name: Ends<'a>,
    /// A title that the client made up.
    pub title: Ends<'a>,
    pub model: Ends<'a>,
    pub selected_model: Ends<'a>,
    /// The provider's id for a reply.
    pub reply: Ends<'a>,
    pub window: Ends<'a>,
    pub cwd: Ends<'a>,
    pub time: Ends<'a>,
}

/// The first and the last value that a fact had.
#[derive(Clone, Copy, Default)]
pub(crate) struct Ends<'a> {
    pub first: Json<'a>,
    pub last: Json<'a>,
}

impl<'a> Ends<'a> {
    pub fn note(&mut self, value: Json<'a>) {
        self.extend(Self { first: value, last: value });
    }

    fn extend(&mut self, later: Self) {
        *self = Self { first: self.first.or(later.first), last: later.last.or(self.last) };
    }
}

impl<'a> Facts<'a> {
    pub fn extend(&mut self, later: Facts<'a>) {
        self.id.extend(later.id);
        self.agent.extend(later.agent);
        self.name.extend(later.name);
        self.title.extend(later.title);
        self.model.extend(later.model);
        self.selected_model.extend(later.selected_model);
        self.reply.extend(later.reply);
        self.window.extend(later.window);
        self.cwd.extend(later.cwd);
        self.time.extend(later.time);
    }
}

impl<'a> Events<'a> {
    /// A string's text, or the JSON of any other value.
    pub fn text(&mut self, value: Json) -> String {
        if value.is_some() && !value.is_string() {
            return value.raw().to_owned();
        }
        let mut invalid = 0;
        let text = value.decode(&mut invalid).into_owned();
        self.losses.add(LossKind::InvalidText, invalid);
        text
    }

    /// Adds a turn, unless it is blank.
    pub fn say(&mut self, role: Role, text: impl Into<String>) {
        let text = text.into();
        if !text.trim_start().is_empty() {
            self.list.push(Event::Turn(Turn::new(role, text)));
        }
    }

    /// Runs `reader`, and says whether it added a prompt or a command of the user's.
    pub fn adds_prompt(&mut self, reader: impl FnOnce(&mut Self)) -> bool {
        let before = self.list.len();
        reader(self);
        self.list[before..].iter().any(Event::is_prompt)
    }

    pub fn result(&mut self, id: &'a str, text: String, failed: Option<bool>) {
        self.list.push(Event::Result { id, text, failed });
    }

    pub fn usage(&mut self, reply: &'a str, prompt_tokens: u64, output_tokens: u64) {
        if prompt_tokens > 0 {
            self.list.push(Event::Usage { reply, prompt_tokens, output_tokens });
        }
    }

    /// Counts a block of reasoning, if the field holds any.
    pub fn reasoning(&mut self, field: Json) {
        if !matches!(field.raw(), "" | "null" | "\"\"" | "[]") {
            self.list.push(Event::Reasoning);
        }
    }

    /// Adds a machine's recap. If it holds a bundle, that becomes a turn of its own.
    pub fn summary(&mut self, mut text: String) {
        if let Some(start) = text.find(BUNDLE_OPENING)
            && (start == 0 || text[..start].ends_with('\n'))
            && let Some(end) = bundle_end(&text).filter(|&end| end > start)
        {
            self.say(Role::Summary, &text[start..end]);
            text.replace_range(start..end, "");
            return self.say(Role::Context, text.trim());
        }
        self.say(Role::Summary, text);
    }

    /// Counts a record or block of a kind that the reader does not know.
    pub fn unknown(&mut self, kind: &str) {
        let is_name = (1..=64).contains(&kind.len());
        self.losses.add_named(LossKind::UnknownRecord, if is_name { kind } else { "(no type)" });
    }
}

/// Where the last line that closes a bundle ends.
pub(crate) fn bundle_end(text: &str) -> Option<usize> {
    let mut closings = text.rmatch_indices(BUNDLE_CLOSING);
    closings.find(|&(at, _)| text[..at].ends_with('\n')).map(|(at, line)| at + line.len())
}
