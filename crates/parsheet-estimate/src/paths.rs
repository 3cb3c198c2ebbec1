//! Plays one round as a tree of weighted paths.
//!
//! A path starts with weight 1, and whatever it is paid counts times its weight at that moment. Three things change a
//! weight, and each leaves its mean as it was:
//!
//! - a step at favoured odds multiplies it by `p / q`;
//! - a split into `n` copies divides it by `n`;
//! - a path that survives with chance `s` has it divided by `s`, and one that doesn't ends.
//!
//! The first and the last add noise in proportion to what the rest of the round is worth. So each also adds
//! `(weight before - weight after) * judged worth` to a correction, whose mean is 0 and which cancels most of that noise.

use crate::draws::{Pending, WeightedDraws};
use crate::plan::{Goal, Plan};
use crate::sums::Group;
use parsheet_fast::{Event, Game, Host, PauseId, Player, Position, Stop};
use parsheet_model::Fault;
use parsheet_play::Rng;

/// The most measures of one pause.
pub(crate) const MOST_MEASURES: usize = 48;
/// The work of starting a step and counting it, in the player's simple instructions.
const WORK_OF_STEP: u64 = 8;
/// The work of a usual step. Effort is given in units of this.
pub(crate) const USUAL_WORK: u64 = 50;
/// A path is split if it should be played more than so many times.
const SPLIT_ABOVE: f32 = 1.6;
/// A path may be dropped if it should be played fewer than so many times.
const DROP_BELOW: f32 = 0.6;
/// The judged worth is taken to be off by this share, which a dropped path adds to the noise.
const MISJUDGED: f32 = 0.3;
/// A pilot leaves out only this share of the luck of values, so that it still looks for the largest wins.
const LUCK_LEFT_OUT: f64 = 0.7;
/// Surviving never takes a path's weight above this, or multiplies it by more, so that every outcome is still sampled.
const MOST_WEIGHT: f64 = 8.0;
const MOST_COPIES: f32 = 4096.0;
/// No path is split while so many splits have copies waiting.
const MOST_WAITING: usize = 1000;
/// A round that has played so many spins past its cap is taken to have no other end.
pub(crate) const MOST_SPINS_PAST_CAP: u32 = 20_000;

/// What follows the paths of a round, for a pilot to learn from.
pub(crate) trait Recorder {
    /// A path has come to a pause. Returns a number by which the steps from there are reported.
    #[inline(always)]
    fn pauses(&mut self, _: PauseId, _levels: &[u8]) -> u32 {
        0
    }

    /// Says whether the draws of the next step after this pause are wanted.
    #[inline(always)]
    fn wants_draws(&self, _: PauseId) -> bool {
        false
    }

    /// A step has been played. Unless the round is over, the next call is of the pause that it has come to.
    #[inline(always)]
    fn steps(&mut self, _: &Step, _: Outcome, _drawn: Option<&[(u16, u16)]>) {}
}

impl Recorder for () {}

/// What a step has come to.
#[derive(Clone, Copy)]
pub(crate) struct Outcome {
    /// What its odds have multiplied its weight by.
    pub ratio: f64,
    /// What the path has now won towards the goal, in ticks.
    pub won: f64,
    pub work: u64,
    pub ends_round: bool,
}

/// A step that is about to be played.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub pause: PauseId,
    /// The recorder's number of the pause that the path has come to.
    pub from: u32,
    pub weight: f64,
    /// What the rest of the round is judged to come to as a rule.
    usual: f32,
    /// What the path has won so far towards the goal, in ticks.
    pub won: f64,
}

/// A split whose copies haven't all been played.
struct Split<'a> {
    position: Position<'a>,
    pending: Pending,
    step: Step,
    copies_left: u32,
}

