//! A transcript that holds bundles' messages in, the same with the turns behind them out.
//!
//! The turns of the bundle that a session opened with keep their numbers. A message whose turns are
//! already there, as after a switch within one session, adds nothing. A bundle that is gone is counted.
//! A secret that looks random and is recognised in one session is redacted in those joined to it.

use std::path::Path;

use serde_json::Value;

use super::remains::Remains;
use crate::clean::Cleaner;
use crate::handoff::Handoff;
use crate::message::Origin;
use crate::transcript::Transcript;
use crate::turn::{BUNDLE_OPENING, LossKind, Losses, Role, Turn, TurnNo, TurnRange};

/// A bundle's history, and its handoff unless a person deleted that.
struct EarlierBundle {
    transcript: Transcript,
    handoff: Option<Handoff>,
    /// What its message takes.
    tokens: Option<u64>,
}

/// A turn that is a bundle's message.
pub(super) struct MessageTurn {
    at: usize,
    /// Whether only the client's own text comes before it.
    opens: bool,
    origin: Option<Origin>,
}

pub(super) fn messages(turns: &[Turn]) -> Vec<MessageTurn> {
    let first = turns.iter().position(|turn| !matches!(turn.role, Role::Context | Role::Command));
    let message = |(at, turn): (usize, &Turn)| {
        let origin = || Origin::of_message(&turn.text);
        turn.carries_bundle().then(|| MessageTurn {
            at,
            opens: first == Some(at),
            origin: origin(),
        })
    };
    turns.iter().enumerate().filter_map(message).collect()
}

/// Adds the turns behind each message, and returns the handoff of the bundle that opens the session.
/// `cleaner` has cleaned the transcript, so it knows secrets that an older one may hold without their
/// names. `own` is the session's own bundle, which holds those turns if that one is gone.
pub(super) fn bundles(
    transcript: &mut Transcript,
    messages: Vec<MessageTurn>,
    cleaner: &mut Cleaner,
    own: Option<&Path>,
) -> Option<Handoff> {
    let (count, mut earlier) = (transcript.turns.len(), None);
    for MessageTurn { at, opens, origin } in messages {
        let at = at + transcript.turns.len() - count;
        if !opens && origin.as_ref().is_some_and(|it| it.is_start_of(&transcript.turns[..at])) {
            continue;
        }
        let old = origin.and_then(|origin| {
            let named =
                origin.bundle.as_deref().and_then(|it| old_history(it, &origin, transcript));
            let old = named.or_else(|| old_history(own.filter(|_| opens)?, &origin, transcript))?;
            cleaner.recall(transcript, &old.transcript.session.secret_tags);
            Some(redacted(old, cleaner))
        });
        match old {
            Some(old) if opens => {
                earlier = old.handoff;
                transcript.opening_tokens = old.tokens.filter(|_| transcript.context_start <= at);
                open_with(old.transcript, transcript, at);
            }
            Some(old) => add_other(old.transcript, transcript, at),
            None => transcript.losses.add(LossKind::MissingBundle, 1),
        }
    }
    earlier
}

/// The turns that a message was made from, if the bundle at `place` still holds them.
fn old_history(place: &Path, origin: &Origin, new: &Transcript) -> Option<EarlierBundle> {
    let range = TurnRange { first: 1, last: origin.turns.try_into().ok()? };
    let bundle = Remains::open(place).ok()?;
    let mut transcript = bundle.transcript(range).ok()?;
    // In the session's own bundle those turns may have lost a secret since the message was made.
    let was_joined = || {
        let is_note = |turn: &Turn| turn.role == Role::Summary && turn.text == note(origin.turns);
        let all = || bundle.turns(TurnRange::ALL).unwrap_or_default();
        bundle.session_id().is_some_and(|id| new.session.id.as_deref() == Some(id))
            && all().iter().skip(origin.turns).any(is_note)
    };
    (origin.cut_back(&mut transcript.turns) || was_joined()).then_some(())?;
    let tokens = bundle.manifest.as_ref().map(|manifest| manifest.tokens.message());
    Some(EarlierBundle { transcript, handoff: bundle.handoff().ok()?, tokens })
}

/// An older history and its handoff, without the secrets that `cleaner` knows.
fn redacted(mut old: EarlierBundle, cleaner: &Cleaner) -> EarlierBundle {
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
