//! Cuts on disk, so that a resumed session sends the bytes that its cache and thinking are bound to.
//!
//! A conversation's folder holds `cut.json`, the bundle that its lookups read, and a lock that its
//! proxy holds. It is made at the first cut, and only its owner can enter it.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use crate::compact::live::KeptCut;
use crate::compact::{Compactor, Saved};
use crate::error::{IoContext, Result};
use crate::{files, private_files};

const VERSION: u32 = 1;
/// As long as Claude Code keeps a session that could be resumed.
const KEPT_FOR: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Serialize, Deserialize)]
struct StoredCut {
    version: u32,
    refusals: u32,
    stopped_drawing: bool,
    cut: Saved,
}

pub(super) struct CutStore(PathBuf);

/// One conversation's place in the store.
pub(super) struct CutShelf {
    folder: PathBuf,
    lock: OnceLock<File>,
}

impl CutStore {
    pub fn new() -> Result<Self> {
        Ok(Self(crate::client::data_folder()?.join("proxy")))
    }

    pub fn new_shelf(&self, id: &str) -> CutShelf {
        CutShelf::at(self.0.join(format!("{id}-{:08x}", uuid::Uuid::new_v4().as_fields().0)))
    }

    /// Those with this id that no proxy has open, the last used first. Each is claimed as it is reached.
    pub fn unclaimed(&self, id: &str) -> impl Iterator<Item = CutShelf> + use<> {
        let mut shelves: Vec<_> = self.shelves().filter(|it| it.name().starts_with(id)).collect();
        shelves.sort_by_cached_key(|shelf| private_files::age(&shelf.cut()));
        shelves.into_iter().filter(|shelf| shelf.claim().is_ok())
    }

    pub fn prune(&self) {
        for shelf in self.shelves() {
            let age =
                private_files::age(&shelf.cut()).or_else(|| private_files::age(&shelf.folder));
            if age > Some(KEPT_FOR) && shelf.claim().is_ok() {
                // What cannot be removed now is tried again.
                _ = fs::remove_dir_all(&shelf.folder);
            }
        }
    }

    fn shelves(&self) -> impl Iterator<Item = CutShelf> + use<> {
        let entries = fs::read_dir(&self.0).into_iter().flatten().flatten();
        let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
        folders.map(|entry| CutShelf::at(entry.path()))
    }
}

impl CutShelf {
    fn at(folder: PathBuf) -> Self {
        Self { folder, lock: OnceLock::new() }
    }

    pub fn name(&self) -> String {
        self.folder.file_name().unwrap_or_default().to_string_lossy().into()
    }

    pub fn bundle(&self) -> PathBuf {
        self.folder.join("bundle")
    }

    /// The bundle goes first, so that no stored cut names turns that cannot be looked up.
    pub fn save(&self, kept: KeptCut, compactor: &Compactor) -> Result<()> {
        let KeptCut { refusals, stopped_drawing, cut } = kept;
        private_files::create_folder(&self.folder)?;
        self.claim()?;
        compactor.bundle().map(|bundle| bundle.save(self.bundle())).transpose()?;
        let json =
            serde_json::to_vec(&StoredCut { version: VERSION, refusals, stopped_drawing, cut });
        files::replace(&self.cut(), &json.expect("a cut is plain data"))
    }

    /// A cut that is damaged or from a later release is passed over: the request holds all that a
    /// new one needs.
    pub fn load(&self) -> Option<KeptCut> {
        let StoredCut { refusals, stopped_drawing, cut, .. } =
            files::read_versioned(&self.cut(), VERSION).ok()?;
        _ = touch(&self.cut());
        Some(KeptCut { refusals, stopped_drawing, cut })
    }

    fn cut(&self) -> PathBuf {
        self.folder.join("cut.json")
    }

    fn claim(&self) -> Result<()> {
        if self.lock.get().is_none() {
            let path = self.folder.join("lock");
            let file = private_files::open(&path)?;
            file.try_lock().map_err(Into::into).cannot("lock", path)?;
            _ = self.lock.set(file);
        }
        Ok(())
    }
}

fn touch(path: &Path) -> std::io::Result<()> {
    File::options().write(true).open(path)?.set_modified(SystemTime::now())
}
