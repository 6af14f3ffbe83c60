//! Codex as the writer, in an ephemeral thread of `codex app-server`.

use std::process::Command;

use serde_json::{Map, Value, json};

use super::app_server::AppServer;
use crate::client::headless::{Dialogue, Stage, ToolHost, failure};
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

struct CodexWriter {
    server: AppServer,
    thread: Value,
}

pub fn start(codex: impl Fn() -> Command, stage: &Stage) -> Result<Box<dyn Dialogue>> {
    let catalogue =
        stage.put("models.json", &catalogue_without_tools(codex(), stage)?.to_string())?;
    let settings = OFF.iter().map(|key| format!("{key}=false")).chain([
        "web_search=disabled".into(),
        "notify=[]".into(),
        // Without this, a provider that cannot be reached is tried until the time is up.
        "features.unbounded_connection_retries=false".into(),
        format!("model_catalog_json={}", toml_edit::value(&*catalogue.to_string_lossy())),
    ]);
    let mut command = codex();
    command.arg("app-server").args(settings.flat_map(|setting| ["-c".into(), setting]));
    let mut server = AppServer::new(stage.start(command)?)?;
    // Settings are merged, so the user's servers can only be turned off one by one.
    let config = server.call("config/read", json!({}))?;
    let servers = config["config"]["mcp_servers"].as_object().into_iter().flat_map(Map::keys);
    let servers: Map<_, _> =
        servers.map(|name| (name.clone(), json!({"enabled": false}))).collect();
    let mut tools = stage.tools.clone();
    tools.iter_mut().for_each(|tool| tool["type"] = "function".into());
    let thread = json!({
        "model": stage.model, "ephemeral": true, "baseInstructions": stage.role, "dynamicTools": tools,
        "environments": [], "sandbox": "read-only", "approvalPolicy": "never",
        "config": {"mcp_servers": servers},
    });
    let thread = server.call("thread/start", thread)?["thread"]["id"].clone();
    server.inject(&thread, &stage.message)?;
    Ok(Box::new(CodexWriter { server, thread }))
}

/// The client's own catalogue of models, less the tools that it grants them whatever the settings.
fn catalogue_without_tools(mut command: Command, stage: &Stage) -> Result<Value> {
    command.args(["debug", "models"]);
    let mut catalogue = stage.start(command)?.receive()?;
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

impl Dialogue for CodexWriter {
    fn ask(&mut self, prompt: &str, tools: ToolHost) -> Result<String> {
        let params = json!({"threadId": self.thread, "input": [{"type": "text", "text": prompt}]});
        self.server.0.send(json!({"id": "turn/start", "method": "turn/start", "params": params}));
        let mut reply = String::new();
        loop {
            let heard = self.server.receive()?;
            let (id, params) = (&heard["id"], &heard["params"]);
            match heard["method"].as_str() {
                Some("item/tool/call") => {
                    let text = tools(&params["tool"], &params["arguments"])?;
                    let items = json!([{"type": "inputText", "text": text}]);
                    let result = json!({"success": true, "contentItems": items});
                    self.server.0.send(json!({"id": id, "result": result}));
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
