//! What is sent when compacting fails, or the provider does.

use std::io::Write;

use serde_json::{Value, json};

use super::rig::{Mock, Proxy};
use super::{DATA, LONG, MESSAGES, claude};
use crate::support::Sandbox;

/// A proxy whose model takes less than the history of twice [`LONG`] steps.
fn narrow(sandbox: &Sandbox, mock: &Mock, options: &[&str]) -> Proxy {
    let settings = "[models.claude-fable-5-2]\nwindow = 100000";
    sandbox.write(".config/snapctx/settings.toml", settings);
    Proxy::start(sandbox, mock, options)
}

fn messages(body: &Value) -> &[Value] {
    body["messages"].as_array().unwrap()
}

#[test]
fn with_no_cut_to_fall_back_on_the_original_goes() {
    let (sandbox, mock) = (Sandbox::new(), Mock::silent());
    let proxy = Proxy::start(&sandbox, &mock, &["--budget", "100"]);
    for body in [claude(LONG).to_string(), r#"{"messages": [{"role": "user"}, 7]}"#.into()] {
        proxy.post(MESSAGES, "", &body);
        assert!(mock.next().body == body.as_bytes());
    }
    let said = proxy.stop();
    assert!(said.contains("2 requests could not be compacted"), "{said}");
    assert!(!sandbox.path(DATA).join("proxy").exists());
}

#[test]
fn where_no_new_cut_can_be_made_the_last_goes_with_all_that_followed() {
    let (sandbox, mock) = (Sandbox::new(), Mock::silent());
    narrow(&sandbox, &mock, &[]).post(MESSAGES, "", claude(2 * LONG));
    let first = mock.next().json();
    let replaced = messages(&claude(2 * LONG)).len() + 1 - messages(&first).len();

    // No record fits this budget, and a further cut is long due.
    let longer = claude(3 * LONG);
    narrow(&sandbox, &mock, &["--budget", "100"]).post(MESSAGES, "", &longer);
    let sent = mock.next().json();
    assert!(messages(&sent)[0] == messages(&first)[0] && replaced > LONG);
    assert_eq!(messages(&sent).len(), messages(&longer).len() + 1 - replaced);
    assert!(messages(&sent).ends_with(&messages(&longer)[messages(&claude(2 * LONG)).len()..]));
}

#[test]
fn an_entry_that_cannot_be_read_stays_as_it_is_and_the_cuts_go_on() {
    let deep = (0..80).fold(json!("core"), |inner, _| json!({"a": inner}));
    let too_deep = json!({"type": "tool_use", "id": "call_121a", "name": "bash", "input": deep});
    let foreign = json!({"type": "tool_use", "id": "call_121a", "name": "bash", "toolCallId": "a"});
    for call in [too_deep, foreign] {
        let (sandbox, mock) = (Sandbox::new(), Mock::silent());
        let sent = |proxy: &Proxy, steps| {
            let mut body = claude(steps);
            if let Some(reply) = body["messages"].get_mut(4 * LONG + 1) {
                reply["content"][1] = call.clone();
            }
            proxy.post(MESSAGES, "", body);
            mock.next().json()
        };
        let proxy = narrow(&sandbox, &mock, &[]);
        sent(&proxy, 2 * LONG);
        let after = sent(&proxy, 2 * LONG + 1);
        assert!(after.to_string().contains("iVBOR"), "the original went, which does not fit");
        let [.., reply, results] = messages(&after) else { panic!("too few messages") };
        assert!(reply["content"].as_array().unwrap().contains(&call));
        assert_eq!(results["content"][0]["tool_use_id"], "call_121a");
        drop(proxy);

        let later = sent(&narrow(&sandbox, &mock, &[]), 3 * LONG);
        let [_, reply, results, ..] = messages(&later) else { panic!("too few messages") };
        assert!(reply["content"].as_array().unwrap().contains(&call));
        assert_eq!(results["content"][0]["tool_use_id"], "call_121a");
        assert!(messages(&later).len() < LONG);
        assert_eq!(sandbox.path(DATA).join("proxy").read_dir().unwrap().count(), 1);
    }
}

#[test]
fn a_request_that_is_tried_again_has_the_same_bytes_and_its_own_login() {
    let busy = b"HTTP/1.1 429 Too Many Requests\r\ncontent-length: 0\r\n\r\n";
    let (sandbox, mock) = (Sandbox::new(), Mock::new(|_, it| it.write_all(busy).unwrap()));
    let proxy = Proxy::start(&sandbox, &mock, &[]);
    let bodies = [1, 2, 3].map(|number| {
        let login = format!("authorization: Bearer sk-ant-oat01-dummy{number}\r\n");
        assert_eq!(proxy.post(MESSAGES, &login, claude(LONG)).status(), "429");
        let seen = mock.next();
        assert!(seen.has_frames() && seen.head.contains(&login));
        seen.body
    });
    assert!(bodies.iter().all(|body| *body == bodies[0]));
    assert!(proxy.stop().contains("3 requests, 1 cut"));
    assert!(mock.seen.try_recv().is_err(), "the proxy made a request of its own");
}
