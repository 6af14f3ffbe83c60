//! Subagents' turns: found beside the session, stored in its bundle, and reached by `grep` and `show`.

use std::fs;

use serde_json::{Value, json};

use crate::chat::{Chat, filler};
use crate::support::Sandbox;

fn lines(records: &[Value]) -> String {
    records.iter().map(|record| format!("{record}\n")).collect()
}

/// Claude Code's records for these contents, in which the user and the model take turns.
fn records(agent: Option<&str>, contents: &[Value]) -> Vec<Value> {
    let id = |at: usize| format!("{}{at}", agent.unwrap_or("main"));
    let record = |(at, content): (usize, &Value)| {
        let role = ["user", "assistant"][at % 2];
        json!({
            "type": role, "uuid": id(at), "parentUuid": at.checked_sub(1).map(id), "sessionId": "s",
            "isSidechain": agent.is_some(), "message": {"role": role, "content": content},
        })
    };
    contents.iter().enumerate().map(record).collect()
}

/// A prompt, one call with its output, and a last word.
fn exchange(prompt: &str, tool: &str, input: Value, output: &str) -> [Value; 4] {
    [
        json!(prompt),
        json!([{"type": "tool_use", "id": "t", "name": tool, "input": input}]),
        json!([{"type": "tool_result", "tool_use_id": "t", "content": output}]),
        json!("Done."),
    ]
}

fn parent(report: &str) -> Vec<Value> {
    records(None, &exchange("Find the port.", "Task", json!({"prompt": "Look around."}), report))
}

fn child(name: &str, output: &str) -> Vec<Value> {
    records(Some(name), &exchange("Look around.", "Bash", json!({"command": "cat conf"}), output))
}

/// A session with one subagent, whose call printed `output`.
fn session(report: &str, output: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("s.jsonl", lines(&parent(report)));
    sandbox.write("s/subagents/agent-m.jsonl", lines(&child("m", output)));
    sandbox
}

fn grep(sandbox: &Sandbox, bundle: &str, pattern: &str) -> String {
    sandbox.stdout(&["grep", bundle, pattern])
}

fn holds(sandbox: &Sandbox, bundle: &str, text: &str) -> bool {
    sandbox.files(bundle).values().any(|bytes| String::from_utf8_lossy(bytes).contains(text))
}

#[test]
fn they_are_looked_up_and_never_drawn_or_taken_for_the_user() {
    let sandbox = session("Found it.", "port 8443");
    let manifest = sandbox.json(&["render", "s.jsonl", "--images", "always"]);
    assert_eq!(manifest["source"]["turns"], 4);
    assert_eq!(grep(&sandbox, "s.snap", "port"), "1:user:Find the port.\na1.3:result:port 8443\n");
    assert_eq!(sandbox.json(&["grep", "s.snap", "8443"])[0]["subagent"], 1);
    assert_eq!(
        sandbox.stdout(&["show", "s.snap", "a1.1"]),
        "=== turn a1.1, context ===\nLook around.\n"
    );
    assert_eq!(sandbox.json(&["show", "s.snap", "a1"]).as_array().unwrap().len(), 4);
    assert_eq!(
        sandbox.stdout(&["show", "s.snap", "--subagents"]),
        "a1  agent-m  4 turns  Look around.\n"
    );
    assert!(!sandbox.stdout(&["show", "s.snap", "--drawn"]).contains("8443"));
    sandbox.snap(&["grep", "s.snap", "8443", "--no-subagents"]).assert().code(1);
    assert!(sandbox.failure(&["show", "s.snap", "a2"]).contains("no subagent a2"));
}

#[test]
fn they_outlast_the_clients_files_and_keep_their_numbers() {
    let sandbox = session("Found it.", "port 8443");
    sandbox.stdout(&["render", "s.jsonl"]);
    fs::remove_dir_all(sandbox.path("s")).unwrap();
    sandbox.write("s/subagents/workflows/w/agent-a.jsonl", lines(&child("a", "port 9000")));
    sandbox.stdout(&["render", "s.jsonl"]);
    fs::remove_dir_all(sandbox.path("s")).unwrap();
    sandbox.stdout(&["render", "s.snap", "-o", "copy.snap"]);
    let message = sandbox.json(&["prompt", "s.snap"]);
    sandbox.write(
        "next.jsonl",
        Chat::new("next").user(message["content"].clone()).reply("Loaded.").jsonl(),
    );
    sandbox.stdout(&["render", "next.jsonl"]);
    fs::remove_dir_all(sandbox.path("s.snap")).unwrap();
    for bundle in ["copy.snap", "next.snap"] {
        assert_eq!(
            grep(&sandbox, bundle, r"port \d"),
            "a1.3:result:port 8443\na2.3:result:port 9000\n"
        );
    }
}

