//! Secrets that give themselves away by the name that they are assigned to.

use std::ops::Range;

use super::values::{self, JUDGED_BYTES, is_among, words};
use super::{Finding, GENERIC, sentences, variables};

/// A name can say that its value is secret only if it holds one of these.
pub const WORDS: [&str; 11] = [
    "pass",
    "pwd",
    "secret",
    "token",
    "key",
    "auth",
    "credential",
    "bearer",
    "cookie",
    "sig=",
    "signature=",
];
const MAX_NAME_BYTES: usize = 80;

/// What a name says about its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    /// A person may have chosen it, so it can look like anything.
    Password,
    /// The same, but the name is also used for the names of secrets.
    Secret,
    /// A machine made it, so it looks random.
    Token,
    Cookie,
    /// Only a long random value that is no hash counts.
    Doubtful,
}

impl Class {
    /// What the marker calls it.
    fn kind(self) -> &'static str {
        match self {
            Self::Password => "password",
            Self::Cookie => "cookie",
            Self::Secret | Self::Token | Self::Doubtful => GENERIC,
        }
    }
}

/// How a value is set off from what is around it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    /// In quotes, in an element or as a tool's argument.
    Quoted,
    /// `NAME=value`, a flag, a query or a connection string.
    Setting,
    /// A line of a file that holds only the name and the value.
    Line,
    /// After `:` or `=` anywhere else, where it is most often code.
    Bare,
    /// After a space.
    Prose,
    /// After "is" or "was".
    Said,
}

/// The whole name that `word` is part of.
pub fn name_around(text: &str, word: Range<usize>) -> Range<usize> {
    let in_name = |byte: &&u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-');
    let bytes = text.as_bytes();
    let before = bytes[..word.start].iter().rev().take(MAX_NAME_BYTES).take_while(in_name).count();
    let start = word.start - before;
    let is_escape = before > 0 && text[..start].ends_with('\\') && b"nrt".contains(&bytes[start]);
    start + usize::from(is_escape)
        ..word.start + bytes[word.start..].iter().take_while(in_name).count()
}

/// The secret that is given to the name at `name`, if there is one.
pub fn value_after(text: &str, name: Range<usize>) -> Option<Finding> {
    value_of(text, name.clone(), &text[name])
}

/// The same after another language's word for a password. What follows in that language's own
/// script is taken for a sentence.
pub fn translated(text: &str, word: Range<usize>) -> Option<Finding> {
    let found = value_of(text, word, "password")?;
    text.as_bytes()[found.range.start].is_ascii().then_some(found)
}

fn value_of(text: &str, place: Range<usize>, name: &str) -> Option<Finding> {
    let (before, after) = (&text[..place.start], &text[place.end..]);
    let (form, rest) = separator(before, name, after)?;
    // Most assignments are of a plain word or of nothing, which this tells sooner than the name would.
    let is_text = matches!(form, Form::Quoted | Form::Setting | Form::Line | Form::Said);
    let word = rest.bytes().take(16).take_while(u8::is_ascii_lowercase).count();
    let ends_word = matches!(rest.as_bytes().get(word), None | Some(b'\n' | b',' | b')' | b'('));
    if !is_text && word < 16 && ends_word {
        return None;
    }
    // Anywhere else, `PASS` is the outcome of a test.
    let is_pass = name == "PASS" && form == Form::Setting;
    let class = if is_pass { Class::Password } else { classify(name, before)? };
    let form = match (form, class) {
        (Form::Said, Class::Password) => form,
        (Form::Said, _) => Form::Prose,
        _ => form,
    };
    let reach = if class == Class::Cookie { 4 * JUDGED_BYTES } else { JUDGED_BYTES };
    let (judged_form, judged) =
        value(class, form, before, &rest[..rest.floor_char_boundary(reach)]);
    // As in a compose file, where `DB_PASSWORD: value` sets a variable.
    let is_variable =
        (judged_form, class) == (Form::Line, Class::Password) && values::is_constant(name);
    // Backticks run a command, and `sk-...` only shows how a value begins.
    let is_written_out = !rest.starts_with('`')
        && !rest.strip_prefix(judged).is_some_and(|end| end.starts_with("..."));
    let in_code = form != Form::Setting || before.ends_with('(') || before.ends_with(", ");
    let is_assigned = matches!(
        (form, judged_form),
        (Form::Setting, _) | (Form::Line | Form::Bare, Form::Line | Form::Quoted)
    );
    let judged_form = if is_variable { Form::Setting } else { judged_form };
    let is_secret = (!is_pass && is_secret(class, judged_form, judged))
        || (is_written_out && is_assigned && is_variable_set(class, name, judged, in_code));
    is_secret.then(|| Finding::secret_in(text, value(class, form, before, rest).1, class.kind()))
}

