//! A bundle that is damaged, was left by a killed render, or has moved on from a message made of it.

use std::fs;
use std::time::Duration;

use serde_json::{Value, json};
use snapctx::{Bundle, Input, Options};

use crate::chat::Chat;
use crate::support::{Sandbox, fixture};

const NOTE: &str = "The staging key expires on Friday.";
const PIN: &str = "Keep the logs.";

/// A session with an attached image, and enough turns for a frame.
fn chat() -> Chat {
    let source = json!({"type": "base64", "media_type": "image/png", "data": "iVBORw0KGgoAAAAA"});
    let asked =
        json!([{"type": "text", "text": "Find the leak."}, {"type": "image", "source": source}]);
    Chat::new("a").user(asked).work(12)
}

/// A sandbox with `a.snap`, which has every kind of file, a pin and an edit.
fn rendered() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", chat().jsonl());
    for name in ["one", "two"] {
        let subagent = Chat::new("a").user(format!("Read log {name}.")).reply("It is clean.");
        sandbox.write(&format!("a/subagents/agent-{name}.jsonl"), subagent.jsonl());
    }
    sandbox.stdout(&["render", "a.jsonl", "--images", "always", "--pin", PIN]);
    let edited = format!("{}\n## Notes\n- {NOTE}\n", sandbox.read("a.snap/HANDOFF.md"));
    sandbox.write("a.snap/HANDOFF.md", edited);
    sandbox.stdout(&["render", "a.jsonl", "--images", "always"]);
    sandbox
}

/// A file's content after each kind of damage; `None` is a file that is gone.
fn damages(sound: &[u8]) -> [Option<Vec<u8>>; 5] {
    let half = sound[..sound.len() / 2].to_vec();
    [None, Some(vec![]), Some(vec![0; sound.len()]), Some(vec![0xff; sound.len()]), Some(half)]
}

fn damage(sandbox: &Sandbox, name: &str, content: Option<Vec<u8>>) {
    let path = sandbox.path("a.snap").join(name);
    content.map_or_else(|| fs::remove_file(&path), |it| fs::write(&path, it)).unwrap();
}

fn message(sandbox: &Sandbox, bundle: &str) -> Value {
    sandbox.json(&["prompt", bundle])["content"].clone()
}

/// Renders a session that opens with `message`, and says whether a gap was reported.
fn has_gap(sandbox: &Sandbox, message: &Value) -> bool {
    let _ = fs::remove_dir_all(sandbox.path("next.snap"));
    sandbox.write("next.jsonl", Chat::new("next").user(message.clone()).reply("Loaded.").jsonl());
    sandbox.json(&["render", "next.jsonl"])["losses"].to_string().contains("missing_bundle")
}

#[test]
fn a_render_mends_any_file_that_is_missing_emptied_or_damaged() {
    let sandbox = rendered();
    let (sound, sent) = (sandbox.files("a.snap"), message(&sandbox, "a.snap"));
    assert_eq!(sound.len(), 12, "{:?}", sound.keys());
    for (name, content) in &sound {
        // A person's files: they decide what these hold.
        let tried = if ["HANDOFF.md", ".gitignore", ".lock"].contains(&&**name) { 3 } else { 5 };
        for (kind, damaged) in damages(content).into_iter().enumerate().take(tried) {
            damage(&sandbox, name, damaged);
            let prompt = sandbox.snap(&["prompt", "a.snap", "--json"]).output().unwrap();
            match serde_json::from_slice::<Value>(&prompt.stdout) {
                Ok(prompt) => assert!(prompt["content"] == sent, "{name} {kind}"),
                Err(_) => assert!(String::from_utf8_lossy(&prompt.stderr).contains(name)),
            }

            sandbox.stdout(&["render", "a.jsonl", "--images", "always"]);
            let mut mended = sandbox.files("a.snap");
            if name.to_lowercase().starts_with("handoff") {
                sandbox.stdout(&["check", "a.snap"]);
                assert!(sandbox.stdout(&["prompt", "a.snap"]).contains("Find the leak."));
                assert!(name == "HANDOFF.md" || mended["HANDOFF.md"] == sound["HANDOFF.md"]);
                sound.iter().for_each(|(name, it)| damage(&sandbox, name, Some(it.clone())));
                mended = sandbox.files("a.snap");
            }
            assert!(mended == sound, "{name} {kind}");
        }
    }
}

