//! `snap doctor`, with scripts in place of the clients and nothing else on `PATH`.

use std::fs;

use serde_json::Value;

use super::*;

const SETTINGS: &str = ".config/snapctx/settings.toml";

fn findings(sandbox: &Sandbox) -> Vec<Value> {
    let run =
        sandbox.snap(&["doctor", "--json"]).env("PATH", sandbox.path("bin")).output().unwrap();
    let result: Value = serde_json::from_slice(&run.stdout).unwrap();
    let findings = result["findings"].as_array().unwrap().clone();
    let is_sound = findings.iter().all(|finding| finding["level"] != "fault");
    assert_eq!((run.status.code(), &result["ok"]), (Some((!is_sound).into()), &is_sound.into()));
    assert!(findings.iter().all(|it| (it["level"] == "ok") == it["remedy"].is_null()));
    findings
}

/// One finding, as `level: message -> remedy`.
fn about(findings: &[Value], area: &str, subject: &str) -> String {
    let found = findings.iter().find(|it| it["area"] == area && it["subject"] == subject);
    let found = found.unwrap_or_else(|| panic!("nothing on {area} {subject}: {findings:?}"));
    format!("{}: {} -> {}", text(&found["level"]), text(&found["message"]), found["remedy"])
}

#[track_caller]
fn assert_says(finding: String, level: &str, words: &str) {
    assert!(finding.starts_with(level) && finding.contains(words), "{finding}");
}

#[test]
fn the_tested_versions_are_those_that_the_real_clients_are_pinned_to_and_the_docs_name() {
    let read = |name| fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(name)).unwrap();
    let pinned: Value = serde_json::from_str(&read("tests/e2e/package.json")).unwrap();
    for (client, package, page) in [
        ("claude", "@anthropic-ai/claude-code", "docs/claude-code.md"),
        ("codex", "@openai/codex", "docs/codex.md"),
        ("pi", "@earendil-works/pi-coding-agent", "docs/pi.md"),
        ("gemini", "@google/gemini-cli", "docs/run.md"),
        ("opencode", "opencode-ai", "docs/run.md"),
    ] {
        let (sandbox, version) = (Sandbox::new(), text(&pinned["devDependencies"][package]));
        put_program(&sandbox, &format!("bin/{client}"), &format!("echo {version}"));
        assert_says(about(&findings(&sandbox), "client", client), "ok", "as tested");
        assert!(read(page).contains(version), "{page} lacks {version}");
    }
}

#[test]
fn other_versions_and_ubuntus_snap_are_warnings_and_nothing_is_changed() {
    let sandbox = Sandbox::new();
    put_program(&sandbox, "bin/claude", "echo '2.1.40 (Claude Code)'");
    put_program(&sandbox, "bin/codex", ": > \"${CODEX_HOME:-$HOME}/log\"; echo codex-cli 99.0.0");
    put_program(&sandbox, "bin/pi", "exit 3");
    put_program(&sandbox, "bin/snap", "echo 'snap 2.63'; echo 'snapd 2.63'");
    let before = sandbox.files("");
    let found = findings(&sandbox);
    assert_says(about(&found, "client", "claude"), "warning", "older");
    assert_says(about(&found, "client", "codex"), "warning", "newer");
    assert_says(about(&found, "client", "pi"), "warning", "pi --version");
    assert_says(about(&found, "client", "gemini"), "ok", "not on PATH");
    assert_says(about(&found, "command", "snap"), "warning", "snapctx");
    assert_eq!(sandbox.files(""), before);
}

#[test]
fn a_stale_moved_or_damaged_install_is_a_fault_that_installing_mends() {
    let sandbox = Sandbox::new();
    let config = ".codex/config.toml";
    let state = || about(&findings(&sandbox), "install", "codex");
    let edit = |file, from, to| drop(sandbox.write(file, sandbox.read(file).replace(from, to)));
    let damages: [(&dyn Fn(), &str); 5] = [
        (&|| fs::remove_file(sandbox.path(COPY)).unwrap(), "which is gone"),
        (&|| put_program(&sandbox, COPY, "echo snap 0.0.1"), "not a working copy"),
        (&|| edit(".codex/skills/snap/SKILL.md", "draft", "note"), "SKILL.md"),
        (&|| edit(".codex/skills/snap/.snap-install.json", "program", "x"), "an earlier snap"),
        (&|| drop(sandbox.write(config, "")), "config.toml"),
    ];
    sandbox.stdout(&["install", "codex"]);
    for (damage, words) in damages {
        damage();
        assert_says(state(), "fault", words);
        sandbox.stdout(&["install", "codex"]);
    }
    edit(config, "args = ", "startup_timeout_sec = 30\nargs = ");
    assert_says(state(), "ok", "up to date");
    put_program(&sandbox, COPY, "echo snap 999.0.0");
    assert_says(state(), "warning", "999.0.0");
}

#[test]
fn a_wrong_setting_is_a_fault_that_shows_no_key() {
    let (sandbox, key) = (Sandbox::new(), format!("ghp_{}", "aB3dE9xQ1".repeat(4)));
    sandbox.write(SETTINGS, format!("colour = '{key}'"));
    let finding = about(&findings(&sandbox), "settings", "file");
    assert!(!finding.contains(&key));
    assert_says(finding, "fault", "unknown field `colour`");
    sandbox.write(SETTINGS, [0xff]);
    assert_says(about(&findings(&sandbox), "settings", "file"), "fault", "cannot read");
}

#[test]
fn models_have_their_rungs_and_folders_their_sizes() {
    let sandbox = Sandbox::new();
    put_program(&sandbox, "bin/pi", "echo 1.0.0");
    sandbox.write(".pi/agent/settings.json", r#"{"defaultModel": "homemade"}"#);
    sandbox.write(SETTINGS, "[models.claude-opus-5-6]\nprofile = 'dense'");
    sandbox.write(".local/share/snapctx/proxy/a/cut.json", [b' '; 12_000]);
    sandbox.write(".local/share/snapctx/bundles", "a file");
    let found = findings(&sandbox);
    assert_says(about(&found, "model", "homemade"), "warning", "used by pi");
    assert_says(about(&found, "model", "claude-opus-5-6"), "ok", "`dense` type, by the settings");
    assert_says(about(&found, "disk", "proxy"), "ok", "12 KB");
    assert_says(about(&found, "disk", "bundles"), "fault", "cannot read");
}
