//! Turns in, the changes that were tried against a failing check and then undone out.
//!
//! Undoing alone proves nothing: agents also add debug output, and break code on purpose to see a
//! test fail. So the check must have failed with the change and not passed just before it, and the
//! change must never come back.

use foldhash::HashMap;

use super::inferred::quotable;
use super::{Kind, Verdict};
use crate::handoff::files::replacement;
use crate::handoff::prose::clip;
use crate::handoff::shell::{self, Run};
use crate::transcript::{Action, Turn, TurnNo, numbered};

const DEBUG_OUTPUT: &[&str] = &["print", "console.", "dbg!", "log.", "logger.", "debug", "DEBUG"];

/// The latest edit of a file.
struct Change<'a> {
    turn: TurnNo,
    old: &'a str,
    new: &'a str,
}

impl Change<'_> {
    /// The first line that it added.
    fn added(&self) -> Option<&str> {
        let old: foldhash::HashSet<&str> = self.old.lines().map(str::trim).collect();
        self.new.lines().map(str::trim).find(|line| !line.is_empty() && !old.contains(line))
    }
}

/// Each verdict, inferred from the turn that undid the change, with the turn of the change.
pub fn find(turns: &[Turn], checks: &[Run]) -> Vec<(TurnNo, Verdict)> {
    let mut latest: HashMap<&str, Change> = HashMap::default();
    let mut undone: HashMap<(&str, &str), (TurnNo, Verdict)> = HashMap::default();
    for (number, result) in numbered(turns).filter(|(_, turn)| !turn.failed()) {
        let Some(call) = shell::call_of(result, turns) else { continue };
        let mut undo = |path, change| {
            let Change { turn, new, .. } = change;
            undone.extend(
                verdict(path, &change, number - 1, checks).map(|v| ((path, new), (turn, v))),
            );
        };
        if let Action::Shell(command) = call.action() {
            for restored in shell::restored_paths(command) {
                let matching = latest.extract_if(|path, _| path.ends_with(restored));
                matching.for_each(|(path, change)| undo(path, change));
            }
        } else if let [path] = result.changed() {
            let (old, new) = replacement(call).unwrap_or_default();
            match latest.remove(path.as_str()) {
                Some(change) if old != new && (change.new, change.old) == (old, new) => {
                    undo(path, change)
                }
                _ => {
                    undone.remove(&(path.as_str(), new));
                    latest.insert(
                        path,
                        Change { turn: result.call_turn().unwrap_or(number), old, new },
                    );
                }
            }
        }
    }
    let mut found: Vec<_> = undone.into_values().collect();
    found.sort_by_key(|(change, verdict)| (verdict.inferred_from, *change));
    found
}

fn verdict(path: &str, change: &Change, undone: TurnNo, checks: &[Run]) -> Option<Verdict> {
    let ran_before = |turn| checks[..checks.partition_point(|run| run.turn < turn)].last();
    let failure = ran_before(undone).filter(|run| run.turn > change.turn && !run.passed)?;
    let added = change.added()?;
    let is_debugging = DEBUG_OUTPUT.iter().any(|call| added.contains(call));
    if is_debugging || ran_before(change.turn).is_some_and(|run| run.passed) {
        return None;
    }
    let file = path.rsplit(['/', '\\']).next().unwrap_or(path);
    let claim = format!(
        "`{}` in {file}. Tried in turn {} and undone after `{}` failed.",
        clip(added, 14),
        change.turn,
        failure.command(),
    );
    let quote = quotable(failure.telling_line()?).to_owned();
    let (kind, turn) = (Kind::RuledOut, Some(failure.turn));
    Some(Verdict { kind, claim, turn, quote, stated: false, inferred_from: Some(undone) })
}
