//! Turns in, the same turns without terminal escapes, blobs and secrets out.
//!
//! Each text is cleaned alone, so an unfinished escape cannot reach into the next. Escapes go first,
//! so a colour code cannot hide a secret. Outside a call's arguments no control character is left
//! but `\n` and `\t`; all else stays exactly as it was. Time is linear, and text with nothing to
//! clean is not copied.

mod blobs;
mod extent;
mod loose;
mod named;
mod places;
mod scan;
mod shapes;
mod tags;
mod terminal;
mod values;
mod words;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::{AhoCorasick, MatchKind};
use rayon::prelude::*;

use crate::slice::offset_in;
use crate::transcript::{Session, Transcript};
use crate::turn::{LossKind, Losses, Role, Turn};
use tags::Tags;
use terminal::TextOrigin;
use values::Look;

/// The kind of a secret that only its context gives away.
const GENERIC: &str = "secret";
/// The fewest turns that are worth a thread.
const BATCH_TURNS: usize = 64;
/// How many secrets are searched for in other turns.
const MAX_KNOWN: usize = 4096;

/// A value, and what its marker calls it.
type Secret = (String, &'static str);

/// Cleans the turns and every other text that came from the file. A second call changes nothing, unless
/// a secret ran on into other text: what is left of that may then be a cue, or a secret by itself.
pub fn transcript(transcript: &mut Transcript) {
    Cleaner::default().transcript(transcript);
}

/// Cleans one text, counting what it replaces.
pub fn text<'a>(text: &'a str, losses: &mut Losses) -> Cow<'a, str> {
    clean(text, TextOrigin::Written, losses, &mut Vec::new()).map_or(text.into(), Cow::Owned)
}

/// Cleans a conversation as it grows. It remembers each secret that looks random, and redacts it in
/// every turn. Adding turns in pieces gives the same text as adding them at once.
#[derive(Clone, Default)]
pub struct Cleaner {
    /// In the order in which they were found. They are never stored.
    known: Vec<Secret>,
    search: Option<AhoCorasick>,
}

impl Cleaner {
    /// Cleans `turns[new..]`; those before were added earlier. If one of them holds a secret that
    /// only now came to light, it is redacted there too, and the first such index is returned.
    pub fn add(&mut self, turns: &mut [Turn], new: usize, losses: &mut Losses) -> Option<usize> {
        let (earlier, added) = turns.split_at_mut(new);
        let fresh = self.learn(rewrite(added, losses, clean).1);
        self.redact_turns(added, losses);
        fresh.redact_turns(earlier, losses)
    }

    /// Adds a whole transcript, with the labels of its session.
    pub fn transcript(&mut self, transcript: &mut Transcript) {
        let mut losses = Losses::default();
        self.add(&mut transcript.turns, 0, &mut losses);
        let session = &mut transcript.session;
        let Session { id, title, model, selected_model, cwd, started, updated, .. } = session;
        let labels = [id, title, model, selected_model, cwd, started, updated];
        for label in labels.into_iter().flatten().chain(transcript.losses.names_mut()) {
            *label = text(label, &mut losses).into_owned();
            self.redact(label, &mut losses);
        }
        transcript.losses.merge(&losses);
        // A vendor's token is known by its shape, and needs no tag.
        let bare = self.known.iter().filter(|(value, _)| scan::secrets(value).is_empty());
        transcript.session.secret_tags.extend(bare.filter_map(|(value, _)| tags::of(value)));
    }

    /// Redacts in a cleaned transcript the secrets of which an earlier session left these tags.
    pub fn recall(&mut self, transcript: &mut Transcript, earlier: &Tags) {
        let (secret_tags, turns) = (&mut transcript.session.secret_tags, &mut transcript.turns);
        secret_tags.extend(earlier.iter().cloned());
        let Some(lengths) = tags::lengths(earlier) else { return };
        let (_, found) = rewrite(turns, &mut Losses::default(), |text, _, _, found| {
            tags::find(text, secret_tags, &lengths, |it| found.push((it.into(), GENERIC)));
            None
        });
        if self.learn(found).search.is_some() {
            self.transcript(transcript);
        }
    }

    /// Redacts the secrets met so far in a text that is otherwise clean.
    pub fn redact(&self, text: &mut String, losses: &mut Losses) {
        *text = self.redacted(text, losses).unwrap_or_else(|| std::mem::take(text));
    }

    /// The same in turns. It returns the index of the first that changed.
    pub fn redact_turns(&self, turns: &mut [Turn], losses: &mut Losses) -> Option<usize> {
        self.search.as_ref()?;
        rewrite(turns, losses, |text, _, losses, _| self.redacted(text, losses)).0
    }

    /// The text without the known secrets, or `None` if it has none.
    fn redacted(&self, text: &str, losses: &mut Losses) -> Option<String> {
        let found = self.search.as_ref()?.find_iter(text);
        let found = found.map(|it| Sighting::secret(it.range(), self.known[it.pattern()].1));
        replace(text, found.collect(), losses)
    }

