//! A folder in a repository in, its branch and its recent changes out.
//!
//! Git never writes, and is given up on after a time limit.

use std::io::Read;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use jiff::Timestamp;

const GIT_TIME_LIMIT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Git {
    pub branch: String,
    pub head: String,
    /// Files in the folder that were committed or modified since the session began.
    pub changed: Vec<String>,
}

pub(crate) fn modified(path: &Path) -> Option<Timestamp> {
    path.symlink_metadata().and_then(|file| file.modified()).ok()?.try_into().ok()
}

impl Git {
    /// With no time for the session's start, no change can be placed after it.
    pub fn ask(folder: &Path, root: &Path, started: Option<Timestamp>) -> Option<Self> {
        let (status, log) = std::thread::scope(|scope| {
            let log = scope.spawn(|| {
                let since = format!("--since=@{} +0000", started?.as_second());
                git(
                    folder,
                    &["log", &since, "--no-show-signature", "--format=", "--name-only", "-z", "."],
                )
            });
            let status = [
                "status",
                "--porcelain=v2",
                "-z",
                "--branch",
                "--no-ahead-behind",
                "--no-renames",
                "-uall",
                ".",
            ];
            (git(folder, &status), log.join().ok().flatten())
        });
        let (status, log) = (status?, log.unwrap_or_default());
        let header = |name| status.split('\0').find_map(|entry| entry.strip_prefix(name));
        // A file that was dirty before the session is the user's own. A deleted one is as old as
        // the last change to the folder that held it.
        let is_recent = |path: &&str| {
            let written = root.join(path).ancestors().find_map(modified);
            written.zip(started).is_some_and(|(written, started)| written >= started)
        };
        let dirty = status.split('\0').filter_map(status_path).filter(is_recent);
        let inside = folder.strip_prefix(root).ok()?;
        let paths = dirty.chain(log.split('\0')).filter_map(|path| {
            Path::new(path.trim_start_matches('\n')).strip_prefix(inside).ok()?.to_str()
        });
        let mut changed: Vec<String> =
            paths.filter(|path| !path.is_empty()).map(str::to_owned).collect();
        changed.sort_unstable();
        changed.dedup();
        let head = header("# branch.oid ")?.chars().take(9).collect();
        Some(Self { branch: header("# branch.head ")?.to_owned(), head, changed })
    }
}

/// The path of one entry of `git status --porcelain=v2`: it is the last field, and may hold spaces.
fn status_path(entry: &str) -> Option<&str> {
    let fields_before = match entry.as_bytes().first()? {
        b'1' => 8,
        b'u' => 10,
        b'?' => 1,
        _ => return None,
    };
    entry.splitn(fields_before + 1, ' ').nth(fields_before)
}

/// What git prints, or `None` if it is missing, fails or takes too long.
fn git(folder: &Path, arguments: &[&str]) -> Option<String> {
    let mut child = Command::new("git")
        .args(["--no-optional-locks", "-c", "core.fsmonitor=false"])
        .args(arguments)
        .current_dir(folder)
        // Inside a git hook these would point at another repository.
        .env_remove("GIT_DIR")
        .env_remove("GIT_WORK_TREE")
        .env_remove("GIT_INDEX_FILE")
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .ok()?;
    let mut stdout = child.stdout.take()?;
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || {
        let mut bytes = Vec::new();
        sender.send(stdout.read_to_end(&mut bytes).map(|_| bytes))
    });
    let printed = receiver.recv_timeout(GIT_TIME_LIMIT);
    if printed.is_err() {
        child.kill().ok()?;
    }
    child.wait().ok().filter(|status| status.success())?;
    Some(String::from_utf8_lossy(&printed.ok()?.ok()?).into_owned())
}
