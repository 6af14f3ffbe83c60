//! The eye test as two calls. The key stays in this process, and is good for one set of answers.

use crate::eval::{self, Answers, EyeResult, Key, Sheet};
use crate::frame::Profile;
use crate::settings::{self, Settings};
use crate::{Error, Result};

/// The test that has been handed out and not yet answered.
#[derive(Default)]
pub struct Examiner {
    open: Option<(String, Key)>,
}

impl Examiner {
    /// A new test for `model`, in place of any earlier one.
    pub fn hand_out(&mut self, model: &str) -> Result<Sheet> {
        let reader = Settings::load()?.model(Some(model));
        if model.trim().is_empty() || !reader.vision {
            return Err(Error::Input(format!(
                "{model:?} is not the id of a model that reads images"
            )));
        }
        // A seed that nobody knows, or `snap eval make` would print the same test's key.
        let test = eval::eye_test(&reader, uuid::Uuid::new_v4().as_u64_pair().1)?;
        self.open = Some((model.to_owned(), test.key));
        Ok(test.sheet)
    }

    /// Marks the open test, saves `balanced` if that was earned, and says how it went.
    pub fn mark(&mut self, answers: &Answers) -> Result<String> {
        let (model, key) = self
            .open
            .take()
            .ok_or_else(|| Error::Input("no test is open; call eye_test first".into()))?;
        let EyeResult { right, asked, passed } = EyeResult::of(&key, answers);
        let outcome = match passed {
            true => format!(
                "{model} now gets `balanced` frames; saved in {}",
                settings::save_profile(&model, Profile::Balanced)?.display()
            ),
            false => format!(
                "That is too few, so nothing changes for {model}. Do not take the test again"
            ),
        };
        Ok(format!("{right} of {asked} values were read exactly. {outcome}."))
    }
}
