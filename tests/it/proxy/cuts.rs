//! Which requests get which cut, and what is stored.

use std::fs::File;
use std::os::unix::fs::PermissionsExt;
use std::time::SystemTime;

use serde_json::{Value, json};
use snapctx::Api;

use super::rig::{Mock, Proxy, reply};
use super::{DATA, LONG, MESSAGES, claude};
use crate::compact::conversation::request;
use crate::support::{Sandbox, fixture};

fn stored(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let files = sandbox.files(DATA).into_keys();
    files.filter_map(|path| Some(format!("{DATA}/{}", path.strip_suffix(name)?))).collect()
}

#[test]
fn every_route_is_compacted_and_no_key_is_stored() {
    let (sandbox, mock) = (Sandbox::new(), Mock::silent());
    let proxy = Proxy::start(&sandbox, &mock, &["--budget", "30000"]);
    let long = |api| request(api, 2 * LONG);
    let keys = "x-api-key: planted\r\nauthorization: Bearer planted\r\n";
    for (path, body) in [
        (MESSAGES, long(Api::Anthropic)),
        ("/openai/chat/completions", long(Api::Chat)),
        ("/chatgpt/responses", long(Api::Responses)),
        ("/v1beta/models/gemini-3-pro:streamGenerateContent?key=planted", long(Api::Gemini)),
        (
            "/v1internal:generateContent",
            json!({"model": "gemini-3-pro", "request": long(Api::Gemini)}),
        ),
    ] {
        proxy.post(path, keys, &body);
        let seen = mock.next();
        assert!(seen.has_frames(), "{path}");
        assert_eq!(seen.json()["model"], body["model"]);
        assert!(!path.contains("chatgpt") || !seen.json().to_string().contains("breakpoint"));
    }
    assert!(!proxy.stop().contains("planted"));
    std::fs::remove_dir_all(sandbox.path(DATA).join("bin")).unwrap();
    for (path, bytes) in sandbox.files("") {
        assert!(!String::from_utf8_lossy(&bytes).contains("planted"), "{path}");
    }
    for folder in ["proxy", "stats"] {
        let mode = sandbox.path(DATA).join(folder).metadata().unwrap().permissions().mode();
        assert_eq!(mode & 0o077, 0);
    }
}

#[test]
fn a_cut_survives_a_kill_and_side_requests_make_none() {
    let (sandbox, mock) = (Sandbox::new(), Mock::silent());
    let sent = |proxy: &Proxy, path, headers, steps| {
        proxy.post(path, headers, claude(steps));
        mock.next().json()
    };
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    let (count, aside) =
        ("/v1/messages/count_tokens", "x-claude-code-request-class: auxiliary\r\n");
    assert_eq!(sent(&proxy, count, "", LONG), claude(LONG));
    assert_eq!(sent(&proxy, MESSAGES, aside, LONG), claude(LONG));
    assert_eq!(sent(&proxy, MESSAGES, "x-snap-bypass: 1\r\n", LONG), claude(LONG));
    let record = sent(&proxy, MESSAGES, "", LONG)["messages"][0].take();
    drop(proxy);

    let [folder] = &stored(&sandbox, "cut.json")[..] else { panic!("one conversation") };
    assert!(record.to_string().contains(&format!("{folder}bundle")));
    assert!(record.to_string().contains("read a file again before you edit it"));
    assert!(
        sandbox.stdout(&["grep", &format!("{folder}bundle"), "call_1a scanned"]).contains("7919")
    );
    // Another profile would draw other frames, so these can only come from the store.
    let proxy = Proxy::start(&sandbox, &mock, &["--profile", "large"]);
    assert!(sent(&proxy, count, "", 2 * LONG)["messages"][0] == record);
    assert!(sent(&proxy, MESSAGES, "", LONG + 1)["messages"][0] == record);
}

