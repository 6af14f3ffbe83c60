//! What `snap hook` answers to the events of a client.

use serde_json::{Value, json};

use super::*;

const SETTINGS: &str = ".config/snapctx/settings.toml";

fn hook(sandbox: &Sandbox, event: &str, mut request: Value) -> Value {
    request["cwd"] = json!(project(sandbox));
    let run = sandbox.snap(&["hook", event]).write_stdin(request.to_string()).assert().success();
    serde_json::from_slice(&run.get_output().stdout).unwrap()
}

fn from_claude(sandbox: &Sandbox, event: &str, mut request: Value) -> Value {
    request["client"] = json!("claude");
    request["id"] = json!("a");
    request["transcript"] = json!(sandbox.path("a.jsonl"));
    hook(sandbox, event, request)
}

fn with_session() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", debugging("a").jsonl());
    sandbox
}

fn is_due(sandbox: &Sandbox, tokens: u64, window: u64) -> bool {
    !from_claude(sandbox, "threshold", json!({"tokens": tokens, "window": window})).is_null()
}

#[test]
fn the_threshold_is_the_lesser_of_a_share_and_a_count() {
    let sandbox = with_session();
    for (threshold, window) in [(120_000, 200_000), (300_000, 1_000_000)] {
        assert!(!is_due(&sandbox, threshold - 1, window));
        assert!(is_due(&sandbox, threshold, window));
    }
}

#[test]
fn a_declined_switch_returns_after_a_tenth_of_the_window() {
    let sandbox = with_session();
    let due =
        [300_000, 310_000, 399_000, 400_000].map(|tokens| is_due(&sandbox, tokens, 1_000_000));
    assert_eq!(due, [true, false, false, true]);
}

#[test]
fn a_switch_must_free_half_and_can_be_turned_off_for_a_project() {
    let sandbox = with_session();
    sandbox.write(SETTINGS, "switch_at = 1000");
    assert!(!is_due(&sandbox, 20_000, 200_000));
    assert!(is_due(&sandbox, 110_000, 200_000));
    sandbox.write(
        SETTINGS,
        format!("switch = 'auto'\n[projects.'{}']\nswitch = 'off'", project(&sandbox).display()),
    );
    assert!(!is_due(&sandbox, 190_000, 200_000));
}

#[test]
fn a_last_reply_that_never_reaches_the_file_is_still_carried() {
    let sandbox = with_session();
    let reply = "- CONFIRMED: the lease is stale. [\"pool 3/50 in use, lease 7f3a9c\"]";
    let context = from_claude(&sandbox, "rescue", json!({"lastReply": reply}));
    let verdicts = text(&context).split("## Verdicts").nth(1).unwrap();
    assert!(
        verdicts.contains("RULED OUT: connection pool")
            && verdicts.contains("CONFIRMED: the lease"),
        "{verdicts}"
    );
}

#[test]
fn a_hook_waits_for_a_file_that_the_client_has_yet_to_write() {
    let only_notes = r#"{"type":"permission-mode","permissionMode":"default","sessionId":"a"}"#;
    for early in [None, Some(""), Some(only_notes)] {
        for (event, expected) in [("threshold", "reason"), ("begin", "prompt"), ("switch", "id")] {
            let sandbox = Sandbox::new();
            early.inspect(|text| _ = sandbox.write("a.jsonl", text));
            sandbox.write("late.jsonl", debugging("a").jsonl());
            let (late, file) = (sandbox.path("late.jsonl"), sandbox.path("a.jsonl"));
            let client = std::thread::spawn(move || {
                std::thread::sleep(std::time::Duration::from_millis(200));
                std::fs::rename(late, file).unwrap();
            });
            let request = json!({"tokens": 300_000, "window": 1_000_000});
            assert!(from_claude(&sandbox, event, request)[expected].is_string(), "{early:?}");
            client.join().unwrap();
        }
    }
}

