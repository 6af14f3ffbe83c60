//! A session in, what its folder holds now out. This is the only part that touches the machine.

use std::path::PathBuf;

use jiff::Timestamp;

use crate::git::{Git, modified};
use crate::transcript::Transcript;

/// The list that `snap campaign` keeps at a project's root.
pub const CAMPAIGN_FILE: &str = "snap-campaign.json";

/// The state of the folder that a session worked in.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    folder: PathBuf,
    pub(super) git: Option<Git>,
    pub(super) has_campaign: bool,
}

impl Project {
    /// Looks at the session's folder, if it exists on this machine.
    pub fn inspect(transcript: &Transcript) -> Option<Self> {
        let folder = PathBuf::from(transcript.session.cwd.as_ref()?);
        if !folder.is_absolute() || !folder.is_dir() {
            return None;
        }
        let root = folder.ancestors().find(|folder| folder.join(".git").exists());
        let started = transcript.session.started.as_ref().and_then(|time| time.parse().ok());
        let git = root.and_then(|root| Git::ask(&folder, root, started));
        let has_campaign =
            root.into_iter().chain([&*folder]).any(|at| at.join(CAMPAIGN_FILE).is_file());
        Some(Self { folder, git, has_campaign })
    }

    /// When a file was last written; `None` if it is not there.
    pub(super) fn modified(&self, path: &str) -> Option<Timestamp> {
        modified(&self.folder.join(path))
    }
}
