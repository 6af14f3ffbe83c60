//! A tool's large output in; frames of it, with its ends and its error lines as text, out.

use crate::fold::{self, Ink, Keep, Paper};
use crate::frame::{Layout, Page};
use crate::model::Reader;
use crate::turn::{Action, Losses, Turn};
use crate::{clean, formats};

/// Smaller output stays text, so the model can always get at exact text by asking for less.
const LEAST_BYTES: usize = 1_000;
/// Larger output waits for a cut, which can shorten it.
const MOST_FRAMES: usize = 4;
const END_BYTES: usize = 200;
/// What a full frame weighs at most.
const FRAME_BYTES: u64 = 500_000;
const NOTE: &str = "[snap: drawn whole in the image, where a bar ends a line and 4· is four spaces; \
    below are its ends and errors. To quote it exactly, ask for under 1,000 bytes.]";

/// If a result among `turns` is to be drawn: the tokens saved, and the images and about the bytes that adds.
pub(super) fn gain(result: &Turn, turns: &[Turn], reader: &Reader) -> Option<(u64, u64, u64)> {
    let action = result.call_in(turns)?.action();
    let stays = matches!(
        action,
        Action::Lookup | Action::Record(_) | Action::Ask | Action::LoadTool | Action::Delegate
    );
    let is_large = result.text.len() >= LEAST_BYTES && !stays;
    (is_large && formats::instructions_in(result, turns).is_none()).then_some(())?;
    let (model, (ends, pages)) = (&reader.model, drawn(result, reader)?);
    let frames: u64 = pages.iter().map(|page| model.frame_tokens(page.size)).sum();
    let saved =
        model.estimate_tokens(&result.text).checked_sub(frames + model.estimate_tokens(&ends))?;
    Some((
        saved,
        pages.len() as u64,
        FRAME_BYTES * frames / model.frame_tokens(reader.frame).max(1),
    ))
}

/// About how many frames so much text fills, unfolded.
pub(super) fn frames_of(bytes: u64, Reader { profile, frame, .. }: &Reader) -> f64 {
    bytes as f64 * profile.px_per_char() / (f64::from(frame.width) * f64::from(frame.height))
}

/// The text and the pages that take a result's place.
pub(super) fn drawn(result: &Turn, reader: &Reader) -> Option<(String, Vec<Page>)> {
    let (model, text) = (&reader.model, clean::text(&result.text, &mut Losses::default()));
    (!fold::may_need_shaping(&text)).then_some(())?;
    let mut layout = Layout::new(reader.profile, reader.frame, MOST_FRAMES);
    layout.open([1, 1]);
    layout.write(Ink::Badge, "out");
    layout.write(Ink::Text, &text);
    let mut pages = layout.pages()?;
    pages.iter_mut().for_each(|page| page.size = model.pad(page.size, reader.frame));
    let parts = fold::kept(&text, Keep::Ends(END_BYTES))?;
    let parts: Vec<&str> = parts.into_iter().map(|part| &text[part]).collect();
    Some((format!("{NOTE}\n{}", parts.join("\n[…]\n")), pages))
}
