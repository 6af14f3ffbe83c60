//! A session that has just been read in; the same cleaned, and its subagents ready to store, out.
//!
//! A secret that one of them names is redacted in all. Secrets are never stored, so a subagent that
//! holds one is read at every render. The others are taken from the bundle as they are, until their
//! file changes or another secret turns up.

use std::path::Path;

use foldhash::HashMap;
use rayon::prelude::*;

use super::remains::Remains;
use super::roster::Subagent;
use super::subagents::{Held, Subagents};
use crate::clean::Cleaner;
use crate::error::Result;
use crate::formats::subagents::SubagentLog;
use crate::message::Origin;
use crate::transcript::{Format, Transcript};
use crate::turn::{Action, LossKind, Role, Turn, TurnNo, TurnRange};

/// How much of a task's first line names the subagent.
const TASK_BYTES: usize = 160;

/// A subagent that a bundle holds, that the client has, or both.
#[derive(Default)]
struct Gathered {
    held: Option<Held>,
    found: Option<SubagentLog>,
    /// Its turns, if this render has read them.
    read: Option<Transcript>,
}

/// `own` is the session's own bundle, if it has one.
pub(super) fn clean_together(
    session: &mut Transcript,
    found: Vec<SubagentLog>,
    cleaner: &mut Cleaner,
    own: Option<&Path>,
) -> Result<Subagents> {
    let stored = stored(session, own)?;
    cleaner.transcript(session);
    if stored.list.is_empty() && found.is_empty() {
        return Ok(Subagents::default());
    }
    let mut entries = entries(stored.list, found);
    let mut redactions = read_and_clean(&mut entries, Gathered::is_stale, session, cleaner);
    if redactions > 0 && redactions != stored.redactions {
        redactions = read_and_clean(&mut entries, |it| it.read.is_none(), session, cleaner);
    }
    entries.par_iter_mut().for_each(|entry| entry.hold(&session.turns));
    for Gathered { held, found, .. } in &entries {
        match (held, found) {
            (Some(held), Some(found)) if found.is_file() => credit(&held.about, &mut session.turns),
            (None, Some(found)) if found.is_file() => {
                session.losses.add_named(LossKind::DamagedRecord, &found.id);
            }
            _ => {}
        }
    }
    let list = entries.into_iter().filter_map(|entry| entry.held).collect();
    Ok(Subagents { redactions, list }.without_lost(&mut session.losses))
}

/// What the session's own bundle holds, and then each bundle that the session was given.
fn stored(session: &Transcript, own: Option<&Path>) -> Result<Subagents> {
    let own = own.and_then(|path| Remains::open(path).ok());
    let mut stored = own.map(|own| Subagents::of(&own.path)).transpose()?.unwrap_or_default();
    let recaps = session.turns.iter().filter(|turn| turn.role == Role::Summary);
    for origin in recaps.filter_map(|turn| Origin::of_message(&turn.text)) {
        let Some(Ok(named)) = origin.bundle.as_deref().map(Remains::open) else { continue };
        let mut more = Subagents::of(&named.path)?.list;
        more.retain(|new| stored.list.iter().all(|old| old.about.id != new.about.id));
        let range = TurnRange { first: 1, last: origin.turns.try_into().unwrap_or(TurnNo::MAX) };
        if !more.is_empty() && named.turns(range).is_ok_and(|old| origin.is_start_of(&old)) {
            // They have not met this session's secrets.
            stored.redactions = 0;
            stored.list.append(&mut more);
        }
    }
    Ok(stored)
}

/// Those that are stored keep their places, and so their numbers, also if the client's files are gone.
fn entries(stored: Vec<Held>, found: Vec<SubagentLog>) -> Vec<Gathered> {
    let places: HashMap<_, _> = stored.iter().map(|held| held.about.id.clone()).zip(0..).collect();
    let mut entries: Vec<_> = stored
        .into_iter()
        .map(|held| Gathered { held: Some(held), ..Gathered::default() })
        .collect();
    for found in found {
        match places.get(&found.id) {
            Some(&at) => entries[at as usize].found = Some(found),
            None => entries.push(Gathered { found: Some(found), ..Gathered::default() }),
        }
    }
    entries
}

impl Gathered {
    fn is_stale(&self) -> bool {
        self.found.as_ref().is_some_and(|found| {
            self.held.as_ref().is_none_or(|held @ Held { about, .. }| {
                held.is_lost()
                    || about.stamp != found.stamp
                    || about.losses.count(LossKind::Secret) > 0
            })
        })
    }

