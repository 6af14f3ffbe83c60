//! The user's messages in, the task that they are on now out.
//!
//! Only the user's words are quoted. A message either starts a task, steers the current one, or
//! says nothing of it: a nudge, a rule, a request to commit.

use super::prose::{Phrases, Sentence, Speech, Terms, WordSet, clip};
use super::{History, cited, rules};
use crate::transcript::{Role, Turn, TurnNo};

const TASK_WORDS: usize = 90;
const STEER_WORDS: usize = 35;
const STEER_SENTENCES: usize = 8;
const LARGE_TASK_TERMS: usize = 20;
const LARGE_TASK_STEERS: usize = 10;
/// Where the words cannot be read, a message this long is taken for a task.
const FOREIGN_TASK_BYTES: usize = 40;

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
static REQUEST: Phrases = Phrases::new(&[
    "^ @change",
    "can|could|would|will|should you|we please|also|now|just? @change",
    "want|need|like|have you|us? to also? @change",
    "let|help us|me also|now? @change",
    "task|goal|job is? ,|to",
    "^ i|we need|want a|an|some",
    "would also? be good|nice|great|useful|helpful to|if",
]);
/// Any other favour. It is a step while a task is open, and a task once that is finished.
static FAVOUR: Phrases = Phrases::new(&[
    "can|could you|we please|also? !commit|push|run|rerun|give|show|tell|explain|try _",
]);
static WISH: Phrases = Phrases::new(&["should|need|needs|want|like|must"]);
/// A description of something broken is a request to mend it.
static COMPLAINT: Phrases = Phrases::new(&[
    "@failure|fails|failing|failed|broken|broke|crashing|hangs|bugged|flaky|slow|wrong",
    "@do|@be not work|working|load|loading|show|showing|visible|start",
]);
/// A request for a step of an investigation, which serves the task under way.
static STEP: Phrases = Phrases::new(&["^ find|set|compare|install * in|on|to|with|at"]);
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
static SWITCHES: Phrases = Phrases::new(&[
    "new|next|different|another|separate task|topic|thing|problem|issue|bug|feature",
    "^ forget|drop|leave|park * $",
    "change of plan|plans",
    "move|moving on",
    "instead",
]);
static TURNS_TO: Phrases = Phrases::new(&["^ now|next ,? @change"]);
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
static CRITERION: Phrases = Phrases::new(&[
    "done|finished|complete|fixed|success means|when|once|criteria",
    "definition of done",
    "acceptance criteria",
    "^ success is|looks",
    "until * pass|passes|green|works|fixed|done",
    "output|result|outcome|deliverable * should|must be a|an",
    "^ make sure * @check * pass|passes|green",
]);

/// What a message of the user does, apart from laying down rules.
#[derive(Clone, Copy, PartialEq)]
enum Message {
    FollowsOn,
    Request,
    Foreign,
    Complaint,
    Wish,
    Question,
    Remark,
}

impl Message {
    fn of(speech: &Speech) -> Self {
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

/// The current task, and the messages that have steered it since.
pub struct Goal<'a> {
    /// `None` while the task is the one carried from a bundle that is gone.
    task: Option<&'a Speech<'a>>,
    terms: Terms,
    steers: Vec<&'a Speech<'a>>,
    /// The agent has reported something finished since the task was given.
    finished: bool,
}

impl<'a> Goal<'a> {
    /// `carried` is the text of the goal that the session opened with, if any.
    pub fn of(history: &'a History<'a>, carried: &str) -> Option<Self> {
        let speeches = &history.speeches;
        let mut goal = (!carried.is_empty()).then(|| Self::new(None, carried));
        for speech in speeches.iter().filter(|speech| speech.role != Role::Answer) {
            match &mut goal {
                Some(goal) if !speech.is_users() => {
                    goal.finished |=
                        history.is_last_word(speech) && speech.says(&FINISHED).is_some();
                }
                _ if !speech.is_users() || !says_something(speech) => {}
                Some(goal) if !goal.is_replaced_by(speech, history) => goal.steers.push(speech),
                _ => goal = Some(Self::new(Some(speech), &speech.gist(TASK_WORDS))),
            }
        }
        // A pasted error, a rule or a chore may be all that the user gave.
        let is_task = |speech: &&Speech| {
            let has_text = !history.turns[speech.turn as usize - 1].text.trim().is_empty();
            has_text
                && speech.role == Role::User
                && speech.verdict_lines.is_empty()
                && !is_nudge(speech)
        };
        goal.or_else(|| Some(Self::new(Some(speeches.iter().find(is_task)?), "")))
    }

    fn new(task: Option<&'a Speech<'a>>, text: &str) -> Self {
        Self { task, terms: Terms::of(text), steers: Vec::new(), finished: false }
    }

