//! `source.jsonl`: turn `n` on line `n`.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::Range;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use crate::turn::{Role, Turn, TurnNo, numbered};

/// Below this many bytes, starting threads costs more than parsing.
const PARALLEL_BYTES: usize = 4 << 20;

#[derive(Serialize, Deserialize)]
struct Record<'a> {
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

impl<'a> Record<'a> {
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
        serde_json::to_writer(&mut *out, &Record::new(number, turn))?;
        out.write_all(b"\n")?;
    }
    Ok(())
}

/// Parses the turns at `indices` alone. The error says what is wrong with which line.
pub(super) fn read(text: &str, indices: Range<usize>) -> Result<Vec<Turn>, String> {
    let lines: Vec<_> = text.lines().enumerate().skip(indices.start).take(indices.len()).collect();
    if lines.len() < indices.len() {
        return Err(format!("it ends before turn {}", indices.end));
    }
    let parse = |&(index, line): &(usize, &str)| match serde_json::from_str::<Record>(line) {
        Ok(record) if record.turn as usize == index + 1 => Ok(record.into_turn()),
        Ok(record) => Err(format!("line {} holds turn {}", index + 1, record.turn)),
        Err(error) => Err(format!("line {}: {error}", index + 1)),
    };
    if lines.iter().map(|(_, line)| line.len()).sum::<usize>() < PARALLEL_BYTES {
        lines.iter().map(parse).collect()
    } else {
        lines.par_iter().map(parse).collect()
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
        let stored = String::from_utf8(stored).unwrap();
        assert_eq!(read(&stored, 0..3).unwrap(), turns);
        assert_eq!(read(&stored, 1..2).unwrap(), turns[1..2]);
        assert_eq!(read(&stored, 0..4).unwrap_err(), "it ends before turn 4");
    }
}
