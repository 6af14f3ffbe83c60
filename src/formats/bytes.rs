//! Bytes in, text for the readers out; or the reason why they are no transcript.

use super::read_text;
use crate::error::{Error, Result};
use crate::transcript::{Format, MAX_BYTES, Transcript, too_large};
use crate::turn::LossKind;

/// Reads a transcript in the given format, or in the one that its content shows.
///
/// The text is as the client wrote it: [`clean`](crate::clean) has yet to redact it.
pub fn read(bytes: &[u8], format: Option<Format>) -> Result<Transcript> {
    let transcript = parse(bytes, format)?;
    if transcript.turns.is_empty() {
        let skipped = transcript
            .losses
            .iter()
            .map(|loss| format!("; {} {}", loss.count, loss.kind.describe()));
        let (format, skipped) = (transcript.format.name(), skipped.collect::<String>());
        return Err(Error::Input(format!("no messages found (read as {format}{skipped})")));
    }
    Ok(transcript)
}

/// As [`read`], but a session that has no turns yet is no error.
pub(super) fn parse(bytes: &[u8], format: Option<Format>) -> Result<Transcript> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err(too_large());
    }
    let (mut text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
    // Left as they are, these line ends would pass for a terminal redrawing one line.
    if !text.contains('\n') && text.contains('\r') {
        text = text.replace('\r', "\n").into();
    }
    if text.trim_start().is_empty() {
        return Err(Error::Input("the transcript is empty".to_owned()));
    }
    if is_binary(&text) {
        return Err(Error::Input("this is binary data, not a transcript in UTF-8".to_owned()));
    }
    let mut transcript = read_text(&text, format)?;
    if is_damaged {
        let count = text.matches(char::REPLACEMENT_CHARACTER).count();
        transcript.losses.add(LossKind::InvalidText, count as u64);
    }
    Ok(transcript)
}

/// Whether a quarter of the opening is not text, or a fiftieth if it has zeros. Text can have a stray one.
fn is_binary(text: &str) -> bool {
    let opening = &text[..text.floor_char_boundary(4096)];
    let is_noise =
        |c: char| matches!(c, '\0'..='\x06' | '\x0e'..='\x1a' | char::REPLACEMENT_CHARACTER);
    let share = if opening.contains('\0') { 50 } else { 4 };
    !opening.starts_with("{\"")
        && opening.matches(is_noise).count() * share > opening.chars().count()
}
