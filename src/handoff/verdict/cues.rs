//! A sentence in, the kind of conclusion that it draws out.
//!
//! A match of [`super::wording`] counts only if the sentence asserts it:
//! a question, a hedge, a condition, a plan and a report of someone's belief do not.

use std::ops::Range;

use super::Kind;
use super::wording::*;
use crate::handoff::prose::{Phrases, Sentence};

/// What a sentence does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cue {
    /// "It is not the pool."
    Excludes,
    /// "A longer timeout did not help."
    TriedInVain,
    /// The user: "No, revert that."
    Rejects,
    /// "The root cause is the decoder."
    Proves,
    /// "The problem is that ...", which agents also say of each guess on their way.
    Diagnoses,
    /// "We go with SQLite, since ..."
    Decides,
    /// "Maybe the cache is the cause."
    Suspects,
    /// "I looked at the cache, but cannot rule it out."
    LeavesOpen,
    /// "I was wrong about the pool."
    Retracts,
}

impl Cue {
    /// The kind of verdict that it gives, if any.
    pub fn kind(self) -> Option<Kind> {
        match self {
            Self::Excludes | Self::TriedInVain | Self::Rejects => Some(Kind::RuledOut),
            Self::Proves | Self::Diagnoses => Some(Kind::Confirmed),
            Self::Decides => Some(Kind::Decided),
            Self::Suspects | Self::LeavesOpen | Self::Retracts => None,
        }
    }
}

/// The speaker is unsure, and so of all that follows from it.
static DOUBT: Phrases = Phrases::new(&[
    "maybe|perhaps|probably|possibly|likely|unlikely|presumably|apparently|might|may|seems|seem|\
     suggests|suggest|guess|think|believe|doubt|hope|assume|assuming|suppose|wonder|unsure|\
     plausible|potential|potentially|almost|necessarily|usually|tentatively|mostly",
    "i|we suspect",
    "looks|look|sounds like",
    "not sure|certain|convinced|mean",
    "so far",
    "appears|appear to|that",
    "too early|soon|quickly|fast|hastily",
]);
static AFTERTHOUGHT: Phrases = Phrases::new(&[", i? probably|maybe|think|guess|believe $"]);
/// What is supposed, or reported of someone. A conclusion drawn from it can still be firm.
static SUPPOSITION: Phrases = Phrases::new(&[
    "would|whether|unless|thought|assumed|suspected|seemed|claims|claimed|says|said|according|\
     often|sometimes",
    "could !not",
]);
/// Before a cue, these make it a condition or something that is only spoken of.
static CONDITION: Phrases = Phrases::new(&[
    "if|until|once",
    "either _ * or",
    "^ either",
    "!confirms|confirmed|shows|showed|proves|means|found|discovered|verified|out|so|and|but|us|me \
     !, _ that the|it|a|an|our|<quoted>",
    "^ when",
    "in that|which? case",
    "for example",
]);
/// In the clause of a cue, these turn it into something still to do or into its opposite.
static NOT_YET: Phrases = Phrases::new(&[
    "let me",
    "to|will|us|should|must|and check|see|verify|confirm|test|find|rule|prove|make|ensure|\
     determine|identify|get",
    "checking|verifying|confirming|testing|investigating|ensure|verify that|why|what|the",
    "not|never|nothing|none|neither|nor|before|no _",
]);
/// The speaker's own slip, which says nothing of the problem.
static SLIP: Phrases = Phrases::new(&[
    "because i forgot|had|was|mistyped|missed|ran|passed|used",
    "fails|fail|failed|failing as expected",
    "first|that|my|last|earlier _? run|attempt|try|command|invocation failed",
    "at first because",
    "retry|rerun|retrying worked|passed|succeeded",
    "because of a|my typo",
]);
static PLAN: Phrases = Phrases::new(&["let me|us", "i|we will|need|want", "i|we am|are? -ing"]);

/// What a sentence concludes, if anything.
pub fn classify(sentence: &Sentence, by_user: bool) -> Option<Cue> {
    static TITLE: Phrases = Phrases::new(&["^ the? root|real|actual cause found|identified? $"]);
    if sentence.is_question() {
        // "Let's use Redis, can you set it up?" asks for the work, not for an opinion.
        static POLITE: Phrases = Phrases::new(&[", can|could you"]);
        let decides = by_user && USER_DECIDES.opens(sentence) && POLITE.matches(sentence);
        return decides.then_some(Cue::Decides);
    }
    if sentence.heading {
        return TITLE.opens(sentence).then_some(Cue::Proves);
    }
    let asserts = |phrases: &Phrases| asserts(sentence, phrases);
    let with_reason = |phrases: &Phrases| asserts(phrases) && REASON.matches(sentence);
    let cue = if LEAVES_OPEN.matches(sentence) && !asserts(&EXCLUDES) && !asserts(&PROVES) {
        Cue::LeavesOpen
    } else if asserts(&PROVES) {
        Cue::Proves
    } else if asserts(&EXCLUDES) {
        Cue::Excludes
    } else if asserts(&TRIED_IN_VAIN) || with_reason(&ABANDONS) {
        Cue::TriedInVain
    } else if retracts(sentence) {
        Cue::Retracts
    } else if by_user
        && (REFUSES.opens(sentence) || DISLIKES.matches(sentence) && !CONDITION.matches(sentence))
    {
        Cue::Rejects
    } else if asserts(&DECLARES) || with_reason(&CHOOSES) || by_user && asserts(&USER_DECIDES) {
        Cue::Decides
    } else if !by_user && asserts(&DIAGNOSES) {
        Cue::Diagnoses
    } else if SUSPECTS.matches(sentence) {
        Cue::Suspects
    } else {
        return None;
    };
    Some(cue)
}

