//! Tells a file's format from its content. JSON that is damaged or in no known format is refused,
//! never read as plain text or as the format that is most like it.

use super::{aider, cline, foreign, specstory};
use crate::api::read::{api_of, is_request, list};
use crate::error::{Error, Remedy, Result};
use crate::slice::offset_in;
use crate::transcript::json::{Json, JsonRecord, Object};
use crate::transcript::records::Records;
use crate::transcript::{Format, MAX_NESTING, too_deep};

/// How many lines are looked at in a file that does not start as JSON.
const LINES_SAMPLED: usize = 40;
/// How many lines may come before a document.
const STRAY_LINES: usize = 3;
/// The keys under which an API's message says something.
const SAYS: [&str; 4] = ["content", "parts", "tool_calls", "function_call"];

/// The items of a file that is one JSON list. A damaged list or indented document is refused
/// whole, since its inner lines could pass for records.
pub(super) fn open_document(input: &str) -> Result<Option<Vec<Json<'_>>>> {
    let start = input.trim_start();
    if start.starts_with('[') {
        return serde_json::from_str(input).map(Some).map_err(|_| refusal(input));
    }
    let is_indented = start.lines().next().is_some_and(|line| line.trim_end() == "{");
    match is_indented && first_error(input, 1).is_some() {
        true => Err(refusal(input)),
        false => Ok(None),
    }
}

/// A document behind a few stray lines, such as a client's notice or a code fence, and those lines.
pub(super) fn find_document(input: &str) -> Option<(Vec<&str>, &str)> {
    let opening = || input.lines().filter(|line| !line.trim().is_empty()).take(STRAY_LINES + 1);
    let (count, first) = opening().enumerate().find(|(_, line)| line.starts_with(['{', '[']))?;
    if count == 0 || of_markdown(input).is_some() {
        return None;
    }
    let rest = &input[offset_in(input, first)..];
    let mut values = serde_json::Deserializer::from_str(rest).into_iter::<Json>();
    let (document, after) = (values.next()?.ok()?, rest[values.byte_offset()..].trim());
    let record = JsonRecord::from(if document.is_list() { document.first() } else { document });
    let is_most = document.raw().len() > input.len() / 2;
    (is_most && matches!(after, "" | "```") && of_record(&record, rest).is_some()).then(|| {
        (opening().take(count).filter(|line| !line.starts_with("```")).collect(), document.raw())
    })
}

pub(super) fn is_cut_off(input: &str) -> bool {
    first_error(input.trim_end(), 1).is_some_and(|error| error.is_eof())
}

/// What is wrong with the first few values of the input.
fn first_error(input: &str, values: usize) -> Option<serde_json::Error> {
    serde_json::Deserializer::from_str(input).into_iter::<Json>().take(values).find_map(Result::err)
}

pub(super) fn format(input: &str, source: Records) -> Result<Format> {
    if let Some(format) = of_markdown(input) {
        return Ok(format);
    }
    if !starts_as_json(input) {
        return after_stray_lines(input).unwrap_or(Ok(Format::Text));
    }
    let known = source.records().flatten().find_map(|record| judge(&record, input));
    let format = known.unwrap_or_else(|| Err(refusal(input)))?;
    foreign::refuse_among_records(format, source, input)?;
    let is_chat = matches!(format, Format::Anthropic | Format::OpenaiChat);
    Ok(if is_chat && cline::is_task(source, input) { Format::Cline } else { format })
}

fn of_markdown(input: &str) -> Option<Format> {
    match input.trim_start() {
        start if start.starts_with(aider::HEADING) => Some(Format::Aider),
        start if specstory::is_export(start) => Some(Format::Specstory),
        _ => None,
    }
}

/// What one record says of its file, if it says anything.
fn judge(record: &JsonRecord, input: &str) -> Option<Result<Format>> {
    match foreign::of_record(&record.top) {
        Some(name) => Some(Err(foreign::refusal(name))),
        None => of_record(record, input).map(Ok),
    }
}

pub(super) fn starts_as_json(input: &str) -> bool {
    let mut marks = input.bytes().filter(|byte| !byte.is_ascii_whitespace());
    matches!(
        (marks.next(), marks.next(), marks.next()),
        (Some(b'{' | b'['), None, _)
            | (Some(b'{'), Some(b'"' | b'}'), _)
            | (Some(b'['), Some(b'{' | b'"'), _)
            | (Some(b'['), Some(b']'), None)
            | (Some(b'['), Some(b'['), Some(b'[' | b'{'))
    )
}

