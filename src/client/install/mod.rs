//! Puts `snap` into a client, and takes it out again.
//!
//! Each client loads a folder of ours, so that its settings stay untouched; some also need
//! tables in a TOML file. Every change is worked out before the first is made, so a refusal
//! changes nothing. A receipt in our folder says what to undo. What is installed runs a
//! [`copy`] of this executable.

pub mod copy;
mod toml_block;

use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use self::copy::CopyState;
use super::places::{data_folder, entries, unicode};
use super::threshold::marker;
use super::{Client, kept};
use crate::error::{Error, IoContext, Result};
use crate::files::{self, read_if_present};

const RECEIPT: &str = ".snap-install.json";
const RECEIPT_VERSION: u32 = 1;
/// Holds a file for each installation, with its folder's path: a client may have several homes.
const INSTALLS: &str = "installs";

#[derive(Serialize, Deserialize)]
struct Receipt {
    version: u32,
    files: Vec<String>,
    /// How many folders above ours were made for it.
    parents_made: usize,
    /// The exact text that was appended to `config.toml`.
    appended: Option<String>,
    /// What the installation runs. The first release did not record it.
    program: Option<String>,
}

/// An installation, as it stands.
pub struct Installed {
    pub program: Option<PathBuf>,
    /// The files that are not as this version writes them.
    pub outdated: Vec<PathBuf>,
}

impl Installed {
    pub fn find(client: Client) -> Result<Option<Self>> {
        let folder = client.home()?.join(client.kit("snap").folder);
        let Some(Receipt { program, .. }) = Receipt::read(&folder)? else { return Ok(None) };
        let mut changes = Changes::naming(client, program.as_deref().unwrap_or("snap"))?.files;
        // The client and the user add keys of their own to our tables.
        if let Some((file, tables)) = client.kit(program.as_deref().unwrap_or("snap")).config {
            changes.retain(|Change { path, before, .. }| {
                !path.ends_with(file)
                    || !toml_block::holds(before.as_deref().unwrap_or(""), &tables)
            });
        }
        let outdated = changes.into_iter().map(|change| change.path);
        let outdated =
            outdated.filter(|path| program.is_none() || !path.ends_with(RECEIPT)).collect();
        Ok(Some(Self { program: program.map(PathBuf::from), outdated }))
    }
}

/// What happens to a file.
#[derive(Clone, Copy, PartialEq)]
pub enum FileAction {
    Create,
    Change,
    Remove,
}

/// One file to write or remove.
pub struct Change {
    /// The file.
    pub path: PathBuf,
    /// What it holds now, if it exists.
    pub before: Option<String>,
    /// What it will hold, unless it is removed.
    pub after: Option<String>,
}

/// All that an installation or its removal would do. It is empty when there is nothing to do.
#[derive(Default)]
pub struct Changes {
    /// The files that differ.
    pub files: Vec<Change>,
    /// What happens to the copy of this executable, and where it is.
    pub program: Option<(FileAction, PathBuf)>,
    /// What the user does after an installation.
    pub next_step: &'static str,
    /// What the client has put into our folder for its own use.
    leftovers: Vec<PathBuf>,
    /// The highest folder to remove if that leaves it empty.
    top: Option<PathBuf>,
}

impl Changes {
    /// What makes `client` run this executable. An earlier installation is brought up to date.
    pub fn install(client: Client) -> Result<Self> {
        let copy = copy::path()?;
        let mut changes = Self::naming(client, &unicode(copy.clone())?)?;
        let folder = client.home()?.join(client.kit("snap").folder);
        changes.set(entry_for(&folder)?, Some(folder.to_string_lossy().into()))?;
        changes.program = match copy::state(&copy) {
            CopyState::Same => None,
            CopyState::Missing => Some((FileAction::Create, copy)),
            CopyState::Stale | CopyState::Later(_) => Some((FileAction::Change, copy)),
        };
        Ok(changes)
    }

    /// The changes in the client's home alone.
    fn naming(client: Client, program: &str) -> Result<Self> {
        let (home, kit) = (client.home()?, client.kit(program));
        let folder = home.join(kit.folder);
        let earlier = Receipt::read(&folder)?;
        if earlier.is_none() && entries(&folder).next().is_some() {
            let folder = folder.display();
            return Err(Error::Client(format!(
                "{folder} exists and was not made by snap; move it away"
            )));
        }
        let missing_parents =
            folder.ancestors().skip(1).take_while(|parent| !parent.exists()).count();
        let mut receipt = Receipt {
            version: RECEIPT_VERSION,
            files: kit.files.iter().map(|(name, _)| name.to_string()).collect(),
            parents_made: earlier.as_ref().map_or(missing_parents, |earlier| earlier.parents_made),
            appended: None,
            program: Some(program.into()),
        };
        let mut changes = Self { next_step: kit.next_step, ..Self::default() };
        if let Some((file, tables)) = &kit.config {
            let appended = earlier.as_ref().and_then(|earlier| earlier.appended.as_deref());
            changes.edit(home.join(file), |text| {
                let found = unrecorded(text, tables);
                let (text, block) = toml_block::put(text, appended.or(found.as_deref()), tables)?;
                receipt.appended = Some(block);
                Ok(Some(text))
            })?;
        }
        let dropped = earlier.iter().flat_map(|earlier| &earlier.files);
        for name in dropped.filter(|name| !receipt.files.contains(name)) {
            changes.set(folder.join(name), None)?;
        }
        for (name, text) in kit.files {
            changes.set(folder.join(name), Some(text))?;
        }
        changes.set(folder.join(RECEIPT), Some(format!("{:#}\n", serde_json::json!(receipt))))?;
        // The receipt goes first and the settings last, so an interrupted run can still be undone.
        changes.files.reverse();
        Ok(changes)
    }

