//! A transcript that holds bundles' messages in, the same with the turns behind them out.
//!
//! The turns of the bundle that a session opened with keep their numbers. A message whose turns are
//! already there, as after a switch within one session, adds nothing. A bundle that is gone is counted.
//! A secret that looks random and is recognised in one session is redacted in those joined to it.

use std::path::Path;

use serde_json::Value;

use super::folder::Stored;
use crate::clean::Cleaner;
use crate::handoff::Handoff;
use crate::message::Origin;
use crate::store::Folder;
use crate::transcript::Transcript;
use crate::turn::{BUNDLE_OPENING, LossKind, Losses, Role, Turn, TurnNo, TurnRange};

/// What the join needs of turns that are not yet cleaned.
pub(super) struct Messages {
    list: Vec<Message>,
    /// Knows this session's secrets, which an older one may hold without their names.
    cleaner: Cleaner,
}

/// A turn that is a bundle's message.
struct Message {
    at: usize,
    /// Whether only the client's own text comes before it.
    opens: bool,
    origin: Option<Origin>,
}

pub(super) fn messages(turns: &[Turn]) -> Messages {
    let first = turns.iter().position(|turn| !matches!(turn.role, Role::Context | Role::Command));
    let message = |(at, turn): (usize, &Turn)| {
        let origin = || Origin::of_message(&turn.text);
        turn.carries_bundle().then(|| Message { at, opens: first == Some(at), origin: origin() })
    };
    let list: Vec<_> = turns.iter().enumerate().filter_map(message).collect();
    let mut cleaner = Cleaner::default();
    if !list.is_empty() {
        cleaner.add(&mut turns.to_vec(), 0, &mut Losses::default());
    }
    Messages { list, cleaner }
}

/// Adds the turns behind each message, and returns the handoff of the bundle that opens the session.
/// `own` is the session's own bundle, which holds those turns if that one is gone.
pub(super) fn bundles(
    transcript: &mut Transcript,
    Messages { list, mut cleaner }: Messages,
    own: Option<&Path>,
) -> Option<Handoff> {
    let (count, mut earlier) = (transcript.turns.len(), None);
    for Message { at, opens, origin } in list {
        let at = at + transcript.turns.len() - count;
        if !opens && origin.as_ref().is_some_and(|it| it.is_start_of(&transcript.turns[..at])) {
            continue;
        }
        let old = origin.and_then(|origin| {
            let named =
                origin.bundle.as_deref().and_then(|it| old_history(it, &origin, transcript));
            let old = named.or_else(|| old_history(own.filter(|_| opens)?, &origin, transcript))?;
            cleaner.recall(transcript, &old.transcript.session.secret_tags);
            Some(redacted(old, &cleaner))
        });
        match old {
            Some(old) if opens => {
                earlier = old.handoff;
                open_with(old.transcript, transcript, at);
            }
            Some(old) => add_other(old.transcript, transcript, at),
            None => transcript.losses.add(LossKind::MissingBundle, 1),
        }
    }
    earlier
}

/// The turns that a message was made from, if the bundle at `place` still holds them.
fn old_history(place: &Path, origin: &Origin, new: &Transcript) -> Option<Stored> {
    let range = TurnRange { first: 1, last: origin.turns.try_into().ok()? };
    let folder = Folder::open(place).ok()?;
    let old = folder.stored(range).ok()?;
    // In the session's own bundle those turns may have lost a secret since the message was made.
    let was_joined = || {
        let is_note = |turn: &Turn| turn.role == Role::Summary && turn.text == note(origin.turns);
        new.session.id.is_some()
            && new.session.id == folder.manifest.session.id
            && folder.turns().is_ok_and(|turns| turns.iter().skip(origin.turns).any(is_note))
    };
    (origin.is_start_of(&old.transcript.turns) || was_joined()).then_some(old)
}

/// An older history and its handoff, without the secrets that `cleaner` knows.
fn redacted(mut old: Stored, cleaner: &Cleaner) -> Stored {
    let Transcript { turns, losses, .. } = &mut old.transcript;
    cleaner.redact_turns(turns, losses);
    if let Some(handoff) = &mut old.handoff {
        cleaner.redact(&mut handoff.markdown, losses);
        // Its state must change alike, or the difference would be taken for a person's edit.
        let mut state = serde_json::to_value(&handoff.state).unwrap_or_default();
        redact_strings(&mut state, cleaner);
        handoff.state = serde_json::from_value(state).unwrap_or_default();
    }
    old
}

fn redact_strings(value: &mut Value, cleaner: &Cleaner) {
    match value {
        Value::String(text) => cleaner.redact(text, &mut Losses::default()),
        Value::Array(items) => items.iter_mut().for_each(|it| redact_strings(it, cleaner)),
        Value::Object(fields) => fields.values_mut().for_each(|it| redact_strings(it, cleaner)),
        _ => {}
    }
}

/// What stands in place of the message that a session opened with.
fn note(turns: usize) -> String {
    format!("{BUNDLE_OPENING} A new session began here, with turns 1-{turns} as its record.")
}

fn open_with(mut old: Transcript, new: &mut Transcript, message: usize) {
    new.turns[message].text = note(old.turns.len());
    let session = &mut new.session;
    session.started = old.session.started.take().or(session.started.take());
    session.cwd = session.cwd.take().or(old.session.cwd.take());
    session.model = session.model.take().or(old.session.model.take());
    insert(old, new, 0);
}

/// Its message stays, since only that holds the pins and edits of its handoff.
fn add_other(old: Transcript, new: &mut Transcript, message: usize) {
    if old.session.id.is_some() && old.session.id == new.session.id {
        return;
    }
    let numbers = format!(" Its turn 1 is turn {} here.", message + 1);
    new.turns[message].text.insert_str(BUNDLE_OPENING.len(), &numbers);
    insert(old, new, message);
}

/// Puts the old turns before the turn at `at`, and renumbers whatever points at a turn that moved.
fn insert(mut old: Transcript, new: &mut Transcript, at: usize) {
    let count = old.turns.len();
    calls(&mut old.turns).for_each(|call| *call += at as TurnNo);
    let moved = calls(&mut new.turns).filter(|call| **call as usize > at);
    moved.for_each(|call| *call += count as TurnNo);
    let places = new.usage.iter_mut().map(|usage| &mut usage.turns_before);
    let moved = places.chain([&mut new.context_start]).filter(|place| **place >= at);
    moved.for_each(|place| *place += count);
    new.turns.splice(at..at, old.turns);
    new.attachments.append(&mut old.attachments);
    new.losses.merge(&old.losses);
}

fn calls(turns: &mut [Turn]) -> impl Iterator<Item = &mut TurnNo> {
    turns.iter_mut().filter_map(Turn::call_turn_mut)
}
