//! Secrets that give themselves away by a name. The name's words give a [`Class`], what joins it to
//! the value gives a [`Form`], and [`least`] says what the value must then look like.

use std::ops::Range;

use super::extent::*;
use super::rules::*;
use super::values::{Look, look};
use super::words::{senses, words};
use super::{Finding, Found, GENERIC, places};
use crate::slice::offset_in;

/// How far a name reaches on each side of its word, and how far a sibling or a loose value may be.
const NAME_BYTES: usize = 64;
const NEAR_BYTES: usize = 160;
const QUOTES: &[u8] = b"\"'`\\";

/// A value, and how it is given.
type Given<'a> = Option<(Form, &'a str)>;

/// Adds what is given to the name whose word, of these senses, is at `cue`.
pub fn find(text: &str, cue: Range<usize>, sense: Senses, found: &mut Found) -> Option<()> {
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
        return places::cookies(text, start..end, found);
    }
    let given = given(before, name, after);
    if let Some(finding) = judge(text, class, given) {
        found.push(finding);
        return None;
    }
    // Where no plain value was given, a structure, a call or a sentence may still hold one.
    given
        .is_none_or(|(form, it)| form >= Form::Code || it.len() < 3 || it.contains('('))
        .then_some(())?;
    found.extend(judge(text, class, sibling(before, name, after)));
    near(text, end, class, found)
}

/// The same after a cue that is no word of the dictionary, and counts as one of these senses.
pub fn like<const S: Senses>(text: &str, cue: Range<usize>, found: &mut Found) -> Option<()> {
    find(text, cue, S, found)
}

/// The value of a tool's argument, if its name says that it is secret.
pub fn of_argument(name: &str, value: &str) -> Option<Finding> {
    let cue = words(name).filter(|word| senses(word) & CUE != 0).last()?;
    let (front, back) = name.split_at(offset_in(name, cue));
    let class = classify("", front, senses(cue), &back[cue.len()..])?;
    let whole = Some(value.trim_end()).filter(|it| line(it) == *it)?;
    judge(value, class, Some((literal(name.rsplit('.').next()?), whole)))
}

/// `front` and `back` are the name around its word, and `before` is the text before the name.
fn classify(before: &str, front: &str, sense: Senses, back: &str) -> Option<Class> {
    let mut is_doubtful = false;
    for later in words(back).filter(|word| !word.as_bytes()[0].is_ascii_digit()).map(senses) {
        // A later word for a secret has its own turn.
        (later & (ABOUT | FILE | CUE & !LOGIN) == 0).then_some(())?;
        is_doubtful |= later & STAGE == 0;
    }
    is_doubtful |= words(front).next().is_some_and(|first| senses(first) & VERB != 0);
    // The word before may stand apart: "API key", or the parent of a line of YAML.
    let parent = trim_end(before, b" \n\"{").strip_suffix(':').or(before.strip_suffix(' '));
    let joined = words(front).last().map(senses);
    let previous = joined.unwrap_or_else(|| senses(last_word(parent.unwrap_or(""))));
    let (class, lesser) = match sense {
        _ if sense & PASSWORD != 0 => (Class::Password, Class::Pass),
        _ if sense & (LOGIN | COOKIE) != 0 => (Class::Login, Class::Login),
        _ if previous & PUBLIC != 0 && (joined.is_some() || sense & KEY != 0) => return None,
        _ if sense & PASS != 0 => (joined.map_or(Class::Pass, |_| Class::Password), Class::Key),
        _ if (sense | previous) & SECRET != 0 => (Class::Secret, Class::Token),
        _ if sense & CREDENTIAL != 0 || previous & KIND != 0 => (Class::Credential, Class::Token),
        _ if sense & TOKEN != 0 => (Class::Token, Class::Token),
        _ => (Class::Key, Class::Key),
    };
    Some(if is_doubtful { lesser } else { class })
}

