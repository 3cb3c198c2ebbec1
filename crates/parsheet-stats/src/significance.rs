//! Two-sided tests whose p-values are upper bounds, so that they raise false alarms no more often than they say.

use crate::Extent;
use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// Returns how many standard deviations to either side of the mean hold this share of a normal distribution.
pub fn z_of(confidence: f64) -> f64 {
    Normal::standard().inverse_cdf(0.5 + confidence / 2.0)
}

/// Returns `z × standard deviation / √rounds`.
pub fn normal_margin(std_dev: &crate::Figure, confidence: f64, rounds: u64) -> crate::Figure {
    std_dev.scaled(z_of(confidence) / (rounds as f64).sqrt())
}

/// Returns `trials` times the Kullback–Leibler divergence of the share seen from `chance`. For k successes in n trials
/// of chance p, that is `k·ln(k / np) + (n − k)·ln((n − k) / (n − np))`.
fn divergence(successes: f64, trials: f64, chance: f64) -> f64 {
    let term =
        |seen: f64, expected: f64, surplus: f64| if seen > 0.0 { seen * (surplus / expected).ln_1p() } else { 0.0 };
    let surplus = successes - trials * chance;
    (term(successes, trials * chance, surplus) + term(trials - successes, trials * (1.0 - chance), -surplus)).max(0.0)
}

/// Returns the p-value of `successes` in `trials`, if each trial succeeds with this chance.
///
/// The tail is bounded by the inequality of Zubkov and Serov, which is within one success of the truth at any size,
/// and by Chernoff's, which is sharper for a single success of a very rare event.
pub fn binomial(successes: u64, trials: u64, chance: f64) -> f64 {
    let (seen, trials, chance) = (successes as f64, trials as f64, chance.clamp(0.0, 1.0));
    let expected = trials * chance;
    if seen == expected {
        return 1.0;
    }
    let chernoff = (-divergence(seen, trials, chance)).exp();
    let nearer = seen - (seen - expected).signum();
    let same_side = (nearer - expected) * (seen - expected) > 0.0;
    let normal = if same_side { Normal::standard().sf((2.0 * divergence(nearer, trials, chance)).sqrt()) } else { 1.0 };
    (2.0 * chernoff.min(normal)).min(1.0)
}

/// Returns the p-value of the claim that two runs have the same chance. Each is given as its successes and its trials.
///
/// Given all the successes, those of one run are hypergeometric, and Chernoff's bound for a binomial holds for that.
pub fn two_counts(one: (u64, u64), other: (u64, u64)) -> f64 {
    let share = one.1 as f64 / (one.1 + other.1) as f64;
    (2.0 * (-divergence(one.0 as f64, (one.0 + other.0) as f64, share)).exp()).min(1.0)
}

/// Returns the p-value of Student's t-test, for a mean whose error comes from a few independent parts. Unlike the other
/// p-values it is no bound, since the parts are taken to be normal.
pub fn student(difference: f64, error: f64, freedom: usize) -> f64 {
    match StudentsT::new(0.0, 1.0, freedom as f64) {
        Ok(law) if difference != 0.0 => 2.0 * law.sf((difference / error).abs().min(1e6)),
        _ => 1.0,
    }
}

/// The sums over independent samples of a quantity that is never negative.
#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub trials: u64,
    /// The least and the most that the sum can have been, since amounts may have been rounded.
    pub sum: (f64, f64),
    /// An upper limit on the sum of the squares.
    pub squares: f64,
}

impl Sample {
    pub fn new(trials: u64, sum: f64, squares: f64) -> Sample {
        Sample { trials, sum: (sum, sum), squares }
    }

    /// Allows for each sample having been off by up to `rounding`.
    pub fn rounded_by(self, rounding: f64) -> Sample {
        let (trials, (least, most)) = (self.trials as f64, self.sum);
        let squares = (self.squares.sqrt() + rounding * trials.sqrt()).powi(2);
        Sample { sum: ((least - rounding * trials).max(0.0), most + rounding * trials), squares, ..self }
    }

    pub fn mean(&self) -> f64 {
        (self.sum.0 + self.sum.1) / 2.0 / self.trials as f64
    }
}

