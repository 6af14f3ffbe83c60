//! The user's words, which carry the rules, as text in the message.

use snapctx::{Images, Lookup, Options};

use super::*;

/// The message's text with no frames and no tail, and its tokens.
fn message(talk: &Talk, images: Images, budget: u64) -> (String, u64) {
    let options =
        Options { images, tail_tokens: 0, budget_tokens: Some(budget), ..Options::default() };
    let bundle = snapctx::internals::conversation_of(&talk.0).into_bundle(&options).unwrap();
    (bundle.message(&Lookup::None).texts().collect(), bundle.manifest.tokens.message())
}

fn long(name: &str, lines: usize) -> String {
    let middle: String = (0..lines).map(|n| format!("{name} line {n} of the log\n")).collect();
    format!("Start of {name}.\n{middle}Never delete {name}.")
}

#[test]
fn they_go_whole_while_the_budget_allows() {
    let talk = Talk::new(&long("alpha", 600)).reply("Reading.").user("go on").reply("Done.");
    for images in [Images::Never, Images::Always] {
        let (text, tokens) = message(&talk, images, 14_000);
        assert!(text.contains("> alpha line 300 of") && !text.contains("more characters"));
        assert!(tokens <= 14_000);
    }
}

#[test]
fn over_it_the_longest_are_shortened_first_and_keep_both_ends() {
    let talk = Talk::new(&long("alpha", 3000)).user(&long("beta", 40)).user(&long("gamma", 900));
    for budget in [3_000, 6_000] {
        let (text, tokens) = message(&talk.clone().reply("Done."), Images::Never, budget);
        for kept in [
            "> Start of alpha.",
            "> Never delete alpha.",
            "> Never delete gamma.",
            "> beta line 20 of",
        ] {
            assert!(text.contains(kept), "{kept}");
        }
        assert_eq!(text.matches("more characters; look up turn").count(), 2);
        assert!((budget * 9 / 10..=budget).contains(&tokens), "{tokens}");
    }
}

#[test]
fn a_recap_that_is_the_only_record_of_the_task_goes_as_text_and_is_labelled() {
    let recap = "The task: add retries to the label client.";
    let later = Talk::new("keep going").reply("Working.").say(Role::Summary, recap).reply("More.");
    assert!(!message(&later, Images::Never, 9_000).0.contains(recap));
    let mut opening = later;
    opening.0.turns.rotate_right(2);
    let (text, _) = message(&opening, Images::Never, 9_000);
    let (label, quoted) = text.split_once(&format!("> {recap}")).unwrap();
    assert!(label.contains("[snap: a machine-written recap") && quoted.contains("> keep going"));
}

/// Thirty steps of about 60 tokens each, with a word of the user's after the twentieth.
fn steps() -> Talk {
    (0..30).fold(Talk::new("Tidy the logs.\n7> and keep this line"), |talk, step| {
        let talk =
            talk.run(&format!("tidy part{step}"), &format!("part{step} is tidy. ").repeat(4));
        if step == 19 { talk.user("Never delete a log.") } else { talk }
    })
}

fn with_tail(talk: &Talk, images: Images, tail_tokens: u64) -> String {
    let options = Options { images, tail_tokens, ..Options::default() };
    let bundle = snapctx::internals::conversation_of(&talk.0).into_bundle(&options).unwrap();
    bundle.message(&Lookup::None).texts().collect()
}

#[test]
fn each_is_listed_under_its_number_and_cannot_forge_another() {
    let talk = steps().say(Role::Command, "/review all").user("").reply("Done.");
    let text = with_tail(&talk, Images::Always, 0);
    let listed = "by turn]\n1> Tidy the logs.\n> 7> and keep this line\n42> Never delete a log.\n\
        [snap: turn 63, command]\n> /review all\n[snap: turn 64, user]\n";
    assert!(text.contains(listed), "{text}");
}

#[test]
fn steps_before_a_closing_reply_are_left_to_the_frames_but_the_users_words_are_not() {
    let (working, finished) = (steps(), steps().reply("All parts are tidy."));
    let text = with_tail(&finished, Images::Always, 2_000);
    assert!(text.contains("> All parts are tidy.") && text.contains("> part29 is tidy."));
    assert!(!text.contains("part18 is tidy."), "{text}");
    assert_eq!(text.matches("> Never delete a log.").count(), 1);
    for (talk, images, tail) in [
        (&working, Images::Always, 2_000),
        (&finished, Images::Never, 2_000),
        (&finished, Images::Always, 2_001),
    ] {
        let text = with_tail(talk, images, tail);
        assert!(text.contains("> part18 is tidy."), "{images:?} {tail}");
        assert_eq!(text.matches("> Never delete a log.").count(), 1);
    }
}
