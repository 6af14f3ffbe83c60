//! What proves a rewind in a Claude Code session, and what only looks like one.

use serde_json::{Value, json};
use snapctx::{LossKind, Role};

use super::claude::{record, with};
use super::{lines, read};

/// A prompt whose text is its id, and the reply to it, whose id has a `'` added.
fn exchange(id: &str, parent: &str) -> Vec<Value> {
    vec![record("user", id, parent, id), record("assistant", &format!("{id}'"), id, "ok")]
}

fn numbered(mut records: Vec<Value>, number: u32) -> Vec<Value> {
    records.iter_mut().for_each(|it| it["turnPosition"] = json!({"promptIndex": number}));
    records
}

fn compaction(id: &str, parent: &str) -> Vec<Value> {
    let boundary = json!({"subtype": "compact_boundary", "logicalParentUuid": parent});
    let summary = record("user", &format!("{id}'"), id, "recap");
    vec![
        with(record("system", id, "", ""), boundary),
        with(summary, json!({"isCompactSummary": true})),
    ]
}

fn aside(id: &str, parent: &str) -> Vec<Value> {
    vec![record("progress", id, parent, "")]
}

/// The prompts that stand, and how many were rewound.
fn prompts(parts: &[Vec<Value>]) -> (String, u64) {
    let transcript = read(lines(&parts.concat()));
    let typed = transcript.turns.iter().filter(|turn| turn.role == Role::User);
    let typed: Vec<_> = typed.map(|turn| turn.text.as_str()).collect();
    (typed.join(" "), transcript.losses.count(LossKind::Rewound))
}

#[test]
fn a_link_that_is_null_stale_or_missing_takes_nothing_back() {
    let start = [exchange("a", ""), exchange("b", "a'")].concat();
    for (case, rest) in [
        ("a new root", exchange("c", "")),
        ("a new root under a hook", [aside("h", ""), exchange("c", "h")].concat()),
        ("a missing parent", exchange("c", "gone")),
        ("a stale boundary", [compaction("k", "a'"), exchange("c", "k'")].concat()),
        ("a link past a compaction", [compaction("k", "b'"), exchange("c", "a'")].concat()),
        ("a replay", [exchange("a", ""), exchange("c", "a'")].concat()),
        (
            "a replay between compactions",
            [compaction("k", "b'"), exchange("c", "k'"), exchange("a", ""), compaction("l", "a'")]
                .concat(),
        ),
    ] {
        assert_eq!(prompts(&[start.clone(), rest]), ("a b c".into(), 0), "{case}");
    }
}

#[test]
fn two_terminals_on_one_session_both_count() {
    let turns = [exchange("a", ""), exchange("b", "a'"), exchange("c", "a'"), exchange("d", "b'")];
    assert_eq!(prompts(&turns), ("a b c d".into(), 0));
}

#[test]
fn a_later_prompt_in_the_same_place_is_a_rewind() {
    let start =
        [exchange("a", ""), aside("t", "a'"), exchange("b", "t"), exchange("c", "b'")].concat();
    for rest in [
        exchange("d", "t"),
        [aside("h", "a'"), exchange("d", "h")].concat(),
        [start.clone(), exchange("d", "t")].concat(),
    ] {
        assert_eq!(prompts(&[start.clone(), rest]), ("a d".into(), 2));
    }
    assert_eq!(prompts(&[exchange("a", "gone"), exchange("b", "gone")]), ("b".into(), 1));
}

#[test]
fn the_count_of_prompts_proves_a_rewind_to_the_start_or_before_a_compaction() {
    let first = numbered(exchange("a", ""), 1);
    assert_eq!(prompts(&[first.clone(), numbered(exchange("b", ""), 1)]), ("b".into(), 1));
    let plan = "Implement the following plan:";
    assert_eq!(
        prompts(&[first.clone(), numbered(exchange(plan, ""), 1)]),
        (format!("a {plan}"), 0)
    );
    let second = numbered(exchange("b", "a'"), 2);
    for (number, expected) in [(1, ("a".into(), 1)), (2, ("a b".into(), 0))] {
        let compacted = numbered(compaction("k", "a'"), number);
        assert_eq!(prompts(&[first.clone(), second.clone(), compacted]), expected);
    }
    assert_eq!(prompts(&[exchange("fix", ""), exchange("fix-it", "")]), ("fix-it".into(), 1));
}

#[test]
fn ids_that_redaction_made_equal_lose_nothing() {
    let mut records = [exchange("a", ""), exchange("b", "a'"), exchange("c", "b'")].concat();
    for key in ["parentUuid", "uuid"] {
        records.iter_mut().for_each(|record| record[key] = json!("REDACTED"));
        assert_eq!(prompts(std::slice::from_ref(&records)), ("a b c".into(), 0), "{key}");
    }
}
