//! A session in, the lines of Done, Open and Next out.
//!
//! Work counts as done only where a turn shows it: a check that passed after the last edit, or a
//! commit. The agent's word alone is not enough.

use foldhash::HashSet;

use super::files::list;
use super::message::{Message, says_something};
use super::prose::{Phrases, Sentence, Speech, Terms, clip, plain};
use super::shell::{self, Run};
use super::{History, cited, todo};
use crate::transcript::{Role, Turn, TurnNo, numbered};

const SENTENCE_WORDS: usize = 28;
/// A reply that has not said by now what it changed is about something else.
const REPORT_SENTENCES: usize = 8;
const FILES_SHOWN: usize = 3;
const FAILURES_SHOWN: usize = 3;
const STEPS_SHOWN: usize = 5;

static INTENDS: Phrases = Phrases::new(&[
    "^ let me !know",
    "^ i|we will|need|am !not|done|now|finished",
    "next step|steps",
    "next , _",
    "^ remaining|left|todo * ,",
    "still need|needs|have|to to|do",
    "what is? left|remains",
]);
static UNVERIFIED: Phrases = Phrases::new(&[
    "i did|have|could not yet? run|rerun|re-run|test|tested|verify|verified",
    "not yet? been? tested|verified",
    "@be|remains still? untested|unverified|stubbed",
]);

/// What was finished, each with the turn that shows it.
pub fn done(history: &History) -> Vec<(TurnNo, String)> {
    let mut done = Vec::new();
    let (mut since, mut request) = (0, None);
    let speeches = &history.speeches;
    for (at, reply) in speeches.iter().enumerate() {
        let asks_for_work =
            || !matches!(Message::of(reply), Message::Question | Message::FollowsOn);
        if reply.is_users() && says_something(reply) && (request.is_none() || asks_for_work()) {
            request = Some(reply);
        }
        if reply.is_users() || !history.is_last_word(reply) {
            continue;
        }
        let start = std::mem::replace(&mut since, reply.turn);
        let Some(check) = history.verified(start, reply.turn) else { continue };
        if speeches
            .get(at + 1)
            .is_some_and(|next| history.setbacks.binary_search(&next.turn).is_ok())
        {
            continue;
        }
        let what = match (report(reply), request) {
            (Some(report), _) => cited(&quoted(report), reply.turn),
            (None, request) => {
                let purpose = request.map(|it| format!(" for {}", cited(&it.gist(20), it.turn)));
                let files = history.edited(start, reply.turn);
                format!("Edited {}{}", list(&files, FILES_SHOWN), purpose.unwrap_or_default())
            }
        };
        done.push((
            check.turn,
            format!("- {what}; `{}` passed [turn {}]", check.command(), check.turn),
        ));
    }
    done.extend(history.verified(since, TurnNo::MAX).map(|check| {
        (
            check.turn,
            format!("- `{}` passed after the last edit [turn {}]", check.command(), check.turn),
        )
    }));
    // An amended commit has a new hash and the old subject.
    let mut subjects = HashSet::default();
    let commits =
        shell::runs(history.turns).rev().filter_map(|run| Some((run.turn, run.commit()?)));
    done.extend(commits.filter(|(_, (_, subject))| subjects.insert(*subject)).map(
        |(turn, (hash, subject))| {
            (turn, format!("- Commit {hash}: {}", cited(&clip(subject, 14), turn)))
        },
    ));
    done.sort();
    done
}

/// The sentence of a closing reply that says what was changed, and to what.
fn report<'a>(reply: &'a Speech<'a>) -> Option<&'a Sentence<'a>> {
    static REPORTS: Phrases = Phrases::new(&[
        "^ i? have? also|now|successfully? @changed !for|in|it|this|that|both|them _",
        "^ the fix|change|patch !@be _",
        "^ the fix was",
        "^ !@it|@subject|@check|all _ * now !pass|passes|passing|green|clean|have _",
        "^ !@it|both|all|@check _ * @be in now|and",
    ]);
    reply.sentences.iter().take(REPORT_SENTENCES).find(|sentence| {
        let stands_alone = !sentence.is_label() && !sentence.is_question();
        let says_what = Terms::of(sentence.text).len() >= 3;
        stands_alone && says_what && REPORTS.opens(sentence) && !INTENDS.matches(sentence)
    })
}

fn quoted(sentence: &Sentence) -> String {
    clip(&plain(sentence.text), SENTENCE_WORDS)
}

