//! Splits a tool's result into pages that every tested client passes on whole. Put together again,
//! the pages are the result.

use crate::error::{Error, Result};
use crate::message::Part;

/// pi cuts a result at 20,000 characters. Bytes are never fewer, and a footer needs room too.
const TEXT_BYTES: usize = 19_000;
/// Claude Code allows a result 25,000 tokens: 15 frames with no text, or 10 beside a full page of it.
const FRAMES: usize = 10;

/// Page `number` of `parts`, counted from 1. Where there are several, it ends by saying which it is.
pub fn page(parts: Vec<Part<'_>>, number: usize) -> Result<Vec<Part<'_>>> {
    let mut pages = split(parts);
    let count = pages.len();
    if !(1..=count).contains(&number) {
        return Err(Error::Input(format!("there is no page {number}; the pages are 1 to {count}")));
    }
    let mut page = pages.swap_remove(number - 1);
    if count > 1 {
        let next = if number < count {
            format!("; call again with page={}", number + 1)
        } else {
            String::new()
        };
        page.push(Part::Text(format!("[page {number} of {count}{next}]")));
    }
    Ok(page)
}

fn split(parts: Vec<Part<'_>>) -> Vec<Vec<Part<'_>>> {
    let (mut pages, mut page) = (Vec::new(), Vec::new());
    let (mut bytes, mut frames) = (0, 0);
    for part in parts.into_iter().flat_map(pieces) {
        let length = if let Part::Text(text) = &part { text.len() } else { 0 };
        // Turning the page right after its last frame keeps the next one with its label.
        if frames == FRAMES || bytes + length > TEXT_BYTES {
            pages.push(std::mem::take(&mut page));
            (bytes, frames) = (0, 0);
        }
        bytes += length;
        frames += usize::from(matches!(part, Part::Frame(_)));
        page.push(part);
    }
    pages.push(page);
    pages
}

/// A text in pieces of at most a page, cut after a line where there is one to cut after.
fn pieces(part: Part<'_>) -> Vec<Part<'_>> {
    let Part::Text(text) = &part else { return vec![part] };
    let (mut pieces, mut rest) = (Vec::new(), text.as_str());
    while rest.len() > TEXT_BYTES {
        let fitting = &rest[..rest.floor_char_boundary(TEXT_BYTES)];
        let line_end = fitting.rfind('\n').filter(|&at| at > TEXT_BYTES / 2);
        let (piece, after) = rest.split_at(line_end.map_or(fitting.len(), |at| at + 1));
        pieces.push(Part::Text(piece.to_owned()));
        rest = after;
    }
    pieces.push(Part::Text(rest.to_owned()));
    pieces
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pages_of_text_fit_and_add_up() {
        for text in ["é€".repeat(20_000), "a line\n".repeat(9_000)] {
            let mut joined = String::new();
            for page in split(vec![Part::Text(text.clone())]) {
                let [Part::Text(piece)] = &page[..] else { panic!("{} parts", page.len()) };
                assert!(piece.len() <= TEXT_BYTES);
                joined += piece;
            }
            assert_eq!(joined, text);
        }
    }

    #[test]
    fn a_frame_stays_with_its_label() {
        let parts: Vec<_> =
            (0..25).flat_map(|at| [Part::Text(at.to_string()), Part::Frame(b"png")]).collect();
        let second = page(parts.clone(), 2).unwrap();
        assert_eq!(second[..20], parts[20..40]);
        assert_eq!(second[20], Part::Text("[page 2 of 3; call again with page=3]".into()));
        assert!(page(parts.clone(), 0).is_err() && page(parts, 4).is_err());
    }
}
