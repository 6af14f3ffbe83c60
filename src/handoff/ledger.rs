//! A session's drafts, verdict lines and answers in, the checked lines that still stand out.
//!
//! Rules and verdicts add up until one is withdrawn or written again. The other sections describe a
//! moment, so a later draft replaces them.

use foldhash::HashMap;
use serde::Serialize;

use super::draft::{Draft, Given, Item, Scope};
use super::facts::answers;
use super::sheet::{Section, SheetLine};
use super::text::{clip, squeezed};
use super::verdict::Verdict;
use super::verifier::{Reason, Verifier};
use super::words::Words;
use crate::turn::{Turn, TurnNo};

/// What became of one draft.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Verified {
    /// How many of its lines were taken.
    pub accepted: usize,
    /// The others.
    pub refused: Vec<Refusal>,
}

/// A line of a draft that was not taken.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, thiserror::Error)]
#[error("line {line} is refused, as {reason}: {text}")]
#[non_exhaustive]
pub struct Refusal {
    /// Its number in the draft, counted from 1.
    pub line: usize,
    /// How it begins. Its evidence is left out, so that a report cannot become the source of it.
    pub text: String,
    /// Why it was refused.
    pub reason: Reason,
}

struct Lasting {
    section: Section,
    line: SheetLine,
    /// Where the lines of its draft begin.
    draft: usize,
    stands: bool,
}

#[derive(Default)]
pub struct Ledger {
    /// Rules and verdicts, with the places of those that rest on each quote.
    lasting: Vec<Lasting>,
    by_quote: HashMap<String, Vec<usize>>,
    /// The other sections, and the last turn that the writer of each saw.
    current: HashMap<Section, (TurnNo, Vec<SheetLine>)>,
    /// The last turn that the writer of a whole draft saw.
    pub saw: Option<TurnNo>,
    /// Verdict lines since then that nothing backs.
    pub unsupported: Vec<(Verdict, Reason)>,
    /// What became of the latest draft.
    pub latest: Option<Verified>,
}

impl Ledger {
    /// `last` counts as the latest draft, wherever it falls among the others.
    pub fn of(turns: &[Turn], given: &[Given], last: Option<Draft>) -> Self {
        let all = turns.len() as TurnNo;
        // After a rewind, what a writer saw may be gone. Its quotes show which lines still hold.
        let given = given.iter().map(|it| match it.saw <= all {
            true => Draft::parse(&it.markdown, Scope::Whole, it.saw),
            false => {
                let mut draft = Draft::parse(&it.markdown, Scope::Points, all);
                draft.items.retain(|item| item.section.is_some_and(is_lasting));
                draft
            }
        });
        let mut ledger = Self::default();
        ledger.extend(turns, 0, given, last);
        ledger
    }

    /// Takes the drafts of the turns after the first `known`, and others that saw at least those.
    pub fn extend(
        &mut self,
        turns: &[Turn],
        known: usize,
        given: impl Iterator<Item = Draft>,
        last: Option<Draft>,
    ) {
        let drafts = Draft::all_in(turns, known).chain(answers::all(turns, known)).chain(given);
        let mut drafts: Vec<(Draft, bool)> = drafts.map(|it| (it, false)).collect();
        drafts.extend(last.map(|it| (it, true)));
        drafts.sort_by_key(|(draft, _)| draft.saw);

        let claims = drafts.iter().flat_map(|(draft, _)| {
            let claims = draft.items.iter().filter(|item| item.section != Some(Section::Withdrawn));
            claims.map(|item| (&item.line, draft.saw))
        });
        let (verifier, mut asked) = (Verifier::new(claims, turns), None);
        for (draft, is_last) in &drafts {
            let verified = self.take(draft, &verifier);
            match draft.scope {
                _ if *is_last => asked = Some(verified),
                Scope::Whole | Scope::Points => self.latest = Some(verified),
                Scope::Aside => {}
            }
        }
        self.latest = asked.or(self.latest.take());
    }

    /// The lines that stand in a section.
    pub fn lines(&self, section: Section) -> Vec<SheetLine> {
        let lasting = self.lasting.iter().filter(|kept| kept.stands && kept.section == section);
        let current = self.current.get(&section).into_iter().flat_map(|(_, lines)| lines);
        let mut lines: Vec<SheetLine> =
            lasting.map(|kept| &kept.line).chain(current).cloned().collect();
        if section == Section::Constraints {
            lines.sort_by_key(
                |line| if let SheetLine::Words(words) = line { words.turn } else { None },
            );
        }
        lines
    }

