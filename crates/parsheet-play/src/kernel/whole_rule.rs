//! The pays and multipliers of a win rule as whole numbers, from which each scorer fills its tables.

use super::NO_SYMBOL;
use parsheet_model::{Combine, Ratio, Symbol, WinRule};

/// A win rule in whole numbers.
pub(super) struct WholeRule<'a> {
    pub rule: &'a WinRule,
    /// The greatest common divisor of the rule's pays.
    pub unit: Ratio,
    /// The multiplier of each of the rule's wilds, if it has one.
    pub factors: Vec<Option<u64>>,
}

impl WholeRule<'_> {
    /// Returns what this many of the symbol pay, as a multiple of `unit`.
    pub fn pay(&self, symbol: Symbol, count: usize) -> u64 {
        let pay = self.rule.pays_of(symbol).and_then(|steps| steps.at(count as u32));
        pay.and_then(|pay| pay.div(self.unit)).map_or(0, |units| units.numerator() as u64)
    }

    pub fn largest_factor(&self) -> u64 {
        self.factors.iter().flatten().copied().max().unwrap_or(1)
    }

    /// The most that this many wilds can multiply one win.
    pub fn most_multiplied(&self, wilds: usize) -> f64 {
        let largest = self.largest_factor() as f64;
        match self.rule.wild_multipliers {
            _ if self.factors.iter().all(Option::is_none) => 1.0,
            Combine::Product => largest.powi(wilds as i32),
            Combine::Sum => largest * wilds as f64,
            Combine::Max => largest,
        }
    }

    /// Returns a shuffle of the counts by symbol. It puts the wild's count in the lanes of the symbols that the wild
    /// stands for, and 0 in the other lanes.
    pub fn stand_in_lanes<const LANES: usize>(
        &self,
        wild: Symbol,
        symbol_of: impl Fn(usize) -> Option<Symbol>,
    ) -> [u8; LANES] {
        let stands = |symbol| self.rule.pays_of(symbol).is_some() && self.rule.stand_in(wild, symbol).is_some();
        std::array::from_fn(|lane| if symbol_of(lane).is_some_and(stands) { wild } else { NO_SYMBOL })
    }
}
