//! pi: where its sessions are, how to write one, and the extension that it loads.

mod launch;
mod tools;
mod writer;

use std::path::{Path, PathBuf};
use std::{env, fs};

use rayon::prelude::*;
use serde_json::{Value, json};
use uuid::Uuid;

use super::headless::{Dialogue, Stage};
use super::interface::{
    CodingClient, Created, Kit, Opening, ProjectFile, content_blocks, option_words, script,
};
use super::places::{home_in, json_file, once_each, project_folders, session_files_in, user_home};
use super::restrictions::{Reach, Restrictions};
use super::saved::{SavedSession, header, write_records};
use crate::error::Result;
use crate::message::Message;
use crate::model::Host;
use crate::settings::Settings;
use crate::transcript::Format;
use tools::EnabledTools;

pub struct PiAgent;

impl CodingClient for PiAgent {
    fn name(&self) -> &'static str {
        "pi"
    }

    fn writes(&self, format: Format) -> bool {
        format == Format::Pi
    }

    fn home(&self) -> Result<PathBuf> {
        let named = env::var_os("PI_CODING_AGENT_DIR").and_then(|name| expanded(name.into()));
        home_in(named.and_then(|path| std::path::absolute(path).ok()), ".pi/agent")
    }

    fn is_made_for(&self, _: &str) -> bool {
        true
    }

    fn default_model(&self) -> Option<&'static str> {
        None
    }

    fn configured_model(&self, _: &Settings) -> Option<String> {
        Some(user_settings()?["defaultModel"].as_str()?.to_owned())
    }

    fn host(&self) -> Host {
        Host::Pi
    }

    fn session_variable(&self) -> &'static str {
        "PI_SESSION_FILE"
    }

    fn exports_file(&self) -> bool {
        true
    }

    fn session_folders(&self) -> Result<Vec<(PathBuf, usize)>> {
        let cwd = env::current_dir().unwrap_or_default();
        let folders = shared_folders(&project_folders(&cwd).collect::<Vec<_>>())?;
        Ok(folders.into_iter().map(|folder| (folder, 1)).collect())
    }

    fn project_files(&self, folders: &[&Path]) -> Result<Vec<ProjectFile>> {
        let placed = |path: PathBuf| {
            Some(ProjectFile { project: header(&path)?["cwd"].as_str()?.into(), path })
        };
        let shared = shared_folders(folders)?
            .into_par_iter()
            .flat_map(|folder| session_files_in(&folder, 0));
        let mut found: Vec<_> = shared.filter_map(placed).collect();
        for &folder in folders {
            let files = session_files_in(&project_folder(folder)?, 0).into_iter();
            found.extend(files.map(|path| ProjectFile { project: folder.into(), path }));
        }
        Ok(found)
    }

    fn restrictions_of(&self, saved: &SavedSession) -> Option<Box<dyn Restrictions>> {
        Some(Box::new(EnabledTools::of(saved)?))
    }

    fn restrictions_within(&self, _: Reach) -> Box<dyn Restrictions> {
        Box::new(EnabledTools::for_reading())
    }

    fn create_session(&self, opening: &Opening) -> Result<Created> {
        let Opening { title, cwd, model, .. } = *opening;
        let (id, time, mut records) = first_records(&opening.message, cwd);
        records.push(json!({"type": "session_info", "id": "00000002", "parentId": "00000001", "timestamp": time, "name": title}));
        let provider = model.and_then(provider_of);
        if let Some(provider) = &provider {
            records.push(json!({"type": "model_change", "id": "00000003", "parentId": "00000002", "timestamp": time, "provider": provider, "modelId": model}));
        }
        let folder = chosen_folder(cwd).map_or_else(|| project_folder(cwd), Ok)?;
        let path = folder.join(format!("{}_{id}.jsonl", time.replace([':', '.'], "-")));
        write_records(&path, &records, &opening.message)?;
        let tools = opening.restrictions().map(EnabledTools::arguments);
        let options =
            [("--session", Some(&*id)), ("--model", model), ("--provider", provider.as_deref())];
        let mut arguments = options.map(|(name, value)| option_words(name, value)).concat();
        arguments.extend(tools.iter().flatten().cloned());
        Ok(Created { id, path, arguments, restrictions: tools.map(|words| words.join(" ")) })
    }

    fn kit(&self, command: &str) -> Kit {
        Kit {
            folder: "extensions/snap",
            files: vec![("index.ts", script(include_str!("extension.ts"), command))],
            next_step: "Start pi again. Its compactions are now bundles; /snap makes one at once.",
            ..Kit::default()
        }
    }

    fn start_writer(&self, stage: &Stage) -> Result<Box<dyn Dialogue>> {
        let session = stage.folder.join("session.jsonl");
        write_records(&session, &first_records(&stage.message, stage.folder).2, &stage.message)?;
        let mut command = self.command();
        command.args(option_words("--model", stage.model));
        command.args(option_words("--provider", stage.model.and_then(provider_of).as_deref()));
        command.arg("--session-dir").arg(stage.folder).arg("--session").arg(session);
        writer::start(command, stage)
    }
}

