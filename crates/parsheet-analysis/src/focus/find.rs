//! One mode's search for one event, from its routes to its estimate.

use super::Search;
use super::estimate::{Estimate, Sampler, Stratum};
use super::goal::Goal;
use super::plan::PilotPlan;
use super::routes::Routes;
use parsheet_model::{Fault, Ratio};
use parsheet_play::Player;

/// A win needs no tilted odds if this many natural rounds would give the precision.
const MOST_NATURAL_ROUNDS: f64 = 50_000.0;
/// The natural rounds that decide this must have had the win at least this often.
const FEWEST_NATURAL_EVENTS: f64 = 5.0;
pub(super) enum SearchOutcome {
    /// Every possible round was played, and none had the event.
    Impossible,
    /// No sampled round had the event.
    NotFound,
    Estimated(Estimate),
}

/// What the search for one goal found.
pub(super) struct SearchResult {
    pub outcome: SearchOutcome,
    /// The goal that was estimated. [`Goal::LARGEST_WIN`] is replaced by the win that was found.
    pub goal: Goal,
    /// Whether that win is proven to be the largest that any round can have.
    pub is_goal_proven: bool,
    pub pilot_rounds: u64,
    pub notes: Vec<String>,
}

impl Search<'_> {
    /// Estimates the odds of the goal. A common win and a custom game get natural rounds, and any other goal gets
    /// pilots and tilted rounds.
    pub fn find(&self, goal: Goal) -> Result<SearchResult, Fault> {
        let mut found = SearchResult {
            outcome: SearchOutcome::NotFound,
            goal,
            is_goal_proven: false,
            pilot_rounds: 0,
            notes: Vec::new(),
        };
        let natural = || vec![Stratum::new(Sampler::Natural)];
        if goal != Goal::LARGEST_WIN && self.is_common(goal)? {
            return Ok(SearchResult { outcome: self.outcome(goal, natural())?, ..found });
        }
        let routes = Routes::find(self.slot, self.mode, goal);
        let possible = match self.possible(goal, &routes)? {
            Some(possible) if goal == Goal::LARGEST_WIN => {
                return Ok(SearchResult { is_goal_proven: true, ..self.find(Goal::Win(possible.largest_win))? });
            }
            Some(possible) if !possible.has_event => {
                return Ok(SearchResult { outcome: SearchOutcome::Impossible, ..found });
            }
            possible => possible.map(|possible| possible.routes),
        };
        if self.slot.is_custom() {
            // A custom game is code, so it has no routes to read and no odds to tilt.
            if goal == Goal::LARGEST_WIN {
                found.goal = Goal::Win(self.largest_natural_win(self.effort.most_rounds)?);
            }
            return Ok(SearchResult { outcome: self.outcome(found.goal, natural())?, ..found });
        }
        let mut plan = PilotPlan::new(self, goal, &routes, possible);
        plan.learn()?;
        if goal == Goal::LARGEST_WIN && plan.lower_goal()? || plan.has_seen_event() {
            found.outcome = self.outcome(plan.goal, plan.strata())?;
        }
        if let SearchOutcome::Estimated(_) = found.outcome {
            found.notes = plan.notes();
        }
        Ok(SearchResult { goal: plan.goal, pilot_rounds: plan.rounds_played(), ..found })
    }

    /// Returns whether natural rounds are enough for the goal. They can't miss a route that matters to the odds of a
    /// common win. They can miss a rare and huge pay of a label, so a label is never common.
    fn is_common(&self, goal: Goal) -> Result<bool, Fault> {
        if goal.ticks().is_none() {
            return Ok(false);
        }
        let rounds = self.effort.first_rounds as f64;
        let share = self.natural_share(goal, self.effort.first_rounds)?;
        let needed = (1.0 - share) / share / self.precision.powi(2);
        Ok(share * rounds >= FEWEST_NATURAL_EVENTS && needed <= MOST_NATURAL_ROUNDS)
    }

    fn outcome(&self, goal: Goal, strata: Vec<Stratum>) -> Result<SearchOutcome, Fault> {
        let estimate = self.estimate(goal, strata)?;
        Ok(if estimate.means[0].value > 0.0 { SearchOutcome::Estimated(estimate) } else { SearchOutcome::NotFound })
    }

    fn largest_natural_win(&self, rounds: u64) -> Result<Ratio, Fault> {
        let mut player = Player::new(self.slot, self.mode, self.kernels);
        let (mut rng, mut largest) = (self.rng("largest win", 0, 0), Ratio::ZERO);
        for _ in 0..rounds {
            largest = largest.max(player.play(&mut rng, &mut ())?.win);
        }
        Ok(largest)
    }
}
