//! A line of a handoff in; its text, code and citations out, each quote held against its turn.

use super::verdict::{CLOSINGS, Verdict, VerdictKind, last_closing};
use super::verifier::Verifier;
use crate::turn::{Turn, TurnNo};

/// Only the report reads what is no quote.
#[cfg_attr(not(feature = "cli"), allow(dead_code))]
pub enum Piece {
    Text(String),
    Code(String),
    Link(TurnNo),
    /// Words of a turn.
    Quote(TurnNo, String),
    /// Words that are not in the turn that they cite.
    Misquote(TurnNo, String),
}

/// A citation of a turn past `turns` is text. A verdict has one citation, whatever its quote holds.
pub fn pieces(mut text: &str, turns: usize, is_verdict: bool) -> Vec<Piece> {
    let mut pieces = Vec::new();
    while let Some((at, (piece, rest))) = text
        .match_indices(['`', '['])
        .find_map(|(at, _)| Some((at, opening(&text[at..], turns, is_verdict)?)))
    {
        pieces.extend([Piece::Text(text[..at].into()), piece]);
        text = rest;
    }
    pieces.push(Piece::Text(text.into()));
    pieces
}

/// Holds every quote to what is asked of a verdict's.
pub fn mark_misquotes<'a>(pieces: impl Iterator<Item = &'a mut Piece>, turns: &[Turn]) {
    let pieces: Vec<_> = pieces.collect();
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

/// The code or the citation that opens `text`, and what follows it.
fn opening(text: &str, turns: usize, is_verdict: bool) -> Option<(Piece, &str)> {
    if text.starts_with('`') {
        let (fence, rest) = text.split_at(text.len() - text.trim_start_matches('`').len());
        let (code, rest) = rest.split_once(fence)?;
        return Some((Piece::Code(code.trim().into()), rest));
    }
    let rest = text.strip_prefix("[turn ")?;
    let (number, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    let turn =
        number.parse().ok().filter(|&turn: &TurnNo| (1..=turns).contains(&(turn as usize)))?;
    if let Some(rest) = rest.strip_prefix(']') {
        return Some((Piece::Link(turn), rest));
    }
    let rest = rest.strip_prefix(": ")?.strip_prefix(['"', '“'])?;
    let closed = CLOSINGS.iter().filter_map(|closing| rest.find(closing)).min()?;
    let next = if is_verdict { None } else { rest[closed..].find("[turn ") };
    let (end, close) = last_closing(&rest[..next.map_or(rest.len(), |at| closed + at)])?;
    Some((Piece::Quote(turn, rest[..end].into()), &rest[end + close..]))
}
