//! Testing one derived figure against what a run saw.
//!
//! Wins have heavy tails, so a z-test would raise false alarms and still miss faults. Shares get binomial tests, and
//! means get inequalities whose limits come from the game, never from the sample.

use crate::figures_in_json::pointer;
use parsheet_stats::significance::{MeanClaim, Sample, binomial};
use parsheet_stats::{Extent, Figure};
use serde::Serialize;

/// A derived figure that is to be tested.
pub(super) struct Claim {
    quantity: String,
    figure: Figure,
    /// The JSON pointers at which the sheet may print the figure.
    places: Vec<String>,
}

/// The JSON pointer of the part of the sheet that some figures lie in.
#[derive(Clone)]
pub(super) struct Pointer(Option<String>);

impl Pointer {
    /// The pointer for figures that the sheet doesn't print, such as those of a made-up mode.
    pub const UNPRINTED: Pointer = Pointer(None);

    pub fn of(keys: &[&str]) -> Pointer {
        Pointer(Some(pointer(keys)))
    }

    pub fn at(&self, keys: &[&str]) -> Pointer {
        Pointer(self.0.as_ref().map(|start| start.clone() + &pointer(keys)))
    }

    pub fn row(&self, table: &str, row: usize) -> Pointer {
        self.at(&[table, &row.to_string()])
    }

    pub fn pointer(&self) -> Option<&str> {
        self.0.as_deref()
    }

    /// Makes a claim of the figure under `key`. Returns `None` if the figure is missing, simulated or infinite.
    pub fn claim<'f>(
        &self,
        key: &str,
        quantity: impl Into<String>,
        figure: impl Into<Option<&'f Figure>>,
    ) -> Option<Claim> {
        let figure = figure.into().filter(|figure| !figure.is_simulated() && figure.value.is_finite())?.clone();
        Some(Claim { quantity: quantity.into(), figure, places: Vec::from_iter(self.at(&[key]).0) })
    }
}

impl Claim {
    pub fn also_at(mut self, place: Pointer) -> Claim {
        self.places.extend(place.0);
        self
    }

    /// Gives the least and the most that the figure allows.
    pub fn ends(&self) -> (f64, f64) {
        match self.figure.is_cut_off {
            true => (self.figure.value, f64::INFINITY),
            false => ends(&self.figure),
        }
    }
}

/// Gives the least and the most that a figure allows, by its error bound and a little for rounding.
pub(super) fn ends(figure: &Figure) -> (f64, f64) {
    let slack = figure.bound() + 1e-9 * figure.value.abs();
    (figure.value - slack, figure.value + slack)
}

/// A count of the trials in which something happened. Wins are kept to four digits, so a few trials may be in doubt,
/// and the true count lies between `surely` and `possibly`.
#[derive(Clone, Copy)]
pub(super) struct Share {
    pub surely: u64,
    pub possibly: u64,
    pub trials: u64,
}

impl Share {
    pub fn new(successes: u64, trials: u64) -> Share {
        Share { surely: successes, possibly: successes, trials }
    }

    /// Tests the count against the nearer end of the claimed range of chances. A count within the range gets 1.
    fn p_value(self, (low, high): (f64, f64)) -> f64 {
        let trials = self.trials as f64;
        if (self.possibly as f64) < low * trials {
            binomial(self.possibly, self.trials, low)
        } else if self.surely as f64 > high * trials {
            binomial(self.surely, self.trials, high)
        } else {
            1.0
        }
    }
}

/// A collector of the tests of one run.
pub(super) struct RunTests<'a> {
    run: String,
    rounds: u64,
    tests: &'a mut Vec<Test>,
}

