//! The handoff's Markdown as sections of entries, whoever wrote it.
//!
//! Parsing keeps every line, in order, so a person's own headings and paragraphs survive.

use std::fmt;

use super::sheet::Section;
use super::text::{is_item, item_text, squeezed};
use super::verdict::Verdict;

/// A line, or a list item with the indented lines that continue it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its first line in the file that it was read from, counted from 1; 0 if it is new.
    pub number: usize,
    pub text: String,
}

impl Entry {
    pub fn new(text: impl Into<String>) -> Self {
        Self { number: 0, text: text.into() }
    }

    /// What it says, whatever bullet and wrapping an editor gave it.
    pub fn content(&self) -> String {
        squeezed(item_text(&self.text))
    }

    /// As one line. Spaces inside a quote are kept.
    pub fn unwrapped(&self) -> String {
        self.text.lines().map(str::trim).collect::<Vec<_>>().join(" ")
    }

    /// The verdict, if it is one.
    pub fn verdict(&self) -> Option<Verdict> {
        Verdict::parse(&self.unwrapped())
    }

    pub fn is_blank(&self) -> bool {
        self.text.trim().is_empty()
    }
}

/// A `##` heading and what stands under it. The first part has no heading.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Chapter {
    pub title: String,
    pub entries: Vec<Entry>,
}

impl Chapter {
    pub fn section(&self) -> Option<Section> {
        Section::titled(&self.title)
    }
}

/// A whole handoff or draft.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Markdown {
    pub parts: Vec<Chapter>,
}

impl Markdown {
    pub fn parse(markdown: &str) -> Self {
        let mut parts = Vec::new();
        let mut part = Chapter::default();
        for (index, line) in markdown.trim_start_matches('\u{feff}').lines().enumerate() {
            let continues =
                line.starts_with([' ', '\t']) && !line.trim().is_empty() && !is_item(line);
            if let Some(title) = heading(line) {
                let next = Chapter { title: title.trim().to_owned(), entries: Vec::new() };
                parts.push(std::mem::replace(&mut part, next));
            } else if let Some(item) =
                part.entries.last_mut().filter(|e| continues && is_item(&e.text))
            {
                item.text.extend(["\n", line]);
            } else {
                part.entries.push(Entry { number: index + 1, text: line.to_owned() });
            }
        }
        parts.push(part);
        Self { parts }
    }

    /// Each entry that is not blank, with its section.
    pub fn entries(&self) -> impl Iterator<Item = (Option<Section>, &Entry)> {
        self.parts.iter().flat_map(|part| {
            let section = part.section();
            part.entries.iter().filter(|entry| !entry.is_blank()).map(move |entry| (section, entry))
        })
    }

    /// The entries of one section that are not blank.
    pub fn section(&self, wanted: Section) -> impl Iterator<Item = &Entry> {
        self.entries().filter(move |(section, _)| *section == Some(wanted)).map(|(_, entry)| entry)
    }

    pub fn lines(&self, section: Section) -> Vec<String> {
        self.section(section).map(|entry| entry.text.clone()).collect()
    }

    /// Whether a section says just what `lines` say.
    pub fn says(&self, section: Section, lines: &[String]) -> bool {
        let contents = lines.iter().map(|line| Entry::new(line).content());
        self.section(section).map(Entry::content).eq(contents)
    }

    /// Whether a section has an entry that says what `line` says.
    pub fn holds(&self, section: Section, line: &str) -> bool {
        let content = Entry::new(line).content();
        self.section(section).any(|entry| entry.content() == content)
    }

    /// A section's entries to change. A missing section is made in its place.
    pub fn section_mut(&mut self, section: Section) -> &mut Vec<Entry> {
        let found = self.parts.iter().position(|part| part.section() == Some(section));
        let at = found.unwrap_or_else(|| {
            let later = self.parts.iter().position(|part| part.section() > Some(section));
            let at = later.unwrap_or(self.parts.len());
            self.parts.insert(at, Chapter { title: section.title().into(), entries: Vec::new() });
            at
        });
        &mut self.parts[at].entries
    }

    /// Adds lines at the end of a section.
    pub fn add(&mut self, section: Section, lines: impl IntoIterator<Item = String>) {
        let entries = self.section_mut(section);
        while entries.pop_if(|entry| entry.is_blank()).is_some() {}
        entries.extend(lines.into_iter().map(Entry::new));
    }

    /// The same, as the items of a list.
    pub fn list(&mut self, section: Section, items: impl IntoIterator<Item: fmt::Display>) {
        self.add(section, items.into_iter().map(|item| format!("- {item}")));
    }
}

/// The title of a `##` heading, or of a known section under a heading of any other kind.
fn heading(line: &str) -> Option<&str> {
    let known = line.trim_start_matches('#').trim();
    let is_known =
        line.starts_with(['#', '*']) && !is_item(line) && Section::titled(known).is_some();
    line.trim_end().strip_prefix("## ").or(is_known.then_some(known))
}

/// Writes the Markdown, leaving out the standard sections that are empty.
impl fmt::Display for Markdown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut gap = "";
        for part in &self.parts {
            let start = part.entries.iter().take_while(|entry| entry.is_blank()).count();
            let end = part.entries.iter().rposition(|entry| !entry.is_blank());
            if !part.title.is_empty() && (end.is_some() || part.section().is_none()) {
                writeln!(f, "{gap}## {}", part.title)?;
                gap = "\n";
            }
            if let Some(end) = end {
                f.write_str(std::mem::replace(&mut gap, "\n"))?;
                part.entries[start..=end].iter().try_for_each(|e| writeln!(f, "{}", e.text))?;
            }
        }
        Ok(())
    }
}
