//! Installing into each client, and uninstalling.

use std::collections::BTreeMap;
use std::fs;

use serde_json::json;

use super::*;

const CLIENTS: [&str; 3] = ["claude", "codex", "pi"];
const CONFIG: &str = ".codex/config.toml";

/// Every file and folder under `folder`, with the files' bytes.
fn tree(folder: &Path) -> BTreeMap<PathBuf, Option<Vec<u8>>> {
    let mut found = BTreeMap::new();
    for path in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        found.extend(tree(&path));
        found.insert(path.clone(), fs::read(path).ok());
    }
    found
}

#[test]
fn twice_is_once_a_dry_run_is_nothing_and_uninstall_is_exact() {
    let lived_in = Sandbox::new();
    lived_in.write(".claude/settings.json", "{ \"model\" : \"opus\" }");
    lived_in.write(
        CONFIG,
        "\u{feff}# Mine\r\nmodel   = 'gpt-5.5'\r\n\r\n[mcp_servers.other]\r\ncommand = 'x'",
    );
    fs::create_dir_all(lived_in.path(".pi/agent/extensions")).unwrap();
    for (sandbox, client) in [&Sandbox::new(), &lived_in]
        .into_iter()
        .flat_map(|home| CLIENTS.map(|client| (home, client)))
    {
        let data = if cfg!(windows) { ".config" } else { ".local/share" };
        fs::create_dir_all(sandbox.path(data)).unwrap();
        let home = || tree(&sandbox.path(""));
        let before = home();
        assert!(sandbox.stdout(&["install", client, "--dry-run"]).contains("\n+"));
        assert_eq!(home(), before);

        sandbox.stdout(&["install", client]);
        let installed = home();
        assert_ne!(installed, before);
        assert_eq!(sandbox.json(&["install", client])["changes"], json!([]));
        sandbox.stdout(&["uninstall", client, "--dry-run"]);
        assert!(home() == installed);

        sandbox.stdout(&["uninstall", client]);
        assert!(home() == before, "{client}: {:?}", home().keys());
        assert_eq!(sandbox.stdout(&["uninstall", client]), "Not installed.\n");
    }
}

#[test]
fn what_cannot_be_changed_safely_is_refused_and_untouched() {
    for (client, file, content, cause) in [
        ("codex", CONFIG, "model = \n", "config.toml was left as it is"),
        ("codex", CONFIG, "[mcp_servers.snap]\ncommand = 'mine'\n", "clash"),
        ("claude", ".claude/skills/snap/SKILL.md", "Mine.", "was not made by snap"),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(file, content);
        let before = tree(&sandbox.path(""));
        assert!(sandbox.failure(&["install", client]).contains(cause));
        assert_eq!(tree(&sandbox.path("")), before);
    }
}

#[test]
fn uninstall_keeps_what_the_user_added_since() {
    let sandbox = Sandbox::new();
    sandbox.stdout(&["install", "codex"]);
    sandbox.write(CONFIG, format!("model = 'o3'\n{}[tui]\ntheme = 'dark'\n", sandbox.read(CONFIG)));
    sandbox.write(".codex/skills/snap/notes.md", "Mine.");
    sandbox.stdout(&["uninstall", "codex"]);
    assert_eq!(sandbox.read(CONFIG), "model = 'o3'\n[tui]\ntheme = 'dark'\n");
    assert_eq!(sandbox.read(".codex/skills/snap/notes.md"), "Mine.");
}

#[test]
fn our_tables_are_known_when_the_folder_with_their_receipt_is_gone() {
    let sandbox = Sandbox::new();
    sandbox.write(CONFIG, "model = 'o3'\n");
    sandbox.stdout(&["install", "codex"]);
    let installed = sandbox.read(CONFIG);
    for (command, expected) in [("install", &*installed), ("uninstall", "model = 'o3'\n")] {
        std::fs::remove_dir_all(sandbox.path(".codex/skills")).unwrap();
        sandbox.stdout(&[command, "codex"]);
        assert_eq!(sandbox.read(CONFIG), expected);
    }
}

#[cfg(unix)]
#[test]
fn a_linked_settings_file_stays_a_link() {
    let sandbox = Sandbox::new();
    let real = sandbox.write("dotfiles/codex.toml", "model = 'o3'\n");
    fs::create_dir(sandbox.path(".codex")).unwrap();
    std::os::unix::fs::symlink(&real, sandbox.path(CONFIG)).unwrap();
    sandbox.stdout(&["install", "codex"]);
    assert!(sandbox.path(CONFIG).is_symlink());
    assert!(sandbox.read("dotfiles/codex.toml").contains("[mcp_servers.snap]"));
}

