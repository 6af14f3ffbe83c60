//! Requests in, compacted requests out.

pub mod conversation;
mod exact;
mod frameworks;
mod interceptor;
mod schedule;
mod shapes;
pub mod thinking;

use serde_json::{Value, json};
use snapctx::compact::{CompactOptions, Compacted, Compactor, LOOKUP_TOOL};
use snapctx::{Api, LossKind, Options};

use crate::support::Sandbox;
use conversation::{APIS, key, request, said};

/// Enough steps for a cut under [`options`], ending inside a tool loop.
const LONG: usize = 23;

fn options() -> CompactOptions {
    CompactOptions { step_tokens: Some(12_000), render: Options::default(), ..Default::default() }
}

fn compact(request: &Value, options: CompactOptions) -> (Compacted, Vec<Value>) {
    let compacted = Compactor::new(options).compact(&request.to_string()).unwrap();
    let history = history(&compacted);
    (compacted, history)
}

fn history(compacted: &Compacted) -> Vec<Value> {
    let sent: Value = serde_json::from_str(&compacted.request).unwrap();
    sent[key(compacted.figures.api)].as_array().unwrap().clone()
}

#[test]
fn old_turns_become_frames_and_the_rest_keeps_its_bytes() {
    const UNKNOWN: &str = r#"{ "x_trace" : [1.10, 123456789012345678901234567890, "\u00e9"],"#;
    for api in APIS {
        let mut request = request(api, LONG);
        if api == Api::Anthropic {
            request["model"] = json!("claude-opus-4-8");
        }
        let body = request.to_string().replacen('{', UNKNOWN, 1);
        let compacted = Compactor::new(options()).compact(&body).unwrap();
        let figures = &compacted.figures;
        assert!(compacted.request.starts_with(UNKNOWN));
        assert!(
            figures.api == api
                && figures.frames > 0
                && figures.tokens_after < figures.tokens_before,
            "{figures:?}"
        );
        assert!(compacted.handoff.as_ref().unwrap().starts_with('#'));

        let (old, new) = (request[key(api)].as_array().unwrap(), history(&compacted));
        let lead = usize::from(matches!(api, Api::Chat | Api::Responses));
        assert_eq!(new[..lead], old[..lead]);
        assert_eq!(new[lead + 1..], old[lead + figures.replaced_messages..]);
        let record = new[lead].to_string();
        assert_eq!(record.matches("image/png").count(), figures.frames);
        assert!(record.contains("Never drop a table.") && !record.contains("private thought"));
    }
}

#[test]
fn a_growing_conversation_keeps_its_prefix_and_its_pairs() {
    for api in APIS {
        let mut compactor = Compactor::new(options());
        let (mut before, mut replaced, mut cuts) = (Vec::new(), 0, 0);
        for steps in 0..45 {
            let body = request(api, steps).to_string();
            let drawn = compactor.frames_drawn();
            let compacted = compactor.compact(&body).unwrap();
            let now = history(&compacted);
            if compacted.figures.replaced_messages == replaced {
                assert!(
                    now.starts_with(&before) && compactor.frames_drawn() == drawn,
                    "{api:?} {steps}"
                );
            } else {
                cuts += 1;
                assert_eq!(Compactor::new(options()).compact(&body).unwrap(), compacted);
            }
            let kept = Value::from(
                &now[now.len().min(1 + usize::from(matches!(api, Api::Chat | Api::Responses)))..],
            )
            .to_string();
            for step in 1..=steps {
                let parts = kept.matches(&format!("\"call_{step}b\"")).count();
                assert!(parts == 0 || parts == 2, "{api:?}: half of a pair at step {step}");
                let reasons = kept.contains(&format!("\"private thought {step}\""));
                assert!(matches!(api, Api::Anthropic | Api::Chat) || reasons == (parts == 2));
            }
            (before, replaced) = (now, compacted.figures.replaced_messages);
        }
        assert!((2..=7).contains(&cuts), "{api:?}: {cuts} cuts");
        // Only the short last frame is drawn again at a cut.
        assert!(compactor.frames_drawn() < compactor.bundle().unwrap().frames.len() + cuts);
    }
}

