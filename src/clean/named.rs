//! Secrets that give themselves away by a name. The name's words give a [`Class`], what joins it to
//! the value gives a [`Form`], and [`least`] says what the value must then look like.

use std::ops::Range;

use super::extent::*;
use super::loose::{self, NEAR_BYTES};
use super::values::{Look, Look::*, is_handle, look, phrase};
use super::words::*;
use super::{GENERIC, Sighting, Sightings};
use crate::slice::offset_in;

/// How far a name reaches on each side of its word.
const NAME_BYTES: usize = 64;
const QUOTES: &[u8] = b"\"'`\\";

/// What can join a name to its value. The first that fits counts.
#[rustfmt::skip]
const SIGNS: [&str; 22] = ["===", "!==", "==", "!=", "||", "??", "or ", "=>", ":=", ":-", "<-",
    "::", "=", ":", "：", "是", "为", "は", "|", ",", "(", ">"];

/// What a name says about its value.
#[derive(Clone, Copy, PartialEq)]
#[rustfmt::skip]
enum Class { Password, Secret, Credential, Pass, Token, Key, Login }

/// How a value is given to a name.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
#[rustfmt::skip]
enum Form { Variable, Constant, Quoted, Line, Code, Prose, Near }

/// The least that a value must look like to be redacted, by its name and by how it is given.
///
/// Variable is `NAME=x`; Constant `NAME: x` or `--name x`; Quoted `name: "x"` or `name=x`; Line
/// `name: x` alone in its line; Code any other sign; Prose a space; Near a few words further on.
fn least(class: Class, form: Form) -> Look {
    #[rustfmt::skip]
    let row = match class {
        //                   Variable Constant Quoted Line    Code    Prose   Near
        Class::Password =>   [Common, Word,   Word,   Word,   Chosen, Chosen, Coined], // db_pass
        Class::Secret =>     [Common, Word,   Word,   Chosen, Id,     Id,     Coined], // secretKey
        Class::Credential => [Common, Word,   Chosen, Chosen, Id,     Id,     Coined], // api_key
        Class::Pass =>       [Word,   Chosen, Chosen, Chosen, Chosen, Coined, Coined], // setPassword
        Class::Token =>      [Chosen, Mixed,  Mixed,  Mixed,  Id,     Coined, Coined], // endToken
        Class::Key =>        [Id,     Coined, Coined, Coined, Random, Coined, Coined], // map_key
        Class::Login =>      [Random, Coined, Random, Random, Coined, Coined, Coined], // login
    };
    row[form as usize]
}

/// A value, and how it is given.
type NamedValue<'a> = Option<(Form, &'a str)>;

/// Adds what is given to the name whose word, of these senses, is at `cue`.
pub fn find(text: &str, cue: Range<usize>, sense: Senses, found: &mut Sightings) -> Option<()> {
    let in_name = |at: &usize| match text.as_bytes()[*at..] {
        [b'.', next, ..] => next.is_ascii_alphabetic(),
        [byte, ..] => byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-',
        [] => false,
    };
    let end = cue.end + (cue.end..).take(NAME_BYTES).take_while(in_name).count();
    let mut start = cue.start - (0..cue.start).rev().take(NAME_BYTES).take_while(in_name).count();
    start += usize::from(start < cue.start && text[..start].ends_with('\\'));
    let (before, name, after) = (&text[..start], &text[start..end], &text[end..]);
    (!after.starts_with(']') || !behind(text, start, 40).contains("[redacted: ")).then_some(())?;
    let class = classify(before, &text[start..cue.start], sense, &text[cue.end..end])?;
    if sense & COOKIE != 0 {
        return loose::cookies(text, start..end, found);
    }
    let (form, value) = given(before, name, after).unwrap_or((Form::Near, ""));
    if let Some(finding) = judge(text, class, (form, value)) {
        found.push(finding);
        return None;
    }
    // Where no plain value was given, a structure, a call or a sentence may still hold one.
    let is_call = value.contains('(');
    (form >= Form::Code || value.len() < 3 || is_call || value.ends_with(' ')).then_some(())?;
    found.extend(sibling(before, name, after).and_then(|it| judge(text, class, it)));
    // A bare `key` is too common a word for more.
    let mut values = (class != Class::Key || is_call).then(Vec::new)?;
    loose::later(after, &mut values);
    loose::column(text, start..end, &mut values);
    found.extend(values.into_iter().filter_map(|it| judge(text, class, (Form::Near, it))));
    None
}

