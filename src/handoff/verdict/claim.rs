//! A sentence that draws a conclusion in, words that say it without the conversation out.
//!
//! The claim is the speaker's own sentence. One that is short or only points ("that is not it")
//! gets a neighbour, or the words that it answers. One that still names nothing gives no claim.

use super::inferred::Said;
use super::{Cue, classify, cues};
use crate::handoff::prose::{Phrases, Sentence, Speech, Terms, WordSet, clip, plain};
use crate::transcript::Turn;

const CLAIM_WORDS: usize = 60;
const TOPIC_WORDS: usize = 25;
/// How many speeches back "that output" may have been pasted.
const TOPIC_SPEECHES: usize = 4;
/// A longer reply than this is thinking aloud.
const MUSING_SENTENCES: usize = 6;
/// A sentence with fewer terms than this needs a neighbour to be understood.
const STANDS_ALONE: usize = 5;

static LEANS_BACK: Phrases = Phrases::new(&["so|@it|which|not|no|same|still"]);
static POINTS_BACK: Phrases = Phrases::new(&[
    "@it !@cause",
    "no|nope|nah? ,? revert|undo|scrap|roll|remove|drop @it",
    "no|nope|nah ,? do not do? @it",
    "no|nope|nah ,? @it",
]);
static NO_RESULT: Phrases = Phrases::new(&["no|same|still"]);
static ANNOUNCES: Phrases = Phrases::new(&[
    "^ let me|us",
    "^ i|we will|need|can|could|should|suggest|propose|recommend",
    "^ i am -ing",
    "^ next|trying|checking",
    "want me to",
    "^ should|shall i|we",
]);
static OFFERS: Phrases = Phrases::new(&[
    "^ i|we will|can|could|would|suggest|propose|recommend",
    "^ i? have? @changed",
    "one|simplest|easiest|quickest|quick fix|option|way",
    "want me to",
]);
/// The words with which a step or a suspect is brought up.
static PREAMBLE: WordSet = WordSet::new(
    "let me us i we will am going to try trying see check checking test testing whether if could \
     can might it be is maybe perhaps how what about my guess that would look looking at",
);

impl<'a> Said<'a> {
    /// The sentence, with the neighbours and the topic that it needs.
    pub fn claim(self, cue: Cue, turns: &[Turn]) -> Option<String> {
        let (sentence, claim) = (self.sentence(), self.with_neighbours(cue));
        let terms = Terms::of(sentence.text).len();
        let names_cause = matches!(cue, Cue::Diagnoses | Cue::Proves);
        let is_pointer = POINTS_BACK.opens(sentence)
            && !names_cause
            && !has_named_suspect(sentence)
            || (terms == 0 || cue == Cue::TriedInVain && NO_RESULT.opens(sentence)) && !names_cause;
        let needs_topic = is_pointer && self.index == 0 && cue.kind().is_some();
        if let Some(topic) = needs_topic.then(|| self.topic(turns)).flatten() {
            return Some(format!("{topic}: {claim}"));
        }
        // Deep in a reply, "that is not it" points at something that no neighbour names.
        let is_adrift = terms == 0
            && !names_cause
            && (self.index > 2 || self.speech.sentences.len() > MUSING_SENTENCES);
        let has_subject = !is_adrift && Terms::of(&claim).len() > usize::from(terms == 0);
        has_subject.then_some(claim)
    }

    /// The speaker's own words for it.
    pub fn with_neighbours(self, cue: Cue) -> String {
        let sentence = self.sentence();
        let terms = Terms::of(sentence.text).len();
        let is_short = terms < STANDS_ALONE;
        let names_cause = matches!(cue, Cue::Diagnoses | Cue::Proves);
        let suspect = (cue == Cue::Excludes).then(|| excluded(sentence.text)).flatten();
        let leans_back = LEANS_BACK.opens(sentence) && suspect.is_none();
        let earlier = self.neighbour(self.index.wrapping_sub(1)).filter(|earlier| {
            let is_needed = is_short && !names_cause || leans_back;
            is_needed && (earlier.line == sentence.line || leans_back && !earlier.item)
        });
        let later = self.neighbour(self.index + 1).filter(|later| {
            let introduces =
                sentence.is_label() && (is_short || later.item) || terms == 0 && names_cause;
            let explains = is_short && earlier.is_none() || cue == Cue::Rejects;
            introduces || later.line == sentence.line && explains
        });
        let (earlier, later) = (earlier.map(|it| it.text), later.map(|it| without_plan(it.text)));
        let own = without_plan(sentence.text);
        let parts = match suspect {
            Some(_) => [suspect, earlier, later],
            None if names_cause && terms == 0 => [earlier, None, later],
            None if names_cause => [earlier, Some(without_fanfare(own)), later],
            None => [earlier, Some(own), later],
        };
        let parts: Vec<&str> = parts.into_iter().flatten().collect();
        clip(plain(&parts.join(" ")).trim_end_matches(':'), CLAIM_WORDS)
    }

