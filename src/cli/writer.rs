//! The writer on the command line: its options, and what the user is told before, while and after.

use std::path::Path;
use std::time::Duration;

use clap::builder::NonEmptyStringValueParser;
use indicatif::{ProgressBar, ProgressStyle};

use super::output::note;
use crate::client::Client;
use crate::conversation::Options;
use crate::error::Result;
use crate::handoff::INSTRUCTIONS;
use crate::numbers::thousands;
use crate::store::{self, Folder, Input, Loaded};
use crate::writer::{Job, Written};

/// A draft is recent if no more turns follow it: about one short exchange.
const RECENT_TURNS: usize = 20;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "Handoff")]
pub struct Args {
    /// Have this client read the bundle and write the rules and verdicts; it spends your tokens
    #[arg(long, value_name = "CLIENT")]
    pub writer: Option<Client>,
    /// The writer's model [default: the transcript's own if that client runs it, else the client's]
    #[arg(long, value_name = "ID", requires = "writer", value_parser = NonEmptyStringValueParser::new())]
    writer_model: Option<String>,
    /// How long the writer may take
    #[arg(long, value_name = "SECONDS", default_value_t = 600)]
    writer_timeout: u64,
}

/// A history, and the options that render it with a writer's draft.
pub struct Drafted {
    pub loaded: Loaded,
    pub options: Options,
}

impl Args {
    /// Has the writer, if one was asked for, read `bundle`. A failure is shown and changes nothing.
    pub fn consult(&self, bundle: &Path, options: &Options) -> Option<Drafted> {
        let client = self.writer?;
        let shown = |error| {
            note(&format!(
                "The writer {} failed, so the plain handoff stands: {error}",
                client.name()
            ));
        };
        self.write(client, bundle, options).map_err(shown).ok()
    }

    /// What `client` would take to write about `bundle`, unless a writer was asked or saw it lately.
    pub fn offer(&self, client: Client, bundle: &Path, options: &Options) -> Option<String> {
        let (turns, seen) = Folder::open(bundle)
            .and_then(|folder| Ok((folder.manifest.source.turns, folder.handoff()?.seen())))
            .ok()?;
        if self.writer.is_some() || seen.is_some_and(|seen| seen as usize + RECENT_TURNS >= turns) {
            return None;
        }
        Some(cost(&self.job(client, bundle, options).ok()?.1, options))
    }

    fn job(&self, client: Client, bundle: &Path, options: &Options) -> Result<(Loaded, Job)> {
        // Not from the transcript, which may have been a pipe, or have grown since.
        let loaded = store::load(Input::Path(bundle), None)?;
        let job = Job::new(client, self.writer_model.clone(), &loaded, options)?;
        Ok((loaded, job))
    }

    fn write(&self, client: Client, bundle: &Path, options: &Options) -> Result<Drafted> {
        let (loaded, job) = self.job(client, bundle, options)?;
        let (name, model) = (client.name(), job.model.as_deref().unwrap_or("its default model"));
        note(&format!("Asking {name} ({model}) for the handoff: {}.", cost(&job, options)));
        let style = ProgressStyle::with_template("{spinner} {elapsed} {msg}");
        let spinner = ProgressBar::new_spinner().with_style(style.expect("the template is fixed"));
        spinner.set_message("reading");
        spinner.enable_steady_tick(Duration::from_millis(200));
        let progress = |step: &str| match spinner.is_hidden() {
            true => note(&format!("  {step}")),
            false => spinner.set_message(step.to_owned()),
        };
        let written = job.run(bundle, Duration::from_secs(self.writer_timeout), &progress);
        spinner.finish_and_clear();

        let Written { draft, verified } = written?;
        let (accepted, refused) = (verified.accepted, verified.refused.len());
        note(&format!("{name}'s lines: {accepted} accepted, {refused} refused."));
        Ok(Drafted { loaded, options: Options { draft: Some(draft), ..options.clone() } })
    }
}

fn cost(job: &Job, options: &Options) -> String {
    let model = options.settings.model(job.bundle.manifest.model.as_deref());
    let tokens = job.bundle.manifest.tokens.message() + model.estimate_tokens(INSTRUCTIONS);
    let price = model.input_price(tokens).map(|dollars| format!(" (${dollars:.2})"));
    let price = price.unwrap_or_default();
    format!("~{} tokens{price}, read again from the cache at each lookup", thousands(tokens))
}
