//! Subagents on their way from a client's files, or from one bundle, into another.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::roster::{Roster, Subagent, digest};
use super::{parts, plain, source};
use crate::error::Result;
use crate::turn::{LossKind, Losses, Turn, TurnRange};

#[derive(Clone, Debug, Default)]
pub(crate) struct Subagents {
    /// How many secrets had been found, in the session and in them, when they were cleaned.
    pub redactions: u64,
    pub list: Vec<Held>,
}

/// A subagent, and where its turns are.
#[derive(Clone, Debug)]
pub(crate) struct Held {
    pub about: Subagent,
    content: SubagentPlace,
}

#[derive(Clone, Debug)]
enum SubagentPlace {
    InMemory(Vec<u8>),
    InBundle(PathBuf),
    /// Its file is missing or damaged. It keeps its number if the client still has it.
    Lost,
}

impl Held {
    pub fn new(about: Subagent, turns: &[Turn]) -> Self {
        let mut lines = Vec::new();
        source::write(turns, &mut lines).expect("writing to memory cannot fail");
        let about = Subagent { digest: digest(&lines), turns: turns.len(), ..about };
        Self { about, content: SubagentPlace::InMemory(lines) }
    }

    pub fn is_lost(&self) -> bool {
        matches!(self.content, SubagentPlace::Lost)
    }

    /// The turns of one that a bundle holds.
    pub fn stored_turns(&self) -> Option<Vec<Turn>> {
        let SubagentPlace::InBundle(bundle) = &self.content else { return None };
        parts::turns(&bundle.join(self.about.file()), TurnRange::ALL, Some(self.about.turns)).ok()
    }

    /// Its file's content, unless `target` has that already.
    pub fn lines_for(&self, target: &Path) -> Result<Option<Cow<'_, [u8]>>> {
        let file = self.about.file();
        Ok(match &self.content {
            SubagentPlace::InMemory(lines) => Some(lines.into()),
            SubagentPlace::InBundle(bundle) if bundle == target && target.join(&file).is_file() => {
                None
            }
            SubagentPlace::InBundle(bundle) => Some(plain::needed(&bundle.join(file))?.into()),
            SubagentPlace::Lost => None,
        })
    }
}

impl Subagents {
    /// Those that a bundle lists.
    pub fn of(bundle: &Path) -> Result<Self> {
        let Roster { redactions, subagents, .. } = Roster::salvaged(bundle)?;
        let held = |about: Subagent| {
            let lines = plain::needed(&bundle.join(about.file()));
            let is_sound = lines.is_ok_and(|lines| digest(&lines) == about.digest);
            Held {
                about,
                content: if is_sound {
                    SubagentPlace::InBundle(bundle.into())
                } else {
                    SubagentPlace::Lost
                },
            }
        };
        let list = match subagents.len() {
            0 => Vec::new(),
            _ => subagents.into_par_iter().map(held).collect(),
        };
        Ok(Self { redactions, list })
    }

    /// Leaves out those that are lost, and counts them.
    pub fn without_lost(mut self, losses: &mut Losses) -> Self {
        for lost in self.list.extract_if(.., |held| held.is_lost()) {
            losses.add_named(LossKind::DamagedRecord, &lost.about.id);
        }
        self
    }
}
