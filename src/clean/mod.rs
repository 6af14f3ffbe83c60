//! Turns in, the same turns without terminal escapes, blobs and secrets out.
//!
//! Each text is cleaned alone, so an unfinished escape cannot reach into the next. Escapes go first,
//! so a colour code cannot hide a secret. No control character is left but `\n` and `\t`; all else
//! stays exactly as it was. Time is linear, and text with nothing to clean is not copied.

mod blobs;
mod commands;
mod named;
mod netrc;
mod private_keys;
mod secrets;
mod sentences;
mod terminal;
mod tokens;
mod values;
mod variables;

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use rayon::prelude::*;

use crate::loss::{LossKind, Losses};
use crate::slice::offset_in;
use crate::transcript::{Role, Transcript, Turn};
use terminal::Origin;

/// The kind of a secret that only its context gives away.
const GENERIC: &str = "secret";
/// How many different secrets are searched for again without their context.
const MAX_KNOWN: usize = 4096;
/// How many turns a thread cleans at a time. It is fixed, so the thread count changes nothing.
const BATCH_TURNS: usize = 64;

/// Cleans the turns and every other text that came from the file. A second call changes nothing.
///
/// A secret that is recognised in one place is also redacted wherever else it stands.
pub fn transcript(transcript: &mut Transcript) {
    let Cleaner { mut losses, known } = rewrite(transcript, Cleaner::clean);
    // The prefilter looks for bytes that it takes to be rare, and stops at every word if they are not.
    let mut builder = AhoCorasick::builder();
    builder.match_kind(MatchKind::LeftmostLongest).prefilter(false);
    if !known.is_empty()
        && let Ok(search) = builder.build(known.keys())
    {
        let kinds: Vec<_> = known.into_values().collect();
        let again = rewrite(transcript, |cleaner, text, _| {
            let secret = |found: aho_corasick::Match| {
                Finding::secret(found.range(), kinds[found.pattern().as_usize()])
            };
            replace(text, search.find_iter(text).map(secret).collect(), &mut cleaner.losses)
        });
        losses.merge(&again.losses);
    }
    transcript.losses.merge(&losses);
}

/// Cleans one text, counting what it replaces.
pub fn text<'a>(text: &'a str, losses: &mut Losses) -> Cow<'a, str> {
    let mut cleaner = Cleaner::default();
    let cleaned = cleaner.clean(text, Place::Text(Origin::Written));
    losses.merge(&cleaner.losses);
    cleaned.map_or(text.into(), Cow::Owned)
}

/// Where a text stands.
#[derive(Clone, Copy)]
enum Place<'a> {
    Text(Origin),
    /// It is the value of the argument with this name.
    Argument(&'a str),
}

/// A part of a text that gives way to a marker.
struct Finding {
    range: Range<usize>,
    loss: LossKind,
    /// What it is, in the marker's words.
    kind: &'static str,
}

impl Finding {
    fn secret(range: Range<usize>, kind: &'static str) -> Self {
        Self { range, loss: LossKind::Secret, kind }
    }

    /// The secret that `part`, a slice of `text`, is.
    fn secret_in(text: &str, part: &str, kind: &'static str) -> Self {
        let start = offset_in(text, part);
        Self::secret(start..start + part.len(), kind)
    }
}

#[derive(Default)]
struct Cleaner {
    losses: Losses,
    /// The secrets met that could be nothing else, with their kinds.
    known: BTreeMap<String, &'static str>,
}

impl Cleaner {
    /// The cleaned text, or `None` if it is clean.
    fn clean(&mut self, text: &str, place: Place) -> Option<String> {
        let origin = if let Place::Text(origin) = place { origin } else { Origin::Written };
        let plain = terminal::clean(text, origin, &mut self.losses);
        let text = plain.as_deref().unwrap_or(text);
        let mut findings = secrets::find(text);
        if let Place::Argument(name) = place {
            findings.extend(named::argument(name, text));
        }
        for Finding { range, loss, kind } in &findings {
            let secret = &text[range.clone()];
            if *loss == LossKind::Secret && values::is_unique(secret) {
                self.remember(secret, kind);
            }
        }
        replace(text, findings, &mut self.losses).or(plain)
    }

