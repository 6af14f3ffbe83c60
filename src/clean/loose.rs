//! Values that no sign joins to a secret's name: a few words on, in a column, or near a weak cue.

use std::ops::Range;

use super::extent::{ahead, behind, line, trim, trim_end, until, word};
use super::values::{Look::*, is_handle, is_prefixed, look};
use super::words::*;
use super::{GENERIC, Sighting, Sightings};
use crate::slice::offset_in;

/// How far from its name a value may be.
pub const NEAR_BYTES: usize = 160;
const BREAKS: [char; 8] = [' ', '\t', '\n', '"', '\'', '`', '>', ','];

/// A secret has a digit or many capitals, which most words do not.
fn stands_out(text: &str) -> bool {
    let weight = |it: u8| 4 * u32::from(it.is_ascii_digit()) + u32::from(it.is_ascii_uppercase());
    text.len() >= 7 && text.bytes().map(weight).sum::<u32>() >= 4
}

/// Those among the next few words. What a line announces may be on the next.
pub fn later<'a>(after: &'a str, values: &mut Vec<&'a str>) -> Option<()> {
    let window = ahead(after, 0, NEAR_BYTES);
    let first = line(window);
    let goes_on = first.trim_end_matches([' ', '"']).ends_with([':', '=', '(', '[', '：', '?']);
    let window = Some(if goes_on { window } else { first }).filter(|it| stands_out(it))?;
    let (parts, mut label) = (window.split(BREAKS).filter(|it| !matches!(*it, "" | "\\")), "");
    for part in parts.take(10).take_while(|part| !part.contains("[redacted:")) {
        let (at, label) = (offset_in(after, part), std::mem::replace(&mut label, part));
        if at > 0 && stands_out(part) && !part.starts_with('-') {
            let value = word(&after[at..]);
            let is_about = words(label).last().map_or(0, senses) & (ABOUT | PUBLIC) != 0;
            let is_other = is_about && !label.contains('.')
                || label == ":" && offset_in(after, label) > 2
                || value.contains(['.', '\\']) && value.len() < 64;
            values.extend((!is_other).then_some(value));
        }
    }
    None
}

/// The cells under a table's heading, until a few of them were plain.
pub fn column<'a>(text: &'a str, name: Range<usize>, values: &mut Vec<&'a str>) -> Option<()> {
    let (before, rest) = (behind(text, name.start, NEAR_BYTES), &text[name.end..]);
    let sign = match (trim_end(before, b"\"").as_bytes(), trim(rest, b"\"").as_bytes()) {
        (_, [b'|', ..] | [b' ', b'|', ..]) | ([.., b'|'] | [.., b'|', b' '], _) => "|",
        (_, [b',', b'!'..=b'~', ..]) | ([.., b','], [b'\r' | b'\n', ..]) => ",",
        (_, [b'\t', ..]) | ([.., b'\t'], [b'\r' | b'\n', ..]) => "\t",
        (_, [b' ', b' ', ..]) | ([.., b' ', b' '], [b'\r' | b'\n', ..]) => "  ",
        _ => return None,
    };
    let left = before.rsplit('\n').next().filter(|it| it.len() < NEAR_BYTES - 4)?;
    let is_cell = |cell: &&str| sign != "  " || !cell.is_empty();
    let (index, mut plain) = (left.rsplit(sign).skip(1).filter(is_cell).count(), 0);
    for row in text[name.start - left.len()..].lines() {
        let cell = row.split(sign).filter(is_cell).nth(index).unwrap_or("").trim_matches(BREAKS);
        let is_secret = stands_out(cell) && look(cell) >= Coined;
        plain += usize::from(!is_secret);
        // The heading must be plain itself, so no row is read again for each one above it.
        (1..5).contains(&plain).then(|| values.extend(is_secret.then_some(cell)))?;
    }
    None
}

/// Adds the values that stand out by themselves. Each has a digit after a letter: that is quick to seek.
pub fn strays(text: &str, found: &mut Sightings) -> Option<()> {
    found.sort_by_key(|it| it.range.start);
    let (bytes, named, mut end) = (text.as_bytes(), found.len(), 0);
    let is_pair = |all: &[u8], at: usize| (all[at] >= b'A') & all[at + 1].is_ascii_digit();
    let is_plain = |all: &&[u8; 33]| (0..32).fold(true, |is, at| is & !is_pair(*all, at));
    let inside = |it: &&u8| it.is_ascii_alphanumeric() || b"_-+/.!@#$%^*".contains(it);
    loop {
        end += 32 * bytes[end..].array_windows().step_by(32).take_while(is_plain).count();
        let at = (end + 1..bytes.len()).find(|at| is_pair(bytes, at - 1))?;
        let start = at - bytes[..at].iter().rev().take_while(inside).count();
        end = at + bytes[at..].iter().take_while(inside).count();
        let last = || found[..named].partition_point(|it| it.range.start < end).checked_sub(1);
        if end - start > 7 && last().is_none_or(|it| found[it].range.end <= start) {
            found.extend(stray(text, start + usize::from(text[..start].ends_with('\\'))..end));
        }
    }
}

