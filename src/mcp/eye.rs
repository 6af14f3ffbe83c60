//! The eye test as two calls. The key stays in this process, and is good for one set of answers.

use std::path::PathBuf;

use crate::eval::{self, Answers, EyeResult, Key, Sheet};
use crate::frame::Profile;
use crate::model::Model;
use crate::{Error, Result};

/// The test that has been handed out and not yet answered.
#[derive(Default)]
pub struct Examiner {
    open: Option<(String, Key)>,
}

impl Examiner {
    /// A new test for `model`, in place of any earlier one.
    pub fn hand_out(&mut self, model: Model) -> Result<Sheet> {
        if model.id.trim().is_empty() || !model.vision {
            return Err(Error::Input(format!("{:?} is not a model that reads images", model.id)));
        }
        // A seed that nobody knows, or `snap eval make` would print the same test's key.
        let test = eval::eye_test(&model, uuid::Uuid::new_v4().as_u64_pair().1)?;
        self.open = Some((model.id, test.key));
        Ok(test.sheet)
    }

    /// Marks the open test, calls `save` if `balanced` was earned, and says how it went.
    pub fn mark(
        &mut self,
        answers: &Answers,
        save: impl FnOnce(&str, Profile) -> Result<PathBuf>,
    ) -> Result<String> {
        let (model, key) = self
            .open
            .take()
            .ok_or_else(|| Error::Input("no test is open; call eye_test first".into()))?;
        let EyeResult { right, asked, passed } = EyeResult::of(&key, answers);
        let outcome = match passed {
            true => format!(
                "{model} now gets `balanced` frames; saved in {}",
                save(&model, Profile::Balanced)?.display()
            ),
            false => format!(
                "That is too few, so nothing changes for {model}. Do not take the test again"
            ),
        };
        Ok(format!("{right} of {asked} values were read exactly. {outcome}."))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Settings;

    #[test]
    fn one_miss_earns_balanced_and_two_do_not() {
        for (misses, earned) in [(1, Some(("gpt-5.5".to_owned(), Profile::Balanced))), (2, None)] {
            let mut examiner = Examiner::default();
            let sheet = examiner.hand_out(Settings::default().model(Some("gpt-5.5"))).unwrap();
            let questions = &examiner.open.as_ref().unwrap().1.questions;
            let right: Vec<_> =
                (1..).zip(questions.iter().map(|question| question.expected[0].clone())).collect();
            let words = format!("{} {}", sheet.guide, sheet.questions);
            assert!(right.iter().all(|(_, value)| !words.contains(value)));

            let mut saved = None;
            let save = |model: &str, profile| {
                saved = Some((model.to_owned(), profile));
                Ok(PathBuf::new())
            };
            let report =
                examiner.mark(&Answers(right.into_iter().skip(misses).collect()), save).unwrap();
            assert!(report.starts_with(&format!("{} of 48", 48 - misses)), "{report}");
            assert_eq!(saved, earned);
        }
    }
}
