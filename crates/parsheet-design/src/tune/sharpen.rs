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

use super::goals::{ERRORS, distance};
use super::search::{Point, Search};
use parsheet_analysis::error_of_parts;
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
const PARTS: u64 = 32;
const MOST_CORRECTIONS: usize = 4;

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
    fn centred(&mut self) -> Option<Point> {
        self.aim(0.0);
        if self.missed(&self.now).is_empty() {
            return Some(self.now.clone());
        }
        self.measure_new_effects();
        self.screened(&self.now, self.planned(&self.now, 0.15).design)
    }

    /// Returns the rounds that would settle the targets, if it had to stop short of those.
    pub fn sharpen(&mut self, most_rounds: Option<u64>, deadline: Option<Instant>) -> Option<u64> {
        let (first, mut last_run, mut lacking) = (self.rounds.clone(), None::<f64>, None);
        // The analysis that the search started from may have had any length.
        let mut needed =
            if self.now.design == self.measurer.space.original { Vec::new() } else { self.growth_needed() };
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
            if let Some((deadline, seconds)) = deadline.zip(last_run) {
                let share = 0.7 * deadline.saturating_duration_since(Instant::now()).as_secs_f64()
                    / (seconds * work(&rounds) / work(&self.rounds));
                rounds.iter_mut().for_each(|rounds| *rounds = (*rounds as f64 * share.min(1.0)) as u64);
            }
            if !needed.is_empty() && work(&rounds) < 1.1 * work(&self.rounds) {
                break;
            }
            self.rounds = rounds;
            let (point, started) = (self.centred(), Instant::now());
            self.now = point.and_then(|point| self.measured(point))?;
            last_run = Some(started.elapsed().as_secs_f64());
            self.report();
            needed = self.growth_needed();
        }
        self.correct_by_pairs();
        lacking.filter(|_| needed.iter().any(|&growth| growth > 1.0))
    }

    fn correct_by_pairs(&mut self) {
        let (goals, long_run) = (self.simulated(), self.now.clone());
        let unsure = |search: &Self, point: &Point| {
            goals.iter().filter(|&&at| !search.measurer.goals[at].is_wish && !search.is_sure(point, at)).count()
        };
        let (mut best, mut rounds, mut before) =
            (long_run.clone(), self.paired_rounds.iter().map(|rounds| 2 * rounds).collect::<Vec<u64>>(), None);
        for _ in 0..MOST_CORRECTIONS {
            let Some(point) = (unsure(self, &best) > 0)
                .then(|| self.centred())
                .flatten()
                .filter(|point| point.design != long_run.design)
            else {
                break;
            };
            let mut changed = None;
            for _ in 0..2 {
                before = before.or_else(|| self.measurer.paired(&long_run.design, &goals, &rounds, PARTS));
                let Some((before_now, after)) =
                    before.as_ref().zip(self.measurer.paired(&point.design, &goals, &rounds, PARTS))
                else {
                    break;
                };
                let (mut point, mut growth) = (point.clone(), vec![1.0f64; rounds.len()]);
                for &at in &goals {
                    let goal = &self.measurer.goals[at];
                    let change = |before: &[Option<Figure>], after: &[Option<Figure>]| {
                        Some(after[at].as_ref()?.value - before[at].as_ref()?.value)
                    };
                    let parts: Option<Vec<f64>> = before_now
                        .parts
                        .iter()
                        .zip(&after.parts)
                        .map(|(before, after)| change(before, after))
                        .collect();
                    let known = change(&before_now.whole, &after.whole)
                        .zip(parts)
                        .zip(long_run.figures[at].as_ref())
                        .filter(|_| !goal.is_rare());
                    point.figures[at] = known.map(|((change, parts), first)| {
                        let of_change = goal.error(Some(&Figure::simulated(first.value, error_of_parts(&parts))));
                        let more = (of_change / (OF_CHANGE * goal.half_width())).powi(2);
                        self.measurer
                            .modes_of(&[at])
                            .into_iter()
                            .filter(|_| !goal.is_wish)
                            .for_each(|mode| growth[mode] = growth[mode].max(more));
                        Figure::simulated(first.value + change, first.error().hypot(error_of_parts(&parts)))
                    });
                    point.values[at] =
                        point.figures[at].as_ref().map_or(point.values[at], |figure| goal.value(Some(figure)));
                }
                let is_sharp = growth.iter().all(|&growth| growth < 1.3) || unsure(self, &point) == 0;
                changed = Some(point);
                if is_sharp {
                    break;
                }
                // The change gets no more rounds than the long run had.
                (0..rounds.len()).for_each(|mode| {
                    rounds[mode] =
                        rounds[mode].max(((1.3 * growth[mode] * rounds[mode] as f64) as u64).min(self.rounds[mode]))
                });
                before = None;
            }
            let Some(point) = changed else { break };
            self.now = point;
            self.report();
            let off = |point: &Point| super::goals::miss(&self.measurer.goals, &point.values);
            if (unsure(self, &self.now), off(&self.now)) < (unsure(self, &best), off(&best)) {
                best = self.now.clone();
            }
        }
        self.now = best;
    }
}