#[test]
fn the_eye_test_is_offered_once_for_each_model_on_large_type() {
    let sandbox = with_session();
    let offered = |(model, attended)| {
        !from_claude(&sandbox, "begin", json!({"model": model, "attended": attended}))["eyeTest"]
            .is_null()
    };
    let (opus, haiku) = ("claude-opus-5-6", "claude-haiku-4-5");
    let asked =
        [("claude-fable-5-2", true), (opus, false), (opus, true), (opus, true), (haiku, true)];
    assert_eq!(asked.map(offered), [false, false, true, false, true]);
}

#[test]
fn a_failure_in_codex_is_a_message_and_not_an_exit_status() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, "switch = 'sometimes'");
    let answer = hook(&sandbox, "codex-stop", json!({"session_id": "a", "transcript_path": null}));
    assert!(text(&answer["systemMessage"]).contains("sometimes"));
}

#[test]
fn a_model_that_the_client_calls_text_only_gets_no_frames() {
    let sandbox = with_session();
    let has_frames = |vision: bool| {
        let answer = from_claude(&sandbox, "replace", json!({"vision": vision}));
        answer["parts"].as_array().unwrap().iter().any(|part| part["frame"].is_string())
    };
    assert_eq!([true, false].map(has_frames), [true, false]);
}

#[test]
fn codex_gets_the_handoff_back_after_its_compaction_and_always_learns_of_the_frames() {
    let sandbox = with_session();
    let request = json!({"session_id": "a", "transcript_path": sandbox.path("a.jsonl")});
    let context = || {
        let answer = hook(&sandbox, "codex-compacted", request.clone());
        let context = text(&answer["hookSpecificOutput"]["additionalContext"]);
        assert!(context.contains("frames of earlier turns are gone"), "{context}");
        (context.contains("RULED OUT: connection pool"), answer["systemMessage"].is_string())
    };
    assert_eq!(context(), (true, false), "with no hook before it");
    assert_eq!(hook(&sandbox, "codex-pre-compact", request.clone()), json!({}));
    sandbox.write("a.jsonl", "");
    assert_eq!([context(), context()], [(true, false), (false, true)]);
}

#[test]
fn what_stands_in_for_the_frames_says_that_they_are_gone() {
    let sandbox = with_session();
    let replaced = from_claude(&sandbox, "replace", json!({}));
    let says_so = |answer: &Value| answer.to_string().contains("frames of earlier turns are gone");
    let answers =
        [&from_claude(&sandbox, "rescue", json!({})), &replaced["summary"], &replaced["parts"]];
    assert_eq!(answers.map(says_so), [true, true, false]);
}

#[test]
fn a_switch_keeps_the_permission_mode() {
    let sandbox = Sandbox::new();
    let mode = json!({"type": "permission-mode", "permissionMode": "plan"});
    sandbox.write("a.jsonl", format!("{}{mode}\n", debugging("a").jsonl()));
    let id = from_claude(&sandbox, "switch", json!({}))["id"].take();
    assert_eq!(
        sandbox.json(&["resume", text(&id), "--no-launch"])["restrictions"],
        "--permission-mode plan"
    );
}

#[test]
fn a_reply_that_was_asked_for_a_draft_and_holds_none_is_named() {
    let sandbox = with_session();
    let warns = |(event, reply, asked): (&str, &str, bool)| {
        from_claude(&sandbox, event, json!({"lastReply": reply, "asked": asked}))["warning"]
            .is_string()
    };
    let draft =
        "## Verdicts\n- CONFIRMED: the lease is stale. [\"pool 3/50 in use, lease 7f3a9c\"]";
    let cases = [
        ("switch", "Sure.", true),
        ("switch", draft, true),
        ("replace", "Sure.", true),
        ("replace", "Sure.", false),
    ];
    assert_eq!(cases.map(warns), [true, false, true, false]);
}

