//! A stored handoff in, the text that a prompt carries out.
//!
//! The file may have been edited since it was written, so it is not trusted: secrets are redacted,
//! and each verdict that `snap` did not write is held against the turns.

use foldhash::HashSet;

use super::prose::is_item;
use super::sheet::{Entry, Section, Sheet};
use super::verdict::{Flaw, Grade, Quotes, Verdict};
use super::{Handoff, redacted};
use crate::transcript::{Turn, TurnNo};

/// The handoff as a reader gets it. A verdict without support moves to Open; the others name the
/// turn that really holds their quote, and are marked if only the agent stated it.
pub fn for_reader(handoff: &Handoff, turns: &[Turn]) -> String {
    if handoff.markdown == handoff.state.generated {
        return handoff.markdown.clone();
    }
    let mut sheet = Sheet::parse(&redacted(&handoff.markdown));
    let generated: HashSet<&str> = handoff.state.generated.lines().collect();
    let edited = |entry: &Entry| entry.verdict().filter(|_| !generated.contains(&*entry.text));
    let verdicts: Vec<Verdict> = sheet.entries().filter_map(|(_, entry)| edited(entry)).collect();
    let quotes = Quotes::locate(verdicts.iter().map(|verdict| &*verdict.quote), turns);
    let mut open = Vec::new();
    for part in &mut sheet.parts {
        let is_settled = part.section() == Some(Section::Verdicts);
        part.entries.retain_mut(|entry| {
            let Some(verdict) = edited(entry) else {
                let is_claim = is_settled && is_item(&entry.text) && !entry.text.starts_with(' ');
                let is_bare = is_claim && entry.verdict().is_none();
                open.extend(
                    is_bare.then(|| {
                        format!("- Not settled, as {}: {}", Flaw::NoQuote, entry.content())
                    }),
                );
                return !is_bare;
            };
            let (turn, stated) = match quotes.grade(&verdict.quote, verdict.turn, TurnNo::MAX) {
                Grade::Evidenced(turn) => (Some(turn), false),
                Grade::Stated(turn) => (Some(turn), true),
                Grade::Unsupported(flaw) => {
                    open.push(verdict.unsupported(flaw));
                    return false;
                }
            };
            if (turn, stated) != (verdict.turn, verdict.stated) {
                let content = entry.content();
                let remark = super::verdict::citation(&content).map_or("", |cited| cited.after);
                entry.text = format!("- {}{remark}", Verdict { turn, stated, ..verdict });
            }
            true
        });
    }
    sheet.add(Section::Open, open);
    // The message's own marks begin this way, and a line of the handoff must not pass for one.
    format!("\n{sheet}").replace("\n[snap: ", "\n\\[snap: ").split_off(1)
}
