//! Turns in, the user's answers to a question tool out, as verdicts.

use crate::handoff::draft::{Draft, Item, Scope};
use crate::handoff::text::clip;
use crate::handoff::verdict::{Verdict, VerdictKind};
use crate::turn::{Role, Turn, TurnNo, numbered};

const QUESTION_WORDS: usize = 40;
const QUOTE_BYTES: usize = 400;

/// An answer follows the result of its question's call, with a line for each question.
pub fn all(turns: &[Turn], known: usize) -> impl Iterator<Item = Draft> {
    numbered(turns).skip(known.max(1)).filter_map(|(number, answer)| {
        let result = &turns[number as usize - 2];
        (answer.role == Role::Answer && !result.failed()).then_some(())?;
        let questions = result.call_in(turns)?.questions();
        let lines: Vec<&str> = answer.text.lines().map(str::trim).collect();
        let items = questions.iter().enumerate().filter_map(|(index, question)| {
            let in_order = lines.get(index).copied().filter(|_| lines.len() == questions.len());
            let choice = in_order.or_else(|| labelled(question, &result.text, &answer.text))?;
            (!choice.is_empty()).then(|| decided(question, choice, number))
        });
        Some(Draft { scope: Scope::Aside, saw: number, items: items.collect() })
    })
}

/// The answer that the result gives under its question. It runs on for as long as both texts agree.
fn labelled<'a>(question: &str, result: &str, answers: &'a str) -> Option<&'a str> {
    let (_, rest) = result.split_once(&format!("{question}\"=\""))?;
    let own = &answers[answers.find(rest.lines().next()?.split('"').next()?)?..];
    let shared = own.bytes().zip(rest.bytes()).take_while(|(a, b)| a == b).count();
    Some(own[..own.floor_char_boundary(shared)].trim())
}

fn decided(question: &str, choice: &str, turn: TurnNo) -> Item {
    let claim = format!("asked \"{}\", the user answered:", clip(question, QUESTION_WORDS));
    let (kept, rest) = choice.split_at(choice.floor_char_boundary(QUOTE_BYTES));
    let (kind, quote) =
        (VerdictKind::Decided, [kept, if rest.is_empty() { "" } else { "…" }].concat());
    Item::verdict(Verdict { kind, claim, turn: Some(turn), quote, stated: false })
}
