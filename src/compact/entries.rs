//! A history's entries in, what is known of each out: what it is, what it takes, and which earlier
//! one it names. Each is read once, and a history that goes back only forgets its end.

use std::ops::Range;

use foldhash::HashMap;

use super::body::List;
use super::totals::Sums;
use super::working::Touch;
use crate::api::{Api, EntryKind, EntryRules, MARK_KEYS};
use crate::error::{Error, Result};
use crate::formats;
use crate::model::Reader;
use crate::transcript::Transcript;
use crate::transcript::json::Json;
use crate::turn::{BUNDLE_OPENING, Role, Turn};

/// Under these keys lies what a tool was given or gave back, whose ids are not the API's.
const PAYLOADS: [&str; 5] = ["input", "arguments", "args", "output", "response"];
/// Codex's own notes on an entry. All entries of a turn have the same `turn_id` there, which ties nothing.
const CLIENT_NOTES: &str = "internal_chat_message_metadata_passthrough";
/// A history in another format shows that within so many tokens, which are too few for a cut to pay.
const OPENING_TOKENS: u64 = 4_000;
const MAX_DEPTH: usize = 8;
/// What an image is taken to cost, whatever its size.
const IMAGE_TOKENS: u64 = 1_600;

pub(super) struct HistoryEntry {
    pub rules: EntryRules,
    /// The earliest entry that it names; itself if it names none.
    pub names: usize,
    /// Whether it is a part of a tool loop that has thought.
    pub loop_thinks: bool,
    /// Whether no reader takes it. It then has no turns, and stays as it is.
    is_unreadable: bool,
    pub digest: [u8; 16],
    /// Up to and with it.
    pub totals: Sums,
    /// For each of its results, whether that is to be drawn as it arrives.
    pub lean: Vec<Option<Turn>>,
}

#[derive(Default)]
pub(super) struct Entries {
    pub all: Vec<HistoryEntry>,
    /// The first that a record may stand for.
    pub start: usize,
    /// The entries that have introduced each id. Some models use one id again and again.
    ids: HashMap<String, Vec<usize>>,
    pub touches: Vec<Touch>,
}

impl Entries {
    /// The sums over the entries before `place`.
    pub fn before(&self, place: usize) -> Sums {
        place.checked_sub(1).map_or_else(Sums::default, |last| self.all[last].totals)
    }

    /// Follows `list`, whose first `same` entries are known. It returns how many still hold.
    pub fn follow(
        &mut self,
        list: &List,
        same: usize,
        api: Api,
        reader: &Reader,
        is_lean: bool,
    ) -> Result<usize> {
        // A client moves its cache marks from one request to the next, which changes nothing else.
        let known = (same.min(self.all.len())..list.len().min(self.all.len()))
            .find(|&at| digest(list.entry(at)) != self.all[at].digest);
        let mut known = known.unwrap_or(list.len().min(self.all.len()));
        known = if known <= self.start { 0 } else { known };
        self.forget_from(known);
        let start = self.start;
        (known..list.len()).for_each(|at| self.add(list.entry(at), api));
        known = if self.start == start { known } else { 0 };
        self.touches.retain(|touch| touch.entry < known);
        self.measure(list, known, api, reader, is_lean).inspect_err(|_| *self = Self::default())?;
        Ok(known)
    }

    /// The turns of these entries, and where those of each start.
    pub fn read(
        &self,
        list: &List,
        range: Range<usize>,
        api: Api,
    ) -> Result<(Transcript, Vec<usize>)> {
        let is_read = |&at: &usize| {
            let HistoryEntry { rules, is_unreadable, .. } = &self.all[at];
            at >= self.start && rules.kind != EntryKind::Sealed && !is_unreadable
        };
        let entries: Vec<Json> = range.clone().filter(is_read).map(|at| list.entry(at)).collect();
        let (transcript, starts) = formats::read_messages(&entries, api.format())?;
        let (mut all, mut read) = (vec![0], 0);
        for at in range {
            read += usize::from(is_read(&at));
            all.push(starts[read]);
        }
        Ok((transcript, all))
    }

    /// Whether no entry from `from` to `end` names one that a cut at `place` takes away.
    pub fn may_cut_since(&self, place: usize, from: usize, end: usize) -> bool {
        self.all[from.max(place)..end.max(place)]
            .iter()
            .all(|entry| !(self.start..place).contains(&entry.names))
    }

    /// Whether a note may follow the exchanges from `place` to `end`. While a call names a tool of the
    /// provider's, its result has to stand alone.
    pub fn may_be_noted(&self, place: usize, end: usize) -> bool {
        self.all[place..end].iter().all(|it| it.names >= place && !it.rules.stays)
    }

