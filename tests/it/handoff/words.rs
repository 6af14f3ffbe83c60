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
