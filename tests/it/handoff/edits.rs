//! A person's edits and pins, through later renders and into the prompt.

use super::*;

fn session() -> Talk {
    Talk::new("Fix the login crash. Never push to main. Always run the linter.")
        .run("poolstat", "pool 3/50 in use")
        .reply(
            "# Handoff draft\n## Constraints\n- Never push to main.\n- Always run the linter.\n\
             - RULED OUT: the pool. [\"pool 3/50 in use\"]",
        )
}

fn edited(mut handoff: Handoff, from: &str, to: &str) -> Handoff {
    assert!(handoff.markdown.contains(from), "{}", handoff.markdown);
    handoff.markdown = handoff.markdown.replacen(from, to, 1);
    handoff
}

#[test]
fn what_was_written_changed_or_deleted_lasts_and_what_is_new_is_added() {
    let handoff = edited(
        session().handoff(),
        "- \"Always run the linter.\" [turn 1]\n",
        "- Ask Ops first.\n",
    );
    let handoff = edited(handoff, "the pool.", "the primary's pool.");
    let mut handoff = edited(handoff, "## Notes", "## Mine\n\nTwo\n\nparagraphs.\n\n## Notes");
    let grown = session().user("Don't touch the schema.").edit("a.rs", "", "x");
    let grown = grown.reply("# Handoff draft\n## Constraints\n- Don't touch the schema.");
    for _ in 0..3 {
        handoff = grown.write(&Wishes::default(), Some(&handoff));
        assert_lines(
            &items(&handoff.markdown, "Constraints"),
            &["Never push", "Ask Ops", "schema"],
        );
        assert_lines(&items(&handoff.markdown, "Verdicts"), &["the primary's pool"]);
        assert_lines(&items(&handoff.markdown, "Files changed"), &["a.rs"]);
        assert!(handoff.markdown.contains("\n\n## Mine\n\nTwo\n\nparagraphs.\n\n"));
    }
}

#[test]
fn untouched_lines_follow_the_transcript_however_an_editor_saves_them() {
    let failing = session().fail("npm test", "FAIL login.test.ts");
    let mut handoff = failing.handoff();
    handoff.markdown =
        format!("\u{feff}{}", handoff.markdown.replace("\n- ", "\n* ").replace('\n', " \r\n"));
    let fixed = failing.run("npm test", "ok");
    let again = fixed.write(&Wishes::default(), Some(&handoff)).markdown;
    assert_eq!(again.replace(" \n", "\n").replace("\n* ", "\n- "), fixed.handoff().markdown);
}

#[test]
fn a_deleted_line_stays_deleted_even_if_it_leaves_and_returns() {
    let focus = Wishes { focus: Some("pool".into()), ..Wishes::default() };
    let handoff = edited(session().write(&focus, None), "- Focus, set by the user: \"pool\"\n", "");
    let without = session().write(&Wishes::default(), Some(&handoff));
    assert!(!session().write(&focus, Some(&without)).markdown.contains("Focus, set"));
}

#[test]
fn pins_last_and_a_new_goal_replaces_an_edited_one() {
    let (goal, done) = (Some("Ship login".into()), Some("CI is green".into()));
    let wishes = Wishes { goal, done, pins: vec!["No force pushes".into()], focus: None };
    let pinned = session().write(&wishes, None);
    assert_eq!(session().write(&Wishes::default(), Some(&pinned)), pinned);
    assert_eq!(items(&pinned.markdown, "Goal"), ["\"Ship login\" (pinned)"]);

    let changed = edited(pinned, "\"Ship login\" (pinned)", "Ship login by Friday");
    assert_eq!(session().write(&wishes, Some(&changed)).markdown, changed.markdown);
    let other = Wishes { goal: Some("Ship signup".into()), ..Wishes::default() };
    assert_lines(&items(&session().write(&other, Some(&changed)).markdown, "Goal"), &["signup"]);
}

#[test]
fn the_reader_never_sees_an_unsupported_verdict_as_settled() {
    let added = "- CONFIRMED: DNS. [turn 3: \"lookup took 9 s\"]\n- The cache is fine.\n\
        - DECIDED: keep the pool. [turn 2: \"3/50 in use\"]\n- RULED OUT: the pool.";
    let handoff = edited(session().handoff(), "- RULED OUT: the pool.", added);
    let shown = handoff::for_reader(&handoff, &session().0.turns);
    assert_lines(&items(&shown, "Verdicts"), &["keep the pool. [turn 3: ", "RULED OUT: the pool."]);
    assert_lines(&items(&shown, "Open"), &["not settled: DNS.", "The cache is fine."]);
}

#[test]
fn a_typed_secret_reaches_neither_the_prompt_nor_the_state() {
    let secret = format!("ghp_{}", "a1B2c3".repeat(6));
    let mut handoff =
        edited(session().handoff(), "## Goal\n", &format!("## Goal\nLog in with {secret}\n"));
    assert!(!handoff::for_reader(&handoff, &session().0.turns).contains(&secret));
    handoff.accept();
    let wishes =
        Wishes { pins: vec![secret.clone()], focus: Some(secret.clone()), ..Wishes::default() };
    let again = session().write(&wishes, Some(&handoff));
    assert!(again.markdown.contains("Log in with") && !format!("{again:?}").contains(&secret));
}
