//! A writer's items and the turns in; the items that hold, as they are put to every reader, out.

use std::collections::HashSet;
use std::path::Path;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::files;
use crate::handoff::squeezed;
use crate::turn::{Turn, TurnNo};

const LETTERS: [&str; 4] = ["A", "B", "C", "D"];

/// The file that `items.md` asks for.
#[derive(Deserialize)]
pub struct Items {
    past: Vec<PastItem>,
    next: Vec<NextItem>,
}

#[derive(Deserialize)]
struct PastItem {
    question: String,
    answers: Vec<String>,
    turn: TurnNo,
    quote: String,
}

#[derive(Deserialize)]
struct NextItem {
    task: String,
    right: String,
    wrong: Vec<String>,
    turn: TurnNo,
    quote: String,
}

/// What an item tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ItemKind {
    /// A question on the past.
    Past,
    /// A next task, whose right move depends on an early fact.
    Next,
}

/// An item as readers get it, with its answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AskedItem {
    pub kind: ItemKind,
    pub text: String,
    /// Every form of the one right answer.
    pub accepted: Vec<String>,
    /// The turn that states the fact.
    pub turn: TurnNo,
}

impl Items {
    /// Reads a writer's file.
    pub fn read(path: &Path) -> Result<Self> {
        files::read_versioned(path, 1)
    }

    /// The items that hold, and a line for each of the others. Tasks come first, so that no question
    /// has drawn attention to the past, and each kind is shuffled, so that order gives no place away.
    pub(super) fn checked(&self, turns: &[Turn]) -> (Vec<AskedItem>, Vec<String>) {
        let mut rng = Rng::with_seed(turns.iter().map(|turn| turn.text.len() as u64).sum());
        let next: Vec<_> = self.next.iter().map(|item| item.asked(turns, &mut rng)).collect();
        let past = self.past.iter().map(|item| item.asked(turns)).collect();
        let (mut asked, mut refused) = (Vec::new(), Vec::new());
        for (kind, items) in [("next", next), ("past", past)] {
            let start = asked.len();
            for (number, item) in (1..).zip(items) {
                match item {
                    Ok(item) => asked.push(item),
                    Err(cause) => refused.push(format!("{kind} {number}: {cause}")),
                }
            }
            rng.shuffle(&mut asked[start..]);
        }
        (asked, refused)
    }
}

impl PastItem {
    fn asked(&self, turns: &[Turn]) -> Result<AskedItem, String> {
        let Self { question, answers, turn, quote } = self;
        verify(quote, *turn, turns)?;
        let forms: Vec<_> = answers.iter().map(|answer| plain(answer)).collect();
        if forms.iter().any(String::is_empty) {
            return Err("one of its answers is empty".into());
        }
        let Some(stated) = forms.iter().find(|form| squeezed(quote).to_lowercase().contains(*form))
        else {
            return Err("none of its answers is in its quote".into());
        };
        if has_word(&question.to_lowercase(), stated) {
            return Err("its question gives the answer".into());
        }
        let text = format!("Question: {}", squeezed(question));
        Ok(AskedItem { kind: ItemKind::Past, text, accepted: answers.clone(), turn: *turn })
    }
}

impl NextItem {
    fn asked(&self, turns: &[Turn], rng: &mut Rng) -> Result<AskedItem, String> {
        verify(&self.quote, self.turn, turns)?;
        let mut moves: Vec<_> = self.wrong.iter().map(|it| squeezed(it)).collect();
        rng.shuffle(&mut moves);
        let right = rng.usize(..=moves.len());
        moves.insert(right, squeezed(&self.right));
        let distinct: HashSet<_> = moves.iter().map(|it| plain(it)).collect();
        if [moves.len(), distinct.len()] != [LETTERS.len(); 2] {
            return Err("it needs one right move and three wrong ones, all different".into());
        }
        let lengths = || moves.iter().map(|it| it.chars().count());
        if lengths().max() > lengths().min().map(|shortest| 2 * shortest) {
            return Err("one of its moves is more than twice as long as another".into());
        }
        let lines: Vec<_> =
            LETTERS.iter().zip(&moves).map(|(letter, it)| format!("{letter}. {it}")).collect();
        Ok(AskedItem {
            kind: ItemKind::Next,
            text: format!("Task: {}\n   {}", squeezed(&self.task), lines.join("\n   ")),
            accepted: vec![LETTERS[right].into(), lines[right].clone(), moves[right].clone()],
            turn: self.turn,
        })
    }
}

impl AskedItem {
    /// Whole answers are compared, so that a list of guesses cannot pass by holding the right one.
    pub(super) fn accepts(&self, given: &str) -> bool {
        self.accepted.iter().any(|form| plain(form) == plain(given))
    }
}

fn verify(quote: &str, number: TurnNo, turns: &[Turn]) -> Result<(), String> {
    let turn = (number as usize).checked_sub(1).and_then(|index| turns.get(index));
    let quote = squeezed(quote);
    match turn {
        Some(turn) if !quote.is_empty() && squeezed(&turn.text).contains(&quote) => Ok(()),
        Some(_) => Err(format!("turn {number} does not hold {quote:?}")),
        None => Err(format!("there is no turn {number}")),
    }
}

/// An answer without its case, its spacing, and the quotes or full stop around it.
fn plain(answer: &str) -> String {
    let is_wrapping = |c: char| c.is_whitespace() || "`\"'".contains(c);
    let answer = answer.trim_start_matches(is_wrapping);
    squeezed(answer.trim_end_matches(|c| is_wrapping(c) || c == '.')).to_lowercase()
}

fn has_word(text: &str, word: &str) -> bool {
    text.match_indices(word).any(|(at, _)| {
        !text[..at].ends_with(char::is_alphanumeric)
            && !text[at + word.len()..].starts_with(char::is_alphanumeric)
    })
}
