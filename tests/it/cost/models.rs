//! What a model id comes to: image tokens, frames, prices, routes, and the user's settings.

use proptest::prelude::*;
use snapctx::internals::Models;
use snapctx::internals::model::Detail;
use snapctx::{Profile, Settings, Size};

use super::{FABLE, model};
use crate::support::{Sandbox, corpus};

const SETTINGS: &str = ".config/snapctx/settings.toml";

fn size(text: &str) -> Size {
    Size::of_image(text).unwrap()
}

#[test]
fn each_providers_rule_gives_its_worked_examples() {
    use Detail::*;
    for (id, given, detail, seen, tokens) in [
        (FABLE, "1568x1568", Auto, "1568x1568", 3136),
        ("claude-opus-5", "3840x2160", Auto, "2576x1449", 4784),
        ("claude-haiku-4-5", "2000x1500", Auto, "1269x952", 1564),
        ("claude-sonnet-4-6", "1568x1568", Auto, "1092x1092", 1521),
        ("gpt-6-astra", "2048x2048", High, "1600x1600", 3000),
        ("gpt-6-astra", "2048x2048", Auto, "2048x2048", 4916),
        ("gpt-5.5", "2048x1024", Low, "512x256", 154),
        ("gpt-5.4", "2048x2048", Auto, "1600x1600", 3000),
        ("gpt-4o", "2048x4096", High, "768x1536", 1105),
        ("gpt-4o", "4096x8192", Low, "256x512", 85),
        ("gemini-4-neon", "100x100", Auto, "1584x1584", 1089),
        ("gemini-4-neon", "2688x1920", UltraHigh, "2688x1920", 2240),
        ("gemini-2.5-flash", "960x540", Auto, "2048x1152", 1548),
        ("qwen3-vl-plus", "1000x1010", Auto, "992x1024", 992),
        ("Qwen/Qwen2.5-VL-72B-Instruct", "8000x8000", Auto, "3584x3584", 16_384),
    ] {
        let got = model(id).see(size(given), detail).unwrap();
        assert_eq!((got.size, got.tokens), (size(seen), tokens), "{id} {given} {detail:?}");
    }
}

#[test]
#[ignore = "needs SNAP_CORPUS"]
fn the_collected_image_token_counts_are_reproduced() {
    let folder = corpus();
    let vectors = std::fs::read(folder.join("../notes/image-token-vectors.json")).unwrap();
    let vectors: Vec<serde_json::Value> = serde_json::from_slice(&vectors).unwrap();
    assert!(!vectors.is_empty());
    for vector in vectors {
        let detail: Option<Detail> = serde_json::from_value(vector["detail"].clone()).unwrap();
        let given = size(&format!("{}x{}", vector["width"], vector["height"]));
        let seen = model(vector["model"].as_str().unwrap()).see(given, detail.unwrap_or_default());
        let source = vector["source"].as_str().unwrap();
        let noted = [("includes overhead of 3", 3), ("includes overhead of 4", 4), ("one ", -1)];
        let offset = noted.iter().find(|(note, _)| source[..40].contains(note)).map_or(0, |n| n.1);
        assert_eq!(vector["tokens"], seen.unwrap().tokens as i64 + offset, "{vector}");
    }
}

proptest! {
    #[test]
    fn no_size_makes_a_rule_panic(width in prop_oneof![1..99u32, 1..u32::MAX], height in 1..u32::MAX) {
        for id in [FABLE, "gpt-6-astra", "gpt-5.2", "o3", "gemini-4-neon", "gemini-2.5-flash", "qwen3-vl"] {
            for size in [Size { width, height }, Size { width: height, height: width }] {
                prop_assert!(model(id).see(size, Detail::Auto).ok().is_none_or(|seen| seen.tokens > 0));
            }
        }
    }
}

#[test]
fn every_model_takes_its_own_frame_and_1568_where_it_can() {
    let square = size("1568x1568");
    for model in Settings::default().models().into_iter().filter(|model| model.vision) {
        assert!(model.known && model.check_frame(model.frame).is_ok(), "{}", model.id);
        assert_eq!(model.check_frame(square).is_ok(), model.frame == square, "{}", model.id);
        let strong_reader = model.id.contains("fable") || model.id.contains("mythos");
        assert_eq!(model.profile == Profile::Balanced, strong_reader, "{}", model.id);
    }
}

