//! Turns in, the choices that the user made in a tool's questions out. They need no English.

use super::evidence::flaw;
use super::inferred::quotable;
use super::{Kind, Verdict};
use crate::handoff::prose::{Sentence, WordSet, clip};
use crate::handoff::shell::call_of;
use crate::transcript::{Action, Turn, TurnNo};

/// An answer made of these only permits a step; it chooses nothing.
static CONSENT: WordSet = WordSet::new("y no go ahead proceed continue do it");

/// The decisions in the answer at `turn`, which follows a result that reads `"question"="answer"`.
pub fn decisions(turn: TurnNo, turns: &[Turn]) -> Vec<Verdict> {
    let Some([result, answer]) = turns[..turn as usize].last_chunk() else { return Vec::new() };
    let Some(call) = call_of(result, turns).filter(|call| call.action() == Action::Ask) else {
        return Vec::new();
    };
    let questions = call.args().filter(|(name, _)| name.ends_with("question"));
    let decided = questions.filter_map(|(_, question)| {
        let start = result.text.find(&format!("{question}\"=\""))?;
        let (choice, _) = result.text[start + question.len() + 3..].split_once('"')?;
        if !answer.text.contains(choice) || Sentence::new(choice, 0).only_has(&CONSENT) {
            return None;
        }
        let own = Some((turn, quotable(choice.lines().next()?)))
            .filter(|(_, quote)| flaw(quote).is_none());
        let (source, quote) = own.or_else(|| {
            let end = start + question.len() + 3 + choice.len();
            Some((
                turn - 1,
                &result.text[result.text.floor_char_boundary(end.saturating_sub(40))..end],
            ))
        })?;
        let claim =
            format!("the user answered \"{}\" with \"{}\"", clip(question, 25), clip(choice, 25));
        let (kind, quote) = (Kind::Decided, quote.to_owned());
        Some(Verdict {
            kind,
            claim,
            turn: Some(source),
            quote,
            stated: false,
            inferred_from: Some(turn),
        })
    });
    decided.collect()
}
