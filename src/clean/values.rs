//! How much a value looks like a secret.

use super::extent::{trim, until};
use super::rules::*;
use super::words::{is_wordy, senses, words};

/// Room for a recovery phrase of 24 words.
const MAX_PHRASE_BYTES: usize = 220;
/// How adjectives, adverbs and participles end.
const ENDINGS: &str = "ed ing ly able ible ive ous ful less al ic ent ant ary ory ion ity where";

/// How much a value looks like a secret, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    /// A placeholder, a reference, a path, a type or code.
    Nothing,
    /// Everyday words, as in a label, a message or an identifier: `test`, `hashedPassword`.
    Common,
    /// `swordFish`, `1234`.
    Word,
    /// `hunter2`, or a phrase of unrelated words.
    Chosen,
    /// A UUID or a commit's hash.
    Id,
    /// `Winter2024!`, or a few random characters.
    Odd,
    /// Sixteen or more random characters.
    Random,
    /// More than any value has.
    Never,
}

pub fn look(value: &str) -> Look {
    if value.len() < 2 || is_code(value) || is_placeholder(value) || is_location(value) {
        return Look::Nothing;
    }
    let all = words(value).fold(0, |all, word| all | senses(word));
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let letters = value.bytes().filter(u8::is_ascii_alphabetic).count();
    let is_mixed = digits > 0 && letters > 0;
    let stem = if digits == 0 { value.trim_end_matches(['?', '!']) } else { value };
    let has_sign = stem.bytes().any(|byte| b"!@#$%^&*?~".contains(&byte));
    let is_foreign = !value.is_ascii() && digits == 0 && !value.as_bytes()[0].is_ascii_lowercase();
    if value.contains(' ') {
        if is_message(value, all) { Look::Common } else { Look::Chosen }
    } else if is_foreign || value.len() < 4 {
        Look::Common
    } else if is_id(value) {
        Look::Id
    } else if value.len() >= 16 && !is_wordy(value) {
        Look::Random
    } else if has_sign && value.len() >= 7 {
        if digits > 0 && letters > 2 { Look::Odd } else { Look::Chosen }
    } else if value.len() >= 8
        && words(value).count() > 3 + usize::from(is_mixed)
        && !is_wordy(value)
    {
        if is_mixed { Look::Odd } else { Look::Chosen }
    } else if let Some((_, last)) = value.rsplit_once(':') {
        // `user:hunter2`, but not `jobs:pending`.
        if look(last) == Look::Chosen { Look::Chosen } else { Look::Common }
    } else if value.contains('/')
        || value.matches('.').count() > usize::from(digits > 1)
        || all & TYPE != 0
    {
        Look::Common
    } else if is_mixed && value.len() >= 6 {
        // `shop-2027` and `user2` are more often names.
        let is_name =
            digits < 2 && all != 0 || value.contains('-') && !value.contains(char::is_uppercase);
        if is_name { Look::Word } else { Look::Chosen }
    } else if value.matches('-').count() > 2 && !is_message(value, all) {
        Look::Chosen
    } else if all != 0 || is_everyday(value) {
        Look::Common
    } else {
        Look::Word
    }
}

fn is_everyday(word: &str) -> bool {
    senses(word) != 0 || word.len() > 5 && ENDINGS.split(' ').any(|end| word.ends_with(end))
}

/// Whether several words are a label or a sentence. Those of a passphrase have nothing in common.
fn is_message(value: &str, all: Senses) -> bool {
    let count = words(value).count();
    let is_common = words(value).filter(|word| is_everyday(word)).count() * 2 > count;
    let is_sentence = value.starts_with(char::is_uppercase)
        && !value.contains(|c: char| c.is_numeric() || c == '-')
        && value.split(' ').any(|word| word.starts_with(char::is_lowercase));
    // A recovery phrase is long, and drawn from a list that has some of any kind.
    let is_telling = count < 12 && all & (CUE & !LOGIN | GRAMMAR) != 0;
    is_sentence || is_telling || is_common || value.len() > MAX_PHRASE_BYTES || !value.is_ascii()
}

