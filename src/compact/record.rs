//! The entries before a cut in, what stands in their place out: one message with the frames, and
//! beside it all that has to stay as it is.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::body::List;
use super::entries::Entries;
use crate::api::{Api, EntryKind, MARK_KEYS, Stretch};
use crate::bundle::Bundle;
use crate::message::{Lookup, Part, push_quoted, take_words};
use crate::model::Reader;
use crate::transcript::json::Object;
use crate::turn::{LossKind, Losses, MARKER, Role, Turn, heading};
use crate::{formats, frame};

/// Above 20 images Anthropic refuses a large one. The other four are left to later messages.
const MOST_IMAGES: usize = 16;
/// The user's attachments get this share of a request's bytes, and instructions this share of the window.
const ATTACHED_SHARE: u64 = 10;
const INSTRUCTIONS_SHARE: u64 = 10;

/// What stands for the entries before a cut, as it is sent.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(super) struct CutRecord {
    /// Entries that go before the message, and after it.
    pub before: Vec<String>,
    pub after: Vec<String>,
    /// The message's parts, as JSON.
    pub parts: Vec<String>,
    /// The last part that the next cut will leave as it is.
    pub settled: usize,
    pub frames: usize,
    pub tokens: u64,
    pub handoff: String,
    pub losses: Losses,
    /// Each frame's part, by its digest. Frames are slow to compress, so the next record takes them over.
    #[serde(skip)]
    frame_parts: HashMap<String, usize>,
}

/// Writes one record after another.
#[derive(Default)]
pub(super) struct Scribe {
    pub frames_drawn: usize,
    /// What the client wrote before the first reply, which a fresh session would be given too.
    opening: Vec<String>,
    /// The rule files and skills that came later, and whether each is the client's own block.
    instructions: Vec<(String, bool)>,
}

/// A request, as far as writing into it goes.
#[derive(Clone, Copy)]
pub(super) struct CutTarget<'a> {
    pub api: Api,
    pub reader: &'a Reader,
    pub fields: &'a Object<'a>,
    pub list: &'a List,
    pub entries: &'a Entries,
}

impl CutTarget<'_> {
    /// A frame as a part of a message, compressed well, since it goes with every request.
    pub fn frame(&self, png: &[u8]) -> Value {
        let (dialect, detail) =
            (self.api.dialect(), self.reader.model.detail_to_send(self.reader.frame));
        let mut part = dialect.frame(frame::shrunk(png).as_deref().unwrap_or(png), &detail);
        dialect.fit_frame(&mut part, self.fields, &self.list.entry(0).object());
        part
    }
}

impl Scribe {
    /// Notes the instructions among the turns of these entries, which follow `known` turns.
    pub fn note(
        &mut self,
        turns: &[Turn],
        starts: &[usize],
        range: Range<usize>,
        entries: &Entries,
        known: usize,
    ) {
        if known == 0 {
            (self.opening, self.instructions) = Default::default();
        }
        for (at, own) in range
            .zip(starts.windows(2))
            .filter(|(at, _)| entries.all[*at].rules.kind == EntryKind::Input)
        {
            for (number, turn) in (known + own[0] + 1..).zip(&turns[own[0]..own[1]]) {
                let text = formats::instructions_in(turn, turns);
                match (turn.role, text) {
                    (Role::Context, _) if entries.before(at).requests == 0 => {
                        self.opening.push(turn.text.clone())
                    }
                    (Role::Context, Some(text)) => self.instructions.push((text.to_owned(), true)),
                    (_, Some(text)) => {
                        let turn = heading(&number.to_string(), turn.role, turn.tool_name(), false);
                        let mut quoted =
                            format!("{MARKER} rules or a skill, as loaded in {turn}]\n");
                        push_quoted(&mut quoted, &crate::clean::text(text, &mut Losses::default()));
                        self.instructions.push((quoted, false));
                    }
                    _ => {}
                }
            }
        }
    }

