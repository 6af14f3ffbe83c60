//! OpenHands' own export: a list of actions and the observations that they caused.

use crate::transcript::events::{Event, Events};
use crate::transcript::history::TurnLog;
use crate::transcript::json::Object;
use crate::transcript::records::Records;
use crate::turn::{Role, Turn};

const BOOKKEEPING: [&str; 5] =
    ["change_agent_state", "agent_state_changed", "recall", "null", "think"];

pub(super) fn read<'a>(source: Records<'_, 'a>, history: &mut TurnLog<'a>) {
    history.read_all(source.read(|record, out| {
        let event = record.top;
        out.facts.time.note(event.get("timestamp"));
        match (event.word("action"), event.word("observation")) {
            ("", "") => out.unknown(event.kind()),
            ("think", _) => out.list.push(Event::Reasoning),
            (kind, "") | (_, kind) if BOOKKEEPING.contains(&kind) => {}
            ("", kind) => observation(kind, &event, out),
            (kind, _) => action(kind, &event, out),
        }
    }));
}

fn action<'a>(kind: &str, event: &Object<'a>, out: &mut Events<'a>) {
    let args = event.get("args").object();
    match kind {
        "message" if event.word("source") == "user" => out.prompt(args.get("content")),
        "message" => out.message(Role::Assistant, args.get("content")),
        "finish" => out.message(Role::Assistant, args.get("final_thought").or(args.get("thought"))),
        "system" => out.message(Role::Context, args.get("content")),
        "condensation" => {
            out.list.push(Event::Compaction);
            out.message(Role::Summary, args.get("summary"));
        }
        tool => {
            out.message(Role::Assistant, args.get("thought"));
            // Every argument that the action could take is listed, most of them as null.
            let given = args.fields().iter().filter(|(name, value)| {
                name.word() != "thought" && value.is_some() && value.raw() != "\"\""
            });
            let turn = Turn::call(tool, given.map(|&(name, value)| (name.str(), out.text(value))));
            out.list.push(Event::Call { id: event.get("id").raw(), turn });
        }
    }
}

fn observation<'a>(kind: &str, event: &Object<'a>, out: &mut Events<'a>) {
    let extras = event.get("extras").object();
    let code = extras.get("metadata").get("exit_code").or(extras.get("exit_code")).integer();
    let failed = if kind == "error" { Some(true) } else { code.map(|code| code != 0) };
    let text = out.output(event.get("content"));
    out.result(event.get("cause").raw(), text, failed);
}
