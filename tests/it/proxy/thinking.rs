//! Whatever befalls a session, Claude's thinking reaches it behind the history that it was written for.

use serde_json::{Value, json};
use snapctx::Api;

use super::MESSAGES;
use super::rig::{Mock, Proxy};
use crate::compact::conversation::request;
use crate::compact::thinking::think;
use crate::support::Sandbox;

#[derive(Clone, Copy, Debug)]
enum Event {
    Steps(usize),
    /// Steps that went straight to the provider.
    Unproxied(usize),
    Restart,
    Rewind(usize),
    Model(&'static str),
    /// Another session sends the same first message.
    Twin,
    /// Tokens are counted for this model.
    Count(&'static str),
}
use Event::*;

const FABLE: &str = "claude-fable-5-2";
const OPUS: &str = "claude-opus-5-6";

/// The history as it arrived, without cache marks.
fn sent(proxy: &Proxy, mock: &Mock, path: &str, body: &Value) -> Vec<Value> {
    proxy.post(path, "", body);
    let text = mock.next().json()["messages"].to_string();
    serde_json::from_str(&text.replace(r#","cache_control":{"type":"ephemeral"}"#, "")).unwrap()
}

/// Plays the events, and returns the last history that was sent.
fn play(options: &[&str], can_record: bool, events: &[Event]) -> String {
    let (sandbox, mock) = (Sandbox::new(), Mock::silent());
    let mut proxy = Proxy::start(&sandbox, &mock, options);
    let (mut body, mut step, mut last) = (request(Api::Anthropic, 0), 0, Vec::new());
    body["tools"] = json!([{"name": if can_record { "mcp__snap__record" } else { "bash" }}]);
    for &event in events {
        println!("{event:?}");
        let mut side = body.clone();
        let messages = body["messages"].as_array_mut().unwrap();
        match event {
            Steps(count) | Unproxied(count) => (0..count).for_each(|_| {
                last = match event {
                    Steps(_) => sent(&proxy, &mock, MESSAGES, &body),
                    _ => body["messages"].as_array().unwrap().clone(),
                };
                step += 1;
                think(&mut body, &last, step, true);
            }),
            Restart => {
                proxy.stop();
                proxy = Proxy::start(&sandbox, &mock, options);
            }
            Rewind(count) => messages.truncate(messages.len() - 2 * count),
            Model(model) => body["model"] = json!(model),
            Twin => {
                side["messages"] = json!(messages[..1]);
                sent(&proxy, &mock, MESSAGES, &side);
            }
            Count(model) => {
                side["model"] = json!(model);
                last = sent(&proxy, &mock, "/v1/messages/count_tokens", &side);
                think(&mut side, &last, 0, false);
            }
        }
    }
    json!(last).to_string()
}

/// The number of steps whose last request is the first to hold `text`.
fn steps_until(can_record: bool, text: &str) -> usize {
    let mut compactor = snapctx::compact::Compactor::default();
    let mut body = request(Api::Anthropic, 0);
    body["tools"] = json!([{"name": if can_record { "mcp__snap__record" } else { "bash" }}]);
    let holds = |&step: &usize| {
        let sent = compactor.compact(&body.to_string()).unwrap().request;
        think(&mut body, &[], step, true);
        sent.contains(text)
    };
    (1..100).find(holds).unwrap()
}

#[test]
fn a_change_of_model_takes_out_what_was_thought_behind_a_record_or_a_note() {
    let cut = Steps(steps_until(false, "iVBOR") + 1);
    let last = play(&[], false, &[cut, Model(OPUS), Steps(2), Restart, Steps(2)]);
    assert!(last.contains("Hm."));
    play(&[], false, &[cut, Restart, Model(OPUS), Steps(2), Model(FABLE), Steps(2)]);
    let noted = Steps(steps_until(true, "will soon be drawn") + 1);
    play(&[], true, &[noted, Model(OPUS), Steps(2)]);
}

#[test]
fn a_rewind_is_remembered_over_a_restart() {
    let resumed = Unproxied(steps_until(false, "iVBOR") + 4);
    let last = play(&[], false, &[resumed, Steps(1), Rewind(3), Steps(4), Restart, Steps(1)]);
    assert_eq!(last.matches("Hm.").count(), 4);
}

#[test]
fn a_session_with_the_same_first_words_has_no_say_in_what_is_kept() {
    let noted = Steps(steps_until(true, "will soon be drawn") + 1);
    play(&[], true, &[noted, Restart, Twin, Steps(1), Twin, Steps(1)]);
    let last = play(&["--lean"], false, &[Steps(3), Restart, Twin, Steps(2), Twin, Steps(1)]);
    assert_eq!(last.matches("Hm.").count(), 2);
}

#[test]
fn a_count_right_after_a_restart_is_of_what_a_turn_would_send() {
    let cut = Steps(steps_until(false, "iVBOR") + 2);
    assert!(play(&[], false, &[cut, Restart, Count(OPUS)]).contains("iVBOR"));
    let last = play(&[], false, &[cut, Restart, Count(OPUS), Steps(1)]);
    assert_eq!(last.matches("Hm.").count(), 3);
    assert!(play(&["--lean"], false, &[Steps(3), Restart, Count(FABLE)]).contains("iVBOR"));
}
