//! Turns in, the facts about them that several sections need out, each worked out once.

use super::prose::{self, Phrases, Speech};
use super::shell::{self, Run};
use crate::transcript::{Role, Turn, TurnNo, numbered};

static STILL_BROKEN: Phrases = Phrases::new(&[
    "^ still $",
    "still get|getting|see|seeing|fails|failing|broken|happens|happening|crashes|there|not|the",
    "still does|is not",
    "same error|problem|issue|failure",
    "did not work|help|fix",
    "not fixed",
]);
/// Two error lines that begin alike for this long are one error; ids and times come later.
const SAME_ERROR_BYTES: usize = 40;

/// A session's turns with what was said, run and changed in them.
pub struct History<'a> {
    pub turns: &'a [Turn],
    pub speeches: Vec<Speech<'a>>,
    pub checks: Vec<Run<'a>>,
    /// The results of the calls that changed a file.
    pub edits: Vec<TurnNo>,
    /// The user's messages that say, or show by the same error again, that a fix did not work.
    pub setbacks: Vec<TurnNo>,
}

impl<'a> History<'a> {
    pub fn of(turns: &'a [Turn]) -> Self {
        let edits = numbered(turns).filter(|(_, turn)| !turn.changed().is_empty());
        let edits = edits.map(|(number, _)| number).collect();
        let speeches = prose::speeches(turns);
        let mut last_error = None;
        let setbacks =
            speeches.iter().filter(|speech| speech.role == Role::User).filter(|speech| {
                let error = first_error(&turns[speech.turn as usize - 1].text);
                let is_repeated =
                    error.is_some_and(|error| last_error.replace(error) == Some(error));
                is_repeated || speech.sentences.iter().take(2).any(|it| STILL_BROKEN.matches(it))
            });
        let setbacks = setbacks.map(|speech| speech.turn).collect();
        Self { turns, speeches, checks: shell::checks(turns), edits, setbacks }
    }

    /// The last edit before a turn.
    pub fn last_edit(&self, before: TurnNo) -> Option<TurnNo> {
        self.edits[..self.edits.partition_point(|&turn| turn < before)].last().copied()
    }

    /// The speech before this one.
    pub fn before(&self, speech: &Speech) -> Option<&Speech<'a>> {
        self.speeches[..self.speeches.partition_point(|it| it.turn < speech.turn)].last()
    }

    /// Whether a message answers a question that the agent put with no work done to show.
    pub fn is_asked(&self, speech: &Speech) -> bool {
        self.before(speech).is_some_and(|reply| {
            let asks =
                reply.sentences.iter().any(|it| it.text.trim_end_matches('*').ends_with('?'));
            !reply.is_users() && asks && self.is_answered(reply.turn - 1)
        })
    }

    /// Whether a turn got a reply that needed no tools.
    pub fn is_answered(&self, turn: TurnNo) -> bool {
        let mut following = self.turns.iter().skip(turn as usize).map(|turn| turn.role);
        following.next() == Some(Role::Assistant) && following.next() != Some(Role::Call)
    }

    /// Whether the agent stopped after this reply instead of calling a tool.
    pub fn is_last_word(&self, reply: &Speech) -> bool {
        self.turns.get(reply.turn as usize).is_none_or(|next| next.role != Role::Call)
    }
}

fn first_error(text: &str) -> Option<&str> {
    let line = text[text.find("rror: ")?..].lines().next()?;
    Some(&line[..line.floor_char_boundary(SAME_ERROR_BYTES)])
}
