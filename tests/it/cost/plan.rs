//! The planner: what fits, what goes first, and how seldom frames change.

use proptest::prelude::*;
use snapctx::internals::Models;
use snapctx::internals::fold::Keep;
use snapctx::internals::frame::Page;
use snapctx::internals::model::{Detail, Model};
use snapctx::internals::plan::Plan;
use snapctx::internals::transcript::Transcript;
use snapctx::internals::{formats, plan_frames};
use snapctx::{Images, Input, LossKind, Options, Profile, Role, Settings, Size, Turn};

use super::{FABLE, model};
use crate::chat::{Chat, filler};
use crate::support::Sandbox;

/// Small frames keep these tests quick.
const SMALL: Size = Size { width: 448, height: 448 };

fn transcript(turns: Vec<Turn>) -> Transcript {
    Transcript { turns, ..formats::read(b"text", None).unwrap() }
}

/// Rounds of a request, a file read, a command that fails in every fourth round, and a reply.
fn session(rounds: u32) -> Vec<Turn> {
    let round = |n: u32| {
        let text = |part: &str, chars| filler(&format!("{part}{n}"), chars);
        [
            Turn::new(Role::User, text("user", 60)),
            Turn::call("Read", [("file_path", format!("src/{n}.rs"))]),
            Turn::result("Read", Some(6 * n + 2), false, text("file", 900)),
            Turn::call("Bash", [("command", "make")]),
            Turn::result("Bash", Some(6 * n + 4), n.is_multiple_of(4), text("log", 400)),
            Turn::new(Role::Assistant, text("reply", 120)),
        ]
    };
    (0..rounds).flat_map(round).collect()
}

/// How much of each of `count` turns the plan keeps.
fn kept(plan: &Plan, count: usize) -> Vec<Keep> {
    let mut keep = vec![Keep::Whole; count];
    for cut in &plan.cuts {
        let kind =
            if cut.dropped { Keep::Dropped } else { cut.ends.map_or(Keep::Brief, Keep::Ends) };
        keep[cut.turns[0] as usize - 1..cut.turns[1] as usize].fill(kind);
    }
    keep
}

fn in_frames(turns: Vec<Turn>, model: &Model, frames: u64) -> Plan {
    let with_label = model.frame_tokens(SMALL) + 30;
    let total = frames * with_label;
    plan_frames(&turns, model, Profile::Balanced, SMALL, total).unwrap()
}

#[test]
fn old_reads_go_first_and_failures_and_the_user_stay() {
    // A few rounds past a move of the boundary, so that there are recent turns.
    let turns = session(34);
    let plan = in_frames(turns.clone(), &model(FABLE), 8);
    assert!((6..=8).contains(&plan.pages.len()), "{} frames", plan.pages.len());
    assert_eq!(kept(&plan, turns.len())[2], Keep::Brief);
    assert!(kept(&plan, turns.len())[turns.len() - 12..].iter().all(|&keep| keep == Keep::Whole));
    for (turn, &keep) in turns.iter().zip(&kept(&plan, turns.len())) {
        assert!(keep == Keep::Whole || (turn.role == Role::Result && !turn.failed()), "{turn:?}");
    }
    let cut = kept(&plan, turns.len()).iter().filter(|&&keep| keep != Keep::Whole).count();
    assert_eq!(plan.losses.count(LossKind::CutTurn), cut as u64);
}

#[test]
fn an_error_in_the_middle_of_old_output_outlasts_replies() {
    let mut turns = session(100);
    turns[10].text = format!("{}\nERROR: disk full\n{}", filler("a", 900), filler("b", 900));
    let plan = in_frames(turns, &model(FABLE), 8);
    assert_eq!(kept(&plan, 600)[10..12], [Keep::Brief, Keep::Dropped]);
}

#[test]
fn one_huge_turn_fills_the_frames_with_its_ends_and_spares_the_rest() {
    let mut turns = session(2);
    turns.insert(0, Turn::new(Role::User, filler("paste", 600_000)));
    let plan = in_frames(turns, &model(FABLE), 8);
    assert!(
        matches!(kept(&plan, 13)[0], Keep::Ends(bytes) if bytes > 10_000),
        "{:?}",
        kept(&plan, 13)[0]
    );
    assert!(kept(&plan, 13)[1..].iter().all(|&keep| keep == Keep::Whole), "{:?}", plan.cuts);
}

