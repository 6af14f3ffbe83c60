//! A script that calls tools in; the strings that it passes to them out.
//!
//! Codex's models call every tool from JavaScript, and a request holds only that script.

use super::Turn;

/// The string that a script's first call of `tool` passes as `key`.
pub(crate) fn argument(call: &Turn, tool: &str, key: &str) -> Option<String> {
    let passed = source(call)?.split_once(&format!("{tool}("))?.1.split_once(key)?.1;
    literal(passed.trim_start_matches(['"', '\'']).trim_start().strip_prefix(':')?.trim_start())
}

/// The first patch in a script, which may be named before it is passed.
pub(crate) fn patch(call: &Turn) -> Option<String> {
    let source = source(call).filter(|it| it.contains("apply_patch("))?;
    literal(source.get(source.find("*** Begin Patch")?.checked_sub(1)?..)?)
}

fn source(call: &Turn) -> Option<&str> {
    (call.tool_name() == "exec").then(|| call.args().next()).flatten().map(|it| it.1)
}

/// The value of the string literal that `source` opens with.
fn literal(source: &str) -> Option<String> {
    let (mut chars, mut value) = (source.chars(), String::new());
    let quote = chars.next().filter(|it| matches!(it, '"' | '\'' | '`'))?;
    loop {
        value.push(match chars.next()? {
            end if end == quote => return Some(value),
            '\\' => match chars.next()? {
                'n' => '\n',
                't' => '\t',
                'u' => {
                    let digits: String = chars.by_ref().take(4).collect();
                    char::from_u32(u32::from_str_radix(&digits, 16).ok()?).unwrap_or('\u{fffd}')
                }
                other => other,
            },
            other => other,
        });
    }
}
