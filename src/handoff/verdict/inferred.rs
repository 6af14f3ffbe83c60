//! A sentence that draws a conclusion in, a verdict with its evidence out.
//!
//! The claim is the speaker's own sentence, with a neighbour where it would not stand alone. The
//! quote is the line of a recent tool result that the claim speaks of, or else its own words.

use super::evidence::{Source, flaw};
use super::{Cue, Kind, Verdict, classify};
use crate::handoff::prose::{Phrases, Sentence, Speech, Terms, clip, key, plain, stems};
use crate::handoff::shell;
use crate::transcript::{Action, Role, Turn, TurnNo};

const CLAIM_WORDS: usize = 60;
const OWN_QUOTE_WORDS: usize = 8;
/// A sentence with fewer terms than this needs a neighbour to be understood.
const STANDS_ALONE: usize = 5;
/// How far back from a reply its evidence is looked for, and how much of each end of a result.
const RECENT_TURNS: usize = 10;
const RESULT_END_BYTES: usize = 3000;
const QUOTE_BYTES: usize = 120;

static LEANS_BACK: Phrases = Phrases::new(&["so|that|this|it|which|they|therefore|those"]);
static ANNOUNCES: Phrases = Phrases::new(&[
    "^ let me|us",
    "^ i|we will|need|can|could|should|suggest|propose|recommend",
    "^ i am -ing",
    "^ next|trying",
    "want me to",
    "^ should|shall i|we",
]);

/// A sentence in its place.
#[derive(Clone, Copy)]
pub struct Said<'a> {
    pub speech: &'a Speech<'a>,
    pub index: usize,
    /// The speech before, by either speaker.
    pub before: Option<&'a Speech<'a>>,
}

impl<'a> Said<'a> {
    pub fn sentence(self) -> &'a Sentence<'a> {
        &self.speech.sentences[self.index]
    }

    /// The verdict, unless nothing says what the sentence is about.
    pub fn verdict(self, cue: Cue, turns: &[Turn]) -> Option<Verdict> {
        let kind = match cue {
            Cue::Excludes | Cue::TriedInVain | Cue::Rejects => Kind::RuledOut,
            Cue::Proves | Cue::Diagnoses => Kind::Confirmed,
            Cue::Decides => Kind::Decided,
            Cue::Suspects | Cue::LeavesOpen | Cue::Retracts => return None,
        };
        let claim = if cue == Cue::Rejects { self.rejection()? } else { self.claim(cue)? };
        let (turn, by_user) = (self.speech.turn, self.speech.is_users());
        let shown = (!by_user && cue != Cue::Decides).then(|| self.shown_by(turns)).flatten();
        let stated = shown.is_none() && !by_user;
        let (source, quote) = shown.or_else(|| Some((turn, own_quote(self.sentence().text)?)))?;
        let (quote, inferred_from) = (quote.to_owned(), Some(turn));
        Some(Verdict { kind, claim, turn: Some(source), quote, stated, inferred_from })
    }

    /// The sentence, with the neighbours that it needs.
    pub fn claim(self, cue: Cue) -> Option<String> {
        let sentence = self.sentence();
        let terms = Terms::of(sentence.text).len();
        let is_short = terms < STANDS_ALONE;
        let leans_back = LEANS_BACK.opens(sentence);
        let earlier = self.neighbour(self.index.wrapping_sub(1)).filter(|earlier| {
            earlier.line == sentence.line && (leans_back || is_short && cue != Cue::Diagnoses)
        });
        let later = self.neighbour(self.index + 1).filter(|later| {
            let follows = later.line == sentence.line || sentence.is_label();
            follows && (sentence.is_label() || is_short && earlier.is_none())
        });
        let parts: Vec<_> =
            [earlier, Some(sentence), later].into_iter().flatten().map(|s| s.text).collect();
        let claim = clip(&plain(&parts.join(" ")), CLAIM_WORDS);
        if cue == Cue::TriedInVain && leans_back && self.index == 0 && terms < 3 {
            return Some(format!("{}: {claim}", self.proposal()?));
        }
        let has_subject = Terms::of(&claim).len() > usize::from(leans_back && terms == 0);
        has_subject.then(|| claim.trim_end_matches(':').to_owned())
    }

