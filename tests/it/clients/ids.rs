//! `show`, `grep`, `check` and `report` on a session: by its id, by the start of that, or by default.

use super::*;

const ID: &str = "7f3a9c01-aaaa";

fn with_session() -> Sandbox {
    let sandbox = Sandbox::new();
    save_in_claude(&sandbox, ID, &debugging(ID));
    sandbox
}

#[test]
fn a_session_answers_as_its_bundle_does_and_nothing_is_written() {
    let sandbox = Sandbox::new();
    let file = save_in_claude(&sandbox, ID, &debugging(ID));
    let helper = Chat::new(ID).user("Find the pool.").reply("The pool is in pool.rs.");
    let helper_file = file.with_extension("").join("subagents/agent-1.jsonl");
    sandbox.write(helper_file.to_str().unwrap(), helper.jsonl());
    sandbox.stdout(&["render", ID, "-o", "out.snap"]);
    let before = sandbox.files("");
    for (command, rest) in [
        ("show", &[][..]),
        ("show", &["2-4"]),
        ("show", &["a1.2"]),
        ("show", &["--subagents"]),
        ("show", &["2-4", "--drawn"]),
        ("grep", &["-i", "POOL", "-C", "1"]),
        ("grep", &["pool", "--no-subagents"]),
    ] {
        let of = |subject: &[&str]| sandbox.stdout(&[&[command], subject, rest].concat());
        let wanted = of(&["out.snap"]);
        assert!(wanted.contains("pool"), "{command} {rest:?}");
        for subject in [&[ID][..], &["7f3a"], &[]] {
            assert_eq!(of(subject), wanted, "{command} {subject:?} {rest:?}");
        }
    }
    assert!(sandbox.files("") == before);
}

#[test]
fn a_resumed_session_keeps_the_numbers_of_its_frames_or_says_that_it_cannot() {
    let sandbox = with_session();
    let fresh = sandbox.json(&["resume", "7f3a", "--no-launch"]);
    let (id, bundle) = (text(&fresh["id"]), text(&fresh["bundle"]));
    assert_eq!(sandbox.stdout(&["show", id, "2-40"]), sandbox.stdout(&["show", bundle, "2-40"]));
    std::fs::remove_dir_all(bundle).unwrap();
    assert!(sandbox.failure(&["show", id, "1"]).contains("lost their numbers"));
}

#[test]
fn several_matches_are_listed_and_a_whole_id_is_one() {
    let sandbox = with_session();
    let longer = format!("{ID}-b");
    save_in_claude(&sandbox, &longer, &debugging(&longer));
    let listed = sandbox.failure(&["show", "7f3a", "1"]);
    assert!(listed.contains(&format!("{ID}  claude")) && listed.contains(&longer), "{listed}");
    assert!(sandbox.stdout(&["show", ID, "1"]).contains(&format!("{ID}.")));
    for word in ["7f3", "3a9c"] {
        assert!(sandbox.failure(&["show", word, "1"]).contains("no session with that id"));
    }
}

#[test]
fn a_word_with_two_readings_is_a_bundle_then_turns_then_an_id() {
    let sandbox = Sandbox::new();
    save_in_claude(&sandbox, "0002-x", &debugging("0002-x"));
    assert_eq!(sandbox.json(&["show", "0002"]), sandbox.json(&["show", "0002", "2"]));
    sandbox.write("other.jsonl", Chat::new("other").user("Another task.").reply("Done.").jsonl());
    sandbox.stdout(&["render", "other.jsonl", "-o", "0002"]);
    assert!(sandbox.stdout(&["show", "0002"]).contains("Another task."));
    assert!(sandbox.stdout(&["grep", "0002", "task"]).contains("Another task."));
    sandbox.snap(&["grep", "0002"]).assert().code(2);
    assert!(sandbox.stdout(&["grep", "0002-x"]).contains("Fix the stall"));
}

#[test]
fn behind_the_proxy_turns_are_not_taken_from_the_saved_session_unasked() {
    let sandbox = with_session();
    sandbox.snap(&["show", "2"]).env("SNAP_COMPACTING", "1").assert().code(1);
    sandbox.snap(&["show", ID, "2"]).env("SNAP_COMPACTING", "1").assert().success();
}

#[test]
fn check_and_report_bring_the_sessions_bundle_up_to_date_as_it_was_rendered() {
    let sandbox = with_session();
    assert!(sandbox.stdout(&["check"]).contains("1 evidenced"));
    sandbox.stdout(&["render", "--profile", "dense"]);
    save_in_claude(&sandbox, ID, &debugging(ID).user("One more thing."));
    let page = sandbox.json(&["report", "7f3a"]);
    assert!(sandbox.read(text(&page["report"])).contains("One more thing."));
    assert!(sandbox.read(&format!("{ID}.snap/manifest.json")).contains("\"dense\""));
    sandbox.write("summary.md", "- RULED OUT: disk. It is fine. [\"never printed anywhere\"]\n");
    sandbox.snap(&["check", "summary.md", "--transcript", "7f3a"]).assert().code(1).stderr("");
}
