//! Choosing moves whose effects add up to what is missing.

use super::estimate::{GoalValues, MoveEstimate};
use super::search::DesignSearch;
use super::space::{Design, Move};
use parsheet_play::Rng;

/// The number of pairs that are each tried with a third move.
const PAIRS_EXTENDED: usize = 400;
/// The most moves that are tried in pairs.
const MOST_MOVES: usize = 1_000;
/// The most designs on a greedy path.
const LONGEST_PATH: usize = 400;

/// A few moves, given by their indices among the estimates.
pub(super) type MovePlan = smallvec::SmallVec<[usize; 3]>;

fn plus(values: &GoalValues, effect: &GoalValues) -> GoalValues {
    values.iter().zip(effect).map(|(value, more)| value + more).collect()
}

impl DesignSearch<'_> {
    /// Returns the `count` best plans of one, two or three moves, each with the design that it gives.
    ///
    /// It is a beam search that takes a plan's effect as the sum of its moves' effects. Plans are ranked by their miss.
    /// Ties, as among plans that meet the targets, go to the least change and the smallest effects.
    pub(super) fn plans(
        &self,
        design: &Design,
        now: &GoalValues,
        moves: &[MoveEstimate],
        count: usize,
    ) -> Vec<(MovePlan, Design)> {
        let mut open: Vec<usize> = (0..moves.len())
            .filter(|&at| moves[at].blocked.is_none() && moves[at].effect.iter().any(|&part| part != 0.0))
            .collect();
        open.sort_by(|&one, &other| {
            self.miss_with(now, &moves[one].effect).total_cmp(&self.miss_with(now, &moves[other].effect))
        });
        open.truncate(MOST_MOVES);
        let rank = |plan: &[usize], miss: f64| {
            // Large effects that should cancel each other are the least likely to do so.
            let size: f64 = plan.iter().map(|&at| self.size(&moves[at].effect)).sum();
            (miss, plan.iter().map(|&at| moves[at].cost).sum::<f64>() + 20.0 * size, MovePlan::from_slice(plan))
        };
        let keep_best = |ranked: &mut Vec<(f64, f64, MovePlan)>, count: usize| {
            ranked.sort_by(|one, other| one.0.total_cmp(&other.0).then(one.1.total_cmp(&other.1)));
            ranked.dedup_by(|one, other| one.2.len() == other.2.len() && one.2.iter().all(|at| other.2.contains(at)));
            ranked.truncate(count);
        };
        let (mut all, mut starts) = (Vec::new(), vec![MovePlan::new()]);
        for _ in 0..3 {
            let (mut longer, mut worst) = (Vec::new(), f64::INFINITY);
            for start in &starts {
                let reached = start.iter().fold(now.clone(), |values, &at| plus(&values, &moves[at].effect));
                for &next in
                    open.iter().filter(|&&next| !start.contains(&next) && (start.len() != 1 || start[0] < next))
                {
                    let miss = self.miss_with(&reached, &moves[next].effect);
                    if miss <= worst {
                        longer.push(rank(&[&start[..], &[next]].concat(), miss));
                    }
                }
                if longer.len() > 20 * PAIRS_EXTENDED {
                    keep_best(&mut longer, PAIRS_EXTENDED);
                    worst = longer[longer.len() - 1].0;
                }
            }
            keep_best(&mut longer, if all.is_empty() { MOST_MOVES } else { PAIRS_EXTENDED });
            starts = longer.iter().map(|ranked| ranked.2.clone()).collect();
            all.extend(longer);
        }
        keep_best(&mut all, usize::MAX);
        let applied = |(_, _, plan): (f64, f64, MovePlan)| {
            let moved =
                plan.iter().try_fold(design.clone(), |design, &at| self.space.moved(&design, &moves[at].step)).ok()?;
            Some((plan, moved))
        };
        all.into_iter().filter_map(applied).take(count).collect()
    }

    /// Covers a long distance by taking, again and again, the move with the largest fall in `√miss` for its cost.
    /// Returns the designs on that path, starting with `design`.
    pub(super) fn greedy_path(
        &self,
        design: &Design,
        now: &GoalValues,
        moves: &[MoveEstimate],
        rng: &mut Rng,
    ) -> Vec<Design> {
        let (mut path, mut values) = (vec![design.clone()], now.clone());
        let mut open: Vec<MoveEstimate> = moves.iter().filter(|estimate| estimate.blocked.is_none()).cloned().collect();
        while path.len() < LONGEST_PATH {
            let (design, miss) = (&path[path.len() - 1], self.miss(&values).sqrt());
            let gain = |estimate: &MoveEstimate| {
                (miss - self.miss_with(&values, &estimate.effect).sqrt()) / estimate.cost.max(0.5)
            };
            let best = (0..open.len()).max_by(|&one, &other| gain(&open[one]).total_cmp(&gain(&open[other])));
            let Some(best) = best.filter(|&best| gain(&open[best]) > 0.0).map(|best| open.swap_remove(best)) else {
                break;
            };
            let mut fresh = self.estimate(design, best.step.clone(), best.effect.clone(), best.is_measured);
            if let (Move::Stops(strip, stops), false, Some(_)) = (&best.step, best.is_measured, &fresh.blocked)
                && let Some(step) = self.exchange(design, *strip, stops[0].1, stops[0].2, rng)
            {
                let effect = best
                    .effect
                    .iter()
                    .map(|part| part * self.weight(&step) / self.weight(&best.step).max(1.0))
                    .collect();
                fresh = self.estimate(design, step, effect, false);
            }
            let Ok(moved) = self.space.moved(design, &fresh.step) else { continue };
            // If the move's cost has risen since it was ranked, it isn't taken, but is ranked again.
            if fresh.cost <= best.cost + 1e-9 {
                values = plus(&values, &fresh.effect);
                path.push(moved);
            }
            open.push(fresh);
        }
        path
    }
}
