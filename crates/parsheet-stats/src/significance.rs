//! Two-sided tests whose p-values are upper bounds, so that they raise false alarms no more often than they say.

use statrs::distribution::{ContinuousCDF, Normal, StudentsT};

/// So many standard deviations either side hold this share of a normal distribution.
pub fn z_of(confidence: f64) -> f64 {
    Normal::standard().inverse_cdf(0.5 + confidence / 2.0)
}

/// `trials` times the Kullback–Leibler divergence of the share seen from `chance`.
fn divergence(successes: f64, trials: f64, chance: f64) -> f64 {
    let term =
        |seen: f64, expected: f64, surplus: f64| if seen > 0.0 { seen * (surplus / expected).ln_1p() } else { 0.0 };
    let surplus = successes - trials * chance;
    (term(successes, trials * chance, surplus) + term(trials - successes, trials * (1.0 - chance), -surplus)).max(0.0)
}

/// For `successes` in `trials` of one chance.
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

/// For a count of events over `trials` rounds, where one round can have up to `most` of them. By Hoeffding's theorem.
pub fn clustered_count(events: u64, most: u64, trials: u64, mean: f64) -> f64 {
    let most = (most as f64).max(mean.ceil());
    if most <= 1.0 {
        return binomial(events, trials, mean);
    }
    (2.0 * (-divergence(events as f64 / most, trials as f64, mean / most)).exp()).min(1.0)
}

/// For two runs of one chance, each as its successes and its trials.
///
/// Given all the successes, those of one run are hypergeometric, and Chernoff's bound for a binomial holds for that.
pub fn two_counts(one: (u64, u64), other: (u64, u64)) -> f64 {
    let share = one.1 as f64 / (one.1 + other.1) as f64;
    (2.0 * (-divergence(one.0 as f64, (one.0 + other.0) as f64, share)).exp()).min(1.0)
}

/// For a mean whose error comes from a few independent parts. Unlike the others it is no bound: the parts are taken
/// to be normal.
pub fn student(difference: f64, error: f64, freedom: usize) -> f64 {
    match StudentsT::new(0.0, 1.0, freedom as f64) {
        Ok(law) if difference != 0.0 => 2.0 * law.sf((difference / error).abs().min(1e6)),
        _ => 1.0,
    }
}

/// For the mean of `trials` samples that lie within `range` of their expectation. By Bennett's inequality.
pub fn bounded_mean(difference: f64, trials: u64, variance: f64, range: f64) -> f64 {
    if difference == 0.0 {
        return 1.0;
    } else if variance <= 0.0 || range <= 0.0 {
        return 0.0;
    }
    let scaled = difference.abs() * range / variance;
    let rate = (1.0 + scaled) * scaled.ln_1p() - scaled;
    (2.0 * (-(trials as f64) * variance / (range * range) * rate).exp()).min(1.0)
}

/// The least difference at which [`bounded_mean`] falls to `level`.
pub fn alarming_difference(level: f64, trials: u64, variance: f64, range: f64) -> f64 {
    let (mut low, mut high) = (0.0, range.max(0.0));
    for _ in 0..80 {
        let middle = (low + high) / 2.0;
        *(if bounded_mean(middle, trials, variance, range) > level { &mut low } else { &mut high }) = middle;
    }
    high
}

#[cfg(test)]
mod tests {
    use super::*;
    use statrs::distribution::{Binomial, Discrete};

    #[test]
    fn false_alarms_stay_within_the_level_and_real_faults_are_found() {
        for (trials, chance) in [(30, 0.5), (1000, 0.002), (5000, 0.3), (200, 1e-7), (100, 0.99)] {
            let law = Binomial::new(chance, trials).unwrap();
            let spread = (chance * (1.0 - chance), chance.max(1.0 - chance));
            let as_mean = |k: u64| bounded_mean(k as f64 / trials as f64 - chance, trials, spread.0, spread.1);
            let tests: [&dyn Fn(u64) -> f64; 3] =
                [&|k| binomial(k, trials, chance), &|k| clustered_count(2 * k, 2, trials, 2.0 * chance), &as_mean];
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
}
