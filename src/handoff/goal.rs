//! The user's messages in, the task that they are on now out.
//!
//! Only the user's words are quoted. A message either starts a task, steers the current one, or
//! says nothing of it: a nudge, a rule, a request to commit.

use super::message::*;
use super::prose::{Phrases, Sentence, Speech, Terms, clip};
use super::{History, cited, rules};
use crate::transcript::{Role, Turn, TurnNo};

const TASK_WORDS: usize = 120;
const STEER_WORDS: usize = 50;
/// A task with fewer terms than this is a small one.
const SMALL_TASK_TERMS: usize = 12;
/// With fewer terms than this, the "it" of a task is not in the task itself.
const POINTER_TERMS: usize = 5;
/// A message with this many terms that the task lacks can be a task of its own.
const NEW_MATTER_TERMS: usize = 4;
/// After finished work, a longer message than this is a new task however it is worded.
const REMARK_WORDS: usize = 35;
const STEER_SENTENCES: usize = 8;
const LARGE_TASK_TERMS: usize = 20;
const LARGE_TASK_STEERS: usize = 10;
/// Where the words cannot be read, a message this long is taken for a task.
const FOREIGN_TASK_BYTES: usize = 40;

static CRITERION: Phrases = Phrases::new(&[
    "done|finished|complete|fixed|success means|when|once|criteria",
    "definition of done",
    "acceptance criteria",
    "^ success is|looks",
    "until * pass|passes|green|works|fixed|done",
    "output|result|outcome|deliverable * should|must be a|an",
    "^ make sure * @check * pass|passes|green",
]);

/// The current task, and the messages that have steered it since.
pub struct Goal<'a> {
    /// `None` while the task is the one carried from a bundle that is gone.
    task: Option<&'a Speech<'a>>,
    terms: Terms,
    steers: Vec<&'a Speech<'a>>,
    /// The larger task that this one came out of.
    origin: Option<&'a Speech<'a>>,
    /// The latest earlier task that stood by itself and led to edits.
    work: Option<&'a Speech<'a>>,
    /// The agent has reported something finished since the task was given.
    finished: bool,
}

