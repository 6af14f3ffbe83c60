//! Which kept bundles are still needed. Whatever cannot be read counts as needing them all.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, SystemTime};
use std::{env, fs, thread};

use rayon::prelude::*;
use serde::Serialize;

use super::{Record, bundles, size};
use crate::client::places::{data_folder, entries, modified, once_each, rfc_3339, search_sessions};
use crate::client::{Client, saved};
use crate::error::{IoContext, Result};
use crate::files;
use crate::transcript::MAX_BYTES;

/// A bundle that has no session yet may be open in someone's editor.
const REVIEW: Duration = Duration::from_hours(24);
const BETWEEN_SWEEPS: Duration = Duration::from_hours(24);

/// A kept bundle.
#[derive(Serialize)]
pub struct Kept {
    pub path: PathBuf,
    pub title: Option<String>,
    pub bytes: u64,
    /// The files of the sessions that depend on it, or may.
    pub sessions: Vec<PathBuf>,
    /// When it was made, or one of those sessions was last written.
    #[serde(serialize_with = "rfc_3339")]
    pub used: SystemTime,
    #[serde(skip)]
    recorded: Option<PathBuf>,
}

impl Kept {
    /// `sessions` are those that name it.
    fn new(path: &Path, mut sessions: Vec<PathBuf>) -> Self {
        let record = Record::of(path);
        let recorded = record.as_ref().map(|record| PathBuf::from(&record.session));
        // A record that cannot be read stands for its session.
        let own = recorded.clone().unwrap_or_else(|| path.with_extension("json"));
        if own.try_exists().unwrap_or(true) && !sessions.contains(&own) {
            sessions.push(own);
        }
        let used = sessions.iter().map(PathBuf::as_path).chain([path]).filter_map(modified).max();
        Self {
            path: path.to_owned(),
            title: record.map(|record| record.title),
            bytes: 0,
            sessions,
            used: used.unwrap_or_else(SystemTime::now),
            recorded,
        }
    }

    /// Whether no session needs it, or none that was used within `idle`.
    fn is_stale(&self, idle: Option<Duration>) -> bool {
        let age = self.used.elapsed().unwrap_or_default();
        let is_orphan = self.sessions.is_empty() && (self.recorded.is_some() || age > REVIEW);
        is_orphan || idle.is_some_and(|idle| age >= idle)
    }

    /// Whether a search of `folders` would find its session's forks and archived copies.
    fn is_within(&self, folders: &[(PathBuf, usize)]) -> bool {
        self.recorded.as_ref().is_none_or(|file| {
            folders.iter().any(|(folder, _)| file.starts_with(folder) && folder.is_dir())
        })
    }

    pub fn remove(&self) -> Result<()> {
        fs::remove_dir_all(&self.path).cannot("remove", &self.path)?;
        let record = self.path.with_extension("json");
        if record.exists() { fs::remove_file(&record).cannot("remove", record) } else { Ok(()) }
    }
}

/// Every kept bundle, the last used first.
pub fn list() -> Result<Vec<Kept>> {
    let (bundles, mut files, mut unlisted) = (bundles()?, Vec::new(), Vec::new());
    for (folder, depth) in session_folders()?.iter().filter(|_| !bundles.is_empty()) {
        files.extend(search_sessions(folder, *depth, &mut unlisted));
    }
    // A fork, or a session that was moved or archived, needs the bundle as much as the recorded one.
    let files = once_each(files);
    let named: Vec<_> = files.par_iter().map(|file| named_in(file, &bundles)).collect();
    let describe = |path: &PathBuf| {
        let naming = files.iter().zip(&named).filter(|(_, named)| named.contains(&path));
        let sessions = naming.map(|(file, _)| file).chain(&unlisted).cloned().collect();
        Kept { bytes: size([path.clone()]), ..Kept::new(path, sessions) }
    };
    let mut kept: Vec<Kept> = bundles.iter().map(describe).collect();
    kept.sort_by(|a, b| (b.used, &b.path).cmp(&(a.used, &a.path)));
    Ok(kept)
}

/// Those that no bundle that stays names, and no session needs that was used within `idle`.
/// An `unattended` run may have another environment than a bundle's client had.
pub fn stale(idle: Option<Duration>, unattended: bool) -> Result<Vec<Kept>> {
    let folders = session_folders()?;
    let goes = |kept: &Kept| kept.is_stale(idle) && (!unattended || kept.is_within(&folders));
    let (mut stale, mut staying): (Vec<_>, Vec<_>) = list()?.into_iter().partition(goes);
    while let Some(kept) = staying.pop().filter(|_| !stale.is_empty()) {
        let paths: Vec<_> = stale.iter().map(|kept| kept.path.clone()).collect();
        let mut texts: Vec<_> = entries(&kept.path).collect();
        if fs::read_dir(&kept.path).is_err() {
            return Ok(Vec::new());
        }
        texts.retain(|file| file.is_file() && file.extension().is_none_or(|it| it != "png"));
        let named: Vec<_> = texts.iter().flat_map(|file| named_in(file, &paths)).collect();
        staying.extend(stale.extract_if(.., |kept| named.contains(&&kept.path)));
    }
    Ok(stale)
}

/// Starts to prune if that is due and a bundle's session is gone. Reading every session can take
/// longer than a client gives its hook, so another process does it.
pub(super) fn start_sweep() -> Result<()> {
    let swept = data_folder()?.join("swept");
    if modified(&swept).and_then(|at| at.elapsed().ok()).is_some_and(|age| age < BETWEEN_SWEEPS) {
        return Ok(());
    }
    let folders = session_folders()?;
    let mut kept = bundles()?.into_iter().map(|path| Kept::new(&path, Vec::new()));
    if kept.any(|kept| kept.is_stale(None) && kept.is_within(&folders)) {
        files::put(&swept, "")?;
        let program = env::current_exe().cannot("find", "the snap executable")?;
        let mut command = Command::new(&program);
        command.args(["bundles", "--prune", "--unattended"]);
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        let mut child = command.spawn().cannot("start", program)?;
        thread::spawn(move || child.wait());
    }
    Ok(())
}

fn session_folders() -> Result<Vec<(PathBuf, usize)>> {
    Ok(Client::all().map(|client| client.session_folders()).collect::<Result<Vec<_>>>()?.concat())
}

/// Which of `bundles` a file names, or may.
fn named_in<'a>(file: &Path, bundles: &'a [PathBuf]) -> Vec<&'a PathBuf> {
    let whole = saved::read(file, MAX_BYTES).ok().filter(|it| (it.len() as u64) < MAX_BYTES);
    let Some(text) = whole else { return bundles.iter().collect() };
    let ends: Vec<_> =
        memchr::memmem::find_iter(&text, ".snap").map(|at| &text[..at + ".snap".len()]).collect();
    let is_named = |bundle: &&PathBuf| {
        let name = bundle.file_name().unwrap_or_default().as_encoded_bytes();
        ends.iter().any(|text| text.ends_with(name))
    };
    bundles.iter().filter(is_named).collect()
}
