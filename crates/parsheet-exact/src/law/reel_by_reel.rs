//! The law of a spin whose reels can be swept, from the sweep of each of its scenarios.

use super::automaton::{Combinations, Tracker};
use super::class::Class;
use super::column::Column;
use super::counts::{CountsWanted, SpinCounts};
use super::key::LawKey;
use super::moments::{self, MomentBudgets};
use super::residuals::{Residuals, Scoring};
use super::scenario::Scenario;
use super::tally::Tallies;
use super::{measures, sweep, trackers};
use crate::effort::{Attempt, Budget, Reach};
use crate::liveness::WinMeasure;
use crate::odds::Odds;
use parsheet_model::{Ratio, Slot};
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// The work that is left for the sweeps of one stage, and what they have found.
pub(super) struct Sweeper {
    /// The steps for listing columns and building automata.
    pub reels: Budget,
    /// The steps for the joint law.
    pub joint: Budget,
    moments: MomentBudgets,
    /// The variables that `on_land` reads often leave the reels the same, so such sweeps are kept.
    known: FxHashMap<SweepKey, Rc<Swept>>,
}

type Swept = (Vec<Class>, Vec<Tracker>);

/// What is counted, the skipped multiplier, and the odds, columns, weights and limits of a scenario.
type SweepKey = (CountsWanted, Ratio, Odds, Vec<Vec<Column>>, Vec<u64>, Vec<Option<Ratio>>);

impl Sweeper {
    /// With `only_means`, there is no budget for the joint law, the mean squares or the hit rates.
    pub fn new(effort: f64, only_means: bool) -> Sweeper {
        let budget = |steps: f64| Budget::new(steps * effort, "its spin has too many states, even reel by reel");
        let beyond_means = |steps: f64| budget(if only_means { 0.0 } else { steps });
        let moments = MomentBudgets { means: budget(2e8), squares: beyond_means(1e8), hits: beyond_means(5e7) };
        Sweeper { reels: budget(3e8), joint: beyond_means(2e8), moments, known: FxHashMap::default() }
    }

    /// Returns the classes of one scenario, and adds to the combination table. `slot` is the one that `terms` gives,
    /// and `as_written` has each win rule's own unit.
    pub fn classes(
        &mut self,
        (slot, as_written): (&Slot, &Slot),
        terms: &LawKey,
        scenario: &Scenario,
        combinations: &mut Combinations,
    ) -> Attempt<Vec<Class>> {
        let key = (!terms.setting.vars.is_empty()).then(|| {
            let weights = scenario.weights.iter().flatten().map(|weight| weight.to_bits()).collect();
            (
                terms.spec.clone(),
                terms.skipped,
                scenario.odds,
                scenario.columns.clone(),
                weights,
                scenario.limits.clone(),
            )
        });
        let swept = match key.as_ref().and_then(|key| self.known.get(key)) {
            Some(known) => known.clone(),
            None => self.sweep((slot, as_written), terms, scenario)?.into(),
        };
        self.known.extend(key.map(|key| (key, swept.clone())));
        let (classes, trackers) = &*swept;
        self.add_combinations(scenario, trackers, &CountsWanted::default(), |_| Ok(1.0), combinations)?;
        let of_case = |(odds, totals, set_vars): &(Odds, Vec<Ratio>, _)| {
            let own = classes.iter().filter(|class| class.tally.parts == *totals);
            own.map(|class| class.in_case(*odds, Vec::clone(set_vars))).collect::<Vec<_>>()
        };
        self.reels.spend(classes.len() * scenario.cases.len())?;
        Ok(scenario.cases.iter().flat_map(of_case).collect())
    }

    fn sweep(
        &mut self,
        (slot, as_written): (&Slot, &Slot),
        terms: &LawKey,
        scenario: &Scenario,
    ) -> Reach<(Vec<Class>, Vec<Tracker>)> {
        let (stage, spec) = (slot.stages[terms.id].as_spin().expect("only spin stages spin"), &terms.spec);
        let trackers = trackers::of_stage(slot, stage, scenario, &mut self.reels)?;
        let of_measure = |measure: &WinMeasure| match *measure {
            WinMeasure::Sum(rule, _) => trackers::of_rule(as_written, rule, scenario, &mut self.reels),
            WinMeasure::Hits(rule) | WinMeasure::Paid(rule) => {
                trackers::as_paid(slot, stage, rule, scenario, &mut self.reels)
            }
        };
        let of_measures: Vec<Vec<Tracker>> = spec.measures.iter().map(of_measure).collect::<Reach<_>>()?;
        let scorings = spec.measures.iter().zip(&of_measures);
        let scorings: Vec<Scoring> =
            scorings.map(|(measure, own)| measures::scoring(slot, terms.id, measure, own)).collect();
        let (reels, tallies) = (scenario.columns.len(), Tallies::new(spec, scenario, &mut self.reels)?);
        let residuals = Residuals::new(reels, &trackers, &scorings, &mut self.reels)?;
        if let Ok(classes) = sweep::joint_law(scenario, &residuals, &tallies, &spec.measures, &mut self.joint) {
            return Ok((classes, trackers));
        }
        self.joint = Budget::new(0.0, "");
        let (residuals, tallies) = if scorings.is_empty() {
            (residuals, tallies)
        } else {
            let alone = Residuals::new(reels, &[], &scorings, &mut self.reels)?;
            let tallies = measures::with_measures(&tallies, &spec.measures, &alone, &mut self.reels)?;
            (Residuals::new(reels, &trackers, &[], &mut self.reels)?, tallies)
        };
        Ok((moments::classes(scenario, &residuals, &tallies, &mut self.reels, &mut self.moments)?, trackers))
    }

    /// Adds a scenario to a combination table, in which each spin counts by the `weight` of its tally.
    pub fn add_combinations(
        &mut self,
        scenario: &Scenario,
        trackers: &[Tracker],
        spec: &CountsWanted,
        mut weight: impl FnMut(&SpinCounts) -> Attempt<f64>,
        combinations: &mut Combinations,
    ) -> Attempt<()> {
        let (tallies, mut weights) = (Tallies::new(spec, scenario, &mut self.reels)?, Vec::new());
        for tally in &tallies.ends {
            let cases = scenario.cases.iter().filter(|(_, totals, _)| *totals == tally.parts);
            let weigh = |(odds, _, set_vars): &(Odds, _, Vec<_>)| {
                Ok(odds.value * weight(&SpinCounts { set_vars: set_vars.clone(), ..tally.clone() })?)
            };
            weights.push(cases.map(weigh).sum::<Attempt<f64>>()?);
        }
        let ahead = tallies.ahead(scenario, weights);
        for tracker in trackers {
            self.reels.spend(tracker.automaton.size() * tallies.ends.len().saturating_sub(1))?;
            tracker.add_combinations(scenario, &tallies, &ahead, combinations);
        }
        Ok(())
    }
}
