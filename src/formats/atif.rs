//! The Agent Trajectory Interchange Format: steps that each hold a reply, its calls and their results.

use crate::api;
use crate::transcript::events::{Event, Events};
use crate::transcript::history::TurnLog;
use crate::transcript::json::Object;
use crate::transcript::records::Records;
use crate::turn::Role;

/// The last line of a failed result that was converted from Claude Code.
const FAILURE: &str = "[error]";

pub(super) fn read<'a>(trajectory: &Object<'a>, history: &mut TurnLog<'a>) {
    let agent = trajectory.get("agent").object();
    history.facts.id.note(trajectory.get("session_id"));
    history.facts.model.note(agent.get("model_name"));
    history.facts.cwd.note(agent.get("extra").get("cwds").first());
    let is_converted = agent.word("name") == "claude-code";
    let mut steps = trajectory.get("steps").items();
    // Copied steps repeat earlier ones, unless they open the file and are all that is left of those.
    let mut is_opening = true;
    steps.retain(|step| {
        let step = step.object();
        let is_copy = step.get("is_copied_context").is_true();
        is_opening &= is_copy;
        (is_opening || !is_copy) && !step.get("extra").get("is_sidechain").is_true()
    });
    history
        .read_all(Records::List(&steps).read(|record, out| step(&record.top, is_converted, out)));
    if trajectory.get("continued_trajectory_ref").is_some() {
        history.read(|out| out.unknown("continued_trajectory_ref"));
    }
}

fn step<'a>(step: &Object<'a>, is_converted: bool, out: &mut Events<'a>) {
    out.facts.time.note(step.get("timestamp"));
    out.facts.model.note(step.get("model_name"));
    let message = step.get("message");
    let compacts = step.get("extra").get("context_management").is_some();
    out.list.extend(compacts.then_some(Event::Compaction));
    out.reasoning(step.get("reasoning_content"));
    match step.word("source").trim().to_ascii_lowercase().as_str() {
        "user" => out.prompt(message),
        "agent" => out.message(Role::Assistant, message),
        "system" => out.message(Role::Context, message),
        source => {
            out.unknown(source);
            out.message(Role::Context, message);
        }
    }
    let calls: Vec<_> = step.get("tool_calls").items().iter().map(|call| call.object()).collect();
    for call in &calls {
        out.call(
            call.word("tool_call_id"),
            &call.get("function_name").str(),
            call.get("arguments"),
        );
    }
    api::read::bill(step.get("metrics"), out);
    for (index, result) in step.get("observation").get("results").items().iter().enumerate() {
        let result = result.object();
        let mut text = out.output(result.get("content"));
        if compacts {
            out.summary(text);
            continue;
        }
        let in_order = calls.get(index).map(|call| call.get("tool_call_id")).unwrap_or_default();
        let failed =
            text.trim_end().lines().next_back().is_some_and(|line| line.starts_with(FAILURE));
        if is_converted {
            drop_repeat(&mut text);
        }
        let id = result.get("source_call_id").or(in_order).word();
        out.result(id, text, (failed || is_converted).then_some(failed));
    }
}

/// The converter appends the client's own copy of each result.
fn drop_repeat(text: &mut String) {
    let copy = text.find("\n\n[stdout]\n").filter(|&at| {
        let first_line = text.trim_start().lines().next().unwrap_or("");
        text[at + "\n\n[stdout]\n".len()..].trim_start().starts_with(first_line)
    });
    let metadata = || {
        let at = text.rfind("\n[metadata] {")?;
        (!text[at + 1..].trim_end().contains('\n')).then_some(at)
    };
    if let Some(at) = copy.or_else(metadata) {
        text.truncate(text[..at].trim_end_matches('\n').len());
    }
}
