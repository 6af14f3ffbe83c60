//! A sentence in, the kind of conclusion that it draws out.
//!
//! The patterns describe kinds of English sentences. A match counts only if the sentence asserts
//! it: a question, a hedge, a condition, a plan and a report of someone's belief do not.

use std::ops::Range;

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

static EXCLUDES: Phrases = Phrases::new(&[
    "@be @sure? not the|our|your root|real|actual? @cause|source|factor !you|we|i|in|with|from",
    "@be @sure? not a|an !big|real|major|serious|new|small|huge _ _? problem|issue|bug $",
    "@be @sure? not a real? factor|suspect|bug|regression|leak|race|vulnerability $",
    "@be @sure? not to|at blame|fault",
    "@be @sure? not responsible|implicated|guilty",
    "@be @sure? not involved $",
    "^ so * @be @sure? not it $",
    "@be @sure? not behind it|this|the",
    "@be @sure? not where|why the|it|this",
    "plays|played no part|role",
    "@be @sure? not what? causing|causes|caused|breaks|broke|breaking|triggering",
    "@be @sure? not coming from",
    "@be @sure? not due to",
    "@cause|@failure @be @sure? not in|on|with|from|related|about|because",
    "@the @real? @cause @be @sure? not the|our|your|that|<quoted>",
    "^ it @be @sure? not the|our|your !@idiom _ _? _? $",
    "^ it can not be the|a|an|our|your !@idiom _ _? _? $",
    "^ it @be @sure? not a|an !@idiom _ _? , since|because",
    "^ it @be @sure? not Name $",
    "so|therefore|means it @be @sure? not a|an !@idiom _ _? $",
    "so|therefore|means it @be @sure? not memory|caching|permissions|load $",
    "^ not the _ _? _? either|then $",
    "^ so much for * theory|hypothesis|idea",
    "turned|turns out not to be the|a",
    "has|have|had no bearing",
    "so * @be irrelevant",
    "so * @be not the answer|fix|solution",
    "@be not a|an|the issue|problem here , _",
    "@be fine , so * forget|drop|ignore|elsewhere",
    "can not be the @real? @cause",
    "can not be to|at blame|fault",
    "can not be causing|responsible",
    "can|@do not explain|cause * @failure|it|this $",
    "has|have|had nothing to do with",
    "@be @sure? cosmetic|harmless|benign|expected|intentional|noise * , not a|an real? error|bug|\
     problem|failure|regression $",
    "@it|which @sure? also? rules|ruled * out",
    "eliminates|excludes|eliminated|excluded * as a|the @real|possible? @cause|suspect|factor",
    "@it|which @sure? exonerates the|<quoted>",
    "^ that eliminates the? !need|@failure|duplication|duplicate _ _? $",
    "^ @it excludes a|an _ _? $",
    "so i|we can eliminate|exclude the _ _? $",
    "i|we can @sure|safely|now? eliminate|exclude|discount|dismiss !duplicate|duplication|the|\
     this|that|it|<quoted>",
    "i|we can @sure|safely|now? eliminate|exclude|discount|dismiss * as|too|because|since",
    "can cross|strike * off",
    "@be|been @sure? now? ruled out",
    "can @sure|safely? be ruled out",
    "i|we have|can? @sure|safely|already|now? rule|ruled * out",
    "^ ruled out",
    "rules out !of",
    "@be|be @sure? a red|dead|false|blind herring|end|positive|alarm|lead|alley",
    "@be @sure? innocent|blameless|exonerated",
    "@be @sure? off the hook|list",
    "@be @sure? in the clear",
    "@failure * @be @sure|completely? unrelated",
    "@be @sure|completely? unrelated to * @failure|change|changes",
    "theory|hypothesis|guess @be @sure? wrong|dead|out|disproved|disproven|refuted",
    "theory|hypothesis @do not hold|survive|fit",
    "@it|which kills|disproves|refutes * theory|hypothesis|idea",
    "neither * nor * @be the @real? @cause",
]);

static TRIED_IN_VAIN: Phrases = Phrases::new(&[
    "did|does|has not @sure? help|helped $",
    "did|does|has not @sure? help|helped either|at|with|here|and|so|because|since",
    "did|does|has not fix|fixed|solve|solved|resolve|stop|cure it|this|anything|the",
    "did|does not change|improve anything|things",
    "made|makes|had|has no difference|effect",
    "did|does not make a|any difference",
    "changed|changes|fixed|fixes nothing",
    "made|makes it|things worse",
    "change|fix|patch|approach|workaround was not sufficient|enough",
    "approach|idea|strategy|workaround|option did|does|will|can not work",
    "^ -ing _ * did|does|will not work",
    "tried * ,? but|and * still|same",
    "tried * ,? but|and it|that did not work",
    "i|we have? already tried _",
]);

