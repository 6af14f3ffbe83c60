//! When cuts are made, and that they last.

use snapctx::compact::Saved;

use super::*;

fn sent(compactor: &mut Compactor, request: &Value) -> Compacted {
    compactor.compact(&request.to_string()).unwrap()
}

#[test]
fn a_model_whose_cache_is_cheaper_to_read_is_cut_later() {
    let first_cut = |read: f64| {
        let text = format!(
            "version = 1\n[models.\"claude-fable-5-2\".prices]\ninput = 10.0\noutput = 50.0\nwrite = 12.5\nread = {read:?}\ndate = \"2027-01-02\"\n"
        );
        let settings = snapctx::Settings::parse(&text).unwrap();
        let render = Options { settings, ..Options::default() };
        let mut compactor = Compactor::new(CompactOptions { render, ..Default::default() });
        (1..90)
            .find(|&steps| sent(&mut compactor, &request(Api::Anthropic, steps)).handoff.is_some())
    };
    let (dear, cheap) = (first_cut(5.0).unwrap(), first_cut(0.2).unwrap());
    assert!(dear + 3 < cheap, "{dear} {cheap}");
}

/// The steps at which a conversation is cut, if each adds the exchange that `step` gives.
fn cuts(
    mut request: Value,
    window: u64,
    steps: usize,
    step: impl Fn(usize) -> Vec<Value>,
) -> Vec<usize> {
    let render = Options { window: Some(window), ..CompactOptions::default().render };
    let mut compactor = Compactor::new(CompactOptions { render, ..Default::default() });
    let is_cut = |&number: &usize| {
        request["messages"].as_array_mut().unwrap().extend(step(number));
        sent(&mut compactor, &request).figures.is_new_cut
    };
    (1..=steps).filter(is_cut).collect()
}

fn used(id: usize, tool: &str, input: Value, output: String) -> Vec<Value> {
    let id = format!("call_{id}");
    let result = json!({"type": "tool_result", "tool_use_id": id, "content": output});
    vec![
        json!({"role": "assistant", "content": [{"type": "tool_use", "id": id, "name": tool, "input": input}]}),
        json!({"role": "user", "content": [result]}),
    ]
}

#[test]
fn a_cut_that_would_write_many_files_again_waits_until_the_user_has_moved_on() {
    let session = |moves_on: usize| {
        cuts(request(Api::Anthropic, 0), 1_000_000, 75, |step| {
            let text = conversation::log(&step.to_string());
            match step {
                ..=6 => {
                    let input = json!({"file_path": format!("/app/shard{step}.rs")});
                    used(step, "Read", input, text.repeat(6))
                }
                _ if step == moves_on => [("assistant", "Done."), ("user", "Now the docs.")]
                    .map(|(role, words)| said(Api::Anthropic, role, words))
                    .into(),
                _ => used(step, "Bash", json!({"command": "scan"}), text),
            }
        })
    };
    assert_eq!(session(usize::MAX), [0; 0]);
    assert_eq!(session(60).first(), Some(&60));
}

#[test]
fn a_file_that_was_read_outlasts_a_question_unless_the_work_was_done() {
    for (tool, is_kept) in [("Grep", true), ("Edit", false)] {
        let mut request = request(Api::Anthropic, 0);
        let history = request["messages"].as_array_mut().unwrap();
        let file = conversation::log("read");
        history.extend(used(1, "Read", json!({"file_path": "/app/read.rs"}), file));
        let input = json!({"file_path": "/app/other.rs", "old_string": "a", "new_string": "b"});
        history.extend(used(2, tool, input, "Done.".into()));
        history.push(said(Api::Anthropic, "assistant", "So far."));
        history.push(said(Api::Anthropic, "user", "And on MySQL?"));
        history.extend((3..20).flat_map(|step| conversation::exchange(Api::Anthropic, step)));
        let compacted = compact(&request, options()).0;
        assert!(compacted.figures.frames > 0);
        assert_eq!(compacted.request.contains("read scanned 118785"), is_kept, "{tool}");
    }
}

