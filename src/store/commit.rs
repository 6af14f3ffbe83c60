//! The lock and the commit step that make a change to a bundle all or nothing.
//!
//! New files are written into `.staging/`. Renaming that to `.ready/` is the commit; its files then
//! move into place, the manifest last. If the process dies before the rename, the old bundle stands.
//! If it dies after, whoever next takes the lock finishes the move. Unchanged frames and a person's
//! own files are never touched, which swapping whole folders could not promise.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::names;
use super::plain::{self, entries, is_real_folder, private_file, remove};
use super::roster::Roster;
use crate::bundle::Frame;
use crate::error::{Error, IoContext, Result};
use crate::rename::rename;

/// Waits for any render, and finishes the commit of one that died. The lock that it returns is
/// always a shared one, since a command may open a bundle twice.
pub(super) fn lock_for_reading(bundle: &Path) -> Result<Option<File>> {
    let path = bundle.join(names::LOCK);
    // A copy made without its hidden files has no lock, and can be read all the same.
    if !fs::symlink_metadata(&path).is_ok_and(|found| found.is_file()) {
        return Ok(None);
    }
    loop {
        let lock = File::open(&path).cannot("open", &path)?;
        lock.lock_shared().cannot("lock", &path)?;
        if !is_real_folder(&bundle.join(names::READY)) {
            return Ok(Some(lock));
        }
        // Closing gives a lock up on every system, and taking it alone finishes the commit.
        drop(lock);
        drop(lock_for_writing(bundle)?);
    }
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
    if is_removed(&lock, &path).cannot("lock", &path)? {
        return Ok(None);
    }
    recover(bundle)?;
    Ok(Some(lock))
}

/// Commits what is staged.
pub(super) fn commit(bundle: &Path) -> Result<()> {
    rename(&bundle.join(names::STAGING), &bundle.join(names::READY))
        .cannot("write into", bundle)?;
    move_into_place(bundle)
}

fn recover(bundle: &Path) -> Result<()> {
    let ready = bundle.join(names::READY);
    if !is_real_folder(&ready) {
        return remove(&ready);
    }
    // A person may have edited the old handoff since the render died, so that one stays.
    if ready.join(names::HANDOFF).exists() && bundle.join(names::HANDOFF).exists() {
        for name in [names::STATE, names::HANDOFF] {
            remove(&ready.join(name))?;
        }
    }
    move_into_place(bundle)
}

fn move_into_place(bundle: &Path) -> Result<()> {
    let ready = bundle.join(names::READY);
    // It shows the frames and the handoff that are about to be replaced.
    remove(&bundle.join(names::REPORT))?;
    let mut files = entries(&ready)?;
    files.sort_by_key(|name| (name == names::MANIFEST, name != names::HANDOFF));
    for name in files {
        let (from, to) = (ready.join(&name), bundle.join(&name));
        if is_real_folder(&from) && is_real_folder(&to) {
            for file in entries(&from)? {
                rename(&from.join(&file), &to.join(&file)).cannot("write into", &to)?;
            }
        } else {
            rename(&from, &to).cannot("write", &to)?;
        }
    }
    remove_surplus(bundle)?;
    remove(&ready)
}

/// Removes the frames and subagents that are no longer listed. A damaged list removes nothing.
fn remove_surplus(bundle: &Path) -> Result<()> {
    #[derive(Deserialize)]
    struct Listed {
        frames: Vec<IgnoredAny>,
    }
    let listed = plain::json::<Listed>(&bundle.join(names::MANIFEST));
    let (frames, roster) = (listed.map_or(usize::MAX, |it| it.frames.len()), Roster::of(bundle));
    for name in entries(bundle)? {
        let number = name.trim_matches(|c: char| !c.is_ascii_digit()).parse::<usize>();
        if number.is_ok_and(|number| number > frames && name == Frame::file_name(number - 1))
            || roster.as_ref().is_ok_and(|roster| roster.leaves_out(&name))
        {
            remove(&bundle.join(name))?;
        }
    }
    Ok(())
}

#[cfg(unix)]
fn is_removed(file: &File, _: &Path) -> io::Result<bool> {
    Ok(std::os::unix::fs::MetadataExt::nlink(&file.metadata()?) == 0)
}

#[cfg(not(unix))]
fn is_removed(_: &File, path: &Path) -> io::Result<bool> {
    Ok(!path.exists())
}
