//! SQuAD files (versions 1.1 and 2.0) as a source of text and questions, and their F1.

use serde::Deserialize;

use super::{Kind, Question};
use crate::error::{Error, Result};
use crate::turn::{Role, Turn};

/// What a reader answers when the record does not say.
pub(super) const NOT_STATED: &str = "not stated";

/// The paragraphs of a SQuAD file.
pub struct Squad(Vec<Paragraph>);

#[derive(Deserialize)]
struct File {
    data: Vec<Article>,
}

#[derive(Deserialize)]
struct Article {
    paragraphs: Vec<Paragraph>,
}

#[derive(Deserialize)]
struct Paragraph {
    context: String,
    qas: Vec<SquadQuestion>,
}

#[derive(Deserialize)]
struct SquadQuestion {
    question: String,
    answers: Vec<AnswerSpan>,
}

#[derive(Deserialize)]
struct AnswerSpan {
    text: String,
}

impl Squad {
    /// Parses a file's JSON.
    pub fn parse(json: &str) -> Result<Self> {
        let file: File = serde_json::from_str(json)
            .map_err(|cause| Error::Input(format!("this is not a SQuAD file: {cause}")))?;
        Ok(Self(file.data.into_iter().flat_map(|article| article.paragraphs).collect()))
    }

    pub(super) fn paragraphs(&self) -> usize {
        self.0.len()
    }

    /// `count` paragraphs from `start` on, going round at the end, and all that is asked of them.
    pub(super) fn stretch(&self, start: usize, count: usize) -> (Vec<Turn>, Vec<Question>) {
        let paragraphs = self.0.iter().cycle().skip(start).take(count);
        let questions = paragraphs.clone().flat_map(|paragraph| &paragraph.qas).map(|asked| {
            let mut expected: Vec<_> = asked.answers.iter().map(|span| span.text.clone()).collect();
            if expected.is_empty() {
                expected.push(NOT_STATED.to_owned());
            }
            let words: Vec<_> = asked.question.split_whitespace().collect();
            let text = format!("{} (the shortest span that answers)", words.join(" "));
            Question { kind: Kind::Squad, text, expected }
        });
        let turns = paragraphs.map(|paragraph| Turn::new(Role::Context, &paragraph.context));
        (turns.collect(), questions.collect())
    }
}

/// The harmonic mean of precision and recall over words, as SQuAD defines it.
pub(super) fn f1(expected: &str, given: &str) -> f64 {
    let (mut unmatched, given) = (words(expected), words(given));
    let total = unmatched.len() + given.len();
    if total == 0 {
        return 1.0;
    }
    let shared = given.iter().filter_map(|word| {
        let at = unmatched.iter().position(|other| other == word)?;
        Some(unmatched.swap_remove(at))
    });
    2.0 * shared.count() as f64 / total as f64
}

fn words(answer: &str) -> Vec<String> {
    let plain = answer.to_lowercase().replace(|c: char| c.is_ascii_punctuation(), "");
    let words = plain.split_whitespace().filter(|word| !["a", "an", "the"].contains(word));
    words.map(str::to_owned).collect()
}

#[cfg(test)]
mod tests {
    use super::f1;

    #[test]
    fn f1_counts_shared_words_once_and_ignores_articles_case_and_punctuation() {
        assert_eq!(f1("the North Sea", "north sea."), 1.0);
        assert_eq!(f1("North Sea", "sea sea"), 0.5);
        assert_eq!(f1("in late 1066", "1066"), 0.5);
        assert_eq!(f1("North Sea", ""), 0.0);
    }
}