    /// From the client's file, or else from the bundle.
    fn read(&mut self, format: Format) -> Option<&mut Transcript> {
        self.read = self.found.as_ref().and_then(|found| found.read().ok());
        if let (None, Some(held)) = (&self.read, &self.held) {
            self.found = None;
            self.read = held.stored_turns().map(|turns| Transcript::new(format, turns));
        }
        self.read.as_mut()
    }

    /// Puts what was read in place of what was stored.
    fn hold(&mut self, parent: &[Turn]) {
        let Some(mut read) = self.read.take() else { return };
        let about = match &self.found {
            Some(SubagentLog { id, stamp, .. }) => {
                drop_inherited(&mut read.turns, parent);
                Subagent {
                    id: id.clone(),
                    stamp: stamp.clone(),
                    losses: read.losses.clone(),
                    ..Subagent::default()
                }
            }
            None => self.held.take().map(|held| held.about).unwrap_or_default(),
        };
        let asked = read.turns.iter().find(|turn| turn.role == Role::User).or(read.turns.first());
        let task = task(asked.map_or("", |turn| &turn.text)).to_owned();
        let files_changed = read.files_changed().into_iter().map(str::to_owned).collect();
        // Its prompts are another agent's words.
        let prompts =
            read.turns.iter_mut().filter(|turn| matches!(turn.role, Role::User | Role::Command));
        prompts.for_each(|turn| turn.role = Role::Context);
        self.held = Some(Held::new(Subagent { task, files_changed, ..about }, &read.turns));
    }
}

/// Reads and cleans the `wanted` entries, and takes their secrets out of all that has been read.
/// Returns how many secrets have been redacted in all of that.
fn read_and_clean(
    entries: &mut [Gathered],
    wanted: fn(&Gathered) -> bool,
    session: &mut Transcript,
    cleaner: &mut Cleaner,
) -> u64 {
    let new = entries.par_iter_mut().filter(|entry| wanted(entry));
    let new: Vec<_> = new.filter_map(|entry| entry.read(session.format)).collect();
    new.into_iter().for_each(|subagent| cleaner.transcript(subagent));
    if let Some(title) = &mut session.session.title {
        cleaner.redact(title, &mut session.losses);
    }
    let all = entries.iter_mut().filter_map(|entry| entry.read.as_mut()).chain([session]);
    let redacted = all.map(|Transcript { turns, losses, .. }| {
        cleaner.redact_turns(turns, losses);
        losses.count(LossKind::Secret)
    });
    redacted.sum()
}

/// A fork starts with a copy of its parent's history, which is there to be looked up already.
fn drop_inherited(turns: &mut Vec<Turn>, parent: &[Turn]) {
    let same = |(own, other): &(&Turn, &Turn)| own.role == other.role && own.text == other.text;
    let count = turns.iter().zip(parent).take_while(same).count();
    if count < turns.len() && turns[..count].iter().any(|turn| turn.role == Role::Call) {
        turns.drain(..count);
        for tool in turns.iter_mut().filter_map(|turn| turn.tool.as_mut()) {
            tool.call = tool
                .call
                .and_then(|call| call.checked_sub(count as TurnNo))
                .filter(|&call| call > 0);
        }
    }
}

fn task(prompt: &str) -> &str {
    let line = prompt.trim_start().lines().next().unwrap_or_default();
    &line[..line.floor_char_boundary(TASK_BYTES)]
}

/// Credits a subagent's edits to the result of the call that started it, or else of the last such call.
fn credit(subagent: &Subagent, turns: &mut [Turn]) {
    if subagent.files_changed.is_empty() {
        return;
    }
    let call = |at: usize| turns.get(turns[at].call_turn()? as usize - 1);
    let reports = (0..turns.len()).filter_map(|at| Some((at, call(at)?)));
    let mut reports =
        reports.filter(|(_, call)| call.action() == Action::Delegate).rev().peekable();
    let last = reports.peek().copied();
    let asks = |call: &Turn| call.task().map(task) == Some(&subagent.task);
    let Some((at, _)) = reports.find(|(_, call)| asks(call)).or(last) else { return };
    let changed = &mut turns[at].tool.get_or_insert_default().changed;
    for path in &subagent.files_changed {
        changed.extend((!changed.contains(path)).then(|| path.clone()));
    }
}
