//! Turns in, the user's answers to a question tool out, as verdicts.

use crate::handoff::draft::{Draft, Item, Scope};
use crate::handoff::markdown::Entry;
use crate::handoff::sheet::{Section, SheetLine};
use crate::handoff::text::clip;
use crate::handoff::verdict::{Verdict, VerdictKind};
use crate::turn::{Role, Turn, TurnNo};

const QUESTION_WORDS: usize = 40;
const QUOTE_BYTES: usize = 400;

/// An answer follows the result of its question's call, with a line for each question.
pub fn all(turns: &[Turn], known: usize) -> impl Iterator<Item = Draft> {
    (2..).zip(turns.windows(2)).skip(known.saturating_sub(1)).filter_map(
        |(number, pair): (TurnNo, _)| {
            let [result, answer] = pair else { return None };
            (answer.role == Role::Answer && !result.failed()).then_some(())?;
            let questions = result.call_in(turns)?.questions();
            let answers: Vec<&str> = answer.text.lines().map(str::trim).collect();
            let in_order =
                |index: usize| answers.get(index).filter(|_| answers.len() == questions.len());
            let items = questions.iter().enumerate().filter_map(|(index, question)| {
                let labelled = || {
                    let (_, rest) = result.text.split_once(&format!("{question}\"=\""))?;
                    // An answer of several lines runs on for as long as both texts agree.
                    let own = &answer.text
                        [answer.text.find(rest.lines().next()?.split('"').next()?)?..];
                    let shared = own.bytes().zip(rest.bytes()).take_while(|(a, b)| a == b).count();
                    Some(own[..own.floor_char_boundary(shared)].trim())
                };
                let choice =
                    in_order(index).copied().or_else(labelled).filter(|it| !it.is_empty())?;
                let quote = &choice[..choice.floor_char_boundary(QUOTE_BYTES)];
                let verdict = Verdict {
                    kind: VerdictKind::Decided,
                    claim: format!(
                        "asked \"{}\", the user answered:",
                        clip(question, QUESTION_WORDS)
                    ),
                    turn: Some(number),
                    quote: if quote == choice { quote.to_owned() } else { format!("{quote}…") },
                    stated: false,
                };
                let (entry, section) = (Entry::new(""), Some(Section::Verdicts));
                Some(Item { entry, section, line: SheetLine::Verdict(verdict) })
            });
            Some(Draft { scope: Scope::Aside, saw: number, items: items.collect() })
        },
    )
}
