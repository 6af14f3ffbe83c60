//! Subagents' turns in a bundle: `subagents.json` lists them, and each has a file like `source.jsonl`.
//!
//! A file is named by its content, so one that is there need not be written again, and an index can
//! name nothing but such a file.

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::folder::{damaged, parse, read_text};
use super::writer::Writer;
use super::{Folder, commit, names, source};
use crate::error::{Error, Result};
use crate::lookup::{Place, Thread};
use crate::stored::later_version;
use crate::turn::{Losses, Turn, TurnRange};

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
    fn file(&self) -> String {
        format!("subagent-{}.jsonl", self.digest)
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Index {
    version: u32,
    redactions: u64,
    subagents: Vec<Subagent>,
}

/// Subagents on their way into a bundle.
#[derive(Clone, Debug, Default)]
pub(crate) struct Subagents {
    /// How many secrets had been found, in the session and in them, when they were cleaned.
    pub redactions: u64,
    pub list: Vec<Held>,
}

/// A subagent, and where its turns are.
#[derive(Clone, Debug)]
pub(crate) struct Held {
    pub about: Subagent,
    content: Content,
}

#[derive(Clone, Debug)]
enum Content {
    New(Vec<u8>),
    InBundle(PathBuf),
}

impl Held {
    pub fn new(about: Subagent, turns: &[Turn]) -> Self {
        let mut lines = Vec::new();
        source::write(turns, &mut lines).expect("writing to memory cannot fail");
        let digest = blake3::hash(&lines).to_hex()[..DIGEST_LENGTH].to_owned();
        Self {
            about: Subagent { digest, turns: turns.len(), ..about },
            content: Content::New(lines),
        }
    }

    /// The turns of one that a bundle holds.
    pub fn stored_turns(&self) -> Option<Vec<Turn>> {
        let Content::InBundle(bundle) = &self.content else { return None };
        source::read(&read_text(&bundle.join(self.about.file())).ok()??, 0..self.about.turns).ok()
    }
}

impl Subagents {
    /// Those of a bundle whose files are there. A damaged index has none, so a render mends it.
    pub fn of(folder: &Folder) -> Result<Self> {
        let text = folder.index_text()?;
        let index =
            text.and_then(|text| parse_index(folder.path(), &text).ok()).unwrap_or_default();
        let there =
            index.subagents.into_iter().filter(|it| folder.path().join(it.file()).is_file());
        let held = |about| Held { about, content: Content::InBundle(folder.path().to_owned()) };
        Ok(Self { redactions: index.redactions, list: there.map(held).collect() })
    }
}

impl Folder {
    /// The subagents whose turns it holds. The first is `a1`.
    pub fn subagents(&self) -> Result<Vec<Subagent>> {
        let Some(text) = self.index_text()? else { return Ok(Vec::new()) };
        Ok(parse_index(self.path(), &text)?.subagents)
    }

    /// Some turns of the session or of a subagent.
    pub fn thread(&self, place: Place) -> Result<Thread> {
        let Some(number) = place.subagent else {
            let turns = self.turns_in(place.turns)?;
            return Ok(Thread { subagent: None, first: place.turns.first, turns });
        };
        let subagents = self.subagents()?;
        let subagent = (number as usize).checked_sub(1).and_then(|index| subagents.get(index));
        let subagent = subagent.ok_or_else(|| {
            Error::Input(format!("no subagent a{number}: the bundle holds {}", subagents.len()))
        })?;
        self.thread_of(number, subagent, place.turns)
    }

    /// All that can be looked up: the session's turns, then each subagent's.
    pub fn threads(&self) -> Result<Vec<Thread>> {
        let subagents = self.subagents()?;
        let read = |(index, subagent)| self.thread_of(index as u32 + 1, subagent, TurnRange::ALL);
        let others: Vec<_> = match subagents.len() {
            0 => Vec::new(),
            _ => subagents.par_iter().enumerate().map(read).collect(),
        };
        [self.thread(Place::ALL)].into_iter().chain(others).collect()
    }

    fn thread_of(&self, number: u32, subagent: &Subagent, range: TurnRange) -> Result<Thread> {
        let (indices, file) = (range.indices(subagent.turns)?, subagent.file());
        let turns = source::read(&self.text(&file)?, indices);
        let turns = turns.map_err(|why| damaged(self.path(), &file, why))?;
        Ok(Thread { subagent: Some(number), first: range.first, turns })
    }

    fn index_text(&self) -> Result<Option<String>> {
        let text = read_text(&self.path().join(names::SUBAGENTS))?;
        match text.as_deref().and_then(|text| later_version(text, VERSION)) {
            Some(version) => Err(damaged(
                self.path(),
                names::SUBAGENTS,
                format!(
                    "it is version {version}, and this snap reads up to version {VERSION}; upgrade snap"
                ),
            )),
            None => Ok(text),
        }
    }
}

impl Writer {
    pub fn put_subagents(&self, subagents: &Subagents) -> Result<()> {
        if subagents.list.is_empty() && !self.path.join(names::SUBAGENTS).exists() {
            return Ok(());
        }
        let mut files = foldhash::HashSet::default();
        for Held { about, content } in &subagents.list {
            let file = about.file();
            match content {
                _ if !files.insert(&about.digest) => {}
                Content::New(lines) => self.put(&file, lines)?,
                Content::InBundle(_) if self.path.join(&file).is_file() => {}
                Content::InBundle(bundle) => {
                    let gone =
                        || damaged(bundle, &file, "it was replaced just now; run this again");
                    self.put(&file, read_text(&bundle.join(&file))?.ok_or_else(gone)?.as_bytes())?;
                }
            }
        }
        let (redactions, list) = (subagents.redactions, subagents.list.iter());
        let subagents = list.map(|held| held.about.clone()).collect();
        self.put_json(names::SUBAGENTS, &Index { version: VERSION, redactions, subagents })
    }
}

/// The subagents' files that the index no longer names. One may hold a secret that was found since.
pub(super) fn surplus(folder: &Folder) -> Result<Vec<String>> {
    let text = folder.index_text().ok().flatten();
    let Some(index) = text.and_then(|text| parse_index(folder.path(), &text).ok()) else {
        return Ok(Vec::new());
    };
    let listed: foldhash::HashSet<_> = index.subagents.iter().map(|it| &*it.digest).collect();
    let mut files = commit::entries(folder.path())?;
    files.retain(|name| {
        let digest = name.strip_prefix("subagent-").and_then(|rest| rest.strip_suffix(".jsonl"));
        digest.is_some_and(|digest| is_digest(digest) && !listed.contains(digest))
    });
    Ok(files)
}

fn parse_index(bundle: &Path, text: &str) -> Result<Index> {
    let index: Index = parse(bundle, names::SUBAGENTS, text)?;
    match index.subagents.iter().find(|subagent| !is_digest(&subagent.digest)) {
        Some(other) => {
            Err(damaged(bundle, names::SUBAGENTS, format!("{:?} is not a digest", other.digest)))
        }
        None => Ok(index),
    }
}

fn is_digest(text: &str) -> bool {
    text.len() == DIGEST_LENGTH && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}
