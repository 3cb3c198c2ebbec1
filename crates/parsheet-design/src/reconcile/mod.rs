//! Holding the engines against each other, under one budget for false alarms.

mod compare;
mod direct;

use crate::Engine;
use compare::Tests;
use indexmap::IndexMap;
use parsheet_exact::Scope;
use parsheet_model::{Fault, Mode, Slot};
use parsheet_play::Kernels;
use parsheet_play::simulate::Tally;
use parsheet_stats::{Figure, ModeFigures, significance::alarming_difference};
use serde::Serialize;
use std::sync::Arc;

/// The chance that a sound game fails, over all the tests of a report together.
const FALSE_ALARMS: f64 = 1e-5;
/// A feature entered directly gets one round, and the plain player one, for so many of the main run.
const DIRECT_SHARE: u64 = 200;
const PLAIN_SHARE: u64 = 200;
const INDEPENDENT_SHARE: u64 = 4;
const FEWEST_ROUNDS: u64 = 10_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    /// Every mode has an exact or bounded RTP, and every test passed.
    Confirmed,
    /// Every test passed, but some mode's RTP rests on simulation alone.
    Consistent,
    Failed,
}

#[derive(Clone, Debug, Serialize)]
pub struct Reconciliation {
    pub verdict: Verdict,
    pub false_alarm_rate: f64,
    /// A test fails below this p-value: the false-alarm rate over the number of tests.
    pub level: f64,
    /// By mode: the least difference in RTP that would have failed its test.
    pub detectable_rtp_difference: IndexMap<String, f64>,
    pub tests: Vec<Test>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Test {
    /// Which rounds were played, and by what.
    pub run: String,
    pub rounds: u64,
    pub quantity: String,
    pub expected: Figure,
    pub observed: f64,
    /// An upper bound.
    pub p_value: f64,
    pub passed: bool,
}

impl Engine<'_> {
    /// `tallies` are the main runs. Only the tests that plant faults play another slot than the one that is solved.
    pub(crate) fn reconcile(
        &mut self,
        planted: Option<&Slot>,
        modes: &[usize],
        exact: &[ModeFigures],
        tallies: &[Tally],
    ) -> Result<Reconciliation, Fault> {
        let (model, mut tests) = (self.model, Vec::new());
        let played = |engine: &Self, mode: usize| match planted {
            Some(slot) => Some((slot, Arc::new(Kernels::best(slot)))),
            None => Some((model.slot_of(mode)?, engine.kernels(mode).clone())),
        };
        for ((&index, exact), tally) in modes.iter().zip(exact).zip(tallies) {
            let name = self.name(index);
            match played(self, index) {
                None => Tests::new(name, None, tally, &mut tests).against_exact(exact),
                Some((slot, _)) if !self.carries(index) => {
                    self.both_players(slot, &slot.modes[index], name, exact, tally, &mut tests)?
                }
                Some((slot, kernels)) => {
                    Tests::new(name, Some(slot), tally, &mut tests)
                        .against_long_run(exact, &tally.slot_figures(slot, &slot.modes[index]));
                    // The sharper tests need independent rounds.
                    let control = &self.settings.control;
                    let mode = self.exact(index).independent_rounds(&slot.modes[index], control)?;
                    let (exact, run) = (
                        self.solve(index, std::slice::from_ref(&mode), Scope::Everything)?,
                        format!("{name}, independent rounds"),
                    );
                    let tally = self.play(slot, &mode, &kernels, &run, share(tally.rounds, INDEPENDENT_SHARE))?;
                    self.both_players(slot, &mode, &run, &exact[0], &tally, &mut tests)?;
                }
            }
        }
        // The features are entered on the first slot only, since a mode's own differs just in its numbers.
        let first = modes.iter().copied().min_by_key(|&mode| self.slot_number(mode));
        if let Some((mode, (slot, kernels))) = first.and_then(|mode| Some((mode, played(self, mode)?))) {
            self.enter_features(mode, slot, &kernels, direct::entrances(slot, modes, tallies), tallies, &mut tests)?;
        }
        let level = FALSE_ALARMS / tests.len().max(1) as f64;
        tests.iter_mut().for_each(|test| test.passed = test.p_value >= level);
        let detectable = modes.iter().zip(exact).zip(tallies).filter_map(|((&mode, exact), tally)| {
            let spread = compare::spread(exact).filter(|_| tally.rounds > 0 && tally.trajectories.is_empty())?;
            let difference = alarming_difference(level, tally.rounds, spread.variance, spread.range) + spread.slack;
            Some((self.name(mode).to_owned(), difference / exact.cost?))
        });
        let verdict = match (tests.iter().all(|test| test.passed), exact.iter().all(|figures| figures.rtp.is_some())) {
            (false, _) => Verdict::Failed,
            (true, true) if tallies.iter().all(|tally| tally.rounds > 0) => Verdict::Confirmed,
            (true, _) => Verdict::Consistent,
        };
        Ok(Reconciliation {
            verdict,
            false_alarm_rate: FALSE_ALARMS,
            level,
            detectable_rtp_difference: detectable.collect(),
            tests,
        })
    }

    /// `tally` is by the kernels, and the plain player is given a run of its own.
    fn both_players(
        &self,
        slot: &Slot,
        mode: &Mode,
        name: &str,
        exact: &ModeFigures,
        tally: &Tally,
        tests: &mut Vec<Test>,
    ) -> Result<(), Fault> {
        Tests::new(name, Some(slot), tally, tests).against_exact(exact);
        let run = format!("{name}, plain player");
        let plain = self.play(slot, mode, &Kernels::none(), &run, share(tally.rounds, PLAIN_SHARE))?;
        let mut tests = Tests::new(&run, Some(slot), &plain, tests);
        tests.against_exact(exact);
        if exact.distribution.is_none() {
            tests.against_sample(tally);
        }
        Ok(())
    }

    /// A rare feature is thinly tested by natural rounds, so each is also played as if it had been bought.
    fn enter_features(
        &mut self,
        like: usize,
        slot: &Slot,
        kernels: &Kernels,
        entrances: Vec<(Mode, u64)>,
        tallies: &[Tally],
        tests: &mut Vec<Test>,
    ) -> Result<(), Fault> {
        let rounds = tallies.iter().map(|tally| tally.rounds).max().unwrap_or(0);
        for (mode, affordable) in entrances {
            // Out of its context, a rule's condition may be one that can't hold.
            let Ok(solved) = self.solve(like, std::slice::from_ref(&mode), Scope::Everything) else { continue };
            let rounds = share(rounds, DIRECT_SHARE).min(affordable);
            if solved[0].rtp.is_some() && rounds > 0 {
                let tally = self.play(slot, &mode, kernels, &mode.name, rounds)?;
                Tests::new(&mode.name, Some(slot), &tally, tests).against_exact(&solved[0]);
            }
        }
        Ok(())
    }
}

fn share(rounds: u64, one_in: u64) -> u64 {
    (rounds / one_in).max(FEWEST_ROUNDS).min(rounds)
}

#[cfg(test)]
mod tests;
