//! Where the mean win of many rounds lies, by their true distribution and with a proven bound.
//!
//! Totals are convolved on a lattice that coarsens as they spread. A mass between two places is split evenly between
//! them, which keeps the mean, so the roundings add up as a martingale and Azuma's inequality bounds their sum.

use super::spread::{Adder, Spread};
use crate::{Distribution, Figure};
use num_integer::Integer;

const PLACES: usize = 1 << 16;
/// Direct multiplications that are worth their precision, since an early error is repeated a hundred million times.
const DIRECT: f64 = 1e8;
/// The chance that the roundings add up to more than is allowed for.
pub(super) const STRAY: f64 = 1e-5;

#[derive(Clone)]
pub(super) struct Total {
    pub spread: Spread,
    /// Steps in a place.
    pub stride: f64,
    /// The sum of the squares of the roundings' ranges, in steps.
    pub noise: f64,
}

impl Total {
    /// The tail is at its start, or else left out as if it were infinite.
    pub fn of_round(wins: &Distribution, common: u64, with_tail: bool) -> Total {
        let last = wins.clipped().next_back().map_or(0, |(steps, _)| steps / common);
        let stride = (last / PLACES as u64 + 1).next_power_of_two();
        let mut masses = vec![0.0; (last / stride) as usize + 2];
        for (steps, chance) in wins.atoms.iter().copied().chain(wins.tail.filter(|_| with_tail)) {
            let (place, upper) = ((steps / common / stride) as usize, (steps / common % stride) as f64 / stride as f64);
            masses[place] += chance * (1.0 - upper);
            masses[place + 1] += chance * upper;
        }
        let noise = if stride == 1 { 0.0 } else { (stride as f64).powi(2) };
        Total { spread: Spread { first: 0, masses, error: 1e-14 }, stride: stride as f64, noise }
    }

    fn coarsen(&mut self) {
        let Spread { first, masses, .. } = &mut self.spread;
        let mut coarse = vec![0.0; masses.len() / 2 + 2];
        for (place, mass) in (*first as usize % 2..).zip(&*masses) {
            coarse[place / 2] += mass / 2.0;
            coarse[place.div_ceil(2)] += mass / 2.0;
        }
        (*first, *masses, self.stride) = (*first / 2, coarse, 2.0 * self.stride);
        self.noise += self.stride.powi(2);
    }

    pub fn plus(&self, other: &Total) -> Total {
        let (mut one, mut other) = (self.clone(), other.clone());
        while one.stride < other.stride || one.spread.masses.len().max(other.spread.masses.len()) > PLACES {
            one.coarsen();
            (other.stride < one.stride).then(|| other.coarsen());
        }
        while other.stride < one.stride {
            other.coarsen();
        }
        let spread = Adder::new(&one.spread).add_to(&other.spread, i64::MAX, DIRECT);
        Total { spread, stride: one.stride, noise: one.noise + other.noise }
    }

    pub fn times(&self, count: u64) -> Total {
        (0..count.ilog2()).rev().fold(self.clone(), |total, bit| {
            let doubled = total.plus(&total);
            if count >> bit & 1 == 1 { doubled.plus(self) } else { doubled }
        })
    }

    /// In steps: no more than the true quantile if `side` is −1, and no less if it is 1.
    fn bound(&self, level: f64, side: f64) -> Option<f64> {
        let level = level + side * (self.spread.error + if self.noise > 0.0 { STRAY } else { 0.0 });
        let mut below = self.spread.masses.iter().scan(0.0, |sum, mass| Some(*sum + mass).inspect(|next| *sum = *next));
        let place = below.position(|below| below >= level).filter(|_| level > 0.0)?;
        Some((self.spread.first + place as i64) as f64 * self.stride + side * self.margin())
    }

    /// How far the roundings may have moved it, in steps.
    pub fn margin(&self) -> f64 {
        (self.noise * -STRAY.ln() / 2.0).sqrt()
    }
}

/// For each count of rounds, the mean win in bets at each level; `None` where the wins past the horizon decide it.
///
/// Each count must be a multiple of the one before it.
pub fn mean_win_quantiles(wins: &Distribution, counts: &[u64], levels: &[f64]) -> Vec<Vec<Option<Figure>>> {
    let common = wins.clipped().fold(0, |common: u64, (steps, _)| common.gcd(&steps)).max(1);
    let tail = wins.tail.map_or(0.0, |(_, chance)| chance);
    let (mut totals, mut done) = (vec![Total::of_round(wins, common, true)], 1);
    totals.extend((tail > 0.0).then(|| Total::of_round(wins, common, false)));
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
