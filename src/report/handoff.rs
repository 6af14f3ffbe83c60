//! The handoff's Markdown in, lines with links to the turns that they cite out.
//!
//! Only headings, items, code and citations are recognised. All else, HTML included, is text.

use crate::handoff::VerdictKind;
use crate::turn::TurnNo;

#[derive(Default)]
pub struct ReportSection<'a> {
    pub heading: &'a str,
    pub lines: Vec<ReportLine<'a>>,
}

pub struct ReportLine<'a> {
    pub is_item: bool,
    pub verdict: Option<VerdictKind>,
    pub pieces: Vec<Piece<'a>>,
}

pub enum Piece<'a> {
    Text(&'a str),
    Code(&'a str),
    /// A turn, and the words quoted from it, if any.
    Citation(TurnNo, &'a str),
}

/// The sections of the handoff of a history that has so many `turns`.
pub fn sections(markdown: &str, turns: usize) -> Vec<ReportSection<'_>> {
    let mut sections = Vec::new();
    let mut section = ReportSection::default();
    for line in markdown.lines().filter(|line| !line.trim().is_empty() && *line != "# Handoff") {
        if let Some(heading) = line.strip_prefix("## ") {
            sections.push(std::mem::replace(
                &mut section,
                ReportSection { heading, lines: Vec::new() },
            ));
            continue;
        }
        let item = line.strip_prefix("- ");
        let labelled =
            |kind: VerdictKind| Some((kind, item?.strip_prefix(kind.label())?.strip_prefix(": ")?));
        let verdict = VerdictKind::ALL
            .into_iter()
            .find_map(labelled)
            .filter(|_| section.heading == "Verdicts");
        let text = verdict.map(|(_, claim)| claim).or(item).unwrap_or(line);
        let verdict = verdict.map(|(kind, _)| kind);
        section.lines.push(ReportLine {
            is_item: item.is_some(),
            verdict,
            pieces: pieces(text, turns),
        });
    }
    sections.push(section);
    sections.retain(|section| !section.lines.is_empty());
    sections
}

/// The turns that verdicts quote.
pub fn evidence(sections: &[ReportSection]) -> Vec<TurnNo> {
    let lines = sections.iter().flat_map(|section| &section.lines);
    let pieces = lines.filter(|line| line.verdict.is_some()).flat_map(|line| &line.pieces);
    pieces
        .filter_map(|piece| if let Piece::Citation(turn, _) = piece { Some(*turn) } else { None })
        .collect()
}

fn pieces(mut text: &str, turns: usize) -> Vec<Piece<'_>> {
    let mut pieces = Vec::new();
    while let Some((at, (piece, rest))) =
        text.match_indices(['`', '[']).find_map(|(at, _)| Some((at, opening(&text[at..], turns)?)))
    {
        pieces.extend([Piece::Text(&text[..at]), piece]);
        text = rest;
    }
    pieces.push(Piece::Text(text));
    pieces
}

/// The code or the citation that opens `text`, and what follows it.
fn opening(text: &str, turns: usize) -> Option<(Piece<'_>, &str)> {
    if text.starts_with('`') {
        let (fence, rest) = text.split_at(text.len() - text.trim_start_matches('`').len());
        let (code, rest) = rest.split_once(fence)?;
        return Some((Piece::Code(code.trim()), rest));
    }
    let rest = text.strip_prefix("[turn ")?;
    let (number, rest) = rest.split_at(rest.find([':', ']'])?);
    let turn =
        number.parse().ok().filter(|&turn: &TurnNo| (1..=turns).contains(&(turn as usize)))?;
    let (quote, rest) = match rest.strip_prefix(']') {
        Some(rest) => ("", rest),
        None => rest.strip_prefix(": \"")?.rsplit_once("\"]")?,
    };
    Some((Piece::Citation(turn, quote), rest))
}
