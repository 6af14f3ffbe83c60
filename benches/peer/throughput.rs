//! The same text to PNGs through each library, in a warm process and on every core.
//!
//! snap does not fold the text here, so that both draw every character. snapcompact is given its two
//! densest shapes: it draws the densest by resampling, which is slower than the other.

use std::path::Path;
use std::time::Instant;

use anyhow::Context;
use rayon::prelude::*;
use snapctx::internals::fold::{Document, Ink, Passage, Span};
use snapctx::internals::frame::{self, Page};
use snapctx::internals::turn::numbered;
use snapctx::{Input, Profile, Size, Turn};

use crate::support::figure;
use crate::{driver, heading, median, row};

const SHAPES: [&str; 2] = ["6x6u-bw", "5x8-bw"];
const RUNS: usize = 5;

pub fn run(transcript: &Path) -> anyhow::Result<()> {
    let turns = snapctx::internals::cleaned(Input::Path(transcript))?.turns;
    let text: String = turns.iter().flat_map(|turn| [&turn.text, "\n"]).collect();
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, &text)?;
    let chars = text.chars().count();

    let ours = median((0..RUNS).map(|_| draw(&turns)).collect::<anyhow::Result<_>>()?);
    heading(&["Library", "Million characters a second"]);
    let report = |name: &str, seconds: f64| row(&[name, &figure(chars as f64 / seconds / 1e6)]);
    report("`snap`, `balanced`", ours);
    for shape in SHAPES {
        let seconds = driver::ask("render", file.path(), [shape, &RUNS.to_string()])?;
        report(&format!("snapcompact, `{shape}`"), median(seconds));
    }
    Ok(())
}

/// The seconds that it takes to lay out, draw and encode the turns.
fn draw(turns: &[Turn]) -> anyhow::Result<f64> {
    let start = Instant::now();
    let passages = numbered(turns).map(|(no, turn)| {
        let badge = Span { ink: Ink::Badge, text: no.to_string() };
        let text = Span { ink: Ink::Text, text: turn.text.clone() };
        Passage { turns: [no, no], spans: vec![badge, text] }
    });
    let document = Document { passages: passages.collect(), ..Document::default() };
    let size = Size { width: 1568, height: 1568 };
    let pages = frame::layout(&document, Profile::Balanced, size, usize::MAX)
        .pages()
        .context("no layout")?;
    std::hint::black_box(pages.par_iter().map(Page::png).collect::<Vec<_>>());
    Ok(start.elapsed().as_secs_f64())
}
