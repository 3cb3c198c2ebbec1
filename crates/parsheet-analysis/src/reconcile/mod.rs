//! Testing the derived figures against simulation, under one budget for false alarms.
//!
//! `runs.rs` decides which runs are played, and is the place to start reading. Each derived figure becomes a claim
//! (`claims.rs`) that a run tests, within the limits that the game puts on a round (`limits.rs`). `coverage.rs` then
//! says of every figure in the sheet how it was checked.

mod claims;
mod coverage;
mod direct;
mod estimate;
mod limits;
mod rounds;
mod runs;
mod sessions;
mod state;
mod tables;
mod verdict;

pub use claims::Test;
pub use coverage::{Checked, Coverage};
pub use verdict::{Reconciliation, Verdict};

use crate::{Engines, ParSheet};
use indexmap::IndexMap;
use parsheet_model::{Fault, Slot};
use parsheet_play::simulate::Tally;
use parsheet_stats::ModeFigures;
use runs::{Evidence, Runs};

/// The chance that a sound game fails, over all the tests of a report together.
const FALSE_ALARMS: f64 = 1e-5;
/// A run is weak if an RTP could be off by more than this and pass.
pub const WEAK_FROM: f64 = 0.02;

/// Tests the figures of `sheet`, which must be complete. `tallies` are the main runs of its modes, of which some are
/// `estimated`. Only unit tests give a `planted` slot, which is played in place of the model's.
pub(crate) fn reconcile(
    engines: &mut Engines,
    planted: Option<&Slot>,
    (modes, estimated): (&[usize], &[usize]),
    sheet: &ParSheet,
    tallies: &[Tally],
) -> Result<Reconciliation, Fault> {
    let mut runs = Runs { engines, planted, tests: Vec::new(), notes: Vec::new() };
    let of_mode = |(&mode, tally): (&usize, &Tally)| runs.of_mode(mode, sheet, tally);
    let evidence: Vec<Evidence> = modes.iter().zip(tallies).map(of_mode).collect::<Result<_, _>>()?;
    runs.enter_features(modes, tallies)?;
    for (&mode, tally) in modes.iter().zip(tallies).filter(|(mode, _)| estimated.contains(mode)) {
        runs.estimate(mode, sheet, tally);
    }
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