/// Whether a literal is given to a variable whose name leaves no doubt.
fn is_variable_set(class: Class, name: &str, value: &str, in_code: bool) -> bool {
    let is_sure = match class {
        Class::Password | Class::Secret => true,
        // In code, most constants named `..._KEY` are the keys of a map.
        Class::Token if in_code && name.ends_with("_KEY") => {
            words(name).any(|word| is_among(word, KEY_KINDS))
        }
        Class::Token => true,
        Class::Cookie | Class::Doubtful => false,
    };
    is_sure && variables::is_name(name) && variables::is_literal(name, value, in_code)
}

/// The value that `rest` opens with.
fn value<'a>(class: Class, form: Form, before: &str, rest: &'a str) -> (Form, &'a str) {
    match quoted(rest) {
        Some(value) => {
            (if form == Form::Prose { Form::Bare } else { Form::Quoted }, without_scheme(value))
        }
        None if class == Class::Cookie => (form, until(rest, &['\n', '"', '\'', '\\'])),
        None if form == Form::Quoted => (form, until(rest, &['<', '\n'])),
        None => unquoted(form, before, without_scheme(rest)),
    }
}

/// The value of a tool's argument, if its name says that it is secret.
pub fn argument(name: &str, value: &str) -> Option<Finding> {
    let name = name.rsplit('.').next()?;
    let secret = without_scheme(value.trim_end());
    let class = classify(name, "").filter(|_| !secret.contains('\n'))?;
    (is_secret(class, Form::Quoted, secret) || is_variable_set(class, name, secret, false))
        .then(|| Finding::secret_in(value, secret, class.kind()))
}

fn classify(name: &str, before: &str) -> Option<Class> {
    if name.len() > MAX_NAME_BYTES {
        return None;
    }
    let mut named = words(name).filter(|word| !word.as_bytes()[0].is_ascii_digit());
    let (first, last) = named.clone().fold(("", ""), |(_, last), word| (last, word));
    let ends = |ending: &str| {
        last.len()
            .checked_sub(ending.len())
            .is_some_and(|at| last[at..].eq_ignore_ascii_case(ending))
    };
    let is_key = is_among(last, "key");
    let is_constant = !first.is_empty() && !name.contains(char::is_lowercase);
    let class =
        if is_among(first, "public pub publishable page next continuation cache idempotency") {
            return None;
        } else if ["password", "passwd", "passphrase", "passwort"].into_iter().any(ends)
            || is_among(last, "requirepass sshpass")
            || (is_among(last, "pass pwd")
                && (is_constant || is_among(first, "db smtp mail admin user")))
            || (is_among(last, "pwd") && before.ends_with(';'))
        {
            Class::Password
        } else if ends("secret") || (is_key && is_among(first, GENERIC)) {
            Class::Secret
        } else if ["token", "apikey", "secretkey", "accesskey", "privatekey"].into_iter().any(ends)
            || is_among(last, "auth authorization bearer credential credentials pwd")
            || (is_key && (is_constant || is_among(first, KEY_KINDS)))
            || (is_among(first, "key") && is_among(last, "base data"))
            || (is_among(last, "sig signature") && before.ends_with(['?', '&']))
        {
            Class::Token
        } else if is_among(last, "cookie") {
            Class::Cookie
        } else if named.any(|word| is_among(word, "key secret token password pass"))
            && !is_among(last, NOT_SECRET)
        {
            Class::Doubtful
        } else {
            return None;
        };
    Some(class)
}

