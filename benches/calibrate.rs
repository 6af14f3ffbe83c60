//! Fits the constants of the token estimate in `src/model/text.rs`, and measures its error.
//!
//! ```text
//! cargo bench --bench calibrate -- FOLDER
//! ```
//!
//! The weights of bytes are fitted to `o200k_base`. Each vocabulary's factor and its tokens for a
//! call are fitted to bills: the growth of the prompt between two requests, against the turns in
//! between. Every second session of a vocabulary, in name order, is held out of that fit.

#[path = "../tests/it/cost/bills.rs"]
mod bills;

use std::array;
use std::path::Path;

use bills::{Billed, Session};
use snapctx::internals::Counter;
use snapctx::internals::Models;
use snapctx::internals::model::{Vocabulary, Weights, weigh};
use snapctx::{Role, Settings};

/// A shorter turn says more about rounding than about weights.
const LEAST_TOKENS: u64 = 50;

fn main() {
    let Some(folder) = std::env::args().skip(1).find(|arg| arg != "--bench") else {
        return eprintln!("calibrate: skipped; give it a folder of transcripts");
    };
    let sessions = bills::sessions(Path::new(&folder));
    fit_weights(&sessions);
    use Vocabulary::*;
    for vocabulary in [Claude, Claude47, O200k, Gemini, Other] {
        let [fitted, held_out] = bills::halves(&sessions, vocabulary);
        let [factor, call] = fit_calibration(&fitted);
        println!("\n{vocabulary:?}: factor {factor:.2}, {call:.0} tokens a call");
        for (part, sessions) in [("fitted", &fitted), ("held out", &held_out)] {
            sessions.iter().for_each(|session| report(part, &session.name, &[session]));
            report(part, "all", sessions);
        }
    }
}

fn report(part: &str, name: &str, sessions: &[&Session]) {
    if let Some((count, [median, p90])) = bills::errors(sessions) {
        let [median, p90] = [median * 100.0, p90 * 100.0];
        println!("  {part}, {name}: {count} bills, off by {median:.1}% (median), {p90:.1}% (90th)");
    }
}

fn fit_weights(sessions: &[Session]) {
    let model = Settings::default().model(Some("gpt-5.5"));
    let counter = Counter::exact_if_possible(&model);
    let mut samples = Vec::new();
    for session in sessions {
        let (mut exact, mut estimated) = (0, 0);
        for turn in &session.transcript.turns {
            let tokens = counter.text(&turn.text);
            (exact, estimated) = (exact + tokens, estimated + model.estimate_tokens(&turn.text));
            let only = |class| -> Weights { array::from_fn(|other| u8::from(other == class)) };
            let counts: [f64; 12] = array::from_fn(|class| weigh(&turn.text, only(class)) as f64);
            samples.extend((tokens >= LEAST_TOKENS).then_some((counts, tokens as f64)));
        }
        println!("{}: {:.2} of o200k_base", session.name, estimated as f64 / exact as f64);
    }
    println!("weights: {:?}", fit(&samples).map(|weight| (weight * 100.0).round() as u8));
}

fn fit_calibration(sessions: &[&Session]) -> [f64; 2] {
    let base = Settings::default().model(Some("gpt-5.5"));
    let sample = |Billed { turns, tokens }| {
        let text: String = turns.iter().map(|turn| turn.text.as_str()).collect();
        let calls = turns.iter().filter(|turn| turn.role == Role::Call).count();
        ([base.estimate_tokens(&text) as f64, calls as f64], tokens as f64)
    };
    fit(&sessions.iter().flat_map(|session| session.bills()).map(sample).collect::<Vec<_>>())
}

/// The weights, none negative, with the least squared relative error; by coordinate descent.
fn fit<const N: usize>(samples: &[([f64; N], f64)]) -> [f64; N] {
    let rows: Vec<[f64; N]> = samples.iter().map(|(counts, y)| counts.map(|x| x / y)).collect();
    let sum = |term: &dyn Fn(&[f64; N]) -> f64| rows.iter().map(term).sum::<f64>();
    let products: [[f64; N]; N] =
        array::from_fn(|i| array::from_fn(|j| sum(&|row| row[i] * row[j])));
    let totals: [f64; N] = array::from_fn(|i| sum(&|row| row[i]));
    let mut weights = [0.0; N];
    for i in (0..N).cycle().take(10_000 * N) {
        let explained: f64 = (0..N).map(|j| products[i][j] * weights[j]).sum();
        weights[i] = (weights[i] + (totals[i] - explained) / products[i][i]).max(0.0);
    }
    weights
}