/// A claim that the mean of a quantity lies from `low` to `high`, with the limits that the game puts on the quantity.
#[derive(Clone, Copy, Debug)]
pub struct MeanClaim {
    low: f64,
    high: f64,
    /// An upper limit on the quantity.
    most: f64,
    /// An upper limit on its variance, if the claim is true.
    variance: f64,
}

impl MeanClaim {
    pub fn new((low, high): (f64, f64), extent: Extent) -> MeanClaim {
        let (low, most) = (low.max(0.0), extent.most);
        let mean_square = if high > 0.0 { extent.mean_square.min(most * high) } else { 0.0 };
        MeanClaim { low, high, most, variance: (mean_square - low * low).max(0.0) }
    }

    /// Whether only a sample that is too high can refute the claim. Without a limit on the variance, a sample that is
    /// too low proves nothing, since a rare, vast amount may make up for it.
    pub fn is_one_sided(&self) -> bool {
        self.variance.is_infinite()
    }

    /// Returns twice the best bound on the chance of a sample this far to its side of the claim, and at most 1.
    pub fn p_value(&self, sample: &Sample) -> f64 {
        let trials = sample.trials as f64;
        let (least, most) = (sample.sum.0 / trials, sample.sum.1 / trials);
        let tail = if most < self.low {
            self.bennett(self.low - most, self.high, trials).min(self.hoeffding(most, self.low, trials))
        } else if least > self.high {
            let by_limits =
                self.bennett(least - self.high, self.most, trials).min(self.hoeffding(least, self.high, trials));
            // These two rest on different statistics, so each gets half of the level.
            2.0 * by_limits.min(by_betting(sample, self.high))
        } else {
            1.0
        };
        (2.0 * tail).min(1.0)
    }

    /// Gives how far the claimed mean would have to be from the sample's, to either side, to fail at `level`.
    pub fn detectable_difference(&self, sample: &Sample, level: f64) -> f64 {
        let half_width = (self.high - self.low) / 2.0;
        let fails = |mean: f64| {
            let moved = MeanClaim { low: (mean - half_width).max(0.0), high: mean + half_width, ..*self };
            moved.high < 0.0 || moved.low > self.most || moved.p_value(sample) < level
        };
        let is_seen = |difference: f64| fails(sample.mean() + difference) && fails(sample.mean() - difference);
        let doubled = (0..200).map(|power| 1e-12 * 2f64.powi(power)).find(|&difference| is_seen(difference));
        let (mut low, mut high) = doubled.map_or((f64::INFINITY, f64::INFINITY), |high| (high / 2.0, high));
        for _ in 0..40 {
            let middle = (low + high) / 2.0;
            *(if is_seen(middle) { &mut high } else { &mut low }) = middle;
        }
        high
    }

    /// Bounds the chance that the sample's mean strays by `difference`, to a side on which no sample strays beyond
    /// `range`.
    ///
    /// Bennett's inequality gives `exp(−trials · variance / range² · h(u))`, where `u = difference · range / variance`
    /// and `h(u) = (1 + u)·ln(1 + u) − u`.
    fn bennett(&self, difference: f64, range: f64, trials: f64) -> f64 {
        if self.variance == 0.0 {
            return 0.0;
        } else if !(self.variance + range).is_finite() {
            return 1.0;
        }
        let scaled = difference * range / self.variance;
        // The series avoids subtracting two numbers that are nearly equal.
        let rate = match scaled < 1e-3 {
            true => scaled * scaled * (0.5 - scaled / 6.0),
            false => (1.0 + scaled) * scaled.ln_1p() - scaled,
        };
        (-trials * self.variance / (range * range) * rate).exp()
    }

    /// Bounds the chance that the sample's mean strays from `mean` as far as `seen`, by Hoeffding's inequality.
    ///
    /// No quantity with this mean and this limit strays further than one that is always 0 or its limit. So the bound is
    /// Chernoff's for a binomial of chance `mean / most`.
    fn hoeffding(&self, seen: f64, mean: f64, trials: f64) -> f64 {
        if self.most.is_infinite() || mean >= self.most {
            return 1.0;
        }
        (-divergence((seen / self.most).min(1.0) * trials, trials, mean / self.most)).exp()
    }
}

