//! Items of OpenAI's Responses API, as requests and Codex rollouts hold them.

use crate::transcript::content::{ContentPart, append};
use crate::transcript::events::{Event, Events};
use crate::transcript::json::{Json, Object};

/// The kinds of block that hold text, and of those that hold or name a file.
pub(crate) const TEXT: &[&str] = &["input_text", "output_text"];
pub(crate) const MEDIA: &[&str] = &["input_image", "input_file", "computer_screenshot"];

/// Gives the text of a tool's output, which can hold any API's blocks.
type TextOf<'a> = fn(&mut Events<'a>, Json<'a>) -> String;

pub(crate) fn block<'a>(block: &Object<'a>, out: &mut Events<'a>) -> Option<ContentPart<'a>> {
    match block.kind() {
        "reasoning" => Some(ContentPart::Reasoning),
        "logs" => Some(ContentPart::Text(out.text(block.get("logs")))),
        _ => None,
    }
}

/// Whether an object in a result is one of this API's blocks, and not a tool's data.
pub(crate) fn is_output(block: &Object) -> bool {
    block.kind() == "logs" && block.has("logs") && block.fields().len() == 2
}

/// Whether no other API has such an item.
pub(crate) fn owns(item: &Object, blocks: &[Object]) -> bool {
    item.has("call_id")
        || blocks.iter().any(|block| TEXT.contains(&block.kind()) || MEDIA.contains(&block.kind()))
}

/// Adds an item and returns true, unless it is a message or is of no known kind.
pub(crate) fn item<'a>(item: &Object<'a>, text_of: TextOf<'a>, out: &mut Events<'a>) -> bool {
    let id = item.get("call_id").or(item.get("id")).word();
    match item.kind() {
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
        "program" => call(id, "program", item, text_of, out),
        kind if kind.ends_with("_output") => output(id, item, text_of, out),
        kind => match kind.strip_suffix("_call") {
            Some(tool) => call(id, tool, item, text_of, out),
            None => return false,
        },
    }
    true
}

fn call<'a>(id: &'a str, tool: &str, item: &Object<'a>, text_of: TextOf<'a>, out: &mut Events<'a>) {
    let keys = ["arguments", "input", "action", "operation", "queries", "code", "revised_prompt"];
    let arguments = item.any_of(&keys);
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
    let result = item.any_of(&["error", "output", "outputs", "results"]);
    let failed = item.get("error").is_some() || item.word("status") == "failed";
    if result.is_some() {
        let text = text_of(out, result);
        out.result(id, text, Some(failed));
    } else if tool == "image_generation" && item.get("result").is_some() {
        out.list.push(Event::Placeholder);
        out.result(id, "[image]".to_owned(), Some(failed));
    }
}

fn output<'a>(id: &'a str, item: &Object<'a>, text_of: TextOf<'a>, out: &mut Events<'a>) {
    let output = item.get("output").or(item.get("tools")).or(item.get("result"));
    if item.kind() == "shell_call_output" && output.is_list() {
        return shell_output(id, output, out);
    }
    // Some Codex releases store `{content, success}`.
    let stored = output.object();
    let mut failed = stored.has("success").then(|| stored.get("success").raw() == "false");
    let mut text = text_of(out, if failed.is_some() { stored.get("content") } else { output });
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
