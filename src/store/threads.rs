//! Lookups in a history that was loaded and not rendered. They answer as its bundle would.

use std::path::Path;

use super::{Loaded, Subagent, source};
use crate::error::{Error, Result};
use crate::lookup::{Place, Thread};

impl Loaded {
    /// The first is `a1`.
    pub(crate) fn subagent_list(&self) -> Vec<Subagent> {
        self.subagents.list.iter().map(|held| held.about.clone()).collect()
    }

    pub(crate) fn thread(&self, Place { subagent, turns: range }: Place) -> Result<Thread> {
        let turns = match subagent {
            None => self.turns()[range.indices(self.turns().len())?].to_vec(),
            Some(number) => {
                let all = &self.subagents.list;
                let held = (number as usize).checked_sub(1).and_then(|index| all.get(index));
                let held = held.ok_or_else(|| {
                    Error::Input(format!("no subagent a{number}: the session has {}", all.len()))
                })?;
                let lines = held.lines_for(Path::new(""))?.unwrap_or_default();
                source::read(&lines[..], range.indices(held.about.turns)?).map_err(Error::Bundle)?
            }
        };
        Ok(Thread { subagent, first: range.first, turns })
    }

    /// The session's turns, then each subagent's.
    pub(crate) fn threads(&self) -> Result<Vec<Thread>> {
        let numbers = (1..=self.subagents.list.len() as u32).map(Some);
        let whole = |subagent| self.thread(Place { subagent, ..Place::ALL });
        [None].into_iter().chain(numbers).map(whole).collect()
    }
}
