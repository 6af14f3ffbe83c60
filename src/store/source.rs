//! `source.jsonl`: turn `n` on line `n`.

use std::borrow::Cow;
use std::io::{self, BufRead, Write};
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::stored::without_bom;
use crate::turn::{Role, Turn, TurnNo, numbered};

/// So much of the file is held at a time. For less, starting threads costs more than parsing.
const BATCH_BYTES: usize = 4 << 20;

#[derive(Serialize, Deserialize)]
struct SourceRecord<'a> {
    turn: TurnNo,
    role: Role,
    #[serde(default, skip_serializing_if = "str::is_empty")]
    tool: Cow<'a, str>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    call: Option<TurnNo>,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    failed: bool,
    #[serde(default, skip_serializing_if = "<[_]>::is_empty")]
    changed: Cow<'a, [String]>,
    /// A call has these in place of a text.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    args: Vec<(Cow<'a, str>, Cow<'a, str>)>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    text: Option<Cow<'a, str>>,
}

impl<'a> SourceRecord<'a> {
    fn new(number: TurnNo, turn: &'a Turn) -> Self {
        Self {
            turn: number,
            role: turn.role,
            tool: turn.tool_name().into(),
            call: turn.call_turn(),
            failed: turn.failed(),
            changed: turn.changed().into(),
            args: turn.args().map(|(name, value)| (name.into(), value.into())).collect(),
            text: (turn.role != Role::Call).then(|| turn.text.as_str().into()),
        }
    }

    fn into_turn(self) -> Turn {
        let text = self.text.unwrap_or_default();
        let mut turn = match self.role {
            Role::Call => Turn::call(&self.tool, self.args),
            Role::Result => Turn::result(&self.tool, self.call, self.failed, text)
                .following(self.turn as usize - 1),
            role => Turn::new(role, text),
        };
        if !self.changed.is_empty() {
            turn.tool.get_or_insert_default().changed = self.changed.into_owned();
        }
        turn
    }
}

pub(super) fn write(turns: &[Turn], out: &mut impl Write) -> io::Result<()> {
    for (number, turn) in numbered(turns) {
        serde_json::to_writer(&mut *out, &SourceRecord::new(number, turn))?;
        out.write_all(b"\n")?;
    }
    Ok(())
}

/// Parses the turns at `indices` alone. The error says what is wrong with which line.
pub(super) fn read(mut file: impl BufRead, indices: Range<usize>) -> Result<Vec<Turn>, String> {
    for _ in 0..indices.start {
        if file.skip_until(b'\n').map_err(|error| error.to_string())? == 0 {
            break;
        }
    }
    let (mut turns, mut text, mut lines) = (Vec::new(), String::new(), Vec::new());
    for index in indices.clone() {
        let start = text.len();
        match file.read_line(&mut text) {
            Ok(0) => return Err(format!("it ends before turn {}", indices.end)),
            Ok(_) => lines.push((index + 1, start..text.len())),
            Err(error) => return Err(format!("line {}: {error}", index + 1)),
        }
        let is_full = text.len() >= BATCH_BYTES;
        if is_full || index + 1 == indices.end {
            let parse = |(number, at): (usize, Range<usize>)| parse(number, &text[at]);
            turns.extend(match is_full {
                true => lines.par_drain(..).map(parse).collect::<Result<Vec<_>, _>>()?,
                false => lines.drain(..).map(parse).collect::<Result<_, _>>()?,
            });
            text.clear();
        }
    }
    Ok(turns)
}

fn parse(number: usize, line: &str) -> Result<Turn, String> {
    match serde_json::from_str::<SourceRecord>(without_bom(line).trim_ascii_end()) {
        Ok(record) if record.turn as usize == number => Ok(record.into_turn()),
        Ok(record) => Err(format!("line {number} holds turn {}", record.turn)),
        Err(error) => Err(format!("line {number}: {error}")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_field_of_a_turn_comes_back() {
        let mut result = Turn::result("Edit", Some(2), true, "no such\nfile");
        result.tool.as_mut().unwrap().changed = vec!["a.rs".into()];
        let turns = [
            Turn::new(Role::User, "fix \"it\"\u{2028}now"),
            Turn::call("Edit", [("path", "a.rs"), ("old", "x: 1\ny")]),
            result,
        ];
        let mut stored = Vec::new();
        write(&turns, &mut stored).unwrap();
        assert_eq!(read(&stored[..], 0..3).unwrap(), turns);
        assert_eq!(read(&stored[..], 1..2).unwrap(), turns[1..2]);
        assert_eq!(read(&stored[..], 0..4).unwrap_err(), "it ends before turn 4");
    }

    #[test]
    fn so_do_turns_past_the_first_batch() {
        let turns = ["a", "b", "c"].map(|it| Turn::new(Role::User, it.repeat(BATCH_BYTES / 2)));
        let mut stored = Vec::new();
        write(&turns, &mut stored).unwrap();
        assert!(read(&stored[..], 0..3).unwrap() == turns);
    }
}