/// An approach is dropped. It is a verdict only together with a reason.
static ABANDONS: Phrases = Phrases::new(&[
    "will|can not work",
    "@be not an? option|viable|feasible",
    "i|we have|am? reverted|reverting|undid|abandoned|abandoning",
    "i|we have|am? rolled|rolling|backed|backing * back|out",
    "^ reverted|reverting",
    "need|have|let to|me revert|undo",
]);

static PROVES: Phrases = Phrases::new(&[
    "root|real|actual|true|underlying @cause here? @be !@vague _",
    "root|real|actual|true|underlying @cause of|for|behind * @be !@vague _",
    "^ the? root cause found|identified|confirmed? , _",
    "@be what causes|caused|breaks|broke|triggers|triggered",
    "@it|which causes|caused the|our * @failure",
    "the cause|culprit @be !@vague _",
    "@be @sure? the @real? cause|culprit",
    "@be @sure? caused by",
    "^ confirmed _ _? , _ _ _",
    "@cause|@failure|it turned|turns out to be",
    "found|identified the @real? @cause , _",
    "found it , _ _ _",
    "^ i? have? found|identified the @real? @cause $",
    "^ the? @real @cause ,",
    "^ confirmed $",
    "^ @it confirms _",
    "^ @it is the @real? bug|problem|cause , _ _ _",
    "^ it turns|turned out that? the|<quoted>|our",
    "^ _ _? _? @be @sure? causing the|these|those|this * @failure|@symptom",
    "explains the _? @failure|@symptom $",
    "@cause|@failure|theory|hypothesis @be? now? confirmed , _",
    "@it|which confirms the @real? @cause|theory|hypothesis|diagnosis",
    "confirmed it|that? , _ _ _",
    "confirmed that? the @real? @cause",
    "traced * @failure|it * to",
]);

static DIAGNOSES: Phrases = Phrases::new(&[
    "^ @the @real? problem|issue|bug @be that|in|with|the|we|i|a|an|<quoted> !progress _",
    "^ @the @real? problem|issue|bug @be -ing",
    "^ @the|your _? failure|crash|error @be @sure? in|on|from|the|that !line|same|expected _",
    "@failure * happens|happened|occurs|occurred|@be|comes because",
    "^ @the _? @failure|@symptom come|comes|came|stem|stems from",
    "^ @the _? @failure|@symptom @be due to",
    "^ @the _? @failure @be @sure? a|an _ _? issue|problem|bug|mismatch|race $",
    "fails|failed|failing|crashes|crashed|hangs|broke|breaks|missing because !i|of",
    "fails|failing|crashes|hangs|breaks because of",
    "@be being? blocked by * , not",
    "i? see|found the @real? problem|issue|bug * , _ _ _",
    "@it|which explains it|why|the|everything * , _",
    "@failure * @be|all? pre-existing|preexisting|pre-exist",
]);

/// The agent picks something. It is a verdict only together with a reason.
static CHOOSES: Phrases = Phrases::new(&[
    "i|we have? decided|chose|opted|picked|settled",
    "i|we am|are|will? go|going|went|stick|sticking|stuck with",
    "^ going|sticking with",
    "i|we am|are|will|have? switch|switching|switched to",
    "i|we will use !<quoted> Name",
    "i|we am|are|will|have? use|using|used|keep|keeping|kept|switched|switching * instead|rather \
     of|than",
    "^ the? decision is? , _",
    "the fix was switching|moving|replacing",
]);

static USER_DECIDES: Phrases = Phrases::new(&[
    "^ let us go|stick|stay with",
    "^ we will use|keep|go|stick|stay",
    "^ let us use|keep|store|switch",
    "^ go|stick|stay with",
    "i|we have? decided|chose|agreed|settled",
    "^ decision , _",
    "^ use|keep * instead|rather",
    "^ use|keep * , not|since|because|as",
    "^ use|keep * since|because",
    "^ no|nope|nah ,? just? use|keep|leave|put|add",
    "^ no|nope|nah ,? we|you should|need|must !not",
]);

/// The user's first words turn down what the agent just did or offered.
static REFUSES: Phrases = Phrases::new(&[
    "no|nope|nah ,? do not !worry|know|think",
    "no|nope|nah ,? just? remove|revert|undo|drop|stop",
    "no|nope|nah ,? we|you should|can|must not",
    "can|could? you? remove * again",
    "revert|undo|scrap @it|the|your",
    "roll @it back",
    "do not go with",
    "no _ _? , it|they|that _ _",
]);

static DISLIKES: Phrases = Phrases::new(&[
    "@be not good|acceptable|viable $",
    "@be not an option",
    "@be a bad|terrible|wrong idea|approach",
    "@be overkill",
    "approach|design|fix|solution @be wrong",
    "@be not what i|we want|wanted|asked|meant",
    "@be the wrong approach|place|way|fix",
    "@be not the right approach|place|way|fix",
    "i did not tell|ask|want you",
    "@be too|to much|complex|complicated|hacky|risky|fragile|invasive $",
    "i|we do not want|like !you|how|to",
    "^ let us not",
    "i|we would rather not",
]);

