//! What kept bundles share, and which of them go by themselves.

use std::collections::BTreeMap;
use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};

use serde_json::{Value, json};

use super::*;

const BUNDLES: &str = ".local/share/snapctx/bundles";

/// Has a hook keep `chat`, and returns the new bundle.
fn compact(sandbox: &Sandbox, chat: &Chat) -> String {
    let file = save_in_claude(sandbox, "a", chat);
    let request =
        json!({"client": "claude", "id": "a", "transcript": file, "cwd": project(sandbox)});
    let run = sandbox.snap(&["hook", "rescue"]).write_stdin(request.to_string()).assert().success();
    let answer = String::from_utf8_lossy(&run.get_output().stdout);
    answer.split([' ', '\'']).find(|word| word.ends_with(".snap")).unwrap().to_owned()
}

/// The bytes of all files, and of each inode once.
fn bytes(bundles: &[String]) -> (u64, u64) {
    let files = bundles.iter().flat_map(|bundle| fs::read_dir(bundle).unwrap());
    let sizes: Vec<_> =
        files.map(|it| it.unwrap().metadata().unwrap()).map(|it| (it.ino(), it.len())).collect();
    (sizes.iter().map(|it| it.1).sum(), BTreeMap::from_iter(sizes).values().sum())
}

fn resume(sandbox: &Sandbox, input: &str) -> Value {
    sandbox.json(&["resume", input, "--no-launch"])
}

#[test]
fn a_session_kept_17_times_takes_little_more_than_once() {
    let sandbox = Sandbox::new();
    let (mut chat, mut bundles, mut copies) = (debugging("a"), Vec::new(), 0);
    for round in 0..17 {
        chat = chat.user(format!("Go on with round-{round}-of-work.")).work(1).reply("Done.");
        bundles.push(compact(&sandbox, &chat));
        copies += bytes(&bundles[round..]).0;
    }
    let (last, shared) = (bytes(&bundles[16..]).0, bytes(&bundles).1);
    println!("{copies} bytes as copies, {shared} shared, {last} in the last bundle");
    // Each earlier one keeps only its unfinished last frame and its small files.
    assert!(shared < last + 16 * 300_000 && copies > 4 * shared);
    let listing = sandbox.stdout(&["bundles"]).replace(',', "");
    assert!(listing.contains(&format!("\n{} KB in all", shared.div_ceil(1000))), "{listing}");

    for (round, bundle) in bundles.iter().enumerate() {
        let manifest: Value =
            serde_json::from_slice(&fs::read(format!("{bundle}/manifest.json")).unwrap()).unwrap();
        let turns = manifest["source"]["turns"].as_u64().unwrap();
        assert!(sandbox.stdout(&["show", bundle, &turns.to_string()]).contains("Done."));
        sandbox.failure(&["show", bundle, &(turns + 1).to_string()]);
        let found = sandbox.stdout(&["grep", bundle, "round-[0-9]+-of-work"]);
        assert!(found.contains(&format!("round-{round}-of")), "{found}");
        assert!(!found.contains(&format!("round-{}-of", round + 1)), "{found}");
        sandbox.stdout(&["check", bundle]);
    }

    // A session that opens with the first has only its turns, and a render into it changes no other.
    let fresh = resume(&sandbox, &bundles[0]);
    compact(&sandbox, &chat);
    sandbox.stdout(&["render", text(&fresh["path"]), "-o", "joined.snap"]);
    let joined = sandbox.read("joined.snap/source.jsonl");
    assert!(joined.contains("round-0-of") && !joined.contains("round-1-of"));
    let before = sandbox.files(&bundles[16]);
    sandbox.stdout(&["render", &bundles[0], "-o", &bundles[0], "--profile", "classic"]);
    assert!(sandbox.files(&bundles[16]) == before);
}

#[test]
fn a_history_that_was_rewound_keeps_its_own_source() {
    let sandbox = Sandbox::new();
    let left = compact(&sandbox, &debugging("a").user("Try the left way."));
    compact(&sandbox, &debugging("a").user("Try the right way.").work(3));
    sandbox.stdout(&["grep", &left, "the left way"]);
}

#[test]
fn a_bundle_that_nothing_needs_goes_when_another_is_kept() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", debugging("a").jsonl());
    let all = [(); 4].map(|()| resume(&sandbox, "a.jsonl"));
    let [_, forked, named, elsewhere] = all.each_ref().map(|it| text(&it["bundle"]));
    let late = Chat::new("fork").user("x ".repeat(1 << 20)).user(format!("See {forked}"));
    save_in_claude(&sandbox, "fork", &late);
    fs::write(format!("{forked}/HANDOFF.md"), format!("## Goal\n- See {named}\n")).unwrap();
    let record = Path::new(elsewhere).with_extension("json");
    fs::write(&record, fs::read_to_string(&record).unwrap().replace(".claude", ".other")).unwrap();
    all.iter().for_each(|fresh| fs::remove_file(text(&fresh["path"])).unwrap());
    let in_review = sandbox.write(&format!("{BUNDLES}/new.snap/HANDOFF.md"), "");

    resume(&sandbox, "a.jsonl");
    // The sweep runs in the background, and removes a record after its bundle.
    let record = Path::new(text(&all[0]["bundle"])).with_extension("json");
    for _ in (0..1200).take_while(|_| record.exists()) {
        std::thread::sleep(Duration::from_millis(50));
    }
    let exists = all.each_ref().map(|fresh| Path::new(text(&fresh["bundle"])).exists());
    assert_eq!((exists, in_review.exists()), ([false, true, true, true], true));
    let prunable = |more: &[&str]| {
        let found = sandbox.json(&[&["bundles", "--prune", "--dry-run"], more].concat());
        found.as_array().unwrap().iter().map(|it| it["path"].clone()).collect::<Vec<_>>()
    };
    assert!(prunable(&["--unattended"]).is_empty());
    assert_eq!(prunable(&[]), [elsewhere]);
}

#[test]
fn what_cannot_be_read_may_need_any_bundle() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", debugging("a").jsonl());
    let fresh = resume(&sandbox, "a.jsonl");
    fs::remove_file(text(&fresh["path"])).unwrap();
    let is_spared = || sandbox.json(&["bundles", "--prune", "--dry-run"]) == json!([]);

    let damaged = sandbox.write(".codex/sessions/rollout.jsonl.zst", "not compressed");
    assert!(is_spared());
    fs::remove_file(damaged).unwrap();
    let unmounted = sandbox.path(".claude/projects/drive");
    symlink(sandbox.path("nowhere"), &unmounted).unwrap();
    assert!(is_spared());
    fs::remove_file(unmounted).unwrap();
    assert!(!is_spared());
    let bundle = Path::new(text(&fresh["bundle"]));
    fs::write(bundle.with_extension("json"), r#"{"version": 99}"#).unwrap();
    last_written(bundle, 48);
    assert!(is_spared());
}
