//! Finding a project's sessions, and the current one.

use serde_json::json;

use super::*;

fn short(id: &str) -> Chat {
    Chat::new(id).user(format!("Task {id}")).reply("On it.")
}

fn save_in_codex(sandbox: &Sandbox, id: &str, cwd: &Path, source: serde_json::Value) -> PathBuf {
    let header =
        json!({"type": "session_meta", "payload": {"id": id, "cwd": cwd, "source": source}});
    let message = json!({"type": "message", "role": "user", "content": [{"type": "input_text", "text": "Port it"}]});
    let records = format!("{header}\n{}\n", json!({"type": "response_item", "payload": message}));
    sandbox.write(&format!(".codex/sessions/2027/01/02/rollout-{id}.jsonl"), records)
}

fn rendered_session(sandbox: &Sandbox, command: &mut assert_cmd::Command) -> String {
    command.args(["render", "-o", "out.snap"]).assert().success();
    let manifest: serde_json::Value =
        serde_json::from_str(&sandbox.read("out.snap/manifest.json")).unwrap();
    text(&manifest["session"]["id"]).to_owned()
}

#[test]
fn this_projects_sessions_are_listed_across_clients_newest_first() {
    let sandbox = Sandbox::new();
    assert_eq!(sandbox.json(&["sessions"]), json!([]));
    last_written(&save_in_claude(&sandbox, "a", &short("a")), 3);
    last_written(&save_in_codex(&sandbox, "b", &project(&sandbox), json!("cli")), 2);
    last_written(
        &sandbox.write(
            ".aider.chat.history.md",
            "# aider chat started at 2027-01-02 09:00:00\n\n#### Rename it\n\nDone.\n",
        ),
        4,
    );
    sandbox.json(&["resume", "a", "--to", "pi", "--no-launch"]);
    save_in_codex(&sandbox, "elsewhere", Path::new("/other"), json!("cli"));
    save_in_codex(&sandbox, "helper", &project(&sandbox), json!({"subagent": "review"}));
    save_in_claude(&sandbox, "agent-1", &short("agent-1"));
    save_in_claude(
        &sandbox,
        "cleared",
        &Chat::new("cleared").user("<command-name>/clear</command-name>"),
    );

    let listed = sandbox.json(&["sessions"]);
    let rows: Vec<_> = listed
        .as_array()
        .unwrap()
        .iter()
        .map(|row| (text(&row["client"]), text(&row["title"])))
        .collect();
    assert_eq!(
        rows,
        [
            ("pi", "snap: Task a"),
            ("codex", "Port it"),
            ("claude", "Task a"),
            ("aider", "Rename it")
        ]
    );
}

#[test]
fn a_title_shows_no_secret_and_drives_no_terminal() {
    let sandbox = Sandbox::new();
    let key = format!("ghp_{}", "aB3dE9xQ1".repeat(4));
    save_in_claude(
        &sandbox,
        "a",
        &Chat::new("a").user(format!("\x1b[2JUse {key} now")).reply("Yes."),
    );
    let listing = sandbox.stdout(&["sessions"]);
    assert!(
        listing.contains("Use ") && !listing.contains("aB3dE") && !listing.contains('\x1b'),
        "{listing}"
    );
}

#[test]
fn the_current_session_is_the_newest_also_from_deeper_in_the_repository() {
    let sandbox = Sandbox::new();
    assert!(sandbox.failure(&["render"]).contains("no session was found"));
    last_written(&save_in_claude(&sandbox, "old", &short("old")), 2);
    last_written(&save_in_claude(&sandbox, "new", &short("new")), 1);
    assert_eq!(rendered_session(&sandbox, &mut sandbox.snap(&[])), "new");

    sandbox.write(".git/HEAD", "");
    let deeper = sandbox.write("src/lib.rs", "").with_file_name("");
    let run = sandbox.snap(&["render"]).current_dir(deeper).assert().success();
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("Task new"));
}

#[test]
fn two_live_sessions_are_listed_unless_the_client_names_one() {
    let sandbox = Sandbox::new();
    for id in ["left", "right"] {
        save_in_claude(&sandbox, id, &short(id));
    }
    let message = sandbox.failure(&["render"]);
    assert!(
        message.contains("left  claude  Task left") && message.contains("right  claude"),
        "{message}"
    );
    assert_eq!(
        rendered_session(&sandbox, sandbox.snap(&[]).env("CLAUDE_CODE_SESSION_ID", "left")),
        "left"
    );
    sandbox.snap(&["render"]).env("CLAUDE_CODE_SESSION_ID", "gone").assert().code(1);
}

#[test]
fn a_session_that_was_left_for_a_fresh_one_is_not_live() {
    let sandbox = Sandbox::new();
    save_in_claude(&sandbox, "a", &short("a"));
    let fresh = sandbox.json(&["resume", "--no-launch"]);
    assert_eq!(rendered_session(&sandbox, &mut sandbox.snap(&[])), fresh["id"]);
}

