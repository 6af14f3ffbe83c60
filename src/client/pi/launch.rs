//! pi behind the proxy. No variable sets its addresses, so an extension does, for one run.

use serde_json::{Map, Value};

use super::PiAgent;
use crate::client::interface::{CodingClient, script};
use crate::client::launch::{Detour, Launch, Launcher, Reached, Upstream};
use crate::client::places::json_file;
use crate::error::Result;

const BUILT_IN: [[&str; 2]; 5] = [
    ["anthropic", "https://api.anthropic.com"],
    ["openai", "https://api.openai.com/v1"],
    ["openai-codex", "https://chatgpt.com/backend-api"],
    ["google", "https://generativelanguage.googleapis.com/v1beta"],
    ["openrouter", "https://openrouter.ai/api/v1"],
];
/// These are commands only as the first argument, and call no model.
const COMMANDS: [&str; 8] =
    ["install", "remove", "uninstall", "update", "list", "config", "auth", "mcp"];

impl Launcher for PiAgent {
    /// The extension moves a provider only if pi has the same address for it, so none can be wrong here.
    fn reach(&self, launch: &Launch) -> Result<Reached> {
        if launch.opens_with(&COMMANDS) {
            return Ok(Reached::Directly("this command calls no model".into()));
        }
        let models = json_file(&PiAgent.home()?.join("models.json")).unwrap_or_default();
        let mut upstreams: Vec<_> = (models["providers"].as_object().into_iter().flatten())
            .filter_map(|(name, it)| Some(Upstream::new(name, it["baseUrl"].as_str()?)))
            .collect();
        for [name, url] in BUILT_IN {
            if upstreams.iter().all(|upstream| upstream.name != name) {
                upstreams.push(Upstream::new(name, url));
            }
        }
        Ok(Reached::Upstreams(upstreams))
    }

    fn point(&self, launch: &mut Launch, detours: &[Detour]) -> Result<()> {
        let entry = |it: &Detour| {
            (it.upstream.name.clone(), serde_json::json!({"from": it.upstream.url, "to": it.local}))
        };
        launch.set(
            "SNAP_PI_DETOURS",
            Value::from(Map::from_iter(detours.iter().map(entry))).to_string(),
        );
        let source = script(include_str!("launch.ts"), launch.snap.as_deref().unwrap_or_default());
        launch
            .prepend(["--extension".into(), launch.file("snap-run.ts", &source)?.into_os_string()]);
        Ok(())
    }
}
