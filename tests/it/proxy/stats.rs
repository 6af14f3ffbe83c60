//! The accounts, against mocks that say what they bill.

use std::io::Write;

use serde_json::{Value, json};
use snapctx::Api;

use super::rig::{Mock, Proxy, reply};
use super::{DATA, LONG, MESSAGES, claude};
use crate::compact::conversation::request;
use crate::support::{Sandbox, fixture};

fn events(events: &[Value]) -> String {
    events.iter().map(|event| format!(": ping\r\ndata: {event}\r\n\r\n")).collect()
}

fn near(value: &Value, expected: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() < 1e-9, "{value} is not {expected}");
}

#[test]
fn usage_refusals_and_lookups_are_read_from_each_api() {
    let anthropic = events(&[
        json!({"type": "message_start", "message": {"usage": {"input_tokens": 100, "output_tokens": 1,
            "cache_read_input_tokens": 600, "cache_creation_input_tokens": 300,
            "cache_creation": {"ephemeral_1h_input_tokens": 200}}}}),
        json!({"type": "content_block_start", "content_block": {"name": "Bash", "input": {}}}),
        json!({"type": "content_block_delta", "delta": {"partial_json": "{\"command\": \"snap gr"}}),
        json!({"type": "content_block_delta", "delta": {"partial_json": "ep x b\"}"}}),
        json!({"type": "message_delta", "delta": {"stop_reason": "refusal"}, 
            "usage": {"input_tokens": 0, "cache_creation_input_tokens": 0, "output_tokens": 50}}),
    ]);
    let chat = events(&[
        json!({"choices": [{"delta": {"tool_calls": [{"function": {"name": "snap_show"}}]},
            "finish_reason": "content_filter"}]}),
        json!({"choices": [], "usage": {"prompt_tokens": 1000, "completion_tokens": 50,
            "prompt_tokens_details": {"cached_tokens": 600, "cache_write_tokens": 300}}}),
    ]);
    let responses = events(&[
        json!({"type": "response.output_item.done", "item": {"namespace": "mcp__snap", "name": "show"}}),
        json!({"type": "response.incomplete", "response": {"incomplete_details": {"reason": "content_filter"},
            "usage": {"input_tokens": 1000, "output_tokens": 50,
            "input_tokens_details": {"cached_tokens": 600, "cache_write_tokens": 300,
                "cache_write_tokens_details": {"ttl_30m_tokens": 100, "ttl_12h_tokens": 200}}}}}),
    ]);
    let gemini = json!([{"candidates": [{"finishReason": "SAFETY",
        "content": {"parts": [{"functionCall": {"name": "mcp_snap_grep"}}]}}],
        "usageMetadata": {"promptTokenCount": 1000, "cachedContentTokenCount": 600,
        "candidatesTokenCount": 20, "thoughtsTokenCount": 30}}]);
    for (api, path, answer, [input, write, write_long]) in [
        (Api::Anthropic, MESSAGES, anthropic, [100, 100, 200]),
        (Api::Chat, "/v1/chat/completions", chat, [100, 300, 0]),
        (Api::Responses, "/v1/responses", responses, [100, 100, 200]),
        (
            Api::Gemini,
            "/v1beta/models/gemini-3-pro:streamGenerateContent",
            gemini.to_string(),
            [400, 0, 0],
        ),
    ] {
        let (sandbox, mock) = (Sandbox::new(), Mock::new(move |_, stream| reply(stream, &answer)));
        let proxy = Proxy::start(&sandbox, &mock, &[]);
        proxy.post(path, "", request(api, 1));
        assert!(proxy.stop().contains("1 request, 1 lookup, 1 refusal"), "{path}");
        let stats = sandbox.json(&["stats"]);
        let tokens = json!({"input": input, "read": 600, "write": write, "write_long": write_long, "output": 50});
        assert_eq!(stats["tokens"], tokens);
        if api == Api::Anthropic {
            near(&stats["dollars"], (800.0 + 120.0 + 1000.0 + 3200.0 + 2000.0) / 1e6);
        }
    }
}

#[test]
fn measuring_changes_and_keeps_nothing() {
    let usage = json!({"content": [], "usage": {"input_tokens": 90_000}});
    let (sandbox, mock) = (Sandbox::new(), Mock::new(move |_, stream| reply(stream, &usage)));
    let proxy = Proxy::start(&sandbox, &mock, &["--measure"]);
    proxy.post(MESSAGES, "", claude(LONG));
    assert_eq!(mock.next().body, claude(LONG).to_string().as_bytes());
    let said = proxy.stop();
    assert!(said.contains("$0.72 billed, frames would have saved about"), "{said}");
    assert!(!sandbox.path(DATA).join("proxy").exists());
}

/// The fixture is a cold request, a cut, a request that reads it, and one whose text would not fit.
#[test]
fn a_cut_is_a_loss_until_it_is_read_and_nothing_is_claimed_past_the_window() {
    let sandbox = Sandbox::new();
    let stored = std::fs::read_to_string(fixture("stored/stats-1/run.jsonl")).unwrap();
    let after = |requests: usize| {
        let lines: String = stored.split_inclusive('\n').take(1 + requests).collect();
        sandbox.write(&format!("{DATA}/stats/<run>.jsonl"), lines + "{\"time\":");
        sandbox.json(&["stats"])
    };
    // As text, 100,000 tokens are read and 2,000 written; the cut reads 10,000 and writes 30,000.
    let cut = (100_000.0 * 0.2 + 2_000.0 * 10.0 - 10_000.0 * 0.2 - 30_000.0 * 10.0) / 1e6;
    near(&after(2)["saved_dollars"], cut);
    assert!(sandbox.stdout(&["stats", "--line"]).contains("about $0.26 lost"));
    near(&after(3)["saved_dollars"], cut + 62_000.0 * 0.2 / 1e6);
    let all = after(4);
    assert_eq!(all["saved_dollars"], after(3)["saved_dollars"]);
    assert_eq!((&all["past_window"], &all["damaged_records"]), (&json!(1), &json!(1)));

    sandbox.stdout(&["stats", "--html", "stats.html"]);
    let page = sandbox.read("stats.html");
    assert!(page.matches("<polyline").count() == 4 && !page.contains("<run>"));
    sandbox.write(&format!("{DATA}/stats/later.jsonl"), "{\"version\":2}\n");
    assert!(sandbox.failure(&["stats"]).contains("needs a newer snap"));
}

#[test]
fn the_share_of_a_plan_is_read_from_the_replys_headers_which_still_arrive() {
    for (api, path, header) in [
        (Api::Anthropic, MESSAGES, "anthropic-ratelimit-unified-5h-utilization: 0.42"),
        (Api::Responses, "/chatgpt/responses", "x-codex-primary-used-percent: 42.0"),
    ] {
        let answer = format!("HTTP/1.1 200 OK\r\n{header}\r\ncontent-length: 0\r\n\r\n");
        let mock = Mock::new(move |_, stream| stream.write_all(answer.as_bytes()).unwrap());
        let sandbox = Sandbox::new();
        let proxy = Proxy::start(&sandbox, &mock, &[]);
        assert!(proxy.post(path, "", request(api, 1)).head.contains(header));
        let said = proxy.stop();
        assert!(said.contains("42% of the plan's limit used"), "{said}");
        assert!(sandbox.json(&["stats"])["runs"][0]["first_byte_ms"].is_u64());
    }
}
