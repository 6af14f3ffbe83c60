//! A conclusion in ordinary words in, the line of tool output that it rests on out.
//!
//! Only results since the speech before are looked at. An unrelated line passed off as evidence
//! is worse than none, so the further a result is from the sentence, the more they must share.

use super::evidence::{Source, flaw};
use super::inferred::{Said, quotable};
use crate::handoff::prose::{Terms, key, stems};
use crate::handoff::shell::{self, Run};
use crate::transcript::{Role, Turn, TurnNo};

const RECENT_TURNS: usize = 10;
/// How much of each end of a long result is read.
const END_BYTES: usize = 2000;
/// Output this short has only one thing to say.
const BRIEF_LINES: usize = 3;

pub fn evidence<'t>(said: Said, turns: &'t [Turn]) -> Option<(TurnNo, &'t str)> {
    let Said { speech, index, before } = said;
    let nearby = &speech.sentences[index.saturating_sub(2)..speech.sentences.len().min(index + 2)];
    let terms = Terms::of(&nearby.iter().map(|s| s.text).collect::<Vec<_>>().join(" "));
    let end = speech.turn as usize - 1;
    let start =
        before.map_or(0, |before| before.turn as usize).max(end.saturating_sub(RECENT_TURNS));
    let candidates = (start..end).filter_map(|at| {
        let (result, turn) = (&turns[at], at as TurnNo + 1);
        let is_output = result.role == Role::Result && result.changed().is_empty();
        if !is_output || Source::of(result, turns) != Source::Tool {
            return None;
        }
        // A file shares words with any talk about it; a command's output seldom does.
        let run = Run::of(turn, result, turns);
        if run.is_some_and(|run| run.commit().is_some()) {
            return None;
        }
        let is_reaction = index < 4 && run.is_some_and(|run| !run.only_reads());
        let is_direct = index < 4 && at + 1 == end && run.is_some();
        let is_brief = is_direct && result.text.trim().lines().nth(BRIEF_LINES).is_none();
        let needed = if is_brief {
            usize::from(!is_reaction)
        } else if is_reaction {
            4
        } else {
            7
        };
        let call = shell::call_of(result, turns).map_or("", |call| &call.text);
        let is_echo = |line: &str| {
            call.contains(&line[line.floor_char_boundary(line.len().saturating_sub(30))..])
        };
        let is_usable =
            |line: &str| flaw(line).is_none() && !is_echo(line) && !shell::is_status(line);
        let scored = ends(&result.text)
            .flat_map(str::lines)
            .map(quotable)
            .map(|line| (score(line, &terms), line));
        let best = scored
            .filter(|(score, line)| *score >= needed && is_usable(line))
            .max_by_key(|(score, _)| *score);
        let failure = || {
            run.filter(|run| is_direct && is_reaction && !run.passed)?.telling_line().map(quotable)
        };
        let (score, line) =
            best.or_else(|| Some((0, failure().filter(|line| is_usable(line))?)))?;
        Some((score, turn, line))
    });
    candidates.max().map(|(_, turn, line)| (turn, line))
}

/// Two points for each number and each long word that a line shares, one for a short word; none
/// if that is a small part of the line, as with a long path.
fn score(line: &str, terms: &Terms) -> usize {
    let mut count = 0;
    let stems = stems(line).inspect(|_| count += 1).map(|stem| (key(stem), stem));
    let mut shared: Vec<_> = stems.filter(|(key, _)| terms.has(*key)).collect();
    if shared.len() * 4 < count {
        return 0;
    }
    shared.sort_unstable();
    shared.dedup_by_key(|(key, _)| *key);
    let is_telling =
        |stem: &str| stem.len() > 5 || stem.len() > 1 && stem.starts_with(char::is_numeric);
    shared.iter().map(|(_, stem)| 1 + usize::from(is_telling(stem))).sum()
}

/// The start and the end of a long result.
fn ends(text: &str) -> impl Iterator<Item = &str> {
    if text.len() <= 2 * END_BYTES {
        return [text, ""].into_iter();
    }
    let tail = &text[text.floor_char_boundary(text.len() - END_BYTES)..];
    [&text[..text.floor_char_boundary(END_BYTES)], tail.split_once('\n').unwrap_or_default().1]
        .into_iter()
}