#[test]
fn a_result_that_just_overflows_loses_little_and_leaves_little_room_unused() {
    let reader = model(FABLE);
    let turns = vec![
        Turn::new(Role::User, "Read the log."),
        Turn::call("Bash", [("command", "cat log")]),
        Turn::result("Bash", Some(2), false, filler("log", 24_000)),
        Turn::new(Role::Assistant, "Read."),
    ];
    let history = transcript(turns);
    let within =
        |total| plan_frames(&history.turns, &reader, Profile::Balanced, SMALL, total).unwrap();
    let whole = within(100_000).tokens;
    for percent in [60, 75, 97] {
        let Keep::Ends(bytes) = kept(&within(whole * percent / 100), 4)[2] else {
            panic!("{percent}")
        };
        assert!(bytes as u64 > 240 * percent * 7 / 10, "{bytes} bytes in {percent}%");
    }
}

#[test]
fn a_large_result_is_cut_little_or_not_at_all_by_a_budget_near_its_size() {
    let chat = Chat::new("s").user("Read the log.").shell("cat log", &filler("log", 150_000));
    let session = chat.reply("Read.").jsonl();
    let history = snapctx::internals::cleaned(Input::Bytes(session.as_bytes())).unwrap();
    let within = |budget_tokens| {
        let options = Options { budget_tokens, ..Options::default() };
        snapctx::internals::prepare(&history, &options).unwrap().manifest
    };
    let whole = within(None).tokens.message();
    assert_eq!(within(Some(whole + 100)).cuts, []);
    let cuts = within(Some(whole - 100)).cuts;
    assert!(cuts[0].ends.unwrap() > 120_000, "{cuts:?}");
}

#[test]
fn a_growing_session_changes_its_full_frames_seldom() {
    let options = Options {
        model: Some(FABLE.into()),
        frame: Some(SMALL),
        budget_tokens: Some(6800),
        tail_tokens: 500,
        ..Options::default()
    };
    let (mut earlier, mut changes, mut cut) = (Vec::new(), 0, 0);
    for rounds in 35..75 {
        let draft = snapctx::internals::prepare(&transcript(session(rounds)), &options).unwrap();
        assert!(draft.manifest.tokens.message() <= 6800);
        let mut digests: Vec<String> = draft.pages.iter().map(Page::digest).collect();
        changes += usize::from(!digests.starts_with(&earlier));
        cut += usize::from(!draft.manifest.cuts.is_empty());
        digests.pop();
        earlier = digests;
    }
    assert!(cut > 30 && changes <= 8, "{changes} changes in {cut} renders with cuts");
}

#[test]
fn a_rule_in_turn_100_of_1000_survives_a_budget_of_eight_frames() {
    let chat = Chat::new("long").user("Fix the build.").work(49).user("Never push to main.");
    let sandbox = Sandbox::new();
    sandbox.write("long.jsonl", chat.work(450).jsonl());
    let manifest = sandbox.json(&["render", "long.jsonl", "--budget", &(8 * 3136).to_string()]);
    assert_eq!(manifest["source"]["turns"], 1000);
    assert!(!manifest["cuts"].as_array().unwrap().is_empty());
    assert!(
        sandbox.stdout(&["show", "long.snap", "100", "--drawn"]).contains("Never push to main.")
    );
    assert!(sandbox.read("long.snap/HANDOFF.md").contains("Never push to main."));
}

#[test]
fn a_budget_that_is_too_small_fails_and_names_one_that_works() {
    let sandbox = Sandbox::new();
    let asking = |chat: Chat, n| chat.user(filler(&format!("ask {n}"), 900)).work(1);
    sandbox.write("s.jsonl", (0..40).fold(Chat::new("s"), asking).jsonl());
    for budget in ["0", "900"] {
        let message = sandbox.failure(&["render", "s.jsonl", "-o", budget, "--budget", budget]);
        assert!(!sandbox.path(budget).exists());
        let enough = message.split("--budget ").nth(1).unwrap().split(' ').next().unwrap();
        sandbox.stdout(&["render", "s.jsonl", "--budget", enough]);
    }
}

#[test]
fn the_budget_that_is_named_is_not_passed_off_as_the_least() {
    let (sandbox, sample) = (Sandbox::new(), crate::support::fixture("sample.jsonl"));
    let message = sandbox.failure(&["render", &sample, "--budget", "5000"]);
    let (enough, rest) = message.split_once("--budget ").unwrap().1.split_once(' ').unwrap();
    assert_eq!(rest, "is enough, and as little as half of that may be\n");
    let less = enough.parse::<u64>().unwrap() * 2 / 3;
    sandbox.stdout(&["render", &sample, "--budget", &less.to_string()]);
}

