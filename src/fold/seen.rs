//! The lines of the turns kept whole, and the search for a run of them that comes again.

use std::hash::BuildHasher;

use super::lines::FoldLine;
use super::script;
use super::words::shared_len;
use crate::slice::offset_in;
use crate::turn::{Turn, TurnNo};

/// A line with less than this, such as `}` or `return`, is no use for recognising a run.
const MIN_ANCHOR_BYTES: usize = 8;
/// Earlier drawings of a line that are tried. On the corpus sixteen would fold only 0.3% more.
const CANDIDATES: usize = 4;
/// Bounds memory. Frames hold fewer lines than this, so only repetitive input gets here.
const MAX_LINES: usize = 1 << 19;
/// Bound the search for lines that open alike: a run starts among so many lines of its turn, and
/// among so many of those that open like it.
const SEARCHED_LINES: usize = 1 << 14;
const SEARCHED_RIVALS: usize = 128;
/// A reference leads to text that is drawn in its turn, but for folds there of up to this many
/// lines. On the corpus one folded line in twenty then takes a second look, and stopping at each
/// such fold would draw 1% more.
const MAX_CROSSED_LINES: usize = 4;
/// A run ends at a line that could start one, or else after this much in shorter lines.
const MAX_TAIL_BYTES: usize = 32;
const NONE: u32 = u32::MAX;

/// It holds places in the turns and no text, so the turns can grow beside it.
#[derive(Default)]
pub struct SeenLines {
    seen: Vec<Seen>,
    /// For each line a [`tag`] of how it opens, or 0 if that is not drawn.
    tags: Vec<u8>,
    /// For each turn that has lines in `seen`, where they end.
    turn_ends: Vec<u32>,
    /// For the hash of each line's core, where in `seen` it was last drawn. Never iterated.
    last_drawn: foldhash::HashMap<u64, u32>,
}

pub struct Seen {
    pub turn: TurnNo,
    /// Its place in the turn, from 1.
    line: u32,
    start: u32,
    end: u32,
    /// Where the same core was drawn before.
    earlier: u32,
    is_folded: bool,
    /// How far its drawing is: 0 in its turn, 1 behind a short reference, more for anything else.
    hops: u8,
}

impl Seen {
    #[inline]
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
    /// Where in the history the earlier place is.
    source: usize,
    /// The last of them has words that a reader can recognise the end by.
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
            self.tags.clear();
            self.last_drawn.clear();
        }
        let first = self.seen.len();
        let seen = |(&FoldLine { body, .. }, line)| {
            let start = offset_in(text, body) as u32;
            Seen {
                turn,
                line,
                start,
                end: start + body.len() as u32,
                earlier: NONE,
                is_folded: false,
                hops: 0,
            }
        };
        self.seen.extend(lines.iter().zip(lines_before + 1..).map(seen));
        self.tags.resize(self.seen.len(), 0);
        self.turn_ends.resize(turn as usize - 1, 0);
        self.turn_ends.push(self.seen.len() as u32);
        first
    }

    /// Notes that the line at `index` is drawn, or at least its opening.
    pub fn show(&mut self, index: usize, core: &[u8]) {
        self.tags[index] = core.first_chunk().map_or(0, tag);
    }

    /// The longest earlier run that `lines` open with, and how much of the first is drawn. `worth`
    /// is told the least that finds the run in its turn. If it declines, the first line, which is
    /// at `index` and has this `core`, is going to be drawn, and later runs may start at it.
    pub fn find(
        &mut self,
        index: usize,
        core: &[u8],
        lines: &[FoldLine],
        turns: &[Turn],
        worth: impl Fn(&Repeat, usize) -> Option<usize>,
    ) -> Option<(Repeat, usize)> {
        if core.len() < MIN_ANCHOR_BYTES {
            return None;
        }
        let hash = self.last_drawn.hasher().hash_one(core);
        let last = self.last_drawn.entry(hash).or_insert(NONE);
        if *last == NONE {
            *last = index as u32;
            return None;
        }
        let known = |index: u32| (index != NONE).then_some(index as usize);
        let (seen, margin) = (&self.seen, lines[0].body.len() - core.len());
        // A long run is measured only once it is sure to be used, which keeps time linear.
        let opening = &lines[..lines.len().min(MAX_TAIL_BYTES)];
        let best = std::iter::successors(known(*last), |&at| known(seen[at].earlier))
            .take(CANDIDATES)
            .filter(|&at| self::core(seen[at].body(turns)) == core)
            .filter(|&at| run_ends(seen, at, opening, turns).next().is_some())
            .filter_map(|source| {
                let turn_end = self.turn_ends[seen[source].turn as usize - 1] as usize;
                let least = telling_len(&seen[..index], &self.tags, source, turn_end, turns)?;
                let (lines, more_bytes) = run_ends(seen, source, lines, turns).last()?;
                let run = Repeat { turn: seen[source].turn, source, lines, more_bytes };
                worth(&run, margin + least).map(|shown| (run, shown))
            })
            .max_by_key(|(run, shown)| run.more_bytes as isize - *shown as isize);
        match &best {
            Some((run, _)) => self.hide(index, run),
            // Only a turn's first drawing of a line can be referred to.
            None if known(*last).is_some_and(|at| seen[at].turn == seen[index].turn) => {}
            None => self.seen[index].earlier = std::mem::replace(last, index as u32),
        }
        best
    }

    fn hide(&mut self, index: usize, run: &Repeat) {
        let is_elsewhere = run.turn != self.seen[index].turn;
        let hop = u8::from(is_elsewhere) * if run.lines > MAX_CROSSED_LINES { 2 } else { 1 };
        for at in 0..run.lines {
            self.seen[index + at].hops = self.seen[run.source + at].hops + hop;
            self.seen[index + at].is_folded = true;
        }
    }

    pub fn at(&self, index: usize) -> &Seen {
        &self.seen[index]
    }
}

