//! Changing a bundle on disk: claim the folder, stage the new files, commit.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::folder::read_text;
use super::{Folder, commit, names, source};
use crate::bundle::{Frame, Manifest};
use crate::error::{Error, IoContext, Result};
use crate::handoff::Handoff;
use crate::message::Wording;
use crate::transcript::Attachment;
use crate::turn::Turn;

/// The sole right to change a folder. Dropped without a commit, it leaves the folder as it was.
pub(crate) struct Writer {
    pub(super) path: PathBuf,
    /// The bundle that is there now.
    pub existing: Option<Folder>,
    handoff_seen: Option<String>,
    created: bool,
    _lock: File,
}

impl Writer {
    /// Claims a folder that is missing, empty or a bundle, waiting for any other render of it.
    pub fn claim(path: &Path) -> Result<Self> {
        let (created, lock) = loop {
            let created = create(path)?;
            if !created && !path.join(names::LOCK).exists() {
                // Look before locking, so that someone else's folder does not even get a lock file.
                existing_bundle(path)?;
            }
            if let Some(lock) = commit::lock_for_writing(path)? {
                break (created, lock);
            }
        };
        let mut writer = Self {
            path: path.to_owned(),
            existing: None,
            handoff_seen: None,
            created,
            _lock: lock,
        };
        writer.existing = existing_bundle(path)?;
        writer.handoff_seen = read_text(&path.join(names::HANDOFF))?;

        let staging = path.join(names::STAGING);
        if staging.exists() {
            fs::remove_dir_all(&staging).cannot("remove", &staging)?;
        }
        commit::create_private_folder(&staging).cannot("write into", path)?;
        if !path.join(names::GITIGNORE).exists() {
            writer.put(names::GITIGNORE, b"*\n")?;
        }
        Ok(writer)
    }

    pub fn put_frame(&self, index: usize, png: &[u8]) -> Result<()> {
        self.put(&Frame::file_name(index), png)
    }

    pub fn put_source(&self, turns: &[Turn], attachments: &[Attachment]) -> Result<()> {
        self.put_with(names::SOURCE, |file| {
            let mut file = BufWriter::with_capacity(1 << 17, file);
            source::write(turns, &mut file).and_then(|()| file.flush())
        })?;
        for Attachment { file, bytes } in attachments {
            // Attachments are named by their content, so one that is there is the same.
            let name = format!("{}/{file}", names::ATTACHMENTS);
            if self.path.join(&name).exists() || self.staged(&name).exists() {
                continue;
            }
            let folder = self.staged(names::ATTACHMENTS);
            if !folder.exists() {
                commit::create_private_folder(&folder).cannot("write into", &self.path)?;
            }
            self.put(&name, bytes)?;
        }
        Ok(())
    }

    pub fn put_handoff(&self, handoff: &Handoff) -> Result<()> {
        self.put(names::HANDOFF, handoff.markdown.as_bytes())?;
        self.put_json(names::STATE, &handoff.state)
    }

    pub fn put_manifest(&self, manifest: &Manifest, wording: &Wording) -> Result<()> {
        self.put_json(names::WORDING, wording)?;
        self.put_json(names::MANIFEST, manifest)
    }

    /// Makes all that was put visible at once.
    pub fn commit(self) -> Result<()> {
        let handoff = self.path.join(names::HANDOFF);
        if read_text(&handoff)? != self.handoff_seen {
            let handoff = handoff.display();
            return Err(Error::Bundle(format!(
                "{handoff} was edited just now, so nothing was changed; run this again"
            )));
        }
        #[cfg(unix)]
        if self.existing.is_none() && !self.created {
            // The files are private either way, so a folder that is not ours to restrict will do.
            let _ = fs::set_permissions(
                &self.path,
                std::os::unix::fs::PermissionsExt::from_mode(0o700),
            );
        }
        commit::commit(&self.path)
    }

    fn staged(&self, name: &str) -> PathBuf {
        self.path.join(names::STAGING).join(name)
    }

    pub(super) fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.put_with(name, |mut file| file.write_all(bytes))
    }

    pub(super) fn put_json(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.put_with(name, |mut file| {
            file.write_all((serde_json::to_string_pretty(value)? + "\n").as_bytes())
        })
    }

    fn put_with(&self, name: &str, fill: impl FnOnce(File) -> io::Result<()>) -> Result<()> {
        let file = commit::private_file().create_new(true).open(self.staged(name));
        file.and_then(fill).cannot("write", self.path.join(name))
    }
}

impl Drop for Writer {
    // Whatever cannot be removed here is hidden, and the next render clears it.
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.path.join(names::STAGING));
        if commit::entries(&self.path).is_ok_and(|left| left == [names::LOCK]) {
            let _ = fs::remove_file(self.path.join(names::LOCK));
            if self.created {
                let _ = fs::remove_dir(&self.path);
            }
        }
    }
}

/// Creates the folder with its parents. False if it was there.
fn create(path: &Path) -> Result<bool> {
    if let Some(parent) = path.parent() {
        fs::create_dir_all(parent).cannot("create", parent)?;
    }
    match commit::create_private_folder(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && path.is_dir() => Ok(false),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            let what = if path.exists() { "a file" } else { "a link to nothing" };
            Err(Error::Bundle(format!("{} is {what}; name a new folder with -o", path.display())))
        }
        created => created.map(|()| true).cannot("create", path),
    }
}

/// The bundle in a folder, `None` if the folder is empty, and an error if it holds anything else.
fn existing_bundle(path: &Path) -> Result<Option<Folder>> {
    let names = commit::entries(path)?;
    let has = |wanted: &str| names.iter().any(|name| name == wanted);
    if has(names::MANIFEST) && (has(names::SOURCE) || has(names::STATE)) {
        return Folder::locked(path, None).map(Some);
    }
    match names.iter().find(|name| ![names::LOCK, names::STAGING].contains(&name.as_str())) {
        None => Ok(None),
        Some(other) => Err(Error::Bundle(format!(
            "{} is not a bundle and holds other files, such as {other}; name a new or empty folder with -o",
            path.display()
        ))),
    }
}

/// Replaces the handoff of the bundle at `path` by what `change` makes of the bundle as it stands.
#[cfg(feature = "cli")]
pub fn change_handoff(path: &Path, change: impl FnOnce(&Folder) -> Result<Handoff>) -> Result<()> {
    drop(Folder::open(path)?);
    let writer = Writer::claim(path)?;
    writer.put_handoff(&change(&Folder::locked(path, None)?)?)?;
    writer.commit()
}