const KEY_KINDS: &str = "access account admin api app auth client encryption license master private \
    preshared role service session shared signing subscription";
const NOT_SECRET: &str = "id ids hash sha digest checksum fingerprint name path file dir url uri \
    endpoint type prefix ref arn test";

/// What joins a name to its value, and the text from that value on.
fn separator<'a>(before: &str, name: &str, after: &'a str) -> Option<(Form, &'a str)> {
    if before.ends_with('<')
        && let Some(rest) = after.strip_prefix('>')
    {
        return Some((Form::Quoted, rest));
    }
    let closed = skip(after, &['\\', '"', '\'', '`', '*']);
    let is_quoted = closed.len() < skip(after, &['\\']).len();
    let closed = if is_quoted { closed.strip_prefix(']').unwrap_or(closed) } else { after };
    let spaced = skip(closed, &[' ', '\t']);
    let sign = match spaced.as_bytes() {
        [b':', b'=' | b':', ..] | [b'=', b'>' | b'=', ..] => &spaced[..2],
        [b':' | b'=', ..] => &spaced[..1],
        _ if spaced.starts_with(['：', '是', '为', 'は']) => &spaced[..'：'.len_utf8()],
        _ => return without_sign(before, name, closed, is_quoted),
    };
    let tight = &spaced[sign.len()..];
    let rest = skip(tight.strip_prefix("** ").unwrap_or(tight), &[' ', '\t']);
    let is_setting = name.starts_with('-')
        || !name.contains(char::is_lowercase)
        || before.ends_with(['?', '&', ';'])
        || follows_setting(before);
    match sign {
        "::" => None,
        "==" => quoted(rest).map(|_| (Form::Prose, rest)),
        "=" if is_setting && rest.len() + 1 == after.len() => Some((Form::Setting, rest)),
        ":" if let Some(rest) = after_type(rest) => Some((Form::Bare, rest)),
        _ if opens_line(before) => Some((Form::Line, rest)),
        _ => Some((Form::Bare, rest)),
    }
}

fn without_sign<'a>(
    before: &str,
    name: &str,
    after: &'a str,
    is_quoted: bool,
) -> Option<(Form, &'a str)> {
    // Kubernetes and many APIs list variables as a `name` and then a `value`.
    if skip_back(before, &[' ', ':', '=', '"', '\\']).ends_with("name")
        && let Some(rest) = after_gap(after).strip_prefix("value")
    {
        let rest = skip(skip(rest, &['"', '\\']).strip_prefix([':', '='])?, &[' ']);
        return Some((Form::Setting, rest));
    }
    if is_quoted && let Some(rest) = after.strip_prefix(',') {
        // As in `setenv("NAME", "value")`.
        let is_call = skip_back(before, &['"', '\'', '\\']).ends_with('(');
        let rest = skip(rest, &[' ']);
        return (is_call && quoted(rest).is_some()).then_some((Form::Prose, rest));
    }
    let rest = skip(after.strip_prefix(' ')?, &[' ']);
    if name.starts_with("--") || (name == "requirepass" && opens_line(before)) {
        return (!rest.starts_with('-')).then_some((Form::Setting, rest));
    }
    // As in SQL's `WITH PASSWORD 'value'` and a Dockerfile's `ENV NAME value`.
    if (name == "PASSWORD" && rest.starts_with('\''))
        || before.strip_suffix("ENV ").is_some_and(opens_line)
    {
        return Some((Form::Setting, rest));
    }
    if let Some(rest) = sentences::after_verb(rest) {
        return Some((Form::Said, rest));
    }
    let rest = rest.strip_prefix("to ").unwrap_or(rest);
    // Most of what gets here is a sentence, which this tells sooner than the name would.
    let word = rest.bytes().take(16).take_while(u8::is_ascii_lowercase).count();
    let is_sentence = word < 16 && matches!(rest.as_bytes().get(word), None | Some(b' ' | b'\n'));
    (!is_sentence).then_some((Form::Prose, rest))
}

