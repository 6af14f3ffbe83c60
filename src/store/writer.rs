//! Changing a bundle on disk: claim the folder, stage the new files, commit.

use std::fs::{self, File};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use serde::Serialize;

use super::remains::Remains;
use super::roster::Roster;
use super::subagents::Subagents;
use super::{commit, names, parts, plain, source};
use crate::bundle::{Bundle, Frame, Manifest};
use crate::error::{Error, IoContext, Remedy, Result};
use crate::handoff::Handoff;
use crate::message::Wording;
use crate::transcript::Attachment;
use crate::turn::Turn;

/// The sole right to change a folder. Dropped without a commit, it leaves the folder as it was.
pub(super) struct Writer {
    path: PathBuf,
    /// The bundle that is there now.
    pub existing: Option<Remains>,
    handoff_seen: Option<Vec<u8>>,
    created: bool,
    lock: Option<File>,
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
            lock: Some(lock),
        };
        writer.existing = existing_bundle(path)?;
        writer.handoff_seen = plain::read(&path.join(names::HANDOFF))?;

        let staging = path.join(names::STAGING);
        plain::remove(&staging)?;
        plain::create_private_folder(&staging).cannot("write into", path)?;
        let ignored = plain::read(&path.join(names::GITIGNORE));
        // A person may have written their own.
        if ignored.is_ok_and(|it| it.is_none_or(|it| it.is_empty() || it.contains(&0))) {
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
            let name = format!("{}/{file}", names::ATTACHMENTS);
            if plain::holds(&self.path.join(&name), bytes) || self.staged(&name).exists() {
                continue;
            }
            let folder = self.staged(names::ATTACHMENTS);
            if !folder.exists() {
                plain::create_private_folder(&folder).cannot("write into", &self.path)?;
            }
            self.put(&name, bytes)?;
        }
        Ok(())
    }

    pub fn put_handoff(&self, handoff: &Handoff) -> Result<()> {
        self.put(names::HANDOFF, handoff.markdown.as_bytes())?;
        self.put_json(names::STATE, &handoff.state)
    }

    pub fn put_subagents(&self, Subagents { redactions, list }: &Subagents) -> Result<()> {
        if list.is_empty() && !self.path.join(names::SUBAGENTS).exists() {
            return Ok(());
        }
        let mut files = foldhash::HashSet::default();
        for held in list.iter().filter(|held| files.insert(&held.about.digest)) {
            if let Some(lines) = held.lines_for(&self.path)? {
                self.put(&held.about.file(), &lines)?;
            }
        }
        let subagents = list.iter().map(|held| held.about.clone()).collect();
        self.put_json(names::SUBAGENTS, &Roster::new(*redactions, subagents))
    }

    /// Puts all that a bundle in memory has, and commits.
    pub fn put_all(self, bundle: &Bundle) -> Result<()> {
        self.put_source(&bundle.turns, &bundle.attachments)?;
        for (index, png) in bundle.frames.iter().enumerate() {
            if !plain::holds(&self.path.join(Frame::file_name(index)), png) {
                self.put_frame(index, png)?;
            }
        }
        self.finish(&bundle.manifest, &bundle.wording, &bundle.handoff)?;
        // Those of the bundle that was here would be taken for this one's.
        let folder = self.path.join(names::ATTACHMENTS);
        let files = plain::is_real_folder(&folder).then(|| plain::entries(&folder)).transpose()?;
        let is_other = |file: &String| bundle.attachments.iter().all(|it| it.file != *file);
        (files.into_iter().flatten().filter(is_other))
            .try_for_each(|file| plain::remove(&folder.join(file)))
    }

    /// Puts the files that describe the others, and commits.
    pub fn finish(&self, manifest: &Manifest, wording: &Wording, handoff: &Handoff) -> Result<()> {
        self.put_handoff(handoff)?;
        self.put_json(names::WORDING, wording)?;
        self.put_json(names::MANIFEST, manifest)?;
        self.commit()
    }

    /// Makes all that was put visible at once.
    pub fn commit(&self) -> Result<()> {
        let handoff = self.path.join(names::HANDOFF);
        if plain::read(&handoff)? != self.handoff_seen {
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

    fn put(&self, name: &str, bytes: &[u8]) -> Result<()> {
        self.put_with(name, |mut file| file.write_all(bytes))
    }

    fn put_json(&self, name: &str, value: &impl Serialize) -> Result<()> {
        self.put_with(name, |mut file| {
            file.write_all((serde_json::to_string_pretty(value)? + "\n").as_bytes())
        })
    }

    fn put_with(&self, name: &str, fill: impl FnOnce(File) -> io::Result<()>) -> Result<()> {
        let file = plain::private_file().create_new(true).open(self.staged(name));
        file.and_then(fill).cannot("write", self.path.join(name))
    }
}

impl Drop for Writer {
    // Whatever cannot be removed here is hidden, and the next render clears it.
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.path.join(names::STAGING));
        if plain::entries(&self.path).is_ok_and(|left| left == [names::LOCK]) {
            let _ = fs::remove_file(self.path.join(names::LOCK));
            // On Windows a removed file may keep its folder from being empty until it is closed.
            self.lock = None;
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
    match plain::create_private_folder(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && path.is_dir() => Ok(false),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {
            let what = if path.exists() { "a file" } else { "a link to nothing" };
            Err(Error::Avoidable(Remedy::OtherFolder.to(format!("{} is {what}", path.display()))))
        }
        created => created.map(|()| true).cannot("create", path),
    }
}

/// The bundle in a folder, `None` if the folder is empty, and an error if it holds anything else.
fn existing_bundle(path: &Path) -> Result<Option<Remains>> {
    let names = plain::entries(path)?;
    match names.iter().find(|name| ![names::LOCK, names::STAGING].contains(&name.as_str())) {
        None => Ok(None),
        Some(_) if parts::is_bundle(path) => Remains::locked(path, None).map(Some),
        Some(other) => Err(Error::Avoidable(Remedy::OtherFolder.to(format!(
            "{} is not a bundle and holds other files, such as {other}",
            path.display()
        )))),
    }
}
