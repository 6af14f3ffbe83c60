//! One growing agent conversation, written as a request to each API.

use serde_json::{Value, json};
use snapctx::Api;

pub const APIS: [Api; 4] = [Api::Anthropic, Api::Chat, Api::Responses, Api::Gemini];
/// The user speaks after every this many steps.
pub const STEPS_PER_PROMPT: usize = 5;

pub fn key(api: Api) -> &'static str {
    match api {
        Api::Anthropic | Api::Chat => "messages",
        Api::Responses => "input",
        Api::Gemini => "contents",
    }
}

/// The request after `steps` replies. A reply makes two calls, or ends the turn.
pub fn request(api: Api, steps: usize) -> Value {
    let mut history = vec![said(api, "user", "Find the slow query. Never drop a table.")];
    for step in 1..=steps {
        history.extend(match step % STEPS_PER_PROMPT {
            0 => {
                vec![said(api, "assistant", "Not there."), said(api, "user", "Try the next shard.")]
            }
            _ => exchange(api, step),
        });
    }
    let mut request = match api {
        Api::Anthropic => {
            json!({"model": "claude-fable-5-2", "max_tokens": 999, "system": "Be brief."})
        }
        Api::Chat | Api::Responses => {
            history.insert(0, said(api, "developer", "Be brief."));
            json!({"model": "gpt-5.6-sol"})
        }
        Api::Gemini => json!({"systemInstruction": {"parts": [{"text": "Be brief."}]}}),
    };
    request[key(api)] = history.into();
    request
}

pub fn said(api: Api, role: &str, words: &str) -> Value {
    match api {
        Api::Gemini => {
            json!({"role": role.replace("assistant", "model"), "parts": [{"text": words}]})
        }
        _ => json!({"role": role, "content": words}),
    }
}

pub fn exchange(api: Api, step: usize) -> Vec<Value> {
    let ids = [format!("call_{step}a"), format!("call_{step}b")];
    let each = |item: &dyn Fn(&str, String) -> Value| {
        ids.iter().map(|id| item(id, log(id))).collect::<Vec<_>>()
    };
    let arguments = json!({"command": format!("explain --shard {step}")});
    let function = json!({"name": "bash", "arguments": arguments.to_string()});
    let thought = format!("private thought {step}");
    match api {
        Api::Anthropic => {
            let mut reply = each(&|id, _| json!({"type": "tool_use", "id": id, "name": "bash", "input": arguments}));
            // Only the first reply of a turn thinks, as without interleaved thinking.
            if step % STEPS_PER_PROMPT == 1 {
                reply.insert(0, json!({"type": "thinking", "thinking": thought, "signature": "c2ln"}));
            }
            let results = each(&|id, log| json!({"type": "tool_result", "tool_use_id": id, "content": log}));
            vec![json!({"role": "assistant", "content": reply}), json!({"role": "user", "content": results})]
        }
        Api::Chat => {
            let calls = each(&|id, _| json!({"id": id, "type": "function", "function": function}));
            let results = each(&|id, log| json!({"role": "tool", "tool_call_id": id, "content": log}));
            [vec![json!({"role": "assistant", "content": null, "tool_calls": calls})], results].concat()
        }
        Api::Responses => [
            vec![json!({"type": "reasoning", "summary": [], "encrypted_content": thought})],
            each(&|id, _| json!({"type": "function_call", "call_id": id, "name": "bash", "arguments": function["arguments"]})),
            each(&|id, log| json!({"type": "function_call_output", "call_id": id, "output": log})),
        ]
        .concat(),
        Api::Gemini => {
            let mut calls = each(&|id, _| json!({"functionCall": {"id": id, "name": "bash", "args": arguments}}));
            calls[0]["thoughtSignature"] = thought.into();
            let results = each(&|id, log| json!({"functionResponse": {"id": id, "name": "bash", "response": {"output": log}}}));
            vec![json!({"role": "model", "parts": calls}), json!({"role": "user", "parts": results})]
        }
    }
}

pub fn log(id: &str) -> String {
    let line = |row: usize| {
        format!("{id} scanned {} rows of the orders table in {row} ms, with no index\n", row * 7919)
    };
    (1..=30).map(line).collect()
}