#[test]
fn a_session_goes_on_past_its_budget() {
    let render = Options { budget_tokens: Some(9_000), ..Options::default() };
    let mut compactor = Compactor::new(CompactOptions { render, ..options() });
    let figures = sent(&mut compactor, &request(Api::Anthropic, 120)).figures;
    assert!(figures.tokens_before > 150_000 && figures.tokens_after < 25_000, "{figures:?}");
    assert!(compactor.lookup(r#"{"pattern": "call_1a scanned 118785"}"#).unwrap().contains("rows"));
}

#[test]
fn the_agent_is_asked_once_before_a_cut_and_only_if_it_can_record() {
    for can_record in [true, false] {
        let (mut compactor, mut counts) = (Compactor::default(), Vec::new());
        for steps in 1.. {
            let mut request = request(Api::Anthropic, steps);
            let name = if can_record { "mcp__snap__record" } else { "bash" };
            request["tools"] = json!([{"name": name, "input_schema": {}}]);
            let compacted = sent(&mut compactor, &request);
            if compacted.figures.is_new_cut {
                break;
            }
            counts.push(compacted.request.matches("will soon be drawn").count());
        }
        assert!(counts.is_sorted() && counts[0] == 0);
        assert_eq!(counts.last(), Some(&usize::from(can_record)));
    }
}

#[test]
fn with_steps_so_large_that_each_is_cut_the_agent_is_still_asked_now_and_then() {
    let render = Options { window: Some(60_000), ..CompactOptions::default().render };
    let mut compactor = Compactor::new(CompactOptions { render, ..Default::default() });
    let mut request = request(Api::Anthropic, 0);
    request["tools"] = json!([{"name": "mcp__snap__record", "input_schema": {}}]);
    let mut asked = 0;
    for step in 1..=9 {
        let mut exchange = conversation::exchange(Api::Anthropic, step * 5);
        exchange[1]["content"][0]["content"] =
            conversation::log(&step.to_string()).repeat(14).into();
        request["messages"].as_array_mut().unwrap().extend(exchange);
        let compacted = sent(&mut compactor, &request);
        let asks = compacted.request.contains("will soon be drawn");
        asked += usize::from(asks && compacted.figures.is_new_cut);
    }
    assert!((1..=4).contains(&asked), "{asked}");
}

#[test]
fn only_a_window_that_is_nearly_full_is_cut_at_every_large_step() {
    let mut request = request(Api::Anthropic, 0);
    request["system"] = conversation::log("rule").repeat(90).into();
    let count = |window| {
        let step = |step: usize| {
            let output = conversation::log(&step.to_string()).repeat(16);
            used(step, "Bash", json!({"command": "scan"}), output)
        };
        cuts(request.clone(), window, 12, step).len()
    };
    let (roomy, tight) = (count(200_000), count(120_000));
    assert!((1..=6).contains(&roomy) && tight >= 10, "{roomy} {tight}");
}

#[test]
fn a_stored_cut_is_sent_again_for_its_own_history_alone() {
    is_sent_again(include_str!("../../../fixtures/stored/cut-1/saved.json"));
    is_sent_again(include_str!("../../../fixtures/stored/cut-2/saved.json"));
}

fn is_sent_again(stored: &str) {
    let restored = |request: &Value| {
        let mut compactor = Compactor::default();
        compactor.restore(serde_json::from_str::<Saved>(stored).unwrap());
        (sent(&mut compactor, request), compactor)
    };
    let mut request: Value =
        serde_json::from_str(include_str!("../../../fixtures/stored/cut-1/request.json")).unwrap();
    let (compacted, compactor) = restored(&request);
    let parts = serde_json::from_str::<Value>(stored).unwrap()["record"]["parts"].take();
    let parts: Vec<Value> = (parts.as_array().unwrap().iter())
        .map(|part| serde_json::from_str(part.as_str().unwrap()).unwrap())
        .collect();
    assert!(!compacted.figures.is_new_cut && history(&compacted)[1]["content"] == json!(parts));
    assert!(compactor.lookup(r#"{"turns": 1}"#).unwrap().contains("slow query"));

    request["messages"][1]["content"] = json!("Find the fast query.");
    assert_eq!(restored(&request).0.handoff, None);
}

#[test]
fn a_preview_makes_no_cut_and_keeps_the_last() {
    let mut compactor = Compactor::new(options());
    let [short, long] = [LONG, 2 * LONG].map(|steps| request(Api::Chat, steps).to_string());
    assert_eq!(compactor.preview(&short).unwrap().request, short);
    let cut = compactor.compact(&short).unwrap().figures.replaced_messages;
    assert_eq!(compactor.preview(&long).unwrap().figures.replaced_messages, cut);
    assert!(compactor.compact(&long).unwrap().figures.replaced_messages > cut);
}

#[test]
fn a_compactor_that_stops_drawing_still_cuts() {
    let (mut compactor, request) = (Compactor::new(options()), request(Api::Chat, LONG));
    assert!(sent(&mut compactor, &request).figures.frames > 0);
    compactor.stop_drawing();
    let compacted = sent(&mut compactor, &request);
    assert!(compacted.figures.replaced_messages > 0 && !compacted.request.contains("image/png"));
    assert!(compacted.request.contains("Never drop a table."));
}

#[test]
fn a_saved_cut_is_not_sent_to_another_model() {
    let (mut compactor, mut request) = (Compactor::new(options()), request(Api::Anthropic, LONG));
    sent(&mut compactor, &request);
    for (model, is_new) in [("anthropic/claude-fable-5.2", false), ("claude-opus-5-6", true)] {
        let mut restored = Compactor::new(options());
        restored.restore(compactor.saved().unwrap());
        request["model"] = json!(model);
        assert_eq!(sent(&mut restored, &request).figures.is_new_cut, is_new, "{model}");
    }
}
