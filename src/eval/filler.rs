//! A made-up session of prose, code and logs, for a test that is given no transcript.

use super::words::{Vocabulary, camel_case};
use crate::turn::{Role, Turn, TurnNo};

/// How much is written on one topic. In much more, whole phrases would repeat by chance.
const TOPIC_BYTES: usize = 32_000;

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

/// Gives one line in four another last word.
fn revise(words: &mut Vocabulary, line: &mut String) {
    let is_letter = |c: char| c.is_ascii_lowercase();
    let end = line.trim_end_matches(|c| !is_letter(c)).len();
    let start = line[..end].trim_end_matches(is_letter).len();
    if start < end && words.rng.u8(..4) == 0 {
        line.replace_range(start..end, words.familiar::<1>()[0]);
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
        let (name, [a, b]) = (camel_case(&words.familiar::<2>()), words.familiar());
        let (indent, next, text) = match words.rng.u8(..7) {
            _ if depth == 0 => (0, 1, format!("export function {name}({a}, {b}) {{")),
            0 | 1 => (depth - 1, depth - 1, "}".to_owned()),
            2 if depth < 4 => (depth, depth + 1, format!("if ({a}.{name} !== {b}) {{")),
            3 if depth < 4 => (depth, depth + 1, format!("for (const {a} of {b}.{name}()) {{")),
            4 => (depth, depth, format!("// {}", words.familiar::<7>().join(" "))),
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
        let (module, message) = (words.word(), words.familiar::<8>().join(" "));
        format!("{level} [{module}] {message} ({})", words.rng.u16(1..900))
    };
    (0..lines).map(line).collect()
}

fn prose(words: &mut Vocabulary) -> String {
    const JOINTS: [&str; 8] = ["the", "of", "to", "and", "in", "a", "is", "for"];
    let mut text = "The".to_owned();
    for _ in 0..words.rng.usize(4..12) {
        text.extend([
            " ",
            &words.familiar::<2>().join(" "),
            " ",
            JOINTS[words.rng.usize(..JOINTS.len())],
        ]);
    }
    format!("{text} {}.", words.word())
}
