//! Replays real sessions request by request, as text and through a `Compactor`, to a provider that
//! bills by the cache rules. The agent's actions are the recorded ones, whatever it was shown.
//!
//! `cargo bench --bench replay -- MODEL TRANSCRIPT...`

mod provider;
mod session;

use std::time::Instant;

use provider::{Provider, bare_text};
use serde_json::Value;
use session::{RULE, Request};
use snapctx::compact::{CompactOptions, Compactor};
use snapctx::internals::Models;
use snapctx::{Input, Settings};

#[derive(Default)]
struct Outcome {
    provider: Provider,
    cuts: usize,
    /// The bill after each request.
    spent: Vec<f64>,
    /// For each edit, whether its old text was in the request as text.
    edits: Vec<bool>,
    ms: Vec<f64>,
}

fn replay(requests: &[Request], model: &str, mut compactor: Option<Compactor>) -> Outcome {
    let (rates, mut outcome) =
        (Settings::default().model(Some(model)).rates(0).expect("no prices"), Outcome::default());
    for Request { body, edits } in requests {
        let start = Instant::now();
        let compacted = compactor.as_mut().map(|it| it.compact(body).unwrap());
        outcome.ms.push(start.elapsed().as_secs_f64() * 1e3);
        outcome.cuts += usize::from(compacted.as_ref().is_some_and(|it| it.figures.is_new_cut));
        let sent = compacted.as_ref().map_or(body, |it| &it.request);
        assert!(sent.contains(RULE), "the project's rule is not text");
        let request: Value = serde_json::from_str(sent).unwrap();
        outcome.provider.bill(&request, rates);
        outcome.spent.push(outcome.provider.dollars);
        for old in edits {
            let [mut all, mut wanted]: [String; 2] = Default::default();
            bare_text(&request, &mut all);
            bare_text(&old.as_str().into(), &mut wanted);
            outcome.edits.push(!wanted.is_empty() && all.contains(&*wanted));
        }
    }
    outcome.ms.sort_by(f64::total_cmp);
    outcome
}

fn main() {
    let args: Vec<String> = std::env::args().skip(1).filter(|it| !it.starts_with('-')).collect();
    let Some((model, files)) = args.split_first() else {
        return println!("replay: skipped, no model and transcripts were named");
    };
    println!(
        "| Session | Requests | Text | Default | `--lean` | Worst end | Mean end | Cuts | Peak tokens | Edits in text | Median ms | 99% ms |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|---|---|");
    for file in files.iter().map(std::path::Path::new) {
        let requests =
            session::requests(snapctx::load(Input::Path(file), None).unwrap().turns(), model);
        let [text, usual, lean] = [None, Some(false), Some(true)].map(|lean| {
            replay(
                &requests,
                model,
                lean.map(|lean| Compactor::new(CompactOptions { lean, ..Default::default() })),
            )
        });
        let possible = text.edits.iter().zip(&usual.edits).filter(|(text, _)| **text);
        let (kept, all) = (possible.clone().filter(|(_, kept)| **kept).count(), possible.count());
        // Had the session ended at any other request, this is how its bill would have compared.
        let shares = usual.spent.iter().zip(&text.spent).map(|(usual, text)| 100.0 * usual / text);
        let worst = shares.clone().fold(0.0, f64::max);
        let mean = shares.sum::<f64>() / requests.len() as f64;
        let share = |percent: usize| {
            usual.ms.get(usual.ms.len() * percent / 100).copied().unwrap_or_default()
        };
        println!(
            "| {} | {} | ${:.2} | ${:.2} | ${:.2} | {worst:.0}% | {mean:.1}% | {} | {:.0} | {kept}/{all} | {:.2} | {:.1} |",
            file.file_stem().unwrap_or_default().display(),
            requests.len(),
            text.provider.dollars,
            usual.provider.dollars,
            lean.provider.dollars,
            usual.cuts,
            usual.provider.peak_tokens,
            share(50),
            share(99),
        );
    }
}
