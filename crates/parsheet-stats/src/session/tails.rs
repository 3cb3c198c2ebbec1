//! Bounds the chances that rounds of several modes and stakes pay at most or at least some amount, from their true
//! distribution.

use super::quantiles::{MISS_CHANCE, RoundedTotal};
use super::window::MassWindow;
use crate::{Distribution, Figure};
use num_integer::Integer;

/// The number of places over which the widest of several totals is spread before they are added.
const SHARED_PLACES: f64 = 32_768.0;

/// A group of rounds that have the same distribution and the same stake.
#[derive(Clone, Copy)]
pub struct StakedRounds<'a> {
    pub wins: &'a Distribution,
    /// What one bet is worth in money.
    pub bet: f64,
    pub rounds: u64,
}

/// Moves a total, whose steps are each worth `worth` in money, to places that are `stride` apart in money. Each mass is
/// split between the two nearest places so that its mean is kept.
fn on_lattice(total: &RoundedTotal, worth: f64, stride: f64) -> RoundedTotal {
    let MassWindow { first, masses, error } = &total.window;
    let place = |index: usize| (*first + index as i64) as f64 * total.stride * worth / stride;
    let start = place(0).floor();
    let mut laid = vec![0.0; (place(masses.len()) - start) as usize + 2];
    for (index, mass) in masses.iter().enumerate() {
        let at = place(index) - start;
        laid[at as usize] += mass * (1.0 - at.fract());
        laid[at as usize + 1] += mass * at.fract();
    }
    let window = MassWindow { first: start as i64, masses: laid, error: *error };
    RoundedTotal { window, stride, squared_ranges: total.squared_ranges * worth * worth + stride * stride }
}

/// Returns the total win of all the groups, and what one of its steps is worth in money.
fn total(groups: &[StakedRounds], with_tail: bool) -> (RoundedTotal, f64) {
    let of_group = |group: &StakedRounds| {
        let common = group.wins.clipped().fold(0, |common: u64, (steps, _)| common.gcd(&steps)).max(1);
        (RoundedTotal::of_round(group.wins, common, with_tail).times(group.rounds), group.wins.bets(common) * group.bet)
    };
    let mut totals: Vec<(RoundedTotal, f64)> = groups.iter().map(of_group).collect();
    let widths = totals.iter().map(|(total, worth)| total.window.masses.len().max(1) as f64 * total.stride * worth);
    let stride = widths.fold(0.0, f64::max) / SHARED_PLACES;
    if totals.len() == 1 {
        return totals.remove(0);
    }
    let sum = totals.iter().map(|(total, worth)| on_lattice(total, *worth, stride)).reduce(|sum, next| sum.plus(&next));
    (sum.expect("there is a group"), 1.0)
}

/// Returns a lower and an upper bound on the chance that the total is at most `money`, or with `strictly` below it.
fn up_to((total, worth): &(RoundedTotal, f64), money: f64, strictly: bool) -> [f64; 2] {
    let slack = total.window.error + if total.squared_ranges > 0.0 { MISS_CHANCE } else { 0.0 };
    let steps = money / worth + if strictly { -1.0 } else { 1.0 } * (1e-6 + 1e-11 * money / worth);
    [-1.0, 1.0].map(|side| {
        let place = ((steps + side * total.margin()) / total.stride).floor() as i64;
        (total.window.below(place.saturating_add(1)) + side * slack).clamp(0.0, 1.0)
    })
}

/// Returns Chernoff's bound on the chance that the total T is at most `money` if `side` is −1, or at least that if it
/// is 1. The bound is the least `E[exp(side · t · (T − money))]` over a grid of tilts t.
fn chernoff(groups: &[StakedRounds], money: f64, side: f64) -> f64 {
    let exponent = |tilt: f64| {
        let of_group = |group: &StakedRounds| {
            let power = |steps: u64| side * tilt * group.bet * group.wins.bets(steps);
            let most = group.wins.clipped().map(|(steps, _)| power(steps)).fold(f64::MIN, f64::max);
            let mean: f64 = group.wins.clipped().map(|(steps, chance)| chance * (power(steps) - most).exp()).sum();
            // The rounding of the sum counts once for each round.
            group.rounds as f64 * (most + mean.ln() + 1e-13)
        };
        groups.iter().map(of_group).sum::<f64>() - side * tilt * money
    };
    let bet = groups.iter().map(|group| group.bet).fold(0.0, f64::max);
    let least = (0..240).map(|step| exponent(1e-10 * 1.125f64.powi(step) / bet)).fold(0.0, f64::min);
    if side > 0.0 && groups.iter().any(|group| group.wins.tail.is_some()) { 1.0 } else { least.exp() }
}

/// Returns, for each amount of money, the chance that the rounds pay at most that and the chance that they pay at least
/// that. There must be at least one group, and each must have at least one round.
pub fn tails<const N: usize>(groups: &[StakedRounds], amounts: [f64; N]) -> [[Figure; 2]; N] {
    let least = total(groups, true);
    let most = groups.iter().any(|group| group.wins.tail.is_some()).then(|| total(groups, false));
    amounts.map(|money| {
        let bounds =
            |strictly| [up_to(most.as_ref().unwrap_or(&least), money, strictly)[0], up_to(&least, money, strictly)[1]];
        let ([low, high], [less_low, less_high]) = (bounds(false), bounds(true));
        [(low, high, -1.0), (1.0 - less_high, 1.0 - less_low, 1.0)].map(|(low, high, side)| {
            let high = high.min(chernoff(groups, money, side));
            Figure::between(low.min(high), high)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use statrs::distribution::{Binomial, Discrete, DiscreteCDF};

    #[test]
    fn the_bounds_hold_the_sum_of_two_binomials_at_different_stakes() {
        let coin =
            |win, chance| Distribution { step: (1, 2), atoms: vec![(0, 1.0 - chance), (win, chance)], tail: None };
        let (one, other) = (coin(4, 0.48), coin(200, 0.009));
        let groups = [
            StakedRounds { wins: &one, bet: 0.2, rounds: 5_000 },
            StakedRounds { wins: &other, bet: 0.37, rounds: 2_000 },
        ];
        let (first, second) = (Binomial::new(0.48, 5_000).unwrap(), Binomial::new(0.009, 2_000).unwrap());
        let amounts = [950.05, 1_300.05, 1_626.05, 2_100.05];
        for (money, [at_most, at_least]) in amounts.into_iter().zip(tails(&groups, amounts)) {
            let rest = |hits: u64| Some((money - 37.0 * hits as f64) / 0.4).filter(|rest| *rest >= 0.0);
            let truth: f64 = (0..80).filter_map(|hits| Some(second.pmf(hits) * first.cdf(rest(hits)? as u64))).sum();
            for (found, truth) in [(at_most, truth), (at_least, 1.0 - truth)] {
                assert!((found.value - truth).abs() <= found.error() + 1e-12, "{found:?} for {truth}");
                assert!(found.error() < 0.02 * truth + 2e-5, "{found:?} for {truth}");
            }
        }
        let [[at_most, at_least]] = tails(&groups[..1], [0.4 * 2_400.0]);
        assert!((at_most.value - first.cdf(2_400)).abs() < 1e-9 && (at_least.value - first.sf(2_399)).abs() < 1e-9);
    }
}
