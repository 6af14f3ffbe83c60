use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Context, ensure};
use indicatif::{ProgressBar, ProgressFinish, ProgressIterator};
use serde_json::json;

use crate::api::Api;
use crate::cli::Output;
use crate::cli::output::note;
use crate::error::Error;
use crate::eval::{Arm, Billed, Endpoint, Estimate, EvalFolder, Run};
use crate::numbers::thousands;
use crate::settings::Settings;

/// Put a test's questions to a model, as frames and as plain text
#[derive(clap::Args)]
#[command(
    after_help = "Without --url, the key is ANTHROPIC_API_KEY, OPENAI_API_KEY, or GOOGLE_API_KEY or else GEMINI_API_KEY.\n\n\
    Examples:\n  snap eval run test --dry-run\n  \
    snap eval run test --api chat --url https://openrouter.ai/api/v1 --key-env OPENROUTER_API_KEY"
)]
pub struct Args {
    /// A folder that `snap eval make` wrote
    #[arg(value_name = "DIR")]
    test: PathBuf,
    /// The model to ask [default: the one that the test was made for]
    #[arg(long, value_name = "ID")]
    model: Option<String>,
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
    let folder = EvalFolder::open(&args.test)?;
    let key = &folder.key;
    let model = Settings::load()?.model(Some(args.model.as_ref().unwrap_or(&key.model)));
    model.check_frame(key.frame).context("make the test with this --model")?;
    let mut run = Run::resume(&folder, &model.id)?;
    let mut batches = run.pending(key, Arm::Frames);
    if !args.no_control {
        batches.extend(run.pending(key, Arm::Text));
    }
    let estimate = Estimate::of(&folder, &batches, &model)?;
    if args.dry_run {
        return out.result(&estimate, || describe(estimate, &model.id));
    }

    if !batches.is_empty() {
        let endpoint = args.endpoint(&model.id)?;
        note(&describe(estimate, &model.id));
        ensure!(args.yes || agreed(endpoint.host())?, "nothing was sent");
        let bar = ProgressBar::new(batches.len() as u64).with_finish(ProgressFinish::AndClear);
        bar.tick();
        for batch in batches.into_iter().progress_with(bar) {
            let asked = run.ask(&folder, batch, &model, &endpoint);
            asked.context("the run stopped; the same command resumes it")?;
        }
    }
    if run.lost_frames(key) {
        note(
            "note: fewer tokens were billed than the frames take: the route may drop or shrink images",
        );
    }
    let (frames, text) = (run.billed(Arm::Frames), run.billed(Arm::Text));
    out.result(&json!({"model": model.id, "billed": {"frames": frames, "text": text}}), || {
        let (frames, text, test) = (tokens(frames), tokens(text), args.test.display());
        format!("frames  billed {frames}\ntext    billed {text}\nnext    snap eval score {test}")
    })
}

fn describe(Estimate { requests, tokens: all, dollars }: Estimate, model: &str) -> String {
    let price = dollars.map_or("no known price".to_owned(), |dollars| format!("${dollars:.2}"));
    format!(
        "estimate: {requests} requests to {model}, {}, {price}; reasoning is extra",
        tokens(all)
    )
}

fn tokens(Billed { input, output }: Billed) -> String {
    format!("{} tokens in and {} out", thousands(input), thousands(output))
}

fn agreed(host: &str) -> io::Result<bool> {
    if !io::stdin().is_terminal() {
        return Ok(true);
    }
    note(&format!("Send the test to {host}? [y/N]"));
    let answer = io::stdin().lines().next().transpose()?.unwrap_or_default();
    Ok(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"))
}
