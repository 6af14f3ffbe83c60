//! Finds the sessions that clients have saved. Files are only read, and a client that is not
//! installed simply has none.

use std::cmp::Reverse;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use serde::{Serialize, Serializer};

use super::{Client, claude, codex, folder_from, json_file, kept, pi, saved, user_home};
use crate::error::{Error, Result};
use crate::transcript::Session;
use crate::turn::{Losses, Role, Turn};
use crate::{clean, formats};

/// A session written to this recently may still have someone at work in it.
const LIVE: Duration = Duration::from_secs(5 * 60);
/// A client writes its last bookkeeping to a session this soon after the switch to another.
const PARTING: Duration = Duration::from_secs(30);
const TITLE_CHARS: usize = 60;

/// A saved session that holds a conversation.
#[derive(Clone, Debug, Serialize)]
pub struct Found {
    /// The client's id for it.
    pub id: String,
    /// Its title, or else how the user began. One line, with secrets redacted.
    pub title: String,
    /// The command that wrote it.
    pub client: &'static str,
    /// The model of its last reply.
    pub model: Option<String>,
    /// The size of its file.
    pub bytes: u64,
    /// When its file was last written.
    #[serde(serialize_with = "rfc_3339")]
    pub modified: SystemTime,
    /// Its file.
    pub path: PathBuf,
}