    /// The record of the entries before `cut`, in place of `last`. `files` is the text of those being worked on.
    pub fn write(
        &mut self,
        bundle: &Bundle,
        (cut, files): (usize, Option<String>),
        last: Option<CutRecord>,
        lookup: &Lookup,
        target: CutTarget,
        is_unbound: bool,
    ) -> CutRecord {
        let CutTarget { api, reader: Reader { model, .. }, .. } = target;
        let text = |text: &str| api.dialect().text(text).to_string();
        let mut compressed = self.compress(bundle, last, target).into_iter();
        let mut frame_parts = HashMap::default();
        let mut message = bundle.message(lookup).within_session().parts;
        let (handoff, body) = (message.pop(), message.pop());
        let [Some(Part::Text(handoff)), Some(Part::Text(mut body))] = [handoff, body] else {
            unreachable!("a message ends with its body and its handoff")
        };
        let mut frames = bundle.manifest.frames.iter().peekable();
        let mut parts: Vec<String> = self.opening.iter().map(|it| text(it)).collect();
        let mut settled = parts.len();
        for part in message {
            let Part::Text(words) = part else {
                let Some(frame) = frames.next() else { break };
                frame_parts.insert(frame.digest.clone(), parts.len());
                parts.extend(compressed.next());
                // The user's words follow the full frame that holds them, where they stay cached.
                if frames.peek().is_some() {
                    parts.extend(take_words(&mut body, frame.turns[1]).map(|it| text(&it)));
                    settled = parts.len() - 1;
                }
                continue;
            };
            parts.push(text(&words));
        }
        parts.push(text(&body));

        let mut room = model.window / INSTRUCTIONS_SHARE;
        let mut fits = |text: &str| {
            room.checked_sub(model.estimate_tokens(text)).map(|left| room = left).is_some()
        };
        let mut seen: HashSet<&str> = self.opening.iter().map(String::as_str).collect();
        // The heading of a quoted one holds its turn, which differs each time that it is loaded.
        let newest = self.instructions.iter().rev().filter(|(text, is_own)| {
            let body = if *is_own { text } else { text.split_once('\n').map_or("", |it| it.1) };
            seen.insert(body) && fits(text)
        });
        let mut instructions: Vec<_> = newest.collect();
        instructions.reverse();
        let of_kind = |is_own| instructions.iter().filter(move |it| it.1 == is_own).map(|it| &it.0);
        let attached = attachments(cut, bundle.frames.len(), target);
        parts.extend(of_kind(false).chain(&files).map(|it| text(it)));
        parts.extend(attached.iter().flatten().map(Value::to_string).chain([text(&handoff)]));
        // The client's own blocks keep their force only outside the record.
        parts.extend(of_kind(true).map(|it| text(it)));

        let mut standing = standing(cut, target);
        let mut losses = bundle.manifest.losses.clone();
        let stretch = Stretch { is_unbound, loop_thinks: false, sent_from: usize::MAX };
        api.dialect().mend(&mut standing, stretch);
        let settings = api.dialect().settings_of(&mut standing);
        let beside = self
            .opening
            .iter()
            .chain(instructions.iter().map(|it| &it.0))
            .chain(&files)
            .map(String::as_str);
        let beside: u64 =
            beside.chain(standing.iter().map(|it| &**it)).map(|it| model.estimate_tokens(it)).sum();
        // A request has no folder for attachments, so each one that is not carried is lost to it.
        let all = losses.count(LossKind::Attachment) + bundle.attachments.len() as u64;
        losses.retain(|kind| kind != LossKind::Attachment);
        losses.add(LossKind::Attachment, all.saturating_sub(attached.len() as u64));
        CutRecord {
            before: settings.iter().map(Value::to_string).collect(),
            after: standing.into_iter().map(Cow::into_owned).collect(),
            parts,
            settled,
            frames: bundle.frames.len(),
            tokens: bundle.manifest.tokens.message() + beside,
            handoff: bundle.handoff.markdown.clone(),
            losses,
            frame_parts,
        }
    }

    /// The part for each of the bundle's frames.
    fn compress(
        &mut self,
        bundle: &Bundle,
        mut last: Option<CutRecord>,
        target: CutTarget,
    ) -> Vec<String> {
        let mut take = |digest: &str| {
            let CutRecord { parts, frame_parts, .. } = last.as_mut()?;
            Some(std::mem::take(&mut parts[frame_parts.remove(digest)?]))
        };
        let kept: Vec<_> = bundle.manifest.frames.iter().map(|it| take(&it.digest)).collect();
        drop(last);
        self.frames_drawn += kept.iter().filter(|it| it.is_none()).count();
        // The copy has none of the spare room that writing JSON leaves, which is as much again.
        let new = |png: &[u8]| target.frame(png).to_string().as_str().to_owned();
        let frames = kept.into_par_iter().zip(&bundle.frames).with_max_len(1);
        frames.map(|(kept, png)| kept.unwrap_or_else(|| new(png))).collect()
    }
}

