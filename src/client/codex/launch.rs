//! Codex behind the proxy. Its provider keeps its id, under which the user's sessions are listed,
//! and only the address is overridden.

use std::path::Path;

use serde_json::{Value, json};

use super::CodexCli;
use crate::client::interface::CodingClient;
use crate::client::launch::{Detour, Launch, Launcher, Reached, SERVER_ARGUMENTS, Upstream};
use crate::client::places::folder_from;
use crate::error::{Error, Result};
use crate::files;

const BUILT_IN: &str = "openai";

impl Launcher for CodexCli {
    fn reach(&self, launch: &Launch) -> Result<Reached> {
        if launch.has(&["--oss", "--cloud"]) || !launch.values(&["--remote"]).is_empty() {
            return Ok(Reached::Directly("--oss, --cloud and --remote are not proxied".into()));
        }
        let layers = layers(launch)?;
        let find = |path: &[&str]| {
            let set = |layer| path.iter().try_fold(layer, |table: &Value, key| table.get(key));
            layers.iter().rev().find_map(|layer| set(layer)?.as_str())
        };
        let provider = find(&["model_provider"]).unwrap_or(BUILT_IN);
        let named = match provider {
            BUILT_IN => find(&["openai_base_url"]),
            _ => find(&["model_providers", provider, "base_url"]),
        };
        let url = match named.filter(|url| !url.is_empty()) {
            // An override cannot spell such a name.
            Some(url) if !provider.contains(['.', '=']) => url,
            // The proxy sends a ChatGPT login on to its own host.
            None if provider == BUILT_IN => "https://api.openai.com/v1",
            _ => return Ok(Reached::Directly(format!("the provider {provider} is not proxied"))),
        };
        Ok(Reached::Upstreams(vec![Upstream::new(provider, url)]))
    }

    fn window(&self, launch: &Launch) -> Option<u64> {
        let layers = layers(launch).ok()?;
        let set = |key| layers.iter().rev().find_map(|layer| layer[key].as_u64());
        ["model_context_window", "model_auto_compact_token_limit"].into_iter().filter_map(set).min()
    }

    fn point(&self, launch: &mut Launch, detours: &[Detour]) -> Result<()> {
        let mut overrides = Vec::new();
        for Detour { upstream, local } in detours {
            if upstream.name == BUILT_IN {
                overrides.push(format!("openai_base_url={}", json!(local)));
            } else {
                let provider = format!("model_providers.{}", upstream.name);
                overrides.push(format!("{provider}.base_url={}", json!(local)));
                overrides.push(format!("{provider}.supports_websockets=false"));
            }
        }
        if let Some(snap) = &launch.snap {
            let server = [
                ("command", json!(snap)),
                ("args", json!(SERVER_ARGUMENTS)),
                ("env_vars", json!(["XDG_CONFIG_HOME", "CODEX_HOME"])),
                ("default_tools_approval_mode", json!("approve")),
                // The first request waits for the tools.
                ("required", json!(true)),
                // They are listed in it, and called directly: a draft inside a script would not be found.
                ("omit_tools_from", json!(["deferred", "code_mode"])),
            ];
            overrides.extend(server.map(|(key, value)| format!("mcp_servers.snap.{key}={value}")));
        }
        launch.append(overrides.iter().flat_map(|it| ["-c", it]));
        // The shared server outlives the proxy, and has another environment.
        if !launch.has(&["--no-daemon"]) {
            launch.prepend(["--no-daemon"]);
        }
        Ok(())
    }
}

/// The settings that can name a provider, the weakest first. A project's cannot.
fn layers(launch: &Launch) -> Result<Vec<Value>> {
    let home = CodexCli.home()?;
    let system = match cfg!(windows) {
        true => {
            folder_from("ProgramData").unwrap_or(r"C:\ProgramData".into()).join(r"OpenAI\Codex")
        }
        false => "/etc/codex".into(),
    };
    let mut paths = vec![system.join("config.toml")];
    paths.extend((!launch.has(&["--ignore-user-config"])).then(|| home.join("config.toml")));
    let profile = launch.values(&["-p", "--profile"]).pop();
    paths.extend(profile.map(|name| home.join(format!("{name}.config.toml"))));
    let mut layers: Vec<_> = paths.iter().map(|path| table_in(path)).collect::<Result<_>>()?;
    for setting in launch.values(&["-c", "--config"]) {
        let Some((key, value)) = setting.split_once('=') else { continue };
        let value = toml::from_str::<Value>(&format!("it={value}")).map_or_else(
            |_| value.trim().trim_matches(['"', '\'']).into(),
            |mut it| it["it"].take(),
        );
        layers.push(key.trim().rsplit('.').fold(value, |value, key| json!({key: value})));
    }
    Ok(layers)
}

fn table_in(path: &Path) -> Result<Value> {
    toml::from_str(&files::read_if_present(path)?.unwrap_or_default())
        .map_err(|error| Error::Client(format!("{}: {}", path.display(), error.message())))
}
