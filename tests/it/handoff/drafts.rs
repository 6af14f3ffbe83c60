//! A writer's draft: its ways in, what is refused of it, and how it lasts.

use snapctx::internals::handoff::Reason;

use super::*;
use crate::chat::Chat;

const DRAFT: &str = r#"# Handoff draft
## Goal
- "Fix the login crash." (not finished)
## Constraints
- "push to main" [turn 9]
## Verdicts
- RULED OUT: the pool. ["pool 3/50 in use"]
- CONFIRMED: DNS. ["lookup took 9 s"]
## Next
- Read the session store.
"#;

fn session() -> Talk {
    Talk::new("Fix the login crash. Never push to main.")
        .run("poolstat", "pool 3/50 in use")
        .reply("It turns out that the pool is nearly empty all the time.")
}

#[test]
fn every_way_in_gives_the_same_checked_lines() {
    let recorded = session().call("mcp__snap__record", &[("draft", DRAFT)], false, "ok");
    let saved =
        format!("\u{feff}Here it is.\n```md\n{DRAFT}```\nAnything else?").replace('\n', "\r\n");
    for handoff in [
        session().drafted(DRAFT, None),
        session().drafted(&saved, None),
        session().drafted(&DRAFT.replace("## ", "### ").replace("\n- ", "\n1. "), None),
        session().reply(DRAFT).handoff(),
        session().reply(&format!("```markdown\n{DRAFT}```")).handoff(),
        recorded.handoff(),
    ] {
        let lines = |title| items(&handoff.markdown, title);
        assert_eq!(
            lines("Goal"),
            ["\"Fix the login crash.\" [turn 1] Writer's note: not finished."]
        );
        assert_eq!(lines("Constraints"), ["\"Never push to main.\" [turn 1]"]);
        assert_eq!(lines("Verdicts"), ["RULED OUT: the pool. [turn 3: \"pool 3/50 in use\"]"]);
        assert_lines(&lines("Next"), &["Read the session store. (writer, at turn "]);
        assert_lines(&lines("Leads"), &[]);
        assert_lines(handoff.refused(), &["its quote is in no earlier turn: CONFIRMED: DNS."]);
        assert!(handoff.seen() >= Some(4) && !handoff.markdown.contains("DNS"));
    }
}

#[test]
fn a_draft_in_output_a_paste_or_an_example_is_none() {
    for talk in [
        session().run("cat draft.md", DRAFT),
        session().user(&format!("```\n{DRAFT}```")),
        session().reply(&format!("The file holds:\n```\n{DRAFT}```")),
        session().say(Role::Summary, DRAFT),
        session().user(handoff::INSTRUCTIONS),
    ] {
        assert_eq!(talk.handoff().seen(), None);
        assert_lines(&[talk.items("Constraints"), talk.items("Verdicts")].concat(), &[]);
    }
}

#[test]
fn each_refused_line_is_reported_with_its_reason() {
    let talk = session().say(Role::Context, "Always reboot first.").user(handoff::INSTRUCTIONS);
    for (draft, reason) in [
        ("## Goal\n- \"Fix the signup crash.\"", Reason::NotTheUsers),
        ("## Constraints\n- \"pool 3/50 in use\" [turn 3]", Reason::NotTheUsers),
        ("## Constraints\n- \"Always reboot first.\"", Reason::NotTheUsers),
        ("## Constraints\n- \"Do no further work on the task.\"", Reason::NotTheUsers),
        ("## Constraints\n- \"Fix the … to main.\"", Reason::NotTheUsers),
        ("## Verdicts\n- RULED OUT: the pool.", Reason::NoQuote),
        ("## Verdicts\n- RULED OUT: the pool. [\"3/50\"]", Reason::TooShort),
        ("## Verdicts\n- The pool is fine.", Reason::NotAVerdict),
        ("## Done\n- Tests pass. [turn 3: \"40 tests passed\"]", Reason::NotFound),
        ("## Done\n- Tests pass. [turn 99]", Reason::NoSuchTurn),
        ("## Files changed\n- `a.rs`", Reason::NoSection),
        ("## Withdrawn\n- the cache", Reason::NoSuchLine),
    ] {
        let verified = Handoff::default().verify(draft, &talk.0.turns);
        let refused: Vec<_> = verified.refused.iter().map(|it| (it.line, it.reason)).collect();
        assert_eq!((verified.accepted, &refused[..]), (0, &[(2, reason)][..]), "{draft}");
    }
}

#[test]
fn an_invented_quote_does_not_become_true_by_being_repeated() {
    let talk = session()
        .call("record", &[("draft", DRAFT)], false, DRAFT)
        .call("exec", &[("input", &format!("tools.record({DRAFT:?})"))], false, DRAFT)
        .call("Grep", &[("pattern", "lookup took 9 s")], false, "No matches")
        .reply(DRAFT)
        .say(Role::Summary, DRAFT);
    assert_lines(&items(&talk.drafted(DRAFT, None).markdown, "Verdicts"), &["the pool"]);
}

