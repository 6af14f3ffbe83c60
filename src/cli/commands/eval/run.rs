use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::builder::NonEmptyStringValueParser;
use indicatif::{ProgressBar, ProgressFinish, ProgressIterator};
use serde_json::json;

use crate::api::Api;
use crate::cli::Output;
use crate::cli::output::note;
use crate::client::{Client, resume};
use crate::error::Error;
use crate::eval::{self, Arm, Endpoint, Estimate, EvalFolder, Examinee, EyeTest, Run};
use crate::settings::Settings;

/// Give a model the eye test and save the type that it reads, or put a test's questions to it
#[derive(clap::Args)]
#[command(
    after_help = "Without --with or --url, the key is ANTHROPIC_API_KEY, OPENAI_API_KEY, or GOOGLE_API_KEY or else GEMINI_API_KEY.\n\n\
    Examples:\n  snap eval run --with claude\n  snap eval run test --dry-run\n  \
    snap eval run test --api chat --url https://openrouter.ai/api/v1 --key-env OPENROUTER_API_KEY"
)]
pub struct Args {
    /// A folder that `snap eval make` wrote [default: the eye test]
    #[arg(value_name = "DIR")]
    test: Option<PathBuf>,
    /// Ask through this client, run headless with no tools, instead of an API
    #[arg(long, value_name = "CLIENT", conflicts_with_all = ["api", "url"])]
    with: Option<Client>,
    /// The model to ask [default: the one that the test was made for, else the client's]
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    model: Option<String>,
    /// Keep each page of the eye test, with its key and answers, in a numbered folder here
    #[arg(long, value_name = "DIR", conflicts_with = "test")]
    keep: Option<PathBuf>,
    /// The request format [default: that of the model's maker]
    #[arg(long)]
    api: Option<Api>,
    /// Another base address than the provider's. It gets no key but the one in --key-env
    #[arg(long)]
    url: Option<String>,
    /// The environment variable that holds the key for --url
    #[arg(long, value_name = "NAME", requires = "url")]
    key_env: Option<String>,
    /// Skip the plain text, which is most of the cost
    #[arg(long)]
    no_control: bool,
    /// Print the estimate and send nothing
    #[arg(long)]
    dry_run: bool,
    /// Do not ask before sending, on a terminal
    #[arg(short, long)]
    yes: bool,
}

impl Args {
    /// Shows the estimate, and on a terminal asks whether to go on.
    fn examinee(&self, model: &str, estimate: &str) -> anyhow::Result<Examinee> {
        let examinee = match self.with {
            Some(client) => Examinee::Client(client),
            None => Examinee::Api(self.endpoint(model)?),
        };
        note(estimate);
        let question = format!("Send the test to {}?", examinee.name());
        let is_agreed = self.yes || !io::stdin().is_terminal() || eval::agrees(&question, note);
        ensure!(is_agreed, "nothing was sent");
        Ok(examinee)
    }

    fn endpoint(&self, model: &str) -> crate::Result<Endpoint> {
        let makers = [("claude-", Api::Anthropic), ("gpt-", Api::Chat), ("gemini-", Api::Gemini)];
        let makers_api = makers.iter().find(|(prefix, _)| model.starts_with(prefix));
        let api = self.api.or(makers_api.map(|&(_, api)| api)).ok_or_else(|| {
            Error::Options(format!("say where `{model}` is served, with --api and perhaps --url"))
        })?;
        match &self.url {
            Some(url) => Endpoint::at(api, model, url, self.key_env.as_deref()),
            None => Endpoint::of_provider(api, model),
        }
    }
}

pub fn run(args: Args, out: Output) -> anyhow::Result<()> {
    let settings = Settings::load()?;
    match &args.test {
        Some(test) => put_questions(&args, test, &settings, out),
        None => give_eye_test(&args, &settings, out),
    }
}

fn give_eye_test(args: &Args, settings: &Settings, out: Output) -> anyhow::Result<()> {
    let id = match (&args.model, args.with) {
        (None, Some(client)) => resume::usual_model(client, settings)?,
        (named, _) => named.clone(),
    };
    let unnamed =
        || Error::Options("name the model to test with --model, or a test's folder".into());
    let model = settings.model(Some(&id.ok_or_else(unnamed)?));
    let test = EyeTest::new(model.clone())?;
    let estimate = EyeTest::estimate(&model)?;
    let described = format!("estimate: at most {estimate} ({})", model.id);
    if args.dry_run {
        return out.result(&estimate, || described);
    }
    let outcome = test.take(&args.examinee(&model.id, &described)?, args.keep.clone(), note)?;
    let (saved, words) = outcome.save()?;
    eval::note_offered(&model.id)?;
    let mut value = json!(outcome);
    value["saved"] = saved.to_string_lossy().into();
    out.result(&value, || words)
}

fn put_questions(args: &Args, test: &Path, settings: &Settings, out: Output) -> anyhow::Result<()> {
    let folder = EvalFolder::open(test)?;
    let key = &folder.key;
    let model = settings.model(Some(args.model.as_ref().unwrap_or(&key.model)));
    model.check_frame(key.frame).context("make the test with this --model")?;
    let mut run = Run::resume(&folder, &model.id)?;
    let mut batches = run.pending(key, Arm::Frames);
    if !args.no_control {
        batches.extend(run.pending(key, Arm::Text));
    }
    let estimate = Estimate::of(&folder, &batches, &model)?;
    let described = format!("estimate: {estimate} ({})", model.id);
    if args.dry_run {
        return out.result(&estimate, || described);
    }

    if !batches.is_empty() {
        let examinee = args.examinee(&model.id, &described)?;
        let bar = ProgressBar::new(batches.len() as u64).with_finish(ProgressFinish::AndClear);
        bar.tick();
        for batch in batches.into_iter().progress_with(bar) {
            let asked = run.ask(&folder, batch, &model, &examinee);
            asked.context("the run stopped; the same command resumes it")?;
        }
    }
    if run.lost_frames(key) {
        note(
            "note: fewer tokens were billed than the frames take: the route may drop or shrink images",
        );
    }
    let (frames, text) = (run.billed(Arm::Frames), run.billed(Arm::Text));
    // A client's bill is not read.
    let billed = args.with.is_none().then(|| json!({"frames": frames, "text": text}));
    out.result(&json!({"model": model.id, "billed": billed}), || {
        let bills =
            billed.as_ref().map(|_| format!("frames  billed {frames}\ntext    billed {text}\n"));
        format!("{}next    snap eval score {}", bills.unwrap_or_default(), test.display())
    })
}
