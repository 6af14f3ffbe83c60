//! A session in, the verdicts that still stand at its end and the leads that stay open out.
//!
//! Conclusions are entered in the order in which they were drawn. A later one can repeat, refine
//! or overturn an earlier one; when in doubt, the earlier one is reopened rather than kept.

use foldhash::HashSet;

use super::inferred::{Said, uncited};
use super::{Cue, Flaw, Grade, Kind, Quotes, Verdict, answers, classify, cues, reverted};
use crate::handoff::History;
use crate::handoff::prose::{Speech, Terms, clip};
use crate::transcript::{Role, Turn, TurnNo};

/// A conclusion is compared with this many before it, which keeps any input linear.
const MEMORY: usize = 128;
const LEAD_WORDS: usize = 30;

/// What was concluded in a session.
#[derive(Default)]
pub struct Ledger {
    entries: Vec<Entry>,
    leads: Vec<Lead>,
    /// Lines for Open: verdicts that cannot be backed.
    unsupported: Vec<(Terms, String)>,
    /// How many times the user has spoken so far.
    exchange: usize,
    lines_seen: HashSet<(Kind, String)>,
}

struct Entry {
    verdict: Verdict,
    said: TurnNo,
    exchange: usize,
    /// `None` for a verdict line or an answer to a tool's question.
    cue: Option<Cue>,
    /// What it is about, and that together with its reasons.
    subject: Terms,
    terms: Terms,
    fate: Fate,
}

#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Stands,
    Replaced,
    Reopened(TurnNo),
}

/// Something examined without a conclusion.
struct Lead {
    turn: TurnNo,
    exchange: usize,
    text: String,
    terms: Terms,
    /// A passing guess, which finding the cause makes idle.
    is_guess: bool,
}

impl Ledger {
    pub fn of(history: &History) -> Self {
        let History { speeches, turns, checks, .. } = history;
        let lines = speeches.iter().flat_map(|speech| &speech.verdict_lines);
        let lines: Vec<_> = lines.map(|line| Verdict::parse(line)).collect();
        let quotes = Quotes::locate(lines.iter().flatten().map(|line| &*line.quote), turns);
        let mut lines = lines.into_iter();
        let mut reverts = reverted::find(turns, checks).into_iter().peekable();
        let mut ledger = Self::default();
        for (at, speech) in speeches.iter().enumerate() {
            while let Some(revert) = reverts.next_if(|(_, v)| v.inferred_from < Some(speech.turn)) {
                ledger.enter_revert(revert);
            }
            ledger.hear(speech, &speeches[..at], history);
            for (line, verdict) in speech.verdict_lines.iter().zip(&mut lines) {
                let Some(verdict) = verdict else { continue };
                let is_cited = !verdict.quote.is_empty();
                let verdict = if is_cited { verdict } else { uncited(verdict, line, speech) };
                ledger.enter_line(verdict, speech, is_cited.then_some(&quotes));
            }
        }
        reverts.for_each(|revert| ledger.enter_revert(revert));
        ledger.discount_echoes(turns);
        ledger
    }

    /// The verdicts that stand, in the order in which they were reached.
    pub fn verdicts(&self) -> impl Iterator<Item = &Verdict> {
        self.entries.iter().filter(|entry| entry.fate == Fate::Stands).map(|entry| &entry.verdict)
    }

    /// Lines for Open: verdicts that were overturned or cannot be backed.
    pub fn doubts(&self) -> impl Iterator<Item = String> {
        let reopened = self.entries.iter().filter_map(|entry| {
            let Fate::Reopened(turn) = entry.fate else { return None };
            let claim = clip(&entry.verdict.claim, LEAD_WORDS);
            Some(format!(
                "- Reopened in turn {turn}, so not settled: {claim} [turn {}]",
                entry.said
            ))
        });
        reopened.chain(self.unsupported.iter().map(|(_, line)| line.clone()))
    }

    /// What was examined without a conclusion, each with its turn.
    pub fn leads(&self) -> impl Iterator<Item = (TurnNo, &str)> {
        self.leads.iter().map(|lead| (lead.turn, lead.text.as_str()))
    }

    fn hear(&mut self, speech: &Speech, earlier: &[Speech], history: &History) {
        if speech.role == Role::User {
            if history.setbacks.binary_search(&speech.turn).is_ok() {
                self.reopen_diagnosis(speech.turn, self.exchange);
            }
            self.exchange += 1;
        }
        if speech.role == Role::Answer {
            for verdict in answers::decisions(speech.turn, history.turns) {
                let subject = Terms::of(&verdict.claim);
                self.enter(verdict, speech.turn, None, subject);
            }
        }
        for (index, sentence) in speech.sentences.iter().enumerate() {
            let said = Said { speech, index, earlier };
            let cue = classify(sentence, speech.is_users());
            let Some(cue) = cue.or_else(|| said.cue_in_context(history)) else { continue };
            if cues::retracts(sentence) {
                self.retract(&Terms::of(sentence.text), speech.turn);
            }
            if matches!(cue, Cue::Suspects | Cue::LeavesOpen) {
                self.enter_lead(said, cue, history.turns);
            } else if let Some(verdict) = said.verdict(cue, history.turns) {
                let subject = said.subject(&verdict.claim);
                self.enter(verdict, speech.turn, Some(cue), subject);
            }
        }
    }