    /// What undoes [`Changes::install`].
    pub fn uninstall(client: Client) -> Result<Self> {
        let copy = copy::path()?;
        let (home, kit) = (client.home()?, client.kit(&copy.to_string_lossy()));
        let folder = home.join(kit.folder);
        let (mut changes, entry) = (Self::default(), entry_for(&folder)?);
        if copy.exists() && !is_needed_beyond(&entry)? {
            changes.program = Some((FileAction::Remove, copy));
        }
        if entry.exists() {
            changes.set(entry, None)?;
        }
        let receipt = Receipt::read(&folder)?;
        if let Some((file, tables)) = kit.config {
            let appended = receipt.as_ref().and_then(|receipt| receipt.appended.clone());
            changes.edit(home.join(file), |text| {
                match text.zip(appended.or_else(|| unrecorded(text, &tables))) {
                    Some((text, block)) => toml_block::take(text, &block),
                    None => Ok(text.map(str::to_owned)),
                }
            })?;
        }
        let Some(receipt) = receipt else { return Ok(changes) };
        for name in receipt.files.iter().map(String::as_str).chain([RECEIPT]) {
            changes.set(folder.join(name), None)?;
        }
        changes.leftovers = kit.generated.iter().map(|name| folder.join(name)).collect();
        changes.top = folder.ancestors().nth(receipt.parents_made).map(Path::to_owned);
        Ok(changes)
    }

    /// Makes the changes. Each file is replaced whole or not at all.
    pub fn apply(&self) -> Result<()> {
        if let Some((FileAction::Create | FileAction::Change, copy)) = &self.program {
            copy::refresh(copy)?;
        }
        for path in self.leftovers.iter().filter(|path| path.exists()) {
            if path.is_dir() { fs::remove_dir_all(path) } else { fs::remove_file(path) }
                .cannot("remove", path)?;
        }
        for Change { path, after, .. } in &self.files {
            match after {
                Some(text) => files::put(path, text)?,
                None => fs::remove_file(path).cannot("remove", path)?,
            }
            let is_ours =
                |folder: &&Path| self.top.as_ref().is_some_and(|top| folder.starts_with(top));
            for folder in path.ancestors().skip(1).take_while(is_ours) {
                // Only an empty folder goes; one that holds something else is meant to stay.
                let _ = fs::remove_dir(folder);
            }
        }
        if let Some((FileAction::Remove, _)) = self.program {
            let (folder, data) = (copy::folder()?, data_folder()?);
            fs::remove_dir_all(&folder).cannot("remove", folder)?;
            let _ = [data.join(INSTALLS), data].map(fs::remove_dir);
        }
        Ok(())
    }

    fn set(&mut self, path: PathBuf, text: Option<String>) -> Result<()> {
        self.edit(path, |_| Ok(text))
    }

    fn edit(
        &mut self,
        path: PathBuf,
        edit: impl FnOnce(Option<&str>) -> Result<Option<String>, String>,
    ) -> Result<()> {
        let before = read_if_present(&path)?;
        let after = edit(before.as_deref())
            .map_err(|why| Error::Client(format!("{} was left as it is: {why}", path.display())))?;
        if before != after {
            self.files.push(Change { path, before, after });
        }
        Ok(())
    }
}

impl Change {
    pub fn action(&self) -> FileAction {
        match (&self.before, &self.after) {
            (None, _) => FileAction::Create,
            (_, None) => FileAction::Remove,
            _ => FileAction::Change,
        }
    }
}

/// Our block in a file, where the receipt for it has been deleted.
fn unrecorded(file: Option<&str>, tables: &str) -> Option<String> {
    toml_block::holds(file?, tables).then(|| format!("\n{tables}"))
}

fn entry_for(folder: &Path) -> Result<PathBuf> {
    marker(INSTALLS, &folder.to_string_lossy())
}

/// Whether another installation runs the copy, or a session's guide may name it.
fn is_needed_beyond(entry: &Path) -> Result<bool> {
    let data = data_folder()?;
    let stands = |other: PathBuf| {
        files::read_text(&other).is_ok_and(|folder| Path::new(&folder).join(RECEIPT).exists())
    };
    Ok(entries(&data.join(INSTALLS)).filter(|other| other != entry).any(stands)
        || !kept::bundles()?.is_empty()
        || entries(&data.join("proxy")).any(|cut| cut.is_dir()))
}

impl Receipt {
    fn read(folder: &Path) -> Result<Option<Self>> {
        let path = folder.join(RECEIPT);
        if !path.exists() {
            return Ok(None);
        }
        let receipt: Self = files::read_versioned(&path, RECEIPT_VERSION)?;
        let is_inside = |name: &String| {
            Path::new(name).components().all(|part| matches!(part, std::path::Component::Normal(_)))
        };
        if !receipt.files.iter().all(is_inside) {
            return Err(Error::Client(format!(
                "{} names a file outside its folder",
                path.display()
            )));
        }
        Ok(Some(receipt))
    }
}
