//! What an API has to say about itself for requests to be written and rewritten in it.

use std::borrow::Cow;

use serde_json::{Value, json};

use crate::transcript::json::{Json, Object};

/// What Anthropic and OpenAI call a cache mark.
pub(crate) const MARK_KEYS: [&str; 2] = ["cache_control", "prompt_cache_breakpoint"];

/// Closes a tool loop of Claude's, for which anything but a tool's result starts a new user turn.
pub(super) const CLOSER: &str = "[snap: go on]";

/// What an entry of a request's history is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum EntryKind {
    /// The model wrote it.
    Reply,
    /// The user's words, or the results of calls.
    Input,
    /// It would lose its force in a frame.
    Instruction,
    /// The provider's own, or not understood.
    Sealed,
}

/// What an API's rules say of an entry.
#[derive(Clone, Copy)]
pub(crate) struct EntryRules {
    pub kind: EntryKind,
    /// The exchange that holds it has to be sent for as long as the conversation lasts.
    pub stays: bool,
    /// Nothing up to and with it may change.
    pub is_floor: bool,
    /// It stands for history that the provider holds.
    pub is_reference: bool,
    /// It opens with thinking that a tool loop needs.
    pub thinks: bool,
}

impl EntryRules {
    pub fn of(kind: EntryKind) -> Self {
        Self { kind, stays: false, is_floor: false, is_reference: false, thinks: false }
    }

    /// For an entry that is known by its role alone.
    pub(super) fn by_role(entry: &Object) -> Self {
        Self::of(match entry.word("role") {
            "assistant" | "model" => EntryKind::Reply,
            "system" | "developer" => EntryKind::Instruction,
            _ => EntryKind::Input,
        })
    }
}

/// Entries that follow a cut, and are older than it.
pub(crate) struct Stretch {
    /// Whether their thinking was bound to the history before the cut.
    pub is_unbound: bool,
    /// Whether they go on with a tool loop that has thought.
    pub loop_thinks: bool,
    /// The index from which any of them may have been the end of a request.
    pub sent_from: usize,
}

pub(crate) trait Dialect: Sync {
    /// The field of a request that holds the history.
    fn history_key(&self) -> &'static str {
        "messages"
    }

    /// The field of a message that holds its parts.
    fn parts_key(&self) -> &'static str {
        "content"
    }

    /// The model to assume where the address names it and the body does not.
    fn family(&self) -> Option<&'static str> {
        None
    }

    /// A message of the user's with these parts.
    fn user(&self, parts: Vec<Value>) -> Value {
        with(json!({"role": "user"}), self.parts_key(), parts)
    }

    fn text(&self, text: &str) -> Value {
        json!({"type": "text", "text": text})
    }

    /// A PNG, to be read at this level of detail.
    fn frame(&self, png: &[u8], detail: &str) -> Value;

    /// Fits a frame to what the request's other fields, and its first entry, say about images.
    fn fit_frame(&self, _frame: &mut Value, _request: &Object, _first: &Object) {}

    /// An entry for a request's `tools`.
    fn tool(&self, name: &str, description: &str, schema: Value) -> Value;

    fn rules(&self, entry: &Object) -> EntryRules;

    /// Whether the provider holds a part of this request's history.
    fn is_partial(&self, _request: &Object) -> bool {
        false
    }

    /// Whether the provider refuses thinking whose history has changed, for a model that binds it.
    fn checks_thinking(&self, _request: &Object) -> bool {
        false
    }

    /// Makes entries valid after a cut, and says how many blocks of thinking went.
    fn mend(&self, _entries: &mut Vec<Cow<str>>, _stretch: Stretch) -> u64 {
        0
    }

    /// Of the entries that outlast a cut, takes out those that have to go before the record.
    fn settings_of(&self, _standing: &mut Vec<Cow<str>>) -> Option<Value> {
        None
    }

    /// Whether gateways pass Anthropic's cache marks on through this API.
    fn relays_marks(&self) -> bool {
        false
    }

    /// The key and the value of a cache mark, and how many the request has room for. `is_long` says
    /// that a later mark lasts an hour, and `is_explicit` that the model takes OpenAI's.
    fn cache_mark(
        &self,
        _is_long: bool,
        is_explicit: bool,
    ) -> Option<(&'static str, Value, usize)> {
        is_explicit.then(|| (MARK_KEYS[1], json!({"mode": "explicit"}), 3))
    }

    /// Whether a part of a user's message is an image or a file that no frame can stand for.
    fn is_attachment(&self, part: &Object) -> bool;

    /// The outputs of tools in an entry, in order. There are none if an output cannot hold an image.
    fn outputs<'a>(&self, _entry: Json<'a>) -> Vec<Json<'a>> {
        Vec::new()
    }

    /// What takes the place of such an output, with this text and these frames.
    fn output(&self, _old: Json, text: &str, frames: Vec<Value>) -> String {
        Value::from_iter([self.text(text)].into_iter().chain(frames)).to_string()
    }

    /// The last input of a request, and a note of ours to the model.
    fn noted<'a>(&self, input: Cow<'a, str>, note: &str) -> Vec<Cow<'a, str>> {
        vec![input, self.user(vec![self.text(note)]).to_string().into()]
    }
}

/// `object` with one more field. Unlike `json!`, this does not copy a frame's half megabyte.
pub(super) fn with(mut object: Value, key: &str, value: impl Into<Value>) -> Value {
    object[key] = value.into();
    object
}

/// `json` with other text in place of `old`, which lies inside it.
pub(super) fn spliced(json: &str, old: Json, new: &str) -> String {
    let (before, rest) = json.split_at(old.offset_in(json));
    [before, new, &rest[old.raw().len()..]].concat()
}
