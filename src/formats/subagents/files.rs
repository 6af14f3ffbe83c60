//! Where each client keeps the files of a session's subagents.

use std::fs::{self, File};
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};

use jiff::{SignedDuration, Timestamp};
use ruzstd::decoding::StreamingDecoder;

use super::delegates;
use crate::transcript::json::Json;
use crate::transcript::{Format, MAX_BYTES, Transcript};

/// How far down a folder of subagents or of rollouts its files lie.
const DEPTH: usize = 3;
/// Claude Code's own helpers, whose files only repeat the session.
const HELPERS: [&str; 2] = ["agent-acompact-", "agent-aprompt_suggestion-"];

pub(super) fn of(path: &Path, session: &Transcript) -> Vec<PathBuf> {
    let beside = path.with_file_name(".");
    // An id is content, and must not lead into another folder.
    let is_plain = |id: &&str| {
        !id.is_empty() && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'-')
    };
    let id = session.session.id.as_deref().filter(is_plain);
    let mut files = match (session.format, id) {
        (Format::ClaudeCode, _) => claude(path, id, session),
        (Format::Codex, Some(id)) if delegates(session) => codex(path, id, session),
        (Format::Qwen, Some(id)) => under(&beside.join("../subagents").join(id), 0),
        // Only a transcript in a folder of its own name has that folder to itself.
        (Format::Cursor, _) if is_in_own_folder(path) => under(&beside.join("subagents"), 0),
        _ => Vec::new(),
    };
    files.sort();
    files
}

/// Recent releases keep subagents in a folder of the session's; older ones, next to every session.
fn claude(path: &Path, id: Option<&str>, session: &Transcript) -> Vec<PathBuf> {
    let agents_in = |folder: PathBuf, depth| {
        let mut files = under(&folder, depth);
        files.retain(|file| {
            name(file).starts_with("agent-") && !HELPERS.iter().any(|it| name(file).starts_with(it))
        });
        files
    };
    let mut files = agents_in(path.with_extension("").join("subagents"), DEPTH);
    let Some(id) = id else { return files };
    if files.is_empty() {
        files = agents_in(path.with_file_name(id).join("subagents"), DEPTH);
    }
    if delegates(session) {
        let shared = ["subagents", "."].map(|folder| agents_in(path.with_file_name(folder), 0));
        let is_own = |file: &PathBuf| first_record(file, |it| it.get("sessionId").word() == id);
        files.extend(shared.into_iter().flatten().filter(|file| is_own(file) == Some(true)));
    }
    files
}

/// A child's rollout lies with all the others, under the day that it started, and names its parent.
fn codex(path: &Path, id: &str, session: &Transcript) -> Vec<PathBuf> {
    let path = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let stores = ["sessions", "archived_sessions"];
    let mut folders = path.ancestors().skip(1).take(DEPTH + 1);
    let rollouts = match folders.find(|folder| stores.iter().any(|name| folder.ends_with(name))) {
        Some(store) => stores.map(|name| under(&store.with_file_name(name), DEPTH)).concat(),
        None => under(&path.with_file_name("."), 0),
    };
    // Files are named in local time, which is less than a day off.
    let day = |time: &Option<String>, hours| {
        let time: Timestamp = time.as_deref()?.parse().ok()?;
        Some(time.checked_add(SignedDuration::from_hours(hours)).ok()?.to_string())
    };
    let (from, to) = (day(&session.session.started, -48), day(&session.session.updated, 48));
    let is_in_time = |file: &PathBuf| {
        let time = name(file).strip_prefix("rollout-").filter(|rest| rest.starts_with("20"));
        time.is_none_or(|time| {
            from.as_deref().is_none_or(|from| from <= time)
                && to.as_deref().is_none_or(|to| time <= to)
        })
    };
    let with_ids = |file: PathBuf| {
        let ids = first_record(&file, |record| {
            let header = record.get("payload").object();
            let spawn = header.get("source").get("subagent").get("thread_spawn");
            [header.word("id"), spawn.get("parent_thread_id").word()].map(str::to_owned)
        });
        ids.filter(|[child, _]| child != id).map(|ids| (file, ids))
    };
    let mut others: Vec<_> = rollouts.into_iter().filter(is_in_time).filter_map(with_ids).collect();
    let (mut files, mut parents) = (Vec::new(), vec![id.to_owned()]);
    while let Some(parent) = parents.pop().filter(|id| !id.is_empty()) {
        for (file, [child, _]) in others.extract_if(.., |(_, ids)| ids[1] == parent) {
            files.push(file);
            parents.push(child);
        }
    }
    files
}

fn is_in_own_folder(path: &Path) -> bool {
    let path = std::path::absolute(path).unwrap_or_default();
    path.parent().and_then(Path::file_name) == path.file_stem()
}

fn name(file: &Path) -> &str {
    file.file_name().and_then(|name| name.to_str()).unwrap_or_default()
}

/// The files of records in a folder, and in those up to `depth` below it.
fn under(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let (path, Ok(kind)) = (entry.path(), entry.file_type()) else { continue };
        if kind.is_dir() && depth > 0 {
            files.extend(under(&path, depth - 1));
        } else if name(&path).trim_end_matches(".zst").ends_with(".jsonl")
            && (kind.is_file() || path.is_file())
        {
            files.push(path);
        }
    }
    files
}

fn first_record<T>(path: &Path, look: impl FnOnce(Json) -> T) -> Option<T> {
    let file = BufReader::new(File::open(path).ok()?);
    let file: Box<dyn Read> = match name(path).ends_with(".zst") {
        true => Box::new(StreamingDecoder::new(file).ok()?),
        false => Box::new(file),
    };
    let mut line = String::new();
    BufReader::new(file.take(MAX_BYTES)).read_line(&mut line).ok()?;
    Json::parse(&line).ok().map(look)
}
