//! Claude Code as the writer, over the `stream-json` protocol of its SDK.

use std::process::Command;

use serde_json::{Value, json};
use uuid::Uuid;

use crate::api::Api;
use crate::client::headless::{Dialogue, Stage, ToolHost, failure};
use crate::client::process::Process;
use crate::error::Result;

struct ClaudeWriter {
    process: Process,
    definitions: Vec<Value>,
}

pub fn start(mut command: Command, stage: &Stage) -> Result<Box<dyn Dialogue>> {
    // A session file is the one way in on which no frame is ever resized.
    let record = json!({
        "type": "user", "uuid": Uuid::new_v4().to_string(), "parentUuid": null,
        "timestamp": format!("{:.3}", jiff::Timestamp::now()),
        "message": stage.message.to_api(Api::Anthropic),
    });
    let session = stage.put("session.jsonl", &format!("{record}\n"))?;
    let servers = json!({"mcpServers": {"snap": {"type": "sdk", "name": "snap"}}});
    command
        .args(["-p", "--verbose", "--input-format=stream-json", "--output-format=stream-json"])
        .args(["--no-session-persistence", "--safe-mode", "--disable-slash-commands", "--tools="])
        .args(["--strict-mcp-config", "--permission-mode=dontAsk", "--allowedTools=mcp__snap"])
        .args(["--system-prompt", stage.role])
        .args(stage.model.iter().flat_map(|model| ["--model", model]))
        .arg("--resume")
        .arg(session)
        .arg("--mcp-config")
        .arg(stage.put("servers.json", &servers.to_string())?)
        // Otherwise an `@path` in a refused line would attach that file to the next prompt.
        .env("CLAUDE_CODE_DISABLE_ATTACHMENTS", "1");
    Ok(Box::new(ClaudeWriter { process: stage.start(command)?, definitions: stage.tools.clone() }))
}

impl Dialogue for ClaudeWriter {
    fn ask(&mut self, prompt: &str, tools: ToolHost) -> Result<String> {
        self.process.send(json!({"type": "user", "message": {"role": "user", "content": prompt}}));
        loop {
            let heard = self.process.receive()?;
            if heard["type"] == "control_request" {
                let mut response = control(&heard["request"], &self.definitions, tools)?;
                response["request_id"] = heard["request_id"].clone();
                self.process.send(json!({"type": "control_response", "response": response}));
            } else if heard["type"] == "result" {
                let text = heard["result"].as_str().map(str::to_owned);
                return match text {
                    Some(text) if heard["is_error"] != true => Ok(text),
                    _ => Err(failure(text.unwrap_or_else(|| heard["errors"].to_string()))),
                };
            }
        }
    }
}

/// The client reaches a server of type `sdk` through its host. Any other request is turned down.
fn control(request: &Value, definitions: &[Value], tools: ToolHost) -> Result<Value> {
    if request["subtype"] != "mcp_message" {
        return Ok(json!({"subtype": "error", "error": "snap allows only lookups"}));
    }
    let (message, params) = (&request["message"], &request["message"]["params"]);
    let result = match message["method"].as_str() {
        Some("initialize") => json!({
            "protocolVersion": params["protocolVersion"], "capabilities": {"tools": {}},
            "serverInfo": {"name": "snap", "version": env!("CARGO_PKG_VERSION")},
        }),
        Some("tools/list") => json!({"tools": definitions}),
        Some("tools/call") => {
            let text = tools(&params["name"], &params["arguments"])?;
            json!({"content": [{"type": "text", "text": text}]})
        }
        _ => json!({}),
    };
    let id = message.get("id").cloned().unwrap_or(json!(0));
    let reply = json!({"jsonrpc": "2.0", "id": id, "result": result});
    Ok(json!({"subtype": "success", "response": {"mcp_response": reply}}))
}
