//! A real session in, the requests that Claude Code would have sent for it out.

use serde_json::{Map, Value, json};
use snapctx::{Role, Turn};

/// Stands in the project's rules file, which has to be text in every request.
pub const RULE: &str = "never rebase the lighthouse branch";

/// One request, and the old text of each edit in the reply to it.
pub struct Request {
    pub body: String,
    pub edits: Vec<String>,
}

pub fn requests(turns: &[Turn], model: &str) -> Vec<Request> {
    let mark = json!({"type": "ephemeral"});
    let system: String = (0..1000)
        .map(|n| format!("Guideline {n}: use the tool for task {}.\n", n * 37 % 997))
        .collect();
    let system = json!([{"type": "text", "text": system, "cache_control": mark}]);
    let rules = format!(
        "<system-reminder>\nContents of /app/CLAUDE.md (project instructions):\n\n{RULE}\n</system-reminder>"
    );
    let (mut settled, mut role, mut blocks) =
        (String::new(), "user", vec![json!({"type": "text", "text": rules})]);
    let answered: Vec<u32> = turns.iter().filter_map(Turn::call_turn).collect();
    let mut requests: Vec<Request> = Vec::new();
    for (number, turn) in (1..).zip(turns) {
        let (speaker, block) = match (turn.role, turn.call_turn()) {
            (Role::Call, _) if answered.contains(&number) => {
                let input: Map<_, _> =
                    turn.args().map(|(name, value)| (name.into(), value.into())).collect();
                (
                    "assistant",
                    json!({"type": "tool_use", "id": format!("t{number}"), "name": turn.tool_name(), "input": input}),
                )
            }
            (Role::Result, Some(call)) => (
                "user",
                json!({"type": "tool_result", "tool_use_id": format!("t{call}"), "content": turn.text}),
            ),
            (Role::User | Role::Assistant, _) if !turn.text.trim().is_empty() => {
                (turn.role.name(), json!({"type": "text", "text": turn.text}))
            }
            _ => continue,
        };
        if speaker != role {
            let mut message =
                json!({"role": role, "content": Value::Array(std::mem::take(&mut blocks))});
            let plain = message.to_string();
            if let ("user", Some(last)) =
                (role, message["content"].as_array_mut().and_then(|it| it.last_mut()))
            {
                last["cache_control"] = mark.clone();
                let body = format!(
                    r#"{{"model":"{model}","max_tokens":8000,"system":{system},"messages":[{settled}{message}]}}"#
                );
                requests.push(Request { body, edits: Vec::new() });
            }
            settled.extend([&plain, ","]);
            role = speaker;
        }
        if let (Some(old), Some(request)) =
            (turn.arg(&["old_string", "oldText"]), requests.last_mut())
        {
            request.edits.push(old.to_owned());
        }
        blocks.push(block);
    }
    requests
}
