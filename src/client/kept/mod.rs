//! The bundles that sessions were opened with, kept outside any project.
//!
//! Each is made once and never rendered over, since a session's lookups and its next render depend
//! on it. Beside `NAME.snap`, `NAME.json` says which session that is.

mod need;
mod share;

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

pub use self::need::{Kept, list, stale};
pub use self::share::{are_equal, size};
use super::Client;
use super::places::{data_folder, entries, modified};
use crate::error::Result;
use crate::files;

const VERSION: u32 = 1;

/// Which session a bundle was kept for.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Record {
    version: u32,
    pub title: String,
    pub client: Client,
    /// The session's file.
    pub session: String,
    /// The id of the session that was left for it, if one was.
    pub from: Option<String>,
}

impl Record {
    pub fn new(title: &str, client: Client, session: &Path, from: Option<String>) -> Self {
        Self {
            version: VERSION,
            title: title.to_owned(),
            client,
            session: session.to_string_lossy().into(),
            from,
        }
    }

    /// Records a new bundle, and wins back the room that it and the others can spare.
    pub fn save(&self, bundle: &Path) -> Result<()> {
        // One that a power cut has emptied keeps its bundle from being pruned.
        files::put_unsynced(&bundle.with_extension("json"), |file| {
            file.write_all((serde_json::to_string_pretty(self)? + "\n").as_bytes())
        })?;
        let mut earlier = bundles()?;
        // A fresh session has another file, but takes the title along.
        let is_related = |other: Self| other.session == self.session || other.title == self.title;
        earlier.retain(|other| other != bundle && Self::of(other).is_some_and(is_related));
        // A failure of either costs only room, which is no reason to fail a compaction.
        let _ = share::with_earlier(bundle, &earlier);
        let _ = need::start_sweep();
        Ok(())
    }

    fn of(bundle: &Path) -> Option<Self> {
        files::read_versioned(&bundle.with_extension("json"), VERSION).ok()
    }
}

/// A place for one more bundle.
pub fn new_path() -> Result<PathBuf> {
    let (time, random) = (jiff::Timestamp::now(), uuid::Uuid::new_v4().as_fields().0);
    Ok(folder()?.join(format!("{}-{random:08x}.snap", time.strftime("%Y%m%d"))))
}

/// The ids of the sessions that were left for a fresh one, and when.
pub(super) fn sessions_left() -> Result<Vec<(String, SystemTime)>> {
    let left = |bundle: &PathBuf| {
        Some((Record::of(bundle)?.from?, modified(&bundle.with_extension("json"))?))
    };
    Ok(bundles()?.iter().filter_map(left).collect())
}

fn folder() -> Result<PathBuf> {
    Ok(data_folder()?.join("bundles"))
}

pub fn bundles() -> Result<Vec<PathBuf>> {
    Ok(entries(&folder()?)
        .filter(|path| path.extension().is_some_and(|ending| ending == "snap"))
        .collect())
}
