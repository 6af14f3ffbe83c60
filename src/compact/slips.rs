//! A request in which the lookup tool has returned slips in; the same with their answers out.
//!
//! A framework calls a tool with no word of the conversation that it is for. So the tool returns a
//! slip that holds its arguments, and the slip is answered from the request that carries it. The
//! answer depends only on the history before the call: it is the same in every later request and in
//! every process, and never holds another conversation's text.

use std::ops::Range;
use std::sync::{Arc, Mutex};

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};
use foldhash::HashMap;
use serde_json::json;

use super::body::{self, List};
use super::entries::Entries;
use super::live::lock;
use super::setup::{CompactOptions, Setup};
use super::tool::{self, LOOKUP_TOOL};
use crate::api::{Api, EntryKind};
use crate::conversation::Conversation;

/// No JSON writer escapes any of a slip, so it is found however often it was encoded.
const OPENING: &str = "[snap: this lookup is answered when the request is sent: ";
/// About 20 MB of answers at most. Those that are forgotten are worked out again.
const MAX_ANSWERS: usize = 1024;

/// The inside of a JSON string; `None` for what only looks like a slip.
type SlipAnswer = Option<Arc<str>>;

/// Answers by the hash of the history up to the end of their slip.
#[derive(Default)]
pub(super) struct SlipAnswers(Mutex<HashMap<blake3::Hash, SlipAnswer>>);

pub(super) fn write(arguments: &str) -> String {
    format!("{OPENING}{}]", BASE64_URL_SAFE_NO_PAD.encode(arguments))
}

impl SlipAnswers {
    /// `None` if the body has no slips, or is no request.
    pub fn fill(&self, body: &str, api: Api, options: &CompactOptions) -> Option<String> {
        let mut from = body::first_entries(body).next()?.offset_in(body);
        let (mut hasher, mut reading) = (blake3::Hasher::new(), None);
        let (mut filled, mut copied) = (String::new(), 0);
        for (place, arguments) in slips_in(body, from) {
            let key = hasher.update(&body.as_bytes()[from..place.end]).finalize();
            from = place.end;
            let known = lock(&self.0).get(&key).cloned();
            let answer = known.unwrap_or_else(|| {
                let reading = reading.get_or_insert_with(|| SlipReader::new(body, api, options));
                let answer = reading.as_mut().and_then(|it| it.answer(place.start, &arguments));
                let mut all = lock(&self.0);
                if all.len() == MAX_ANSWERS {
                    all.clear();
                }
                all.insert(key, answer.clone());
                answer
            });
            if let Some(answer) = answer {
                filled.extend([&body[copied..place.start], &answer]);
                copied = place.end;
            }
        }
        (copied > 0).then(|| filled + &body[copied..])
    }
}

/// The place and the arguments of each slip from this byte on.
fn slips_in(body: &str, from: usize) -> impl Iterator<Item = (Range<usize>, String)> {
    memchr::memmem::find_iter(&body.as_bytes()[from..], OPENING).filter_map(move |at| {
        let (start, rest) = (from + at, &body[from + at + OPENING.len()..]);
        let (code, _) = rest.split_at(rest.find([']', '[', '"'])?);
        let arguments = String::from_utf8(BASE64_URL_SAFE_NO_PAD.decode(code).ok()?).ok()?;
        let end = start + OPENING.len() + code.len() + 1;
        body[..end].ends_with(']').then_some((start..end, arguments))
    })
}

/// Reads a history once, as far as each slip in turn needs.
struct SlipReader {
    api: Api,
    list: List,
    entries: Entries,
    /// Where each entry ends in the body.
    ends: Vec<usize>,
    /// Whether the provider holds a part of the history, perhaps with the call.
    is_held: bool,
    conversation: Conversation,
    fed: usize,
}

impl SlipReader {
    fn new(body: &str, api: Api, options: &CompactOptions) -> Option<Self> {
        let (mut list, mut entries) = (List::default(), Entries::default());
        let (envelope, _) = list.read(body).ok()??;
        let setup = Setup::new(body, &envelope, Some(api), options).ok()?;
        entries.follow(&list, 0, api, &setup.reader, false).ok()?;
        let ends = body::first_entries(body).map(|it| it.offset_in(body) + it.raw().len());
        let (ends, conversation) = (ends.collect(), Conversation::default());
        let is_held = setup.is_partial || entries.all.iter().any(|it| it.rules.is_reference);
        Some(Self { api, list, entries, ends, is_held, conversation, fed: 0 })
    }

    /// A slip counts only among the inputs that follow a reply which calls the tool.
    fn answer(&mut self, byte: usize, arguments: &str) -> SlipAnswer {
        let (all, at) = (&self.entries.all, self.ends.partition_point(|&end| end <= byte));
        let last = |kind, end| all[..end].iter().rposition(|it| it.rules.kind == kind);
        (all.get(at)?.rules.kind == EntryKind::Input).then_some(())?;
        if self.is_held {
            return Some(
                "The provider holds the earlier turns, so they cannot be looked up.".into(),
            );
        }
        let reply = last(EntryKind::Input, last(EntryKind::Reply, at)?).map_or(0, |it| it + 1);
        let (calls, _) = self.entries.read(&self.list, reply..at, self.api).ok()?;
        // Some frameworks put a prefix before a tool's name.
        let mut names = calls.turns.iter().map(|turn| turn.tool_name());
        names.any(|name| name.ends_with(LOOKUP_TOOL)).then_some(())?;
        if self.fed < reply {
            let (before, _) = self.entries.read(&self.list, self.fed..reply, self.api).ok()?;
            self.conversation.append(before);
            self.fed = reply;
        }
        let text = tool::answer(arguments, self.conversation.turns());
        let quoted = json!(text.unwrap_or_else(|error| format!("error: {error}"))).to_string();
        Some(quoted[1..quoted.len() - 1].into())
    }
}
