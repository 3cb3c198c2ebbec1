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

use crate::main_run::ModeWork;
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

/// Tests the figures of `sheet`, which must be complete. `tallies` are the main runs of its modes, each with the work
/// that it was planned for. Some modes were `estimated`, with these figures. Only unit tests give a `planted` slot, which is played in place of the model's.
pub(crate) fn reconcile(
    engines: &mut Engines,
    planted: Option<&Slot>,
    (modes, estimated): (&[usize], &[(usize, ModeFigures)]),
    sheet: &ParSheet,
    (tallies, work): (&[Tally], &[ModeWork]),
) -> Result<Reconciliation, Fault> {
    let lengthening =
        modes.iter().zip(work).map(|(&mode, work)| (mode, work.full_rounds as f64 / work.effort.rounds.max(1) as f64));
    let mut runs = Runs { engines, planted, lengthening: lengthening.collect(), tests: Vec::new(), notes: Vec::new() };
    let of_mode = |(&mode, tally): (&usize, &Tally)| runs.of_mode(mode, sheet, tally);
    let evidence: Vec<Evidence> = modes.iter().zip(tallies).map(of_mode).collect::<Result<_, _>>()?;
    runs.enter_features(modes, tallies)?;
    for (&mode, tally) in modes.iter().zip(tallies) {
        estimated.iter().filter(|(own, _)| *own == mode).for_each(|(_, figures)| runs.estimate(mode, figures, tally));
    }
    let Runs { mut tests, mut notes, .. } = runs;
    // The RTP is what a fault costs, so the one test of each mode's has half of all the false alarms.
    let is_of_rtp = |test: &Test| {
        test.quantity == estimate::OF_RTP || test.quantity == "RTP" && sheet.analysis.modes.contains_key(&test.run)
    };
    let [level, rtp_level] = [tests.len(), tests.iter().filter(|test| is_of_rtp(test)).count()]
        .map(|count| FALSE_ALARMS / 2.0 / count.max(1) as f64);
    tests.iter_mut().for_each(|test| test.passed = test.p_value >= if is_of_rtp(test) { rtp_level } else { level });

    let (mut detectable, mut reasons) = (IndexMap::new(), Vec::new());
    for ((name, figures), evidence) in sheet.analysis.modes.iter().zip(&evidence) {
        let rtp_test = if has_derived_rtp(figures) { evidence.rtp_test.as_ref() } else { None };
        let has_own_level = tests.iter().any(|test| test.run == *name && is_of_rtp(test));
        let level = if has_own_level { rtp_level } else { level };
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
        rtp_level,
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