#[test]
fn an_unchanged_file_is_not_read_again_and_a_grown_one_is() {
    let output = |port| format!("{}\nport {port}\n{}", filler("a", 9000), filler("b", 9000));
    let sandbox = session("Found it.", &output(8443));
    sandbox.stdout(&["render", "s.jsonl"]);
    let first = sandbox.files("s.snap");
    // No client changes the middle of a file, so this shows whether it is read.
    sandbox.write("s/subagents/agent-m.jsonl", lines(&child("m", &output(9000))));
    sandbox.stdout(&["render", "s.jsonl"]);
    assert_eq!(sandbox.files("s.snap"), first);
    sandbox.write("s/subagents/agent-m.jsonl", lines(&child("m", &output(19000))));
    sandbox.stdout(&["render", "s.jsonl"]);
    assert_eq!(grep(&sandbox, "s.snap", r"^port \d+$"), "a1.3:result:port 19000\n");
    assert_eq!(sandbox.files("s.snap").len(), first.len());
}

#[test]
fn a_secret_that_one_agent_names_is_redacted_in_all_at_every_render() {
    let secret = ["q7Zr2", "Lx9Vb4", "Tn8Kd3Wy"].concat();
    let (named, bare) = (format!("DB_PASSWORD={secret}"), format!("saw {secret} there"));
    for (report, output) in [(&named, &bare), (&bare, &named)] {
        let sandbox = session(report, output);
        for _ in 0..2 {
            sandbox.stdout(&["render", "s.jsonl"]);
            assert!(!holds(&sandbox, "s.snap", &secret));
            assert_eq!(grep(&sandbox, "s.snap", "redacted").lines().count(), 2);
        }
    }
    // It may be named only later, when the subagent's file is gone.
    let sandbox = session("Found it.", &bare);
    sandbox.stdout(&["render", "s.jsonl"]);
    assert!(holds(&sandbox, "s.snap", &secret));
    fs::remove_dir_all(sandbox.path("s")).unwrap();
    sandbox.write("s.jsonl", lines(&parent(&named)));
    sandbox.stdout(&["render", "s.jsonl"]);
    assert!(!holds(&sandbox, "s.snap", &secret));
    assert!(grep(&sandbox, "s.snap", "saw").starts_with("a1.3:result:saw [redacted"));
}

