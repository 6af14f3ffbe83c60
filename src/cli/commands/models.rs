use std::process::ExitCode;

use crate::cli::output::table;
use crate::cli::{Output, summary};
use crate::model::Model;
use crate::numbers::thousands;
use crate::settings::{self, Settings};

/// List the models that are known, with their frames, limits and prices
#[derive(clap::Args)]
#[command(after_help = "Examples:
  snap models
  snap models us.anthropic.claude-opus-5-5      what snap makes of one id")]
pub struct Args {
    /// Model ids, in any gateway's spelling [default: all that are known]
    #[arg(value_name = "ID")]
    ids: Vec<String>,
}

pub fn run(args: Args, out: Output) -> anyhow::Result<ExitCode> {
    let settings = Settings::load()?;
    let named: Vec<Model> = args.ids.iter().map(|id| settings.model(Some(id))).collect();
    named.iter().for_each(summary::warn_if_unknown);
    let models = if named.is_empty() { settings.models() } else { named };
    out.result(&models, || {
        let header = [
            "model",
            ">window",
            "profile",
            "frame",
            ">tokens",
            "route",
            ">input",
            ">cached",
            ">output",
            "priced on",
        ];
        let file =
            settings::path().map(|path| format!("\nAdd or change models in {}", path.display()));
        format!(
            "{}\n\nTokens are those of a full frame. Prices are US dollars for a million tokens.{}",
            table(header, models.iter().map(row)),
            file.unwrap_or_default(),
        )
    })?;
    Ok(ExitCode::SUCCESS)
}

fn row(model: &Model) -> [String; 10] {
    let or_dash = |value: Option<String>| value.unwrap_or_else(|| "-".to_owned());
    let drawn = |value: String| or_dash(model.vision.then_some(value));
    let prices = model.prices.as_ref();
    let price = |dollars: Option<f64>| or_dash(dollars.map(|dollars| dollars.to_string()));
    [
        model.id.clone(),
        thousands(model.window),
        match (model.vision, model.misreads) {
            (false, _) => "text only",
            (true, true) => "misreads large",
            (true, false) => model.profile.name(),
        }
        .to_owned(),
        drawn(model.frame.to_string()),
        drawn(thousands(model.frame_tokens(model.frame))),
        model.route.clone(),
        price(prices.map(|prices| prices.input)),
        price(prices.and_then(|prices| prices.read)),
        price(prices.map(|prices| prices.output)),
        or_dash(prices.and_then(|prices| prices.date.clone())),
    ]
}
