//! A run of turns, as people write it.

use std::fmt;
use std::str::FromStr;

use super::TurnNo;
use crate::error::{Error, Result};

/// One turn or a run of them, written `41` or `41-45`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TurnRange {
    /// The first turn.
    pub first: TurnNo,
    /// The last turn, which may lie past the end of the history.
    pub last: TurnNo,
}

impl TurnRange {
    /// The whole history.
    pub const ALL: Self = Self { first: 1, last: TurnNo::MAX };

    /// The indices of these turns in a history of `count`.
    pub(crate) fn indices(self, count: usize) -> Result<std::ops::Range<usize>> {
        let first = self.first as usize;
        if first == 0 || first > count || self.last < self.first {
            return Err(Error::Input(format!("no turn {self}: the turns are 1 to {count}")));
        }
        Ok(first - 1..count.min(self.last as usize))
    }
}

impl FromStr for TurnRange {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (first, last) = text.split_once(['-', '–']).unwrap_or((text, text));
        match (first.trim().parse(), last.trim().parse()) {
            (Ok(first), Ok(last)) if first <= last => Ok(Self { first, last }),
            _ => Err(Error::Options(format!(
                "{text:?} is not a turn such as 41 or a range such as 41-45"
            ))),
        }
    }
}

impl fmt::Display for TurnRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.first == self.last {
            true => write!(f, "{}", self.first),
            false => write!(f, "{}-{}", self.first, self.last),
        }
    }
}
