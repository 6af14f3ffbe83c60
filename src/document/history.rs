//! The lines of the turns kept whole, and the search for a run of them that comes again.

use std::ops::Index;

use super::lines::Line;
use crate::transcript::TurnNo;

/// A line with less than this, such as `}` or `return`, is no use for recognising a run.
const MIN_ANCHOR_BYTES: usize = 8;
/// Earlier drawings of a line that are tried. On the corpus sixteen would fold only 0.3% more.
const CANDIDATES: usize = 4;
/// Bounds memory. Frames hold fewer lines than this, so only repetitive input gets here.
const MAX_LINES: usize = 1 << 19;
const NONE: u32 = u32::MAX;

#[derive(Default)]
pub struct History<'a> {
    seen: Vec<Seen<'a>>,
    /// For each line's core, where in `seen` it was last drawn. The map is never iterated.
    last_drawn: foldhash::HashMap<&'a str, u32>,
}

pub struct Seen<'a> {
    pub body: &'a str,
    pub turn: TurnNo,
    /// Its place in the turn, from 1.
    pub line: u32,
    /// Where the same core was drawn before.
    earlier: u32,
}

/// Lines that repeat those of an earlier place, perhaps with another margin.
pub struct Run {
    pub turn: TurnNo,
    pub line: u32,
    pub lines: usize,
    /// What the lines after the first would take to draw.
    pub more_bytes: usize,
}

impl<'a> History<'a> {
    /// Adds lines of a turn that follow `lines_before` others, and returns the first one's index.
    pub fn extend(&mut self, turn: TurnNo, lines_before: u32, lines: &[Line<'a>]) -> usize {
        if self.seen.len() + lines.len() > MAX_LINES {
            self.seen.clear();
            self.last_drawn.clear();
        }
        let first = self.seen.len();
        let seen = |(&Line { body, .. }, line)| Seen { body, turn, line, earlier: NONE };
        self.seen.extend(lines.iter().zip(lines_before + 1..).map(seen));
        first
    }

    /// The longest earlier run that `lines` open with, if it is `worth` a reference. Otherwise the
    /// first line, which is at `index`, is going to be drawn, and later runs may start at it.
    pub fn find(
        &mut self,
        index: usize,
        lines: &[Line<'a>],
        worth: impl FnOnce(&Run) -> bool,
    ) -> Option<Run> {
        let core = &lines[0].body[margin(lines[0].body)..];
        if core.len() < MIN_ANCHOR_BYTES {
            return None;
        }
        let last = self.last_drawn.entry(core).or_insert(NONE);
        let known = |index: u32| (index != NONE).then_some(index as usize);
        let best = std::iter::successors(known(*last), |&at| known(self.seen[at].earlier))
            .take(CANDIDATES)
            .map(|at| measure(&self.seen[at..], lines))
            .max_by_key(|run| run.more_bytes)
            .filter(worth);
        if best.is_none() {
            self.seen[index].earlier = std::mem::replace(last, index as u32);
        }
        best
    }
}

impl<'a> Index<usize> for History<'a> {
    type Output = Seen<'a>;

    fn index(&self, index: usize) -> &Seen<'a> {
        &self.seen[index]
    }
}

/// The length of a line's indent and diff sign, which a run may change.
pub fn margin(body: &str) -> usize {
    body.bytes().take_while(|byte| matches!(byte, b' ' | b'\t' | b'+' | b'-')).count()
}

/// How far `lines` repeat `earlier`, given that the first of each have the same core.
fn measure(earlier: &[Seen], lines: &[Line]) -> Run {
    let Seen { turn, line, body, .. } = earlier[0];
    let shift = Shift::between(body, lines[0].body);
    let mut run = Run { turn, line, lines: 1, more_bytes: 0 };
    for (was, pair) in earlier[1..].iter().zip(lines.windows(2)) {
        let now = pair[1];
        let follows = pair[0].gutter.next() == Some(now.gutter) && was.turn == turn;
        if !follows || !shift.gives(was.body, now.body) {
            break;
        }
        run.lines += 1;
        run.more_bytes += now.body.trim_ascii_start().len() + 1;
    }
    run
}

/// The opening that each line of a run loses, and the one that it gains.
struct Shift<'a> {
    from: &'a [u8],
    to: &'a [u8],
}

impl<'a> Shift<'a> {
    fn between(was: &'a str, now: &'a str) -> Self {
        let (was, now) = (&was.as_bytes()[..margin(was)], &now.as_bytes()[..margin(now)]);
        let shared = was.iter().rev().zip(now.iter().rev()).take_while(|(a, b)| a == b).count();
        Self { from: &was[..was.len() - shared], to: &now[..now.len() - shared] }
    }

    fn gives(&self, was: &str, now: &str) -> bool {
        let (was, now) = (was.as_bytes(), now.as_bytes());
        match was.strip_prefix(self.from) {
            Some(rest) if !rest.is_empty() => now.strip_prefix(self.to) == Some(rest),
            None if !was.is_empty() => false,
            // A blank line takes a diff's first column but no indent.
            _ => now == if self.to == b" " { self.to } else { self.to.trim_ascii_end() },
        }
    }
}
