//! Codex CLI rollouts: items of the Responses API in envelopes, among copies made for the screen.

mod script;

use crate::api;
use crate::transcript::content::ContentPart;
use crate::transcript::events::{Event, Events};
use crate::transcript::history::TurnLog;
use crate::transcript::json::{Json, JsonRecord, Object};
use crate::transcript::records::Records;
use crate::turn::{LossKind, Role};
use script::{ScriptStep, Scripts};

/// Records that hold nothing of the conversation.
const BOOKKEEPING: [&str; 6] = [
    "dynamic_tools_updated",
    "id_allocation",
    "inter_agent_communication_metadata",
    "security_risk_score",
    "token_usage_record",
    "world_state",
];

/// How recent releases tell the model that the user has set a goal.
const USER_GOAL: &str = "<codex_internal_context source=\"user_goal\">";

/// What a record means only in the light of earlier ones.
enum Note<'a> {
    ScriptStep(ScriptStep<'a>),
    /// The output of a call, which may be a script.
    Output(&'a str, Json<'a>),
    /// The state of the thread's goal, which is written again whenever it changes.
    Goal(Object<'a>),
    /// The end of a task, whose last reply the user has seen.
    TaskEnd,
    /// The recap of a compaction.
    Recap(Json<'a>),
}

pub(super) fn read<'a>(source: Records<'_, 'a>, history: &mut TurnLog<'a>) {
    // The headers of the files that were put in front follow this file's own.
    let headers = source.records().flatten().take_while(|it| it.top.kind() == "session_meta");
    if let Some(base) = headers.last().map(|oldest| oldest.body.get("history_base"))
        && base.is_object()
    {
        let rollout = base.get("thread_id").word();
        history.read(|out| out.losses.add_named(LossKind::MissingHistory, rollout));
    }
    let mut thread = Rollout::default();
    for mut piece in source.read(record) {
        let mut events = std::mem::take(&mut piece.events.list).into_iter();
        for (note, count) in piece.records {
            thread.add(note, events.by_ref().take(count), &mut piece.events);
        }
        history.extend(piece.events);
    }
    // A fork repeats its parent's header after its own.
    history.facts.id.last = history.facts.id.first;
}

#[derive(Default)]
struct Rollout<'a> {
    scripts: Scripts<'a>,
    /// The objective that has been given as a turn.
    goal: String,
    /// Whether the model has asked for a goal since the user last spoke.
    model_sets_goal: bool,
    /// Whether the last reply belongs to a task that is still running.
    is_replying: bool,
}

impl<'a> Rollout<'a> {
    /// Adds a record's events to `out`, as they are or changed.
    fn add(
        &mut self,
        note: Option<Note<'a>>,
        events: impl Iterator<Item = Event<'a>>,
        out: &mut Events<'a>,
    ) {
        match note {
            Some(Note::ScriptStep(step)) => self.scripts.step(&step, out),
            Some(Note::Output(id, output)) if self.scripts.result(id, output, out) => {
                return events.for_each(drop);
            }
            Some(Note::Goal(goal)) => match goal.word("status") {
                "active" | "" => self.set_goal(&goal.get("objective").str(), out),
                "complete" => self.goal.clear(),
                _ => {}
            },
            Some(Note::TaskEnd) => self.is_replying = false,
            // When Codex has the model write the recap, it records that as a reply too.
            Some(Note::Recap(text)) if self.is_replying => {
                out.list.push(Event::Recapped(text.str().into()))
            }
            _ => {}
        }
        for mut event in events {
            match &mut event {
                Event::Call { id, turn } => {
                    self.scripts.note_call(id, turn);
                    self.model_sets_goal |= turn.tool_name().ends_with("create_goal")
                        || turn.tool_name() == "exec" && turn.text.contains("create_goal(");
                }
                Event::Result { id, failed, .. } if self.scripts.has_failed(id) => {
                    *failed = Some(true);
                }
                Event::Turn(turn) if turn.role == Role::Assistant => self.is_replying = true,
                Event::Turn(turn)
                    if turn.role == Role::User || turn.text.starts_with(USER_GOAL) =>
                {
                    self.model_sets_goal = false;
                }
                // A fork can inherit a goal without the event that set it.
                Event::Turn(turn) if turn.role == Role::Context && self.goal.is_empty() => {
                    self.set_goal(objective(&turn.text).unwrap_or_default(), out);
                }
                _ => {}
            }
            out.list.push(event);
        }
    }

