//! The joint law of a spin, by dynamic programming over the reels.
//!
//! A state holds the residuals that are still open, the tally so far, and the win so far. The reels of a scenario are
//! independent, so each reel takes the weights forward by
//!
//! `weight'(t) = Σ weight(s) · weight(column)`, over the states `s` and columns that lead to `t`.
//!
//! In every state, the spin's whole win is `win + Σ factor · residual(remaining reels)`, over the open residuals.

use super::class::{Chain, Class};
use super::counts::SpinCounts;
use super::measures::measured;
use super::residuals::{Open, PayStep, Residuals, advance};
use super::scenario::Scenario;
use super::tally::Tallies;
use crate::effort::{Budget, Reach};
use crate::liveness::WinMeasure;
use crate::odds::{Groups, Interner};
use parsheet_model::Ratio;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

const MOST_STATES: usize = 3_000_000;
const MOST_GROUPS: usize = 1_000_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct SweepState {
    /// The index of the set of open residuals.
    open: u32,
    /// The state of `Tallies`.
    pub tally: u32,
    /// The win so far, in the residuals' unit.
    pub win: u64,
}

/// Returns a class for each final tally, with the whole law of its win.
pub(super) fn joint_law(
    scenario: &Scenario,
    residuals: &Residuals,
    tallies: &Tallies,
    measures: &[WinMeasure],
    budget: &mut Budget,
) -> Reach<Vec<Class>> {
    let mut by_digits: Groups<(u32, u64), Vec<(Chain, f64)>> = Groups::default();
    for (state, weight) in sweep(scenario, residuals, tallies, false, budget)? {
        let (digits, pay) = residuals.split(state.win);
        by_digits.entry((state.tally, digits)).or_default().push((Chain::from_elem(pay, 1), weight));
    }
    let mut by_tally: Groups<SpinCounts, Vec<(Chain, f64)>> = Groups::default();
    for ((tally, digits), chains) in by_digits {
        by_tally
            .entry(measured(&tallies.ends[tally as usize], measures, residuals, digits)?)
            .or_default()
            .extend(chains);
    }
    let class =
        |(tally, chains)| Class::of_chains(scenario.odds, scenario.total, tally, Ratio::ZERO, residuals.unit, chains);
    Ok(by_tally.into_iter().map(class).collect())
}

/// Returns the states after the last reel, in order, with their weights. With `only_hits`, a win is 0 or 1, and far
/// fewer states are told apart.
pub(super) fn sweep(
    scenario: &Scenario,
    residuals: &Residuals,
    tallies: &Tallies,
    only_hits: bool,
    budget: &mut Budget,
) -> Reach<Vec<(SweepState, f64)>> {
    let mut groups: Interner<Open> = Interner::default();
    let mut open = Open::new();
    let win = advance(&mut open, residuals.starts.iter().map(|&start| (start, 1)), only_hits);
    groups.insert(open.clone());
    let mut states = vec![(SweepState { open: 0, tally: 0, win }, 1.0)];
    for (reel, tallies) in tallies.reels.iter().enumerate() {
        let weights = &scenario.weights[reel];
        budget.spend(groups.iter().map(|open| 1 + open.len() / 4).sum::<usize>() * weights.len())?;
        let (before, mut after) = (std::mem::take(&mut groups), FxHashMap::default());
        groups.insert(Open::new());
        let mut moves: Groups<SweepState, f64> = Groups::default();
        // The columns are tried once for all the states with the same open residuals, and most have the same effect.
        for alike in states.chunk_by(|one, other| one.0.open == other.0.open) {
            let steps: SmallVec<[(&[PayStep], u64); 16]> = before[alike[0].0.open as usize]
                .iter()
                .map(|&(residual, factor)| (&residuals.reels[reel][residual as usize][..], factor))
                .collect();
            moves.clear();
            for (column, weight) in weights.iter().enumerate() {
                let win = advance(&mut open, steps.iter().map(|(steps, factor)| (steps[column], *factor)), only_hits);
                let known = if open.is_empty() { Some(0) } else { groups.get_index_of(&open) };
                let open = known.unwrap_or_else(|| groups.insert_full(open.clone()).0) as u32;
                *moves.entry(SweepState { open, tally: tallies.letters[column], win }).or_default() += weight;
            }
            budget.spend(alike.len() * moves.len())?;
            budget.require(after.len() < MOST_STATES && groups.len() < MOST_GROUPS)?;
            for (step, of_step) in &moves {
                for (state, weight) in alike {
                    let Some(tally) = tallies.next(state.tally, step.tally) else { continue };
                    let next = SweepState { open: step.open, tally, win: state.win + step.win };
                    *after.entry(next).or_insert(0.0) += weight * of_step;
                }
            }
        }
        states = after.into_iter().collect();
        states.sort_unstable_by_key(|&(state, _)| state);
    }
    Ok(states)
}