#[test]
fn one_changed_bit_in_a_frame_is_never_sent() {
    let sandbox = rendered();
    let mut png = sandbox.files("a.snap").remove("frame-001.png").unwrap();
    png[5_000] ^= 1;
    damage(&sandbox, "frame-001.png", Some(png));
    assert!(sandbox.failure(&["prompt", "a.snap"]).contains("frame-001.png"));
    sandbox.stdout(&["render", "a.snap", "--images", "always"]);
    sandbox.stdout(&["prompt", "a.snap"]);
}

#[test]
fn a_handoff_that_lost_its_state_still_follows_the_session() {
    let sandbox = rendered();
    sandbox.write("a.jsonl", chat().user("Now check the cache.").jsonl());
    sandbox.stdout(&["render", "a.jsonl"]);
    damage(&sandbox, "handoff.json", Some("{}".into()));
    sandbox.write("a.jsonl", chat().user("Now check the cache.").user("Now the queue.").jsonl());
    sandbox.stdout(&["render", "a.jsonl"]);
    let handoff = sandbox.read("a.snap/HANDOFF.md");
    assert!([NOTE, PIN, "Now the queue."].iter().all(|line| handoff.contains(line)), "{handoff}");
    assert!(!handoff.contains("Now check the cache."), "{handoff}");
}

#[test]
fn a_damaged_bundle_is_rendered_from_its_source_or_refused_but_never_taken_for_transcripts() {
    for name in ["manifest.json", "handoff.json", "message.json", "frame-001.png", "source.jsonl"] {
        for content in [None, Some(vec![])] {
            let sandbox = rendered();
            let turns = sandbox.json(&["show", "a.snap"]);
            damage(&sandbox, name, content);
            if name == "source.jsonl" {
                let before = sandbox.files("");
                assert!(sandbox.failure(&["render", "a.snap"]).contains(name));
                assert!(sandbox.files("") == before);
            } else {
                sandbox.stdout(&["render", "a.snap"]);
                assert!(sandbox.stdout(&["prompt", "a.snap"]).contains(NOTE), "{name}");
                assert!(sandbox.json(&["show", "a.snap"]) == turns, "{name}");
            }
            sandbox.stdout(&["render", "a.jsonl"]);
        }
    }
}

#[test]
fn a_damaged_bundle_is_still_refused_to_another_session() {
    let sandbox = rendered();
    sandbox.write("b.jsonl", Chat::new("b").user("Another task.").jsonl());
    for name in ["manifest.json", "source.jsonl"] {
        damage(&sandbox, name, Some(vec![]));
        let before = sandbox.files("");
        assert!(sandbox.failure(&["render", "b.jsonl", "-o", "a.snap"]).contains("this session's"));
        assert!(sandbox.files("") == before);
    }
}

#[test]
fn every_state_that_a_killed_render_leaves_is_recovered() {
    let sandbox = rendered();
    let old = sandbox.files("a.snap");
    sandbox.write("a.jsonl", chat().work(1).jsonl());
    sandbox.stdout(&["render", "a.jsonl", "--images", "never"]);
    let new = sandbox.files("a.snap");
    let mut order: Vec<_> = new.keys().filter(|name| *name != ".lock").collect();
    order.sort_by_key(|name| (*name == "manifest.json", *name != "HANDOFF.md"));
    let commands: [&[&str]; 3] =
        [&["check", "a.snap"], &["resume", "a.snap", "--no-launch"], &["render", "a.snap"]];
    for (moved, is_first) in (0..=order.len()).flat_map(|moved| [(moved, false), (moved, true)]) {
        fs::remove_dir_all(sandbox.path("a.snap")).unwrap();
        fs::create_dir_all(sandbox.path("a.snap/.ready")).unwrap();
        for (name, content) in old.iter().filter(|(name, _)| !is_first || *name == ".lock") {
            sandbox.write(&format!("a.snap/{name}"), content);
        }
        for (at, name) in order.iter().enumerate() {
            let place = if at < moved { "a.snap" } else { "a.snap/.ready" };
            sandbox.write(&format!("{place}/{name}"), &new[*name]);
        }
        sandbox.snap(commands[moved % 3]).timeout(Duration::from_mins(2)).assert().success();
        let bundle = Bundle::open(sandbox.path("a.snap")).unwrap();
        assert!(bundle.turns.len() == 27 && bundle.handoff.markdown.contains(NOTE), "{moved}");
        assert!(!sandbox.path("a.snap/.ready").exists());
        assert_eq!(sandbox.path("a.snap/frame-001.png").exists(), !bundle.frames.is_empty());
    }
    for left in [".staging/source.jsonl", ".staging", ".ready"] {
        sandbox.write(&format!("a.snap/{left}"), "torn");
        sandbox.stdout(&["render", "a.jsonl"]);
        assert!(!sandbox.path("a.snap").join(left).exists());
    }
}

