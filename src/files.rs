//! Small files that a person may also edit: read as an editor saves them, replaced in one step.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde::de::DeserializeOwned;
use tempfile::TempPath;

use crate::error::{Error, IoContext, Result};
use crate::rename::rename;
use crate::stored::{later_version, without_bom};

/// A file's text, without a byte order mark.
pub(crate) fn read_text(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).cannot("read", path)?;
    Ok(without_bom(&text).to_owned())
}

/// A file's exact text, or `None` if there is no such file.
pub(crate) fn read_if_present(path: &Path) -> Result<Option<String>> {
    match fs::read_to_string(path) {
        Err(cause) if cause.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some).cannot("read", path),
    }
}

/// Reads a JSON file whose `version` is at most `newest`.
pub(crate) fn read_versioned<T: DeserializeOwned>(path: &Path, newest: u32) -> Result<T> {
    let text = read_text(path)?;
    let fault = |cause: String| Error::Input(format!("cannot read {}: {cause}", path.display()));
    if let Some(version) = later_version(&text, newest) {
        return Err(fault(format!("it has version {version}, which needs a newer snap")));
    }
    serde_json::from_str(&text).map_err(|cause| fault(cause.to_string()))
}

/// Writes indented JSON with [`replace`].
pub(crate) fn replace_json(path: &Path, value: &impl Serialize) -> Result<()> {
    let json = serde_json::to_string_pretty(value).expect("stored types are plain data");
    replace(path, (json + "\n").as_bytes())
}

/// Writes text with [`replace`], in a folder that is made if it is missing.
pub(crate) fn put(path: &Path, text: &str) -> Result<()> {
    put_unsynced(path, |file| write_synced(file, text.as_bytes()))
}

/// The same without the wait for the disk, for a file that can be made again after a power cut.
pub(crate) fn put_unsynced(
    path: &Path,
    fill: impl FnOnce(&mut File) -> io::Result<()>,
) -> Result<()> {
    let folder = path.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder).cannot("create", folder)?;
    replace_with(path, fill)
}

/// Leaves the old content or the new, whenever the process dies. A link stays a link and a file
/// keeps its permissions; a new file is its owner's alone.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> Result<()> {
    replace_with(path, |file| write_synced(file, bytes))
}

fn write_synced(file: &mut File, bytes: &[u8]) -> io::Result<()> {
    file.write_all(bytes).and_then(|()| file.sync_all())
}

fn replace_with(path: &Path, fill: impl FnOnce(&mut File) -> io::Result<()>) -> Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let write = || {
        let mut file = tempfile::NamedTempFile::new_in(path.with_file_name("."))?;
        if let Ok(old) = fs::metadata(&path) {
            file.as_file().set_permissions(old.permissions())?;
        }
        fill(file.as_file_mut())?;
        put_in_place(file.into_temp_path(), &path)
    };
    write().cannot("write", &path)
}

/// Unlike [`TempPath::persist`], this replaces a file that is being read on Windows too.
pub(crate) fn put_in_place(written: TempPath, path: &Path) -> io::Result<()> {
    let written = written.keep()?;
    rename(&written, path).inspect_err(|_| _ = fs::remove_file(&written))
}
