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
        let home = || tree(&sandbox.path(""));
        let before = home();
        assert!(sandbox.stdout(&["install", client, "--dry-run"]).contains("\n+"));
        assert_eq!(home(), before);

        sandbox.stdout(&["install", client]);
        let installed = home();
        assert_ne!(installed, before);
        assert_eq!(sandbox.json(&["install", client])["changes"], json!([]));
        sandbox.stdout(&["uninstall", client, "--dry-run"]);
        assert_eq!(home(), installed);

        sandbox.stdout(&["uninstall", client]);
        assert_eq!(home(), before, "{client}");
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
