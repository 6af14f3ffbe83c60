//! The last generated handoff, a person's version of it and a new one in, their merge out.
//!
//! Lines that the person wrote stay where they put them, and lines that they deleted or changed do
//! not come back. Generated lines that they left alone follow the transcript.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};

use super::markdown::{Entry, Markdown};

fn contents(sheet: &Markdown) -> HashSet<String> {
    sheet.entries().map(|(_, entry)| entry.content()).collect()
}

/// Merges `new` into `theirs`, the edited form of `old`. `deleted` remembers across renders the
/// lines that they removed, since a line may leave the generated text and later return.
pub fn merge(
    old: &Markdown,
    mut theirs: Markdown,
    new: Markdown,
    deleted: &mut BTreeSet<String>,
) -> Markdown {
    let (was_generated, kept, is_generated) = (contents(old), contents(&theirs), contents(&new));
    deleted.retain(|line| !kept.contains(line));
    deleted.extend(was_generated.difference(&kept).cloned());
    for part in &mut theirs.parts {
        part.entries.retain(|entry| {
            let content = entry.content();
            !was_generated.contains(&content) || is_generated.contains(&content)
        });
    }
    for part in new.parts {
        let Some(section) = part.section() else { continue };
        let entries = theirs.section_mut(section);
        let here: HashSet<String> = entries.iter().map(Entry::content).collect();
        // Each new line goes before the next generated line that is already there.
        let mut before: HashMap<String, Vec<Entry>> = HashMap::default();
        let mut waiting = Vec::new();
        for entry in part.entries.into_iter().filter(|entry| !entry.is_blank()) {
            let content = entry.content();
            if here.contains(&content) {
                before.entry(content).or_default().append(&mut waiting);
            } else if !kept.contains(&content) && !deleted.contains(&content) {
                waiting.push(entry);
            }
        }
        for entry in std::mem::take(entries) {
            entries.extend(before.remove(&entry.content()).into_iter().flatten());
            entries.push(entry);
        }
        theirs.add(section, waiting.into_iter().map(|entry| entry.text));
    }
    theirs
}
