//! Meets a goal that only a few tunables move, each by more than its whole tolerance.
//!
//! The odds of three scatters are such a goal. No sum of single effects meets it, but some uneven counts do, since the
//! odds are a product over the reels. So a cubic is fitted to the trials so far, and the next trial is the smallest
//! change that it expects to meet the goal.

use super::effects::Effects;
use super::goals::{Source, distance};
use super::measure::Measurer;
use super::space::{Design, Steps, Tunable};
use nalgebra::{DMatrix, DVector};
use parsheet_play::Rng;

const MOST_TUNABLES: usize = 12;
/// For each size of the largest step, the trials that are made before a larger one is allowed.
const TRIALS: [(i64, usize); 3] = [(1, 12), (2, 24), (3, 24)];
const CANDIDATES: usize = 6_000;

/// Returns the tunables that move a goal, if it is such a goal.
pub(super) fn tunables_of(measurer: &Measurer, effects: &Effects, goal: usize, locked: &[bool]) -> Option<Vec<usize>> {
    let size = |index: usize| effects.per_step[index][goal].abs() * measurer.space.unit(index) as f64;
    let moving: Vec<usize> = (0..locked.len()).filter(|&index| !locked[index] && size(index) > 1e-7).collect();
    let is_coarse = |&index: &usize| {
        size(index) > 2.0 * measurer.goals[goal].half_width() && measurer.space.tunables[index].strip().is_some()
    };
    let is_exact = measurer.goals[goal].source == Source::Means && !measurer.goals[goal].is_simulated;
    (is_exact && (2..=MOST_TUNABLES).contains(&moving.len()) && moving.iter().all(is_coarse)).then_some(moving)
}

/// Returns a design near this one that meets the goal, if one is found.
pub(super) fn meet(
    measurer: &Measurer,
    effects: &Effects,
    (design, value): (&Design, f64),
    at: usize,
    moving: &[usize],
) -> Option<Design> {
    let (space, goal, mut rng) = (&measurer.space, &measurer.goals[at], Rng::new(measurer.settings.seed, 0, at as u64));
    let (positions, rooms) =
        (space.positions(design), moving.iter().map(|&index| space.room(design, index)).collect::<Vec<_>>());
    let mean_of = |design: &Design| measurer.means(design, &[at]).map(|figures| goal.value(figures[at].as_ref()));
    let offset = value - mean_of(design)?;
    let straight = |point: &[i64]| {
        value + moving.iter().zip(point).map(|(&index, &steps)| effects.per_step[index][at] * steps as f64).sum::<f64>()
    };
    let kernel = |one: &[i64], other: &[i64]| {
        (1.0 + one.iter().zip(other).map(|(one, other)| one * other).sum::<i64>() as f64 / 8.0).powi(3)
    };
    let cost = |point: &[i64]| {
        moving.iter().zip(point).map(|(&index, &steps)| space.cost(index, positions[index] + steps as f64)).sum::<f64>()
    };
    // Each trial has its steps, and what it came to beyond the sum of their effects.
    let (mut trials, mut tried) = (vec![(vec![0; moving.len()], 0.0)], vec![vec![0; moving.len()]]);
    for (largest, count) in TRIALS {
        let draw = |_| {
            let steps = |(&index, room): (&usize, &(f64, f64))| {
                let steps = (rng.below(2 * largest as u64 + 1) as i64 - largest) * space.unit(index);
                if rng.below(moving.len() as u64) < 5 && (room.0..=room.1).contains(&(steps as f64)) {
                    steps
                } else {
                    0
                }
            };
            moving.iter().zip(&rooms).map(steps).collect::<Vec<i64>>()
        };
        let candidates: std::collections::BTreeSet<Vec<i64>> = (0..CANDIDATES).map(draw).collect();
        for _ in 0..count {
            let gram = DMatrix::from_fn(trials.len(), trials.len(), |one, other| {
                kernel(&trials[one].0, &trials[other].0) + 1e-5 * f64::from(one == other)
            });
            let fit = gram.cholesky()?.solve(&DVector::from_iterator(trials.len(), trials.iter().map(|trial| trial.1)));
            let expected = |point: &[i64]| {
                straight(point)
                    + trials.iter().zip(&fit).map(|(trial, weight)| weight * kernel(&trial.0, point)).sum::<f64>()
            };
            let scored = candidates
                .iter()
                .filter(|point| !tried.contains(point))
                .map(|point| (3_000.0 * distance(goal.aim, expected(point)) + cost(point), point));
            let Some((_, point)) = scored.min_by(|one, other| one.0.total_cmp(&other.0)) else { break };
            tried.push(point.clone());
            let mut steps: Steps = moving.iter().copied().zip(point.iter().copied()).collect();
            steps.extend(
                moving.iter().zip(point).flat_map(|(&index, &steps)| making_room(measurer, design, index, steps)),
            );
            let trial = Some(space.moved(design, &steps)).filter(|trial| space.allows(design, trial));
            let Some((found, trial)) = trial.and_then(|trial| Some((mean_of(&trial)? + offset, trial))) else {
                continue;
            };
            if distance(goal.enough, found) == 0.0 {
                return Some(trial);
            }
            trials.push((point.clone(), found - straight(point)));
        }
    }
    None
}

/// Returns the steps of the strip's commonest ordinary symbol that keep its length when a count moves.
fn making_room(measurer: &Measurer, design: &Design, index: usize, steps: i64) -> Option<(usize, i64)> {
    let space = &measurer.space;
    let Tunable::Count(strip, _) = space.tunables[index] else { return None };
    let is_filler = |&other: &usize| {
        matches!(space.tunables[other], Tunable::Count(own, symbol) if own == strip && space.ordinary.contains(&symbol))
            && space.unit(other) == 1
    };
    let roomiest = (0..space.tunables.len())
        .filter(is_filler)
        .min_by(|&one, &other| space.room(design, one).0.total_cmp(&space.room(design, other).0))?;
    Some((roomiest, -steps))
}
