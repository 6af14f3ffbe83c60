//! Which verdicts are listed, and on what evidence.

use super::*;

const POOL: &str = "RULED OUT: the pool. It is nearly empty. [\"pool 3/50 in use\"]";

fn measured() -> Talk {
    Talk::new("Fix the 401 errors").run("poolstat", "pool 3/50 in use")
}

#[test]
fn a_verdict_line_gets_the_turn_that_holds_its_quote() {
    let expected = "RULED OUT: the pool. It is nearly empty. [turn 3: \"pool 3/50 in use\"]";
    assert_eq!(measured().reply(POOL).items("Verdicts"), [expected]);
    assert_eq!(measured().user(POOL).items("Verdicts"), [expected]);
    assert_eq!(measured().reply(&POOL.replace('[', "[turn 1: ")).items("Verdicts"), [expected]);
    let aligned = Talk::new("Fix it").run("poolstat", "pool   3/50\tin use");
    assert_eq!(aligned.reply(POOL).reply(POOL).items("Verdicts"), [expected]);
}

#[test]
fn a_quote_that_is_invented_late_or_too_short_leaves_the_verdict_open() {
    let invented = Talk::new("Fix it").reply(POOL).reply(POOL);
    let late = Talk::new("Fix it").reply(POOL).run("poolstat", "pool 3/50 in use");
    let short = measured().reply("RULED OUT: the pool. [\"3/50\"]");
    for talk in [invented, late, short] {
        assert_lines(&talk.items("Verdicts"), &[]);
        assert_lines(&talk.items("Open"), &["Unsupported, so not settled: the pool."]);
    }
}

#[test]
fn what_the_agent_told_itself_is_only_stated() {
    let (start, shown) = (|| Talk::new("Fix it"), "pool 3/50 in use");
    for talk in [
        start().reply("I expect pool 3/50 in use."),
        start().run("echo 'pool 3/50 in use' && ls", shown),
        start().run("echo pool $n/50 in use", shown),
        start().edit("notes.txt", "", shown).run("cat notes.txt", shown),
        start().run("snap grep old.snap pool", shown),
        start().call("mcp__snap__show", &[], false, shown),
        start().call("Task", &[("prompt", "look")], false, shown),
        start().run("cat other.md", POOL),
    ] {
        assert_lines(&talk.reply(POOL).items("Verdicts"), &["(stated)"]);
    }
    let searched = start().run("grep 'pool 3/50 in use' app.log", shown).reply(POOL);
    assert_lines(&searched.items("Verdicts"), &["empty. [turn 3: "]);
}

#[test]
fn verdicts_in_output_fences_quotations_and_recaps_are_not_verdicts() {
    for text in [POOL, "So it is not the pool."] {
        for talk in [
            measured().run("cat notes", text),
            measured().reply(&format!("```\n{text}\n```")),
            measured().reply(&format!("> {text}")),
            measured().user(&format!("Here is the log:\n{text}")),
            measured().user(&format!("$ cat notes\n{text}")),
            measured().say(Role::Context, text),
            measured().say(Role::Summary, text),
        ] {
            assert_lines(&talk.items("Verdicts"), &[]);
        }
    }
}

#[test]
fn many_quotes_are_graded_like_few() {
    let talk = (0..60).fold(Talk::new("Fix it"), |talk, n| {
        let line = format!("RULED OUT: shard {n}. [\"shard {n} is healthy\"]");
        talk.run("probe", &format!("shard {n} is healthy")).reply(&line)
    });
    let expected: Vec<_> = (0..60).map(|n| format!("shard {n}. [turn {}: ", 3 * n + 3)).collect();
    assert_lines(&talk.items("Verdicts"), &expected.iter().map(String::as_str).collect::<Vec<_>>());
}

