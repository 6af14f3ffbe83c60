use std::borrow::Cow;
use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use serde::Serialize;
use serde_json::json;

use crate::cli::Output;
use crate::cli::output::{note, table};
use crate::error::Error;
use crate::eval::{Advice, Answers, Arm, EvalFolder, Marked, Run, Score, ScoreRow};
use crate::settings;

/// Print accuracy by profile and kind of question, and recommend a profile
#[derive(clap::Args)]
#[command(
    after_help = "Answers are those of `snap eval run`, or a file like {\"1\": \"3fa9c2d1e0b7\", \"2\": \"41\"}.\n\n\
    Example:\n  snap eval score test-1 test-2 --misses"
)]
pub struct Args {
    /// Folders that `snap eval make` wrote; their results are pooled
    #[arg(required = true, value_name = "DIR")]
    tests: Vec<PathBuf>,
    /// A file of answers, one for each DIR [default: DIR/answers.json, or the run]
    #[arg(long, value_name = "FILE")]
    answers: Vec<PathBuf>,
    /// List each wrong answer to the frames
    #[arg(long)]
    misses: bool,
    /// Make the recommended profile the model's default
    #[arg(long)]
    save: bool,
    /// The model that wrote the files of answers, for --save
    #[arg(long, value_name = "ID", requires = "save")]
    model: Option<String>,
}

/// What one reader answered to one test.
struct Sitting {
    model: Option<String>,
    frames: Answers,
    text: Option<Answers>,
}

/// The tests so far, which must all be one reader's.
#[derive(Default)]
struct Pool<'a> {
    score: Score,
    misses: Vec<Miss<'a>>,
    tests: HashSet<String>,
    /// `None` stands for a file of answers whose writer was not named.
    readers: BTreeSet<Option<String>>,
}

#[derive(Serialize)]
struct Miss<'a> {
    test: Cow<'a, str>,
    #[serde(flatten)]
    marked: Marked,
}

impl<'a> Pool<'a> {
    fn of(args: &'a Args) -> anyhow::Result<Self> {
        let mut pool = Self::default();
        pool.readers.extend(args.model.clone().map(Some));
        for (index, path) in args.tests.iter().enumerate() {
            let (folder, test) = (EvalFolder::open(path)?, path.to_string_lossy());
            ensure!(pool.tests.insert(folder.key.id()), "{test} repeats a test; use another seed");
            let Sitting { model, frames, text } = sitting(&folder, args.answers.get(index))?;
            pool.readers.insert(model.or(args.model.clone()));
            pool.score.add(&folder.key, Arm::Frames, &frames);
            text.inspect(|answers| pool.score.add(&folder.key, Arm::Text, answers));
            let wrong = folder.key.mark(&frames).filter(|marked| marked.credit < 1.0);
            pool.misses.extend(wrong.map(|marked| Miss { test: test.clone(), marked }));
        }
        if let [one, other, ..] = pool.readers.iter().flatten().collect::<Vec<_>>()[..] {
            bail!("the answers of {one} and {other} cannot count together; score them apart");
        }
        Ok(pool)
    }

    /// The model that gave every answer, if that is known.
    fn reader(&self) -> Option<&str> {
        self.readers.first()?.as_deref()
    }
}

pub fn run(args: Args, out: Output) -> anyhow::Result<()> {
    if ![0, args.tests.len()].contains(&args.answers.len()) {
        bail!(Error::Options("give --answers once for each test, in the same order".into()));
    }
    let pool = Pool::of(&args)?;
    let unanswered = pool.misses.iter().filter(|miss| miss.marked.given.is_none()).count();
    if unanswered > 0 {
        note(&format!("note: questions without an answer count as wrong ({unanswered} here)"));
    }
    let misses = if args.misses { &pool.misses[..] } else { &[] };
    let (rows, advice, model) = (pool.score.rows(), pool.score.advice(), pool.reader());
    let saved = args.save.then(|| save(model, &advice)).transpose()?;

    let value =
        json!({"model": model, "rows": rows, "advice": advice, "misses": misses, "saved": saved});
    out.result(&value, || {
        let headings = ["profile", "read as", "questions", ">right", ">accuracy", ">95% interval"];
        let mut lines = vec![table(headings, rows.iter().map(cells)), String::new()];
        lines.extend(misses.iter().map(missed_line));
        lines.push(match advice.profile {
            Some(profile) => format!("Recommended: `{profile}`, since {}.", advice.reason),
            None => format!("No profile is recommended: {}.", advice.reason),
        });
        lines.extend(saved.map(|path| format!("Saved in {path}.")));
        lines.join("\n")
    })
}

/// Returns the path of the settings file.
fn save(model: Option<&str>, advice: &Advice) -> anyhow::Result<String> {
    let unnamed = || Error::Options("say with --model whose answers these are".into());
    ensure!(advice.profile.is_some() || advice.misreads, "nothing to save: {}", advice.reason);
    Ok(settings::save_reading(model.ok_or_else(unnamed)?, advice.profile)?.display().to_string())
}

fn sitting(folder: &EvalFolder, file: Option<&PathBuf>) -> anyhow::Result<Sitting> {
    let (default, test) = (folder.answers_file(), folder.path.display());
    let run = if file.is_some() { None } else { Run::read(folder)? };
    let Some(run) = run else {
        ensure!(
            file.is_some() || default.exists(),
            "{test} has no answers yet; run `snap eval run {test}`, or write {}",
            default.display()
        );
        let frames = folder.answers(file.unwrap_or(&default))?;
        return Ok(Sitting { model: None, frames, text: None });
    };
    ensure!(
        !default.exists(),
        "{test} holds a run and answers.json; name the file with --answers, or move it"
    );
    let finished = |arm| run.pending(&folder.key, arm).is_empty().then(|| run.answers(arm));
    let frames = finished(Arm::Frames)
        .with_context(|| format!("the run is not finished; `snap eval run {test}` resumes it"))?;
    Ok(Sitting { frames, text: finished(Arm::Text), model: Some(run.model) })
}

fn cells(
    ScoreRow { profile, arm, questions, right, asked, accuracy, interval }: &ScoreRow,
) -> [String; 6] {
    [
        profile.to_string(),
        format!("{arm:?}").to_lowercase(),
        questions.clone(),
        format!("{}/{asked}", (right * 10.0).round() / 10.0),
        format!("{:.1}%", accuracy * 100.0),
        format!("{:.1}-{:.1}%", interval[0] * 100.0, interval[1] * 100.0),
    ]
}

fn missed_line(
    Miss { test, marked: Marked { number, kind, expected, given, .. } }: &Miss,
) -> String {
    let given = given.as_ref().map_or("no answer".to_owned(), |given| format!("got {given:?}"));
    format!("{test}, question {number} ({}): expected {expected:?}, {given}", kind.name())
}
