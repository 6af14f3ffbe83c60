//! A fresh session is allowed no more than the one that it carries on.

use std::fs;

use serde_json::{Value, json};

use super::*;

fn lines(records: impl IntoIterator<Item = Value>) -> String {
    records.into_iter().map(|record| format!("{record}\n")).collect()
}

fn mode(name: &str) -> Value {
    json!({"type": "permission-mode", "permissionMode": name})
}

fn claude(records: impl IntoIterator<Item = Value>) -> String {
    Chat::new("a").user("Plan the move.").reply("Here is a plan.").jsonl() + &lines(records)
}

fn codex(context: Value, later: Option<Value>) -> String {
    let message = json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Look."}]});
    let later = later.map(|settings| json!({"type": "event_msg", "payload": {"type": "thread_settings_applied", "thread_settings": settings}}));
    lines([
        json!({"type": "session_meta", "payload": {"id": "a"}}),
        json!({"type": "turn_context", "payload": context}),
        json!({"type": "response_item", "payload": message}),
    ]) + &lines(later)
}

fn sandboxed(kind: &str, approval: &str) -> Value {
    json!({"sandbox_policy": {"type": kind}, "approval_policy": approval})
}

fn profile(more: Value) -> Value {
    let root = json!({"path": {"type": "special", "value": {"kind": "root"}}, "access": "read"});
    let files = json!({"type": "restricted", "entries": [root, more]});
    json!({"cwd": "/shop", "permission_profile": {"type": "managed", "file_system": files, "network": "restricted"}})
}

/// The value of an option in the command that opens a fresh session.
fn option(fresh: &Value, name: &str) -> Option<String> {
    let mut words = fresh["command"].as_array().unwrap().iter().skip_while(|word| *word != name);
    words.nth(1).map(|value| text(value).to_owned())
}

fn mode_after(sandbox: &Sandbox, file: &str, more: &[&str]) -> Option<String> {
    let fresh = sandbox.json(&[&["resume", file, "--no-launch", "--to", "claude"], more].concat());
    let mode = option(&fresh, "--permission-mode");
    let saved = fs::read_to_string(text(&fresh["path"])).unwrap();
    let last: Value = serde_json::from_str(saved.lines().last().unwrap()).unwrap();
    assert_eq!(last["permissionMode"].as_str(), mode.as_deref());
    mode
}

#[test]
fn claude_code_opens_in_the_nearest_mode_that_is_no_wider() {
    let attached = |kind: &str| json!({"type": "attachment", "attachment": {"type": kind}});
    let subagent =
        json!({"type": "permission-mode", "isSidechain": true, "permissionMode": "auto"});
    let nested = json!({"type": "progress", "data": {"permissionMode": "auto"}});
    let full = sandboxed("danger-full-access", "never");
    let mut planning = full.clone();
    planning["collaboration_mode"] = json!({"mode": "plan"});
    let writable =
        |path: &str| profile(json!({"path": {"type": "path", "path": path}, "access": "write"}));
    for (session, expected) in [
        (claude([]), None),
        (claude([mode("auto"), mode("plan"), subagent, nested]), Some("plan")),
        (
            claude([mode("plan"), mode("acceptEdits"), attached("plan_mode_exit")]),
            Some("acceptEdits"),
        ),
        (claude([mode("auto"), attached("plan_mode")]), Some("plan")),
        (claude([mode("plan"), attached("plan_mode_exit")]), Some("default")),
        (claude([mode("dontAsk")]), Some("dontAsk")),
        (claude([mode("--dangerously-skip-permissions")]), Some("plan")),
        (claude([mode("bypassPermissions")]), None),
        (codex(sandboxed("read-only", "on-request"), None), Some("plan")),
        (codex(sandboxed("workspace-write", "untrusted"), None), Some("default")),
        (codex(sandboxed("workspace-write", "on-request"), None), Some("acceptEdits")),
        (codex(sandboxed("of-a-later-release", "never"), None), Some("plan")),
        (codex(planning, None), Some("plan")),
        (codex(full.clone(), Some(writable("/shop"))), Some("acceptEdits")),
        (codex(full.clone(), Some(writable("/shop/docs"))), Some("plan")),
        (codex(full, None), None),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.jsonl", &session);
        assert_eq!(mode_after(&sandbox, "a.jsonl", &[]).as_deref(), expected, "{session}");
    }
}