/// The value of a tool's argument, if its name says that it is secret.
pub fn of_argument(name: &str, value: &str) -> Option<Sighting> {
    // Our own marker is no cue, or a second pass would find more than the first.
    (!name.contains("[redacted: ")).then_some(())?;
    let cue = words(name).filter(|word| senses(word) & CUE != 0).last()?;
    let (front, back) = name.split_at(offset_in(name, cue));
    let class = classify("", front, senses(cue), &back[cue.len()..])?;
    let whole = Some(value.trim_end()).filter(|it| line(it) == *it)?;
    judge(value, class, (literal(name.rsplit('.').next()?), whole))
}

/// `front` and `back` are the name around its word, and `before` is the text before the name.
fn classify(before: &str, front: &str, sense: Senses, back: &str) -> Option<Class> {
    let later = words(back).filter(|word| !word.as_bytes()[0].is_ascii_digit()).map(senses);
    let (any, every) = later.fold((0, STAGE), |(any, every), it| (any | it, every & it));
    // A later word for a secret has its own turn.
    (any & (ABOUT | FILE | CUE & !LOGIN) == 0).then_some(())?;
    let is_doubtful = every == 0 || words(front).next().map_or(0, senses) & VERB != 0;
    // The word before may stand apart: "API key", or the parent of a line of YAML.
    let parent = trim_end(before, b" \n\"{").strip_suffix(':').or(before.strip_suffix(' '));
    let joined = words(front).last().map(senses);
    let previous = joined.unwrap_or_else(|| senses(last_word(parent.unwrap_or(""))));
    let (class, lesser) = match sense {
        _ if sense & PASSWORD != 0 => (Class::Password, Class::Pass),
        _ if sense & (LOGIN | COOKIE) != 0 => (Class::Login, Class::Login),
        _ if previous & PUBLIC != 0 && (joined.is_some() || sense & KEY != 0) => return None,
        _ if sense & PASS != 0 && front.is_empty() && before.ends_with(" to ") => return None,
        _ if sense & PASS != 0 => (joined.map_or(Class::Pass, |_| Class::Password), Class::Key),
        _ if (sense | previous) & SECRET != 0 => (Class::Secret, Class::Token),
        _ if sense & CREDENTIAL != 0 || previous & KIND != 0 => (Class::Credential, Class::Token),
        _ if sense & TOKEN != 0 => (Class::Token, Class::Token),
        _ => (Class::Key, Class::Key),
    };
    Some(if is_doubtful { lesser } else { class })
}

fn judge(text: &str, class: Class, (form, value): (Form, &str)) -> Option<Sighting> {
    let (form, value) = after_scheme(value).map_or((form, value), |value| (Form::Quoted, value));
    let least = least(class, form);
    // Most of what gets here is plain words, which this tells sooner than their look would.
    let is_plain = value.len() < 16 && value.bytes().skip(1).all(|it| it.is_ascii_lowercase());
    (least <= Word || !is_plain && !matches!(value.split(' ').count(), 2 | 3)).then_some(())?;
    let has_digit = || value.bytes().any(|it| it.is_ascii_digit());
    (least < Mixed || has_digit() || value.len() >= 12 && !is_wordy(value)).then_some(())?;
    let is_weak = least == Word && matches!(value, "secret" | "admin" | "root");
    (is_weak || look(value) >= least && (form < Form::Prose || !is_handle(value))).then_some(())?;
    let is_password = matches!(class, Class::Password | Class::Pass | Class::Login);
    Some(Sighting::secret_in(text, value, if is_password { "password" } else { GENERIC }))
}

/// The form of a literal that is given to this name.
fn literal(name: &str) -> Form {
    let is_constant = name.starts_with("--") || !name.contains(char::is_lowercase);
    if is_constant { Form::Constant } else { Form::Quoted }
}

fn after_scheme(value: &str) -> Option<&str> {
    let (scheme, rest) = value.split_at(value.bytes().take(8).position(|byte| byte == b' ')?);
    (senses(scheme) & SCHEME != 0).then_some(&rest[1..])
}