#[test]
fn older_claude_code_keeps_them_beside_every_session_or_among_its_records() {
    let sandbox = Sandbox::new();
    let [own, one, two] = [parent("Found."), child("x", "port 1"), child("y", "port 2")];
    let mixed = one.into_iter().zip(two).flat_map(<[Value; 2]>::from);
    let all: Vec<_> =
        own[..2].iter().cloned().chain(mixed).chain(own[2..].iter().cloned()).collect();
    sandbox.write("s.jsonl", lines(&all));
    sandbox.write("agent-m.jsonl", lines(&child("m", "port 3")));
    sandbox.write("agent-n.jsonl", lines(&child("n", "port 4")).replace(r#":"s""#, r#":"other""#));
    sandbox.stdout(&["render", "s.jsonl"]);
    assert_eq!(
        grep(&sandbox, "s.snap", r"port \d"),
        "a1.3:result:port 3\na2.3:result:port 1\na3.3:result:port 2\n"
    );
}

#[test]
fn codex_children_and_theirs_are_found_by_their_headers() {
    let rollout = |id: &str, parent: Option<&str>, tool: &str, input: &str| {
        let source =
            parent.map(|id| json!({"subagent": {"thread_spawn": {"parent_thread_id": id}}}));
        let item = |payload: Value| json!({"timestamp": "2027-01-02T09:00:00Z", "type": "response_item", "payload": payload});
        lines(&[
            json!({"type": "session_meta", "payload": {"id": id, "source": source}}),
            item(json!({"type": "message", "role": "user", "content": format!("Task of {id}.")})),
            item(
                json!({"type": "function_call", "call_id": "c", "name": tool, "arguments": input}),
            ),
            item(json!({"type": "function_call_output", "call_id": "c", "output": "ok"})),
        ])
    };
    let sandbox = Sandbox::new();
    let path = |day: u8, id: &str| {
        format!("sessions/2027/01/0{day}/rollout-2027-01-0{day}T09-00-00-{id}.jsonl")
    };
    sandbox.write(&path(2, "p"), rollout("p", None, "spawn_agent", "{}"));
    sandbox.write(&path(2, "c"), rollout("c", Some("p"), "spawn_agent", "{}"));
    sandbox.write(
        &path(3, "g"),
        rollout("g", Some("c"), "apply_patch", "*** Begin Patch\n*** Add File: a.py"),
    );
    sandbox.write(&path(2, "x"), rollout("x", Some("other"), "shell", "{}"));
    let manifest = sandbox.json(&["render", &path(2, "p"), "-o", "b"]);
    assert_eq!(manifest["files_changed"], json!(["a.py"]));
    assert_eq!(
        grep(&sandbox, "b", "Task of"),
        "1:user:Task of p.\na1.1:context:Task of c.\na2.1:context:Task of g.\n"
    );
}

#[test]
fn other_clients_have_their_own_places() {
    let says = |role: &str, content: Value| json!({"role": role, "message": {"content": content}});
    let qwen = |text: &str| json!({"type": "assistant", "sessionId": "s", "message": {"parts": [{"text": text}]}});
    let task = json!([{"type": "tool_use", "id": "t", "name": "Task", "input": {}}]);
    let stream = |parent: Value, content: Value| json!({"type": "assistant", "session_id": "s", "parent_tool_use_id": parent, "message": {"content": content}});
    let copilot = [
        json!({"type": "assistant.message", "data": {"toolRequests": [{"toolCallId": "t", "name": "task"}]}}),
        json!({"type": "assistant.message", "agentId": "t", "data": {"parentToolCallId": "t", "content": "needle"}}),
    ];
    let export = "<!-- Generated by SpecStory -->\n\n_**Agent**_\n\nTool use: **Task**\n\n_**Agent - sidechain**_\n\nneedle\n";
    for files in [
        vec![
            ("c/c.jsonl", lines(&[says("user", json!("Hi."))])),
            ("c/subagents/x.jsonl", lines(&[says("assistant", json!("needle"))])),
        ],
        vec![
            ("chats/s.jsonl", lines(&[qwen("Hi.")])),
            ("subagents/s/agent-x.jsonl", lines(&[qwen("needle")])),
        ],
        vec![(
            "stream.jsonl",
            lines(&[stream(json!(null), task), stream(json!("t"), json!("needle"))]),
        )],
        vec![("events.jsonl", lines(&copilot))],
        vec![("export.md", export.to_owned())],
    ] {
        let sandbox = Sandbox::new();
        files.iter().for_each(|(name, content)| _ = sandbox.write(name, content));
        sandbox.stdout(&["render", files[0].0, "-o", "b"]);
        assert_eq!(grep(&sandbox, "b", "needle"), "a1.1:assistant:needle\n", "{}", files[0].0);
    }
}

#[test]
fn damage_is_named_and_a_render_mends_it() {
    let sandbox = session("Found it.", "port 8443");
    sandbox.write("s/subagents/agent-torn.jsonl", "{\"type\":");
    let manifest = sandbox.json(&["render", "s.jsonl"]);
    assert_eq!(manifest["losses"][0]["names"], json!(["agent-torn"]));
    let index = sandbox.read("s.snap/subagents.json");
    sandbox.write("s.snap/subagents.json", index.replace(r#""digest": ""#, r#""digest": "/../"#));
    assert!(sandbox.failure(&["grep", "s.snap", "port"]).contains("is not a digest"));
    sandbox.stdout(&["render", "s.jsonl"]);
    assert_eq!(sandbox.read("s.snap/subagents.json"), index);
    sandbox.write("s.snap/subagents.json", index.replace(r#""version": 1"#, r#""version": 2"#));
    assert!(sandbox.failure(&["render", "s.jsonl"]).contains("upgrade snap"));
}