    /// `quotes` is `None` for a line that cites nothing and so quotes itself.
    fn enter_line(&mut self, mut verdict: Verdict, speech: &Speech, quotes: Option<&Quotes>) {
        let subject = Terms::of(verdict.claim.split(['.', ',', ';', ':']).next().unwrap_or(""));
        // The user may say the evidence and the verdict in one message.
        let said = speech.turn + TurnNo::from(speech.is_users());
        let grade = match quotes {
            Some(quotes) => quotes.grade(&verdict.quote, verdict.turn, said),
            None if verdict.quote.is_empty() => Grade::Unsupported(Flaw::NoQuote),
            None if verdict.stated => Grade::Stated(speech.turn),
            None => Grade::Evidenced(speech.turn),
        };
        match grade {
            Grade::Evidenced(turn) => (verdict.turn, verdict.stated) = (Some(turn), false),
            Grade::Stated(turn) => (verdict.turn, verdict.stated) = (Some(turn), true),
            Grade::Unsupported(flaw) => {
                let line = format!("{} [turn {}]", verdict.unsupported(flaw), speech.turn);
                if self.lines_seen.insert((verdict.kind, verdict.claim)) {
                    self.unsupported.push((subject, line));
                }
                return;
            }
        }
        self.lines_seen.insert((verdict.kind, verdict.claim.clone()));
        if !verdict.stated {
            forget(&mut self.unsupported, |(earlier, _)| *earlier == subject);
        }
        self.enter(verdict, speech.turn, None, subject);
    }

    /// Enters a change that was undone, unless the agent has already said so in words.
    fn enter_revert(&mut self, (changed, verdict): (TurnNo, Verdict)) {
        let said = verdict.inferred_from.unwrap_or(changed);
        let is_said =
            |entry: &mut Entry| entry.verdict.kind == Kind::RuledOut && !entry.subject.is_empty();
        if !self.recent().take_while(|entry| entry.said > changed).any(is_said) {
            self.enter(verdict, said, Some(Cue::TriedInVain), Terms::default());
        }
    }

    fn enter(&mut self, verdict: Verdict, said: TurnNo, cue: Option<Cue>, subject: Terms) {
        let (terms, exchange) = (Terms::of(&verdict.claim), self.exchange);
        let new = Entry { verdict, said, exchange, cue, subject, terms, fate: Fate::Stands };
        let is_cause = new.verdict.kind == Kind::Confirmed;
        forget(&mut self.leads, |lead| {
            let is_answered =
                lead.terms.shared(&new.terms) >= 2 || new.subject.mostly_in(&lead.terms);
            is_answered || lead.is_guess && is_cause && lead.exchange == exchange
        });
        if self.recent().any(|old| new.repeats(old) && !new.overturns(old)) {
            return;
        }
        for old in self.recent() {
            if new.overturns(old) {
                old.fate = Fate::Reopened(said);
            } else if new.replaces(old) {
                old.fate = Fate::Replaced;
            }
        }
        self.entries.push(new);
    }

    fn enter_lead(&mut self, said: Said, cue: Cue, turns: &[Turn]) {
        let Some(text) = said.claim(cue, turns) else { return };
        let (terms, is_guess) = (Terms::of(&text), cue == Cue::Suspects);
        let (turn, exchange) = (said.speech.turn, self.exchange);
        // Whoever goes on guessing has not found the problem after all.
        for entry in self.recent().take_while(|entry| is_guess && entry.exchange == exchange) {
            if entry.cue == Some(Cue::Diagnoses) && entry.said < turn {
                entry.fate = Fate::Replaced;
            }
        }
        if terms.is_empty() || self.recent().any(|entry| entry.subject.mostly_in(&terms)) {
            return;
        }
        forget(&mut self.leads, |lead| lead.terms.mostly_in(&terms));
        let text = clip(&text, LEAD_WORDS);
        self.leads.push(Lead { turn, exchange, text, terms, is_guess });
    }

    /// Reopens the verdict that a retraction names or, if it names nothing, the one just before.
    fn retract(&mut self, about: &Terms, turn: TurnNo) {
        let exchange = self.exchange;
        let meant = self.recent().filter(|entry| entry.said < turn).find(|entry| {
            let is_named = entry.subject.mostly_in(about) || about.mostly_in(&entry.subject);
            is_named || about.is_empty() && entry.exchange + 1 >= exchange
        });
        meant.into_iter().for_each(|entry| entry.fate = Fate::Reopened(turn));
    }

