//! Tests with their answers in; each arm's results, and how far `snap`'s differ from them, out.

use std::collections::BTreeMap;

use serde::Serialize;

use super::arm::CarryArm;
use super::folder::{ArmResult, CarryFolder};
use super::items::{AskedItem, ItemKind};
use crate::error::{Error, Result};
use crate::eval::Answers;
use crate::eval::score::wilson;
use crate::turn::TurnNo;

/// The results of any number of sessions, pooled.
#[derive(Default, Serialize)]
pub struct CarryScore {
    /// One for each kind and arm that has answers.
    pub rows: Vec<CarryRow>,
    /// Each final answer that is wrong or missing.
    pub misses: Vec<CarryMiss>,
    /// The folders of the arms that have had no reader. They count neither way.
    pub unread: Vec<String>,
}

/// One arm on one kind of item. Counts are sums over the sessions.
#[derive(Serialize)]
pub struct CarryRow {
    /// The kind of the items.
    pub kind: ItemKind,
    /// What the readers had.
    pub arm: CarryArm,
    /// How many items there were.
    pub asked: usize,
    /// The final answers.
    pub answers: Accuracy,
    /// The answers before any lookup.
    pub unaided: Accuracy,
    /// The tokens of the contexts, which both kinds share.
    pub context_tokens: u64,
    /// The lookups made for these items.
    pub lookups: usize,
    /// The tokens that they returned.
    pub lookup_tokens: u64,
}

#[derive(Serialize)]
pub struct Accuracy {
    pub right: usize,
    pub share: f64,
    /// The 95% Wilson interval.
    pub interval: [f64; 2],
    /// `snap`'s share less this arm's, on the items that both were asked.
    pub snap_leads_by: Option<Difference>,
}

#[derive(Serialize)]
pub struct Difference {
    pub pairs: usize,
    pub share: f64,
    pub interval: [f64; 2],
}

/// A wrong answer.
#[derive(Serialize)]
pub struct CarryMiss {
    /// The arm's folder.
    pub folder: String,
    /// The item's number there.
    pub item: usize,
    /// The turn that states its fact.
    pub turn: TurnNo,
    /// The right answer.
    pub expected: String,
    /// The reader's, if it gave one.
    pub given: Option<String>,
}

type Readers<'a> = (&'a CarryFolder, BTreeMap<CarryArm, ArmResult>);

impl CarryScore {
    /// Reads and grades the answers in these tests.
    pub fn of(tests: &[CarryFolder]) -> Result<Self> {
        let (mut score, mut sessions) = (Self::default(), Vec::<Readers>::new());
        for test in tests {
            if sessions.iter().any(|(other, _)| other.key.items == test.key.items) {
                let path = test.path.display();
                return Err(Error::Input(format!("{path} repeats a test; items count once")));
            }
            let mut results = BTreeMap::new();
            for arm in CarryArm::ALL {
                let folder = test.path.join(arm.name()).display().to_string();
                let Some(result) = test.result(arm)? else {
                    score.unread.push(folder);
                    continue;
                };
                let items = (1..).zip(&test.key.items);
                let wrong = items.filter(|&item| !is_right(item, &result.answers));
                score.misses.extend(wrong.map(|(number, item)| CarryMiss {
                    folder: folder.clone(),
                    item: number,
                    turn: item.turn,
                    expected: item.accepted.first().cloned().unwrap_or_default(),
                    given: result.answers.0.get(&number).cloned(),
                }));
                results.insert(arm, result);
            }
            sessions.push((test, results));
        }
        for kind in [ItemKind::Past, ItemKind::Next] {
            score.rows.extend(CarryArm::ALL.iter().filter_map(|&arm| row(&sessions, kind, arm)));
        }
        Ok(score)
    }
}

fn is_right((number, item): (usize, &AskedItem), answers: &Answers) -> bool {
    answers.0.get(&number).is_some_and(|given| item.accepts(given))
}

fn row(sessions: &[Readers], kind: ItemKind, arm: CarryArm) -> Option<CarryRow> {
    let (mut items, mut context_tokens) = (Vec::new(), 0);
    for (test, results) in sessions {
        let Some(own) = results.get(&arm) else { continue };
        let snap = results.get(&CarryArm::Snap).filter(|_| arm != CarryArm::Snap);
        let of_kind = (1..).zip(&test.key.items).filter(|(_, item)| item.kind == kind);
        items.extend(of_kind.map(|item| (item, own, snap)));
        context_tokens += test.key.arms.get(&arm).map_or(0, |context| context.tokens);
    }
    let accuracy = |answers: fn(&ArmResult) -> &Answers| {
        let (mut right, mut pairs) = (0, [[0; 2]; 2]);
        for &(item, own, snap) in &items {
            let mark = |result| usize::from(is_right(item, answers(result)));
            right += mark(own);
            snap.inspect(|snap| pairs[mark(snap)][mark(own)] += 1);
        }
        let share = right as f64 / items.len() as f64;
        let interval = wilson(share, items.len() as f64);
        Accuracy { right, share, interval, snap_leads_by: difference(pairs) }
    };
    let lookups = items.iter().flat_map(|&((number, _), own, _)| {
        own.lookups.iter().filter(move |lookup| lookup.item == number)
    });
    (!items.is_empty()).then(|| CarryRow {
        kind,
        arm,
        asked: items.len(),
        answers: accuracy(|result| &result.answers),
        unaided: accuracy(|result| &result.unaided),
        context_tokens,
        lookups: lookups.clone().count(),
        lookup_tokens: lookups.map(|lookup| lookup.tokens).sum(),
    })
}

/// The first share less the second, from counts indexed by whether each was right. The interval is
/// Newcombe's for paired proportions (1998, method 10), which keeps its width when no pair differs.
fn difference(counts: [[usize; 2]; 2]) -> Option<Difference> {
    let pairs = Some(counts.as_flattened().iter().sum::<usize>()).filter(|&pairs| pairs > 0)?;
    let [[neither, second_only], [first_only, both]] = counts.map(|row| row.map(|it| it as f64));
    let all = pairs as f64;
    let (first, second) = ((both + first_only) / all, (both + second_only) / all);
    let spread = all * all * (first * (1.0 - first) * second * (1.0 - second)).sqrt();
    let cross = both * neither - first_only * second_only;
    let cross = if cross > 0.0 { (cross - all / 2.0).max(0.0) } else { cross };
    let correlation = if spread > 0.0 { cross / spread } else { 0.0 };
    let reach = |a: f64, b: f64| (a * a - 2.0 * correlation * a * b + b * b).sqrt();
    let ([first_low, first_high], [second_low, second_high]) =
        (wilson(first, all), wilson(second, all));
    let share = first - second;
    let low = share - reach(first - first_low, second_high - second);
    let high = share + reach(first_high - first, second - second_low);
    Some(Difference { pairs, share, interval: [low, high] })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paired_intervals_match_the_textbook_values() {
        let interval = |counts| difference(counts).unwrap().interval.map(|it| (it * 1e4).round());
        assert_eq!(interval([[0, 2], [12, 36]]), [569.0, 3404.0]);
        assert_eq!(interval([[16, 2], [12, 20]]), [562.0, 3292.0]);
        assert_eq!(interval([[0, 0], [0, 54]]), [-664.0, 664.0]);
        assert!(difference([[0; 2]; 2]).is_none());
    }
}