static SUSPECTS: Phrases = Phrases::new(&[
    "i|we suspect",
    "my|one|another|first|next|second _? hypothesis|theory|guess|suspect|suspicion|candidate is|,",
    "likely|probable|possible|plausible @cause|explanation",
    "maybe|perhaps|probably|think the|it @real? @cause is",
    "@cause|@failure might|may|could be|come|lie",
    "might|may|could also? be the|a @real? @cause|factor",
    "might|may|could also? be causing|caused|related|due|responsible",
    "^ it might|may|could also? be the|a|an",
    "^ maybe|perhaps it is the|a|an",
    "whether|if * @be the @real? @cause",
    "looks|seems|look|seem suspicious",
    "@be the|a obvious|prime|likely|main? suspect",
]);

static LEAVES_OPEN: Phrases = Phrases::new(&[
    "can|could|have|has|@do|@be not yet|fully|completely? been|be? rule|ruled * out",
    "inconclusive",
    "not sure|clear|certain yet? whether|if|why",
    "unclear|unknown whether|if|why",
    "can|could not yet? tell|say whether|if|why|yet",
    "^ i|we have? looked at|into",
    "^ i|we have? investigated|examined|explored",
    "i|we have not yet? looked|checked|investigated|examined",
    "nothing conclusive",
    "no conclusion",
]);

static RETRACTS: Phrases = Phrases::new(&[
    "i|we was|were wrong|mistaken",
    "i|we spoke too soon",
    "ruled|dismissed|excluded * too early|soon|quickly|fast",
    "too quick|hasty|early to",
    "should not have ruled|dismissed",
    "take that|it|this back",
    "^ scratch that",
    "^ correction ,",
    "reopen|reopening|reopens|retract|retracting !issue|pr",
    "earlier|previous * diagnosis|conclusion|verdict|analysis * wrong|incorrect|premature",
    "back on the table",
    "after all $",
]);

static HEDGE: Phrases = Phrases::new(&[
    "maybe|perhaps|probably|possibly|likely|unlikely|presumably|apparently|might|may|would|\
     seems|seem|seemed|suggests|suggest|suspect|guess|think|believe|doubt|hope|\
     assume|assuming|suppose|wonder|unsure|plausible|potential|potentially|almost|necessarily|\
     whether|unless|thought|assumed|claims|claimed|says|said|according|usually|often|sometimes",
    "looks|look|sounds like",
    "not sure|certain|convinced|mean",
    "so far",
    "could !not",
    "appears|appear to|that",
    "too early|soon|quickly|fast|hastily",
]);
/// Before a cue, these make it a supposition or something that is only spoken of.
static CONDITION: Phrases = Phrases::new(&[
    "if|until|once|either",
    "!confirms|confirmed|shows|showed|proves|means|found|discovered|verified|out|so|and|but _ \
     that the|it|a|an|our|<quoted>",
    "^ when",
    "in case",
    "for example",
]);
/// In the clause of a cue, these turn it into something still to do or into its opposite.
static NOT_YET: Phrases = Phrases::new(&[
    "let me",
    "to|will|us|should|must|and check|see|verify|confirm|test|find|rule|prove|make|ensure|\
     determine|identify",
    "checking|verifying|confirming|testing|investigating|ensure|verify that|why|what|the",
    "not|never|nothing|none|neither|nor|before",
]);
static REASON: Phrases = Phrases::new(&[
    "because|since|require|requires|caused|broke|breaks",
    "so that|we|it|the",
    ", as|which",
    "to avoid|keep|prevent",
]);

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
    let asserts =
        |phrases: &Phrases| phrases.find(sentence).is_some_and(|at| is_asserted(sentence, &at));
    let with_reason = |phrases: &Phrases| asserts(phrases) && REASON.matches(sentence);
    let cue = if LEAVES_OPEN.matches(sentence) && !asserts(&EXCLUDES) {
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
    } else if if by_user { asserts(&USER_DECIDES) } else { with_reason(&CHOOSES) } {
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

/// Whether a sentence takes back something said earlier, whatever else it does.
pub fn retracts(sentence: &Sentence) -> bool {
    RETRACTS.matches(sentence)
}

pub fn is_hedged(sentence: &Sentence) -> bool {
    HEDGE.matches(sentence)
}

fn is_asserted(sentence: &Sentence, cue: &Range<usize>) -> bool {
    let clause = sentence.clause(cue);
    HEDGE.find_in(sentence, 0..clause.end).is_none()
        && CONDITION.find_in(sentence, 0..cue.start).is_none()
        && NOT_YET.find_in(sentence, clause.start..cue.start).is_none()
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
