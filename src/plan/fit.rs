//! The search for what to keep: folds and lays out drafts until one fits.
//!
//! A history that overflows is split at a boundary. The turns after it stay whole; those before it
//! are cut until they fit a fixed share of the room. Boundaries lie on a coarse grid counted from
//! the first turn, and each side is fitted without regard to the other, so a new turn changes
//! nothing before it until the recent side overflows and the boundary jumps. Drafts hold about as
//! much as the room does, so the work is linear in the history.

use super::order::{Order, weight};
use super::room::{FRAME_OVERHEAD_TOKENS, Room};
use super::{Plan, cuts};
use crate::document::{self, Keep};
use crate::frame::{self, Profile, Size};
use crate::loss::LossKind;
use crate::model::Model;
use crate::transcript::{Transcript, Turn, TurnNo};

/// The shares of the room for the turns before and after the boundary, and the grid's step.
const OLDER: f64 = 0.6;
const RECENT: f64 = 0.4;
const STEP: f64 = 0.3;
/// The share for the turns after the boundary while they are few.
const SLIM: f64 = 0.04;

/// How much of their share the older turns may leave unused, and how much if they have nearly all.
const SLACK: f64 = 0.14;
const SLIM_SLACK: f64 = 0.04;

/// How many drafts of the older turns are tried in order to fill their share.
const REFINEMENTS: usize = 5;

/// How many steps back the boundary can lie, where the recent turns fold very well.
const MOST_STEPS: usize = 16;

/// What the message adds to a line that goes as text, and to each turn that has such lines.
const QUOTE_TOKENS: u64 = 3;
const HEADING_TOKENS: u64 = 30;

pub struct Fitter<'a> {
    pub transcript: &'a Transcript,
    pub model: &'a Model,
    pub profile: Profile,
    pub size: Size,
    pub room: Room,
}

