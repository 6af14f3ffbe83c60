//! A stored handoff in, the text that a prompt carries out.
//!
//! The file may have been edited since it was written, so it is not trusted: secrets are redacted,
//! and each verdict that `snap` did not write is held against the turns.

use foldhash::HashSet;

use super::markdown::{Entry, Markdown};
use super::sheet::Section;
use super::stored::Handoff;
use super::text::{is_item, redacted};
use super::verdict::citation;
use super::verifier::{Reason::NoQuote, Verifier};
use crate::turn::{MARKER, Turn, TurnNo};

/// The handoff as a reader gets it. A verdict without support moves to Open; the others name the
/// turn that really holds their quote, and are marked if only the agent stated it.
pub fn for_reader(handoff: &Handoff, turns: &[Turn]) -> String {
    if handoff.markdown == handoff.state.generated {
        return handoff.markdown.clone();
    }
    let mut sheet = Markdown::parse(&redacted(&handoff.markdown));
    let generated: HashSet<&str> = handoff.state.generated.lines().collect();
    let edited = |entry: &Entry| entry.verdict().filter(|_| !generated.contains(&*entry.text));
    let verifier = Verifier::of_verdicts(sheet.entries().filter_map(|(_, it)| edited(it)), turns);
    let mut open = Vec::new();
    for part in &mut sheet.parts {
        let is_settled = part.section() == Some(Section::Verdicts);
        part.entries.retain_mut(|entry| {
            let content = entry.content();
            let Some(verdict) = edited(entry) else {
                let is_claim = is_settled && is_item(&entry.text) && !entry.text.starts_with(' ');
                let is_bare = is_claim && entry.verdict().is_none();
                open.extend(is_bare.then(|| format!("Not settled, as {NoQuote}: {content}")));
                return !is_bare;
            };
            match verifier.verdict(&verdict, TurnNo::MAX) {
                Ok(backed) if backed == verdict => {}
                Ok(backed) => {
                    entry.text =
                        format!("- {backed}{}", citation(&content).map_or("", |it| it.after));
                }
                Err(reason) => {
                    open.push(verdict.unsupported(reason));
                    return false;
                }
            }
            true
        });
    }
    sheet.list(Section::Open, open);
    // The message's own marks begin this way, and a line of the handoff must not pass for one.
    format!("\n{sheet}").replace(&format!("\n{MARKER} "), &format!("\n\\{MARKER} ")).split_off(1)
}
