//! pi: where its sessions are, how to write one, and the extension that it loads.

mod tools;

use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::{Value, json};
use uuid::Uuid;

use super::install::Kit;
use super::resume::{Opening, write_records};
use super::{Client, json_file, script, user_home};
use crate::error::Result;
pub use tools::Tools;

pub fn kit(command: &str) -> Kit {
    Kit { files: vec![("index.ts", script(include_str!("extension.ts"), command))], config: None }
}

/// Writes a session that holds `opening`, and returns its id and file.
pub fn create_session(opening: &Opening) -> Result<(String, PathBuf)> {
    let (id, now) = (Uuid::new_v4().to_string(), jiff::Timestamp::now());
    let time = format!("{now:.3}");
    let content = opening.content(
        |text| json!({"type": "text", "text": text}),
        |data| json!({"type": "image", "mimeType": "image/png", "data": data}),
    );
    let message = json!({"role": "user", "content": content, "timestamp": now.as_millisecond()});
    let mut records = vec![
        json!({"type": "session", "version": 3, "id": id, "timestamp": time, "cwd": opening.cwd.to_string_lossy()}),
        json!({"type": "message", "id": "00000001", "parentId": null, "timestamp": time, "message": message}),
        json!({"type": "session_info", "id": "00000002", "parentId": "00000001", "timestamp": time, "name": opening.title}),
    ];
    if let Some((model, provider)) =
        opening.model.and_then(|model| Some((model, provider_of(model)?)))
    {
        records.push(json!({"type": "model_change", "id": "00000003", "parentId": "00000002", "timestamp": time, "provider": provider, "modelId": model}));
    }
    let folder = chosen_folder(opening.cwd).map_or_else(|| project_folder(opening.cwd), Ok)?;
    let path = folder.join(format!("{}_{id}.jsonl", time.replace([':', '.'], "-")));
    write_records(&path, &records)?;
    Ok((id, path))
}

/// The provider that pi last reached this model through, or is set to. Given only a model that two
/// of the user's providers have, pi refuses to start.
pub fn provider_of(model: &str) -> Option<String> {
    /// Only a recent session says anything about today's providers.
    const RECENT_SESSIONS: usize = 20;
    let in_reply = |line: &str| {
        let record: Value = serde_json::from_str(line).ok()?;
        (record["message"]["model"] == model)
            .then_some(record["message"]["provider"].as_str()?.to_owned())
    };
    let in_session = |path: PathBuf| {
        fs::read_to_string(path)
            .ok()?
            .lines()
            .rev()
            .filter(|line| line.contains(model))
            .find_map(in_reply)
    };
    Client::Pi.newest_files().ok()?.take(RECENT_SESSIONS).find_map(in_session).or_else(|| {
        let settings = Client::Pi.json_settings()?;
        (settings["defaultModel"] == model)
            .then_some(settings["defaultProvider"].as_str()?.to_owned())
    })
}

/// Holds a folder for each project.
pub fn sessions() -> Result<PathBuf> {
    Ok(Client::Pi.home()?.join("sessions"))
}

/// The folder that the user has chosen for sessions started in `cwd`. Projects may share it.
pub fn chosen_folder(cwd: &Path) -> Option<PathBuf> {
    let named = env::var("PI_CODING_AGENT_SESSION_DIR").ok().filter(|name| !name.is_empty());
    let named = named.or_else(|| {
        let layers = [json_file(&cwd.join(".pi/settings.json")), Client::Pi.json_settings()];
        layers.iter().flatten().find_map(|layer| Some(layer["sessionDir"].as_str()?.to_owned()))
    });
    Some(cwd.join(expanded(named.filter(|name| !name.is_empty())?.into())?))
}

/// The folder in one of pi's variables.
pub fn folder_from(variable: &str) -> Option<PathBuf> {
    std::path::absolute(expanded(env::var_os(variable)?.into())?).ok()
}

/// pi itself takes a leading `~` for the home folder.
fn expanded(path: PathBuf) -> Option<PathBuf> {
    path.strip_prefix("~").map_or(Some(path.clone()), |rest| Some(user_home().ok()?.join(rest)))
}

/// Where the project at `cwd` has its sessions, unless the user has chosen a folder.
pub fn project_folder(cwd: &Path) -> Result<PathBuf> {
    let cwd = cwd.to_string_lossy();
    let name = cwd.strip_prefix(['/', '\\']).unwrap_or(&cwd).replace(['/', '\\', ':'], "-");
    Ok(sessions()?.join(format!("--{name}--")))
}
