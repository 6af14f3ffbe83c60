//! The copy of this executable that clients and sessions run.
//!
//! The executable itself may lie in a package runner's cache, a virtual environment or a build
//! folder, and nothing tells which of those will last. So whatever outlives this process names the
//! copy. It is no link, since an agent that may write to the original could then change its hooks.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, io};

use crate::client::kept::are_equal;
use crate::client::places::{data_folder, own_path, unicode};
use crate::client::version::Version;
use crate::error::{Error, IoContext, Result};
use crate::{files, private_files};

/// How the copy compares with this executable.
#[derive(PartialEq)]
pub enum CopyState {
    Missing,
    Same,
    /// It is another build, and of no later version.
    Stale,
    Later(Version),
}

pub fn folder() -> Result<PathBuf> {
    Ok(data_folder()?.join("bin"))
}

pub fn path() -> Result<PathBuf> {
    Ok(folder()?.join(format!("snap{}", env::consts::EXE_SUFFIX)))
}

/// The program for a session's guide to name: the copy, brought up to date. Where there can be
/// none, as in a sandbox, it is this executable.
pub fn lasting_path() -> Result<String> {
    let copy = path()?;
    // A copy has its original's time, which spares the usual start a comparison.
    let stamp = |file: &Path| fs::metadata(file).and_then(|it| Ok((it.len(), it.modified()?))).ok();
    let is_unchanged =
        originals().any(|exe| stamp(&exe).is_some_and(|it| Some(it) == stamp(&copy)));
    let is_usable = is_unchanged
        || matches!(state(&copy), CopyState::Same | CopyState::Later(_))
        || refresh(&copy).is_ok();
    if is_usable { unicode(copy) } else { own_path() }
}

pub fn state(copy: &Path) -> CopyState {
    if !copy.is_file() {
        return CopyState::Missing;
    }
    match Version::of(Command::new(copy)) {
        Ok(version) if version > Version::own() => CopyState::Later(version),
        Ok(_) if originals().any(|exe| are_equal(&exe, copy)) => CopyState::Same,
        _ => CopyState::Stale,
    }
}

/// Replaces the copy in one step, once the new one has been seen to run.
pub fn refresh(copy: &Path) -> Result<()> {
    let exe = env::current_exe().cannot("find", "the snap executable")?;
    let folder = copy.parent().unwrap_or(copy);
    private_files::create_folder(folder)?;
    let stage = || {
        let mut staged =
            tempfile::Builder::new().suffix(env::consts::EXE_SUFFIX).tempfile_in(folder)?;
        let mut original = File::open(&exe)?;
        io::copy(&mut original, staged.as_file_mut())?;
        staged.as_file().set_modified(original.metadata()?.modified()?)?;
        #[cfg(unix)]
        staged.as_file().set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        io::Result::Ok(staged.into_temp_path())
    };
    let staged = stage().cannot("write", copy)?;
    Version::of(Command::new(&staged)).map_err(|cause| {
        Error::Client(format!(
            "a copy of snap does not run in {} ({cause}); set XDG_DATA_HOME to a folder where programs may",
            folder.display()
        ))
    })?;
    if cfg!(windows) {
        // A program that is running can be renamed there, but not replaced.
        let _ = crate::rename::rename(copy, &copy.with_extension("old"));
    }
    files::put_in_place(staged, copy).cannot("write", copy)
}

/// This executable, and its twin under the command's other name.
fn originals() -> impl Iterator<Item = PathBuf> {
    let exe = env::current_exe().and_then(fs::canonicalize).unwrap_or_default();
    let twins = ["snap", "snapctx"].map(|name| format!("{name}{}", env::consts::EXE_SUFFIX));
    twins.map(|name| exe.with_file_name(name)).into_iter().chain([exe])
}
