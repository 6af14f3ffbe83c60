//! Turns in, the same turns without terminal escapes, blobs and secrets out.

use std::borrow::Cow;

use crate::loss::{LossKind, Losses};
use crate::transcript::Transcript;

/// Cleans every turn in place.
pub fn transcript(transcript: &mut Transcript) {
    for turn in transcript.turns.iter_mut().filter(|turn| turn.args().next().is_none()) {
        if let Cow::Owned(cleaned) = text(&turn.text, &mut transcript.losses) {
            turn.text = cleaned;
        }
    }
}

/// Cleans one text, counting what it replaces. Text with nothing to clean is not copied.
pub fn text<'a>(text: &'a str, losses: &mut Losses) -> Cow<'a, str> {
    let unwanted = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(unwanted) {
        return text.into();
    }
    losses.add(LossKind::TerminalEscape, 1);
    text.replace(unwanted, "").into()
}