impl<'a> RunTests<'a> {
    pub fn new(run: &str, rounds: u64, tests: &'a mut Vec<Test>) -> RunTests<'a> {
        RunTests { run: run.into(), rounds, tests }
    }

    pub fn add(&mut self, claim: Claim, observed: f64, p_value: f64) {
        self.add_sided(claim, observed, p_value, false);
    }

    /// Adds a test against a figure that is itself simulated.
    pub fn add_between_runs(&mut self, quantity: String, figure: Figure, observed: f64, p_value: f64) {
        self.add(Claim { quantity, figure, places: Vec::new() }, observed, p_value);
    }

    fn add_sided(&mut self, claim: Claim, observed: f64, p_value: f64, one_sided: bool) {
        let (Claim { quantity, figure: expected, places: figures }, run, rounds) =
            (claim, self.run.clone(), self.rounds);
        if rounds > 0 {
            self.tests.push(Test {
                run,
                rounds,
                quantity,
                figures,
                expected,
                observed,
                p_value,
                one_sided,
                passed: true,
            });
        }
    }

    /// Tests a figure that is a chance.
    pub fn share(&mut self, claim: Option<Claim>, seen: Share) {
        if let Some(claim) = claim
            && seen.trials > 0
        {
            let p_value = seen.p_value(claim.ends());
            self.add(claim, seen.surely as f64 / seen.trials as f64, p_value);
        }
    }

    /// Tests a figure that is the mean of the sample over `unit`, and gives what it claims of that mean.
    pub fn mean(&mut self, claim: Option<Claim>, unit: f64, sample: &Sample, extent: Extent) -> Option<MeanClaim> {
        let claim = if unit > 0.0 && unit.is_finite() { claim? } else { return None };
        let (low, high) = claim.ends();
        let of_mean = MeanClaim::new((low * unit, high * unit), extent);
        self.through_mean(claim, sample.mean() / unit, &of_mean, sample);
        Some(of_mean)
    }

    /// Tests a figure by what it implies for the mean of another quantity.
    pub fn through_mean(&mut self, claim: Claim, observed: f64, of_mean: &MeanClaim, sample: &Sample) {
        self.add_sided(claim, observed, of_mean.p_value(sample), of_mean.is_one_sided());
    }

    /// Tests the mean of a count, as [`Self::mean`] does. A count that is never above 1 gets the sharper binomial test.
    pub fn count(&mut self, claim: Option<Claim>, unit: f64, sample: &Sample, extent: Extent) {
        match claim {
            Some(claim) if unit > 0.0 && unit.is_finite() && extent.most <= 1.0 && sample.squares == sample.sum.0 => {
                let (low, high) = claim.ends();
                let p_value = Share::new(sample.sum.0 as u64, sample.trials).p_value((low * unit, high * unit));
                self.add(claim, sample.mean() / unit, p_value);
            }
            claim => _ = self.mean(claim, unit, sample, extent),
        }
    }

    /// Tests a quantile of independent trials: enough of them must be at or below it, and not too many below it.
    ///
    /// `up_to` counts the trials that are at most an amount.
    pub fn quantile(&mut self, claim: Option<Claim>, level: f64, observed: f64, up_to: impl Fn(f64) -> Share) {
        let Some(claim) = claim else { return };
        let (low, high) = claim.ends();
        let (at_most, below) = (up_to(high + 1e-9), up_to(low - 1e-9));
        if at_most.trials > 0 {
            let p_value = at_most.p_value((level - 1e-9, 1.0)).min(below.p_value((0.0, level + 1e-9)));
            self.add(claim, observed, p_value);
        }
    }
}

/// One test of a figure against a run.
#[derive(Clone, Debug, Serialize)]
pub struct Test {
    /// Which rounds were played, and by what.
    pub run: String,
    pub rounds: u64,
    pub quantity: String,
    /// The JSON pointers of the figures in the sheet that this test covers.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub figures: Vec<String>,
    pub expected: Figure,
    pub observed: f64,
    /// An upper bound on the p-value.
    pub p_value: f64,
    /// Whether the test can only find that the figure is too low, because the game puts no known limit on the quantity.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub one_sided: bool,
    pub passed: bool,
}
