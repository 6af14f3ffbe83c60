//! Quotes and turns in, the grade of each quote out.
//!
//! A quote is evidence when it is in the user's words, or in a tool result that is not just the
//! agent's own text coming back. All quotes are looked for together, so time stays linear.

use std::borrow::Cow;
use std::fmt;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;
use foldhash::HashMap;
use memchr::memmem::Finder;

use super::{citation, is_verdict_line};
use crate::handoff::prose::{Terms, clip};
use crate::handoff::shell;
use crate::transcript::{Action, Role, Turn, TurnNo, numbered};

/// Shorter quotes, such as `ok` or `3/50`, are found somewhere in any session.
const MIN_QUOTE_BYTES: usize = 8;
/// Up to here a vectorised search for each quote beats building one automaton for all.
const FEW_QUOTES: usize = 48;

/// How well a quote backs a verdict, and the turn that holds it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grade {
    Evidenced(TurnNo),
    Stated(TurnNo),
    Unsupported(Flaw),
}

/// Why a verdict is unsupported.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flaw {
    NoQuote,
    TooShort,
    NotFound,
}

impl fmt::Display for Flaw {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::NoQuote => "it quotes no evidence",
            Self::TooShort => "its quote is too short to prove anything",
            Self::NotFound => "its quote is in no earlier turn",
        })
    }
}

/// The turns that hold one quote, in order.
#[derive(Default)]
struct Places {
    evidence: Vec<TurnNo>,
    own_words: Vec<TurnNo>,
    /// A call has written it, so later results that hold it may be that text read back.
    written: bool,
}

/// Where each of a set of quotes occurs.
pub struct Quotes(HashMap<String, Places>);

impl Quotes {
    pub fn locate<'a>(quotes: impl IntoIterator<Item = &'a str>, turns: &[Turn]) -> Self {
        let mut quotes: Vec<&str> = quotes.into_iter().filter(|q| flaw(q).is_none()).collect();
        quotes.sort_unstable();
        quotes.dedup();
        let exact: Vec<&str> = quotes.iter().map(|quote| core(quote)).collect();
        let mut places = search(&exact, turns, |text| text);
        // Agents close up aligned columns and escape quotation marks when they quote.
        let missing: Vec<usize> = (0..quotes.len())
            .filter(|&at| places[at].evidence.is_empty() && places[at].own_words.is_empty())
            .collect();
        let loose: Vec<String> =
            missing.iter().map(|&at| squeezed(&exact[at].replace("\\\"", "\""))).collect();
        let loose: Vec<&str> = loose.iter().map(String::as_str).collect();
        for (at, found) in
            missing.into_iter().zip(search(&loose, turns, |text| squeezed(&text).into()))
        {
            places[at] = found;
        }
        Self(quotes.into_iter().map(str::to_owned).zip(places).collect())
    }

    /// Grades a located quote by the turns before `said`. The cited turn is kept if it is as good
    /// as any; otherwise the nearest evidence is named.
    pub fn grade(&self, quote: &str, cited: Option<TurnNo>, said: TurnNo) -> Grade {
        let Some(places) = self.0.get(quote) else {
            return Grade::Unsupported(flaw(quote).unwrap_or(Flaw::NotFound));
        };
        let pick = |turns: &[TurnNo]| {
            let earlier = &turns[..turns.partition_point(|&turn| turn < said)];
            cited.filter(|turn| earlier.binary_search(turn).is_ok()).or(earlier.last().copied())
        };
        let evidenced = pick(&places.evidence).map(Grade::Evidenced);
        let stated = || pick(&places.own_words).map(Grade::Stated);
        evidenced.or_else(stated).unwrap_or(Grade::Unsupported(Flaw::NotFound))
    }

    /// Whether a located quote is in this turn at all.
    pub fn is_in(&self, quote: &str, turn: TurnNo) -> bool {
        let has = |turns: &[TurnNo]| turns.binary_search(&turn).is_ok();
        self.0.get(quote).is_some_and(|places| has(&places.evidence) || has(&places.own_words))
    }
}

/// A quote without the ellipses that show where it was cut.
fn core(quote: &str) -> &str {
    quote.trim_matches(['…', ' ']).trim_start_matches("...").trim_end_matches("...").trim()
}

