//! The eye test as two calls. The key stays in this process, and is good for one set of answers.

use crate::error::{Error, Result};
use crate::eval::{self, Answers, EvalSheet, EyeResult, Key};
use crate::model::{Model, Profile};
use crate::settings::save_profile;

/// The test that has been handed out and not yet answered.
#[derive(Default)]
pub struct Examiner {
    open: Option<(String, Key)>,
}

impl Examiner {
    /// A new test for `model`, in place of any earlier one.
    pub fn hand_out(&mut self, model: Model) -> Result<EvalSheet> {
        // In the settings a `*` names a family, for which one reader cannot answer.
        if model.id.trim().is_empty() || model.id.contains('*') || !model.vision {
            return Err(Error::Input(format!("{:?} is not a model that reads images", model.id)));
        }
        // A seed that nobody knows, or `snap eval make` would print the same test's key.
        let test = eval::eye_test(&model, uuid::Uuid::new_v4().as_u64_pair().1)?;
        self.open = Some((model.id, test.key));
        Ok(test.sheet)
    }

    /// Marks the open test, saves `balanced` if it was earned, and says how it went.
    pub fn mark(&mut self, answers: &Answers) -> Result<String> {
        let (model, key) = self
            .open
            .take()
            .ok_or_else(|| Error::Input("no test is open; call eye_test first".into()))?;
        let EyeResult { right, asked, passed } = EyeResult::of(&key, answers);
        let outcome = match passed {
            true => format!(
                "{model} now gets `balanced` frames; saved in {}",
                save_profile(&model, Profile::Balanced)?.display()
            ),
            false => format!(
                "That is too few, so nothing changes for {model}. Do not take the test again"
            ),
        };
        Ok(format!("{right} of {asked} values were read exactly. {outcome}."))
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::env;
    use std::process::Command;

    use rmcp::handler::server::wrapper::Parameters;
    use serde_json::json;

    use super::super::{EyeAnswersCall, EyeTestCall, Server};
    use super::*;
    use crate::settings::Settings;

    /// Only a test inside the server can know the key. It runs again in a process with its own home.
    #[test]
    fn one_miss_earns_balanced_and_two_do_not() {
        const IS_ISOLATED: &str = "SNAP_TEST_HAS_OWN_HOME";
        if env::var_os(IS_ISOLATED).is_none() {
            let home = tempfile::tempdir().unwrap();
            let mut again = Command::new(env::current_exe().unwrap());
            again.args(["--exact", std::thread::current().name().unwrap()]).env_clear();
            let run = again.env("HOME", home.path()).env(IS_ISOLATED, "1").output().unwrap();
            let printed = String::from_utf8_lossy(&run.stdout);
            return assert!(printed.contains("1 passed"), "{printed}");
        }
        let server = Server::default();
        for (misses, earned) in [(2, Profile::Large), (1, Profile::Balanced)] {
            let sheet = json!(server.eye_test(Parameters(EyeTestCall { model: "gpt-5.5".into() })));
            let questions = server.examiner().open.as_ref().unwrap().1.questions.clone();
            let right: Vec<_> =
                (1..).zip(questions.iter().map(|question| question.expected[0].clone())).collect();
            let answers = json!(Answers(right.iter().skip(misses).cloned().collect()));
            let marked = json!(server.eye_test_answer(Parameters(EyeAnswersCall { answers })));

            let blocks =
                [sheet, marked].map(|result| result["content"].as_array().unwrap().clone());
            let words: String =
                blocks.iter().flatten().filter_map(|block| block["text"].as_str()).collect();
            assert!(right.iter().all(|(_, value)| !words.contains(value)));
            assert!(words.contains(&format!("{} of 48 values", 48 - misses)), "{words}");
            let profile = |id| Settings::load().unwrap().model(Some(id)).profile;
            assert_eq!([profile("openai/gpt-5.5"), profile("gpt-5.4")], [earned, Profile::Large]);
        }
    }
}
