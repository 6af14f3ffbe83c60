//! A reply's text in; its prose, its reasoning and the calls that it spells as tags out.
//!
//! The tags only look like XML: nothing in them is escaped.

use crate::transcript::events::{Event, Events};
use crate::turn::{Role, Turn};

const THINKING: &str = "thinking";
const ELEMENTS: [&str; 35] = [
    THINKING,
    "execute_command",
    "read_file",
    "write_to_file",
    "replace_in_file",
    "apply_diff",
    "apply_patch",
    "insert_content",
    "search_and_replace",
    "edit_file",
    "new_rule",
    "search_files",
    "list_files",
    "list_code_definition_names",
    "codebase_search",
    "browser_action",
    "web_fetch",
    "web_search",
    "use_mcp_tool",
    "access_mcp_resource",
    "load_mcp_documentation",
    "fetch_instructions",
    "use_skill",
    "use_subagents",
    "run_slash_command",
    "ask_followup_question",
    "attempt_completion",
    "plan_mode_respond",
    "plan_mode_response",
    "act_mode_respond",
    "update_todo_list",
    "switch_mode",
    "new_task",
    "condense",
    "summarize_task",
];
/// Tags that only group arguments, for a call on several files.
const GROUPS: [&str; 4] = ["<args>", "</args>", "<file>", "</file>"];

pub(super) fn events<'a>(text: &str) -> Vec<Event<'a>> {
    let (mut out, mut rest) = (Events::default(), text);
    while let Some((before, name, after)) = next_element(rest) {
        out.say(Role::Assistant, before.trim());
        // A reply that was interrupted ends inside its last element.
        let body;
        (body, rest) = after.split_once(&format!("</{name}>")).unwrap_or((after, ""));
        out.list.push(match name {
            THINKING => Event::Reasoning,
            tool => Event::Call { id: tool, turn: Turn::call(tool, arguments(body)) },
        });
    }
    out.say(Role::Assistant, if rest.len() == text.len() { rest } else { rest.trim() });
    out.list
}

/// The text before the next opening tag, its name, and the text after it.
fn next_element(text: &str) -> Option<(&str, &'static str, &str)> {
    memchr::memchr_iter(b'<', text.as_bytes()).find_map(|at| {
        let (name, after) = opening(&text[at..])?;
        let name = ELEMENTS.into_iter().find(|&element| element == name)?;
        (!text[..at].ends_with('`')).then_some((&text[..at], name, after))
    })
}

fn opening(text: &str) -> Option<(&str, &str)> {
    let rest = text.strip_prefix('<')?;
    let (name, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_alphanumeric() && c != '_')?);
    Some((name, rest.strip_prefix('>').filter(|_| !name.is_empty())?))
}

fn arguments(mut body: &str) -> Vec<(&str, &str)> {
    let mut arguments = Vec::new();
    loop {
        body = body.trim_start();
        if let Some(rest) = GROUPS.iter().find_map(|tag| body.strip_prefix(tag)) {
            body = rest;
            continue;
        }
        let Some((name, rest)) = opening(body) else { break };
        let closing = format!("</{name}>");
        // A file's content can hold its own closing tag.
        let parted = match name {
            "content" => rest.rsplit_once(&closing),
            _ => rest.split_once(&closing),
        };
        let value;
        (value, body) = parted.unwrap_or((rest, ""));
        arguments.push((name, value.trim_matches(['\n', '\r'])));
    }
    arguments.extend((!body.is_empty()).then_some(("input", body.trim_end())));
    arguments
}
