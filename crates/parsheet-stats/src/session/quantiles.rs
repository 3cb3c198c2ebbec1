//! Finds the quantiles of the mean win of many rounds, from their true distribution and with a proven bound.
//!
//! Totals are convolved on a lattice that coarsens as they spread. A mass between two places is split evenly between
//! them, which keeps the mean, so the roundings add up as a martingale and Azuma's inequality bounds their sum.

use super::window::{Convolver, MassWindow};
use crate::{Distribution, Figure};
use num_integer::Integer;

/// A total with more places than this is put on a coarser lattice.
const PLACES: usize = 1 << 16;
/// The multiplications that a direct convolution may take, where an FFT would be faster. Its precision is worth that,
/// since an early error is repeated a hundred million times.
const DIRECT: f64 = 1e8;
/// The chance that the roundings add up to more than is allowed for.
pub(super) const MISS_CHANCE: f64 = 1e-5;

/// The distribution of a total win, after unbiased roundings to a lattice.
#[derive(Clone)]
pub(super) struct RoundedTotal {
    pub window: MassWindow,
    /// The number of steps from one place to the next.
    pub stride: f64,
    /// The sum of the squares of the roundings' ranges, in steps.
    pub squared_ranges: f64,
}

impl RoundedTotal {
    /// Returns the win of one round, in units of `common` steps, which must divide every win. With `with_tail`, the
    /// tail's mass lies where the tail starts. Without it, that mass is left out as if those wins were infinite.
    pub fn of_round(wins: &Distribution, common: u64, with_tail: bool) -> RoundedTotal {
        let last = wins.clipped().next_back().map_or(0, |(steps, _)| steps / common);
        let stride = (last / PLACES as u64 + 1).next_power_of_two();
        let mut masses = vec![0.0; (last / stride) as usize + 2];
        for (steps, chance) in wins.atoms.iter().copied().chain(if with_tail { wins.tail } else { None }) {
            let (place, upper) = ((steps / common / stride) as usize, (steps / common % stride) as f64 / stride as f64);
            masses[place] += chance * (1.0 - upper);
            masses[place + 1] += chance * upper;
        }
        let squared_ranges = if stride == 1 { 0.0 } else { (stride as f64).powi(2) };
        RoundedTotal { window: MassWindow { first: 0, masses, error: 1e-14 }, stride: stride as f64, squared_ranges }
    }

    /// Doubles the stride. The mass at an odd place is split evenly between its two neighbours.
    fn coarsen(&mut self) {
        let MassWindow { first, masses, .. } = &mut self.window;
        let mut coarse = vec![0.0; masses.len() / 2 + 2];
        for (place, mass) in (*first as usize % 2..).zip(&*masses) {
            coarse[place / 2] += mass / 2.0;
            coarse[place.div_ceil(2)] += mass / 2.0;
        }
        (*first, *masses, self.stride) = (*first / 2, coarse, 2.0 * self.stride);
        self.squared_ranges += self.stride.powi(2);
    }

    pub fn plus(&self, other: &RoundedTotal) -> RoundedTotal {
        let (mut one, mut other) = (self.clone(), other.clone());
        while one.stride < other.stride || one.window.masses.len().max(other.window.masses.len()) > PLACES {
            one.coarsen();
            (other.stride < one.stride).then(|| other.coarsen());
        }
        while other.stride < one.stride {
            other.coarsen();
        }
        let window = Convolver::new(&one.window).convolve(&other.window, i64::MAX, DIRECT);
        RoundedTotal { window, stride: one.stride, squared_ranges: one.squared_ranges + other.squared_ranges }
    }

    /// Returns the total of `count` independent copies, by repeated squaring.
    pub fn times(&self, count: u64) -> RoundedTotal {
        (0..count.ilog2()).rev().fold(self.clone(), |total, bit| {
            let doubled = total.plus(&total);
            if count >> bit & 1 == 1 { doubled.plus(self) } else { doubled }
        })
    }

