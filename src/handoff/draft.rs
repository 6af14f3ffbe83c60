//! A transcript in, the handoff as `snap` would write it with no edits out.

use super::carried::Carried;
use super::focus::Ranking;
use super::goal::Goal;
use super::prose::clip;
use super::sheet::{Section, Sheet};
use super::verdict::Ledger;
use super::{History, LEAD, Pins, Project, files, notes, progress, rules};
use crate::transcript::{Transcript, TurnNo};

const DONE_SHOWN: usize = 5;
const LEADS_SHOWN: usize = 4;

const IN_ORDER: &str = "The user's words, in order; a later line overrides an earlier one.";
const SETTLED: &str = "Do not reinvestigate these unless new evidence contradicts them.";
const STATED: &str = "\"Stated\" rests on the agent's word alone.";
const INFERRED: &str =
    "\"Inferred\" was read from ordinary words or actions; if in doubt, look up that turn.";

/// Whether a line is one of those that say how to read a section.
pub fn is_instruction(line: &str) -> bool {
    [IN_ORDER, SETTLED, STATED, INFERRED, files::REREAD].contains(&line.trim())
}

pub fn draft(
    transcript: &Transcript,
    pins: &Pins,
    focus: Option<&str>,
    project: Option<&Project>,
) -> Sheet {
    let history = History::of(&transcript.turns);
    let carried = Carried::find(history.turns);
    let carry = |section| carried.iter().flat_map(move |carried| carried.lines(section));
    let ranking = focus.map(|focus| Ranking::new(focus, history.turns)).unwrap_or_default();
    let goal = Goal::of(&history, &carry(Section::Goal).collect::<String>());
    let rules = rules::find(&history.speeches);
    let ledger = Ledger::of(&history);
    let mut sheet = Sheet::parse("# Handoff");

    let is_carried = goal.as_ref().is_none_or(Goal::is_carried);
    let still_carried = |section| carry(section).filter(|_| is_carried);
    let found =
        still_carried(Section::Goal).chain(goal.iter().flat_map(|goal| goal.lines(history.turns)));
    sheet.add(Section::Goal, pins.goal.clone().unwrap_or_else(|| found.collect()));
    let found = still_carried(Section::DoneMeans)
        .chain(goal.iter().flat_map(|goal| goal.criteria(&history.speeches)));
    sheet.add(Section::DoneMeans, pins.done.clone().unwrap_or_else(|| found.collect()));

    let constraints = carry(Section::Constraints).chain(rules.iter().map(rules::Rule::line));
    let constraints: Vec<String> = constraints.chain(pins.rules.iter().cloned()).collect();
    sheet.add(Section::Constraints, (constraints.len() > 1).then(|| IN_ORDER.to_owned()));
    sheet.add(Section::Constraints, constraints);

    let verdicts =
        carry(Section::Verdicts).chain(ledger.verdicts().map(|verdict| format!("- {verdict}")));
    sheet.add(Section::Verdicts, under_instructions(verdicts.collect()));

    let done = ranking.best(progress::done(&history), DONE_SHOWN);
    sheet.add(Section::Done, done.into_iter().map(|(_, line)| line));

    let leads = ranking.best(ledger.leads().collect(), LEADS_SHOWN);
    sheet.add(Section::Open, progress::open(&history).into_iter().chain(ledger.doubts()));
    sheet.add(
        Section::Open,
        leads.iter().map(|(turn, text)| format!("{LEAD}{}", cited(text, *turn))),
    );

    sheet.add(Section::Files, files::lines(transcript, project, &ranking));

    sheet.add(
        Section::Next,
        focus.map(|focus| format!("- Focus, set by the user: \"{}\"", clip(focus, usize::MAX))),
    );
    // A pinned goal hides no later request.
    let latest = goal.as_ref().filter(|_| pins.goal.is_some()).and_then(Goal::latest);
    sheet.add(
        Section::Next,
        latest.map(|it| format!("- The user's latest request: {}", cited(&it.gist(35), it.turn))),
    );
    sheet.add(Section::Next, progress::next(&history));

    sheet.add(Section::Notes, focus.map(|_| notes::focus(&ranking)));
    sheet.add(Section::Notes, carried.as_ref().map(Carried::note));
    sheet.add(Section::Notes, notes::origins(&history, goal.as_ref()));
    sheet.add(Section::Notes, notes::pointers(&history));
    sheet.add(Section::Notes, notes::upkeep(transcript, &rules, project));
    sheet
}

/// Puts before verdict lines how to read them and the marks that they bear.
fn under_instructions(verdicts: Vec<String>) -> impl Iterator<Item = String> {
    let has = |mark: &str| verdicts.iter().any(|line| line.contains(mark));
    let instructions = [
        (SETTLED, !verdicts.is_empty()),
        (STATED, has("(stated")),
        (INFERRED, has("inferred from")),
    ];
    let needed = instructions.into_iter().filter(|(_, needed)| *needed);
    needed.map(|(line, _)| line.to_owned()).chain(verdicts)
}

/// Words in quotation marks, with the turn that they come from.
pub fn cited(words: &str, turn: TurnNo) -> String {
    format!("\"{words}\" [turn {turn}]")
}
