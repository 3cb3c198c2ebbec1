//! Probabilities that keep their exact fraction while it fits, and maps that keep their order of insertion.

use num_integer::Integer;
use std::hash::{Hash, Hasher};
use std::ops::{Add, Div, Mul};

/// A probability as a double, and also as a fraction for as long as that fits in 64 bits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Odds {
    pub value: f64,
    /// The numerator and denominator, not always in lowest terms. The denominator is 0 once the fraction is lost.
    fraction: (u64, u64),
}

/// Doubles hold every whole number below this.
pub(crate) const WHOLE_LIMIT: f64 = (1u64 << 53) as f64;

impl Odds {
    pub const ZERO: Odds = Odds { value: 0.0, fraction: (0, 1) };
    pub const ONE: Odds = Odds { value: 1.0, fraction: (1, 1) };

    pub fn new(weight: u64, total: u64) -> Odds {
        Odds { value: weight as f64 / total as f64, fraction: (weight, total) }
    }

    pub fn float(value: f64) -> Odds {
        Odds { value, fraction: (0, 0) }
    }

    pub fn fraction(self) -> Option<(u64, u64)> {
        (self.fraction.1 != 0).then_some(self.fraction)
    }

    /// Pairs `value` with the fraction that `exactly` makes of `a/b` and `c/d`. It is reduced only if it is too large.
    #[inline]
    fn join(self, other: Odds, value: f64, exactly: impl Fn([u128; 4]) -> Option<(u128, u128)>) -> Odds {
        let fraction = self.fraction().zip(other.fraction()).and_then(|((a, b), (c, d))| {
            let (above, below) = exactly([a, b, c, d].map(u128::from))?;
            let common = if above.max(below) > u64::MAX.into() { above.gcd(&below) } else { 1 };
            Some(((above / common).try_into().ok()?, (below / common).try_into().ok()?))
        });
        Odds { value, fraction: fraction.unwrap_or((0, 0)) }
    }
}

#[allow(clippy::suspicious_arithmetic_impl, reason = "fractions add by multiplying across")]
impl Add for Odds {
    type Output = Odds;

    fn add(self, other: Odds) -> Odds {
        self.join(other, self.value + other.value, |[a, b, c, d]| {
            if b == d { Some((a + c, b)) } else { Some(((a * d).checked_add(c * b)?, b * d)) }
        })
    }
}

impl Mul for Odds {
    type Output = Odds;

    fn mul(self, other: Odds) -> Odds {
        self.join(other, self.value * other.value, |[a, b, c, d]| Some((a * c, b * d)))
    }
}

#[allow(clippy::suspicious_arithmetic_impl, reason = "fractions divide by multiplying across")]
impl Div for Odds {
    type Output = Odds;

    fn div(self, other: Odds) -> Odds {
        self.join(other, self.value / other.value, |[a, b, c, d]| Some(if b == d { (a, c) } else { (a * d, b * c) }))
    }
}

impl std::iter::Sum for Odds {
    fn sum<I: Iterator<Item = Odds>>(all: I) -> Odds {
        all.reduce(Odds::add).unwrap_or(Odds::ZERO)
    }
}

impl Eq for Odds {}

impl Hash for Odds {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.value.to_bits().hash(state);
    }
}

/// Distinct values in their order of insertion, each with the sum of its odds.
pub(crate) type Mixture<T> = indexmap::IndexMap<T, Odds, rustc_hash::FxBuildHasher>;

pub(crate) fn add_to<T: Hash + Eq>(mixture: &mut Mixture<T>, value: T, odds: Odds) {
    mixture.entry(value).and_modify(|sum| *sum = *sum + odds).or_insert(odds);
}

/// A set that numbers its values in their order of insertion.
pub(crate) type Interner<T> = indexmap::IndexSet<T, rustc_hash::FxBuildHasher>;
/// A map that iterates in its order of insertion, so that sums over it are repeatable.
pub(crate) type Groups<K, V> = indexmap::IndexMap<K, V, rustc_hash::FxBuildHasher>;
