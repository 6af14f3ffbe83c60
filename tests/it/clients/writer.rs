//! `--writer`, with a script in the place of Claude Code. `tests/e2e` runs the real clients.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::*;

const GOOD: &str = "- CONFIRMED: a lease is held. [\"lease 7f3a9c\"]";
const INVENTED: &str = "- CONFIRMED: the disk is full. [\"no space left on device\"]";

/// Holds `a.jsonl`, and a `claude` that runs `script`.
fn with_client(script: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonl", debugging("a").jsonl());
    put_program(&sandbox, "bin/claude", script);
    sandbox
}

/// A script that saves each line that it is sent in `heard`, and says the next of `messages`.
fn saying(messages: &[Value]) -> String {
    let step = |message: &Value| {
        let line = shlex::try_quote(&message.to_string()).unwrap().into_owned();
        format!("read -r line || exit; printf '%s\\n' \"$line\" >>~/heard; printf '%s\\n' {line}\n")
    };
    messages.iter().map(step).collect()
}

fn answer(text: &str) -> Value {
    json!({"type": "result", "is_error": false, "result": text})
}

fn draft(lines: &[&str]) -> Value {
    answer(&format!("# Handoff draft\n\n## Verdicts\n{}\n", lines.join("\n")))
}

fn lookup(name: &str, arguments: Value) -> Value {
    let call =
        json!({"id": 1, "method": "tools/call", "params": {"name": name, "arguments": arguments}});
    json!({"type": "control_request", "request": {"subtype": "mcp_message", "message": call}})
}

/// What a command that must succeed says on standard error, with the script as the only client.
fn notes(sandbox: &Sandbox, args: &[&str]) -> String {
    let mut command = sandbox.snap(&[args, &["--writer", "claude"]].concat());
    let run = command.env("PATH", sandbox.path("bin")).assert().success();
    String::from_utf8(run.get_output().stderr.clone()).unwrap()
}

#[test]
fn whatever_goes_wrong_is_named_and_the_plain_handoff_stands() {
    let overloaded = json!({"type": "result", "is_error": true, "result": "API Error: 529"});
    let endless = vec![lookup("show", json!({"turns": "1"})); 61];
    for (script, cause) in [
        ("echo 'credit is too low' >&2; exit 1".into(), "without an answer. credit is too low"),
        ("echo 'not JSON'; echo '[1]'; printf '\\377\\n'".into(), "without an answer"),
        (saying(&[overloaded]), "API Error: 529"),
        (saying(&[answer("Happy to help!")]), "no draft: \"Happy to help!\""),
        (saying(&[answer("")]), "no draft"),
        (saying(&[draft(&[INVENTED]), draft(&[INVENTED])]), "every line was refused"),
        (saying(&endless), "past its 30 lookups"),
    ] {
        let sandbox = with_client(&script);
        sandbox.stdout(&["render", "a.jsonl", "-o", "plain.snap"]);
        let notes = notes(&sandbox, &["render", "a.jsonl"]);
        assert!(notes.contains("the plain handoff stands") && notes.contains(cause), "{notes}");
        assert!(sandbox.files("a.snap") == sandbox.files("plain.snap"), "{cause}");
    }
}

#[test]
fn a_signal_ends_the_client_and_leaves_no_folder() {
    use std::os::unix::process::ExitStatusExt;
    let writer = ["render", "a.jsonl", "--writer", "claude"].as_slice();
    let eye_test = ["eval", "run", "--with", "claude", "--model", "claude-opus-5-6"].as_slice();
    for (args, name, number) in [(writer, "INT", 2), (writer, "TERM", 15), (eye_test, "INT", 2)] {
        let sandbox = with_client(&format!("kill -{name} $PPID; while read -r line; do :; done"));
        std::fs::create_dir(sandbox.path("tmp")).unwrap();
        let mut command = sandbox.process(args);
        command.env("PATH", sandbox.path("bin")).env("TMPDIR", sandbox.path("tmp"));
        assert_eq!(command.output().unwrap().status.signal(), Some(number));
        assert_eq!(sandbox.path("tmp").read_dir().unwrap().count(), 0);
    }
}

#[test]
fn a_client_that_hangs_is_ended() {
    let sandbox = with_client("echo $$ >~/pid; exec /bin/sleep 600");
    let notes = notes(&sandbox, &["render", "a.jsonl", "--writer-timeout", "1"]);
    assert!(notes.contains("stands: it did not finish in 1 s"), "{notes}");
    let probe = format!("kill -0 {}", sandbox.read("pid").trim());
    assert!(!sandbox.isolated("sh").args(["-c", &probe]).output().unwrap().status.success());
}

#[test]
fn a_missing_client_still_leaves_a_session_to_resume() {
    let sandbox = with_client("");
    std::fs::remove_file(sandbox.path("bin/claude")).unwrap();
    let notes = notes(&sandbox, &["resume", "a.jsonl", "--no-launch"]);
    assert!(notes.contains("it is not on PATH") && notes.contains("claude --resume"), "{notes}");
    assert_eq!(sandbox.json(&["bundles"]).as_array().unwrap().len(), 1);
}

