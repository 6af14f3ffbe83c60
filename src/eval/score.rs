//! Keys and answers in; accuracy by profile and kind of question, and advice, out.

use serde::{Deserialize, Serialize};

use super::ladder::{LEAST_TO_MISS, RUNGS, RungResult, densest_passed};
use super::{Answers, Key, Kind};
use crate::model::Profile;

/// The kinds that are also reported together, under these names.
const EXACT: (&str, &[Kind]) =
    ("exact values", &[Kind::Hex, Kind::Number, Kind::Name, Kind::Phrase]);
const REAL_LINES: (&str, &[Kind]) = ("real lines", &[Kind::WholeLine, Kind::FoldedLine]);
const ALL_FOLDED: (&str, &[Kind]) = ("all folded lines", &[Kind::FoldedLine, Kind::ExtraFolded]);
const STRUCTURE: (&str, &[Kind]) =
    ("structure", &[Kind::Turn, Kind::Role, Kind::Indent, Kind::Line, Kind::Fold]);

/// What else counts towards a pass.
const NARROW_OR_FOLDED: [Kind; 2] = [Kind::LookAlike, Kind::ExtraFolded];
/// As many as a page of the eye test has.
const LEAST_DENSE_LINES: usize = 12;

/// The form in which a reader got the record.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Arm {
    /// As frames.
    Frames,
    /// As plain text: the control.
    Text,
}

/// One graded answer.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Marked {
    /// The question's number in its test.
    pub number: usize,
    /// What it tested.
    pub kind: Kind,
    /// The right answer.
    pub expected: String,
    /// The reader's, if it gave one.
    pub given: Option<String>,
    /// From 0 to 1. No answer gets 0.
    pub credit: f64,
}

impl Key {
    /// Grades every question.
    pub fn mark(&self, answers: &Answers) -> impl Iterator<Item = Marked> {
        (1..).zip(&self.questions).map(|(number, question)| {
            let given = answers.0.get(&number).cloned();
            let credit = given.as_ref().map_or(0.0, |given| question.credit(given));
            let expected = question.expected.join(" / ");
            Marked { number, kind: question.kind, expected, given, credit }
        })
    }
}

/// The accuracy of one kind of question, or one group of kinds, in one profile.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct ScoreRow {
    /// The profile of the tests.
    pub profile: Profile,
    /// Whether the reader had their frames or their text.
    pub arm: Arm,
    /// The name of the kind or the group.
    pub questions: String,
    /// The sum of the credits.
    pub right: f64,
    /// How many questions there were.
    pub asked: usize,
    /// `right` over `asked`; for SQuAD, the mean F1.
    pub accuracy: f64,
    /// The 95% Wilson interval around it.
    pub interval: [f64; 2],
}

/// Which profile a reader should get.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Advice {
    /// None if the tests do not support one.
    pub profile: Option<Profile>,
    /// Whether it failed even `large`.
    pub misreads: bool,
    /// Why, in a sentence.
    pub reason: String,
}

/// One reader's answers to any number of tests, pooled.
#[derive(Default)]
pub struct Score(Vec<(Profile, Arm, Marked)>);

impl Score {
    /// Adds the answers to one test.
    pub fn add(&mut self, key: &Key, arm: Arm, answers: &Answers) {
        self.0.extend(key.mark(answers).map(|marked| (key.profile, arm, marked)));
    }

    /// For each profile and arm, the groups and then each kind.
    pub fn rows(&self) -> Vec<ScoreRow> {
        let mut kinds: Vec<_> = self.0.iter().map(|(.., marked)| marked.kind).collect();
        kinds.sort();
        kinds.dedup();
        let mut rows = Vec::new();
        for profile in Profile::ALL {
            for arm in [Arm::Frames, Arm::Text] {
                let groups = [EXACT, REAL_LINES, ALL_FOLDED, STRUCTURE];
                rows.extend(groups.iter().filter_map(|&all| self.row(profile, arm, all)));
                for &kind in &kinds {
                    rows.extend(self.row(profile, arm, (&kind.name(), &[kind])));
                }
            }
        }
        rows
    }

