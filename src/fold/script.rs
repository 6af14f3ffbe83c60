//! Finds text that glyphs set one by one from left to right would garble.

use std::ops::Range;

/// A line this short goes as text whole, since word order matters across it. Of a longer one, such
/// as minified JSON, only the stretches go, and they end at a gap of this many bytes.
const CONTEXT_BYTES: usize = 160;

/// A quick test that is false for most texts with nothing to find, CJK and Cyrillic included.
pub fn may_need_shaping(text: &str) -> bool {
    let leads = |byte: u8| matches!(byte, 0xd6..=0xe1 | 0xea | 0xef | 0xf0);
    // A fold, unlike `any`, has no early exit and so is vectorised.
    text.bytes().fold(false, |found, byte| found | leads(byte))
}

/// Whether frames cannot draw some of `line`.
pub fn needs_shaping(line: &str) -> bool {
    may_need_shaping(line) && first_stretch(line).is_some()
}

/// The first part of a line that must go as text. A lone letter needs neither shaping nor order.
pub fn first_stretch(line: &str) -> Option<Range<usize>> {
    let mut stretch: Option<Range<usize>> = None;
    let mut previous = None;
    for (at, c) in line.char_indices() {
        if stretch.as_ref().is_some_and(|stretch| at > stretch.end + CONTEXT_BYTES) {
            break;
        }
        let shaped = is_shaped(c);
        match (&mut stretch, previous) {
            (Some(stretch), _) if shaped => stretch.end = at + c.len_utf8(),
            (None, Some(start)) if shaped => stretch = Some(start..at + c.len_utf8()),
            _ => {}
        }
        previous = shaped.then_some(at);
    }
    let stretch = stretch?;
    let is_short = line.len() - stretch.len() <= CONTEXT_BYTES;
    let indent = line.len() - line.trim_start_matches([' ', '\t']).len();
    Some(if is_short { indent..line.len() } else { stretch })
}

fn is_shaped(c: char) -> bool {
    matches!(c,
        '\u{590}'..='\u{109f}' // Hebrew, Arabic, the Indic scripts, Thai, Lao, Tibetan, Myanmar
        | '\u{1700}'..='\u{1aaf}' // Philippine scripts, Khmer, Mongolian, Tai
        | '\u{1b00}'..='\u{1c4f}' // Balinese to Lepcha
        | '\u{a800}'..='\u{aaff}' // Syloti Nagri to Meetei Mayek
        | '\u{fb1d}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}' // presentation forms
        | '\u{10800}'..='\u{11fff}' | '\u{1e800}'..='\u{1eeff}' // historic scripts, Adlam
    )
}
