//! Variables such as `API_KEY`, whose upper-case name says so plainly that they hold a secret that
//! any literal counts, however weak.

use super::values::{self, is_among, words};

/// First or next-to-last words of the names of switches, limits and a tokenizer's marks.
const HARMLESS: &str = "allow disable enable has is no require skip use max min bos cls eos mask \
    pad sep unk foreign hash hot partition primary range sort storage";
/// What switches a thing on or off, or shows where a value would go.
const NO_VALUES: &str = "true false yes no on off none null nil undefined unset value required \
    optional missing set";

/// Where programs keep their settings.
const HOLDERS: &str = "args cfg conf config env import opts options os params process secrets self \
    settings this var vars";

/// Whether this is such a name, given that it is a secret's.
pub fn is_name(name: &str) -> bool {
    let (before, last) = words(name).fold(("", ""), |(_, last), word| (last, word));
    !name.contains(char::is_lowercase)
        && !is_among(last, "auth authorization bearer")
        && name != "PWD"
        && !words(name).take(1).chain([before]).any(|word| is_among(word, HARMLESS))
}

/// Whether the value is written out, being no reference, placeholder or code. `in_code` says that
/// it stands where it may also be a type, a label or another variable.
pub fn is_literal(name: &str, value: &str, in_code: bool) -> bool {
    let is_about_secrets = values::names_secrets(value) || values::names_password(value);
    let is_reference = (in_code || values::is_constant(value))
        && (value.eq_ignore_ascii_case(name) || (is_about_secrets && words(value).count() > 1));
    let is_field_or_file = value.contains('.')
        && (in_code
            || words(value).next().is_some_and(|word| is_among(word, HOLDERS))
            || words(value).last().is_some_and(|word| is_among(word, "json key pem txt")));
    let is_expression =
        (is_field_or_file || value.contains(['(', '[', '<', '{'])) && values::is_code(value);
    let is_count = name == "PASS" && value.len() < 4 && value.parse::<u16>().is_ok();
    value.len() >= if in_code { 4 } else { 2 }
        && !value.starts_with([' ', '$', '<', '{', '.', ',', ';', ')', ']'])
        && !(in_code && (value.contains(' ') || values::is_type(value)))
        && !(is_reference || is_expression || is_count || is_among(value, NO_VALUES))
        && !words(value).any(|word| is_among(word, "here"))
        && !values::is_placeholder(value)
        && !values::is_location(value)
}
