//! The two lookups for a caller in this process, tied to one bundle.

use std::path::Path;

use rmcp::handler::server::wrapper::Parameters;
use serde_json::{Map, Value, json};

use super::Server;
use crate::lookup::query::as_text;

/// Their names.
pub const LOOKUPS: [&str; 2] = ["show", "grep"];

/// Their definitions, as MCP lists them, but with no way to name a bundle.
pub fn lookup_definitions() -> Vec<Value> {
    let define = |tool: rmcp::model::Tool| {
        let mut schema = Map::clone(&tool.input_schema);
        schema.remove("$schema");
        if let Some(properties) = schema["properties"].as_object_mut() {
            properties.retain(|name, _| name != "bundle" && name != "no_subagents");
        }
        json!({"name": tool.name, "description": tool.description, "inputSchema": schema})
    };
    [Server::show_tool_attr(), Server::grep_tool_attr()].map(define).into()
}

/// The text of a call's result, or of what is wrong with it. `arguments` is an object, or its JSON.
pub fn look_up(bundle: &Path, name: &str, arguments: &Value) -> String {
    let server = Server { bundle: Some(bundle.to_owned()), ..Server::default() };
    let result = serde_json::from_str(&as_text(arguments)).and_then(|mut arguments: Map<_, _>| {
        arguments.remove("bundle");
        // A draft can quote only the session's own turns.
        arguments.insert("no_subagents".into(), true.into());
        Ok(match name {
            "show" => server.show(Parameters(serde_json::from_value(arguments.into())?)),
            _ => server.grep(Parameters(serde_json::from_value(arguments.into())?)),
        })
    });
    match result {
        Ok(result) => {
            let texts = result.content.iter().filter_map(|block| Some(&*block.as_text()?.text));
            texts.collect::<Vec<_>>().join("\n")
        }
        Err(error) => format!("the arguments are wrong: {error}"),
    }
}
