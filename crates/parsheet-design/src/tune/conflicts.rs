//! Says why targets are missed: which of them can't hold together, and which marks are in the way.

use super::goals::distance;
use super::linear_plan::{Aim, LinearPlan};
use super::search::Search;
use parsheet_analysis::LimitTest;
use serde::Serialize;

/// The effects are trusted this far from the closest design.
const REACH: f64 = 0.3;
const MOST_CONFLICTS: usize = 3;
const MOST_LIMITS: usize = 5;

/// One of a few targets that can't all hold, though any fewer of them could.
#[derive(Clone, Debug, Serialize)]
pub struct Conflict {
    #[serde(flatten)]
    pub target: LimitTest,
    /// About how near its figure could come if the others held. It is worked out from the effects at the closest design.
    pub nearest: f64,
}

impl Search<'_> {
    /// Returns the values that come nearest to the limits of these goals, of which the `last` gives way to the others.
    fn nearest(&self, goals: &[usize], last: Option<usize>) -> Option<Vec<f64>> {
        let plan = LinearPlan::new(
            &self.measurer,
            &self.effects,
            (&self.now.design, &self.now.values),
            &vec![false; self.locked.len()],
            REACH,
        );
        let aim = |&goal: &usize| (goal, self.measurer.goals[goal].limits, if Some(goal) == last { 1e3 } else { 1e6 });
        Some(self.effects.predicted(&self.now.values, &plan.solve(&goals.iter().map(aim).collect::<Vec<Aim>>(), 0.01)?))
    }

    /// Finds sets of targets that conflict, by leaving out each one in turn that the rest conflict without.
    pub fn conflicts(&mut self) -> Vec<Vec<Conflict>> {
        let mut open: Vec<usize> =
            (0..self.now.values.len()).filter(|&goal| !self.measurer.goals[goal].is_wish).collect();
        self.locked.fill(false);
        self.effects.measured.clear();
        self.measure_effects(&open);
        let (goals, mut found) = (&self.measurer.goals, Vec::new());
        let conflict = |chosen: &[usize]| {
            self.nearest(chosen, None)
                .is_some_and(|values| chosen.iter().any(|&goal| distance(goals[goal].limits, values[goal]) > 1e-6))
        };
        while found.len() < MOST_CONFLICTS && conflict(&open) {
            let mut fewest = open.clone();
            for goal in open.iter().rev() {
                let without: Vec<usize> = fewest.iter().copied().filter(|other| other != goal).collect();
                fewest = if conflict(&without) { without } else { fewest };
            }
            let of_goal = |&goal: &usize| {
                let target = LimitTest { value: None, ..goals[goal].test.clone() };
                Some(Conflict { target, nearest: goals[goal].figure_at(self.nearest(&fewest, Some(goal))?[goal]) })
            };
            found.push(fewest.iter().filter_map(of_goal).collect());
            open.retain(|goal| !fewest.contains(goal));
        }
        found
    }

    /// Returns up to five reasons why goals are missed, which are mostly the limits that forbid the best steps.
    pub fn binding(&self) -> Vec<String> {
        let (space, goals, Self { now, effects, .. }) = (&self.measurer.space, &self.measurer.goals, self);
        let (missed, mut blocked) = (self.missed(now), Vec::new());
        let missed = || missed.iter().copied().filter(|&goal| !goals[goal].is_wish);
        for (index, is_up) in (0..space.tunables.len()).flat_map(|index| [(index, true), (index, false)]) {
            let (room, sign) =
                if is_up { (space.room(&now.design, index).1, 1.0) } else { (-space.room(&now.design, index).0, -1.0) };
            let gain = |goal: usize| {
                goals[goal].weight
                    * (distance(goals[goal].aim, now.values[goal])
                        - distance(goals[goal].aim, now.values[goal] + sign * effects.per_step[index][goal]))
            };
            let gain: f64 = missed().map(gain).sum();
            blocked.extend(
                (room < 1.0 && gain > 0.0)
                    .then(|| space.limit_in_words(&now.design, index, is_up))
                    .flatten()
                    .map(|words| (gain, words)),
            );
        }
        blocked.sort_by(|one, other| other.0.total_cmp(&one.0));
        let is_unmoved = |&goal: &usize| effects.per_step.iter().all(|effects| effects[goal] == 0.0);
        let unmoved = missed().filter(is_unmoved).map(|goal| {
            format!(
                "nothing that may be changed was seen to move this: {}; mark more under `tune`",
                goals[goal].test.figure
            )
        });
        unmoved
            .chain(blocked.into_iter().map(|(_, words)| words))
            .collect::<indexmap::IndexSet<_>>()
            .into_iter()
            .take(MOST_LIMITS)
            .collect()
    }
}