    /// The last turn seen by the writer of a section that is replaced whole; 0 if it has no lines.
    pub fn written_at(&self, section: Section) -> TurnNo {
        self.current.get(&section).map_or(0, |(saw, _)| *saw)
    }

    fn take(&mut self, draft: &Draft, verifier: &Verifier) -> Verified {
        let index = self.lasting.len();
        let mut current: HashMap<Section, (TurnNo, Vec<SheetLine>)> = HashMap::default();
        let mut verified = Verified::default();
        // Withdrawals come first, so that a draft can withdraw a line and write a better one.
        let (withdrawals, claims): (Vec<&Item>, _) =
            draft.items.iter().partition(|item| item.section == Some(Section::Withdrawn));
        for item in withdrawals.into_iter().chain(claims) {
            let outcome = match (item.section, &item.line) {
                (Some(Section::Withdrawn), line) => self.withdraw(line),
                (Some(Section::Verdicts), SheetLine::Remark(..)) => Err(Reason::NotAVerdict),
                (None | Some(Section::Leads | Section::Files | Section::Notes), _) => {
                    Err(Reason::NoSection)
                }
                (Some(section), line) => {
                    verifier.line(line, draft.saw).map(|line| match is_lasting(section) {
                        true => self.keep(Lasting { section, line, draft: index, stands: true }),
                        false => {
                            current.entry(section).or_insert((draft.saw, Vec::new())).1.push(line)
                        }
                    })
                }
            };
            match (outcome, &item.line) {
                (Ok(()), _) => verified.accepted += 1,
                (Err(reason), SheetLine::Verdict(verdict)) if draft.scope == Scope::Aside => {
                    self.unsupported.retain(|(earlier, _)| earlier.claim != verdict.claim);
                    let surplus = self.unsupported.len().saturating_sub(UNSUPPORTED - 1);
                    self.unsupported.drain(..surplus);
                    self.unsupported.push((verdict.clone(), reason));
                }
                (Err(reason), _) => {
                    let content = item.entry.content();
                    let text = clip(content.split(" [").next().unwrap_or_default(), 12);
                    verified.refused.push(Refusal { line: item.entry.number, text, reason });
                }
            }
        }
        // Nonsense changes nothing.
        if draft.scope == Scope::Whole && verified.accepted > 0 {
            self.saw = Some(draft.saw);
            self.current.clear();
            self.unsupported.clear();
        }
        self.current.extend(current);
        verified.refused.sort_by_key(|refusal| refusal.line);
        verified
    }

    /// Adds a rule or a verdict, in place of any that an earlier draft made of the same words.
    fn keep(&mut self, new: Lasting) {
        let places = self.by_quote.entry(key(&new.line)).or_default();
        places.retain(|&at| {
            let old = &mut self.lasting[at];
            old.stands &= old.draft == new.draft && old.line != new.line;
            old.stands
        });
        places.push(self.lasting.len());
        self.lasting.push(new);
    }

    /// Takes back the one line that holds these words. To do so twice is no fault.
    fn withdraw(&mut self, line: &SheetLine) -> Result<(), Reason> {
        let named = match line {
            SheetLine::Verdict(verdict) => squeezed(&verdict.claim),
            SheetLine::Remark(text, _) => squeezed(&Words::parse(text).quote),
            _ => return Err(Reason::NoSuchLine),
        };
        let holds = |kept: &&mut Lasting| {
            let is_kind = match (line, &kept.line) {
                (SheetLine::Verdict(named), SheetLine::Verdict(kept)) => named.kind == kept.kind,
                (SheetLine::Verdict(_), _) => false,
                _ => true,
            };
            is_kind && kept.line.to_string().contains(named.trim_end_matches(['.', '…']))
        };
        let (mut standing, gone): (Vec<_>, Vec<_>) =
            self.lasting.iter_mut().filter(holds).partition(|kept| kept.stands);
        match &mut standing[..] {
            [kept] => kept.stands = false,
            [] if !gone.is_empty() => {}
            _ => return Err(Reason::NoSuchLine),
        }
        Ok(())
    }
}

/// How many of the latest unsupported verdict lines are listed.
const UNSUPPORTED: usize = 8;

fn is_lasting(section: Section) -> bool {
    matches!(section, Section::Constraints | Section::Verdicts)
}

/// What makes two lines the same point. A short quote, such as an answer's "Yes", needs its turn.
fn key(line: &SheetLine) -> String {
    match line {
        SheetLine::Verdict(it) => format!("{:?} {:?} {}", it.kind, it.turn, squeezed(&it.quote)),
        SheetLine::Words(words) => squeezed(&words.quote),
        other => other.to_string(),
    }
}
