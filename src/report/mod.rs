//! A bundle in, one HTML page out: the handoff, the frames beside the exact turns, and the costs.
//!
//! The page holds everything that it shows and may load nothing. Whatever came from a transcript is
//! escaped by the template or set as text by the script. The same bundle gives the same bytes.

mod frames;
mod handoff;
pub(crate) mod plot;

use askama::Template;

use crate::bundle::{Bundle, History, Manifest};
use crate::cost::{Cache, Choice, Comparison};
use crate::error::{Error, Result};
use crate::handoff::for_reader;
use crate::lookup::Shown;
use crate::numbers::thousands;
use crate::turn::numbered;

#[derive(Template)]
#[template(path = "report.html")]
struct ReportPage<'a> {
    manifest: &'a Manifest,
    title: &'a str,
    sections: Vec<handoff::ReportSection<'a>>,
    pictures: Vec<frames::Picture>,
    /// Whether this release still lays the frames out as they were drawn.
    has_outlines: bool,
    costs: &'a Comparison,
    plot: Option<plot::Plot>,
    /// The turns and their outlines as JSON, for the script.
    data: String,
    /// Lets the page's own script run, and no other.
    nonce: String,
}

/// The report on a bundle.
pub fn html(bundle: &Bundle, costs: &Comparison) -> Result<String> {
    let manifest = &bundle.manifest;
    let markdown = for_reader(&bundle.handoff, &bundle.turns);
    let sections = handoff::sections(&markdown, bundle.turns.len());
    let outlines = frames::outlines(bundle);
    let has_outlines = outlines.is_some();
    let outlines = outlines.unwrap_or_default();
    let pictures = frames::pictures(bundle, &outlines, &handoff::evidence(&sections))?;
    let turns: Vec<_> = numbered(&bundle.turns).map(|(no, turn)| Shown::new(no, turn)).collect();
    let data = serde_json::json!({"turns": turns, "outlines": outlines}).to_string();
    // A text cannot hold its own hash, so no content can know this.
    let nonce =
        blake3::Hasher::new().update(data.as_bytes()).update(markdown.as_bytes()).finalize();
    let page = ReportPage {
        manifest,
        title: manifest.session.title.as_deref().unwrap_or("Session report"),
        sections,
        pictures,
        has_outlines,
        costs,
        plot: plot::Plot::of(costs),
        data,
        nonce: nonce.to_hex().to_string(),
    };
    page.render().map_err(|cause| Error::Bundle(format!("cannot make the report: {cause}")))
}

impl ReportPage<'_> {
    const STYLES: [&'static str; 3] = [
        include_str!("page/report.css"),
        include_str!("page/viewer.css"),
        include_str!("page/costs.css"),
    ];
    const SCRIPT: &'static str = include_str!("page/report.js");

    /// How many times the message goes into the history as text.
    fn gain(&self) -> f64 {
        let tokens = self.manifest.tokens;
        tokens.as_text as f64 / tokens.message().max(1) as f64
    }

    fn advice(&self) -> &'static str {
        match self.costs.recommendation.choice {
            Choice::CarryOn => "Carry on",
            Choice::Snap => "Snap",
            Choice::Handoff => "Hand off alone",
        }
    }

    /// The class that gives a strategy its colour. Frames in other profiles share one.
    fn colour<'n>(&self, strategy: &'n str) -> &'n str {
        match strategy {
            "text" | "handoff" | "summary" | "elide" => strategy,
            profile if profile == self.costs.profile.name() => "frames",
            _ => "other",
        }
    }
}

/// A whole number with thousands separators. Templates pass numbers of any type, by reference.
fn count(number: impl ToString) -> String {
    number.to_string().parse().map_or_else(|_| number.to_string(), thousands)
}
