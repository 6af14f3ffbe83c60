//! Passwords in a `.netrc` file, which has only spaces between its names and values.

use std::ops::Range;

use super::Finding;
use super::commands::{ahead, behind, operand, secret};
use super::values::is_among;

/// The value after the `password` at `name`, if that belongs to a `machine` or `default` entry.
pub fn password(text: &str, name: Range<usize>) -> Option<Finding> {
    if &text[name.clone()] != "password" {
        return None;
    }
    let rest = ahead(text, name.end).strip_prefix([' ', '\t'])?.trim_start_matches([' ', '\t']);
    let password = operand(rest);
    // Line numbers and a diff's signs are no words of the entry.
    let mut earlier = behind(text, name.start)
        .rsplit("\\n")
        .flat_map(|line| line.rsplit(|c: char| c.is_whitespace() || "→\"'".contains(c)))
        .map(|word| word.trim_start_matches(['+', '-']))
        .filter(|word| !word.bytes().all(|byte| byte.is_ascii_digit() || byte == b':'));
    let nearest_first: [&str; 4] = std::array::from_fn(|_| earlier.next().unwrap_or(""));
    let is_entry = match nearest_first {
        [user, "login", ..] if is_among(user, "and or") => false,
        [_, "login", _, "machine"] | ["login", _, "machine", _] => true,
        [_, "login", "default", _] => {
            !rest.strip_prefix(password).is_some_and(|end| end.starts_with(' '))
        }
        [host, "machine", ..] => host.contains('.') || host == "localhost",
        _ => false,
    };
    is_entry.then(|| secret(text, password, "password"))?
}
