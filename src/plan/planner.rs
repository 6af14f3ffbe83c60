//! The search for what to keep: folds and lays out drafts until one fits.
//!
//! A history that overflows is split at a boundary. The turns after it stay whole; those before it
//! are cut until they fit a fixed share of the room. Boundaries lie on a coarse grid counted from
//! the first turn, and each side is fitted without regard to the other, so a new turn changes
//! nothing before it until the recent side overflows and the boundary jumps. Drafts hold about as
//! much as the room does, so the work is linear in the history.
//!
//! The search is run whole each time, so its result cannot depend on how the turns came in. Its
//! drafts are kept, so each run folds and lays out only the turns that are new.

use super::order::{Order, weight};
use super::room::{Budget, FRAME_OVERHEAD_TOKENS, Room};
use super::trial::{Plan, Setting, Trial};
use crate::error::{Error, Remedy, Result};
use crate::fold::{Cut, Keep, cuts_of};
use crate::frame::Drawing;
use crate::model::Reader;
use crate::turn::{LossKind, Turn};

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

/// Plans the frames of a history that only grows.
pub struct Planner {
    setting: Setting,
    /// The weight of the turns up to and with each.
    weights: Vec<u64>,
    /// The drafts of the last search, and whether the present one has used each.
    trials: Vec<(Trial, bool)>,
    /// The cuts last chosen for the older turns, by their count, share and slack.
    older: Vec<((usize, f64, f64), Vec<Cut>)>,
}

impl Planner {
    /// `root` is the project's folder.
    pub fn new(reader: &Reader, root: Option<String>) -> Result<Self> {
        reader.model.check_frame(reader.frame)?;
        let setting = Setting {
            model: reader.model.clone(),
            profile: reader.profile,
            size: reader.frame,
            root,
        };
        Ok(Self { setting, weights: Vec::new(), trials: Vec::new(), older: Vec::new() })
    }

    /// Does the work that [`Self::plan`] begins with, before the size of the text is known.
    pub fn prepare(&mut self, turns: &[Turn], total: u64, drawing: Drawing) {
        if let Ok(room) = self.room(Budget { total, ..Budget::default() }) {
            let mut search = CutSearch { planner: self, turns, room };
            let most = search.room.most_frames();
            // Drawing ahead is wasted on a history that overflows, as one twice the room's weight will.
            let may_fit = drawing == Drawing::Ahead
                && turns.iter().map(weight).sum::<u64>() <= 2 * search.weight_of(most as f64);
            let (trial, setting) = search.trial(Vec::new());
            trial.advance(
                turns,
                setting,
                most,
                if may_fit { Drawing::Ahead } else { Drawing::OnRequest },
            );
        }
    }

    /// Cuts as much as the budget and the route's limits demand. `turns` begin with those last given.
    pub fn plan(&mut self, turns: &[Turn], budget: Budget) -> Result<Plan> {
        let room = self.room(budget)?;
        let frame_tokens = room.frame_tokens;
        for turn in &turns[self.weights.len()..] {
            self.weights.push(self.weights.last().unwrap_or(&0) + weight(turn));
        }
        let mut search = CutSearch { planner: self, turns, room };
        // Just after an outsize turn, more of that turn is worth more than steady frames.
        if search.ends_on_outsize_turn() {
            search.room = search
                .planner
                .room(Budget { text: budget.text.saturating_sub(budget.idle), ..budget })?;
        }
        let plan = search.fitting(Vec::new()).or_else(|| search.cut());
        self.trials.retain_mut(|(_, is_used)| std::mem::take(is_used));
        plan.ok_or_else(|| {
            // Doubled, since the text that goes with frames may grow with the budget, up to half of it.
            let enough = budget.text.saturating_add(frame_tokens).saturating_mul(2);
            Error::Budget(Remedy::Budget(enough).to(format!(
                "a budget of {} tokens is too small: the handoff, the user's words and the last turns \
                 take about {}, and a frame {frame_tokens}",
                budget.total, budget.text
            )))
        })
    }

    fn room(&self, budget: Budget) -> Result<Room> {
        let Setting { model, profile, size, .. } = &self.setting;
        Room::new(model, *profile, *size, budget)
    }
}

struct CutSearch<'a> {
    planner: &'a mut Planner,
    turns: &'a [Turn],
    room: Room,
}