/// The entries before `cut` that go on being sent, in order: each exchange that has to stay, the
/// sealed items, and the newest instructions, each once.
fn standing<'a>(
    cut: usize,
    CutTarget { entries, list, reader, .. }: CutTarget<'a>,
) -> Vec<Cow<'a, str>> {
    let (mut kept, mut seen) = (Vec::new(), HashSet::default());
    let (mut end, mut earliest_named, mut room) =
        (cut, cut, reader.model.window / INSTRUCTIONS_SHARE);
    for start in (entries.start..cut).rev() {
        earliest_named = earliest_named.min(entries.all[start].names.max(entries.start));
        if start > entries.start && !(entries.opens_reply(start) && earliest_named >= start) {
            continue;
        }
        let stays = entries.all[start..end].iter().any(|entry| entry.rules.stays);
        for at in (start..std::mem::replace(&mut end, start)).rev() {
            let (entry, raw) = (&entries.all[at], list.raw(at));
            let goes_on = match entry.rules.kind {
                _ if stays => true,
                EntryKind::Sealed => true,
                // Those before the first reply are a part of the system prompt.
                EntryKind::Instruction if entry.totals.requests == 0 => true,
                EntryKind::Instruction => {
                    seen.insert(entry.digest)
                        && room
                            .checked_sub(reader.model.estimate_tokens(raw))
                            .map(|it| room = it)
                            .is_some()
                }
                EntryKind::Reply | EntryKind::Input => false,
            };
            kept.extend(
                goes_on.then(|| unmarked(raw).map_or(raw.into(), |it| it.to_string().into())),
            );
        }
    }
    kept.reverse();
    kept
}

/// JSON without the caller's cache marks, which move on as the conversation grows. `None` if it has none.
fn unmarked(json: &str) -> Option<Value> {
    fn strip(value: &mut Value) {
        let Value::Object(fields) = value else { return };
        fields.retain(|key, _| !MARK_KEYS.contains(&key.as_str()));
        fields
            .get_mut("content")
            .and_then(Value::as_array_mut)
            .into_iter()
            .flatten()
            .for_each(strip);
    }
    MARK_KEYS.iter().any(|key| json.contains(key)).then_some(())?;
    serde_json::from_str(json).ok().map(|mut value| {
        strip(&mut value);
        value
    })
}

/// The images and files that the user attached, which no frame or lookup can stand for: a label and
/// a part for each of the newest that fit, in the order in which they came.
fn attachments(
    cut: usize,
    frames: usize,
    CutTarget { api, reader, list, entries, .. }: CutTarget,
) -> Vec<[Value; 2]> {
    let (dialect, limits) = (api.dialect(), reader.model.limits);
    let mut room = limits.request_bytes / ATTACHED_SHARE;
    let most = MOST_IMAGES.min(limits.images as usize).saturating_sub(frames);
    let mut carried: Vec<[Value; 2]> = Vec::new();
    // Only an entry that holds words of the user's can hold an attachment of theirs.
    for at in (entries.start..cut)
        .rev()
        .filter(|&at| entries.before(at + 1).word_tokens > entries.before(at).word_tokens)
    {
        let parts = list.entry(at).get(dialect.parts_key()).items();
        for raw in parts.into_iter().rev().filter(|part| dialect.is_attachment(&part.object())) {
            let Some(left) = room.checked_sub(raw.raw().len() as u64) else { continue };
            let Some(part) = unmarked(raw.raw()).or_else(|| serde_json::from_str(raw.raw()).ok())
            else {
                continue;
            };
            if carried.len() < most && carried.iter().all(|[_, newer]| *newer != part) {
                let label = format!(
                    "{MARKER} attached by the user in turn {}]",
                    entries.before(at + 1).turns
                );
                carried.push([dialect.text(&label), part]);
                room = left;
            }
        }
    }
    carried.reverse();
    carried
}
