//! Claude Code's settings.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::client::places::{folder_from, home_in, json_file};
use crate::error::Result;

pub fn home() -> Result<PathBuf> {
    home_in(folder_from("CLAUDE_CONFIG_DIR"), ".claude")
}

pub fn of_user() -> Option<Value> {
    json_file(&home().ok()?.join("settings.json"))
}

/// A value from the settings for the project at `cwd`, by its JSON pointer.
pub fn setting(cwd: &Path, pointer: &str) -> Option<Value> {
    let project = ["settings.local.json", "settings.json"]
        .map(|name| json_file(&cwd.join(".claude").join(name)));
    let mut layers = project.into_iter().chain([of_user()]).flatten();
    layers.find_map(|settings| settings.pointer(pointer).cloned())
}

/// The cloud that the client is set to use. Its model ids do not show that.
pub fn route(cwd: &Path) -> Option<&'static str> {
    const CLOUDS: [(&str, &str); 2] =
        [("bedrock", "CLAUDE_CODE_USE_BEDROCK"), ("vertex", "CLAUDE_CODE_USE_VERTEX")];
    let is_on = |variable: &str| {
        let set = setting(cwd, &format!("/env/{variable}")).map(|value| value.to_string());
        let value = set.or_else(|| env::var(variable).ok()).unwrap_or_default();
        is_true(&value)
    };
    CLOUDS.into_iter().find_map(|(route, variable)| is_on(variable).then_some(route))
}

/// Whether a variable with this value is switched on.
pub fn is_true(value: &str) -> bool {
    ["1", "true", "yes", "on"].contains(&value.trim_matches(['"', ' ']).to_lowercase().as_str())
}
