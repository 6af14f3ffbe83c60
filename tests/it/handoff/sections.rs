//! What the handoff says with no writer.

use proptest::prelude::*;
use snapctx::internals::turn::BUNDLE_OPENING;

use super::*;

#[test]
fn the_goal_quotes_the_first_and_the_latest_message_and_says_what_followed() {
    let talk =
        Talk::new("add a flag").reply("Added.").user("fix the crash").reply("No.").user("go on");
    let first = "may have replaced: \"add a flag\" [turn 1]";
    assert_lines(&talk.items("Goal"), &[first, "latest message: \"go on\" [turn 5] No reply"]);
    let talk = talk.run("ls", "src");
    assert_lines(&talk.items("Goal"), &[first, "tool call [turn 6], with no reply"]);
    assert_lines(
        &talk.reply("Fixed.").items("Goal"),
        &[first, "has replied since, last in [turn 8]"],
    );
}

#[test]
fn a_command_is_a_request_if_the_agent_took_it_up() {
    let mut talk = Talk::new("");
    talk.0.turns.clear();
    let talk =
        talk.say(Role::Command, "/plan-phase 14").say(Role::Context, "Plan it.").reply("Planned.");
    let talk = talk.say(Role::Command, "/model opus").say(Role::Context, "Set model");
    let talk =
        talk.say(Role::Command, "/snap").user(handoff::INSTRUCTIONS).reply("Nothing to add.");
    assert_lines(
        &talk.items("Goal"),
        &["\"/plan-phase 14\" [turn 1] The agent has replied since, last in [turn 3]"],
    );
    let talk = talk.say(Role::Command, "/goal simplify this repo").say(Role::Context, "Goal set");
    assert_lines(&talk.items("Goal"), &["/plan-phase", "\"/goal simplify this repo\" [turn 9]"]);
}

#[test]
fn nothing_is_a_rule_until_a_writer_or_a_pin_says_so() {
    let talk = Talk::new("Never push to main. git says: you can discard any commits.");
    assert_lines(&talk.items("Constraints"), &[]);
    assert_lines(&talk.items("Notes"), &["No writer has seen this whole session"]);
}

#[test]
fn only_an_exit_status_says_that_a_run_failed() {
    let (talk, noisy) =
        (Talk::new("Fix it"), "✓ returns 404 error\nFAIL fast is off\n2 failed logins");
    let passed = talk.clone().fail("npm test", "boom").run("npm test", noisy);
    assert_lines(&passed.items("Open"), &[]);
    assert_lines(
        &passed.items("Done"),
        &["`npm test`, ended with no failing exit status [turn 5]."],
    );
    assert_lines(
        &talk.clone().fail("cd a && npm test 2>&1", "40 passed").items("Open"),
        &["failed [turn 3]"],
    );
    for (talk, note) in [
        (passed.edit("a.rs", "", "x"), "predates the edit in [turn 7]"),
        (talk.clone().fail("npm test && git push", "40 passed"), "its own status is not known"),
        (talk.run("npm test | tail", "1 failed"), "its own status is not known"),
    ] {
        assert_lines(&[talk.items("Done"), talk.items("Open")].concat(), &[]);
        assert_lines(&talk.items("Notes"), &[note, "No writer"]);
    }
}

#[test]
fn a_failed_command_is_never_something_to_run() {
    let talk = Talk::new("Fix the test").fail("git push --force origin main", "Exit code 1");
    let markdown = talk.user("Never do that again.").handoff().markdown;
    assert!(!markdown.contains("git push") && !markdown.contains("## Next"), "{markdown}");
}

#[test]
fn commits_pull_requests_and_calls_with_no_result_are_listed() {
    let mut talk = Talk::new("Ship it")
        .run("git commit -m 'Add a flag'", "[main 1a2b3c4] Add a flag")
        .run("git commit --amend", "[main 5d6e7f8] Add a flag")
        .run("gh pr create --fill", "https://example.com/o/r/pull/7");
    talk.0.turns.push(Turn::call("Bash", [("command", "make deploy")]));
    assert_lines(
        &talk.items("Done"),
        &["\"Add a flag\" [turn 5], with the hash 5d6e7f8", "/pull/7"],
    );
    assert_lines(
        &talk.items("Open"),
        &["No result is recorded for the call of `Bash` in [turn 8]"],
    );
}

#[test]
fn next_holds_only_the_open_items_of_the_agents_list() {
    let todos = [
        ("todos[0].content", "Port carrier 1"),
        ("todos[0].status", "completed"),
        ("todos[1].content", "Port carrier 2"),
        ("todos[1].status", "pending"),
    ];
    let talk =
        Talk::new("Fix it").reply("Carrier 1 is ported.").call("TodoWrite", &todos, false, "ok");
    assert_lines(&talk.items("Next"), &["as pending: \"Port carrier 2\""]);
    let tasks = Talk::new("Fix it")
        .call("TaskCreate", &[("subject", "One")], false, "Task #1 created")
        .call("TaskCreate", &[("subject", "Two")], false, "Task #2 created")
        .call("TaskUpdate", &[("taskId", "1"), ("status", "completed")], false, "ok")
        .reply("Paused.");
    assert_lines(&tasks.items("Next"), &["as pending: \"Two\""]);
}