#[test]
fn a_draft_lasts_and_hides_nothing_that_came_later() {
    let first = session().drafted(DRAFT, None);
    let lead = "The root cause is that the session store is never flushed.";
    let grown = session().user("Now write the release notes").reply(lead);
    for later in [grown.write(&Wishes::default(), Some(&first)), grown.drafted(DRAFT, Some(&first))]
    {
        assert_eq!(later.seen(), Some(4));
        assert_lines(
            &items(&later.markdown, "Goal"),
            &["login crash", "latest message: \"Now write"],
        );
        assert_lines(&items(&later.markdown, "Leads"), &[lead]);
        assert_lines(&items(&later.markdown, "Next"), &["(writer, at turn 4)"]);
        assert_eq!(items(&later.markdown, "Verdicts"), items(&first.markdown, "Verdicts"));
    }
    let titled = DRAFT.replace("draft\n", "draft, up to turn 4\n");
    assert_eq!(grown.drafted(&titled, None).seen(), Some(4));
}

#[test]
fn a_later_draft_withdraws_lines_and_replaces_the_state_of_the_work() {
    let first = session().drafted(DRAFT, None);
    let grown = session().user("You may push now.").run("poolstat", "pool 50/50 in use");
    let second = "## Verdicts\n- CONFIRMED: the pool fills. [\"pool 50/50 in use\"]\n\
        ## Withdrawn\n- RULED OUT: the pool.\n- \"Never push to main.\" [turn 1]";
    assert_eq!(first.verify(second, &grown.0.turns).accepted, 3);
    let later = grown.write(&Wishes::default(), Some(&grown.drafted(second, Some(&first))));
    assert_lines(&items(&later.markdown, "Verdicts"), &["the pool fills"]);
    assert_lines(
        &[items(&later.markdown, "Constraints"), items(&later.markdown, "Next")].concat(),
        &[],
    );
}

#[test]
fn nonsense_changes_nothing_and_recorded_points_are_no_whole_draft() {
    let first = session().drafted(DRAFT, None);
    assert_eq!(session().drafted("I cannot help.", Some(&first)).markdown, first.markdown);
    let point = [("draft", "RULED OUT: the pool. [\"pool 3/50 in use\"]")];
    let talk = session().call("snap_record", &point, false, "ok");
    assert_lines(
        &[talk.items("Verdicts"), talk.items("Leads")].concat(),
        &["RULED OUT", "turns out"],
    );
    assert_eq!(talk.handoff().seen(), None);
}

#[test]
fn after_a_rewind_only_what_the_turns_still_back_is_kept() {
    let first = session().drafted(DRAFT, None);
    let rewound = Talk::new("Fix the login crash. Never push to main.")
        .write(&Wishes::default(), Some(&first));
    assert_lines(&items(&rewound.markdown, "Constraints"), &["Never push"]);
    assert_lines(
        &[items(&rewound.markdown, "Verdicts"), items(&rewound.markdown, "Next")].concat(),
        &[],
    );
}

#[test]
fn the_command_says_whether_a_writer_saw_the_session_and_what_it_refused() {
    let sandbox = Sandbox::new();
    let chat = Chat::new("s")
        .user("Fix the login crash. Never push to main.")
        .shell("ps", "pool 3/50 in use");
    sandbox.write("s.jsonl", chat.jsonl());
    sandbox.write("draft.md", DRAFT);
    assert!(sandbox.stdout(&["render", "s.jsonl"]).contains("No writer has seen this session"));
    let summary = sandbox.stdout(&["render", "s.jsonl", "--draft", "draft.md"]);
    assert!(
        summary.contains("saw up to turn 3") && summary.contains("line 8 is refused"),
        "{summary}"
    );
    sandbox.stdout(&["render", "s.jsonl"]);
    assert!(sandbox.stdout(&["prompt", "s.snap"]).contains("RULED OUT: the pool. [turn 3"));
    assert!(sandbox.stdout(&["check", "s.snap"]).ends_with("1 evidenced, 0 faults\n"));
}

#[test]
fn each_of_few_or_many_rules_in_one_message_is_widened_where_it_stands() {
    for count in [3, 200] {
        let rule = |at| format!("change módule m{at} today");
        let rules: String = (0..count).map(|at| format!("Never {}.\n", rule(at))).collect();
        let talk = Talk::new(&format!("RULED OUT: the pool. [\"pool 3/50 in use\"]\n{rules}"));
        let draft: String = (0..count).map(|at| format!("- \"{}\"\n", rule(at))).collect();
        let handoff = talk.drafted(&format!("## Constraints\n{draft}"), None);
        let kept = items(&handoff.markdown, "Constraints");
        assert_eq!(kept.len(), count);
        for (at, line) in kept.iter().enumerate() {
            assert!(line.contains(&format!("\"Never {}.\" [turn 1]", rule(at))), "{line}");
        }
    }
}