#[test]
fn sessions_that_open_alike_keep_their_own_records() {
    let (sandbox, mock) = (Sandbox::new(), Mock::silent());
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    for steps in LONG..LONG + 3 {
        for table in ["orders", "refunds"] {
            proxy.post(MESSAGES, "", claude(steps).to_string().replace("orders", table));
        }
    }
    assert!(proxy.stop().contains("6 requests, 2 cuts"));
    let has_refunds =
        |folder: &String| sandbox.read(&format!("{folder}source.jsonl")).contains("refunds");
    let folders = stored(&sandbox, "source.jsonl");
    assert_eq!((folders.len(), folders.iter().filter(|it| has_refunds(it)).count()), (2, 1));
}

#[test]
fn drawing_stops_after_two_refusals_even_across_a_restart() {
    let mock = Mock::new(|request, stream| {
        let reason = if request.has_frames() { "refusal" } else { "end_turn" };
        reply(
            stream,
            json!({"content": [], "stop_reason": reason, "usage": {"input_tokens": 9000}}),
        );
    });
    let sandbox = Sandbox::new();
    let draws = |proxy: &Proxy| {
        proxy.post(MESSAGES, "", claude(LONG));
        mock.next().has_frames()
    };
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    assert_eq!([draws(&proxy), draws(&proxy)], [true, true]);
    let said = proxy.stop();
    assert!(said.contains("stopped drawing") && said.contains("about $0.14 lost"), "{said}");
    assert!(!draws(&Proxy::start(&sandbox, &mock, &[])));
}

#[test]
fn the_first_stored_format_is_restored_and_old_files_are_pruned() {
    let (sandbox, mock) = (Sandbox::new(), Mock::silent());
    let read = |name| std::fs::read_to_string(fixture(&format!("stored/{name}"))).unwrap();
    let cut = read("proxy-1/cut.json");
    sandbox.write(&format!("{DATA}/proxy/{}/cut.json", read("proxy-1/folder").trim()), &cut);
    let old = ["proxy/old/cut.json", "stats/old.jsonl"]
        .map(|it| sandbox.write(&format!("{DATA}/{it}"), ""));
    old.iter().for_each(|it| File::open(it).unwrap().set_modified(SystemTime::UNIX_EPOCH).unwrap());
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    proxy.post(
        "/v1/chat/completions",
        "x-openai-subagent: compact\r\n",
        read("cut-1/request.json"),
    );
    assert!(mock.next().json().to_string().contains("[snap: "));
    proxy.stop();
    assert!(old.iter().all(|path| !path.exists()));
}

#[test]
fn codexs_summaries_and_reviews_make_no_cut_and_its_subagents_do() {
    let (sandbox, mock) = (Sandbox::new(), Mock::silent());
    let proxy = Proxy::start(&sandbox, &mock, &["--budget", "30000"]);
    let mut body = request(Api::Responses, 2 * LONG);
    let sent = |header: &str, body: &Value| {
        proxy.post("/chatgpt/responses", &format!("{header}\r\n"), body);
        mock.next()
    };
    let summary = r#"x-codex-turn-metadata: {"turn_id":"t","request_kind":"compaction"}"#;
    for aside in [summary, "x-openai-subagent: guardian"] {
        assert!(sent(aside, &body).body == body.to_string().as_bytes(), "{aside}");
    }
    let turn = sent("x-openai-subagent: collab_spawn", &body);
    assert!(turn.has_frames());

    // The provider's own compaction gets the cut, and its trigger stays last.
    let (trigger, mut expected) = (json!({"type": "compaction_trigger"}), turn.json());
    for body in [&mut body, &mut expected] {
        body["input"].as_array_mut().unwrap().push(trigger.clone());
    }
    assert!(sent(summary, &body).json() == expected);
}

#[test]
fn frames_for_responses_lite_name_no_detail() {
    let tools = json!({"type": "additional_tools", "role": "developer", "tools": []});
    for is_lite in [false, true] {
        let (sandbox, mock) = (Sandbox::new(), Mock::silent());
        let mut body = request(Api::Responses, 2 * LONG);
        body["input"].as_array_mut().unwrap().splice(..0, is_lite.then(|| tools.clone()));
        Proxy::start(&sandbox, &mock, &["--budget", "30000"]).post("/chatgpt/responses", "", &body);
        let seen = mock.next();
        assert!(seen.has_frames() && seen.json()["input"][0] == body["input"][0]);
        assert_eq!(seen.json().to_string().contains("\"detail\""), !is_lite);
    }
}

