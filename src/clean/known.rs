//! The secrets that look random, and so are redacted wherever else they stand.

use std::collections::BTreeSet;

use aho_corasick::{AhoCorasick, MatchKind};

use super::{Finding, replace};
use crate::turn::Losses;

/// How many are searched for.
const MAX_KNOWN: usize = 4096;

/// A value, and what its marker calls it.
pub type Secret = (String, &'static str);

/// Secrets in the order in which they were found. They are never stored.
#[derive(Clone, Default)]
pub struct Known {
    pub secrets: Vec<Secret>,
    search: Option<AhoCorasick>,
}

impl Known {
    fn new(secrets: Vec<Secret>) -> Self {
        // The prefilter looks for bytes that it takes to be rare, and stops at every word if they are not.
        let mut builder = AhoCorasick::builder();
        builder.match_kind(MatchKind::LeftmostLongest).prefilter(false);
        let build = || builder.build(secrets.iter().map(|(value, _)| value)).ok();
        Self { search: (!secrets.is_empty()).then(build).flatten(), secrets }
    }

    /// Adds these, and returns the new ones as they may stand in text that was redacted before.
    pub fn learn(&mut self, found: Vec<Secret>) -> Self {
        let mut seen: BTreeSet<_> = self.secrets.iter().map(|(value, _)| value).collect();
        let new = found.iter().filter(|(value, _)| seen.insert(value));
        let new: Vec<_> = new.take(MAX_KNOWN - self.secrets.len()).cloned().collect();
        if new.is_empty() {
            return Self::default();
        }
        // A value that holds an older one has by now a marker in that place.
        let marked =
            |(value, kind): &Secret| Some((self.redact(value, &mut Losses::default())?, *kind));
        let earlier = Self::new(new.iter().filter_map(marked).chain(new.clone()).collect());
        *self = if self.is_empty() {
            earlier.clone()
        } else {
            Self::new([&self.secrets[..], &new].concat())
        };
        earlier
    }

    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    /// The text without them, or `None` if it has none.
    pub fn redact(&self, text: &str, losses: &mut Losses) -> Option<String> {
        let found = self.search.as_ref()?.find_iter(text);
        let found =
            found.map(|it| Finding::secret(it.range(), self.secrets[it.pattern().as_usize()].1));
        replace(text, found.collect(), losses)
    }
}
