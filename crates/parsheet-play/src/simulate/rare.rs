//! Errors of what a run has seldom or never seen, of which the sample's own spread says too little.

use super::{Prize, Sums};
use parsheet_stats::Figure;

/// A count of k gets the error of k and so many more hits. Its 95% interval then reaches as high as Poisson's exact
/// one.
pub const MISSED_HITS: f64 = 2.5;
/// From so many hits on, the sample's own error is good.
pub const MANY_HITS: f64 = 30.0;
/// Prizes that may be missing are left out where all their worth is less than this share of the error.
const NEGLIGIBLE: f64 = 0.2;

/// Widens the error of a mean over `rounds`, of which just `hits` added to `sums`. `unit` turns the sums into the
/// figure's unit.
pub(super) fn seldom_seen(figure: Figure, sums: &Sums, hits: u64, rounds: u64, unit: f64) -> Figure {
    if hits == 0 || hits as f64 >= MANY_HITS {
        return figure;
    }
    let squares = sums.squares as f64 * (1.0 + MISSED_HITS / hits as f64);
    figure.with_least_error(unit * squares.sqrt() / rounds as f64)
}

/// The error of a total that stayed at 0, where the model expects so many hits of this size.
pub(super) fn never_seen(size: f64, expected_hits: f64) -> f64 {
    size * expected_hits.clamp(1.0, MISSED_HITS).sqrt()
}

/// The prizes that the model expects more often than a run can have seen them: each amount, with the hits it may lack.
pub(super) struct MissingPrizes(Vec<(f64, f64)>);

impl MissingPrizes {
    /// Finds the missing prizes among `prizes`, which are amounts with their chances per round. `squares` is the sum of
    /// the squares of what the rounds paid, and `most` is the most that one paid.
    pub fn new(prizes: impl Iterator<Item = (f64, f64)>, rounds: u64, squares: f64, most: f64) -> MissingPrizes {
        let lacking = prizes.filter_map(|(amount, chance)| {
            let seen = if most < amount * (1.0 - 1e-9) { 0.0 } else { squares / (amount * amount) };
            let hits = (chance * rounds as f64 - seen).min(MISSED_HITS);
            (amount > 0.0 && seen < MANY_HITS && hits > 0.0).then_some((amount, hits))
        });
        let mut missing = MissingPrizes(lacking.collect());
        // A run is unlikely to have missed more than a few hits in all, however many prizes the model has.
        let largest = missing.0.iter().map(|&(amount, _)| amount).fold(0.0, f64::max);
        let share = (MISSED_HITS * largest * largest / missing.total(2)).min(1.0);
        missing.0.iter_mut().for_each(|(_, hits)| *hits *= share);
        missing
    }

    /// Does what [`MissingPrizes::new`] does, for `sums` in ticks and prizes in bets.
    pub fn of_pays<'a>(
        prizes: impl Iterator<Item = &'a Prize>,
        rounds: u64,
        sums: &Sums,
        ticks_per_bet: u64,
    ) -> MissingPrizes {
        let per_bet = ticks_per_bet as f64;
        let amounts = prizes.map(|prize| (prize.bets, prize.chance));
        MissingPrizes::new(amounts, rounds, sums.squares as f64 / (per_bet * per_bet), sums.most as f64 / per_bet)
    }

    /// The sum of this power of the amounts, over the missing hits.
    pub fn total(&self, power: i32) -> f64 {
        self.0.iter().map(|&(amount, hits)| hits * amount.powi(power)).sum()
    }

    /// Widens a figure's error for the missing hits. `unit` turns a total of the amounts into the figure's unit.
    pub fn widen(&self, figure: Figure, unit: f64) -> Figure {
        let worth = unit * self.total(1);
        if worth <= NEGLIGIBLE * figure.error() {
            return figure;
        }
        // A prize with a tiny chance can't move the figure by more than its worth, however large it is.
        figure.with_further_error((unit * self.total(2).sqrt()).min(2.0 * worth))
    }
}
