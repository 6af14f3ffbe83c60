//! How much a value looks like a secret.

use super::extent::{line, trim, until};
use super::words::*;

/// Room for a recovery phrase of 24 words.
const MAX_PHRASE_BYTES: usize = 220;
/// How adjectives, adverbs and participles end.
const ENDINGS: &str = "ed ing ly able ible ive ous ful less al ic ent ant ary ory ion ity where";
const HEX: &[u8] = b"#0123456789abcdefABCDEF";

/// How much a value looks like a secret, from least to most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Look {
    /// A placeholder, a reference, a path, a type or code.
    Nothing,
    /// Everyday words, as in a label, a message or an identifier: `test`, `hashedPassword`.
    Common,
    /// `swordFish`, `1234`.
    Word,
    /// A phrase of unrelated words.
    Chosen,
    /// A word with digits in it: `hunter2`.
    Mixed,
    /// A UUID or a commit's hash.
    Id,
    /// A word and a number, as people make up passwords: `Winter2024`, `sunshine123`.
    Coined,
    /// `Winter2024!`, or a few random characters.
    Odd,
    /// Sixteen or more random characters.
    Random,
}

pub fn look(value: &str) -> Look {
    if value.len() < 2 || is_code(value) || is_placeholder(value) || is_location(value) {
        return Look::Nothing;
    }
    let (count, all) = words(value).fold((0, 0), |(n, all), word| (n + 1, all | senses(word)));
    let digits = value.bytes().filter(u8::is_ascii_digit).count();
    let letters = value.bytes().filter(u8::is_ascii_alphabetic).count();
    let is_mixed = digits > 0 && letters > 0;
    let stem = if digits == 0 { value.trim_end_matches(['?', '!']) } else { value };
    let has_sign = stem.bytes().any(|byte| b"!@#$%^&*?~".contains(&byte));
    let is_foreign = !value.is_ascii() && digits == 0 && !value.as_bytes()[0].is_ascii_lowercase();
    let is_solid = digits + letters == value.len();
    let is_jumbled = count > 4 && is_mixed || count > 3 && is_solid && value.len() >= 12;
    // `shop-2027` and `user2` are more often names.
    let is_name = digits < 2 && all != 0 || value.contains('-') && value == value.to_lowercase();
    let last = value.rsplit_once(':').map(|(_, last)| last);
    match value.len() {
        _ if value.contains(' ') && is_message(value, count, all) => Look::Common,
        _ if value.contains(' ') => Look::Chosen,
        len if len < 4 || is_foreign => Look::Common,
        _ if is_id(value) => Look::Id,
        16.. if !is_wordy(value) => Look::Random,
        7.. if has_sign && digits > 0 && letters > 2 => Look::Odd,
        7.. if has_sign => Look::Chosen,
        8.. if is_jumbled && !is_wordy(value) => Look::Odd,
        8.. if count > 3 && digits == 0 && !is_wordy(value) => Look::Chosen,
        // `user:hunter2`, but not `jobs:pending`.
        _ if let Some(look @ (Look::Mixed | Look::Coined | Look::Odd)) = last.map(look) => look,
        _ if value.contains([':', '/']) || all & TYPE != 0 => Look::Common,
        _ if value.matches('.').count() > usize::from(digits > 1) => Look::Common,
        8.. if is_solid && count < 5 && is_coined(value) => Look::Coined,
        6.. if is_mixed && is_name => Look::Word,
        6.. if is_mixed => Look::Mixed,
        _ if value.matches('-').count() > 2 && !is_message(value, count, all) => Look::Chosen,
        _ if all != 0 || is_everyday(value) => Look::Common,
        _ => Look::Word,
    }
}

/// The rest of the line or clause, if it is several plain words and no command.
pub fn phrase(text: &str) -> Option<&str> {
    let phrase = until(line(text), b"#,\";").trim_end_matches([' ', '.']);
    let phrase = phrase.split(". ").next()?;
    let (first, later) = phrase.split_once(' ')?;
    let is_plain = phrase.chars().all(|c| c.is_alphanumeric() || " !-".contains(c));
    let is_command = phrase.contains(" -") || senses(words(later).next()?) & PROGRAM != 0;
    (is_plain && !is_command && !first.is_empty() && look(first) < Look::Id).then_some(phrase)
}

