//! A sentence in its place in, the conclusion that only its place gives it out.
//!
//! "The certificate is valid" settles nothing by itself. It does when a fault is being looked for,
//! the certificate was the suspect, and a tool has just been asked.

use super::claim::proposal;
use super::inferred::Said;
use super::wording::{
    ABANDONS, CHOOSES, DENIES, FINDS_SOUND, REALISES, REASON, SUSPECTS, TURNS_DOWN,
};
use super::{Cue, cues};
use crate::handoff::History;
use crate::handoff::prose::{Phrases, Sentence, Speech, Terms};
use crate::transcript::Role;

/// How many speeches back a fault may have been mentioned.
const RECENT_SPEECHES: usize = 16;
/// How many speeches back an offer or a suspicion may have been voiced.
const OFFER_SPEECHES: usize = 4;
/// A reaction to a result or an offer comes no later than this in a speech.
const OPENING_SENTENCES: usize = 2;
/// The most words in which a user names the option that they pick.
const OPTION_WORDS: usize = 4;
/// How many sentences back the heading of a list may stand.
const LIST_SENTENCES: usize = 16;

static TROUBLE: Phrases = Phrases::new(&[
    "@failure|@fails|why|cause|debug|investigate|diagnose|suspect|guess|twice|keeps",
]);
static DEAD_ENDS: Phrases = Phrases::new(&[
    "what|things|causes|suspects? i|we? have|is? already? ruled out",
    "what|things|causes|suspects? i|we? have|is? already? eliminated",
    "dead ends",
    "not the @cause $",
    "what|things that? did not work|help $",
]);

impl<'a> Said<'a> {
    /// The cue of a sentence that has none by its own words.
    pub fn cue_in_context(self, history: &History) -> Option<Cue> {
        if self.is_listed_dead_end() {
            Some(Cue::Excludes)
        } else if self.speech.is_users() {
            let rejects = || self.turns_down_offer().then_some(Cue::Rejects);
            rejects().or_else(|| self.picks_option().then_some(Cue::Decides))
        } else if let Some(cue) = self.finding(history) {
            Some(cue)
        } else if self.is_explained(&CHOOSES) {
            Some(Cue::Decides)
        } else {
            self.is_explained(&ABANDONS).then_some(Cue::TriedInVain)
        }
    }

    /// Whether it opens an item under a heading such as "Ruled out:".
    fn is_listed_dead_end(self) -> bool {
        let sentence = self.sentence();
        let mut before = self.speech.sentences[..self.index].iter().rev().take(LIST_SENTENCES);
        let opens_item =
            sentence.item && before.clone().next().is_some_and(|it| it.line < sentence.line);
        let heading = opens_item.then(|| before.find(|it| !it.item)).flatten();
        heading.is_some_and(|it| it.is_label() && DEAD_ENDS.opens(it)) && !cues::is_hedged(sentence)
    }

    /// What it concludes from a result, while a fault is being looked for and nothing was mended.
    fn finding(self, history: &History) -> Option<Cue> {
        let (before, turn, sentence) = (self.before()?, self.speech.turn, self.sentence());
        let follows_result = history.turns[turn as usize - 2].role == Role::Result;
        if !follows_result
            || self.index > OPENING_SENTENCES
            || history.last_edit(turn) > Some(before.turn)
        {
            return None;
        }
        let opens = |phrases: &Phrases| phrases.opens(sentence) && cues::asserts(sentence, phrases);
        let is_inference =
            || sentence.text.contains(", so ") && cues::asserts(sentence, &FINDS_SOUND);
        let finds_sound = opens(&FINDS_SOUND) || is_inference();
        let cue = if opens(&DENIES)
            || self.denies_suspicion()
            || finds_sound && mentions(before, &self.subject(""))
        {
            Cue::Excludes
        } else if opens(&REALISES) || self.explains_complaint() {
            Cue::Diagnoses
        } else {
            return None;
        };
        let mut recent = std::iter::once(self.speech).chain(self.recent(RECENT_SPEECHES));
        recent.any(|it| it.says(&TROUBLE).is_some()).then_some(cue)
    }

    /// Whether it infers the opposite of a recent suspicion: "..., so we are not exhausting the
    /// pool".
    fn denies_suspicion(self) -> bool {
        static NEGATED: Phrases = Phrases::new(&["not|no|never"]);
        static DENIAL: Phrases =
            Phrases::new(&[", so !i _ _? _? _? @be|@do not", ", so there @be no"]);
        let sentence = self.sentence();
        let Some((_, conclusion)) = sentence.text.split_once(", so ") else { return false };
        let terms = Terms::of(conclusion);
        let is_denied = |it: &Sentence| {
            (cues::is_hedged(it) || SUSPECTS.matches(it))
                && !NEGATED.matches(it)
                && terms.mostly_in(&Terms::of(it.text))
        };
        cues::asserts(sentence, &DENIAL)
            && self.recent(OFFER_SPEECHES).any(|it| it.sentences.iter().any(is_denied))
    }

