//! A request's pieces in, the body that is sent out. All that is not replaced keeps its bytes.

use std::borrow::Cow;

use foldhash::HashMap;

use super::body::Envelope;
use super::lean;
use super::record::{CutRecord, CutTarget};
use crate::api::{Api, MARK_KEYS};

/// The body with `record` in place of the entries from the first that it may stand for, up to `tail`.
pub(super) fn body(
    envelope: &Envelope,
    record: Option<&CutRecord>,
    tail: &[Cow<str>],
    target: CutTarget,
    is_marked: bool,
) -> String {
    let leading = (0..target.entries.start).map(|at| target.list.raw(at));
    let before: Vec<&str> =
        leading.chain(record.iter().flat_map(|it| &it.before).map(String::as_str)).collect();
    let standing = record.iter().flat_map(|it| &it.after).map(String::as_str);
    let after: Vec<&str> = standing.chain(tail.iter().map(|it| &**it)).collect();
    let parts = record.map_or(&[][..], |it| &it.parts);
    let texts = before.iter().chain(&after).copied().chain(parts.iter().map(String::as_str));
    let bytes: usize = texts.chain([envelope.head, envelope.tail]).map(|it| it.len() + 1).sum();

    let mut body = String::with_capacity(bytes + 256);
    body.push_str(envelope.head);
    before.iter().for_each(|entry| body.extend([entry, ","]));
    if let Some(record) = record {
        let fixed: Vec<&str> =
            before.iter().copied().chain([envelope.head, envelope.tail]).collect();
        let (field, places) =
            marks(record, &fixed, &after, target).filter(|_| is_marked).unwrap_or_default();
        body.extend([r#"{"role":"user",""#, target.api.dialect().parts_key(), r#"":["#]);
        for (place, part) in parts.iter().enumerate() {
            let mark = if places.contains(&place) { &*field } else { "" };
            body.extend([&part[..part.len() - 1], mark, "},"]);
        }
        body.pop();
        body.push_str("]},");
    }
    after.iter().for_each(|entry| body.extend([entry, ","]));
    body.pop();
    body + envelope.tail
}

/// Output that was drawn, by its entry's digest and its place there: its JSON and its count of frames.
pub(super) type Drawn = HashMap<([u8; 16], usize), Option<(String, usize)>>;

/// Puts frames in place of an entry's large outputs, and returns how many.
pub(super) fn draw_outputs(
    entry: &mut Cow<str>,
    at: usize,
    target: CutTarget,
    known: &mut Drawn,
) -> usize {
    let (about, dialect) = (&target.entries.all[at], target.api.dialect());
    if about.lean.iter().all(Option::is_none) {
        return 0;
    }
    let outputs = dialect.outputs(target.list.entry(at));
    let mut frames = 0;
    // From the last back, so that the places of the others hold.
    let pairs = outputs
        .iter()
        .zip(&about.lean)
        .enumerate()
        .rev()
        .filter(|_| outputs.len() == about.lean.len());
    for (place, (&old, result)) in pairs {
        let new = known.entry((about.digest, place)).or_insert_with(|| {
            let (text, pages) = lean::drawn(result.as_ref()?, target.reader)?;
            Some((
                dialect.output(
                    old,
                    &text,
                    pages.iter().map(|it| target.frame(&it.png())).collect(),
                ),
                pages.len(),
            ))
        });
        if let Some((new, count)) = new {
            let start = old.offset_in(target.list.raw(at));
            entry.to_mut().replace_range(start..start + old.raw().len(), new);
            frames += *count;
        }
    }
    frames
}

/// Our cache mark as a field, and the parts that get it, as far as the caller's marks leave room:
/// the record's end, which holds until the next cut, and its last full frame, which outlives that.
fn marks(
    record: &CutRecord,
    fixed: &[&str],
    later: &[&str],
    target: CutTarget,
) -> Option<(String, Vec<usize>)> {
    let is_explicit = target.reader.model.breakpoints;
    // Only the caller's own marks show that a gateway takes them.
    let entries = (0..target.list.len()).rev().map(|at| target.list.raw(at));
    let mut given = fixed.iter().copied().chain(entries).flat_map(|it| marks_in(it, MARK_KEYS[0]));
    let is_relayed = target.api.dialect().relays_marks() && !is_explicit && given.next().is_some();
    let dialect = if is_relayed { Api::Anthropic } else { target.api }.dialect();
    let (key, ..) = dialect.cache_mark(false, is_explicit)?;
    let later: Vec<&str> = later.iter().flat_map(|entry| marks_in(entry, key)).collect();
    let automatic = Some(target.fields.get(key)).filter(|it| it.is_some()).map(|it| it.raw());
    let is_long = later.iter().chain(&automatic).any(|mark| mark.contains("\"1h\""));
    let (_, mark, most) = dialect.cache_mark(is_long, is_explicit)?;
    let taken = later.len() + fixed.iter().flat_map(|text| marks_in(text, key)).count();
    let mut places = vec![record.parts.len() - 1, record.settled];
    // A mark of the caller's further on already covers the end.
    places.rotate_left(usize::from(!later.is_empty() || automatic.is_some()));
    places.truncate(most.saturating_sub(taken));
    Some((format!(",\"{key}\":{mark}"), places))
}

/// The inside of each object under `key`, at any depth. In a string its quotes would be escaped.
fn marks_in<'a>(json: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    memchr::memmem::find_iter(json.as_bytes(), key).filter_map(move |at| {
        let value = json[at + key.len()..].strip_prefix('"')?.trim_start().strip_prefix(':')?;
        Some(value.trim_start().strip_prefix('{')?.split_once('}')?.0)
    })
}
