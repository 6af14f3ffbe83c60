//! A sentence that draws a conclusion in, a verdict with its evidence out.
//!
//! The claim is the speaker's own sentence, with a neighbour where it would not stand alone. The
//! quote is the line of a recent tool result that the claim speaks of, or else its own words.

use super::evidence::flaw;
use super::{Cue, Kind, Verdict, citation, classify, cues, shown};
use crate::handoff::prose::{Phrases, Sentence, Speech, Terms, clip, item_text, plain};
use crate::transcript::Turn;

const CLAIM_WORDS: usize = 60;
const OWN_QUOTE_WORDS: usize = 8;
/// A sentence with fewer terms than this needs a neighbour to be understood.
const STANDS_ALONE: usize = 5;
const DOCUMENT_SENTENCES: usize = 25;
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
        if self.is_passing(cue) {
            return None;
        }
        let claim = if cue == Cue::Rejects { self.rejection()? } else { self.claim(cue)? };
        let (turn, by_user) = (self.speech.turn, self.speech.is_users());
        let shown =
            (!by_user && cue != Cue::Decides).then(|| shown::evidence(self, turns)).flatten();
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
        let sentences = &self.speech.sentences;
        if self.speech.is_users() {
            return sentences.len() > DOCUMENT_SENTENCES;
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

    /// The sentence, with the neighbours that it needs.
    pub fn claim(self, cue: Cue) -> Option<String> {
        let sentence = self.sentence();
        let terms = Terms::of(sentence.text).len();
        let is_short = terms < STANDS_ALONE;
        let names_cause = matches!(cue, Cue::Diagnoses | Cue::Proves);
        let leans_back = LEANS_BACK.opens(sentence);
        let named = (cue == Cue::Excludes).then(|| excluded(sentence.text)).flatten();
        let earlier = self.neighbour(self.index.wrapping_sub(1)).filter(|earlier| {
            earlier.line == sentence.line
                && (is_short && !names_cause || leans_back && named.is_none())
        });
        let later = self.neighbour(self.index + 1).filter(|later| {
            let introduces =
                sentence.is_label() && (is_short || later.item) || terms == 0 && names_cause;
            let explains = is_short && earlier.is_none() || cue == Cue::Rejects;
            introduces || later.line == sentence.line && explains
        });
        let (earlier_text, later) = (earlier.map(|it| it.text), later.map(|it| it.text));
        let parts = match named {
            Some(_) => [named, earlier_text, later],
            None if sentence.heading => [None, Some("Root cause:"), later],
            None => [earlier_text, Some(without_plan(sentence.text)), later],
        };
        let parts: Vec<&str> = parts.into_iter().flatten().collect();
        let claim = clip(&plain(&parts.join(" ")), CLAIM_WORDS);
        if cue == Cue::TriedInVain && leans_back && self.index == 0 && terms < 3 {
            return Some(format!("{}: {claim}", self.proposal()?));
        }
        // Deep in a reply, "that is not it" points at something that no neighbour names.
        let is_adrift = terms == 0 && !names_cause && self.index > 2;
        let has_subject = !is_adrift && Terms::of(&claim).len() > usize::from(terms == 0);
        has_subject.then(|| claim.trim_end_matches(':').to_owned())
    }

    /// A neighbouring sentence that states something and draws no conclusion of its own.
    fn neighbour(self, index: usize) -> Option<&'a Sentence<'a>> {
        self.speech.sentences.get(index).filter(|sentence| {
            sentence.word_count() > if sentence.is_label() { 7 } else { 3 }
                && !sentence.is_question()
                && !cues::is_hedged(sentence)
                && (self.speech.is_users() || !ANNOUNCES.matches(sentence))
                && classify(sentence, self.speech.is_users())
                    .is_none_or(|cue| cue == Cue::Diagnoses)
        })
    }

    /// A refusal often says only "that", so the claim names what was turned down.
    fn rejection(self) -> Option<String> {
        static POINTS_BACK: Phrases = Phrases::new(&[
            "@it",
            "no|nope|nah? ,? revert|undo|scrap|roll|remove|drop @it",
            "no|nope|nah ,? do not do? @it",
        ]);
        let reply = self.before.filter(|before| !before.is_users())?;
        let words =
            self.claim(Cue::Rejects).unwrap_or_else(|| clip(self.sentence().text, CLAIM_WORDS));
        let approach = match (POINTS_BACK.opens(self.sentence()), reply.sentences.len()) {
            (false, _) => return Some(format!("the user objected: \"{words}\"")),
            (true, 1..=3) => format!("\"{}\" (turn {})", plain(&reply.gist(30)), reply.turn),
            (true, _) => format!("the approach of turn {}", reply.turn),
        };
        Some(format!("{approach}. The user: \"{words}\""))
    }

    /// What the speech before this one said would be tried, in quotation marks.
    fn proposal(self) -> Option<String> {
        static TRIES: Phrases = Phrases::new(&["try|trying|raise|increase|add|disable|switch|set"]);
        let sentence = self.before?.sentences.last().filter(|sentence| TRIES.matches(sentence))?;
        Some(format!("\"{}\"", clip(plain(sentence.text).trim_end_matches([':', '.']), 30)))
    }
}

/// A sentence without a closing ", so I'll look at ...".
fn without_plan(text: &str) -> &str {
    let plans = [", so I'", ", so I’", ", so let", "; let me", " — let me", " - let me"];
    &text[..plans.iter().filter_map(|plan| text.find(plan)).min().unwrap_or(text.len())]
}

/// What follows an opening such as "So it is not", which the verdict's label already says.
fn excluded(text: &str) -> Option<&str> {
    const OPENINGS: &[&str] = &[
        "it's not the ",
        "it’s not the ",
        "it is not the ",
        "it isn't the ",
        "that rules out ",
        "this rules out ",
        "we can rule out ",
        "we can eliminate ",
    ];
    let text = text.strip_prefix("So ").unwrap_or(text);
    let opens = |opening: &&&str| {
        text.get(..opening.len()).is_some_and(|it| it.eq_ignore_ascii_case(opening))
    };
    let rest = &text[OPENINGS.iter().find(opens)?.len()..];
    Some(rest).filter(|rest| !Terms::of(rest).is_empty())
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