/// Runs the command as a package runner does: from a folder that is first on `PATH`, and then deleted.
#[cfg(unix)]
fn through_runner(sandbox: &Sandbox, arguments: &str) -> String {
    let script = format!(
        "mkdir cache && cp \"$0\" cache/snap && PATH=$PWD/cache snap --json {arguments} && rm -r cache"
    );
    let run =
        sandbox.isolated("sh").args(["-c", &script, env!("CARGO_BIN_EXE_snap")]).output().unwrap();
    assert!(run.status.success(), "{run:?}");
    String::from_utf8(run.stdout).unwrap()
}

#[cfg(unix)]
#[test]
fn codex_hooks_outlive_a_package_runner_and_say_when_their_program_is_gone() {
    let sandbox = Sandbox::new();
    through_runner(&sandbox, "install codex");
    let config: toml::Table = sandbox.read(CONFIG).parse().unwrap();
    assert_eq!(config["mcp_servers"]["snap"]["command"].as_str(), sandbox.path(COPY).to_str());
    let answers = || {
        ["Stop", "PreCompact", "SessionStart"].map(|event| {
            let mut shell = sandbox.isolated("sh");
            shell.args(["-c", config["hooks"][event][0]["hooks"][0]["command"].as_str().unwrap()]);
            let request = json!({"session_id": "a", "cwd": "/"}).to_string();
            let run = assert_cmd::Command::from(shell).write_stdin(request).assert().success();
            serde_json::from_slice::<serde_json::Value>(&run.get_output().stdout).unwrap()
        })
    };
    assert!(answers().iter().all(|answer| answer["systemMessage"].is_null()));
    fs::remove_file(sandbox.path(COPY)).unwrap();
    let answers = answers();
    assert!(answers.iter().all(|it| text(&it["systemMessage"]).contains("snap install codex")));
    assert!(text(&answers[2]["hookSpecificOutput"]["additionalContext"]).contains("are gone"));
}

#[cfg(unix)]
#[test]
fn a_resumed_sessions_lookup_outlives_a_package_runner_and_an_uninstall() {
    let sandbox = Sandbox::new();
    save_in_claude(&sandbox, "a", &debugging("a"));
    let fresh: serde_json::Value =
        serde_json::from_str(&through_runner(&sandbox, "resume a --no-launch")).unwrap();
    sandbox.stdout(&["uninstall", "claude"]);
    let session = sandbox.read(text(&fresh["path"]));
    let lookup = session.split("For exact text, run `").nth(1).unwrap().split('`').next().unwrap();
    let run = sandbox.isolated("sh").args(["-c", &lookup.replace("41-45", "1")]).output().unwrap();
    assert!(String::from_utf8_lossy(&run.stdout).contains("Fix the stall in a"), "{run:?}");
}

#[cfg(unix)]
#[test]
fn only_an_install_replaces_a_later_copy() {
    let sandbox = Sandbox::new();
    save_in_claude(&sandbox, "a", &debugging("a"));
    let is_replaced = |(version, command): (&str, &[&str])| {
        put_program(&sandbox, COPY, &format!("echo snap {version}"));
        sandbox.stdout(command);
        !fs::read(sandbox.path(COPY)).unwrap().starts_with(b"#!")
    };
    let (resume, install) = (&["resume", "a", "--no-launch"][..], &["install", "pi"][..]);
    let cases = [("0.0.1", resume), ("999.0.0", resume), ("999.0.0", install)];
    assert_eq!(cases.map(is_replaced), [true, false, true]);
}

#[cfg(unix)]
#[test]
fn the_copy_goes_with_the_last_installation_in_any_home() {
    let sandbox = Sandbox::new();
    let remains = |(verb, home): (&str, &str)| {
        sandbox.snap(&[verb, "claude"]).env("CLAUDE_CONFIG_DIR", home).assert().success();
        sandbox.path(COPY).exists()
    };
    let steps =
        [("install", "work"), ("install", "own"), ("uninstall", "work"), ("uninstall", "own")];
    assert_eq!(steps.map(remains), [true, true, true, false]);
}
