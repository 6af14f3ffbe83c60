//! Items of OpenAI's Responses API, as requests and Codex rollouts hold them.

use super::messages;
use crate::transcript::content::append;
use crate::transcript::events::{Event, Events};
use crate::transcript::json::{Json, Object};
use crate::turn::Role;

pub(super) fn item<'a>(item: &Object<'a>, out: &mut Events<'a>) {
    let id = item.get("call_id").or(item.get("id")).word();
    match item.kind() {
        "message" | "" => messages::message(item, out),
        "reasoning" => out.list.push(Event::Reasoning),
        // The provider's own summary is sealed.
        "compaction" | "compaction_summary" | "context_compaction" => {
            out.list.push(Event::Compaction)
        }
        "ghost_snapshot"
        | "mcp_list_tools"
        | "additional_tools"
        | "configuration_update"
        | "compaction_trigger" => {}
        "agent_message" => out.message(Role::Context, item.get("content")),
        "program" => call(id, "program", item, out),
        kind if kind.ends_with("_output") => output(id, item, out),
        kind => match kind.strip_suffix("_call") {
            Some(tool) => call(id, tool, item, out),
            None if item.has("role") => messages::message(item, out),
            None => out.unknown(kind),
        },
    }
}

fn call<'a>(id: &'a str, tool: &str, item: &Object<'a>, out: &mut Events<'a>) {
    let keys = ["arguments", "input", "action", "operation", "queries", "code", "revised_prompt"];
    let arguments = keys.iter().fold(Json::default(), |found, key| found.or(item.get(key)));
    let name = item.get("name").str();
    // An MCP server's `grep` is not the client's.
    let name = match item.word("namespace") {
        server if server.starts_with("mcp__") => {
            format!("{}__{name}", server.trim_end_matches('_')).into()
        }
        _ => name,
    };
    out.call(id, if name.is_empty() { tool } else { &name }, arguments);
    // A tool that the provider runs has its result in the same item.
    let keys = ["error", "output", "outputs", "results"];
    let result = keys.iter().fold(Json::default(), |found, key| found.or(item.get(key)));
    let failed = item.get("error").is_some() || item.word("status") == "failed";
    if result.is_some() {
        let text = out.output(result);
        out.result(id, text, Some(failed));
    } else if tool == "image_generation" && item.get("result").is_some() {
        out.list.push(Event::Placeholder);
        out.result(id, "[image]".to_owned(), Some(failed));
    }
}

fn output<'a>(id: &'a str, item: &Object<'a>, out: &mut Events<'a>) {
    let output = item.get("output").or(item.get("tools")).or(item.get("result"));
    if item.kind() == "shell_call_output" && output.is_list() {
        return shell_output(id, output, out);
    }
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

/// The provider's shell tool gives the streams and the outcome of each command.
fn shell_output<'a>(id: &'a str, runs: Json<'a>, out: &mut Events<'a>) {
    let (mut text, mut failed) = (String::new(), false);
    for run in runs.items().into_iter().map(Json::object) {
        let outcome = run.get("outcome").object();
        let status = match outcome.get("exit_code").integer() {
            Some(code) if code != 0 => format!("Exit code: {code}"),
            _ if outcome.kind() == "timeout" => "Timed out".to_owned(),
            _ => String::new(),
        };
        failed |= !status.is_empty();
        for more in [status, out.text(run.get("stdout")), out.text(run.get("stderr"))] {
            append(&mut text, more);
        }
    }
    out.result(id, text, Some(failed));
}

/// Codex sends some results as a string of JSON: `{output, metadata: {exit_code}}`.
fn unwrap_exit_code(text: &str, out: &mut Events) -> Option<(i64, String)> {
    let wrapper = text.starts_with('{').then(|| Json::parse(text).ok())??.object();
    let code = wrapper.get("metadata").get("exit_code").integer()?;
    (wrapper.has("output") && wrapper.fields().len() == 2)
        .then(|| (code, out.text(wrapper.get("output"))))
}
