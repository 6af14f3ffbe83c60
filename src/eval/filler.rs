//! A made-up session of prose, code and logs, for a test that is given no transcript.

use super::words::Vocabulary;
use crate::turn::{Role, Turn, TurnNo};

/// How much is written on one topic. In much more, whole lines would repeat by chance.
const TOPIC_BYTES: usize = 16_000;

/// Turns that hold at least `bytes` of text.
pub(super) fn session(words: &mut Vocabulary, bytes: usize) -> Vec<Turn> {
    let (mut turns, mut held) = (Vec::new(), 0);
    while held < bytes {
        let start = turns.len();
        let (name, count, is_code) = (words.word(), words.rng.usize(8..20), words.rng.bool());
        let mut lines = if is_code { code(words, count) } else { log(words, count) };
        // It is seen a second time with some changes, so that runs of lines and phrases are folded.
        for _ in 0..1 + usize::from(words.rng.u8(..3) > 0) {
            let role = if words.rng.u8(..4) == 0 { Role::User } else { Role::Assistant };
            turns.push(Turn::new(role, prose(words)));
            let call = turns.len() as TurnNo + 1;
            turns.extend(match is_code {
                true => read(call, &format!("src/{name}.js"), 1, &lines),
                false => shell(call, &format!("tail -{count} logs/{name}.log"), &lines),
            });
            lines.iter_mut().for_each(|line| revise(words, line));
        }
        let more = turns[start..].iter().map(|turn| turn.text.len()).sum::<usize>();
        if (held + more) / TOPIC_BYTES > held / TOPIC_BYTES {
            words.change_topic();
        }
        held += more;
    }
    turns
}

/// Gives one line in four another last blank, so that only its end tells it from its first form.
fn revise(words: &mut Vocabulary, line: &mut String) {
    if let Some(blank) = words.last_familiar(line).filter(|_| words.rng.u8(..4) == 0) {
        line.replace_range(blank, words.familiar());
    }
}

/// A shell command at turn `call`, and its output.
pub(super) fn shell(call: TurnNo, command: &str, output: &[String]) -> [Turn; 2] {
    let result = Turn::result("Bash", Some(call), false, output.join("\n"));
    [Turn::call("Bash", [("command", command)]), result]
}

/// A file read at turn `call`, and its lines numbered from `first`.
pub(super) fn read(call: TurnNo, path: &str, first: usize, lines: &[String]) -> [Turn; 2] {
    let lines: Vec<_> = (first..).zip(lines).map(|(no, line)| format!("{no}\t{line}")).collect();
    let result = Turn::result("Read", Some(call), false, lines.join("\n"));
    [Turn::call("Read", [("file_path", path)]), result]
}

pub(super) fn code(words: &mut Vocabulary, lines: usize) -> Vec<String> {
    let mut depth = 0;
    let line = |_| {
        let (indent, next, forms) = match words.rng.u8(..8) {
            _ if depth == 0 => (0, 1, "export function &(@, @) {"),
            0 => (depth - 1, depth - 1, "}"),
            1 if depth < 4 => (depth, depth + 1, "if (@.status !== @) {\nfor (const @ of @) {"),
            _ => (depth, depth, include_str!("words/code.txt")),
        };
        depth = next;
        "  ".repeat(indent) + &words.line(forms)
    };
    (0..lines).map(line).collect()
}

fn log(words: &mut Vocabulary, lines: usize) -> Vec<String> {
    (0..lines).map(|_| words.line(include_str!("words/log.txt"))).collect()
}

fn prose(words: &mut Vocabulary) -> String {
    let sentences = (0..words.rng.usize(1..3)).map(|_| words.line(include_str!("words/prose.txt")));
    sentences.collect::<Vec<_>>().join(" ")
}
