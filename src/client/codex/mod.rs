//! Codex: where its sessions are, and how to have it write one.

mod app_server;
mod hooks;
mod launch;
mod policy;
mod terminals;
mod writer;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rayon::prelude::*;
use serde_json::{Value, json};

use super::headless::{Dialogue, Stage};
use super::interface::{
    CodingClient, Created, HookedSession, Kit, Opening, ProjectFile, option_words,
};
use super::places::{folder_from, home_in, session_files_in};
use super::process::{Patience, Process};
use super::restrictions::{Reach, Restrictions};
use super::saved::{SavedSession, header};
use crate::error::{Error, Result};
use crate::files;
use crate::model::Host;
use crate::settings::Settings;
use crate::transcript::Format;
use app_server::AppServer;
use policy::Policy;

/// Starting a thread also starts the user's MCP servers, which can be slow.
const PATIENCE: Patience =
    Patience { limit: Duration::from_secs(120), grace: Duration::from_secs(90), advice: "" };
/// Sessions are in a folder for each year, month and day.
const DEPTH: usize = 3;

pub struct CodexCli;

impl CodingClient for CodexCli {
    fn name(&self) -> &'static str {
        "codex"
    }

    fn writes(&self, format: Format) -> bool {
        format == Format::Codex
    }

    fn home(&self) -> Result<PathBuf> {
        home_in(folder_from("CODEX_HOME"), ".codex")
    }

    fn is_made_for(&self, model: &str) -> bool {
        model.contains("gpt")
    }

    fn default_model(&self) -> Option<&'static str> {
        Some("gpt-6.3-astra")
    }

    fn configured_model(&self, _: &Settings) -> Option<String> {
        let config = files::read_text(&self.home().ok()?.join("config.toml")).ok()?;
        Some(config.parse::<toml::Table>().ok()?.get("model")?.as_str()?.to_owned())
    }

    fn host(&self) -> Host {
        Host::Codex
    }

    fn session_variable(&self) -> &'static str {
        "CODEX_THREAD_ID"
    }

    fn session_folders(&self) -> Result<Vec<(PathBuf, usize)>> {
        let home = self.home()?;
        Ok(["sessions", "archived_sessions"].map(|name| (home.join(name), DEPTH)).into())
    }

    /// The file that each thread goes on in. A rewind starts `rollout-TIME-<id>_<other>.jsonl`, and
    /// leaves the earlier ones for the history that they hold.
    fn current_files(&self, rollouts: Vec<PathBuf>) -> Vec<PathBuf> {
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

    /// All projects are kept together, and a session's first record says which it belongs to.
    fn project_files(&self, _: &[&Path]) -> Result<Vec<ProjectFile>> {
        let files = self.current_files(session_files_in(&self.home()?.join("sessions"), DEPTH));
        let placed = |path: PathBuf| {
            let record = header(&path)?;
            let meta = record.get("payload").unwrap_or(&record);
            let project = meta["cwd"].as_str()?.into();
            meta["source"]["subagent"].is_null().then_some(ProjectFile { project, path })
        };
        Ok(files.into_par_iter().filter_map(placed).collect())
    }

    fn title(&self, id: &str) -> Option<String> {
        let index = std::fs::read_to_string(self.home().ok()?.join("session_index.jsonl")).ok()?;
        let entry: Value =
            serde_json::from_str(index.lines().rfind(|line| line.contains(id))?).ok()?;
        Some(entry["thread_name"].as_str()?.to_owned())
    }

    fn restrictions_of(&self, saved: &SavedSession) -> Option<Box<dyn Restrictions>> {
        Some(Box::new(Policy::of(saved)?))
    }

    fn restrictions_within(&self, reach: Reach) -> Box<dyn Restrictions> {
        Box::new(Policy::within(reach))
    }

    /// Codex itself writes it: a file written by anyone else is missing from its session picker.
    fn create_session(&self, opening: &Opening) -> Result<Created> {
        // The thread inherits the server's folder. Naming it in the call could make Codex mark it as trusted.
        let mut command = self.command();
        command.arg("app-server").current_dir(opening.cwd);
        let mut server = AppServer::new(Process::start(command, PATIENCE).map_err(|cause| {
            Error::Client(format!(
                "cannot start codex, which must be on PATH to write its session: {cause}"
            ))
        })?)?;
        let started = server.call("thread/start", json!({"model": opening.model}))?;
        let (Some(id), Some(path)) =
            (started["thread"]["id"].as_str(), started["thread"]["path"].as_str())
        else {
            return Err(Error::Client(
                "codex app-server did not name the session that it started".into(),
            ));
        };
        let policy = opening.restrictions::<Policy>();
        if let Some(policy) = policy {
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
        server.inject(&id.into(), &opening.message)?;
        server.call("thread/name/set", json!({"threadId": id, "name": opening.title}))?;
        // It saves the session as it leaves.
        drop(server);
        // The file has the restrictions, more exactly than options could say.
        let given = || Policy::of(&SavedSession::at(path.as_ref(), Format::Codex).ok()?);
        let restrictions = policy.map(|asked| given().as_ref().unwrap_or(asked).describe());
        let arguments =
            [option_words("resume", Some(id)), option_words("--model", opening.model)].concat();
        let path = dunce::simplified(path.as_ref()).into();
        Ok(Created { id: id.to_owned(), path, arguments, restrictions })
    }

    fn kit(&self, command: &str) -> Kit {
        hooks::kit(command)
    }

    fn has_background_work(&self, file: &Path, _: &[String]) -> Result<bool> {
        Ok(terminals::any_running(&SavedSession::at(file, Format::Codex)?))
    }

    /// It takes any length, but has just made room by compacting.
    fn rescue_units(&self) -> usize {
        30_000
    }

    fn own_hook(&self, event: &str, session: Result<&dyn HookedSession>) -> Result<Value> {
        hooks::answer(event, session)
    }

    fn start_writer(&self, stage: &Stage) -> Result<Box<dyn Dialogue>> {
        writer::start(|| self.command(), stage)
    }
}