#[test]
fn no_budget_that_leaves_room_for_a_frame_is_overrun() {
    let history = transcript(session(8));
    let tokens = |budget| {
        let options = Options {
            model: Some(FABLE.into()),
            frame: Some(SMALL),
            budget_tokens: Some(budget),
            tail_tokens: 150,
            ..Options::default()
        };
        snapctx::internals::prepare(&history, &options).map(|draft| draft.manifest.tokens.message())
    };
    let least = (1000..).step_by(100).find(|&budget| tokens(budget).is_ok()).unwrap();
    for budget in (least + 100..least + 1000).step_by(29) {
        assert!(tokens(budget).unwrap() <= budget);
    }
}

#[test]
fn a_routes_limits_on_images_and_bytes_leave_room_for_the_user() {
    let limited = |limit: &str| {
        Settings::parse(&format!("routes.anthropic.{limit}")).unwrap().model(Some(FABLE))
    };
    assert!((3..=4).contains(&in_frames(session(60), &limited("images = 5"), 99).pages.len()));
    let pages = in_frames(session(60), &limited("request_bytes = 300_000"), 99).pages;
    let bytes: usize = pages.iter().map(|page| page.png().len().div_ceil(3) * 4).sum();
    // Three frames fit at their heaviest, and a history with cuts fills more than half its room.
    assert!((2..=3).contains(&pages.len()) && bytes < 270_000, "{} frames, {bytes}", pages.len());

    for limit in ["image_bytes = 9000", "images = 0", "edge = 400"] {
        let planned = plan_frames(&session(1), &limited(limit), Profile::Large, SMALL, 9000);
        assert!(planned.err().unwrap().to_string().contains("route `anthropic`"), "{limit}");
    }
}

#[test]
fn many_tiny_turns_of_the_user_still_fit_and_keep_the_oldest_and_the_newest() {
    let turns = (0..20_000).map(|n| Turn::new(Role::User, format!("step {n}"))).collect();
    let plan = in_frames(turns, &model(FABLE), 4);
    assert_eq!([kept(&plan, 20_000)[0], kept(&plan, 20_000)[19_999]], [Keep::Whole; 2]);
    assert!(matches!(plan.cuts[..], [gap] if gap.dropped), "{:?}", plan.cuts);
}

#[test]
fn lines_that_go_as_text_count_against_the_budget() {
    let turns = (0..400).map(|n| Turn::new(Role::Assistant, format!("لا تحذف الملف {n}"))).collect();
    let reader = model(FABLE);
    let plan = in_frames(turns, &reader, 4);
    let as_text: u64 = plan.as_text.iter().map(|(_, line)| reader.estimate_tokens(line)).sum();
    assert!((1..4 * reader.frame_tokens(SMALL)).contains(&as_text), "{as_text}");
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    #[test]
    fn predicted_tokens_are_those_of_the_frames_written(
        id in prop::sample::select(&[FABLE, "claude-haiku-4-5", "gpt-5.5", "gpt-4o", "gemini-4-neon", "qwen3-vl-plus"]),
        profile in prop::sample::select(&Profile::ALL),
        calls in 1..25usize,
        budget in 8_000..14_000u64,
    ) {
        let session = Chat::new("any").user("Look into it.").work(calls).jsonl();
        let options = Options {
            model: Some(id.into()),
            profile: Some(profile),
            images: Images::Always,
            budget_tokens: Some(budget),
            ..Options::default()
        };
        let loaded = snapctx::internals::cleaned(Input::Bytes(session.as_bytes())).unwrap();
        let draft = snapctx::internals::prepare(&loaded, &options).unwrap();
        let predicted = draft.manifest.tokens;

        let mut billed = 0;
        for png in snapctx::render(Input::Bytes(session.as_bytes()), &options).unwrap().frames {
            let (width, height) = png::Decoder::new(std::io::Cursor::new(png)).read_info().unwrap().info().size();
            let seen = Settings::default().model(draft.manifest.model.as_deref()).see(Size { width, height }, Detail::Auto).unwrap();
            prop_assert_eq!(seen.size, Size { width, height }, "a frame would be resampled");
            billed += seen.tokens;
        }
        prop_assert_eq!(predicted.frames, billed);
        prop_assert!(billed > 0 && predicted.message() <= budget);
    }
}
