//! A bundle in, one HTML page out: the handoff, the frames beside the exact turns, and the costs.
//!
//! The page holds everything that it shows and may load nothing. Whatever came from a transcript is
//! escaped by the template or set as text by the script. The same bundle gives the same bytes.

mod frames;
mod handoff;
pub(crate) mod plot;

use std::fmt::Display;

use askama::Template;
use jiff::Timestamp;
use serde::Serialize;

use crate::bundle::{Bundle, Frame, History, Manifest};
use crate::cost::{Cache, Choice, Comparison, Strategy};
use crate::error::{Error, Result};
use crate::fold::Cut;
use crate::handoff::Piece;
use crate::lookup::Shown;
use crate::numbers::thousands;
use crate::turn::{LossKind, TurnNo, numbered};
use handoff::ReportHandoff;

/// Each comes after those that it imports.
const SCRIPTS: [&str; 5] = [
    include_str!("page/page.js"),
    include_str!("page/frames.js"),
    include_str!("page/text.js"),
    include_str!("page/search.js"),
    include_str!("page/report.js"),
];

#[derive(Template)]
#[template(path = "report.html")]
struct ReportPage<'a> {
    manifest: &'a Manifest,
    title: &'a str,
    handoff: ReportHandoff,
    /// When the handoff's file was last changed.
    saved: Timestamp,
    pictures: Vec<frames::Picture>,
    /// Whether this release still lays the frames out as they were drawn.
    has_outlines: bool,
    costs: &'a Comparison,
    plot: Option<plot::Plot>,
    /// The turns, their outlines, the frames and the cuts as JSON, for the script.
    data: String,
    /// Lets the page's own script run, and no other.
    nonce: String,
}

/// What the page's script reads.
#[derive(Serialize)]
struct ScriptData<'a> {
    turns: Vec<Shown<'a>>,
    outlines: &'a [frames::Outline],
    frames: &'a [Frame],
    cuts: &'a [Cut],
    history: History,
}

/// The report on a bundle whose handoff was last `saved` at that time.
pub fn html(bundle: &Bundle, saved: Timestamp, costs: &Comparison) -> Result<String> {
    let manifest = &bundle.manifest;
    let cannot = |cause: &dyn Display| Error::Bundle(format!("cannot make the report: {cause}"));
    let (outlines, (handoff, thumbnails)) = rayon::join(
        || frames::outlines(bundle),
        || (ReportHandoff::of(bundle), frames::thumbnails(bundle)),
    );
    let has_outlines = outlines.is_some();
    let outlines = outlines.unwrap_or_default();
    let data = ScriptData {
        turns: numbered(&bundle.turns).map(|(no, turn)| Shown::new(no, turn)).collect(),
        outlines: &outlines,
        frames: &manifest.frames,
        cuts: &manifest.cuts,
        history: manifest.history,
    };
    let (data, pictures) = rayon::join(
        || serde_json::to_string(&data),
        || frames::pictures(bundle, &thumbnails?, &outlines, &handoff.evidence()),
    );
    let (data, pictures) = (data.map_err(|cause| cannot(&cause))?, pictures?);
    // Room that is not used costs nothing, and a page that grew would be copied.
    let picture_bytes: usize = pictures.iter().map(|picture| picture.png.0.len()).sum();
    let mut html = String::with_capacity(2 * (ReportPage::SIZE_HINT + picture_bytes + data.len()));
    // A text cannot hold its own hash, so no content can know this.
    let mut nonce = blake3::Hasher::new();
    nonce.update(data.as_bytes()).update(bundle.handoff.markdown.as_bytes());
    let page = ReportPage {
        manifest,
        title: manifest.session.title.as_deref().unwrap_or("Session report"),
        handoff,
        saved,
        pictures,
        has_outlines,
        costs,
        plot: plot::Plot::of(costs),
        data,
        nonce: nonce.finalize().to_hex().to_string(),
    };
    page.render_into(&mut html).map_err(|cause| cannot(&cause))?;
    Ok(html)
}

impl ReportPage<'_> {
    const STYLES: [&'static str; 6] = [
        include_str!("page/report.css"),
        include_str!("page/overview.css"),
        include_str!("page/handoff.css"),
        include_str!("page/viewer.css"),
        include_str!("page/chart.css"),
        include_str!("page/costs.css"),
    ];

    /// The modules as one, since a page in one file has nothing to import from.
    fn script() -> String {
        let lines = SCRIPTS.into_iter().flat_map(|script| script.split_inclusive('\n'));
        lines.filter(|line| !line.starts_with("import ")).collect()
    }

    /// What the message takes, and when. The manifest's figure predates any edit of the handoff, so
    /// it serves only if the edited one no longer fits beside this history.
    fn message_tokens(&self) -> (u64, &'static str) {
        let Manifest { tokens, history, .. } = self.manifest;
        match self.costs.render.as_ref().filter(|render| render.history == *history) {
            Some(render) => (tokens.frames.saturating_add(render.tokens.text), "now"),
            None => (tokens.message(), "at the render"),
        }
    }

    /// How many times the message goes into the history as text.
    fn gain(&self) -> f64 {
        self.manifest.tokens.as_text as f64 / self.message_tokens().0.max(1) as f64
    }

    fn strategy(&self, name: &str) -> Option<&Strategy> {
        self.costs.strategies.iter().find(|strategy| strategy.name == name)
    }

    /// What the requests to come cost if the text is kept.
    fn kept_dollars(&self) -> Option<f64> {
        self.strategy("text")?.dollars
    }

    /// What they cost in a fresh session that opens with this bundle.
    fn own_dollars(&self) -> Option<f64> {
        match self.manifest.history {
            History::Frames => self.strategy(self.manifest.profile.name())?.dollars,
            History::Omitted => self.strategy("handoff")?.dollars,
            History::Text => None,
        }
    }

    /// How many turns are missing from the frames, or else shortened in them.
    fn cut_turns(&self, dropped: bool) -> u64 {
        let cuts = self.manifest.cuts.iter().filter(|cut| cut.dropped == dropped);
        cuts.map(|cut| u64::from(cut.turns[1].saturating_sub(cut.turns[0])) + 1).sum()
    }

    /// A word for what the frames lack of a turn, if anything.
    fn cut_label(&self, turn: &TurnNo) -> Option<&'static str> {
        cut_of(&self.manifest.cuts, *turn).map(|cut| if cut.dropped { "left out" } else { "cut" })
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

fn cut_of(cuts: &[Cut], turn: TurnNo) -> Option<&Cut> {
    cuts.get(cuts.partition_point(|cut| cut.turns[1] < turn)).filter(|cut| cut.turns[0] <= turn)
}

/// A whole number with thousands separators. Templates pass numbers of any type, by reference.
fn count(number: impl ToString) -> String {
    number.to_string().parse().map_or_else(|_| number.to_string(), thousands)
}
