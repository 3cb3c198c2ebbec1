//! Keeping count of how each figure of a result compares with the truth.

use crate::oracle::Truth;
use parsheet_analysis::{JsonFigure, figures_in};
use serde_json::Value;
use std::collections::BTreeMap;

/// A simulated figure that is more than so many standard errors off is measured again, with more rounds.
const MOST_ERRORS: f64 = 4.5;

#[derive(Default)]
pub struct Scorecard {
    pub counts: BTreeMap<String, u64>,
    /// For each kind of simulated figure, this holds how many 95% intervals had the truth in them, and of how many.
    pub coverage: BTreeMap<String, (u64, u64)>,
    pub failures: Vec<String>,
}

impl Scorecard {
    pub fn count(&mut self, what: &str) {
        *self.counts.entry(what.into()).or_default() += 1;
    }

    pub fn merge(&mut self, other: Scorecard) {
        other.counts.into_iter().for_each(|(what, count)| *self.counts.entry(what).or_default() += count);
        for (kind, (covered, all)) in other.coverage {
            let sums = self.coverage.entry(kind).or_default();
            *sums = (sums.0 + covered, sums.1 + all);
        }
        self.failures.extend(other.failures);
    }

    /// Holds every figure of a result against its truth, and gives that result.
    ///
    /// `run` takes a multiple of the usual rounds. Among millions of simulated figures some are far off by chance, so
    /// one fails only if it is off again in a longer run. The errors themselves are tested by their coverage.
    pub fn compare(
        &mut self,
        what: &str,
        run: impl Fn(u64) -> Option<Value>,
        truth: impl Fn(&Value, &JsonFigure) -> Truth,
    ) -> Option<Value> {
        let (result, mut suspects) = (run(1)?, Vec::new());
        for found in figures_in(&result) {
            let Some(truth) = truth(&result, &found) else {
                self.count("figures with no known truth");
                continue;
            };
            let miss = miss(&found, truth);
            self.count(&format!("figures compared: {}", found.figure["method"].as_str().unwrap()));
            if found.is_simulated() {
                let sums =
                    self.coverage.entry(format!("{}: {}", what.split(' ').next().unwrap(), found.kind())).or_default();
                *sums = (sums.0 + u64::from(miss <= 1.96 * found.error()), sums.1 + 1);
                if miss > MOST_ERRORS * found.error() {
                    suspects.push(found.name());
                }
            } else if miss > found.error() {
                self.failures.push(format!("{what}: {} is {} for {truth:?}", found.name(), found.figure));
            }
        }
        for multiple in [8, 40] {
            let Some(longer) = (!suspects.is_empty()).then(|| run(multiple)).flatten() else { break };
            self.count("runs made again with more rounds");
            let again = figures_in(&longer).into_iter().filter(|found| suspects.contains(&found.name()));
            let off = again.filter_map(|found| Some((truth(&longer, &found)?, found)));
            let off: Vec<_> = off.filter(|(truth, found)| miss(found, *truth) > MOST_ERRORS * found.error()).collect();
            suspects = off.iter().map(|(_, found)| found.name()).collect();
            if multiple == 40 {
                let describe = |(truth, found): &(_, JsonFigure)| {
                    format!("{what}: {} is {} for {truth:?}", found.name(), found.figure)
                };
                self.failures.extend(off.iter().map(describe));
            }
        }
        Some(result)
    }
}

/// Gives how far a figure lies outside its truth, beyond what rounding explains.
fn miss(found: &JsonFigure, (low, high): (f64, f64)) -> f64 {
    let value = found.value();
    // The truth of a figure that a horizon cuts off is cut off there too, so it is at least as large.
    if (low..=high).contains(&value) || found.figure["over"] == true && value <= high {
        return 0.0;
    } else if low.is_nan() || value.is_infinite() || low.is_infinite() {
        return f64::INFINITY;
    }
    // The oracle subtracts doubles for some figures, and a deviation is the root of such a difference.
    let is_root = found.path.last().is_some_and(|key| key.contains("std_dev") || key == "skewness");
    // A simulation tallies an amount that may not be whole to the nearest of 720,720 ticks in a bet.
    let floor = if found.is_simulated() {
        2e-6
    } else if is_root {
        1e-9
    } else {
        1e-12
    };
    (low - value).max(value - high) - 1e-9 * value.abs() - floor
}
