//! Puts a test to a model, as frames and then as text. `run.json` is saved after every reply, so a
//! run that stops goes on where it was and no answer is paid for twice.

use std::fmt;
use std::ops::RangeInclusive;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::wire::Billed;
use super::{Answers, Arm, EvalFolder, EvalSheet, Examinee, Key};
use crate::error::{Error, Result};
use crate::files;
use crate::model::Model;

const VERSION: u32 = 1;
/// Every request pays for all the pages again, so few requests are best; this many answers still
/// leave most of the output limit for reasoning.
const QUESTIONS_PER_REQUEST: usize = 120;
/// Its number and the JSON.
const TOKENS_AROUND_ANSWER: u64 = 6;

/// A model's replies to one test.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Run {
    version: u32,
    test: String,
    /// Who answered.
    pub model: String,
    requests: Vec<EvalRequest>,
}

/// One billed request.
#[derive(Clone, Debug, Serialize, Deserialize)]
struct EvalRequest {
    batch: Batch,
    billed: Billed,
    reply: String,
    /// Why the reply does not count. Such a batch is asked again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stopped: Option<String>,
}

/// The questions of one request, and the form of the record that goes with them.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Batch {
    arm: Arm,
    questions: RangeInclusive<usize>,
}

/// What some requests are expected to take, before any reasoning.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Estimate {
    /// How many there are.
    pub requests: usize,
    /// Their tokens.
    pub tokens: Billed,
    /// Their list price, if the model's is known.
    pub dollars: Option<f64>,
}

impl Run {
    /// The run that a test's folder holds, if any.
    pub fn read(folder: &EvalFolder) -> Result<Option<Self>> {
        let path = file(folder);
        if !path.exists() {
            return Ok(None);
        }
        let run: Self = files::read_versioned(&path, VERSION)?;
        if run.test != folder.key.id() {
            return Err(Error::Input(format!("{} answers another test", path.display())));
        }
        Ok(Some(run))
    }

    /// The run to go on with, or a new one.
    pub fn resume(folder: &EvalFolder, model: &str) -> Result<Self> {
        let (test, requests) = (folder.key.id(), Vec::new());
        let new = Self { version: VERSION, test, model: model.to_owned(), requests };
        let run = Self::read(folder)?.unwrap_or(new);
        if run.model != model {
            return Err(Error::Input(format!(
                "{} holds the answers of {}; make another test for {model}",
                file(folder).display(),
                run.model
            )));
        }
        Ok(run)
    }

    /// The batches of an arm that have no answer yet.
    pub fn pending(&self, key: &Key, arm: Arm) -> Vec<Batch> {
        let (count, done) = (key.questions.len(), self.answered(arm));
        let done = done.map(|request| *request.batch.questions.end()).max().unwrap_or(0);
        let batch =
            |first| Batch { arm, questions: first..=count.min(first + QUESTIONS_PER_REQUEST - 1) };
        (done.saturating_add(1)..=count).step_by(QUESTIONS_PER_REQUEST).map(batch).collect()
    }

    /// Asks one batch and saves the reply. A refusal or a reply that was cut off is an error, so
    /// that it is never scored as a misreading.
    pub fn ask(
        &mut self,
        folder: &EvalFolder,
        batch: Batch,
        model: &Model,
        examinee: &Examinee,
    ) -> Result<()> {
        let (guide, frames) = folder.record(batch.arm)?;
        let sheet = EvalSheet { guide, frames, questions: folder.key.ask(batch.questions.clone()) };
        let reply = examinee.ask(model, folder.key.frame, &sheet)?;

        let (first, last) = batch.questions.clone().into_inner();
        let failure = reply.stopped.as_ref().map(|why| {
            Error::Client(format!("{} did not answer questions {first} to {last}: {why}", model.id))
        });
        let (billed, stopped) = (reply.usage.unwrap_or_default().into(), reply.stopped);
        self.requests.push(EvalRequest { batch, billed, reply: reply.text, stopped });
        files::replace_json(&file(folder), self)?;
        failure.map_or(Ok(()), Err)
    }

    /// The answers of one arm. A reply that holds no JSON answers nothing.
    pub fn answers(&self, arm: Arm) -> Answers {
        let answers = self.answered(arm).flat_map(|request| {
            let Answers(answers) = Answers::parse(&request.reply).unwrap_or_default();
            answers.into_iter().filter(|(number, _)| request.batch.questions.contains(number))
        });
        Answers(answers.collect())
    }

    /// What an arm was billed, refused requests included.
    pub fn billed(&self, arm: Arm) -> Billed {
        let requests = self.requests.iter().filter(|request| request.batch.arm == arm);
        requests.map(|request| request.billed).sum()
    }

    /// Whether a request was billed less than its frames take, as when a gateway drops or shrinks some.
    pub fn lost_frames(&self, key: &Key) -> bool {
        let short = |request: &EvalRequest| (1..key.tokens).contains(&request.billed.input);
        key.model == self.model && self.answered(Arm::Frames).any(short)
    }

    fn answered(&self, arm: Arm) -> impl Iterator<Item = &EvalRequest> {
        self.requests.iter().filter(move |done| done.batch.arm == arm && done.stopped.is_none())
    }
}

impl Estimate {
    /// For asking `batches` of `model`.
    pub fn of(folder: &EvalFolder, batches: &[Batch], model: &Model) -> Result<Self> {
        let (mut bills, key) = (Vec::new(), &folder.key);
        for batch in batches {
            let (opening, frames) = folder.record(batch.arm)?;
            let frames = frames.len() as u64 * model.frame_tokens(key.frame);
            bills.push(key.bill(&opening, frames, batch.questions.clone(), model));
        }
        Ok(Self::of_bills(bills, model))
    }

    pub(super) fn of_bills(bills: Vec<Billed>, model: &Model) -> Self {
        let dollars = bills.iter().map(|bill| {
            let rates = model.rates(bill.input)?;
            Some(rates.input * bill.input as f64 + rates.output * bill.output as f64)
        });
        Self { requests: bills.len(), dollars: dollars.sum(), tokens: bills.into_iter().sum() }
    }
}

impl fmt::Display for Estimate {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let price = self.dollars.map_or("no known price".to_owned(), |it| format!("${it:.2}"));
        write!(f, "{} requests, {}, {price}; reasoning is extra", self.requests, self.tokens)
    }
}

impl Key {
    /// What one request for these questions is expected to take.
    pub(super) fn bill(
        &self,
        opening: &str,
        frame_tokens: u64,
        numbers: RangeInclusive<usize>,
        model: &Model,
    ) -> Billed {
        let answer = |number: usize| {
            let expected = self.questions[number - 1].expected.first();
            expected.map_or(0, |it| model.estimate_tokens(it)) + TOKENS_AROUND_ANSWER
        };
        let text =
            model.estimate_tokens(opening) + model.estimate_tokens(&self.ask(numbers.clone()));
        Billed { input: text + frame_tokens, output: numbers.map(answer).sum() }
    }
}

fn file(folder: &EvalFolder) -> PathBuf {
    folder.path.join("run.json")
}
