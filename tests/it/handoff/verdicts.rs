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
            measured().user(&format!("Here is the log:\n```\n{text}\n```")),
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
fn a_choice_in_a_tools_question_is_a_decision_in_any_language() {
    let questions = [("questions[0].question", "どのDB？"), ("questions[1].question", "Go on?")];
    let result =
        "User has answered your questions: \"どのDB？\"=\"PostgreSQL\", \"Go on?\"=\"Yes\".";
    let talk = Talk::new("作って").call("AskUserQuestion", &questions, false, result);
    let verdicts = talk.say(Role::Answer, "PostgreSQL\nYes").items("Verdicts");
    assert_lines(
        &verdicts,
        &[
            "\"どのDB？\", the user answered: [turn 4: \"PostgreSQL\"]",
            "\"Go on?\", the user answered: [turn 4: \"Yes\"]",
        ],
    );
}

#[test]
fn an_answer_of_several_lines_is_quoted_whole() {
    let questions = [("questions[0].question", "Like it?"), ("questions[1].question", "Go on?")];
    let result = "Answers: \"Like it?\"=\"Nice.\nBut use tabs.\", \"Go on?\"=\"Yes\".";
    let talk = Talk::new("Plan it").call("AskUserQuestion", &questions, false, result);
    let verdicts = talk.say(Role::Answer, "Nice.\nBut use tabs.\nYes").items("Verdicts");
    assert_lines(&verdicts, &["\"Nice. But use tabs.\"]", "\"Yes\"]"]);
}

#[test]
fn ordinary_words_are_leads_and_never_verdicts() {
    let guess = "The root cause is that the loader runs twice at start-up.";
    let talk = measured()
        .reply(&format!("Maybe the issue is in how the loader finds its files. Formatting is clean. {guess} Is the problem is the cache, do you think?"))
        .user("No, revert that. The root cause is elsewhere, as I have told you before.");
    assert_lines(&talk.items("Verdicts"), &[]);
    assert_eq!(talk.items("Leads"), [format!("\"{guess}\" [turn 4]")]);
    let many =
        (0..20).fold(talk, |talk, n| talk.reply(&guess.replace("twice", &format!("{n} times"))));
    let leads = many.items("Leads");
    assert!(leads.len() == 8 && leads[7].contains("19 times"), "{leads:?}");
}
