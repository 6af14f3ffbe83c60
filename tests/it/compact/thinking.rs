//! Claude's rules on thinking, read as strictly as they can be.

use snapctx::compact::Figures;

use super::conversation::STEPS_PER_PROMPT;
use super::*;

const BINDING: &str = "claude-fable-5-2";
const OLDER: &str = "claude-opus-4-8";

/// What a compactor knows of the earlier requests.
#[derive(Clone, Copy, Debug, PartialEq)]
enum Memory {
    Kept,
    Restored,
    Trusted,
}

fn has(message: &Value, kind: &str) -> bool {
    message["content"].as_array().is_some_and(|blocks| blocks.iter().any(|b| b["type"] == kind))
}

/// The replies since the user last sent anything but tool results.
fn open_loop(history: &[Value]) -> Vec<&Value> {
    let is_prompt = |message: &Value| {
        message["role"] == "user" && (has(message, "text") || !has(message, "tool_result"))
    };
    history[history.iter().rposition(is_prompt).unwrap()..].iter().skip(1).collect()
}

/// One prompt and then nothing but tool calls. A model that binds thinks at each step, and signs
/// with the history that it was sent; the older one thinks only when a turn starts.
fn replay_one_long_loop(model: &str, memory: Memory, adopted_at: usize) -> Compacted {
    let signature = |history: &[Value]| blake3::hash(json!(history).to_string().as_bytes());
    let keep_thinking = memory == Memory::Trusted;
    let fresh = || Compactor::new(CompactOptions { keep_thinking, ..options() });
    let mut compactor = fresh();
    let mut request = request(Api::Anthropic, 0);
    request["model"] = json!(model);
    let (mut before, mut replaced, mut last) = (Vec::new(), 0, None);
    for step in 0..40 {
        let mut checked = before.len();
        let mut sent = request["messages"].as_array().unwrap().clone();
        if step >= adopted_at {
            if memory != Memory::Kept && step % 7 == 0 {
                let saved = std::mem::replace(&mut compactor, fresh()).saved();
                let saved = saved.filter(|_| memory == Memory::Restored);
                saved.into_iter().for_each(|saved| compactor.restore(saved));
            }
            let compacted = last.insert(compactor.compact(&request.to_string()).unwrap());
            sent = history(compacted);
            let cut = std::mem::replace(&mut replaced, compacted.figures.replaced_messages);
            assert!(cut != replaced || sent.starts_with(&before), "{memory:?}, step {step}");
            checked = if cut == replaced { checked } else { 0 };
        }
        for (place, message) in sent.iter().enumerate().skip(checked).filter(|_| model == BINDING) {
            let signed = &message["content"][0]["signature"];
            assert!(signed.is_null() || *signed == signature(&sent[..place]).to_string());
        }
        let open = open_loop(&sent);
        assert!(open.first().is_none_or(|reply| has(reply, "thinking")), "step {step}");

        let mut exchange = conversation::exchange(Api::Anthropic, step * STEPS_PER_PROMPT);
        if model == BINDING || open.is_empty() {
            let signed = signature(&sent).to_string();
            let thinking = json!({"type": "thinking", "thinking": "Hm.", "signature": signed});
            exchange[0]["content"].as_array_mut().unwrap().insert(0, thinking);
        }
        request["messages"].as_array_mut().unwrap().extend(exchange);
        before = sent;
    }
    last.unwrap()
}

#[test]
fn one_long_tool_loop_is_cut_and_breaks_neither_rule() {
    for (model, memory, adopted_at) in [
        (BINDING, Memory::Kept, 0),
        (BINDING, Memory::Restored, 25),
        (BINDING, Memory::Trusted, 0),
        (OLDER, Memory::Kept, 0),
        (OLDER, Memory::Kept, 35),
    ] {
        let last = replay_one_long_loop(model, memory, adopted_at);
        assert!(last.figures.frames > 0, "{model}");
        assert!(model == OLDER || last.request.contains("Hm."));
    }
}

#[test]
fn bound_thinking_is_removed_unless_the_provider_will_drop_it() {
    let mut request = request(Api::Anthropic, LONG);
    let (compacted, _) = compact(&request, options());
    assert!(!compacted.request.contains("private thought"));
    assert_eq!(compacted.figures.losses.count(LossKind::Reasoning), 5);

    request["thinking"] = json!({"block_binding": {"prefix_mismatch_behavior": "drop_block"}});
    assert!(compact(&request, options()).0.request.contains("private thought 21"));
}

