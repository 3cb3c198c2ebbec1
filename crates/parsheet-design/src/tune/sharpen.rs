//! Makes simulated figures sharp enough to be sure of their targets, and centres the design on those.
//!
//! A figure whose 95% interval all but fills its tolerance must lie in the very middle, where a fresh run would seldom
//! put it. So the design is corrected once more after its longest run, and that small change is measured on paired rounds:
//!
//! ```text
//! figure(final design) = figure(design of the long run) + paired change
//! ```
//!
//! The two terms come from different rounds, so their variances add.

use super::goals::{ERRORS, distance, miss};
use super::search::{Point, Search};

use parsheet_stats::Figure;
use std::time::Instant;

/// The long run aims at an error of this share of half the tolerance, and the paired change at the second.
const OF_LONG_RUN: f64 = 0.40;
const OF_CHANGE: f64 = 0.17;
/// An error up to this share still leaves room for the change.
const JUST_ENOUGH: f64 = 0.45;
/// Each run is at most so many times as long as the one before it, so that the last correction is small.
const GROWTH: f64 = 16.0;
/// Without a limit from the user, no run is more than so many times as long as the first. If it would have to be, the
/// runs stop at the second multiple.
const MOST_GROWTH: [f64; 2] = [2_500.0, 40.0];
/// A correction moves a tunable by up to this share.
const REACH: f64 = 0.15;
/// The corrections between two runs, and those after the last.
const MOST_CORRECTIONS: [usize; 2] = [4, 10];
/// The times that the runs are lengthened if a figure is within its limits but not sure, and by how much.
const MOST_TRIES: usize = 3;
const GROWTH_OF_TRY: f64 = 2.5;

/// What limits the runs.
#[derive(Clone)]
struct Runs {
    /// The rounds of each mode's first run.
    first: Vec<u64>,
    most_rounds: Option<u64>,
    deadline: Option<Instant>,
    seconds_of_last: Option<f64>,
}