    /// A neighbouring sentence that states something and draws no conclusion of its own.
    fn neighbour(self, index: usize) -> Option<&'a Sentence<'a>> {
        self.speech.sentences.get(index).filter(|sentence| {
            sentence.word_count() > 3
                && !sentence.heading
                && !sentence.is_question()
                && !ANNOUNCES.matches(sentence)
                && classify(sentence, self.speech.is_users())
                    .is_none_or(|cue| cue == Cue::Diagnoses)
        })
    }

    /// A refusal often names only what to do instead, so the claim says what was turned down.
    fn rejection(self) -> Option<String> {
        static OBJECTS: Phrases =
            Phrases::new(&["no|nope|nah|revert|undo|scrap|roll|that|this|it"]);
        let reply = self.before.filter(|before| !before.is_users())?;
        if !OBJECTS.opens(self.sentence()) {
            return Some(format!("the user objected: \"{}\"", self.claim(Cue::Rejects)?));
        }
        let words =
            self.claim(Cue::Rejects).unwrap_or_else(|| clip(self.sentence().text, CLAIM_WORDS));
        Some(format!("the approach of turn {}. The user: \"{words}\"", reply.turn))
    }

    /// What the speech before this one said would be tried, in quotation marks.
    fn proposal(self) -> Option<String> {
        static TRIES: Phrases = Phrases::new(&["try|trying|raise|increase|add|disable|switch|set"]);
        let sentence = self.before?.sentences.last().filter(|sentence| TRIES.matches(sentence))?;
        Some(format!("\"{}\"", clip(plain(sentence.text).trim_end_matches([':', '.']), 30)))
    }

    /// The line of a result since the speech before that has most in common with the paragraph.
    fn shown_by<'t>(self, turns: &'t [Turn]) -> Option<(TurnNo, &'t str)> {
        let sentences = &self.speech.sentences;
        let nearby = &sentences[self.index.saturating_sub(2)..sentences.len().min(self.index + 2)];
        let terms = Terms::of(&nearby.iter().map(|s| s.text).collect::<Vec<_>>().join(" "));
        let end = self.speech.turn as usize - 1;
        let start = self.before.map_or(0, |before| before.turn as usize);
        let recent = (start.max(end.saturating_sub(RECENT_TURNS))..end).filter_map(|index| {
            let result = &turns[index];
            let is_output = result.role == Role::Result && result.changed().is_empty();
            (is_output && Source::of(result, turns) == Source::Tool).then_some(())?;
            let call = shell::call_of(result, turns);
            // A file or a search shares words with any talk about it; a command's output seldom does.
            let ran =
                matches!(call.map(Turn::action), Some(Action::Shell(c)) if !shell::only_reads(c));
            let needed = if ran { 3 } else { 7 };
            let lines = ends(&result.text).flat_map(str::lines).map(quotable);
            let scored = lines.map(|line| (score(line, &terms), line)).filter(|(score, line)| {
                *score >= needed
                    && flaw(line).is_none()
                    && call.is_none_or(|c| !c.text.contains(line))
            });
            let (score, line) = scored.max_by_key(|(score, _)| *score)?;
            Some((score, index as TurnNo + 1, line))
        });
        recent.max().map(|(_, turn, line)| (turn, line))
    }
}

/// Two points for each number and each long word that a line shares, one for a short word.
fn score(line: &str, terms: &Terms) -> usize {
    let mut shared: Vec<_> =
        stems(line).map(|stem| (key(stem), stem)).filter(|(key, _)| terms.has(*key)).collect();
    shared.sort_unstable();
    shared.dedup_by_key(|(key, _)| *key);
    let telling =
        |stem: &str| stem.len() > 5 || stem.len() > 1 && stem.starts_with(char::is_numeric);
    shared.iter().map(|(_, stem)| 1 + usize::from(telling(stem))).sum()
}

/// The whole lines at the start and at the end of a long result.
fn ends(text: &str) -> impl Iterator<Item = &str> {
    let (head, rest) = text.split_at(text.floor_char_boundary(RESULT_END_BYTES));
    let tail = &rest[rest.floor_char_boundary(rest.len().saturating_sub(RESULT_END_BYTES))..];
    let parts = if tail.len() == rest.len() {
        [text, ""]
    } else {
        [head, tail.split_once('\n').unwrap_or_default().1]
    };
    parts.into_iter()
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
pub fn uncited(verdict: Verdict, speech: &Speech) -> Verdict {
    let quote = quotable(&verdict.claim).to_owned();
    Verdict { turn: Some(speech.turn), quote, stated: !speech.is_users(), ..verdict }
}
