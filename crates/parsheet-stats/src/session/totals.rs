//! The total of many wins, by repeated squaring.

use super::spread::{Adder, Spread};
use super::{FanPoint, Game, PERCENTILES, SessionFigures, Terms, chance_between};
use crate::Figure;

/// A total with more places is put on a coarser lattice: for the chance of being ahead, and for percentiles.
const FINE: usize = 1 << 21;
const COARSE: usize = 1 << 16;
/// Direct multiplications that are worth their precision.
const DIRECT: f64 = 5e8;

/// A mass at place `p` stands for totals from `p · stride` to `p · stride + slack` steps.
#[derive(Clone)]
struct Total {
    spread: Spread,
    stride: i64,
    slack: i64,
}

/// How totals are kept: in at most so many places, and only below so many steps.
#[derive(Clone, Copy)]
struct Keep {
    places: usize,
    end: i64,
}

impl Total {
    /// The tail is at its start, or else left out as if it were infinite. The truth lies between those.
    fn of_round(game: &Game, with_tail: bool) -> Total {
        let mut masses = game.wins.clone();
        if let Some(last) = masses.last_mut().filter(|_| !with_tail) {
            *last = (*last - game.tail).max(0.0);
        }
        Total { spread: Spread { first: 0, masses, error: f64::EPSILON }, stride: 1, slack: 0 }
    }

    fn coarsen(&mut self) {
        let Spread { first, masses, .. } = &mut self.spread;
        masses.splice(..0, (*first % 2 == 1).then_some(0.0));
        (*first, *masses) = (*first / 2, masses.chunks(2).map(|pair| pair.iter().sum()).collect());
        (self.slack, self.stride) = (self.slack + self.stride, self.stride * 2);
    }

    fn fit(&mut self, keep: Keep, stride: i64) {
        self.spread.drop_from((keep.end - 1) / self.stride + 1);
        while self.spread.masses.len() > keep.places || self.stride < stride {
            self.coarsen();
        }
    }

    fn plus(&self, other: &Total, keep: Keep) -> Total {
        let (mut one, mut other) = (self.clone(), other.clone());
        one.fit(keep, other.stride);
        other.fit(keep, one.stride);
        one.fit(keep, other.stride);
        let allowance = if keep.places == FINE { DIRECT } else { 0.0 };
        let spread = Adder::new(&one.spread).add_to(&other.spread, (keep.end - 1) / one.stride + 1, allowance);
        Total { spread, stride: one.stride, slack: one.slack + other.slack }
    }

    fn times(&self, count: u64, keep: Keep) -> Total {
        (0..count.ilog2()).rev().fold(self.clone(), |total, bit| {
            let doubled = total.plus(&total, keep);
            if count >> bit & 1 == 1 { doubled.plus(self, keep) } else { doubled }
        })
    }

    /// The chance that the total is at most `limit`, and the mean of what it is short of that, with `slack` added.
    fn short_of(&self, limit: i64, slack: i64) -> (f64, f64) {
        let totals = (self.spread.first..).map(|place| place * self.stride + slack).zip(&self.spread.masses);
        let below = totals.take_while(|&(total, _)| total <= limit);
        below.fold((0.0, 0.0), |(chance, short), (total, mass)| (chance + mass, short + mass * (limit - total) as f64))
    }

    fn quantile(&self, level: f64) -> Option<i64> {
        let mut below = 0.0;
        let reaches = |mass: &f64| {
            below += mass;
            below >= level
        };
        self.spread.masses.iter().position(reaches).map(|at| (self.spread.first + at as i64) * self.stride)
    }
}

/// With the tail at its start, and at infinity.
fn both_ways<T: Clone>(game: &Game, work: impl Fn(Total) -> T) -> [T; 2] {
    let low = work(Total::of_round(game, true));
    [low.clone(), if game.tail > 0.0 { work(Total::of_round(game, false)) } else { low }]
}

/// Only the totals up to the stakes are needed: the mean gives the other side.
pub(super) fn add_profit(game: &Game, terms: &Terms, figures: &mut SessionFigures) {
    let staked = terms.rounds as i64 * game.limits.cost;
    let places = if staked < FINE as i64 { FINE } else { 4 * COARSE };
    let [low, high] = both_ways(game, |round| round.times(terms.rounds, Keep { places, end: staked + 1 }));
    let (most, least, error) =
        (low.short_of(staked, 0), high.short_of(staked, high.slack), low.spread.error.max(high.spread.error));
    let can_be_ahead = game.tail > 0.0 || game.wins.len() as i64 > game.limits.cost + 1;
    figures.profit_probability = if can_be_ahead {
        chance_between(1.0 - most.0 - error, 1.0 - least.0 + error)
    } else {
        Some(Figure::exact(0.0))
    };
    let Some((mean, ahead)) = figures.mean_result.as_ref().zip(figures.profit_probability.as_ref()) else { return };
    let behind = Figure::between(least.1 - error * staked as f64, most.1 + error * staked as f64).scaled(game.step);
    let (gain, fewest) = (mean.plus(&behind), ahead.value - ahead.error());
    let loss = Figure::between(
        (gain.value - gain.error()) / (ahead.value + ahead.error()),
        (gain.value + gain.error()) / fewest,
    );
    figures.mean_house_loss =
        (fewest > 0.0 && !gain.is_simulated() && loss.error() < 0.02 * loss.value).then_some(loss);
}

pub(super) fn add_percentiles(game: &Game, terms: &Terms, figures: &mut SessionFigures) {
    let (keep, checkpoints) = (Keep { places: COARSE, end: i64::MAX }, terms.checkpoints());
    let paths = both_ways(game, |round| {
        let block = round.times(checkpoints[0], keep);
        let mut totals = vec![block.clone()];
        for pair in checkpoints.windows(2) {
            let more = if pair[1] - pair[0] == checkpoints[0] { &block } else { &round.times(pair[1] - pair[0], keep) };
            totals.push(totals[totals.len() - 1].plus(more, keep));
        }
        totals
    });
    let result = |point: usize, level: f64| {
        let (low, high) = (&paths[0][point], &paths[1][point]);
        let (least, most) =
            (low.quantile(level - low.spread.error)?, high.quantile(level + high.spread.error)? + high.slack);
        let (staked, width) = (checkpoints[point] as i64 * game.limits.cost, low.quantile(0.99)? - low.quantile(0.01)?);
        let is_sharp = game.tail == 0.0 && high.slack == 0 || most - least <= (width / 20).max(game.limits.cost);
        is_sharp.then(|| Figure::between((least - staked) as f64, (most - staked) as f64).scaled(game.step))
    };
    let last = checkpoints.len() - 1;
    let percentiles = PERCENTILES.iter().map(|&level| Some(terms.percentile(level, result(last, level)?)));
    figures.percentiles = percentiles.collect::<Option<_>>().unwrap_or_default();
    let point = |(point, &rounds)| {
        Some(FanPoint {
            rounds,
            results: PERCENTILES[1..6].iter().map(|&level| result(point, level)).collect::<Option<_>>()?,
        })
    };
    figures.fan = checkpoints.iter().enumerate().map(point).collect::<Option<_>>().unwrap_or_default();
    figures.house_reserve = result(last, terms.confidence)
        .map(|most| if most.value + most.error() <= 0.0 { Figure::exact(0.0) } else { most });
}