impl Search<'_> {
    fn simulated(&self) -> Vec<usize> {
        (0..self.now.values.len()).filter(|&goal| self.measurer.goals[goal].is_simulated).collect()
    }

    /// Says whether a goal's 95% interval is within its limits.
    fn is_sure(&self, point: &Point, at: usize) -> bool {
        let goal = &self.measurer.goals[at];
        let error = ERRORS * goal.error(point.figures[at].as_ref());
        distance((goal.limits.0 + error, goal.limits.1 - error), point.values[at]) == 0.0
    }

    fn unsure(&self, point: &Point) -> usize {
        self.simulated().into_iter().filter(|&at| !self.measurer.goals[at].is_wish && !self.is_sure(point, at)).count()
    }

    /// Counts the targets whose figures are outside their limits.
    fn outside(&self, point: &Point) -> usize {
        let goals = self.measurer.goals.iter().zip(&point.values);
        goals.filter(|(goal, value)| !goal.is_wish && distance(goal.limits, **value) > 0.0).count()
    }

    /// Returns, for each mode, how many times longer a run it needs.
    fn growth_needed(&self) -> Vec<f64> {
        let mut needed = vec![1.0f64; self.rounds.len()];
        for at in self.simulated().into_iter().filter(|&at| !self.measurer.goals[at].is_wish) {
            let goal = &self.measurer.goals[at];
            let (error, width) = (goal.error(self.now.figures[at].as_ref()), goal.half_width());
            // A figure that can't be brought near its limits needs no sharpening.
            if error > JUST_ENOUGH * width && distance(goal.limits, self.now.values[at]) < 6.0 * error + 0.02 {
                self.measurer
                    .modes_of(&[at])
                    .into_iter()
                    .for_each(|mode| needed[mode] = needed[mode].max((error / (OF_LONG_RUN * width)).powi(2)));
            }
        }
        needed
    }

    /// Returns the design that is predicted to be centred on the aims, screened where that can be done.
    fn centred(&mut self, reach: f64) -> Option<Point> {
        self.aim(0.0);
        if self.missed(&self.now).is_empty() {
            return Some(self.now.clone());
        }
        self.measure_new_effects();
        self.screened(&self.now, self.planned(&self.now, reach).design)
    }

    /// Returns the rounds that would settle the targets, if it had to stop short of those.
    pub fn sharpen(&mut self, most_rounds: Option<u64>, deadline: Option<Instant>) -> Option<u64> {
        let mut runs = Runs { first: self.rounds.clone(), most_rounds, deadline, seconds_of_last: None };
        // The analysis that the search started from may have had any length.
        let mut needed =
            if self.now.design == self.measurer.space.original { Vec::new() } else { self.growth_needed() };
        for _ in 0..MOST_TRIES {
            let (before, lacking) = (self.rounds.clone(), self.lengthen_runs(&mut runs, needed.clone()));
            if self.rounds == before && needed.iter().any(|&growth| growth > 1.0) && runs.seconds_of_last.is_some() {
                return lacking;
            }
            self.correct_by_pairs(true);
            if lacking.is_some() || self.unsure(&self.now) == 0 || self.outside(&self.now) > 0 {
                return lacking;
            }
            // Other targets may keep a figure from the middle of its range. It then needs a smaller error.
            needed = vec![1.0; before.len()];
            let unsure: Vec<usize> = self.simulated().into_iter().filter(|&at| !self.is_sure(&self.now, at)).collect();
            self.measurer.modes_of(&unsure).into_iter().for_each(|mode| needed[mode] = GROWTH_OF_TRY);
        }
        None
    }

    /// Plays longer and longer runs, until each mode's has grown by what is `needed`. Returns the rounds that it lacks.
    fn lengthen_runs(&mut self, runs: &mut Runs, mut needed: Vec<f64>) -> Option<u64> {
        let (Runs { first, most_rounds, deadline, .. }, mut lacking) = (runs.clone(), None);
        while !self.simulated().is_empty() && (needed.is_empty() || needed.iter().any(|&growth| growth > 1.0)) {
            let is_last = needed.iter().all(|&growth| growth <= 1.5 * GROWTH);
            let mut rounds = self.rounds.clone();
            for (mode, &growth) in needed.iter().enumerate() {
                let (all, first) = (growth * rounds[mode] as f64, first[mode] as f64);
                let usual =
                    first * MOST_GROWTH[usize::from(all > first * MOST_GROWTH[0] && rounds[mode] as f64 > first)];
                let most =
                    most_rounds.map_or(if deadline.is_some() { f64::INFINITY } else { usual }, |most| most as f64);
                lacking = if all > most { Some(all as u64).max(lacking) } else { lacking };
                let growth = if is_last { growth } else { (growth / GROWTH).clamp(1.0, GROWTH) };
                rounds[mode] = ((growth * rounds[mode] as f64).min(most) as u64).max(rounds[mode]);
            }
            let work = |rounds: &[u64]| {
                rounds.iter().zip(&first).map(|(rounds, first)| *rounds as f64 / *first as f64).sum::<f64>()
            };
            if let Some((deadline, seconds)) = deadline.zip(runs.seconds_of_last) {
                let share = 0.7 * deadline.saturating_duration_since(Instant::now()).as_secs_f64()
                    / (seconds * work(&rounds) / work(&self.rounds));
                rounds.iter_mut().for_each(|rounds| *rounds = (*rounds as f64 * share.min(1.0)) as u64);
            }
            if !needed.is_empty() && work(&rounds) < 1.1 * work(&self.rounds) {
                break;
            }
            self.rounds = rounds;
            self.correct_by_pairs(false);
            let started = Instant::now();
            self.now = self.measured(self.now.clone())?;
            runs.seconds_of_last = Some(started.elapsed().as_secs_f64());
            self.report();
            needed = self.growth_needed();
        }
        lacking.filter(|_| needed.iter().any(|&growth| growth > 1.0))
    }

    /// Returns a design near the `run` with its figures, which are the run's plus the paired change. The `rounds` grow once
    /// if that is too noisy.
    fn beside(&self, run: &Point, mut point: Point, rounds: &mut [u64], is_last: bool) -> Option<Point> {
        for _ in 0..2 {
            let changes = self.measurer.paired_change(&run.design, &point.design, &self.simulated(), rounds)?;
            let mut growth = vec![1.0f64; rounds.len()];
            for at in self.simulated() {
                let (goal, known) = (&self.measurer.goals[at], run.figures[at].as_ref().zip(changes[at].as_ref()));
                point.figures[at] = known.map(|(first, change)| {
                    Figure::simulated(first.value + change.value, first.error().hypot(change.error()))
                });
                let Some((first, change)) = known else { continue };
                point.values[at] = goal.value(point.figures[at].as_ref());
                let allowed =
                    (OF_CHANGE * goal.half_width()).max(goal.error(Some(first)) * if is_last { 0.3 } else { 0.6 });
                let more = (goal.error(Some(&Figure::simulated(first.value, change.error()))) / allowed).powi(2);
                let modes = self.measurer.modes_of(&[at]).into_iter().filter(|_| !goal.is_wish);
                modes.for_each(|mode| growth[mode] = growth[mode].max(more));
            }
            if growth.iter().all(|&growth| growth < 1.3) || self.unsure(&point) == 0 {
                break;
            }
            // A change gets only a part of the rounds that a run has.
            for (mode, rounds) in rounds.iter_mut().enumerate().filter(|(mode, _)| growth[*mode] >= 1.3) {
                *rounds = (*rounds).max(((1.3 * growth[mode] * *rounds as f64) as u64).min(self.rounds[mode] / 8));
            }
        }
        Some(point)
    }

    /// Moves the design of the latest run to the middle of its aims. After the last run, it goes on until they are sure.
    fn correct_by_pairs(&mut self, is_last: bool) {
        let (run, mut best, mut reach) = (self.now.clone(), self.now.clone(), REACH);
        let mut rounds: Vec<u64> = self.paired_rounds.iter().map(|rounds| 2 * rounds).collect();
        for _ in 0..MOST_CORRECTIONS[usize::from(is_last)] {
            let is_near = |&at: &usize| {
                let goal = &self.measurer.goals[at];
                goal.is_wish
                    || self.is_sure(&best, at)
                    || goal.error(run.figures[at].as_ref()) > JUST_ENOUGH * goal.half_width()
                        && distance(goal.aim, best.values[at]) < 0.5 * goal.error(run.figures[at].as_ref())
            };
            if self.simulated().iter().all(is_near) {
                break;
            }
            let Some(planned) = self.centred(reach).filter(|point| point.design != self.now.design) else { break };
            let Some(point) = self.beside(&run, planned.clone(), &mut rounds, is_last) else { break };
            let steps = self.steps_between(&self.now.design, &point.design);
            for at in self.simulated() {
                let [of_run, in_all] =
                    [&run, &point].map(|point| self.measurer.goals[at].error(point.figures[at].as_ref()));
                let noise = (in_all * in_all - of_run * of_run).max(0.0).sqrt();
                self.effects.learn(at, &steps, point.values[at] - planned.values[at], noise);
            }
            self.now = point;
            self.report();
            let rank =
                |point: &Point| (self.outside(point), self.unsure(point), miss(&self.measurer.goals, &point.values));
            if rank(&self.now) < rank(&best) {
                best = self.now.clone();
            } else if rank(&self.now).2 > 2.0 * rank(&best).2 {
                (self.now, reach) = (best.clone(), reach / 2.0);
            }
        }
        self.now = best;
    }
}
