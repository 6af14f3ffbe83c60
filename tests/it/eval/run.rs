//! Every request here goes to a mock on loopback.

use assert_cmd::Command;
use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::json;

use super::mock::{Mock, error, refusal, reply};
use super::{VALUES_ONLY, make, right_answers, tally};
use crate::support::Sandbox;

const KEY: &str = "dummy-for-the-mock";

/// Each API with its path, the header of its key, and its variables for the address and the key.
const APIS: [[&str; 5]; 4] = [
    ["anthropic", "/v1/messages", "x-api-key:", "ANTHROPIC_BASE_URL", "ANTHROPIC_API_KEY"],
    ["chat", "/v1/chat/completions", "authorization: bearer", "OPENAI_BASE_URL", "OPENAI_API_KEY"],
    ["responses", "/v1/responses", "authorization: bearer", "OPENAI_BASE_URL", "OPENAI_API_KEY"],
    ["gemini", ":generatecontent", "x-goog-api-key:", "GOOGLE_GEMINI_BASE_URL", "GEMINI_API_KEY"],
];

/// A sandbox with a test in it, and that test's right answers as a model would write them.
fn prepared(options: &[&str]) -> (Sandbox, String) {
    let sandbox = Sandbox::new();
    make(&sandbox, "test", &[&["--pages", "1"], &VALUES_ONLY[..], options].concat());
    let answers = format!("```json\n{}\n```", json!(right_answers(&sandbox, "test")));
    (sandbox, answers)
}

fn run(sandbox: &Sandbox, mock: &Mock, options: &[&str]) -> Command {
    sandbox.snap(&[&["eval", "run", "test", "--url", &mock.url], options].concat())
}

fn stderr(command: &mut Command, code: i32) -> String {
    String::from_utf8(command.assert().code(code).get_output().stderr.clone()).unwrap()
}

#[test]
fn each_api_gets_the_frames_and_then_the_text() {
    for [api, path, header, base_variable, key_variable] in APIS {
        let (sandbox, answers) = prepared(&[]);
        let mock = Mock::giving(vec![reply(api, &answers), reply(api, "I cannot tell.")]);
        let mut command = sandbox.snap(&["eval", "run", "test", "--api", api]);
        command.env(base_variable, &mock.url).env(key_variable, KEY);
        assert!(stderr(&mut command, 0).starts_with("estimate: 2 requests"));

        let [frames, text] = &mock.requests()[..] else { panic!("{api}: not two requests") };
        assert!(frames.head.contains(&format!("{path} http/1.1")), "{}", frames.head);
        assert!(frames.head.contains(&format!("{header} {KEY}")), "{}", frames.head);
        let png = std::fs::read(sandbox.path("test/reader/frame-001.png")).unwrap();
        let (png, value) = (BASE64_STANDARD.encode(png), &right_answers(&sandbox, "test")["1"]);
        let holds = |body: String| (body.contains(&png), body.contains(value.as_str().unwrap()));
        assert_eq!(holds(frames.body.to_string()), (true, false), "{api}");
        assert_eq!(holds(text.body.to_string()), (false, true), "{api}");

        let score = sandbox.json(&["eval", "score", "test", "--save"]);
        assert_eq!(tally(&score, "frames", "exact values"), (48.0, 48), "{api}");
        assert_eq!(tally(&score, "text", "exact values"), (0.0, 48), "{api}");
        assert!(!sandbox.read("test/run.json").contains(KEY));
    }
}

#[test]
fn a_refusal_is_billed_and_asked_again_but_never_scored() {
    for [api, ..] in APIS {
        let (sandbox, answers) = prepared(&[]);
        let mock = Mock::giving(vec![refusal(api), reply(api, &answers)]);
        let mut command = run(&sandbox, &mock, &["--api", api, "--no-control", "--json"]);
        assert!(stderr(&mut command, 1).contains("did not answer questions 1 to 48"), "{api}");
        assert!(sandbox.failure(&["eval", "score", "test"]).contains("not finished"));
        let printed = command.assert().success().get_output().stdout.clone();
        let billed = &serde_json::from_slice::<serde_json::Value>(&printed).unwrap()["billed"];
        assert_eq!(billed["frames"], json!({"input": 18_000, "output": 1_400}), "{api}");
    }
}

#[test]
fn passing_errors_are_retried_and_a_stopped_run_resumes() {
    let (sandbox, answers) = prepared(&["--values", "140"]);
    let mock = Mock::giving(vec![
        error("429 Too Many Requests\r\nretry-after: 0", "slow down"),
        error("529 Overloaded\r\nretry-after-ms: 1", "busy"),
        reply("anthropic", &answers),
        error("429 Too Many Requests", "enforced_spend_limit_reached"),
        reply("anthropic", &answers),
    ]);
    let mut command = run(&sandbox, &mock, &["--no-control"]);
    assert!(stderr(&mut command, 1).contains("status 429: enforced_spend_limit_reached"));
    assert_eq!(mock.requests().len(), 4);

    command.assert().success();
    let [rest] = &mock.requests()[..] else { panic!("not one request") };
    let asked = rest.body["messages"][0]["content"][2]["text"].as_str().unwrap();
    assert!(asked.contains("\n121. ") && !asked.contains("\n120. "), "{asked}");
    let score = sandbox.json(&["eval", "score", "test"]);
    assert_eq!(tally(&score, "frames", "exact values"), (140.0, 140));
    let mut other = run(&sandbox, &mock, &["--model", "claude-opus-5-6"]);
    assert!(stderr(&mut other, 1).contains("holds the answers of claude-fable-5-2"));
}

