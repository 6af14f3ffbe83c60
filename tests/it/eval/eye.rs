//! The eye test over an API, and what follows for a model that misreads `large`.

use serde_json::{Value, json};

use super::mock::{Mock, refusal, reply};
use crate::support::{Sandbox, fixture};

fn model(sandbox: &Sandbox, id: &str) -> Value {
    sandbox.json(&["models", id])[0].clone()
}

#[test]
fn a_model_that_fails_every_rung_steps_down_to_no_frames() {
    let (sandbox, id) = (Sandbox::new(), "claude-fable-5-2");
    let guess = reply("anthropic", r#"{"1": "a guess"}"#);
    let mock = Mock::giving([vec![refusal("anthropic")], vec![guess; 9]].concat());
    let run = ["eval", "run", "--model", id, "--url", &mock.url];
    let estimate = sandbox.json(&[&run[..], &["--dry-run"]].concat());
    assert!(estimate["requests"] == 12 && mock.requests().is_empty(), "{estimate}");
    assert!(sandbox.failure(&run).contains("did not answer page 1"));
    assert!(!sandbox.path(".config").exists(), "a refusal is no misreading");

    let outcome = sandbox.json(&run);
    let tried: Vec<_> =
        outcome["results"].as_array().unwrap().iter().map(|it| &it["profile"]).collect();
    assert_eq!(json!(tried), json!(["dense", "balanced", "medium", "large"]));
    assert_eq!((&outcome["profile"], mock.requests().len()), (&Value::Null, 5));
    assert_eq!(model(&sandbox, id)["misreads"], true);
}

#[test]
fn every_image_rule_gets_pages_that_it_takes_unresampled() {
    let sandbox = Sandbox::new();
    sandbox.write(".config/snapctx/settings.toml", "[models.small]\nframe = \"448x280\"");
    for id in ["claude-haiku-4-5", "gpt-4o", "gpt-5-mini", "gemini-2.5-flash", "qwen3-vl", "small"]
    {
        let mock = Mock::giving(vec![refusal("chat")]);
        let run = ["eval", "run", "--model", id, "--api", "chat", "--url", &mock.url, "--keep", id];
        assert!(sandbox.failure(&run).contains("did not answer"), "{id}");
        let key: Value = serde_json::from_str(&sandbox.read(&format!("{id}/1/key.json"))).unwrap();
        assert!(key["questions"].as_array().unwrap().len() >= 28 && key["tokens"] != 0, "{key}");
    }
    let alias = ["eval", "run", "--model", "opus[1m]", "--dry-run"];
    assert!(sandbox.failure(&alias).contains("no exact model id"));
}

#[test]
fn a_known_misreader_gets_frames_only_on_request_or_with_a_profile_of_its_own() {
    let (sandbox, sample) = (Sandbox::new(), fixture("sample.jsonl"));
    let frames = |id, more: &[&str]| {
        let manifest = sandbox.json(&[&["render", &sample, "--model", id], more].concat());
        manifest["frames"].as_array().unwrap().len()
    };
    for id in ["x-ai/grok-4.5", "moonshotai/kimi-k3", "qwen3.8-27b", "qwen3-vl-plus"] {
        assert_eq!(model(&sandbox, id)["misreads"], true, "{id}");
    }
    assert!(frames("grok-4.5", &[]) == 0 && frames("grok-4.5", &["--images", "always"]) > 0);
    let rendered = sandbox.snap(&["render", &sample, "--model", "grok-4.5"]).output().unwrap();
    assert!(String::from_utf8_lossy(&rendered.stderr).contains("known to misread even `large`"));
    if cfg!(unix) {
        let ran = sandbox.snap(&["run", "--", "true", "--model", "kimi-k3"]).output().unwrap();
        assert!(String::from_utf8_lossy(&ran.stderr).contains("kimi-k3 is known to misread"));
    }
    let request = json!({"model": "grok-4.5", "messages": [{"role": "user", "content": "Hello."}]});
    sandbox.write("request.json", request.to_string());
    let compacted = sandbox.snap(&["compact", "request.json"]).output().unwrap();
    assert!(String::from_utf8_lossy(&compacted.stderr).contains("cannot read frames"));
    assert!(sandbox.stdout(&["models", "qwen3-vl-plus"]).contains("misreads large"));

    sandbox.write(".config/snapctx/settings.toml", "[models.grok-4-5]\nprofile = \"balanced\"");
    assert!(frames("grok-4.5", &[]) > 0);
}