    /// The densest profile that passes as in the eye test, on exact values, look-alikes and lines.
    pub fn advice(&self) -> Advice {
        let result = |profile| {
            let count = |kinds: &[Kind]| {
                let row = self.row(profile, Arm::Frames, ("", kinds));
                row.map_or((0, 0), |row| (row.right as usize, row.asked))
            };
            let (right, asked) = count(&[EXACT.1, REAL_LINES.1, &NARROW_OR_FOLDED].concat());
            // In `dense` it is lines that go wrong, while planted values are still wide.
            let counts = profile != Profile::Dense || count(REAL_LINES.1).1 >= LEAST_DENSE_LINES;
            counts.then_some(RungResult { profile, right, asked })
        };
        let results: Vec<_> = RUNGS.into_iter().filter_map(result).collect();
        let passed = densest_passed(&results);
        let fell_short = |it: &&RungResult| match it.profile {
            Profile::Large => it.passed() == Some(false),
            Profile::Dense => false,
            _ => it.asked >= LEAST_TO_MISS || it.passed() == Some(false),
        };
        let earned = results.iter().find(|result| Some(result.profile) == passed);
        let (profile, misreads, reason) = match (earned, results.iter().find(fell_short)) {
            (Some(result), _) => (passed, false, result.to_string()),
            (_, Some(result)) if result.profile == Profile::Large => {
                (None, true, format!("only {result}, so it should get no frames"))
            }
            (_, Some(result)) => (Some(Profile::Large), false, format!("only {result}")),
            _ => (None, false, "no profile was passed, and `large` was not failed".to_owned()),
        };
        Advice { profile, misreads, reason }
    }

    fn row(&self, profile: Profile, arm: Arm, (name, kinds): (&str, &[Kind])) -> Option<ScoreRow> {
        let (mut right, mut asked) = (0.0, 0);
        for (.., marked) in self.0.iter().filter(|(p, a, _)| (*p, *a) == (profile, arm)) {
            if kinds.contains(&marked.kind) {
                right += marked.credit;
                asked += 1;
            }
        }
        (asked > 0).then(|| {
            let accuracy = right / asked as f64;
            let interval = wilson(accuracy, asked as f64);
            ScoreRow { profile, arm, questions: name.to_owned(), right, asked, accuracy, interval }
        })
    }
}

/// For a mean of F1 scores this errs on the wide side, since they vary less than right-or-wrong.
pub(super) fn wilson(share: f64, count: f64) -> [f64; 2] {
    const Z: f64 = 1.959_964;
    let pull = Z * Z / count;
    let centre = share + pull / 2.0;
    let reach = Z * ((share * (1.0 - share) + pull / 4.0) / count).sqrt();
    [centre - reach, centre + reach].map(|bound| (bound / (1.0 + pull)).clamp(0.0, 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_the_textbook_values() {
        let per_mille = |share, count| wilson(share, count).map(|bound| (bound * 1e3).round());
        assert_eq!(per_mille(0.5, 100.0), [404.0, 596.0]);
        assert_eq!(per_mille(1.0, 10.0), [722.0, 1000.0]);
        assert_eq!(per_mille(0.0, 20.0), [0.0, 161.0]);
    }

    fn advised(kind: Kind, results: &[(Profile, Arm, usize, usize)]) -> Option<Profile> {
        let answers = results.iter().flat_map(|&(profile, arm, right, asked)| {
            (0..asked).map(move |number| {
                let credit = f64::from(number < right);
                (
                    profile,
                    arm,
                    Marked { number, kind, expected: String::new(), given: None, credit },
                )
            })
        });
        Score(answers.collect()).advice().profile
    }

    #[test]
    fn density_is_earned_on_frames_and_on_enough_values() {
        use {Arm::*, Profile::*};
        let lines = [(Medium, Frames, 32, 32), (Dense, Frames, 62, 64)];
        assert_eq!(advised(Kind::FoldedLine, &lines), Some(Dense));
        assert_eq!(advised(Kind::Hex, &lines), Some(Medium));
        assert_eq!(advised(Kind::WholeLine, &[(Dense, Frames, 20, 64)]), None);
        let advised = |results: &[_]| advised(Kind::Hex, results);
        assert_eq!(advised(&[(Balanced, Frames, 47, 48)]), Some(Balanced));
        assert_eq!(advised(&[(Balanced, Frames, 46, 48), (Balanced, Text, 48, 48)]), Some(Large));
        assert_eq!(advised(&[(Balanced, Frames, 20, 20)]), None);
        assert_eq!(advised(&[(Balanced, Frames, 31, 32)]), None);
        assert_eq!(advised(&[(Dense, Frames, 48, 48)]), None);
        assert_eq!(advised(&[(Large, Frames, 48, 48)]), Some(Large));
        assert_eq!(advised(&[(Large, Frames, 40, 48), (Balanced, Frames, 9, 48)]), None);
    }
}
