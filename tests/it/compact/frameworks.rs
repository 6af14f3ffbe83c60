//! What frameworks and gateways make of a request.

use serde_json::{Value, json};
use snapctx::compact::{CompactOptions, Compactor};
use snapctx::{Api, Input, LossKind};

use super::conversation::request;
use super::{LONG, compact, history, options};

fn through_a_gateway(steps: usize) -> Value {
    let mut request = request(Api::Chat, steps);
    request["model"] = json!("anthropic/claude-fable-5-2");
    request
}

fn mark(message: &mut Value, mark: &Value) {
    message["content"] =
        json!([{"type": "text", "text": message["content"], "cache_control": mark}]);
}

fn marks(value: &Value) -> usize {
    value.to_string().matches("\"cache_control\"").count()
}

#[test]
fn claude_through_a_chat_gateway_keeps_its_marks_and_the_record_gets_its_own() {
    let (short, long) = (json!({"type": "ephemeral"}), json!({"type": "ephemeral", "ttl": "1h"}));
    let last = through_a_gateway(LONG)["messages"].as_array().unwrap().len() - 1;
    // With no mark of the caller's, nothing shows that the gateway takes any.
    for (marked, given, of_record) in [
        (&[][..], &short, 0),
        (&[1], &short, 2),
        (&[0, last], &long, 2),
        (&[0, last - 1, last], &short, 1),
    ] {
        let mut request = through_a_gateway(LONG);
        marked.iter().for_each(|&at| mark(&mut request["messages"][at], given));
        let mut options = options();
        options.render.frame = Some("896x896".parse().unwrap());
        let (compacted, sent) = compact(&request, options);
        let old = request["messages"].as_array().unwrap();
        assert_eq!(sent[0], old[0]);
        assert_eq!(sent[2..], old[1 + compacted.figures.replaced_messages..]);
        assert_eq!(marks(&sent[1]), of_record, "{marked:?}");
        assert_eq!(sent[1].to_string().matches(&given.to_string()).count(), of_record);
    }
}

#[test]
fn a_gateways_thinking_goes_at_a_cut_and_its_loop_is_closed() {
    let fields = [
        ("thinking_blocks", json!([{"type": "thinking", "thinking": "Hm.", "signature": "c2ln"}])),
        ("reasoning_details", json!([{"format": "anthropic-claude-v1", "signature": "c2ln"}])),
    ];
    for (field, thinking) in fields {
        let mut options = options();
        options.render.tail_tokens = 0;
        let (mut compactor, mut before) = (Compactor::new(options), Vec::new());
        let (mut closed, mut kept) = (0, 0);
        for steps in 0..2 * LONG {
            let mut request = through_a_gateway(steps);
            let messages = request["messages"].as_array_mut().unwrap().iter_mut();
            for reply in messages.filter(|it| it["role"] == "assistant") {
                reply[field] = thinking.clone();
            }
            let compacted = compactor.compact(&request.to_string()).unwrap();
            let sent = history(&compacted);
            let thoughts = sent.iter().filter(|it| it.get(field).is_some()).count();
            if compacted.figures.is_new_cut {
                assert!(thoughts == 0 && compacted.figures.losses.count(LossKind::Reasoning) > 0);
                assert_eq!(sent.last().unwrap()["role"], "user", "an open loop lacks its thinking");
                closed += usize::from(sent.last().unwrap()["content"] == "[snap: go on]");
            } else {
                assert!(sent.starts_with(&before), "{field} at step {steps}");
                kept += thoughts.min(compacted.figures.frames);
            }
            let parts = |it: &[Value]| it[0]["role"] == "user" && it[1]["role"] == "tool";
            assert!(!sent.windows(2).any(parts), "a result is parted from its call");
            before = sent;
        }
        assert!(closed > 0 && kept > 0, "{field}: {closed} {kept}");
    }
}

#[test]
fn a_frameworks_own_messages_are_refused_by_name_with_the_way_out() {
    let user = json!({"role": "user", "content": "Find the slow query. ".repeat(2_000)});
    let reply = |key: &str, value: Value| json!([user, {"role": "assistant", key: value}]);
    let prompt = json!({"part_kind": "user-prompt", "content": "Hi."});
    let invocation = json!({"type": "tool-invocation"});
    // The last column says whether a render reads it rightly.
    for (messages, name, is_readable) in [
        (reply("content", json!([{"type": "tool-call", "toolName": "ls"}])), "Vercel", false),
        (reply("content", json!([{"type": "tool_call", "name": "ls"}])), "LangChain", false),
        (reply("toolInvocations", json!([{"toolName": "ls"}])), "Vercel", false),
        (json!([{"role": "user", "content": "", "parts": [invocation]}]), "Vercel", false),
        (reply("toolCalls", json!([{"id": "a"}])), "AG-UI", false),
        (json!([user, {"type": "function_call", "callId": "a"}]), "Agents SDK", false),
        (json!([{"type": "human", "content": "Hi."}]), "LangChain", false),
        (json!([{"kind": "request", "parts": [prompt]}]), "Pydantic AI", false),
        (json!([{"role": "human", "content": "Hi."}]), "LangChain", true),
        (json!([{"role": "user", "parts": [{"type": "text", "text": "Hi."}]}]), "Vercel", true),
    ] {
        let refusal = |body: &Value| Compactor::default().compact(&body.to_string()).unwrap_err();
        let error = refusal(&json!({"model": "gpt-5.5", "messages": messages})).to_string();
        assert!(error.contains(name) && error.contains("http_client()"), "{name}: {error}");
        match snapctx::load(Input::Bytes(messages.to_string().as_bytes()), None) {
            Ok(read) => assert!(is_readable && read.turns()[0].text == "Hi.", "{name}"),
            Err(error) => {
                assert!(!is_readable && error.to_string().contains(name), "{name}: {error}");
                assert!(refusal(&messages).to_string().contains(name));
            }
        }
    }
    for (message, lack) in [
        (json!({"type": "UserMessage", "content": "Hi."}), "no `role`"),
        (json!({"role": "user", "blocks": [{"text": "Hi."}]}), "no `content`"),
    ] {
        let body = json!({"model": "gpt-5.5", "messages": [message]}).to_string();
        let error = Compactor::new(CompactOptions::default()).compact(&body).unwrap_err();
        assert!(error.to_string().contains(lack), "{error}");
    }
}
