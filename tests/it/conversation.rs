//! A conversation gives the same bundle however its turns arrive.

use proptest::prelude::*;
use snapctx::{Api, Bundle, Conversation, Images, Input, Lookup, Options, Role, Size, Turn};

use crate::chat::filler;
use crate::support::corpus;

/// Everything that a bundle sends or stores.
fn bytes(bundle: &Bundle) -> (String, String, Vec<Turn>, snapctx::Handoff) {
    let message = bundle.message(&Lookup::None).to_api(Api::Anthropic).to_string();
    (
        message,
        serde_json::to_string(&bundle.manifest).unwrap(),
        bundle.turns.to_vec(),
        bundle.handoff.clone(),
    )
}

/// Feeds the turns in pieces of these sizes, over and over, with a render after each.
fn in_pieces(turns: &[Turn], sizes: &[usize], options: &Options) -> Bundle {
    let (mut conversation, mut rest) = (Conversation::default(), turns);
    for &size in sizes.iter().cycle() {
        let piece;
        (piece, rest) = rest.split_at(size.min(rest.len()));
        conversation.extend(piece.iter().cloned());
        let bundle = conversation.bundle(options).unwrap();
        if rest.is_empty() {
            return bundle.clone();
        }
    }
    unreachable!("the sizes are not empty")
}

/// Steps that fold, overflow, hold verdicts and drafts, and give a secret away late.
fn session(steps: &[(u8, usize)]) -> Vec<Turn> {
    let secret = "q7Zr".to_owned() + "x9Lm2Kd8Vb4Nw6Ht3Jc5";
    let mut turns = vec![Turn::new(Role::User, "Fix the login. Never push to main.")];
    for &(kind, size) in steps {
        let said = |role, text: &str| vec![Turn::new(role, text)];
        let call = turns.len() as u32 + 1;
        let run = |command: &str, output: String| {
            vec![
                Turn::call("Bash", [("command", command)]),
                Turn::result("Bash", Some(call), size % 3 == 0, output),
            ]
        };
        turns.extend(match kind {
            0 => said(Role::User, &filler(&format!("ask{size}"), size / 4)),
            1 => said(Role::Assistant, "RULED OUT: the pool. [\"pool 3/50 in use\"]"),
            2 => said(
                Role::Assistant,
                "# Handoff draft\n## Constraints\n- Never push to main.\n## Done\n- It builds.",
            ),
            3 => said(
                Role::Assistant,
                &format!("The root cause is that worker {size} starts twice at each boot."),
            ),
            4 => run("poolstat", format!("pool{}3/50 in use", " ".repeat(1 + size % 2))),
            5 => run("env", format!("{}{secret}", if size % 2 == 0 { "API_KEY=" } else { "saw " })),
            6 => run("git commit", format!("[main 1a2b3c{}] Mend it\nلا تحذف", size % 10)),
            7 => run("cargo test", filler("the same", size)),
            _ => run("cat log", filler(&format!("log{size}"), size * usize::from(kind - 7))),
        });
    }
    turns
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn any_way_of_feeding_gives_the_bytes_of_feeding_whole(
        steps in prop::collection::vec((0..12u8, 0..3000usize), 1..60),
        sizes in prop::collection::vec(1..12usize, 1..6),
        budget in prop::sample::select(&[5_000, 7_000, 100_000][..]),
        images in prop::sample::select(&[Images::Auto, Images::Always, Images::Never][..]),
    ) {
        let options = Options {
            model: Some("claude-fable-5-2".into()),
            frame: Some(Size { width: 448, height: 336 }),
            budget_tokens: Some(budget),
            tail_tokens: 300,
            images,
            ..Options::default()
        };
        let turns = session(&steps);
        let [pieces, whole] = [&sizes[..], &[usize::MAX]].map(|it| in_pieces(&turns, it, &options));
        prop_assert!(bytes(&pieces) == bytes(&whole), "{:?} against {:?}", pieces.manifest, whole.manifest);
    }
}

#[test]
#[ignore = "needs SNAP_CORPUS"]
fn so_do_real_sessions() {
    for name in ["pi-v3-auth-review.jsonl", "claude-code-japanese-cli.jsonl"] {
        let loaded = snapctx::load(Input::Path(&corpus().join(name)), None).unwrap();
        let options = Options { budget_tokens: Some(20_000), ..Options::default() };
        let [pieces, whole] =
            [&[37][..], &[usize::MAX]].map(|it| in_pieces(loaded.turns(), it, &options));
        assert!(!whole.manifest.cuts.is_empty() && bytes(&pieces) == bytes(&whole), "{name}");
    }
}

#[test]
fn a_kept_bundle_does_not_change_and_a_wrong_call_number_is_dropped() {
    let (mut conversation, options) = (Conversation::default(), Options::default());
    conversation.push(Turn::result("Bash", Some(7), false, "ok"));
    let first = conversation.bundle(&options).unwrap().clone();
    let mut call = Turn::call("Bash", [("command", "ls")]);
    call.text.clear();
    conversation.push(call);
    assert_eq!(conversation.bundle(&options).unwrap().turns.len(), 2);
    assert_eq!((first.turns.len(), first.turns[0].call_turn()), (1, None));
    assert_eq!(Conversation::default().bundle(&options).unwrap().manifest.source.turns, 0);
}