/// The likelier the value, the weaker its cue and its place may be.
fn stray(text: &str, run: Range<usize>) -> Option<Sighting> {
    let run = Some(&text[run]).filter(|it| !it.starts_with("0x"))?;
    let in_url = run.strip_prefix("//").and_then(|it| it.rsplit('/').next());
    let value = in_url.unwrap_or(trim(run, b"+*")).trim_end_matches('.');
    ((8..=64).contains(&value.len()) && !value.contains('.') && !is_prefixed(value))
        .then_some(())?;
    let (at, has_capital) = (offset_in(text, value), value.contains(char::is_uppercase));
    let (before, has_cases) = (&text[..at], has_capital && value.contains(char::is_lowercase));
    let (front, is_quoted) = (trim_end(before, b"\"'`\\ +"), before.ends_with(['"', '\'']));
    let value = if is_quoted { word(ahead(text, at, 65)) } else { value };
    let after = line(ahead(text, at + value.len(), 80));
    let link = until(trim(after, b"\"'`\\,;)= "), b" ");
    let is_named = front.ends_with(['=', ':']) && !before.ends_with(':');
    let is_linked = is_named || matches!(link, "is" | "was" | "as" | "#" | "//" | "<-" | "|" | ">");
    let is_alone = front.ends_with('\n') && link.is_empty() && !is_quoted;
    // A call, a cell or a part of a path in code; the longest are lines of a certificate.
    let is_other = after.starts_with(['(', ':']) || before.ends_with(',') || before.ends_with("::");
    (!is_other && if has_cases { value.len() < 60 } else { is_linked || is_alone }).then_some(())?;
    let look = (!is_handle(value)).then(|| look(value)).filter(|it| *it >= Coined)?;
    // A marker is no cue, or a second pass would find more.
    let is_marked = behind(text, at, NEAR_BYTES).contains("[redacted: ");
    let before = behind(text, at, 120).rsplit(|c| is_marked && c == ']').next()?;
    let label = trim_end(before, b"\"'`\\ +=:/").rsplit(|c| "\n\t ,&./".contains(c)).next()?;
    let name = Some(meaning(label)).filter(|it| it & (ABOUT | PUBLIC) == 0)?;
    let earlier = meaning(before);
    let near = earlier | meaning(after.split("[redacted: ").next()?);
    let is_cued = has_cases && near & (CUE | KIND | ACCESS) != 0;
    let is_placed = is_quoted || front.ends_with([':', '>']) || front.ends_with(" /");
    let spelled: usize = words(value).filter(|it| is_pronounceable(it)).map(str::len).sum();
    let is_secret = match look {
        _ if in_url.is_some() => look == Random && matches!(label, "v1" | "v2" | "v3"),
        _ if is_alone => earlier & CUE != 0 && earlier & PUBLIC == 0,
        Random if is_cued => is_placed || spelled * 5 < value.len() * 3 && !value.contains('_'),
        _ if is_named && name & (VALUE | CUE) == 0 => false,
        _ if is_linked && near & CUE & !KEY != 0 => true,
        _ if !is_cued || !is_placed && label != "-p" => false,
        Coined => value.bytes().filter(u8::is_ascii_digit).count() > 2,
        _ => value.contains(['!', '@', '#', '$']),
    };
    is_secret.then(|| Sighting::secret_in(text, value, GENERIC))
}

/// What the words of a text mean, but for those that random characters spell.
fn meaning(text: &str) -> Senses {
    let parts = text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '+' | '/'));
    let all = parts.filter(|it| it.len() < 16 || is_wordy(it)).flat_map(words);
    all.fold(0, |all, word| all | senses(word))
}

/// The random values in a list of cookies.
pub fn cookies(text: &str, cue: Range<usize>, found: &mut Sightings) -> Option<()> {
    let list = line(&text[cue.end..]).trim_start_matches([' ', '"', '\'', '\\', ']']);
    (list.starts_with([':', '=', '(']) || word(list).contains('=')).then_some(())?;
    let values = list.split([';', ' ', '=', '"', '\'', '\\', ',']);
    let random = values.filter(|value| value.len() >= 10 && look(value) >= Id);
    found.extend(random.map(|value| Sighting::secret_in(text, value, "cookie")));
    None
}
