//! opencode behind the proxy, through the settings that one of its variables holds.

use std::process::Stdio;

use serde_json::{Value, json};

use crate::client::launch::{
    Detour, Launch, Launcher, Reached, SERVER_ARGUMENTS, TOOLS, Upstream, command_for, variable,
};
use crate::client::places::json_file;
use crate::error::{Error, IoContext, Result};

const CONTENT: &str = "OPENCODE_CONFIG_CONTENT";
/// A provider, the variable that its SDK reads, and the address otherwise.
const BUILT_IN: [(&str, Option<&str>, &str); 4] = [
    ("anthropic", Some("ANTHROPIC_BASE_URL"), "https://api.anthropic.com/v1"),
    ("openai", Some("OPENAI_BASE_URL"), "https://api.openai.com/v1"),
    ("google", None, "https://generativelanguage.googleapis.com/v1beta"),
    ("openrouter", None, "https://openrouter.ai/api/v1"),
];

pub struct OpencodeLauncher;

impl Launcher for OpencodeLauncher {
    /// Its settings come from many places, some remote, so it is asked for the result.
    fn reach(&self, launch: &Launch) -> Result<Reached> {
        if !launch.values(&["--attach"]).is_empty() || launch.has(&["attach"]) {
            return Ok(Reached::Directly(
                "the server that it attaches to makes the requests".into(),
            ));
        }
        // It may end before a pipe has taken all that it prints.
        let path = launch.scratch.join("opencode.json");
        let file = std::fs::File::create(&path).cannot("write", &path)?;
        let mut command = command_for(&launch.program);
        command.args(["debug", "config"]).stdin(Stdio::null()).stdout(file).stderr(Stdio::null());
        command.current_dir(project(launch)).status().cannot("start", &launch.program)?;
        let settings = json_file(&path);
        std::fs::remove_file(&path).cannot("remove", &path)?;
        let Some(settings) = settings else {
            return Ok(Reached::Directly(
                "`opencode debug config` did not give its settings".into(),
            ));
        };
        let providers = &settings["provider"];
        let mut upstreams: Vec<_> = (providers.as_object().into_iter().flatten())
            .filter_map(|(name, it)| {
                Some(Upstream::new(name, it["options"]["baseURL"].as_str().or(it["api"].as_str())?))
            })
            .collect();
        for (name, variable_name, url) in BUILT_IN {
            if upstreams.iter().all(|upstream| upstream.name != name) {
                let named = variable_name.and_then(variable);
                upstreams.push(Upstream::new(name, named.as_deref().unwrap_or(url)));
            }
        }
        // A provider's address would override the one that a model has of its own.
        upstreams.retain(|upstream| {
            let models = providers[&upstream.name]["models"].as_object().into_iter().flatten();
            models.into_iter().all(|(_, model)| model["provider"]["api"].is_null())
        });
        Ok(Reached::Upstreams(upstreams))
    }

    fn point(&self, launch: &mut Launch, detours: &[Detour]) -> Result<()> {
        let mut settings = serde_json::from_str(variable(CONTENT).as_deref().unwrap_or("{}"))
            .map_err(|error| Error::Options(format!("{CONTENT} must be plain JSON: {error}")))?;
        for Detour { upstream, local } in detours {
            put(&mut settings, &["provider", &upstream.name, "options", "baseURL"], json!(local));
        }
        if let Some(snap) = &launch.snap {
            let command: Vec<_> = [snap.as_str()].into_iter().chain(SERVER_ARGUMENTS).collect();
            put(&mut settings, &["mcp", "snap"], json!({"type": "local", "command": command}));
            for tool in TOOLS {
                put(&mut settings, &["permission", &format!("snap_{tool}")], json!("allow"));
            }
        }
        launch.set(CONTENT, settings.to_string());
        Ok(())
    }
}

/// The folder whose settings it will read.
fn project(launch: &Launch) -> std::path::PathBuf {
    let first =
        launch.arguments.first().filter(|word| *word != "run").map(|it| launch.cwd.join(it));
    let named = launch.values(&["--dir"]).pop().map(|folder| launch.cwd.join(folder));
    named.or(first).filter(|folder| folder.is_dir()).unwrap_or_else(|| launch.cwd.clone())
}

fn put(settings: &mut Value, path: &[&str], value: Value) {
    let place = path.iter().fold(settings, |table, key| {
        match table.take() {
            kept @ Value::Object(_) => *table = kept,
            // One word for all permissions is short for this.
            word @ Value::String(_) => *table = json!({"*": word}),
            _ => {}
        }
        &mut table[key]
    });
    *place = value;
}
