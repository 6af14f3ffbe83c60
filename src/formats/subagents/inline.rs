//! A session's bytes in, the records of each subagent among them out, as a transcript of its own.

use foldhash::HashMap;

use super::delegates;
use crate::formats::specstory_subagents;
use crate::transcript::json::Json;
use crate::transcript::{Format, Transcript};

/// The keys that mark a subagent's record, by being true or a string.
fn marks(format: Format) -> &'static [&'static str] {
    match format {
        Format::ClaudeCode | Format::Qwen => &["isSidechain"],
        Format::ClaudeStream => &["parent_tool_use_id"],
        Format::CopilotCli => &["agentId", "parentToolCallId"],
        _ => &[],
    }
}

pub(super) fn may_have(session: &Transcript) -> bool {
    // In a subagent's own file, every record has the mark.
    let is_subagent = session.session.id.as_ref().is_some_and(|id| id.starts_with("agent-"));
    let has_marks = session.format == Format::Specstory || !marks(session.format).is_empty();
    has_marks && !is_subagent && delegates(session)
}

/// Each subagent's id and records, in the order in which they first appear.
pub(super) fn of(bytes: &[u8], session: &Transcript) -> Vec<(String, String)> {
    let marks = marks(session.format);
    let is_export = session.format == Format::Specstory;
    if !may_have(session) || !is_export && !has_mark(bytes, marks) {
        return Vec::new();
    }
    let text = encoding_rs::UTF_8.decode(bytes).0;
    if is_export {
        return Vec::from_iter(
            specstory_subagents(&text).map(|all| ("sidechains".to_owned(), all)),
        );
    }
    let mut subagents: Vec<(String, String)> = Vec::new();
    let (mut by_id, mut id_of_record) = (HashMap::default(), HashMap::default());
    for line in text.lines().filter(|line| has_mark(line.as_bytes(), marks)) {
        let record = Json::parse(line).unwrap_or_default().object();
        let data = record.get("data").object();
        let values = marks.iter().map(|key| record.get(key).or(data.get(key)));
        let mut values: Vec<_> = values.filter(|it| it.is_true() || it.is_string()).collect();
        let Some(&mark) = values.first() else { continue };
        // Claude Code 1.0 names no subagent: each is a chain of parents with a root of its own.
        let chain = id_of_record.get(record.word("parentUuid")).copied();
        let ids = [record.word("agentId"), mark.word(), chain.unwrap_or(record.word("uuid"))];
        let id = ids.into_iter().find(|id| !id.is_empty()).unwrap_or_default();
        id_of_record.extend(record.has("uuid").then(|| (record.word("uuid"), id)));
        let at = *by_id.entry(id).or_insert(subagents.len());
        if at == subagents.len() {
            subagents.push((format!("agent-{id}"), String::new()));
        }
        // Without its marks, a reader takes the record for the session's own.
        values.sort_by_key(|value| value.offset_in(line));
        let (records, mut done) = (&mut subagents[at].1, 0);
        for value in values {
            records.extend([&line[done..value.offset_in(line)], "null"]);
            done = value.offset_in(line) + value.raw().len();
        }
        records.extend([&line[done..], "\n"]);
    }
    subagents
}

fn has_mark(bytes: &[u8], marks: &[&str]) -> bool {
    marks.iter().any(|key| {
        memchr::memmem::find_iter(bytes, key).any(|at| {
            let value = bytes[at + key.len()..].strip_prefix(b"\":").unwrap_or_default();
            matches!(value.trim_ascii_start().first(), Some(b't' | b'"'))
        })
    })
}