impl<'a> Goal<'a> {
    /// `carried` is the text of the goal that the session opened with, if any.
    pub fn of(history: &'a History<'a>, carried: &str) -> Option<Self> {
        let speeches = &history.speeches;
        let mut goal = (!carried.is_empty()).then(|| Self::new(None, carried));
        for speech in speeches.iter().filter(|speech| speech.role != Role::Answer) {
            if let Some(goal) = goal.as_mut().filter(|_| speech.is_users() && approves(speech)) {
                goal.finished = true;
            }
            match &mut goal {
                Some(goal) if !speech.is_users() => {
                    goal.finished |=
                        history.is_last_word(speech) && speech.says(&FINISHED).is_some();
                }
                _ if !speech.is_users() || !says_something(speech) => {}
                Some(goal) if !goal.is_replaced_by(speech, history) => goal.steers.push(speech),
                Some(goal) => *goal = goal.followed_by(speech, history),
                None => goal = Some(Self::new(Some(speech), &speech.gist(TASK_WORDS))),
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
        Self {
            task,
            terms: Terms::of(text),
            steers: Vec::new(),
            origin: None,
            work: None,
            finished: false,
        }
    }

    /// The goal once `speech` has replaced this one.
    fn followed_by(&self, speech: &'a Speech<'a>, history: &History) -> Self {
        let new = Self::new(Some(speech), &speech.gist(TASK_WORDS));
        let was_work = self.origin.is_none() && history.last_edit(speech.turn) > Some(self.turn());
        let work = if was_work { self.task } else { self.work };
        let origin = if self.finished { work } else { self.origin }.or(self.task);
        let origin = origin.filter(|_| self.takes_in(speech, &new.terms, history));
        Self { origin, work, ..new }
    }

    /// Whether a new task is a small one that tidies up, adjusts or interrupts this work.
    fn takes_in(&self, speech: &Speech, terms: &Terms, history: &History) -> bool {
        let stands_apart = speech.says(&SWITCHES).is_some()
            || matches!(Message::of(speech), Message::Question | Message::Foreign);
        let reply = history.before(speech).map(|reply| Terms::of(&reply.gist(TASK_WORDS)));
        let is_related = terms.shared(&self.terms) > 0
            || reply.is_some_and(|reply| terms.shared(&reply) >= terms.len().clamp(1, 2));
        let points_back = terms.len() < POINTER_TERMS && speech.says(&POINTER).is_some();
        let stays_on = speech.says(&TURNS_TO).is_none() && (is_related || !self.finished);
        !stands_apart
            && terms.len() < SMALL_TASK_TERMS
            && (stays_on || points_back || speech.says(&HOUSEKEEPING).is_some())
    }

    fn is_replaced_by(&self, speech: &Speech, history: &History) -> bool {
        let terms = Terms::of(&speech.gist(TASK_WORDS));
        let shared = terms.shared(&self.terms);
        let is_new_matter = terms.len() >= shared + NEW_MATTER_TERMS;
        let switches = speech.says(&SWITCHES).is_some();
        let was = self.task.map(Message::of);
        // A task of several parts outlives the first of them, and the next one is only a step.
        let is_large = self.terms.len() >= LARGE_TASK_TERMS && was != Some(Message::Remark);
        let is_part = is_large && shared >= 2 && speech.sentences.len() <= STEER_SENTENCES;
        if is_part && !switches && self.steers.len() < LARGE_TASK_STEERS {
            return false;
        }
        // An aside that one reply dealt with, and that this message does not return to.
        let was_passing = !is_large && shared == 0 && history.is_answered(self.turn());
        let turns_to = speech.says(&TURNS_TO).is_some();
        match Message::of(speech) {
            _ if switches && is_new_matter => true,
            // "That works. Now add ..." closes one task and opens the next.
            Message::FollowsOn => turns_to && (self.finished || shared == 0),
            Message::Request => {
                let was_vague =
                    self.task.is_some_and(|it| it.says(&REQUEST).or(it.says(&COMPLAINT)).is_none());
                let is_unrelated = shared == 0 && speech.says(&STEP).is_none();
                let switches = switches || speech.says(&INSTEAD).is_some();
                self.finished || switches || turns_to || is_unrelated || was_vague
            }
            Message::Foreign => speech.gist(TASK_WORDS).len() >= FOREIGN_TASK_BYTES,
            _ if history.is_asked(speech) && !turns_to => false,
            Message::Complaint => self.finished || was_passing && was != Some(Message::Request),
            Message::Wish | Message::Remark if approves(speech) && is_new_matter => true,
            Message::Wish if history.last_edit(speech.turn) > Some(self.turn()) => self.finished,
            Message::Question => was_passing && was == Some(Message::Question),
            Message::Wish | Message::Remark => {
                self.finished && (turns_to || speech.gist(REMARK_WORDS).ends_with('…'))
            }
        }
    }

    pub fn is_carried(&self) -> bool {
        self.task.is_none()
    }

    /// The turn at which the task was given.
    fn turn(&self) -> TurnNo {
        self.task.map_or(0, |task| task.turn)
    }

    /// The earliest turn that the goal quotes.
    pub fn first_turn(&self) -> TurnNo {
        self.origin.map_or(self.turn(), |origin| origin.turn)
    }

    /// The latest message that set or steered the task.
    pub fn latest(&self) -> Option<&'a Speech<'a>> {
        self.steers.last().copied().or(self.task)
    }

    pub fn lines(&self, turns: &[Turn]) -> Vec<String> {
        let task = self.task.map(|task| quoted(task, TASK_WORDS, turns));
        // The last word, and before it the last request or, if there was none, the word before.
        let (last, earlier) = self.steers.split_last().unzip();
        let asks = |it: &&&Speech| it.says(&REQUEST).or(it.says(&FAVOUR)).is_some();
        let earlier = earlier.filter(|_| last.is_some_and(|last| !asks(&last))).unwrap_or_default();
        let steers = earlier.iter().rfind(asks).or(earlier.last()).into_iter().chain(last);
        let steers = steers.map(|it| format!("Since then: {}", quoted(it, STEER_WORDS, turns)));
        let origin =
            self.origin.map(|it| format!("Follows from: {}", quoted(it, STEER_WORDS, turns)));
        task.into_iter().chain(steers).chain(origin).map(|line| format!("- {line}")).collect()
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

/// A message with its turn. Of a long one, the opening and what it asks for come first, then its
/// end.
fn quoted(speech: &Speech, max_words: usize, turns: &[Turn]) -> String {
    let Some(last) = speech.sentences.len().checked_sub(1) else {
        return cited(&clip(&turns[speech.turn as usize - 1].text, STEER_WORDS), speech.turn);
    };
    let words = speech.excerpt(max_words, |index, sentence| match sentence.item {
        _ if index == 0 => 0,
        false if REQUEST.matches(sentence) || FAVOUR.matches(sentence) => 1,
        false if index == last && sentence.word_count() > 3 && !sentence.heading => 2,
        _ => 3,
    });
    match has_paste(speech, turns) {
        true => format!("\"{words}\", with pasted text [turn {}]", speech.turn),
        false => cited(&words, speech.turn),
    }
}

pub fn is_criterion(sentence: &Sentence) -> bool {
    CRITERION.matches(sentence) && !sentence.is_question()
}