/// Whether it is a short hash or a record's id, as a message names one: `dlv_5e0c71b8`, `9fceb02d`.
pub fn is_handle(value: &str) -> bool {
    let body = value.rsplit(['_', '-']).next().filter(|_| is_prefixed(value)).unwrap_or(value);
    body.len() <= 16 && (trim(body, HEX).is_empty() || body != value && !is_wordy(body))
}

/// Whether a word in lower case is set off in it, as in a path, a flag or a typed id.
pub fn is_prefixed(value: &str) -> bool {
    let is_word = |it: &str| it.len() != 1 && it.bytes().all(|byte| byte.is_ascii_lowercase());
    value.rsplit(['_', '-', '/', '$']).skip(1).any(is_word)
}

/// Whether a word ends in a number that is no count or width, as in `worker01` and `Vector128`.
fn is_coined(value: &str) -> bool {
    let (stem, number) = value.split_at(value.trim_end_matches(char::is_numeric).len());
    let least = if stem.starts_with(char::is_lowercase) { 3 } else { 2 };
    let is_width = number.parse().is_ok_and(|bits: u32| bits > 8 && bits.is_power_of_two());
    stem.len() > 4 && number.len() >= least && !is_width && stem.contains(char::is_lowercase)
}

fn is_everyday(word: &str) -> bool {
    senses(word) != 0 || word.len() > 5 && ENDINGS.split(' ').any(|end| word.ends_with(end))
}

/// Whether several words are a label or a sentence. Those of a passphrase have nothing in common.
fn is_message(value: &str, count: usize, all: Senses) -> bool {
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
        [first, ..] if b"+,);.] ".contains(first) => value.contains(' ') || is_wordy(value),
        [b'$' | b'%' | b'@' | b':' | b'!' | b'*' | b'&' | b'?', ..] => is_name(&value[1..]),
        _ => false,
    };
    let is_template = value.split_once('{').and_then(|(_, rest)| rest.split_once('}'));
    let is_blank = |word: &str| word.len() * 3 >= value.len() && is_crossed_out(word);
    is_variable
        || is_template.is_some_and(|(name, _)| name.len() > 2 && is_wordy(name) && is_name(name))
        || ["***", ":**", "...", "…", "•••", "ENC["].iter().any(|mask| value.contains(mask))
        || words(value).any(|word| is_blank(word) || value.len() < 64 && senses(word) & HINT != 0)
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
        || (is_path && (is_wordy(value) || !stem.is_empty() || is_prefixed(&value[1..])))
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
    let has_unit = matches!(tail, "u32" | "i32" | "ms");
    let is_figure = tail.len() < value.len() && value.len() < 32 && (is_dotted || has_unit);
    let is_constant = path.contains('_') && !path.contains(char::is_lowercase) && all & CUE != 0;
    let opens = ["(", "[", "<", "{", "::", "?.", "!(", "![", "!.", "->", "=", ",", ";", "|"];
    let is_color = value.len() < 10 && path.is_empty() && trim(value, HEX).is_empty();
    let is_number = is_color || value.starts_with("0x") && matches!(value.len(), 0..=10 | 42);
    let is_plain = || value.len() < 12 || rest.ends_with(">>") || path.len() > 3 && is_wordy(path);
    let reads = || is_plain() && !value.contains(['@', '#', '$', '%', '^']) || is_wordy(value);
    match rest {
        _ if is_figure || is_number || value.len() < 4 && tail.is_empty() => true,
        "" | "!" => (is_constant || path.contains('.') && all & HOLDER != 0) && is_wordy(path),
        _ => opens.iter().any(|it| rest.starts_with(it)) && !trim(rest, b"=").is_empty() && reads(),
    }
}

fn is_id(value: &str) -> bool {
    let hex = value.bytes().filter(u8::is_ascii_hexdigit).count();
    let prefix = until(value, b"_-:").trim_end_matches(char::is_numeric);
    matches!((value.len(), hex, value.matches('-').count()), (40, 40, _) | (36, 32, 4))
        || (senses(prefix) & (ABOUT | PUBLIC) != 0 && value.len() > 16 && !is_wordy(value))
}
