//! A sentence that draws a conclusion in, a verdict with its evidence out.
//!
//! The claim is in the speaker's own words. The quote is the line of a recent tool result that the
//! claim speaks of, or else its own words.

use super::evidence::flaw;
use super::{Cue, Verdict, citation, shown};
use crate::handoff::prose::{Phrases, Sentence, Speech, Terms, item_text};
use crate::transcript::Turn;

const OWN_QUOTE_WORDS: usize = 8;
const DOCUMENT_SENTENCES: usize = 25;
const QUOTE_BYTES: usize = 120;

/// A sentence in its place.
#[derive(Clone, Copy)]
pub struct Said<'a> {
    pub speech: &'a Speech<'a>,
    pub index: usize,
    /// The speeches before it, by either speaker.
    pub earlier: &'a [Speech<'a>],
}

impl<'a> Said<'a> {
    pub fn sentence(self) -> &'a Sentence<'a> {
        &self.speech.sentences[self.index]
    }

    /// The speech just before.
    pub fn before(self) -> Option<&'a Speech<'a>> {
        self.earlier.last()
    }

    /// The verdict, unless nothing says what the sentence is about.
    pub fn verdict(self, cue: Cue, turns: &[Turn]) -> Option<Verdict> {
        let kind = cue.kind()?;
        if self.is_passing(cue) {
            return None;
        }
        let claim = if cue == Cue::Rejects { self.rejection()? } else { self.claim(cue, turns)? };
        let (turn, by_user) = (self.speech.turn, self.speech.is_users());
        let shown = (!by_user && cue != Cue::Decides)
            .then(|| shown::evidence(self, &self.with_neighbours(cue), turns))
            .flatten();
        let stated = shown.is_none() && !by_user;
        let own =
            || self.speech.sentences[self.index..].iter().take(2).find_map(|it| own_quote(it.text));
        let (source, quote) = shown.or_else(|| Some((turn, own()?)))?;
        let (quote, inferred_from) = (quote.to_owned(), Some(turn));
        Some(Verdict { kind, claim, turn: Some(source), quote, stated, inferred_from })
    }

    /// Whether the speaker is thinking aloud and goes on to doubt it, or it is a detail of a long
    /// document from the user, such as a plan or a template.
    fn is_passing(self, cue: Cue) -> bool {
        static DOUBTS: Phrases = Phrases::new(&["wait", "hmm", "maybe|unless", "what if"]);
        static LOOKS_UP: Phrases = Phrases::new(&[
            "find|locate|know|show me? what|where|which !@be|@causes",
            "find what is !@causes|wrong|going",
            "^ where @be|@do",
        ]);
        let sentences = &self.speech.sentences;
        if self.speech.is_users() {
            return sentences.len() > DOCUMENT_SENTENCES;
        }
        // "Found it" may be said of a file that the user asked for.
        let is_bare = cue == Cue::Proves && Terms::of(self.sentence().text).is_empty();
        let asked = self.earlier.iter().rev().take(DOCUMENT_SENTENCES).find(|it| it.is_users());
        if is_bare && asked.is_some_and(|it| it.says(&LOOKS_UP).is_some()) {
            return true;
        }
        let mut later = sentences[self.index + 1..].iter().take(DOCUMENT_SENTENCES);
        matches!(cue, Cue::Diagnoses | Cue::Proves) && later.any(|sentence| DOUBTS.opens(sentence))
    }

    /// What the conclusion is about: the sentence up to its reason.
    pub fn subject(self, claim: &str) -> Terms {
        let text = self.sentence().text;
        let reason = [": ", "; ", " — ", " because ", " since "]
            .iter()
            .filter_map(|mark| text.find(mark))
            .filter(|&at| text[..at].matches('`').count().is_multiple_of(2))
            .min();
        let heads = [&text[..reason.unwrap_or(0)], text, claim].into_iter().map(Terms::of);
        heads.into_iter().find(|terms| !terms.is_empty()).unwrap_or_default()
    }
}

/// As much of a line as is worth quoting, cut between words.
pub fn quotable(line: &str) -> &str {
    let line = line.trim();
    let kept = &line[..line.floor_char_boundary(QUOTE_BYTES)];
    if kept.len() == line.len() {
        line
    } else {
        kept.rsplit_once(' ').map_or(kept, |(words, _)| words.trim_end())
    }
}

/// The first words of a sentence, enough to find it in its turn.
fn own_quote(text: &str) -> Option<&str> {
    let cut = text.match_indices(' ').nth(OWN_QUOTE_WORDS).map_or(text, |(at, _)| &text[..at]);
    Some(quotable(cut)).filter(|quote| flaw(quote).is_none())
}

/// The verdict for a line that opens like one but cites nothing: the speaker's word for it.
pub fn uncited(verdict: Verdict, line: &str, speech: &Speech) -> Verdict {
    let quote =
        own_quote(item_text(line)).filter(|_| citation(line).is_none()).unwrap_or("").to_owned();
    Verdict { turn: Some(speech.turn), quote, stated: !speech.is_users(), ..verdict }
}