/// The value that follows a name.
fn given<'a>(before: &str, name: &str, after: &'a str) -> NamedValue<'a> {
    let closed = trim(after, b"\"'`\\*])?");
    let is_quoted = trim(after, QUOTES).len() < after.len();
    let spaced = trim(closed, b" \t");
    let opens = |it: &&str| spaced.bytes().next() == it.bytes().next() && spaced.starts_with(it);
    let Some(sign) = SIGNS.into_iter().find(opens) else {
        let is_apart = spaced.len() < closed.len() && !after.starts_with(['"', '\'']);
        return is_apart.then(|| after_space(before, name, spaced))?;
    };
    let rest = &spaced[sign.len()..];
    let rest = trim(rest.strip_prefix("** ").unwrap_or(rest), b" \t");
    let is_tight = rest.len() + sign.len() == after.len();
    let rest = after_type(rest).unwrap_or(rest);
    let is_variable = is_tight && sign == "=" && literal(name) == Form::Constant;
    let form = if is_variable { Form::Variable } else { literal(name) };
    // A label may have two words: "Admin password".
    let label = last_word(trim_end(before, b" "));
    let is_label = sign == ":" && label.starts_with(char::is_uppercase);
    let margin = if is_label { &before[..offset_in(before, label)] } else { before };
    match (sign, quoted(rest)) {
        ("::", _) => None,
        (">", _) => {
            let (content, end) = line(rest).split_once("</")?;
            let content = content.strip_prefix("<![CDATA[").map_or(content, |it| until(it, b"]"));
            (is_quoted || end.contains(name)).then_some((form, content.trim_end()))
        }
        // As in `setenv("NAME", "value")`, but not in a list of names.
        (",", _) if !trim_end(before, b"\"'\\# ").ends_with('(') && !name.starts_with("--") => None,
        (",", value) => Some((if form == Form::Constant { form } else { Form::Code }, value?)),
        ("===" | "!==" | "==" | "!=" | "(", value) => Some((Form::Code, value?)),
        ("||" | "??" | "or ", value) => Some((form, value?)),
        ("|", _) => Some((Form::Code, argument(rest))),
        // Backticks run a command, or mark up any word.
        (_, Some(value)) if rest.starts_with('`') => (!is_tight).then_some((Form::Line, value)),
        (_, Some(value)) => Some((form, value)),
        _ if let Some(rest) = after_scheme(rest) => Some((Form::Quoted, word(rest))),
        // A part of a path, or the outcome of a test.
        (":", _) if before.ends_with(['/', ':']) || name == "PASS" => None,
        ("=" | ":-", _) if is_tight => {
            let in_query = before.ends_with(['?', '&']);
            let value = if in_query { until(word(rest), b"&") } else { word(rest) };
            let in_call = before.ends_with('(') || rest[value.len()..].starts_with([',', ')']);
            let is_line = || opens_line(before.strip_suffix("export ").unwrap_or(before));
            let form = if in_call { Form::Code } else { form };
            Some((form, phrase(rest).filter(|_| is_line()).unwrap_or(value)))
        }
        _ if !opens_line(margin) => whole(Form::Code, rest),
        _ => whole(if form == Form::Constant { form } else { Form::Line }, rest),
    }
}

/// The value that `rest` is. If more follows in its line or clause, it is code or a sentence.
fn whole(form: Form, rest: &str) -> NamedValue<'_> {
    let is_block = matches!(line(rest), "|" | "|-" | ">" | ">-");
    let rest = if is_block { trim(rest, b"|>-\r\n ") } else { rest };
    let first = word(rest);
    let is_long = |it: &str| it.split(' ').count() > 2 || look(first) >= Chosen;
    let value = phrase(rest).filter(|it| look(it) == Chosen && is_long(it)).unwrap_or(first);
    let end = line(&rest[value.len()..]).trim_start();
    let is_whole = matches!(end.as_bytes(), [] | b"." | [b'#', ..] | [b'.' | b',', b' ', ..]);
    Some((if is_whole { form } else { Form::Code }, value))
}