#[test]
fn refused_lines_are_sent_back_once_and_the_better_draft_stands() {
    let mended = "- CONFIRMED: the pool has room. [\"3/50 in use\"]";
    for (second, report) in [
        (draft(&[GOOD, mended]), "2 accepted, 0 refused"),
        (answer("Sorry."), "1 accepted, 1 refused"),
        (Value::Null, "1 accepted, 1 refused"),
    ] {
        let sandbox = with_client(&saying(&[draft(&[GOOD, INVENTED]), second]));
        let notes = notes(&sandbox, &["render", "a.jsonl", "--json"]);
        assert!(notes.contains(report), "{notes}");
        assert_eq!(notes.contains("the disk is full"), report.contains("1 refused"));
        assert!(sandbox.read("heard").lines().nth(1).unwrap().contains("the disk is full"));

        sandbox.stdout(&["render", "a.jsonl"]);
        let handoff = sandbox.read("a.snap/HANDOFF.md");
        assert!(handoff.contains("a lease is held") && !handoff.contains("the disk is full"));
        assert_eq!(handoff.contains("the pool has room"), report.contains("0 refused"));
    }
}

#[test]
fn lookups_reach_only_this_history() {
    let other = json!({"pattern": "stall in", "bundle": "b.snap"});
    let wrong = json!({"lines": 3});
    let sandbox =
        with_client(&saying(&[lookup("grep", other), lookup("show", wrong), draft(&[GOOD])]));
    sandbox.write("b.jsonl", debugging("b").jsonl());
    sandbox.stdout(&["render", "b.jsonl"]);
    notes(&sandbox, &["render", "a.jsonl"]);
    let heard = sandbox.read("heard");
    assert!(heard.contains("1:user:Fix the stall in a.") && !heard.contains("stall in b"));
    assert!(heard.contains("missing field `turns`"), "{heard}");
}

#[test]
fn the_frames_suit_the_writers_model_and_the_bundle_stays_the_readers() {
    let copy = "echo \"$@\" >~/arguments; /bin/cp session.jsonl ~/sent.jsonl\n";
    let sandbox = with_client(&(copy.to_owned() + &saying(&[draft(&[GOOD])])));
    let reader = ["render", "a.jsonl", "--profile", "dense", "--images", "always"];
    notes(&sandbox, &[&reader[..], &["--writer-model", "claude-haiku-4-5"]].concat());
    assert!(sandbox.read("arguments").contains("--model claude-haiku-4-5"));
    assert!(sandbox.read("a.snap/manifest.json").contains("\"dense\""));

    sandbox.stdout(&["render", "a.jsonl", "-o", "own.snap", "--model", "claude-haiku-4-5"]);
    let frames = snapctx::Bundle::open(sandbox.path("own.snap")).unwrap().frames;
    let sent: Value = serde_json::from_str(&sandbox.read("sent.jsonl")).unwrap();
    let blocks = sent["message"]["content"].as_array().unwrap().iter();
    let sent =
        blocks.filter_map(|block| BASE64_STANDARD.decode(block["source"]["data"].as_str()?).ok());
    assert!(!frames.is_empty() && sent.eq(frames));
}

#[test]
fn each_transcript_of_a_batch_gets_its_draft() {
    let sandbox = with_client(&saying(&[draft(&[GOOD, INVENTED])]));
    sandbox.write("b.jsonl", debugging("b").jsonl());
    let notes = notes(&sandbox, &["render", "a.jsonl", "b.jsonl"]);
    assert!(notes.contains("b.snap: in the draft, line 5 is refused"), "{notes}");
    for handoff in ["a.snap/HANDOFF.md", "b.snap/HANDOFF.md"] {
        assert!(sandbox.read(handoff).contains("a lease is held"));
    }
}

#[test]
fn a_resumed_bundle_gets_the_draft_and_keeps_its_edits() {
    let sandbox = with_client(&saying(&[draft(&[GOOD])]));
    sandbox.stdout(&["render", "a.jsonl"]);
    let edited =
        sandbox.read("a.snap/HANDOFF.md").replace("## Goal\n", "## Goal\n- Ship by Friday.\n");
    sandbox.write("a.snap/HANDOFF.md", edited);
    notes(&sandbox, &["resume", "a.snap", "--no-launch"]);
    let sessions: Vec<_> = sandbox.files(".claude/projects").into_values().collect();
    let [session] = &sessions[..] else { panic!("{} sessions", sessions.len()) };
    let session = String::from_utf8_lossy(session);
    assert!(session.contains("a lease is held") && session.contains("Ship by Friday."));
    assert_eq!(sandbox.json(&["bundles"]).as_array().unwrap().len(), 1);
}
