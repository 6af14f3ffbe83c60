//! Secrets that give themselves away by their place in a URL or a command line.

use std::ops::Range;

use super::named::{quoted, until};
use super::{Finding, GENERIC, values};

/// How far a rule looks along the line.
const REACH_BYTES: usize = 300;
const WORD_ENDS: [char; 9] = [' ', '\t', '\n', '"', '\'', '`', '\\', '<', '>'];

/// Addresses whose path lets anyone who knows it post.
const WEBHOOKS: [&str; 5] = [
    "hooks.slack.com/services/",
    "hooks.slack.com/workflows/",
    "hooks.zapier.com/hooks/catch/",
    "discord.com/api/webhooks/",
    "discordapp.com/api/webhooks/",
];

/// `scheme://user:password@host`, a token in the user's place, or a webhook.
pub fn url(text: &str, word: Range<usize>) -> Option<Finding> {
    let url = until(ahead(text, word.end), &WORD_ENDS);
    if let Some(path) = WEBHOOKS.iter().find_map(|hook| url.strip_prefix(hook)) {
        let path = until(path, &[')', ',', '?']).trim_end_matches('.');
        let is_secret = path.len() >= 20 && !values::is_wordy(path) && !values::is_made_up(path);
        return secret(text, path, "webhook").filter(|_| is_secret);
    }
    let (user, rest) = url.split_at(url.find([':', '@', '/'])?);
    if rest.starts_with('@') {
        return secret(text, user, GENERIC).filter(|_| user.len() >= 20 && !values::is_wordy(user));
    }
    // A password may hold `@` and, against the standard, `/`; after a port, `/` starts the path.
    let rest = rest.strip_prefix(':')?;
    let has_port = until(rest, &['/', '?', ',']).bytes().all(|byte| byte.is_ascii_digit());
    let first = rest.find('@').filter(|_| !has_port && !user.starts_with('['))?;
    let password = &rest[..first + until(&rest[first..], &['/', '?', ',']).rfind('@')?];
    if password == "x-oauth-basic" {
        return secret(text, user, GENERIC);
    }
    secret(text, password, "password")
}

/// `curl -u user:password`.
pub fn user_flag(text: &str, word: Range<usize>) -> Option<Finding> {
    let (_, password) =
        operand(ahead(text, word.end).trim_start_matches([' ', '='])).split_once(':')?;
    secret(text, password, "password").filter(|_| command_before(text, word.start).contains("curl"))
}

/// `mysql -ppassword`, and `-p password` for the commands in which it is no port or path.
pub fn password_flag(text: &str, word: Range<usize>) -> Option<Finding> {
    let (command, rest) = (command_before(text, word.start), ahead(text, word.end));
    let runs = |programs: &[&str]| programs.iter().any(|program| command.contains(program));
    let password = match rest.strip_prefix(' ') {
        Some(rest) if command.ends_with("sshpass") || runs(&[" login", "mongosh "]) => rest,
        None if command.ends_with("sshpass") || runs(&["mysql", "mariadb"]) => rest,
        _ => return None,
    };
    let password = operand(password);
    let is_port = password.bytes().all(|byte| byte.is_ascii_digit() || byte == b':');
    secret(text, password, "password").filter(|_| !is_port)
}

/// `redis-cli -a password`.
pub fn redis(text: &str, word: Range<usize>) -> Option<Finding> {
    let is_redis = command_before(text, word.start).contains("redis-cli");
    is_redis.then(|| secret(text, operand(ahead(text, word.end)), "password"))?
}

fn ahead(text: &str, from: usize) -> &str {
    &text[from..text.floor_char_boundary(from + REACH_BYTES)]
}

/// The command that a flag belongs to, which may begin on an earlier line.
fn command_before(text: &str, flag: usize) -> &str {
    let near = &text[text.ceil_char_boundary(flag.saturating_sub(REACH_BYTES))..flag];
    let mut ends = near.rmatch_indices(['\n', '|', ';']);
    ends.find(|(at, _)| !near[..*at].ends_with('\\')).map_or(near, |(at, _)| &near[at + 1..])
}

fn operand(text: &str) -> &str {
    quoted(text).unwrap_or_else(|| until(text, &WORD_ENDS))
}

/// The finding for `value`, a slice of `text`, unless it is a placeholder.
fn secret(text: &str, value: &str, kind: &'static str) -> Option<Finding> {
    let is_example =
        values::is_among(value, "password pass passwd token") || value.starts_with(['-', '[']);
    (!is_example && !values::is_placeholder(value)).then(|| Finding::secret_in(text, value, kind))
}