#[test]
fn a_new_version_gets_its_familys_frame_and_no_price() {
    for (id, frame) in [
        ("claude-opus-6", "1568x1568"),
        ("claude-opus-4-8-thinking", "1568x1568"),
        ("claude-sonnet-4-9", "1568x784"),
        ("claude-3-5-sonnet-20241022", "1568x784"),
        ("gpt-5.7", "1568x1568"),
        ("gpt-5-codex", "1536x768"),
        ("gemini-5-ultra", "1584x1584"),
        ("acme/wizard-9", "1536x768"),
    ] {
        let model = model(id);
        assert_eq!((model.frame, model.profile), (size(frame), Profile::Large), "{id}");
        assert!(model.prices.is_none() && model.warning().unwrap().contains(id), "{id}");
    }
}

#[test]
fn a_gateway_changes_the_limits_but_not_the_model() {
    let (direct, bedrock) = (model("claude-opus-5-5"), model("eu.anthropic.claude-opus-5-5"));
    assert_eq!((&direct.prices, direct.frame), (&bedrock.prices, bedrock.frame));
    assert_eq!((bedrock.route.as_str(), bedrock.limits.request_bytes), ("bedrock", 20_000_000));
    assert_eq!((direct.limits.images, model("claude-haiku-4-5").limits.images), (600, 100));
    assert_eq!(model("claude-sonnet-4-5[1m]").window, 1_000_000);
    assert!(!model("deepseek/deepseek-chat").vision);
}

#[test]
fn a_frame_that_would_be_resampled_is_refused_by_name() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "hello");
    let args = ["render", "notes.txt", "--model", "claude-haiku-4-5", "--frame", "1568x1568"];
    let refused = sandbox.snap(&args).assert().code(2);
    let message = String::from_utf8_lossy(&refused.get_output().stderr);
    assert!(message.contains("claude-haiku-4-5 would resample a 1568x1568 frame to 1092x1092"));
    assert!(!sandbox.path("notes.snap").exists());
}

#[test]
fn any_bedrock_region_and_any_chat_version_is_understood() {
    for region in ["ca", "in", "us-gov", "mx"] {
        let model = model(&format!("{region}.anthropic.claude-opus-5-5-v1:0"));
        assert_eq!((model.known, model.route.as_str(), model.window), (true, "bedrock", 1_000_000));
    }
    for id in ["gpt-5-chat", "gpt-5.1-chat-latest", "openai/gpt-5.3-chat", "gpt-5.5-chat"] {
        assert_eq!(model(id).window, 128_000, "{id}");
    }
    assert_eq!(model("gpt-5.3-codex").window, 400_000);
}

#[test]
fn settings_add_and_change_models_and_routes() {
    let sandbox = Sandbox::new();
    sandbox.write(
        SETTINGS,
        "\u{feff}version = 1\r
        default_model = 'house'
        models.house = { like = 'claude-opus-5', route = 'proxy', profile = 'dense' }
        models.'gpt-5.5'.prices = { input = 1, output = 2 }
        routes.proxy.images = 5",
    );
    let listed = sandbox.json(&["models", "house", "azure/gpt-5.5-2026-04-23"]);
    assert_eq!(listed[0]["profile"], "dense");
    assert_eq!(listed[0]["limits"]["images"], 5);
    assert_eq!(listed[0]["prices"]["input"], 5.0);
    assert_eq!(listed[1]["prices"]["input"], 1.0);
    assert!(listed[1]["prices"]["date"].is_null());
    assert_eq!(sandbox.json(&["cost", "--image", "1568x1568"])["model"], "house");
    assert!(sandbox.stdout(&["models"]).contains("house"));
}

#[test]
fn the_manuals_settings_file_is_valid() {
    let (_, example) = include_str!("../../../docs/settings.md").split_once("```toml").unwrap();
    let settings = Settings::parse(example.split_once("```").unwrap().0).unwrap();
    assert_eq!(settings.model(Some("team-reader")).limits.images, 20);
}

#[test]
fn faulty_settings_name_the_file_and_the_cause() {
    let sandbox = Sandbox::new();
    for (settings, cause) in [
        ("[models.x]\nprofil = 'large'", "unknown field `profil`"),
        ("version = 2\nnew_key = 1", "version 2"),
        ("models.x.route = 'nowhere'", "`route` is \"nowhere\""),
        ("models.x.image = 'big'", "`image` is \"big\""),
        ("models.x.like = 'y'", "not a built-in model"),
        ("models.x.prices = { input = -1, output = nan }", "zero or more"),
        ("models.x.window = 0", "more than zero"),
    ] {
        sandbox.write(SETTINGS, settings);
        let message = sandbox.failure(&["models"]);
        assert!(message.contains("settings.toml") && message.contains(cause), "{message}");
    }
}
