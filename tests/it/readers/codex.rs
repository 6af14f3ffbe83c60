//! What recent Codex releases write: scripts, goals, and marks of who wrote a message.

use serde_json::{Value, json};
use snapctx::Role;
use snapctx::internals::transcript::Transcript;
use snapctx::internals::turn::Action;

use super::others::{rollout, said};
use super::{lines, outline, read};

const HEADER: &str = "Script completed\nOutput:";

/// A script, the steps that Codex recorded while it ran, and what it printed.
fn script(id: &str, source: &str, steps: &[Value], printed: &[&str]) -> Vec<Value> {
    let call = json!({"type": "custom_tool_call", "name": "exec", "call_id": id, "input": source});
    let parts =
        [HEADER].iter().chain(printed).map(|text| json!({"type": "input_text", "text": text}));
    let output = json!({"type": "custom_tool_call_output", "call_id": id, "output": parts.collect::<Vec<_>>()});
    let steps = steps.iter().cloned().map(completed);
    [rollout("response_item", call)]
        .into_iter()
        .chain(steps)
        .chain([rollout("response_item", output)])
        .collect()
}

fn completed(item: Value) -> Value {
    rollout("event_msg", json!({"type": "item_completed", "item": item}))
}

fn command(id: &str, line: &str, output: &str, code: i32) -> Value {
    json!({"type": "CommandExecution", "id": id, "process_id": "7", "command": ["/bin/bash", "-lc", line],
        "aggregated_output": output, "exit_code": code})
}

fn occurrences(transcript: &Transcript, text: &str) -> usize {
    transcript.turns.iter().map(|turn| turn.text.matches(text).count()).sum()
}