#[test]
fn a_message_is_joined_to_its_own_history_and_no_other() {
    let sandbox = Sandbox::new();
    let same = "The same opening, which is longer than any that a short digest would take in.\n";
    let render = |changed: usize, last: &str| {
        let reply = |chat: Chat, turn| chat.user(format!("{same}{}", u8::from(turn == changed)));
        sandbox.write("a.jsonl", (1..300).fold(Chat::new("a"), reply).reply(last).jsonl());
        sandbox.stdout(&["render", "a.jsonl", "--images", "never"]);
    };
    render(0, "It is");
    let sent = message(&sandbox, "a.snap");
    for (changed, last) in [(1, "It is"), (257, "It is"), (299, "It is"), (0, "It was"), (0, "It")]
    {
        render(changed, last);
        assert!(has_gap(&sandbox, &sent), "{changed} {last}");
    }
    render(0, "It is the pool.");
    assert!(!has_gap(&sandbox, &sent));
    assert_eq!(Bundle::open(sandbox.path("next.snap")).unwrap().turns[299].text, "It is");
}

#[test]
fn a_message_of_version_1_is_joined_before_and_after_its_bundle_is_rendered_again() {
    let sandbox = Sandbox::new();
    for (name, content) in sandbox.files(&fixture("stored/1/bundle")) {
        sandbox.write(&format!("a.snap/{name}"), content);
    }
    let sent = message(&sandbox, "a.snap");
    assert!(!has_gap(&sandbox, &sent));
    assert_eq!(sandbox.json(&["render", "a.snap"])["version"], 2);
    assert!(!has_gap(&sandbox, &sent));
}

#[test]
fn a_bundle_is_its_sessions_own_though_an_old_turn_is_redacted_differently() {
    let sandbox = Sandbox::new();
    let secret = ["q8Zr4Lw9", "Xt2Vb7Nk", "5Hd3Jm6P"].concat();
    let render = |texts: &[&str]| {
        let messages = texts.iter().map(|text| json!({"role": "user", "content": text}));
        sandbox.write("a.json", Value::from_iter(messages).to_string());
        sandbox.snap(&["render", "a.json"]).output().unwrap().status.success()
    };
    let (bare, named) = (format!("Try {secret} here."), format!("API_KEY={secret}"));
    assert!(render(&[&bare, &bare]) && sandbox.read("a.snap/source.jsonl").contains(&secret));
    assert!(!render(&[&bare.replace("here", "there"), &bare, &named]));
    assert!(render(&[&bare, &format!("{bare}\nAnd go on."), &named]));
    assert!(!sandbox.read("a.snap/source.jsonl").contains(&secret));
}

#[test]
fn a_bundle_in_memory_is_saved_over_any_other() {
    let sandbox = rendered();
    let (path, before) = (sandbox.path("a.snap"), sandbox.files("a.snap"));
    Bundle::open(&path).unwrap().save(&path).unwrap();
    assert!(sandbox.files("a.snap") == before);

    let options = Options::default();
    let of = |calls| {
        let session = Chat::new("b").user("Another task.").work(calls).jsonl();
        snapctx::render(Input::Bytes(session.as_bytes()), &options).unwrap()
    };
    let written = || fs::metadata(path.join("frame-001.png")).unwrap().modified().unwrap();
    of(50).save(&path).unwrap();
    let (first, grown) = (written(), of(60));
    grown.save(&path).unwrap();
    let saved = Bundle::open(&path).unwrap();
    assert_eq!((written(), &saved.manifest), (first, &grown.manifest));
    assert!(saved.frames == grown.frames && saved.turns == grown.turns);
    assert!(saved.handoff == grown.handoff && saved.attachments.is_empty());
    assert!(sandbox.failure(&["grep", "a.snap", "It is clean"]).is_empty());
    assert!(grown.save(sandbox.path("a")).unwrap_err().to_string().contains("not a bundle"));
}
