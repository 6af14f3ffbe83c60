use std::fs::File;
use std::io::Read;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::api::Api;
use crate::cli::options::RenderOptions;
use crate::cli::output::{Output, note};
use crate::compact::{CompactOptions, Compactor, Figures, MAX_REQUEST_BYTES, check_size};
use crate::error::IoContext;
use crate::numbers::thousands;

/// Turn the old part of an API request into frames, from standard input to standard output
///
/// The request is for Anthropic Messages, OpenAI Chat or Responses, or Gemini, and holds the whole
/// original history. It comes back unchanged when frames would not pay. With --json, the handoff
/// and the figures are printed beside it.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  snap compact < request.json > ready.json")]
pub struct Args {
    /// The request's body
    #[arg(default_value = "-")]
    file: PathBuf,
    /// The API that the request is for [default: told by its shape]
    #[arg(long, value_enum)]
    api: Option<Api>,
    /// Cut whenever the history has grown by this much [default: when the model's prices say so]
    #[arg(long, value_name = "TOKENS")]
    step: Option<u64>,
    /// Keep Claude's thinking since the last cut; only if every earlier request was compacted alike
    #[arg(long)]
    keep_thinking: bool,
    /// Draw large output of tools as it arrives: cheaper, and less exact
    #[arg(long)]
    lean: bool,
    /// Print the definition of the lookup tool instead, to add to the request's tools
    #[arg(long, requires = "api", conflicts_with = "lookup")]
    tool: bool,
    /// Print the answer to a call of that tool instead, given its arguments
    #[arg(long, value_name = "JSON")]
    lookup: Option<String>,
    #[command(flatten)]
    render: RenderOptions,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    if let (true, Some(api)) = (args.tool, args.api) {
        out.value(&Compactor::tool(api))?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut bytes = Vec::new();
    let source: Box<dyn Read> = match args.file.to_str() {
        Some("-") => Box::new(std::io::stdin()),
        _ => Box::new(File::open(&args.file).cannot("read", &args.file)?),
    };
    source.take(MAX_REQUEST_BYTES as u64 + 1).read_to_end(&mut bytes).cannot("read", &args.file)?;
    check_size(&bytes)?;
    let (body, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
    anyhow::ensure!(!is_damaged, "the request is not valid UTF-8");
    let mut compactor = Compactor::new(CompactOptions {
        render: args.render.over(CompactOptions::default().render)?,
        api: args.api,
        step_tokens: args.step,
        keep_thinking: args.keep_thinking,
        lean: args.lean,
        ..CompactOptions::default()
    });
    // A carriage return in JSON is only layout, and the output would escape it.
    let compacted = compactor.compact(&body.replace('\r', ""))?;
    if let Some(arguments) = &args.lookup {
        let answer = compactor.lookup(arguments)?;
        out.result(&answer, || answer.clone())?;
    } else if out.json {
        out.value(&compacted)?;
    } else {
        out.text(&compacted.request)?;
        note(&summary(&compacted.figures));
    }
    Ok(ExitCode::SUCCESS)
}

fn summary(figures: &Figures) -> String {
    let (before, after) = (thousands(figures.tokens_before), thousands(figures.tokens_after));
    if let Some(why) = &figures.unchanged {
        return format!("unchanged: {why} (about {before} tokens of history)");
    }
    let mut lines = vec![format!(
        "replaced messages: {}, frames: {}, tokens: about {before} -> {after}",
        figures.replaced_messages, figures.frames
    )];
    lines.extend(
        figures.losses.iter().map(|loss| format!("{} {}", loss.count, loss.kind.describe())),
    );
    lines.extend(figures.warning.clone());
    lines.join("\n")
}
