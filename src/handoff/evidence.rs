//! Quotes and turns in, the turns that hold each quote out, and whose words it is there.
//!
//! A quote is evidence when it is in the user's words, or in a tool result that is not just the
//! agent's own text coming back. All quotes are looked for together, so time stays linear.

use std::borrow::Cow;

use aho_corasick::AhoCorasick;
use foldhash::HashMap;
use memchr::memmem::Finder;

use super::draft;
use super::text::{core, squeezed};
use super::verdict::{Verdict, has_label};
use crate::slice::offset_in;
use crate::turn::{Action, Role, ShellLine, Turn, TurnNo, numbered};

/// Shorter quotes, such as `ok` or `3/50`, are found somewhere in any session. They count only as a
/// whole line of the user's.
pub const MIN_QUOTE_BYTES: usize = 8;
/// Up to here a vectorised search for each quote beats building one automaton for all.
const FEW_QUOTES: usize = 48;
/// How many places of a quote are noted in one turn of the user's.
const MOST_STARTS: usize = 8;

/// The turns that hold one quote, in order.
#[derive(Default)]
pub struct Places {
    /// As the user's words or a tool's output.
    pub evidence: Vec<TurnNo>,
    /// As the agent's own words.
    pub stated: Vec<TurnNo>,
    /// Where it starts in the user's turns, if it stands there as it is written.
    starts: Vec<(TurnNo, usize)>,
    /// A call has written it, so later results that hold it may be that text read back.
    written: bool,
}

/// Where quotes occur: as they are written, and with differences in white space ignored.
pub struct Evidence([HashMap<String, Places>; 2]);

impl Evidence {
    /// Each quote comes with the last turn that may back it.
    pub fn locate<'a>(quotes: impl Iterator<Item = (&'a str, TurnNo)>, turns: &[Turn]) -> Self {
        let mut quotes: Vec<_> = quotes.map(|(quote, saw)| (core(quote), saw)).collect();
        quotes.sort_unstable();
        quotes.dedup_by_key(|(quote, _)| *quote);
        let (short, long): (Vec<_>, Vec<_>) =
            quotes.into_iter().partition(|(it, _)| it.len() < MIN_QUOTE_BYTES);
        let exact =
            search(&long.iter().map(|(quote, _)| quote).collect::<Vec<_>>(), turns, |text| text);
        // Agents close up aligned columns and escape quotation marks when they quote.
        let missing = long.iter().zip(&exact).filter(|((_, saw), places)| !places.any_up_to(*saw));
        let missing: Vec<String> = missing.map(|((quote, _), _)| (*quote).to_owned()).collect();
        let loose: Vec<String> =
            missing.iter().map(|it| squeezed(&it.replace("\\\"", "\""))).collect();
        let mut loose = search(&loose, turns, |text| squeezed(&text).into());
        loose.iter_mut().for_each(|places| places.starts.clear());

        let mut found: HashMap<_, _> =
            short.iter().map(|(it, _)| ((*it).to_owned(), Places::default())).collect();
        for (number, turn) in
            numbered(turns).filter(|(_, it)| !short.is_empty() && it.role.is_users())
        {
            for line in turn.text.lines().map(str::trim) {
                if let Some(places) = found.get_mut(line) {
                    places.evidence.push(number);
                    places.note_start(number, offset_in(&turn.text, line));
                }
            }
        }
        found.extend(long.into_iter().map(|(quote, _)| quote.to_owned()).zip(exact));
        Self([found, missing.into_iter().zip(loose).collect()])
    }

    /// The places of a located quote, if any is at or before turn `saw`.
    pub fn of(&self, quote: &str, saw: TurnNo) -> Option<&Places> {
        let quote = Some(core(quote)).filter(|quote| !quote.is_empty())?;
        self.0.iter().filter_map(|found| found.get(quote)).find(|places| places.any_up_to(saw))
    }
}

impl Places {
    pub fn starts_in(&self, turn: TurnNo) -> impl Iterator<Item = usize> {
        let later = &self.starts[self.starts.partition_point(|start| start.0 < turn)..];
        later.iter().take_while(move |start| start.0 == turn).map(|start| start.1)
    }

    fn note_start(&mut self, turn: TurnNo, at: usize) {
        if self.starts.iter().nth_back(MOST_STARTS - 1).is_none_or(|start| start.0 != turn) {
            self.starts.push((turn, at));
        }
    }

    fn any_up_to(&self, saw: TurnNo) -> bool {
        self.evidence.first().into_iter().chain(self.stated.first()).any(|&turn| turn <= saw)
    }
}

