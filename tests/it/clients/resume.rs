//! The fresh sessions that `snap resume` makes.

use std::fs;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::*;

/// The content blocks that a fresh Claude Code session opens with.
fn opening(fresh: &Value) -> Vec<Value> {
    let file = fs::read_to_string(text(&fresh["path"])).unwrap();
    let record: Value = serde_json::from_str(file.lines().next().unwrap()).unwrap();
    record["message"]["content"].as_array().unwrap().clone()
}

fn manifest(fresh: &Value) -> Value {
    serde_json::from_slice(
        &fs::read(Path::new(text(&fresh["bundle"])).join("manifest.json")).unwrap(),
    )
    .unwrap()
}

#[test]
fn a_bundle_is_sent_as_it_was_rendered_and_edited() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", debugging("a").jsonl());
    let rendered = sandbox.json(&["render", "a.jsonl", "--profile", "classic"]);
    let edited =
        sandbox.read("a.snap/HANDOFF.md").replace("## Goal\n", "## Goal\n- Ship by Friday.\n");
    sandbox.write("a.snap/HANDOFF.md", edited);

    let fresh = sandbox.json(&["resume", "a.snap", "--no-launch"]);
    let blocks = opening(&fresh);
    let sent = blocks
        .iter()
        .filter_map(|block| BASE64_STANDARD.decode(block["source"]["data"].as_str()?).ok());
    let frames = rendered["frames"].as_array().unwrap().iter();
    assert!(sent.eq(
        frames.map(|frame| fs::read(sandbox.path("a.snap").join(text(&frame["file"]))).unwrap())
    ));
    assert!(text(&blocks.last().unwrap()["text"]).contains("Ship by Friday."));
    fs::remove_dir_all(sandbox.path("a.snap")).unwrap();
    assert!(sandbox.stdout(&["grep", text(&fresh["bundle"]), "7f3a9c"]).contains("lease"));

    let other = sandbox.json(&[
        "resume",
        text(&fresh["bundle"]),
        "--no-launch",
        "--model",
        "claude-haiku-4-5",
    ]);
    assert_eq!(manifest(&other)["profile"], "large");
    assert!(text(&opening(&other).last().unwrap()["text"]).contains("Ship by Friday."));
}

#[test]
fn another_client_gets_a_bundle_for_its_own_model() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", debugging("a").jsonl());
    let to_pi = ["resume", "a.jsonl", "--to", "pi", "--no-launch"];
    let unknown = sandbox.json(&to_pi);
    assert_eq!(
        (&unknown["model"], &manifest(&unknown)["profile"]),
        (&Value::Null, &json!("large"))
    );

    sandbox.write(
        ".pi/agent/settings.json",
        r#"{"defaultProvider": "openai", "defaultModel": "gpt-5.5"}"#,
    );
    let fresh = sandbox.json(&to_pi);
    assert_eq!(manifest(&fresh)["model"], "gpt-5.5");
    assert_eq!(
        fresh["command"],
        json!(["pi", "--session", fresh["id"], "--model", "gpt-5.5", "--provider", "openai"])
    );
}

#[test]
fn no_launch_prints_the_id_alone() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", debugging("a").jsonl());
    let id = sandbox.stdout(&["resume", "a.jsonl", "--no-launch"]);
    assert_eq!(sandbox.json(&["sessions"])[0]["id"], id.trim_end());
}

#[test]
fn failures_say_what_to_do() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", debugging("a").jsonl());
    sandbox.write("notes.txt", "Some notes.");
    let without_clients = |args: &[&str], code: i32| {
        let run = sandbox.snap(args).env("PATH", sandbox.path("bin")).assert().code(code);
        String::from_utf8_lossy(&run.get_output().stderr).into_owned()
    };
    assert!(without_clients(&["resume", "notes.txt"], 2).contains("--to claude"));
    assert!(
        without_clients(&["resume", "a.jsonl"], 1)
            .contains("the session is ready (claude --resume")
    );
    assert!(
        without_clients(&["resume", "a.jsonl", "--to", "codex"], 1).contains("must be on PATH")
    );
}

#[test]
fn pruning_spares_every_bundle_that_a_session_needs() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", debugging("a").jsonl());
    let [live, forked, gone] =
        [(); 3].map(|()| sandbox.json(&["resume", "a.jsonl", "--no-launch"]));
    let fork = Path::new(text(&forked["path"])).with_file_name("fork.jsonl");
    fs::rename(text(&forked["path"]), &fork).unwrap();
    fs::remove_file(text(&gone["path"])).unwrap();
    let exists = |fresh: &Value| Path::new(text(&fresh["bundle"])).exists();

    assert_eq!(sandbox.json(&["bundles", "--prune", "--dry-run"])[0]["path"], gone["bundle"]);
    assert!(exists(&gone));
    sandbox.stdout(&["bundles", "--prune"]);
    assert_eq!([&live, &forked, &gone].map(exists), [true, true, false]);

    last_written(&fork, 24 * 40);
    last_written(Path::new(text(&forked["bundle"])), 24 * 40);
    last_written(Path::new(text(&live["bundle"])), 24 * 40);
    let run = sandbox.snap(&["bundles", "--prune", "--idle", "30"]).assert().success();
    assert!(String::from_utf8_lossy(&run.get_output().stderr).contains("fork.jsonl can no longer"));
    assert_eq!([&live, &forked].map(exists), [true, false]);
}