#[test]
fn a_dead_end_in_ordinary_words_cites_the_result_behind_it() {
    let talk = Talk::new("try a longer timeout")
        .fail("cargo test", "running\nerror: connection reset by peer")
        .reply("So it is not the timeout.");
    let talk = (0..50).fold(talk, |talk, _| talk.run("ls", "src"));
    let expected =
        "RULED OUT: timeout. (inferred from turn 4) [turn 3: \"error: connection reset by peer\"]";
    assert_eq!(talk.items("Verdicts"), [expected]);
}

#[test]
fn the_users_rejections_and_decisions_quote_the_user() {
    let talk = Talk::new("Fix the crash")
        .reply("I'll wrap the call in a retry loop.")
        .user("No, revert that, it hides the bug.")
        .reply("Reverted.")
        .user("use the async client, since the sync one deadlocks");
    let verdicts = talk.items("Verdicts");
    assert_lines(
        &verdicts,
        &["RULED OUT: \"wrap the call in a retry loop\". The user: ", "DECIDED: use the async"],
    );
    assert_lines(&verdicts, &["[turn 3: \"No, revert that", "[turn 5: \"use the async"]);
}

#[test]
fn a_choice_in_a_tools_question_is_a_decision_in_any_language() {
    let questions = [("questions[0].question", "どのDB？"), ("questions[1].question", "Go on?")];
    let result =
        "User has answered your questions: \"どのDB？\"=\"PostgreSQL\", \"Go on?\"=\"Yes\".";
    let talk = Talk::new("作って").call("AskUserQuestion", &questions, false, result);
    let verdicts = talk.say(Role::Answer, "PostgreSQL\nYes").items("Verdicts");
    assert_lines(&verdicts, &["DECIDED: the user answered \"どのDB？\" with \"PostgreSQL\""]);
}

#[test]
fn a_change_counts_as_tried_only_if_it_failed_to_fix_and_stayed_undone() {
    let tried = |before: Talk, new: &str| {
        let edited = before.edit("a.rs", "timeout = 5", new);
        edited.fail("cargo test", "error: connection reset")
    };
    let failing = || Talk::new("Fix it").fail("cargo test", "error: connection reset");
    let undone = tried(failing(), "timeout = 60").edit("a.rs", "timeout = 60", "timeout = 5");
    let restored = tried(failing(), "timeout = 60").run("git checkout -- a.rs", "");
    for talk in [&undone, &restored] {
        assert_lines(&talk.items("Verdicts"), &["RULED OUT: `timeout = 60` in a.rs."]);
    }
    let passing = Talk::new("Add a test").run("cargo test", "ok");
    for talk in [
        undone.edit("a.rs", "timeout = 5", "timeout = 60"),
        tried(passing, "timeout = 0").run("git restore a.rs", ""),
        tried(failing(), "dbg!(timeout)").run("git restore a.rs", ""),
        failing().run("cargo test", "ok"),
    ] {
        assert_lines(&talk.items("Verdicts"), &[]);
    }
}

#[test]
fn a_later_reversal_reopens_a_verdict() {
    for first in [POOL, "The pool is not the cause."] {
        for reversal in [
            "I was wrong about the pool.",
            "I ruled out the pool too early.",
            "It is the pool after all.",
            "Actually, the pool is the cause.",
            "CONFIRMED: the pool. [\"pool 50/50 in use\"]",
        ] {
            let talk = measured().reply(first).run("poolstat", "pool 50/50 in use").reply(reversal);
            let verdicts = talk.items("Verdicts");
            assert!(
                !verdicts.iter().any(|it| it.starts_with("RULED OUT")),
                "{reversal}: {verdicts:?}"
            );
            assert_lines(&talk.items("Open"), &["Reopened in turn 7"]);
        }
    }
    let other = measured().reply(POOL).reply("I was wrong about the clock.");
    assert_lines(&other.items("Verdicts"), &["the pool"]);
}

#[test]
fn a_later_decision_sets_an_earlier_one_aside() {
    let talk =
        Talk::new("Add a cache").user("Let's use Redis.").user("Use SQLite instead of Redis.");
    assert_lines(&talk.items("Verdicts"), &["SQLite"]);
}

