//! A document that ends too soon, because its client was still writing it, in; the part of it that
//! is whole, closed again, out.

/// The document up to its last whole message. `None` if it is not cut off, or has no such message.
pub(super) fn mend(input: &str) -> Option<String> {
    // Messages are the items of the outer list, or of a list in the outer object.
    const CLOSINGS: [(&[u8], &str); 2] = [(b"[", "]"), (b"{[", "]}")];
    let (mut open, mut whole) = (Vec::new(), None);
    let (mut in_string, mut escaped) = (false, false);
    for (at, byte) in input.bytes().enumerate() {
        match byte {
            _ if escaped => escaped = false,
            b'\\' => escaped = true,
            b'"' => in_string = !in_string,
            _ if in_string => {}
            b'{' | b'[' => open.push(byte),
            b'}' | b']' => {
                open.pop();
                open.first()?;
                let closing = CLOSINGS.iter().find(|(opening, _)| open == *opening);
                whole = closing.map(|(_, closing)| (at + 1, *closing)).or(whole);
            }
            _ => {}
        }
    }
    whole.map(|(end, closing)| [&input[..end], closing].concat())
}
