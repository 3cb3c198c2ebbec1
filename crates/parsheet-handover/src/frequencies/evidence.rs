//! Tests the counts of every table, under one budget for false alarms.
//!
//! An entry has come up `seen` times in `n` draws, and its chances in those add up to `due`. For any λ,
//! `exp(λ·seen) / (1 + (due / n)(e^λ − 1))^n` is at most a martingale whose mean is 1, however the chances and the number of
//! draws depend on what came before. So is its mean over a grid of λ, which is the evidence. A correct server takes that
//! past `1 / a` with a chance of at most `a`, however often its log is looked at.

use super::{Counted, Frequencies};
use serde::Serialize;
use std::ops::Range;

/// The chance that a correct server has any table that is off.
const FALSE_ALARMS: f64 = 0.01;
/// The `k`-th table to be used gets `c / ((k + c − 1)(k + c))` of the false alarms, for this `c`. Those shares add up to 1.
const USUAL_TABLES: f64 = 50.0;
/// The powers of 2 that λ may be, on either side of 0.
const POWERS: Range<i32> = -13..4;

/// The tests of how often each choice came up.
#[derive(Clone, Debug, Serialize)]
pub struct FrequencyTests {
    pub false_alarm_rate: f64,
    /// Whether any table is off.
    pub alarm: bool,
    pub tables: Vec<TableTest>,
}

/// The test of one table, by the entry or the run of entries that strays furthest.
#[derive(Clone, Debug, Serialize)]
pub struct TableTest {
    pub table: String,
    pub draws: u64,
    pub entry: String,
    pub seen: u64,
    pub due: f64,
    /// An upper bound on the chance that any entry of a correct table strays so far.
    pub p_value: f64,
    pub is_off: bool,
    /// By what share the table's commonest entry would have had to be too likely, to be caught about half of the time. It
    /// is absent if no bias would have been.
    pub visible_bias: Option<f64>,
    /// The same for its rarest entry.
    pub visible_bias_of_rarest: Option<f64>,
}

/// Returns the logarithm of the evidence against an entry.
fn evidence(seen: f64, due: f64, draws: f64) -> f64 {
    let chance = (due / draws).min(1.0);
    let tilts = POWERS.flat_map(|power| [2f64.powi(power), -2f64.powi(power)]);
    let terms: Vec<f64> = tilts.map(|tilt| tilt * seen - draws * (chance * tilt.exp_m1()).ln_1p()).collect();
    let most = terms.iter().copied().fold(f64::MIN, f64::max);
    most + (terms.iter().map(|term| (term - most).exp()).sum::<f64>() / terms.len() as f64).ln()
}

impl Counted {
    /// Lists each entry, and in a long table also its halves, quarters and eighths, which show a bias that is spread out.
    fn runs(&self) -> Vec<Range<usize>> {
        let count = self.entries.len();
        let parts = [2, 4, 8].into_iter().filter(|parts| count >= 4 * parts);
        let parts =
            parts.flat_map(|parts| (0..parts).map(move |part| part * count / parts..(part + 1) * count / parts));
        let mut runs: Vec<Range<usize>> =
            (0..count).filter(|&entry| self.due[entry] > 0.0).map(|entry| entry..entry + 1).collect();
        // Of two entries, one says all.
        if let [one, other] = &runs[..] {
            runs = vec![if self.due[one.start] < self.due[other.start] { one.clone() } else { other.clone() }];
        }
        runs.into_iter().chain(parts).collect()
    }

    fn test(mut self, level: f64) -> Option<TableTest> {
        self.end_run();
        let (runs, draws) = (self.runs(), self.draws as f64);
        let needed = (runs.len() as f64 / level).ln();
        let counts = |run: &Range<usize>| {
            (self.seen[run.clone()].iter().sum::<u64>(), self.due[run.clone()].iter().sum::<f64>())
        };
        let against = |run: &Range<usize>| evidence(counts(run).0 as f64, counts(run).1, draws);
        let worst = runs.iter().max_by(|one, other| against(one).total_cmp(&against(other)))?;
        let visible = |due: f64| {
            let halve = |(low, high): (f64, f64), _| {
                if evidence(low.midpoint(high), due, draws) < needed {
                    (low.midpoint(high), high)
                } else {
                    (low, low.midpoint(high))
                }
            };
            (evidence(draws, due, draws) >= needed).then(|| (0..60).fold((due, draws), halve).1 / due - 1.0)
        };
        let dues = || runs.iter().filter(|run| run.len() == 1).map(|run| self.due[run.start]);
        let ends = [&self.entries[worst.start], &self.entries[worst.end - 1]];
        Some(TableTest {
            entry: if worst.len() == 1 { ends[0].clone() } else { format!("{} to {}", ends[0], ends[1]) },
            draws: self.draws,
            seen: counts(worst).0,
            due: counts(worst).1,
            p_value: (runs.len() as f64 * (-against(worst)).exp()).min(1.0),
            is_off: against(worst) >= needed,
            visible_bias: dues().reduce(f64::max).and_then(visible),
            visible_bias_of_rarest: dues().reduce(f64::min).and_then(visible),
            table: self.name,
        })
    }
}

impl Frequencies {
    /// Returns `None` if no choice was counted.
    pub fn tests(self) -> Option<FrequencyTests> {
        let level =
            |before: f64| FALSE_ALARMS * USUAL_TABLES / ((before + USUAL_TABLES) * (before + USUAL_TABLES + 1.0));
        let tables: Vec<TableTest> = self
            .tables
            .into_values()
            .zip(0..)
            .filter_map(|(table, before)| table.test(level(f64::from(before))))
            .collect();
        let alarm = tables.iter().any(|table| table.is_off);
        (!tables.is_empty()).then_some(FrequencyTests { false_alarm_rate: FALSE_ALARMS, alarm, tables })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use parsheet_play::{Chance, Rng};

    /// Draws from 30 tables whose weights change with every draw. The last one's first entry is `bias` times too likely.
    fn tests_of(seed: u64, bias: u64) -> FrequencyTests {
        let (mut rng, mut frequencies) = (Rng::new(seed, 0, 0), Frequencies::default());
        for draw in 0..6_000 {
            let (table, first) = (draw % 30, 1 + rng.below(3));
            let entry = rng.among(&[first * if table == 29 { bias } else { 1 }, 60, 200]);
            frequencies.count(table.to_string(), || ["a", "b", "c"].map(String::from).into(), &[first, 60, 200], entry);
        }
        frequencies.tests().unwrap()
    }

    #[test]
    fn fair_draws_keep_within_the_budget_and_a_bias_is_named() {
        assert!((0..200).filter(|&seed| tests_of(seed, 1).alarm).count() <= 2);
        let found = tests_of(1, 20);
        let off: Vec<_> =
            found.tables.iter().filter(|table| table.is_off).map(|table| (&*table.table, &*table.entry)).collect();
        assert_eq!(off, [("29", "a")]);
    }

    #[test]
    fn the_visible_bias_is_caught_about_half_of_the_time() {
        let bias = 1.0 + tests_of(0, 1).tables[29].visible_bias_of_rarest.unwrap();
        let caught = (0..100).filter(|&seed| tests_of(seed, bias.round() as u64).alarm).count();
        assert!((20..=80).contains(&caught), "{caught} at {bias}");
    }
}
