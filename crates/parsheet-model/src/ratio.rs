//! Exact fractions, in which a model's amounts are held.

mod saturated;

use dashu_ratio::RBig;
use num_integer::Integer;
use rust_decimal::Decimal;
use std::hash::{Hash, Hasher};
use std::hint::select_unpredictable;
use std::num::NonZeroU64;
use std::{cmp::Ordering, fmt};

/// A fraction in lowest terms. Arithmetic gives `None` where the result doesn't fit.
///
/// The spin loop adds and multiplies these, nearly always as whole numbers, so that case takes no gcd.
///
/// In a round under a cap, an amount may also be [saturated](Ratio::is_saturated). It then sorts above all exact ones,
/// and converts to other types as its lower limit.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Ratio {
    numerator: i64,
    /// This is never 0, so an `Option` or a `Result` of a ratio fits in two registers. That speeds up all of play.
    denominator_plus_one: NonZeroU64,
}

impl Hash for Ratio {
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.numerator, self.denominator()).hash(state);
    }
}

#[allow(clippy::should_implement_trait, reason = "these can fail, so they can't be the operators")]
impl Ratio {
    pub const ZERO: Ratio = Ratio::whole(0);
    pub const ONE: Ratio = Ratio::whole(1);

    #[inline]
    pub const fn whole(numerator: i64) -> Ratio {
        Ratio::of_parts(numerator, 1)
    }

    /// The parts must be in lowest terms, and the denominator not negative.
    #[inline]
    const fn of_parts(numerator: i64, denominator: i64) -> Ratio {
        Ratio { numerator, denominator_plus_one: NonZeroU64::MIN.saturating_add(denominator as u64) }
    }

    pub fn new(numerator: i128, denominator: i128) -> Option<Ratio> {
        if denominator == 0 {
            return None;
        } else if denominator == 1 {
            return numerator.try_into().ok().map(Ratio::whole);
        }
        if let (Ok(numerator), Ok(denominator @ 1..)) = (i64::try_from(numerator), i64::try_from(denominator)) {
            if denominator & (denominator - 1) == 0 {
                let shift = (numerator | denominator).trailing_zeros();
                return Some(Ratio::of_parts(numerator >> shift, denominator >> shift));
            }
            // The denominator is mostly small, and then one division saves many steps.
            let common = (numerator % denominator).unsigned_abs().gcd(&denominator.unsigned_abs()) as i64;
            return Some(Ratio::of_parts(numerator / common, denominator / common));
        }
        let common = numerator.gcd(&denominator) * denominator.signum();
        Some(Ratio::of_parts((numerator / common).try_into().ok()?, (denominator / common).try_into().ok()?))
    }

    /// Reads `12`, `0.36`, `1e6`, `1/3` or `96.5%`.
    pub fn parse(text: &str) -> Option<Ratio> {
        let text = text.trim();
        if let Some(percent) = text.strip_suffix('%') {
            return Ratio::parse_decimal(percent)?.div(Ratio::whole(100));
        }
        match text.split_once('/') {
            Some((above, below)) => Ratio::parse_decimal(above)?.div(Ratio::parse_decimal(below)?),
            None => Ratio::parse_decimal(text),
        }
    }

    fn parse_decimal(text: &str) -> Option<Ratio> {
        let text = text.trim();
        let (digits, exponent) = match text.split_once(['e', 'E']) {
            Some((digits, exponent)) => (digits, exponent.parse::<i32>().ok()?),
            None => (text, 0),
        };
        let number = Ratio::from_decimal(Decimal::from_str_exact(digits).ok()?)?;
        let power = Ratio::whole(10i64.checked_pow(exponent.unsigned_abs())?);
        if exponent < 0 { number.div(power) } else { number.mul(power) }
    }

    pub fn from_decimal(number: Decimal) -> Option<Ratio> {
        Ratio::new(number.mantissa(), 10i128.pow(number.scale()))
    }

    pub fn to_big(self) -> RBig {
        RBig::from_parts_signed(self.numerator.into(), self.lower_limit().denominator().into())
    }

    pub fn from_big(number: &RBig) -> Option<Ratio> {
        Ratio::new(number.numerator().try_into().ok()?, number.denominator().try_into().ok()?)
    }

    /// Returns the same number as a decimal, or `None` if its digits don't end or don't fit.
    pub fn to_decimal(self) -> Option<Decimal> {
        let quotient = Decimal::from(self.numerator).checked_div(Decimal::from(self.denominator()))?;
        (Ratio::from_decimal(quotient)? == self).then(|| quotient.normalize())
    }

    #[inline]
    pub fn numerator(self) -> i64 {
        self.numerator
    }

    #[inline]
    pub fn denominator(self) -> i64 {
        (self.denominator_plus_one.get() - 1) as i64
    }

    /// Returns the number as an integer, or `None` if it isn't whole.
    #[inline]
    pub fn as_whole(self) -> Option<i64> {
        (self.denominator() == 1).then_some(self.numerator)
    }

    #[inline]
    pub fn is_zero(self) -> bool {
        self.numerator == 0
    }

    #[inline]
    pub fn is_negative(self) -> bool {
        self.numerator < 0
    }

    #[inline]
    pub fn to_f64(self) -> f64 {
        if self.denominator() <= 1 { self.numerator as f64 } else { self.numerator as f64 / self.denominator() as f64 }
    }

