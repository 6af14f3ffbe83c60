//! A conclusion in ordinary words in, the line of tool output that it rests on out.
//!
//! An unrelated line passed off as evidence is worse than none, so the further
//! a result is from the sentence, the more they must share.

use super::evidence::{Source, flaw};
use super::inferred::{Said, quotable};
use crate::handoff::prose::{Terms, key, stems};
use crate::handoff::shell::{self, Run};
use crate::transcript::{Action, Role, Turn, TurnNo, numbered};

const RECENT_TURNS: usize = 10;
/// How much of each end of a long result is read.
const END_BYTES: usize = 2000;
/// Output this short has only one thing to say.
const BRIEF_LINES: usize = 3;
const CURT_TERMS: usize = 4;
/// How far back a literal that the claim quotes is looked for.
const LITERAL_TURNS: usize = 40;
const LITERAL_BYTES: usize = 10;
const LITERAL_SEARCH_BYTES: usize = 32 * 1024;

pub fn evidence<'t>(said: Said, claim: &str, turns: &'t [Turn]) -> Option<(TurnNo, &'t str)> {
    reacted_to(said, turns).or_else(|| quoted_in(claim, &turns[..said.speech.turn as usize - 1]))
}

/// The latest line of output, pasted or not, that holds a message or a value which the claim
/// quotes. A bare name does not count: any file that mentions it would do.
fn quoted_in<'t>(claim: &str, turns: &'t [Turn]) -> Option<(TurnNo, &'t str)> {
    let spans = ['`', '"'].into_iter().flat_map(|mark| claim.split(mark).skip(1).step_by(2));
    let literals: Vec<&str> =
        spans.filter(|it| it.len() >= LITERAL_BYTES && it.contains([' ', '='])).collect();
    let recent = numbered(turns).rev().take(LITERAL_TURNS);
    let mut shown = recent.filter(|(_, turn)| {
        matches!(turn.role, Role::Result | Role::User) && turn.changed().is_empty()
    });
    shown.find_map(|(number, turn)| {
        let text = &turn.text[..turn.text.floor_char_boundary(LITERAL_SEARCH_BYTES)];
        let (at, literal) = literals.iter().find_map(|it| Some((text.find(it)?, it)))?;
        let line_from = |start: usize| text[start..].lines().next().map(quotable);
        let whole = line_from(text[..at].rfind('\n').map_or(0, |end| end + 1));
        let line = whole.filter(|line| line.contains(literal)).or_else(|| line_from(at))?;
        let is_shown = matches!(Source::of(turn, turns), Source::Tool | Source::User);
        (is_shown && flaw(line).is_none()).then_some((number, line))
    })
}

/// The line of a result since the speech before that shares most with the sentence.
fn reacted_to<'t>(said: Said, turns: &'t [Turn]) -> Option<(TurnNo, &'t str)> {
    let Said { speech, index, .. } = said;
    let nearby = &speech.sentences[index.saturating_sub(2)..speech.sentences.len().min(index + 2)];
    let nearby = Terms::of(&nearby.iter().map(|s| s.text).collect::<Vec<_>>().join(" "));
    let own = Terms::of(said.sentence().text);
    let since = said.before().map_or(0, |before| before.turn);
    let recent = numbered(&turns[..speech.turn as usize - 1]).rev().take(RECENT_TURNS);
    let results = recent.filter(|&(turn, result)| turn > since && is_output(turn, result, turns));
    let candidates = results.enumerate().filter_map(|(distance, (turn, result))| {
        // A file shares words with any talk about it; a command's output seldom does.
        let run = Run::of(turn, result, turns).filter(|_| index < 4);
        let is_reaction = run.is_some_and(|run| !run.only_reads());
        let is_direct = distance == 0 && run.is_some();
        let is_brief = is_direct && result.text.trim().lines().nth(BRIEF_LINES).is_none();
        let needed = match (is_brief, is_reaction) {
            // "So it is not the timeout" has no words to share with what it was said of.
            (true, true) if index == 0 && own.len() <= CURT_TERMS => 0,
            (true, _) => 1,
            (false, true) => 4,
            (false, false) => 7,
        };
        let call = shell::call_of(result, turns).map_or("", |call| &call.text);
        let is_echo = |line: &str| {
            call.contains(&line[line.floor_char_boundary(line.len().saturating_sub(30))..])
        };
        let is_usable =
            |line: &str| flaw(line).is_none() && !is_echo(line) && !shell::is_status(line);
        let lines = ends(&result.text).flat_map(str::lines).map(quotable);
        let best = lines
            .map(|line| (score(line, &nearby), line))
            .filter(|(score, line)| *score >= needed && is_usable(line))
            .map(|(near, line)| (near + 2 * score(line, &own), line))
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

/// Whether a turn is a tool's own output, and more than the receipt of an edit, a commit or an
/// undo.
fn is_output(turn: TurnNo, result: &Turn, turns: &[Turn]) -> bool {
    let undoes = |call: &Turn| match call.action() {
        Action::Shell(line) => shell::restored_paths(line).next().is_some(),
        _ => false,
    };
    result.role == Role::Result
        && result.changed().is_empty()
        && Source::of(result, turns) == Source::Tool
        && !shell::call_of(result, turns).is_some_and(undoes)
        && Run::of(turn, result, turns).is_none_or(|run| run.commit().is_none())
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
