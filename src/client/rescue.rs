//! A handoff as text alone, to be put back after a client's own compaction.
//!
//! It fits the size given. Verdicts get room first, then the user's rules; what is left out is
//! counted in place, and the text opens with where to find the rest.

use std::path::Path;

use crate::message::shell_word;

/// A compaction drops images, while a summary or a kept message may still point to them.
pub const FRAMES_GONE: &str = "Any frames of earlier turns are gone from your context.";
/// The sections that get room first, in this order.
const FIRST: [&str; 4] = ["## Verdicts", "## Constraints", "## Goal", "## Next"];
/// Room for the line that counts what a section lost.
const CUT_NOTE_UNITS: usize = 48;

/// `handoff` with a pointer to `bundle`, in at most `limit` UTF-16 units, as clients count.
pub fn text(handoff: &str, program: &Path, bundle: &Path, limit: usize) -> String {
    let (program, folder) = (shell_word(program), shell_word(bundle));
    let mut text = format!(
        "{FRAMES_GONE} snap saved this session's whole history before it was compacted, and wrote the handoff below \
         from it. For exact text, run `{program} show {folder} 41-45` (turns) or `{program} grep {folder} \
         PATTERN`, or call snap's show and grep tools with that bundle. Its HANDOFF.md is the whole handoff.\n\n"
    );
    let lines: Vec<&str> = handoff.split_inclusive('\n').collect();
    let sections: Vec<&[&str]> = lines.chunk_by(|_, next| !next.starts_with("## ")).collect();
    let kept = lines_that_fit(&sections, limit.saturating_sub(units(&text)));
    for (section, kept) in sections.iter().zip(kept) {
        text.extend(section[..kept].iter().copied());
        if kept < section.len() {
            text += &format!("({} more lines in HANDOFF.md)\n\n", section.len() - kept);
        }
    }
    text
}

/// How many lines of each section fit in `room`. Headings have theirs set aside first.
fn lines_that_fit(sections: &[&[&str]], room: usize) -> Vec<usize> {
    let mut kept: Vec<usize> = sections.iter().map(|section| section.len()).collect();
    if sections.iter().copied().flatten().map(|line| units(line)).sum::<usize>() <= room {
        return kept;
    }
    let mut room = room
        .saturating_sub(sections.iter().map(|section| units(section[0]) + CUT_NOTE_UNITS).sum());
    let mut order: Vec<usize> = (0..sections.len()).collect();
    order.sort_by_key(|&at| {
        FIRST.iter().position(|name| sections[at][0].trim_end() == *name).unwrap_or(FIRST.len())
    });
    for at in order {
        let fits = |line: &&&str| room.checked_sub(units(line)).map(|left| room = left).is_some();
        kept[at] = 1 + sections[at][1..].iter().take_while(fits).count();
    }
    kept
}

fn units(text: &str) -> usize {
    text.encode_utf16().count()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn within(handoff: &str, limit: usize) -> String {
        let text = text(handoff, Path::new("snap"), Path::new("/b.snap"), limit);
        assert!(units(&text) <= limit, "{} units", units(&text));
        text
    }

    #[test]
    fn a_handoff_that_fits_is_whole() {
        let handoff = "## Goal\nFix it.\n\n## Verdicts\n- RULED OUT: the pool.\n";
        assert!(within(handoff, 500).ends_with(handoff));
    }

    #[test]
    fn verdicts_outlast_what_stands_before_them() {
        let handoff = format!(
            "## Goal\n{}## Verdicts\n{}",
            "🙂🙂🙂🙂\n".repeat(500),
            "- RULED OUT: x.\n".repeat(40)
        );
        let text = within(&handoff, 1500);
        assert_eq!(text.matches("RULED OUT").count(), 40);
        let lost = 500 - text.matches("🙂\n").count();
        assert!(
            text.contains(&format!("🙂\n({lost} more lines in HANDOFF.md)\n\n## Verdicts")),
            "{text}"
        );
    }
}