/// Whether it refers to a secret that is kept elsewhere, or shows where one would go.
pub fn is_placeholder(value: &str) -> bool {
    let is_name = |name: &str| {
        name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b" _-.:/%$[]".contains(&byte))
            && (name.len() < 4 || is_wordy(name) || !name.contains(char::is_lowercase))
    };
    let reads = || value.len() < 16 || is_wordy(value);
    let is_variable = match value.as_bytes() {
        [b'$' | b'%' | b'#', b'{' | b'(', ..] | [b'{' | b'<', b'{' | b'%' | b'<', ..] => reads(),
        [b'<', .., b'>'] | [b'{', .., b'}'] | [b'[', .., b']'] => reads(),
        // What follows a quote that closed a string, as in `"password=" + password`.
        [b'+' | b',' | b')' | b';' | b'.' | b']' | b' ', ..] => {
            value.contains(' ') || is_wordy(value)
        }
        [b'$' | b'%' | b'@' | b':' | b'!' | b'*' | b'&' | b'?', ..] => is_name(&value[1..]),
        _ => false,
    };
    let is_template = value.split_once('{').and_then(|(_, rest)| rest.split_once('}'));
    let is_hint = |word: &str| {
        value.len() < 64 && senses(word) & HINT != 0
            || word.len() * 3 >= value.len() && is_crossed_out(word)
    };
    is_variable
        || is_template.is_some_and(|(name, _)| name.len() > 2 && is_wordy(name) && is_name(name))
        || ["***", ":**", "...", "…", "•••", "ENC["].iter().any(|mask| value.contains(mask))
        || words(value).any(is_hint)
        || senses(value) & (STAND_IN | TYPE) != 0
        || !value.contains(char::is_alphanumeric)
}

pub fn is_crossed_out(word: &str) -> bool {
    word.len() > 2 && word.bytes().all(|byte| matches!(byte, b'x' | b'X'))
}

/// Whether it names a file, a page or a mailbox.
fn is_location(value: &str) -> bool {
    let is_path = ["/", "./", "../", "~/"].iter().any(|start| value.starts_with(start));
    let (stem, ending) = value.rsplit_once('.').unwrap_or_default();
    let is_host = stem.contains('@') && is_wordy(value) && !ending.contains(['!', '#', '$']);
    value.contains("://")
        || value.get(1..3) == Some(":\\")
        || (is_path && (is_wordy(value) || !stem.is_empty()))
        || (senses(ending) & FILE != 0 || is_host)
        || value.starts_with("arn:")
}

/// Whether it is a call, an index, a field, a type, a constant, a version or a date.
fn is_code(value: &str) -> bool {
    let value = trim(value, b"&*!([{$^~>=");
    let in_path = |byte: &u8| byte.is_ascii_alphanumeric() || b"_.".contains(byte);
    let (path, rest) = value.split_at(value.bytes().take_while(in_path).count());
    let all = words(path).fold(0, |all, word| all | senses(word));
    let tail = trim(value, b"0123456789");
    let is_dotted = tail.starts_with(['.', '-', ':', ','])
        && trim(tail, b"0123456789.-:,TZ+").len() + 3 < tail.len();
    let is_figure = tail.len() < value.len()
        && value.len() < 32
        && (is_dotted || matches!(tail, "u32" | "i32" | "ms"));
    let is_constant = path.contains('_') && !path.contains(char::is_lowercase) && all & CUE != 0;
    let opens = ["(", "[", "<", "{", "::", "?.", "!(", "![", "!.", "->", "=", ",", ";", "|"];
    let is_number = value.starts_with("0x") && matches!(value.len(), 0..=10 | 42);
    if is_figure || is_number || value.len() < 4 && tail.is_empty() {
        true
    } else if matches!(rest, "" | "!") {
        (is_constant || path.contains('.') && all & HOLDER != 0) && is_wordy(path)
    } else {
        let is_plain = value.len() < 12 || rest.ends_with(">>") || path.len() > 3 && is_wordy(path);
        opens.iter().any(|sign| rest.starts_with(sign))
            && !trim(rest, b"=").is_empty()
            && (is_plain && !value.contains(['@', '#', '$', '%', '^']) || is_wordy(value))
    }
}

fn is_id(value: &str) -> bool {
    let hex = value.bytes().filter(u8::is_ascii_hexdigit).count();
    let prefix = until(value, b"_-:").trim_end_matches(char::is_numeric);
    matches!((value.len(), hex, value.matches('-').count()), (40, 40, _) | (36, 32, 4))
        || (senses(prefix) & (ABOUT | PUBLIC) != 0 && value.len() > 16 && !is_wordy(value))
}
