//! The pass rule, and the order in which the eye test tries the profiles. Counts in, a rung out.
//!
//! A reader that is 85% right passes 0.7% of the time, and one that is 99% right 99% of the time, so
//! that it still gets to the top of the longest climb 19 times in 20.

use serde::Serialize;

use crate::model::Profile;

/// The profiles that can be earned, the largest type first.
pub(super) const RUNGS: [Profile; 4] =
    [Profile::Large, Profile::Medium, Profile::Balanced, Profile::Dense];

/// The questions of one page: the fewest that can pass, and how many pay for each miss.
pub(super) const PAGE_QUESTIONS: usize = 32;
/// One rung never takes more.
pub(super) const MOST_PAGES: usize = 3;
/// On fewer questions than this, a single miss could be a weak reader's luck.
pub(super) const LEAST_TO_MISS: usize = 48;

/// How a reader did in one profile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub struct RungResult {
    /// The type that it read.
    pub profile: Profile,
    /// The answers that were exact.
    pub right: usize,
    /// The questions.
    pub asked: usize,
}

impl RungResult {
    /// Whether the profile is earned, or `None` if that takes more questions.
    pub(super) fn passed(self) -> Option<bool> {
        let (misses, allowed) = (self.asked - self.right, self.asked / PAGE_QUESTIONS);
        let least = if misses == 0 { PAGE_QUESTIONS } else { LEAST_TO_MISS };
        if self.asked >= least && misses <= allowed {
            return Some(true);
        }
        // Another page is worth its tokens only if it can make up for the misses by itself.
        let after_next_page = (allowed + 1).clamp(2, MOST_PAGES);
        (misses > allowed.max(after_next_page)).then_some(false)
    }
}

/// The results so far of one eye test.
#[derive(Clone, Debug)]
pub(super) struct Climb {
    first: usize,
    /// One for each rung that was tried, in order.
    pub results: Vec<RungResult>,
}

impl Climb {
    /// Starts one rung above the reader's own, since a pass there makes a test of its own needless.
    pub fn from(own: Option<Profile>) -> Self {
        let above = own.map_or(0, |own| rung(own) + 1);
        Self { first: above.min(RUNGS.len() - 1), results: Vec::new() }
    }

    /// The profile of the next page, until the test is over.
    pub fn next(&self) -> Option<Profile> {
        let Some(last) = self.results.last() else { return Some(RUNGS[self.first]) };
        let next = match last.passed() {
            None => return Some(last.profile),
            Some(true) => *RUNGS.get(rung(last.profile) + 1)?,
            Some(false) => RUNGS[rung(last.profile).checked_sub(1)?],
        };
        self.results.iter().all(|tried| tried.profile != next).then_some(next)
    }

    pub fn add(&mut self, page: RungResult) {
        match self.results.last_mut().filter(|last| last.profile == page.profile) {
            Some(last) => {
                (last.right, last.asked) = (last.right + page.right, last.asked + page.asked)
            }
            None => self.results.push(page),
        }
    }

    /// The densest profile that was passed.
    pub fn earned(&self) -> Option<Profile> {
        densest_passed(&self.results)
    }

    /// The rungs of the longest climb and of the longest descent.
    pub fn longest_ways(&self) -> [&'static [Profile]; 2] {
        [&RUNGS[self.first..], &RUNGS[..=self.first]]
    }
}

pub(super) fn densest_passed(results: &[RungResult]) -> Option<Profile> {
    let passed = results.iter().filter(|result| result.passed() == Some(true));
    passed.map(|result| result.profile).max_by_key(|&profile| rung(profile))
}

/// `classic` is no rung, and climbs as `large` does.
fn rung(profile: Profile) -> usize {
    RUNGS.iter().position(|&rung| rung == profile).unwrap_or(0)
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;

    const TRIES: usize = 5000;
    const STARTS: [Option<Profile>; 5] =
        [None, Some(RUNGS[0]), Some(RUNGS[1]), Some(RUNGS[2]), Some(RUNGS[3])];

    /// The rung that each of many readers ends on, if it is 99% right on the first `read` rungs and
    /// 85% right on the rest.
    fn rungs_of_readers(start: Option<Profile>, read: usize) -> Vec<Option<usize>> {
        let mut rng = Rng::with_seed(read as u64);
        let mut one = || {
            let (mut climb, asked) = (Climb::from(start), PAGE_QUESTIONS);
            while let Some(profile) = climb.next() {
                let accuracy = if rung(profile) < read { 0.99 } else { 0.85 };
                let right = (0..asked).filter(|_| rng.f64() < accuracy).count();
                climb.add(RungResult { profile, right, asked });
            }
            assert!(climb.results.iter().all(|result| result.asked <= MOST_PAGES * asked));
            climb.earned().map(rung)
        };
        (0..TRIES).map(|_| one()).collect()
    }

    #[test]
    fn weak_readers_seldom_get_a_rung_and_strong_ones_seldom_miss_it() {
        for start in STARTS {
            for read in 0..=RUNGS.len() {
                let ends = rungs_of_readers(start, read);
                let times = |rung| ends.iter().filter(|&&end| end == rung).count();
                for weak in read..RUNGS.len() {
                    println!(
                        "from {start:?}, {read} read: {} get weak rung {weak}",
                        times(Some(weak))
                    );
                    assert!(times(Some(weak)) * 50 < TRIES, "from {start:?}, {read} read: {weak}");
                }
                let right = times(read.checked_sub(1));
                println!("from {start:?}, {read} read: {right} of {TRIES} end on the right rung");
                assert!(right * 10 >= TRIES * 9, "from {start:?}, {read} read: {right}");
            }
        }
    }

    #[test]
    fn a_page_passes_without_a_miss_and_fails_at_three() {
        let passed = |right, asked| RungResult { profile: RUNGS[0], right, asked }.passed();
        assert_eq!(
            [32, 31, 30, 29].map(|right| passed(right, 32)),
            [Some(true), None, None, Some(false)]
        );
        assert_eq!([62, 61, 60].map(|right| passed(right, 64)), [Some(true), None, Some(false)]);
        assert_eq!([93, 92].map(|right| passed(right, 96)), [Some(true), Some(false)]);
        assert_eq!([passed(47, 48), passed(46, 48), passed(20, 20)], [Some(true), None, None]);
        assert_eq!([194, 193].map(|right| passed(right, 200)), [Some(true), Some(false)]);
    }
}