#[test]
fn requests_for_another_model_leave_a_cut_as_it_is() {
    let (sandbox, mock) = (Sandbox::new(), Mock::silent());
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    let sent = |path, headers, steps, model| {
        let mut body = claude(steps);
        body["model"] = json!(model);
        proxy.post(path, headers, body);
        mock.next().json()["messages"].take()
    };
    let (own, other) = ("claude-fable-5-2", "claude-opus-5-6");
    sent(MESSAGES, "", LONG, own);
    let before = sent(MESSAGES, "", LONG + 1, own);
    assert!(before.to_string().contains("private thought"));
    let summary = "x-claude-code-request-class: compaction\r\n";
    for (path, headers, steps) in [
        ("/v1/messages/count_tokens", "", LONG + 1),
        (MESSAGES, summary, LONG + 1),
        (MESSAGES, "x-claude-code-session-id: another\r\n", 0),
    ] {
        assert_eq!(sent(path, headers, steps, other)[0] == before[0], steps > 0, "{headers}");
        assert!(sent(MESSAGES, "", LONG + 1, own) == before, "{headers}");
    }
    assert!(sent(MESSAGES, summary, LONG + 1, other)[0] == before[0]);
    assert!(sent(MESSAGES, "", LONG + 1, other)[0] != before[0], "a turn is drawn for its model");
}

#[test]
fn a_new_session_with_the_same_first_words_does_not_hide_a_stored_cut() {
    let (sandbox, mock) = (Sandbox::new(), Mock::silent());
    let sent = |steps: &[usize]| {
        let proxy = Proxy::start(&sandbox, &mock, &[]);
        let post = |&steps: &usize| (proxy.post(MESSAGES, "", claude(steps)), mock.next().body).1;
        steps.iter().map(post).collect::<Vec<_>>().pop()
    };
    assert!(sent(&[LONG, LONG + 1]) == sent(&[0, 1, LONG + 1]));
}

#[test]
fn a_conversation_is_one_whatever_opens_it_and_however_its_system_message_changes() {
    let greeting = json!({"role": "assistant", "content": "How can I help?"});
    let task = json!({"role": "developer", "content": "Find the slow query."});
    for (opening, replaced) in [(None, 0), (Some(greeting), 0), (Some(task), 1)] {
        let (sandbox, mock) = (Sandbox::new(), Mock::silent());
        let proxy = Proxy::start(&sandbox, &mock, &["--budget", "30000"]);
        for minute in 0..3 {
            let mut body = request(Api::Chat, 2 * LONG + minute);
            body["messages"][0]["content"] = json!(format!("It is 9:0{minute}."));
            body["messages"].as_array_mut().unwrap().splice(1..1 + replaced, opening.clone());
            proxy.post("/v1/chat/completions", "", &body);
            let seen = mock.next();
            assert!(seen.has_frames() && seen.json()["messages"][0] == body["messages"][0]);
        }
        assert!(proxy.stop().contains("3 requests, 1 cut"), "{opening:?}");
    }
}

#[test]
fn geminis_counts_get_the_cut_in_each_of_their_forms() {
    let (sandbox, mock) = (Sandbox::new(), Mock::silent());
    let proxy = Proxy::start(&sandbox, &mock, &["--budget", "30000"]);
    let plain = request(Api::Gemini, 2 * LONG);
    let named = json!({"model": "models/gemini-3-pro", "contents": plain["contents"]});
    for (path, body) in [
        ("/v1beta/models/gemini-3-pro:generateContent", plain.clone()),
        ("/v1beta/models/gemini-3-pro:countTokens", json!({"generateContentRequest": named})),
        ("/v1internal:generateContent", json!({"model": "gemini-3-pro", "request": plain})),
        ("/v1internal:countTokens", json!({"request": named})),
    ] {
        proxy.post(path, "", &body);
        assert!(mock.next().has_frames(), "{path}");
    }
}
