//! Testing the derived figures against simulation, under one budget for false alarms.
//!
//! `runs.rs` decides which runs are played, and is the place to start reading. Each derived figure becomes a claim
//! (`claims.rs`) that a run tests, within the limits that the game puts on a round (`limits.rs`). `coverage.rs` then
//! says of every figure in the sheet how it was checked.

mod claims;
mod coverage;
mod direct;
mod limits;
mod rounds;
mod runs;
mod sessions;
mod state;
mod tables;

pub use coverage::{Checked, Coverage};

use crate::{Engines, ParSheet};
use indexmap::IndexMap;
use parsheet_model::{Fault, Slot};
use parsheet_play::simulate::Tally;
use parsheet_stats::{Figure, ModeFigures};
use runs::{Evidence, Runs};
use serde::Serialize;

/// The chance that a sound game fails, over all the tests of a report together.
const FALSE_ALARMS: f64 = 1e-5;
/// A run is weak if an RTP could be off by more than this and pass.
const WEAK_FROM: f64 = 0.02;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Every test passed, and every mode has a derived RTP that was tested against another reading of the rules.
    Confirmed,
    /// Every test passed, but that falls short of a confirmation.
    #[default]
    Consistent,
    Failed,
}

/// The tests of a sheet's figures, and their verdict.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Reconciliation {
    pub verdict: Verdict,
    /// What keeps the verdict from being `confirmed`, apart from tests that failed.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reasons: Vec<String>,
    /// Whether some mode's RTP could be more than 2 points off, and still pass.
    pub weak: bool,
    pub false_alarm_rate: f64,
    /// A test fails below this p-value: the false-alarm rate over the number of tests.
    pub level: f64,
    /// For each mode, the least difference in RTP that would have failed its test.
    pub detectable_rtp_difference: IndexMap<String, f64>,
    /// The sheet's figures, grouped by how they were checked. Every figure is in one group.
    pub coverage: Vec<Coverage>,
    pub tests: Vec<Test>,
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

/// Tests the figures of `sheet`, which must be complete. `tallies` are its main runs. Only unit tests give a
/// `planted` slot, which is played in place of the model's.
pub(crate) fn reconcile(
    engines: &mut Engines,
    planted: Option<&Slot>,
    modes: &[usize],
    sheet: &ParSheet,
    tallies: &[Tally],
) -> Result<Reconciliation, Fault> {
    let mut runs = Runs { engines, planted, tests: Vec::new(), notes: Vec::new() };
    let of_mode = |(&mode, tally): (&usize, &Tally)| runs.of_mode(mode, sheet, tally);
    let evidence: Vec<Evidence> = modes.iter().zip(tallies).map(of_mode).collect::<Result<_, _>>()?;
    runs.enter_features(modes, tallies)?;
    let Runs { mut tests, mut notes, .. } = runs;
    let level = FALSE_ALARMS / tests.len().max(1) as f64;
    tests.iter_mut().for_each(|test| test.passed = test.p_value >= level);

    let (mut detectable, mut reasons) = (IndexMap::new(), Vec::new());
    for ((name, figures), evidence) in sheet.analysis.modes.iter().zip(&evidence) {
        let rtp_test = if has_derived_rtp(figures) { evidence.rtp_test.as_ref() } else { None };
        detectable.extend(rtp_test.map(|test| (name.clone(), test.detectable_difference(level))));
        reasons.extend(shortfall(name, figures, evidence));
    }
    if engines.settings.control.is_cancelled() {
        notes.push((String::new(), Checked::Untested, "The run was interrupted before their tests."));
        reasons = vec!["The run was interrupted.".into()];
    }
    let verdict = match (tests.iter().all(|test| test.passed), reasons.is_empty()) {
        (false, _) => Verdict::Failed,
        (true, true) => Verdict::Confirmed,
        (true, false) => Verdict::Consistent,
    };
    let printed = serde_json::to_value(sheet).expect("a sheet has only text as the keys of its maps");
    coverage::keep_printed(&mut tests, &printed);
    Ok(Reconciliation {
        verdict,
        reasons,
        weak: detectable.values().any(|&difference| difference > WEAK_FROM),
        false_alarm_rate: FALSE_ALARMS,
        level,
        detectable_rtp_difference: detectable,
        coverage: coverage::of_sheet(&printed, &tests, &notes),
        tests,
    })
}

fn has_derived_rtp(figures: &ModeFigures) -> bool {
    figures.rtp.as_ref().is_some_and(|rtp| !rtp.is_simulated())
}

/// Says why a mode isn't confirmed, if it isn't.
fn shortfall(name: &str, figures: &ModeFigures, evidence: &Evidence) -> Option<String> {
    if !has_derived_rtp(figures) {
        Some(format!("The RTP of `{name}` rests on simulation."))
    } else if evidence.rtp_test.is_none() {
        Some(format!(
            "No limit is known on the spread of the wins of `{name}`, so no test could show that its RTP is too high."
        ))
    } else {
        evidence.read_once.as_ref().map(|stage| {
            format!("In `{name}`, stage `{stage}` is derived and simulated by the same code, so its rules were read only once.")
        })
    }
}

#[cfg(test)]
mod tests;
