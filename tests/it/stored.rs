//! What a release stored opens in every later one. The files in `fixtures/stored` are never rewritten.

use crate::support::{Sandbox, fixture};

/// A sandbox that holds a copy of what this version stored.
fn copy_of(version: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, content) in sandbox.files(&fixture(&format!("stored/{version}"))) {
        sandbox.write(&name, content);
    }
    sandbox
}

#[test]
fn a_version_1_bundle_opens_whole_and_renders_again() {
    let sandbox = copy_of("1");
    let turns = sandbox.json(&["show", "bundle"]);
    for round in 0..2 {
        let prompt = sandbox.stdout(&["prompt", "bundle"]);
        // The first prompt is the stored one. A new render drops what version 1 inferred.
        assert_eq!(prompt.contains("inferred from turn 16"), round == 0);
        for kept in ["iVBORw0KGgo", "Keep the logs for a week.", "A line that a person added."] {
            assert!(prompt.contains(kept), "{kept}");
        }
        sandbox.stdout(&["check", "bundle"]);
        sandbox.stdout(&["report", "bundle"]);
        sandbox.stdout(&["render", "bundle", "--images", "always"]);
        assert_eq!(sandbox.json(&["show", "bundle"]), turns);
    }
    assert!(sandbox.stdout(&["grep", "bundle", "signature mismatch"]).starts_with("1:user:"));
}

#[test]
fn version_1_of_the_subagents_files_opens_and_is_carried() {
    let sandbox = copy_of("1");
    for (name, content) in sandbox.files(&fixture("stored/subagents-1")) {
        sandbox.write(&format!("bundle/{name}"), content);
    }
    sandbox.stdout(&["render", "bundle", "-o", "again"]);
    for bundle in ["bundle", "again"] {
        assert_eq!(
            sandbox.stdout(&["grep", bundle, "^FAILED test_cart"]).split(':').next(),
            Some("a1.4")
        );
        assert_eq!(sandbox.json(&["show", bundle, "--subagents"])[0]["id"], "agent-cart");
    }
}

#[test]
fn a_version_2_bundle_opens_whole_and_renders_again() {
    let sandbox = copy_of("2");
    let turns = sandbox.json(&["show", "bundle"]);
    for _ in 0..2 {
        let prompt = sandbox.stdout(&["prompt", "bundle"]);
        for kept in ["iVBORw0KGgo", "Keep the logs.", "RULED OUT: the pool", "A person's line."] {
            assert!(prompt.contains(kept), "{kept}");
        }
        assert!(sandbox.stdout(&["grep", "bundle", "The log is clean"]).starts_with("a1.2:"));
        sandbox.stdout(&["check", "bundle"]);
        sandbox.stdout(&["report", "bundle"]);
        let manifest = sandbox.json(&["render", "bundle", "--images", "always"]);
        assert_eq!(manifest["writer"]["seen"], 4);
        assert_eq!(sandbox.json(&["show", "bundle"]), turns);
    }
}

#[test]
fn a_version_1_campaign_resumes() {
    let sandbox = copy_of("1");
    assert!(sandbox.stdout(&["campaign", "status"]).contains("two casts left"));
    assert!(sandbox.stdout(&["campaign", "next"]).contains("b.js"));
}

#[test]
fn version_1_settings_apply() {
    let sandbox = copy_of("1");
    sandbox.write(".config/snapctx/settings.toml", sandbox.read("settings.toml"));
    let manifest = sandbox.json(&["render", "bundle", "--model", "claude-opus-5-6"]);
    assert_eq!(manifest["profile"], "balanced");
}

#[test]
fn what_the_eye_test_saved_in_version_1_settings_applies() {
    let sandbox = copy_of("readings-1");
    sandbox.write(".config/snapctx/settings.toml", sandbox.read("settings.toml"));
    let sample = fixture("sample.jsonl");
    let render = |model| sandbox.json(&["render", &sample, "-o", model, "--model", model]);
    let (passed, failed) = (render("claude-opus-5-6"), render("claude-fable-5-2"));
    assert_eq!(passed["profile"], "medium");
    assert_eq!([passed, failed].map(|it| it["frames"][0].is_object()), [true, false]);
}
