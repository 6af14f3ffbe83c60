//! The requests of many conversations through one interceptor.

use serde_json::{Value, json};
use snapctx::Api;
use snapctx::compact::{Compactor, Interceptor, LOOKUP_TOOL, MAX_CONVERSATIONS};

use super::conversation::{APIS, exchange, key, log, request};
use super::{LONG, options};

fn path(api: Api) -> &'static str {
    match api {
        Api::Anthropic => "/v1/messages",
        Api::Chat => "/api/v1/chat/completions",
        Api::Responses => "/openai/v1/responses",
        Api::Gemini => "/v1beta/models/gemini:streamGenerateContent",
    }
}

fn interceptor() -> Interceptor {
    Interceptor::new(options(), MAX_CONVERSATIONS)
}

fn send(interceptor: &Interceptor, api: Api, body: &str) -> String {
    interceptor.rewrite(path(api), body.into()).body.unwrap_or_else(|| body.to_owned())
}

/// Adds a reply with two calls of `tool`, whose results are these.
fn call(request: &mut Value, api: Api, step: usize, tool: &str, results: [String; 2]) {
    let mut text = json!(exchange(api, step)).to_string().replace("bash", tool);
    for (side, result) in ["a", "b"].into_iter().zip(results) {
        let old = json!(log(&format!("call_{step}{side}"))).to_string();
        text = text.replace(&old, &json!(result).to_string());
    }
    let entries: Vec<Value> = serde_json::from_str(&text).unwrap();
    request[key(api)].as_array_mut().unwrap().extend(entries);
}

fn slips() -> [String; 2] {
    let slip = |arguments: Value| Interceptor::lookup_slip(&arguments.to_string());
    // A harness may encode a result as JSON before it puts it into a message.
    [slip(json!({"turns": "1-9"})), json!({"value": slip(json!({"pattern": "("}))}).to_string()]
}

#[test]
fn only_an_unsigned_post_of_a_history_is_taken() {
    assert!(APIS.iter().all(|&api| Interceptor::takes("post", path(api), ["Content-Length"])));
    for (method, path, header) in [
        ("GET", "/v1/chat/completions", "accept"),
        ("POST", "/v1/threads/t/messages", "accept"),
        ("POST", "/v1/messages/batches", "accept"),
        ("POST", "/v1/messages", "X-Amz-Date"),
        ("POST", "/v1/responses", "content-encoding"),
    ] {
        assert!(!Interceptor::takes(method, path, [header]), "{method} {path} {header}");
    }
}

#[test]
fn what_cannot_be_compacted_goes_as_it_came_and_a_lasting_cause_is_told() {
    let mut held = request(Api::Responses, LONG);
    held["previous_response_id"] = json!("resp_1");
    let foreign = json!({"input": [{"role": "user", "content": [{"type": "tool-result"}]}]});
    for (body, warning) in [
        (b"\xff".to_vec(), None),
        (b"{\"input\": [".to_vec(), None),
        (request(Api::Responses, 2).to_string().into(), None),
        (held.to_string().into(), Some("the provider holds")),
        (foreign.to_string().into(), Some("Vercel")),
    ] {
        let done = interceptor().rewrite(path(Api::Responses), body);
        assert_eq!((done.body, done.warning.is_some()), (None, warning.is_some()));
        assert!(done.warning.unwrap_or_default().contains(warning.unwrap_or_default()));
    }
}

#[test]
fn conversations_that_open_alike_each_get_what_a_compactor_of_their_own_would_send() {
    type Change = fn(String) -> String;
    let changes: [Change; 4] = [
        |body| body,
        |body| body.replace("call_2a scanned", "call_2a skipped"),
        |body| body.replace("call_27a scanned", "call_27a skipped"),
        |body| body.replace("gpt-5.6-sol", "gpt-5.5"),
    ];
    let shared = interceptor();
    let mut own = changes.map(|_| Compactor::new(options()));
    let (mut cuts, mut own_cuts) = (0, 0);
    for steps in (0..2 * LONG).step_by(2) {
        for (change, own) in changes.iter().zip(&mut own) {
            let body = change(request(Api::Chat, steps).to_string());
            let expected = own.compact(&body).unwrap();
            let done = shared.rewrite(path(Api::Chat), body.clone().into());
            assert!(done.body.unwrap_or(body) == expected.request, "at step {steps}");
            cuts += usize::from(done.figures.unwrap().is_new_cut);
            own_cuts += usize::from(expected.figures.is_new_cut);
        }
    }
    assert!(own_cuts >= 8 && cuts <= own_cuts, "{cuts} cuts were drawn, not {own_cuts}");
}

#[test]
fn a_field_that_changes_before_the_history_does_not_give_one_conversation_anothers_cut() {
    let shared = interceptor();
    let mut sent = 0;
    let mut is_new_cut = |body: &str| {
        sent += 1;
        let head = format!(r#"{{"metadata":{{"trace":"{sent:0600}"}},"#);
        let done = shared.rewrite(path(Api::Chat), body.replacen('{', &head, 1).into());
        done.figures.unwrap().is_new_cut
    };
    let one = request(Api::Chat, LONG).to_string();
    let other = one.replace("call_2a scanned", "call_2a skipped");
    let cuts = [&one, &one, &one, &other, &one].map(|body| is_new_cut(body));
    assert_eq!(cuts, [true, false, false, true, false]);
}

#[test]
fn a_slip_gets_the_same_answer_in_every_request_from_its_own_conversation_alone() {
    let escaped = |text: String| json!(text).to_string().trim_matches('"').to_owned();
    for api in APIS {
        let (shared, mut request) = (interceptor(), request(api, LONG));
        call(&mut request, api, 101, LOOKUP_TOOL, slips());
        let body = request.to_string();
        let other = body.replace("call_1a scanned", "call_1a skipped");
        let (sent, other) = (send(&shared, api, &body), send(&shared, api, &other));
        assert!(sent.contains("iVBOR") && sent.contains(&escaped(log("call_1a"))), "{api:?}");
        assert!(sent.contains("error: ") && !sent.contains("[snap: this lookup"));
        assert!(other.contains("call_1a skipped") && !other.contains("call_1a scanned"));

        // A later call, and a process that saw none of the above.
        call(&mut request, api, 102, LOOKUP_TOOL, slips());
        let later = send(&shared, api, &request.to_string());
        assert_eq!(later.matches(&escaped(log("call_1a"))).count(), 2, "{api:?}");
        assert!(later.starts_with(sent.trim_end_matches(['}', ']'])));
        if api != Api::Anthropic {
            assert!(later == send(&interceptor(), api, &request.to_string()));
        }
    }
}

#[test]
fn a_slip_is_answered_before_any_cut_and_only_as_the_result_of_a_lookup() {
    let [mut asked, mut quoted] = [(); 2].map(|()| request(Api::Responses, 2));
    call(&mut asked, Api::Responses, 101, LOOKUP_TOOL, slips());
    call(&mut quoted, Api::Responses, 101, "bash", slips());
    let sent = |request: &Value| send(&interceptor(), Api::Responses, &request.to_string());
    assert_eq!(sent(&asked).matches("Never drop a table.").count(), 2);
    assert_eq!(sent(&quoted), quoted.to_string());
    asked["previous_response_id"] = json!("resp_1");
    assert_eq!(sent(&asked).matches("cannot be looked up").count(), 2);
}
