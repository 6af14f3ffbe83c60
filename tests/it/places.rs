//! Files, names and option values as users really have them.

use crate::chat::Chat;
use crate::support::{Sandbox, fixture};

fn with_chat() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", Chat::new("a").user("Fix the total.").work(3).jsonl());
    sandbox
}

#[test]
fn a_file_that_is_still_being_written_keeps_its_bundle() {
    let sandbox = Sandbox::new();
    let records = std::fs::read(fixture("formats/claude-code.jsonl")).unwrap();
    for (name, whole) in [("a.jsonl", &records[..]), ("b.txt", "a log that ends in €".as_bytes())]
    {
        for end in [whole.len() / 2, whole.len() - 1, whole.len()] {
            sandbox.write(name, &whole[..end]);
            sandbox.stdout(&["render", name]);
        }
    }
    assert!(sandbox.stdout(&["show", "b.snap"]).contains("ends in €"));
}

#[cfg(unix)]
#[test]
fn a_pipe_gives_the_bundle_that_standard_input_does() {
    let sandbox = with_chat();
    sandbox.snap(&["render", "/dev/stdin"]).write_stdin(sandbox.read("a.jsonl")).assert().success();
    sandbox.stdout(&["render", "a.jsonl"]);
    assert!(sandbox.files("transcript.snap") == sandbox.files("a.snap"));
}

#[cfg(target_os = "linux")]
#[test]
fn a_name_that_is_not_unicode_gives_a_bundle_that_the_message_can_name() {
    use std::os::unix::ffi::OsStrExt;

    let sandbox = with_chat();
    let name = sandbox.path("").join(std::ffi::OsStr::from_bytes(b"caf\xe9.jsonl"));
    std::fs::rename(sandbox.path("a.jsonl"), &name).unwrap();
    sandbox.snap(&["render"]).arg(name).assert().success();
    assert!(sandbox.stdout(&["prompt", "caf_.snap"]).contains("/caf_.snap 41-45"));
}

#[cfg(unix)]
#[test]
fn a_link_to_a_bundle_is_that_bundle_and_a_broken_one_is_named() {
    let sandbox = with_chat();
    std::os::unix::fs::symlink("real", sandbox.path("link")).unwrap();
    assert!(sandbox.failure(&["render", "a.jsonl", "-o", "link"]).contains("link to nothing"));
    sandbox.stdout(&["render", "a.jsonl", "-o", "real/"]);
    sandbox.stdout(&["render", "a.jsonl", "-o", "link", "--goal", "Ship it."]);
    assert!(sandbox.read("real/HANDOFF.md").contains("Ship it."));
}

#[test]
fn a_dash_is_no_place_to_write_to_and_an_empty_word_no_model() {
    let sandbox = with_chat();
    sandbox.stdout(&["render", "a.jsonl"]);
    sandbox.snap(&["render", "a.jsonl", "-o", "-"]).assert().code(2);
    sandbox.snap(&["report", "a.snap", "-o", "-"]).assert().code(2);
    sandbox.snap(&["render", "a.jsonl", "--model", ""]).assert().code(2);
    assert!(!sandbox.path("-").exists());
}

#[test]
fn extreme_sizes_render_or_name_a_budget_that_would_do() {
    let sandbox = with_chat();
    let most = u64::MAX.to_string();
    for images in ["auto", "always", "never"] {
        let render = ["render", "a.jsonl", "--images", images];
        for tail in ["0", &most] {
            sandbox.stdout(&[&render[..], &["--tail", tail, "--budget", &most]].concat());
            let args = [&render[..], &["--tail", tail, "--budget"]].concat();
            let error = sandbox.failure(&[&args[..], &["0"]].concat());
            let budget = error.split_once(" is enough").unwrap().0.rsplit(' ').next().unwrap();
            sandbox.stdout(&[&args[..], &[budget]].concat());
        }
    }
}

#[test]
fn grep_takes_the_flags_that_are_typed_by_habit() {
    let sandbox = with_chat();
    sandbox.stdout(&["render", "a.jsonl"]);
    let found = sandbox.stdout(&["grep", "a.snap", "-rniE", "THE (total|sum)"]);
    assert_eq!(found, "1:user:Fix the total.\n");
}

#[test]
fn a_render_removes_the_report_on_what_it_replaces() {
    let sandbox = with_chat();
    sandbox.stdout(&["render", "a.jsonl"]);
    sandbox.stdout(&["report", "a.snap"]);
    sandbox.failure(&["render", "a.jsonl", "--budget", "0"]);
    assert!(sandbox.path("a.snap/report.html").exists());
    sandbox.stdout(&["render", "a.jsonl", "--goal", "Something else."]);
    assert!(!sandbox.path("a.snap/report.html").exists());
}
