//! `subagents.json`, which lists a bundle's subagents. Each has a file like `source.jsonl`.
//!
//! A file is named by its content, so one that is there need not be written again, and the list can
//! name nothing but such a file.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::{names, plain};
use crate::error::{Error, Result};
use crate::stored::later_version;
use crate::turn::Losses;

/// The form of `subagents.json` that this release writes, and the newest that it opens.
const VERSION: u32 = 1;
const DIGEST_LENGTH: usize = 16;

/// What a bundle says of one subagent.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Subagent {
    /// The client's name for it.
    pub id: String,
    /// The first line of what it was asked.
    pub task: String,
    /// How many turns it has.
    pub turns: usize,
    /// The files that its calls changed.
    pub files_changed: Vec<String>,
    /// What was skipped or replaced in it.
    pub losses: Losses,
    /// Tells whether the client's transcript has changed since.
    pub(crate) stamp: String,
    /// Names its file.
    pub(crate) digest: String,
}

impl Subagent {
    pub(crate) fn file(&self) -> String {
        format!("subagent-{}.jsonl", self.digest)
    }
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct Roster {
    version: u32,
    pub redactions: u64,
    pub subagents: Vec<Subagent>,
}

impl Roster {
    pub fn new(redactions: u64, subagents: Vec<Subagent>) -> Self {
        Self { version: VERSION, redactions, subagents }
    }

    /// A bundle's list, which is empty if it has no such file.
    pub fn of(bundle: &Path) -> Result<Self> {
        let path = bundle.join(names::SUBAGENTS);
        if !path.exists() {
            return Ok(Self::default());
        }
        Self::refuse_later(bundle)?;
        let roster: Self = plain::json(&path)?;
        match roster.subagents.iter().find(|subagent| !is_digest(&subagent.digest)) {
            Some(it) => Err(plain::damaged(&path, format!("{:?} is not a digest", it.digest))),
            None => Ok(roster),
        }
    }

    /// The same, but a damaged list is empty too, so that a render mends it.
    pub fn salvaged(bundle: &Path) -> Result<Self> {
        Self::of(bundle).or_else(|_| Self::refuse_later(bundle).map(|()| Self::default()))
    }

    fn refuse_later(bundle: &Path) -> Result<()> {
        let path = bundle.join(names::SUBAGENTS);
        let later = plain::text(&path).ok().and_then(|text| later_version(&text, VERSION));
        later.map_or(Ok(()), |version| {
            Err(Error::Bundle(format!(
                "cannot use {}: it is version {version}, and this snap reads up to version {VERSION}; upgrade snap",
                path.display()
            )))
        })
    }

    /// Whether this is a subagent's file that is not listed. It may hold a secret that was found since.
    pub fn leaves_out(&self, name: &str) -> bool {
        let digest = name.strip_prefix("subagent-").and_then(|rest| rest.strip_suffix(".jsonl"));
        let is_listed = |digest| self.subagents.iter().any(|it| it.digest == digest);
        digest.is_some_and(|digest| is_digest(digest) && !is_listed(digest))
    }
}

pub(super) fn digest(lines: &[u8]) -> String {
    blake3::hash(lines).to_hex()[..DIGEST_LENGTH].to_owned()
}

fn is_digest(text: &str) -> bool {
    text.len() == DIGEST_LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
