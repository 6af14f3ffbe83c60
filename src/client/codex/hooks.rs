//! What is installed in Codex, and the answers to its hooks.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::client::interface::{HookedSession, Kit, Occasion};
use crate::client::lasting_path;
use crate::client::rescue::FRAMES_GONE;
use crate::client::threshold::{Fill, marker};
use crate::error::{Error, IoContext, Result};
use crate::files;
use crate::handoff::INSTRUCTIONS;
use crate::message::shell_word;
use crate::model::Host;

/// A turn's token count follows its last reply, so this much of the file's end holds it.
const TAIL_BYTES: u64 = 256 << 10;
const GONE: &str = "its program has moved or does not run; run snap install codex again";
/// On Windows, Codex runs the model's commands in PowerShell.
const PRINT_ID: &str =
    if cfg!(windows) { "$env:CODEX_THREAD_ID" } else { "printenv CODEX_THREAD_ID" };

/// A skill, the lookup tools, and hooks for the notice at the threshold and around a compaction.
pub fn kit(command: &str) -> Kit {
    let word = shell_word(command.as_ref());
    let skill = include_str!("SKILL.md")
        .replace("{instructions}", INSTRUCTIONS)
        .replace("{print_id}", PRINT_ID)
        .replace("{command}", &word);
    let [stop, before, after] = ["stop", "pre-compact", "compacted"].map(|event| {
        let hook = format!("{word} hook codex-{event}");
        let gone = shell_word(failed(event, GONE).to_string().as_ref());
        // Windows has no way to say this that both PowerShell 5 and `cmd` take.
        toml_edit::value(if cfg!(windows) { hook } else { format!("{hook} || echo {gone}") })
    });
    let command = toml_edit::value(command);
    let config = format!(
        r#"# Added by `snap install codex`.
[mcp_servers.snap]
command = {command}
args = ["mcp"]
env_vars = ["XDG_CONFIG_HOME", "CODEX_HOME"]

[[hooks.Stop]]
[[hooks.Stop.hooks]]
type = "command"
command = {stop}

[[hooks.PreCompact]]
[[hooks.PreCompact.hooks]]
type = "command"
command = {before}

[[hooks.SessionStart]]
matcher = "compact"
[[hooks.SessionStart.hooks]]
type = "command"
command = {after}
additionalContextLimit = 0
"#
    );
    Kit {
        folder: "skills/snap",
        files: vec![("SKILL.md", skill)],
        generated: &[],
        config: Some(("config.toml", config)),
        next_step: "Start Codex again, and trust snap's hooks when it asks. Type $snap when the context fills up.",
    }
}

/// Codex does not show why a hook failed, and takes exit status 2 for "keep working", so a failure
/// is part of the answer.
pub fn answer(event: &str, session: Result<&dyn HookedSession>) -> Result<Value> {
    let answer = match event {
        "stop" => session.and_then(notice),
        "pre-compact" => session.and_then(put_aside),
        "compacted" => session.and_then(put_back),
        _ => return Err(Error::Options(format!("codex has no hook {event}"))),
    };
    Ok(answer.unwrap_or_else(|error| failed(event, &error.to_string())))
}

fn failed(event: &str, why: &str) -> Value {
    let mut answer = if event == "compacted" { after_compaction(FRAMES_GONE) } else { json!({}) };
    answer["systemMessage"] = format!("snap: {why}").into();
    answer
}

fn notice(session: &dyn HookedSession) -> Result<Value> {
    // A session that is not saved has no file, and cannot be carried on.
    let Some(rollout) = session.file() else { return Ok(json!({})) };
    let Some(fill) = context_use(rollout)? else { return Ok(json!({})) };
    let Some(Occasion { reason, must_wait }) = session.occasion(fill)? else {
        return Ok(json!({}));
    };
    let wait = match must_wait {
        true => {
            " A background terminal is running, which a fresh session would not have: let it end, or /stop it."
        }
        false => "",
    };
    let command = format!("{} resume {}", shell_word(lasting_path()?.as_ref()), session.id());
    let notice =
        format!("snap: {reason}{wait} Type $snap to draft the handoff, then run: {command}");
    Ok(json!({"systemMessage": notice}))
}

fn put_aside(session: &dyn HookedSession) -> Result<Value> {
    if let Some(rollout) = session.file() {
        files::put(&aside(rollout)?, &session.rescue()?)?;
    }
    Ok(json!({}))
}

fn put_back(session: &dyn HookedSession) -> Result<Value> {
    let Some(rollout) = session.file() else { return Ok(after_compaction(FRAMES_GONE)) };
    let aside = aside(rollout)?;
    let text = match files::read_if_present(&aside)? {
        Some(text) => fs::remove_file(&aside).map(|()| text).cannot("remove", &aside)?,
        // The earlier hook failed or is not trusted. The file still holds the history.
        None => session.rescue()?,
    };
    Ok(after_compaction(&text))
}

/// Each hook runs in a process of its own, so the handoff waits in a file. That goes by the
/// session's file, since subagents share their parent's id.
fn aside(rollout: &Path) -> Result<PathBuf> {
    marker("rescued", &rollout.to_string_lossy())
}

fn after_compaction(context: &str) -> Value {
    json!({"hookSpecificOutput": {"hookEventName": "SessionStart", "additionalContext": context}})
}

/// The tokens in a session's context after its last turn, and the size of its window.
fn context_use(rollout: &Path) -> Result<Option<Fill>> {
    let mut tail = Vec::new();
    let mut read = || {
        let mut file = File::open(rollout)?;
        file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(TAIL_BYTES)))?;
        file.read_to_end(&mut tail)
    };
    read().cannot("read", rollout)?;
    Ok(tail.rsplit(|&byte| byte == b'\n').find_map(|line| {
        memchr::memmem::find(line, b"\"token_count\"")?;
        let record: Value = serde_json::from_slice(line).ok()?;
        let info = &record["payload"]["info"];
        let window = info["model_context_window"].as_u64().unwrap_or(Host::CODEX_WINDOW);
        Some(Fill { tokens: info["last_token_usage"]["input_tokens"].as_u64()?, window })
    }))
}