    /// A fix that did not work casts doubt on the diagnosis behind it.
    fn reopen_diagnosis(&mut self, turn: TurnNo, exchange: usize) {
        let mut entries = self.recent().take_while(|entry| entry.exchange == exchange);
        let diagnosis = entries.find(|entry| entry.verdict.kind == Kind::Confirmed);
        diagnosis.into_iter().for_each(|entry| entry.fate = Fate::Reopened(turn));
    }

    /// The latest entries that stand, newest first.
    fn recent(&mut self) -> impl Iterator<Item = &mut Entry> {
        self.entries.iter_mut().rev().take(MEMORY).filter(|entry| entry.fate == Fate::Stands)
    }

    /// Marks as stated each inferred verdict whose evidence the agent had written itself.
    fn discount_echoes(&mut self, turns: &[Turn]) {
        let is_open = |e: &&mut Entry| {
            e.fate == Fate::Stands && e.cue.is_some() && e.verdict.turn != Some(e.said)
        };
        let shown: Vec<_> = self.entries.iter_mut().filter(is_open).collect();
        let last = shown.iter().filter_map(|entry| entry.verdict.turn).max().unwrap_or(0);
        let quotes =
            Quotes::locate(shown.iter().map(|e| &*e.verdict.quote), &turns[..last as usize]);
        for Entry { verdict, said, .. } in shown {
            let grade = quotes.grade(&verdict.quote, verdict.turn, *said);
            verdict.stated = !matches!(grade, Grade::Evidenced(_));
        }
    }
}

/// Removes the matching items among the latest.
fn forget<T>(items: &mut Vec<T>, mut matches: impl FnMut(&T) -> bool) {
    let latest = items.len().saturating_sub(MEMORY)..;
    items.extract_if(latest, |item| matches(item)).for_each(drop);
}

impl Entry {
    fn is_about(&self, other: &Self) -> bool {
        // A single word may turn up among the reasons for anything.
        let names = |one: &Self, other: &Self| {
            one.subject.is_within(if one.subject.len() > 1 { &other.terms } else { &other.subject })
        };
        names(self, other) || names(other, self)
    }

    /// Whether it adds nothing to `old`. The first wording stays, so a handoff does not drift.
    fn repeats(&self, old: &Self) -> bool {
        let (this, that) = (&self.verdict, &old.verdict);
        let is_no_better = this.stated || !that.stated;
        this.kind == that.kind
            && match (self.cue, old.cue) {
                (None, None) => {
                    is_no_better
                        && (this.claim == that.claim
                            || this.quote == that.quote && self.subject == old.subject)
                }
                (None, Some(_)) => false,
                (Some(_), None) => self.is_about(old),
                (Some(cue), Some(Cue::Proves)) if self.exchange == old.exchange => {
                    cue == Cue::Diagnoses
                        || self.terms.shared(&old.terms) >= 3
                        || self.is_about(old)
                }
                (Some(_), Some(_)) => self.is_about(old) && !self.replaces(old),
            }
    }

    /// Whether it says better what `old` said.
    fn replaces(&self, old: &Self) -> bool {
        let same_exchange = self.exchange == old.exchange;
        let is_better_backed = old.verdict.stated && !self.verdict.stated;
        self.verdict.kind == old.verdict.kind
            && match (self.cue, old.cue) {
                (None, None) => self.verdict.claim == old.verdict.claim,
                (Some(_), None) => false,
                // An undone change has no subject; the words that follow it are about it.
                (_, Some(Cue::TriedInVain)) if old.subject.is_empty() => self.said <= old.said + 2,
                (Some(Cue::Excludes), Some(Cue::TriedInVain)) if self.said == old.said => {
                    self.verdict.claim.contains(&old.verdict.claim)
                }
                // On the way to a cause, agents call each guess "the problem".
                (_, Some(Cue::Diagnoses)) if same_exchange => true,
                (None, Some(_)) => self.is_about(old),
                (Some(_), Some(_)) => is_better_backed && self.is_about(old),
            }
    }

    /// What it names as the thing not chosen.
    fn alternative(&self) -> Option<Terms> {
        ["instead of ", "rather than ", ", not "].iter().find_map(|words| {
            self.verdict.claim.split_once(words)?.1.split([',', '.', ';']).next().map(Terms::of)
        })
    }

    /// Whether it says the opposite of `old`.
    fn overturns(&self, old: &Self) -> bool {
        let shared = self.subject.shared(&old.subject);
        let same_subject = shared > 0
            && shared == self.subject.len().min(old.subject.len())
            && shared * 3 >= self.subject.len().max(old.subject.len());
        let is_set_aside = || self.alternative().is_some_and(|other| other.mostly_in(&old.subject));
        match (old.verdict.kind, self.verdict.kind) {
            _ if self.said == old.said => false,
            (Kind::Decided, Kind::Decided) => {
                shared > 0
                    && is_set_aside()
                    && old.alternative().is_none_or(|it| Some(it) != self.alternative())
            }
            (Kind::RuledOut, Kind::RuledOut) => false,
            (Kind::RuledOut, _) => same_subject && !is_set_aside(),
            (_, Kind::RuledOut) => same_subject,
            _ => false,
        }
    }
}
