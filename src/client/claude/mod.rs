//! Claude Code: where its sessions are, how to write one, and the plugin that it loads.

mod mode;

use std::env;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use uuid::Uuid;

use super::install::Kit;
use super::restrictions::Restrictions;
use super::resume::{Opening, write_records};
use super::saved::Saved;
use super::sessions::files;
use super::{Client, folder_from, json_file, script};
use crate::error::Result;
use crate::model::plain_name;
pub use mode::Mode;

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
    let mut records = vec![
        record("user", &request, None, content),
        // Without a reply the client makes one up. With a `usage`, it would compact at once.
        record("assistant", &reply, Some(&request), json!([{"type": "text", "text": REPLY}])),
        json!({"type": "custom-title", "customTitle": opening.title, "sessionId": id}),
    ];
    if let Some(model) = opening.model {
        // The client resumes a session on the model of its last reply.
        records[1]["message"]["model"] = model.into();
    }
    if let Some(Restrictions::Claude(mode)) = opening.restrictions {
        // Also opened by its id alone, the session is in this mode.
        records.push(
            json!({"type": "permission-mode", "permissionMode": mode.name(), "sessionId": id}),
        );
    }
    let folder = named_folder().unwrap_or_else(|| folder_name(opening.cwd));
    let path = projects()?.join(folder).join(format!("{id}.jsonl"));
    write_records(&path, &records)?;
    Ok((id, path))
}

/// A value from the settings for the project at `cwd`, by its JSON pointer.
fn setting(cwd: &Path, pointer: &str) -> Option<Value> {
    let project = ["settings.local.json", "settings.json"]
        .map(|name| json_file(&cwd.join(".claude").join(name)));
    let mut layers = project.into_iter().chain([Client::Claude.json_settings()]).flatten();
    layers.find_map(|settings| settings.pointer(pointer).cloned())
}

/// The cloud that the client is set to use, or that gave the `saved` session's last reply. Its
/// model ids do not show either.
pub fn route(saved: &Saved, cwd: &Path) -> Option<&'static str> {
    const CLOUDS: [[&str; 3]; 2] = [
        ["bedrock", "CLAUDE_CODE_USE_BEDROCK", "msg_bdrk_"],
        ["vertex", "CLAUDE_CODE_USE_VERTEX", "msg_vrtx_"],
    ];
    let is_on = |variable: &str| {
        let set = setting(cwd, &format!("/env/{variable}")).map(|value| value.to_string());
        let value = set.or_else(|| env::var(variable).ok()).unwrap_or_default();
        ["1", "true", "yes", "on"].contains(&value.trim_matches(['"', ' ']).to_lowercase().as_str())
    };
    let cloud = CLOUDS.iter().find(|[_, variable, _]| is_on(variable)).or_else(|| {
        saved.records(CLOUDS.map(|[.., prefix]| prefix)).rev().find_map(|record| {
            let id = record["message"]["id"].as_str()?;
            CLOUDS.iter().find(|[.., prefix]| id.starts_with(prefix))
        })
    });
    cloud.map(|&[route, ..]| route)
}

/// The id under which the `saved` session ran `model`. Its replies leave a `[1m]` out.
pub fn id_as_run(saved: &Saved, model: &str) -> Option<String> {
    let named =
        |record: Value| Some(record["attachment"]["identity"]["modelId"].as_str()?.to_owned());
    let id = saved.records(["\"modelId\""]).rev().find_map(named)?;
    (plain_name(&id) == plain_name(model)).then_some(id)
}

pub fn projects() -> Result<PathBuf> {
    Ok(Client::Claude.home()?.join("projects"))
}

/// The main sessions of the project at `cwd`.
pub fn project_files(cwd: &Path) -> Result<Vec<PathBuf>> {
    let (projects, mut names) = (projects()?, vec![folder_name(cwd)]);
    names.extend(named_folder().filter(|name| *name != names[0]));
    let mut found: Vec<_> = names.iter().flat_map(|name| files(&projects.join(name), 0)).collect();
    found.retain(|path| {
        !path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("agent-"))
    });
    Ok(found)
}

/// The name that the user has given the project's folder, where the client takes it.
fn named_folder() -> Option<String> {
    let name =
        folder_from("CLAUDE_CONFIG_DIR").and(env::var("CLAUDE_CODE_PROJECT_DIR_NAME").ok())?;
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let is_device = matches!(
        name.to_ascii_lowercase().as_bytes(),
        b"con"
            | b"prn"
            | b"aux"
            | b"nul"
            | [b'c', b'o', b'm', b'0'..=b'9']
            | [b'l', b'p', b't', b'0'..=b'9']
    );
    (is_plain && !is_device && (1..=64).contains(&name.len())).then_some(name)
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