#[test]
fn claude_code_on_bedrock_gets_bedrocks_limits() {
    let session = debugging("a").jsonl();
    let on_bedrock = session.replace("msg-", "msg_bdrk_");
    let in_settings = r#"{"env": {"CLAUDE_CODE_USE_BEDROCK": "1"}}"#;
    for (session, variable, settings, is_limited) in [
        (&session, "0", "{}", false),
        (&session, "1", "{}", true),
        (&session, "", in_settings, true),
        (&on_bedrock, "", "{}", true),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(".config/snapctx/settings.toml", "routes.bedrock.images = 2");
        sandbox.write(".claude/settings.json", settings);
        sandbox.write(".claude/projects/shop/a.jsonl", session);
        sandbox.stdout(&["render", "a", "-o", "a.snap"]);
        for input in ["a", "a.snap"] {
            let mut resume = sandbox.snap(&["resume", input, "--no-launch", "--json"]);
            let run = resume.env("CLAUDE_CODE_USE_BEDROCK", variable).assert().success();
            let fresh = serde_json::from_slice(&run.get_output().stdout).unwrap();
            assert_eq!(manifest(&fresh)["frames"].as_array().unwrap().len() <= 2, is_limited);
        }
    }
}

#[test]
fn claude_code_gives_opus_4_6_the_long_window_only_when_asked() {
    let session = debugging("a").work(120).jsonl().replace("claude-fable-5-2", "claude-opus-4-6");
    let identity = json!({"type": "model", "identity": {"modelId": "claude-opus-4-6[1m]"}});
    let long = format!("{session}{}\n", json!({"type": "attachment", "attachment": identity}));
    for (session, model) in [(session, "claude-opus-4-6"), (long, "claude-opus-4-6[1m]")] {
        let sandbox = Sandbox::new();
        sandbox.write("a.jsonl", session);
        let fresh = sandbox.json(&["resume", "a.jsonl", "--no-launch"]);
        let tokens = &manifest(&fresh)["tokens"];
        let taken = tokens["frames"].as_u64().unwrap() + tokens["text"].as_u64().unwrap();
        assert_eq!((text(&fresh["model"]), taken > 50_000), (model, model.ends_with("[1m]")));
    }
}

#[test]
fn a_session_that_went_on_after_a_render_keeps_its_edits_and_its_bundle_says_what_it_lacks() {
    let sandbox = Sandbox::new();
    save_in_claude(&sandbox, "a", &debugging("a"));
    sandbox.stdout(&["render", "a", "--pin", "Spare the queue."]);
    let edited = sandbox.read("a.snap/HANDOFF.md").replace("## Goal\n", "## Goal\n- By Friday.\n");
    sandbox.write("a.snap/HANDOFF.md", edited);
    let said = || {
        let run = sandbox.snap(&["resume", "a.snap", "--no-launch"]).assert().success();
        String::from_utf8_lossy(&run.get_output().stderr).into_owned()
    };
    assert!(!said().contains("later turns"));

    save_in_claude(&sandbox, "a", &debugging("a").user("And the cache?").reply("It is cold."));
    assert!(said().contains("has 2 later turns"));
    let message = json!(opening(&sandbox.json(&["resume", "a", "--no-launch"]))).to_string();
    for kept in ["Spare the queue.", "By Friday.", "And the cache?"] {
        assert!(message.contains(kept), "{kept}");
    }

    // Another session's bundle may have the same name.
    sandbox.write("other/a.jsonl", debugging("b").jsonl());
    let other = opening(&sandbox.json(&["resume", "other/a.jsonl", "--no-launch"]));
    assert!(!json!(other).to_string().contains("By Friday."));
}

#[test]
fn a_fresh_session_costs_what_its_opening_message_does() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", debugging("a").jsonl());
    let fresh = sandbox.json(&["resume", "a.jsonl", "--no-launch"]);
    let frames = manifest(&fresh)["tokens"]["frames"].as_u64().unwrap();
    sandbox.stdout(&["render", text(&fresh["id"]), "-o", "b.snap"]);
    for input in [text(&fresh["id"]), "b.snap"] {
        let kept = &sandbox.json(&["cost", input])["strategies"][0];
        assert!(frames > 0 && kept["tokens"].as_u64() > Some(frames), "{kept}");
        assert_eq!(kept["loses"], "nothing");
    }
}

#[test]
fn a_bundle_that_is_rendered_again_keeps_its_model_and_what_was_asked_of_it() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", debugging("a").jsonl());
    let asked =
        ["--model", "gpt-5.5", "--profile", "dense", "--budget", "30000", "--focus", "pool"];
    let before = sandbox.json(&[&["render", "a.jsonl"], &asked[..]].concat());
    let after = sandbox.json(&["render", "a.snap", "--pin", "Spare the queue."]);
    for key in ["model", "profile", "options"] {
        assert_eq!(after[key], before[key]);
    }
}

#[test]
fn several_sessions_are_rendered_by_their_ids() {
    let sandbox = Sandbox::new();
    for id in ["first", "second"] {
        save_in_claude(&sandbox, id, &debugging(id));
    }
    sandbox.stdout(&["render", "firs", "second", "-o", "all"]);
    assert!(sandbox.read("all/first.snap/HANDOFF.md").contains("stall in first"));
    assert!(sandbox.read("all/second.snap/HANDOFF.md").contains("stall in second"));
}