    /// Returns a bound on a quantile, in steps. It is a lower bound if `side` is −1, and an upper bound if it is 1.
    fn bound(&self, level: f64, side: f64) -> Option<f64> {
        let level = level + side * (self.window.error + if self.squared_ranges > 0.0 { MISS_CHANCE } else { 0.0 });
        let mut below = self.window.masses.iter().scan(0.0, |sum, mass| Some(*sum + mass).inspect(|next| *sum = *next));
        let place = below.position(|below| below >= level)?;
        (level > 0.0).then(|| (self.window.first + place as i64) as f64 * self.stride + side * self.margin())
    }

    /// Returns how far the roundings may have moved the total to one side, in steps.
    ///
    /// By Azuma's inequality, they move it by more than t with a chance of at most `exp(−2t² / squared_ranges)`. The
    /// margin is the t at which that chance is `MISS_CHANCE`.
    pub fn margin(&self) -> f64 {
        (self.squared_ranges * -MISS_CHANCE.ln() / 2.0).sqrt()
    }
}

/// Returns, for each count of rounds, the quantile of the mean win in bets at each level. A quantile is `None` where
/// the wins past the horizon decide it.
///
/// Each count must be a multiple of the one before it.
pub fn mean_win_quantiles(wins: &Distribution, counts: &[u64], levels: &[f64]) -> Vec<Vec<Option<Figure>>> {
    let common = wins.clipped().fold(0, |common: u64, (steps, _)| common.gcd(&steps)).max(1);
    let tail = wins.tail.map_or(0.0, |(_, chance)| chance);
    let (mut totals, mut done) = (vec![RoundedTotal::of_round(wins, common, true)], 1);
    totals.extend((tail > 0.0).then(|| RoundedTotal::of_round(wins, common, false)));
    let at_count = |&rounds: &u64| {
        if tail * rounds as f64 > 0.1 {
            return vec![None; levels.len()];
        }
        totals.iter_mut().for_each(|total| *total = total.times(rounds / done));
        done = rounds;
        let quantile = |&level: &f64| {
            let (least, most) = (totals[0].bound(level, -1.0)?, totals[totals.len() - 1].bound(level, 1.0)?);
            Some(Figure::between(least.max(0.0), most).scaled(wins.bets(common) / rounds as f64))
        };
        levels.iter().map(quantile).collect()
    };
    counts.iter().map(at_count).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use statrs::distribution::{Binomial, DiscreteCDF};

    #[test]
    fn the_bounds_hold_the_quantiles_of_a_binomial_and_are_sharp() {
        let counts = [1000, 100_000, 100_000_000];
        // The wins share no step, so the lattice is coarse from the first round on.
        for (low, high, chance) in [(0, 7, 0.3), (3, 1_000_003, 0.002)] {
            let wins = Distribution { step: (1, 4), atoms: vec![(low, 1.0 - chance), (high, chance)], tail: None };
            for (rounds, found) in counts.into_iter().zip(mean_win_quantiles(&wins, &counts, &[0.025, 0.975])) {
                let law = Binomial::new(chance, rounds).unwrap();
                let truth = [0.025, 0.975].map(|level| {
                    let (mut below, mut above) = (0, rounds);
                    while below < above {
                        let middle = (below + above) / 2;
                        if law.cdf(middle) >= level { above = middle } else { below = middle + 1 }
                    }
                    (low as f64 + (high - low) as f64 * below as f64 / rounds as f64) / 4.0
                });
                for (found, expected) in found.into_iter().map(Option::unwrap).zip(truth) {
                    assert!(
                        (found.value - expected).abs() <= found.error() + 1e-12 * expected,
                        "{found:?} for {expected}"
                    );
                    assert!(found.error() < 0.02 * (truth[1] - truth[0]), "{found:?} at {rounds}");
                }
            }
        }
    }
}