/// Whether a sentence states what the phrases describe, rather than asking, doubting or planning
/// it.
pub fn asserts(sentence: &Sentence, phrases: &Phrases) -> bool {
    phrases.find(sentence).is_some_and(|cue| is_asserted(sentence, &cue)) && !sentence.is_question()
}

/// Whether a sentence takes back something said earlier, whatever else it does.
pub fn retracts(sentence: &Sentence) -> bool {
    RETRACTS.matches(sentence)
}

pub fn is_hedged(sentence: &Sentence) -> bool {
    DOUBT.matches(sentence)
}

/// "But" ends the reach of a doubt, and ", so" that of a supposition: "I thought it was DNS, but it
/// is not" and "a leak would grow, so it is not a leak" are both firm.
fn is_asserted(sentence: &Sentence, cue: &Range<usize>) -> bool {
    static CONTRAST: Phrases = Phrases::new(&["but|however"]);
    static INFERENCE: Phrases = Phrases::new(&[", and? so !that", "but|however", ", which"]);
    static PURPOSE: Phrases = Phrases::new(&["so that? i|we can"]);
    let has = |phrases: &Phrases, starts: Range<usize>| phrases.find_in(sentence, starts).is_some();
    let last = |joint: &Phrases| (0..=cue.start).rfind(|&at| has(joint, at..at + 1)).unwrap_or(0);
    let (clause, inferred) = (sentence.clause(cue), last(&INFERENCE));
    let is_purpose = has(&PURPOSE, 0..cue.start) && has(&PLAN, 0..cue.start);
    !(is_purpose
        || SLIP.matches(sentence)
        || AFTERTHOUGHT.matches(sentence)
        || has(&DOUBT, last(&CONTRAST)..clause.end)
        || has(&SUPPOSITION, inferred..cue.end)
        || has(&CONDITION, inferred..cue.start)
        || has(&NOT_YET, clause.start..cue.start))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assert_all(by_user: bool, expected: Option<Cue>, sentences: &[&str]) {
        for text in sentences {
            assert_eq!(classify(&Sentence::new(text, 0), by_user), expected, "{text}");
        }
    }

    #[test]
    fn conclusions_are_told_apart() {
        let excluded = [
            "So it is not the timeout.",
            "The pool isn't the problem; maybe DNS is.",
            "That rules out clock skew.",
            "We can safely rule the proxy out.",
            "This isn't a caching issue.",
            "The upgrade was a red herring.",
            "It isn't DNS: lookups take 2 ms.",
            "It can't be the cache, because it fails without one.",
            "The crash has nothing to do with the parser.",
            "A leak would grow, so it is not a leak.",
            "I thought so too, but the proxy is not to blame.",
        ];
        assert_all(false, Some(Cue::Excludes), &excluded);
        let tried =
            ["Raising the limit didn't help.", "Polling won't work because it is rate limited."];
        assert_all(false, Some(Cue::TriedInVain), &tried);
        let proved = ["The root cause is a stale lock.", "The hang was caused by a full pipe."];
        assert_all(false, Some(Cue::Proves), &proved);
        assert_all(false, Some(Cue::Decides), &["I went with SQLite because it needs no server."]);
        assert_all(true, Some(Cue::Decides), &["use the async client, since the sync one hangs"]);
        assert_all(true, Some(Cue::Rejects), &["No, don't add a retry.", "a queue is overkill"]);
    }

    #[test]
    fn hedges_questions_plans_and_reports_conclude_nothing() {
        for text in [
            "It's probably not the pool.",
            "I don't think the pool is the cause.",
            "Is the pool not the problem?",
            "If it still fails, the pool is not the cause.",
            "Let me rule out the pool.",
            "I need to confirm that the pool is not the cause.",
            "That doesn't rule out the pool.",
            "We can't rule out the pool.",
            "Nothing is ruled out.",
            "The pool is not the only problem.",
            "The ticket says the root cause is the pool.",
            "The root cause is still unknown.",
            "The root cause is likely the pool.",
            "The comment reads \"it is not the pool\".",
            "I'll go with the first file.",
            "That command didn't work.",
            "Let me add logging so we can rule out the parser.",
            "No problem, that's not an issue.",
            "My hypothesis is that the root cause is the cache.",
            "The test checks that the error is caused by a timeout.",
            "There is no evidence that the pool is the cause.",
            "Either the pool is the cause or DNS is.",
            "The first run failed because of a typo.",
        ] {
            let cue = classify(&Sentence::new(text, 0), false);
            assert!(matches!(cue, None | Some(Cue::Suspects | Cue::LeavesOpen)), "{text}: {cue:?}");
        }
    }
}