/// A file that may hold a session, and the command that wrote it.
type Candidate = (&'static str, PathBuf);

impl Found {
    /// `None` for a file that is unreadable, or in which nothing has been said yet.
    fn read((client, path): Candidate) -> Option<Self> {
        let Session { id, title, model, .. } = formats::peek(&path).ok()?;
        if model.is_none() && !has_conversation(&path) {
            return None;
        }
        let id = id.or_else(|| Some(path.file_stem()?.to_str()?.to_owned()))?;
        let title = (client == Client::Codex.name()).then(|| codex::title(&id)).flatten().or(title);
        let metadata = fs::metadata(&path).ok()?;
        let (bytes, modified) = (metadata.len(), metadata.modified().ok()?);
        Some(Self {
            id,
            title: short_title(title.as_deref()),
            client,
            model,
            bytes,
            modified,
            path,
        })
    }
}

fn has_conversation(path: &Path) -> bool {
    let is_said = |turn: &Turn| !matches!(turn.role, Role::Command | Role::Context);
    formats::read_file(path, None).is_ok_and(|transcript| transcript.turns.iter().any(is_said))
}

/// The sessions of the project at `cwd` in every client, newest first.
pub fn sessions(cwd: &Path) -> Result<Vec<Found>> {
    Ok(project_files(cwd)?.into_par_iter().filter_map(Found::read).collect())
}

/// The session whose id the surrounding client exports, or else the newest of the project at `cwd`.
/// Where several are live, the error lists them.
pub fn current_session(cwd: &Path) -> Result<Found> {
    if let Some(found) = exported_session()? {
        return Ok(found);
    }
    let is_recent =
        |(_, path): &Candidate| modified(path).is_some_and(|time| time + LIVE > SystemTime::now());
    let (recent, older): (Vec<_>, Vec<_>) = project_files(cwd)?.into_iter().partition(is_recent);
    let mut live: Vec<Found> = recent.into_iter().filter_map(Found::read).collect();
    if live.len() > 1 {
        let left = kept::sessions_left()?;
        let is_left = |found: &Found| {
            left.iter().any(|(id, at)| *id == found.id && found.modified < *at + PARTING)
        };
        let newest = live[0].path.clone();
        live.retain(|found| found.path == newest || !is_left(found));
    }
    if live.len() > 1 {
        let line = |found: &Found| format!("\n  {}  {}", found.path.display(), found.title);
        let list: String = live.iter().map(line).collect();
        return Err(Error::Client(format!(
            "{} sessions are live here; name one:{list}",
            live.len()
        )));
    }
    live.pop().or_else(|| older.into_iter().find_map(Found::read)).ok_or_else(|| {
        Error::Client(format!("no session was found for {}; name a transcript file", cwd.display()))
    })
}

/// The session with this id: one that [`sessions`] lists, or another project's.
pub fn session_by_id(id: &str, cwd: &Path) -> Result<Option<Found>> {
    match Client::ALL.iter().find_map(|client| client.session(id).transpose()) {
        Some(found) => found.map(Some),
        None => Ok(sessions(cwd)?.into_iter().find(|found| found.id == id)),
    }
}

/// One client may run inside another. The innermost is the one that wrote last.
fn exported_session() -> Result<Option<Found>> {
    let mut exported = Vec::new();
    let mut missing = None;
    for client in Client::ALL {
        let variable = client.session_variable();
        let Some(value) = env::var(variable).ok().filter(|value| !value.is_empty()) else {
            continue;
        };
        exported.extend(match client {
            Client::Pi => Found::read((client.name(), PathBuf::from(&value))),
            _ => client.session(&value)?,
        });
        missing = Some(format!(
            "{variable} is {value}, but no such session is saved; name a transcript file"
        ));
    }
    match (exported.into_iter().max_by_key(|found| found.modified), missing) {
        (None, Some(message)) => Err(Error::Client(message)),
        (found, _) => Ok(found),
    }
}

impl Client {
    /// The client's session files in all projects.
    pub(super) fn session_files(self) -> Result<Vec<PathBuf>> {
        Ok(match self {
            Self::Claude => files(&claude::projects()?, 1),
            Self::Codex => codex::rollouts()?,
            Self::Pi => {
                let cwd = env::current_dir().unwrap_or_default();
                let chosen = project_folders(&cwd).filter_map(pi::chosen_folder);
                let folders = chosen.chain([pi::sessions()?]);
                once_each(folders.flat_map(|folder| files(&folder, 1)).collect())
            }
        })
    }

    /// Every client has a session's id in its file's name.
    pub(super) fn session(self, id: &str) -> Result<Option<Found>> {
        let mut files = self.session_files()?;
        files.retain(|path| {
            path.file_name().is_some_and(|name| name.to_string_lossy().contains(id))
        });
        Ok(newest_first(self.candidates(files))
            .into_iter()
            .filter_map(Found::read)
            .find(|found| found.id == id))
    }

    /// The client's session files in all projects, the last written first.
    pub(super) fn newest_files(self) -> Result<impl Iterator<Item = PathBuf>> {
        Ok(newest_first(self.candidates(self.session_files()?)).into_iter().map(|(_, path)| path))
    }

    fn candidates(self, files: Vec<PathBuf>) -> Vec<Candidate> {
        let files = if self == Self::Codex { codex::current(files) } else { files };
        files.into_iter().map(|path| (self.name(), path)).collect()
    }
}

/// `cwd` and the folders above it in the same repository: a shell is often deeper in the project
/// than the client was.
pub(super) fn project_folders(cwd: &Path) -> impl Iterator<Item = &Path> {
    let levels = cwd.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    cwd.ancestors().take(levels + 1)
}

/// The session files of the nearest of the project's folders that has any, newest first.
fn project_files(cwd: &Path) -> Result<Vec<Candidate>> {
    // These keep projects together, and say in a session's first record which it belongs to.
    let mut mixed = Client::Codex.candidates(files(&codex::sessions()?, 3));
    let shared = project_folders(cwd).filter_map(pi::chosen_folder).chain([pi::sessions()?]);
    let shared = once_each(shared.collect());
    mixed.extend(shared.iter().flat_map(|folder| Client::Pi.candidates(files(folder, 0))));
    let mixed: Vec<_> = mixed.into_par_iter().map(|file| (header_cwd(&file.1), file)).collect();
    for folder in project_folders(cwd) {
        let mut found = Client::Claude.candidates(claude::project_files(folder)?);
        found.extend(Client::Pi.candidates(files(&pi::project_folder(folder)?, 0)));
        let here = mixed.iter().filter(|(cwd, _)| cwd.as_deref() == Some(folder));
        found.extend(here.map(|(_, file)| file.clone()));
        let chats = gemini_chats(folder).into_iter().flat_map(|chats| files(&chats, 0));
        found.extend(chats.map(|path| ("gemini", path)));
        found.extend(
            Some(("aider", folder.join(".aider.chat.history.md")))
                .filter(|(_, path)| path.is_file()),
        );
        if !found.is_empty() {
            return Ok(newest_first(once_each(found)));
        }
    }
    Ok(Vec::new())
}

/// The working directory in the first record of a Codex or pi session. A subagent's has none for us.
fn header_cwd(path: &Path) -> Option<PathBuf> {
    let record = saved::header(path)?;
    let header = record.get("payload").unwrap_or(&record);
    header["source"]["subagent"].is_null().then_some(header["cwd"].as_str()?.into())
}

fn gemini_chats(project: &Path) -> Option<PathBuf> {
    let home = folder_from("GEMINI_CLI_HOME").or_else(|| user_home().ok())?.join(".gemini");
    let index = json_file(&home.join("projects.json"))?;
    Some(home.join("tmp").join(index["projects"][project.to_str()?].as_str()?).join("chats"))
}

/// What a folder holds, or nothing if it cannot be listed.
pub(super) fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The JSON and JSON Lines files, compressed or not, in a folder and up to `depth` levels below it.
pub(super) fn files(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in entries(folder) {
        let name = path.as_os_str().as_encoded_bytes();
        if [".jsonl", ".json", ".jsonl.zst"].iter().any(|ending| name.ends_with(ending.as_bytes()))
        {
            found.push(path);
        } else if depth > 0 {
            found.extend(files(&path, depth - 1));
        }
    }
    found
}

fn once_each<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}

fn newest_first(mut files: Vec<Candidate>) -> Vec<Candidate> {
    files.sort_by_cached_key(|(_, path)| (Reverse(modified(path)), path.clone()));
    files
}

pub(super) fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

/// A title as one short line without secrets.
pub(super) fn short_title(title: Option<&str>) -> String {
    let text = clean::text(title.unwrap_or("untitled"), &mut Losses::default());
    let line = text.split_whitespace().take(TITLE_CHARS).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(TITLE_CHARS) {
        Some((end, _)) => format!("{}…", line[..end].trim_end()),
        None => line,
    }
}

pub(super) fn rfc_3339<S: Serializer>(time: &SystemTime, serializer: S) -> Result<S::Ok, S::Error> {
    let time = jiff::Timestamp::try_from(*time).map_err(serde::ser::Error::custom)?;
    serializer.collect_str(&format_args!("{time:.0}"))
}
