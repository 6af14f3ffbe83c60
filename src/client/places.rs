//! Folders and files, as every client needs to find them.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::time::SystemTime;
use std::{env, fs};

use serde::Serializer;

use crate::error::{Error, IoContext, Result};
use crate::files;

/// The `named` folder, or else `default` in the user's home.
pub fn home_in(named: Option<PathBuf>, default: &str) -> Result<PathBuf> {
    named.map_or_else(|| Ok(user_home()?.join(default)), Ok)
}

/// Where `snap` keeps bundles, and remembers what it has already asked.
pub fn data_folder() -> Result<PathBuf> {
    let folders =
        etcetera::choose_base_strategy().map_err(|error| Error::Client(error.to_string()))?;
    Ok(etcetera::BaseStrategy::data_dir(&folders).join("snapctx"))
}

pub fn user_home() -> Result<PathBuf> {
    env::home_dir().ok_or_else(|| Error::Client("cannot find the home folder; set HOME".into()))
}

/// The absolute path in an environment variable. An empty one counts as unset.
pub fn folder_from(variable: &str) -> Option<PathBuf> {
    std::path::absolute(env::var_os(variable)?).ok()
}

/// A client's JSON file, unless it is missing or broken.
pub fn json_file(path: &Path) -> Option<serde_json::Value> {
    serde_json::from_str(&files::read_text(path).ok()?).ok()
}

/// `cwd` and the folders above it in the same repository: a shell is often deeper in the project
/// than the client was.
pub fn project_folders(cwd: &Path) -> impl Iterator<Item = &Path> {
    let levels = cwd.ancestors().position(|folder| folder.join(".git").exists()).unwrap_or(0);
    cwd.ancestors().take(levels + 1)
}

/// Whether two programs mean one folder. On Windows they differ in case, and in a leading `\\?\`.
pub fn is_same_folder(ours: &Path, theirs: &Path) -> bool {
    let folded = |path| PathBuf::from(dunce::simplified(path).to_string_lossy().to_lowercase());
    ours == theirs || cfg!(windows) && folded(ours) == folded(theirs)
}

/// What a folder holds, or nothing if it cannot be listed.
pub fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path())
}

/// The JSON and JSON Lines files, compressed or not, in a folder and up to `depth` levels below it.
pub fn session_files_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    search_sessions(folder, depth, &mut Vec::new())
}

/// The same, and adds to `unlisted` each folder that may hold more.
pub fn search_sessions(folder: &Path, depth: usize, unlisted: &mut Vec<PathBuf>) -> Vec<PathBuf> {
    let (mut found, mut failure) = (Vec::new(), None);
    let listed = fs::read_dir(folder).map_err(|error| failure = Some(error.kind()));
    for entry in listed.into_iter().flatten() {
        let Ok(path) = entry.map(|it| it.path()).map_err(|error| failure = Some(error.kind()))
        else {
            break;
        };
        let name = path.as_os_str().as_encoded_bytes();
        if [".jsonl", ".json", ".jsonl.zst"].iter().any(|ending| name.ends_with(ending.as_bytes()))
        {
            found.push(path);
        } else if depth > 0 {
            found.extend(search_sessions(&path, depth - 1, unlisted));
        }
    }
    match failure {
        None | Some(ErrorKind::NotADirectory) => {}
        // A link to nothing may lead to a drive that is not mounted.
        Some(ErrorKind::NotFound) if !folder.is_symlink() => {}
        Some(_) => unlisted.push(folder.to_owned()),
    }
    found
}

pub fn once_each<T: Ord>(mut items: Vec<T>) -> Vec<T> {
    items.sort();
    items.dedup();
    items
}

pub fn modified(path: &Path) -> Option<SystemTime> {
    fs::metadata(path).and_then(|metadata| metadata.modified()).ok()
}

pub fn rfc_3339<S: Serializer>(time: &SystemTime, serializer: S) -> Result<S::Ok, S::Error> {
    let time = jiff::Timestamp::try_from(*time).map_err(serde::ser::Error::custom)?;
    serializer.collect_str(&format_args!("{time:.0}"))
}

/// This executable, by its name on `PATH` if it has one there, as that outlives an upgrade.
pub fn own_path() -> Result<String> {
    let exe = env::current_exe().cannot("find", "the snap executable")?;
    // Linux adds this once the file has been replaced, as the copy is under a server that runs on.
    let exe = exe
        .to_str()
        .and_then(|it| it.strip_suffix(" (deleted)"))
        .map_or(exe.clone(), PathBuf::from);
    let (name, real) = (exe.file_name().unwrap_or_default(), exe.canonicalize().ok());
    let path = env::var_os("PATH").unwrap_or_default();
    let mut candidates = env::split_paths(&path).map(|folder| folder.join(name));
    let link = candidates.find(|link| {
        link.is_absolute() && link.canonicalize().is_ok_and(|target| Some(target) == real)
    });
    unicode(link.unwrap_or(exe))
}

pub fn unicode(program: PathBuf) -> Result<String> {
    program.into_os_string().into_string().map_err(|path| {
        Error::Client(format!(
            "settings cannot name {}, which is not valid Unicode",
            path.display()
        ))
    })
}
