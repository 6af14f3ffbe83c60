//! Turns in, the lines of Done and Open out: commits, pull requests, the last check, and calls with
//! no result. Only the client's word on a command's exit status decides whether it failed.

use foldhash::HashSet;

use crate::handoff::sheet::Section;
use crate::handoff::text::{cited, clip, code};
use crate::turn::{Action, Role, Turn, TurnNo, numbered, runs};

const CALLS_SHOWN: usize = 3;

/// The commits made and the pull requests opened after turn `since`, oldest first.
pub fn published(turns: &[Turn], since: TurnNo) -> impl Iterator<Item = (TurnNo, String)> {
    runs(turns, since).flat_map(|run| {
        let opened = run.opened().map(|link| format!("Opened {} [turn {}]", code(link), run.turn));
        let committed = run.commit().map(|(hash, subject)| {
            let subject = cited(&clip(subject, 20), run.turn);
            format!("Committed {subject}, with the hash {hash} at the time.")
        });
        committed.into_iter().chain(opened).map(move |line| (run.turn, line))
    })
}

/// The turn of the last run of tests, a build or a linter after turn `since`.
pub fn last_check(turns: &[Turn], since: TurnNo) -> Option<TurnNo> {
    runs(turns, since).rfind(|run| run.line.check().is_some()).map(|run| run.turn)
}

/// The line on the check in that turn, and the section that its status puts it in.
pub fn check_line(turns: &[Turn], turn: TurnNo) -> Option<(Section, String)> {
    let run = runs(turns, turn - 1).next()?;
    let check = run.line.check()?;
    let mut later = numbered(turns).rev().take_while(|(turn, _)| *turn > run.turn);
    let edit = later.find(|(_, turn)| !turn.changed().is_empty()).map(|(turn, _)| turn);
    let (section, status) = match run.result.failed() {
        true if run.line.is_single() => (Section::Open, "failed"),
        false if run.line.reports(check) => (Section::Done, "ended with no failing exit status"),
        _ => {
            (Section::Notes, "shared its line with other commands, so its own status is not known")
        }
    };
    let mut line = format!(
        "The last test, build or lint run that snap recognises, {}, {status} [turn {}].",
        code(check),
        run.turn
    );
    line.extend(edit.map(|turn| {
        format!(" It predates the edit in [turn {turn}]; later commands may have run checks of their own.")
    }));
    // A pass from before an edit shows no work to be finished.
    Some((if section == Section::Done && edit.is_some() { Section::Notes } else { section }, line))
}

/// The calls at the end of the record that have no result.
pub fn unanswered(turns: &[Turn]) -> Vec<String> {
    let last =
        numbered(turns).rev().take_while(|(_, it)| matches!(it.role, Role::Call | Role::Result));
    let answered: HashSet<TurnNo> = last.clone().filter_map(|(_, it)| it.call_turn()).collect();
    let calls = last.filter(|(number, turn)| {
        turn.role == Role::Call
            && !answered.contains(number)
            && !matches!(turn.action(), Action::Record(_))
    });
    let line = |(number, call): (TurnNo, &Turn)| {
        let tool = code(call.tool_name());
        format!("No result is recorded for the call of {tool} in [turn {number}].")
    };
    calls.take(CALLS_SHOWN).map(line).collect()
}
