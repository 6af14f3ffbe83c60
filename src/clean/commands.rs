//! Secrets that give themselves away by their place in a URL or a command line.

use std::ops::Range;

use super::named::{quoted, until};
use super::{Finding, GENERIC, values};
use crate::slice::offset_in;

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

/// Programs that take `user%password`.
const SAMBA: &str = "smbclient smbget smbcacls smbtree rpcclient net samba-tool winexe";

/// `curl -u user:password` and `smbclient -U user%password`.
pub fn user_flag(text: &str, word: Range<usize>) -> Option<Finding> {
    let command = command_before(text, word.start);
    let rest = ahead(text, word.end).trim_start_matches([' ', '=']);
    let password = if command.contains("curl") {
        operand(rest).split_once(':')?.1
    } else if !runs(command, SAMBA) {
        return None;
    } else if let Some(both) = quoted(rest) {
        both.split_once('%')?.1
    } else {
        // The user may be `DOMAIN\user`.
        operand(&rest[until(rest, &[' ', '\n']).find('%')? + 1..])
    };
    secret(text, password, "password")
}

/// `htpasswd -b file user password`, which has no file after `-n`.
pub fn htpasswd(text: &str, word: Range<usize>) -> Option<Finding> {
    let mut rest = ahead(text, word.end - 1);
    let (mut is_given, mut has_file) = (false, true);
    while rest.starts_with(|c: char| c == '-' || c.is_ascii_digit()) {
        let flags = operand(rest);
        is_given |= flags.contains('b');
        has_file &= !flags.contains('n');
        rest = after_operand(rest)?;
    }
    if has_file {
        rest = after_operand(rest)?;
    }
    secret(text, operand(after_operand(rest)?), "password").filter(|_| is_given)
}

/// The flags that take a password, each with the programs in which it does. A space at a flag's end
/// sets the password off; `mysql -p name` names a database.
const PASSWORD_FLAGS: [(&str, &str); 10] = [
    (" -p ", "mongo mongosh mongodump mongorestore mongoexport mongoimport cqlsh"),
    (" -pass pass:", "openssl"),
    (" -passin pass:", "openssl"),
    (" -passout pass:", "openssl"),
    (" -p", "mysql mysqldump mysqladmin mysqlimport mysqlcheck mysqlpump mysqlsh"),
    (" -p", "mariadb mariadb-dump mariadb-admin 7z 7za unrar"),
    (" -P ", "sqlcmd bcp zip unzip ipmitool mosquitto_pub mosquitto_sub"),
    (" -w ", "ldapsearch ldapadd ldapmodify ldapdelete ldapwhoami"),
    (" -a ", "redis-cli valkey-cli"),
    (" -storepass ", "keytool jarsigner"),
];

/// Programs whose `login` takes a password after `-p`.
const LOG_IN: &str = "docker podman nerdctl buildah skopeo helm oras az oc cf";
/// Programs that have such flags for other things, and may be given one of those names.
const NAME_PROGRAMS: &str = "find cargo mkdir grep";

/// A password after one of [`PASSWORD_FLAGS`], or after the `-p` of `sshpass`.
pub fn password_flag(text: &str, word: Range<usize>) -> Option<Finding> {
    let (command, rest) = (command_before(text, word.start), ahead(text, word.start));
    if command.ends_with("sshpass") {
        return secret(text, operand(rest.strip_prefix(" -p")?.trim_start()), "password");
    }
    let runs = |programs| runs(command, programs);
    let password = match rest.strip_prefix(" -p ") {
        Some(rest) if runs("login") && runs(LOG_IN) => operand(rest),
        _ => operand(
            PASSWORD_FLAGS
                .iter()
                .find_map(|(flag, programs)| rest.strip_prefix(flag).filter(|_| runs(programs)))?,
        ),
    };
    let is_port = password.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b':' | b'.'))
        && runs("run create");
    secret(text, password, "password").filter(|_| !is_port && !runs(NAME_PROGRAMS))
}

/// Whether a command names one of these programs.
fn runs(command: &str, programs: &str) -> bool {
    let in_program = |c: char| c.is_ascii_alphanumeric() || c == '-' || c == '_';
    // An escaped line break may be stuck to a program's name.
    let mut words = command.split("\\n").flat_map(|line| line.split(|c| !in_program(c)));
    words.any(|word| values::is_among(word, programs))
}

/// SQL's `IDENTIFIED BY 'password'`.
pub fn identified_by(text: &str, word: Range<usize>) -> Option<Finding> {
    secret(text, quoted(ahead(text, word.end))?, "password")
}

/// `echo password | sudo -S` and `echo user:password | chpasswd`.
pub fn piped(text: &str, word: Range<usize>) -> Option<Finding> {
    let pipe =
        text[..word.start].trim_end_matches("sudo ").trim_end_matches(' ').strip_suffix('|')?;
    let (_, echoed) = command_before(text, pipe.len()).rsplit_once("echo ")?;
    let echoed = operand(echoed);
    let password =
        if text[word].ends_with("chpasswd") { echoed.split_once(':')?.1 } else { echoed };
    secret(text, password, "password")
}

/// As much as a rule looks at after a place.
pub fn ahead(text: &str, from: usize) -> &str {
    &text[from..text.floor_char_boundary(from + REACH_BYTES)]
}

/// As much as a rule looks at before a place.
pub fn behind(text: &str, to: usize) -> &str {
    &text[text.ceil_char_boundary(to.saturating_sub(REACH_BYTES))..to]
}

/// The command that a flag belongs to, which may begin on an earlier line.
fn command_before(text: &str, flag: usize) -> &str {
    let near = behind(text, flag);
    let mut ends = near.rmatch_indices(['\n', '|', ';']);
    let end = ends.find(|(at, _)| !near[..*at].ends_with('\\'));
    let line = end.map_or(near, |(at, _)| &near[at + 1..]);
    line.rsplit("&&").next().unwrap_or(line)
}

/// The word that opens `text`, without its quotes.
pub fn operand(text: &str) -> &str {
    quoted(text).unwrap_or_else(|| until(text, &WORD_ENDS))
}

/// The rest of the command after the word that opens `text`.
fn after_operand(text: &str) -> Option<&str> {
    let word = operand(text);
    let rest = text[offset_in(text, word) + word.len()..].trim_start_matches(['"', '\'', '\\']);
    let rest = rest.strip_prefix(' ')?.trim_start_matches(' ');
    (!rest.starts_with(['|', '&', ';', '#'])).then_some(rest)
}

/// The finding for `value`, a slice of `text`, unless it is a placeholder.
pub fn secret(text: &str, value: &str, kind: &'static str) -> Option<Finding> {
    let is_example =
        values::is_among(value, "password pass passwd token") || value.starts_with(['-', '[']);
    (!is_example && !values::is_placeholder(value)).then(|| Finding::secret_in(text, value, kind))
}
