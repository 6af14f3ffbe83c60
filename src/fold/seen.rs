//! The lines of the turns kept whole, and the search for a run of them that comes again.

use std::hash::BuildHasher;

use super::lines::FoldLine;
use crate::slice::offset_in;
use crate::turn::{Turn, TurnNo};

/// A line with less than this, such as `}` or `return`, is no use for recognising a run.
const MIN_ANCHOR_BYTES: usize = 8;
/// Earlier drawings of a line that are tried. On the corpus sixteen would fold only 0.3% more.
const CANDIDATES: usize = 4;
/// Bounds memory. Frames hold fewer lines than this, so only repetitive input gets here.
const MAX_LINES: usize = 1 << 19;
const NONE: u32 = u32::MAX;

/// It holds places in the turns and no text, so the turns can grow beside it.
#[derive(Default)]
pub struct SeenLines {
    seen: Vec<Seen>,
    /// For the hash of each line's core, where in `seen` it was last drawn. Never iterated.
    last_drawn: foldhash::HashMap<u64, u32>,
}

pub struct Seen {
    pub turn: TurnNo,
    /// Its place in the turn, from 1.
    pub line: u32,
    start: u32,
    end: u32,
    /// Where the same core was drawn before.
    earlier: u32,
}

impl Seen {
    pub fn body<'a>(&self, turns: &'a [Turn]) -> &'a [u8] {
        &turns[self.turn as usize - 1].text.as_bytes()[self.start as usize..self.end as usize]
    }

    /// Where a piece of this line begins in it.
    pub fn column(&self, piece: &str, turns: &[Turn]) -> usize {
        offset_in(&turns[self.turn as usize - 1].text, piece) - self.start as usize
    }
}

/// Lines that repeat those of an earlier place, perhaps with another margin.
pub struct Repeat {
    pub turn: TurnNo,
    pub line: u32,
    pub lines: usize,
    /// What the lines after the first would take to draw.
    pub more_bytes: usize,
}

impl SeenLines {
    /// Adds lines of a turn that follow `lines_before` others, and returns the first one's index.
    pub fn extend(
        &mut self,
        turn: TurnNo,
        text: &str,
        lines_before: u32,
        lines: &[FoldLine],
    ) -> usize {
        if self.seen.len() + lines.len() > MAX_LINES {
            self.seen.clear();
            self.last_drawn.clear();
        }
        let first = self.seen.len();
        let seen = |(&FoldLine { body, .. }, line)| {
            let start = offset_in(text, body) as u32;
            Seen { turn, line, start, end: start + body.len() as u32, earlier: NONE }
        };
        self.seen.extend(lines.iter().zip(lines_before + 1..).map(seen));
        first
    }

    /// The longest earlier run that `lines` open with, if it is `worth` a reference. Otherwise the
    /// first line, which is at `index`, is going to be drawn, and later runs may start at it.
    pub fn find(
        &mut self,
        index: usize,
        lines: &[FoldLine],
        turns: &[Turn],
        worth: impl FnOnce(&Repeat) -> bool,
    ) -> Option<Repeat> {
        let core = core(lines[0].body.as_bytes());
        if core.len() < MIN_ANCHOR_BYTES {
            return None;
        }
        let hash = self.last_drawn.hasher().hash_one(core);
        let last = self.last_drawn.entry(hash).or_insert(NONE);
        let known = |index: u32| (index != NONE).then_some(index as usize);
        let best = std::iter::successors(known(*last), |&at| known(self.seen[at].earlier))
            .take(CANDIDATES)
            .filter(|&at| self::core(self.seen[at].body(turns)) == core)
            .map(|at| measure(&self.seen[at..], lines, turns))
            .max_by_key(|run| run.more_bytes)
            .filter(worth);
        if best.is_none() {
            self.seen[index].earlier = std::mem::replace(last, index as u32);
        }
        best
    }

    pub fn at(&self, index: usize) -> &Seen {
        &self.seen[index]
    }
}

fn core(body: &[u8]) -> &[u8] {
    &body[margin(body)..]
}

/// The length of a line's indent and diff sign, which a run may change.
pub fn margin(body: &[u8]) -> usize {
    body.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'+' | b'-')).count()
}

/// How far `lines` repeat `earlier`, given that the first of each have the same core.
fn measure(earlier: &[Seen], lines: &[FoldLine], turns: &[Turn]) -> Repeat {
    let Seen { turn, line, .. } = earlier[0];
    let shift = Shift::between(earlier[0].body(turns), lines[0].body.as_bytes());
    let mut run = Repeat { turn, line, lines: 1, more_bytes: 0 };
    for (was, pair) in earlier[1..].iter().zip(lines.windows(2)) {
        let now = pair[1];
        let follows = pair[0].gutter.next() == Some(now.gutter) && was.turn == turn;
        if !follows || !shift.gives(was.body(turns), now.body.as_bytes()) {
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
    fn between(was: &'a [u8], now: &'a [u8]) -> Self {
        let (was, now) = (&was[..margin(was)], &now[..margin(now)]);
        let shared = was.iter().rev().zip(now.iter().rev()).take_while(|(a, b)| a == b).count();
        Self { from: &was[..was.len() - shared], to: &now[..now.len() - shared] }
    }

    fn gives(&self, was: &[u8], now: &[u8]) -> bool {
        match was.strip_prefix(self.from) {
            Some(rest) if !rest.is_empty() => now.strip_prefix(self.to) == Some(rest),
            None if !was.is_empty() => false,
            // A blank line takes a diff's first column but no indent.
            _ => now == if self.to == b" " { self.to } else { self.to.trim_ascii_end() },
        }
    }
}
