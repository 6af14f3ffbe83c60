//! A bundle in; its handoff as a reader gets it, with links to the turns that it cites, out.
//!
//! Only headings, items, code and citations are recognised. All else, HTML included, is text.
//! Whether a quote holds is never judged here: `snap check` and its verifier say.

use crate::bundle::Bundle;
use crate::handoff::{
    Finding, Handoff, Markdown, Piece, Problem, VerdictKind, check, for_reader, mark_misquotes,
    pieces,
};
use crate::transcript::Transcript;
use crate::turn::TurnNo;

pub struct ReportHandoff {
    pub sections: Vec<ReportSection>,
    /// What fails `snap check` in the file, some of which a reader's copy has put right.
    pub faults: Vec<Finding>,
}

pub struct ReportSection {
    pub heading: String,
    pub lines: Vec<ReportLine>,
}

pub struct ReportLine {
    pub is_item: bool,
    pub verdict: Option<VerdictKind>,
    pub pieces: Vec<Piece>,
    /// Why the words that it gives as the user's are not to be believed.
    pub fault: Option<String>,
}

impl ReportHandoff {
    pub fn of(bundle: &Bundle) -> Self {
        let transcript = Transcript::new(bundle.manifest.source.format, bundle.turns.to_vec());
        let faults_of = |handoff: &Handoff| -> Vec<Finding> {
            check(handoff, &transcript, None).findings.into_iter().filter(|it| it.fault).collect()
        };
        let markdown = for_reader(&bundle.handoff, &bundle.turns);
        let sent = Handoff { markdown, ..bundle.handoff.clone() };
        let faults = faults_of(&bundle.handoff);
        let remaining = if faults.is_empty() { Vec::new() } else { faults_of(&sent) };
        let mut sections = sections(&sent.markdown, bundle.turns.len(), &remaining);
        let mut lines: Vec<_> = sections.iter_mut().flat_map(|it| &mut it.lines).collect();
        mark_misquotes(lines.iter_mut().flat_map(|line| &mut line.pieces), &bundle.turns);
        // A misquote says so itself.
        for line in lines {
            line.fault.take_if(|_| line.pieces.iter().any(|it| matches!(it, Piece::Misquote(..))));
        }
        Self { sections, faults }
    }

    /// The turns that verdicts quote.
    pub fn evidence(&self) -> Vec<TurnNo> {
        let lines = self.sections.iter().flat_map(|section| &section.lines);
        let pieces = lines.filter(|line| line.verdict.is_some()).flat_map(|line| &line.pieces);
        pieces
            .filter_map(|piece| if let Piece::Quote(turn, _) = piece { Some(*turn) } else { None })
            .collect()
    }
}

fn sections(markdown: &str, turns: usize, faults: &[Finding]) -> Vec<ReportSection> {
    let sections = Markdown::parse(markdown).parts.into_iter().map(|part| {
        let entries = part.entries.iter().filter(|it| !it.is_blank() && it.text != "# Handoff");
        let lines = entries.map(|entry| {
            let line = entry.unwrapped();
            let item = ["- ", "* ", "+ "].into_iter().find_map(|bullet| line.strip_prefix(bullet));
            let verdict = entry.verdict().filter(|_| part.title == "Verdicts").map(|it| it.kind);
            let claim = verdict.and(line.split_once(':'));
            let claim = claim.map(|(_, claim)| claim.strip_prefix("**").unwrap_or(claim));
            let is_about = |fault: &&Finding| {
                fault.problem == Problem::WrongTurn && fault.line == Some(entry.number)
            };
            ReportLine {
                is_item: item.is_some(),
                verdict,
                pieces: pieces(
                    claim.or(item).unwrap_or(&line).trim_start(),
                    turns,
                    entry.verdict().is_some(),
                ),
                fault: faults.iter().find(is_about).map(|fault| fault.message.clone()),
            }
        });
        ReportSection { lines: lines.collect(), heading: part.title }
    });
    sections.filter(|section| !section.lines.is_empty()).collect()
}