    /// Whether a request was sent with the entries before `place`, as a reply starts there.
    pub fn opens_reply(&self, place: usize) -> bool {
        self.before(place + 1).requests > self.before(place).requests
    }

    /// The last entry before `place` that is a reply or an input.
    pub fn last_spoken(&self, place: usize) -> Option<usize> {
        let is_spoken =
            |entry: &HistoryEntry| matches!(entry.rules.kind, EntryKind::Reply | EntryKind::Input);
        self.all[..place].iter().rposition(is_spoken)
    }

    fn forget_from(&mut self, place: usize) {
        if place < self.all.len() {
            self.all.truncate(place);
            self.ids.values_mut().for_each(|entries| entries.retain(|&at| at < place));
            self.start = if place == 0 { 0 } else { self.start };
        }
    }

    fn add(&mut self, json: Json, api: Api) {
        let (at, entry) = (self.all.len(), json.object());
        let (mut rules, mut names) = (api.dialect().rules(&entry), at);
        let mut hasher = blake3::Hasher::new();
        walk(json, "", 0, &mut hasher, &mut |key, id| {
            let entries = self.ids.entry(id.to_owned()).or_default();
            match key == "id" && rules.kind != EntryKind::Input
                || key == "call_id" && rules.kind == EntryKind::Reply
            {
                false if !entries.is_empty() => names = names.min(entries[entries.len() - 1]),
                _ => entries.push(at),
            }
        });
        // What is not understood stays, and so does all that names it or that it names.
        let is_sealed = |entry: &EntryRules| entry.kind == EntryKind::Sealed;
        rules.stays |= names < at && (is_sealed(&rules) || is_sealed(&self.all[names].rules));
        let is_leading = at == self.start
            && (names < at
                || !matches!(rules.kind, EntryKind::Reply | EntryKind::Input)
                || is_bundle(entry.get(api.dialect().parts_key())));
        if is_leading || rules.is_floor {
            self.start = at + 1;
        }
        let (digest, totals) = (short(&hasher), Sums::default());
        self.all.push(HistoryEntry {
            rules,
            names,
            loop_thinks: false,
            is_unreadable: false,
            digest,
            totals,
            lean: Vec::new(),
        });
    }

    /// Marks the unreadable entries from `known` on: one of them must not take a long session back to
    /// its original, which may not fit. Another format is an error near the start, and until a result
    /// has named its call in this API's way.
    fn set_aside(&mut self, list: &List, known: usize, api: Api, reader: &Reader) -> Result<()> {
        let (mut before, mut has_pair) = (0, false);
        for at in 0..list.len() {
            match (at >= known).then(|| self.read(list, at..at + 1, api)) {
                Some(Err(error @ Error::Foreign(_))) if before < OPENING_TOKENS || !has_pair => {
                    return Err(error);
                }
                Some(Err(_)) => {
                    (self.all[at].is_unreadable, self.all[at].rules.stays) = (true, true)
                }
                _ => {}
            }
            has_pair |= self.all[at].names < at;
            before += reader.model.estimate_tokens(list.raw(at));
        }
        Ok(())
    }

