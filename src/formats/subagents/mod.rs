//! A session in, where its subagents' transcripts are out: in files near its own, or among its records.

mod files;
mod inline;

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::formats::{read, read_file};
use crate::transcript::{Format, Transcript};
use crate::turn::{Action, Role};

/// How much of each end of a file its stamp covers. Clients only add to these files.
const STAMP_BYTES: u64 = 4 << 10;

/// A subagent's transcript that has not been read yet.
pub(crate) struct SubagentLog {
    /// The client's name for the subagent.
    pub id: String,
    /// The same as long as reading and cleaning it gives the same turns.
    pub stamp: String,
    place: Whereabouts,
}

enum Whereabouts {
    File(PathBuf),
    Inline(String, Format),
}

impl SubagentLog {
    pub fn read(&self) -> Result<Transcript> {
        match &self.place {
            Whereabouts::File(path) => read_file(path, None),
            Whereabouts::Inline(records, format) => read(records.as_bytes(), Some(*format)),
        }
    }

    pub fn is_file(&self) -> bool {
        matches!(self.place, Whereabouts::File(_))
    }
}

/// The subagents of the session that was read from this file.
pub(crate) fn near(path: &Path, session: &Transcript) -> Vec<SubagentLog> {
    // A pipe cannot be read again, and has nothing beside it.
    if !path.is_file() {
        return Vec::new();
    }
    let in_file = |path: PathBuf| {
        let name = path.file_name()?.to_str()?.trim_end_matches(".zst");
        let (id, ends) = (plain(name.trim_end_matches(".jsonl")), ends(&path).ok()?);
        (!ends.is_empty()).then(|| SubagentLog {
            id,
            stamp: stamp(&ends),
            place: Whereabouts::File(path),
        })
    };
    let mut found: Vec<_> = files::of(path, session).into_iter().filter_map(in_file).collect();
    if inline::may_have(session) {
        found.extend(among(&fs::read(path).unwrap_or_default(), session));
    }
    let mut ids = foldhash::HashSet::default();
    found.retain(|subagent| ids.insert(subagent.id.clone()));
    found
}

/// The subagents whose records lie among those that the session was read from.
pub(crate) fn among(bytes: &[u8], session: &Transcript) -> Vec<SubagentLog> {
    let found = |(id, records): (String, String)| SubagentLog {
        id: plain(&id),
        stamp: stamp(records.as_bytes()),
        place: Whereabouts::Inline(records, session.format),
    };
    inline::of(bytes, session).into_iter().map(found).collect()
}

/// Whether a call started a subagent, which is what makes a wider search worth its time.
fn delegates(session: &Transcript) -> bool {
    let mut calls = session.turns.iter().filter(|turn| turn.role == Role::Call);
    // Codex can also start one from a script.
    let spawns = |text: &str| session.format == Format::Codex && text.contains("spawn_agent");
    calls.any(|call| {
        call.action() == Action::Delegate || spawns(call.tool_name()) || spawns(&call.text)
    })
}

/// A name is content too, so it is held to one plain word.
fn plain(name: &str) -> String {
    name.replace(|c: char| !c.is_alphanumeric() && !"-._".contains(c), "_")
}

/// A small file whole; of a larger one, its size and both ends.
fn ends(path: &Path) -> io::Result<Vec<u8>> {
    let (mut file, mut bytes) = (File::open(path)?, Vec::new());
    let size = file.metadata()?.len();
    if size > 2 * STAMP_BYTES {
        bytes.extend(size.to_le_bytes());
        file.by_ref().take(STAMP_BYTES).read_to_end(&mut bytes)?;
        file.seek(SeekFrom::Start(size - STAMP_BYTES))?;
    }
    file.take(2 * STAMP_BYTES).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn stamp(bytes: &[u8]) -> String {
    let mut hasher = blake3::Hasher::new();
    hasher.update(env!("CARGO_PKG_VERSION").as_bytes()).update(bytes);
    hasher.finalize().to_hex()[..16].to_owned()
}
