//! Random words and values that a reader cannot guess from their context.

use std::collections::HashSet;
use std::ops::Range;

use fastrand::Rng;

use super::Kind;
use crate::slice::offset_in;

const TOPIC_WORDS: usize = 16;

/// A script besides Latin in which phrases can be planted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Script {
    /// Kanji and both kana
    Japanese,
    /// Simplified Chinese
    Chinese,
    /// Cyrillic
    Russian,
}

impl Script {
    pub(super) fn kind(self) -> Kind {
        match self {
            Self::Japanese => Kind::Japanese,
            Self::Chinese => Kind::Chinese,
            Self::Russian => Kind::Russian,
        }
    }
}

/// A seeded source of words. None of the 2,048 English ones makes a line look like a secret.
pub(super) struct Vocabulary {
    pub rng: Rng,
    english: Vec<&'static str>,
    labels: HashSet<String>,
    topic: Vec<&'static str>,
}

impl Vocabulary {
    pub fn new(seed: u64) -> Self {
        let english = include_str!("words/english.txt").split_whitespace().collect();
        let (labels, topic) = (HashSet::new(), Vec::new());
        let mut words = Self { rng: Rng::with_seed(seed), english, labels, topic };
        words.change_topic();
        words
    }

    /// Picks the words that fill blanks. So few soon recur, and are then drawn narrow.
    pub fn change_topic(&mut self) {
        self.topic = (0..TOPIC_WORDS).map(|_| self.word()).collect();
    }

    /// A word of the topic.
    pub fn familiar(&mut self) -> &'static str {
        self.topic[self.rng.usize(..self.topic.len())]
    }

    /// Where the last word of the topic stands in `line`.
    pub fn last_familiar(&self, line: &str) -> Option<Range<usize>> {
        let mut words = line.rsplit(|c: char| !c.is_ascii_alphabetic());
        let word = words.find(|word| self.topic.contains(word))?;
        Some(offset_in(line, word)..offset_in(line, word) + word.len())
    }

    /// One of the lines of `forms`, with a word for each `@`, a name for each `&` and a number for
    /// each `#`. Every form ends near a blank, so no line can be guessed from its opening. Lines of
    /// random words alone would be far harder than real ones: a strong reader misread half in `medium`.
    pub fn line(&mut self, forms: &str) -> String {
        let forms: Vec<_> = forms.lines().collect();
        let form = forms[self.rng.usize(..forms.len())];
        let fill = |c| match c {
            '@' => self.familiar().to_owned(),
            '&' => camel_case(&[self.familiar(), self.familiar()]),
            '#' => self.rng.u16(10..1000).to_string(),
            c => c.to_string(),
        };
        form.chars().map(fill).collect()
    }

    pub fn word(&mut self) -> &'static str {
        self.english[self.rng.usize(..self.english.len())]
    }

    pub fn phrase(&mut self, words: usize) -> String {
        (0..words).map(|_| self.word()).collect::<Vec<_>>().join(" ")
    }

    /// Two words that name one probe and no other.
    pub fn label(&mut self) -> String {
        loop {
            let label = format!("{}-{}", self.word(), self.word());
            if self.labels.insert(label.clone()) {
                return label;
            }
        }
    }

    pub fn name(&mut self) -> String {
        camel_case(&[(); 3].map(|()| self.word()))
    }

    /// Two words of one length that differ in a letter, or in two if they are long.
    pub fn look_alikes(&mut self) -> [&'static str; 2] {
        loop {
            let word = self.word();
            let is_alike = |other: &&str| {
                let differing = word.bytes().zip(other.bytes()).filter(|(a, b)| a != b).count();
                other.len() == word.len() && (1..=word.len().div_ceil(5)).contains(&differing)
            };
            let alike: Vec<_> = self.english.iter().copied().filter(is_alike).collect();
            if let Some(other) = self.rng.choice(alike) {
                return [word, other];
            }
        }
    }

    pub fn hex_id(&mut self) -> String {
        format!("{:012x}", self.rng.u64(..1 << 48))
    }

    pub fn number(&mut self) -> String {
        self.rng.u32(1_000_000..10_000_000).to_string()
    }

    /// Three words, spaced as the script spaces them.
    pub fn foreign_phrase(&mut self, script: Script) -> String {
        let (list, space) = match script {
            Script::Japanese => (include_str!("words/japanese.txt"), ""),
            Script::Chinese => (include_str!("words/chinese.txt"), ""),
            Script::Russian => (include_str!("words/russian.txt"), " "),
        };
        let list: Vec<_> = list.split_whitespace().collect();
        [(); 3].map(|()| list[self.rng.usize(..list.len())]).join(space)
    }
}

fn camel_case(words: &[&str]) -> String {
    let capital = |word: &&str| word[..1].to_uppercase() + &word[1..];
    words[..1].concat() + &words[1..].iter().map(capital).collect::<String>()
}
