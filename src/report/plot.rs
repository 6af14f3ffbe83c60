//! Figures in, the coordinates of a chart out.
//!
//! Coordinates are percentages of the plotting area, so that a chart fits any screen while its
//! labels keep their size.

use askama::Template;

use crate::cost::{Comparison, Strategy};

const MAX_POINTS: usize = 200;
/// A line of text, as a share of the height that `costs.css` gives the chart.
const LABEL_HEIGHT: f64 = 5.0;

/// Requests across and a quantity up, which render as grid lines and labels.
#[derive(Template)]
#[template(path = "axes.html")]
pub struct Axes {
    last: f64,
    top: f64,
    /// The positions and labels of the ticks.
    across: Vec<(f64, String)>,
    up: Vec<(f64, String)>,
}

impl Axes {
    /// For so many `requests` and values up to `most`, with a tick at every `step`.
    pub fn new(requests: f64, most: f64, step: f64, label: impl Fn(f64) -> String) -> Self {
        let top = (most / step).ceil() * step;
        let scale = Self { last: requests, top, across: Vec::new(), up: Vec::new() };
        let across = ticks(tick_step(requests).max(1.0), requests);
        Self {
            across: across.map(|n| (scale.x(n), n.to_string())).collect(),
            up: ticks(step, top).map(|value| (scale.y(value), label(value))).collect(),
            ..scale
        }
    }

    pub fn x(&self, request: f64) -> f64 {
        percent(request / self.last)
    }

    /// It is negative for a value above the top.
    pub fn y(&self, value: f64) -> f64 {
        percent(1.0 - value / self.top)
    }

    /// Requests and their values, as an SVG `polyline` takes them.
    pub fn line(&self, points: impl Iterator<Item = (f64, f64)>) -> String {
        points.map(|(request, value)| format!("{},{} ", self.x(request), self.y(value))).collect()
    }
}

/// The cumulative cost of each strategy.
pub struct Plot {
    pub axes: Axes,
    /// The dearest comes first.
    pub curves: Vec<Curve>,
}

pub struct Curve {
    pub name: &'static str,
    pub label: String,
    pub points: String,
    /// The height of the label: where the curve ends, unless another label is there.
    pub label_y: f64,
    /// The request after which it is cheaper than the text, and that point.
    pub break_even: Option<(u32, f64, f64)>,
}

impl Plot {
    /// There is none without prices.
    pub fn of(costs: &Comparison) -> Option<Self> {
        let totals = costs.strategies.iter().filter_map(|strategy| strategy.dollars);
        let most = totals.reduce(f64::max).filter(|most| most.is_normal())?;
        let step = tick_step(most);
        let decimals = if step >= 1.0 { 0 } else { (-step.log10()).ceil().max(2.0) as usize };
        let requests = costs.assumptions.requests.into();
        let axes = Axes::new(requests, most, step, |dollars| format!("${dollars:.decimals$}"));

        let mut curves: Vec<_> = costs.strategies.iter().map(|it| Curve::of(it, &axes)).collect();
        curves.sort_by(|a, b| a.label_y.total_cmp(&b.label_y));
        let mut free = 100.0;
        for curve in curves.iter_mut().rev() {
            curve.label_y = curve.label_y.min(free);
            free = curve.label_y - LABEL_HEIGHT;
        }
        // Labels that were pushed over the top push the others down again.
        for (curve, rank) in curves.iter_mut().zip(0u8..) {
            curve.label_y = curve.label_y.max(f64::from(rank) * LABEL_HEIGHT);
        }
        Some(Self { axes, curves })
    }
}

impl Curve {
    fn of(strategy: &Strategy, axes: &Axes) -> Self {
        let spent = &strategy.cumulative;
        let after = |request: usize| Some((request as f64, *spent.get(request.checked_sub(1)?)?));
        let requests = (1..spent.len()).step_by(spent.len() / MAX_POINTS + 1).chain([spent.len()]);
        Self {
            name: strategy.name,
            label: strategy.label.clone(),
            points: axes.line([(0.0, 0.0)].into_iter().chain(requests.filter_map(after))),
            label_y: axes.y(strategy.dollars.unwrap_or_default()),
            break_even: strategy.break_even.and_then(|request| {
                after(request as usize).map(|(x, y)| (request, axes.x(x), axes.y(y)))
            }),
        }
    }
}

/// 1, 2 or 5 times a power of ten, so that `range` has at most six steps.
pub fn tick_step(range: f64) -> f64 {
    let power = 10f64.powf((range / 6.0).log10().floor());
    [1.0, 2.0, 5.0].into_iter().find(|times| times * power * 6.0 >= range).unwrap_or(10.0) * power
}

fn ticks(step: f64, last: f64) -> impl Iterator<Item = f64> {
    (0u8..).map(move |n| f64::from(n) * step).take_while(move |&tick| tick < last + step / 1000.0)
}

fn percent(share: f64) -> f64 {
    (share * 10_000.0).round() / 100.0
}
