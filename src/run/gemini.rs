//! Gemini CLI behind the proxy. It takes an MCP server only from the user's or root's files, so its
//! lookups are snap's commands, which a policy lets it run.
//!
//! A private `GEMINI_CLI_HOME` is no way around that: the client replaces its files rather than
//! writing through links, so a setting or login made during the run would be lost with the folder.

use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::client::launch::{Detour, Launch, Launcher, Reached, TOOLS, Upstream, joined, variable};
use crate::client::places::{folder_from, user_home};
use crate::error::{Error, Result};
use crate::files;
use crate::message::shell_word;

/// The variable for each kind of login, a key's and a Google account's, and the address otherwise.
const ADDRESSES: [[&str; 2]; 2] = [
    ["GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com"],
    ["CODE_ASSIST_ENDPOINT", "https://cloudcode-pa.googleapis.com"],
];

/// These call no model, and refuse a session's options.
const COMMANDS: [&str; 9] =
    ["mcp", "extensions", "extension", "skills", "skill", "hooks", "hook", "gemma", "models"];

pub struct GeminiLauncher;

impl Launcher for GeminiLauncher {
    fn reach(&self, launch: &Launch) -> Result<Reached> {
        if launch.opens_with(&COMMANDS) {
            return Ok(Reached::Directly("this command calls no model".into()));
        }
        let sandbox = setting("/tools/sandbox")?.is_some_and(|it| it != false);
        let sandbox = variable("GEMINI_SANDBOX").map_or(sandbox, |it| it != "false" && it != "0");
        if sandbox || launch.has(&["-s", "--sandbox"]) {
            return Ok(Reached::Directly(
                "its sandbox may not reach this machine's loopback".into(),
            ));
        }
        // Which of these files it reads depends on what the user has trusted.
        let home = home()?;
        let folders = launch.cwd.ancestors().chain([&*home]);
        let paths = folders.flat_map(|folder| [".gemini/.env", ".env"].map(|it| folder.join(it)));
        let files: Vec<_> =
            paths.filter_map(|path| Some((files::read_text(&path).ok()?, path))).collect();
        let mut upstreams = Vec::new();
        for [name, url] in ADDRESSES {
            let is_set = |line: &str| line.contains(name) && !line.trim_start().starts_with('#');
            match (variable(name), files.iter().find(|(text, _)| text.lines().any(is_set))) {
                (None, Some((_, path))) => {
                    let why =
                        format!("{} sets {name}; export it to proxy that gateway", path.display());
                    return Ok(Reached::Directly(why));
                }
                (named, _) => upstreams.push(Upstream::new(name, named.as_deref().unwrap_or(url))),
            }
        }
        Ok(Reached::Upstreams(upstreams))
    }

    fn point(&self, launch: &mut Launch, detours: &[Detour]) -> Result<()> {
        detours.iter().for_each(|it| launch.set(&it.upstream.name, &it.local));
        // With a base URL and no chosen login it would not look for a key, and refuse to start.
        let is_chosen = setting("/security/auth/selectedType")?.is_some()
            || ["GOOGLE_GENAI_USE_GCA", "GOOGLE_GENAI_USE_VERTEXAI"].map(variable) != [None, None];
        if !is_chosen {
            launch.set("GEMINI_CLI_AUTH_OVERRIDE", "gemini-api-key");
        }
        let Some(snap) = &launch.snap else { return Ok(()) };
        let commands = ["show", "grep"].map(|it| format!("{} {it}", shell_word(Path::new(snap))));
        // The second holds where the user has added the server.
        let matches = [
            format!("toolName = \"run_shell_command\"\ncommandPrefix = {}", json!(commands)),
            format!("mcpName = \"snap\"\ntoolName = {}", json!(TOOLS)),
        ];
        let rules =
            matches.map(|it| format!("[[rule]]\n{it}\ndecision = \"allow\"\npriority = 1\n"));
        let mut policies = vec![launch.file("snap.toml", &rules.concat())?];
        // The option replaces the policies that it would load otherwise.
        if launch.values(&["--policy"]).is_empty() {
            let listed = setting("/policyPaths")?.and_then(|it| serde_json::from_value(it).ok());
            let listed = listed.filter(|paths: &Vec<PathBuf>| !paths.is_empty());
            policies.extend(listed.unwrap_or(vec![home()?.join(".gemini/policies")]));
        }
        launch.append(policies.iter().map(|path| joined("--policy", path)));
        Ok(())
    }
}

fn home() -> Result<PathBuf> {
    folder_from("GEMINI_CLI_HOME").map_or_else(user_home, Ok)
}

/// One of the user's own settings, by its JSON pointer.
fn setting(pointer: &str) -> Result<Option<Value>> {
    let path = home()?.join(".gemini/settings.json");
    let Some(text) = files::read_if_present(&path)? else { return Ok(None) };
    let settings: Value =
        serde_json::from_reader(json_comments::StripComments::new(text.as_bytes()))
            .map_err(|error| Error::Client(format!("{}: {error}", path.display())))?;
    Ok(settings.pointer(pointer).cloned())
}
