//! The mean pay of spins whose sticky cells can lie in too many ways for each way to have a law of its own.
//!
//! A *spread* has a chance for each way in which the cells can lie on all the reels. Given one of those, the reels are
//! independent, so a spin moves a spread on one reel at a time:
//!
//! `spread'[tally'][…, to, …] = Σ chance(column | from) · spread[tally][…, from, …]`.
//!
//! The mean of a tracker under a spread is found reel by reel too, and each reel sums out its own index.

use super::automaton::{Combinations, Tracker};
use super::column::Column;
use super::counts::{CountsWanted, SpinCounts};
use super::scenario::{Scenario, StuckColumns};
use super::tally::Tallies;
use super::trackers;
use crate::effort::{Budget, Reach};
use crate::odds::{Groups, Interner, Mixture, Odds};
use parsheet_model::{Slot, SpinStage};

/// No spread has more entries than this.
const MOST_WAYS: usize = 1 << 20;
/// So many multiplications take about one step of a budget.
const MULTIPLICATIONS_IN_STEP: usize = 16;

/// A chance for each way in which the sticky cells can lie. The first reel has the highest digit of the index.
pub(crate) type Spread = Vec<f64>;

pub(crate) struct StickyReels {
    /// For each reel, and each way in which its cells can lie, every column with its chance and the way that it leaves.
    reels: Vec<Vec<Vec<(usize, f64, usize)>>>,
    tallies: Tallies,
    trackers: Vec<Tracker>,
}

impl StickyReels {
    pub(super) fn new(
        slot: &Slot,
        stage: &SpinStage,
        spec: &CountsWanted,
        stuck: Vec<StuckColumns>,
        budget: &mut Budget,
    ) -> Reach<StickyReels> {
        budget.require(stuck.iter().fold(1usize, |ways, reel| ways.saturating_mul(reel.len())) <= MOST_WAYS)?;
        let (mut reels, mut all_columns) = (Vec::new(), Vec::new());
        for by_way in stuck {
            let mut columns = Interner::<Column>::default();
            let mut numbered = |(column, chance, next)| (columns.insert_full(column).0, chance, next);
            reels.push(by_way.into_iter().map(|landing| landing.into_iter().map(&mut numbered).collect()).collect());
            all_columns.push(columns.into_iter().map(|column| (column, Odds::ONE)).collect::<Mixture<_>>());
        }
        let scenario = Scenario::new(Odds::ONE, &all_columns);
        let (tallies, trackers) =
            (Tallies::new(spec, &scenario, budget)?, trackers::of_stage(slot, stage, &scenario, budget)?);
        Ok(StickyReels { reels, tallies, trackers })
    }

    /// Returns the spread in which nothing has stuck.
    pub fn first(&self) -> Spread {
        (0..self.reels.iter().map(Vec::len).product()).map(|way| f64::from(way == 0)).collect()
    }

    /// Returns the part of the spread after a spin that goes with each tally.
    pub fn spin(&self, spread: Spread, budget: &mut Budget) -> Reach<Vec<(&SpinCounts, Spread)>> {
        let (size, mut stride) = (spread.len(), spread.len());
        let mut by_tally = Groups::from_iter([(0, spread)]);
        for (ways, tallies) in self.reels.iter().zip(&self.tallies.reels) {
            stride /= ways.len();
            let mut moves: Groups<(u32, usize, usize), f64> = Groups::default();
            for (from, &(column, chance, to)) in
                ways.iter().enumerate().flat_map(|(from, all)| all.iter().map(move |one| (from, one)))
            {
                *moves.entry((tallies.letters[column], from, to)).or_default() += chance;
            }
            budget.spend(by_tally.len() * moves.len() * (1 + size / ways.len() / MULTIPLICATIONS_IN_STEP))?;
            for (tally, before) in std::mem::take(&mut by_tally) {
                for (&(letter, from, to), chance) in &moves {
                    let next = tallies.next(tally, letter).expect("without rules, no tally is void");
                    let after = by_tally.entry(next).or_insert_with(|| vec![0.0; size]);
                    for (after, before) in after.chunks_mut(stride * ways.len()).zip(before.chunks(stride * ways.len()))
                    {
                        add_times(&mut after[to * stride..][..stride], *chance, &before[from * stride..]);
                    }
                }
            }
        }
        Ok(by_tally.into_iter().map(|(tally, spread)| (&self.tallies.ends[tally as usize], spread)).collect())
    }

    /// Returns the hits and pays of spins that start as often from each way as `spread` says.
    pub fn combinations(&self, spread: &Spread, budget: &mut Budget) -> Reach<Combinations> {
        let mut combinations = Combinations::new();
        for tracker in &self.trackers {
            let mut by_state = Groups::from_iter([(0, spread.clone())]);
            for ((ways, steps), letters) in self.reels.iter().zip(&tracker.automaton.reels).zip(&tracker.letters) {
                let mut chances: Groups<(usize, u32), f64> = Groups::default();
                for (from, all) in ways.iter().enumerate() {
                    all.iter().for_each(|&(column, chance, _)| {
                        *chances.entry((from, letters[column])).or_default() += chance
                    });
                }
                for (state, before) in std::mem::take(&mut by_state) {
                    let later = before.len() / ways.len();
                    budget.spend(chances.len() * (1 + later / MULTIPLICATIONS_IN_STEP))?;
                    for (&(from, letter), chance) in &chances {
                        let ((next, awards), before) =
                            (&steps[state as usize][letter as usize], &before[from * later..][..later]);
                        add_times(by_state.entry(*next).or_insert_with(|| vec![0.0; later]), *chance, before);
                        for award in awards {
                            award.add_to(&mut combinations, chance * before.iter().sum::<f64>());
                        }
                    }
                }
            }
        }
        Ok(combinations)
    }
}

pub(crate) fn add_times(sums: &mut [f64], times: f64, more: &[f64]) {
    sums.iter_mut().zip(more).for_each(|(sum, more)| *sum += times * more);
}
