//! Amounts that have outgrown a [`Ratio`], of which only a lower limit is known.
//!
//! Under a cap, that is mostly all that matters. A saturated amount has a denominator of 0, and its numerator is the
//! limit. So the ordinary arithmetic gives `None` for it without a test of its own, and a caller that can use a limit
//! then tries the functions here. They give the exact result wherever that fits, and `None` where no limit follows.

use super::Ratio;
use std::cmp::Ordering;

impl Ratio {
    /// A limit is at least this, so a saturated amount is known to be above 0 and above 1.
    const LEAST_LIMIT: i128 = 2;

    #[inline]
    pub fn is_saturated(self) -> bool {
        self.denominator() == 0
    }

    /// The least that the amount can be. That is the amount itself, unless it is saturated.
    #[inline]
    pub fn lower_limit(self) -> Ratio {
        Ratio::of_parts(self.numerator, self.denominator().max(1))
    }

    /// Returns a saturated amount that is at least this fraction, or `None` if the fraction is below `LEAST_LIMIT`. The
    /// denominator must be above 0.
    fn at_least(numerator: i128, denominator: i128) -> Option<Ratio> {
        let limit = (numerator / denominator).min(i64::MAX.into());
        (limit >= Ratio::LEAST_LIMIT).then_some(Ratio::of_parts(limit as i64, 0))
    }

    #[cold]
    pub fn saturating_add(self, other: Ratio) -> Option<Ratio> {
        let ((a, b), (c, d)) = (self.lower_limit().wide(), other.lower_limit().wide());
        self.add(other).or_else(|| Ratio::at_least(a * d + c * b, b * d))
    }

    #[cold]
    pub fn saturating_sub(self, other: Ratio) -> Option<Ratio> {
        self.saturating_add(Ratio::ZERO.sub(other)?)
    }

    #[cold]
    pub fn saturating_mul(self, other: Ratio) -> Option<Ratio> {
        if self.is_zero() || other.is_zero() {
            return Some(Ratio::ZERO);
        }
        // A saturated amount is positive, so with a negative one the product of the limits is refused as too small.
        let ((a, b), (c, d)) = (self.lower_limit().wide(), other.lower_limit().wide());
        self.mul(other).or_else(|| Ratio::at_least(a * c, b * d))
    }

    #[cold]
    pub fn saturating_div(self, other: Ratio) -> Option<Ratio> {
        if self.is_zero() && !other.is_zero() {
            return Some(Ratio::ZERO);
        }
        self.div(other).or_else(|| self.saturating_mul(Ratio::ONE.div(other)?))
    }

    /// Returns the amount with the lower limit, and on a tie the exact one. If that amount is saturated, its limit
    /// holds for the true minimum too.
    #[inline]
    pub fn saturating_min(self, other: Ratio) -> Ratio {
        if (self.lower_limit(), self.is_saturated()) <= (other.lower_limit(), other.is_saturated()) {
            self
        } else {
            other
        }
    }

    /// Compares two amounts. It returns `None` if their order depends on the true size of a saturated amount.
    #[cold]
    pub fn known_order(self, other: Ratio) -> Option<Ordering> {
        let order = self.lower_limit().cmp(&other.lower_limit());
        let is_known = match order {
            Ordering::Less => !self.is_saturated(),
            Ordering::Equal => !self.is_saturated() && !other.is_saturated(),
            Ordering::Greater => !other.is_saturated(),
        };
        is_known.then_some(order)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use dashu_ratio::RBig;

    /// Every amount that two steps can make of some small and some huge ones, each with its true size.
    fn amounts() -> Vec<(Ratio, RBig)> {
        let texts = ["0", "1", "-3", "7/2", "1/4000000000000000000", "3000000000000000001/7", "9000000000000000000"];
        let mut all: Vec<_> =
            texts.iter().filter_map(|text| Ratio::parse(text)).map(|one| (one, one.to_big())).collect();
        for (one, other) in pairs(&all) {
            all.extend(results(&one, &other));
        }
        all
    }

    fn pairs<T: Clone>(all: &[T]) -> Vec<(T, T)> {
        all.iter().flat_map(|one| all.iter().map(move |other| (one.clone(), other.clone()))).collect()
    }

    fn results((one, big): &(Ratio, RBig), (other, other_big): &(Ratio, RBig)) -> Vec<(Ratio, RBig)> {
        let results = [
            one.saturating_add(*other).map(|sum| (sum, big + other_big)),
            one.saturating_sub(*other).map(|difference| (difference, big - other_big)),
            one.saturating_mul(*other).map(|product| (product, big * other_big)),
            one.saturating_div(*other).map(|quotient| (quotient, big / other_big)),
            Some((one.saturating_min(*other), big.min(other_big).clone())),
            Some((*one.max(other), big.max(other_big).clone())),
        ];
        results.into_iter().flatten().collect()
    }

    #[test]
    fn a_result_is_exact_or_a_true_lower_limit() {
        let mut saturated = 0;
        for (one, other) in pairs(&amounts()) {
            for (result, truth) in results(&one, &other) {
                let limit = result.lower_limit().to_big();
                assert!(limit == truth || result.is_saturated() && limit < truth, "{one:?} and {other:?}: {result}");
                saturated += usize::from(result.is_saturated());
            }
            assert!(one.0.known_order(other.0).is_none_or(|order| order == one.1.cmp(&other.1)), "{one:?}, {other:?}");
        }
        assert!(saturated > 10_000, "{saturated}");
    }

    #[test]
    fn the_ordinary_arithmetic_refuses_a_saturated_amount() {
        let (huge, two) = (Ratio::whole(i64::MAX).saturating_add(Ratio::ONE).unwrap(), Ratio::whole(2));
        for operation in [Ratio::add, Ratio::sub, Ratio::mul, Ratio::div] {
            assert_eq!([operation(huge, two), operation(two, huge), operation(huge, huge)], [None; 3]);
        }
        assert_eq!(Ratio::sum([two, huge, huge, two].into_iter()), None);
        assert_eq!((huge.as_whole(), huge.to_string()), (None, "at least 9223372036854775807".into()));
    }
}
