//! Stats in, one offline HTML page out: each run's context and cost, request by request.

use std::collections::HashMap;

use askama::Template;

use super::totals::Priced;
use super::{Exchange, ProxyRun, Stats, money};
use crate::numbers::thousands;
use crate::report::plot::{Axes, tick_step};

/// How many of the latest runs are drawn.
const MAX_RUNS: usize = 20;

#[derive(Template)]
#[template(path = "stats.html")]
struct StatsPage<'a> {
    stats: &'a Stats,
    runs: Vec<(&'a ProxyRun, Vec<Chart>)>,
}

struct Chart {
    title: &'static str,
    axes: Axes,
    /// As an SVG `polyline` takes them.
    text: String,
    snap: String,
    cuts: Vec<f64>,
    window: Option<f64>,
}

/// A request's values as text and with frames, and whether it made a cut.
type Point = (f64, f64, bool);

pub fn html(stats: &Stats) -> String {
    let runs = stats.runs.iter().rev().take(MAX_RUNS);
    let runs = runs.map(|run| (run, context(run).into_iter().chain(cost(run)).collect()));
    StatsPage { stats, runs: runs.collect() }.render().expect("a string takes any text")
}

/// Of the conversation with the most requests: subagents would make a saw of the line.
fn context(run: &ProxyRun) -> Option<Chart> {
    let mut conversations: HashMap<&str, Vec<&(Exchange, Priced)>> = HashMap::new();
    for request in &run.priced {
        conversations.entry(&request.0.conversation).or_default().push(request);
    }
    let (_, longest) = conversations.into_iter().max_by_key(|(name, it)| (it.len(), *name))?;
    let point = |(exchange, priced): &&(Exchange, Priced)| {
        (priced.text_tokens as f64, priced.snap_tokens as f64, exchange.effect.is_cut)
    };
    let points: Vec<_> = longest.iter().map(point).collect();
    let window = longest.last().map(|(_, priced)| priced.window as f64);
    let title = "Prompt tokens in the longest conversation";
    Chart::new(title, &points, window, |tokens| thousands(tokens as u64))
}

fn cost(run: &ProxyRun) -> Option<Chart> {
    let sums = run.priced.iter().scan((0.0, 0.0), |(text, snap), (exchange, priced)| {
        let (billed, saved) = (priced.dollars.unwrap_or(0.0), priced.saved_dollars.unwrap_or(0.0));
        *text += if exchange.measuring { billed } else { billed + saved };
        *snap += if exchange.measuring { billed - saved } else { billed };
        Some((*text, *snap, exchange.effect.is_cut))
    });
    Chart::new("Cost of all requests so far", &sums.collect::<Vec<_>>(), None, money)
}

impl Chart {
    fn new(
        title: &'static str,
        points: &[Point],
        window: Option<f64>,
        label: fn(f64) -> String,
    ) -> Option<Self> {
        let most = points.iter().map(|&(text, snap, _)| text.max(snap)).reduce(f64::max);
        let most = most.filter(|&most| most > 0.0 && points.len() > 1)?;
        let axes = Axes::new(points.len() as f64, most, tick_step(most).max(0.01), label);
        let numbered = || (1u32..).map(f64::from).zip(points);
        Some(Self {
            title,
            text: axes.line(numbered().map(|(request, point)| (request, point.0))),
            snap: axes.line(numbered().map(|(request, point)| (request, point.1))),
            cuts: numbered().filter(|(_, it)| it.2).map(|(request, _)| axes.x(request)).collect(),
            window: window.map(|window| axes.y(window)).filter(|&y| y >= 0.0),
            axes,
        })
    }
}