#[test]
fn retries_come_to_an_end() {
    let (sandbox, _) = prepared(&[]);
    let mock = Mock::giving(vec![error("503 Unavailable\r\nretry-after: 0", "down"); 9]);
    assert!(stderr(&mut run(&sandbox, &mock, &[]), 1).contains("status 503: down"));
    assert_eq!(mock.requests().len(), 5);
}

#[test]
fn the_provider_says_whether_and_when_to_retry() {
    let retry_info = |delay: &str| {
        let info =
            json!({"@type": "type.googleapis.com/google.rpc.RetryInfo", "retryDelay": delay});
        ("429 Slow".to_owned(), json!({"error": {"details": [{"violations": []}, info]}}))
    };
    // A wait of more than two minutes ends the run, which shows that it was understood.
    for (first, requests) in [
        (error("400 Bad\r\nx-should-retry: true\r\nretry-after: 0", ""), 2),
        (error("503 Down\r\nx-should-retry: false", ""), 1),
        (error("429 Slow\r\nretry-after: Sun, 06 Nov 1994 08:49:37 GMT", ""), 2),
        (error("429 Slow\r\nretry-after: Fri, 01 Jan 2100 00:00:00 GMT", ""), 1),
        (retry_info("0.01s"), 2),
        (retry_info("3600s"), 1),
    ] {
        let (sandbox, answers) = prepared(&[]);
        let mock = Mock::giving(vec![first.clone(), reply("gemini", &answers)]);
        let code = if requests == 2 { 0 } else { 1 };
        stderr(&mut run(&sandbox, &mock, &["--api", "gemini", "--no-control"]), code);
        assert_eq!(mock.requests().len(), requests, "{first:?}");
    }
}

#[test]
fn googles_general_key_goes_before_geminis() {
    let (sandbox, answers) = prepared(&[]);
    let mock = Mock::giving(vec![reply("gemini", &answers)]);
    let mut command = sandbox.snap(&["eval", "run", "test", "--api", "gemini", "--no-control"]);
    command.env("GOOGLE_GEMINI_BASE_URL", &mock.url).env("GEMINI_API_KEY", "other");
    stderr(command.env("GOOGLE_API_KEY", KEY), 0);
    assert!(mock.requests()[0].head.contains(&format!("x-goog-api-key: {KEY}")));
}

#[test]
fn a_key_goes_only_where_it_is_meant_to() {
    let (sandbox, answers) = prepared(&[]);
    let elsewhere = Mock::giving(vec![reply("anthropic", &answers)]);
    let mock = Mock::giving(vec![
        error("401 Unauthorized", "no key"),
        error(&format!("302 Found\r\nlocation: {}", elsewhere.url), &format!("not {KEY}")),
    ]);
    stderr(run(&sandbox, &mock, &[]).env("ANTHROPIC_API_KEY", KEY), 1);
    assert!(!mock.requests()[0].head.contains(KEY));

    let said = stderr(run(&sandbox, &mock, &["--key-env", "GATEWAY"]).env("GATEWAY", KEY), 1);
    assert!(mock.requests()[0].head.contains(KEY));
    assert!(said.contains("status 302") && !said.contains(KEY), "{said}");
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_dry_run_prices_the_test_and_sends_nothing() {
    let (sandbox, answers) = prepared(&[]);
    let mock = Mock::giving(vec![reply("anthropic", &answers)]);
    let dry = ["eval", "run", "test", "--url", &mock.url, "--dry-run"];
    let estimate = sandbox.json(&dry);
    let tokens = |side: &str| estimate["tokens"][side].as_f64().unwrap();
    let list_price = (tokens("input") * 8.0 + tokens("output") * 40.0) / 1e6;
    assert!((estimate["dollars"].as_f64().unwrap() - list_price).abs() < 1e-9, "{estimate}");
    assert!(
        sandbox.json(&[&dry[..], &["--model", "claude-fable-9"]].concat())["dollars"].is_null()
    );
    assert!(mock.requests().is_empty());
}

#[test]
fn a_bill_too_small_for_the_frames_is_pointed_out() {
    let (sandbox, answers) = prepared(&[]);
    let mut dropped = reply("chat", &answers);
    dropped.1["usage"]["prompt_tokens"] = json!(300);
    let mock = Mock::giving(vec![dropped]);
    let mut command = run(&sandbox, &mock, &["--api", "chat", "--no-control"]);
    assert!(stderr(&mut command, 0).contains("may drop or shrink images"));
}
