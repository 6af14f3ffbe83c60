//! A bundle in; its handoff as a reader gets it, with links to the turns that it cites, out.
//!
//! Only headings, items, code and citations are recognised. All else, HTML included, is text.
//! Whether a quote holds is never judged here: `snap check` and its verifier say.

use crate::bundle::Bundle;
use crate::handoff::{
    Finding, Handoff, Markdown, Problem, Verdict, VerdictKind, Verifier, check, for_reader,
};
use crate::transcript::Transcript;
use crate::turn::{Turn, TurnNo};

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

pub enum Piece {
    Text(String),
    Code(String),
    Link(TurnNo),
    /// Words of a turn.
    Quote(TurnNo, String),
    /// Words that are not in the turn that they cite.
    Misquote(TurnNo, String),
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
        mark_misquotes(&mut sections, &bundle.turns);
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
            let line = entry.text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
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
                pieces: pieces(claim.or(item).unwrap_or(&line).trim_start(), turns),
                fault: faults.iter().find(is_about).map(|fault| fault.message.clone()),
            }
        });
        ReportSection { lines: lines.collect(), heading: part.title }
    });
    sections.filter(|section| !section.lines.is_empty()).collect()
}

/// Holds every quote, in whatever section, to what `snap check` asks of a verdict's.
fn mark_misquotes(sections: &mut [ReportSection], turns: &[Turn]) {
    let lines = sections.iter_mut().flat_map(|section| &mut section.lines);
    let pieces: Vec<_> = lines.flat_map(|line| &mut line.pieces).collect();
    let verdicts = pieces.iter().filter_map(|piece| {
        let Piece::Quote(turn, quote) = piece else { return None };
        let (kind, claim) = (VerdictKind::Confirmed, String::new());
        Some(Verdict { kind, claim, turn: Some(*turn), quote: quote.clone(), stated: false })
    });
    let verifier = Verifier::of_verdicts(verdicts, turns);
    for piece in pieces {
        if let Piece::Quote(turn, quote) = piece
            && !verifier.is_in(quote, *turn)
        {
            *piece = Piece::Misquote(*turn, std::mem::take(quote));
        }
    }
}

fn pieces(mut text: &str, turns: usize) -> Vec<Piece> {
    let mut pieces = Vec::new();
    while let Some((at, (piece, rest))) =
        text.match_indices(['`', '[']).find_map(|(at, _)| Some((at, opening(&text[at..], turns)?)))
    {
        pieces.extend([Piece::Text(text[..at].into()), piece]);
        text = rest;
    }
    pieces.push(Piece::Text(text.into()));
    pieces
}

/// The code or the citation that opens `text`, and what follows it.
fn opening(text: &str, turns: usize) -> Option<(Piece, &str)> {
    if text.starts_with('`') {
        let (fence, rest) = text.split_at(text.len() - text.trim_start_matches('`').len());
        let (code, rest) = rest.split_once(fence)?;
        return Some((Piece::Code(code.trim().into()), rest));
    }
    let rest = text.strip_prefix("[turn ")?;
    let (number, rest) = rest.split_at(rest.find([':', ']'])?);
    let turn =
        number.parse().ok().filter(|&turn: &TurnNo| (1..=turns).contains(&(turn as usize)))?;
    if let Some(rest) = rest.strip_prefix(']') {
        return Some((Piece::Link(turn), rest));
    }
    let (quote, rest) = rest.strip_prefix(": \"")?.rsplit_once("\"]")?;
    Some((Piece::Quote(turn, quote.into()), rest))
}