/// The id, time and first records of a session that opens with `message`.
fn first_records(message: &Message, cwd: &Path) -> (String, String, Vec<Value>) {
    let (id, now) = (Uuid::new_v4().to_string(), jiff::Timestamp::now());
    let time = format!("{now:.3}");
    let content = content_blocks(
        message,
        |text| json!({"type": "text", "text": text}),
        |_| json!({"type": "image", "mimeType": "image/png", "data": null}),
    );
    let message = json!({"role": "user", "content": content, "timestamp": now.as_millisecond()});
    let records = vec![
        json!({"type": "session", "version": 3, "id": id, "timestamp": time, "cwd": cwd.to_string_lossy()}),
        json!({"type": "message", "id": "00000001", "parentId": null, "timestamp": time, "message": message}),
    ];
    (id, time, records)
}

/// The provider that pi last reached this model through, or is set to. Given only a model that two
/// of the user's providers have, pi refuses to start.
fn provider_of(model: &str) -> Option<String> {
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
    PiAgent.newest_files().ok()?.into_iter().take(RECENT_SESSIONS).find_map(in_session).or_else(
        || {
            let settings = user_settings()?;
            (settings["defaultModel"] == model)
                .then_some(settings["defaultProvider"].as_str()?.to_owned())
        },
    )
}

/// Holds a folder for each project.
fn sessions() -> Result<PathBuf> {
    Ok(PiAgent.home()?.join("sessions"))
}

/// The folder that the user has chosen for sessions started in `cwd`. Projects may share it.
fn chosen_folder(cwd: &Path) -> Option<PathBuf> {
    let named = env::var("PI_CODING_AGENT_SESSION_DIR").ok().filter(|name| !name.is_empty());
    let named = named.or_else(|| {
        let layers = [json_file(&cwd.join(".pi/settings.json")), user_settings()];
        layers.iter().flatten().find_map(|layer| Some(layer["sessionDir"].as_str()?.to_owned()))
    });
    Some(cwd.join(expanded(named.filter(|name| !name.is_empty())?.into())?))
}

fn user_settings() -> Option<Value> {
    json_file(&PiAgent.home().ok()?.join("settings.json"))
}

/// The folders that may hold several projects' sessions.
fn shared_folders(projects: &[&Path]) -> Result<Vec<PathBuf>> {
    let chosen = projects.iter().copied().filter_map(chosen_folder);
    Ok(once_each(chosen.chain([sessions()?]).collect()))
}

/// pi itself takes a leading `~` for the home folder.
fn expanded(path: PathBuf) -> Option<PathBuf> {
    path.strip_prefix("~").map_or(Some(path.clone()), |rest| Some(user_home().ok()?.join(rest)))
}

/// Where the project at `cwd` has its sessions, unless the user has chosen a folder.
fn project_folder(cwd: &Path) -> Result<PathBuf> {
    let cwd = cwd.to_string_lossy();
    let name = cwd.strip_prefix(['/', '\\']).unwrap_or(&cwd).replace(['/', '\\', ':'], "-");
    Ok(sessions()?.join(format!("--{name}--")))
}