/// Bounds the chance of a sample this high, with no limit on the quantity at all.
///
/// One who stakes a share s of their purse on each sample, at odds that are fair if the claim is true, multiplies it by
/// k with a chance of at most 1/k. With `y = sample / mean − 1`, Fan's inequality says that the purse grows by a factor
/// of at least `exp(s·Σy + (s + ln(1 − s))·Σy²)`. The result is 1 over that factor's average for the shares 1/2, 1/4,
/// 1/8 and so on.
fn by_betting(sample: &Sample, mean: f64) -> f64 {
    const SHARES: i32 = 24;
    if mean <= 0.0 {
        return 0.0;
    }
    let trials = sample.trials as f64;
    let surplus = sample.sum.0 / mean - trials;
    let squares = (sample.squares / (mean * mean) - 2.0 * sample.sum.0 / mean + trials).max(0.0);
    let gain = |share: f64| (share * surplus + (share + (-share).ln_1p()) * squares).exp();
    f64::from(SHARES) / (1..=SHARES).map(|power| gain(0.5f64.powi(power))).sum::<f64>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use statrs::distribution::{Binomial, Discrete};

    #[test]
    fn the_normal_margin_is_the_published_one() {
        assert!((normal_margin(&crate::Figure::exact(5.6), 0.95, 50_000).value - 0.049_086_2).abs() < 1e-6);
    }

    #[test]
    fn false_alarms_stay_within_the_level_and_real_faults_are_found() {
        for (trials, chance) in [(30, 0.5), (1000, 0.002), (5000, 0.3), (200, 1e-7), (100, 0.99)] {
            let law = Binomial::new(chance, trials).unwrap();
            // Each success pays 3, of which the claims know less and less.
            let as_mean = |extent: Extent| {
                let claim = MeanClaim::new((3.0 * chance, 3.0 * chance), extent);
                move |k: u64| claim.p_value(&Sample::new(trials, 3.0 * k as f64, 9.0 * k as f64))
            };
            let tests: [&dyn Fn(u64) -> f64; 4] = [
                &|k| binomial(k, trials, chance),
                &as_mean(Extent::up_to(3.0)),
                &as_mean(Extent::new(f64::INFINITY, 9.0 * chance)),
                &as_mean(Extent::UNKNOWN),
            ];
            for (test, level) in tests.iter().flat_map(|test| [0.1, 1e-3, 1e-6].map(|level| (test, level))) {
                let alarms: f64 = (0..=trials).filter(|&k| test(k) <= level).map(|k| law.pmf(k)).sum();
                assert!(alarms <= level, "{alarms} at {level} for {trials} trials of {chance}");
            }
        }
        assert!(binomial(500_080_000, 1_000_000_000, 0.5) < 1e-6);
        assert!(binomial(500_030_000, 1_000_000_000, 0.5) > 0.05);
        assert!(two_counts((130, 1000), (10_000, 100_000)) > 1e-2 && two_counts((170, 1000), (10_000, 100_000)) < 1e-8);
        assert_eq!(binomial(1, 100, 0.0), 0.0);
        assert_eq!(binomial(99, 100, 1.0), 0.0);
    }

    #[test]
    fn a_mean_fails_on_the_sides_that_its_limits_allow() {
        let sample = |mean: f64| Sample::new(1_000_000, mean * 1e6, 5e6);
        let (known, unknown) =
            (MeanClaim::new((1.0, 1.0), Extent::new(100.0, 5.0)), MeanClaim::new((1.0, 1.0), Extent::UNKNOWN));
        assert!(known.p_value(&sample(0.98)) < 1e-15 && known.p_value(&sample(1.02)) < 1e-15);
        assert!(known.p_value(&sample(0.997)) > 0.1 && known.p_value(&sample(1.003)) > 0.1);
        assert!(unknown.is_one_sided() && unknown.p_value(&sample(0.5)) == 1.0);
        assert!(unknown.p_value(&sample(1.02)) < 1e-15);
        // The deviation is 2, so this is a little over six standard errors.
        let detectable = known.detectable_difference(&sample(1.0), 1e-8);
        assert!((0.012..0.014).contains(&detectable), "{detectable}");
    }
}
