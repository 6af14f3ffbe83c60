//! A handoff's quoted lines in, their grades out, with the verdicts that are missing among them.

use foldhash::{HashMap, HashSet};

use super::finding::{Finding, Problem, Standing};
use crate::handoff::ledger::Ledger;
use crate::handoff::markdown::{Entry, Markdown};
use crate::handoff::pieces::{Piece, mark_misquotes, pieces};
use crate::handoff::sheet::{Section, SheetLine};
use crate::handoff::stored::State;
use crate::handoff::verdict::{Verdict, citation};
use crate::handoff::verifier::Verifier;
use crate::handoff::words::Words;
use crate::turn::{Turn, TurnNo};

/// Grades each verdict, and holds every other quote that cites a turn against that turn.
pub fn grade(
    sheet: &Markdown,
    state: &State,
    turns: &[Turn],
    findings: &mut Vec<Finding>,
) -> Vec<Standing> {
    // What was generated has passed the verifier, or is a pin, which needs no turn.
    let generated: HashSet<&str> = state.generated.lines().collect();
    let lines = sheet.entries().filter_map(|(section, entry)| {
        let is_edit =
            section.is_some_and(Section::quotes_the_user) && !generated.contains(&*entry.text);
        let content = Some(entry.content())
            .filter(|it| is_edit && it.starts_with(['"', '“']) && !it.contains(" … "));
        let words = content.map(|it| Words::parse(&it)).filter(|it| it.turn.is_some());
        let line = entry.verdict().map(SheetLine::Verdict).or(words.map(SheetLine::Words))?;
        Some((entry.number, line))
    });
    let lines: Vec<(usize, SheetLine)> = lines.collect();
    let verifier = Verifier::new(lines.iter().map(|(_, line)| (line, TurnNo::MAX)), turns);
    let mut standings = Vec::new();
    for (number, line) in lines {
        match line {
            SheetLine::Verdict(verdict) => {
                standings.push(standing(number, verdict, &verifier, findings))
            }
            SheetLine::Words(words) if verifier.said_in(&words, TurnNo::MAX).ok() != words.turn => {
                let turn = words.turn.unwrap_or_default();
                let message = format!("the user did not type these words in turn {turn}");
                findings.push(Problem::WrongTurn.at(number, message));
            }
            _ => {}
        }
    }
    let edits = sheet.entries().map(|it| it.1).filter(|it| !generated.contains(&*it.text));
    findings.extend(misquotes(edits.filter(|it| it.verdict().is_none()), turns));
    let listed: HashSet<_> =
        standings.iter().map(|it| (it.verdict.kind, it.verdict.turn)).collect();
    for line in Ledger::of(turns, &state.drafts, None).lines(Section::Verdicts) {
        if let SheetLine::Verdict(verdict) = line
            && !listed.contains(&(verdict.kind, verdict.turn))
        {
            let message = format!("leaves out a verdict of the transcript: {verdict}");
            findings.push(Problem::LeftOut.at(None, message));
        }
    }
    standings
}

fn misquotes<'a>(entries: impl Iterator<Item = &'a Entry>, turns: &[Turn]) -> Vec<Finding> {
    let mut cited = Vec::new();
    for entry in entries {
        let pieces = pieces(&entry.unwrapped(), usize::MAX, false);
        cited.extend(pieces.into_iter().map(|piece| (entry.number, piece)));
    }
    mark_misquotes(cited.iter_mut().map(|it| &mut it.1), turns);
    let finding = |(line, piece): (usize, Piece)| {
        let message = match piece {
            Piece::Misquote(turn, _) => format!("turn {turn} does not bear out the quote"),
            Piece::Link(turn) if turn as usize > turns.len() => format!("there is no turn {turn}"),
            _ => return None,
        };
        Some(Problem::WrongTurn.at(line, message))
    };
    cited.into_iter().filter_map(finding).collect()
}

fn standing(
    line: usize,
    verdict: Verdict,
    verifier: &Verifier,
    findings: &mut Vec<Finding>,
) -> Standing {
    let mut find = |problem: Problem, message: String| findings.push(problem.at(line, message));
    let backed = match verifier.verdict(&verdict, TurnNo::MAX) {
        Ok(backed) => backed,
        Err(reason) => {
            find(Problem::Unsupported, format!("the verdict is unsupported: {reason}"));
            let verdict = Verdict { turn: None, ..verdict };
            return Standing { line, grade: "unsupported", verdict };
        }
    };
    let place = format!("the quote is in turn {}", backed.turn.unwrap_or_default());
    match verdict.turn {
        None => find(Problem::MissingTurn, format!("no turn is cited; {place}")),
        Some(cited) if verifier.is_in(&verdict.quote, cited) => {}
        Some(at) => find(Problem::WrongTurn, format!("wrong turn: {place}, not in turn {at}")),
    }
    Standing { line, grade: if backed.stated { "stated" } else { "evidenced" }, verdict: backed }
}

/// The Markdown with a turn number in each citation that lacks one and whose quote is found.
/// Nothing else in the text changes.
pub fn fill_turns(markdown: &str, turns: &[Turn]) -> String {
    let sheet = Markdown::parse(markdown);
    let unnumbered = |entry: &Entry| entry.verdict().filter(|it| it.turn.is_none());
    let verifier = Verifier::of_verdicts(sheet.entries().filter_map(|it| unnumbered(it.1)), turns);
    let mut filled: HashMap<usize, String> = HashMap::default();
    for (_, entry) in sheet.entries() {
        if let Some(turn) =
            unnumbered(entry).and_then(|it| verifier.verdict(&it, TurnNo::MAX).ok()?.turn)
            && let Some(cited) = citation(&entry.text)
        {
            let (before, after) = entry.text.split_at(cited.opens_at + 1);
            let text = format!("{before}turn {turn}: {after}");
            filled.extend((entry.number..).zip(text.lines().map(str::to_owned)));
        }
    }
    let lines = (1..).zip(markdown.split_inclusive('\n')).map(|(number, line)| {
        let ending = &line[line.trim_end_matches(['\r', '\n']).len()..];
        filled.remove(&number).map_or_else(|| line.to_owned(), |text| text + ending)
    });
    lines.collect()
}