/// Looks for the quotes in each turn's text as `view` shows it.
fn search(
    quotes: &[impl AsRef<[u8]>],
    turns: &[Turn],
    view: fn(Cow<str>) -> Cow<str>,
) -> Vec<Places> {
    let mut places: Vec<Places> = quotes.iter().map(|_| Places::default()).collect();
    if quotes.is_empty() {
        return places;
    }
    let automaton = (quotes.len() > FEW_QUOTES).then(|| AhoCorasick::new(quotes).ok()).flatten();
    let finders: Vec<Finder> =
        quotes.iter().filter(|_| automaton.is_none()).map(Finder::new).collect();
    for (number, turn) in numbered(turns) {
        let text = view(quotable(turn));
        let most = if turn.role.is_users() { MOST_STARTS } else { 1 };
        let hits_of = |(quote, finder): (usize, &Finder)| {
            finder.find_iter(text.as_bytes()).take(most).map(|at| (quote, at)).collect::<Vec<_>>()
        };
        let hits: Vec<(usize, usize)> = match &automaton {
            Some(all) => all
                .find_overlapping_iter(&*text)
                .map(|m| (m.pattern().as_usize(), m.start()))
                .collect(),
            None => finders.iter().enumerate().flat_map(hits_of).collect(),
        };
        let Some(speaker) = hits.first().and_then(|_| Speaker::of(turn, turns)) else { continue };
        for (quote, at) in hits {
            let places = &mut places[quote];
            if speaker == Speaker::User {
                places.note_start(number, at);
            }
            let is_evidence =
                speaker == Speaker::User || speaker == Speaker::Tool && !places.written;
            places.written |= speaker == Speaker::Writing && places.evidence.is_empty();
            let list = if is_evidence { &mut places.evidence } else { &mut places.stated };
            if list.last() != Some(&number) {
                list.push(number);
            }
        }
    }
    places
}

/// A turn's text with its verdict lines blanked, or each would prove its own quote.
fn quotable(turn: &Turn) -> Cow<'_, str> {
    let is_spoken = !matches!(turn.role, Role::Call | Role::Result);
    if !is_spoken || turn.carries_bundle() || !has_label(&turn.text) {
        return turn.text.as_str().into();
    }
    let cites = |line: &str| {
        Verdict::parse(line.trim_start_matches('>')).is_some_and(|it| !it.quote.is_empty())
    };
    let kept = |line| if cites(line) { " ".repeat(line.len()).into() } else { Cow::from(line) };
    turn.text.split('\n').map(kept).collect::<Vec<_>>().join("\n").into()
}

/// Whose words a turn holds.
#[derive(Clone, Copy, PartialEq)]
enum Speaker {
    User,
    Tool,
    Agent,
    /// A call that puts the agent's text where a tool can print it.
    Writing,
}

impl Speaker {
    /// `None` for a turn that backs nothing: a draft, a search for the quote, or an echo of either.
    fn of(turn: &Turn, turns: &[Turn]) -> Option<Self> {
        let cites = |turn: &Turn| has_label(&turn.text) && turn.text.contains("\"]");
        let is_draft = |turn: &Turn| draft::within(turn).is_some() || turn.asks_for_draft();
        match turn.role {
            _ if is_draft(turn) => None,
            Role::User | Role::Command | Role::Answer => Some(Self::User),
            Role::Assistant | Role::Summary | Role::Context => Some(Self::Agent),
            Role::Call => match turn.action() {
                _ if cites(turn) => None,
                Action::Search | Action::Read(_) | Action::Lookup => None,
                Action::Shell(line) if ShellLine(line).only_reads() => None,
                _ => Some(Self::Writing),
            },
            Role::Result => match turn.call_in(turns) {
                Some(call) if is_draft(call) || cites(call) && cites(turn) => None,
                Some(call) if repeats_a_model(call) => Some(Self::Agent),
                _ => Some(if cites(turn) { Self::Agent } else { Self::Tool }),
            },
        }
    }
}

/// Whether a call can only return what a model wrote, or what `snap` holds.
fn repeats_a_model(call: &Turn) -> bool {
    let is_bundles = |text: &str| text.contains(".snap/") || text.contains("HANDOFF.md");
    match call.action() {
        Action::Shell(line) => is_bundles(line) || ShellLine(line).only_repeats(),
        Action::Read(path) => is_bundles(path),
        Action::Delegate | Action::Todo | Action::Lookup | Action::Relay => true,
        _ => false,
    }
}