    /// Whether it gives a reason for the very thing that the user complained of.
    fn explains_complaint(self) -> bool {
        static BECAUSE: Phrases = Phrases::new(&["because !i|you", ", so !i|we|you|let|that"]);
        static INTENT: Phrases = Phrases::new(&["i|let|will|should|now|can|need|needs"]);
        let (sentence, text) = (self.sentence(), self.sentence().text);
        let effect = text.split_once(" because ").map(|(effect, _)| effect);
        let Some(effect) = effect.or_else(|| Some(text.split_once(", so ")?.1)) else {
            return false;
        };
        let terms = Terms::of(effect);
        let is_complaint = |it: &Sentence| {
            TROUBLE.matches(it)
                && Terms::of(it.text).shared(&terms) >= terms.len().div_ceil(3).clamp(1, 2)
        };
        let mut users = self.recent(RECENT_SPEECHES).filter(|it| it.is_users());
        cues::asserts(sentence, &BECAUSE)
            && !INTENT.matches(sentence)
            && !cues::is_hedged(sentence)
            && users.any(|it| it.sentences.iter().any(is_complaint))
    }

    /// The speeches before this one, the latest first.
    fn recent(self, count: usize) -> impl Iterator<Item = &'a Speech<'a>> {
        self.earlier.iter().rev().take(count)
    }

    /// Whether the user sets aside something that the agent has just offered.
    fn turns_down_offer(self) -> bool {
        static REFUSAL: Phrases = Phrases::new(&["no|nope|nah , !i|not|thanks _ _ _"]);
        let sentence = self.sentence();
        let offered = || self.before().filter(|it| !it.is_users()).and_then(proposal);
        if self.index == 0 && REFUSAL.opens(sentence) && !sentence.is_question() {
            let terms = Terms::of(sentence.text);
            let speaks_of = |offer: &Sentence| Terms::of(offer.text).shared(&terms) > 0;
            if offered().is_some_and(|offer| speaks_of(offer) || sentence.text.contains(" would "))
            {
                return true;
            }
        }
        self.index <= OPENING_SENTENCES
            && cues::asserts(sentence, &TURNS_DOWN)
            && self.recent(OFFER_SPEECHES).any(|it| offers(it) && self.refuses_part_of(it))
    }

    /// Whether the user answers with one of the agent's alternatives and a reason.
    fn picks_option(self) -> bool {
        static NO_PICK: Phrases = Phrases::new(&["no|not|@be|@subject|maybe|both|neither|out|too"]);
        static REASON_GIVEN: Phrases = Phrases::new(&["we|it|they|because !will|can"]);
        static ALTERNATIVES: Phrases = Phrases::new(&["or|option|options|which"]);
        let sentence = self.sentence();
        let head = sentence.text.split(',').next().and_then(|it| it.split(" because ").next());
        let head = Sentence::new(head.unwrap_or_default(), 0);
        let is_asked = |it: &Speech| {
            offers(it) && it.says(&ALTERNATIVES).is_some() && mentions(it, &Terms::of(head.text))
        };
        let is_explained_next = head.text == sentence.text
            && !sentence.is_question()
            && self.speech.sentences.get(1).is_some_and(|next| REASON_GIVEN.opens(next));
        self.index == 0
            && head.word_count() <= OPTION_WORDS
            && !NO_PICK.matches(&head)
            && (cues::asserts(sentence, &REASON) || is_explained_next)
            && self.before().is_some_and(is_asked)
    }

    /// Whether the clause that turns something down names what is in that speech.
    fn refuses_part_of(self, speech: &Speech) -> bool {
        let clauses = self.sentence().text.split([',', ';', ':', '—']);
        let mut refusals = clauses.filter(|it| TURNS_DOWN.matches(&Sentence::new(it, 0)));
        refusals.any(|clause| mentions(speech, &Terms::of(clause)))
    }

    /// Whether it says this, and a sentence beside it on its line can be the reason.
    fn is_explained(self, phrases: &Phrases) -> bool {
        static NO_FACT: Phrases = Phrases::new(&["i|let|then|next|will"]);
        let is_fact = |it: &Sentence| it.word_count() > 5 && !NO_FACT.matches(it);
        let (sentence, sentences) = (self.sentence(), &self.speech.sentences);
        let beside = [self.index.wrapping_sub(1), self.index + 1].map(|at| sentences.get(at));
        cues::asserts(sentence, phrases)
            && Terms::of(sentence.text).len() > 2
            && beside.into_iter().flatten().any(|it| it.line == sentence.line && is_fact(it))
    }
}

fn mentions(speech: &Speech, terms: &Terms) -> bool {
    speech.sentences.iter().any(|sentence| Terms::of(sentence.text).shared(terms) > 0)
}

/// Whether the agent puts something to the user.
fn offers(speech: &Speech) -> bool {
    let asks_or_lists = speech.sentences.iter().any(|it| it.item || it.is_question());
    !speech.is_users() && (asks_or_lists || proposal(speech).is_some())
}
