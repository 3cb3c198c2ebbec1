//! Derives the results of a session with unlimited funds, from the total of its wins.
//!
//! That total's distribution is the round's, convolved with itself by repeated squaring. When it gets too wide, pairs
//! of places are merged downwards, and the most that this can have taken off a total is kept as its slack.

use super::window::{Convolver, MassWindow};
use super::{FanPoint, LatticeRound, PERCENTILES, SessionFigures, SessionTerms, chance_between};
use crate::Figure;

/// The most places that a total keeps for the chance of being ahead. A wider one is put on a coarser lattice.
const FINE: usize = 1 << 21;
/// The most places that a total keeps for percentiles.
const COARSE: usize = 1 << 16;
/// The multiplications that a direct convolution may take, where an FFT would be faster but less precise.
const DIRECT: f64 = 5e8;

/// The distribution of a total win. A mass at place `p` stands for totals from `p · stride` to `p · stride + slack`
/// steps.
#[derive(Clone)]
struct FlooredTotal {
    window: MassWindow,
    stride: i64,
    slack: i64,
}

/// A total is kept in at most `places` places, and only below `end` steps.
#[derive(Clone, Copy)]
struct SizeLimit {
    places: usize,
    end: i64,
}

impl FlooredTotal {
    /// Returns the win of one round. With `with_tail`, the tail's mass lies where the tail starts. Without it, that
    /// mass is left out as if those wins were infinite. The truth lies between the two.
    fn of_round(game: &LatticeRound, with_tail: bool) -> FlooredTotal {
        let mut masses = game.wins.clone();
        if !with_tail && let Some(last) = masses.last_mut() {
            *last = (*last - game.tail).max(0.0);
        }
        FlooredTotal { window: MassWindow { first: 0, masses, error: f64::EPSILON }, stride: 1, slack: 0 }
    }

    /// Doubles the stride, by merging each odd place into the even one below it.
    fn coarsen(&mut self) {
        let MassWindow { first, masses, .. } = &mut self.window;
        masses.splice(..0, (*first % 2 == 1).then_some(0.0));
        (*first, *masses) = (*first / 2, masses.chunks(2).map(|pair| pair.iter().sum()).collect());
        (self.slack, self.stride) = (self.slack + self.stride, self.stride * 2);
    }

    /// Drops the totals past the end, and coarsens the rest until they fit and have at least this stride.
    fn fit(&mut self, size: SizeLimit, stride: i64) {
        self.window.drop_from((size.end - 1) / self.stride + 1);
        while self.window.masses.len() > size.places || self.stride < stride {
            self.coarsen();
        }
    }

    fn plus(&self, other: &FlooredTotal, size: SizeLimit) -> FlooredTotal {
        let (mut one, mut other) = (self.clone(), other.clone());
        one.fit(size, other.stride);
        other.fit(size, one.stride);
        one.fit(size, other.stride);
        let allowance = if size.places == FINE { DIRECT } else { 0.0 };
        let window = Convolver::new(&one.window).convolve(&other.window, (size.end - 1) / one.stride + 1, allowance);
        FlooredTotal { window, stride: one.stride, slack: one.slack + other.slack }
    }

    /// Returns the total of `count` independent copies, by repeated squaring.
    fn times(&self, count: u64, size: SizeLimit) -> FlooredTotal {
        (0..count.ilog2()).rev().fold(self.clone(), |total, bit| {
            let doubled = total.plus(&total, size);
            if count >> bit & 1 == 1 { doubled.plus(self, size) } else { doubled }
        })
    }

    /// Returns `P(T ≤ limit)` and `E[max(limit − T, 0)]`, where T is this total with `slack` added.
    fn short_of(&self, limit: i64, slack: i64) -> (f64, f64) {
        let totals = (self.window.first..).map(|place| place * self.stride + slack).zip(&self.window.masses);
        let below = totals.take_while(|&(total, _)| total <= limit);
        below.fold((0.0, 0.0), |(chance, short), (total, mass)| (chance + mass, short + mass * (limit - total) as f64))
    }

    fn quantile(&self, level: f64) -> Option<i64> {
        let mut below = 0.0;
        let reaches = |mass: &f64| {
            below += mass;
            below >= level
        };
        self.window.masses.iter().position(reaches).map(|at| (self.window.first + at as i64) * self.stride)
    }
}

/// Runs `work` on a round whose tail lies where it starts, and on one whose tail lies at infinity.
fn at_both_tail_ends<T: Clone>(game: &LatticeRound, work: impl Fn(FlooredTotal) -> T) -> [T; 2] {
    let low = work(FlooredTotal::of_round(game, true));
    [low.clone(), if game.tail > 0.0 { work(FlooredTotal::of_round(game, false)) } else { low }]
}

/// Fills in the chance that the player ends ahead, and the house's mean loss.
///
/// For the result R, `E[max(R, 0)] = E[R] + E[max(−R, 0)]`, and the mean loss is that over `P(R > 0)`. So only the
/// totals up to the amount staked are needed.
pub(super) fn add_profit(game: &LatticeRound, terms: &SessionTerms, figures: &mut SessionFigures) {
    let staked = terms.rounds as i64 * game.limits.cost;
    let places = if staked < FINE as i64 { FINE } else { 4 * COARSE };
    let [low, high] = at_both_tail_ends(game, |round| round.times(terms.rounds, SizeLimit { places, end: staked + 1 }));
    let (most, least, error) =
        (low.short_of(staked, 0), high.short_of(staked, high.slack), low.window.error.max(high.window.error));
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

/// Fills in the percentiles, the fan and the house's reserve, where their bounds are narrow enough to be of use.
pub(super) fn add_percentiles(game: &LatticeRound, terms: &SessionTerms, figures: &mut SessionFigures) {
    let (size, checkpoints) = (SizeLimit { places: COARSE, end: i64::MAX }, terms.checkpoints());
    let paths = at_both_tail_ends(game, |round| {
        let block = round.times(checkpoints[0], size);
        let mut totals = vec![block.clone()];
        for pair in checkpoints.windows(2) {
            let more = if pair[1] - pair[0] == checkpoints[0] { &block } else { &round.times(pair[1] - pair[0], size) };
            totals.push(totals[totals.len() - 1].plus(more, size));
        }
        totals
    });
    let result = |point: usize, level: f64| {
        let (low, high) = (&paths[0][point], &paths[1][point]);
        let (least, most) =
            (low.quantile(level - low.window.error)?, high.quantile(level + high.window.error)? + high.slack);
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
