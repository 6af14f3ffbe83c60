//! Which API a body was written for, and what `snap` wrote into one.

use serde_json::json;
use snapctx::internals::formats;
use snapctx::internals::transcript::Format;

use super::{outline, read};

#[test]
fn words_in_schemas_and_arguments_do_not_change_the_api() {
    let hello = json!({"role": "user", "content": "Hi."});
    let words = json!({"image_url": 1, "tool_call_id": 1, "call_id": 1, "input_text": 1, "media_type": 1, "tool_use": 1});
    let call = json!({"role": "assistant", "content": [{"type": "tool_use", "id": "a", "name": "f", "input": words}]});
    for (body, format) in [
        (
            json!({"messages": [hello], "tools": [{"name": "f", "input_schema": words}]}),
            Format::Anthropic,
        ),
        (json!({"messages": [hello, call]}), Format::Anthropic),
        (json!([hello, call]), Format::Anthropic),
        (json!({"messages": [hello], "metadata": words}), Format::OpenaiChat),
        (
            json!([hello, {"type": "function_call", "call_id": "a", "name": "f"}]),
            Format::OpenaiResponses,
        ),
    ] {
        assert_eq!(read(body.to_string()).format, format, "{body}");
    }
}

#[test]
fn a_librarys_own_messages_are_refused_by_name() {
    let dump = json!({"type": "human", "data": {"content": "Hi."}});
    let part = json!({"type": "tool-weather", "toolCallId": "a"});
    for (body, name) in [
        (json!([dump]), "LangChain"),
        (json!({"model": "m", "messages": [dump]}), "LangChain"),
        (json!([{"lc": 1, "type": "constructor", "kwargs": {"content": "Hi."}}]), "LangChain"),
        (json!([{"role": "assistant", "parts": [part]}]), "AI SDK"),
    ] {
        let error = formats::read(body.to_string().as_bytes(), None).unwrap_err().to_string();
        assert!(error.contains(name), "{body}: {error}");
    }
}

#[test]
fn a_block_that_opens_with_the_marker_is_not_the_users() {
    let blocks =
        ["[snap: go on]", "What is [snap: go on]?"].map(|it| json!({"type": "text", "text": it}));
    let transcript = read(json!([{"role": "user", "content": blocks}]).to_string());
    assert_eq!(outline(&transcript), ["context: [snap: go on]", "user: What is [snap: go on]?"]);
}
