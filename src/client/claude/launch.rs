//! Claude Code behind the proxy. The `env` of its settings outranks its environment, so the address
//! goes in `--settings`, which outranks all but an administrator's.

use std::path::{MAIN_SEPARATOR, Path};

use serde_json::{Value, json};

use super::{ClaudeCode, settings};
use crate::client::launch::{
    Detour, Launch, Launcher, Reached, SERVER_ARGUMENTS, TOOLS, Upstream, joined, variable,
};
use crate::client::places::{folder_from, json_file, project_folders, user_home};
use crate::error::{Error, Result};

const BASE_URL: &str = "ANTHROPIC_BASE_URL";
const CLOUDS: [&str; 3] = ["BEDROCK", "VERTEX", "FOUNDRY"];
/// The first two are off behind any base URL. The last labels side requests, which are left alone.
const RESTORED: [[&str; 2]; 3] = [
    ["ENABLE_TOOL_SEARCH", "true"],
    ["CLAUDE_CODE_ENABLE_FINE_GRAINED_TOOL_STREAMING", "1"],
    ["CLAUDE_CODE_GATEWAY_HINT_HEADERS", "1"],
];
/// The client compacts this far below its window, and takes none that is smaller than that.
const RESERVE_TOKENS: u64 = 33_000;
const LEAST_WINDOW: u64 = 100_000;

/// Where settings come from, and what they hold.
type Layer = (&'static str, Value);

impl Launcher for ClaudeCode {
    fn reach(&self, launch: &Launch) -> Result<Reached> {
        let directly = |why: &str| Ok(Reached::Directly(why.into()));
        if launch.has(&["--bg", "--background"]) {
            return directly("a background session would outlive the proxy");
        }
        if launch.has(&["--remote-control", "--rc"]) {
            return directly("Remote Control does not work behind a proxy");
        }
        let layers = layers(launch)?;
        let is_on = |cloud| is_on(&layers, &format!("CLAUDE_CODE_USE_{cloud}"));
        if CLOUDS.into_iter().any(is_on) {
            return directly("Bedrock, Vertex and Foundry are not proxied");
        }
        let url = match find(&layers, BASE_URL).filter(|(_, url)| !url.is_empty()) {
            Some(("local" | "project", _)) if !is_trusted(launch) => {
                return directly("this project names a gateway, and has not been trusted yet");
            }
            Some((_, url)) => url,
            None => "https://api.anthropic.com".into(),
        };
        Ok(Reached::Upstreams(vec![Upstream::new(BASE_URL, &url)]))
    }

    fn window(&self, launch: &Launch) -> Option<u64> {
        let layers = layers(launch).ok()?;
        let set = find(&layers, "CLAUDE_CODE_AUTO_COMPACT_WINDOW").and_then(|it| it.1.parse().ok());
        let short = is_on(&layers, "CLAUDE_CODE_DISABLE_1M_CONTEXT").then_some(200_000);
        let window: u64 = set.into_iter().chain(short).min()?;
        Some(window.max(LEAST_WINDOW) - RESERVE_TOKENS)
    }

    fn point(&self, launch: &mut Launch, detours: &[Detour]) -> Result<()> {
        // Only the last `--settings` counts, so the user's are carried in ours.
        let mut settings = given_settings(launch)?;
        launch.take(&["--settings"]);
        for detour in detours {
            settings["env"][BASE_URL] = detour.local.as_str().into();
            launch.set(BASE_URL, &detour.local);
        }
        for [name, value] in RESTORED.into_iter().filter(|[name, _]| variable(name).is_none()) {
            launch.set(name, value);
        }
        if let Some(snap) = &launch.snap {
            let server = json!({"command": snap, "args": SERVER_ARGUMENTS, "alwaysLoad": true});
            let servers = json!({"mcpServers": {"snap": server}}).to_string();
            launch.prepend([joined("--mcp-config", &launch.file("mcp.json", &servers)?)]);
            let allowed = &mut settings["permissions"]["allow"];
            let theirs = allowed.as_array().into_iter().flatten().cloned();
            *allowed = theirs.chain(TOOLS.map(|it| format!("mcp__snap__{it}").into())).collect();
        }
        let file = launch.file("settings.json", &settings.to_string())?;
        launch.prepend([joined("--settings", &file)]);
        Ok(())
    }
}

/// The settings in force, the strongest first.
fn layers(launch: &Launch) -> Result<Vec<Layer>> {
    let sources = launch.values(&["--setting-sources"]).pop();
    let is_read =
        |source| sources.as_ref().is_none_or(|it| it.split(',').any(|s| s.trim() == source));
    let user = settings::home()?.join("settings.json");
    let files = [
        ("local", launch.cwd.join(".claude/settings.local.json")),
        ("project", launch.cwd.join(".claude/settings.json")),
    ];
    let files = files.into_iter().filter(|(_, path)| *path != user).chain([("user", user.clone())]);
    let saved = files.filter_map(|(source, path)| Some((source, json_file(&path)?)));
    let given = ("flag", given_settings(launch)?);
    Ok([given].into_iter().chain(saved.filter(|&(source, _)| is_read(source))).collect())
}

/// What `--settings` holds or names.
fn given_settings(launch: &Launch) -> Result<Value> {
    let Some(given) = launch.values(&["--settings"]).pop() else { return Ok(json!({})) };
    let settings = serde_json::from_str(&given).ok().or_else(|| json_file(&launch.cwd.join(given)));
    let is_table = |value: &Value| value.is_object() || value.is_null();
    settings
        .filter(|it| it.is_object() && is_table(&it["env"]) && is_table(&it["permissions"]))
        .ok_or_else(|| {
            Error::Options(
                "--settings must hold Claude Code's settings as JSON, or name a file that does"
                    .into(),
            )
        })
}

/// Until then the client does not take an address from a project, which could have the key sent anywhere.
fn is_trusted(launch: &Launch) -> bool {
    let folder = folder_from("CLAUDE_CONFIG_DIR").or_else(|| user_home().ok());
    let state = folder.and_then(|it| json_file(&it.join(".claude.json"))).unwrap_or_default();
    // On Windows too it goes by forward slashes.
    let key = |folder: &Path| folder.to_string_lossy().replace(MAIN_SEPARATOR, "/");
    project_folders(&launch.cwd)
        .any(|it| state["projects"][key(it)]["hasTrustDialogAccepted"] == true)
}

/// A variable as the client sees it, and the source that sets it.
fn find(layers: &[Layer], name: &str) -> Option<(&'static str, String)> {
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    let set = layers.iter().find_map(|(source, it)| Some((*source, text(it["env"].get(name)?))));
    set.or_else(|| Some(("environment", variable(name)?)))
}

fn is_on(layers: &[Layer], name: &str) -> bool {
    find(layers, name).is_some_and(|(_, value)| settings::is_true(&value))
}