#[cfg(windows)]
#[test]
fn a_folder_is_the_same_in_another_case_and_with_a_verbatim_prefix() {
    let sandbox = Sandbox::new();
    let spelled = format!(r"\\?\{}", project(&sandbox).to_str().unwrap().to_uppercase());
    save_in_codex(&sandbox, "b", spelled.as_ref(), json!("cli"));
    assert_eq!(sandbox.json(&["sessions"])[0]["id"], "b");
}

#[test]
fn a_gemini_session_is_found_through_its_index_and_by_its_id() {
    let sandbox = Sandbox::new();
    sandbox.write(
        ".gemini/projects.json",
        json!({"projects": {project(&sandbox).to_str().unwrap(): "shop"}}).to_string(),
    );
    let chat = std::fs::read(crate::support::fixture("formats/gemini.jsonl")).unwrap();
    sandbox.write(".gemini/tmp/shop/chats/session-1.jsonl", chat);
    let listed = &sandbox.json(&["sessions"])[0];
    assert_eq!(listed["client"], "gemini");
    assert_eq!(sandbox.json(&["render", text(&listed["id"])])["session"]["id"], listed["id"]);

    std::fs::rename(
        sandbox.path(".gemini"),
        sandbox.write("moved/x", "").with_file_name(".gemini"),
    )
    .unwrap();
    let moved = sandbox.snap(&["sessions"]).env("GEMINI_CLI_HOME", sandbox.path("moved")).output();
    assert!(String::from_utf8_lossy(&moved.unwrap().stdout).contains(text(&listed["id"])));
}

#[test]
fn a_rewound_codex_thread_is_its_newest_file_and_a_compressed_one_is_listed() {
    let sandbox = Sandbox::new();
    let plain = save_in_codex(&sandbox, "t", &project(&sandbox), json!("cli"));
    let rollout = std::fs::read_to_string(&plain).unwrap();
    std::fs::remove_file(plain).unwrap();
    let save = |name: &str, bytes: Vec<u8>| {
        sandbox.write(&format!(".codex/sessions/2027/01/02/rollout-2027-01-02T{name}"), bytes)
    };
    let newest = save("11-00-00-t_a.jsonl", rollout.clone().into());
    last_written(&newest, 2);
    save("10-00-00-t_b.jsonl", rollout.clone().into());
    save("09-00-00-t.jsonl.zst", compressed(&rollout));
    let rested = save("08-00-00-old.jsonl.zst", compressed(&rollout.replace(r#""t""#, r#""old""#)));

    let listed = sandbox.json(&["sessions"]);
    let paths: Vec<_> = listed.as_array().unwrap().iter().map(|row| text(&row["path"])).collect();
    assert_eq!(paths, [&rested, &newest].map(|path| path.to_str().unwrap()));
    std::fs::write(&newest, rollout.replace("Port it", "Port it later")).unwrap();
    for (id, prompt) in [("t", "Port it later\n"), ("old", "Port it\n")] {
        sandbox.stdout(&["render", id, "-o", id]);
        assert!(sandbox.stdout(&["show", id, "1"]).contains(prompt));
    }
}

#[test]
fn each_clients_way_to_move_its_sessions_is_honoured() {
    let setting = |file| Some((file, r#"{"sessionDir": "~/chats"}"#));
    let relative = Some((".pi/settings.json", r#"{"sessionDir": "chats"}"#));
    let named = |name| vec![("CLAUDE_CONFIG_DIR", "work"), ("CLAUDE_CODE_PROJECT_DIR_NAME", name)];
    for (client, variables, settings, folder) in [
        ("pi", vec![], setting(".pi/agent/settings.json"), "chats/"),
        ("pi", vec![], relative, "chats/"),
        ("pi", vec![("PI_CODING_AGENT_SESSION_DIR", "~/own")], relative, "own/"),
        ("pi", vec![("PI_CODING_AGENT_DIR", "~/agent")], None, "agent/sessions/--"),
        ("claude", named("shop"), None, "work/projects/shop/"),
        ("claude", named("../shop"), None, "work/projects/-"),
        ("claude", named("shop").split_off(1), None, ".claude/projects/-"),
    ] {
        let sandbox = Sandbox::new();
        settings.map(|(file, content)| sandbox.write(file, content));
        sandbox.write("a.jsonl", short("a").jsonl());
        let run = |args: &[&str]| -> serde_json::Value {
            let run = sandbox.snap(args).arg("--json").envs(variables.clone()).assert().success();
            serde_json::from_slice(&run.get_output().stdout).unwrap()
        };
        let fresh = run(&["resume", "a.jsonl", "--no-launch", "--to", client]);
        // On Windows, a dash comes after the drive's letter.
        let expected =
            sandbox.path(if cfg!(windows) { folder.trim_end_matches('-') } else { folder });
        assert!(text(&fresh["path"]).starts_with(expected.to_str().unwrap()), "{fresh}");
        let listed = run(&["sessions"]);
        assert_eq!((listed.as_array().unwrap().len(), &listed[0]["path"]), (1, &fresh["path"]));
    }
}