    fn remember(&mut self, secret: &str, kind: &'static str) {
        if self.known.len() < MAX_KNOWN {
            self.known.entry(secret.to_owned()).or_insert(kind);
        }
    }
}

/// Puts markers in place of the findings. Those that overlap share the marker of the first.
fn replace(text: &str, mut findings: Vec<Finding>, losses: &mut Losses) -> Option<String> {
    if findings.is_empty() {
        return None;
    }
    findings.sort_by_key(|finding| (finding.range.start, finding.loss, finding.kind == GENERIC));
    let mut replaced = String::new();
    let mut done = 0;
    for Finding { range, loss, kind } in findings {
        if range.start >= done {
            replaced.push_str(&text[done..range.start]);
            replaced.push_str(&match loss {
                LossKind::Secret => format!("[redacted: {kind}]"),
                _ => format!("[{kind}, {} bytes]", range.len()),
            });
            losses.add_named(loss, kind);
        }
        done = done.max(range.end);
    }
    Some(replaced + &text[done..])
}

/// Applies `change` to every text of the transcript, and adds up in order what it found.
fn rewrite(
    transcript: &mut Transcript,
    change: impl Fn(&mut Cleaner, &str, Place) -> Option<String> + Sync,
) -> Cleaner {
    let batch = |turns: &mut [Turn]| {
        let mut cleaner = Cleaner::default();
        for turn in turns {
            rewrite_turn(turn, &mut |text, place| change(&mut cleaner, text, place));
        }
        cleaner
    };
    let batches: Vec<_> = transcript.turns.par_chunks_mut(BATCH_TURNS).map(batch).collect();
    let mut all = Cleaner::default();
    for Cleaner { losses, known } in batches {
        all.losses.merge(&losses);
        known.iter().for_each(|(secret, kind)| all.remember(secret, kind));
    }

    let session = &mut transcript.session;
    let labels = [&mut session.id, &mut session.title, &mut session.model, &mut session.cwd];
    let times = [&mut session.started, &mut session.updated];
    for label in labels.into_iter().chain(times).flatten().chain(transcript.losses.names_mut()) {
        rewrite_text(label, Origin::Written, &mut |text, place| change(&mut all, text, place));
    }
    all
}

fn rewrite_turn(turn: &mut Turn, change: &mut impl FnMut(&str, Place) -> Option<String>) {
    if turn.args().next().is_some() {
        rewrite_arguments(turn, change);
    } else {
        let is_output = matches!(turn.role, Role::Result | Role::Context);
        let origin = if is_output { Origin::Printed } else { Origin::Written };
        rewrite_text(&mut turn.text, origin, change);
    }
    if let Some(tool) = &mut turn.tool {
        for label in tool.changed.iter_mut().chain([&mut tool.name]) {
            rewrite_text(label, Origin::Written, change);
        }
    }
}

fn rewrite_text(
    text: &mut String,
    origin: Origin,
    change: &mut impl FnMut(&str, Place) -> Option<String>,
) {
    if let Some(changed) = change(text, Place::Text(origin)) {
        *text = changed;
    }
}

fn rewrite_arguments(call: &mut Turn, change: &mut impl FnMut(&str, Place) -> Option<String>) {
    let mut changed =
        |text, place: Place| change(text, place).map_or(Cow::Borrowed(text), Cow::Owned);
    let mut args: Vec<[Cow<str>; 2]> = Vec::new();
    for (name, value) in call.args() {
        let name = changed(name, Place::Text(Origin::Written));
        // In a list of flags, or of names with values, the argument before says what this one is.
        let before = args.last().map_or("", |[_, value]| value);
        let is_listed =
            name.contains('[') && (before.starts_with("--") || name.ends_with(".value"));
        let value = changed(value, Place::Argument(if is_listed { before } else { &name }));
        args.push([name, value]);
    }
    if args.as_flattened().iter().any(|text| matches!(text, Cow::Owned(_))) {
        *call = Turn::call(call.tool_name(), args.iter().map(|[name, value]| (name, value)));
    }
}
