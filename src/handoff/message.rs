//! A user's message in, what it does out: it asks for work, complains, follows on, or only nudges.

use super::prose::{Phrases, Sentence, Speech, WordSet};
use super::rules;

static NUDGE: WordSet = WordSet::new(
    "go on ahead continue proceed resume keep going carry do it that this try sure sounds looks \
     good fine perfect lgtm y k let us thank you hi hello works no nope with the where left off \
     from next step work think deeply harder done for all is",
);
static CHORE: Phrases = Phrases::new(&[
    "^ commit|push|rebase|stage|lint|rerun|continue|proceed|resume",
    "^ run|do * tests|test|check|lint|again",
    "^ keep going|working",
    "^ go|carry on|ahead",
]);
/// Words that ask for something to be made, changed or found out.
pub static REQUEST: Phrases = Phrases::new(&[
    "^ @change !@be|failed|fails|sure",
    "^ !@function|@subject|@habit|@every|-s|-ing|try|look|see|open|forget|skip|ignore|revert|undo|\
     explain|restart|retry|print|paste|mind _ the|a|an|our",
    "^ look|work|get into|on|started|rid",
    "can|could|would|will|should you|we please|also|now|just? @change",
    "want|need|like|have|time you|us? to also? @change",
    "let|help us|me also|now? @change",
    "task|goal|job|priority is? ,|to",
    "^ i|we would? also|now? need|want|like|love a|an|some|the|is",
    "what i|we need|want",
    "would also? be good|nice|great|useful|helpful to|if",
]);
/// Any other favour. It is a step while a task is open, and a task once that is finished.
pub static FAVOUR: Phrases = Phrases::new(&[
    "can|could you|we please|also? !commit|push|run|rerun|give|show|tell|explain|try _",
]);
static WISH: Phrases = Phrases::new(&["should|need|needs|want|like|must"]);
/// A description of something broken is a request to mend it.
pub static COMPLAINT: Phrases = Phrases::new(&[
    "@failure|fails|failing|failed|broken|broke|crashing|hangs|bugged|flaky|slow|wrong|leaking",
    "@do|@be not work|working|load|loading|show|showing|visible|start",
]);
/// A request for a step of an investigation, which serves the task under way.
pub static STEP: Phrases = Phrases::new(&["^ find|set|compare|install * in|on|to|with|at"]);
/// Openings that tie a message to the work under way.
static FOLLOWS_ON: Phrases = Phrases::new(&[
    "also|and|but|still|no|nope|yes|yeah|yep|wait|it|that|this|those|same",
    "i still",
    "i did not",
    "i told|said|meant",
    "you",
    "_ @it $",
    "_ @it for|to|in|again|now|please|and",
]);
pub static SWITCHES: Phrases = Phrases::new(&[
    "new|next|different|another|separate|unrelated|other|second|bigger \
     task|topic|thing|problem|issue|bug|feature|job|request|ticket|one|priority $",
    "new|next|different|another|separate task|topic|thing|problem|issue|bug|feature",
    "^ forget @it|about|all * $",
    "^ park|shelve|pause|abandon * $",
    "^ drop|leave @it $",
    "^ drop|leave|put|set * aside|now|later $",
    "change of plan|plans|topic|priorities",
    "move|moving on",
    "switch|switching|changing gears|topics|tasks",
    "^ on to",
    "^ onto",
    "^ next up? ,",
    "^ last|one more|last? thing|task",
    "^ unrelated|separately",
    "something else|different|unrelated $",
    "more urgent|important|pressing",
]);
pub static POINTER: Phrases = Phrases::new(&["@it"]);
/// Work that only tidies up or delivers other work.
pub static HOUSEKEEPING: Phrases = Phrases::new(&[
    "commit|commits|pr|ci|lint|linter|changelog|readme|docs|docstring|comment|comments|typo|\
     release|rebase|merge|tests|test",
]);
pub static INSTEAD: Phrases = Phrases::new(&["instead $"]);
pub static TURNS_TO: Phrases = Phrases::new(&[
    "^ now|next ,? please? @change",
    "^ now|next ,? i|we|let|can|could|for|on|onto",
    "^ now|next ,? the _ _? _? $",
    "^ now|next ,? !@function|@subject|@habit|@every|-s|-ing|try|look|nothing _ _",
]);
/// The agent reports that it has finished something.
pub static FINISHED: Phrases = Phrases::new(&[
    "^ done|fixed|added|implemented|created|updated|removed|renamed|released|committed|pushed|\
     merged|wrote|successfully",
    "^ i have? now|successfully? fixed|added|implemented|created|updated|removed|renamed|\
     committed|completed|finished",
    "@be|been now? done|fixed|complete|finished|implemented|added|resolved",
    "fix|change|changes is|are in $",
    "fix|change|changes is|are in and",
    "all * pass|passed|passing|green|clean",
    "@check now? pass|passes|passed",
]);

