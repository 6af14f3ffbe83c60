//! A list of units of work, each PENDING or DONE, for a job that outlives many sessions.
//!
//! It is one JSON file at the repository's root. A change is made under a lock and lands in one
//! step, so workers neither undo each other nor leave half a file. Fields that a person added stay.

use std::collections::HashSet;
use std::fs::File;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::error::{Error, IoContext, Result};
use crate::files;
use crate::handoff::CAMPAIGN_FILE as FILE;

const VERSION: u32 = 1;

/// The content of `snap-campaign.json`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Campaign {
    version: u32,
    /// What is to be done to each unit, in words that a fresh session can act on.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub goal: Option<String>,
    /// The work, in order.
    pub units: Vec<Unit>,
    #[serde(flatten)]
    added: Map<String, Value>,
}

/// One piece of the work.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    /// One line that no other unit has: a path, a ticket, a task.
    pub name: String,
    /// Whether it is finished.
    pub status: Status,
    /// The worker that took it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub worker: Option<String>,
    /// What the worker that finished it left for the others.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(flatten)]
    added: Map<String, Value>,
}

/// There is no state in between, so a unit whose worker died needs no repair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
pub enum Status {
    /// Still to do.
    #[default]
    Pending,
    /// Finished.
    Done,
}

impl Campaign {
    /// A campaign of pending units.
    pub fn new(goal: Option<String>, names: Vec<String>) -> Result<Self> {
        let unit = |name: String| Unit { name: name.trim().to_owned(), ..Unit::default() };
        let units: Vec<_> = names.into_iter().map(unit).collect();
        if units.is_empty() {
            return Err(Error::Input("a campaign needs at least one unit".into()));
        }
        Self { version: VERSION, goal, units, added: Map::new() }.checked()
    }

    /// The units that are still to do.
    pub fn pending(&self) -> impl Iterator<Item = &Unit> {
        self.units.iter().filter(|unit| unit.status == Status::Pending)
    }

    /// The first pending unit that no worker has taken, else the first that one has.
    pub fn next(&self) -> Option<&Unit> {
        self.pending().min_by_key(|unit| unit.worker.is_some())
    }

    /// The pending unit that `worker` took earlier, else the first free one, which becomes theirs.
    pub fn take(&mut self, worker: &str) -> Option<&Unit> {
        let unit = (self.units.iter_mut())
            .filter(|unit| unit.status == Status::Pending)
            .filter(|unit| unit.worker.as_ref().is_none_or(|taker| taker == worker))
            .min_by_key(|unit| unit.worker.is_none())?;
        unit.worker = Some(worker.to_owned());
        Some(unit)
    }

    /// Marks a unit DONE. Doing so twice is harmless.
    pub fn finish(&mut self, name: &str, note: Option<&str>) -> Result<()> {
        let unit = self.units.iter_mut().find(|unit| unit.name.trim() == name.trim()).ok_or_else(
            || {
                Error::Input(format!(
                    "no unit is named `{name}`; `snap campaign status` lists them"
                ))
            },
        )?;
        unit.status = Status::Done;
        unit.note = note.map(str::to_owned).or(unit.note.take());
        Ok(())
    }

    fn checked(self) -> Result<Self> {
        let mut seen = HashSet::new();
        for Unit { name, .. } in &self.units {
            if name.is_empty() || name.contains(char::is_control) {
                return Err(Error::Input(format!("a unit's name must be one line, not {name:?}")));
            }
            if !seen.insert(name) {
                return Err(Error::Input(format!("two units of the campaign are named `{name}`")));
            }
        }
        Ok(self)
    }
}

/// Where a campaign is, or would be, kept.
pub struct CampaignFile(PathBuf);

impl CampaignFile {
    /// The file at the root of the repository that holds `folder`. Outside a repository it is the
    /// nearest one, or else one in `folder` itself.
    pub fn of(folder: &Path) -> Self {
        let holding = |name| folder.ancestors().find(|folder| folder.join(name).exists());
        Self(holding(".git").or_else(|| holding(FILE)).unwrap_or(folder).join(FILE))
    }

    /// Its path.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Starts a campaign, unless there is one.
    pub fn create(&self, campaign: &Campaign) -> Result<()> {
        let _lock = self.lock()?;
        if self.0.exists() {
            let path = self.0.display();
            return Err(Error::Input(format!(
                "{path} exists; edit it, or delete it to start over"
            )));
        }
        files::replace_json(&self.0, campaign)
    }

    /// The campaign as it stands.
    pub fn read(&self) -> Result<Campaign> {
        if !self.0.exists() {
            let path = self.0.display();
            return Err(Error::Input(format!("there is no {path}; run `snap campaign init`")));
        }
        files::read_versioned::<Campaign>(&self.0, VERSION)?.checked()
    }

    /// Reads, changes and saves the campaign while other workers wait. An error saves nothing.
    pub fn change<T>(
        &self,
        edit: impl FnOnce(&mut Campaign) -> Result<T>,
    ) -> Result<(Campaign, T)> {
        let _lock = self.lock()?;
        let mut campaign = self.read()?;
        let outcome = edit(&mut campaign)?;
        files::replace_json(&self.0, &campaign)?;
        Ok((campaign, outcome))
    }

    /// The file itself is replaced on every change, so the lock is on its folder, or on a file
    /// beside it where folders cannot be locked. The system releases it if the process dies.
    fn lock(&self) -> Result<File> {
        let lock = if cfg!(unix) {
            File::open(self.0.with_file_name("."))
        } else {
            File::create(self.0.with_extension("lock"))
        };
        lock.and_then(|lock| lock.lock().map(|()| lock)).cannot("lock", &self.0)
    }
}
