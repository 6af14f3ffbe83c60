//! The eye test as calls. Its keys stay in this process, and each is good for one set of answers.

use crate::error::{Error, Result};
use crate::eval::{Answers, EyeTest};
use crate::message::Part;
use crate::model::Model;

const RULES: &str = "Read the frames by eye alone, with no tool that enlarges or transcribes them, \
    and pass your answers to eye_test_answer.";

/// The test whose page has been handed out and not yet answered.
#[derive(Default)]
pub struct Examiner {
    open: Option<EyeTest>,
}

impl Examiner {
    /// The first page of a new test for `model`, in place of any earlier one.
    pub fn hand_out(&mut self, model: Model) -> Result<Vec<Part<'_>>> {
        let mut parts = self.open.insert(EyeTest::new(model)?).page().sheet.parts();
        parts.push(Part::Text(RULES.into()));
        Ok(parts)
    }

    /// Marks the open page, and gives the next or the outcome.
    pub fn mark(&mut self, answers: &Answers) -> Result<Vec<Part<'_>>> {
        let closed = || Error::Input("no test is open; call eye_test first".into());
        let mut test = self.open.take().ok_or_else(closed)?;
        let (result, outcome) = test.mark(answers)?;
        let Some(outcome) = outcome else {
            let mut parts = self.open.insert(test).page().sheet.parts();
            // In place of the guide, which the reader still has.
            parts[0] = Part::Text(format!("{result}. The test goes on with a new page."));
            parts.push(Part::Text(RULES.into()));
            return Ok(parts);
        };
        // A client may drop the images of a tool's result, and yet pass on those of a message.
        let verdict = match outcome.results.iter().all(|result| result.right == 0) {
            true => "That fails even `large`, but the frames may not have reached you, so nothing \
                     is saved. The user can run `snap eval run --with CLIENT`."
                .to_owned(),
            false => outcome.save()?.1,
        };
        Ok(vec![Part::Text(format!("{result}. {verdict} Do not take the test again."))])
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
    use crate::model::Profile::*;
    use crate::settings::Settings;

    /// Only a test inside the server can know the key. It runs again in a process with its own home.
    #[test]
    fn each_page_leads_to_the_next_until_the_densest_type_is_saved() {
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
        let reading = |id| {
            let model = Settings::load().unwrap().model(Some(id));
            (!model.misreads).then_some(model.profile)
        };
        // Each page's profile, the misses on it, and what the model has after it.
        for pages in [
            &[
                (Medium, 1, Some(Large)),
                (Medium, 1, Some(Medium)),
                (Balanced, 0, Some(Balanced)),
                (Dense, 3, Some(Balanced)),
            ][..],
            &[(Dense, 9, Some(Balanced)), (Balanced, 3, Some(Balanced)), (Medium, 0, Some(Medium))],
            &[(Balanced, 9, Some(Medium)), (Medium, 9, Some(Medium)), (Large, 9, None)],
            &[(Large, 0, Some(Large)), (Medium, 5, Some(Large))],
        ] {
            let mut shown =
                json!(server.eye_test(Parameters(EyeTestCall { model: "gpt-5.5".into() })));
            for &(profile, misses, after) in pages {
                let key = server.examiner().open.as_ref().unwrap().page().key.clone();
                assert_eq!((key.profile, key.questions.len()), (profile, 32));
                assert_eq!(shown["content"][1]["type"], "image");
                let right = key.questions.iter().map(|question| question.expected[0].clone());
                let blocks = shown["content"].as_array().unwrap().iter();
                let words: String = blocks.filter_map(|block| block["text"].as_str()).collect();
                let values = key.questions.iter().filter(|it| it.kind <= crate::eval::Kind::Phrase);
                assert!(values.into_iter().all(|it| !words.contains(&it.expected[0])));
                let answers = json!(Answers((1..).zip(right).skip(misses).collect()));
                shown = json!(server.eye_test_answer(Parameters(EyeAnswersCall { answers })));
                assert!(shown.to_string().contains(&format!("{} of 32 values", 32 - misses)));
                assert_eq!([reading("openai/gpt-5.5"), reading("gpt-5.4")], [after, Some(Large)]);
            }
            assert!(server.examiner().open.is_none());
        }
    }
}