#[test]
fn a_request_is_unchanged_when_frames_would_not_pay_or_would_break_it() {
    let mut chained = request(Api::Responses, LONG);
    chained["previous_response_id"] = json!("resp_1");
    let mut blind = request(Api::Chat, LONG);
    blind["model"] = json!("gpt-3.5-turbo");
    let mut spoken = request(Api::Anthropic, 0);
    let long = said(Api::Anthropic, "user", &"Please read this with care. ".repeat(60));
    let turns = (0..40).flat_map(|_| [long.clone(), said(Api::Anthropic, "assistant", "Yes.")]);
    spoken["messages"] = turns.chain([long.clone()]).collect();
    for request in [
        request(Api::Gemini, 3),
        json!({"model": "gpt-5.5", "input": "hi"}),
        chained,
        blind,
        spoken,
    ] {
        let body = format!("{request:#}");
        let compacted = Compactor::new(options()).compact(&body).unwrap();
        assert!(
            compacted.request == body && compacted.handoff.is_none(),
            "{:?}",
            compacted.figures
        );
    }
}

#[test]
fn a_cut_that_does_not_pay_leaves_the_one_before_it_standing() {
    let render = Options { tail_tokens: 0, ..Options::default() };
    let mut compactor =
        Compactor::new(CompactOptions { step_tokens: Some(1_000), render, ..options() });
    let mut request = request(Api::Anthropic, 0);
    let mut reply: String = (0..400).map(|row| format!("Row {row} was scanned. ")).collect();
    let mut replaced = Vec::new();
    // Right-to-left words stay text and are quoted too, so each prompt eats into the saving.
    for round in 0..14 {
        let prompt = format!("{round} שלום עולם ").repeat(200);
        let exchange = [("assistant", &reply), ("user", &prompt)];
        let messages = request["messages"].as_array_mut().unwrap();
        messages.extend(exchange.map(|(role, words)| said(Api::Anthropic, role, words)));
        replaced.push(compactor.compact(&request.to_string()).unwrap().figures.replaced_messages);
        reply = "Yes.".into();
    }
    assert!(replaced.is_sorted() && replaced[9] > 0 && replaced[9] == replaced[13], "{replaced:?}");
}

#[test]
fn the_users_attachments_follow_the_frames_or_are_counted() {
    for api in APIS {
        let image = |number: usize| {
            let data = format!("iVBORw0KGgoA{number:04}");
            let url = format!("data:image/png;base64,{data}");
            match api {
                Api::Anthropic => {
                    json!({"type": "image", "source": {"type": "base64", "media_type": "image/png", "data": data}})
                }
                Api::Chat => json!({"type": "image_url", "image_url": {"url": url}}),
                Api::Responses => json!({"type": "input_image", "image_url": url}),
                Api::Gemini => json!({"inlineData": {"mimeType": "image/png", "data": data}}),
            }
        };
        for count in [1, 30] {
            let mut request = request(api, LONG);
            let first = usize::from(matches!(api, Api::Chat | Api::Responses));
            let parts = if api == Api::Gemini { "parts" } else { "content" };
            request[key(api)][first][parts] = (0..count).map(image).collect();
            let (compacted, history) = compact(&request, options());
            let record = history[first][parts].as_array().unwrap();
            let carried = (0..count).filter(|&number| record.contains(&image(number))).count();
            let lost = compacted.figures.losses.count(LossKind::Attachment) as usize;
            assert!(record.contains(&image(count - 1)) && carried + compacted.figures.frames <= 20);
            assert_eq!(carried + lost, count, "{api:?}");
            assert!(compacted.request.contains("attached by the user in turn 1]"));
        }
    }
}

#[test]
fn breakpoints_stay_within_each_providers_rules() {
    let small = || CompactOptions {
        render: Options { frame: Some("896x896".parse().unwrap()), ..Options::default() },
        ..options()
    };
    let marks =
        |request: &Value, key: &str| compact(request, small()).0.request.matches(key).count();
    let mut claude = request(Api::Anthropic, LONG);
    assert_eq!(marks(&claude, "cache_control"), 2);
    let marked = json!({"type": "text", "text": "Be brief.", "cache_control": {"type": "ephemeral", "ttl": "1h"}});
    claude["system"] = json!([marked, marked]);
    claude["cache_control"] = marked["cache_control"].clone();
    assert_eq!((marks(&claude, "cache_control"), marks(&claude, "\"1h\"")), (4, 4));

    claude["system"] = json!([marked, marked, marked]);
    assert_eq!(marks(&claude, "cache_control"), 4);

    let mut gpt = request(Api::Responses, LONG);
    assert_eq!(marks(&gpt, "prompt_cache_breakpoint"), 2);
    gpt["model"] = json!("gpt-5.5-2026-04-23");
    assert_eq!(marks(&gpt, "prompt_cache_breakpoint"), 0);
}

