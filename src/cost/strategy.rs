//! The next prompt and the drafted renders in; each way of carrying on, priced, out.

use serde::Serialize;

use super::baseline::Baseline;
use super::forecast::{Forecast, Start, break_even};
use crate::bundle::Manifest;
use crate::model::Profile;
use crate::turn::LossKind;

/// One way of carrying on.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Strategy {
    /// `text`, a profile's name, `handoff`, `summary` or `elide`.
    pub name: &'static str,
    /// The same for a person.
    pub label: String,
    /// How many frames it sends.
    pub frames: usize,
    /// The prompt that it starts with, system prompt and rework included.
    pub tokens: u64,
    /// The part of `tokens` that goes on checking dead ends again.
    pub rework_tokens: u64,
    /// `tokens` as a share of the window.
    pub window_share: f64,
    /// How many requests it takes to fill the window.
    pub requests_left: Option<u64>,
    /// US dollars for all the requests.
    pub dollars: Option<f64>,
    /// US dollars spent after each request; empty without prices.
    pub cumulative: Vec<f64>,
    /// The first request after which it has cost less than keeping the text. It can lie beyond
    /// the requests that were asked for.
    pub break_even: Option<u32>,
    /// What the reader no longer has.
    pub loses: String,
}

/// A strategy before it is priced.
struct Way {
    name: &'static str,
    label: String,
    loses: String,
    frames: usize,
    /// How many dead ends reach the reader without a verdict.
    dead_ends: usize,
    start: Start,
}

/// Prices ways of carrying on against keeping the text.
pub(super) struct Scales<'a> {
    context: Baseline,
    forecast: Forecast<'a>,
    /// What keeping the text has cost after each request.
    kept: Vec<f64>,
}

impl<'a> Scales<'a> {
    pub fn new(context: Baseline, forecast: Forecast<'a>) -> Self {
        let kept = forecast.cumulative(text(&context).start).unwrap_or_default();
        Self { context, forecast, kept }
    }

    pub fn text(&self) -> Strategy {
        self.priced(text(&self.context))
    }

    /// A fresh session that opens with this bundle.
    pub fn fresh(&self, manifest: &Manifest) -> Strategy {
        self.priced(rendered(&self.context, manifest, self.forecast.model.profile))
    }

    /// What clients do by themselves: a summary, which leaves `dead_ends` open, and eliding.
    pub fn lossy(&self, dead_ends: usize) -> impl Iterator<Item = Strategy> {
        let summary = summary(&self.context, self.forecast.assumptions.summary.into(), dead_ends);
        [summary].into_iter().chain(elided(&self.context)).map(|way| self.priced(way))
    }

    fn priced(&self, Way { name, label, loses, frames, dead_ends, start }: Way) -> Strategy {
        let forecast = &self.forecast;
        let tokens = forecast.assumptions.with_rework(start.prompt, dead_ends);
        let mut cumulative =
            forecast.cumulative(Start { prompt: tokens, ..start }).unwrap_or_default();
        let break_even = break_even(&cumulative, &self.kept);
        cumulative.truncate(forecast.assumptions.requests as usize);
        Strategy {
            name,
            label,
            frames,
            tokens,
            rework_tokens: tokens - start.prompt,
            window_share: tokens as f64 / forecast.model.window as f64,
            requests_left: forecast.requests_left(tokens),
            dollars: cumulative.last().copied(),
            cumulative,
            break_even,
            loses,
        }
    }
}

/// A prompt of which only the system prompt and the tools can be in the cache.
fn afresh(context: &Baseline, tokens: u64) -> Start {
    let prompt = context.fixed.saturating_add(tokens);
    Start { prompt, cached: context.fixed, has_frames: false, preparation: None }
}

fn text(context: &Baseline) -> Way {
    Way {
        name: "text",
        label: "keep the text".into(),
        loses: match context.forgotten_turns {
            0 => "nothing".into(),
            turns => format!("{turns} turns, already compacted"),
        },
        frames: 0,
        dead_ends: 0,
        start: Start { prompt: context.tokens, cached: context.tokens, ..afresh(context, 0) },
    }
}

/// `earned` is the profile that the model is known to read.
fn rendered(context: &Baseline, manifest: &Manifest, earned: Profile) -> Way {
    let frames = manifest.frames.len();
    let start = Start { has_frames: frames > 0, ..afresh(context, manifest.tokens.message()) };
    if frames == 0 {
        let loses = "the history, which can be looked up".into();
        return Way {
            name: "handoff",
            label: "handoff alone".into(),
            loses,
            frames,
            dead_ends: 0,
            start,
        };
    }
    let profile = manifest.profile;
    let is_lower_rung = profile != Profile::Classic && profile.px_per_char() > earned.px_per_char();
    let loses = match manifest.losses.count(LossKind::CutTurn) {
        0 if profile == earned || is_lower_rung => "exactness, until looked up".into(),
        0 => "exactness; not this model's profile".into(),
        turns => format!("exactness, and {turns} turns are cut"),
    };
    let label = format!("{profile} frames ({frames})");
    Way { name: profile.name(), label, loses, frames, dead_ends: 0, start }
}

fn summary(context: &Baseline, tokens: u64, dead_ends: usize) -> Way {
    let tokens = tokens.min(context.tokens - context.fixed);
    Way {
        name: "summary",
        label: "model's summary".into(),
        loses: "whatever it leaves out, for good".into(),
        frames: 0,
        dead_ends,
        start: Start { preparation: Some((context.tokens, tokens)), ..afresh(context, tokens) },
    }
}

/// There is none if the history has no old tool output.
fn elided(context: &Baseline) -> Option<Way> {
    (context.elidable > 0).then(|| Way {
        name: "elide",
        label: "elide old output".into(),
        loses: "old tool output, for good".into(),
        frames: 0,
        dead_ends: 0,
        start: afresh(context, context.tokens - context.fixed - context.elidable),
    })
}
