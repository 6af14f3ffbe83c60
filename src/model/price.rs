//! What a model's tokens cost.

use serde::{Deserialize, Serialize};

/// List prices, in US dollars for a million tokens.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Prices {
    /// Prompt tokens that are neither read from the cache nor written to it. Images cost this too.
    pub input: f64,
    /// Tokens that the model writes.
    pub output: f64,
    /// Prompt tokens read from the cache; without it, they cost as much as `input`.
    pub read: Option<f64>,
    /// Prompt tokens written to the short-lived cache; without it, there is no surcharge.
    pub write: Option<f64>,
    /// Prompt tokens written to the long-lived cache; without it, as much as `write`.
    pub write_long: Option<f64>,
    /// The day on which these prices held.
    pub date: Option<String>,
}

/// A surcharge on the whole of a request whose prompt is long.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Tier {
    /// It applies above this many prompt tokens.
    pub over: u64,
    /// The factor on input and cache prices.
    pub input: f64,
    /// The factor on the output price.
    pub output: f64,
}

/// US dollars for one token of each kind, in a request of a given length.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rates {
    pub input: f64,
    pub output: f64,
    pub read: f64,
    pub write: f64,
    pub write_long: f64,
}

impl Prices {
    pub(super) fn rates(&self, tiers: &[Tier], prompt_tokens: u64) -> Rates {
        let tier = tiers.iter().filter(|tier| prompt_tokens > tier.over).max_by_key(|t| t.over);
        let (on_input, on_output) = tier.map_or((1.0, 1.0), |tier| (tier.input, tier.output));
        let prompt_rate = |price: Option<f64>| price.unwrap_or(self.input) * on_input / 1e6;
        Rates {
            input: prompt_rate(None),
            output: self.output * on_output / 1e6,
            read: prompt_rate(self.read),
            write: prompt_rate(self.write),
            write_long: prompt_rate(self.write_long.or(self.write)),
        }
    }

    pub(super) fn amounts(&self) -> impl Iterator<Item = f64> {
        [Some(self.input), Some(self.output), self.read, self.write, self.write_long]
            .into_iter()
            .flatten()
    }
}
