//! Formats that have no reader, by name. Most are enough like one that has to be taken for it,
//! which would drop their calls or give a tool's output to the user.

use super::{detect, messages};
use crate::transcript::Format;
use crate::transcript::json::Object;
use crate::transcript::records::Source;

/// The `type` of a record, keys that it has, and what that makes its file.
const RECORDS: [(&str, &[&str], &str); 9] = [
    ("session_start", &["id"], "a Factory Droid session"),
    ("thread.started", &["thread_id"], "the output of `codex exec --json`"),
    ("init", &["session_id"], "Gemini CLI's stream-json output"),
    ("say", &["ts", "say"], "the ui_messages.json beside Cline's api_conversation_history.json"),
    ("", &["requests", "responderUsername"], "a VS Code chat export"),
    ("", &["mapping", "current_node"], "a ChatGPT export"),
    ("", &["chat_messages", "uuid"], "a claude.ai export"),
    ("", &["history", "sessionId", "workspaceDirectory"], "a Continue session"),
    ("", &["history", "conversation_id"], "an Amazon Q or Kiro conversation"),
];

/// A key or `type` of a content block that no known API has, and whose messages have it.
const BLOCKS: [(&str, &str); 6] = [
    ("toolUse", "a conversation of Bedrock's Converse API"),
    ("toolResult", "a conversation of Bedrock's Converse API"),
    ("toolUseID", "an Amp thread"),
    ("toolRequest", "a Goose session"),
    ("tool-call", "a conversation of Vercel's AI SDK"),
    ("step-start", "a conversation of Vercel's AI SDK"),
];

/// The format that this record gives away.
pub(super) fn of_record(record: &Object) -> Option<&'static str> {
    let fits = |(kind, keys, _): &&(&str, &[&str], &str)| {
        record.kind() == *kind && keys.iter().all(|key| record.has(key))
    };
    RECORDS.iter().find(fits).map(|&(_, _, name)| name)
}

/// The format of a file that opens as `format` does, and differs further on.
pub(super) fn among_records(format: Format, source: Source, input: &str) -> Option<&'static str> {
    let holds = |word: &str| {
        memchr::memmem::find(input.as_bytes(), format!("\"{word}\"").as_bytes()).is_some()
    };
    let mut records = source.records().flatten().map(|record| record.top);
    match format {
        Format::ClaudeStream if holds("tool_call") => records
            .any(|record| record.kind() == "tool_call" && record.has("call_id"))
            .then_some("Cursor's stream-json output"),
        Format::Anthropic | Format::OpenaiChat | Format::GeminiApi
            if BLOCKS.iter().any(|(mark, _)| holds(mark)) =>
        {
            records.find_map(|record| match detect::is_request(&record) {
                true => messages::list(&record).objects()?.iter().find_map(of_message),
                false => of_message(&record),
            })
        }
        _ => None,
    }
}

fn of_message(message: &Object) -> Option<&'static str> {
    let blocks = message.get("content").or(message.get("parts")).objects()?;
    let is_there = |mark| blocks.iter().any(|block| block.has(mark) || block.kind() == mark);
    BLOCKS.iter().find(|(mark, _)| is_there(mark)).map(|&(_, name)| name)
}
