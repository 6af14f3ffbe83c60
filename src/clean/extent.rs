//! Where a value ends. Each function looks a bounded way, which keeps hostile input linear and
//! limits what one match can swallow.

/// No value is longer. What is longer and encoded is a blob.
const MAX_VALUE_BYTES: usize = 1024;

/// The rest of the line, which may end in an escape, as in a JSON string.
pub fn line(text: &str) -> &str {
    let bytes = ahead(text, 0, MAX_VALUE_BYTES).as_bytes();
    let is_end = |at: &usize| !matches!(bytes[*at..], [b'\\', next, ..] if next != b'n');
    &text[..memchr::memchr3_iter(b'\n', b'\r', b'\\', bytes).find(is_end).unwrap_or(bytes.len())]
}

/// What is inside the quotes that open `text`. They may be escaped, as in JSON inside JSON.
pub fn quoted(text: &str) -> Option<&str> {
    let text = text.strip_prefix(['b', 'r', 'u', 'f', 'L', 'N', '@']).unwrap_or(text);
    let escapes = text.bytes().take(8).take_while(|&byte| byte == b'\\').count();
    let quote = *text.as_bytes().get(escapes).filter(|byte| b"\"'`".contains(byte))?;
    let rest = until(ahead(text, escapes + 1, MAX_VALUE_BYTES), b"\n");
    let inside = |at: usize| rest[..at].trim_end_matches('\\');
    let mut quotes = memchr::memchr_iter(quote, rest.as_bytes());
    // With no end, the quote closed something else, or the line was cut short.
    Some(quotes.find(|&at| at - inside(at).len() <= escapes).map_or_else(|| word(rest), inside))
}

/// The unquoted value that opens `text`, without the punctuation around it.
pub fn word(text: &str) -> &str {
    let bytes = ahead(text, 0, MAX_VALUE_BYTES).as_bytes();
    let is_end = |at: &usize| match &bytes[*at..] {
        [..=b' ' | 0xe2 | 0xe3 | 0xef, ..] | [b'<', b'/', ..] => true,
        [b'\\', next, ..] => b"nrt\"'\\\n".contains(next),
        [b'"' | b'\'' | b'`', ..] => true,
        // The next setting of a query, a connection string or a list.
        [sign @ (b'&' | b';' | b','), rest @ ..] if *sign == b';' || !rest.starts_with(b" ") => {
            let in_name = |byte: &&u8| byte.is_ascii_alphabetic() || b"_- ".contains(byte);
            let name = rest.iter().take(32).take_while(in_name).count();
            name > 1 && matches!(rest.get(name), Some(b'=' | b':'))
        }
        _ => false,
    };
    let whole = &text[..(0..bytes.len()).find(is_end).unwrap_or(bytes.len())];
    let bare = if whole.ends_with("...") { whole } else { trim_end(whole, b",;.:") };
    // A bracket at the end closes something around the value, unless it opened inside.
    if bare.contains(['{', '[', '(']) { bare } else { bare.trim_end_matches([')', '}', ']']) }
}

pub fn argument(text: &str) -> &str {
    quoted(text).unwrap_or_else(|| until(line(text), b" \t\"'`\\").trim_end_matches(';'))
}

pub fn until<'a>(text: &'a str, ends: &[u8]) -> &'a str {
    &text[..text.bytes().position(|byte| ends.contains(&byte)).unwrap_or(text.len())]
}

pub fn ahead(text: &str, from: usize, bytes: usize) -> &str {
    &text[from..text.floor_char_boundary(from + bytes)]
}

pub fn behind(text: &str, to: usize, bytes: usize) -> &str {
    &text[text.ceil_char_boundary(to.saturating_sub(bytes))..to]
}

pub fn trim<'a>(text: &'a str, these: &[u8]) -> &'a str {
    &text[text.bytes().take(64).take_while(|byte| these.contains(byte)).count()..]
}

pub fn trim_end<'a>(text: &'a str, these: &[u8]) -> &'a str {
    &text[..text.len() - text.bytes().rev().take(16).take_while(|it| these.contains(it)).count()]
}