fn judge(text: &str, class: Class, given: Given) -> Option<Finding> {
    let (form, value) = given?;
    let (form, value) = after_scheme(value).map_or((form, value), |value| (Form::Quoted, value));
    let least = least(class, form);
    // Most of what gets here is a plain word, which this tells sooner than its look would.
    let is_plain = value.len() < 16 && value.bytes().skip(1).all(|it| it.is_ascii_lowercase());
    let is_too_few =
        || least > Look::Word && (is_plain || matches!(value.split(' ').count(), 2 | 3));
    let is_secret =
        least == Look::Word && WEAK.contains(&value) || !is_too_few() && look(value) >= least;
    let is_password = matches!(class, Class::Password | Class::Pass | Class::Login);
    is_secret
        .then(|| Finding::secret_in(text, value, if is_password { "password" } else { GENERIC }))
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
fn given<'a>(before: &str, name: &str, after: &'a str) -> Given<'a> {
    let closed = trim(after, b"\"'`\\*])?");
    let is_quoted = trim(after, QUOTES).len() < after.len();
    let spaced = trim(closed, b" \t");
    let opens =
        |sign: &&str| spaced.bytes().next() == sign.bytes().next() && spaced.starts_with(sign);
    let Some(sign) = SIGNS.into_iter().find(opens) else {
        let is_apart = spaced.len() < closed.len() && !after.starts_with(['"', '\'']);
        return is_apart.then(|| after_space(before, name, spaced))?;
    };
    let rest = &spaced[sign.len()..];
    let rest = trim(rest.strip_prefix("** ").unwrap_or(rest), b" \t");
    let is_tight = rest.len() + sign.len() == after.len();
    let rest = after_type(rest).unwrap_or(rest);
    let form = literal(name);
    let form =
        if is_tight && sign == "=" && form == Form::Constant { Form::Variable } else { form };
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
fn whole(form: Form, rest: &str) -> Given<'_> {
    let is_block = matches!(line(rest), "|" | "|-" | ">" | ">-");
    let rest = if is_block { trim(rest, b"|>-\r\n ") } else { rest };
    let first = word(rest);
    let is_passphrase = |it: &&str| {
        look(it) == Look::Chosen && (it.split(' ').count() > 2 || look(first) == Look::Chosen)
    };
    let value = phrase(rest).filter(is_passphrase).unwrap_or(first);
    let end = line(&rest[value.len()..]).trim_start();
    let is_whole =
        matches!(end, "" | ".") || ["#", ". ", ", "].iter().any(|it| end.starts_with(it));
    Some((if is_whole { form } else { Form::Code }, value))
}

/// A value after a space: of a flag, a directive, a `.netrc` entry or a sentence.
fn after_space<'a>(before: &str, name: &str, rest: &'a str) -> Given<'a> {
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
fn sibling<'a>(before: &str, name: &str, after: &'a str) -> Given<'a> {
    let has_own = trim(after, QUOTES).strip_prefix(':').is_some_and(|it| !it.starts_with(" {"));
    let is_quoted = after.starts_with(['"', '\'', '\\', '<']) && !has_own;
    let is_label = |word: &str| matches!(word, "name" | "key" | "Name" | "Key" | "set");
    (is_quoted || is_label(last_word(trim_end(before, b" :=")))).then_some(())?;
    let near = until(&after[..after.floor_char_boundary(NEAR_BYTES)], b"};");
    let front = |word: &str| &after[..offset_in(after, word)];
    let labels = words(near).take_while(|word| !is_label(word) || front(word).ends_with('/'));
    labels.filter(|word| senses(word) & VALUE != 0).find_map(|label| {
        let rest = trim(&after[front(label).len() + label.len()..], b" ");
        let value =
            match trim(rest, QUOTES).split_at_checked(1).map(|it| (it.0, trim(it.1, b" ")))? {
                _ if front(label).ends_with('-') => argument(rest),
                (">", rest) if front(label).ends_with('<') => until(line(rest), b"<"),
                (":" | "=", rest) => quoted(rest).or(whole(Form::Line, rest).map(|it| it.1))?,
                _ => return None,
            };
        Some((literal(name), value))
    })
}

/// Adds the values among the next few words that need no sign to be taken for secrets.
fn near(text: &str, from: usize, class: Class, found: &mut Found) -> Option<()> {
    (least(class, Form::Near) != Look::Never).then_some(())?;
    let window = &text[from..text.floor_char_boundary(from + NEAR_BYTES)];
    // What a line announces may be on the next, and a table's cells are under its heading.
    let first = line(window);
    let is_heading = !first.contains(' ') && behind(text, from, 16).contains(',');
    let goes_on = is_heading || first.trim_end().ends_with([':', '=', '(', '[', '|', '：']);
    let window = if goes_on { window } else { first };
    // A secret has a digit or many capitals, which most words do not.
    let weight =
        |byte: u8| 6 * u32::from(byte.is_ascii_digit()) + u32::from(byte.is_ascii_uppercase());
    let stands_out = |text: &str| text.len() >= 7 && text.bytes().map(weight).sum::<u32>() >= 6;
    stands_out(window).then_some(())?;
    let parts =
        window.split([' ', '\t', '\n', '"', '\'', '`', '>', ',']).filter(|it| !it.is_empty());
    let mut label = "";
    for part in parts.take(10).take_while(|part| !part.contains("[redacted:")) {
        let (at, label) = (offset_in(text, part), std::mem::replace(&mut label, part));
        if at > from && stands_out(part) && !part.starts_with('-') {
            let in_quotes = text.get(at - 1..).filter(|it| it.starts_with(['"', '\'', '`']));
            let bare = if is_heading { part } else { word(&text[at..]) };
            let value = in_quotes.and_then(quoted).unwrap_or(bare);
            let is_other = senses(words(label).last().unwrap_or("")) & (ABOUT | PUBLIC) != 0
                && !label.contains('.')
                || label == ":" && offset_in(text, label) > from + 2
                || value.contains(['.', '\\']) && value.len() < 64;
            found.extend(judge(text, class, (!is_other).then_some((Form::Near, value))));
        }
    }
    None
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
