//! Finding every figure in a result, and keeping count of how each compares with the truth.

use crate::oracle::Truth;
use serde_json::Value;
use std::collections::BTreeMap;

/// A simulated figure that is more than so many standard errors off is measured again, with more rounds.
const MOST_ERRORS: f64 = 4.5;

/// This is a figure, with its place in a result.
pub struct Found<'a> {
    pub path: Vec<String>,
    pub figure: &'a Value,
    /// This is the object that holds the figure, such as a row of a table.
    pub row: &'a Value,
}

impl Found<'_> {
    pub fn keys(&self) -> Vec<&str> {
        self.path.iter().map(String::as_str).collect()
    }

    pub fn is_simulated(&self) -> bool {
        self.figure["method"] == "simulated"
    }

    pub fn value(&self) -> f64 {
        self.figure["value"].as_f64().unwrap_or(f64::INFINITY)
    }

    pub fn error(&self) -> f64 {
        self.figure["std_error"].as_f64().or(self.figure["error_bound"].as_f64()).unwrap_or(0.0)
    }

    /// Gives a name that is the same for the same figure in any result, even if its table has other rows there.
    pub fn name(&self) -> String {
        let in_table = self.path.len() > 1 && self.path[self.path.len() - 2].parse::<usize>().is_ok();
        let row_keys = ["symbol", "count", "from", "to", "level", "state", "rounds"];
        let of_row = row_keys.iter().filter_map(|key| self.row.get(key)).map(Value::to_string);
        let mut path = self.path.clone();
        if in_table {
            path[self.path.len() - 2] = of_row.collect::<Vec<_>>().join(" ");
        }
        path.join(".")
    }

    /// Gives the figure's keys without the names and numbers in them, so that figures of one kind are counted together.
    fn kind(&self) -> String {
        let is_name = |at: usize| {
            at > 0 && ["stages", "labels", "wins", "jackpots", "waits", "strategies"].contains(&&*self.path[at - 1])
        };
        let keys = self.path.iter().enumerate().filter(|(at, key)| !is_name(*at) && key.parse::<usize>().is_err());
        keys.map(|(_, key)| key.as_str()).collect::<Vec<_>>().join(".")
    }
}

pub fn figures_in(result: &Value) -> Vec<Found<'_>> {
    let mut all = Vec::new();
    let mut waiting = vec![Found { path: Vec::new(), figure: result, row: result }];
    while let Some(found) = waiting.pop() {
        let parts: Vec<(String, &Value)> = match found.figure {
            Value::Object(parts) if parts.contains_key("method") => {
                all.push(found);
                continue;
            }
            Value::Object(parts) => parts.iter().map(|(key, part)| (key.clone(), part)).collect(),
            Value::Array(rows) => rows.iter().enumerate().map(|(at, row)| (at.to_string(), row)).collect(),
            _ => Vec::new(),
        };
        for (key, figure) in parts.into_iter().rev() {
            waiting.push(Found { path: [&found.path[..], &[key]].concat(), figure, row: found.figure });
        }
    }
    all
}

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
        truth: impl Fn(&Value, &Found) -> Truth,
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
                let describe =
                    |(truth, found): &(_, Found)| format!("{what}: {} is {} for {truth:?}", found.name(), found.figure);
                self.failures.extend(off.iter().map(describe));
            }
        }
        Some(result)
    }
}

/// Gives how far a figure lies outside its truth, beyond what rounding explains.
fn miss(found: &Found, (low, high): (f64, f64)) -> f64 {
    let value = found.value();
    if (low..=high).contains(&value) {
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