#[test]
fn instructions_sealed_items_and_earlier_frames_are_not_drawn() {
    let mut request = request(Api::Responses, LONG);
    let standing = [
        said(Api::Responses, "developer", "Use metric."),
        json!({"type": "compaction", "encrypted_content": "c2ln"}),
    ];
    request["input"].as_array_mut().unwrap().splice(2..2, standing.clone());
    let (once, history) = compact(&request, options());
    assert_eq!(history[2..4], standing);
    let eager = CompactOptions { step_tokens: Some(1), ..options() };
    assert_eq!(compact(&serde_json::from_str(&once.request).unwrap(), eager).1[1], history[1]);
}

#[test]
fn the_lookup_tool_gives_exact_redacted_text_in_pages() {
    let secret = format!("sk-ant-api03-{}", "aB3dE5fG7h".repeat(9));
    let mut request = request(Api::Anthropic, LONG);
    request["messages"][2]["content"][0]["content"] = json!(format!("API_KEY={secret}"));
    let mut compactor = Compactor::new(options());
    assert!(compactor.lookup(r#"{"turns": 1}"#).is_err());
    compactor.preview(&request.to_string()).unwrap();
    let before_any_cut = compactor.lookup(r#"{"pattern": "API_KEY"}"#).unwrap();
    assert!(before_any_cut.contains("API_KEY=") && !before_any_cut.contains(&secret));
    assert!(!compactor.compact(&request.to_string()).unwrap().request.contains(LOOKUP_TOOL));
    request["tools"] = json!([Compactor::tool(Api::Anthropic)]);
    let mut compactor = Compactor::new(options());
    assert_eq!(
        compactor.compact(&request.to_string()).unwrap().request.matches(LOOKUP_TOOL).count(),
        2
    );

    assert!(compactor.lookup(r#"{"turns": 1}"#).unwrap().ends_with("Never drop a table.\n"));
    assert!(
        compactor
            .lookup(r#"{"pattern": "CALL_2A scanned 7919 "}"#)
            .unwrap()
            .starts_with("8:result:call_2a")
    );
    let first = compactor.lookup(r#"{"turns": "1-999"}"#).unwrap();
    assert!(
        first.ends_with("offset 20000]") && first.contains("API_KEY=") && !first.contains(&secret)
    );
    let second = compactor.lookup(r#"{"turns": "1-999", "offset": 19990}"#).unwrap();
    assert_eq!(first[19_990..20_000], second[..10]);
    assert!(compactor.lookup("{}").unwrap_err().to_string().contains("either"));
    let unclosed = compactor.lookup(r#"{"pattern": "f("}"#).unwrap_err().to_string();
    assert!(unclosed.contains("backslash") && !unclosed.contains("fixed"), "{unclosed}");
}

#[test]
fn a_compactor_can_move_between_threads_and_conversations() {
    let mut compactor = Compactor::new(options());
    let body = request(Api::Chat, LONG).to_string();
    compactor.compact(&body).unwrap();
    let edited = body.replace("slow query", "fast query");
    let fresh = Compactor::new(options()).compact(&edited).unwrap();
    assert_eq!(
        std::thread::spawn(move || compactor.compact(&edited).unwrap()).join().unwrap(),
        fresh
    );
}

#[test]
fn the_command_does_the_same_on_standard_input() {
    let sandbox = Sandbox::new();
    let body = format!("{:#}", request(Api::Anthropic, 3 * LONG));
    let expected = Compactor::default().compact(&body).unwrap();
    assert!(expected.figures.frames > 0);
    let saved = format!("\u{feff}{}", body.replace('\n', "\r\n"));
    sandbox
        .snap(&["compact"])
        .write_stdin(saved)
        .assert()
        .success()
        .stdout(expected.request.clone() + "\n");

    sandbox.write("request.json", &body);
    assert_eq!(sandbox.json(&["compact", "request.json"]), serde_json::to_value(expected).unwrap());
    assert!(
        sandbox
            .stdout(&["compact", "request.json", "--lookup", r#"{"turns":"1"}"#])
            .contains("slow query")
    );
    assert_eq!(sandbox.json(&["compact", "--tool", "--api", "chat"]), Compactor::tool(Api::Chat));
    for (bad, cause) in [
        ("{\"messages\": [", "not JSON"),
        ("{}", "`messages` list"),
        (&" ".repeat(snapctx::compact::MAX_REQUEST_BYTES + 1), "256 MiB"),
        ("{\"input\": [7]}", "`input[0]`"),
    ] {
        sandbox.write("bad.json", bad);
        assert!(sandbox.failure(&["compact", "bad.json"]).contains(cause), "{bad}");
    }
}