#[test]
fn a_transcript_grants_nothing_that_the_settings_withhold() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", claude([mode("auto")]));
    assert_eq!(mode_after(&sandbox, "a.jsonl", &[]).unwrap(), "auto");
    sandbox.write(".claude/settings.json", r#"{"permissions": {"defaultMode": "default"}}"#);
    assert_eq!(mode_after(&sandbox, "a.jsonl", &[]).unwrap(), "default");
}

#[test]
fn a_bundle_has_its_sessions_restrictions_or_else_the_narrowest() {
    let sandbox = Sandbox::new();
    let session = sandbox.write(".claude/projects/shop/a.jsonl", claude([mode("dontAsk")]));
    sandbox.stdout(&["render", "a", "-o", "a.snap"]);
    assert_eq!(mode_after(&sandbox, "a.snap", &[]).unwrap(), "dontAsk");
    fs::remove_file(session).unwrap();
    assert_eq!(mode_after(&sandbox, "a.snap", &[]).unwrap(), "plan");
    assert_eq!(mode_after(&sandbox, "a.snap", &["--drop-restrictions"]), None);
}

#[test]
fn standard_input_and_a_compressed_rollout_keep_theirs() {
    let sandbox = Sandbox::new();
    let session = codex(sandboxed("workspace-write", "untrusted"), None);
    sandbox.write("a.jsonl.zst", compressed(&session));
    assert_eq!(mode_after(&sandbox, "a.jsonl.zst", &[]).unwrap(), "default");
    let mut piped = sandbox.snap(&["resume", "-", "--no-launch", "--to", "claude"]);
    let said = piped.write_stdin(session).output().unwrap().stderr;
    assert!(String::from_utf8_lossy(&said).contains("restrictions: --permission-mode default"));
}

#[test]
fn pi_gets_no_tool_that_the_session_could_not_use_freely() {
    let pi = |added: &[&str], removed: &[&str]| {
        let tools =
            |names: &[&str]| names.iter().map(|name| json!({"name": name})).collect::<Value>();
        let messages = [
            json!({"role": "system", "content": "", "toolsAdded": tools(added)}),
            json!({"role": "user", "content": "Look."}),
            json!({"role": "system", "content": "", "toolsRemoved": tools(removed)}),
        ];
        let entry = |(at, message): (usize, Value)| json!({"type": "message", "id": format!("m{}", at + 1), "parentId": (at > 0).then(|| format!("m{at}")), "message": message});
        lines([json!({"type": "session", "version": 3, "id": "a"})])
            + &lines(messages.into_iter().enumerate().map(entry))
    };
    for (session, expected) in [
        (claude([mode("acceptEdits")]), Some("read,grep,find,ls,mcp__snap__*")),
        (claude([mode("bypassPermissions")]), None),
        (pi(&["read", "bash", "edit", "write"], &[]), None),
        (pi(&["read", "bash", "edit", "*"], &["bash"]), Some("read,edit")),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("a.jsonl", &session);
        let fresh = sandbox.json(&["resume", "a.jsonl", "--no-launch", "--to", "pi"]);
        assert_eq!(option(&fresh, "--tools").as_deref(), expected, "{session}");
    }
}

#[test]
fn hidden_files_are_not_opened_up_unasked() {
    let sandbox = Sandbox::new();
    let hiding = profile(json!({"path": {"type": "path", "path": "/keys"}, "access": "deny"}));
    sandbox.write("a.jsonl", codex(hiding, None));
    let refusal = sandbox.failure(&["resume", "a.jsonl", "--no-launch", "--to", "claude"]);
    assert!(refusal.contains("hid files") && refusal.contains("--drop-restrictions"), "{refusal}");
    assert_eq!(sandbox.json(&["sessions"]), json!([]));
    assert_eq!(mode_after(&sandbox, "a.jsonl", &["--drop-restrictions"]), None);
}
