//! Tests of frames.

mod pages;
mod pixels;
mod text;

use proptest::prelude::*;
use snapctx::internals::fold::{Document, Ink, Passage, Span};
use snapctx::internals::frame::{Page, layout};
use snapctx::{Losses, Profile, Size};

const SMALL: Size = Size { width: 336, height: 224 };
const FULL: Size = Size { width: 1568, height: 1568 };

type Spans = Vec<(Ink, String)>;

/// A passage for each list of spans, numbered from 1 and opened by a badge.
fn document(turns: &[Spans]) -> Document {
    let passages = (1..).zip(turns).map(|(no, spans)| {
        let badge = Span { ink: Ink::Badge, text: format!("{no} out") };
        let spans = spans.iter().map(|(ink, text)| Span { ink: *ink, text: text.into() });
        Passage { turns: [no, no], spans: [badge].into_iter().chain(spans).collect() }
    });
    Document { passages: passages.collect(), ..Document::default() }
}

struct LaidOut {
    pages: Vec<Page>,
    losses: Losses,
}

fn lay_out(turns: &[Spans], profile: Profile, size: Size) -> LaidOut {
    let layout = layout(&document(turns), profile, size, usize::MAX);
    LaidOut { pages: layout.pages().unwrap(), losses: layout.losses().clone() }
}

fn turn(text: &str) -> Spans {
    vec![(Ink::Text, text.to_owned())]
}

/// The first page of one turn.
fn page(text: &str, profile: Profile) -> Page {
    lay_out(&[turn(text)], profile, SMALL).pages.remove(0)
}

/// The pixels of a PNG, as any decoder shows them.
fn decode(png: &[u8]) -> image::GrayImage {
    image::load_from_memory(png).unwrap().into_luma8()
}

fn any_profile() -> impl Strategy<Value = Profile> {
    prop::sample::select(&Profile::ALL[..])
}

/// Turns of words, ids, white space, other scripts, marks and any character at all.
fn any_turns() -> impl Strategy<Value = Vec<Spans>> {
    let piece = prop_oneof![
        8 => "[a-z]{1,9} ",
        2 => "[ -~]{1,90}",
        2 => "[0-9a-f]{12}",
        2 => "\n[ \t]{0,5}",
        1 => "[а-яẤ一-丟가-갛😀─]{1,6}",
        1 => any::<char>().prop_map(String::from),
    ];
    let text = prop::collection::vec(piece, 0..40).prop_map(|pieces| pieces.concat());
    let span = prop_oneof![
        3 => text.prop_map(|text| (Ink::Text, text)),
        1 => "[ -~語]{0,12}".prop_map(|text| (Ink::Mark, text)),
    ];
    prop::collection::vec(prop::collection::vec(span, 0..5), 1..16)
}
