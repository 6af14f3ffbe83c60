//! Files changed, with and without a repository at hand.

use std::fs::File;
use std::process::Command;
use std::time::{Duration, SystemTime};

use snapctx::internals::handoff::{Problem, Project};

use super::*;

const LONG_AGO: &str = "2001-01-01T00:00:00Z";

fn git(sandbox: &Sandbox, date: Option<&str>, line: &str) {
    let mut git = Command::new("git");
    git.env_clear().env("PATH", std::env::var_os("PATH").unwrap()).current_dir(sandbox.path(""));
    git.envs(date.map(|date| ("GIT_COMMITTER_DATE", date)));
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(line.split(' '));
    assert!(git.output().unwrap().status.success(), "git {line}");
}

/// A session, begun in 2010, that edited and committed `a.rs` in a repository with a file that was
/// already dirty.
fn session(sandbox: &Sandbox) -> Talk {
    sandbox.write("a.rs", "old");
    git(sandbox, None, "init -b trunk");
    git(sandbox, None, "add .");
    git(sandbox, Some(LONG_AGO), "commit -m first");
    let draft = File::create(sandbox.path("users-draft.md")).unwrap();
    draft.set_modified(SystemTime::UNIX_EPOCH + Duration::from_secs(1000)).unwrap();
    sandbox.write("a.rs", "new");
    sandbox.write("generated.rs", "");
    git(sandbox, None, "add a.rs generated.rs");
    git(sandbox, None, "commit -m second");
    sandbox.write("by sed.txt", "");
    let mut talk = Talk::new("Fix it").edit(sandbox.path("a.rs").to_str().unwrap(), "old", "new");
    talk.0.session.cwd = sandbox.path("").to_str().map(str::to_owned);
    talk.0.session.started = Some("2010-01-01T00:00:00Z".into());
    talk
}

#[test]
fn commits_hide_no_change_and_the_users_dirty_files_are_not_listed() {
    let sandbox = Sandbox::new();
    let talk = session(&sandbox);
    let expected = ["`a.rs`", "(from git): `by sed.txt`, `generated.rs`", "branch `trunk`, HEAD `"];
    assert_lines(&talk.items("Files changed"), &expected);
    assert!(!talk.handoff().markdown.contains("users-draft"));
    assert_lines(&talk.items("Notes"), &["No writer"]);
    sandbox.write("snap-campaign.json", "{}");
    assert_lines(&talk.items("Notes"), &["snap-campaign.json", "No writer"]);
}

#[test]
fn the_check_sees_the_working_tree_move_on() {
    let sandbox = Sandbox::new();
    let mut talk = session(&sandbox).run("cat generated.rs", "const SIZE: u8 = 50;");
    talk = talk.reply("RULED OUT: the size. [\"const SIZE: u8 = 50\"]");
    let handoff = talk.handoff();
    let findings = |talk: &Talk| {
        handoff::check(&handoff, &talk.0, Project::inspect(&talk.0).as_ref()).findings
    };
    assert!(findings(&talk).is_empty(), "{:?}", findings(&talk));

    talk.0.session.updated = Some("2011-01-01T00:00:00Z".into());
    sandbox.write("later.rs", "");
    git(&sandbox, None, "rm a.rs");
    git(&sandbox, None, "commit -m third");
    let findings = findings(&talk);
    assert!(findings.iter().all(|it| !it.fault) && findings[0].problem == Problem::Stale);
    let messages: Vec<_> = findings.into_iter().map(|it| it.message).collect();
    assert_lines(
        &messages,
        &["`generated.rs` has changed", "`a.rs` is not in", "is now on", "`later.rs`"],
    );
}

#[test]
fn a_file_whose_edits_were_undone_is_marked() {
    let undone = Talk::new("Fix it").edit("a.rs", "5", "60").edit("a.rs", "60", "5");
    assert_eq!(undone.items("Files changed"), ["`a.rs` (edited, then undone)"]);
    assert_eq!(undone.edit("a.rs", "5", "9").items("Files changed"), ["`a.rs`"]);
}