    fn is_replaced_by(&self, speech: &Speech, history: &History) -> bool {
        let shared = Terms::of(&speech.gist(TASK_WORDS)).shared(&self.terms);
        let switches = speech.says(&SWITCHES).is_some();
        // A task of several parts outlives the first of them, and the next one is only a step.
        let is_large = self.terms.len() >= LARGE_TASK_TERMS;
        let is_part = is_large && shared >= 2 && speech.sentences.len() <= STEER_SENTENCES;
        if is_part && !switches && self.steers.len() < LARGE_TASK_STEERS {
            return false;
        }
        let was = self.task.map(Message::of);
        // An aside that one reply dealt with, and that this message does not return to.
        let was_passing = !is_large && shared == 0 && history.is_answered(self.turn());
        match Message::of(speech) {
            Message::FollowsOn => false,
            Message::Request => {
                let was_vague =
                    self.task.is_some_and(|it| it.says(&REQUEST).or(it.says(&COMPLAINT)).is_none());
                let is_unrelated = shared == 0 && speech.says(&STEP).is_none();
                let turns_to = speech.says(&TURNS_TO).is_some();
                self.finished || switches || turns_to || is_unrelated || was_vague
            }
            Message::Foreign => speech.gist(TASK_WORDS).len() >= FOREIGN_TASK_BYTES,
            Message::Complaint => self.finished || was_passing && was != Some(Message::Request),
            Message::Wish if history.last_edit(speech.turn) > Some(self.turn()) => self.finished,
            Message::Question => was_passing && was == Some(Message::Question),
            Message::Wish | Message::Remark => {
                self.finished && speech.gist(STEER_WORDS).ends_with('…')
            }
        }
    }

    pub fn is_carried(&self) -> bool {
        self.task.is_none()
    }

    /// The turn at which the task was given.
    pub fn turn(&self) -> TurnNo {
        self.task.map_or(0, |task| task.turn)
    }

    /// The latest message that set or steered the task.
    pub fn latest(&self) -> Option<&'a Speech<'a>> {
        self.steers.last().copied().or(self.task)
    }

    pub fn lines(&self, turns: &[Turn]) -> Vec<String> {
        let task = self.task.map(|task| match task.sentences.is_empty() {
            true => cited(&clip(&turns[task.turn as usize - 1].text, STEER_WORDS), task.turn),
            false if has_paste(task, turns) => {
                format!("\"{}\", with pasted text [turn {}]", both_ends(task), task.turn)
            }
            false => cited(&both_ends(task), task.turn),
        });
        // The last word, and before it the last request if that is another message.
        let last = self.steers.last();
        let request = self.steers.iter().rfind(|it| it.says(&REQUEST).is_some());
        let steers =
            request.filter(|it| Some(it.turn) != last.map(|it| it.turn)).into_iter().chain(last);
        let steers =
            steers.map(|it| format!("Since then: {}", cited(&it.gist(STEER_WORDS), it.turn)));
        task.into_iter().chain(steers).map(|line| format!("- {line}")).collect()
    }

    /// What the user said, from the task on, about when it is finished.
    pub fn criteria(&self, speeches: &[Speech]) -> Vec<String> {
        let since =
            speeches.iter().filter(|speech| speech.is_users() && speech.turn >= self.turn());
        let mut seen = foldhash::HashSet::default();
        let criteria = since.flat_map(|speech| {
            let found = rules::with_their_items(speech, is_criterion);
            found.into_iter().map(|sentence| (sentence.text, speech.turn))
        });
        let criteria = criteria.filter(|(text, _)| seen.insert(*text));
        criteria.map(|(text, turn)| format!("- {}", cited(&clip(text, TASK_WORDS), turn))).collect()
    }
}

/// Whether much of a message is not the user's own prose.
fn has_paste(speech: &Speech, turns: &[Turn]) -> bool {
    let typed: usize = speech.sentences.iter().map(|sentence| sentence.text.len()).sum();
    turns[speech.turn as usize - 1].text.len() > typed * 2 + 40
}

/// A long message by its start and its last sentence, since the request often comes last.
fn both_ends(task: &Speech) -> String {
    let whole = task.gist(TASK_WORDS);
    let last = task
        .sentences
        .last()
        .filter(|last| whole.ends_with('…') && !last.item && task.sentences.len() > 1);
    match last {
        Some(last) => {
            format!("{} {}", task.gist(TASK_WORDS - STEER_WORDS / 2), clip(last.text, STEER_WORDS))
        }
        None => whole,
    }
}

pub fn is_criterion(sentence: &Sentence) -> bool {
    CRITERION.matches(sentence) && !sentence.is_question()
}

fn is_nudge(speech: &Speech) -> bool {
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
