//! `snap cost`: what it compares, and what it recommends.

use serde_json::{Value, json};
use snapctx::cost::{self, Assumptions};
use snapctx::internals::Counter;

use super::{FABLE, model};
use crate::chat::Chat;
use crate::support::{Sandbox, fixture};

fn sample(args: &[&str]) -> Value {
    Sandbox::new().json(&[&["cost", &fixture("sample.jsonl")], args].concat())
}

fn of(session: &str, args: &[&str]) -> Value {
    let sandbox = Sandbox::new();
    sandbox.write("session.jsonl", session);
    sandbox.json(&[&["cost", "session.jsonl"], args].concat())
}

fn strategy<'a>(comparison: &'a Value, name: &str) -> &'a Value {
    let strategies = comparison["strategies"].as_array().unwrap();
    strategies.iter().find(|strategy| strategy["name"] == name).unwrap_or(&Value::Null)
}

fn choice(comparison: &Value) -> &str {
    comparison["recommendation"]["choice"].as_str().unwrap()
}

#[test]
fn the_published_frame_is_a_third_of_its_text() {
    let (reader, frame) = (model(FABLE), "1568x1568".parse().unwrap());
    assert_eq!((cost::former_area_tokens(frame), reader.frame_tokens(frame)), (3279, 3136));

    let loaded =
        snapctx::internals::formats::read_file(fixture("sample.jsonl").as_ref(), None).unwrap();
    let prose = loaded.turns.iter().filter(|turn| turn.tool.is_none());
    let text: String = prose.flat_map(|turn| turn.text.chars()).cycle().take(40_000).collect();
    let gpt = model("gpt-5.5");
    for tokens in [gpt.estimate_tokens(&text), Counter::exact_if_possible(&gpt).text(&text)] {
        assert!((9_000..11_000).contains(&tokens), "{tokens}");
    }
}

#[test]
fn a_summary_pays_for_the_dead_ends_that_a_handoff_has_settled() {
    let usual = Assumptions::default();
    assert_eq!([usual.with_rework(200, 5), usual.with_rework(200, 0)], [5200, 200]);

    let comparison = sample(&["--summary", "200"]);
    let tokens = |name, key: &str| strategy(&comparison, name)[key].as_u64().unwrap();
    let fixed = comparison["context"]["fixed"].as_u64().unwrap();
    assert_eq!(tokens("summary", "tokens") - fixed - tokens("handoff", "rework_tokens"), 5200);
}

#[test]
fn a_short_chat_is_told_not_to_use_frames() {
    let chat = Chat::new("short").user("Why? ".repeat(30)).reply(&"So. ".repeat(37)).jsonl();
    for args in [&[][..], &["--cache", "expired", "--requests", "900"], &["--focus", "kubernetes"]]
    {
        let comparison = of(&chat, args);
        assert_eq!(choice(&comparison), "carry_on");
        assert!(strategy(&comparison, "balanced")["break_even"].is_null());
    }
}

#[test]
fn the_advice_follows_the_cache_and_the_requests_left() {
    for (args, expected) in [
        (&["--requests", "1"][..], "carry_on"),
        (&["--requests", "1", "--model", "gpt-4.1"], "carry_on"),
        (&["--requests", "1", "--cache", "expired"], "snap"),
        (&["--requests", "60"], "snap"),
        (&["--focus", "translate the marketing brochure into Portuguese"], "handoff"),
    ] {
        assert_eq!(choice(&sample(args)), expected, "{args:?}");
    }
}

#[test]
fn advice_to_snap_names_what_the_handoff_alone_would_save() {
    let printed = |args: &[&str]| {
        Sandbox::new().stdout(&[&["cost", &fixture("sample.jsonl")], args].concat())
    };
    let comparison = sample(&[]);
    let dollars = |name| strategy(&comparison, name)["dollars"].as_f64().unwrap();
    let saved =
        format!("handoff alone takes ${:.2} less", dollars("balanced") - dollars("handoff"));
    assert!(printed(&[]).contains(&saved), "{}", printed(&[]));
    assert!(!printed(&["--requests", "1"]).contains("handoff alone takes"));
}

#[test]
fn the_break_even_is_where_the_curves_cross_and_reading_delays_it() {
    let comparison = sample(&[]);
    let spent = |name| -> Vec<f64> {
        serde_json::from_value(strategy(&comparison, name)["cumulative"].clone()).unwrap()
    };
    let (text, frames) = (spent("text"), spent("balanced"));
    let break_even = |comparison| strategy(comparison, "balanced")["break_even"].as_u64().unwrap();
    let at = break_even(&comparison) as usize;
    assert!(frames[at - 2] > text[at - 2] && frames[at - 1] < text[at - 1]);
    assert!(break_even(&sample(&["--reading", "500"])) > at as u64);
}

#[test]
fn frames_are_priced_as_a_render_writes_them() {
    let manifest = Sandbox::new().json(&["render", &fixture("sample.jsonl")]);
    let comparison = sample(&["--rework", "0"]);
    let count = |value: &Value| value.as_u64().unwrap();
    assert_eq!(
        count(&strategy(&comparison, "balanced")["tokens"])
            - count(&comparison["context"]["fixed"]),
        count(&manifest["tokens"]["frames"]) + count(&manifest["tokens"]["text"]),
    );
}

