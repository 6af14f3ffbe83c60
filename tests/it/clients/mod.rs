//! The commands that deal with clients, on files of our own. `tests/e2e` runs the real clients.

#[cfg(unix)]
mod doctor;
mod hooks;
mod ids;
mod install;
#[cfg(unix)]
mod kept;
mod mcp;
mod restrictions;
mod resume;
mod sessions;
#[cfg(unix)]
mod writer;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use crate::chat::Chat;
use crate::support::Sandbox;

/// The copy of the command that clients and sessions run.
#[cfg(unix)]
const COPY: &str = ".local/share/snapctx/bin/snap";

/// Puts a shell script in place of a program.
#[cfg(unix)]
fn put_program(sandbox: &Sandbox, name: &str, script: &str) {
    sandbox.program(name, &format!("#!/bin/sh\n{script}\n"));
}

/// A session of several frames, with one verdict.
fn debugging(id: &str) -> Chat {
    Chat::new(id)
        .user(format!("Fix the stall in {id}. Never restart the queue."))
        .shell("pool-stats", "pool 3/50 in use, lease 7f3a9c")
        .reply("- RULED OUT: connection pool. It is nearly empty. [\"pool 3/50 in use\"]")
        .work(80)
        .reply("Next I will read the worker.")
}

/// The sandbox's folder as a client would record it.
fn project(sandbox: &Sandbox) -> PathBuf {
    dunce::canonicalize(sandbox.path("")).unwrap()
}

/// Saves a session where Claude Code keeps this project's.
fn save_in_claude(sandbox: &Sandbox, id: &str, chat: &Chat) -> PathBuf {
    let folder =
        project(sandbox).to_str().unwrap().replace(|c: char| !c.is_ascii_alphanumeric(), "-");
    sandbox.write(&format!(".claude/projects/{folder}/{id}.jsonl"), chat.jsonl())
}

/// A rollout as Codex leaves it after a rest.
fn compressed(text: &str) -> Vec<u8> {
    ruzstd::encoding::compress_to_vec(text.as_bytes(), ruzstd::encoding::CompressionLevel::Fastest)
}

fn last_written(path: &Path, hours_ago: u64) {
    let mut options = File::options();
    // The right to write attributes, and the flag without which a folder does not open.
    #[cfg(windows)]
    {
        use std::os::windows::fs::OpenOptionsExt;
        options.access_mode(0x100).custom_flags(0x0200_0000);
    }
    options
        .read(true)
        .open(path)
        .unwrap()
        .set_modified(SystemTime::now() - Duration::from_hours(hours_ago))
        .unwrap();
}

fn text(value: &serde_json::Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}
