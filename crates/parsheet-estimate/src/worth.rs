//! Judges what the rest of a round is worth, from the levels of its measures.
//!
//! A judgement is `sum over terms of (product over measures of factor[term][measure][level])`. One such sum gives the
//! mean of the rest of the round. Another gives its spread, which is how far the next step moves that mean on average.

use parsheet_fast::LEVELS;

/// The number of terms in each sum.
const TERMS: usize = 4;
/// A factor is drawn towards those of the levels beside it, with the weight of so many samples.
const SMOOTHING: f64 = 3.0;
/// The number of times that a fit goes over all the factors.
const SWEEPS: usize = 4;

type Terms = [f32; TERMS];

/// Which of the two sums is meant.
#[derive(Clone, Copy)]
pub(crate) enum Judged {
    Mean,
    Spread,
}

/// The factors of one pause, by measure and level.
#[derive(Clone)]
pub(crate) struct Worth {
    factors: Vec<[[Terms; 2]; LEVELS]>,
}

/// Rounds that paused with the same levels.
pub(crate) struct Sample<'l> {
    pub levels: &'l [u8],
    /// The sum of their weights.
    pub weight: f64,
    /// The sum of their outcomes, each times its weight.
    pub total: f64,
    pub count: u32,
}

impl Worth {
    /// Returns factors to start a fit from. Each term rises with the measures in its own way, so that they can part.
    pub fn new(measures: usize) -> Worth {
        let slope = |measure: usize, term: usize| if (measure + term).is_multiple_of(TERMS) { 1.1f32 } else { 1.0 };
        let of_measure = |measure| {
            std::array::from_fn(|level| {
                [std::array::from_fn(|term| slope(measure, term).powi(level.min(24) as i32)); 2]
            })
        };
        Worth { factors: (0..measures).map(of_measure).collect() }
    }

    /// Returns the mean and the spread.
    #[inline]
    pub fn at(&self, levels: &[u8]) -> [f32; 2] {
        let mut products = [1.0; 2 * TERMS];
        for (factors, &level) in self.factors.iter().zip(levels) {
            let factors = factors[usize::from(level) % LEVELS].as_flattened();
            products.iter_mut().zip(factors).for_each(|(product, factor)| *product *= factor);
        }
        [products[..TERMS].iter().sum(), products[TERMS..].iter().sum()]
    }

    /// Fits one of the sums to the samples, as a Poisson regression by expectation and maximisation.
    ///
    /// A sample's total is shared among the terms as they now stand. Each factor is then scaled so that its term gives
    /// what it was shared, over the samples at its level.
    pub fn fit(&mut self, judged: Judged, samples: &[Sample]) {
        let (which, count) = (judged as usize, samples.iter().map(|sample| f64::from(sample.count)).sum::<f64>());
        let total: f64 = samples.iter().map(|sample| sample.total).sum();
        if total <= 0.0 {
            return self.factors[0].iter_mut().for_each(|factors| factors[which] = [0.0; TERMS]);
        } else if self.factors[0][0][which] == [0.0; TERMS] {
            self.factors[0].iter_mut().for_each(|factors| factors[which] = [1.0; TERMS]);
        }
        // A sample tells less where most outcomes are 0, or a few are large.
        let of_one = (samples.iter().map(|sample| sample.total.powi(2) / f64::from(sample.count)).sum::<f64>() / total)
            .clamp(total / count, 30.0 * total / count);
        let terms_of = |sample: &Sample| {
            let factors =
                self.factors.iter().zip(sample.levels).map(|(factors, &level)| factors[usize::from(level)][which]);
            factors.fold([sample.weight; TERMS], |products, factors| {
                std::array::from_fn(|term| products[term] * f64::from(factors[term]))
            })
        };
        let mut terms: Vec<[f64; TERMS]> = samples.iter().map(terms_of).collect();
        let scale = total / terms.as_flattened().iter().sum::<f64>();
        terms.as_flattened_mut().iter_mut().for_each(|term| *term *= scale);
        self.scale(judged, scale);
        for measure in (0..self.factors.len()).cycle().take(SWEEPS * self.factors.len()) {
            let (mut shared, mut given) = ([[0.0; TERMS]; LEVELS], [[0.0; TERMS]; LEVELS]);
            for (sample, terms) in samples.iter().zip(&terms) {
                let (level, share) = (
                    usize::from(sample.levels[measure]) % LEVELS,
                    sample.total.max(0.0) / terms.iter().sum::<f64>().max(f64::MIN_POSITIVE),
                );
                for term in 0..TERMS {
                    shared[level][term] += share * terms[term];
                    given[level][term] += terms[term];
                }
            }
            let mut changes = [[1.0; TERMS]; LEVELS];
            for term in 0..TERMS {
                let old: [f64; LEVELS] = std::array::from_fn(|level| self.factors[measure][level][which][term].into());
                let new = smoothed(&old, &shared.map(|of| of[term]), &given.map(|of| of[term]), SMOOTHING * of_one);
                for level in 0..LEVELS {
                    (self.factors[measure][level][which][term], changes[level][term]) =
                        (new[level] as f32, new[level] / old[level]);
                }
            }
            for (sample, terms) in samples.iter().zip(&mut terms) {
                terms
                    .iter_mut()
                    .zip(changes[usize::from(sample.levels[measure]) % LEVELS])
                    .for_each(|(term, change)| *term *= change);
            }
        }
        self.scale(judged, total / terms.as_flattened().iter().sum::<f64>());
    }

    pub fn scale(&mut self, judged: Judged, scale: f64) {
        self.factors[0]
            .iter_mut()
            .flat_map(|factors| &mut factors[judged as usize])
            .for_each(|factor| *factor *= scale as f32);
    }
}

/// Returns the new factors of one term and measure. A level that no sample has takes the factor of the nearest that has.
fn smoothed(old: &[f64; LEVELS], shared: &[f64; LEVELS], given: &[f64; LEVELS], pull: f64) -> [f64; LEVELS] {
    let seen: Vec<usize> = (0..LEVELS).filter(|&level| given[level] > 0.0).collect();
    let mut new = *old;
    for (place, &level) in seen.iter().enumerate() {
        let beside = match (place.checked_sub(1).map(|before| seen[before]), seen.get(place + 1)) {
            (Some(before), Some(&after)) => (new[before] * old[after]).sqrt(),
            (Some(only), None) | (None, Some(&only)) => new[only],
            (None, None) => old[level],
        };
        new[level] = ((shared[level] + pull) / (given[level] / old[level] + pull / beside)).clamp(1e-30, 1e30);
    }
    std::array::from_fn(|level| new[seen.iter().copied().min_by_key(|seen| seen.abs_diff(level)).unwrap_or(level)])
}
