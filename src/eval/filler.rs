//! A made-up session of prose, code and logs, for a test that is given no transcript.

use super::words::Vocabulary;
use crate::turn::{Role, Turn, TurnNo};

/// Turns that hold at least `bytes` of text.
pub(super) fn session(words: &mut Vocabulary, bytes: usize) -> Vec<Turn> {
    let (mut turns, mut held) = (Vec::new(), 0);
    while held < bytes {
        let start = turns.len();
        if words.rng.u8(..4) == 0 {
            turns.push(Turn::new(Role::User, prose(words)));
        }
        turns.push(Turn::new(Role::Assistant, prose(words)));
        let (name, lines) = (words.word(), words.rng.usize(8..40));
        let call = turns.len() as TurnNo + 1;
        turns.extend(if words.rng.bool() {
            read(call, &format!("src/{name}.js"), 1, &code(words, lines))
        } else {
            shell(call, &format!("tail -{lines} logs/{name}.log"), &log(words, lines))
        });
        held += turns[start..].iter().map(|turn| turn.text.len()).sum::<usize>();
    }
    turns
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
        let (name, a, b) = (words.camel_case(2), words.word(), words.word());
        let (indent, next, text) = match words.rng.u8(..7) {
            _ if depth == 0 => (0, 1, format!("export function {name}({a}, {b}) {{")),
            0 | 1 => (depth - 1, depth - 1, "}".to_owned()),
            2 if depth < 4 => (depth, depth + 1, format!("if ({a}.{name} !== {b}) {{")),
            3 if depth < 4 => (depth, depth + 1, format!("for (const {a} of {b}.{name}()) {{")),
            4 => (depth, depth, format!("// {}", words.phrase(7))),
            5 => (depth, depth, format!("{a}.{name}('{b}', {});", words.rng.u8(..))),
            _ => (depth, depth, format!("const {a} = await {name}({b});")),
        };
        depth = next;
        "  ".repeat(indent) + &text
    };
    (0..lines).map(line).collect()
}

fn log(words: &mut Vocabulary, lines: usize) -> Vec<String> {
    let line = |_| {
        let level = ["INFO", "INFO", "DEBUG", "WARN"][words.rng.usize(..4)];
        let (module, message) = (words.word(), words.phrase(7));
        format!("{level} [{module}] {message} ({} ms)", words.rng.u16(1..900))
    };
    (0..lines).map(line).collect()
}

fn prose(words: &mut Vocabulary) -> String {
    const JOINTS: [&str; 8] = ["the", "of", "to", "and", "in", "a", "is", "for"];
    let mut text = "The".to_owned();
    for _ in 0..words.rng.usize(4..30) {
        text.extend([" ", &words.phrase(2), " ", JOINTS[words.rng.usize(..JOINTS.len())]]);
    }
    format!("{text} {}.", words.word())
}
