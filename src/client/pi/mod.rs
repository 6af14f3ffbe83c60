//! pi: where its sessions are, how to write one, and the extension that it loads.

use std::path::{Path, PathBuf};

use serde_json::json;
use uuid::Uuid;

use super::install::Kit;
use super::resume::{Opening, write_records};
use super::{Client, folder_from, script};
use crate::Result;

/// Names one folder for the sessions of all projects.
const SESSION_FOLDER: &str = "PI_CODING_AGENT_SESSION_DIR";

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
    let records = [
        json!({"type": "session", "version": 3, "id": id, "timestamp": time, "cwd": opening.cwd.to_string_lossy()}),
        json!({"type": "message", "id": "00000001", "parentId": null, "timestamp": time, "message": message}),
        json!({"type": "session_info", "id": "00000002", "parentId": "00000001", "timestamp": time, "name": opening.title}),
    ];
    let folder = folder_from(SESSION_FOLDER).map_or_else(|| project_folder(opening.cwd), Ok)?;
    let path = folder.join(format!("{}_{id}.jsonl", time.replace([':', '.'], "-")));
    write_records(&path, &records)?;
    Ok((id, path))
}

pub fn sessions() -> Result<PathBuf> {
    folder_from(SESSION_FOLDER).map_or_else(|| Ok(Client::Pi.home()?.join("sessions")), Ok)
}

/// Where the project at `cwd` has its sessions, unless all projects share a folder.
pub fn project_folder(cwd: &Path) -> Result<PathBuf> {
    let cwd = cwd.to_string_lossy();
    let name = cwd.strip_prefix(['/', '\\']).unwrap_or(&cwd).replace(['/', '\\', ':'], "-");
    Ok(sessions()?.join(format!("--{name}--")))
}
