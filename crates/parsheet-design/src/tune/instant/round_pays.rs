//! Pays that look round, as whole numbers of a step.

use parsheet_model::Ratio;

/// The pays that a table may have.
#[derive(Clone, Copy)]
pub(super) struct RoundPays {
    pub step: Ratio,
    /// The least pay above 0, in steps.
    pub least: u64,
}

impl RoundPays {
    pub fn bets(self, steps: u64) -> f64 {
        steps as f64 * self.step.numerator() as f64 / self.step.denominator() as f64
    }

    pub fn exactly(self, steps: u64) -> Option<Ratio> {
        self.step.mul(Ratio::whole(steps.try_into().ok()?))
    }

    /// Returns what a pay's digits cost, on the scale on which a pay that is 10% from its ideal costs 0.01. One digit
    /// costs nothing, and a last digit of 5 counts as half a digit.
    pub fn cost(self, steps: u64) -> f64 {
        let mut digits = (self.bets(steps) * 1e6).round() as u128;
        while digits > 0 && digits.is_multiple_of(10) {
            digits /= 10;
        }
        let count = f64::from(digits.max(1).ilog10()) - if digits > 10 && digits.is_multiple_of(5) { 0.5 } else { 0.0 };
        0.012 * count * count
    }

    /// Returns the pays near so many bets that have one to four significant digits, in steps.
    pub fn near(self, bets: f64) -> Vec<u64> {
        let bets = bets.clamp(self.bets(self.least), 1e12);
        let power = 10f64.powf(bets.log10().floor());
        let mut found = Vec::new();
        for (unit, reach) in [(1.0, 1), (0.5, 1), (0.1, 4), (0.05, 2), (0.01, 3), (0.001, 1)] {
            let unit = (unit * power).max(self.step.to_f64());
            let around = (-reach..=reach).map(|offset| ((bets / unit).round() + f64::from(offset)) * unit);
            found.extend(
                around.map(|pay| (pay / self.step.to_f64()).round() as u64).filter(|&steps| steps >= self.least),
            );
        }
        found.sort_unstable();
        found.dedup();
        found
    }

    /// Returns the roundest pay within these limits that is near `bets`, or else the nearest one.
    pub fn roundest(self, bets: f64, (least, most): (f64, f64)) -> u64 {
        let rank = |&steps: &u64| {
            let pay = self.bets(steps);
            let outside = (pay / pay.clamp(least, most.max(least))).ln().abs();
            if outside > 1e-12 { 1e3 * (1.0 + outside) } else { self.cost(steps) + (pay / bets).ln().powi(2) }
        };
        let nearest = ((bets / self.step.to_f64()).round() as u64).max(self.least);
        self.near(bets)
            .into_iter()
            .chain([nearest])
            .min_by(|one, other| rank(one).total_cmp(&rank(other)))
            .unwrap_or(nearest)
    }
}
