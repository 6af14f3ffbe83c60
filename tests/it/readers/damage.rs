//! Files as they really are: saved another way, half written, or from a newer client.

use proptest::prelude::*;
use serde_json::{Value, json};
use snapctx::internals::formats;
use snapctx::internals::transcript::{self, Transcript};
use snapctx::{Format, LossKind};

use super::{call, dialogue, lines, outline, read, samples};
use crate::support::{Sandbox, fixture};

fn refusal(bytes: impl AsRef<[u8]>) -> String {
    formats::read(bytes.as_ref(), None).unwrap_err().to_string()
}

fn names(transcript: &Transcript, kind: LossKind) -> Vec<&str> {
    let losses = transcript.losses.iter().filter(|loss| loss.kind == kind);
    losses.flat_map(|loss| &loss.names).map(String::as_str).collect()
}

fn line_samples() -> impl Iterator<Item = (String, String)> {
    samples().into_iter().filter(|(name, _)| name.ends_with(".jsonl"))
}

#[test]
fn encoding_marks_and_line_ends_change_nothing() {
    for (name, text) in samples() {
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let saved = [
            format!("\u{feff}{text}"),
            text.replace('\n', "\r\n"),
            text.replace('\n', "\r"),
            text.trim_end_matches('\n').to_owned(),
        ];
        for bytes in saved.map(String::into_bytes).into_iter().chain([utf16]) {
            assert_eq!(read(bytes), read(&text), "{name}");
        }
    }
}

#[test]
fn records_read_the_same_however_they_are_laid_out() {
    for (name, text) in line_samples() {
        let records: Vec<Value> =
            text.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let indented: String = records.iter().map(|record| format!("{record:#}\n")).collect();
        let listed = format!("{:#}", Value::from(records));
        for other in [
            text.replace('\n', ""),
            text.replace('\n', ",\n"),
            text.replace('\n', "\n\n  \n"),
            indented,
            listed,
        ] {
            assert_eq!(read(other), read(&text), "{name}");
        }
    }
}

#[test]
fn a_torn_or_stray_line_costs_only_itself_and_is_named() {
    for (name, text) in line_samples() {
        let (head, tail) = text.split_at(text.find('\n').unwrap() + 1);
        let last = format!("line {}", text.lines().count() + 1);
        for (damaged, line) in [
            (format!("{text}{{\"type\":\"user\",\"mess"), last.as_str()),
            (format!("{head}{{\"type\":\n{tail}"), "line 2"),
            (format!("Warning: no terminal\n{text}"), "line 1"),
        ] {
            let transcript = read(damaged);
            assert_eq!(transcript.turns, read(&text).turns, "{name}");
            assert_eq!(names(&transcript, LossKind::DamagedRecord), [line], "{name}");
        }
    }
}

#[test]
fn a_document_is_found_behind_a_notice_or_in_a_code_fence() {
    for (name, text) in samples().iter().filter(|(name, _)| name.ends_with(".json")) {
        assert_eq!(read(format!("```json\n{text}```\n")), read(text), "{name}");
        let transcript = read(format!("Exporting session: s-cart\n{text}"));
        assert_eq!(transcript.turns, read(text).turns, "{name}");
        assert_eq!(names(&transcript, LossKind::DamagedRecord), ["line 1"], "{name}");
    }
}

#[test]
fn a_document_that_is_cut_off_gives_its_whole_messages() {
    let text = std::fs::read_to_string(fixture("formats/anthropic.json")).unwrap();
    let transcript = read(&text[..text.find("rounds to cents").unwrap()]);
    assert_eq!(transcript.turns, read(&text).turns[..7]);
    assert_eq!(names(&transcript, LossKind::DamagedRecord), ["the end of the file"]);
}

#[test]
fn unknown_kinds_are_counted_and_named() {
    let kinds =
        ["claude-code.jsonl", "claude-stream.jsonl", "codex.jsonl", "pi.jsonl", "gemini.jsonl"];
    for name in kinds {
        let text = std::fs::read_to_string(fixture(&format!("formats/{name}"))).unwrap();
        let transcript = read(format!("{text}{}", lines(&[json!({"type": "hologram"})])));
        assert_eq!(transcript.turns, read(text).turns, "{name}");
        assert_eq!(names(&transcript, LossKind::UnknownRecord), ["hologram"], "{name}");
    }
    let block =
        dialogue(&[json!("hi"), json!([{"type": "smell"}, {"type": "text", "text": "hello"}])]);
    assert_eq!(outline(&block), ["user: hi", "assistant: hello"]);
    assert_eq!(names(&block, LossKind::UnknownRecord), ["smell"]);
}