#[test]
fn a_claude_that_is_new_or_named_only_in_the_address_is_taken_to_bind() {
    for (model, binds) in [
        (json!(null), true),
        (json!("claude-haiku-6"), true),
        (json!("us.anthropic.claude-sonnet-5-5"), true),
        (json!("claude-sonnet-5"), false),
        (json!("claude-3-7-sonnet-20250219"), false),
    ] {
        let mut request = request(Api::Anthropic, LONG);
        request["model"] = model.clone();
        let (compacted, _) = compact(&request, options());
        assert!(compacted.figures.frames > 0);
        assert_eq!(compacted.request.contains("private thought"), !binds, "{model}");
    }
}

#[test]
fn a_history_without_thinking_gets_no_added_line() {
    let body = request(Api::Anthropic, LONG).to_string();
    let plain = body.replace(r#""type":"thinking""#, r#""type":"text","text":"Hm.""#);
    let is_closed = |body: &str| {
        Compactor::new(options()).compact(body).unwrap().request.contains("[snap: go on]")
    };
    assert!(is_closed(&body) && !is_closed(&plain));
}

#[test]
fn results_that_a_server_tool_waits_for_stand_alone() {
    let mut request = request(Api::Anthropic, LONG);
    let messages = request["messages"].as_array_mut().unwrap();
    let [.., reply, results] = &mut messages[..] else { unreachable!() };
    reply["content"][0]["caller"] = json!({"type": "code_execution_20250825", "tool_id": "srv_1"});
    let results = results.clone();
    assert_eq!(compact(&request, options()).1.last(), Some(&results));
}

#[test]
fn a_short_tool_loop_keeps_the_thinking_that_opened_it() {
    let mut compactor = Compactor::new(CompactOptions { step_tokens: Some(9_000), ..options() });
    for steps in (1..=LONG).filter(|steps| steps % STEPS_PER_PROMPT > 0) {
        let mut request = request(Api::Anthropic, steps);
        request["model"] = json!(OLDER);
        let sent = compactor.compact(&request.to_string()).unwrap().request;
        let opening = format!("private thought {}", steps - steps % STEPS_PER_PROMPT + 1);
        assert!(sent.contains(&opening) && !sent.contains("[snap: go on]"));
    }
    assert!(compactor.bundle().is_some());
}

/// Adds a step whose thinking is signed with the history that was `sent`, after checking the earlier ones.
pub fn think(request: &mut Value, sent: &[Value], step: usize, is_large: bool) {
    let signature = |history: &[Value]| blake3::hash(json!(history).to_string().as_bytes());
    for (place, message) in sent.iter().enumerate() {
        let signed = &message["content"][0]["signature"];
        let is_bound = signed.is_null() || *signed == signature(&sent[..place]).to_string();
        assert!(is_bound, "message {place} at step {step}");
    }
    let mut exchange = conversation::exchange(Api::Anthropic, step * STEPS_PER_PROMPT);
    let signed = signature(sent).to_string();
    let thinking = json!({"type": "thinking", "thinking": "Hm.", "signature": signed});
    exchange[0]["content"].as_array_mut().unwrap().insert(0, thinking);
    for result in exchange[1]["content"].as_array_mut().unwrap().iter_mut().filter(|_| !is_large) {
        result["content"] = json!("None.");
    }
    request["messages"].as_array_mut().unwrap().extend(exchange);
}

#[test]
fn no_restart_or_rewind_leaves_thinking_behind_another_history() {
    const STEPS: usize = 18;
    for (lean, rewinds) in [(false, false), (false, true), (true, false)] {
        let render = Options { window: Some(80_000), ..CompactOptions::default().render };
        let options = CompactOptions { lean, render, unmarked: true, ..Default::default() };
        let mut notes = 0;
        for upset in 1..STEPS {
            let mut compactor = Compactor::new(options.clone());
            let mut request = request(Api::Anthropic, 0);
            request["tools"] = json!([{"name": "mcp__snap__record", "input_schema": {}}]);
            for step in 0..STEPS {
                if step == upset && rewinds {
                    let kept = 1 + 2 * step.saturating_sub(2);
                    request["messages"].as_array_mut().unwrap().truncate(kept);
                } else if step == upset {
                    let fresh = Compactor::new(options.clone());
                    let saved = std::mem::replace(&mut compactor, fresh).saved();
                    saved.into_iter().for_each(|saved| compactor.restore(saved));
                }
                let compacted = compactor.compact(&request.to_string()).unwrap();
                let Figures { fixed_tokens, tokens_after, .. } = compacted.figures;
                compactor.billed(fixed_tokens + tokens_after + 4_000);
                notes += usize::from(compacted.request.contains("will soon be drawn"));
                think(&mut request, &history(&compacted), step, !lean || step > 4);
            }
            assert!(lean || rewinds || compactor.saved().is_some());
        }
        assert!(lean || notes > 0);
    }
}
