//! What is particular to each of the other clients.

use serde_json::{Value, json};
use snapctx::internals::turn::Action;
use snapctx::{Format, LossKind};

use super::{lines, outline, read};
use crate::support::fixture;

pub fn said(role: &str, words: &str) -> Value {
    json!({"type": "message", "role": role, "content": words})
}

pub fn rollout(kind: &str, payload: Value) -> Value {
    json!({"type": kind, "payload": payload})
}

#[test]
fn codex_rolls_back_and_does_not_repeat_compacted_messages() {
    let item = |role, words| rollout("response_item", said(role, words));
    let transcript = read(lines(&[
        item("user", "one"),
        rollout(
            "compacted",
            json!({"message": "recap", "replacement_history": [said("user", "one")]}),
        ),
        item("user", "two"),
        item("assistant", "undone"),
        rollout("event_msg", json!({"type": "thread_rolled_back", "num_turns": 1})),
        item("user", "three"),
    ]));
    assert_eq!(outline(&transcript), ["user: one", "summary: recap", "user: three"]);
    assert_eq!(transcript.context_start, 1);
}

#[test]
fn codex_failures_are_read_from_the_header_alone() {
    for (output, failed) in [
        ("Command: sh -c 'a\nb'\nChunk ID: 1\nProcess exited with code 2\nOutput:\n", true),
        ("Exit code: 1\nWall time: 1 seconds\nOutput:\n", true),
        (r#"{"output":"no","metadata":{"exit_code":1}}"#, true),
        ("apply_patch verification failed: no such lines", true),
        ("Command: deploy\nExit code: 1", false),
        ("Script failed to load the fixture, as the test expects", false),
        ("Chunk ID: 1\nProcess exited with code 0\nOutput:\nExit code: 1", false),
        (
            "Chunk ID: 1\nProcess running with session ID 4\nOutput:\nProcess exited with code 1",
            false,
        ),
    ] {
        let item = json!({"type": "function_call_output", "call_id": "1", "output": output});
        assert_eq!(
            read(lines(&[rollout("response_item", item)])).turns[0].failed(),
            failed,
            "{output}"
        );
    }
}

#[test]
fn codex_patches_made_by_a_script_count_as_changes() {
    let changes = json!({"/shop/a.py": {"type": "update", "move_path": "/shop/b.py"}});
    let transcript = read(lines(&[
        rollout(
            "response_item",
            json!({"type": "custom_tool_call", "name": "exec", "call_id": "1", "input": "await tools.apply_patch(p)"}),
        ),
        rollout(
            "event_msg",
            json!({"type": "patch_apply_end", "success": true, "changes": changes}),
        ),
        rollout(
            "response_item",
            json!({"type": "custom_tool_call_output", "call_id": "1", "output": "Script completed"}),
        ),
    ]));
    assert_eq!(transcript.files_changed(), ["/shop/a.py", "/shop/b.py"]);
}

#[test]
fn gemini_calls_that_are_also_parts_come_once() {
    let result = json!([{"functionResponse": {"id": "t", "response": {"output": "ok"}}}]);
    let transcript = read(lines(&[
        json!({"id": "1", "type": "gemini", "content": [{"functionCall": {"id": "t", "name": "glob"}}],
            "toolCalls": [{"id": "t", "name": "glob", "status": "success", "result": result}]}),
        json!({"id": "2", "type": "user", "content": result}),
    ]));
    assert_eq!(outline(&transcript), ["call: ", "result of 1: ok"]);
}

#[test]
fn codex_text_under_a_new_tag_is_injected_unless_its_event_says_it_was_typed() {
    let (injected, typed) = ("<plugin_list>a</plugin_list>", "<my_task>b</my_task>");
    let transcript = read(lines(&[
        rollout("response_item", said("user", injected)),
        rollout("response_item", said("user", typed)),
        rollout("event_msg", json!({"type": "user_message", "message": typed})),
    ]));
    assert_eq!(outline(&transcript), [format!("context: {injected}"), format!("user: {typed}")]);
}

#[test]
fn early_codex_files_have_bare_items_and_patch_through_the_shell() {
    let patch =
        "*** Begin Patch\n*** Update File: a\n*** Move to: b\n*** Delete File: c\n*** End Patch";
    let arguments = json!({"command": ["apply_patch", patch]}).to_string();
    let transcript = read(lines(&[
        json!({"id": "s1", "timestamp": "2025-06-01T09:00:00Z", "instructions": null}),
        json!({"record_type": "state"}),
        json!({"type": "function_call", "name": "shell", "call_id": "1", "arguments": arguments}),
        json!({"type": "function_call_output", "call_id": "1", "output": "Done"}),
    ]));
    assert_eq!(
        (transcript.format, transcript.files_changed()),
        (Format::Codex, vec!["a", "b", "c"])
    );
}

#[test]
fn pi_follows_the_last_entry_and_its_context_starts_at_the_first_kept() {
    let entry = |id: &str, parent: Option<&str>| json!({"type": "message", "id": id, "parentId": parent, "message": said("user", id)});
    let shell = json!({"role": "bashExecution", "command": "make", "output": "no", "exitCode": 2});
    let transcript = read(lines(&[
        json!({"type": "title", "title": "Cart"}),
        json!({"type": "session", "version": 3, "id": "s1"}),
        entry("a", None),
        entry("left", Some("a")),
        entry("b", Some("a")),
        json!({"type": "compaction", "id": "c", "parentId": "b", "summary": "recap", "firstKeptEntryId": "b"}),
        json!({"type": "message", "id": "d", "parentId": "c", "message": shell}),
    ]));
    assert_eq!(
        outline(&transcript),
        ["user: a", "user: b", "summary: recap", "command: !make", "result failed: no"]
    );
    assert_eq!((transcript.context_start, transcript.session.title.as_deref()), (1, Some("Cart")));
}

#[test]
fn pi_version_1_counts_kept_entries_from_the_header() {
    let entry = |words| json!({"type": "message", "message": said("user", words)});
    let compaction = json!({"type": "compaction", "summary": "recap", "firstKeptEntryIndex": 2});
    let transcript = read(lines(&[json!({"type": "session"}), entry("a"), entry("b"), compaction]));
    assert_eq!((transcript.turns.len(), transcript.context_start), (3, 1));
}

#[test]
fn gemini_lines_replace_rewind_and_reset() {
    let user = |id, words| json!({"id": id, "type": "user", "content": words});
    let start = [json!({"sessionId": "s", "projectHash": "h"}), user("1", "a"), user("2", "b")];
    let after = |more: &[Value]| outline(&read(lines(&[&start, more].concat())));
    assert_eq!(after(&[user("1", "new")]), ["user: new", "user: b"]);
    assert_eq!(after(&[json!({"$rewindTo": "2"}), user("3", "c")]), ["user: a", "user: c"]);
    assert_eq!(after(&[json!({"$rewindTo": "?"}), user("3", "c")]), ["user: c"]);
}

#[test]
fn a_gemini_compression_keeps_the_history_and_places_its_summary() {
    let user = |id, words| json!({"id": id, "type": "user", "content": [{"text": words}]});
    let recap = "<state_snapshot>so far</state_snapshot>";
    let (summary, ack) =
        (user("s", recap), json!({"id": "k", "type": "gemini", "content": "Got it."}));
    let start = [json!({"sessionId": "s", "projectHash": "h"}), user("1", "a"), user("2", "b")];
    let patch = json!({"$patch": {"removeIds": ["1"], "orderIds": ["s", "k", "2"],
        "updates": [{"id": "2", "content": "masked"}]}});
    let reset = |id| vec![json!({"$set": {"messages": [summary, ack, user(id, "b")]}})];
    let expected = ["user: a", &format!("summary: {recap}"), "context: Got it.", "user: b"];
    for (lines_added, last) in
        [(vec![summary.clone(), ack.clone(), patch], "2"), (reset("2"), "2"), (reset("new"), "new")]
    {
        let file = lines(&[&start, &lines_added[..]].concat());
        let transcript = read(&file);
        assert_eq!(outline(&transcript), expected);
        assert_eq!((transcript.context_start, transcript.losses.iter().count()), (1, 0));
        let rewound = read(file + &lines(&[json!({"$rewindTo": last})]));
        assert_eq!(outline(&rewound), expected[..3]);
        assert_eq!(rewound.losses.count(LossKind::Rewound), 1);
    }
}

#[test]
fn a_gemini_command_is_what_was_typed_and_its_status_is_the_clients_line() {
    let run = |output: &str| {
        let result = json!([{"functionResponse": {"id": "t", "response": {"output": output}}}]);
        json!({"id": "t", "name": "run_shell_command", "status": "success", "result": result})
    };
    let transcript = read(lines(&[
        json!({"id": "1", "type": "user", "content": "Always review.", "displayContent": "/review"}),
        json!({"id": "2", "type": "gemini", "toolCalls": [run("Exit code: 1"), run("Exit Code: 1")]}),
    ]));
    assert_eq!(outline(&transcript)[..2], ["command: /review", "context: Always review."]);
    assert_eq!([3, 5].map(|at| transcript.turns[at].failed()), [false, true]);
}

#[test]
fn pi_keeps_what_precedes_a_new_root_or_a_replay_and_knows_its_bookkeeping() {
    let entry = |id: &str, parent: Option<&str>| json!({"type": "message", "id": id, "parentId": parent, "message": said("user", id)});
    let transcript = read(lines(&[
        json!({"type": "session", "version": 3, "id": "s1"}),
        json!({"type": "model_change", "id": "m", "parentId": null}),
        entry("a", Some("m")),
        entry("b", Some("a")),
        entry("a", Some("m")),
        json!({"type": "usage", "id": "u", "parentId": "b"}),
        json!({"type": "context_edit", "id": "e", "parentId": "u", "targetId": "a", "replacement": null}),
        entry("c", None),
    ]));
    assert_eq!(outline(&transcript), ["user: a", "user: b", "user: c"]);
    assert_eq!(transcript.losses.iter().count(), 0);
}

#[test]
fn the_output_of_a_tool_that_the_provider_runs_is_a_result() {
    let run =
        json!({"stdout": "1 passed", "stderr": "oom", "outcome": {"type": "exit", "exit_code": 9}});
    let transcript = read(json!({"model": "m", "input": [
        {"type": "code_interpreter_call", "id": "1", "code": "f()", "outputs": [{"type": "logs", "logs": "n=7"}]},
        {"type": "shell_call", "call_id": "2", "action": {"commands": ["make"]}},
        {"type": "shell_call_output", "call_id": "2", "output": [run]},
        {"type": "program", "call_id": "3", "code": "g()"},
        {"type": "program_output", "call_id": "3", "result": "8"},
    ]}).to_string());
    let results: Vec<_> = outline(&transcript).into_iter().skip(1).step_by(2).collect();
    assert_eq!(
        results,
        ["result of 1: n=7", "result of 3 failed: Exit code: 9\n1 passed\noom", "result of 5: 8"]
    );
}

#[test]
fn opencode_tells_injected_parts_summaries_and_undone_messages() {
    let message = |info: Value, part: Value| json!({"info": info, "parts": [part]});
    let words = |words| json!({"type": "text", "text": words});
    let running = json!({"type": "tool", "tool": "write", "state": {"status": "running", "input": {"filePath": "a"}}});
    let messages = [
        message(json!({"role": "assistant"}), running),
        message(json!({"role": "user"}), json!({"type": "compaction"})),
        message(json!({"role": "assistant", "summary": true}), words("recap")),
        message(
            json!({"role": "user"}),
            json!({"type": "text", "text": "Continue", "synthetic": true}),
        ),
        message(json!({"role": "user", "id": "m"}), words("undone")),
    ];
    let transcript = read(
        json!({"info": {"id": "s", "revert": {"messageID": "m"}}, "messages": messages})
            .to_string(),
    );
    assert_eq!(outline(&transcript), ["call: filePath: a", "summary: recap", "context: Continue"]);
    assert_eq!((transcript.context_start, transcript.files_changed().len()), (1, 0));
}

#[test]
fn atif_skips_what_is_repeated() {
    let result = |content| json!({"results": [{"content": content}]});
    let steps = json!([
        {"source": "user", "message": "go"},
        {"source": "agent", "message": "aside", "extra": {"is_sidechain": true}},
        {"source": "agent", "observation": result("out\n\n[stdout]\nout\n[metadata] {}")},
        {"source": "system", "extra": {"context_management": {}}, "observation": result("recap")},
        {"source": "user", "message": "go", "is_copied_context": true},
    ]);
    let trajectory =
        json!({"schema_version": "ATIF-v1.8", "agent": {"name": "claude-code"}, "steps": steps});
    assert_eq!(
        outline(&read(trajectory.to_string())),
        ["user: go", "result: out", "summary: recap"]
    );
}

#[test]
fn without_tool_calling_only_the_first_user_message_is_the_users() {
    let history = json!([
        {"role": "user", "content": "a demonstration", "is_demo": true},
        said("user", "fix it"),
        {"role": "assistant", "content": "Editing.", "action": "edit 1:1\nx = 1\nend_of_edit"},
        said("user", "Your proposed edit has introduced new syntax error(s).\n[File: /bad.py (9 lines total)]"),
        {"role": "assistant", "content": "Again.", "action": "edit 1:1\nx = 2\nend_of_edit"},
        said("user", "[File: /a.py (9 lines total)]"),
    ]);
    let transcript = read(json!({"trajectory": [], "history": history}).to_string());
    assert_eq!(transcript.turns.iter().filter(|turn| turn.role.is_users()).count(), 1);
    assert_eq!(transcript.files_changed(), ["/a.py"]);

    let messages = [
        said("user", "fix it"),
        said("assistant", "```bash\nmake\n```"),
        said("user", "<returncode>2</returncode>"),
    ];
    let transcript =
        read(json!({"trajectory_format": "mini-swe-agent-1", "messages": messages}).to_string());
    assert_eq!(transcript.turns[2].action(), Action::Shell("make"));
    assert_eq!(outline(&transcript)[3], "result of 3 failed: <returncode>2</returncode>");
}

#[test]
fn a_stored_completion_ends_with_its_answer() {
    let stored = json!({"messages": [said("user", "hi")], "choices": [{"message": said("assistant", "hello")}],
        "usage": {"prompt_tokens": 9, "completion_tokens": 2}});
    let transcript = read(stored.to_string());
    assert_eq!(outline(&transcript), ["user: hi", "assistant: hello"]);
    assert_eq!((transcript.usage[0].turns_before, transcript.usage[0].prompt_tokens), (1, 9));
}

#[test]
fn a_heading_or_quotation_in_an_aider_reply_stays_the_models() {
    let transcript = read(std::fs::read(fixture("formats/aider.md")).unwrap());
    assert!(outline(&transcript)[5].starts_with("assistant: #### The fix\n\n> Round once"));
    assert_eq!(outline(&transcript)[2], "command: /run pytest -q");
}