#[test]
fn text_that_is_not_unicode_is_replaced_and_counted() {
    let transcript = read(b"{\"role\":\"user\",\"content\":\"cut \\ud83d caf\xe9\"}");
    assert_eq!(outline(&transcript), ["user: cut \u{fffd} caf\u{fffd}"]);
    assert_eq!(transcript.losses.count(LossKind::InvalidText), 2);
}

#[test]
fn what_is_not_a_transcript_is_refused_with_the_cause() {
    assert!(refusal(" \n").contains("empty"));
    assert!(refusal(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR").contains("binary"));
    assert!(refusal(r#"{"name": "shop"}"#).contains("not a transcript"));
    assert!(refusal(r#"{"type":"user","mess"#).contains("cut off"));
    assert!(
        refusal("[\n{\"role\":\"user\",\"content\":\"a\"}\n{\"role\":\"user\"}]")
            .contains("line 3")
    );
    assert!(refusal(r#"{"messages": []}"#).contains("no messages"));
}

#[test]
fn prose_and_logs_stay_plain_text() {
    let quoting =
        "A message looks like this:\n{\"role\":\"user\",\"content\":\"hi\"}\nSend it as is.\n";
    for text in [
        quoting,
        "[INFO] started\n[INFO] done\n",
        "[2027-01-02] up\n",
        "{braces} first\n",
        &format!("{}\0", "a log line\n".repeat(9)),
    ] {
        assert_eq!(read(text).format, Format::Text);
    }
}

#[test]
fn input_past_a_limit_is_refused() {
    let nested = |depth| (0..depth).fold(json!("core"), |inner, _| json!({"a": inner}));
    let request =
        |depth| json!([{"role": "assistant", "content": [call("1", "f", nested(depth))]}]);
    assert!(read(request(64).to_string()).turns[0].text.ends_with(".a: core"));
    assert!(refusal(request(65).to_string()).contains("64 levels"));
    assert!(refusal("[".repeat(100_000)).contains("64 levels"));

    let sandbox = Sandbox::new();
    let huge = sandbox.write("huge.jsonl", "");
    std::fs::File::create(&huge).unwrap().set_len(transcript::MAX_BYTES + 1).unwrap();
    assert!(formats::read_file(&huge, None).unwrap_err().to_string().contains("1 GiB"));
}

#[test]
fn a_long_file_keeps_its_order_and_line_numbers_across_threads() {
    let record = |n: usize| json!({"role": "user", "content": format!("{n} {}", "x".repeat(500))});
    let mut text = lines(&(0..10_000).map(record).collect::<Vec<_>>());
    text.insert_str(text.find("{\"role\":\"user\",\"content\":\"9000 ").unwrap(), "{torn\n");
    let transcript = read(text);
    let numbers = transcript.turns.iter().map(|turn| turn.text.split(' ').next().unwrap().parse());
    assert!(numbers.eq((0..10_000).map(Ok)));
    assert_eq!(names(&transcript, LossKind::DamagedRecord), ["line 9001"]);
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damage_never_panics_or_pairs_a_result_with_anything_but_an_earlier_call(
        cuts in prop::collection::vec((any::<prop::sample::Index>(), 0..40usize, "[\\[\\]{}\",:\n0é]{0,2}"), 1..4),
    ) {
        for (_, text) in samples() {
            let mut bytes = text.into_bytes();
            for (at, length, insert) in &cuts {
                let at = at.index(bytes.len());
                bytes.splice(at..bytes.len().min(at + length), insert.bytes());
            }
            let Ok(transcript) = formats::read(&bytes, None) else { continue };
            for (number, turn) in snapctx::internals::turn::numbered(&transcript.turns) {
                let Some(call) = turn.call_turn() else { continue };
                prop_assert!(call < number);
                prop_assert_eq!(transcript.turns[call as usize - 1].role, snapctx::Role::Call);
            }
        }
    }
}
