//! Drawn turns in, questions on their own lines out: given its opening, what is the whole line?
//!
//! Planted values are new to the page and so are drawn wide. These lines are drawn as most of a
//! frame is: narrow, and often as a reference to an earlier turn.

use std::collections::HashSet;

use fastrand::Rng;

use super::{Kind, Question, Spec};
use crate::fold::{self, Document, Ink};
use crate::frame;
use crate::turn::{Role, Turn, TurnNo, numbered};

/// A shorter line is mostly punctuation, and a longer one is a paragraph.
const CHARS: std::ops::RangeInclusive<usize> = 30..=160;
/// What is left to read after the opening holds at least this many letters and digits.
const LEAST_TO_READ: usize = 6;
/// How many cuts are tried for an opening that no other line of the turn has.
const CUTS: usize = 4;

/// The lines of one turn, without numbers, indents or the signs of an edit.
struct TurnLines<'a> {
    number: TurnNo,
    lines: Vec<&'a str>,
}

/// Picks `spec.lines` lines at random, and then `spec.folded` more among those that are folded.
/// Pages that hold too few give fewer. A line must be one of `source`, so none is planted.
pub(super) fn questions(
    spec: &Spec,
    rng: &mut Rng,
    source: &[Turn],
    turns: &[Turn],
    document: &Document,
) -> Vec<Question> {
    let turns: Vec<_> = numbered(turns).map(|(number, turn)| TurnLines::of(number, turn)).collect();
    let places = turns.iter().flat_map(|turn| turn.lines.iter().map(move |&line| (turn, line)));
    let mut places: Vec<_> = places.filter(|(_, it)| CHARS.contains(&it.chars().count())).collect();
    rng.shuffle(&mut places);

    let (mut questions, mut asked) = (Vec::new(), HashSet::new());
    for (turn, line) in places {
        if questions.len() == spec.lines + spec.folded {
            break;
        }
        let kind = match (questions.len() < spec.lines, is_drawn_whole(document, turn.number, line))
        {
            (true, true) => Kind::WholeLine,
            (true, false) => Kind::FoldedLine,
            (false, false) => Kind::ExtraFolded,
            (false, true) => continue,
        };
        if let Some(opening) = turn.opening(line, rng)
            && source.iter().any(|own| own.text.contains(line))
            && is_drawn_as_written(line, spec)
            && asked.insert(line)
        {
            let text = format!("In turn {}, which line opens with: {opening}", turn.number);
            questions.push(Question::new(kind, text, line));
        }
    }
    questions
}

impl<'a> TurnLines<'a> {
    fn of(number: TurnNo, turn: &'a Turn) -> Self {
        let mut lines = Vec::new();
        fold::split_lines(turn, |line| lines.push(line));
        fold::lift_numbers(&mut lines);
        Self { number, lines: lines.iter().map(|line| line.body.trim()).collect() }
    }

    /// A third to two thirds of the line, so that the opening does not give its length away.
    fn opening(&self, line: &'a str, rng: &mut Rng) -> Option<&'a str> {
        let starts: Vec<_> = line.char_indices().map(|(at, _)| at).collect();
        let cuts = (0..CUTS).map(|_| starts[rng.usize(starts.len() / 3..=starts.len() * 2 / 3)]);
        let fit = cuts.map(|cut| line.split_at(cut)).find(|(opening, rest)| {
            let opens_alike = |other: &&str| {
                let mut other = unspaced(other);
                unspaced(opening).all(|c| other.next() == Some(c))
            };
            rest.chars().filter(|c| c.is_alphanumeric()).count() >= LEAST_TO_READ
                && self.lines.iter().copied().filter(opens_alike).all(|other| other == line)
        });
        fit.map(|(opening, _)| opening.trim_end())
    }
}

/// The characters by which two lines are compared.
pub(super) fn unspaced(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| !c.is_whitespace())
}

fn is_drawn_whole(document: &Document, turn: TurnNo, line: &str) -> bool {
    let passages = document.passages.iter().filter(|passage| passage.turns[0] == turn);
    let mut spans = passages.flat_map(|passage| &passage.spans);
    spans.any(|span| span.ink == Ink::Text && span.text.contains(line))
}

/// Not so a line with a character that frames spell out, or that goes as text after them.
fn is_drawn_as_written(line: &str, spec: &Spec) -> bool {
    let document = fold::fold(&[Turn::new(Role::User, line)], None, &[]);
    let layout = frame::layout(&document, spec.profile, spec.frame, 1);
    document.as_text.is_empty() && layout.losses().iter().next().is_none()
}