    fn knowing(known: Vec<Secret>) -> Self {
        // The prefilter looks for bytes that it takes to be rare, and stops at every word if they are not.
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest).prefilter(false);
        Self { search: builder.build(known.iter().map(|(value, _)| value)).ok(), known }
    }

    /// Adds these, and returns the new ones as they may stand in text that was redacted before.
    fn learn(&mut self, found: Vec<Secret>) -> Self {
        let mut seen: BTreeSet<_> = self.known.iter().map(|(value, _)| value).collect();
        let new = found.iter().filter(|(value, _)| seen.insert(value));
        let new: Vec<_> = new.take(MAX_KNOWN - self.known.len()).cloned().collect();
        if new.is_empty() {
            return Self::default();
        }
        // A value that holds an older one has by now a marker in that place.
        let marked = |it: &Secret| Some((self.redacted(&it.0, &mut Losses::default())?, it.1));
        let earlier = Self::knowing(new.iter().filter_map(marked).chain(new.clone()).collect());
        let all = [&self.known[..], &new].concat();
        *self = if self.known.is_empty() { earlier.clone() } else { Self::knowing(all) };
        earlier
    }
}

/// A part of a text that gives way to a marker.
struct Sighting {
    range: Range<usize>,
    loss: LossKind,
    /// What it is, in the marker's words.
    kind: &'static str,
}

type Sightings = Vec<Sighting>;

impl Sighting {
    fn secret(range: Range<usize>, kind: &'static str) -> Self {
        Self { range, loss: LossKind::Secret, kind }
    }

    /// The secret that `part`, a slice of `text`, is.
    fn secret_in(text: &str, part: &str, kind: &'static str) -> Self {
        Self::secret(offset_in(text, part)..offset_in(text, part) + part.len(), kind)
    }
}

/// The cleaned text, or `None` if it is clean. Secrets that look random are added to `random`.
fn clean(
    text: &str,
    from: TextOrigin,
    lost: &mut Losses,
    random: &mut Vec<Secret>,
) -> Option<String> {
    let mut removed = Losses::default();
    let plain = terminal::clean(text, from, &mut removed);
    let text = plain.as_deref().unwrap_or(text);
    let mut findings = scan::secrets(text);
    findings.extend(blobs::find(text));
    if let TextOrigin::Argument(name) = from {
        findings.extend(named::of_argument(name, text));
        // An argument loses its colour codes only if it holds something that they could have hidden.
        findings.first()?;
    }
    lost.merge(&removed);
    for Sighting { range, loss, kind } in &findings {
        let value = &text[range.clone()];
        let is_random = || matches!(values::look(value), Look::Id | Look::Odd | Look::Random);
        if *loss == LossKind::Secret && value.len() <= 256 && is_random() {
            random.push((value.to_owned(), kind));
        }
    }
    replace(text, findings, lost).or(plain)
}

/// Puts markers in place of the findings. Those that overlap share the marker of the first.
fn replace(text: &str, mut findings: Vec<Sighting>, losses: &mut Losses) -> Option<String> {
    findings.first()?;
    findings.sort_by_key(|finding| (finding.range.start, finding.loss, finding.kind == GENERIC));
    let (mut replaced, mut done) = (String::new(), 0);
    for Sighting { range, loss, kind } in findings {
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

/// Applies `change` to every text of the turns. It returns the index of the first turn that
/// changed, and the secrets that were found, in order.
fn rewrite(
    turns: &mut [Turn],
    losses: &mut Losses,
    change: impl Fn(&str, TextOrigin, &mut Losses, &mut Vec<Secret>) -> Option<String> + Sync,
) -> (Option<usize>, Vec<Secret>) {
    let one = |turn: &mut Turn| {
        let (mut is_changed, mut lost, mut found) = (false, Losses::default(), Vec::new());
        rewrite_turn(turn, |text, origin| {
            change(text, origin, &mut lost, &mut found).inspect(|_| is_changed = true)
        });
        (is_changed, lost, found)
    };
    let all: Vec<_> = turns.par_iter_mut().with_min_len(BATCH_TURNS).map(one).collect();
    all.iter().for_each(|(_, lost, _)| losses.merge(lost));
    (all.iter().position(|it| it.0), all.into_iter().flat_map(|(.., found)| found).collect())
}

fn rewrite_turn(turn: &mut Turn, mut change: impl FnMut(&str, TextOrigin) -> Option<String>) {
    let mut changed =
        |text, from: TextOrigin| change(text, from).map_or(Cow::from(text), Cow::Owned);
    let mut args: Vec<[Cow<str>; 2]> = Vec::new();
    for (name, value) in turn.args() {
        let name = changed(name, TextOrigin::Written);
        // In a list of flags, or of names with values, the argument before says what this one is.
        let last = args.last().map_or("", |[_, value]| value);
        let is_listed = name.contains('[') && (last.starts_with("--") || name.ends_with(".value"));
        let value = changed(value, TextOrigin::Argument(if is_listed { last } else { &name }));
        args.push([name, value]);
    }
    let is_output = matches!(turn.role, Role::Result | Role::Context);
    let origin = if is_output { TextOrigin::Printed } else { TextOrigin::Written };
    if args.as_flattened().iter().any(|text| matches!(text, Cow::Owned(_))) {
        *turn = Turn::call(turn.tool_name(), args.iter().map(|[name, value]| (name, value)));
    } else if let Some(text) = args.is_empty().then(|| change(&turn.text, origin)).flatten() {
        turn.text = text;
    }
    for label in turn.tool.iter_mut().flat_map(|it| it.changed.iter_mut().chain([&mut it.name])) {
        *label = change(label, TextOrigin::Written).unwrap_or_else(|| std::mem::take(label));
    }
}
