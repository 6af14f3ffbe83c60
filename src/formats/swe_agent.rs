//! SWE-agent and mini-swe-agent trajectories: chat messages in which only the task is the user's.

use crate::api;
use crate::transcript::content::ContentPart;
use crate::transcript::events::{Event, Events};
use crate::transcript::history::TurnLog;
use crate::transcript::json::{Json, Object};
use crate::turn::{Role, Turn};

/// Where the task ends and the template's own rules begin: after the first of these, or before the second.
const TASK_CLOSINGS: [&str; 2] = ["</pr_description>", "</issue_description>"];
const RULE_OPENINGS: [&str; 3] =
    ["\nINSTRUCTIONS:\n", "\nYou can execute bash commands", "\n<instructions>"];
/// The commands of SWE-agent's older editor, which the model writes as if they were shell lines.
const FILE_COMMANDS: [&str; 2] = ["open", "create"];
const EDIT_COMMANDS: [&str; 2] = ["edit", "insert"];

pub(super) fn read<'a>(trajectory: &Object<'a>, history: &mut TurnLog<'a>) {
    history.facts.id.note(trajectory.get("instance_id"));
    let config = trajectory.get("info").get("config");
    history.facts.model.note(config.get("model").get("model_name"));
    let (mut has_task, mut awaits_output) = (false, false);
    for message in trajectory.get("history").or(trajectory.get("messages")).items() {
        let message = message.object();
        if message.get("is_demo").is_true() {
            continue;
        }
        let content = message.get("content");
        history.read(|out| match message.word("role") {
            "user" if !std::mem::replace(&mut has_task, true) => task(content, out),
            "user" if std::mem::take(&mut awaits_output) => {
                let text = out.output(content);
                out.result("", text, None);
            }
            "user" | "exit" => out.message(Role::Context, content),
            "assistant" => awaits_output = reply(&message, out),
            _ => api::read::item(&message, out),
        });
    }
}

fn task<'a>(content: Json<'a>, out: &mut Events<'a>) {
    let mut text = out.output(content);
    let closing =
        TASK_CLOSINGS.iter().find_map(|tag| Some(text.rfind(&format!("\n{tag}"))? + 1 + tag.len()));
    let end = closing.or_else(|| RULE_OPENINGS.iter().find_map(|opening| text.rfind(opening)));
    let rules = text.split_off(end.unwrap_or(text.len()));
    out.prompt_parts(vec![ContentPart::Text(text)], Role::User);
    out.say(Role::Context, rules.trim());
}

/// Returns whether the reply runs a command without tool calling, whose output comes back as `user`.
fn reply<'a>(message: &Object<'a>, out: &mut Events<'a>) -> bool {
    api::read::message(message, out);
    let command = match message.get("tool_calls").first().is_some() {
        true => None,
        false if message.has("action") => Some(out.text(message.get("action"))),
        false => fenced_command(&message.get("content").str()).map(str::to_owned),
    };
    let turn = command.as_deref().map(str::trim).filter(|line| !line.is_empty()).map(call);
    let runs = turn.is_some();
    out.list.extend(turn.map(|turn| Event::Call { id: "", turn }));
    api::read::bill(message.get("extra").get("response").get("usage"), out);
    runs
}

fn fenced_command(reply: &str) -> Option<&str> {
    let fences = ["```mswea_bash_command\n", "```bash\n", "```sh\n", "```\n"];
    let (_, block) = fences.iter().find_map(|fence| reply.split_once(fence))?;
    block.split_once("\n```").map(|(command, _)| command)
}

fn call(line: &str) -> Turn {
    let mut words = line.split_whitespace().map(|word| word.trim_matches(['"', '\'']));
    match (words.next().unwrap_or(""), words.next(), words.next()) {
        (tool @ "str_replace_editor", Some(command), Some(path)) => {
            Turn::call(tool, [("command", command), ("path", path), ("input", line)])
        }
        (tool, Some(path), _) if FILE_COMMANDS.contains(&tool) => {
            Turn::call(tool, [("path", path), ("input", line)])
        }
        (tool, ..) if EDIT_COMMANDS.contains(&tool) => Turn::call(tool, [("input", line)]),
        _ => Turn::call("bash", [("command", line)]),
    }
}
