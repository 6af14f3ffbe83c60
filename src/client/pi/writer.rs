//! pi as the writer, in its RPC mode, with one extension that relays lookups.

use std::process::Command;

use serde_json::{Value, json};

use crate::client::headless::{Dialogue, Stage, ToolHost, failure};
use crate::client::process::Process;
use crate::error::Result;

struct PiWriter(Process);

pub fn start(mut command: Command, stage: &Stage) -> Result<Box<dyn Dialogue>> {
    let names: Vec<_> = stage.tools.iter().filter_map(|tool| tool["name"].as_str()).collect();
    stage.put("tools.json", &json!(stage.tools).to_string())?;

    command
        .args(["--mode", "rpc", "--no-extensions", "--no-mcp", "--no-skills", "--no-approve"])
        .args(["--no-prompt-templates", "--no-context-files", "--system-prompt", stage.role])
        .args(["--tools", &names.join(",")])
        .arg("--extension")
        .arg(stage.put("writer.ts", include_str!("writer.ts"))?);
    Ok(Box::new(PiWriter(stage.start(command)?)))
}

impl Dialogue for PiWriter {
    fn ask(&mut self, prompt: &str, tools: ToolHost) -> Result<String> {
        self.0.send(json!({"type": "prompt", "message": prompt}));
        let mut reply = Value::Null;
        loop {
            let heard = self.0.receive()?;
            match heard["type"].as_str() {
                Some("response") if heard["success"] == false => {
                    return Err(failure(heard["error"].as_str().unwrap_or("it took no prompt")));
                }
                Some("extension_ui_request") if heard["method"] == "input" => {
                    let text = tools(&heard["title"], &heard["placeholder"])?;
                    let id = &heard["id"];
                    self.0.send(json!({"type": "extension_ui_response", "id": id, "value": text}));
                }
                Some("message_end") if heard["message"]["role"] == "assistant" => {
                    reply = heard["message"].clone();
                }
                Some("agent_settled") => break,
                _ => {}
            }
        }
        if let Some(why) = reply["errorMessage"].as_str() {
            return Err(failure(why));
        }
        let blocks = reply["content"].as_array().into_iter().flatten();
        Ok(blocks.filter_map(|block| block["text"].as_str()).collect())
    }
}
