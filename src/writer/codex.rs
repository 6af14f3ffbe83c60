//! Codex as the writer, in an ephemeral thread of `codex app-server`.

use serde_json::{Map, Value, json};

use super::process::Process;
use super::{Conversation, ROLE, Stage, Tools, failure};
use crate::api::Api;
use crate::error::Result;

/// Each of these gives the model a tool, or runs something of the user's.
const OFF: [&str; 23] = [
    "agents.enabled",
    "features.apps",
    "features.browser_use",
    "features.code_mode",
    "features.code_mode_only",
    "features.computer_use",
    "features.goals",
    "features.hooks",
    "features.image_generation",
    "features.memories",
    "features.model_catalog_lookup",
    "features.multi_agent",
    "features.multi_agent_v2",
    "features.plugins",
    "features.shell_snapshot",
    "features.shell_tool",
    "features.skill_mcp_dependency_install",
    "features.sleep_tool",
    "features.tool_suggest",
    "features.view_image",
    "skills.include_instructions",
    "tools.experimental_request_user_input.enabled",
    "tools.update_plan.enabled",
];

pub struct Codex {
    server: Process,
    thread: Value,
}

pub fn start(stage: &Stage) -> Result<Codex> {
    let catalogue = stage.put("models.json", &catalogue_without_tools(stage)?.to_string())?;
    let settings = OFF.iter().map(|key| format!("{key}=false")).chain([
        "web_search=disabled".into(),
        "notify=[]".into(),
        // Without this, a provider that cannot be reached is tried until the time is up.
        "features.unbounded_connection_retries=false".into(),
        format!("model_catalog_json={}", toml_edit::value(&*catalogue.to_string_lossy())),
    ]);
    let mut command = stage.command();
    command.arg("app-server").args(settings.flat_map(|setting| ["-c".into(), setting]));
    let mut codex = Codex { server: Process::start(command, stage.patience)?, thread: Value::Null };

    let client = json!({"name": "snap", "version": env!("CARGO_PKG_VERSION")});
    let capabilities = json!({"experimentalApi": true});
    codex.call("initialize", json!({"clientInfo": client, "capabilities": capabilities}))?;
    // Settings are merged, so the user's servers can only be turned off one by one.
    let config = codex.call("config/read", json!({}))?;
    let servers = config["config"]["mcp_servers"].as_object().into_iter().flat_map(Map::keys);
    let servers: Map<_, _> =
        servers.map(|name| (name.clone(), json!({"enabled": false}))).collect();
    let mut tools = Tools::definitions();
    tools.iter_mut().for_each(|tool| tool["type"] = "function".into());
    let thread = json!({
        "model": stage.model, "ephemeral": true, "baseInstructions": ROLE, "dynamicTools": tools,
        "environments": [], "sandbox": "read-only", "approvalPolicy": "never",
        "config": {"mcp_servers": servers},
    });
    codex.thread = codex.call("thread/start", thread)?["thread"]["id"].take();

    let mut message = stage.message.to_api(Api::Responses);
    message["type"] = "message".into();
    for part in message["content"].as_array_mut().into_iter().flatten() {
        // At any other detail the client resamples a frame that is over 1568 px.
        part.get_mut("detail").into_iter().for_each(|detail| *detail = "original".into());
    }
    codex.call("thread/inject_items", json!({"threadId": codex.thread, "items": [message]}))?;
    Ok(codex)
}

/// The client's own catalogue of models, less the tools that it grants them whatever the settings.
fn catalogue_without_tools(stage: &Stage) -> Result<Value> {
    let mut command = stage.command();
    command.args(["debug", "models"]);
    let mut catalogue = Process::start(command, stage.patience)?.receive()?;
    let models = catalogue.get_mut("models").and_then(Value::as_array_mut);
    let models = models.ok_or_else(|| failure("`codex debug models` listed no models"))?;
    for model in models.iter_mut().filter(|model| model.is_object()) {
        for grant in ["apply_patch_tool_type", "tool_mode", "multi_agent_version"] {
            model[grant] = Value::Null;
        }
        model["experimental_supported_tools"] = json!([]);
        model["supports_search_tool"] = false.into();
        model["shell_type"] = "disabled".into();
    }
    Ok(catalogue)
}

impl Codex {
    fn call(&mut self, method: &str, params: Value) -> Result<Value> {
        self.server.send(json!({"id": method, "method": method, "params": params}));
        loop {
            let heard = self.receive()?;
            if heard["id"] == method {
                return Ok(heard["result"].clone());
            }
        }
    }

    fn receive(&mut self) -> Result<Value> {
        let heard = self.server.receive()?;
        match heard["error"]["message"].as_str() {
            Some(why) => Err(failure(why)),
            None => Ok(heard),
        }
    }
}

impl Conversation for Codex {
    fn ask(&mut self, prompt: &str, tools: &mut Tools) -> Result<String> {
        let params = json!({"threadId": self.thread, "input": [{"type": "text", "text": prompt}]});
        self.server.send(json!({"id": "turn/start", "method": "turn/start", "params": params}));
        let mut reply = String::new();
        loop {
            let heard = self.receive()?;
            let (id, params) = (&heard["id"], &heard["params"]);
            match heard["method"].as_str() {
                Some("item/tool/call") => {
                    let text = tools.call(&params["tool"], &params["arguments"])?;
                    let items = json!([{"type": "inputText", "text": text}]);
                    let result = json!({"success": true, "contentItems": items});
                    self.server.send(json!({"id": id, "result": result}));
                }
                Some("item/completed") if params["item"]["type"] == "agentMessage" => {
                    params["item"]["text"].as_str().unwrap_or_default().clone_into(&mut reply);
                }
                Some("turn/completed") if params["turn"]["status"] == "completed" => {
                    return Ok(reply);
                }
                Some("turn/completed") => {
                    let why = params["turn"]["error"]["message"].as_str();
                    return Err(failure(why.unwrap_or("its turn was interrupted")));
                }
                Some(method) if !id.is_null() => {
                    return Err(failure(format!("it asked for more than a lookup: {method}")));
                }
                _ => {}
            }
        }
    }
}
