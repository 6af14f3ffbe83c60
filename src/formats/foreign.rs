//! Formats that have no reader, by name. Most are enough like one that has to be taken for it,
//! which would drop their calls or give a tool's output to the user.

use crate::api::read::{self, is_request};
use crate::error::{Error, Remedy, Result};
use crate::transcript::Format;
use crate::transcript::json::Object;
use crate::transcript::records::Records;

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
const BLOCKS: [(&str, &str); 11] = [
    ("toolUse", "a conversation of Bedrock's Converse API"),
    ("toolResult", "a conversation of Bedrock's Converse API"),
    ("toolUseID", "an Amp thread"),
    ("toolRequest", "a Goose session"),
    ("tool-call", VERCEL),
    ("tool-result", VERCEL),
    ("toolCallId", VERCEL),
    ("tool-invocation", VERCEL),
    ("step-start", VERCEL),
    ("tool_call", LANGCHAIN),
    ("part_kind", PYDANTIC),
];

/// The same for a key of the message itself.
const MESSAGE_KEYS: [(&str, &str); 3] = [
    ("toolInvocations", VERCEL),
    ("toolCalls", "a conversation of AG-UI, or of an SDK that writes `toolCalls`"),
    ("callId", "a history of the OpenAI Agents SDK for JavaScript"),
];

const LANGCHAIN: &str = "a dump of LangChain's messages";
const PYDANTIC: &str = "a dump of Pydantic AI's messages";
const VERCEL: &str = "a conversation of Vercel's AI SDK";

/// The format that this record gives away.
pub(super) fn of_record(record: &Object) -> Option<&'static str> {
    let fits = |(kind, keys, _): &&(&str, &[&str], &str)| {
        record.kind() == *kind && keys.iter().all(|key| record.has(key))
    };
    let named = RECORDS.iter().find(fits).map(|&(_, _, name)| name);
    named
        .or_else(|| of_roleless(record))
        .or_else(|| of_roleless(&record.get("messages").first().object()))
}

/// LangChain dumps a message as `{type, data}`, as `{type, content}` or as a constructor's call, and
/// Pydantic AI as `{kind, parts}`.
fn of_roleless(message: &Object) -> Option<&'static str> {
    if message.has("kind") && message.get("parts").first().get("part_kind").is_some() {
        return Some(PYDANTIC);
    }
    let is_dump = match message.kind() {
        "constructor" => message.has("lc") && message.has("kwargs"),
        "human" | "ai" if !message.has("role") && message.has("content") => true,
        "human" | "ai" | "system" | "tool" if !message.has("role") => {
            message.has("additional_kwargs") || message.get("data").object().has("content")
        }
        _ => false,
    };
    is_dump.then_some(LANGCHAIN)
}

/// Refuses a file that opens as `format` does, and differs further on.
pub(super) fn refuse_among_records(format: Format, source: Records, input: &str) -> Result<()> {
    let mut records = source.records().flatten().map(|record| record.top);
    let name = match format {
        Format::ClaudeStream if holds(input, "tool_call") => records
            .any(|record| record.kind() == "tool_call" && record.has("call_id"))
            .then_some("Cursor's stream-json output"),
        Format::Anthropic | Format::OpenaiChat | Format::OpenaiResponses | Format::GeminiApi
            if may_hold_blocks(input) =>
        {
            records.find_map(|record| match is_request(&record) {
                true => read::list(&record).objects()?.iter().find_map(of_message),
                false => of_message(&record),
            })
        }
        _ => None,
    };
    name.map_or(Ok(()), |name| Err(refusal(name)))
}

pub(super) fn refusal(name: &str) -> Error {
    let cause = format!("this looks like {name}, which is not a known format");
    Error::Avoidable(Remedy::PlainText.to(cause))
}

/// Spares most files a second parse. Only the structure refuses one.
fn may_hold_blocks(input: &str) -> bool {
    BLOCKS.iter().chain(&MESSAGE_KEYS).any(|(mark, _)| holds(input, mark))
}

fn holds(input: &str, word: &str) -> bool {
    memchr::memmem::find(input.as_bytes(), format!("\"{word}\"").as_bytes()).is_some()
}

/// The library or API, none of the four, that has such a message.
fn of_message(message: &Object) -> Option<&'static str> {
    let named = || MESSAGE_KEYS.iter().find(|(key, _)| message.has(key)).map(|&(_, name)| name);
    of_roleless(message).or_else(named).or_else(|| of_blocks(message))
}

/// The same for an entry of a request in this format. Some that can be read are refused here, since
/// their framework would not take a record that is written for an API.
pub(super) fn of_entry(entry: &Object, format: Format) -> Option<&'static str> {
    let has_messages = matches!(format, Format::Anthropic | Format::OpenaiChat);
    of_message(entry).or_else(|| match entry.word("role") {
        _ if !has_messages => None,
        "human" | "ai" => Some(LANGCHAIN),
        "" => Some("a framework's own list of messages, which have no `role`"),
        _ if entry.has("content") => None,
        _ if entry.get("parts").first().get("type").is_some() => Some(VERCEL),
        _ => (entry.any_of(&["parts", "blocks", "items"]).is_list())
            .then_some("a framework's own list of messages, which have no `content`"),
    })
}

fn of_blocks(message: &Object) -> Option<&'static str> {
    let lists = ["content", "parts"].into_iter().filter_map(|key| message.get(key).objects());
    let blocks: Vec<_> = lists.flatten().collect();
    let is_there = |mark| blocks.iter().any(|block| block.has(mark) || block.kind() == mark);
    BLOCKS.iter().find(|(mark, _)| is_there(mark)).map(|&(_, name)| name)
}
