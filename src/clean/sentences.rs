//! Tells a sentence that gives a password from one that says something about it.

use super::values::is_among;

/// How many words may come between "for" and the verb.
const OWNER_WORDS: usize = 5;
const MAX_SENTENCE_BYTES: usize = 80;

/// How adjectives, adverbs and participles end.
const ENDINGS: &str = "ed ing ly able ible ive ous ful less al ic ent ant ary ory where thing";
/// What else a password is said to be, in six letters or more.
const STATES: &str = "already always another before broken chosen complex correct enough expiry \
    forgotten hardcoded hidden however incomplete incorrect insecure itself longer neither obsolete \
    plaintext cleartext private random secure shorter simple stolen strong stronger unclear unique \
    unsafe weaker within without written because either therefore unknown unset better";

/// What follows the verb in "is X" or "for the admin account was X".
pub fn after_verb(text: &str) -> Option<&str> {
    let has_owner = ["for ", "of ", "on "].iter().any(|word| text.starts_with(word));
    let near = &text[..text.floor_char_boundary(MAX_SENTENCE_BYTES)];
    let mut end = 0;
    for word in near.split_inclusive(' ').take(if has_owner { OWNER_WORDS + 2 } else { 1 }) {
        end += word.len();
        if matches!(word, "is " | "is: " | "was ") {
            return Some(text[end..].strip_prefix("now ").unwrap_or(&text[end..]));
        }
        if word.contains('\n') || word.ends_with(". ") {
            break;
        }
    }
    None
}

/// Whether `rest` opens with the end of a sentence or a clause.
pub fn is_end(rest: &str) -> bool {
    rest.strip_prefix(['.', ',', ';']).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric))
}

/// Whether a word could be the password itself, being no word for the state that one is in.
pub fn is_noun(word: &str) -> bool {
    word.chars().all(char::is_alphabetic)
        && !is_among(word, STATES)
        && !ENDINGS.split(' ').any(|ending| word.to_ascii_lowercase().ends_with(ending))
}