impl Fitter<'_> {
    /// The plan that cuts nothing, if it fits.
    pub fn whole(&self) -> Option<Plan> {
        // If the first turns overflow then all do, so a huge history is never folded in full.
        let mut probe = self.weight_of(self.room.most_frames() as f64).saturating_mul(3);
        let mut passed = 0;
        for (count, turn) in self.turns().iter().enumerate() {
            if self.opening_overflows(turn, probe) {
                return None;
            }
            if passed > probe {
                self.fitting(vec![Keep::Whole; count])?;
                probe = passed.saturating_mul(4);
            }
            passed += weight(turn);
        }
        self.fitting(vec![Keep::Whole; self.turns().len()])
    }

    /// Whether a turn of more than `bytes` overflows the room long before its end.
    fn opening_overflows(&self, turn: &Turn, bytes: u64) -> bool {
        let lengths = std::iter::successors(Some(bytes.max(1)), |bytes| bytes.checked_mul(4));
        lengths.take_while(|&bytes| bytes < turn.text.len() as u64 / 2).any(|bytes| {
            let text = &turn.text[..turn.text.floor_char_boundary(bytes as usize)];
            let opening = [Turn { text: text.to_owned(), tool: None, ..*turn }];
            self.draft(&opening, vec![Keep::Whole], self.room.most_frames()).is_none()
        })
    }

    /// The plan with cuts; there is none only if not even one frame fits.
    pub fn cut(&self) -> Option<Plan> {
        let (mut frames, set_aside) = self.room.steady_frames();
        while frames > 0.1 {
            let boundary = self.boundary(frames);
            let mut keep = match self.is_pushed(boundary, frames) {
                true => self.older(boundary, frames * (1.0 - SLIM), SLIM_SLACK),
                false => self.older(boundary, frames * OLDER, SLACK),
            };
            keep.resize(self.turns().len(), Keep::Whole);
            if let Some(plan) = self.fitting(keep) {
                return Some(Plan { tokens: plan.tokens.max(set_aside), ..plan });
            }
            // Two sides that fit apart can overflow together, by a row or by a frame's rounding.
            frames *= 0.8;
        }
        None
    }

    /// The earliest point of the grid after which the turns fit their share whole.
    fn boundary(&self, frames: f64) -> usize {
        let count = self.turns().len();
        let mut step = self.weight_of(frames * STEP);
        while step > 0 {
            let grid = self.grid(step);
            let tested =
                grid.partition_point(|&boundary| !self.fits_after(boundary, frames * RECENT));
            match grid.get(tested) {
                Some(&boundary) => return boundary,
                // Text that is drawn as escapes takes far more room than its weight says.
                None => step /= 4,
            }
        }
        count
    }

    /// Whether the turns after the boundary fit whole in `share` frames.
    fn fits_after(&self, boundary: usize, share: f64) -> bool {
        let mut keep = vec![Keep::Dropped; boundary];
        keep.resize(self.turns().len(), Keep::Whole);
        self.load(keep, share).is_some_and(|load| load <= share)
    }

    /// A turn that is too large for the recent side pushes the boundary past itself, and leaves that
    /// side all but empty. Until it fills, the older side has its room, at the price of one more cut.
    fn is_pushed(&self, boundary: usize, frames: f64) -> bool {
        let last = self.turns()[..boundary].last().map_or(0, weight);
        last > self.weight_of(frames * RECENT) && self.fits_after(boundary, frames * SLIM)
    }

    /// Whether the history seems to end so, by weight alone.
    pub fn ends_on_outsize_turn(&self) -> bool {
        let (frames, mut after) = (self.room.steady_frames().0, 0);
        let mut newest_first = self.turns().iter().rev().map(weight);
        let last_large = newest_first.find(|weight| {
            after += weight;
            after > self.weight_of(frames * SLIM)
        });
        frames > 0.0 && last_large.is_some_and(|weight| weight > self.weight_of(frames * RECENT))
    }

    /// The last few turn counts at which the weight so far passes a multiple of `step`.
    fn grid(&self, step: u64) -> Vec<usize> {
        let mut passed = 0;
        let mut points = Vec::new();
        for (count, turn) in (1..).zip(self.turns()) {
            let before = passed / step;
            passed += weight(turn);
            if passed / step > before {
                points.push((count, passed / step));
            }
        }
        let near = |(_, steps): &(usize, u64)| passed / step - steps < MOST_STEPS as u64;
        points.into_iter().filter(near).map(|(count, _)| count).collect()
    }

    /// What to keep of the first `count` turns so that they nearly fill `share` frames.
    fn older(&self, count: usize, share: f64, slack: f64) -> Vec<Keep> {
        let order = Order::new(&self.turns()[..count]);
        let (mut best, mut fits, mut overflows) = (None, 0, u64::MAX);
        let mut target = self.weight_of(share);
        for tried in 1.. {
            let keep = order.cut_to(target);
            let uncut = keep.iter().all(|&keep| keep == Keep::Whole);
            let fill = self.load(keep.clone(), 2.0 * share).map_or(3.0, |load| load / share);
            if target == 0 || (fill <= 1.0 && (fill > 1.0 - slack || uncut)) {
                return keep;
            }
            match fill <= 1.0 {
                true => (best, fits) = (Some(keep), target),
                false => overflows = target,
            }
            if tried >= REFINEMENTS && best.is_some() {
                break;
            }
            let aim = if tried < REFINEMENTS { 1.0 - slack / 2.0 } else { 0.5 };
            target = match (target as f64 * (aim / fill).min(8.0)) as u64 {
                next if best.is_none() || (fits < next && next < overflows) => next,
                _ => fits.midpoint(overflows),
            };
        }
        best.unwrap_or_default()
    }

    /// The room that a draft takes, in frames, unless that is well over `most`.
    fn load(&self, keep: Vec<Keep>, most: f64) -> Option<f64> {
        let plan = self.draft(self.turns(), keep, most.ceil() as usize)?;
        let rows_px: f64 = plan.pages.iter().map(|page| f64::from(page.size.height)).sum();
        let as_text = plan.tokens as f64 / self.room.frame_tokens as f64;
        Some(rows_px / f64::from(self.size.height) + as_text)
    }

    /// The finished plan, if it is within the budget and the route's limits.
    fn fitting(&self, keep: Vec<Keep>) -> Option<Plan> {
        let mut plan = self.draft(self.turns(), keep, self.room.most_frames())?;
        for page in &mut plan.pages {
            page.size = self.model.pad(page.size, self.size);
            plan.tokens += self.model.frame_tokens(page.size) + FRAME_OVERHEAD_TOKENS;
        }
        plan.cuts = cuts(&plan.keep);
        let cut_turns = plan.keep.iter().filter(|&&keep| keep != Keep::Whole).count();
        plan.losses.add(LossKind::CutTurn, cut_turns as u64);
        (plan.tokens <= self.room.tokens).then_some(plan)
    }

    /// Folds and lays out as many turns as `keep` has entries. Its `tokens` are those of text.
    fn draft(&self, turns: &[Turn], keep: Vec<Keep>, max_pages: usize) -> Option<Plan> {
        let root = self.transcript.session.cwd.as_deref();
        let document = document::fold(&turns[..keep.len()], root, &keep);
        let frame::Layout { pages, losses } =
            frame::layout(&document, self.profile, self.size, max_pages)?;
        let as_text = document.as_text.iter().map(|&(no, line)| (no, line.to_owned())).collect();
        let tokens = self.text_tokens(&document.as_text);
        Some(Plan { keep, as_text, pages, tokens, losses, cuts: Vec::new() })
    }

    /// The tokens of the lines that go as text, quoted and under a heading for each turn.
    fn text_tokens(&self, lines: &[(TurnNo, &str)]) -> u64 {
        let quoted = lines.iter().map(|(_, line)| self.model.estimate_tokens(line) + QUOTE_TOKENS);
        quoted.sum::<u64>() + lines.chunk_by(|a, b| a.0 == b.0).count() as u64 * HEADING_TOKENS
    }

    /// The weight that usually fills so many frames. It only steers the search.
    fn weight_of(&self, frames: f64) -> u64 {
        // Square pixels for a character of English transcript, before folding.
        let px_per_byte = match self.profile {
            Profile::Large => 110.0,
            Profile::Balanced => 39.0,
            Profile::Dense => 20.0,
            Profile::Classic => 60.0,
        };
        (frames * f64::from(self.size.width) * f64::from(self.size.height) / px_per_byte) as u64
    }

    fn turns(&self) -> &[Turn] {
        &self.transcript.turns
    }
}
