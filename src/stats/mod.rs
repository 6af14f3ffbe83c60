//! What proxied sessions were billed, beside an estimate of the other way of sending them.

mod log;
mod page;
mod tally;
mod totals;

use serde::Serialize;

use crate::error::Result;
use crate::settings::Settings;
pub use log::{Effect, Exchange, MAX_MODEL_CHARS, RunLog, prune};
pub use page::html;
pub use tally::Tally;
use totals::Priced;
pub use totals::{Totals, counted, money, percent};

/// Names the run that a process belongs to.
pub const RUN_VARIABLE: &str = "SNAP_RUN";

/// Which runs to read.
pub enum Which<'a> {
    All,
    /// The one with the latest request.
    Latest,
    Named(&'a str),
}

#[derive(Serialize)]
pub struct Stats {
    #[serde(flatten)]
    pub totals: Totals,
    /// Lines of the records that could not be read, and so are in no figure.
    pub damaged_records: u64,
    /// In the order in which they began.
    pub runs: Vec<ProxyRun>,
}

/// All that went through one proxy.
#[derive(Serialize)]
pub struct ProxyRun {
    pub name: String,
    #[serde(flatten)]
    pub totals: Totals,
    /// The median wait for a reply's headers.
    pub first_byte_ms: Option<u64>,
    #[serde(skip)]
    priced: Vec<(Exchange, Priced)>,
}

impl Stats {
    pub fn read(which: Which, settings: Settings) -> Result<Self> {
        let name =
            |path: &std::path::Path| path.file_stem().unwrap_or_default().display().to_string();
        let mut paths = log::runs()?;
        match which {
            Which::All => {}
            Which::Latest => {
                let latest = paths.into_iter().rev().min_by_key(|it| crate::private_files::age(it));
                paths = latest.into_iter().collect();
            }
            Which::Named(wanted) => paths.retain(|path| name(path) == wanted),
        }
        // One tally for all, since a conversation may go on in a later run.
        let mut tally = Tally::new(settings);
        let (mut runs, mut damaged_records) = (Vec::new(), 0);
        for path in paths {
            let (exchanges, damaged) = log::read(&path)?;
            damaged_records += damaged;
            let mut waits: Vec<_> = exchanges.iter().filter_map(|it| it.first_byte_ms).collect();
            waits.sort_unstable();
            let (mut totals, mut priced) = (Totals::default(), Vec::new());
            for exchange in exchanges {
                let price = tally.add(&exchange);
                totals.add(&exchange, price);
                priced.extend(price.map(|price| (exchange, price)));
            }
            let first_byte_ms = waits.get(waits.len() / 2).copied();
            runs.push(ProxyRun { name: name(&path), totals, first_byte_ms, priced });
        }
        Ok(Self { totals: tally.totals, damaged_records, runs })
    }

    /// The context of the latest request and the money so far, short enough for a status line.
    pub fn status_line(&self) -> String {
        let priced = self.runs.iter().flat_map(|run| &run.priced);
        let latest = priced.rev().find(|(exchange, _)| !exchange.conversation.is_empty());
        let totals = &self.totals;
        let context = latest.map(|(exchange, priced)| {
            let sent = if exchange.measuring { priced.text_tokens } else { priced.snap_tokens };
            format!("context {}", percent(sent as f64 / priced.window.max(1) as f64))
        });
        let parts = [
            context,
            totals.plan_used.map(|used| format!("plan {}", percent(used))),
            (totals.is_priced() && !totals.on_plan).then(|| totals.money()),
            (totals.cuts > 0).then(|| counted(totals.cuts, "cut")),
            (totals.stopped_drawing > 0).then(|| "drawing stopped after refusals".into()),
        ];
        let parts: Vec<_> = parts.into_iter().flatten().collect();
        match parts.is_empty() {
            true => format!("snap: {}", counted(totals.requests, "request")),
            false => format!("snap: {}", parts.join(" · ")),
        }
    }
}
