//! The lock and the commit step that make a change to a bundle all or nothing.
//!
//! New files are written into `.staging/`. Renaming that to `.ready/` is the commit; its files then
//! move into place, the manifest last. If the process dies before the rename, the old bundle stands.
//! If it dies after, whoever next takes the lock finishes the move. Unchanged frames and a person's
//! own files are never touched, which swapping whole folders could not promise.

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io::{self, ErrorKind};
use std::path::Path;

use super::{Folder, names, subagents};
use crate::bundle::Frame;
use crate::error::{Error, IoContext, Result};

/// Waits for any render, and finishes the commit of one that died.
pub(super) fn lock_for_reading(bundle: &Path) -> Result<Option<File>> {
    let path = bundle.join(names::LOCK);
    // A copy made without its hidden files has no lock, and can be read all the same.
    if !fs::symlink_metadata(&path).is_ok_and(|found| found.is_file()) {
        return Ok(None);
    }
    let lock = File::open(&path).cannot("open", &path)?;
    lock.lock_shared().cannot("lock", &path)?;
    if is_real_folder(&bundle.join(names::READY)) {
        lock.unlock().and_then(|()| lock.lock()).cannot("lock", &path)?;
        recover(bundle)?;
    }
    Ok(Some(lock))
}

/// Takes the lock alone. `None` if its last holder gave up and removed the folder: try again.
pub(super) fn lock_for_writing(bundle: &Path) -> Result<Option<File>> {
    let path = bundle.join(names::LOCK);
    if path.is_symlink() {
        return Err(Error::Bundle(format!("{} is a link; remove it", path.display())));
    }
    let lock = match private_file().create(true).open(&path) {
        Err(error) if error.kind() == ErrorKind::NotFound && !bundle.exists() => return Ok(None),
        opened => opened.cannot("write into", bundle)?,
    };
    lock.lock().cannot("lock", &path)?;
    if is_removed(&lock).cannot("lock", &path)? {
        return Ok(None);
    }
    recover(bundle)?;
    Ok(Some(lock))
}

/// Commits what is staged.
pub(super) fn commit(bundle: &Path) -> Result<()> {
    fs::rename(bundle.join(names::STAGING), bundle.join(names::READY))
        .cannot("write into", bundle)?;
    move_into_place(bundle)
}

fn recover(bundle: &Path) -> Result<()> {
    let ready = bundle.join(names::READY);
    if !is_real_folder(&ready) {
        return Ok(());
    }
    // A person may have edited the old handoff since the render died, so that one stays.
    if ready.join(names::HANDOFF).exists() && bundle.join(names::HANDOFF).exists() {
        for name in [names::STATE, names::HANDOFF] {
            remove_if_there(&ready.join(name))?;
        }
    }
    move_into_place(bundle)
}

fn move_into_place(bundle: &Path) -> Result<()> {
    let ready = bundle.join(names::READY);
    // It shows the frames and the handoff that are about to be replaced.
    remove_if_there(&bundle.join(names::REPORT))?;
    let mut files = entries(&ready)?;
    files.sort_by_key(|name| (name == names::MANIFEST, name != names::HANDOFF));
    for name in files {
        let (from, to) = (ready.join(&name), bundle.join(&name));
        if is_real_folder(&from) && is_real_folder(&to) {
            for file in entries(&from)? {
                fs::rename(from.join(&file), to.join(&file)).cannot("write into", &to)?;
            }
        } else {
            fs::rename(&from, &to).cannot("write", &to)?;
        }
    }
    let folder = Folder::locked(bundle, None)?;
    for name in subagents::surplus(&folder)? {
        remove_if_there(&bundle.join(name))?;
    }
    let mut surplus = folder.manifest.frames.len();
    while remove_if_there(&bundle.join(Frame::file_name(surplus)))? {
        surplus += 1;
    }
    fs::remove_dir_all(&ready).cannot("remove", &ready)
}

fn remove_if_there(path: &Path) -> Result<bool> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(false),
        removed => removed.map(|()| true).cannot("remove", path),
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

#[cfg(unix)]
fn is_removed(file: &File) -> io::Result<bool> {
    Ok(std::os::unix::fs::MetadataExt::nlink(&file.metadata()?) == 0)
}

#[cfg(not(unix))]
fn is_removed(_: &File) -> io::Result<bool> {
    Ok(false)
}
