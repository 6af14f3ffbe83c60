//! Files and folders that are their owner's alone from the moment they exist.

use std::fs::{self, DirBuilder, File};
use std::path::Path;
use std::time::Duration;

use crate::error::{IoContext, Result};

/// Makes a folder and any that are missing above it.
pub(crate) fn create_folder(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).cannot("create", path)
}

/// Opens a file to add to it, making it if it is missing.
pub(crate) fn open(path: &Path) -> Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.read(true).append(true).create(true).open(path).cannot("open", path)
}

/// How long ago it was last changed, if it exists.
pub(crate) fn age(path: &Path) -> Option<Duration> {
    Some(fs::metadata(path).ok()?.modified().ok()?.elapsed().unwrap_or_default())
}