#[test]
fn a_scripts_calls_are_turns_and_their_output_comes_once() {
    let long = "a line of a passing run, with the word FAILED in it\n".repeat(3);
    let steps = [
        json!({"type": "FileChange", "id": "1", "status": "completed", "changes": {"/a.py": {"type": "add"}}}),
        json!({"type": "FileChange", "id": "2", "status": "failed", "changes": {"/b.py": {"type": "update"}}}),
        command("3", "make test", "boom\n", 2),
        command("4", "make lint", &long, 0),
        json!({"type": "McpToolCall", "id": "5", "server": "snap", "tool": "record", "status": "completed",
            "arguments": {"draft": "NEXT: ship"}, "result": {"content": [{"type": "text", "text": "kept"}]}}),
    ];
    let printed = [r#"{"exit_code":2,"output":"boom\n"}"#, &format!("lint: {long}"), "kept"];
    let transcript = read(lines(&script("s", "work()", &steps, &printed)));
    let turns = &transcript.turns;
    assert_eq!(transcript.files_changed(), ["/a.py"]);
    assert_eq!(turns[5].action(), Action::Shell("make test"));
    assert_eq!(outline(&transcript)[6], "result of 6 failed: Exit code: 2\nboom\n");
    assert!(!turns[8].failed());
    assert_eq!(
        (turns[9].tool_name(), turns[9].arg(&["draft"])),
        ("mcp__snap__record", Some("NEXT: ship"))
    );
    assert_eq!(["boom", "FAILED", "kept"].map(|text| occurrences(&transcript, text)), [1, 3, 1]);
    assert_eq!((turns.len(), turns[11].call_turn(), turns[11].failed()), (12, Some(1), false));
}

#[test]
fn without_a_step_the_status_that_a_script_printed_is_the_commands() {
    let printed = [r#"{"exit_code":1,"output":"no\nluck"}"#];
    let literal = read(lines(&script(
        "s",
        r#"text(await tools.exec_command({cmd: "a \"b\""}))"#,
        &[],
        &printed,
    )));
    assert_eq!(literal.turns[1].action(), Action::Shell("a \"b\""));
    assert_eq!(outline(&literal)[2], "result of 2 failed: Exit code: 1\nno\nluck");
    let computed =
        read(lines(&script("s", r#"tools.exec_command({cmd: "a" + b})"#, &[], &printed)));
    assert_eq!(
        outline(&computed)[1..],
        [format!("result of 1 failed: {HEADER}\nExit code: 1\nno\nluck")]
    );
    let data = [r#"{"exit_code":1,"output":"no","job":"nightly"}"#];
    assert!(!read(lines(&script("s", "show()", &[], &data))).turns[1].failed());
}

#[test]
fn a_command_that_outlives_its_script_is_not_repeated() {
    let step = [command("exec-1", "serve", "early\nlate\n", 3)];
    let transcript = read(lines(
        &[
            script("s", "start()", &[], &[r#"{"session_id":7,"output":"early\n"}"#]),
            script("t", "poll()", &step, &[r#"{"exit_code":3,"output":"late\n"}"#]),
        ]
        .concat(),
    ));
    assert_eq!(["early", "late"].map(|text| occurrences(&transcript, text)), [1, 1]);
    assert_eq!(outline(&transcript)[4], "result of 4 failed: Exit code: 3\nlate\n");
}

#[test]
fn the_step_of_a_direct_call_gives_only_its_failure() {
    let call = json!({"type": "function_call", "namespace": "mcp__db", "name": "grep", "call_id": "1", "arguments": "{}"});
    let transcript = read(lines(&[
        rollout("response_item", call),
        completed(json!({"type": "McpToolCall", "id": "1", "status": "failed"})),
        rollout(
            "response_item",
            json!({"type": "function_call_output", "call_id": "1", "output": "down"}),
        ),
    ]));
    assert_eq!(outline(&transcript), ["call: ", "result of 1 failed: down"]);
    assert_eq!(transcript.turns[0].tool_name(), "mcp__db__grep");
}

#[test]
fn a_goal_is_one_command_unless_the_model_set_it() {
    let set = |objective, status| {
        rollout(
            "event_msg",
            json!({"type": "thread_goal_updated", "goal": {"objective": objective, "status": status}}),
        )
    };
    let message = "<codex_internal_context source=\"goal\">\n<objective>\nPort it.\n</objective>\n</codex_internal_context>";
    let go_on = rollout("response_item", said("user", message));
    let commands = |records: &[Value]| {
        let turns = read(lines(records)).turns.into_iter().filter(|turn| turn.role.is_users());
        turns.map(|turn| (turn.role, turn.text)).collect::<Vec<_>>()
    };
    let goal = |objective| (Role::Command, format!("/goal {objective}"));
    let (active, done) = (set("Port it.", "active"), set("Port it.", "complete"));
    let records = [
        active.clone(),
        go_on.clone(),
        active.clone(),
        go_on.clone(),
        done,
        set("Test it.", "active"),
    ];
    assert_eq!(commands(&records), [goal("Port it."), goal("Test it.")]);
    assert_eq!(commands(&[go_on.clone(), go_on.clone()]), [goal("Port it.")]);
    let own =
        json!({"type": "function_call", "name": "create_goal", "call_id": "1", "arguments": "{}"});
    assert_eq!(commands(&[rollout("response_item", own), active, go_on]), []);
}

#[test]
fn codex_marks_who_wrote_a_message_and_its_bookkeeping_is_known() {
    let by = |author, words| {
        let mut message = said("user", words);
        message["internal_chat_message_metadata_passthrough"] =
            json!({"content_item_metadata": [{"provenance": {"type": author}}]});
        rollout("response_item", message)
    };
    let shell = "<user_shell_command>\n<command>\nls\n</command>\n<result>a</result>\n</user_shell_command>";
    let transcript = read(lines(&[
        by("harness", "Never stop."),
        rollout("world_state", json!({})),
        rollout("token_usage_record", json!({})),
        by("user", "<my_task>b</my_task>"),
        by("harness", shell),
    ]));
    assert_eq!(
        outline(&transcript)[..3],
        ["context: Never stop.", "user: <my_task>b</my_task>", "command: !ls"]
    );
    assert_eq!(transcript.losses.iter().count(), 0);
}

fn item(role: &str, words: &str) -> Value {
    rollout("response_item", said(role, words))
}

#[test]
fn the_reply_that_wrote_a_recap_is_only_the_recap() {
    let recap = rollout("compacted", json!({"message": "A summary follows:\nHalf done."}));
    let ended = rollout("event_msg", json!({"type": "task_complete"}));
    let (ask, reply) = (item("user", "Go."), item("assistant", "Half done."));
    let local = read(lines(&[ask.clone(), reply.clone(), recap.clone()]));
    assert_eq!(outline(&local), ["user: Go.", "summary: A summary follows:\nHalf done."]);
    assert_eq!(local.context_start, 1);
    let seen = read(lines(&[ask, reply, ended, recap]));
    assert_eq!(outline(&seen)[1], "assistant: Half done.");
}

#[test]
fn snaps_prompt_is_context_and_a_rewind_still_counts_it() {
    let prompt = snapctx::internals::turn::INSTRUCTIONS;
    let typed = rollout("event_msg", json!({"type": "user_message", "message": prompt}));
    let mut records =
        vec![item("user", "Go."), item("assistant", "Done."), item("user", prompt), typed];
    assert_eq!(read(lines(&records)).turns[2].role, Role::Context);
    records.push(rollout("event_msg", json!({"type": "thread_rolled_back", "num_turns": 1})));
    assert_eq!(outline(&read(lines(&records))), ["user: Go.", "assistant: Done."]);
}