pub fn flaw(quote: &str) -> Option<Flaw> {
    let quote = squeezed(core(quote));
    let says_something = || quote.split(' ').count() > 3 || !Terms::of(&quote).is_empty();
    match quote.len() {
        0 => Some(Flaw::NoQuote),
        MIN_QUOTE_BYTES.. if says_something() => None,
        _ => Some(Flaw::TooShort),
    }
}

fn squeezed(text: &str) -> String {
    clip(text, usize::MAX)
}

/// Looks for the quotes in each turn's text as `view` shows it.
fn search(quotes: &[&str], turns: &[Turn], view: fn(Cow<str>) -> Cow<str>) -> Vec<Places> {
    let mut places: Vec<Places> = quotes.iter().map(|_| Places::default()).collect();
    if quotes.is_empty() {
        return places;
    }
    let automaton = (quotes.len() > FEW_QUOTES).then(|| AhoCorasick::new(quotes).ok()).flatten();
    let finders: Vec<Finder> =
        quotes.iter().filter(|_| automaton.is_none()).map(Finder::new).collect();
    for (number, turn) in numbered(turns) {
        let (text, prints_verdicts) = without_citations(turn);
        let text = view(text);
        let hits: Vec<usize> = match &automaton {
            Some(all) => {
                all.find_overlapping_iter(&*text).map(|m| m.pattern().as_usize()).collect()
            }
            None => {
                (0..quotes.len()).filter(|&q| finders[q].find(text.as_bytes()).is_some()).collect()
            }
        };
        if hits.is_empty() {
            continue;
        }
        let source = Source::of(turn, turns);
        for quote in hits {
            let places = &mut places[quote];
            let is_evidence = match source {
                Source::User => true,
                Source::Tool => !places.written && !prints_verdicts,
                Source::Agent | Source::Writing => false,
            };
            places.written |= source == Source::Writing && places.evidence.is_empty();
            let list = if is_evidence { &mut places.evidence } else { &mut places.own_words };
            if list.last() != Some(&number) {
                list.push(number);
            }
        }
    }
    places
}

/// A turn's text to search, and whether it is a result that prints verdicts. A speaker's verdict
/// lines are left out, or each would prove its own quote.
fn without_citations(turn: &Turn) -> (Cow<'_, str>, bool) {
    static LABELS: LazyLock<[Finder; 3]> =
        LazyLock::new(|| ["RULED OUT", "CONFIRMED", "DECIDED"].map(Finder::new));
    let text = &turn.text;
    let cites = LABELS.iter().any(|label| label.find(text.as_bytes()).is_some());
    if cites && (turn.role == Role::Assistant || turn.role.is_users()) {
        let cites =
            |line: &str| is_verdict_line(line.trim_start_matches('>')) && citation(line).is_some();
        let lines = text.lines().filter(|line| !cites(line));
        return (lines.collect::<Vec<_>>().join("\n").into(), false);
    }
    (text.into(), cites && text.contains("\"]"))
}

/// Whose words a turn holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Source {
    User,
    Tool,
    Agent,
    /// A call that puts the agent's text where a tool can print it.
    Writing,
}

impl Source {
    pub fn of(turn: &Turn, turns: &[Turn]) -> Self {
        match turn.role {
            Role::User | Role::Command | Role::Answer => Self::User,
            Role::Assistant | Role::Summary | Role::Context => Self::Agent,
            // Searching for a line does not put it there.
            Role::Call => match turn.action() {
                Action::Search | Action::Read(_) => Self::Agent,
                Action::Shell(command) if shell::only_reads(command) => Self::Agent,
                _ => Self::Writing,
            },
            Role::Result => match shell::call_of(turn, turns) {
                Some(call) if repeats_a_model(call) => Self::Agent,
                _ => Self::Tool,
            },
        }
    }
}

/// Whether a call can only return what a model wrote, or what `snap` holds.
fn repeats_a_model(call: &Turn) -> bool {
    let name = call.tool_name().to_ascii_lowercase();
    let is_bundles = |text: &str| text.contains(".snap/") || text.contains("HANDOFF.md");
    let delegates = matches!(&*name, "taskoutput" | "wait_agent" | "think");
    delegates
        || name.split(['_', '-', '.']).any(|part| part == "snap" || part == "snapctx")
        || match call.action() {
            Action::Shell(command) => is_bundles(command) || shell::only_repeats(command),
            Action::Read(path) => is_bundles(path),
            Action::Delegate | Action::Todo => true,
            _ => false,
        }
}