/// A value after a space: of a flag, a directive, a `.netrc` entry or a sentence.
fn after_space<'a>(before: &str, name: &str, rest: &'a str) -> NamedValue<'a> {
    let rest = after_type(rest).unwrap_or(rest);
    let is_flag = name.starts_with('-') && name.len() > 3 && !rest.starts_with('-');
    let form = if literal(name) == Form::Constant || is_flag { Form::Constant } else { Form::Line };
    if let Some(value) = quoted(rest) {
        return Some((if rest.starts_with('`') { Form::Prose } else { form }, value));
    }
    // "is X", "for the admin account was X", "1: X".
    let value = word(rest);
    let has_owner = matches!(value, "for" | "FOR" | "of" | "on") || value.len() == 1;
    let reach = if has_owner { 7 } else { usize::from(value.len() < 4) };
    let said = line(rest).split_inclusive(' ').take(reach);
    for verb in said.take_while(|word| !word.ends_with(". ")) {
        let rest = &rest[offset_in(rest, verb) + verb.len()..];
        let rest = rest.strip_prefix("now ").unwrap_or(rest);
        if matches!(verb, "is " | "is: " | "was " | "= ") && !rest.starts_with('`') {
            let unquoted = || whole(Form::Line, rest).filter(|(_, value)| value.len() >= 6);
            return quoted(rest).map(|value| (Form::Line, value)).or_else(unquoted);
        } else if matches!(verb, "is " | "to ") || has_owner && verb.ends_with(": ") {
            return Some((Form::Prose, argument(rest)));
        }
    }
    let end = line(&rest[value.len()..]);
    let is_directive = || match name {
        "password" => is_netrc(before),
        _ => before.ends_with("ENV ") || name.starts_with(char::is_lowercase) && opens_line(before),
    };
    let is_given = is_flag || (end.is_empty() || end.starts_with(" login ")) && is_directive();
    Some((if is_given { form } else { Form::Prose }, value))
}

/// Whether `login USER` or `machine HOST` comes before, perhaps on a numbered line of its own.
fn is_netrc(before: &str) -> bool {
    let lines = behind(before, before.len(), NEAR_BYTES).rsplit("\\n");
    let words = lines.flat_map(|line| line.rsplit([' ', '\t', '\n', '→', '+']));
    let mut words = words.filter(|word| word.contains(char::is_alphabetic));
    words.next().is_some_and(|user| senses(user) & GRAMMAR == 0)
        && matches!(words.next(), Some("login" | "machine" | "user"))
}

/// The value beside a name that is itself a value: `name: X` and `value: Y`, in any syntax.
fn sibling<'a>(before: &str, name: &str, after: &'a str) -> NamedValue<'a> {
    let has_own = trim(after, QUOTES).strip_prefix(':').is_some_and(|it| !it.starts_with(" {"));
    let is_quoted = after.starts_with(['"', '\'', '\\', '<']) && !has_own;
    let is_label = |word: &str| matches!(word, "name" | "key" | "Name" | "Key" | "set");
    (is_quoted || is_label(last_word(trim_end(before, b" :=")))).then_some(())?;
    let near = until(ahead(after, 0, NEAR_BYTES), b"};");
    let front = |word: &str| &after[..offset_in(after, word)];
    let labels = words(near).take_while(|word| !is_label(word) || front(word).ends_with('/'));
    labels.filter(|word| senses(word) & VALUE != 0).find_map(|label| {
        let rest = &after[front(label).len() + label.len()..];
        let (form, value) = given("", label, rest).filter(|_| !rest.starts_with('('))?;
        (form < Form::Prose || front(label).ends_with('-')).then_some((literal(name), value))
    })
}

/// The value in a declaration such as `KEY: &str = "value"`.
fn after_type(text: &str) -> Option<&str> {
    let is_type = |byte: &u8| byte.is_ascii_alphanumeric() || b"&[]<>_?".contains(byte);
    text[text.bytes().take(24).take_while(is_type).count()..].strip_prefix(" = ")
}

/// Whether only a place in a file, a diff sign or an indent comes before.
fn opens_line(before: &str) -> bool {
    let near = behind(before, before.len(), NAME_BYTES);
    let margin = near.trim_end_matches(|c: char| c.is_ascii_digit() || " \t→|:+-#*>".contains(c));
    let is_grepped = matches!(near.as_bytes()[margin.len()..], [b':', b'1'..=b'9', ..]);
    is_grepped || margin.is_empty() || margin.ends_with(['\n', '\r']) || margin.ends_with("\\n")
}

fn last_word(text: &str) -> &str {
    &text[text.len() - text.bytes().rev().take(16).take_while(u8::is_ascii_alphabetic).count()..]
}