/// Never 0. Lines with the same tag may still open differently.
fn tag(opening: &[u8; MIN_ANCHOR_BYTES]) -> u8 {
    ((u64::from_le_bytes(*opening).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8).max(1)
}

/// How much of its core tells the line at `source` from every other that shows in its turn, if any
/// does. Of lines that are the same, a reader takes the first that is drawn in full.
fn telling_len(
    seen: &[Seen],
    tags: &[u8],
    source: usize,
    turn_end: usize,
    turns: &[Turn],
) -> Option<usize> {
    let (line, own) = (&seen[source], core(seen[source].body(turns)));
    let first =
        source.checked_sub(line.line as usize - 1).filter(|it| source - it < SEARCHED_LINES)?;
    let end = turn_end.min(seen.len()).min(first + SEARCHED_LINES);
    let (mut least, mut is_reached) = (0, false);
    for at in memchr::memchr_iter(tags[source], &tags[first..end]).take(SEARCHED_RIVALS) {
        if first + at == source {
            is_reached = true;
            continue;
        }
        let rival = &seen[first + at];
        let theirs = core(rival.body(turns));
        if theirs != own {
            least = least.max(shared_len(theirs, own) + 1);
        } else if !is_reached && !rival.is_folded {
            return None;
        }
    }
    (is_reached && least <= own.len()).then_some(least)
}

/// A line without its [`margin`].
pub fn core(body: &[u8]) -> &[u8] {
    &body[margin(body)..]
}

/// The length of a line's indent and diff sign, which a run may change.
pub fn margin(body: &[u8]) -> usize {
    body.iter().take_while(|byte| matches!(byte, b' ' | b'\t' | b'+' | b'-')).count()
}

/// Where `lines` could stop repeating those from `source` on, given that the first of each have
/// the same core: how many lines that makes, and the bytes of all but the first.
fn run_ends<'a>(
    seen: &'a [Seen],
    source: usize,
    lines: &'a [FoldLine<'a>],
    turns: &'a [Turn],
) -> impl Iterator<Item = (usize, usize)> + 'a {
    let turn = seen[source].turn;
    let shift = Shift::between(seen[source].body(turns), lines[0].body.as_bytes());
    let repeats = move |(was, pair): &(&'a Seen, &'a [FoldLine<'a>])| {
        let follows = pair[0].gutter.next() == Some(pair[1].gutter) && was.turn == turn;
        follows && was.hops <= 1 && shift.gives(was.body(turns), pair[1].body.as_bytes())
    };
    let run = seen[source + 1..].iter().zip(lines.windows(2)).take_while(repeats);
    let (mut bytes, mut at_end) = (0, 0);
    run.map(|(_, pair)| pair[1].body).zip(2..).filter_map(move |(body, count)| {
        let words = body.trim_ascii_start();
        bytes += words.len() + 1;
        let is_plain =
            bytes - at_end >= MAX_TAIL_BYTES || core(body.as_bytes()).len() >= MIN_ANCHOR_BYTES;
        let is_end =
            is_plain && !words.is_empty() && (body.is_ascii() || !script::needs_shaping(body));
        at_end = if is_end { bytes } else { at_end };
        is_end.then_some((count, bytes))
    })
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
