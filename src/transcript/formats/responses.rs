//! Items of OpenAI's Responses API, as requests and Codex rollouts hold them.

use super::messages;
use crate::transcript::events::{Event, Events};
use crate::transcript::json::{Json, Object};

pub(super) fn item<'a>(item: &Object<'a>, out: &mut Events<'a>) {
    let id = item.get("call_id").or(item.get("id")).word();
    match item.kind() {
        "message" | "" => messages::message(item, out),
        "reasoning" => out.list.push(Event::Reasoning),
        // The provider's own summary is sealed.
        "compaction" | "compaction_summary" => out.list.push(Event::Compaction),
        "ghost_snapshot" | "mcp_list_tools" | "additional_tools" => {}
        kind if kind.ends_with("_output") => output(id, item, out),
        kind => match kind.strip_suffix("_call") {
            Some(tool) => call(id, tool, item, out),
            None if item.has("role") => messages::message(item, out),
            None => out.unknown(kind),
        },
    }
}

fn call<'a>(id: &'a str, tool: &str, item: &Object<'a>, out: &mut Events<'a>) {
    let keys = ["arguments", "input", "action", "operation", "queries", "code"];
    let arguments = keys.iter().fold(Json::default(), |found, key| found.or(item.get(key)));
    let name = item.get("name").str();
    out.call(id, if name.is_empty() { tool } else { &name }, arguments);
    // A tool that the provider runs has its result in the same item.
    let result = item.get("error").or(item.get("output")).or(item.get("results"));
    if result.is_some() {
        let text = out.output(result);
        out.result(id, text, Some(item.get("error").is_some()));
    }
}

fn output<'a>(id: &'a str, item: &Object<'a>, out: &mut Events<'a>) {
    let output = item.get("output").or(item.get("tools"));
    // Some Codex releases store `{content, success}`.
    let stored = output.object();
    let mut failed = stored.has("success").then(|| stored.get("success").raw() == "false");
    let mut text = out.output(if failed.is_some() { stored.get("content") } else { output });
    if let Some((code, inner)) = unwrap_exit_code(&text, out) {
        text = if code == 0 { inner } else { format!("Exit code: {code}\n{inner}") };
        failed = Some(code != 0);
    }
    out.result(id, text, (item.word("status") == "failed").then_some(true).or(failed));
}

/// Codex sends some results as a string of JSON: `{output, metadata: {exit_code}}`.
fn unwrap_exit_code(text: &str, out: &mut Events) -> Option<(i64, String)> {
    let wrapper = text.starts_with('{').then(|| Json::parse(text).ok())??.object();
    let code = wrapper.get("metadata").get("exit_code").integer()?;
    (wrapper.has("output") && wrapper.fields().len() == 2)
        .then(|| (code, out.text(wrapper.get("output"))))
}
