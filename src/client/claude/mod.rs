//! Claude Code: where its sessions are, how to write one, and the plugin that it loads.

mod launch;
mod mode;
mod settings;
mod writer;

use std::env;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use unicode_normalization::UnicodeNormalization;
use uuid::Uuid;

use super::headless::{Dialogue, Stage};
use super::interface::{
    CodingClient, Created, Kit, Opening, ProjectFile, content_blocks, option_words, script,
};
use super::places::{folder_from, session_files_in};
use super::restrictions::{Reach, Restrictions};
use super::saved::{SavedSession, write_records};
use crate::error::Result;
use crate::model::Host;
use crate::settings::Settings;
use crate::transcript::Format;
use mode::PermissionMode;

const REPLY: &str = "Record loaded. My next reply will open with the goal and the next step.";
/// A longer folder name is cut here by the client, which then appends a hash of its own.
const FOLDER_NAME_LIMIT: usize = 200;

pub struct ClaudeCode;

impl CodingClient for ClaudeCode {
    fn name(&self) -> &'static str {
        "claude"
    }

    fn writes(&self, format: Format) -> bool {
        matches!(format, Format::ClaudeCode | Format::ClaudeStream)
    }

    fn home(&self) -> Result<PathBuf> {
        settings::home()
    }

    fn is_made_for(&self, model: &str) -> bool {
        model.contains("claude")
    }

    fn default_model(&self) -> Option<&'static str> {
        Some("claude-opus-5-6")
    }

    fn configured_model(&self, settings: &Settings) -> Option<String> {
        let id = settings::of_user()?["model"].as_str()?.to_owned();
        settings.model(Some(&id)).known.then_some(id)
    }

    fn host(&self) -> Host {
        Host::ClaudeCode
    }

    fn route(&self, project: &Path) -> Option<&'static str> {
        settings::route(project)
    }

    fn session_variable(&self) -> &'static str {
        "CLAUDE_CODE_SESSION_ID"
    }

    fn session_folders(&self) -> Result<Vec<(PathBuf, usize)>> {
        Ok(vec![(projects()?, 1)])
    }

    fn project_files(&self, folders: &[&Path]) -> Result<Vec<ProjectFile>> {
        let (projects, mut found) = (projects()?, Vec::new());
        let is_main = |path: &PathBuf| {
            !path.file_name().is_some_and(|name| name.to_string_lossy().starts_with("agent-"))
        };
        for &folder in folders {
            let names = [folder_name(folder)].into_iter().chain(named_folder());
            let files = names.flat_map(|name| session_files_in(&projects.join(name), 0));
            found.extend(
                files.filter(is_main).map(|path| ProjectFile { project: folder.into(), path }),
            );
        }
        Ok(found)
    }

    fn restrictions_of(&self, saved: &SavedSession) -> Option<Box<dyn Restrictions>> {
        Some(Box::new(PermissionMode::of(saved)?))
    }

    fn restrictions_within(&self, reach: Reach) -> Box<dyn Restrictions> {
        Box::new(PermissionMode::within(reach))
    }

    fn create_session(&self, opening: &Opening) -> Result<Created> {
        let [id, request, reply] = [(); 3].map(|()| Uuid::new_v4().to_string());
        let time = format!("{:.3}", jiff::Timestamp::now());
        let record = |role: &str, uuid: &str, parent: Option<&str>, content: Value| {
            json!({
                "parentUuid": parent, "isSidechain": false, "type": role, "uuid": uuid, "sessionId": id,
                "timestamp": time, "cwd": opening.cwd.to_string_lossy(),
                "message": {"role": role, "content": content},
            })
        };
        let content = content_blocks(
            &opening.message,
            |text| json!({"type": "text", "text": text}),
            |_| json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": null}}),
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
        let mode =
            opening.restrictions::<PermissionMode>().map(|mode| mode.granted(opening.cwd).name());
        if let Some(mode) = mode {
            // Also opened by its id alone, the session is in this mode.
            records
                .push(json!({"type": "permission-mode", "permissionMode": mode, "sessionId": id}));
        }
        let folder = named_folder().unwrap_or_else(|| folder_name(opening.cwd));
        let path = projects()?.join(folder).join(format!("{id}.jsonl"));
        write_records(&path, &records, &opening.message)?;
        let options =
            [("--resume", Some(&*id)), ("--model", opening.model), ("--permission-mode", mode)];
        let arguments = options.map(|(name, value)| option_words(name, value)).concat();
        let restrictions = mode.map(|mode| format!("--permission-mode {mode}"));
        Ok(Created { id, path, arguments, restrictions })
    }

    /// A plugin. In the `skills` folder it loads with no entry in any settings file.
    fn kit(&self, command: &str) -> Kit {
        let description = "Continue in a fresh session that keeps the whole history";
        let manifest = json!({"name": "snap", "version": env!("CARGO_PKG_VERSION"), "description": description});
        let servers = json!({"mcpServers": {"snap": {"command": command, "args": ["mcp"]}}});
        let files = vec![
            (".claude-plugin/plugin.json", format!("{manifest:#}\n")),
            (".mcp.json", format!("{servers:#}\n")),
            ("hooks/hooks.json", format!("{:#}\n", json!({"modules": ["./register.ts"]}))),
            ("hooks/register.ts", script(include_str!("register.ts"), command)),
        ];
        Kit {
            folder: "skills/snap",
            files,
            // For editors.
            generated: &[".claude-plugin/types", "tsconfig.json"],
            config: None,
            next_step: "Start Claude Code again, and type /snap when the context fills up.",
        }
    }

    /// A task that the user stops starts no turn, so only the file shows that it has ended.
    fn has_background_work(&self, file: &Path, listed: &[String]) -> Result<bool> {
        if listed.is_empty() {
            return Ok(false);
        }
        let saved = SavedSession::at(file, Format::ClaudeCode)?;
        let stops: Vec<_> = saved.records(["\"stoppedTaskId\""]).collect();
        Ok(listed.iter().any(|id| stops.iter().all(|stop| stop["stoppedTaskId"] != **id)))
    }

    /// Over 10,000 characters, it shows the model a preview in place of a hook's context.
    fn rescue_units(&self) -> usize {
        9_900
    }

    fn start_writer(&self, stage: &Stage) -> Result<Box<dyn Dialogue>> {
        writer::start(self.command(), stage)
    }
}

fn projects() -> Result<PathBuf> {
    Ok(settings::home()?.join("projects"))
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

/// The client composes accents, which macOS may keep apart.
fn folder_name(cwd: &Path) -> String {
    let units: Vec<u16> = cwd.to_string_lossy().nfc().collect::<String>().encode_utf16().collect();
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
        assert_eq!(folder_name(Path::new("/cafe\u{301}/x")), "-caf--x");
        assert_eq!(folder_name(Path::new(r"C:\Users\me")), "C--Users-me");
    }

    #[test]
    fn a_long_name_is_cut_and_gets_a_hash() {
        let cwd = format!("/tmp/long/{}", "b".repeat(220));
        assert_eq!(folder_name(Path::new(&cwd)), format!("-tmp-long-{}-aqwn84", "b".repeat(190)));
    }
}
