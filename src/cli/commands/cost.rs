use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use crate::cli::options::{GivenInput, RenderOptions};
use crate::cli::output::table;
use crate::cli::{Output, summary};
use crate::conversation::Options;
use crate::cost::{self, Assumptions, Cache, Choice, Comparison, Counting, Strategy};
use crate::handoff::Project;
use crate::model::{Detail, Model, Size};
use crate::numbers::thousands;
use crate::store::{self, Input};

/// Compare what each way of carrying on costs, or count the tokens of one image
#[derive(clap::Args)]
#[command(after_help = "Examples:
  snap cost session.jsonl --requests 100
  snap cost --cache expired         the current session, after a break
  snap cost --image 1568x1568 --model claude-fable-5-2")]
pub struct Args {
    /// A transcript or a bundle; - is standard input [default: the current session]
    file: Option<PathBuf>,
    /// Count the tokens of one image of this size instead
    #[arg(long, value_name = "WxH", value_parser = Size::of_image, conflicts_with = "file")]
    image: Option<Size>,
    /// The level of detail at which that image is sent
    #[arg(long, value_enum, value_name = "LEVEL", requires = "image", conflicts_with = "file")]
    detail: Option<Detail>,
    #[command(flatten)]
    assumptions: Assumptions,
    #[command(flatten)]
    options: RenderOptions,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    if let Some(size) = args.image {
        let options = args.options.resolve()?;
        let model = options.settings.model(options.model.as_deref());
        summary::warn_if_unknown(&model);
        image(&model, size, args.detail.unwrap_or_default(), out)?;
    } else {
        let given = GivenInput::new(args.file.as_deref())?;
        let (options, comparison) =
            compare(given.input(), args.options, args.assumptions, Counting::Exact)?;
        summary::warn_if_unknown(&options.settings.model(Some(&comparison.model)));
        out.result(&comparison, || describe(&comparison))?;
    }
    Ok(ExitCode::SUCCESS)
}

/// Compares the ways of carrying on, with the frames and the handoff that `snap render` writes.
pub fn compare(
    input: Input,
    options: RenderOptions,
    assumptions: Assumptions,
    counting: Counting,
) -> anyhow::Result<(Options, Comparison)> {
    let options = options.resolve_for(input)?;
    let loaded = store::load(input, options.format)?;
    let project = Project::inspect(loaded.transcript());
    let comparison = cost::compare_in(project.as_ref(), &loaded, &options, assumptions, counting)?;
    Ok((options, comparison))
}

fn image(model: &Model, size: Size, detail: Detail, out: Output) -> anyhow::Result<()> {
    let seen = model.see(size, detail)?;
    let dollars = model.input_price(seen.tokens);
    let value = serde_json::json!({
        "model": model.id,
        "width": size.width,
        "height": size.height,
        "detail": detail,
        "tokens": seen.tokens,
        "estimated": !model.known,
        "seen": {"width": seen.size.width, "height": seen.size.height},
        "resampled": seen.size != size,
        "dollars": dollars,
        "former_area_tokens": cost::former_area_tokens(size),
    });
    out.result(&value, || {
        let about = if model.known { "" } else { "about " };
        let price = dollars.map(|dollars| format!(" (${dollars:.4} uncached)")).unwrap_or_default();
        let fate = match seen.size {
            same if same == size => "not resampled".to_owned(),
            other => format!("resampled to {other}"),
        };
        format!("{size} on {}: {about}{} tokens{price}, {fate}", model.id, thousands(seen.tokens))
    })
}

