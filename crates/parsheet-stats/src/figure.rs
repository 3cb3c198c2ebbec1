//! A number that says how it was got.

use serde::Serialize;

/// How a figure was got, from the most certain to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Method {
    /// The figure uses no sampling, and its relative error is at most 1e-9.
    Exact,
    /// The figure uses no sampling, and has a proven bound on its absolute error.
    Bounded,
    /// The figure rests on sampling, and has a standard error.
    Simulated,
}

/// A number with the method by which it was got, and with its error.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Figure {
    /// The value is infinite where it is unbounded, which JSON shows as `null`.
    pub value: f64,
    pub method: Method,
    /// The value as an exact fraction, where one is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fraction: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error_bound: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub std_error: Option<f64>,
    /// An exact figure may have a bound that is negligible beside its value. A difference of such figures needs it.
    #[serde(skip)]
    pub negligible_bound: f64,
    /// Whether a horizon cut the figure off, so that it is known only to be over `value`. Its error is then infinite.
    #[serde(rename = "over", skip_serializing_if = "std::ops::Not::not")]
    pub is_cut_off: bool,
}

impl Figure {
    /// The largest relative bound that counts as exact. It is a tenth of what [`Method::Exact`] promises, which leaves
    /// the rest for rounding in floats.
    const NEGLIGIBLE: f64 = 1e-10;

    pub fn exact(value: f64) -> Figure {
        // Adding 0 turns the -0 of an empty sum into 0.
        Figure {
            value: value + 0.0,
            method: Method::Exact,
            fraction: None,
            error_bound: None,
            std_error: None,
            negligible_bound: 0.0,
            is_cut_off: false,
        }
    }

    /// Returns a figure that is within `bound` of the truth. It counts as exact if the bound is negligible.
    pub fn within(value: f64, bound: f64) -> Figure {
        if bound <= Self::NEGLIGIBLE * value.abs() {
            return Figure { negligible_bound: bound, ..Figure::exact(value) };
        }
        Figure { method: Method::Bounded, error_bound: Some(bound), ..Figure::exact(value) }
    }

    /// Returns a figure whose true value is proven to lie between these ends.
    pub fn between(low: f64, high: f64) -> Figure {
        Figure::within((low + high) / 2.0, (high - low).abs() / 2.0)
    }

    pub fn simulated(value: f64, std_error: f64) -> Figure {
        Figure { method: Method::Simulated, std_error: Some(std_error), ..Figure::exact(value) }
    }

    /// A figure of this one's kind, sampled or not, that is known only to be over `value`.
    pub fn cut_off_at(&self, value: f64) -> Figure {
        Figure { is_cut_off: true, ..self.derive(value, f64::INFINITY) }
    }

    /// The mean of `count` samples.
    pub fn sample_mean(sum: f64, sum_of_squares: f64, count: u64) -> Figure {
        let (count, mean) = (count as f64, sum / count as f64);
        let variance = (sum_of_squares - sum * mean).max(0.0) / (count - 1.0).max(1.0);
        Figure::simulated(mean, (variance / count).sqrt())
    }

    /// The share of `trials` that succeeded. If none or all did, the error is that of a single success, since an error
    /// of 0 would claim certainty.
    pub fn sample_share(successes: u64, trials: u64) -> Figure {
        let share = Figure::sample_mean(successes as f64, successes as f64, trials);
        Figure::simulated(share.value, share.error().max(1.0 / trials as f64))
    }

    /// Returns the same value as a simulated figure, with a standard error of at least `error`.
    pub fn with_least_error(&self, error: f64) -> Figure {
        Figure::simulated(self.value, self.error().max(error))
    }

    /// Returns the same value as a simulated figure, with an independent error added to its own in quadrature.
    pub fn with_further_error(&self, error: f64) -> Figure {
        Figure::simulated(self.value, self.error().hypot(error))
    }

    pub fn is_simulated(&self) -> bool {
        self.method == Method::Simulated
    }

    /// Applies a function that only rises or only falls to this figure. The result's error is the larger of the changes at the
    /// two ends of the figure's error.
    pub fn map_monotonic(&self, function: impl Fn(f64) -> f64) -> Figure {
        let value = function(self.value);
        // A probability can't pass 1, but a mean count has no upper limit.
        let most = if self.value <= 1.0 { 1.0 } else { f64::INFINITY };
        // A standard error may reach below 0, but a bound must be followed to its very end.
        let least = if self.is_simulated() { self.value / 2.0 } else { 0.0 };
        let ends = [-1.0, 1.0].map(|side| (self.value + side * self.error()).max(least).min(most));
        let error = if self.error() == 0.0 {
            0.0
        } else {
            ends.map(|end| (function(end) - value).abs()).into_iter().fold(0.0, f64::max)
        };
        self.derive(value, error)
    }

    /// Whether a rate has been seen, or is proven to be above 0, so that it can be divided by.
    pub fn is_above_zero(&self) -> bool {
        self.value > if self.is_simulated() { 0.0 } else { self.error() * (1.0 + 1e-9) }
    }

    /// The error bound or the standard error, whichever it has.
    pub fn error(&self) -> f64 {
        self.std_error.or(self.error_bound).unwrap_or(0.0)
    }

    /// Gives the error, with the negligible bound that an exact figure may have.
    pub fn bound(&self) -> f64 {
        self.error() + self.negligible_bound
    }

    /// Returns a figure with this value and error, which is simulated if this one is.
    pub fn derive(&self, value: f64, error: f64) -> Figure {
        if self.is_simulated() { Figure::simulated(value, error) } else { Figure::within(value, error) }
    }

    pub fn scaled(&self, factor: f64) -> Figure {
        self.derive(self.value * factor, self.bound() * factor.abs())
    }

    /// Adds two figures. Their errors are added, which is right for bounds and never too little for standard errors.
    pub fn plus(&self, other: &Figure) -> Figure {
        let weaker = if self.method > other.method { self } else { other };
        weaker.derive(self.value + other.value, self.bound() + other.bound())
    }

    /// Multiplies two figures. For `a ± da` and `b ± db`, the product's error is `|b|·da + (|a| + da)·db`.
    pub fn times(&self, other: &Figure) -> Figure {
        self.scaled(other.value).plus(&other.derive(0.0, other.error() * (self.value.abs() + self.error())))
    }

    /// Divides this figure by `whole`, whose value must be above its own error.
    pub fn over(&self, whole: &Figure) -> Figure {
        let least = (whole.value - whole.error()).max(f64::MIN_POSITIVE);
        self.times(&whole.derive(1.0 / whole.value, 1.0 / least - 1.0 / whole.value))
    }

    pub fn minus(&self, other: &Figure) -> Figure {
        self.plus(&other.scaled(-1.0))
    }

    pub fn sum<'a>(figures: impl IntoIterator<Item = &'a Figure>) -> Figure {
        figures.into_iter().fold(Figure::exact(0.0), |sum, figure| sum.plus(figure))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_method_follows_from_the_error() {
        assert_eq!(Figure::within(1.0, 1e-12).method, Method::Exact);
        assert_eq!(Figure::between(1.0, 1.5), Figure::within(1.25, 0.25));
        let difference = Figure::within(1.0, 1e-12).minus(&Figure::exact(1.0 - 1e-9));
        assert_eq!(difference.error_bound, Some(1e-12));
        assert_eq!(Figure::within(1e-15, 1e-18).method, Method::Bounded);
        assert_eq!(Figure::exact(1.0).plus(&Figure::simulated(2.0, 0.0)).method, Method::Simulated);
    }
}
