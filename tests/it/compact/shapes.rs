//! Parts of a history that a provider refuses to see parted, dropped or moved.

use snapctx::compact::Unchanged;

use super::conversation::exchange;
use super::*;

/// A long request with these entries after the user's first message.
fn with_early(api: Api, entries: Value) -> Value {
    let mut request = request(api, LONG);
    let at = 1 + usize::from(api == Api::Responses);
    let entries = entries.as_array().unwrap().clone();
    request[key(api)].as_array_mut().unwrap().splice(at..at, entries);
    request
}

fn unchanged(request: &Value) -> Option<Unchanged> {
    let (compacted, body) = (compact(request, options()).0, request.to_string());
    assert_eq!(compacted.figures.unchanged.is_some(), compacted.request == body);
    compacted.figures.unchanged
}

#[test]
fn the_figures_say_why_a_request_is_unchanged() {
    let mut held = request(Api::Anthropic, LONG);
    held["thread"] = json!({"type": "continue", "previous_message_id": "msg_7"});
    assert_eq!(unchanged(&held), Some(Unchanged::HeldByProvider));
    let named = with_early(Api::Responses, json!([{"type": "item_reference", "id": "msg_7"}]));
    assert_eq!(unchanged(&named), Some(Unchanged::HeldByProvider));
    assert_eq!(unchanged(&request(Api::Chat, 2)), Some(Unchanged::TooEarly));

    let mut small = request(Api::Chat, LONG);
    small["model"] = json!("gpt-3.5-turbo");
    assert_eq!(unchanged(&small), Some(Unchanged::NoVision));
    // This model bills an image as much as a long text.
    small["model"] = json!("gpt-4o-mini");
    assert!(matches!(unchanged(&small), Some(Unchanged::NotSmaller | Unchanged::CannotDraw(_))));
}

#[test]
fn only_what_follows_the_providers_summary_is_cut() {
    let summary =
        json!({"role": "assistant", "content": [{"type": "compaction", "content": "So far."}]});
    let request = with_early(Api::Anthropic, json!([summary, said(Api::Anthropic, "user", "On.")]));
    let (compacted, history) = compact(&request, options());
    assert_eq!(history[..2], request["messages"].as_array().unwrap()[..2]);
    assert!(compacted.figures.frames > 0 && history[2].to_string().contains("image/png"));
}

#[test]
fn a_tool_that_was_loaded_stays_loaded() {
    let anthropic = json!([
        {"role": "assistant", "content": [{"type": "tool_use", "id": "find", "name": "ToolSearch", "input": {}}]},
        {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "find", "content": [{"type": "tool_reference", "tool_name": "bash"}]}]},
    ]);
    let responses = json!([
        {"type": "tool_search_call", "call_id": "find", "arguments": {"query": "shell"}},
        {"type": "tool_search_output", "call_id": "find", "tools": [{"type": "function", "name": "bash"}]},
    ]);
    for (api, pair) in [(Api::Anthropic, anthropic), (Api::Responses, responses)] {
        let (compacted, history) = compact(&with_early(api, pair.clone()), options());
        assert!(compacted.figures.frames > 0);
        assert!(history.windows(2).any(|two| two == pair.as_array().unwrap()), "{api:?}");
    }
}

#[test]
fn the_turn_id_that_codex_notes_on_every_entry_does_not_hold_a_turn_together() {
    let mut request = request(Api::Responses, LONG);
    let plain = compact(&request, options()).0.figures.replaced_messages;
    for entry in request["input"].as_array_mut().unwrap() {
        entry["internal_chat_message_metadata_passthrough"] = json!({"turn_id": "first"});
    }
    assert!(plain > 0);
    assert_eq!(compact(&request, options()).0.figures.replaced_messages, plain);
}

#[test]
fn entries_that_name_each_other_stay_or_go_together() {
    let server =
        json!({"type": "server_tool_use", "id": "owner", "name": "code_execution", "input": {}});
    let program = json!({"type": "program", "id": "p", "call_id": "owner", "code": "scan()"});
    let invented = json!({"type": "invented_job", "id": "owner"});
    for (api, owner, link) in [
        (Api::Anthropic, server, json!({"type": "code_execution_20260120", "tool_id": "owner"})),
        (Api::Responses, program, json!({"type": "program", "caller_id": "owner"})),
        (Api::Responses, invented, json!({"job_id": "owner"})),
    ] {
        let mut request = request(api, LONG);
        let mut entries: Vec<Value> = (31..50).flat_map(|step| exchange(api, step)).collect();
        for entry in &mut entries {
            match api {
                Api::Anthropic if entry["role"] == "user" => {}
                Api::Anthropic => entry["content"][1]["caller"] = link.clone(),
                _ if entry["type"] == "function_call" => entry["caller"] = link.clone(),
                _ => {}
            }
        }
        match api {
            Api::Anthropic => entries[0]["content"].as_array_mut().unwrap().push(owner),
            _ => entries.insert(0, owner),
        }
        let all = request[key(api)].as_array_mut().unwrap();
        all.extend(entries);
        let owned = request.to_string().matches("\"owner\"").count();
        let compacted = compact(&request, options()).0;
        assert!(compacted.figures.frames > 0);
        assert_eq!(compacted.request.matches("\"owner\"").count(), owned, "{link}");
    }
}