impl History<'_> {
    /// The names of the files changed between two turns.
    fn edited(&self, start: TurnNo, end: TurnNo) -> Vec<&str> {
        let paths = self.turns[start as usize..end as usize].iter().flat_map(Turn::changed);
        let mut seen = HashSet::default();
        let names = paths.filter_map(|path| path.rsplit(['/', '\\']).next());
        names.filter(|name| seen.insert(*name)).collect()
    }

    /// The check that passed after the last edit between two turns, unless one then failed.
    fn verified(&self, start: TurnNo, end: TurnNo) -> Option<&Run<'_>> {
        let edit = self.last_edit(end).filter(|&edit| edit > start)?;
        let after = |turn| self.checks.partition_point(|run| run.turn < turn);
        let checks = &self.checks[after(edit)..after(end)];
        let last = checks.last().filter(|run| run.passed)?;
        let test = checks.iter().rfind(|run| run.command().contains("test"));
        test.map_or(Some(last), |test| test.passed.then_some(test))
    }

    /// The checks that failed and were not seen to pass again, oldest first.
    fn failing(&self) -> Vec<Run<'_>> {
        let mut failing: Vec<Run> = Vec::new();
        for &run in &self.checks {
            let edit = self.last_edit(run.turn);
            // With nothing changed since, a narrower run that passes says nothing of the failure.
            failing.retain(|old| {
                !old.is_same(&run) && !(old.is_like(&run) && (!run.passed || edit > Some(old.turn)))
            });
            if !run.passed {
                failing.drain(..failing.len().saturating_sub(FAILURES_SHOWN - 1));
                failing.push(run);
            }
        }
        // Any command counts if it is the last thing that was run.
        let last = shell::runs(self.turns).rfind(|run| !run.only_reads());
        let is_new = |run: &Run| self.checks.last().is_none_or(|check| check.turn != run.turn);
        failing.extend(last.filter(|run| !run.passed && is_new(run)));
        failing
    }

    /// The agent's last reply, if the user has said nothing of substance since.
    fn last_reply(&self) -> Option<&Speech<'_>> {
        let last =
            self.speeches.iter().rfind(|speech| !speech.is_users() || says_something(speech));
        last.filter(|speech| !speech.is_users())
    }
}

/// Failures never fixed, work never checked and questions never answered.
pub fn open(history: &History) -> Vec<String> {
    let mut lines: Vec<String> = (history.failing().iter())
        .map(|run| {
            let why = run
                .telling_line()
                .map(|line| format!(", \"{}\"", clip(line, 20)))
                .unwrap_or_default();
            format!(
                "- Failed, and not seen to pass since: `{}`{why} [turn {}]",
                run.command(),
                run.turn
            )
        })
        .collect();
    let last_check = history.checks.last().map(|run| run.turn);
    let is_prose = |path: &String| path.ends_with(".md") || path.ends_with(".txt");
    let edit = history
        .edits
        .iter()
        .rfind(|&&edit| !history.turns[edit as usize - 1].changed().iter().all(is_prose));
    if let Some(edit) = edit.filter(|&&edit| Some(edit) > last_check) {
        lines.push(format!("- No test, build or lint result follows the edit in turn {edit}."));
    }
    let recent = history.speeches.iter().rev().filter(|speech| !speech.is_users()).take(3);
    let caveat = recent.filter_map(|reply| Some((reply.says(&UNVERIFIED)?, reply.turn))).next();
    lines.extend(
        caveat.map(|(said, turn)| format!("- Not verified: {}", cited(&quoted(said), turn))),
    );
    lines.extend(unanswered(history));
    lines
}

fn unanswered(history: &History) -> Option<String> {
    let last = history.speeches.last()?;
    let ending = &last.sentences[last.sentences.len().saturating_sub(3)..];
    let question = ending.iter().rfind(|sentence| sentence.text.ends_with(['?', '？']))?;
    let who =
        if last.is_users() { "The user's question" } else { "The agent's question to the user" };
    let waits = last.is_users() || history.is_last_word(last);
    waits.then(|| format!("- {who} has no answer yet: {}", cited(&quoted(question), last.turn)))
}

/// The step under way, the open to-do items and the first command to run.
pub fn next(history: &History) -> Vec<String> {
    let mut lines: Vec<String> = match history.last_reply() {
        Some(reply) => under_way(reply, history),
        None => {
            let request = history.speeches.iter().rfind(|speech| says_something(speech));
            request
                .map(|it| format!("- The user's message in turn {} is not answered yet.", it.turn))
                .into_iter()
                .collect()
        }
    };
    let last_call = numbered(history.turns).next_back().filter(|(_, turn)| turn.role == Role::Call);
    lines.extend(
        last_call.map(|(turn, _)| {
            format!("- The call in turn {turn} has no result; see whether it ran.")
        }),
    );
    lines.extend(todo::open(history.turns));
    let failing = history.failing();
    let command = failing.last().or(history.checks.last()).map(|run| match run.repeatable() {
        Some(command) => format!("- Run first: `{command}` [turn {}]", run.turn),
        None => format!("- Run first: the command behind turn {}.", run.turn),
    });
    lines.extend(command);
    lines
}

/// What the last reply says comes next.
fn under_way(reply: &Speech, history: &History) -> Vec<String> {
    let sentences = &reply.sentences;
    let is_working = !history.is_last_word(reply);
    let intends = sentences.iter().rposition(|s| INTENDS.matches(s) && !s.is_question());
    let Some(at) = intends.or(sentences.len().checked_sub(1).filter(|_| is_working)) else {
        return Vec::new();
    };
    let heads_list = sentences[at].is_label() && at + 1 < sentences.len();
    let mut steps: Vec<&Sentence> = match heads_list {
        true => sentences[at + 1..]
            .iter()
            .enumerate()
            .take_while(|(n, s)| s.item || *n == 0)
            .map(|(_, s)| s)
            .collect(),
        false => vec![&sentences[at]],
    };
    steps.dedup_by_key(|sentence| sentence.line);
    let label = if is_working { "Under way" } else { "The agent's next step" };
    let steps = steps.into_iter().filter(|step| step.word_count() > 2).take(STEPS_SHOWN);
    steps.map(|step| format!("- {label}: {}", cited(&quoted(step), reply.turn))).collect()
}
