//! The bundles that sessions were opened with, kept outside any project.
//!
//! Each is made once and never rendered over, since a session's lookups and its next render depend
//! on it. Beside `NAME.snap`, `NAME.json` says which session that is.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::places::{data_folder, entries, modified, rfc_3339};
use super::{Client, saved};
use crate::error::{IoContext, Result};
use crate::files;

const VERSION: u32 = 1;
/// A bundle that has no session yet may be open in someone's editor.
const REVIEW: Duration = Duration::from_secs(24 * 60 * 60);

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

/// A kept bundle.
#[derive(Serialize)]
pub struct Kept {
    pub path: PathBuf,
    pub title: Option<String>,
    pub bytes: u64,
    /// The files of the sessions that depend on it.
    pub sessions: Vec<PathBuf>,
    /// When it was made, or one of those sessions was last written.
    #[serde(serialize_with = "rfc_3339")]
    pub used: SystemTime,
    #[serde(skip)]
    has_record: bool,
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

    pub fn save(&self, bundle: &Path) -> Result<()> {
        files::replace_json(&bundle.with_extension("json"), self)
    }

    fn of(bundle: &Path) -> Option<Self> {
        files::read_versioned(&bundle.with_extension("json"), VERSION).ok()
    }
}

impl Kept {
    /// Whether no session needs it, or none that was used within `idle`.
    pub fn is_stale(&self, idle: Option<Duration>) -> bool {
        let age = self.used.elapsed().unwrap_or_default();
        let is_orphan = self.sessions.is_empty() && (self.has_record || age > REVIEW);
        is_orphan || idle.is_some_and(|idle| age >= idle)
    }

    pub fn remove(&self) -> Result<()> {
        fs::remove_dir_all(&self.path).cannot("remove", &self.path)?;
        let record = self.path.with_extension("json");
        if record.exists() { fs::remove_file(&record).cannot("remove", record) } else { Ok(()) }
    }
}

/// A place for one more bundle.
pub fn new_path() -> Result<PathBuf> {
    let (time, random) = (jiff::Timestamp::now(), uuid::Uuid::new_v4().as_fields().0);
    Ok(folder()?.join(format!("{}-{random:08x}.snap", time.strftime("%Y%m%d"))))
}

/// Every kept bundle, the last used first.
pub fn list() -> Result<Vec<Kept>> {
    let bundles = bundles()?;
    let names: Vec<_> = bundles
        .iter()
        .map(|path| path.file_name().unwrap_or_default().as_encoded_bytes())
        .collect();
    let mut files = Vec::new();
    for client in Client::all().filter(|_| !bundles.is_empty()) {
        files.extend(client.session_files()?);
    }
    // A fork, or a session that was moved or archived, needs the bundle as much as the recorded one.
    let named: Vec<_> = files.par_iter().map(|file| names_in(file, &names)).collect();
    let describe = |(index, path): (usize, &PathBuf)| {
        let record = Record::of(path);
        let naming = files.iter().zip(&named).filter(|(_, named)| named.contains(&index));
        let mut sessions: Vec<PathBuf> = naming.map(|(file, _)| file.clone()).collect();
        let recorded = record.as_ref().map(|record| PathBuf::from(&record.session));
        sessions.extend(
            recorded.filter(|file| file.try_exists().unwrap_or(true) && !sessions.contains(file)),
        );
        let used = sessions.iter().chain([path]).filter_map(|file| modified(file)).max();
        Kept {
            path: path.clone(),
            bytes: size(path),
            sessions,
            used: used.unwrap_or_else(SystemTime::now),
            has_record: record.is_some(),
            title: record.map(|record| record.title),
        }
    };
    let mut kept: Vec<Kept> = bundles.iter().enumerate().map(describe).collect();
    kept.sort_by(|a, b| (b.used, &b.path).cmp(&(a.used, &a.path)));
    Ok(kept)
}

/// The ids of the sessions that were left for a fresh one, and when.
pub(super) fn sessions_left() -> Result<Vec<(String, SystemTime)>> {
    let left = |bundle: &PathBuf| {
        Some((Record::of(bundle)?.from?, modified(&bundle.with_extension("json"))?))
    };
    Ok(bundles()?.iter().filter_map(left).collect())
}

/// Which of `names` the opening of a session file holds.
fn names_in(file: &Path, names: &[&[u8]]) -> Vec<usize> {
    /// The message names its bundle before the first frame, and only instructions precede it.
    const OPENING_BYTES: u64 = 1 << 20;
    // What cannot be read can still be the recorded session, which needs no reading.
    let opening = saved::read(file, OPENING_BYTES).unwrap_or_default();
    let ends: Vec<_> = memchr::memmem::find_iter(&opening, ".snap")
        .map(|at| &opening[..at + ".snap".len()])
        .collect();
    (0..names.len()).filter(|&index| ends.iter().any(|text| text.ends_with(names[index]))).collect()
}

fn folder() -> Result<PathBuf> {
    Ok(data_folder()?.join("bundles"))
}

fn bundles() -> Result<Vec<PathBuf>> {
    Ok(entries(&folder()?)
        .filter(|path| path.extension().is_some_and(|ending| ending == "snap"))
        .collect())
}

fn size(path: &Path) -> u64 {
    match fs::symlink_metadata(path) {
        Ok(metadata) if metadata.is_dir() => entries(path).map(|path| size(&path)).sum(),
        other => other.map_or(0, |metadata| metadata.len()),
    }
}
