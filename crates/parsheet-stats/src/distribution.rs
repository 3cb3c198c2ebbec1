//! The distribution of a win.

use crate::Figure;
use crate::significance::z_of;

/// The distribution of a win, in whole steps. It may be known only up to a horizon, where its tail starts.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Distribution {
    /// A step is `step.0 / step.1` bets.
    pub step: (u64, u64),
    /// Each possible win in steps, in rising order, with its probability.
    pub atoms: Vec<(u64, f64)>,
    /// The wins that the atoms leave out, as the fewest steps that they can have and their total probability.
    pub tail: Option<(u64, f64)>,
}

impl Distribution {
    pub fn bets(&self, steps: u64) -> f64 {
        steps as f64 * self.step.0 as f64 / self.step.1 as f64
    }

    /// The fewest steps that make at least `bets`.
    pub fn steps_for(&self, bets: u64) -> u64 {
        (u128::from(bets) * u128::from(self.step.1)).div_ceil(self.step.0.into()).try_into().unwrap_or(u64::MAX)
    }

    /// Returns the atoms, and then the tail as one more atom at the horizon.
    pub fn clipped(&self) -> impl DoubleEndedIterator<Item = (u64, f64)> + Clone {
        self.atoms.iter().copied().chain(self.tail)
    }

    /// Returns the distribution given that the round pays, or `None` if no round does.
    pub fn wins_only(&self) -> Option<Distribution> {
        let hit_rate = self.at_least(1).filter(|&chance| chance > 0.0)?;
        let given = |(steps, chance): (u64, f64)| (steps, chance / hit_rate);
        let atoms = self.atoms.iter().copied().filter(|&(steps, _)| steps > 0).map(given).collect();
        Some(Distribution { step: self.step, atoms, tail: self.tail.map(given) })
    }

    /// Returns the chance of a win of less than `bets`, or `None` if that is beyond the horizon.
    pub fn below(&self, bets: f64) -> Option<f64> {
        let is_below = |steps: u64| self.bets(steps) < bets * (1.0 - 1e-12);
        let is_known = self.tail.is_none_or(|(from, _)| !is_below(from));
        is_known.then(|| self.atoms.iter().filter(|atom| is_below(atom.0)).map(|atom| atom.1).sum())
    }

    /// Returns the least win `x`, in bets, with `P(win ≤ x) ≥ level`, or `None` if that is beyond the horizon.
    pub fn quantile(&self, level: f64) -> Option<f64> {
        let mut sums = self
            .atoms
            .iter()
            .scan(0.0, |sum, &(steps, chance)| Some((steps, *sum + chance)).inspect(|next| *sum = next.1));
        sums.find(|&(_, sum)| sum >= level - 1e-12).map(|(steps, _)| self.bets(steps))
    }

    /// Returns a quantile with its error, for a distribution whose chances are the shares of so many independent
    /// samples.
    ///
    /// Wins are discrete, so a quantile moves in jumps. Its error is such that 1.96 errors reach both ends of the 95%
    /// interval that the order of the samples gives. It is `None` if the samples are too few to have an upper end.
    pub fn sample_quantile(&self, level: f64, samples: u64) -> Option<Figure> {
        let (z, samples) = (z_of(0.95), samples as f64);
        let margin = z * (level * (1.0 - level) / samples).sqrt() + 0.5 / samples;
        let [low, middle, high] = [-margin, 0.0, margin].map(|shift| self.quantile(level + shift));
        Some(Figure::simulated(middle?, (high? - middle?).max(middle? - low?) / z))
    }

    /// Returns the wins in a coarser step. Each is shared between the multiples beside it, so that the mean stays.
    pub fn in_steps_of(&self, step: (u64, u64)) -> Distribution {
        let mut chances = std::collections::BTreeMap::<u64, f64>::new();
        for (steps, chance) in self.clipped() {
            let place = self.bets(steps) * step.1 as f64 / step.0 as f64;
            *chances.entry(place as u64).or_default() += chance * (1.0 - place.fract());
            *chances.entry(place as u64 + 1).or_default() += chance * place.fract();
        }
        Distribution { step, atoms: chances.into_iter().filter(|atom| atom.1 > 0.0).collect(), tail: None }
    }

    /// Returns a central moment of the win in bets. The distribution must have no tail.
    pub fn moment(&self, power: i32) -> f64 {
        let mean: f64 = self.atoms.iter().map(|&(steps, chance)| chance * self.bets(steps)).sum();
        self.atoms.iter().map(|&(steps, chance)| chance * (self.bets(steps) - mean).powi(power)).sum()
    }

    /// Returns the skewness, or `None` if there is a tail or the win never varies.
    pub fn skewness(&self) -> Option<f64> {
        Some(self.moment(3) / self.moment(2).powf(1.5))
            .filter(|skewness| self.tail.is_none() && self.atoms.len() > 1 && skewness.is_finite())
    }

    /// Returns the kurtosis, which is 3 for a normal distribution. It is `None` wherever the skewness is.
    pub fn kurtosis(&self) -> Option<f64> {
        self.skewness().map(|_| self.moment(4) / self.moment(2).powi(2))
    }

    /// Returns the chance of a win of at least `steps`, or `None` if that is beyond the horizon.
    pub fn at_least(&self, steps: u64) -> Option<f64> {
        let known = self.tail.is_none_or(|(from, _)| steps <= from);
        known.then(|| self.clipped().rev().take_while(|&(win, _)| win >= steps).map(|(_, chance)| chance).sum())
    }
}