#[test]
fn a_diagnosis_falls_when_the_fix_does_not_work() {
    let talk = Talk::new("It dies with TypeError: x is undefined")
        .reply("The problem is that the loader runs twice.");
    assert_lines(&talk.items("Verdicts"), &["CONFIRMED: The problem is that the loader"]);
    for setback in ["still broken", "TypeError: x is undefined"] {
        assert_lines(&talk.clone().user(setback).items("Verdicts"), &[]);
    }
}

#[test]
fn what_was_examined_stays_open_until_it_has_a_verdict() {
    let talk =
        measured().reply("I looked at the connection pool. The DNS cache might be the cause.");
    assert_lines(
        &talk.items("Open"),
        &["No verdict: \"I looked at the connection pool", "DNS cache"],
    );
    assert_eq!(handoff::open_leads(&talk.handoff()), 2);
    assert_lines(&talk.reply(POOL).items("Open"), &["DNS cache"]);
}

/// A fault, a step towards its cause, and the result of that step.
fn probed(step: &str) -> Talk {
    Talk::new("The invoice totals are wrong").reply(step).run("probe", "12 of 40 rows differ")
}

#[test]
fn after_a_result_a_plain_finding_settles_the_suspect() {
    for (step, finding, kind) in [
        ("Let me check the timezone.", "The timezone is fine: both hosts use UTC.", "RULED OUT"),
        ("We might be losing rows.", "The counts agree, so we are not losing rows.", "RULED OUT"),
        ("Let me look.", "The totals are high because tax is added twice.", "CONFIRMED"),
    ] {
        assert_lines(&probed(step).reply(finding).items("Verdicts"), &[kind]);
        let mended = probed(step).edit("a.rs", "a", "b").reply(finding);
        let unprompted = Talk::new("Add a flag").reply("Reading.").run("ls", "src").reply(finding);
        assert_lines(&[mended.items("Verdicts"), unprompted.items("Verdicts")].concat(), &[]);
    }
}

#[test]
fn each_item_under_a_heading_of_dead_ends_is_one() {
    let list = "Ruled out so far:\n- DNS (2 ms lookups)\n- the proxy\n\nTo check:\n- the cache";
    assert_lines(&probed("Let me look.").reply(list).items("Verdicts"), &["DNS", "proxy"]);
}

#[test]
fn a_claim_names_what_its_sentence_only_points_at() {
    let claim = |step, reply| probed(step).reply(reply).items("Verdicts");
    assert_lines(
        &claim("I'll try a longer timeout.", "That didn't help."),
        &["\"a longer timeout\": "],
    );
    let explained = claim("Let me look.", "That explains it: the cursor skips every tenth row.");
    assert_lines(&explained, &["CONFIRMED: the cursor skips"]);
    assert_lines(&claim("Let me look.", "That is not the cause."), &[]);
}

#[test]
fn a_message_that_the_claim_quotes_is_its_evidence() {
    let talk = Talk::new("Fix the sync").fail("sync", "fetching\nfatal: no refs matched");
    let talk = talk.reply("Reading the options.").run("ls", "src/options.rs");
    let talk = talk.reply("The root cause is the branch name, hence `no refs matched`.");
    assert_lines(&talk.items("Verdicts"), &["(inferred from turn 7) [turn 3: \"fatal: no refs"]);
}

#[test]
fn an_answer_to_an_offer_is_a_verdict_and_a_request_is_not() {
    let offered = Talk::new("Add a cache").reply("Should it be Redis or SQLite?");
    for (answer, kind) in
        [("not Redis, ops won't run it", "RULED OUT"), ("sqlite, it is one file", "DECIDED")]
    {
        assert_lines(&offered.clone().user(answer).items("Verdicts"), &[kind]);
        assert_lines(&Talk::new("Add a cache").reply("Done.").user(answer).items("Verdicts"), &[]);
    }
    for request in ["no just add the name", "let's keep going", "let's store it, can you show me?"]
    {
        assert_lines(&offered.clone().user(request).items("Verdicts"), &[]);
    }
}
