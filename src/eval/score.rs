//! Keys and answers in; accuracy by profile and kind of question, and advice, out.

use serde::{Deserialize, Serialize};

use super::eye::{PASS_MARK, VALUES};
use super::{Answers, Key, Kind};
use crate::model::Profile;

/// The kinds that are also reported together, under these names.
const EXACT: (&str, &[Kind]) =
    ("exact values", &[Kind::Hex, Kind::Number, Kind::Name, Kind::Phrase]);
const REAL_LINES: (&str, &[Kind]) = ("real lines", &[Kind::WholeLine, Kind::FoldedLine]);
const ALL_FOLDED: (&str, &[Kind]) = ("all folded lines", &[Kind::FoldedLine, Kind::ExtraFolded]);
const STRUCTURE: (&str, &[Kind]) =
    ("structure", &[Kind::Turn, Kind::Role, Kind::Indent, Kind::Line, Kind::Fold]);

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

    /// `balanced` for a reader that meets the eye test's mark, else `large`. `dense` is never
    /// advised, as even a strong reader misreads some of it.
    pub fn advice(&self) -> Advice {
        let passes = |profile| {
            let row = self.row(profile, Arm::Frames, EXACT).filter(|row| row.asked >= VALUES)?;
            Some(row.right * VALUES as f64 >= (row.asked * PASS_MARK) as f64)
        };
        let mark = format!("{PASS_MARK} in {VALUES} exact values");
        let (profile, reason) = match (passes(Profile::Balanced), passes(Profile::Large)) {
            (Some(true), _) => (Some(Profile::Balanced), format!("it read at least {mark}")),
            (_, Some(false)) => {
                (None, format!("it read fewer than {mark} in `large`; use --images never"))
            }
            (Some(false), _) => {
                (Some(Profile::Large), format!("it read fewer than {mark} in `balanced`"))
            }
            (None, Some(true)) => {
                (Some(Profile::Large), format!("it read at least {mark}; `balanced` is untested"))
            }
            (None, None) => {
                (None, format!("advice needs {VALUES} exact values in `balanced` or `large`"))
            }
        };
        Advice { profile, reason }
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

    fn advised(results: &[(Profile, Arm, usize, usize)]) -> Option<Profile> {
        let answers = results.iter().flat_map(|&(profile, arm, right, asked)| {
            (0..asked).map(move |number| {
                let (kind, credit) = (Kind::Hex, f64::from(number < right));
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
        assert_eq!(advised(&[(Balanced, Frames, 47, 48)]), Some(Balanced));
        assert_eq!(advised(&[(Balanced, Frames, 46, 48), (Balanced, Text, 48, 48)]), Some(Large));
        assert_eq!(advised(&[(Balanced, Frames, 20, 20)]), None);
        assert_eq!(advised(&[(Dense, Frames, 48, 48)]), None);
        assert_eq!(advised(&[(Large, Frames, 48, 48)]), Some(Large));
        assert_eq!(advised(&[(Large, Frames, 40, 48), (Balanced, Frames, 9, 48)]), None);
    }
}
