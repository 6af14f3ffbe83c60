//! A goal or a rule: the user's own words, with the turn that holds them.

use std::fmt;

use super::text::{core, item_text, leading_turn, squeezed};
use super::verdict::citation;
use crate::turn::TurnNo;

const NOTE: &str = "Writer's note:";
/// How far a quote is widened at each end.
const CLAUSE_BYTES: isize = 160;

/// What the user said.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Words {
    pub quote: String,
    pub turn: Option<TurnNo>,
    /// What a writer says of them, such as whether the request is finished. It may be empty.
    pub note: String,
}

impl Words {
    /// Reads `"words" [turn N] (note)`, where all but the words may be missing, or words cited as a
    /// verdict's evidence is.
    pub fn parse(text: &str) -> Self {
        let opening = text.find(['"', '“']).filter(|&at| at == 0 || text[..at].ends_with(": "));
        if let (None, Some(cited)) = (opening.filter(|&at| at == 0), citation(text)) {
            return Self::new(cited.quote, cited.turn, &[cited.before, cited.after].join(" "));
        }
        let (said, turn, after) = numbered(text).unwrap_or((text, None, ""));
        let Some(start) = opening.filter(|&at| at < said.len()) else {
            return Self::new(said, turn, after);
        };
        let (label, inner) = (&said[..start], said[start..].trim_end());
        let inner = inner.strip_prefix(['"', '“']).unwrap_or(inner);
        let noted = ["\" (", "” ("].iter().filter_map(|closing| inner.find(closing)).min();
        let noted = noted.filter(|_| inner.ends_with(')'));
        match noted.or(inner.rfind(['"', '”'])) {
            Some(end) => {
                let rest = inner[end..].trim_start_matches(['"', '”']);
                Self::new(&inner[..end], turn, &[label, rest, after].join(" "))
            }
            None => Self::new(said, turn, after),
        }
    }

    fn new(quote: &str, turn: Option<TurnNo>, note: &str) -> Self {
        let note = note.trim().trim_start_matches(NOTE).trim_matches([' ', '-', '—', ':', '.']);
        let bare = note.strip_prefix('(').and_then(|note| note.strip_suffix(')'));
        Self { quote: quote.trim().to_owned(), turn, note: squeezed(bare.unwrap_or(note)) }
    }

    /// Widens the quote to whole clauses of the message, so that "push to main" cannot be cut out of
    /// "never push to main". `starts` are its places there.
    pub fn widen(&mut self, message: &str, starts: impl Iterator<Item = usize>) {
        let len = core(&self.quote).len();
        let clauses = starts.map(|at| {
            message[break_near(message, at, -1)..break_near(message, at + len, 1)].trim()
        });
        if let Some(clause) = clauses.min_by_key(|clause| clause.len()) {
            self.quote = item_text(clause).to_owned();
        }
    }
}

impl fmt::Display for Words {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\"{}\"", squeezed(&self.quote))?;
        self.turn.map_or(Ok(()), |turn| write!(f, " [turn {turn}]"))?;
        if self.note.is_empty() { Ok(()) } else { write!(f, " {NOTE} {}.", self.note) }
    }
}

/// The text before and after the first `[turn N]`, and its number.
pub fn numbered(text: &str) -> Option<(&str, Option<TurnNo>, &str)> {
    text.match_indices("[turn ").find_map(|(at, opening)| {
        let (turn, after) = leading_turn(&text[at + opening.len()..]);
        Some((text[..at].trim_end(), Some(turn), after.strip_prefix(']')?))
    })
}

/// Whether a clause ends just before `at`.
fn is_break(text: &str, at: usize) -> bool {
    let (before, after) = text.split_at(at);
    let is_spaced = after.starts_with(char::is_whitespace);
    before.is_empty()
        || after.is_empty()
        || before.ends_with(['\n', '。', '、', '！', '？', '，', '；'])
        || is_spaced && before.ends_with(['.', ',', ';', ':', '!', '?'])
}

/// The nearest end of a clause to `at`, looking in the direction of `sign`; or else `at`.
fn break_near(text: &str, at: usize, sign: isize) -> usize {
    let mut near = (0..=CLAUSE_BYTES).filter_map(|bytes| at.checked_add_signed(sign * bytes));
    near.find(|&at| text.is_char_boundary(at) && is_break(text, at)).unwrap_or(at)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_read_as_writers_write_them() {
        for (line, turn, note) in [
            (r#""say "no" to it" [turn 3]"#, Some(3), ""),
            (r#"“say "no" to it” (finished)"#, None, "finished"),
            (r#""say "no" to it" [turn 3] Writer's note: finished."#, Some(3), "finished"),
            (r#"Finished: "say "no" to it" [turn 3]"#, Some(3), "Finished"),
            (r#"Refuse. [turn 3: "say "no" to it"]"#, Some(3), "Refuse"),
            (r#"say "no" to it [turn 3]"#, Some(3), ""),
        ] {
            let expected = Words { quote: r#"say "no" to it"#.into(), turn, note: note.into() };
            assert_eq!(Words::parse(line), expected, "{line}");
        }
    }

    #[test]
    fn a_quote_keeps_the_rest_of_its_clause() {
        for (quote, message, clause) in [
            ("push to main", "Fix a.rs. Never push to main yet; ok?", "Never push to main yet;"),
            ("Use tabs.", "Rules:\n- Use tabs.\n- Be brief", "Use tabs."),
            ("プッシュ", "直して。プッシュしないで。以上", "プッシュしないで。"),
        ] {
            let mut words = Words::parse(quote);
            words.widen(message, message.find(quote).into_iter());
            assert_eq!(words.quote, clause);
        }
    }
}
