//! A starting prompt and assumptions in, the cost of each coming request out.

use serde::{Deserialize, Serialize};

use crate::error::{Error, Result};
use crate::model::Model;

const MAX_REQUESTS: u32 = 100_000;

/// How far ahead a break-even is looked for.
const HORIZON_REQUESTS: u32 = 500;

/// The state of the provider's prompt cache at the next request.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "snake_case")]
pub enum Cache {
    /// The session's prompt is still cached
    Warm,
    /// It has to be written again, as after a break
    #[cfg_attr(feature = "cli", value(alias = "cold"))]
    Expired,
}

/// What no transcript can tell about the requests to come. Every figure is shown with the result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::Args), command(next_help_heading = "Assumptions"))]
#[serde(default, deny_unknown_fields)]
pub struct Assumptions {
    /// How many more requests the work takes; each tool call is one
    #[cfg_attr(feature = "cli", arg(long, value_name = "N", default_value_t = Self::USUAL.requests))]
    pub requests: u32,
    /// The state of the prompt cache
    #[cfg_attr(feature = "cli", arg(long, value_enum, default_value_t = Self::USUAL.cache))]
    pub cache: Cache,
    /// Price writes to the long-lived cache, which on a Claude subscription lasts an hour
    #[cfg_attr(feature = "cli", arg(long))]
    pub long_cache: bool,
    /// Tokens that each request adds to the prompt
    #[cfg_attr(feature = "cli", arg(long, default_value_t = Self::USUAL.growth))]
    pub growth: u32,
    /// Tokens of output for each request
    #[cfg_attr(feature = "cli", arg(long, default_value_t = Self::USUAL.reply))]
    pub reply: u32,
    /// Extra tokens of output for each request that has frames to read
    #[cfg_attr(feature = "cli", arg(long, default_value_t = Self::USUAL.reading))]
    pub reading: u32,
    /// Tokens in a summary that the model writes
    #[cfg_attr(feature = "cli", arg(long, default_value_t = Self::USUAL.summary))]
    pub summary: u32,
    /// Tokens spent on checking again one dead end that has no verdict
    #[cfg_attr(feature = "cli", arg(long, default_value_t = Self::USUAL.rework))]
    pub rework: u32,
}

impl Assumptions {
    /// `docs/cost.md` says where each comes from.
    const USUAL: Self = Self {
        requests: 50,
        cache: Cache::Warm,
        long_cache: false,
        growth: 1_000,
        reply: 400,
        reading: 200,
        summary: 3_000,
        rework: 1_000,
    };

    pub(super) fn check(&self) -> Result<()> {
        if (1..=MAX_REQUESTS).contains(&self.requests) {
            return Ok(());
        }
        Err(Error::Options(format!("the number of requests must be from 1 to {MAX_REQUESTS}")))
    }

    /// The tokens that carrying `tokens` comes to, once its unsettled dead ends are checked again.
    pub fn with_rework(&self, tokens: u64, dead_ends: usize) -> u64 {
        tokens.saturating_add((dead_ends as u64).saturating_mul(self.rework.into()))
    }
}

impl Default for Assumptions {
    fn default() -> Self {
        Self::USUAL
    }
}

/// Where a way of carrying on begins.
#[derive(Clone, Copy)]
pub(super) struct Start {
    /// The first request's prompt.
    pub prompt: u64,
    /// How much of it a warm cache holds.
    pub cached: u64,
    pub has_frames: bool,
    /// The prompt and the output of a request that must be made first, to write a summary.
    pub preparation: Option<(u64, u64)>,
}

pub(super) struct Forecast<'a> {
    pub model: &'a Model,
    pub assumptions: &'a Assumptions,
}

