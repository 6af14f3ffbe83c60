//! Questions, a reader's answers to them, and how one answer is graded.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

use super::lines::unspaced;
use super::squad::{self, NOT_STATED};
use crate::error::{Error, Result};
use crate::turn::Role;

/// What a question tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    /// Twelve hex digits.
    Hex,
    /// Seven digits.
    Number,
    /// Three words in camel case.
    Name,
    /// Four English words.
    Phrase,
    /// One of two words that differ in a letter or two. Both were seen before, so it is narrow.
    LookAlike,
    /// A line of the transcript's own, picked at random, that is drawn in full.
    WholeLine,
    /// One picked in the same way, of which a mark stands for some or all.
    FoldedLine,
    /// A folded line that was picked for being folded, and so is no part of a fair sample.
    ExtraFolded,
    /// The number of the turn that holds a line.
    Turn,
    /// The role of the turn that holds a line.
    Role,
    /// How far a line is indented.
    Indent,
    /// A line's number in its file.
    Line,
    /// A value that is drawn only in the turn that a back-reference points to.
    Fold,
    /// The last state of a value that changed three times.
    Changed,
    /// A value that is never stated.
    Absent,
    /// Three Japanese words.
    Japanese,
    /// Three Chinese words.
    Chinese,
    /// Three Russian words.
    Russian,
    /// A question from a SQuAD file, graded by F1.
    Squad,
}

impl Kind {
    /// The name in a key and in a score.
    pub fn name(self) -> String {
        serde_json::json!(self).as_str().expect("a kind is stored as its name").to_owned()
    }

    /// Whether it asks for a whole line by its opening.
    pub fn is_line(self) -> bool {
        matches!(self, Self::WholeLine | Self::FoldedLine | Self::ExtraFolded)
    }
}

/// A question with its answer.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Question {
    /// What it tests.
    pub kind: Kind,
    /// The words put to the reader.
    pub text: String,
    /// The right answer. Only a SQuAD question has more than one.
    pub expected: Vec<String>,
}

impl Question {
    pub(super) fn new(kind: Kind, text: String, expected: impl ToString) -> Self {
        Self { kind, text, expected: vec![expected.to_string()] }
    }

    /// 1 for a right answer and 0 for a wrong one; for SQuAD, the F1 between them.
    pub(super) fn credit(&self, given: &str) -> f64 {
        let credit = |expected: &String| match self.kind {
            Kind::Squad if expected != NOT_STATED => squad::f1(expected, given),
            // Quotes are part of a line, and a lost last character is the commonest misreading.
            kind if kind.is_line() => f64::from(unspaced(expected).nfc().eq(unspaced(given).nfc())),
            _ => f64::from(self.normal_form(expected) == self.normal_form(given)),
        };
        self.expected.iter().map(credit).fold(0.0, f64::max)
    }

    /// Forgives only what is no misreading: quotes around the answer, spacing, and the case of a
    /// word that was not copied from the page.
    fn normal_form(&self, answer: &str) -> String {
        let answer = answer.trim().trim_matches(['`', '"', '\'']);
        let words: Vec<_> = answer.split_whitespace().collect();
        match self.kind {
            Kind::Japanese | Kind::Chinese => words.concat().nfc().collect(),
            // A badge's own words, such as `call Bash` or `out`, name a role just as well.
            Kind::Role => match words.first().unwrap_or(&"").to_lowercase().as_str() {
                "agent" => Role::Assistant.name().to_owned(),
                "out" => Role::Result.name().to_owned(),
                other => other.to_owned(),
            },
            Kind::Absent | Kind::Squad => words.join(" ").to_lowercase(),
            _ => words.join(" ").nfc().collect(),
        }
    }
}

/// A reader's answers by question number, counted from 1.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Answers(pub BTreeMap<usize, String>);

impl Answers {
    /// Reads `{"1": "answer", ...}`, alone or inside a reply that says more.
    pub fn parse(text: &str) -> Result<Self> {
        let mut cause = "there is no `{`".to_owned();
        for (at, _) in text.rmatch_indices('{') {
            let objects = serde_json::Deserializer::from_str(&text[at..]);
            match objects.into_iter::<BTreeMap<usize, Value>>().next() {
                Some(Ok(object)) if !object.is_empty() => return Ok(Self::of_object(object)),
                Some(Err(error)) => cause = error.to_string(),
                _ => cause = "the object is empty".to_owned(),
            }
        }
        Err(Error::Input(format!(
            r#"answers must be a JSON object by question number, like {{"1": "..."}}: {cause}"#
        )))
    }

    fn of_object(object: BTreeMap<usize, Value>) -> Self {
        let text = |value| match value {
            Value::String(text) => text,
            Value::Null => NOT_STATED.to_owned(),
            other => other.to_string(),
        };
        Self(object.into_iter().map(|(number, value)| (number, text(value))).collect())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn credit(kind: Kind, expected: &str, given: &str) -> f64 {
        Question::new(kind, String::new(), expected).credit(given)
    }

    #[test]
    fn only_an_exact_value_counts() {
        assert_eq!(credit(Kind::Hex, "3fa9c2d1e0b7", " `3fa9c2d1e0b7`"), 1.0);
        assert_eq!(credit(Kind::Hex, "3fa9c2d1e0b7", "3fa9c2d1e0b1"), 0.0);
        assert_eq!(credit(Kind::Name, "openFile", "openfile"), 0.0);
        assert_eq!(credit(Kind::Phrase, "some thing", "something"), 0.0);
        assert_eq!(credit(Kind::Japanese, "たまご設定", "たまこ\u{3099} 設定"), 1.0);
        assert_eq!(credit(Kind::WholeLine, "say(a,  'b')", " say(a,'b')"), 1.0);
        assert_eq!(credit(Kind::FoldedLine, "name = 'b'", "name = 'b"), 0.0);
        assert_eq!(credit(Kind::Role, "result", "out FAILED"), 1.0);
        assert_eq!(credit(Kind::Role, "result", "call Bash"), 0.0);
        assert_eq!(credit(Kind::Absent, NOT_STATED, "Not stated"), 1.0);
        assert_eq!(credit(Kind::Absent, NOT_STATED, ""), 0.0);
        assert_eq!(credit(Kind::Squad, NOT_STATED, "not blue"), 0.0);
    }

    #[test]
    fn answers_are_found_inside_a_reply() {
        let reply = "I read `if (a) {`.\n```json\n{\"1\": \"f() {}\", \"2\": 41, \"3\": null}\n```";
        let answers: Vec<_> = Answers::parse(reply).unwrap().0.into_values().collect();
        assert_eq!(answers, ["f() {}", "41", NOT_STATED]);
        assert!(Answers::parse(r#"{"first": "a"}"#).is_err());
        assert!(Answers::parse(r#"{"1": "cut short"#).is_err());
    }
}
