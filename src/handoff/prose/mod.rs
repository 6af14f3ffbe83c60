//! Turns in, the sentences that the user and the agent wrote themselves out.
//!
//! Goals, rules and verdicts are looked for here and nowhere else, so tool output, injected
//! context, recaps and pasted text cannot supply one.

mod classes;
mod own;
mod phrase;
mod words;

use std::ops::Range;

use crate::transcript::{Role, Turn, TurnNo, numbered};
pub use own::{is_item, item_text};
pub use phrase::Phrases;
pub use words::{Terms, WordSet, key, stems};

use super::verdict::is_verdict_line;
use words::{BREAK, Word};

/// Nobody types more than this, so only this much of each end of a message is read as prose.
const END_BYTES: usize = 64 * 1024;

/// What one turn's speaker wrote.
pub struct Speech<'a> {
    pub turn: TurnNo,
    pub role: Role,
    pub sentences: Vec<Sentence<'a>>,
    /// Lines in the form of a verdict. They are not among the sentences.
    pub verdict_lines: Vec<&'a str>,
}

impl<'a> Speech<'a> {
    /// Reads a text as the words of `role`.
    pub fn new(turn: TurnNo, role: Role, text: &'a str) -> Self {
        let lines = match role {
            Role::Assistant => own::written_lines(text).collect(),
            // A command's name is not prose, and a shell line has none.
            Role::Command if text.starts_with('/') => {
                own::typed_lines(text.split_once(char::is_whitespace).unwrap_or_default().1)
            }
            Role::Command => Vec::new(),
            _ => own::typed_lines(text),
        };
        let mut speech = Self { turn, role, sentences: Vec::new(), verdict_lines: Vec::new() };
        for (index, line) in lines.into_iter().enumerate() {
            if is_verdict_line(line) {
                speech.verdict_lines.push(line);
                continue;
            }
            let (heading, item) = (line.starts_with('#'), is_item(line));
            let prose = item_text(line.trim_start_matches('#'));
            let sentences = near_ends(prose, text).into_iter().flat_map(sentences);
            let sentences = sentences.map(|text| Sentence::new(text, index as u32));
            speech.sentences.extend(sentences.map(|s| Sentence { heading, item, ..s }));
        }
        speech.sentences.shrink_to_fit();
        speech
    }

    pub fn is_users(&self) -> bool {
        self.role.is_users()
    }

    /// The first sentence of this kind.
    pub fn says(&self, phrases: &Phrases) -> Option<&Sentence<'a>> {
        self.sentences.iter().find(|sentence| phrases.matches(sentence))
    }

    /// The sentences on one line, cut after `max_words`.
    pub fn gist(&self, max_words: usize) -> String {
        clip(&self.joined(0..self.sentences.len().min(max_words + 1)), max_words)
    }

    /// As many whole sentences as fit in `max_words`, in their order. Those of a lower `rank` are
    /// taken first, and an ellipsis stands for those left out.
    pub fn excerpt(&self, max_words: usize, rank: impl Fn(usize, &Sentence) -> u8) -> String {
        let mut ranked: Vec<_> = self.sentences.iter().enumerate().collect();
        ranked.sort_by_cached_key(|&(index, sentence)| rank(index, sentence));
        let (mut taken, mut words) = (Vec::new(), 0);
        for (index, sentence) in ranked {
            words += sentence.text.split_whitespace().count();
            if words > max_words && !taken.is_empty() {
                break;
            }
            taken.push(index);
        }
        taken.sort_unstable();
        let is_cut = taken.last().is_some_and(|last| last + 1 < self.sentences.len());
        // The ellipses and slashes are words too, and one sentence may be too long by itself.
        let text = clip(&self.joined(taken.iter().copied()), max_words + taken.len());
        if is_cut && !text.ends_with('…') { text + " …" } else { text }
    }

    fn joined(&self, indices: impl Iterator<Item = usize>) -> String {
        let (mut line, mut next) = (String::new(), 0);
        for index in indices {
            // Lines that end without punctuation would run into each other.
            line += match line.ends_with(char::is_alphanumeric) {
                _ if index > next => " … ",
                true => " / ",
                false => " ",
            };
            line += self.sentences[index].text;
            next = index + 1;
        }
        line.trim_start().to_owned()
    }
}

/// What the user and the agent wrote, in order.
pub fn speeches(turns: &[Turn]) -> Vec<Speech<'_>> {
    numbered(turns)
        .filter(|(_, turn)| turn.role == Role::Assistant || turn.role.is_users())
        .filter(|(_, turn)| !turn.text.starts_with("[snap: "))
        .map(|(number, turn)| Speech::new(number, turn.role, &turn.text))
        .collect()
}

/// One sentence, as written and as words.
pub struct Sentence<'a> {
    pub text: &'a str,
    /// Sentences of one line share this number.
    pub line: u32,
    pub heading: bool,
    /// Its line is an item of a list.
    pub item: bool,
    words: Box<[Word]>,
    signature: u128,
}

impl<'a> Sentence<'a> {
    pub fn new(text: &'a str, line: u32) -> Self {
        let words = words::split(text).into_boxed_slice();
        let signature = phrase::signature(words.iter().map(|word| word.key));
        Self { text, line, heading: false, item: false, words, signature }
    }

    pub fn word_count(&self) -> usize {
        self.words.iter().filter(|word| word.key != BREAK).count()
    }

    /// Whether it holds nothing but lead-ins and these words.
    pub fn only_has(&self, words: &WordSet) -> bool {
        self.words.iter().all(|word| word.is_lead_in() || words.has(word.key))
    }

