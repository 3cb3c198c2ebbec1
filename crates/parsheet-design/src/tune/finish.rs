//! Closes what the steps of all tunables at once have left.
//!
//! A figure is a product over the reels, so a step on all of them bends away from its plan. On one reel it is straight.
//! So plans are first made for one reel of each set at a time, and last a few single moves are tried.

use super::goals::{Source, missed};
use super::linear_plan::LinearPlan;
use super::search::{Point, Search};
use rayon::prelude::*;
use std::collections::HashSet;

const MOST_TURNS: usize = 30;
/// The shares that a tunable may move by, in the order in which they are tried. The last is a parameter's whole range.
const REACHES: [f64; 3] = [0.5, 0.15, 4.0];
/// The most designs that are screened, and the most that are measured in full, among the single moves.
const MOST_SCREENED: usize = 800;
const MOST_MEASURED: usize = 60;

impl Search<'_> {
    /// Returns, for each reel that has something left to move, the tunables that are locked during its turn.
    /// There are no turns where a goal is simulated.
    pub fn turns(&self) -> Vec<Vec<bool>> {
        if self.measurer.has_simulated_goal() {
            return Vec::new();
        }
        let (space, strips) = (&self.measurer.space, &self.measurer.space.marks.strips);
        let reel_of = |strip: usize| strips[strip].reel;
        let reels: Vec<Option<usize>> = space.tunables.iter().map(|tunable| tunable.strip().map(reel_of)).collect();
        let is_free = |reel: &usize| reels.iter().zip(&self.locked).any(|(own, locked)| *own == Some(*reel) && !locked);
        let of_reel = |reel: usize| {
            reels.iter().zip(&self.locked).map(|(own, &locked)| locked || own.is_some_and(|own| own != reel)).collect()
        };
        (0..=reels.iter().flatten().copied().max().unwrap_or(0)).filter(is_free).map(of_reel).collect()
    }

    pub fn go_reel_by_reel(&mut self) {
        let (turns, mut idle) = (self.turns(), 0);
        for (turn, locked) in turns.iter().cycle().take(MOST_TURNS).enumerate() {
            if self.rank(&self.now) == 0.0 || idle == turns.len() || self.measurer.is_cancelled() {
                break;
            }
            self.measure_new_effects();
            let (space, from) = (&self.measurer.space, self.now.clone());
            let mut groups = space.groups(|_| false);
            groups.retain(|group| {
                !locked[group[0]] && (turn % turns.len() == 0 || space.tunables[group[0]].strip().is_some())
            });
            for source in [Source::Means, Source::Paired] {
                let mut goals = self.measurer.goals_of(source);
                goals.retain(|&goal| !self.measurer.goals[goal].is_slow());
                self.effects.measure_groups(&self.measurer, &from.design, &goals, &groups, &self.paired_rounds);
            }
            let all_locked = std::mem::replace(&mut self.locked, locked.clone());
            let gain = REACHES.into_iter().find_map(|reach| {
                let point = self.step(reach)?.1;
                let point = (self.rank(&point) < 0.98 * self.rank(&from)).then(|| self.measured(point))??;
                self.learn(&from, &point, |source| source != Source::Means);
                (self.rank(&point) < self.rank(&from)).then_some(point)
            });
            self.locked = all_locked;
            idle = if gain.as_ref().is_some_and(|point| self.rank(point) < 0.95 * self.rank(&from)) {
                0
            } else {
                idle + 1
            };
            if let Some(point) = gain {
                self.now = point;
                self.aim(1.5);
                self.report();
            }
        }
    }

    /// Tries the best few small plans in each turn. Every other turn keeps to one strip, whose effects are measured afresh.
    pub fn try_small_moves(&mut self) {
        self.measure_new_effects();
        let plan =
            LinearPlan::new(&self.measurer, &self.effects, (&self.now.design, &self.now.values), &self.locked, 0.3);
        let left = plan.solve(&plan.aims(), 0.01).map(|steps| self.effects.predicted(&self.now.values, &steps));
        // If fractions of steps can't meet the goals, whole ones can at best come a little nearer.
        let is_hopeless = left.is_none_or(|values| !missed(&self.measurer.goals, &values).is_empty());
        let (strips, mut best, mut tried) =
            (self.now.design.strips.len(), self.now.clone(), HashSet::from([self.now.design.clone()]));
        let (mut screened, mut measured, mut idle) = (0, 0, 0);
        for turn in 0..if is_hopeless { 3 } else { 200 } {
            if self.rank(&best) == 0.0 && best.is_measured
                || screened > MOST_SCREENED
                || measured > MOST_MEASURED
                || self.measurer.is_cancelled()
            {
                break;
            }
            let (strip, of_means) =
                ((turn % 2 == 1 && strips > 0).then(|| turn / 2 % strips), self.measurer.goals_of(Source::Means));
            if let Some(strip) = strip.filter(|_| !of_means.is_empty()) {
                let mut groups = self.measurer.space.groups(|_| false);
                groups.retain(|group| self.measurer.space.tunables[group[0]].strip() == Some(strip));
                self.effects.measure_groups(&self.measurer, &self.now.design, &of_means, &groups, &[]);
                screened += groups.len();
            }
            let (from, can_screen) =
                (self.now.clone(), self.missed(&self.now).iter().all(|goal| of_means.contains(goal)));
            // After a whole round of turns without a gain, a worse design is taken, to try again from somewhere else.
            let (is_stuck, count) = (idle > strips.min(4), if can_screen { 6 } else { 1 });
            let designs =
                self.small_moves(&from).best(strip, count, !(is_stuck && can_screen), |design| !tried.contains(design));
            tried.extend(designs.iter().cloned());
            screened += designs.len();
            let points: Vec<Point> =
                designs.into_par_iter().filter_map(|design| self.screened(&from, design)).collect();
            let mut point = points.into_iter().min_by(|one, other| self.rank(one).total_cmp(&self.rank(other)));
            if let Some(promising) = point.take_if(|point| !can_screen || self.rank(point) == 0.0) {
                (point, measured) = (self.measured(promising), measured + 1);
                point
                    .iter()
                    .filter(|_| from.is_measured)
                    .for_each(|point| self.learn(&from, point, |source| source != Source::Means));
            }
            match point.filter(|point| self.rank(point) < self.rank(&from) || is_stuck) {
                Some(point) => (self.now, idle) = (point, 0),
                None if idle > 2 * strips + 2 => break,
                None => idle += 1,
            }
            if self.rank(&self.now) < self.rank(&best) {
                best = self.now.clone();
                self.report();
            }
        }
        self.now = best;
    }
}
