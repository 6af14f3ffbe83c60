//! Secrets that give themselves away by their place in a URL, a command or a file.

use std::ops::Range;
use std::sync::OnceLock;

use regex::bytes::Regex;

use super::extent::{argument, behind, line, until, word};
use super::rules::{CUE, GRAMMAR, PLACES, SHORTHANDS};
use super::values::{Look, is_placeholder, look};
use super::words::{is_wordy, senses};
use super::{Finding, Found, GENERIC};
use crate::slice::offset_in;

/// How far a pattern looks on each side of its cue, and how far a manifest's data may be.
const COMMAND_BYTES: usize = 400;
const MANIFEST_BYTES: usize = 4096;

/// Where a secret stands, given its cue.
pub enum Rule {
    /// A password, in the last group of a pattern that matches on the cue's line. An empty group
    /// is where an argument begins. The pattern is compiled when its cue is first met.
    Password(&'static str),
    /// The same for any other kind.
    Other(&'static str, &'static str),
    /// It adds what it finds, and may give up with `?`.
    Code(fn(&str, Range<usize>, &mut Found) -> Option<()>),
}

/// Applies this row of [`PLACES`].
pub fn find(row: usize, text: &str, cue: Range<usize>, found: &mut Found) -> Option<()> {
    static COMPILED: [OnceLock<Regex>; PLACES.len()] = [const { OnceLock::new() }; PLACES.len()];
    let (kind, pattern) = match PLACES[row].1 {
        Rule::Code(rule) => return rule(text, cue, found),
        Rule::Password(pattern) => ("password", pattern),
        Rule::Other(kind, pattern) => (kind, pattern),
    };
    let before = behind(text, cue.start, COMMAND_BYTES).rsplit('\n').next()?;
    let start = cue.start - before.len();
    let near = &text[start..text.floor_char_boundary(cue.end + COMMAND_BYTES)];
    // Most cues are only a word in a sentence, or a name as in `find -name mysql -print`.
    let may_match = !pattern.starts_with("CUE…") || line(&text[cue.start..]).contains(" -");
    (may_match && !before.ends_with("name ")).then_some(())?;
    let pattern = COMPILED[row].get_or_init(|| compile(PLACES[row].0, pattern));
    let mut matches = pattern.captures_iter(near.as_bytes());
    let group = matches.find(|it| it.get_match().end() > before.len())?.iter().flatten().last()?;
    let rest = text.get(start + group.start()..)?;
    add(text, if group.is_empty() { argument(rest) } else { rest.get(..group.len())? }, kind, found)
}

fn compile(cues: &[&str], pattern: &str) -> Regex {
    let cues: Vec<_> = cues.iter().map(|cue| regex::escape(cue)).collect();
    let pattern = SHORTHANDS.iter().fold(pattern.to_owned(), |it, (from, to)| it.replace(from, to));
    let pattern = pattern.replace("CUE", &format!("(?:{})", cues.join("|")));
    Regex::new(&format!("(?-u){pattern}")).expect("the tests use every pattern")
}

/// `scheme://user:password@host`, or a token in the user's place.
pub fn url(text: &str, cue: Range<usize>, found: &mut Found) -> Option<()> {
    let rest = line(&text[cue.end..]);
    memchr::memchr(b'@', rest.as_bytes())?;
    let url = until(rest, b" \t\"'`\\<");
    let (user, rest) = url.split_at(url.find([':', '@', '/'])?);
    if ["@", ":@", ":x-oauth-basic@"].iter().any(|end| rest.starts_with(end)) {
        return (look(user) >= Look::Id).then(|| add(text, user, GENERIC, found))?;
    }
    // A password may hold `@` and, against the standard, `/`; after a port, `/` starts the path.
    let rest = rest.strip_prefix(':')?;
    let has_port = until(rest, b"/?,").bytes().all(|byte| byte.is_ascii_digit());
    let first = rest.find('@').filter(|_| !has_port && !user.starts_with('['))?;
    add(text, &rest[..first + until(&rest[first..], b"/?,").rfind('@')?], "password", found)
}

/// The random values in a list of cookies.
pub fn cookies(text: &str, cue: Range<usize>, found: &mut Found) -> Option<()> {
    let list = line(&text[cue.end..]).trim_start_matches([' ', '"', '\'', '\\', ']']);
    (list.starts_with([':', '=', '(']) || word(list).contains('=')).then_some(())?;
    let values = list.split([';', ' ', '=', '"', '\'', '\\', ',']);
    let random = values.filter(|value| value.len() >= 16 && look(value) >= Look::Id);
    found.extend(random.map(|value| Finding::secret_in(text, value, "cookie")));
    None
}

/// Every value under the `data` of a Kubernetes Secret, which may come before its kind.
pub fn kubernetes(text: &str, cue: Range<usize>, found: &mut Found) -> Option<()> {
    (!text[cue.end..].starts_with(char::is_alphabetic)).then_some(())?;
    let is_own = |line: &&str| !["---", "kind", "apiVersion"].iter().any(|it| line.contains(it));
    let earlier = behind(text, cue.start, MANIFEST_BYTES).rsplit('\n').take_while(is_own);
    let later = text[cue.end..text.floor_char_boundary(cue.end + MANIFEST_BYTES)].split('\n');
    let later = later.take_while(is_own).last()?;
    let manifest = &text[offset_in(text, earlier.last()?)..offset_in(text, later) + later.len()];
    let mut data_indent = None;
    for (name, value) in
        manifest.lines().filter_map(|line| line.split_once(": ").or(line.split_once(':')))
    {
        let (indent, value) = (name.chars().position(char::is_alphabetic), argument(value));
        if data_indent.is_none() || indent <= data_indent {
            let name = name.trim_matches(|c: char| !c.is_alphabetic());
            data_indent = indent.filter(|_| matches!(name, "data" | "stringData"));
        } else if look(value) > Look::Common {
            add(text, value, GENERIC, found);
        }
    }
    None
}

/// Adds `value`, a slice of `text`, unless it only shows where one would go.
fn add(text: &str, value: &str, kind: &'static str, found: &mut Found) -> Option<()> {
    let is_word = senses(value) & (CUE | GRAMMAR) != 0 && value != "secret" && value != "pw";
    let is_other = is_word || value.starts_with(['-', '[', '/']) && is_wordy(value);
    (!is_other && !is_placeholder(value)).then(|| found.push(Finding::secret_in(text, value, kind)))
}