/// Plays rounds under a plan, and adds them to a group.
pub(crate) struct Paths<'a> {
    game: &'a Game<'a>,
    plan: &'a Plan,
    player: Player<'a>,
    draws: WeightedDraws<'a>,
    /// The splits, of which the first `waiting` are in use.
    splits: Vec<Split<'a>>,
    waiting: usize,
    pub group: Group,
    /// No path is split once the group has done so much work.
    pub splits_until: u64,
}

impl<'a> Paths<'a> {
    /// If it `watches`, it also gathers the tables of the stages.
    pub fn new(game: &'a Game<'a>, plan: &'a Plan, group: Group, rng: Rng, watches: bool) -> Paths<'a> {
        let (player, draws) = (Player::new(game), WeightedDraws::new(game, rng, watches));
        Paths { game, plan, player, draws, splits: Vec::new(), waiting: 0, group, splits_until: u64::MAX }
    }

    /// Plays one round, with all its copies.
    #[inline]
    pub fn play_round(&mut self, recorder: &mut impl Recorder) -> Result<(), Fault> {
        self.draws.pending.events.clear();
        self.draws.pending.tries.clear();
        if !self.game.slot.jackpots.is_empty() {
            self.player.reset();
        }
        self.player.start_round(&mut self.draws);
        let mut next = self.play_step(None, recorder)?;
        while let Some(step) = next.or_else(|| self.next_copy()) {
            next = self.play_step(Some(step), recorder)?;
        }
        self.group.end_round(self.draws.watches());
        Ok(())
    }

    /// Plays up to the next pause, and returns the step that follows, unless the path ends. Without a step, it plays
    /// what comes before the round's first pause.
    #[inline(always)]
    fn play_step(&mut self, step: Option<Step>, recorder: &mut impl Recorder) -> Result<Option<Step>, Fault> {
        if let Some(step) = &step {
            self.draws.start_step(self.plan.pauses[step.pause].odds.as_ref());
            self.draws.records = recorder.wants_draws(step.pause);
            self.draws.drawn.clear();
        }
        let work_before = self.player.work();
        let stop = self.player.play_on(&mut self.draws)?;
        let work = self.player.work() - work_before + WORK_OF_STEP;
        self.group.work += work;
        let (ratio, records) = (self.draws.end_step(), std::mem::take(&mut self.draws.records));
        let (weight, won) = step.map_or((1.0, 0.0), |step| (step.weight * ratio, step.won));
        let position = &self.player.position;
        let is_held_back = match stop {
            Stop::Paused(_) => position.awaits_given() || !self.draws.pending.tries.is_empty(),
            Stop::Capped | Stop::Over => position.round().void,
        };
        let won = won + if is_held_back { 0.0 } else { self.count_events(weight) };
        if let Some(step) = &step {
            self.group.correct(self.game.pauses[step.pause].stage, (step.weight - weight) * f64::from(step.usual));
            recorder.steps(
                step,
                Outcome { ratio, won, work, ends_round: !matches!(stop, Stop::Paused(_)) },
                records.then_some(&self.draws.drawn),
            );
        }
        match stop {
            Stop::Paused(pause) => return Ok(self.decide(pause, weight, won, recorder)),
            _ if is_held_back => {}
            Stop::Over => self.group.add_outcome(self.game.slot, self.player.position.ticks_won(), false, weight),
            Stop::Capped => {
                self.group.add_outcome(self.game.slot, self.player.position.ticks_won(), true, weight);
                self.play_past_cap(weight);
            }
        }
        Ok(None)
    }

    /// Adds the pending events to the group, and returns what they pay towards the goal.
    #[inline(always)]
    fn count_events(&mut self, weight: f64) -> f64 {
        let mut won = 0.0;
        for &event in &self.draws.pending.events {
            let is_sought = |stage: usize| !matches!(&self.plan.goal, Goal::Rtp(unknown) if !unknown[stage]);
            match event {
                Event::Paid { stage, ticks } if is_sought(stage) => won += ticks.to_f64(),
                Event::Luck { stage, .. } if !is_sought(stage) || matches!(self.plan.goal, Goal::Cap) => continue,
                Event::Luck { bets, .. } => won -= LUCK_LEFT_OUT * bets * self.game.slot.ticks as f64,
                _ => {}
            }
            self.group.add(event, weight);
        }
        self.draws.pending.events.clear();
        won
    }

    /// Splits or drops a path that has come to a pause, and returns its next step if it goes on.
    #[inline(always)]
    fn decide(&mut self, pause: PauseId, mut weight: f64, won: f64, recorder: &mut impl Recorder) -> Option<Step> {
        let (plan, mut levels) = (&self.plan.pauses[pause], [0; MOST_MEASURES]);
        let levels = &mut levels[..self.game.pauses[pause].measures.len()];
        self.player.position.measure(self.game, pause, levels);
        let from = recorder.pauses(pause, levels);
        let Some(judged @ [mean, spread]) =
            plan.worth.as_ref().map(|worth| worth.at(levels)).filter(|judged| (judged[0] + judged[1]).is_finite())
        else {
            return Some(Step { pause, from, weight, usual: 0.0, won });
        };
        let (copies, usual) = (weight as f32 * plan.copies * spread, plan.usual(judged));
        if copies > SPLIT_ABOVE && self.waiting < MOST_WAITING && self.group.work < self.splits_until {
            let copies = (copies.min(MOST_COPIES) + 0.5) as u32;
            let step = Step { pause, from, weight: weight / f64::from(copies), usual, won };
            self.split(step, copies - 1);
            return Some(step);
        }
        let wanted = weight as f32 * plan.copies * (spread * spread + (MISJUDGED * mean).powi(2)).sqrt();
        let survival = f64::from(wanted).max(weight.max(1.0) / MOST_WEIGHT);
        if survival < DROP_BELOW.into() {
            let after = if self.draws.rng().unit() < survival { weight / survival } else { 0.0 };
            self.group.correct(self.game.pauses[pause].stage, (weight - after) * f64::from(mean));
            weight = after;
        }
        (weight > 0.0).then_some(Step { pause, from, weight, usual, won })
    }

    #[inline(never)]
    fn split(&mut self, step: Step, copies_left: u32) {
        let (position, pending) = (&self.player.position, &self.draws.pending);
        match self.splits.get_mut(self.waiting) {
            Some(split) => {
                split.position.copy_from(position);
                split.pending.copy_from(pending);
                (split.step, split.copies_left) = (step, copies_left);
            }
            None => self.splits.push(Split { position: position.clone(), pending: pending.clone(), step, copies_left }),
        }
        self.waiting += 1;
    }

    /// Goes back to the latest split that has a copy left, and returns that copy's step.
    #[inline]
    fn next_copy(&mut self) -> Option<Step> {
        let split = &mut self.splits[self.waiting.checked_sub(1)?];
        self.player.position.copy_from(&split.position);
        self.draws.pending.copy_from(&split.pending);
        split.copies_left -= 1;
        self.waiting -= usize::from(split.copies_left == 0);
        Some(split.step)
    }

    /// Plays the rest of a capped path at its natural odds, for the figures that are taken before the cap.
    #[inline(never)]
    fn play_past_cap(&mut self, weight: f64) {
        self.group.stops_at_cap |= !self.plan.plays_past_cap;
        let last_spin = self.player.position.spins().saturating_add(MOST_SPINS_PAST_CAP);
        let mut stop = if self.group.stops_at_cap {
            None
        } else {
            self.player.lift_cap(&mut self.draws).ok().map(|()| Stop::Capped)
        };
        while stop.is_some_and(|stop| stop != Stop::Over) {
            self.group.work += USUAL_WORK;
            // A mistake that the cap always comes before is none.
            stop = self.player.play_on(&mut self.draws).ok().filter(|_| self.player.position.spins() < last_spin);
        }
        self.group.stops_at_cap |= stop.is_none();
        self.draws.pending.events.drain(..).for_each(|event| self.group.add(event, weight));
    }
}
