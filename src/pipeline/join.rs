//! A transcript that holds bundles' messages in, the same with the turns behind them out.
//!
//! The turns of the bundle that a session opened with keep their numbers. A message whose turns are
//! already there, as after a switch within one session, adds nothing. A bundle that is gone is counted.

use std::path::Path;

use super::load::{Loaded, from_bundle};
use crate::bundle::Folder;
use crate::handoff::Handoff;
use crate::lookup::TurnRange;
use crate::loss::LossKind;
use crate::message::Origin;
use crate::transcript::{BUNDLE_OPENING, Role, Transcript, Turn, TurnNo};

/// A turn that is a bundle's message.
pub(super) struct Message {
    at: usize,
    /// Whether only the client's own text comes before it.
    opens: bool,
    origin: Option<Origin>,
}

pub(super) fn messages(turns: &[Turn]) -> Vec<Message> {
    let first = turns.iter().position(|turn| !matches!(turn.role, Role::Context | Role::Command));
    let message = |(at, turn): (usize, &Turn)| {
        let is_message = turn.role == Role::Summary && turn.text.starts_with(BUNDLE_OPENING);
        let origin = || Origin::of_message(&turn.text);
        is_message.then(|| Message { at, opens: first == Some(at), origin: origin() })
    };
    turns.iter().enumerate().filter_map(message).collect()
}

/// Adds the turns behind each message, and returns the handoff of the bundle that opens the session.
/// `own` is the session's own bundle, which holds those turns if that one is gone.
pub(super) fn bundles(
    transcript: &mut Transcript,
    messages: Vec<Message>,
    own: Option<&Path>,
) -> Option<Handoff> {
    let (count, mut earlier) = (transcript.turns.len(), None);
    for Message { at, opens, origin } in messages {
        let at = at + transcript.turns.len() - count;
        if !opens && origin.as_ref().is_some_and(|it| it.is_start_of(&transcript.turns[..at])) {
            continue;
        }
        let old = origin.and_then(|origin| {
            let mut places =
                [origin.bundle.as_deref(), own.filter(|_| opens)].into_iter().flatten();
            places.find_map(|place| old_history(place, &origin))
        });
        match old {
            Some(old) if opens => {
                earlier = old.earlier;
                open_with(old.transcript, transcript, at);
            }
            Some(old) => add_other(old.transcript, transcript, at),
            None => transcript.losses.add(LossKind::MissingBundle, 1),
        }
    }
    earlier
}

/// The turns that a message was made from, if the bundle at `place` still holds them.
fn old_history(place: &Path, origin: &Origin) -> Option<Loaded> {
    let range = TurnRange { first: 1, last: origin.turns.try_into().ok()? };
    let old = from_bundle(&Folder::open(place).ok()?, range).ok()?;
    origin.is_start_of(&old.transcript.turns).then_some(old)
}

fn open_with(mut old: Transcript, new: &mut Transcript, message: usize) {
    let count = old.turns.len();
    new.turns[message].text =
        format!("{BUNDLE_OPENING} A new session began here, with turns 1-{count} as its record.");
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
    turns.iter_mut().filter_map(|turn| turn.tool.as_mut()?.call.as_mut())
}