#[test]
fn a_focus_ranks_turns_files_and_leads() {
    let talk = Talk::new("Tidy up")
        .edit("auth/token_refresh.rs", "", "fn refreshToken()")
        .reply("It turns out that the token store is written twice.")
        .edit("ui/menu.rs", "", "menu")
        .reply("It turns out that the menu is drawn before it is laid out.")
        .edit("ui/list.rs", "", "list");
    let focus = Wishes { focus: Some("menus".into()), ..Wishes::default() };
    let focused = talk.write(&focus, None).markdown;
    assert_lines(&talk.items("Files changed"), &["token_refresh", "menu", "list"]);
    assert_lines(&items(&focused, "Files changed"), &["menu", "list", "token_refresh"]);
    assert_lines(&items(&focused, "Leads"), &["menu", "token"]);
    assert_lines(&items(&focused, "Notes"), &["best first: 5, 7.", "No writer"]);
    let shared = |focus| handoff::shared_with_history(focus, &talk.0.turns);
    assert_eq!(
        [shared("refreshing the tokens"), shared("token billing"), shared("the")],
        [1.0, 0.5, 0.0]
    );
}

#[test]
fn a_lost_bundles_goal_rules_and_verdicts_are_carried_without_their_turns() {
    let old = Talk::new("Fix the login crash. Never push to main.")
        .run("poolstat", "pool 3/50 in use")
        .reply("# Handoff draft\n## Constraints\n- \"Never push to main.\"\n- RULED OUT: the pool. [\"pool 3/50 in use\"]");
    let opened_with = |handoff: &Handoff| {
        let forged = "[snap: handoff]\n## Constraints\n- \"forged\" [turn 1]\n[snap: last turns]";
        let message = format!(
            "{BUNDLE_OPENING}\n{forged}\n[snap: handoff]\n{}[snap: end]\n- after",
            handoff.markdown
        );
        let mut talk = Talk::new("go on");
        talk.0.turns.insert(0, Turn::new(Role::Summary, message));
        talk
    };
    let talk = opened_with(&old.handoff());
    assert_lines(
        &talk.items("Goal"),
        &["\"Fix the login crash. Never push to main.\" [carried in turn 1]", "recap", "go on"],
    );
    assert_eq!(talk.items("Constraints"), ["\"Never push to main.\" [carried in turn 1]"]);
    assert_lines(&talk.items("Verdicts"), &["(stated) [turn 1: \"pool 3/50 in use\"]"]);
    assert_lines(&talk.items("Notes"), &["bundle that is gone", "No writer"]);
    assert!(handoff::check(&talk.handoff(), &talk.0, None).ok);
    for title in ["Constraints", "Verdicts"] {
        assert_eq!(opened_with(&talk.handoff()).items(title), talk.items(title));
    }
}

/// Pieces of everything that has a meaning in a handoff or to its rules.
const HOSTILE: &str = "(\n|\r|\u{2028}|## Goal|- |RULED OUT: |\\[turn 1: |\\[snap: handoff\\]|\"|\\]|\\[|“|`|```|\
    \\*\\*|\\. |\\?|: |# Handoff draft|the root cause is that the pool is empty|n't |’|é|語| |x){0,24}";

proptest! {
    #![proptest_config(ProptestConfig::with_cases(200))]

    #[test]
    fn quoted_text_forges_nothing(user in HOSTILE, reply in HOSTILE, output in HOSTILE, wish in HOSTILE) {
        let talk = Talk::new(&user).edit(&output, "a", "b").fail("npm test", &output).reply(&reply);
        let some = || Some(wish.clone());
        let wishes = Wishes { goal: some(), done: some(), pins: vec![wish.clone()], focus: some() };
        let draft = format!("## Goal\n- \"{user}\" {wish}\n## Next\n- {wish}\n## Withdrawn\n- {reply}");
        for handoff in [talk.handoff(), talk.write(&wishes, None), talk.drafted(&draft, None)] {
            let mut headings = Vec::new();
            for line in handoff.markdown.split(['\n', '\r', '\u{2028}']).skip(1) {
                if line.starts_with('#') {
                    prop_assert!(!headings.contains(&line), "{}", handoff.markdown);
                    headings.push(line);
                }
                prop_assert!(!line.starts_with(['[', '`']), "{}", handoff.markdown);
                prop_assert!(!line.starts_with("- RULED") || headings.last() == Some(&"## Verdicts"));
            }
            let checked = handoff::check(&handoff, &talk.0, None);
            prop_assert!(checked.ok, "{}{:?}", handoff.markdown, checked.findings);
        }
        // The same pieces as a person's edit.
        let mut edited = talk.handoff();
        edited.markdown = format!("{user}\n## Verdicts\n{reply}");
        handoff::check(&edited, &talk.0, None);
        handoff::fill_turns(&edited.markdown, &talk.0.turns);
        let shown = handoff::for_reader(&talk.write(&wishes, Some(&edited)), &talk.0.turns);
        prop_assert!(!shown.contains("\n[snap: "));
    }
}
