//! Claude Code: where its sessions are, how to write one, and the plugin that it loads.

use std::path::{Path, PathBuf};

use serde_json::json;
use uuid::Uuid;

use super::install::Kit;
use super::resume::{Opening, write_records};
use super::sessions::files;
use super::{Client, script};
use crate::Result;

/// What the client writes into a plugin's folder for editors.
pub const GENERATED: [&str; 2] = [".claude-plugin/types", "tsconfig.json"];
const REPLY: &str = "Record loaded. My next reply will open with the goal and the next step.";
/// A longer folder name is cut here by the client, which then appends a hash of its own.
const FOLDER_NAME_LIMIT: usize = 200;

/// A plugin. In the `skills` folder it loads with no entry in any settings file.
pub fn kit(command: &str) -> Kit {
    let description = "Continue in a fresh session that keeps the whole history";
    let manifest =
        json!({"name": "snap", "version": env!("CARGO_PKG_VERSION"), "description": description});
    let servers = json!({"mcpServers": {"snap": {"command": command, "args": ["mcp"]}}});
    let files = vec![
        (".claude-plugin/plugin.json", format!("{manifest:#}\n")),
        (".mcp.json", format!("{servers:#}\n")),
        ("hooks/hooks.json", format!("{:#}\n", json!({"modules": ["./register.ts"]}))),
        ("hooks/register.ts", script(include_str!("register.ts"), command)),
    ];
    Kit { files, config: None }
}

/// Writes a session that holds `opening`, and returns its id and file.
pub fn create_session(opening: &Opening) -> Result<(String, PathBuf)> {
    let [id, request, reply] = [(); 3].map(|()| Uuid::new_v4().to_string());
    let time = format!("{:.3}", jiff::Timestamp::now());
    let record = |role: &str, uuid: &str, parent: Option<&str>, content| {
        json!({
            "parentUuid": parent, "isSidechain": false, "type": role, "uuid": uuid, "sessionId": id,
            "timestamp": time, "cwd": opening.cwd.to_string_lossy(), "message": {"role": role, "content": content},
        })
    };
    let content = opening.content(
        |text| json!({"type": "text", "text": text}),
        |data| json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}}),
    );
    let mut records = [
        record("user", &request, None, content),
        // Without a reply the client makes one up. With a `usage`, it would compact at once.
        record("assistant", &reply, Some(&request), json!([{"type": "text", "text": REPLY}])),
        json!({"type": "custom-title", "customTitle": opening.title, "sessionId": id}),
    ];
    if let Some(model) = opening.model {
        // The client resumes a session on the model of its last reply.
        records[1]["message"]["model"] = model.into();
    }
    let path = project_folder(opening.cwd)?.join(format!("{id}.jsonl"));
    write_records(&path, &records)?;
    Ok((id, path))
}

pub fn projects() -> Result<PathBuf> {
    Ok(Client::Claude.home()?.join("projects"))
}

/// The main sessions of the project at `cwd`.
pub fn project_files(cwd: &Path) -> Result<Vec<PathBuf>> {
    let mut found = files(&project_folder(cwd)?, 0);
    found.retain(|path| {
        !path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("agent-"))
    });
    Ok(found)
}

fn project_folder(cwd: &Path) -> Result<PathBuf> {
    Ok(projects()?.join(folder_name(cwd)))
}

fn folder_name(cwd: &Path) -> String {
    let units: Vec<u16> = cwd.to_string_lossy().encode_utf16().collect();
    let spell =
        |&unit| u8::try_from(unit).ok().filter(u8::is_ascii_alphanumeric).map_or('-', char::from);
    let name: String = units.iter().take(FOLDER_NAME_LIMIT).map(spell).collect();
    if units.len() <= FOLDER_NAME_LIMIT {
        return name;
    }
    let hash =
        units.iter().fold(0i32, |hash, &unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    let places = std::iter::successors(Some(hash.unsigned_abs()), |rest| {
        Some(rest / 36).filter(|&rest| rest > 0)
    });
    let digits: Vec<char> = places.filter_map(|rest| char::from_digit(rest % 36, 36)).collect();
    format!("{name}-{}", digits.iter().rev().collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folder_names_have_a_dash_for_each_utf16_unit() {
        assert_eq!(folder_name(Path::new("/a/my_proj.v1 x")), "-a-my-proj-v1-x");
        assert_eq!(folder_name(Path::new("/é/🙂")), "-----");
    }

    #[test]
    fn a_long_name_is_cut_and_gets_a_hash() {
        let cwd = format!("/tmp/long/{}", "b".repeat(220));
        assert_eq!(folder_name(Path::new(&cwd)), format!("-tmp-long-{}-aqwn84", "b".repeat(190)));
    }
}