impl CutSearch<'_> {
    /// The plan with cuts; there is none only if not even one frame fits.
    fn cut(&mut self) -> Option<Plan> {
        let (mut frames, set_aside) = self.room.steady_frames();
        while frames > 0.1 {
            let boundary = self.boundary(frames);
            let cuts = match self.is_pushed(boundary, frames) {
                true => self.older(boundary, frames * (1.0 - SLIM), SLIM_SLACK),
                false => self.older(boundary, frames * OLDER, SLACK),
            };
            if let Some(plan) = self.fitting(cuts) {
                return Some(Plan { tokens: plan.tokens.max(set_aside), ..plan });
            }
            // Two sides that fit apart can overflow together, by a row or by a frame's rounding.
            frames *= 0.8;
        }
        None
    }

    /// The earliest point of the grid after which the turns fit their share whole.
    fn boundary(&mut self, frames: f64) -> usize {
        let count = self.turns.len();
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
    fn fits_after(&mut self, boundary: usize, share: f64) -> bool {
        let turns = self.turns;
        let (trial, setting) = self.trial(Cut::dropping(boundary).into_iter().collect());
        trial
            .plan(turns, setting, share.ceil() as usize)
            .is_some_and(|plan| self.load(&plan) <= share)
    }

    /// A turn that is too large for the recent side pushes the boundary past itself, and leaves that
    /// side all but empty. Until it fills, the older side has its room, at the price of one more cut.
    fn is_pushed(&mut self, boundary: usize, frames: f64) -> bool {
        let last = self.turns[..boundary].last().map_or(0, weight);
        last > self.weight_of(frames * RECENT) && self.fits_after(boundary, frames * SLIM)
    }

    /// Whether the history seems to end so, by weight alone.
    fn ends_on_outsize_turn(&self) -> bool {
        let (frames, mut after) = (self.room.steady_frames().0, 0);
        let last_large = self.turns.iter().rev().map(weight).find(|weight| {
            after += weight;
            after > self.weight_of(frames * SLIM)
        });
        frames > 0.0 && last_large.is_some_and(|weight| weight > self.weight_of(frames * RECENT))
    }

    /// The last few turn counts at which the weight so far passes a multiple of `step`.
    fn grid(&self, step: u64) -> Vec<usize> {
        let weights = &self.planner.weights;
        let steps = weights.last().map_or(0, |all| all / step);
        let near = steps.saturating_sub(MOST_STEPS as u64 - 1).max(1)..=steps;
        let mut points: Vec<usize> = near
            .map(|steps| 1 + weights.partition_point(|&passed| passed < steps * step))
            .collect();
        points.dedup();
        points
    }

    /// The cuts with which the first `count` turns nearly fill `share` frames.
    fn older(&mut self, count: usize, share: f64, slack: f64) -> Vec<Cut> {
        const KEPT: usize = 4;
        let key = (count, share, slack);
        if let Some((_, cuts)) = self.planner.older.iter().find(|(known, _)| *known == key) {
            return cuts.clone();
        }
        let cuts = cuts_of(&self.refine(&self.turns[..count], share, slack));
        self.planner.older.truncate(KEPT - 1);
        self.planner.older.insert(0, (key, cuts.clone()));
        cuts
    }

    fn refine(&self, turns: &[Turn], share: f64, slack: f64) -> Vec<Keep> {
        let order = Order::new(turns);
        let (mut best, mut fits, mut overflows) = (None, 0, u64::MAX);
        let mut target = self.weight_of(share);
        for tried in 1.. {
            let keep = order.cut_to(target);
            let uncut = keep.iter().all(|&keep| keep == Keep::Whole);
            let most = (2.0 * share).ceil() as usize;
            let plan = Trial::new(cuts_of(&keep)).plan(turns, &self.planner.setting, most);
            let fill = plan.map_or(3.0, |plan| self.load(&plan) / share);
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

    /// The room that a draft takes, in frames.
    fn load(&self, plan: &Plan) -> f64 {
        let rows_px: f64 = plan.pages.iter().map(|page| f64::from(page.size.height)).sum();
        let as_text = plan.tokens as f64 / self.room.frame_tokens as f64;
        rows_px / f64::from(self.planner.setting.size.height) + as_text
    }

    /// The finished plan, if it is within the budget and the route's limits.
    fn fitting(&mut self, cuts: Vec<Cut>) -> Option<Plan> {
        let (turns, tokens, most) = (self.turns, self.room.tokens, self.room.most_frames());
        let (trial, setting) = self.trial(cuts);
        let mut plan = trial.plan(turns, setting, most)?;
        for page in &mut plan.pages {
            page.size = setting.model.pad(page.size, setting.size);
            plan.tokens += setting.model.frame_tokens(page.size) + FRAME_OVERHEAD_TOKENS;
        }
        plan.cuts = trial.cuts.clone();
        let cut_turns = plan.cuts.iter().map(|Cut { turns: [first, last], .. }| last - first + 1);
        plan.losses.add(LossKind::CutTurn, cut_turns.map(u64::from).sum());
        (plan.tokens <= tokens).then_some(plan)
    }

    /// The draft of all turns with these cuts, from an earlier search if there is one.
    fn trial(&mut self, cuts: Vec<Cut>) -> (&mut Trial, &Setting) {
        let Planner { trials, setting, .. } = self.planner;
        let at = trials.iter().position(|(trial, _)| trial.cuts == cuts).unwrap_or_else(|| {
            trials.push((Trial::new(cuts), true));
            trials.len() - 1
        });
        trials[at].1 = true;
        (&mut trials[at].0, setting)
    }

    /// The weight that usually fills so many frames. It only steers the search.
    fn weight_of(&self, frames: f64) -> u64 {
        let Setting { profile, size, .. } = self.planner.setting;
        (frames * f64::from(size.width) * f64::from(size.height) / profile.px_per_char()) as u64
    }
}
