//! The live branch of a Claude Code session, and the files beside it.

use serde_json::{Value, json};
use snapctx::LossKind;
use snapctx::internals::formats;
use snapctx::internals::turn::{BUNDLE_CLOSING, BUNDLE_OPENING};

use super::{call, lines, outline, read, result, text};
use crate::support::Sandbox;

/// A record whose parent is null if it is given as `""`.
pub fn record(kind: &str, id: &str, parent: &str, content: impl Into<Value>) -> Value {
    let parent = Some(parent).filter(|parent| !parent.is_empty());
    json!({"type": kind, "uuid": id, "parentUuid": parent, "sessionId": "s1", "timestamp": id,
        "message": {"id": id, "content": content.into()}})
}

pub fn with(mut record: Value, fields: Value) -> Value {
    record.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
    record
}

#[test]
fn a_rewound_prompt_is_left_out_and_counted() {
    let transcript = read(lines(&[
        record("user", "a", "", "start"),
        record("assistant", "b", "a", "ready"),
        record("user", "c", "b", "wrong"),
        record("assistant", "d", "c", "oops"),
        record("user", "e", "b", "right"),
    ]));
    assert_eq!(outline(&transcript), ["user: start", "assistant: ready", "user: right"]);
    assert_eq!(transcript.losses.count(LossKind::Rewound), 1);
}

#[test]
fn parallel_results_beside_the_chain_are_kept() {
    let mut second = record("assistant", "c", "b", vec![call("2", "Read", json!({}))]);
    second["message"]["id"] = json!("b");
    let records = [
        record("user", "a", "", "go"),
        record("assistant", "b", "a", vec![call("1", "Read", json!({}))]),
        second,
        record("progress", "p", "c", ""),
        record("user", "d", "p", vec![result("2", "two", false)]),
        record("user", "e", "b", vec![result("1", "one", false)]),
    ];
    let expected = ["user: go", "call: ", "call: ", "result of 3: two", "result of 2: one"];
    assert_eq!(outline(&read(lines(&records))), expected);
}

#[test]
fn history_goes_back_through_compactions() {
    let boundary = |parent| {
        with(
            record("system", "k", "", ""),
            json!({"subtype": "compact_boundary", "logicalParentUuid": parent}),
        )
    };
    let summary =
        |parent| with(record("user", "s", parent, "recap"), json!({"isCompactSummary": true}));
    for compaction in
        [vec![boundary("b"), summary("k")], vec![boundary("gone"), summary("k")], vec![summary("")]]
    {
        let before = vec![record("user", "a", "", "start"), record("assistant", "b", "a", "ok")];
        let transcript =
            read(lines(&[before, compaction, vec![record("user", "c", "s", "on")]].concat()));
        assert_eq!(
            outline(&transcript),
            ["user: start", "assistant: ok", "summary: recap", "user: on"]
        );
        assert_eq!(transcript.context_start, 2);
    }
}

#[test]
fn a_bundle_inside_a_compaction_summary_is_a_turn_of_its_own() {
    let bundle = format!("{BUNDLE_OPENING}\nhandoff\n{BUNDLE_CLOSING}");
    let summary = record("user", "s", "", format!("Summary:\n{bundle}\n"));
    let transcript = read(lines(&[with(summary, json!({"isCompactSummary": true}))]));
    assert_eq!(outline(&transcript), [&format!("summary: {bundle}"), "context: Summary:"]);
}

#[test]
fn a_cycle_or_a_record_written_twice_gives_each_turn_once() {
    let (first, reply) = (record("user", "a", "", "start"), record("assistant", "b", "a", "one"));
    let looped =
        [first.clone(), record("assistant", "b", "c", "one"), record("user", "c", "b", "two")];
    let repeated = [first.clone(), reply.clone(), first, reply, record("user", "c", "b", "two")];
    for records in [&looped[..], &repeated] {
        let transcript = read(lines(records));
        assert_eq!(outline(&transcript), ["user: start", "assistant: one", "user: two"]);
    }
}

#[test]
fn flags_say_who_wrote_a_user_record() {
    let queued = |id, parent, mode| {
        let attachment = json!({"type": "queued_command", "prompt": mode, "commandMode": mode});
        with(record("attachment", id, parent, ""), json!({"attachment": attachment}))
    };
    let transcript = read(lines(&[
        with(record("user", "a", "", "a skill"), json!({"isMeta": true})),
        with(record("user", "x", "", "a subagent's task"), json!({"isSidechain": true})),
        with(
            record("user", "b", "a", "a job ended"),
            json!({"origin": {"kind": "task-notification"}}),
        ),
        queued("c", "b", "task-notification"),
        queued("d", "c", "prompt"),
    ]));
    let expected =
        ["context: a skill", "context: a job ended", "context: task-notification", "user: prompt"];
    assert_eq!(outline(&transcript), expected);
}

#[test]
fn words_beside_a_result_are_an_answer() {
    let content =
        vec![result("1", "done", false), text("Tool loaded."), text("then run the tests")];
    let transcript = read(lines(&[record("user", "a", "", content)]));
    assert_eq!(outline(&transcript), ["result: done", "answer: then run the tests"]);
}

#[test]
fn a_title_for_another_conversation_is_not_this_ones() {
    let title = |leaf| json!({"type": "summary", "summary": leaf, "leafUuid": leaf});
    let transcript = read(lines(&[title("a"), title("elsewhere"), record("user", "a", "", "go")]));
    assert_eq!(transcript.session.title.as_deref(), Some("a"));
}