#[test]
fn background_work_is_named_once_and_the_switch_comes_up_when_it_ends() {
    let sandbox = with_session();
    let must_wait = |background: &[&str]| {
        let request = json!({"tokens": 300_000, "window": 1_000_000, "background": background});
        from_claude(&sandbox, "threshold", request)["mustWait"].as_bool()
    };
    let turns: [&[&str]; 4] = [&["b1"], &["b1"], &[], &[]];
    assert_eq!(turns.map(must_wait), [Some(true), None, Some(false), None]);
}

#[test]
fn no_draft_is_asked_for_until_every_task_has_been_stopped() {
    let sandbox = with_session();
    let asks_after_stopping = |task: &str| {
        let stop = json!({"type": "queue-operation", "stoppedTaskId": task});
        sandbox.write("a.jsonl", format!("{}{stop}\n", sandbox.read("a.jsonl")));
        from_claude(&sandbox, "begin", json!({"background": ["b1", "b2"]}))["prompt"].is_string()
    };
    assert_eq!(["b1", "b2"].map(asks_after_stopping), [false, true]);
}

#[test]
fn codex_names_a_background_terminal_only_while_it_runs() {
    let state = |full: bool, sessions: Value| json!({"type": "world_state", "payload": {"full": full, "state": {"command_sessions": {"sessions": sessions}}}});
    let item = json!({"process_id": "7", "source": "unified_exec_startup"});
    let is_named_after = |change: Value| {
        let sandbox = Sandbox::new();
        let words = json!([{"type": "input_text", "text": "Watch it"}]);
        let info = json!({"last_token_usage": {"input_tokens": 200_000}});
        let records = [
            json!({"type": "session_meta", "payload": {"id": "a"}}),
            json!({"type": "response_item", "payload": {"type": "message", "role": "user", "content": words}}),
            state(false, json!({"7": {"status": "Running"}})),
            change,
            json!({"type": "event_msg", "payload": {"type": "token_count", "info": info}}),
        ];
        let file = sandbox.write("a.jsonl", records.map(|record| format!("{record}\n")).concat());
        let answer =
            hook(&sandbox, "codex-stop", json!({"session_id": "a", "transcript_path": file}));
        assert!(text(&answer["systemMessage"]).contains("Type $snap"), "{answer}");
        text(&answer["systemMessage"]).contains("background terminal")
    };
    let changes = [
        state(false, json!({"7": {"in_use": true}})),
        state(false, json!({"7": null})),
        state(true, json!({})),
        json!({"type": "event_msg", "payload": {"type": "item_completed", "item": item}}),
    ];
    assert_eq!(changes.map(is_named_after), [true, false, false, false]);
}

#[test]
fn a_model_that_misreads_is_not_promised_large_type() {
    let sandbox = with_session();
    sandbox.write(SETTINGS, "[models.claude-opus-5-6]\nmisreads = true");
    let answer =
        from_claude(&sandbox, "begin", json!({"model": "claude-opus-5-6", "attended": true}));
    assert!(text(&answer["eyeTest"]["question"]).contains("it gets none until"));
}

#[test]
fn behind_the_proxy_a_switch_comes_up_only_for_a_model_that_gets_no_frames() {
    for misreads in [false, true] {
        let sandbox = with_session();
        sandbox.write(SETTINGS, format!("[models.claude-opus-5-6]\nmisreads = {misreads}"));
        let request = json!({
            "client": "claude", "id": "a", "transcript": sandbox.path("a.jsonl"), "cwd": project(&sandbox),
            "model": "claude-opus-5-6", "tokens": 150_000, "window": 200_000,
        });
        let mut hook = sandbox.snap(&["hook", "threshold"]);
        let run =
            hook.env("SNAP_COMPACTING", "1").write_stdin(request.to_string()).assert().success();
        let answer: Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
        assert_eq!(answer.is_object(), misreads);
    }
}
