//! The bundle on disk: what it refuses, and what survives a kill, a full disk or a second render.

use std::fs;
use std::process::Stdio;
use std::time::Duration;

use crate::chat::Chat;
use crate::support::Sandbox;

const NOTE: &str = "The staging key expires on Friday.";

fn session(calls: usize) -> String {
    Chat::new("a").user("Find the leak.").work(calls).jsonl()
}

/// A sandbox with `a.snap`, whose handoff was edited and whose transcript has grown since.
fn edited_and_grown() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", session(50));
    sandbox.stdout(&["render", "a.jsonl"]);
    sandbox.write(
        "a.snap/HANDOFF.md",
        format!("{}\n## Notes\n- {NOTE}\n", sandbox.read("a.snap/HANDOFF.md")),
    );
    sandbox.write("a.jsonl", session(120));
    sandbox
}

fn assert_whole(sandbox: &Sandbox) {
    assert!(sandbox.stdout(&["prompt", "a.snap"]).contains(NOTE));
    let turns = sandbox.json(&["show", "a.snap"]).as_array().unwrap().len();
    assert_eq!(sandbox.read("a.snap/source.jsonl").lines().count(), turns);
}

#[test]
fn bad_input_gets_one_error_and_changes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("empty.jsonl", "");
    sandbox.write("binary.jsonl", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\x06\x20");
    sandbox.write("a.jsonl", session(1));
    sandbox.write("b.jsonl", Chat::new("b").user("Another task.").jsonl());
    sandbox.write("one.txt", "first notes");
    sandbox.write("two.txt", "other notes");
    sandbox.write("papers/thesis.txt", "mine");
    sandbox.write("extension/manifest.json", r#"{"version": "1.0"}"#);
    sandbox.stdout(&["render", "a.jsonl"]);
    sandbox.stdout(&["render", "one.txt"]);
    let before = sandbox.files("");
    let cases: [(&[&str], &str); 9] = [
        (&["empty.jsonl"], "empty"),
        (&["binary.jsonl"], "binary"),
        (&["absent.jsonl"], "absent.jsonl"),
        (&["a.jsonl", "-o", "papers"], "thesis.txt"),
        (&["a.jsonl", "-o", "extension"], "not a bundle"),
        (&["a.jsonl", "-o", "one.txt"], "is a file"),
        (&["b.jsonl", "-o", "a.snap"], "another session"),
        (&["two.txt", "-o", "one.snap"], "another session"),
        (&["b.jsonl", "--budget", "10"], "budget"),
    ];
    for (args, cause) in cases {
        let error = sandbox.failure(&[&["render"], args].concat());
        assert!(error.contains(cause) && error.lines().count() == 1, "{args:?}: {error}");
        assert!(sandbox.files("") == before && !sandbox.path("b.snap").exists(), "{args:?}");
    }
}

#[test]
fn a_grown_transcript_leaves_full_frames_and_a_persons_files_alone() {
    let sandbox = edited_and_grown();
    sandbox.write("a.snap/my-notes.txt", "mine");
    let written =
        || fs::metadata(sandbox.path("a.snap/frame-001.png")).unwrap().modified().unwrap();
    let before = written();
    sandbox.stdout(&["render", "a.jsonl"]);
    assert_eq!(written(), before);
    assert_eq!(sandbox.read("a.snap/my-notes.txt"), "mine");
    assert_whole(&sandbox);

    sandbox.stdout(&["render", "a.jsonl", "-o", "fresh"]);
    let frames =
        |folder| sandbox.files(folder).into_iter().filter(|(name, _)| name.ends_with(".png"));
    assert!(frames("a.snap").eq(frames("fresh")));
}

#[test]
fn a_damaged_frame_is_reported_and_drawn_again() {
    let sandbox = edited_and_grown();
    sandbox.write("a.snap/frame-001.png", "torn");
    assert!(sandbox.failure(&["prompt", "a.snap"]).contains("frame-001.png"));
    sandbox.stdout(&["render", "a.jsonl"]);
    assert_whole(&sandbox);
}

#[test]
fn a_handoff_saved_on_windows_reads_the_same() {
    let sandbox = edited_and_grown();
    let clean = sandbox.stdout(&["prompt", "a.snap"]);
    sandbox.write(
        "a.snap/HANDOFF.md",
        format!("\u{feff}{}", sandbox.read("a.snap/HANDOFF.md").replace('\n', "\r\n")),
    );
    assert!(sandbox.stdout(&["prompt", "a.snap"]) == clean);
}

#[test]
fn renders_at_once_take_turns() {
    let sandbox = edited_and_grown();
    for output in ["a.snap", "new.snap"] {
        let start = || {
            sandbox
                .process(&["render", "a.jsonl", "-o", output])
                .stdout(Stdio::null())
                .spawn()
                .unwrap()
        };
        for mut render in [start(), start(), start()] {
            assert!(render.wait().unwrap().success());
        }
        sandbox.stdout(&["prompt", output]);
    }
    assert_whole(&sandbox);
}

#[test]
fn a_kill_at_any_moment_leaves_a_whole_bundle() {
    let sandbox = edited_and_grown();
    for (step, profile) in (0..10).zip(["large", "balanced"].iter().cycle()) {
        let mut render = sandbox.process(&["render", "a.jsonl", "--profile", profile]);
        let mut render = render.stdout(Stdio::null()).spawn().unwrap();
        std::thread::sleep(Duration::from_millis(1 << step));
        render.kill().and_then(|()| render.wait()).unwrap();
        assert_whole(&sandbox);
    }
}

#[test]
fn a_commit_that_was_cut_short_is_finished_by_the_next_command() {
    let sandbox = edited_and_grown();
    sandbox.stdout(&["render", "a.jsonl", "-o", "committed"]);
    fs::rename(sandbox.path("committed"), sandbox.path("a.snap/.ready")).unwrap();
    fs::remove_file(sandbox.path("a.snap/.ready/.lock")).unwrap();
    sandbox.stdout(&["show", "a.snap", "241"]);
    assert!(!sandbox.path("a.snap/.ready").exists());
    assert_whole(&sandbox);
}

#[test]
fn a_newer_version_is_refused_by_name() {
    let sandbox = edited_and_grown();
    sandbox.write("a.snap/manifest.json", r#"{"version": 99, "frames": "elsewhere"}"#);
    for command in [["show", "a.snap"], ["render", "a.jsonl"]] {
        assert!(sandbox.failure(&command).contains("version 99"));
    }
}

#[test]
fn a_manifest_cannot_name_a_file_outside_its_bundle() {
    let sandbox = edited_and_grown();
    sandbox.write(
        "a.snap/manifest.json",
        sandbox.read("a.snap/manifest.json").replace("frame-001.png", "../a.jsonl"),
    );
    assert!(sandbox.failure(&["prompt", "a.snap"]).contains("not a frame of this bundle"));
}

#[cfg(unix)]
mod unix {
    use std::os::unix::fs::{PermissionsExt, symlink};

    use super::*;

    #[test]
    fn only_the_owner_can_read_a_bundle_and_git_ignores_it() {
        let sandbox = edited_and_grown();
        for name in sandbox.files("a.snap").into_keys().chain([String::new()]) {
            let mode =
                fs::metadata(sandbox.path("a.snap").join(&name)).unwrap().permissions().mode();
            assert_eq!(mode & 0o077, 0, "{name}");
        }
        assert_eq!(sandbox.read("a.snap/.gitignore"), "*\n");
    }

    #[test]
    fn a_link_inside_a_bundle_is_not_followed() {
        let sandbox = edited_and_grown();
        fs::remove_file(sandbox.path("a.snap/HANDOFF.md")).unwrap();
        symlink(sandbox.write("private.md", "private"), sandbox.path("a.snap/HANDOFF.md")).unwrap();
        assert!(sandbox.failure(&["prompt", "a.snap"]).contains("is a link"));
    }

    #[test]
    fn a_write_that_fails_leaves_the_old_bundle() {
        let sandbox = edited_and_grown();
        let before = sandbox.files("");
        // A limit on file size fails writes half-way, as a full disk does.
        let script = r#"trap '' XFSZ; ulimit -f 64; exec "$0" render a.jsonl -o "$1""#;
        for output in ["a.snap", "new.snap"] {
            let mut shell = sandbox.isolated("sh");
            let ended =
                shell.args(["-c", script, env!("CARGO_BIN_EXE_snap"), output]).output().unwrap();
            assert_eq!(ended.status.code(), Some(1));
            assert!(String::from_utf8_lossy(&ended.stderr).contains("cannot write"));
            assert!(sandbox.files("") == before && !sandbox.path("new.snap").exists());
        }
    }
}