#[test]
fn a_subagents_edits_count_when_its_file_is_beside_the_session() {
    let subagent = |session: &str, file: &str| {
        let records = [
            record("user", "a", "", "fix it"),
            record("assistant", "b", "a", vec![call("1", "Write", json!({"file_path": file}))]),
            record("user", "c", "b", vec![result("1", "done", false)]),
        ];
        let flags = json!({"isSidechain": true, "agentId": "7", "sessionId": session});
        lines(&records.map(|record| with(record, flags.clone())))
    };
    let parent = lines(&[
        record("assistant", "a", "", vec![call("1", "Agent", json!({"prompt": "fix it"}))]),
        record("user", "b", "a", vec![result("1", "fixed", false)]),
    ]);
    let sandbox = Sandbox::new();
    let nested = sandbox.write("s1/subagents/agent-7.jsonl", subagent("s1", "new.rs"));
    sandbox.write("agent-8.jsonl", subagent("s1", "old.rs"));
    sandbox.write("agent-9.jsonl", subagent("s2", "foreign.rs"));
    let transcript =
        snapctx::internals::cleaned(snapctx::Input::Path(&sandbox.write("s1.jsonl", parent)))
            .unwrap();
    assert_eq!(transcript.turns[1].changed(), ["old.rs", "new.rs"]);

    let alone = formats::read_file(&nested, None).unwrap();
    assert_eq!((alone.turns.len(), alone.session.id.as_deref()), (3, Some("agent-7")));
}

#[test]
fn peeking_finds_the_title_at_either_end() {
    let mut records =
        vec![with(record("user", "0", "", "Fix the cart\nplease"), json!({"cwd": "/shop"}))];
    records.extend(
        (1..600)
            .map(|n| record("assistant", &n.to_string(), &(n - 1).to_string(), "x".repeat(999))),
    );
    let sandbox = Sandbox::new();
    let session = formats::peek(&sandbox.write("a.jsonl", lines(&records))).unwrap();
    assert_eq!(
        (session.title.unwrap(), session.cwd.unwrap()),
        ("Fix the cart".into(), "/shop".into())
    );
    records.push(json!({"type": "custom-title", "customTitle": "Mine"}));
    records.push(json!({"type": "ai-title", "aiTitle": "Generated"}));
    assert_eq!(
        formats::peek(&sandbox.write("a.jsonl", lines(&records))).unwrap().title.unwrap(),
        "Mine"
    );
}

fn queue(operation: &str, content: Option<&str>) -> Value {
    json!({"type": "queue-operation", "operation": operation, "content": content})
}

#[test]
fn a_message_typed_in_mid_turn_is_one_turn_however_it_is_recorded() {
    let session = |middle: &[Value]| {
        let start = [record("user", "a", "", "go"), queue("enqueue", Some("and lint"))];
        read(lines(&[&start, middle, &[record("assistant", "z", "m", "done")]].concat()))
    };
    let attachment = json!({"attachment": {"type": "queued_command", "prompt": "and lint"}});
    let job = r#"{"task_id":"b1","description":"build"}"#;
    for middle in [
        vec![],
        vec![queue("enqueue", Some(job)), queue("remove", None)],
        vec![queue("remove", None), with(record("attachment", "m", "a", Value::Null), attachment)],
        vec![queue("dequeue", None), record("user", "m", "a", "and lint")],
        vec![queue("dequeue", None), record("user", "m", "a", vec![text("and lint")])],
    ] {
        assert_eq!(outline(&session(&middle)), ["user: go", "user: and lint", "assistant: done"]);
    }
    let taken_back = session(&[queue("popAll", Some("and lint"))]);
    assert_eq!(outline(&taken_back), ["user: go", "assistant: done"]);
    assert_eq!(taken_back.losses.count(LossKind::Rewound), 1);
}

#[test]
fn a_queued_command_is_not_repeated_as_prose() {
    let caveat = record("user", "b", "a", "<local-command-caveat>x</local-command-caveat>");
    let transcript = read(lines(&[
        record("user", "a", "", "go"),
        queue("enqueue", Some("/model fast")),
        queue("dequeue", None),
        with(caveat, json!({"isMeta": true})),
        record(
            "user",
            "c",
            "b",
            "<command-name>/model</command-name><command-args>fast</command-args>",
        ),
    ]));
    assert_eq!(outline(&transcript), ["user: go", "command: /model fast"]);
}

#[test]
fn attachments_are_context_unless_they_only_set_the_model_up() {
    let attached = |attachment| json!({"type": "attachment", "attachment": attachment});
    let transcript = read(lines(&[
        record("user", "a", "", "go"),
        attached(json!({"type": "edited_text_file", "filename": "a.py", "snippet": "x = 2"})),
        attached(json!({"type": "hook_additional_context", "content": ["one", "two"]})),
        attached(json!({"type": "of_a_later_release", "note": "three"})),
        attached(json!({"type": "skill_listing", "content": "- pdf"})),
        json!({"type": "api-request-blob", "message": [text("go")]}),
        json!({"type": "system", "subtype": "local_command", "content": "<command-name>/cost</command-name>"}),
    ]));
    let expected = [
        "context: type: edited_text_file\nfilename: a.py\nsnippet: x = 2",
        "context: one\ntwo",
        "context: type: of_a_later_release\nnote: three",
        "command: /cost",
    ];
    assert_eq!(outline(&transcript)[1..], expected);
    assert_eq!(transcript.losses.iter().count(), 0);
}

#[test]
fn the_clients_mark_decides_what_was_typed() {
    let words = "Stop hook feedback: why do I get this?";
    let from = |source| {
        read(lines(&[with(record("user", "a", "", words), json!({"promptSource": source}))]))
    };
    assert_eq!(outline(&from("typed")), [format!("user: {words}")]);
    assert_eq!(outline(&from("sdk")), [format!("context: {words}")]);
}
