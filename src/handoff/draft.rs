//! What a writer wrote in, its lines typed but not yet checked out.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::markdown::{Chapter, Entry, Markdown};
use super::sheet::{BY_WRITER, Section, SheetLine};
use super::text::{fence, is_item, prose_lines};
use super::verdict::{Verdict, VerdictKind, has_label};
use super::words::Words;
use crate::turn::{Action, Role, Turn, TurnNo, numbered, script};

const TITLE: &str = "# Handoff draft";

/// A draft that was handed to a render. Those in the transcript are found there again.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Given {
    /// The last turn that its writer saw.
    pub saw: TurnNo,
    pub markdown: String,
}

impl Given {
    /// Its writer saw all `turns`, unless its title ends in `up to turn N`.
    pub fn new(markdown: &str, turns: &[Turn]) -> Self {
        let title = markdown.lines().find(|line| is_title(line));
        let stated = title.and_then(|line| line.split_once("up to turn ")?.1.trim().parse().ok());
        let all = turns.len() as TurnNo;
        Self { saw: stated.map_or(all, |saw: TurnNo| saw.min(all)), markdown: markdown.to_owned() }
    }
}

/// How much of the session a draft speaks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scope {
    /// All that its writer saw.
    Whole,
    /// Some points, recorded during the work.
    Points,
    /// Verdict lines in an ordinary message.
    Aside,
}

pub struct Draft {
    pub scope: Scope,
    pub saw: TurnNo,
    pub items: Vec<Item>,
}

/// One line of a draft.
pub struct Item {
    pub entry: Entry,
    pub section: Option<Section>,
    pub line: SheetLine,
}

impl Item {
    /// One that is in no draft, so that no refusal will name its line.
    pub fn verdict(verdict: Verdict) -> Self {
        let (entry, line) = (Entry::new(""), SheetLine::Verdict(verdict));
        Self { entry, section: Some(Section::Verdicts), line }
    }
}

impl Draft {
    pub fn parse(markdown: &str, scope: Scope, saw: TurnNo) -> Self {
        let parts = Markdown::parse(markdown).parts;
        Self { scope, saw, items: parts.into_iter().flat_map(items).collect() }
    }

    /// The drafts and the verdict lines that the turns after the first `known` hold, in order.
    pub fn all_in(turns: &[Turn], known: usize) -> impl Iterator<Item = Self> {
        numbered(turns).skip(known).filter_map(|(number, turn)| {
            Some(match within(turn).as_deref() {
                Some(text) if text.lines().any(is_title) => Self::parse(text, Scope::Whole, number),
                Some(text) => Self::parse(text, Scope::Points, number),
                None => Self::aside(turn, number)?,
            })
        })
    }

    fn aside(turn: &Turn, saw: TurnNo) -> Option<Self> {
        let speaks = turn.role == Role::Assistant || turn.role.is_users();
        (speaks && has_label(&turn.text)).then_some(())?;
        let items = prose_lines(&turn.text).filter_map(Verdict::parse).map(Item::verdict);
        Some(Self { scope: Scope::Aside, saw, items: items.collect() })
    }
}

/// The draft that a turn holds: a reply under the title, or the argument of the tool `record`.
pub fn within(turn: &Turn) -> Option<Cow<'_, str>> {
    match (turn.role, turn.action()) {
        (_, Action::Record(draft)) => Some(draft.into()),
        (Role::Call, _) => script::argument(turn, "snap__record", "draft").map(Cow::Owned),
        (Role::Assistant, _) if turn.text.contains(TITLE) => {
            let text = turn.text.trim_start();
            // Models wrap a whole reply in a fence; anywhere else a fence shows an example.
            let wrapped = fence(text.lines().next()?).and(text.lines().nth(1));
            let title = wrapped.into_iter().chain(prose_lines(text)).find(|line| is_title(line))?;
            Some(text[crate::slice::offset_in(text, title)..].into())
        }
        _ => None,
    }
}

fn is_title(line: &str) -> bool {
    line.trim_start_matches('\u{feff}').starts_with(TITLE)
}

/// The lines of one section. Prose beside a list is the writer's commentary, and is passed over.
fn items(part: Chapter) -> impl Iterator<Item = Item> {
    let section = part.section();
    let withdrawn = section.filter(|it| *it == Section::Withdrawn);
    let is_prose = section.is_some() && !part.entries.iter().any(|entry| is_item(&entry.text));
    part.entries.into_iter().filter_map(move |entry| {
        let (content, verdict) = (entry.content(), entry.verdict());
        let counts = is_item(&entry.text) || verdict.is_some() || is_prose;
        let plain = content.trim_matches(|c: char| !c.is_alphanumeric()).to_ascii_lowercase();
        if !counts || fence(&entry.text).is_some() || ["", "none", "n/a"].contains(&&*plain) {
            return None;
        }
        let (section, line) = match verdict {
            Some(verdict) => (withdrawn.or(Some(Section::Verdicts)), SheetLine::Verdict(verdict)),
            None if VerdictKind::opening(&content).is_some() => {
                (Some(Section::Verdicts), SheetLine::Remark(content, 0))
            }
            None if section.is_some_and(Section::quotes_the_user) => {
                (section, SheetLine::Words(Words::parse(&content)))
            }
            None => {
                let unmarked = content.split(BY_WRITER).next().unwrap_or_default();
                (section, SheetLine::Remark(unmarked.trim_end().to_owned(), 0))
            }
        };
        Some(Item { entry, section, line })
    })
}