/// What a message of the user does, apart from laying down rules.
#[derive(Clone, Copy, PartialEq)]
pub enum Message {
    FollowsOn,
    Request,
    Foreign,
    Complaint,
    Wish,
    Question,
    Remark,
}

impl Message {
    pub fn of(speech: &Speech) -> Self {
        let mut statements = speech.sentences.iter().filter(|sentence| !rules::is_rule(sentence));
        let opening = statements.clone().find(|sentence| !sentence.only_has(&NUDGE));
        let is_wish = |it: &Sentence| FAVOUR.matches(it) || WISH.matches(it) && !it.is_question();
        if opening.is_some_and(|sentence| FOLLOWS_ON.opens(sentence)) {
            Self::FollowsOn
        } else if speech.says(&REQUEST).is_some() {
            Self::Request
        } else if is_foreign(speech) {
            Self::Foreign
        } else if statements.clone().any(|it| COMPLAINT.matches(it) && !it.is_question()) {
            Self::Complaint
        } else if statements.clone().any(is_wish) {
            Self::Wish
        } else if statements.all(Sentence::is_question) {
            Self::Question
        } else {
            Self::Remark
        }
    }
}

/// Whether a message opens by approving the work, and so closes it.
pub fn approves(speech: &Speech) -> bool {
    static PRAISE: Phrases = Phrases::new(&[
        "nice|great|perfect|cool|lovely|awesome|excellent|sweet|brilliant|beautiful $",
        "that|it works|worked $",
        "that did|fixed it $",
    ]);
    speech.sentences.first().is_some_and(|sentence| PRAISE.opens(sentence))
}

pub fn is_nudge(speech: &Speech) -> bool {
    !speech.sentences.is_empty()
        && speech.sentences.iter().all(|sentence| sentence.only_has(&NUDGE))
}

/// Whether a message holds more than nudges, chores and rules.
pub fn says_something(speech: &Speech) -> bool {
    speech.sentences.iter().any(|sentence| {
        let is_request = REQUEST.matches(sentence);
        let is_chore = CHORE.matches(sentence) && !COMPLAINT.matches(sentence);
        let is_aside = !is_request && (is_chore || rules::is_rule(sentence));
        let is_long_enough = sentence.word_count() > 2 || sentence.text.len() > 18 || is_request;
        is_long_enough && !is_aside && !sentence.only_has(&NUDGE)
    })
}

/// Whether a message is in a language that the patterns do not cover.
pub fn is_foreign(speech: &Speech) -> bool {
    static ENGLISH: Phrases = Phrases::new(&[
        "the|to|is|it|and|of|that|this|you|we|for|with|not|can|should|on|be|are|what|please|\
         @change",
    ]);
    let mut sentences = speech.sentences.iter();
    let words: usize = sentences.clone().map(Sentence::word_count).sum();
    let has_letters =
        |s: &Sentence| s.text.chars().filter(|c| c.is_alphabetic() && !c.is_ascii()).count() > 3;
    speech.says(&ENGLISH).is_none() && (words >= 8 || sentences.any(has_letters))
}
