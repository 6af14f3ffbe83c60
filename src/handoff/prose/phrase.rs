//! Kinds of sentences, written as short patterns over words.
//!
//! | In a pattern | Matches |
//! |---|---|
//! | `a\|b` | one of these words; `,` is any clause break, `<quoted>` any code or quotation |
//! | `a\|b?` | the same, or nothing |
//! | `!a\|b` | a place where none of these words comes next |
//! | `@name` | a word of that class in [`classes`] |
//! | `_`, `_?` | any one word; the same, or nothing |
//! | `-ing`, `-s` | any word that ends in "ing"; in "s" or "ed" |
//! | `Name` | any word with a capital, or code |
//! | `*` | up to [`MAX_GAP`] words of the same clause |
//! | `^`, `$` | the start of a clause, after its lead-ins; its end |
//!
//! Classes, endings and `Name` may stand among alternatives.
//!
//! A regular expression set would do the same, but compiling one takes longer than the whole
//! handoff may.

use std::ops::Range;
use std::sync::OnceLock;

use super::words::{BREAK, Key, Word, key};
use super::{Sentence, classes};

const MAX_GAP: usize = 8;

/// One bit for each word. A phrase is tried only on sentences that have a bit of each of its steps.
pub fn signature(keys: impl IntoIterator<Item = Key>) -> u128 {
    keys.into_iter().fold(0, |bits, key| bits | 1 << (key >> 25))
}

/// The words that may stand in one place.
#[derive(Default)]
struct Choice {
    keys: Vec<Key>,
    gerund: bool,
    inflected: bool,
    name: bool,
}

impl Choice {
    fn parse(words: &str) -> Self {
        let mut choice = Self::default();
        for word in words.split('|') {
            debug_assert!(!word.starts_with('@') || classes::members(word).is_some(), "{word}");
            match word {
                "-ing" => choice.gerund = true,
                "-s" => choice.inflected = true,
                "Name" => choice.name = true,
                _ => choice.keys.extend(classes::members(word).unwrap_or(word).split('|').map(key)),
            }
        }
        choice
    }

    fn has(&self, word: &Word) -> bool {
        self.gerund && word.gerund
            || self.inflected && word.inflected
            || self.name && word.name
            || self.keys.contains(&word.key)
    }

    fn signature(&self) -> u128 {
        if self.gerund || self.inflected || self.name {
            u128::MAX
        } else {
            signature(self.keys.iter().copied())
        }
    }
}

enum Step {
    Word(Choice),
    Optional(Choice),
    Not(Choice),
    Any,
    OptionalAny,
    Gap,
    Start,
    End,
}

impl Step {
    fn parse(text: &str) -> Self {
        match text {
            "_" => Self::Any,
            "_?" => Self::OptionalAny,
            "*" => Self::Gap,
            "^" => Self::Start,
            "$" => Self::End,
            _ if text.starts_with('!') => Self::Not(Choice::parse(&text[1..])),
            _ if text.ends_with('?') => Self::Optional(Choice::parse(&text[..text.len() - 1])),
            _ => Self::Word(Choice::parse(text)),
        }
    }
}

struct Phrase {
    steps: Vec<Step>,
    /// The signature of each step that takes a word.
    needs: Vec<u128>,
    /// The signature of the words that a match can begin with.
    first: u128,
}

impl Phrase {
    fn parse(pattern: &str) -> Self {
        let steps: Vec<Step> = pattern.split_whitespace().map(Step::parse).collect();
        let needs = steps.iter().filter_map(|step| match step {
            Step::Word(choice) => Some(choice.signature()),
            _ => None,
        });
        let first = match steps.iter().find(|step| !matches!(step, Step::Start | Step::Not(_))) {
            Some(Step::Word(choice)) => choice.signature(),
            _ => u128::MAX,
        };
        Self { needs: needs.collect(), first, steps }
    }

    fn find(&self, sentence: &Sentence, starts: Range<usize>) -> Option<Range<usize>> {
        if self.needs.iter().any(|bits| bits & sentence.signature == 0) {
            return None;
        }
        let (words, skipped) = (&sentence.words[..], starts.start);
        let is_anchored = matches!(self.steps.first(), Some(Step::Start));
        let may_begin =
            |word: &Word| (word.opens || !is_anchored) && self.first & signature([word.key]) != 0;
        let mut starts = starts.zip(words.iter().skip(skipped)).filter(|(_, word)| may_begin(word));
        starts.find_map(|(at, _)| Some(at..end_of(&self.steps, words, at)?))
    }
}

/// Where the steps end when they are matched from `at`.
fn end_of(steps: &[Step], words: &[Word], at: usize) -> Option<usize> {
    let Some((step, rest)) = steps.split_first() else { return Some(at) };
    let word = words.get(at);
    let among = |choice: &Choice| word.is_some_and(|word| choice.has(word));
    let then = |holds: bool, next: usize| if holds { end_of(rest, words, next) } else { None };
    let in_clause = |at: usize| words.get(at).is_some_and(|word| word.key != BREAK);
    match step {
        Step::Word(choice) => then(among(choice), at + 1),
        Step::Optional(choice) => then(among(choice), at + 1).or_else(|| then(true, at)),
        Step::Not(choice) => then(!among(choice), at),
        Step::Any => then(in_clause(at), at + 1),
        Step::OptionalAny => then(true, at).or_else(|| then(in_clause(at), at + 1)),
        Step::Start => then(word.is_some_and(|word| word.opens), at),
        Step::End => then(!in_clause(at), at),
        Step::Gap => (at..=at + MAX_GAP)
            .take_while(|&next| next == at || in_clause(next - 1))
            .find_map(|next| then(true, next)),
    }
}

/// The patterns of one kind of sentence, parsed on first use.
pub struct Phrases(&'static [&'static str], OnceLock<Vec<Phrase>>);

impl Phrases {
    pub const fn new(patterns: &'static [&'static str]) -> Self {
        Self(patterns, OnceLock::new())
    }

    /// The words of the first pattern that matches from a place in `starts`.
    pub fn find_in(&self, sentence: &Sentence, starts: Range<usize>) -> Option<Range<usize>> {
        let phrases = self.1.get_or_init(|| self.0.iter().map(|p| Phrase::parse(p)).collect());
        phrases.iter().find_map(|phrase| phrase.find(sentence, starts.clone()))
    }

    pub fn find(&self, sentence: &Sentence) -> Option<Range<usize>> {
        self.find_in(sentence, 0..sentence.words.len())
    }

    pub fn matches(&self, sentence: &Sentence) -> bool {
        self.find(sentence).is_some()
    }

    /// Whether a pattern matches at the start of the sentence, among or after its lead-ins.
    pub fn opens(&self, sentence: &Sentence) -> bool {
        let lead_ins = sentence.words.iter().take_while(|word| word.is_lead_in()).count();
        self.find_in(sentence, 0..lead_ins + 1).is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_kind_of_step_matches_and_refuses() {
        static PHRASE: Phrases = Phrases::new(&["^ stop -ing * @the? tests !pass $"]);
        let matches = |text| PHRASE.matches(&Sentence::new(text, 0));
        assert!(matches("Ok, please stop running all of the tests, thanks"));
        assert!(matches("stop running tests"));
        assert!(!matches("we stop running tests"));
        assert!(!matches("stop the tests"));
        assert!(!matches("stop running, tests"));
        assert!(!matches("stop running tests now"));
    }
}
