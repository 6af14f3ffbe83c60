//! Whose turns: the session's own, or those of one of its subagents.

use std::str::FromStr;

use super::{Shown, TurnRange, shown_from};
use crate::error::{Error, Result};
use crate::turn::{Turn, TurnNo};

/// Turns of the session, written `41-45`, or of its second subagent, written `a2` or `a2.41-45`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    /// The subagent, counted from 1; `None` for the session itself.
    pub subagent: Option<u32>,
    /// Which of its turns.
    pub turns: TurnRange,
}

impl Place {
    /// All of the session's own turns.
    pub const ALL: Self = Self { subagent: None, turns: TurnRange::ALL };
}

impl FromStr for Place {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let Some(rest) = text.trim().strip_prefix('a') else {
            return Ok(Self { subagent: None, turns: text.parse()? });
        };
        let (number, turns) = match rest.split_once('.') {
            // The end of a range may name the subagent again.
            Some((number, turns)) => (number, turns.replace(&format!("a{number}."), "").parse()),
            None => (rest, Ok(TurnRange::ALL)),
        };
        match (number.parse(), turns) {
            (Ok(number), Ok(turns)) => Ok(Self { subagent: Some(number), turns }),
            _ => Err(Error::Options(format!(
                "{text:?} is not a turn such as 41, a range such as 41-45, or a subagent's such as a2.7"
            ))),
        }
    }
}

/// A run of turns of one agent.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Thread {
    /// The subagent, counted from 1; `None` for the session itself.
    pub subagent: Option<u32>,
    /// The number of the first turn.
    pub first: TurnNo,
    /// The turns.
    pub turns: Vec<Turn>,
}

impl Thread {
    /// The turns with their numbers, ready for [`listing`](super::listing).
    pub fn shown(&self) -> Vec<Shown<'_>> {
        let turns = shown_from(self.first, &self.turns).into_iter();
        turns.map(|shown| Shown { subagent: self.subagent, ..shown }).collect()
    }
}

/// A turn as [`Place`] reads it.
pub(super) fn address(subagent: Option<u32>, turn: TurnNo) -> String {
    subagent.map_or_else(|| turn.to_string(), |number| format!("a{number}.{turn}"))
}
