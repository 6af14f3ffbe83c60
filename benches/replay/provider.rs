//! A provider that bills requests by Anthropic's rules, with a cache that never expires.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::Value;
use snapctx::internals::model::Rates;

const CHARS_PER_TOKEN: f64 = 2.3;
const REPLY_TOKENS: f64 = 400.0;
/// How many blocks before a mark the cache is looked up.
const LOOKBACK: usize = 20;

#[derive(Default)]
pub struct Provider {
    cached: HashSet<u64>,
    pub dollars: f64,
    pub peak_tokens: f64,
}

impl Provider {
    pub fn bill(&mut self, request: &Value, rates: Rates) {
        let messages =
            request["messages"].as_array().into_iter().flatten().map(|it| &it["content"]);
        let blocks =
            [&request["system"]].into_iter().chain(messages).filter_map(Value::as_array).flatten();
        let (mut hasher, mut total) = (DefaultHasher::new(), 0.0);
        let (mut prefixes, mut marks) = (Vec::new(), Vec::new());
        for block in blocks {
            total += tokens(block, &mut hasher);
            marks.extend(block.get("cache_control").map(|_| prefixes.len()));
            prefixes.push((hasher.finish(), total));
        }
        assert!(marks.len() <= 4, "more than four cache marks");
        let near = marks.iter().flat_map(|&mark| &prefixes[mark.saturating_sub(LOOKBACK)..=mark]);
        let read =
            near.filter(|(key, _)| self.cached.contains(key)).map(|it| it.1).fold(0.0, f64::max);
        let written = marks.last().map_or(0.0, |&mark| prefixes[mark].1 - read);
        self.cached.extend(marks.iter().map(|&mark| prefixes[mark].0));
        self.dollars += read * rates.read
            + written * rates.write
            + (total - read - written) * rates.input
            + REPLY_TOKENS * rates.output;
        self.peak_tokens = self.peak_tokens.max(total);
    }
}

/// A block's tokens. All of it but its cache mark goes into `hasher`.
fn tokens(value: &Value, hasher: &mut DefaultHasher) -> f64 {
    match value {
        Value::Object(_) if value["type"] == "image" => {
            let data = value["source"]["data"].as_str().unwrap();
            (data.len(), &data[data.len() - 64..]).hash(hasher);
            let header = BASE64_STANDARD.decode(&data[..32]).unwrap();
            let patches =
                |at: usize| u32::from_be_bytes(*header[at..].first_chunk().unwrap()).div_ceil(28);
            f64::from(patches(16) * patches(20))
        }
        Value::Object(fields) => {
            fields.iter().filter(|it| it.0 != "cache_control").map(|it| tokens(it.1, hasher)).sum()
        }
        Value::Array(items) => items.iter().map(|it| tokens(it, hasher)).sum(),
        other => {
            let text = other.as_str().unwrap_or_default();
            text.hash(hasher);
            text.chars().count() as f64 / CHARS_PER_TOKEN
        }
    }
}

/// All of a value's text, without images, spacing, quoting or a read's line numbers.
pub fn bare_text(value: &Value, bare: &mut String) {
    match value {
        Value::Object(fields) => {
            fields.iter().filter(|it| it.0 != "source").for_each(|it| bare_text(it.1, bare))
        }
        Value::Array(items) => items.iter().for_each(|it| bare_text(it, bare)),
        other => {
            for line in other.as_str().unwrap_or_default().lines() {
                let line = line.strip_prefix("> ").unwrap_or(line);
                let unnumbered = line.trim_start().trim_start_matches(|c: char| c.is_ascii_digit());
                let rest = unnumbered
                    .strip_prefix(['→', '\t'])
                    .filter(|_| unnumbered.len() < line.trim_start().len());
                bare.extend(rest.unwrap_or(line).split_whitespace());
            }
        }
    }
}
