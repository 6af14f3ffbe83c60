//! Finds the sessions that clients have saved. Files are only read, and a client that is not
//! installed simply has none.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::env;
use std::fs;
use std::io::ErrorKind::PermissionDenied;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use rayon::prelude::*;
use serde::Serialize;

use super::places::{
    folder_from, is_same_folder, json_file, modified, once_each, project_folders, rfc_3339,
    session_files_in, user_home,
};
use super::saved::SavedSession;
use super::{Client, kept};
use crate::error::{Error, Result};
use crate::store::Input;
use crate::transcript::{Session, Transcript};
use crate::turn::{Losses, Role, Turn};
use crate::{clean, formats};

/// A session written to this recently may still have someone at work in it.
const LIVE: Duration = Duration::from_secs(5 * 60);
/// A client writes its last bookkeeping to a session this soon after the switch to another.
const PARTING: Duration = Duration::from_secs(30);
const TITLE_CHARS: usize = 60;
/// A shorter word is more likely a mistyped path than the start of an id.
const SHORTEST_PREFIX: usize = 4;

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
    /// `None` for a file that is no session, or in which nothing has been said yet. One that may not
    /// be read counts, or an older session would be taken in its place.
    fn read((client, path): Candidate) -> Option<Self> {
        let refusal = fs::File::open(&path).err().filter(|it| it.kind() == PermissionDenied);
        let Session { id, title, model, .. } = match &refusal {
            Some(cause) => Session { title: Some(format!("({cause})")), ..Session::default() },
            None => formats::peek(&path).ok()?,
        };
        if refusal.is_none() && model.is_none() && !has_conversation(&path) {
            return None;
        }
        let id = id.or_else(|| Some(path.file_stem()?.to_str()?.to_owned()))?;
        let title =
            Client::all().find(|it| it.name() == client).and_then(|it| it.title(&id)).or(title);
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
        return Err(choice_among(&live, "are live here"));
    }
    live.pop().or_else(|| older.into_iter().find_map(Found::read)).ok_or_else(|| {
        Error::Client(format!("no session was found for {}; name a transcript file", cwd.display()))
    })
}

/// The session with this id, or the only one whose id starts so: one that [`sessions`] lists, or
/// another project's. Where there are several, the error lists them.
pub fn session_by_id(id: &str, cwd: &Path) -> Result<Option<Found>> {
    let mut matches = Vec::new();
    for client in Client::all() {
        for found in client.sessions_named(id)? {
            if found.id == id {
                return Ok(Some(found));
            }
            matches.push(found);
        }
    }
    // Not every file has its session's id in its name.
    let is_unread = |(name, _): &Candidate| {
        matches.is_empty() || Client::all().all(|client| client.name() != *name)
    };
    let others: Vec<_> = project_files(cwd)?.into_iter().filter(is_unread).collect();
    matches.par_extend(others.into_par_iter().filter_map(Found::read));
    if let Some(at) = matches.iter().position(|found| found.id == id) {
        return Ok(Some(matches.swap_remove(at)));
    }
    let mut seen = HashSet::new();
    matches.retain(|found| {
        id.len() >= SHORTEST_PREFIX && found.id.starts_with(id) && seen.insert(found.id.clone())
    });
    match matches.len() {
        0 | 1 => Ok(matches.pop()),
        _ => Err(choice_among(&matches, &format!("have an id that starts with {id}"))),
    }
}

fn choice_among(sessions: &[Found], what: &str) -> Error {
    let line = |Found { id, client, title, .. }: &Found| format!("\n  {id}  {client}  {title}");
    let list: String = sessions.iter().map(line).collect();
    Error::Client(format!("{} sessions {what}; name one:{list}", sessions.len()))
}

/// One client may run inside another. The innermost is the one that wrote last.
fn exported_session() -> Result<Option<Found>> {
    let mut exported = Vec::new();
    let mut missing = None;
    for client in Client::all() {
        let variable = client.session_variable();
        let Some(value) = env::var(variable).ok().filter(|value| !value.is_empty()) else {
            continue;
        };
        exported.extend(match client.exports_file() {
            true => Found::read((client.name(), PathBuf::from(&value))),
            false => client.session(&value)?,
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
    fn session(self, id: &str) -> Result<Option<Found>> {
        Ok(self.sessions_named(id)?.find(|found| found.id == id))
    }

    /// Those with `id` in their file's name, newest first.
    fn sessions_named(self, id: &str) -> Result<impl Iterator<Item = Found>> {
        let mut files = self.session_files()?;
        files.retain(|path| {
            path.file_name().is_some_and(|name| name.to_string_lossy().contains(id))
        });
        let files = self.current_files(files).into_iter().map(|path| (self.name(), path));
        Ok(newest_first(files.collect()).into_iter().filter_map(Found::read))
    }
}

/// The session that `transcript` was read from. Behind a bundle, it is found by its id.
pub(super) fn saved_session<'a>(
    input: Input<'a>,
    transcript: &Transcript,
) -> Result<SavedSession<'a>> {
    let format = transcript.format;
    match (Client::of(format), input) {
        (None, _) => Ok(SavedSession { format, bytes: Some(Default::default()) }),
        (_, Input::Bytes(bytes)) => Ok(SavedSession { format, bytes: Some(bytes.into()) }),
        (_, Input::Path(path)) if path.is_file() => SavedSession::at(path, format),
        (Some(client), Input::Path(_)) => {
            let id = transcript.session.id.as_deref();
            let found = id.map(|id| client.session(id)).transpose()?.flatten();
            found.map_or(Ok(SavedSession { format, bytes: None }), |found| {
                SavedSession::at(&found.path, format)
            })
        }
    }
}

/// The session files of the nearest of the project's folders that has any, newest first.
fn project_files(cwd: &Path) -> Result<Vec<Candidate>> {
    let (folders, mut all): (Vec<_>, _) = (project_folders(cwd).collect(), Vec::new());
    for client in Client::all() {
        all.extend(client.project_files(&folders)?.into_iter().map(|file| (client.name(), file)));
    }
    for folder in folders {
        let here = all.iter().filter(|(_, file)| is_same_folder(folder, &file.project));
        let mut found: Vec<_> = here.map(|(name, file)| (*name, file.path.clone())).collect();
        // These two can be read, but not resumed in.
        let chats = gemini_chats(folder).into_iter().flat_map(|chats| session_files_in(&chats, 0));
        found.extend(chats.map(|path| ("gemini", path)));
        let aider = folder.join(".aider.chat.history.md");
        found.extend(aider.is_file().then_some(("aider", aider)));
        if !found.is_empty() {
            return Ok(newest_first(once_each(found)));
        }
    }
    Ok(Vec::new())
}

fn gemini_chats(project: &Path) -> Option<PathBuf> {
    let home = folder_from("GEMINI_CLI_HOME").or_else(|| user_home().ok())?.join(".gemini");
    let index = json_file(&home.join("projects.json"))?;
    let mut projects = index["projects"].as_object()?.iter();
    let (_, name) = projects.find(|(folder, _)| is_same_folder(project, folder.as_ref()))?;
    Some(home.join("tmp").join(name.as_str()?).join("chats"))
}

fn newest_first(mut files: Vec<Candidate>) -> Vec<Candidate> {
    files.sort_by_cached_key(|(_, path)| (Reverse(modified(path)), path.clone()));
    files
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
