//! Records in, in order; each one's bill and its estimate for the other way of sending it out.
//!
//! Both sides get the same cache state, reply and prices, so the provider's own discount is never
//! counted as a saving, and what a cut writes again is counted against it.

use std::collections::HashMap;

use super::log::Exchange;
use super::totals::{Priced, Totals};
use crate::api::reply::BilledUsage;
use crate::model::Model;
use crate::settings::Settings;

/// The shortest life of any provider's cache, and that of a long-lived entry, in seconds.
const CACHE_LIFE: i64 = 5 * 60;
const LONG_CACHE_LIFE: i64 = 60 * 60;

/// How much a history must have grown before its bills correct our estimates.
const MIN_GAUGED_TOKENS: u64 = 5_000;

pub struct Tally {
    settings: Settings,
    models: HashMap<String, Model>,
    /// The latest billed request of each conversation.
    latest: HashMap<String, Earlier>,
    pub totals: Totals,
}

#[derive(Clone, Copy)]
struct Earlier {
    time: i64,
    billed: BilledUsage,
    other: BilledUsage,
    /// Our estimate of the history that was sent.
    sent_tokens: u64,
    /// How far that is from our estimate of the other.
    gap: u64,
    gauge: Gauge,
}

/// How much a conversation has grown between cuts, by the provider's count and by ours.
#[derive(Clone, Copy, Default)]
struct Gauge {
    billed: u64,
    estimated: u64,
}

impl Gauge {
    fn after(earlier: Earlier, billed: BilledUsage, sent_tokens: u64) -> Option<Self> {
        let more_billed = billed.prompt().checked_sub(earlier.billed.prompt())?;
        let more_estimated = sent_tokens.checked_sub(earlier.sent_tokens)?;
        Some(Self {
            billed: earlier.gauge.billed.saturating_add(more_billed),
            estimated: earlier.gauge.estimated.saturating_add(more_estimated),
        })
    }

    fn correct(self, tokens: u64) -> u64 {
        if self.estimated < MIN_GAUGED_TOKENS {
            return tokens;
        }
        (tokens as f64 * (self.billed as f64 / self.estimated as f64).clamp(0.5, 2.0)) as u64
    }
}

impl Tally {
    pub fn new(settings: Settings) -> Self {
        Self { settings, models: HashMap::new(), latest: HashMap::new(), totals: Totals::default() }
    }

    pub fn add(&mut self, exchange: &Exchange) -> Option<Priced> {
        let priced = exchange.usage.map(|billed| self.price(exchange, billed));
        self.totals.add(exchange, priced);
        priced
    }

    fn price(&mut self, exchange: &Exchange, billed: BilledUsage) -> Priced {
        let earlier = self.latest.get(&exchange.conversation).copied();
        let other = other_way(exchange, billed, earlier);
        let (sent_tokens, unsent_tokens) = sent_and_unsent(exchange);
        let gap = sent_tokens.abs_diff(unsent_tokens);
        let grown = earlier.filter(|_| !exchange.effect.is_cut);
        let gauge = grown.and_then(|earlier| Gauge::after(earlier, billed, sent_tokens));
        let gauge = gauge.or(earlier.map(|it| it.gauge)).unwrap_or_default();
        let earlier = Earlier { time: exchange.time, billed, other, sent_tokens, gap, gauge };
        self.latest.insert(exchange.conversation.clone(), earlier);
        let model = self.models.entry(exchange.model.clone());
        let model = model.or_insert_with_key(|id| self.settings.model(Some(id)));
        let (text, snap) = if exchange.measuring { (billed, other) } else { (other, billed) };
        // What the provider took did fit, whatever the table of models says.
        let window = model.window.max(billed.prompt());
        let saved = match (dollars(model, text), dollars(model, snap)) {
            // The frames may have caused the refusal, so all that it cost is lost.
            (_, Some(snap)) if exchange.refused && exchange.effect.frames > 0 => {
                Some(if exchange.measuring { 0.0 } else { -snap })
            }
            (Some(text_dollars), Some(snap)) if text.prompt() <= window => {
                Some(text_dollars - snap)
            }
            _ => None,
        };
        Priced {
            window,
            text_tokens: text.prompt(),
            snap_tokens: snap.prompt(),
            dollars: dollars(model, billed),
            saved_dollars: saved,
        }
    }
}

