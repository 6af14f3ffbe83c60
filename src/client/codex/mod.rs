//! Codex: where its sessions are, how to have it write one, and what its settings need.

mod app_server;

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use super::install::Kit;
use super::resume::Opening;
use super::sessions::files;
use super::{Client, VERDICTS_PROMPT};
use crate::error::IoContext;
use crate::message::shell_word;
use crate::{Error, Result};
use app_server::AppServer;

/// The context that Codex 0.177 reports for its default model, though the model's API takes more.
pub const WINDOW: u64 = 258_400;
/// A turn's token count follows its last reply, so this much of the file's end holds it.
const TAIL_BYTES: u64 = 256 << 10;

/// A skill, the lookup tools, and a hook for the notice at the threshold.
pub fn kit(command: &str) -> Kit {
    let word =
        if cfg!(windows) { format!("\"{command}\"") } else { shell_word(Path::new(command)) };
    let skill =
        include_str!("SKILL.md").replace("{verdicts}", VERDICTS_PROMPT).replace("{command}", &word);
    let (command, hook) =
        (toml_edit::value(command), toml_edit::value(format!("{word} hook codex-stop")));
    let config = format!(
        r#"# Added by `snap install codex`.
[mcp_servers.snap]
command = {command}
args = ["mcp"]
env_vars = ["XDG_CONFIG_HOME"]

[[hooks.Stop]]
[[hooks.Stop.hooks]]
type = "command"
command = {hook}
"#
    );
    Kit { files: vec![("SKILL.md", skill)], config: Some(config) }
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
