//! A handoff's verdict lines in, their grades out, with what is missing among them.

use foldhash::{HashMap, HashSet};
use serde::Serialize;

use super::{Finding, Problem};
use crate::handoff::prose::{Speech, Terms, clip};
use crate::handoff::sheet::{Section, Sheet};
use crate::handoff::verdict::{Cue, Grade, Ledger, Quotes, Verdict, citation, classify};
use crate::handoff::{History, LEAD, is_instruction};
use crate::transcript::{Role, Turn, TurnNo};

/// A verdict line and how well it is backed.
#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    /// The line of the handoff, counted from 1.
    pub line: usize,
    /// `evidenced`, `stated` or `unsupported`.
    pub grade: &'static str,
    /// The verdict, with the turn that really holds its quote.
    #[serde(flatten)]
    pub verdict: Verdict,
}

impl Standing {
    /// The kind and the start of the claim, enough to recognise the line.
    pub fn summary(&self) -> String {
        format!("{}: {}", self.verdict.kind.label(), clip(&self.verdict.claim, 10))
    }
}

pub fn grade(sheet: &Sheet, history: &History, findings: &mut Vec<Finding>) -> Vec<Standing> {
    let lines = sheet.entries().filter_map(|(_, entry)| Some((entry.number, entry.verdict()?)));
    let lines: Vec<(usize, Verdict)> = lines.collect();
    let quotes = Quotes::locate(lines.iter().map(|(_, verdict)| &*verdict.quote), history.turns);
    let graded = lines.into_iter().map(|(line, verdict)| {
        let (grade, turn) = match quotes.grade(&verdict.quote, verdict.turn, TurnNo::MAX) {
            Grade::Evidenced(turn) => ("evidenced", Some(turn)),
            Grade::Stated(turn) => ("stated", Some(turn)),
            Grade::Unsupported(flaw) => {
                findings.push(
                    Problem::Unsupported.at(line, format!("the verdict is unsupported: {flaw}")),
                );
                ("unsupported", None)
            }
        };
        findings.extend(turn.and_then(|turn| {
            match verdict.turn {
                None => Some(
                    Problem::MissingTurn
                        .at(line, format!("no turn is cited; --fill-turns adds turn {turn}")),
                ),
                Some(cited) if quotes.is_in(&verdict.quote, cited) => None,
                Some(cited) => Some(Problem::WrongTurn.at(
                    line,
                    format!("wrong turn: the quote is in turn {turn}, not in turn {cited}"),
                )),
            }
        }));
        Standing { line, grade, verdict: Verdict { turn, stated: grade == "stated", ..verdict } }
    });
    graded.collect()
}

/// Finds the mentions that lack a verdict, and the transcript's verdicts that the file lacks.
pub fn compare(sheet: &Sheet, history: &History, findings: &mut Vec<Finding>) {
    let listed: Vec<Verdict> = sheet.entries().filter_map(|(_, entry)| entry.verdict()).collect();
    let claims: HashSet<&str> = listed.iter().flat_map(|it| [&*it.claim, &*it.quote]).collect();
    let mut concluded: Vec<Terms> =
        listed.iter().map(|verdict| Terms::of(&verdict.claim)).collect();
    let settled = concluded.len();
    for (section, entry) in sheet.entries() {
        let is_quotation =
            matches!(section, Some(Section::Goal | Section::DoneMeans | Section::Constraints));
        if entry.text.starts_with(LEAD) || entry.text.starts_with("- Unsupported, ") {
            findings.push(Problem::NoVerdict.at(entry.number, clip(&entry.content(), 24)));
        } else if !is_quotation && !is_instruction(&entry.text) && section != Some(Section::Open) {
            let content = entry.content();
            for sentence in &Speech::new(0, Role::Assistant, &content).sentences {
                let (terms, words) = (Terms::of(sentence.text), clip(sentence.text, 16));
                let is_covered = concluded[..settled].iter().any(|claim| terms.mostly_in(claim));
                let message = match classify(sentence, false) {
                    Some(Cue::Suspects | Cue::LeavesOpen) => "is mentioned without a verdict",
                    None if section != Some(Section::Verdicts) => continue,
                    _ => {
                        concluded.push(terms);
                        "has no verdict line with evidence"
                    }
                };
                findings.extend((!is_covered).then(|| {
                    Problem::NoVerdict.at(entry.number, format!("\"{words}\" {message}"))
                }));
            }
        }
    }
    for verdict in Ledger::of(history).verdicts() {
        if claims.contains(&*verdict.claim) || claims.contains(&*verdict.quote) {
            continue;
        }
        let terms = Terms::of(&verdict.claim);
        if !concluded.iter().any(|claim| claim.mostly_in(&terms)) {
            findings.push(
                Problem::LeftOut
                    .at(None, format!("leaves out a verdict of the transcript: {verdict}")),
            );
        }
    }
}

/// The Markdown with a turn number in each citation that lacks one and whose quote is found.
/// Nothing else in the text changes.
pub fn fill_turns(markdown: &str, turns: &[Turn]) -> String {
    let sheet = Sheet::parse(markdown);
    let lines = sheet.entries().filter_map(|(_, entry)| Some((entry, entry.verdict()?)));
    let lines: Vec<_> = lines.filter(|(_, verdict)| verdict.turn.is_none()).collect();
    let quotes = Quotes::locate(lines.iter().map(|(_, verdict)| &*verdict.quote), turns);
    let mut filled: HashMap<usize, String> = HashMap::default();
    for (entry, verdict) in &lines {
        let (Grade::Evidenced(turn) | Grade::Stated(turn)) =
            quotes.grade(&verdict.quote, None, TurnNo::MAX)
        else {
            continue;
        };
        let Some(cited) = citation(&entry.text) else { continue };
        let (before, after) = entry.text.split_at(cited.opens_at + 1);
        filled.extend(
            (entry.number..)
                .zip(format!("{before}turn {turn}: {after}").lines().map(str::to_owned)),
        );
    }
    let lines = (1..).zip(markdown.split_inclusive('\n')).map(|(number, line)| {
        let ending = &line[line.trim_end_matches(['\r', '\n']).len()..];
        filled.remove(&number).map_or_else(|| line.to_owned(), |text| text + ending)
    });
    lines.collect()
}
