//! Sums over requests, and how they are put into words.

use serde::Serialize;

use super::log::Exchange;
use crate::api::reply::BilledUsage;
use crate::numbers::thousands;

/// A request that the provider gave usage for.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Priced {
    pub window: u64,
    /// The prompt as text and with frames: one is the provider's count, the other an estimate.
    pub text_tokens: u64,
    pub snap_tokens: u64,
    /// `None` without prices.
    pub dollars: Option<f64>,
    /// What text costs more than frames. `None` also if the text would not fit the window.
    pub saved_dollars: Option<f64>,
}

#[derive(Clone, Debug, Default, Serialize)]
pub struct Totals {
    pub requests: u64,
    /// Of those, how many got an error or no reply.
    pub errors: u64,
    /// How many others gave no usage. They are in no sum of tokens or dollars.
    pub without_usage: u64,
    /// How many were for a model with no known price. They are in no sum of dollars.
    pub without_price: u64,
    /// How many would not have fitted the window as text. No saving is claimed for them.
    pub past_window: u64,
    pub tokens: BilledUsage,
    /// Billed tokens at list prices.
    pub dollars: f64,
    /// The estimate of what text would have cost more; negative for a loss.
    pub saved_dollars: f64,
    /// The same for requests that were only measured, and so went as text.
    pub would_save_dollars: Option<f64>,
    pub cuts: u64,
    pub refusals: u64,
    pub lookups: u64,
    /// How often compacting failed.
    pub failures: u64,
    /// In how many conversations drawing was stopped after refusals.
    pub stopped_drawing: u64,
    /// The largest share of a context window that a prompt took, and that its text would have.
    pub peak_share: f64,
    pub peak_text_share: f64,
    pub on_plan: bool,
    /// The share of the plan's usage window that was spent, as last reported.
    pub plan_used: Option<f64>,
}

impl Totals {
    pub(super) fn add(&mut self, exchange: &Exchange, priced: Option<Priced>) {
        let is_error = exchange.status.is_none_or(|status| status >= 400);
        self.requests += 1;
        self.errors += u64::from(is_error);
        self.cuts += u64::from(exchange.effect.is_cut && !exchange.measuring);
        self.refusals += u64::from(exchange.refused);
        self.lookups = self.lookups.saturating_add(exchange.lookups);
        self.failures += u64::from(exchange.effect.failed);
        self.stopped_drawing += u64::from(exchange.stopped_drawing);
        self.on_plan |= exchange.on_plan;
        self.plan_used = exchange.plan_used.or(self.plan_used);
        let (Some(usage), Some(priced)) = (exchange.usage, priced) else {
            self.without_usage += u64::from(!is_error);
            return;
        };
        let sum = self.tokens;
        self.tokens = BilledUsage {
            input: sum.input.saturating_add(usage.input),
            read: sum.read.saturating_add(usage.read),
            write: sum.write.saturating_add(usage.write),
            write_long: sum.write_long.saturating_add(usage.write_long),
            output: sum.output.saturating_add(usage.output),
        };
        self.without_price += u64::from(priced.dollars.is_none());
        self.past_window += u64::from(priced.text_tokens > priced.window);
        self.dollars += priced.dollars.unwrap_or_default();
        *match exchange.measuring {
            true => self.would_save_dollars.get_or_insert_default(),
            false => &mut self.saved_dollars,
        } += priced.saved_dollars.unwrap_or_default();
        let share = |tokens: u64| tokens as f64 / priced.window.max(1) as f64;
        self.peak_share = self.peak_share.max(share(usage.prompt()));
        self.peak_text_share = self.peak_text_share.max(share(priced.text_tokens));
    }

    /// Whether any request has a price.
    pub fn is_priced(&self) -> bool {
        self.dollars > 0.0
    }

    /// The bill and the saving or loss.
    pub fn money(&self) -> String {
        let (billed, saved) = (money(self.dollars), self.saved_dollars);
        let billed = if self.on_plan { billed + " at list prices" } else { billed + " billed" };
        match self.would_save_dollars {
            Some(would) if saved == 0.0 => {
                let verb = if would < 0.0 { "lost" } else { "saved" };
                format!("{billed}, frames would have {verb} about {}", money(would.abs()))
            }
            _ if saved == 0.0 => billed,
            _ => {
                let verb = if saved < 0.0 { "lost" } else { "saved" };
                format!("{billed}, about {} {verb} against text", money(saved.abs()))
            }
        }
    }

    pub fn window(&self) -> String {
        let (sent, text) = (percent(self.peak_share), percent(self.peak_text_share));
        let as_text = if sent == text { String::new() } else { format!(" ({text} as text)") };
        format!("context at most {sent} of the window{as_text}")
    }

    /// Whatever qualifies the figures or went wrong.
    pub fn remarks(&self) -> Vec<String> {
        let of_requests = [
            (self.past_window, "would not have fitted as text (no saving claimed)"),
            (self.without_usage, "gave no usage"),
            (self.without_price, "had no known price"),
            (self.errors, "got an error or no reply"),
            (self.failures, "could not be compacted further"),
        ];
        let of_requests = of_requests.into_iter().filter(|&(count, _)| count > 0);
        let stopped = (self.stopped_drawing > 0).then(|| {
            let conversations = counted(self.stopped_drawing, "conversation");
            format!("stopped drawing in {conversations} after repeated refusals")
        });
        let plan = self.plan_used.map(|used| format!("{} of the plan's limit used", percent(used)));
        let remarks =
            of_requests.map(|(count, what)| format!("{} {what}", counted(count, "request")));
        remarks.chain(stopped).chain(plan).collect()
    }

    /// All that matters, on one line.
    pub fn sentence(&self) -> String {
        let counts = [(self.cuts, "cut"), (self.lookups, "lookup"), (self.refusals, "refusal")];
        let counts = counts.into_iter().filter(|&(count, _)| count > 0);
        let counts = [(self.requests, "request")].into_iter().chain(counts);
        let mut parts =
            vec![counts.map(|(n, noun)| counted(n, noun)).collect::<Vec<_>>().join(", ")];
        if self.tokens.prompt() > 0 {
            let (prompt, output) = (thousands(self.tokens.prompt()), thousands(self.tokens.output));
            parts.push(format!("{prompt} tokens in, {output} out"));
            parts.extend(self.is_priced().then(|| self.money()));
            parts.extend((self.on_plan || !self.is_priced()).then(|| self.window()));
        }
        parts.extend(self.remarks());
        parts.join("; ")
    }
}

pub fn money(dollars: f64) -> String {
    let sign = if dollars <= -0.005 { "-" } else { "" };
    format!("{sign}${:.2}", dollars.abs())
}

pub fn percent(share: f64) -> String {
    format!("{:.0}%", share * 100.0)
}

pub fn counted(count: u64, noun: &str) -> String {
    format!("{} {noun}{}", thousands(count), if count == 1 { "" } else { "s" })
}
