//! The MCP server, over standard input and output.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::*;

/// `snap mcp` beside the bundle `a.snap`.
struct Server {
    sandbox: Sandbox,
    child: Child,
    output: BufReader<ChildStdout>,
}

impl Server {
    fn start(render_options: &[&str]) -> Self {
        let sandbox = Sandbox::new();
        sandbox.write("a.jsonl", debugging("a").jsonl());
        sandbox.stdout(&[&["render", "a.jsonl"], render_options].concat());
        let mut command = sandbox.process(&["mcp", "a.snap"]);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let output = BufReader::new(child.stdout.take().unwrap());
        let mut server = Self { sandbox, child, output };
        let client = json!({"name": "test", "version": "0"});
        server.request(
            "initialize",
            json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client}),
        );
        server.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        server
    }

    fn send(&mut self, message: Value) {
        writeln!(self.child.stdin.as_ref().unwrap(), "{message}").unwrap();
    }

    fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": 1, "method": method, "params": params}));
        let line = (&mut self.output).lines().next().unwrap().unwrap();
        serde_json::from_str::<Value>(&line).unwrap()["result"].take()
    }

    /// The content blocks of a call that works, or else its message.
    fn call(&mut self, tool: &str, arguments: Value) -> Result<Vec<Value>, String> {
        let result = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        assert!(result["structuredContent"].is_null());
        let blocks = result["content"].as_array().unwrap().clone();
        if result["isError"] == true {
            Err(text(&blocks[0]["text"]).to_owned())
        } else {
            Ok(blocks)
        }
    }

    /// The blocks of all pages, without their footers. Each page must fit every client.
    fn pages(&mut self, tool: &str, mut arguments: Value) -> Vec<Value> {
        let mut all = Vec::new();
        for page in 1.. {
            arguments["page"] = json!(page);
            let mut blocks = self.call(tool, arguments.clone()).unwrap();
            assert!(
                blocks
                    .iter()
                    .filter_map(|block| block["text"].as_str())
                    .map(str::len)
                    .sum::<usize>()
                    <= 20_000
            );
            assert!(blocks.iter().filter(|block| block["type"] == "image").count() <= 15);
            let footer = blocks.pop().unwrap();
            all.append(&mut blocks);
            if text(&footer["text"]) == format!("[page {page} of {page}]") {
                break;
            }
        }
        all
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes its input, which must end it.
        let status = self.child.wait().unwrap();
        assert!(status.success() || std::thread::panicking());
    }
}

#[test]
fn lookups_give_what_the_commands_give() {
    let mut server = Server::start(&[]);
    let pages = server.pages("show", json!({"turns": "1-60"}));
    let joined: String = pages.iter().map(|block| text(&block["text"])).collect();
    assert_eq!(joined, server.sandbox.stdout(&["show", "a.snap", "1-60"]));
    assert!(text(&server.call("show", json!({"turns": 3})).unwrap()[0]["text"]).contains("7f3a9c"));
    let found = server.call("grep", json!({"pattern": "LEASE 7F3", "ignore_case": true})).unwrap();
    assert_eq!(found[0]["text"], "3:result:pool 3/50 in use, lease 7f3a9c\n");
    assert!(
        server.call("show", json!({"turns": "9999"})).unwrap_err().contains("the turns are 1 to")
    );
    assert!(server.call("grep", json!({"pattern": "("})).is_err());
}

#[test]
fn lookups_reach_a_subagents_turns() {
    let mut server = Server::start(&[]);
    let helper = Chat::new("a").user("Count the leases.").shell("leases", "12 leases are stale");
    server.sandbox.write("a/subagents/agent-1.jsonl", helper.jsonl());
    server.sandbox.stdout(&["render", "a.jsonl"]);
    let mut said = |tool, arguments| server.call(tool, arguments).unwrap()[0]["text"].clone();
    assert_eq!(said("grep", json!({"pattern": "are stale"})), "a1.3:result:12 leases are stale\n");
    assert_eq!(
        said("grep", json!({"pattern": "are stale", "no_subagents": true})),
        "No line matches."
    );
    assert!(text(&said("show", json!({"turns": "a1.3"}))).contains("12 leases are stale"));
}

