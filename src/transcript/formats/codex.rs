//! Codex CLI rollouts: items of the Responses API in envelopes, among copies made for the screen.

use super::{messages, responses};
use crate::loss::LossKind;
use crate::transcript::Role;
use crate::transcript::content::Part;
use crate::transcript::events::{Event, Events};
use crate::transcript::history::History;
use crate::transcript::json::{Object, Record};
use crate::transcript::records::Source;

pub(super) fn read<'a>(source: Source<'_, 'a>, history: &mut History<'a>) {
    // The headers of the files that were put in front follow this file's own.
    let headers = source.records().flatten().take_while(|it| it.top.kind() == "session_meta");
    if let Some(base) = headers.last().map(|oldest| oldest.body.get("history_base"))
        && base.is_object()
    {
        let rollout = base.get("thread_id").word();
        history.read(|out| out.losses.add_named(LossKind::MissingHistory, rollout));
    }
    history.read_all(source.read(record));
    // A fork repeats its parent's header after its own.
    history.facts.id.last = history.facts.id.first;
}

fn record<'a>(Record { top, body }: Record<'a>, out: &mut Events<'a>) {
    out.facts.time.note(top.get("timestamp"));
    match top.kind() {
        "session_meta" => {
            out.facts.id.note(body.get("id"));
            out.facts.cwd.note(body.get("cwd"));
        }
        "turn_context" => {
            out.facts.model.note(body.get("model"));
            out.facts.cwd.note(body.get("cwd"));
        }
        "response_item" if body.word("role") == "user" => prompt(&body, out),
        "response_item" => responses::item(&body, out),
        "event_msg" => event(&body, out),
        "compacted" => {
            // Its `replacement_history` only repeats earlier messages.
            out.list.push(Event::Compaction);
            let text = out.text(body.get("message"));
            out.summary(text);
        }
        // Files from mid-2025 have a bare header, state records and items with no envelope.
        "" if top.has("record_type") => {}
        "" if top.has("id") && !top.has("role") => out.facts.id.note(top.get("id")),
        _ => responses::item(&top, out),
    }
}

/// Each release injects text under new tags, so any part that is one such element is taken as injected.
fn prompt<'a>(message: &Object<'a>, out: &mut Events<'a>) {
    let is_injected = |part: &Part| matches!(part, Part::Text(text) if is_element(text.trim()));
    let (injected, typed): (Vec<_>, _) =
        out.parts(message.get("content")).into_iter().partition(is_injected);
    injected.into_iter().for_each(|part| out.prompt_parts(vec![part], Role::Context));
    out.prompt_parts(typed, Role::User);
}

fn is_element(text: &str) -> bool {
    let name = text.strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next());
    name.is_some_and(|name| name.contains('_') && text.ends_with(&format!("</{name}>")))
}

fn event<'a>(event: &Object<'a>, out: &mut Events<'a>) {
    match event.kind() {
        "token_count" => {
            let info = event.get("info").object();
            out.facts.window.note(info.get("model_context_window"));
            messages::bill(info.get("last_token_usage"), out);
        }
        "patch_apply_end" if event.get("success").is_true() => {
            let changes = event.get("changes").object();
            let ends =
                changes.fields().iter().flat_map(|&(path, change)| [path, change.get("move_path")]);
            let files = ends.filter(|path| path.is_string()).map(|path| path.str().into_owned());
            out.list.push(Event::Patched(files.collect()));
        }
        "user_message" => out.list.push(Event::Typed(event.get("message").str().into_owned())),
        "thread_rolled_back" => out.list.push(Event::RollBack(event.get("num_turns").count())),
        "thread_name_updated" => out.facts.name.note(event.get("thread_name")),
        _ => {}
    }
}
