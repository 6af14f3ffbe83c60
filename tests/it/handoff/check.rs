//! `snap check`, through the real binary.

use serde_json::Value;

use super::*;
use crate::chat::Chat;

const HANDOFF: &str = "b.snap/HANDOFF.md";

/// A rendered session whose evidence is in turn 3, and whose agent echoed a line in turn 5.
fn rendered(options: &[&str]) -> Sandbox {
    let chat = Chat::new("s")
        .user("Fix the login crash. Never push to main.\n```\nAlways reboot first.\n```")
        .shell("poolstat", "pool 3/50 in use")
        .shell("echo 'dns is healthy'", "dns is healthy")
        .reply("# Handoff draft\n## Constraints\n- Never push to main.\n- RULED OUT: the pool. [\"pool 3/50 in use\"]");
    let sandbox = Sandbox::new();
    sandbox.write("s.jsonl", chat.jsonl());
    sandbox.stdout(&[&["render", "s.jsonl", "-o", "b.snap"], options].concat());
    sandbox
}

fn edit(sandbox: &Sandbox, from: &str, to: &str) {
    let markdown = sandbox.read(HANDOFF);
    assert!(markdown.contains(from), "{markdown}");
    sandbox.write(HANDOFF, markdown.replace(from, to));
}

/// The kinds of the findings of a check that exits with `code`, and its whole report.
fn check(sandbox: &Sandbox, args: &[&str], code: i32) -> (Vec<String>, Value) {
    let run = sandbox.snap(&[&["check", "--json"], args].concat()).assert().code(code);
    let report: Value = serde_json::from_slice(&run.get_output().stdout).unwrap();
    let findings = report["findings"].as_array().unwrap().iter();
    (findings.map(|it| it["problem"].as_str().unwrap().to_owned()).collect(), report)
}

#[test]
fn a_fresh_handoff_is_clean() {
    let printed = rendered(&[]).stdout(&["check", HANDOFF]);
    assert_eq!(
        printed.replace('\\', "/"),
        "b.snap/HANDOFF.md:15: evidenced: RULED OUT: the pool.\n1 evidenced, 0 faults\n"
    );
}

#[test]
fn each_fault_fails_the_check_and_names_its_line() {
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    for (from, to, problem) in [
        ("pool 3/50 in use", "pool 0/50 in use", "unsupported"),
        (" [turn 3: \"pool 3/50 in use\"]", " Trust me.", "unsupported"),
        ("turn 3:", "turn 5:", "wrong_turn"),
        ("turn 3:", "turn 99999999999:", "wrong_turn"),
        ("- \"Never push to main.", "- \"Always push to main.", "wrong_turn"),
        ("- \"Never push to main.\"", "- “Always push to main.”", "wrong_turn"),
        (
            "Never push to main.\" [turn 1]",
            "Never push to main.\" [turn 1] See [turn 900].",
            "wrong_turn",
        ),
        ("the pool.", &format!("the pool of {secret}."), "secret"),
    ] {
        let sandbox = rendered(&[]);
        edit(&sandbox, from, to);
        let (problems, report) = check(&sandbox, &["b.snap"], 1);
        let line = sandbox.read(HANDOFF).lines().position(|line| line.contains(to)).unwrap() + 1;
        assert_eq!((&*problems[0], &report["findings"][0]["line"]), (problem, &line.into()));
        assert!(!report.to_string().contains(&secret));
    }
}

#[test]
fn a_citation_on_any_line_is_graded_as_the_report_grades_it() {
    let (pool, dns) = ("[turn 3: \"pool 3/50 in use\"]", "[turn 5: \"dns is healthy\"]");
    for (line, faults) in [
        (format!("Looked {pool}, and again {dns}."), 0),
        ("Cite as `[turn 3: \"the very words\"]`.".into(), 0),
        (format!("Looked {pool}, and again {}.", dns.replace('5', "3")), 1),
        ("Looked. [turn 3: \"pool 0/50\n  in use\"]".into(), 1),
        (pool.replace("turn 3", "turn 900"), 1),
        ("Looked [turn 3: “pool 3/50 in use”], and again [turn 3: “all is well”].".into(), 1),
    ] {
        let sandbox = rendered(&[]);
        edit(&sandbox, "## Verdicts", &format!("## Done\n- {line}\n\n## Verdicts"));
        assert_eq!(check(&sandbox, &["b.snap"], faults as i32).0, vec!["wrong_turn"; faults]);
        sandbox.stdout(&["report", "b.snap"]);
        let page = sandbox.read("b.snap/report.html");
        assert_eq!(page.matches("<span class=\"misquote\">").count(), faults, "{line}");
    }
}

#[test]
fn an_echo_is_graded_as_stated_and_missing_turns_are_filled_on_request() {
    let sandbox = rendered(&[]);
    edit(&sandbox, "- RULED OUT", "- RULED OUT: DNS. [\"dns is healthy\"]\n- RULED OUT");
    let before = sandbox.read(HANDOFF);
    let (problems, report) = check(&sandbox, &["b.snap"], 0);
    assert_eq!(problems, ["missing_turn"]);
    assert_eq!(report["verdicts"][0]["grade"], "stated");
    assert_lines(&check(&sandbox, &["b.snap", "--fill-turns"], 0).0, &[]);
    assert_eq!(sandbox.read(HANDOFF), before.replace("[\"dns", "[turn 5: \"dns"));
}

#[test]
fn a_changed_pin_is_a_fault_until_it_is_accepted() {
    let sandbox =
        rendered(&["--goal", "Fix all logins", "--done", "CI is green", "--pin", "Be brief"]);
    edit(&sandbox, "Fix all logins", "Fix one login");
    edit(&sandbox, "- \"Be brief\" (pinned)\n", "");
    sandbox.stdout(&["render", "s.jsonl", "-o", "b.snap"]);
    assert_eq!(check(&sandbox, &["b.snap"], 1).0, ["changed_pin", "changed_pin"]);
    assert_lines(&check(&sandbox, &["b.snap", "--accept"], 0).0, &[]);
    sandbox.stdout(&["render", "s.jsonl", "-o", "b.snap"]);
    assert_lines(&items(&sandbox.read(HANDOFF), "Goal"), &["Fix one login"]);
    assert_lines(&check(&sandbox, &["b.snap"], 0).0, &[]);
    edit(&sandbox, "Fix one login", "Fix no login");
    assert_eq!(check(&sandbox, &["b.snap"], 1).0, ["changed_pin"]);
}

#[test]
fn a_summary_written_elsewhere_is_checked_against_its_transcript() {
    let sandbox = rendered(&[]);
    sandbox.write(
        "summary.md",
        format!("We looked at the pool.\r\nDNS is not the cause.\r\n{}", "word ".repeat(600)),
    );
    let args = ["summary.md", "--transcript", "s.jsonl"];
    assert_eq!(check(&sandbox, &args, 0).0, ["left_out", "length"]);

    sandbox.write("summary.md", "* RULED OUT: the pool.\r\n  [\"3/50 in use\"]\r\n");
    assert_lines(&check(&sandbox, &[&args[..], &["--fill-turns"]].concat(), 0).0, &[]);
    assert_eq!(
        sandbox.read("summary.md"),
        "* RULED OUT: the pool.\r\n  [turn 3: \"3/50 in use\"]\r\n"
    );
    sandbox.snap(&["check", "summary.md"]).assert().code(2);
}
