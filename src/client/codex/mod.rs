//! Codex: where its sessions are, how to have it write one, and what its settings need.

mod app_server;
mod policy;

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::install::Kit;
use super::restrictions::Restrictions;
use super::resume::Opening;
use super::sessions::files;
use super::{Client, VERDICTS_PROMPT};
use crate::error::{Error, IoContext, Result};
use crate::message::shell_word;
use app_server::AppServer;
pub use policy::Policy;

/// The context that Codex 0.177 reports for its default model, though the model's API takes more.
pub const WINDOW: u64 = 258_400;
/// A turn's token count follows its last reply, so this much of the file's end holds it.
const TAIL_BYTES: u64 = 256 << 10;

/// A skill, the lookup tools, and hooks for the notice at the threshold and around a compaction.
pub fn kit(command: &str) -> Kit {
    let word = invocation(command);
    let skill =
        include_str!("SKILL.md").replace("{verdicts}", VERDICTS_PROMPT).replace("{command}", &word);
    let [stop, before, after] = ["stop", "pre-compact", "compacted"]
        .map(|event| toml_edit::value(format!("{word} hook codex-{event}")));
    let command = toml_edit::value(command);
    let config = format!(
        r#"# Added by `snap install codex`.
[mcp_servers.snap]
command = {command}
args = ["mcp"]
env_vars = ["XDG_CONFIG_HOME", "CODEX_HOME"]

[[hooks.Stop]]
[[hooks.Stop.hooks]]
type = "command"
command = {stop}

[[hooks.PreCompact]]
[[hooks.PreCompact.hooks]]
type = "command"
command = {before}

[[hooks.SessionStart]]
matcher = "compact"
[[hooks.SessionStart.hooks]]
type = "command"
command = {after}
additionalContextLimit = 0
"#
    );
    Kit { files: vec![("SKILL.md", skill)], config: Some(config) }
}

/// How the shell that Codex uses is told to run `program`.
pub fn invocation(program: &str) -> String {
    if cfg!(windows) { in_powershell(program) } else { shell_word(Path::new(program)) }
}

/// A quoted path is only a string there, unless `&` calls it. One that needs no quotes also runs in `cmd`.
fn in_powershell(program: &str) -> String {
    if program.chars().all(|c| c.is_ascii_alphanumeric() || r"\/:._-".contains(c)) {
        return program.to_owned();
    }
    // Typographic quotes end a string too.
    let escaped = |c: char| std::iter::repeat_n(c, 1 + usize::from("'‘’‚‛".contains(c)));
    format!("& '{}'", program.chars().flat_map(escaped).collect::<String>())
}

/// Has Codex write a session that holds `opening`, and returns its id and file. A file written by
/// anyone else is missing from its session picker.
pub fn create_session(opening: &Opening) -> Result<(String, PathBuf)> {
    // The thread inherits the server's folder. Naming it in the call could make Codex mark it as trusted.
    let mut server = AppServer::start(opening.cwd)?;
    let started = server.call("thread/start", json!({"model": opening.model}))?;
    let (Some(id), Some(path)) =
        (started["thread"]["id"].as_str(), started["thread"]["path"].as_str())
    else {
        return Err(Error::Client(
            "codex app-server did not name the session that it started".into(),
        ));
    };
    if let Some(Restrictions::Codex(policy)) = opening.restrictions {
        let mut changes = policy.changes(&started);
        if !changes.is_empty() {
            changes.insert("threadId".into(), id.into());
            server.call("thread/settings/update", changes.into()).map_err(|error| {
                Error::Client(format!(
                    "the session's restrictions cannot be kept ({error}); \
                     --drop-restrictions carries on with Codex's own settings"
                ))
            })?;
        }
    }
    let content = opening.content(
        |text| json!({"type": "input_text", "text": text}),
        // At any other detail the client resamples a frame that is over 1568 px.
        |data| json!({"type": "input_image", "image_url": format!("data:image/png;base64,{data}"), "detail": "original"}),
    );
    let message = json!({"type": "message", "role": "user", "content": content});
    server.call("thread/inject_items", json!({"threadId": id, "items": [message]}))?;
    server.call("thread/name/set", json!({"threadId": id, "name": opening.title}))?;
    Ok((id.to_owned(), path.into()))
}

/// The tokens in a session's context after its last turn, and the size of its window.
pub fn context_use(rollout: &Path) -> Result<Option<(u64, u64)>> {
    let mut tail = Vec::new();
    let mut read = || {
        let mut file = File::open(rollout)?;
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
        file.read_to_end(&mut tail)
    };
    read().cannot("read", rollout)?;
    Ok(tail.rsplit(|&byte| byte == b'\n').find_map(|line| {
        memchr::memmem::find(line, b"\"token_count\"")?;
        let record: Value = serde_json::from_slice(line).ok()?;
        let info = &record["payload"]["info"];
        let window = info["model_context_window"].as_u64().unwrap_or(WINDOW);
        Some((info["last_token_usage"]["input_tokens"].as_u64()?, window))
    }))
}

/// The name that a session was last given. Codex keeps it apart from the session's file.
pub fn title(id: &str) -> Option<String> {
    let index =
        std::fs::read_to_string(Client::Codex.home().ok()?.join("session_index.jsonl")).ok()?;
    let entry: Value = serde_json::from_str(index.lines().rfind(|line| line.contains(id))?).ok()?;
    Some(entry["thread_name"].as_str()?.to_owned())
}

/// Holds a folder for each year, month and day.
pub fn sessions() -> Result<PathBuf> {
    Ok(Client::Codex.home()?.join("sessions"))
}

/// Every session file, archived ones included.
pub fn rollouts() -> Result<Vec<PathBuf>> {
    let archive = Client::Codex.home()?.join("archived_sessions");
    Ok([files(&sessions()?, 3), files(&archive, 3)].concat())
}

/// The file that each thread goes on in. A rewind starts `rollout-TIME-<id>_<other>.jsonl`, and
/// leaves the earlier ones for the history that they hold.
pub fn current(rollouts: Vec<PathBuf>) -> Vec<PathBuf> {
    const ID_START: usize = "rollout-2027-01-02T09-00-00-".len();
    let mut named: Vec<_> = (rollouts.into_iter())
        .filter_map(|path| {
            let name = path.file_name()?.to_string_lossy().into_owned();
            let stem = name.trim_end_matches(".zst").trim_end_matches(".jsonl");
            let ids = stem.get(ID_START..).filter(|ids| !ids.is_empty()).unwrap_or(stem);
            let (id, other) = ids.split_once('_').unwrap_or((ids, ""));
            let order = (!other.is_empty(), stem.to_owned(), !name.ends_with(".zst"));
            Some((order, id.to_owned(), path))
        })
        .collect();
    named.sort();
    let last: BTreeMap<_, _> = named.into_iter().map(|(_, id, path)| (id, path)).collect();
    last.into_values().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn powershell_calls_a_path_that_needs_quotes_and_expands_nothing_in_it() {
        assert_eq!(in_powershell(r"C:\bin\snap.exe"), r"C:\bin\snap.exe");
        assert_eq!(
            in_powershell(r"C:\Users\O'Neil’s $x\snap.exe"),
            r"& 'C:\Users\O''Neil’’s $x\snap.exe'"
        );
    }
}
