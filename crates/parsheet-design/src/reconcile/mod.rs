//! Holding the engines against each other, under one budget for false alarms.

mod compare;
mod direct;

use crate::Engine;
use compare::Tests;
use indexmap::IndexMap;
use parsheet_exact::Scope;
use parsheet_model::{Fault, Mode, Slot};
use parsheet_play::Kernels;
use parsheet_play::simulate::{Tally, simulate};
use parsheet_stats::{Figure, ModeFigures, significance::alarming_difference};
use serde::Serialize;

/// The chance that a sound game fails, over all the tests of a report together.
const FALSE_ALARMS: f64 = 1e-5;
/// A feature entered directly gets one round, and the plain player one, for so many of the main run.
const DIRECT_SHARE: u64 = 200;
const PLAIN_SHARE: u64 = 200;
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
    /// `played` is the engine whose rounds are held against this one's exact figures. `tallies` are its main runs.
    pub(crate) fn reconcile(
        &mut self,
        played: &Player,
        modes: &[usize],
        exact: &[ModeFigures],
        tallies: &[Tally],
    ) -> Result<Reconciliation, Fault> {
        let mut tests = Vec::new();
        for ((&mode, exact), tally) in modes.iter().zip(exact).zip(tallies) {
            let name = self.name(mode);
            Tests::new(name, self.model.slot(), tally, &mut tests).against_exact(exact);
            if let Some((slot, _)) = played {
                let rounds = (tally.rounds / PLAIN_SHARE).max(FEWEST_ROUNDS).min(tally.rounds);
                let run = format!("{name}, plain player");
                let plain = self.play(slot, &slot.modes[mode], &Kernels::none(), &run, rounds)?;
                let mut tests = Tests::new(&run, self.model.slot(), &plain, &mut tests);
                tests.against_exact(exact);
                if exact.distribution.is_none() {
                    tests.against_sample(tally);
                }
            }
        }
        if let Some(played) = played {
            self.enter_features(played, modes, tallies, &mut tests)?;
        }
        let level = FALSE_ALARMS / tests.len().max(1) as f64;
        tests.iter_mut().for_each(|test| test.passed = test.p_value >= level);
        let detectable = modes.iter().zip(exact).zip(tallies).filter_map(|((&mode, exact), tally)| {
            let spread = compare::spread(exact).filter(|_| tally.rounds > 0)?;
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

    fn play(&self, slot: &Slot, mode: &Mode, kernels: &Kernels, task: &str, rounds: u64) -> Result<Tally, Fault> {
        let (run, control) = self.run(task, rounds);
        simulate(slot, mode, kernels, run, &control)
    }

    /// A rare feature is thinly tested by natural rounds, so each is also played as if it had been bought.
    fn enter_features(
        &mut self,
        (slot, kernels): &(&Slot, &Kernels),
        modes: &[usize],
        tallies: &[Tally],
        tests: &mut Vec<Test>,
    ) -> Result<(), Fault> {
        let rounds = tallies.iter().map(|tally| tally.rounds).max().unwrap_or(0);
        let Some((own, exact)) = self.model.slot().zip(self.exact.as_mut()) else { return Ok(()) };
        let entrances = direct::entrances(own, modes, tallies);
        let solved: Vec<_> = entrances
            .iter()
            .map(|(mode, _)| exact.figures(std::slice::from_ref(mode), Scope::Everything, &self.settings.control))
            .collect();
        // Out of its context, a rule's condition may be one that can't hold.
        for ((mode, affordable), figures) in
            entrances.iter().zip(solved).filter_map(|(entrance, all)| Some((entrance, all.ok()?.pop()?)))
        {
            let rounds = (rounds / DIRECT_SHARE).max(FEWEST_ROUNDS).min(rounds).min(*affordable);
            if figures.rtp.is_some() && rounds > 0 {
                let tally = self.play(slot, mode, kernels, &mode.name, rounds)?;
                Tests::new(&mode.name, Some(own), &tally, tests).against_exact(&figures);
            }
        }
        Ok(())
    }
}

/// The slot that is played, with its kernels. Only the tests that plant faults play another than the one solved.
pub(crate) type Player<'a> = Option<(&'a Slot, &'a Kernels)>;

#[cfg(test)]
mod tests;