/// The next word, which may be on the next line and behind its number.
fn after_gap(text: &str) -> &str {
    let text = text.strip_prefix("\\n").unwrap_or(text);
    &text[text.bytes().take(40).position(|byte| byte.is_ascii_alphabetic()).unwrap_or(0)..]
}

/// The value in a declaration such as `KEY: &str = "value"`.
fn after_type(text: &str) -> Option<&str> {
    let is_type = |byte: &u8| byte.is_ascii_alphanumeric() || b"&[]<>_".contains(byte);
    text[text.bytes().take(24).take_while(is_type).count()..].strip_prefix(" = ")
}

/// Whether the word before is a setting too, as in `user=ada password=value`.
fn follows_setting(before: &str) -> bool {
    let Some(before) = before.strip_suffix(' ') else { return false };
    let word = before.bytes().rev().take(MAX_NAME_BYTES).take_while(u8::is_ascii_graphic);
    before.ends_with(char::is_alphanumeric) && word.into_iter().any(|byte| byte == b'=')
}

/// Whether only a place in a file, a diff sign, an indent or the start of a dotted name comes before.
fn opens_line(before: &str) -> bool {
    let in_name = |c: char| c.is_ascii_lowercase() || c == '.';
    let near = &before[before.ceil_char_boundary(before.len().saturating_sub(MAX_NAME_BYTES))..];
    let near = if near.ends_with('.') { near.trim_end_matches(in_name) } else { near };
    let margin = near.trim_end_matches(|c: char| c.is_ascii_digit() || " \t→|:+-#".contains(c));
    let is_grepped = matches!(near.as_bytes()[margin.len()..], [b':', b'1'..=b'9', ..])
        && margin.ends_with(char::is_alphabetic);
    is_grepped || margin.is_empty() || margin.ends_with('\n') || margin.ends_with("\\n")
}

/// Skips a few of these characters. The bound keeps hostile input linear.
fn skip<'a>(text: &'a str, these: &[char]) -> &'a str {
    &text[text.chars().take(64).take_while(|c| these.contains(c)).count()..]
}

fn skip_back<'a>(text: &'a str, these: &[char]) -> &'a str {
    &text[..text.len() - text.chars().rev().take(8).take_while(|c| these.contains(c)).count()]
}

pub fn until<'a>(text: &'a str, ends: &[char]) -> &'a str {
    &text[..text.find(ends).unwrap_or(text.len())]
}

/// What is inside the quotes that open `text`. They may be escaped, as in JSON inside JSON.
pub fn quoted(text: &str) -> Option<&str> {
    let text = text.strip_prefix(['b', 'r']).unwrap_or(text);
    let escapes = text.len() - skip(text, &['\\']).len();
    text[escapes..].starts_with(['"', '\'', '`']).then_some(())?;
    let (quote, rest) = text.split_at(escapes + 1);

    let is_end = |&(at, end): &(usize, &str)| {
        let escaped_by = at - skip_back(&rest[..at], &['\\']).len();
        end == "\n" || (quote.ends_with(end) && escaped_by <= escapes)
    };
    match rest.match_indices(['"', '\'', '`', '\n']).find(is_end) {
        Some((at, end)) if end != "\n" => Some(rest[..at].trim_end_matches('\\')),
        // The quote closed something else, or the line was cut short.
        _ => Some(until(rest, &[' ', '\n', ',', ')'])),
    }
}

fn without_scheme(value: &str) -> &str {
    let scheme = value.bytes().take(8).take_while(u8::is_ascii_alphabetic).count();
    let is_scheme = is_among(&value[..scheme], "bearer basic token bot apikey key");
    value[scheme..].strip_prefix(' ').filter(|_| is_scheme).unwrap_or(value)
}

