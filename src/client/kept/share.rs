//! One copy on disk of what the bundles of a session have in common.
//!
//! Hard links are safe here because the store replaces a file and never writes into it. The handoff,
//! which a person edits, is not shared.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use crate::client::places::entries;
use crate::error::{IoContext, Result};
use crate::store::Folder;
use crate::store::names::{ATTACHMENTS, SOURCE};

/// Links the files of the new `bundle` to equal ones in `earlier`, and their sources to its longer one.
pub(super) fn with_earlier(bundle: &Path, earlier: &[PathBuf]) -> Result<()> {
    let (new, source) = (Folder::open(bundle)?, bundle.join(SOURCE));
    let mut unshared: Vec<PathBuf> =
        new.manifest.frames.iter().map(|it| (&it.file).into()).collect();
    unshared.extend(new.subagents()?.iter().map(|subagent| subagent.file().into()));
    let attachments = entries(&bundle.join(ATTACHMENTS));
    unshared.extend(attachments.filter_map(|path| Some(path.strip_prefix(bundle).ok()?.into())));
    // Most of the earlier sources are one file already, which is compared once.
    let mut compared = HashMap::new();
    let mut is_synced = false;
    for old in earlier.iter().filter_map(|path| Folder::open(path).ok()) {
        unshared.retain(|name| {
            let (theirs, ours) = (old.path().join(name), bundle.join(name));
            !(are_equal(&theirs, &ours) && link(&theirs, &ours, bundle).is_ok())
        });
        let theirs = old.path().join(SOURCE);
        let lines = match fs::symlink_metadata(&theirs).ok().as_ref().and_then(identity) {
            Some(file) => *compared.entry(file).or_insert_with(|| starts(&theirs, &source)),
            None => starts(&theirs, &source),
        };
        // Readers stop at the manifest's count, so one that was cut short must not gain other turns.
        if lines.is_some_and(|lines| lines >= old.manifest.source.turns) {
            if !std::mem::replace(&mut is_synced, true) {
                // Or a power cut could take the old history along with the new.
                let file = File::options().append(true).open(&source);
                file.and_then(|file| file.sync_data()).cannot("write", &source)?;
            }
            let _ = link(&source, &theirs, bundle);
        }
    }
    Ok(())
}

/// The bytes in these folders, with those of a shared file counted once.
pub fn size(folders: impl IntoIterator<Item = PathBuf>) -> u64 {
    let (mut paths, mut seen, mut bytes) = (Vec::from_iter(folders), HashSet::new(), 0);
    while let Some(path) = paths.pop() {
        match fs::symlink_metadata(&path) {
            Ok(found) if found.is_dir() => paths.extend(entries(&path)),
            Ok(found) if identity(&found).is_none_or(|it| seen.insert(it)) => bytes += found.len(),
            _ => {}
        }
    }
    bytes
}

/// Whether both are plain files with the same bytes.
pub fn are_equal(one: &Path, other: &Path) -> bool {
    length(one) == length(other) && starts(one, other).is_some()
}

/// How many lines `start` has, if both are plain files and `whole` begins with its bytes.
fn starts(start: &Path, whole: &Path) -> Option<usize> {
    (length(start)? <= length(whole)?).then_some(())?;
    let mut start = BufReader::with_capacity(1 << 16, File::open(start).ok()?);
    let (mut whole, mut other, mut lines) = (File::open(whole).ok()?, Vec::new(), 0);
    loop {
        let part = start.fill_buf().ok()?;
        if part.is_empty() {
            return Some(lines);
        }
        other.resize(part.len(), 0);
        whole.read_exact(&mut other).ok()?;
        (part == other).then_some(())?;
        lines += memchr::memchr_iter(b'\n', part).count();
        start.consume(other.len());
    }
}

fn length(file: &Path) -> Option<u64> {
    fs::symlink_metadata(file).ok().filter(Metadata::is_file).map(|found| found.len())
}

/// Replaces `copy` by a link to `original` in one step, by way of a name in the new `bundle`.
fn link(original: &Path, copy: &Path, bundle: &Path) -> io::Result<()> {
    let passing = bundle.join(".link");
    fs::hard_link(original, &passing)?;
    let renamed = fs::rename(&passing, copy);
    // It also stays if the two were one file already.
    let _ = fs::remove_file(&passing);
    renamed
}

#[cfg(unix)]
fn identity(file: &Metadata) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    Some((file.dev(), file.ino()))
}

#[cfg(not(unix))]
fn identity(_: &Metadata) -> Option<(u64, u64)> {
    None
}