#[test]
fn the_baseline_is_what_the_client_has_not_compacted_away() {
    let message = |id: &str, parent: &str, text: &str| {
        let message = json!({"role": "user", "content": text});
        json!({"type": "message", "id": id, "parentId": parent, "message": message})
    };
    let session = [
        json!({"type": "session", "version": 3, "id": "s"}),
        message("a", "s", &crate::chat::filler("old", 90_000)),
        json!({"type": "compaction", "id": "b", "parentId": "a", "summary": "Read a long log."}),
        message("c", "b", "Go on."),
    ];
    let comparison = of(&session.map(|record| format!("{record}\n")).concat(), &["--model", FABLE]);
    assert!(strategy(&comparison, "text")["tokens"].as_u64().unwrap() < 100);
    assert_eq!(choice(&comparison), "carry_on");
    assert!(comparison["recommendation"]["reason"].as_str().unwrap().contains("bring back"));
}

#[test]
fn a_bundle_has_the_baseline_of_its_transcript() {
    let sandbox = Sandbox::new();
    let compacted = [
        json!({"type": "session", "version": 3, "id": "s"}),
        json!({"type": "message", "id": "a", "parentId": "s", "message":
            {"role": "user", "content": crate::chat::filler("old", 9_000)}}),
        json!({"type": "compaction", "id": "b", "parentId": "a", "summary": "Read a long log."}),
    ];
    sandbox.write("compacted.jsonl", compacted.map(|record| format!("{record}\n")).concat());
    let cases = [
        ("compacted.jsonl", "compacted_turns", json!(1)),
        (&fixture("sample.jsonl"), "billed", json!(true)),
    ];
    for (file, key, expected) in cases {
        sandbox.stdout(&["render", file, "-o", key, "--model", FABLE]);
        sandbox.stdout(&["render", key, "--model", FABLE]);
        let context = |input| sandbox.json(&["cost", input, "--model", FABLE])["context"].take();
        assert_eq!(context(key), context(file));
        assert_eq!(context(key)[key], expected);
    }
    sandbox.stdout(&["report", "compacted_turns"]);
    assert!(sandbox.read("compacted_turns/report.html").contains("that it had compacted away"));
}

#[test]
fn the_window_is_the_clients_where_it_records_one() {
    let record =
        |kind: &str, payload: Value| format!("{}\n", json!({"type": kind, "payload": payload}));
    let said = |role: &str| {
        let content = json!([{"type": "input_text", "text": "Hello."}]);
        record("response_item", json!({"type": "message", "role": role, "content": content}))
    };
    let info =
        json!({"model_context_window": 258_400, "last_token_usage": {"input_tokens": 240_000}});
    let session = [
        record("session_meta", json!({"id": "s"})),
        record("turn_context", json!({"model": "gpt-5.5"})),
        said("user"),
        said("assistant"),
        record("event_msg", json!({"type": "token_count", "info": info})),
    ]
    .concat();
    let comparison = of(&session, &[]);
    assert_eq!(comparison["window"], 258_400);
    assert_eq!(strategy(&comparison, "text")["requests_left"], 19);
    assert_eq!(of(&session, &["--model", FABLE])["window"], 1_000_000);
}

#[test]
fn an_unknown_model_gets_tokens_and_no_money() {
    let args = ["cost", &fixture("sample.jsonl"), "--model", "wizard-9"];
    let run = Sandbox::new().snap(&args).assert().success();
    let [printed, warned] = [&run.get_output().stdout, &run.get_output().stderr]
        .map(|text| String::from_utf8_lossy(text));
    assert!(printed.contains("large frames") && !printed.contains('$'), "{printed}");
    assert!(warned.contains("unknown model `wizard-9`"), "{warned}");
}

#[test]
fn a_text_only_model_whose_window_fills_is_told_to_hand_off() {
    let comparison = sample(&["--model", "deepseek-chat"]);
    assert!(strategy(&comparison, "large").is_null());
    assert_eq!(choice(&comparison), "handoff");
}

#[test]
fn one_image_is_counted_or_refused_with_the_reason() {
    let sandbox = Sandbox::new();
    let image = |size, id, detail| ["cost", "--image", size, "--model", id, "--detail", detail];
    assert_eq!(sandbox.json(&image("4096x512", "gpt-6-astra", "high"))["tokens"], 2458);
    for (args, cause) in [
        (image("9000x9000", "gpt-6-astra", "original"), "the most is 30000"),
        (image("100x100", "gpt-4o", "original"), "no `original` level"),
        (image("100x100", "o3-mini", "auto"), "reads only text"),
        (image("0x100", FABLE, "auto"), "not a size"),
    ] {
        let refused = sandbox.snap(&args).assert().code(2);
        assert!(String::from_utf8_lossy(&refused.get_output().stderr).contains(cause), "{cause}");
    }
}

#[test]
fn the_advice_says_why_there_are_no_frames() {
    let (sandbox, sample) = (Sandbox::new(), fixture("sample.jsonl"));
    let settings = "[models.blind]\nlike = \"claude-fable-5-2\"\nvision = false\n\
        [models.weak]\nlike = \"claude-fable-5-2\"\nmisreads = true";
    sandbox.write(".config/snapctx/settings.toml", settings);
    for (option, why) in [
        ("--images=never", "frames were not asked for"),
        ("--model=blind", "the model reads no images"),
        ("--model=weak", "the model misreads frames"),
    ] {
        let advice = sandbox.json(&["cost", &sample, option, "--requests", "2"]);
        assert_eq!(advice["recommendation"]["reason"], format!("The window has room, and {why}."));
    }
}