    fn set_goal(&mut self, objective: &str, out: &mut Events) {
        let objective = objective.trim();
        if !objective.is_empty() && objective != self.goal {
            self.goal = objective.to_owned();
            if !std::mem::take(&mut self.model_sets_goal) {
                out.say(Role::Command, format!("/goal {objective}"));
            }
        }
    }
}

/// The objective in the message with which Codex carries on towards a goal.
fn objective(message: &str) -> Option<&str> {
    let openings = ["<codex_internal_context source=\"goal\">", "<goal_context>"];
    let rest = openings.iter().find_map(|opening| message.strip_prefix(opening))?;
    let rest =
        rest.split_once("<objective>").or_else(|| rest.split_once("<untrusted_objective>"))?.1;
    let end = rest.find("</objective>").or_else(|| rest.find("</untrusted_objective>"))?;
    Some(&rest[..end])
}

fn record<'a>(JsonRecord { top, body }: JsonRecord<'a>, out: &mut Events<'a>) -> Option<Note<'a>> {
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
        "response_item" => return item(&body, out),
        "event_msg" => return event(body, out),
        "compacted" => {
            // Its `replacement_history` only repeats earlier messages.
            out.list.push(Event::Compaction);
            let text = out.text(body.get("message"));
            out.summary(text);
            return Some(Note::Recap(body.get("message")));
        }
        "inter_agent_communication" => out.message(Role::Context, body.get("content")),
        "realtime_item" => out.message(Role::Context, body.get("text")),
        kind if BOOKKEEPING.contains(&kind) => {}
        // Files from mid-2025 have a bare header, state records and items with no envelope.
        "" if top.has("record_type") => {}
        "" if top.has("id") && !top.has("role") => out.facts.id.note(top.get("id")),
        _ => api::read::item(&top, out),
    }
    None
}

fn item<'a>(item: &Object<'a>, out: &mut Events<'a>) -> Option<Note<'a>> {
    match item.word("role") {
        "user" => prompt(item, out),
        // Codex hands the model a copy of the goal as the output of no call.
        _ if item.word("name") == "goal_objective" && !item.has("call_id") => {}
        _ => api::read::item(item, out),
    }
    item.kind().ends_with("_output").then(|| Note::Output(item.word("call_id"), item.get("output")))
}

/// Recent releases say who wrote each part. Older ones inject text under ever new tags, so there
/// any part that is one such element is taken as injected.
fn prompt<'a>(message: &Object<'a>, out: &mut Events<'a>) {
    let marks = message.get("internal_chat_message_metadata_passthrough");
    let marks = marks.get("content_item_metadata").items();
    let author = |at: usize| marks.get(at).map_or("", |it| it.get("provenance").get("type").word());
    let parts = out.parts(message.get("content"));
    if !marks.is_empty() && (0..marks.len()).all(|at| author(at) == "harness") {
        return out.prompt_parts(parts, Role::Context);
    }
    let mut typed = Vec::new();
    for (at, part) in parts.into_iter().enumerate() {
        let is_injected = |text: &str| match author(at) {
            "user" => false,
            "harness" => true,
            _ => is_element(text.trim()),
        };
        match &part {
            ContentPart::Text(text) if is_injected(text) => {
                out.prompt_parts(vec![part], Role::Context)
            }
            _ => typed.push(part),
        }
    }
    out.prompt_parts(typed, Role::User);
}

fn is_element(text: &str) -> bool {
    let name = text.strip_prefix('<').and_then(|rest| rest.split(['>', ' ']).next());
    name.is_some_and(|name| name.contains('_') && text.ends_with(&format!("</{name}>")))
}

/// Any other event is a copy for the screen, or the state of a turn.
fn event<'a>(event: Object<'a>, out: &mut Events<'a>) -> Option<Note<'a>> {
    match event.kind() {
        "token_count" => {
            let info = event.get("info").object();
            out.facts.window.note(info.get("model_context_window"));
            api::read::bill(info.get("last_token_usage"), out);
        }
        "user_message" => out.list.push(Event::Typed(event.get("message").str().into_owned())),
        "thread_rolled_back" => out.list.push(Event::RollBack(event.get("num_turns").count())),
        "task_complete" => return Some(Note::TaskEnd),
        "thread_name_updated" => out.facts.name.note(event.get("thread_name")),
        "thread_goal_updated" => return Some(Note::Goal(event.get("goal").object())),
        "item_completed" => {
            let item = event.get("item").object();
            if item.kind() == "UserMessage" {
                out.list.push(Event::Typed(item.get("content").first().get("text").str().into()));
            }
            return ScriptStep::new(item).map(Note::ScriptStep);
        }
        _ => return ScriptStep::new(event).map(Note::ScriptStep),
    }
    None
}