impl Forecast<'_> {
    /// US dollars spent after each request, at least as far as the horizon; none without prices.
    pub fn cumulative(&self, start: Start) -> Option<Vec<f64>> {
        let Assumptions { requests, cache, growth, reply, reading, .. } = *self.assumptions;
        let warm = |tokens| if cache == Cache::Warm { tokens } else { 0 };
        let output = u64::from(reply) + if start.has_frames { reading.into() } else { 0 };
        let mut spent = match start.preparation {
            // No later request shares this prompt, so nothing is paid for writing it to the cache.
            Some((prompt, output)) => {
                let rates = self.model.rates(prompt)?;
                let cached = cache == Cache::Warm && prompt >= self.model.min_cached;
                prompt as f64 * if cached { rates.read } else { rates.input }
                    + output as f64 * rates.output
            }
            None => 0.0,
        };
        let (mut prompt, mut cached) = (start.prompt, warm(start.cached));
        let next = |_| {
            spent += self.request(prompt, cached, output)?;
            (cached, prompt) = (prompt, prompt.saturating_add(growth.into()));
            Some(spent)
        };
        (0..requests.max(HORIZON_REQUESTS)).map(next).collect()
    }

    /// How many requests fit in the window; none if the prompt never outgrows it.
    pub fn requests_left(&self, prompt: u64) -> Option<u64> {
        let Some(free) = self.model.window.checked_sub(prompt) else { return Some(0) };
        Some(free.checked_div(self.assumptions.growth.into())?.saturating_add(1))
    }

    fn request(&self, prompt: u64, cached: u64, output: u64) -> Option<f64> {
        let rates = self.model.rates(prompt)?;
        let read = if cached >= self.model.min_cached { cached } else { 0 };
        let fresh = match (prompt >= self.model.min_cached, self.assumptions.long_cache) {
            (false, _) => rates.input,
            (true, false) => rates.write,
            (true, true) => rates.write_long,
        };
        Some(
            read as f64 * rates.read
                + (prompt - read) as f64 * fresh
                + output as f64 * rates.output,
        )
    }
}

/// The first request after which `spent` is below `baseline`.
pub(super) fn break_even(spent: &[f64], baseline: &[f64]) -> Option<u32> {
    (1..).zip(spent.iter().zip(baseline)).find(|(_, (own, base))| own < base).map(|(at, _)| at)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::settings::Settings;

    const STILL: Assumptions =
        Assumptions { growth: 0, reply: 0, reading: 0, ..Assumptions::USUAL };
    const TEXT: Start =
        Start { prompt: 100_000, cached: 100_000, has_frames: false, preparation: None };
    const FRAMES: Start = Start { prompt: 40_000, cached: 0, has_frames: true, preparation: None };

    fn spent(id: &str, assumptions: Assumptions, start: Start) -> Vec<f64> {
        let model = Settings::default().model(Some(id));
        Forecast { model: &model, assumptions: &assumptions }.cumulative(start).unwrap()
    }

    fn cents(id: &str, assumptions: Assumptions, start: Start) -> f64 {
        (spent(id, assumptions, start)[0] * 1e4).round() / 100.0
    }

    #[test]
    fn the_break_even_agrees_with_the_closed_formula() {
        // 1 + (W I - R T) / (R (T - I)) is 7.7 on the first model and 32.7 on the second.
        for (id, request) in [("claude-opus-5", 8), ("claude-fable-5-2", 33)] {
            let (text, frames) = (spent(id, STILL, TEXT), spent(id, STILL, FRAMES));
            assert_eq!(break_even(&frames, &text), Some(request), "{id}");
        }
    }

    #[test]
    fn the_first_request_pays_for_each_kind_of_token() {
        let opus = |assumptions, start| cents("claude-opus-5", assumptions, start);
        let expired = Assumptions { cache: Cache::Expired, ..STILL };
        assert_eq!(opus(STILL, TEXT), 5.0);
        assert_eq!(opus(expired, TEXT), 62.5);
        assert_eq!(opus(Assumptions { long_cache: true, ..expired }, TEXT), 100.0);
        assert_eq!(opus(Assumptions { reading: 1000, ..STILL }, FRAMES), 25.0 + 2.5);
        assert_eq!(opus(STILL, Start { preparation: Some((100_000, 2000)), ..FRAMES }), 35.0);
        // Too short to be cached.
        assert_eq!(opus(STILL, Start { prompt: 400, cached: 400, ..TEXT }), 0.2);
    }

    #[test]
    fn a_long_prompt_raises_the_price_of_the_whole_request() {
        let replying = Assumptions { reply: 1000, ..STILL };
        let at = |prompt| cents("gpt-5.5", replying, Start { prompt, cached: prompt, ..TEXT });
        assert_eq!([at(272_000), at(300_000)], [13.6 + 3.0, 30.0 + 4.5]);
    }
}
