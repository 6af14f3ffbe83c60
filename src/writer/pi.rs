//! pi as the writer, in its RPC mode, with one extension that relays lookups.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use super::process::Process;
use super::{Conversation, ROLE, Stage, Tools, failure};
use crate::error::Result;
use crate::message::Part;

pub struct Pi(Process);

pub fn start(stage: &Stage) -> Result<Pi> {
    let now = jiff::Timestamp::now();
    let (id, time) = (uuid::Uuid::new_v4().to_string(), format!("{now:.3}"));
    let block = |part: &Part| match part {
        Part::Text(text) => json!({"type": "text", "text": text}),
        Part::Frame(png) => {
            json!({"type": "image", "mimeType": "image/png", "data": BASE64_STANDARD.encode(png)})
        }
    };
    let content: Value = stage.message.parts.iter().map(block).collect();
    let message = json!({"role": "user", "content": content, "timestamp": now.as_millisecond()});
    let header = json!({"type": "session", "version": 3, "id": id, "timestamp": time, "cwd": stage.folder.to_string_lossy()});
    let record = json!({"type": "message", "id": "00000001", "parentId": null, "timestamp": time, "message": message});
    let tools = Tools::definitions();
    let names: Vec<_> = tools.iter().filter_map(|tool| tool["name"].as_str()).collect();
    stage.put("tools.json", &json!(tools).to_string())?;

    let provider = stage.model.and_then(crate::client::pi_provider_of);
    let mut command = stage.command();
    command
        .args(["--mode", "rpc", "--no-extensions", "--no-mcp", "--no-skills", "--no-approve"])
        .args(["--no-prompt-templates", "--no-context-files", "--system-prompt", ROLE])
        .args(["--tools", &names.join(",")])
        .args(stage.model.iter().flat_map(|model| ["--model", model]))
        .args(provider.iter().flat_map(|provider| ["--provider", provider]))
        .arg("--extension")
        .arg(stage.put("writer.ts", include_str!("../client/pi/writer.ts"))?)
        .arg("--session-dir")
        .arg(stage.folder)
        .arg("--session")
        .arg(stage.put("session.jsonl", &format!("{header}\n{record}\n"))?);
    Process::start(command, stage.patience).map(Pi)
}

impl Conversation for Pi {
    fn ask(&mut self, prompt: &str, tools: &mut Tools) -> Result<String> {
        self.0.send(json!({"type": "prompt", "message": prompt}));
        let mut reply = Value::Null;
        loop {
            let heard = self.0.receive()?;
            match heard["type"].as_str() {
                Some("response") if heard["success"] == false => {
                    return Err(failure(heard["error"].as_str().unwrap_or("it took no prompt")));
                }
                Some("extension_ui_request") if heard["method"] == "input" => {
                    let text = tools.call(&heard["title"], &heard["placeholder"])?;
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
