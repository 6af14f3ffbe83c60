//! Turns in, whole sentences in which the agent drew a conclusion out. They are quoted, not judged.

use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use crate::handoff::draft;
use crate::handoff::text::{item_text, prose_lines, squeezed};
use crate::handoff::verdict::Verdict;
use crate::turn::{Role, Turn, TurnNo, numbered};

/// A shorter sentence only announces a finding, and a longer one is no lead.
const BYTES: std::ops::Range<usize> = 45..400;

static CUES: LazyLock<AhoCorasick> =
    LazyLock::new(|| cues(|line| line.starts_with(char::is_alphabetic).then_some(line)));
static HEDGES: LazyLock<AhoCorasick> = LazyLock::new(|| cues(|line| line.strip_prefix('!')));

fn cues(pick: fn(&str) -> Option<&str>) -> AhoCorasick {
    let cues = include_str!("cues.txt").lines().filter_map(pick);
    AhoCorasick::builder().ascii_case_insensitive(true).build(cues).expect("a short list")
}

/// The leads after turn `since`, oldest first.
pub fn after(turns: &[Turn], since: TurnNo) -> Vec<(TurnNo, String)> {
    let replies = numbered(turns).skip(since as usize).filter(|(_, turn)| {
        turn.role == Role::Assistant && CUES.is_match(&turn.text) && draft::within(turn).is_none()
    });
    let leads = replies.flat_map(|(number, turn)| {
        let lines = prose_lines(&turn.text).filter(|line| !line.starts_with('#'));
        let lines = lines.filter(|line| Verdict::parse(line).is_none());
        lines.flat_map(|line| sentences(item_text(line))).map(move |it| (number, it))
    });
    let leads = leads.filter(|(_, sentence)| {
        let is_whole = sentence.trim_end_matches('*').ends_with(['.', '!', '。']);
        is_whole
            && BYTES.contains(&sentence.len())
            && CUES.is_match(sentence)
            && !HEDGES.is_match(sentence)
    });
    leads.map(|(number, sentence)| (number, squeezed(sentence))).collect()
}

/// Cuts a line after each full stop that is outside code.
fn sentences(line: &str) -> impl Iterator<Item = &str> {
    let (mut in_code, mut start) = (false, 0);
    let ends = line.char_indices().filter_map(move |(at, mark)| {
        in_code ^= mark == '`';
        let (before, after) = line.split_at(at + mark.len_utf8());
        let is_short_form = || ["e.g.", "i.e.", " vs.", ".."].iter().any(|it| before.ends_with(it));
        let stops = matches!(mark, '.' | '!' | '?') && after.starts_with(' ') && !is_short_form();
        (after.is_empty() || !in_code && (stops || mark == '。')).then_some(before.len())
    });
    ends.map(move |end| line[std::mem::replace(&mut start, end)..end].trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_outside_code_and_short_forms() {
        let line = "Run `a. b` on v1.2, e.g. now. Done! 次は。Ok";
        let expected = ["Run `a. b` on v1.2, e.g. now.", "Done!", "次は。", "Ok"];
        assert_eq!(sentences(line).collect::<Vec<_>>(), expected);
    }
}
