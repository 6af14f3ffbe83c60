//! Finds encoded and binary data, which nobody can read from a frame.

use std::ops::Range;

use super::Sighting;
use crate::turn::LossKind;

/// Longer than any checksum: a SHA-512 in base64 has 88 characters.
const MIN_BASE64_BYTES: usize = 256;
const MIN_HEX_BYTES: usize = 1024;
/// MIME wraps at 76 columns, PEM at 64 and Ruby at 60.
const WRAPPED_WIDTHS: Range<usize> = 60..129;
/// Binary data has readable stretches, which do not end it unless they are this long.
const MAX_READABLE_BYTES: usize = 128;

const FILE_TYPES: [(&str, &str); 7] = [
    ("iVBORw0K", "base64 PNG"),
    ("/9j/", "base64 JPEG"),
    ("R0lGOD", "base64 GIF"),
    ("UklGR", "base64 WebP or WAV"),
    ("JVBERi", "base64 PDF"),
    ("UEsDB", "base64 ZIP"),
    ("H4sI", "base64 gzip"),
];

/// The encoded data in a text.
pub fn find(text: &str) -> Vec<Sighting> {
    let (mut found, mut at) = (Vec::new(), 0);
    while let Some(run) = next_run(text.as_bytes(), at) {
        let blob = encoded(text, run);
        at = blob.as_ref().map_or_else(|end| *end, |blob| blob.range.end);
        found.extend(blob);
    }
    found
}

/// The next long run of base64 characters. Testing each window from its end skips most bytes.
fn next_run(bytes: &[u8], mut start: usize) -> Option<Range<usize>> {
    let (least, is_other) = (WRAPPED_WIDTHS.start, |byte: &u8| !is_base64(byte));
    while let Some(other) = bytes.get(start..start + least)?.iter().rposition(is_other) {
        start += other + 1;
    }
    let rest = &bytes[start + least..];
    Some(start..start + least + rest.iter().position(is_other).unwrap_or(rest.len()))
}

fn is_base64(byte: &u8) -> bool {
    static TABLE: [bool; 256] = {
        let (mut table, mut byte) = ([false; 256], 0u8);
        while byte < 128 {
            table[byte as usize] =
                byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'-' | b'_');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(*byte)]
}

/// The encoded data that starts at `run`, a whole run of base64 characters. If it is no blob, the
/// error is where the search can go on.
fn encoded(text: &str, run: Range<usize>) -> Result<Sighting, usize> {
    let bytes = text.as_bytes();
    let end = if WRAPPED_WIDTHS.contains(&run.len()) { unwrap(bytes, &run) } else { run.end };
    let data = &bytes[run.start..end];
    let kind = if data.len() < MIN_BASE64_BYTES {
        return Err(run.end);
    } else if let Some((_, kind)) = FILE_TYPES.iter().find(|(s, _)| data.starts_with(s.as_bytes()))
    {
        kind
    } else if is_mixed(data) || text[..run.start].ends_with(";base64,") {
        "base64 data"
    } else if data.len() >= MIN_HEX_BYTES && is_hex(data) {
        "hex data"
    } else {
        return Err(end);
    };
    let padding = bytes[end..].iter().take(2).take_while(|&&byte| byte == b'=').count();
    Ok(Sighting { range: run.start..end + padding, loss: LossKind::Blob, kind })
}

/// The end of the lines that are as wide as `first`, and of a shorter last one.
fn unwrap(bytes: &[u8], first: &Range<usize>) -> usize {
    let mut end = first.end;
    while let [b'\n', rest @ ..] | [b'\\', b'n', rest @ ..] = &bytes[end..] {
        let width = rest.iter().take_while(|byte| is_base64(byte)).count();
        let padding = rest[width..].iter().take_while(|&&byte| byte == b'=').count();
        let is_alone = matches!(rest.get(width + padding), None | Some(b'\n' | b'\\' | b'"'));
        let is_last = width < first.len() && (width + padding) % 4 == 0;
        // A short word on the next line, such as `done`, is more likely not the data's end.
        let is_data = padding > 0 || (width > 0 && is_mixed(&rest[..width]));
        if !is_alone || !(width == first.len() || (is_last && is_data)) {
            break;
        }
        end = bytes.len() - rest.len() + width;
        if is_last {
            break;
        }
    }
    end
}

/// Base64 is about 40% capitals. Names and paths have far fewer, and sequences have nothing else.
fn is_mixed(data: &[u8]) -> bool {
    let count = |class: fn(&u8) -> bool| data.iter().filter(|byte| class(byte)).count();
    count(u8::is_ascii_uppercase) * 4 >= data.len()
        && count(u8::is_ascii_lowercase) * 10 >= data.len()
}

fn is_hex(data: &[u8]) -> bool {
    data.iter().all(u8::is_ascii_hexdigit)
        && data.iter().any(u8::is_ascii_digit)
        && data.iter().any(u8::is_ascii_alphabetic)
}

/// The stretches where control characters and undecodable bytes come thick, as when a program
/// prints a binary file.
pub fn binary(text: &str) -> Vec<Sighting> {
    let is_odd = |c: char| {
        c == char::REPLACEMENT_CHARACTER || (c.is_control() && !"\0\x07\x08\t\n\r\x1b".contains(c))
    };
    let mut stretches: Vec<(Range<usize>, usize)> = Vec::new();
    for (at, odd) in text.match_indices(is_odd) {
        match stretches.last_mut() {
            Some((range, count)) if at - range.end < MAX_READABLE_BYTES => {
                (range.end, *count) = (at + odd.len(), *count + 1);
            }
            _ => stretches.push((at..at + odd.len(), 1)),
        }
    }
    let is_thick = |(range, count): &(Range<usize>, usize)| {
        let shown = text[range.clone()].chars().filter(|&c| c != '\0').count();
        *count >= 16 && count * 5 >= shown
    };
    let finding = |(range, _)| Sighting { range, loss: LossKind::Blob, kind: "binary data" };
    stretches.into_iter().filter(is_thick).map(finding).collect()
}
