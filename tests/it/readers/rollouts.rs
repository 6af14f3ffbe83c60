//! Codex rollouts on disk: forks, rewinds and compressed files.

use std::path::Path;

use ruzstd::encoding::{CompressionLevel, compress_to_vec};
use serde_json::{Value, json};
use snapctx::LossKind;
use snapctx::internals::formats;
use snapctx::internals::transcript::Transcript;

use super::{lines, outline, read};
use crate::support::Sandbox;

/// A rollout of these prompts, which may inherit `(rollout, records, bytes)` of another.
fn rollout(thread: &str, base: Option<(&str, usize, usize)>, prompts: &[&str]) -> String {
    let first = base.map_or(0, |(_, records, _)| records);
    let base = base.map(|(id, records, bytes)| {
        json!({"thread_id": id, "end_ordinal_exclusive": records, "end_byte_offset": bytes})
    });
    let header = ("session_meta", json!({"id": thread, "history_base": base}));
    let prompts = prompts
        .iter()
        .map(|text| ("response_item", json!({"type": "message", "role": "user", "content": text})));
    let records = (first..).zip([header].into_iter().chain(prompts));
    let record = |(at, (kind, payload))| json!({"type": kind, "payload": payload, "ordinal": at});
    lines(&records.map(record).collect::<Vec<Value>>())
}

/// The length of a file's first lines.
fn upto(file: &str, lines: usize) -> usize {
    file.split_inclusive('\n').take(lines).map(str::len).sum()
}

fn compressed(text: &str) -> Vec<u8> {
    compress_to_vec(text.as_bytes(), CompressionLevel::Fastest)
}

fn open(path: &Path) -> Transcript {
    formats::read_file(path, None).unwrap()
}

#[test]
fn a_fork_starts_with_what_it_inherits_wherever_that_is_stored() {
    let parent = rollout("a", None, &["one", "two", "only the parent's"]);
    let fork = rollout("b", Some(("a", 3, upto(&parent, 3))), &["three"]);
    for (place, content) in [
        ("sessions/2027/01/02/rollout-t-a.jsonl", parent.clone().into_bytes()),
        ("sessions/2026/12/30/rollout-t-a.jsonl.zst", compressed(&parent)),
        ("archived_sessions/rollout-t-a.jsonl", parent.replace('\n', "\r\n").into_bytes()),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write(place, content);
        let path = sandbox.write("sessions/2027/01/02/rollout-u-b.jsonl", &fork);
        let transcript = open(&path);
        assert_eq!(outline(&transcript), ["user: one", "user: two", "user: three"], "{place}");
        assert_eq!(transcript.losses.iter().count(), 0);
        let session = formats::peek(&path).unwrap();
        assert_eq!((session.id.unwrap(), session.title.unwrap()), ("b".into(), "one".into()));
    }
}

#[test]
fn two_rewinds_leave_out_and_count_what_was_taken_back() {
    let first = rollout("a", None, &["one", "wrong"]);
    let second = rollout("a", Some(("a", 2, upto(&first, 2))), &["two", "wrong again"]);
    let third = rollout("a", Some(("x", 4, upto(&second, 2))), &["three"]);
    let sandbox = Sandbox::new();
    sandbox.write("rollout-t-a.jsonl", first);
    sandbox.write("rollout-u-a_x.jsonl", second);
    let transcript = open(&sandbox.write("rollout-v-a_y.jsonl", third));
    assert_eq!(outline(&transcript), ["user: one", "user: two", "user: three"]);
    assert_eq!(transcript.losses.count(LossKind::Rewound), 2);
    assert_eq!(transcript.losses.count(LossKind::MissingHistory), 0);
}

#[test]
fn a_base_that_is_missing_short_or_circular_is_reported() {
    let fork = rollout("b", Some(("a", 9, 9000)), &["mine"]);
    assert_eq!(read(&fork).losses.iter().next().unwrap().names, ["a"]);
    let short = rollout("a", None, &["theirs"]);
    let circular = rollout("a", Some(("b", 7, 9000)), &["theirs"]);
    for (base, turns) in [(None, 1), (Some(short), 2), (Some(circular), 2)] {
        let sandbox = Sandbox::new();
        base.map(|base| sandbox.write("rollout-t-a.jsonl", base));
        let transcript = open(&sandbox.write("rollout-u-b.jsonl", &fork));
        assert_eq!(transcript.turns.len(), turns);
        assert_eq!(transcript.losses.count(LossKind::MissingHistory), 1);
    }
}

#[test]
fn a_compressed_rollout_reads_like_the_plain_one_and_a_torn_one_says_why_not() {
    let text = rollout("a", None, &["one", &"long ".repeat(80_000), "two"]);
    let (sandbox, bytes) = (Sandbox::new(), compressed(&text));
    let path = sandbox.write("rollout-t-a.jsonl.zst", &bytes);
    assert_eq!(open(&path), read(&text));
    assert_eq!(formats::peek(&path).unwrap().title.unwrap(), "one");
    let torn = sandbox.write("torn.jsonl.zst", &bytes[..bytes.len() / 2]);
    let error = formats::read_file(&torn, None).unwrap_err().to_string();
    assert!(error.contains("cannot decompress"), "{error}");
}
