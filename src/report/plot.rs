//! A comparison in, the coordinates of its plot of cumulative cost out.

use crate::cost::{Comparison, Strategy};

/// The plotting area in SVG units. The template leaves room around it for labels.
pub const WIDTH: f64 = 900.0;
pub const HEIGHT: f64 = 300.0;
const MAX_POINTS: usize = 200;
const LABEL_HEIGHT: f64 = 15.0;

pub struct Plot {
    pub curves: Vec<Curve>,
    /// The positions and labels of the ticks.
    pub requests: Vec<(f64, String)>,
    pub dollars: Vec<(f64, String)>,
}

pub struct Curve {
    pub name: &'static str,
    pub label: String,
    /// As an SVG `polyline` takes them.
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
        let dollar_step = tick_step(most);
        let top = (most / dollar_step).ceil() * dollar_step;
        let last = f64::from(costs.assumptions.requests);
        let x = |request: f64| request / last * WIDTH;
        let y = |dollars: f64| (1.0 - dollars / top) * HEIGHT;

        let mut curves: Vec<_> = costs.strategies.iter().map(|it| Curve::of(it, x, y)).collect();
        curves.sort_by(|a, b| b.label_y.total_cmp(&a.label_y));
        let mut free = HEIGHT;
        for curve in &mut curves {
            curve.label_y = curve.label_y.min(free);
            free = curve.label_y - LABEL_HEIGHT;
        }
        // Labels that were pushed over the top push the others down again.
        for (curve, rank) in curves.iter_mut().rev().zip(0u8..) {
            curve.label_y = curve.label_y.max(f64::from(rank) * LABEL_HEIGHT);
        }

        let decimals =
            if dollar_step >= 1.0 { 0 } else { (-dollar_step.log10()).ceil().max(2.0) as usize };
        Some(Self {
            curves,
            requests: ticks(tick_step(last).max(1.0), last)
                .map(|n| (x(n), format!("{n}")))
                .collect(),
            dollars: ticks(dollar_step, top).map(|n| (y(n), format!("${n:.decimals$}"))).collect(),
        })
    }
}

impl Curve {
    fn of(strategy: &Strategy, x: impl Fn(f64) -> f64, y: impl Fn(f64) -> f64) -> Self {
        let spent = &strategy.cumulative;
        let after =
            |request: usize| Some((x(request as f64), y(*spent.get(request.checked_sub(1)?)?)));
        let requests = (1..spent.len()).step_by(spent.len() / MAX_POINTS + 1).chain([spent.len()]);
        let points = [(0.0, HEIGHT)].into_iter().chain(requests.filter_map(after));
        Self {
            name: strategy.name,
            label: strategy.label.clone(),
            points: points.map(|(x, y)| format!("{x:.1},{y:.1} ")).collect(),
            label_y: y(strategy.dollars.unwrap_or_default()),
            break_even: strategy
                .break_even
                .and_then(|request| after(request as usize).map(|(x, y)| (request, x, y))),
        }
    }
}

/// 1, 2 or 5 times a power of ten, so that `range` has at most six steps.
pub fn tick_step(range: f64) -> f64 {
    let power = 10f64.powf((range / 6.0).log10().floor());
    [1.0, 2.0, 5.0].into_iter().find(|times| times * power * 6.0 >= range).unwrap_or(10.0) * power
}

pub fn ticks(step: f64, last: f64) -> impl Iterator<Item = f64> {
    (0u8..).map(move |n| f64::from(n) * step).take_while(move |&tick| tick < last + step / 1000.0)
}
