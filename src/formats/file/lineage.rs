//! A Codex rollout in, the bytes of its whole history out. A fork or a rewind starts a new file,
//! whose header says how much of which earlier file comes before it.

use std::fs;
use std::path::{Path, PathBuf};

use super::{in_file, load};
use crate::error::Result;
use crate::formats::bytes::parse;
use crate::transcript::json::{Json, Object};
use crate::transcript::{Format, MAX_BYTES, too_large};
use crate::turn::{LossKind, Losses, Role};

/// The folders of Codex's home that hold rollouts, at most a year, a month and a day down.
const STORES: [&str; 2] = ["sessions", "archived_sessions"];
const STORE_DEPTH: usize = 3;

/// Puts the earlier files' records between this one's header and its records. The headers stay in
/// front, newest first, so the reader sees whether the last of them still lacks its base.
pub(super) fn with_bases(path: &Path, bytes: Vec<u8>) -> Result<(Vec<u8>, Losses)> {
    let (mut files, mut losses, mut size) = (vec![bytes], Losses::default(), 0);
    let mut unused = None;
    while let Some(link) = files.last().and_then(|newer| RolloutLink::of(newer)) {
        let unused = unused.get_or_insert_with(|| rollouts_near(path));
        let Some(at) = unused.iter().position(|file| link.names(file)) else { break };
        let Ok(mut base) = load(&unused.remove(at)) else { break };
        let end = link.end_in(&base).unwrap_or_else(|| {
            losses.add_named(LossKind::MissingHistory, &format!("the end of {}", link.rollout));
            base.len()
        });
        // What follows the cut belongs to the other thread after a fork, and to none after a rewind.
        let after = base.split_off(end);
        if header(&base).word("id") == link.thread
            && let Ok(withdrawn) = parse(&after, Some(Format::Codex))
        {
            let prompts = withdrawn.turns.iter().filter(|turn| turn.role == Role::User);
            losses.add(LossKind::Rewound, prompts.count() as u64);
        }
        size += base.len() as u64;
        if size > MAX_BYTES {
            return Err(in_file(path, too_large()));
        }
        files.push(base);
    }
    if files.len() == 1 {
        return Ok((files.remove(0), losses));
    }
    let (headers, bodies): (Vec<_>, Vec<_>) = files.iter().map(|file| first_line(file)).unzip();
    let pieces = headers.into_iter().chain(bodies.into_iter().rev()).map(<[u8]>::trim_ascii_end);
    Ok((pieces.filter(|piece| !piece.is_empty()).collect::<Vec<_>>().join(&b'\n'), losses))
}

/// Whether a file carries on an earlier one.
pub(super) fn has_base(bytes: &[u8]) -> bool {
    RolloutLink::of(bytes).is_some()
}

/// A header's `history_base`.
struct RolloutLink {
    /// The thread that the header is for.
    thread: String,
    /// The id that ends the earlier file's name.
    rollout: String,
    end_offset: Option<usize>,
    end_ordinal: Option<i64>,
}

impl RolloutLink {
    fn of(bytes: &[u8]) -> Option<Self> {
        let header = header(bytes);
        let base = header.get("history_base").object();
        let rollout = Some(base.word("thread_id")).filter(|id| !id.is_empty())?;
        Some(Self {
            thread: header.word("id").to_owned(),
            rollout: rollout.to_owned(),
            end_offset: base.get("end_byte_offset").integer().and_then(|at| at.try_into().ok()),
            end_ordinal: base.get("end_ordinal_exclusive").integer(),
        })
    }

    fn names(&self, file: &Path) -> bool {
        let name = file.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        let stem = name.trim_end_matches(".zst").strip_suffix(".jsonl");
        stem.and_then(|stem| stem.strip_suffix(&self.rollout))
            .is_some_and(|rest| rest.ends_with(['-', '_']))
    }

    /// Where the inherited records end, unless the file ends first. In a copy that was redacted or
    /// given other line ends, the offset is off and the records' numbers still hold.
    fn end_in(&self, base: &[u8]) -> Option<usize> {
        let ends_line = |&end: &usize| base.get(..end).is_some_and(|kept| kept.ends_with(b"\n"));
        self.end_offset.filter(ends_line).or_else(|| {
            let (last, mut end) = (self.end_ordinal?.checked_sub(1)?, 0);
            base.split_inclusive(|&byte| byte == b'\n').find_map(|line| {
                end += line.len();
                (record(line).get("ordinal").integer()? >= last).then_some(end)
            })
        })
    }
}

fn first_line(bytes: &[u8]) -> (&[u8], &[u8]) {
    bytes.split_at(memchr::memchr(b'\n', bytes).map_or(bytes.len(), |at| at + 1))
}

fn record(line: &[u8]) -> Object<'_> {
    let json = str::from_utf8(line).ok().and_then(|line| Json::parse(line).ok());
    json.unwrap_or_default().object()
}

/// The payload of the first record, if that is a rollout's header.
fn header(bytes: &[u8]) -> Object<'_> {
    // The first line of another format can be the whole file, which is not worth parsing twice.
    let line = first_line(bytes).0;
    match memchr::memmem::find(line, b"\"session_meta\"") {
        Some(_) => record(line).get("payload").object(),
        None => Object::default(),
    }
}

/// The files of the Codex home that this one lies in, or else those beside it.
fn rollouts_near(path: &Path) -> Vec<PathBuf> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let mut files = Vec::new();
    let is_store = |folder: &&Path| STORES.iter().any(|name| folder.ends_with(name));
    let store = path.ancestors().skip(1).take(STORE_DEPTH + 1).find(is_store);
    match store {
        Some(store) => STORES
            .iter()
            .for_each(|name| add_files(&store.with_file_name(name), STORE_DEPTH, &mut files)),
        None => add_files(&path.with_file_name("."), 0, &mut files),
    }
    files.retain(|file| file.file_name() != path.file_name());
    files.sort();
    files
}

fn add_files(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) {
    for path in fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        if path.is_file() {
            files.push(path);
        } else if depth > 0 {
            add_files(&path, depth - 1, files);
        }
    }
}