fn describe(comparison: &Comparison) -> String {
    let Comparison { model, window, strategies, recommendation, .. } = comparison;
    let requests = comparison.assumptions.requests;
    let money = format!("{requests} request{}", if requests == 1 { "" } else { "s" });
    let rows = strategies.iter().map(|strategy| row(strategy, requests));
    let table =
        table(["", ">window", ">tokens", &format!(">{money}"), ">cheaper from", "loses"], rows);
    let action = match recommendation.choice {
        Choice::CarryOn => "carry on, without frames.".to_owned(),
        Choice::Snap => format!("snap, in the {} profile (`snap resume`).", comparison.profile),
        Choice::Handoff => "hand off alone (`snap resume --images never`).".to_owned(),
    };
    format!(
        "Recommendation: {action}\n{}{}\n\n{model}, with a window of {} tokens:\n{table}\n\n{}",
        recommendation.reason,
        cheaper_way(comparison).unwrap_or_default(),
        thousands(*window),
        footnotes(comparison),
    )
}

/// Frames save lookups, but a reader that makes them does as well without: see `docs/carrying-on.md`.
fn cheaper_way(comparison: &Comparison) -> Option<String> {
    (comparison.recommendation.choice == Choice::Snap).then_some(())?;
    let named = |name| comparison.strategies.iter().find(|strategy| strategy.name == name);
    let (frames, alone) = (named(comparison.profile.name())?, named("handoff")?);
    let saved = match frames.dollars.zip(alone.dollars) {
        Some((frames, alone)) => (frames > alone).then(|| format!("${:.2}", frames - alone))?,
        None => format!("{} tokens", thousands(frames.tokens.checked_sub(alone.tokens)?)),
    };
    Some(format!(
        "\nA written handoff alone takes {saved} less, before lookups. In tests it did as well, once \
         the agent\nhad looked up what it lacked. Prefer it if little of the past will matter:\n  \
         snap resume --writer CLIENT --images never"
    ))
}

fn row(strategy: &Strategy, requests: u32) -> [String; 6] {
    let full = if overflows(strategy, requests) { "*" } else { "" };
    [
        strategy.label.clone(),
        format!("{:.1}%", strategy.window_share * 100.0),
        format!("~{}", thousands(strategy.tokens)),
        strategy.dollars.map_or("no price".into(), |dollars| format!("{full}${dollars:.2}")),
        strategy.break_even.map_or("-".into(), |request| format!("request {request}")),
        strategy.loses.clone(),
    ]
}

fn overflows(strategy: &Strategy, requests: u32) -> bool {
    strategy.dollars.is_some() && strategy.requests_left.is_some_and(|left| left < requests.into())
}

fn footnotes(comparison: &Comparison) -> String {
    let Comparison { context, assumptions, strategies, .. } = comparison;
    let Assumptions { requests, growth, reply, reading, summary, rework, .. } = *assumptions;
    let counted = if context.exact { "exactly" } else { "an estimated" };
    let mut text =
        format!("~ The turns hold {counted} {} tokens of text.", thousands(context.text));
    if context.billed {
        text.push_str("\n  The first row follows the session's last bill, which also counts reasoning and reminders.");
    }
    if context.fixed > 0 {
        let fixed = thousands(context.fixed);
        let _ =
            write!(text, "\n  Every row includes about {fixed} for the system prompt and tools.");
    }
    if strategies.iter().any(|strategy| overflows(strategy, requests)) {
        text.push_str("\n* The window fills before the last request; priced as if it did not.");
    }
    for reason in &comparison.left_out {
        let _ = write!(text, "\nLeft out: {reason}.");
    }
    let cache = if assumptions.cache == Cache::Warm { "warm" } else { "expired" };
    let long = if assumptions.long_cache { " --long-cache" } else { "" };
    let _ = write!(
        text,
        "\nAssumed: --requests {requests} --cache {cache}{long}, and in tokens --growth {growth} \
         --reply {reply}\n  --reading {reading} (extra output for frames) --summary {summary} \
         --rework {rework} (a dead end with no verdict)"
    );
    if let Some(date) = comparison.prices.as_ref().and_then(|prices| prices.date.as_ref()) {
        let _ = write!(text, "\nList prices of {date}.");
    }
    text
}