#[test]
fn a_system_message_is_still_followed_by_a_reply() {
    let thinking = json!({"role": "assistant", "content": [{"type": "thinking", "thinking": "", "signature": "c2ln"}]});
    let mut request = request(Api::Anthropic, LONG);
    let [system, user] = ["system", "user"].map(|role| said(Api::Anthropic, role, "Hurry."));
    let end = [thinking.clone(), user.clone(), system, thinking, user];
    request["messages"].as_array_mut().unwrap().extend(end);
    let (compacted, history) = compact(&request, options());
    let roles: Vec<_> = history.iter().map(|message| &message["role"]).collect();
    assert!(compacted.figures.frames > 0 && !compacted.request.contains("c2ln"));
    assert_eq!(roles[roles.len() - 3..], ["system", "assistant", "user"]);
}

#[test]
fn updates_of_the_settings_become_one() {
    let update = |effort| json!({"type": "configuration_update", "reasoning": {"effort": effort}});
    let [reply, prompt] = ["assistant", "user"].map(|role| said(Api::Responses, role, "Next."));
    let early = json!([reply, update("high"), prompt, reply, update("low"), prompt]);
    let history = compact(&with_early(Api::Responses, early), options()).1;
    let updates: Vec<_> =
        history.iter().filter(|it| it["type"] == "configuration_update").collect();
    assert_eq!(updates, [&update("low")]);
}

#[test]
fn a_frame_names_its_own_level_where_the_request_asks_for_a_low_one() {
    let mut request = request(Api::Gemini, LONG);
    request["generationConfig"] = json!({"mediaResolution": "MEDIA_RESOLUTION_LOW"});
    let history = compact(&request, options()).1;
    let parts = history[0]["parts"].as_array().unwrap();
    let frames: Vec<_> = parts.iter().filter(|part| part["inlineData"].is_object()).collect();
    assert!(!frames.is_empty());
    assert!(frames.iter().all(|part| part["mediaResolution"].to_string().contains("HIGH")));
}

#[test]
fn our_own_message_is_known_behind_a_reminder() {
    let mut once: Value =
        serde_json::from_str(&compact(&request(Api::Anthropic, LONG), options()).0.request)
            .unwrap();
    let reminder =
        json!({"type": "text", "text": "<system-reminder>\nIt is Monday.\n</system-reminder>"});
    once["messages"][0]["content"].as_array_mut().unwrap().insert(0, reminder);
    let more = (31..50).flat_map(|step| exchange(Api::Anthropic, step));
    once["messages"].as_array_mut().unwrap().extend(more);
    let (twice, history) = compact(&once, options());
    assert!(twice.figures.frames > 0 && !twice.request.contains("attached by the user"));
    assert_eq!(history[0], once["messages"][0]);
}

#[test]
fn a_cut_is_taken_back_when_a_later_entry_names_one_in_it() {
    let job = json!([{"type": "web_search_call", "id": "job_1", "status": "completed"}]);
    let mut request = with_early(Api::Responses, job);
    let mut compactor = Compactor::new(options());
    let mut count = |request: &Value| {
        compactor.compact(&request.to_string()).unwrap().request.matches("\"job_1\"").count()
    };
    assert_eq!(count(&request), 0);
    let late = json!({"type": "invented_result", "job_id": "job_1"});
    request["input"].as_array_mut().unwrap().push(late);
    assert_eq!(count(&request), 2);
}

#[test]
fn a_file_in_or_beside_a_functions_response_is_its_output() {
    let image = json!({"inlineData": {"mimeType": "image/png", "data": "iVBORw0KGgoAAAAA"}});
    for is_inside in [true, false] {
        let mut request = request(Api::Gemini, LONG);
        let parts = &mut request["contents"][2]["parts"];
        match is_inside {
            true => parts[1]["functionResponse"]["parts"] = json!([image]),
            false => parts.as_array_mut().unwrap().push(image.clone()),
        }
        let mut compactor = Compactor::new(options());
        let compacted = compactor.compact(&request.to_string()).unwrap();
        assert_eq!(compacted.figures.losses.count(LossKind::Attachment), 1);
        assert!(!compacted.request.contains("attached by the user"));
        let found = compactor.lookup(r#"{"pattern": "image/png"}"#).unwrap();
        assert!(found.starts_with("5:result:[image"), "{found}");
    }
}