    /// A neighbouring sentence that states something and draws no conclusion of its own.
    fn neighbour(self, index: usize) -> Option<&'a Sentence<'a>> {
        let by_user = self.speech.is_users();
        self.speech.sentences.get(index).filter(|sentence| {
            sentence.word_count() > if sentence.is_label() { 7 } else { 3 }
                && !sentence.is_question()
                && (by_user || !cues::is_hedged(sentence) && !ANNOUNCES.matches(sentence))
                && classify(sentence, by_user)
                    .is_none_or(|cue| matches!(cue, Cue::Diagnoses | Cue::TriedInVain))
        })
    }

    /// What an opening "it" or "that" stands for: the step just announced, or the user's message.
    fn topic(self, turns: &[Turn]) -> Option<String> {
        static PASTED: Phrases = Phrases::new(&["@it output|message|messages|line|lines|warning"]);
        let mut recent = self.earlier.iter().rev().take(TOPIC_SPEECHES);
        let is_pasted = PASTED.opens(self.sentence());
        let before = recent.find(|it| it.is_users() || !is_pasted)?;
        let last = before.sentences.iter().rfind(|it| !is_pasted && !Terms::of(it.text).is_empty());
        let words = last.map_or(&*turns[before.turn as usize - 1].text, |last| last.text);
        named(words)
    }

    /// A refusal often says only "that", so the claim names what was turned down.
    pub fn rejection(self) -> Option<String> {
        let (reply, earlier) = self.earlier.split_last().filter(|(it, _)| !it.is_users())?;
        let words = self.with_neighbours(Cue::Rejects);
        let names_it = self.index > 0 && self.neighbour(self.index - 1).is_some();
        if !POINTS_BACK.opens(self.sentence()) || names_it {
            return Some(format!("the user objected: \"{words}\""));
        }
        let asked = || earlier.last().filter(|it| it.is_users())?.sentences.first();
        let brief = reply.sentences.first().filter(|_| reply.sentences.len() <= 3);
        let approach = named(proposal(reply).or(brief).or_else(asked)?.text)?;
        Some(format!("{approach}. The user: \"{words}\""))
    }
}

/// What a sentence brings up, in quotation marks: "a longer wait" of "Let me try a longer wait."
fn named(text: &str) -> Option<String> {
    let text = plain(&clip(text, 2 * TOPIC_WORDS));
    let words = text.split(' ').skip_while(|word| Sentence::new(word, 0).only_has(&PREAMBLE));
    let words = words.collect::<Vec<_>>().join(" ");
    let words = clip(words.trim_end_matches([':', '.', '?']), TOPIC_WORDS);
    (!Terms::of(&words).is_empty()).then(|| format!("\"{words}\""))
}

/// The first sentence in which the agent offers something or reports a change.
pub fn proposal<'a>(reply: &'a Speech<'a>) -> Option<&'a Sentence<'a>> {
    reply.sentences.iter().find(|it| OFFERS.matches(it) && !Terms::of(it.text).is_empty())
}

/// Whether the "it" or "that" of a sentence is the cause or a result, and the suspect is named.
fn has_named_suspect(sentence: &Sentence) -> bool {
    static NAMES: Phrases = Phrases::new(&[
        "^ @it @be|can not be? the|our|your|a|an|Name !@cause|@real _?",
        "^ @it also? rules|ruled|eliminates|excludes|clears|exonerates|kills|disproves|takes",
        ", so",
    ]);
    NAMES.matches(sentence)
}

/// A sentence without a closing ", so I'll look at ..." or ", can you ...".
fn without_plan(text: &str) -> &str {
    let plans =
        [", so I'll", ", so I’ll", ", so let", "; let me", " — let me", " - let me", ", can you"];
    &text[..plans.iter().filter_map(|plan| text.find(plan)).min().unwrap_or(text.len())]
}

/// A sentence without an opening such as "That explains it:", which names nothing.
fn without_fanfare(text: &str) -> &str {
    let cut =
        [": ", ":** ", " — ", " - "].iter().filter_map(|it| Some((text.find(it)?, it.len()))).min();
    let cut = cut.filter(|&(at, _)| Terms::of(&text[..at]).is_empty());
    cut.map_or(text, |(at, mark)| &text[at + mark..])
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
