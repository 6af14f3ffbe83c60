//! The eye test: small pages, one at a time, until the densest profile that a model reads is known.
//!
//! Whoever holds an [`EyeTest`] shows its page and hands back the answers, so the MCP tools, an API
//! and a client all take the same test. A pass is saved before the next page is drawn, so a
//! test that stops keeps what it has earned.

use std::path::PathBuf;

use serde::Serialize;

use super::ladder::{Climb, MOST_PAGES, PAGE_QUESTIONS, RungResult};
use super::{Answers, Estimate, EvalFolder, EvalSource, Examinee, Spec, Test, make};
use crate::error::{Error, Result};
use crate::model::{CLAUDE_PATCH_PX, Model, Profile, Size, plain_name};
use crate::{files, settings};

/// What a page asks for. Real frames are mostly narrow and folded text, so half are lines.
const VALUES: usize = 12;
const LOOK_ALIKES: usize = 4;
const LINES: usize = 12;
const FOLDED: usize = PAGE_QUESTIONS - VALUES - LOOK_ALIKES - LINES;
/// Enough text for words to have been seen before and for lines to be folded.
const PAGE_CHARS: f64 = 10_000.0;
/// Clients resample a tool's image that is much wider, and providers warn against a lower one.
const MOST_WIDTH_PX: u32 = 1568;
const LEAST_HEIGHT_PX: u32 = 224;

/// One model's eye test.
pub struct EyeTest {
    model: Model,
    climb: Climb,
    page: Test,
}

/// How an eye test ended.
#[derive(Clone, Debug, Serialize)]
pub struct EyeOutcome {
    /// Who took it.
    pub model: String,
    /// The densest profile that it passed; none if it failed even `large`.
    pub profile: Option<Profile>,
    /// Each profile that it tried, in order.
    pub results: Vec<RungResult>,
}

impl EyeTest {
    /// Draws the first page.
    pub fn new(model: Model) -> Result<Self> {
        Self::admit(&model)?;
        let climb = climb_of(&model);
        let page = page(&model, climb.next().expect("a climb has a first rung"))?;
        Ok(Self { model, climb, page })
    }

    /// Refuses a model for which no result could be saved.
    pub fn admit(model: &Model) -> Result<()> {
        let id = &model.id;
        // In the settings a `*` names a family, for which one reader cannot answer.
        if id.trim().is_empty() || id.contains('*') || !model.vision {
            return Err(Error::Input(format!("{id:?} is not a model that reads images")));
        }
        if id.starts_with('-') || ["opus", "sonnet", "haiku", "fable"].contains(&&*plain_name(id)) {
            return Err(Error::Input(format!(
                "{id:?} is no exact model id, as sessions record one"
            )));
        }
        Ok(())
    }

    /// The most that the test can take.
    pub fn estimate(model: &Model) -> Result<Estimate> {
        let mut ways = Vec::new();
        for way in climb_of(model).longest_ways() {
            let mut bills = Vec::new();
            for &profile in way {
                let Test { sheet, key, .. } = page(model, profile)?;
                bills.extend(
                    [key.bill(&sheet.guide, key.tokens, 1..=key.questions.len(), model);
                        MOST_PAGES],
                );
            }
            ways.push(Estimate::of_bills(bills, model));
        }
        Ok(ways.into_iter().max_by_key(|way| way.tokens.input).expect("there are two ways"))
    }

    /// The page to answer. Its key must not reach the reader.
    pub fn page(&self) -> &Test {
        &self.page
    }

    /// Marks the page, and then draws the next or gives the outcome.
    pub fn mark(&mut self, answers: &Answers) -> Result<(RungResult, Option<EyeOutcome>)> {
        let key = &self.page.key;
        let right = key.mark(answers).filter(|marked| marked.credit == 1.0).count();
        let result = RungResult { profile: key.profile, right, asked: key.questions.len() };
        self.climb.add(result);
        let profile = self.climb.earned();
        let Some(next) = self.climb.next() else {
            let (model, results) = (self.model.id.clone(), self.climb.results.clone());
            return Ok((result, Some(EyeOutcome { model, profile, results })));
        };
        if profile.is_some() {
            settings::save_reading(&self.model.id, profile)?;
        }
        self.page = page(&self.model, next)?;
        Ok((result, None))
    }

    /// Puts every page to `examinee`, and keeps each as a test in a numbered folder under `keep`.
    pub fn take(
        mut self,
        examinee: &Examinee,
        keep: Option<PathBuf>,
        tell: fn(&str),
    ) -> Result<EyeOutcome> {
        let mut number = 0;
        loop {
            number += 1;
            let path = keep.as_ref().map(|folder| folder.join(number.to_string()));
            let kept = path.map(|path| EvalFolder::create(&path, &self.page)).transpose()?;
            let Test { sheet, key, .. } = &self.page;
            let reply = examinee.ask(&self.model, key.frame, sheet)?;
            // A refusal is no misreading.
            let answers = match reply.stopped {
                Some(why) => Err(why),
                None => Answers::parse(&reply.text).map_err(|fault| fault.to_string()),
            };
            let answers = answers.map_err(|why| {
                Error::Client(format!("{} did not answer page {number}: {why}", self.model.id))
            })?;
            kept.map(|kept| files::replace_json(&kept.answers_file(), &answers)).transpose()?;
            let (result, outcome) = self.mark(&answers)?;
            tell(&format!("  {result}"));
            if let Some(outcome) = outcome {
                return Ok(outcome);
            }
        }
    }
}

impl EyeOutcome {
    /// Saves it in the user's settings. Gives their path, and what to tell the user.
    pub fn save(&self) -> Result<(PathBuf, String)> {
        let (model, path) = (&self.model, settings::save_reading(&self.model, self.profile)?);
        let verdict = match self.profile {
            Some(profile) => format!("{model} now gets `{profile}` frames"),
            None => format!("{model} misreads even `large`, so it gets no frames by default"),
        };
        let words = format!("{verdict}; saved in {}.", path.display());
        Ok((path, words))
    }
}

impl std::fmt::Display for RungResult {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} of {} values were read exactly in `{}`", self.right, self.asked, self.profile)
    }
}

fn climb_of(model: &Model) -> Climb {
    Climb::from((!model.misreads).then_some(model.profile))
}

fn page(model: &Model, profile: Profile) -> Result<Test> {
    let width = model.frame.width.min(MOST_WIDTH_PX);
    let all_px = (PAGE_CHARS * profile.px_per_char()) as u32 / width;
    let pages = all_px.div_ceil(model.frame.height).max(1);
    let height = (all_px / pages).next_multiple_of(CLAUDE_PATCH_PX).max(LEAST_HEIGHT_PX);
    let small = Size { width, height: height.min(model.frame.height) };
    let spec = Spec {
        profile,
        frame: if model.check_frame(small).is_ok() { small } else { model.frame },
        pages: pages as usize,
        // A seed that nobody knows, or `snap eval make` would print the same page's key.
        seed: uuid::Uuid::new_v4().as_u64_pair().1,
        values: VALUES,
        lines: LINES,
        folded: FOLDED,
        look_alikes: LOOK_ALIKES,
        structure: 0,
        scripts: Vec::new(),
        phrases: 0,
    };
    make(&spec, EvalSource::Filler, model)
}
