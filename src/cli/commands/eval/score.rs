use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Context, bail, ensure};
use comfy_table::{CellAlignment, Table, presets};
use serde_json::json;

use crate::cli::Output;
use crate::cli::output::note;
use crate::eval::{Answers, Arm, Folder, Marked, Row, Run, Score};
use crate::{Error, settings};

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

pub fn run(args: Args, out: Output) -> anyhow::Result<()> {
    if ![0, args.tests.len()].contains(&args.answers.len()) {
        bail!(Error::Options("give --answers once for each test, in the same order".into()));
    }
    let (mut score, mut misses) = (Score::default(), Vec::new());
    let (mut model, mut seen) = (args.model, HashSet::new());
    let mut all_named = true;
    let named = model.is_some();
    for (index, path) in args.tests.iter().enumerate() {
        let folder = Folder::open(path)?;
        ensure!(
            seen.insert(folder.key.id()),
            "{} repeats a test; use another seed",
            path.display()
        );
        let sitting = sitting(&folder, args.answers.get(index))?;
        if let (Some(one), Some(other)) = (&model, &sitting.model) {
            ensure!(
                one == other,
                "the answers of {other} cannot count for {one}; score them apart"
            );
        }
        all_named &= named || sitting.model.is_some();
        model = model.or(sitting.model);
        score.add(&folder.key, Arm::Frames, &sitting.frames);
        sitting.text.inspect(|answers| score.add(&folder.key, Arm::Text, answers));
        let wrong = folder.key.mark(&sitting.frames).filter(|marked| marked.credit < 1.0);
        misses.extend(wrong.map(|marked| (path, marked)));
    }
    let unanswered = misses.iter().filter(|(_, marked)| marked.given.is_none()).count();
    if unanswered > 0 {
        note(&format!("{unanswered} questions have no answer and count as wrong"));
    }
    misses.retain(|_| args.misses);

    let (rows, advice) = (score.rows(), score.advice());
    let mut saved = None;
    if args.save {
        let unnamed = || Error::Options("say with --model whose answers these are".into());
        let model = model.as_ref().filter(|_| all_named).ok_or_else(unnamed)?;
        let profile =
            advice.profile.with_context(|| format!("nothing to save: {}", advice.reason))?;
        saved = Some(settings::save_profile(model, profile)?);
    }
    let missed: Vec<_> = misses
        .iter()
        .map(|(test, miss)| json!({"test": test.to_string_lossy(), "miss": miss}))
        .collect();
    let value =
        json!({"model": model, "rows": rows, "advice": advice, "misses": missed, "saved": saved});
    out.result(&value, || {
        let mut lines = vec![table(&rows)];
        lines.extend(
            misses.iter().map(|(test, miss)| format!("{} {}", test.display(), missed_line(miss))),
        );
        lines.push(match advice.profile {
            Some(profile) => format!("Recommended: `{profile}`, since {}.", advice.reason),
            None => format!("No profile is recommended: {}.", advice.reason),
        });
        lines.extend(saved.map(|path| format!("Saved in {}.", path.display())));
        lines.join("\n")
    })
}

fn sitting(folder: &Folder, file: Option<&PathBuf>) -> anyhow::Result<Sitting> {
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

fn table(rows: &[Row]) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    table.set_header(["profile", "read as", "questions", "right", "accuracy", "95% interval"]);
    for Row { profile, arm, questions, right, asked, accuracy, interval: [low, high] } in rows {
        table.add_row([
            profile.to_string(),
            format!("{arm:?}").to_lowercase(),
            questions.clone(),
            format!("{}/{asked}", (right * 10.0).round() / 10.0),
            format!("{:.1}%", accuracy * 100.0),
            format!("{:.1}-{:.1}%", low * 100.0, high * 100.0),
        ]);
    }
    table
        .column_iter_mut()
        .skip(3)
        .for_each(|column| column.set_cell_alignment(CellAlignment::Right));
    table.trim_fmt()
}

fn missed_line(Marked { number, expected, given, .. }: &Marked) -> String {
    let given = given.as_ref().map_or("no answer".to_owned(), |given| format!("got {given:?}"));
    format!("question {number}: expected {expected:?}, {given}")
}