/// A cut-off first record, or a client's warnings, can come before the records. Prose that only
/// quotes a record or two stays prose.
fn after_stray_lines(input: &str) -> Option<Result<Format>> {
    let lines = input.lines().map(str::trim).filter(|line| !line.is_empty()).take(LINES_SAMPLED);
    let records: Vec<_> = lines.map(|line| Records::Text(line).records().next()?.ok()).collect();
    let is_mostly_json = records.iter().flatten().count() * 2 >= records.len();
    let known = || records.iter().flatten().find_map(|record| judge(record, input));
    is_mostly_json.then(known)?
}

fn of_record(JsonRecord { top, body }: &JsonRecord, input: &str) -> Option<Format> {
    let has = |keys: &[&str]| keys.iter().all(|key| top.has(key));
    let kind = top.kind();
    let has_any = |keys: &[&str]| keys.iter().any(|key| top.has(key));
    Some(match kind {
        _ if top.word("schema_version").starts_with("ATIF-v") => Format::Atif,
        _ if has(&["sessionId", "projectHash"]) || has(&["$set"]) => Format::Gemini,
        _ if has(&["history", "trajectory"]) => Format::SweAgent,
        _ if has(&["trajectory_format", "messages"]) => Format::MiniSweAgent,
        _ if has(&["messages"]) && top.get("info").get("mini_version").is_some() => {
            Format::MiniSweAgent
        }
        _ if has(&["info", "messages"]) && is_export(top) => Format::Opencode,
        _ if cline::is_session(top) => Format::Cline,
        _ if is_request(top) => is_api_request(top).then(|| api_of(top, input))?,
        "session.start" | "user.message" | "assistant.message" if has(&["data"]) => {
            Format::CopilotCli
        }
        "session_meta" | "response_item" | "event_msg" | "turn_context" => Format::Codex,
        "" if has(&["record_type"]) || has(&["id", "timestamp", "instructions"]) => Format::Codex,
        "session" if has_any(&["id", "cwd"]) => Format::Pi,
        "message" if body.has("role") => Format::Pi,
        "user" | "assistant" | "tool_result" if body.has("parts") => Format::Qwen,
        "system" if has(&["parentUuid", "systemPayload"]) => Format::Qwen,
        "user" | "assistant" if has(&["parentUuid"]) && body.has("content") => Format::ClaudeCode,
        "system" | "attachment" | "progress" if has(&["parentUuid"]) => Format::ClaudeCode,
        "system" if has(&["session_id", "subtype"]) => Format::ClaudeStream,
        "user" | "assistant" if has(&["session_id"]) && body.has("content") => Format::ClaudeStream,
        "user" | "assistant" if body.has("content") => Format::ClaudeCode,
        "user" | "gemini" if has(&["id", "content"]) && !has(&["role"]) => Format::Gemini,
        _ if has(&["source", "action"]) || has(&["source", "observation"]) => Format::Openhands,
        "" if has(&["role"]) && body.has("content") => Format::Cursor,
        _ if has(&["role"]) && has_any(&SAYS) => api_of(top, input),
        "function_call" | "function_call_output" => Format::OpenaiResponses,
        _ => return None,
    })
}

/// Whether a document's list holds an API's messages, and not another program's under the same key.
fn is_api_request(request: &Object) -> bool {
    let items = list(request).items();
    let is_message = |item: &Json| {
        let item = item.object();
        item.has("parts")
            || item.has("call_id")
            || item.has("role") && SAYS.iter().any(|key| item.has(key))
    };
    !request.has("messages") || items.is_empty() || items.iter().any(is_message)
}

fn is_export(document: &Object) -> bool {
    document.get("info").get("id").is_some()
        || document.get("messages").first().get("info").is_some()
}

fn refusal(input: &str) -> Error {
    if input.trim_start().bytes().take_while(|&byte| byte == b'[').count() > MAX_NESTING {
        return too_deep();
    }
    let cause = match first_error(input, usize::MAX) {
        Some(error) if error.is_eof() => format!("the JSON is cut off ({error})"),
        Some(error) => format!("the JSON is damaged ({error})"),
        None => "this is JSON, but not a transcript in a known format".to_owned(),
    };
    Error::Avoidable(Remedy::PlainText.to(cause))
}
