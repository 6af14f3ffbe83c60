//! No value that a caller can make causes a panic, and errors say what to change as data.

use snapctx::cost::{self, Assumptions, Counting};
use snapctx::lookup::{Search, Thread};
use snapctx::{
    Conversation, Handoff, Images, Input, Lookup, Options, Remedy, Role, Size, Turn, TurnNo,
};

use crate::chat::filler;

/// Turns whose public fields contradict each other.
fn odd_turns() -> Vec<Turn> {
    let call = || Turn::call("Bash", [("command", "cargo test")]);
    vec![
        Turn::new(Role::User, filler("ask", 3_000)),
        Turn::new(Role::Call, ""),
        Turn { text: "é".repeat(9), ..call() },
        Turn { role: Role::User, ..call() },
        Turn::result("Bash", Some(0), true, "error: the pool is exhausted"),
        Turn::result("Bash", Some(TurnNo::MAX), false, "ok"),
        Turn::result("Edit", Some(1), false, "ok"),
        Turn::new(Role::Result, "no call"),
    ]
}

fn conversation() -> Conversation {
    let mut conversation = Conversation::default();
    conversation.extend(odd_turns());
    conversation
}

#[test]
fn extreme_options_give_a_bundle_or_an_error() {
    let usual = Options { model: Some("claude-fable-5-2".into()), ..Options::default() };
    let most = Assumptions { growth: 1, reply: u32::MAX, rework: u32::MAX, ..Default::default() };
    for images in [Images::Auto, Images::Always, Images::Never] {
        let usual = || Options { images, ..usual.clone() };
        for (options, is_possible) in [
            (Options { budget_tokens: Some(0), ..usual() }, false),
            (Options { window: Some(0), ..usual() }, false),
            (Options { frame: Some(Size { width: 0, height: u32::MAX }), ..usual() }, false),
            (Options { window: Some(u64::MAX), route: Some(String::new()), ..usual() }, true),
            (Options { budget_tokens: Some(u64::MAX), tail_tokens: u64::MAX, ..usual() }, true),
        ] {
            assert_eq!(conversation().bundle(&options).is_ok(), is_possible, "{options:?}");
            let compared = cost::compare(&conversation(), &options, most, Counting::Estimated);
            assert_eq!(compared.is_ok_and(|it| it.render.is_some()), is_possible);
        }
    }
}

#[test]
fn values_that_were_changed_by_hand_still_answer() {
    let options = Options { images: Images::Always, ..Options::default() };
    let mut bundle = conversation().into_bundle(&options).unwrap();
    (bundle.turns, bundle.manifest.tokens.text) = (Default::default(), u64::MAX);
    bundle.frames.clear();
    assert_eq!(bundle.manifest.tokens.message(), u64::MAX);
    assert!(bundle.message(&Lookup::None).texts().count() > 0);

    let draft = "## Verdicts\n- RULED OUT: the disk. [turn 5: \"error: the pool is exhausted\"]";
    assert_eq!(Handoff::default().verify(draft, &odd_turns()).accepted, 1);
    assert!(!Conversation::default().check(&Handoff::new(draft)).ok);

    let threads = [Thread { subagent: None, first: TurnNo::MAX, turns: odd_turns() }];
    assert_eq!(threads[0].shown()[0].turn, TurnNo::MAX);
    let search = Search { context: usize::MAX, ..Search::default() };
    assert!(!search.run_all(&threads).unwrap().is_empty());
}

#[test]
fn an_error_holds_its_remedy_and_names_no_flag() {
    let mut options = Options { budget_tokens: Some(100), ..Options::default() };
    let error = conversation().into_bundle(&options).unwrap_err();
    let Remedy::Budget(enough) = error.obstacle().unwrap().remedy else { panic!("{error}") };
    options.budget_tokens = Some(enough);
    assert!(conversation().bundle(&options).is_ok());

    let unread = snapctx::load(Input::Bytes(br#"{"a": 1}"#), None).unwrap_err();
    assert_eq!(unread.obstacle().unwrap().remedy, Remedy::PlainText);
    assert!(!format!("{error} {unread}").contains("--"));
}
