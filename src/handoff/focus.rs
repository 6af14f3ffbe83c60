//! A focus and turns in, how much each turn bears on it out, by BM25.
//!
//! Words are split as in paths and identifiers, so "token refresh" finds `refreshToken` and
//! `auth/token_refresh.rs`. Only the focus's own words are counted; there is no index.

use aho_corasick::AhoCorasick;

use crate::turn::{Turn, TurnNo};

/// The usual BM25 constants: how soon repeats stop counting, and how much length is held against.
const K1: f32 = 1.2;
const B: f32 = 0.75;
const MAX_WORDS: usize = 64;
/// How long a word may go on after its stem: "log" finds "logs" but not "logarithm".
const MAX_ENDING: usize = 3;

/// The words of a focus, ready to be counted in texts.
struct Query(AhoCorasick);

impl Query {
    fn new(focus: &str) -> Option<Self> {
        let mut words: Vec<String> = stems(focus).flat_map(pieces).take(MAX_WORDS).collect();
        words.sort_unstable();
        words.dedup();
        let finder = AhoCorasick::builder().ascii_case_insensitive(true).build(&words).ok()?;
        (!words.is_empty()).then_some(Self(finder))
    }

    /// How often each word occurs in a text, for those that do.
    fn count(&self, text: &str) -> Vec<(usize, f32)> {
        let bytes = text.as_bytes();
        let mut counts: Vec<(usize, f32)> = Vec::new();
        for found in self.0.find_overlapping_iter(text) {
            let before = found.start().checked_sub(1).map_or(b' ', |at| bytes[at]);
            let is_hump = bytes[found.start()].is_ascii_uppercase() && before.is_ascii_lowercase();
            let ending = bytes[found.end()..]
                .iter()
                .take(MAX_ENDING + 1)
                .take_while(|b| b.is_ascii_lowercase());
            if (is_hump || !before.is_ascii_alphanumeric()) && ending.count() <= MAX_ENDING {
                let word = found.pattern().as_usize();
                match counts.iter_mut().find(|(known, _)| *known == word) {
                    Some((_, count)) => *count += 1.0,
                    None => counts.push((word, 1.0)),
                }
            }
        }
        counts
    }
}

/// The stems of the words that carry a subject, with paths and identifiers taken apart.
fn stems(text: &str) -> impl Iterator<Item = &str> {
    const EMPTY: &str = "a an the this that it its i we you is are was be do not and or but if as at \
        by for from in into of on to with about why how what";
    let words = text.split(|c: char| !c.is_alphanumeric()).flat_map(humps);
    words.filter(|word| !EMPTY.split(' ').any(|it| it.eq_ignore_ascii_case(word))).map(|word| {
        let stem = ["ing", "ed", "es", "s", "e"].iter().find_map(|end| word.strip_suffix(end));
        stem.filter(|stem| stem.len() >= 3).unwrap_or(word)
    })
}

/// Cuts `camelCase` at its capitals.
fn humps(mut word: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let is_hump = |pair: &[u8]| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase();
        let cut = word.as_bytes().windows(2).position(is_hump);
        let (hump, rest) = word.split_at(cut.map_or(word.len(), |at| at + 1));
        word = rest;
        Some(hump).filter(|hump| !hump.is_empty())
    })
}

/// A word as it is searched for. Scripts without spaces are searched by pairs of characters.
fn pieces(word: &str) -> Vec<String> {
    let letters: Vec<char> = word.chars().collect();
    if letters.len() > 2 && letters.iter().any(|c| ('\u{3040}'..='\u{9fff}').contains(c)) {
        return letters.windows(2).map(String::from_iter).collect();
    }
    vec![word.to_lowercase()]
}

/// How the turns rank for a focus. With no focus, the latest rank highest.
#[derive(Default)]
pub struct Ranking {
    query: Option<Query>,
    /// How rare each word is; 0 for one that the history lacks.
    weights: Vec<f32>,
    scores: Vec<f32>,
}

impl Ranking {
    pub fn new(focus: &str, turns: &[Turn]) -> Self {
        let Some(query) = Query::new(focus) else { return Self::default() };
        let counts: Vec<_> = turns.iter().map(|turn| query.count(&turn.text)).collect();
        let mut holders = vec![0.0_f32; query.0.patterns_len()];
        counts.iter().flatten().for_each(|(word, _)| holders[*word] += 1.0);
        let total = turns.len() as f32;
        let rarity =
            |held: f32| if held == 0.0 { 0.0 } else { ((total + 1.0) / (held + 0.5)).ln() };
        let weights: Vec<f32> = holders.into_iter().map(rarity).collect();
        let mean_len = turns.iter().map(|turn| turn.text.len()).sum::<usize>() as f32 / total;
        let scores = counts.iter().zip(turns).map(|(counts, turn)| {
            let damping = K1 * (1.0 - B + B * turn.text.len() as f32 / mean_len);
            counts.iter().map(|&(word, n)| weights[word] * n * (K1 + 1.0) / (n + damping)).sum()
        });
        Self { scores: scores.collect(), query: Some(query), weights }
    }

    /// The turns that bear most on the focus, best first.
    pub fn turns(&self, count: usize) -> Vec<TurnNo> {
        let scored = (1..).zip(&self.scores).filter(|(_, score)| **score > 0.0);
        let best = self.best(scored.map(|(turn, _)| (turn, "")).collect(), count);
        best.iter().map(|(turn, _)| *turn).collect()
    }

    /// At most `count` of the items, which come oldest first: the latest in their order or, with a
    /// focus, the most relevant first. An item scores by its own text and by its turn.
    pub fn best<T: AsRef<str>>(
        &self,
        mut items: Vec<(TurnNo, T)>,
        count: usize,
    ) -> Vec<(TurnNo, T)> {
        let Some(query) = &self.query else {
            return items.split_off(items.len().saturating_sub(count));
        };
        items.reverse();
        items.sort_by_cached_key(|(turn, text)| {
            let own: f32 =
                query.count(text.as_ref()).iter().map(|(word, _)| self.weights[*word]).sum();
            let score = own * (K1 + 1.0) + self.scores.get(*turn as usize - 1).unwrap_or(&0.0);
            // Floats that are not negative sort as their bits do.
            std::cmp::Reverse(score.abs().to_bits())
        });
        items.truncate(count);
        items
    }
}

/// The share of a focus's words that occur in the history, from 0 (none) to 1 (all).
pub fn shared_with_history(focus: &str, turns: &[Turn]) -> f64 {
    let weights = Ranking::new(focus, turns).weights;
    weights.iter().filter(|weight| **weight > 0.0).count() as f64 / weights.len().max(1) as f64
}
