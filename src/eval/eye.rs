//! The eye test: the shortest test by which a model earns the `balanced` profile.

use serde::Serialize;

use super::{Answers, EvalSource, Key, Spec, Test, make};
use crate::error::Result;
use crate::model::{Model, Profile, Size};

/// How many exact values the eye test plants, and the least that any advice rests on.
pub(super) const VALUES: usize = 48;
/// How many of that many must be read exactly.
pub(super) const PASS_MARK: usize = 47;

/// Small pages, so that three fit in one tool result.
const PAGE: Size = Size { width: 1092, height: 728 };

/// How a reader did in the eye test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct EyeResult {
    /// The values that it read exactly.
    pub right: usize,
    /// The values that it was asked for.
    pub asked: usize,
    /// Whether it has earned `balanced`.
    pub passed: bool,
}

/// 48 values on three `balanced` frames, in memory. Show the sheet and keep the key.
pub fn eye_test(model: &Model, seed: u64) -> Result<Test> {
    let spec = Spec {
        profile: Profile::Balanced,
        frame: if model.check_frame(PAGE).is_ok() { PAGE } else { model.frame },
        pages: 3,
        seed,
        values: VALUES,
        lines: 0,
        folded: 0,
        look_alikes: 0,
        structure: 0,
        scripts: Vec::new(),
        phrases: 0,
    };
    make(&spec, EvalSource::Filler, model)
}

impl EyeResult {
    /// Marks the answers to an [`eye_test`].
    pub fn of(key: &Key, answers: &Answers) -> Self {
        let right = key.mark(answers).filter(|marked| marked.credit == 1.0).count();
        Self { right, asked: key.questions.len(), passed: right >= PASS_MARK }
    }
}
