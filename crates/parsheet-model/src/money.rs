//! Rounding to decimal places, and the terms on which a wallet is paid.

use crate::Ratio;
use dashu_ratio::RBig;
use rust_decimal::{Decimal, RoundingStrategy};

/// A way to round to a number of decimal places. `Nearest` rounds a half up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rounding {
    Down(u32),
    Nearest(u32),
}

impl Rounding {
    pub const MOST_PLACES: u32 = 8;

    pub fn places(self) -> u32 {
        let (Rounding::Down(places) | Rounding::Nearest(places)) = self;
        places
    }

    /// Returns the amount of which every rounded one is a multiple.
    pub fn unit(self) -> Ratio {
        Ratio::new(1, 10i128.pow(self.places())).expect("a rounding has few places")
    }

    pub fn of(self, amount: Decimal) -> Decimal {
        match self {
            Rounding::Down(places) => amount.round_dp_with_strategy(places, RoundingStrategy::ToZero),
            Rounding::Nearest(places) => amount.round_dp_with_strategy(places, RoundingStrategy::MidpointAwayFromZero),
        }
    }

    /// Rounds a fraction that isn't negative.
    ///
    /// A decimal holds 28 digits, which is too few for 13/3 or 1.08^60. So only the fractional part is made a decimal,
    /// and it is cut one place past the last that is kept. It then rounds as it would with all its digits.
    pub fn of_fraction(self, amount: &RBig) -> RBig {
        let power = |places: u32| RBig::from(10u64.pow(places));
        let digits = (amount.fract() * power(self.places() + 1)).floor();
        let digits = i64::try_from(digits).expect("a fractional part has few digits");
        let rounded = self.of(Decimal::new(digits, self.places() + 1));
        RBig::from(amount.floor()) + RBig::from(rounded.mantissa()) / power(rounded.scale())
    }
}

/// A rounding of amounts in ticks, to multiples of a whole number of ticks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TickRounding {
    pub unit: u64,
    pub to_nearest: bool,
}

impl TickRounding {
    /// Rounds an amount that isn't negative. A half goes up.
    #[inline]
    pub fn of(self, ticks: Ratio) -> u64 {
        let (above, below) = (ticks.numerator() as u128, ticks.denominator() as u128 * u128::from(self.unit));
        let units = if self.to_nearest { (2 * above + below) / (2 * below) } else { above / below };
        units as u64 * self.unit
    }
}

/// Shows the rounding as in "down to 0.1".
impl std::fmt::Display for Rounding {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{} {}", if matches!(self, Rounding::Down(_)) { "down to" } else { "to the nearest" }, self.unit())
    }
}

/// The terms on which a player's wallet stakes and is paid. Amounts are in the currency.
#[derive(Clone, Debug)]
pub struct WalletTerms {
    /// The amounts that a bet may be worth. The first is the default, and each is a whole number of coins.
    pub stakes: Vec<Decimal>,
    /// The smallest amount that is credited.
    pub coin: Decimal,
    pub rounding: WinRounding,
    /// The balance at the start, and after a reset.
    pub balance: Decimal,
    /// The balance may be set back only when it is under this.
    pub reset_below: Option<Decimal>,
}

/// What a wallet does with a win that isn't a whole number of coins.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WinRounding {
    Down,
    Nearest,
    /// Fractions of a coin go to a reserve, in hundredths.
    Carry,
}

impl WinRounding {
    pub const NAMED: [(&str, WinRounding); 3] =
        [("down", WinRounding::Down), ("nearest", WinRounding::Nearest), ("carry", WinRounding::Carry)];

    /// How a win in coins is rounded.
    pub fn of_coins(self) -> Rounding {
        match self {
            WinRounding::Down => Rounding::Down(0),
            WinRounding::Nearest => Rounding::Nearest(0),
            WinRounding::Carry => Rounding::Down(2),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn fractions_round_as_if_they_had_all_their_digits() {
        let fraction = |above: u64, below: u64| RBig::from(above) / RBig::from(below);
        // 13/3 × 0.99 is 4.29, which 28 digits of 13/3 would round down to 4.28.
        assert_eq!(Rounding::Down(2).of_fraction(&(fraction(13, 3) * fraction(99, 100))), fraction(429, 100));
        assert_eq!(Rounding::Nearest(2).of_fraction(&fraction(13, 8)), fraction(163, 100));
        assert_eq!(Rounding::Nearest(2).of_fraction(&fraction(1_624_999, 1_000_000)), fraction(162, 100));
        assert_eq!(Rounding::Nearest(0).of_fraction(&fraction(19, 2)), fraction(10, 1));
        let huge = fraction(13, 1).pow(40);
        assert_eq!(Rounding::Down(1).of_fraction(&(&huge + fraction(2, 3))), huge + fraction(6, 10));
    }
}
