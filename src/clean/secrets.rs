//! The two scans that lead to every secret and blob: for long runs of token characters, and for a
//! few words. The rules look only at what these scans find, and only a bounded way around it.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, MatchKind};

use super::{Finding, blobs, commands, named, netrc, private_keys, tokens};

/// Every token has at least this many base64 characters in a row.
const MIN_RUN_BYTES: usize = 16;
/// No secret with its context is shorter than `-u a:b`.
const MIN_TEXT_BYTES: usize = 6;

/// Looks at the place where its word was found.
type Rule = fn(&str, Range<usize>) -> Option<Finding>;

const RULES: [(&str, Rule); 19] = [
    ("://", commands::url),
    (" -u", commands::user_flag),
    (" -U", commands::user_flag),
    (" --user", commands::user_flag),
    (" -p", commands::password_flag),
    (" -P ", commands::password_flag),
    (" -w ", commands::password_flag),
    (" -a ", commands::password_flag),
    (" -storepass ", commands::password_flag),
    ("sudo -S", commands::piped),
    ("chpasswd", commands::piped),
    ("htpasswd -", commands::htpasswd),
    ("IDENTIFIED BY ", commands::identified_by),
    ("ароль", named::translated),
    ("ontraseña", named::translated),
    ("密码", named::translated),
    ("パスワード", named::translated),
    ("PRIVATE KEY", private_keys::pem),
    ("Private-Lines:", private_keys::putty),
];

/// The words of [`RULES`], then those of names. Spelling out the cases, and having under 64
/// words, lets the search use vector instructions; this kind of automaton is the quickest to build.
static WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let cases =
        |word: &str| [word.to_owned(), word[..1].to_uppercase() + &word[1..], word.to_uppercase()];
    let rules = RULES.iter().map(|(word, _)| (*word).to_owned());
    AhoCorasick::builder()
        .kind(Some(AhoCorasickKind::NoncontiguousNFA))
        .match_kind(MatchKind::LeftmostFirst)
        .build(rules.chain(named::WORDS.into_iter().flat_map(cases)))
        .expect("a few short words")
});

static IS_BASE64: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0;
    while byte < 128 {
        table[byte as usize] = blobs::is_base64(&byte);
        byte += 1;
    }
    table
};

/// Secrets and blobs, perhaps overlapping.
pub fn find(text: &str) -> Vec<Finding> {
    let mut findings = Vec::new();
    if text.len() >= MIN_TEXT_BYTES {
        by_words(text, &mut findings);
        by_shape(text, &mut findings);
    }
    findings
}

fn by_shape(text: &str, findings: &mut Vec<Finding>) {
    let (mut at, mut no_blob_before) = (0, 0);
    while let Some(run) = next_run(text.as_bytes(), at) {
        at = run.end;
        let count = findings.len();
        let blob =
            if run.start < no_blob_before { Err(0) } else { blobs::encoded(text, run.clone()) };
        match blob {
            // A long token is as much of a blob as a file is, but only a file holds no secret.
            Ok(blob) => findings.extend(tokens::opening(text, run).into_iter().chain([blob])),
            Err(end) => {
                no_blob_before = no_blob_before.max(end);
                tokens::within(text, run, findings);
            }
        }
        at = findings[count..].iter().fold(at, |at, finding| at.max(finding.range.end));
    }
}

/// The next long run of base64 characters. Testing each window from its end skips most bytes.
fn next_run(bytes: &[u8], mut start: usize) -> Option<Range<usize>> {
    let is_other = |byte: &u8| !IS_BASE64[usize::from(*byte)];
    while let Some(other) = bytes.get(start..start + MIN_RUN_BYTES)?.iter().rposition(is_other) {
        start += other + 1;
    }
    let rest = &bytes[start + MIN_RUN_BYTES..];
    Some(start..start + MIN_RUN_BYTES + rest.iter().position(is_other).unwrap_or(rest.len()))
}

fn by_words(text: &str, findings: &mut Vec<Finding>) {
    let mut at = 0;
    while let Some(word) = WORDS.find(aho_corasick::Input::new(text).range(at..)) {
        let finding = match RULES.get(word.pattern().as_usize()) {
            Some((_, rule)) => {
                at = word.end();
                rule(text, word.range())
            }
            None => {
                let name = named::name_around(text, word.range());
                at = name.end;
                netrc::password(text, name.clone()).or_else(|| named::value_after(text, name))
            }
        };
        at = finding.as_ref().map_or(at, |finding| at.max(finding.range.end));
        findings.extend(finding);
    }
}