    pub fn floor(self) -> i64 {
        self.numerator.div_euclid(self.lower_limit().denominator())
    }

    pub fn ceil(self) -> i64 {
        self.floor() + i64::from(self.denominator() > 1)
    }

    #[inline(always)]
    pub fn add(self, other: Ratio) -> Option<Ratio> {
        if self.denominator() == 1 && other.denominator() == 1 {
            return self.numerator.checked_add(other.numerator).map(Ratio::whole);
        }
        self.add_fractions(other)
    }

    #[inline(never)]
    fn add_fractions(self, other: Ratio) -> Option<Ratio> {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        Ratio::new(a * d + c * b, b * d)
    }

    /// Adds up the terms. The sum is reduced to lowest terms only at the end, or where it would otherwise overflow.
    #[inline]
    pub fn sum(terms: impl Iterator<Item = Ratio>) -> Option<Ratio> {
        let (mut above, mut below) = (0i64, 1i64);
        for term in terms {
            // Whole terms and terms with the sum's denominator come in random order, so a branch would mispredict.
            let is_alike = term.denominator() == below;
            let [ours, theirs] = [term.denominator(), below].map(|scale| select_unpredictable(is_alike, 1, scale));
            let quickly = || {
                Some((
                    above.checked_mul(ours)?.checked_add(term.numerator.checked_mul(theirs)?)?,
                    below.checked_mul(ours)?,
                ))
            };
            (above, below) = match quickly() {
                Some(sum) => sum,
                None => {
                    Ratio::new(above.into(), below.into())?.add(term).map(|sum| (sum.numerator, sum.denominator()))?
                }
            };
        }
        Ratio::new(above.into(), below.into())
    }

    #[inline]
    pub fn sub(self, other: Ratio) -> Option<Ratio> {
        self.add(Ratio { numerator: other.numerator.checked_neg()?, ..other })
    }

    #[inline(always)]
    pub fn mul(self, other: Ratio) -> Option<Ratio> {
        if self.denominator() == 1 && other.denominator() == 1 {
            return self.numerator.checked_mul(other.numerator).map(Ratio::whole);
        }
        self.mul_fractions(other)
    }

    #[inline(never)]
    fn mul_fractions(self, other: Ratio) -> Option<Ratio> {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        Ratio::new(a * c, b * d)
    }

    pub fn div(self, other: Ratio) -> Option<Ratio> {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        if other.is_saturated() { None } else { Ratio::new(a * d, b * c) }
    }

    /// The largest number of which both are whole multiples.
    pub fn gcd(self, other: Ratio) -> Option<Ratio> {
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        Ratio::new(a.gcd(&c), b.lcm(&d))
    }

    /// The numerator and the denominator, in a type that holds the product of any two.
    #[inline]
    fn wide(self) -> (i128, i128) {
        (self.numerator.into(), self.denominator().into())
    }
}

impl Default for Ratio {
    fn default() -> Ratio {
        Ratio::ZERO
    }
}

impl From<u32> for Ratio {
    #[inline]
    fn from(number: u32) -> Ratio {
        Ratio::whole(number.into())
    }
}

impl Ord for Ratio {
    #[inline]
    fn cmp(&self, other: &Ratio) -> Ordering {
        if self.denominator() == 1 && other.denominator() == 1 {
            return self.numerator.cmp(&other.numerator);
        }
        let ((a, b), (c, d)) = (self.wide(), other.wide());
        (a * d).cmp(&(c * b))
    }
}

impl PartialOrd for Ratio {
    #[inline]
    fn partial_cmp(&self, other: &Ratio) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.to_decimal() {
            Some(decimal) => decimal.fmt(f),
            None if self.is_saturated() => write!(f, "at least {}", self.numerator),
            None => write!(f, "{}/{}", self.numerator, self.denominator()),
        }
    }
}

impl fmt::Debug for Ratio {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_never_pass_through_a_float() {
        for (text, numerator, denominator) in [
            ("0.36", 9, 25),
            ("1/3", 1, 3),
            ("96.5%", 193, 200),
            ("1e6", 1_000_000, 1),
            ("-2.5e-1", -1, 4),
            (".5", 1, 2),
        ] {
            assert_eq!(Ratio::parse(text), Ratio::new(numerator, denominator), "{text}");
        }
        assert_eq!(Ratio::parse("9007199254740993").unwrap().numerator(), 9_007_199_254_740_993);
    }

    #[test]
    fn what_is_no_number_or_does_not_fit_is_refused() {
        for text in ["", "x", "1/0", "1,5", "1e99", "99999999999999999999", "0.00000000000000000001", "1/2/3", "%"] {
            assert_eq!(Ratio::parse(text), None, "{text}");
        }
        assert_eq!(Ratio::whole(i64::MAX).add(Ratio::ONE), None);
        assert_eq!(Ratio::ZERO.sub(Ratio::whole(i64::MIN)), None);
    }

    #[test]
    fn shows_as_a_decimal_only_where_that_is_exact() {
        assert_eq!(Ratio::new(5, 2).unwrap().to_string(), "2.5");
        assert_eq!(Ratio::new(2, -6).unwrap().to_string(), "-1/3");
    }
}
