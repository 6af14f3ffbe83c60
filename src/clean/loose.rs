//! Values that no sign joins to a secret's name: a few words on, below it, or before it.

use std::ops::Range;

use super::extent::{ahead, behind, line, trim, trim_end, until, word};
use super::values::{Look, look};
use super::words::{ABOUT, PUBLIC, VALUE, senses, words};
use super::{Finding, Found};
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

/// The one in `X is the password`, `X # token`, `echo X | ...` or `value: X, name: ...`.
pub fn earlier(before: &str) -> Option<&str> {
    // Only a value with a digit after a letter is looked for, which spares most names the search.
    let pairs = before.as_bytes().iter().zip(before.as_bytes().get(1..)?);
    pairs.fold(false, |any, (a, b)| any | (*a >= b'A') & b.is_ascii_digit()).then_some(())?;
    let mut parts = before.rsplit(BREAKS).filter(|it| !it.is_empty()).take(8);
    let value = parts.find(|it| it.len() > 7 && stands_out(it))?;
    let gap = &before[offset_in(before, value) + value.len()..];
    let link = trim(gap, b"\"'`,;) ").split(' ').next()?;
    let is_given = match parts.find_map(|it| words(it).last()).map_or(0, senses) {
        label if label & VALUE != 0 && !gap.contains(['}', '-']) && words(gap).count() == 1 => true,
        label if label & (ABOUT | PUBLIC) != 0 || gap.contains('\n') => false,
        _ => matches!(link, "is" | "was" | "as" | "#" | "//" | "<-" | "|" | ">"),
    };
    Some(word(value)).filter(|it| is_given && !it.contains(['.', '=', '/', ':']))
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
        let is_secret = stands_out(cell) && look(cell) >= Look::Coined;
        plain += usize::from(!is_secret);
        // The heading must be plain itself, so no row is read again for each one above it.
        (1..5).contains(&plain).then(|| values.extend(is_secret.then_some(cell)))?;
    }
    None
}

/// The one that is alone in the next line, if the name is near the end of its own.
pub fn below(after: &str) -> Option<&str> {
    let end = memchr::memchr(b'\n', ahead(after, 0, 40).as_bytes())?;
    let rest = trim(&after[end..], b" \r\n`");
    let next = until(ahead(rest, 0, NEAR_BYTES), b" \t\r\n`,|./:(_");
    let is_alone = stands_out(next) && trim(line(&rest[next.len()..]), b"` ").is_empty();
    (is_alone && word(next) == next && !next.trim_end_matches('=').contains('=')).then_some(next)
}

/// The random values in a list of cookies.
pub fn cookies(text: &str, cue: Range<usize>, found: &mut Found) -> Option<()> {
    let list = line(&text[cue.end..]).trim_start_matches([' ', '"', '\'', '\\', ']']);
    (list.starts_with([':', '=', '(']) || word(list).contains('=')).then_some(())?;
    let values = list.split([';', ' ', '=', '"', '\'', '\\', ',']);
    let random = values.filter(|value| value.len() >= 10 && look(value) >= Look::Id);
    found.extend(random.map(|value| Finding::secret_in(text, value, "cookie")));
    None
}