/// The usage of the request that was not sent: the text, or when measuring, the frames.
fn other_way(exchange: &Exchange, billed: BilledUsage, earlier: Option<Earlier>) -> BilledUsage {
    let Exchange { effect, measuring, .. } = *exchange;
    if effect.tokens_before == effect.tokens_after {
        return billed;
    }
    let (sent, unsent) = sent_and_unsent(exchange);
    let gauge = earlier.map(|it| it.gauge).unwrap_or_default();
    let (sent, unsent) = (gauge.correct(sent), gauge.correct(unsent));
    let prompt = match earlier {
        // Until the next cut both ways grow alike, whatever the gauge has learned since.
        Some(it)
            if !effect.is_cut && it.gap == effect.tokens_before.abs_diff(effect.tokens_after) =>
        {
            it.other.prompt().saturating_add(billed.prompt()).saturating_sub(it.billed.prompt())
        }
        _ => billed.prompt().saturating_add(unsent).saturating_sub(sent),
    };
    let read = match earlier {
        _ if measuring && effect.is_cut => billed.read.min(effect.fixed_tokens),
        // Both ways share what comes before the history, and differ in what the earlier one left.
        Some(earlier) if billed.read > earlier.billed.prompt() / 2 && !effect.is_cut => {
            let missed = earlier.billed.prompt().saturating_sub(billed.read);
            earlier.other.prompt().saturating_sub(missed)
        }
        // A cut hides whether the cache was warm. In doubt it was, which claims the least.
        Some(earlier) if effect.is_cut && may_be_warm(exchange, billed, earlier) => {
            earlier.other.prompt()
        }
        // The first request after a restart can still find the record in the cache.
        None if billed.read > effect.fixed_tokens.saturating_add(sent / 2) => {
            billed.read.saturating_add(unsent).saturating_sub(sent)
        }
        _ => billed.read,
    };
    let read = read.min(prompt);
    let fresh = prompt - read;
    // What is not read is billed as the sent request's was.
    let mut other = BilledUsage { read, output: billed.output, ..BilledUsage::default() };
    let written = fresh.saturating_sub(billed.input);
    match (billed.write, billed.write_long) {
        (0, 0) => other.input = fresh,
        (short, long) if long > short => {
            (other.input, other.write_long) = (fresh - written, written)
        }
        _ => (other.input, other.write) = (fresh - written, written),
    }
    other
}

fn sent_and_unsent(&Exchange { effect, measuring, .. }: &Exchange) -> (u64, u64) {
    match measuring {
        true => (effect.tokens_before, effect.tokens_after),
        false => (effect.tokens_after, effect.tokens_before),
    }
}

fn may_be_warm(exchange: &Exchange, billed: BilledUsage, earlier: Earlier) -> bool {
    let life = if earlier.billed.write_long > 0 { LONG_CACHE_LIFE } else { CACHE_LIFE };
    let was_cached = earlier.billed.input < earlier.billed.prompt();
    billed.read > 0 || was_cached && exchange.time.saturating_sub(earlier.time) <= life
}

fn dollars(model: &Model, usage: BilledUsage) -> Option<f64> {
    let rates = model.rates(usage.prompt())?;
    let parts = [
        (usage.input, rates.input),
        (usage.read, rates.read),
        (usage.write, rates.write),
        (usage.write_long, rates.write_long),
        (usage.output, rates.output),
    ];
    Some(parts.into_iter().map(|(tokens, rate)| tokens as f64 * rate).sum())
}