#[test]
fn load_gives_every_frame_and_then_the_handoff() {
    let mut server = Server::start(&["--profile", "large", "--frame", "784x784"]);
    let blocks = server.pages("load", json!({}));
    let frames: Vec<_> = blocks
        .iter()
        .filter_map(|block| BASE64_STANDARD.decode(block["data"].as_str()?).ok())
        .collect();
    assert!(frames.len() > 15);
    assert!(frames == snapctx::Bundle::open(server.sandbox.path("a.snap")).unwrap().frames);
    assert!(text(&blocks.last().unwrap()["text"]).contains("RULED OUT: connection pool"));
}

#[test]
fn only_bundles_are_served() {
    let mut server = Server::start(&[]);
    server.sandbox.write("private/source.jsonl", server.sandbox.read("a.snap/source.jsonl"));
    for (tool, bundle) in ["show", "grep", "load"]
        .into_iter()
        .flat_map(|tool| ["a.jsonl", "private"].map(|path| (tool, path)))
    {
        let refusal =
            server.call(tool, json!({"bundle": bundle, "turns": "3", "pattern": "."})).unwrap_err();
        assert!(refusal.contains("not a bundle"), "{refusal}");
    }
}

#[test]
fn an_eye_test_without_a_right_answer_saves_nothing_and_ends() {
    let mut server = Server::start(&[]);
    assert!(server.call("eye_test", json!({"model": "gpt*"})).is_err());
    let sheet = server.call("eye_test", json!({"model": "gpt-5.5"})).unwrap();
    assert_eq!(sheet.iter().filter(|block| block["type"] == "image").count(), 1);
    let guess = json!({"answers": {"1": "a guess"}});
    for words in ["`medium`. The test goes on", "`large`. That fails even `large`"] {
        let marked = server.call("eye_test_answer", guess.clone()).unwrap();
        let marked = text(&marked[0]["text"]);
        assert!(marked.starts_with("0 of 32") && marked.contains(words), "{marked}");
    }
    assert!(server.call("eye_test_answer", guess).unwrap_err().contains("no test is open"));
    assert!(!server.sandbox.path(".config").exists());
}

/// `chat`, having just called `record`.
fn recording(chat: Chat, draft: &str) -> Chat {
    let input = json!({"draft": draft});
    chat.assistant(
        json!({"type": "tool_use", "id": "r", "name": "mcp__snap__record", "input": input}),
    )
}

#[test]
fn record_checks_against_the_session_that_holds_the_call() {
    let mut server = Server::start(&[]);
    let draft = "## Constraints\n- \"Fix the stall in mine.\"\n- \"Fix the stall in other.\"";
    let mine = save_in_claude(&server.sandbox, "mine", &recording(debugging("mine"), draft));
    save_in_claude(&server.sandbox, "other", &debugging("other"));
    last_written(&mine, 1);
    let reply = server.call("record", json!({"draft": draft})).unwrap();
    let lines: Vec<_> = text(&reply[0]["text"]).lines().collect();
    assert!(lines[0].starts_with("Lines recorded: 1.") && lines.len() == 2, "{lines:?}");
    assert!(lines[1].starts_with("line 3 is refused") && lines[1].contains("stall in other"));

    let unsaved = server.call("record", json!({"draft": "## Next\n- Rest."})).unwrap_err();
    assert!(unsaved.contains("was not checked"), "{unsaved}");
}

#[test]
fn record_gives_the_forms_to_an_agent_that_does_not_know_them() {
    let mut server = Server::start(&[]);
    let instructions = snapctx::internals::handoff::INSTRUCTIONS;
    assert!(text(&server.call("record", json!({})).unwrap()[0]["text"]).ends_with(instructions));
    save_in_claude(&server.sandbox, "a", &recording(debugging("a"), "It was the pool."));
    let refusal = server.call("record", json!({"draft": "It was the pool."})).unwrap_err();
    assert!(refusal.starts_with("Nothing was recorded") && refusal.ends_with(instructions));
}