    /// Adds up the entries from `known` on. Their results need the calls of the reply before them.
    fn measure(
        &mut self,
        list: &List,
        known: usize,
        api: Api,
        reader: &Reader,
        is_lean: bool,
    ) -> Result<()> {
        let from = (0..known).rev().find(|&at| self.opens_reply(at)).unwrap_or(0);
        let (Transcript { turns, .. }, starts) =
            self.read(list, from..list.len(), api).or_else(|_| {
                self.set_aside(list, known, api, reader)?;
                self.read(list, from..list.len(), api)
            })?;
        for at in known..list.len() {
            let own = &turns[starts[at - from]..starts[at - from + 1]];
            let mut totals = self.before(at);
            let (EntryRules { kind, thinks, .. }, spoken) =
                (self.all[at].rules, self.last_spoken(at));
            let after_input = spoken
                .is_some_and(|it| it >= self.start && self.all[it].rules.kind == EntryKind::Input);
            totals.requests += u64::from(kind == EntryKind::Reply && after_input);
            let (images, image_bytes) = images_in(list.raw(at));
            let tokens =
                match own.is_empty() && kind != EntryKind::Reply || self.all[at].is_unreadable {
                    true => reader
                        .model
                        .estimate_tokens(list.raw(at))
                        .min(u64::MAX * u64::from(images == 0)),
                    false => reader.model.estimate_turns(own),
                } + images * IMAGE_TOKENS;
            (totals.images, totals.image_bytes) =
                (totals.images + images, totals.image_bytes + image_bytes);
            (totals.tokens, totals.sent_tokens) =
                (totals.tokens + tokens, totals.sent_tokens + tokens);
            let has_outputs = is_lean
                && !self.all[at].rules.stays
                && images == 0
                && !api.dialect().outputs(list.entry(at)).is_empty();
            let mut lean = Vec::new();
            for turn in own {
                totals.turns += 1;
                totals.text_bytes += turn.text.len() as u64;
                totals.prompts += u64::from(turn.role == Role::User);
                if turn.role.is_users() || formats::instructions_in(turn, &turns).is_some() {
                    totals.word_tokens += reader.model.estimate_tokens(&turn.text);
                }
                self.touches.extend(Touch::of(turn, &turns, at, totals, &reader.model));
                if has_outputs && turn.role == Role::Result {
                    let gain = super::lean::gain(turn, &turns, reader);
                    lean.push(gain.map(|_| turn.clone()));
                    let (saved, frames, bytes) = gain.unwrap_or_default();
                    totals.sent_tokens = totals.sent_tokens.saturating_sub(saved);
                    (totals.images, totals.image_bytes) =
                        (totals.images + frames, totals.image_bytes + bytes);
                }
            }
            // A system message may tell the time, and no record stands for it.
            if at >= self.start {
                totals.digest = chained(totals.digest, &self.all[at]);
            }
            let goes_on =
                kind != EntryKind::Input || own.iter().all(|turn| turn.role == Role::Result);
            let loop_thinks = thinks || goes_on && at > 0 && self.all[at - 1].loop_thinks;
            self.all[at] = HistoryEntry { totals, loop_thinks, lean, ..self.all[at] };
        }
        Ok(())
    }
}

/// A hash of what an entry says, however it is spelled and wherever cache marks stand.
pub(super) fn digest(entry: Json) -> [u8; 16] {
    let mut hasher = blake3::Hasher::new();
    walk(entry, "", 0, &mut hasher, &mut |_, _| ());
    short(&hasher)
}

/// The digest of some entries and the one after them.
pub(super) fn chained(before: [u8; 16], entry: &HistoryEntry) -> [u8; 16] {
    short(blake3::Hasher::new().update(&before).update(&entry.digest))
}

fn short(hasher: &blake3::Hasher) -> [u8; 16] {
    let mut digest = [0; 16];
    hasher.finalize_xof().fill(&mut digest);
    digest
}

/// Hashes the leaves, and reports each id with its key. Without the `type` of each block, a string
/// and a list of one block of text hash alike.
fn walk<'a>(
    json: Json<'a>,
    key: &str,
    depth: usize,
    hasher: &mut blake3::Hasher,
    id: &mut impl FnMut(&str, &'a str),
) {
    let is_leaf = depth == MAX_DEPTH || PAYLOADS.contains(&key);
    if json.is_object() && !is_leaf {
        let object = json.object();
        let fields = object.fields().iter().map(|&(key, value)| (key.word(), value));
        let is_read = |key| !["type", CLIENT_NOTES].contains(&key) && !MARK_KEYS.contains(&key);
        for (key, value) in fields.filter(|&(key, _)| is_read(key)) {
            walk(value, key, depth + 1, hasher, id);
        }
    } else if json.is_list() && !is_leaf {
        json.items().into_iter().for_each(|item| walk(item, "", depth + 1, hasher, id));
    } else {
        if json.is_string() && (key == "id" || key.ends_with("_id") && key != "file_id") {
            id(key, json.word());
        }
        hasher.update(json.raw().as_bytes());
    }
}

/// Whether a message of these parts is one of ours, which is frames already. A client may have put
/// reminders in front.
fn is_bundle(parts: Json) -> bool {
    let texts = parts.items().into_iter().map(|part| part.get("text").word());
    texts.take(8).any(|text| {
        text.starts_with(BUNDLE_OPENING) || text.contains(&format!(">\\n{BUNDLE_OPENING}"))
    })
}

/// How many images and files an entry holds, and their bytes: the long strings with no space.
fn images_in(entry: &str) -> (u64, u64) {
    let starts = [
        &b"\"iVBORw0KGgo"[..],
        b"\"/9j/",
        b"\"R0lGOD",
        b"\"UklGR",
        b"\"JVBERi0",
        b"\"data:image/",
        b"\"data:application/",
    ];
    let found =
        starts.into_iter().flat_map(|start| memchr::memmem::find_iter(entry.as_bytes(), start));
    let unquoted = found.filter(|&at| !entry[..at].ends_with('\\'));
    let lengths = unquoted.filter_map(|at| memchr::memchr(b'"', &entry.as_bytes()[at + 1..]));
    lengths.fold((0, 0), |(count, bytes), len| (count + 1, bytes + len as u64))
}
