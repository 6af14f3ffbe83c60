//! Random words and values that a reader cannot guess from their context.

use std::collections::HashSet;

use fastrand::Rng;

use super::Kind;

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
}

impl Vocabulary {
    pub fn new(seed: u64) -> Self {
        let english = include_str!("words/english.txt").split_whitespace().collect();
        Self { rng: Rng::with_seed(seed), english, labels: HashSet::new() }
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

    pub fn camel_case(&mut self, words: usize) -> String {
        let mut name = self.word().to_owned();
        for _ in 1..words {
            let (first, rest) = self.word().split_at(1);
            name.extend([&first.to_uppercase(), rest]);
        }
        name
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