fn unquoted<'a>(form: Form, before: &str, text: &'a str) -> (Form, &'a str) {
    let joint = before.chars().next_back().map(|c| if c == '?' { '&' } else { c });
    let joint = joint.filter(|c| "&;".contains(*c)).unwrap_or(' ');
    let is_end = |c: char| c.is_whitespace() || "\"'`\\、。，".contains(c) || c == joint;
    let whole = &text[..text.find(is_end).unwrap_or(text.len())];
    let bare = whole.trim_end_matches([',', ';', '.', ':']);
    // A bracket at the end closes something around the value, unless it opened inside.
    let value =
        if bare.contains(['{', '[']) { bare } else { bare.trim_end_matches([')', '}', ']']) };
    let rest = &text[value.len()..];
    let ends_line = rest.is_empty() || ["\n", "\\n", " #"].iter().any(|end| rest.starts_with(end));
    match form {
        Form::Line if !ends_line => (Form::Bare, value),
        Form::Said if !ends_line && !sentences::is_end(rest) => (Form::Prose, value),
        _ => (form, value),
    }
}

/// Whether a value looks like a secret of this class.
fn is_secret(class: Class, form: Form, value: &str) -> bool {
    let least = if (class, form) == (Class::Password, Form::Setting) { 2 } else { 4 };
    if value.len() < least || values::is_placeholder(value) || values::is_location(value) {
        return false;
    }
    let is_text = matches!(form, Form::Quoted | Form::Setting);
    match class {
        Class::Cookie if !value.contains("::") => {
            value.contains('=') && value.split([';', '=', ' ']).any(|v| is_random(v, 16))
        }
        Class::Cookie => false,
        _ if !is_text && values::is_code(value) => false,
        Class::Password => is_chosen(value, form),
        Class::Secret if is_text && !value.contains(' ') => is_chosen(value, form),
        Class::Token if form == Form::Setting && is_short_code(value) => true,
        Class::Secret | Class::Token => is_random(value, if form == Form::Prose { 16 } else { 8 }),
        Class::Doubtful => {
            let classes = [char::is_uppercase, char::is_lowercase, char::is_numeric];
            is_random(value, 24)
                && classes.iter().all(|class| value.contains(class))
                && !value.starts_with("sha")
        }
    }
}

fn is_random(value: &str, least: usize) -> bool {
    let is_count = value.len() < 16 && !value.contains(char::is_alphabetic);
    let is_one_word = value.bytes().all(|byte| byte.is_ascii_graphic());
    value.len() >= least
        && is_one_word
        && !is_count
        && !values::is_constant(value)
        && !values::is_wordy(value)
}

/// Whether it is too short to look random, yet neither a word nor a count.
fn is_short_code(value: &str) -> bool {
    value.len() >= 6
        && value.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && value.contains(char::is_alphabetic)
        && value.matches(char::is_numeric).count() >= 3
}

/// Whether it could be a password that a person chose.
fn is_chosen(value: &str, form: Form) -> bool {
    if form == Form::Line && matches!(value, "secret" | "changeme") {
        return true;
    }
    if values::is_stand_in(value) || values::is_constant(value) {
        return false;
    }
    let names_itself = values::names_password(value);
    let is_plain = |c: char| c.is_alphabetic() || " _-.,:'/()*|".contains(c);
    let is_words = value.chars().all(is_plain) && values::is_wordy(value);
    match form {
        Form::Setting => {
            let is_field = value.contains('.') && (names_itself || values::names_secrets(value));
            let is_call = value.contains(['(', '[']) && !value.ends_with(char::is_numeric);
            !((is_field || is_call) && values::is_code(value))
        }
        Form::Said if is_words => value.len() >= 6 && !names_itself && sentences::is_noun(value),
        Form::Quoted => !(is_words && names_itself),
        Form::Line if is_words => {
            let is_variable = value.starts_with(|c: char| c == '_' || c.is_lowercase())
                && value.contains(|c: char| c == '_' || c.is_uppercase());
            !(names_itself || is_variable || values::is_type(value))
        }
        Form::Line | Form::Bare => value.len() >= 6 && !is_words,
        Form::Prose | Form::Said => {
            let has_digit = value.contains(|c: char| c.is_ascii_digit());
            (value.len() >= 6 && has_digit && value.is_ascii()) || is_random(value, 12)
        }
    }
}
