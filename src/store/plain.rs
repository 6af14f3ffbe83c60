//! Plain, private files and folders. No link is followed, so nothing in a bundle can point a command
//! at anything outside it.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::Path;

use serde::de::DeserializeOwned;

use crate::error::{Error, IoContext, Result};
use crate::stored::without_bom;

const MISSING: &str = "it is missing";

/// A plain file's bytes, or `None` if there is no such file.
pub(super) fn read(path: &Path) -> Result<Option<Vec<u8>>> {
    if_plain(path, |path| fs::read(path))
}

/// A plain file that must be there, and may be too large to hold.
pub(super) fn opened(path: &Path) -> Result<File> {
    if_plain(path, |path| File::open(path))?.ok_or_else(|| damaged(path, MISSING))
}

fn if_plain<T>(path: &Path, take: fn(&Path) -> io::Result<T>) -> Result<Option<T>> {
    match fs::symlink_metadata(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Ok(found) if !found.is_file() => Err(Error::Bundle(format!(
            "{} is a link or a folder; a bundle holds plain files only",
            path.display()
        ))),
        _ => take(path).map(Some).cannot("read", path),
    }
}

/// Whether the file is there with just this content.
pub(super) fn holds(path: &Path, bytes: &[u8]) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.len() == bytes.len() as u64)
        && read(path).is_ok_and(|found| found.as_deref() == Some(bytes))
}

/// A file that must be there.
pub(super) fn needed(path: &Path) -> Result<Vec<u8>> {
    read(path)?.ok_or_else(|| damaged(path, MISSING))
}

/// The same as text, without the byte-order mark that an editor may have added.
pub(super) fn text(path: &Path) -> Result<String> {
    let text = String::from_utf8(needed(path)?).map_err(|_| damaged(path, "it is not UTF-8"))?;
    Ok(without_bom(&text).to_owned())
}

pub(super) fn json<T: DeserializeOwned>(path: &Path) -> Result<T> {
    serde_json::from_str(&text(path)?).map_err(|error| damaged(path, error))
}

pub(super) fn damaged(path: &Path, why: impl std::fmt::Display) -> Error {
    Error::Bundle(format!("cannot use {}: {why}; render the session again", path.display()))
}

/// Removes whatever is there.
pub(super) fn remove(path: &Path) -> Result<()> {
    match if is_real_folder(path) { fs::remove_dir_all(path) } else { fs::remove_file(path) } {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.cannot("remove", path),
    }
}

/// The names in a folder, sorted.
pub(super) fn entries(folder: &Path) -> Result<Vec<String>> {
    let name =
        |entry: io::Result<fs::DirEntry>| Ok(entry?.file_name().to_string_lossy().into_owned());
    let listed: io::Result<Vec<_>> = fs::read_dir(folder).and_then(|list| list.map(name).collect());
    let mut names = listed.cannot("list", folder)?;
    names.sort();
    Ok(names)
}

/// Whether this is a folder and not a link to one.
pub(super) fn is_real_folder(path: &Path) -> bool {
    fs::symlink_metadata(path).is_ok_and(|found| found.is_dir())
}

/// Options for writing a file that only its owner can read.
pub(super) fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.write(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options
}

/// Creates a folder that only its owner can enter.
pub(super) fn create_private_folder(path: &Path) -> io::Result<()> {
    let builder = &mut DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(builder, 0o700);
    builder.create(path)
}
