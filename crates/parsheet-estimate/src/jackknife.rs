//! The error of any function of a run's sums.
//!
//! With `f_g` the function without group `g`, among `n` groups, the variance is
//! `(n - 1) / n * sum((f_g - mean of f_g)^2)`.

use crate::Group;
use crate::sums::Sums;
use parsheet_play::simulate::{MANY_HITS, MISSED_HITS};
use parsheet_stats::Figure;

/// The sums of a run, whole and with each group left out.
pub(crate) struct Jackknife {
    pub whole: Sums,
    groups: Vec<Sums>,
    without: Vec<Sums>,
    /// The chance of one round among those that count.
    pub one_round: f64,
}

impl Jackknife {
    pub fn new(groups: &[&Group]) -> Jackknife {
        let sum = |left_out: usize| {
            let mut sum = groups[0].sums.clone();
            sum.each().for_each(|sum| *sum = 0.0);
            for (_, group) in groups.iter().enumerate().filter(|&(number, _)| number != left_out) {
                sum.each().zip(group.sums.clone().each()).for_each(|(sum, more)| *sum += *more);
            }
            sum
        };
        let (whole, without) = (sum(usize::MAX), (0..groups.len()).map(sum).collect());
        Jackknife {
            one_round: 1.0 / whole.rounds,
            whole,
            without,
            groups: groups.iter().map(|group| group.sums.clone()).collect(),
        }
    }

    pub fn figure(&self, of: impl Fn(&Sums) -> f64) -> Figure {
        let (count, values) = (self.without.len() as f64, self.without.iter().map(&of).collect::<Vec<_>>());
        let mean = values.iter().sum::<f64>() / count;
        let variance = values.iter().map(|value| (value - mean).powi(2)).sum::<f64>() * (count - 1.0) / count;
        // The variance is itself estimated, and Student's distribution has this much more of it than the normal.
        let (value, error) = (of(&self.whole), (variance * (count - 1.0) / (count - 3.0).max(0.1)).sqrt());
        // Sums of floats have rounding errors of their own.
        Figure::simulated(value, if error.is_nan() { value.abs() } else { error.max(1e-12 * value.abs()) })
    }

    /// Returns a figure of something that the groups may have seen seldom or never. `seen` is its sum, and `hit` what
    /// one round that has it might add to the figure's mean.
    pub fn rare(&self, seen: impl Fn(&Sums) -> f64, hit: f64, of: impl Fn(&Sums) -> f64) -> Figure {
        let (figure, total) = (self.figure(of), seen(&self.whole));
        if total == 0.0 {
            return figure.with_least_error(hit * self.one_round);
        }
        // A few groups that have most of the sum count as a few hits.
        let hits = total * total / self.groups.iter().map(|group| seen(group).powi(2)).sum::<f64>();
        let is_seldom = hits < MANY_HITS.min(0.5 * self.groups.len() as f64);
        if is_seldom {
            figure.with_least_error(figure.value.abs() * (hits + MISSED_HITS).sqrt() / hits)
        } else {
            figure
        }
    }

    pub fn per_round(&self, sum: impl Fn(&Sums) -> f64, hit: f64) -> Figure {
        self.rare(&sum, hit, |sums| sum(sums) / sums.rounds)
    }

    /// Returns the share of the paths that have ended in some way.
    pub fn share(&self, paths: impl Fn(&Sums) -> f64) -> Figure {
        let is_most = 2.0 * paths(&self.whole) > ended(&self.whole);
        let fewer = |sums: &Sums| if is_most { (ended(sums) - paths(sums)).max(0.0) } else { paths(sums) };
        let error = self.rare(fewer, 1.0, |sums| fewer(sums) / ended(sums)).error();
        self.figure(|sums| paths(sums) / ended(sums)).with_least_error(error)
    }
}

/// Returns the weight of all the paths that have ended.
pub(crate) fn ended(sums: &Sums) -> f64 {
    sums.bands.iter().map(|band| band[0]).sum()
}