    /// Whether it ends with a question mark or, as typed in a hurry, only begins like a question.
    pub fn is_question(&self) -> bool {
        static ASKS: Phrases = Phrases::new(&[
            "why|what|how|where|which|who|when @be|@do|can|could|should|would|about",
            "@be|does|did|can|could|should|would|shall @it|@the|i|we|you|there",
            "do i|we|you",
        ]);
        self.text.trim_end_matches(['*', '_', ')', '!']).ends_with(['?', '？'])
            || (!self.text.ends_with(['.', ':']) && ASKS.opens(self))
    }

    /// Whether it only introduces what follows.
    pub fn is_label(&self) -> bool {
        self.heading || self.text.trim_end_matches('*').ends_with(':')
    }

    /// The clause around these words.
    pub fn clause(&self, words: &Range<usize>) -> Range<usize> {
        let is_break = |word: &Word| word.key == BREAK;
        let start = self.words[..=words.start].iter().rposition(|word| word.opens);
        let after = self.words[words.end - 1..].iter().skip(1).position(is_break);
        start.unwrap_or(0)..after.map_or(self.words.len(), |count| words.end + count)
    }
}

/// The parts of a line that lie near the start and near the end of its message.
fn near_ends<'a>(line: &'a str, message: &str) -> [&'a str; 2] {
    if message.len() <= 2 * END_BYTES {
        return [line, ""];
    }
    let start = crate::slice::offset_in(message, line);
    let cut = |at: usize| line.floor_char_boundary(at.saturating_sub(start));
    [&line[..cut(END_BYTES)], line[cut(message.len() - END_BYTES)..].trim_start()]
}

/// Cuts a line after each full stop that is outside code and quotations.
fn sentences(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (sentence, rest) = line.split_at(sentence_len(line));
        line = rest.trim_start();
        Some(sentence).filter(|sentence| !sentence.is_empty())
    })
}

fn sentence_len(line: &str) -> usize {
    const ABBREVIATIONS: &[&str] = &["e.g", "i.e", " vs", " etc", " cf", ".."];
    let mut at = 0;
    while let Some(found) = line[at..].find(['.', '!', '?', '。', '？', '`', '"', '“']) {
        let (before, rest) = line.split_at(at + found);
        let mark = rest.chars().next().map_or(1, char::len_utf8);
        at = before.len() + words::quoted_len(rest).unwrap_or(mark);
        let after = line[at..].strip_prefix("**").unwrap_or(&line[at..]);
        let stops = rest.starts_with(['.', '!', '?'])
            && after.starts_with(char::is_whitespace)
            // A mark that stands alone before a small letter is an operator: "use ? in this crate".
            && !(before.ends_with(' ') && after.trim_start().starts_with(char::is_lowercase))
            && !ABBREVIATIONS.iter().any(|short| before.ends_with(short));
        if stops || rest.starts_with(['。', '？']) {
            return line.len() - after.len();
        }
    }
    line.len()
}

/// The text on one line, cut after `max_words` with an ellipsis. Since nothing quoted can begin a
/// line, nothing quoted can be a heading, a rule or a verdict.
pub fn clip(text: &str, max_words: usize) -> String {
    /// Bounds text that has no spaces, such as Japanese or a blob.
    const BYTES_PER_WORD: usize = 12;
    let kept = &text[..text.floor_char_boundary(max_words.saturating_mul(BYTES_PER_WORD))];
    let mut words = kept.split_whitespace();
    let mut line = words.by_ref().take(max_words).collect::<Vec<_>>().join(" ");
    if words.next().is_some() || kept.len() < text.trim_end().len() {
        line.push('…');
    }
    line
}

/// The agent's Markdown without emphasis and link targets.
pub fn plain(text: &str) -> String {
    let mut plain = String::new();
    let mut rest = text;
    while let Some((before, after)) = rest.split_once("](") {
        let (Some((lead, label)), Some((_, tail))) =
            (before.rsplit_once('['), after.split_once(')'))
        else {
            break;
        };
        plain.extend([lead, label]);
        rest = tail;
    }
    plain.push_str(rest);
    let spans = plain.split('`').enumerate();
    let spans =
        spans.map(|(at, span)| if at % 2 == 0 { span.replace("**", "") } else { span.into() });
    spans.collect::<Vec<_>>().join("`")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_outside_code_and_abbreviations() {
        let line = "Run `a. b` on v1.2, e.g. now. **Done.** 次は。Ok";
        let expected = ["Run `a. b` on v1.2, e.g. now.", "**Done.**", "次は。", "Ok"];
        assert_eq!(sentences(line).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn a_huge_message_is_read_at_its_ends_and_for_verdict_lines() {
        let filler = "Some words. ".repeat(END_BYTES);
        let text = format!("First.\n{filler}\nRULED OUT: x\n{filler} Last.");
        let speech = Speech::new(1, Role::User, &text);
        let ends = [speech.sentences.first(), speech.sentences.last()].map(|it| it.unwrap().text);
        assert_eq!((ends, &speech.verdict_lines[..]), (["First.", "Last."], &["RULED OUT: x"][..]));
        assert!(speech.sentences.len() < END_BYTES / 4);
    }

    #[test]
    fn clipped_text_is_one_line() {
        assert_eq!(clip("a\n## b\u{2028}c\rd", 9), "a ## b c d");
        assert_eq!(clip("a b c", 2), "a b…");
    }

    #[test]
    fn plain_text_keeps_code_as_it_is() {
        assert_eq!(plain("**See** [a.rs](/x/a.rs#L1), `**/*.rs`"), "See a.rs, `**/*.rs`");
    }
}
