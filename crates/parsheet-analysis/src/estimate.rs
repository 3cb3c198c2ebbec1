//! Runs the estimator on a mode: a pilot that learns how to play it, and then groups of weighted rounds.

use crate::stream::Estimated;
use crate::{Engines, Stream};
use parsheet_estimate::{GROUPS, Goal, Group, Plan, figures, learn, play_groups};
use parsheet_fast::Game;
use parsheet_model::{Fault, Mode, Slot};
use parsheet_play::simulate::Run;
use parsheet_stats::{Figure, ModeFigures};
use std::ops::RangeInclusive;

/// With fewer steps than this, a pilot learns too little, and whole rounds are played instead.
pub(crate) const FEWEST_STEPS: u64 = 200_000;
/// The pilot has one step for so many of the whole effort.
const PILOT_SHARE: u64 = 5;
const PILOT_STEPS: RangeInclusive<u64> = 40_000..=6_000_000;
/// The steps of one group's batch, unless the whole run is shorter.
const BATCH_STEPS: u64 = 1 << 14;

/// What the estimator has found.
pub(crate) struct Estimate {
    pub figures: ModeFigures,
    /// The RTP of the stages whose own was unknown, if there were enough rounds to tell.
    pub of_unknown: Option<Figure>,
}

/// A mode that is ready to be estimated, with what its pilot has learnt.
pub(crate) struct Estimator<'e> {
    engines: &'e Engines<'e>,
    index: usize,
    estimated: Estimated,
    game: Game<'e>,
    goal: Goal,
    plan: Plan,
    pub pilot_steps: u64,
    /// The rounds of one group's batch.
    batch_rounds: u64,
    /// The batches of each group that use up the effort.
    pub batches: u64,
}

/// Whether the estimator can play this mode. Its rounds must be independent, and the fast player must know them.
pub(crate) fn can_estimate(slot: &Slot, mode: &Mode) -> bool {
    !slot.carries_state(mode) && Game::new(slot, mode).is_some()
}

impl<'e> Estimator<'e> {
    /// Runs the pilot for an effort of so many steps. [`can_estimate`] must hold for the slot and the mode, which stand
    /// for mode `index` of the model.
    pub fn new(
        engines: &'e Engines<'e>,
        (index, slot, mode): (usize, &'e Slot, &'e Mode),
        (estimated, goal): (Estimated, Goal),
        steps: u64,
    ) -> Result<Estimator<'e>, Fault> {
        let game = Game::with_pauses(slot, mode).expect("the fast player knows the mode");
        // The pilot for the cap must climb to it, which takes most of the effort.
        let share = if matches!(goal, Goal::Cap) { steps / 3 * 2 } else { steps / PILOT_SHARE };
        let pilot_steps = share.clamp(*PILOT_STEPS.start(), *PILOT_STEPS.end());
        let task = format!("learning where {} is least sure", mode.name);
        let (run, control) = engines.run(index, Stream::Pilot(estimated), &task, pilot_steps);
        let plan = learn(&game, goal.clone(), run, &control)?;
        let of_group = (steps.saturating_sub(pilot_steps) / GROUPS as u64).max(1);
        let batches = of_group.div_ceil(BATCH_STEPS);
        let batch_rounds = (of_group as f64 / batches as f64 / plan.steps_per_round).ceil() as u64;
        Ok(Estimator { engines, index, estimated, game, goal, plan, pilot_steps, batch_rounds, batches })
    }

    pub fn new_groups(&self, count: usize) -> Vec<Group> {
        vec![Group::new(self.game.slot); count]
    }

    /// Returns the rounds of a run whose groups each have so many batches.
    pub fn rounds_of(&self, batches: u64) -> u64 {
        batches.saturating_mul(self.batch_rounds * GROUPS as u64)
    }

    /// Plays these groups, of which the first has this number, until each has so many batches. Progress is shown as a
    /// share of the batches that are `expected` in the end.
    pub fn play(&self, groups: (usize, &mut [Group]), batches: u64, expected: u64) -> Result<(), Fault> {
        let task = format!("estimating {}", self.game.mode.name);
        let (run, control) = self.engines.run(self.index, Stream::Estimate(self.estimated), &task, self.batch_rounds);
        let total = expected.saturating_mul(self.batch_rounds * groups.1.len() as u64);
        play_groups(&self.game, &self.plan, groups, Run { batches: (0, batches), ..run }, total, &control)
    }

    pub fn estimate_from(&self, groups: &[Group]) -> Estimate {
        Estimate::of_groups(self.game.slot, self.game.mode, &self.goal, groups)
    }

    /// Plays the whole run.
    pub fn estimate(&self) -> Result<Estimate, Fault> {
        let mut groups = self.new_groups(GROUPS);
        self.play((0, &mut groups), self.batches, self.batches)?;
        Ok(self.estimate_from(&groups))
    }
}

impl Estimate {
    pub fn of_groups(slot: &Slot, mode: &Mode, goal: &Goal, groups: &[Group]) -> Estimate {
        let (figures, of_unknown) = figures(slot, mode, goal, groups);
        Estimate { figures, of_unknown }
    }
}
