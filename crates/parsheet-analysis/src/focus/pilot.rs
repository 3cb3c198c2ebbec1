//! Learning the tilts of one route, by the cross-entropy method.
//!
//! In each turn a pilot plays some rounds and scores how near each came to the event. It takes the highest score whose
//! rounds are still enough to learn from, and tilts the odds towards what those rounds chose. The true chance of that
//! level is `sum of the weights of its rounds / rounds played`. Levels rise from turn to turn until the level is the
//! event itself, whose score is infinite.

use super::Search;
use super::fit::{add, refit};
use super::goal::Goal;
use super::mixture::{Component, Mixture};
use super::progress::RouteTracker;
use super::routes::Routes;
use super::tilt::{ChoiceCounts, Tilts};
use parsheet_model::{Fault, Ratio, Stage, StageId};
use parsheet_play::Player;
use rayon::prelude::*;
use std::ops::Range;

const ROUNDS_IN_PART: u64 = 8_000;
const MOST_TURNS: u64 = 50;
/// A pilot may make this many choices in all for each round of its largest turn.
const MOST_WORK: u64 = 1_000;
/// A level counts as progress if its chance is at least this share below that of the level before.
const STRIDE: f64 = 0.4;
/// The next level is guessed to be this many times the win of the last.
const AIM: f64 = 1.6;
/// A pilot gives up after this many turns without progress at its most rounds.
const MOST_STALLS: u32 = 3;
/// No level may be rarer than the first chance, and a search for the largest win ends below the second. A float must
/// hold their squares.
const LEAST_CHANCES: (f64, f64) = (1e-140, 1e-80);
/// Where spins can be added without limit there is no largest win, so the search ends while its odds can still be told.
const LEAST_CHANCES_WITHOUT_LIMIT: (f64, f64) = (1e-14, 1e-10);

/// One round of a pilot.
#[derive(Clone, Copy)]
struct Trial {
    score: f64,
    weight: f64,
    measure: [f64; 2],
    win: Ratio,
}

/// The rounds of a turn that reach a score, as the sums of their weights and of their squared weights.
#[derive(Clone, Copy)]
struct Level {
    score: f64,
    weights: f64,
    squares: f64,
}

impl Level {
    /// Returns a level for each distinct score, starting with the highest.
    fn all(trials: &[Trial]) -> Vec<Level> {
        let mut sorted: Vec<(f64, f64)> = trials.iter().map(|trial| (trial.score, trial.weight)).collect();
        sorted.sort_unstable_by(|one, other| other.0.total_cmp(&one.0));
        let (mut weights, mut squares) = (0.0, 0.0);
        let level = |alike: &[(f64, f64)]| {
            alike.iter().for_each(|&(_, weight)| (weights, squares) = (weights + weight, squares + weight * weight));
            Level { score: alike[0].0, weights, squares }
        };
        sorted.chunk_by(|one, other| one.0 == other.0).map(level).collect()
    }

    /// Returns the effective sample size, which is `(sum of weights)² / sum of squared weights`.
    fn sample_size(&self) -> f64 {
        self.weights * self.weights / self.squares
    }
}

/// The results of one parallel part of a turn.
#[derive(Default)]
struct TurnPart {
    trials: Vec<Trial>,
    work: u64,
    /// The choices, and the events by route, are counted only when the nearest rounds are played again.
    choices: ChoiceCounts,
    events_by_route: Vec<u64>,
}

/// The learner of the tilts for one route.
pub(super) struct Pilot<'a> {
    pub route: usize,
    pub pooled: &'a [StageId],
    pub tilts: Tilts,
    choices: ChoiceCounts,
    /// The score that the pilot has learnt to reach.
    reached: f64,
    /// The true chance of reaching that score. The event by this route is no likelier.
    pub chance: f64,
    /// The means of [`Goal::measure`] by this route.
    pub means: [f64; 2],
    /// The effective sample size of the rounds that had the event, over all the rounds of their turn.
    pub efficiency: f64,
    /// The largest win of any of its rounds.
    largest_win: Ratio,
    /// The least win among the rounds of its latest level, which its tilts make common.
    common_win: Ratio,
    /// For each route, how many of the rounds that this pilot has learnt from came to the event by it.
    pub events_by_route: Vec<u64>,
    pub rounds_played: u64,
    /// The number of rounds in its next turn.
    rounds: u64,
    turns: u64,
    turns_left: u64,
    work_left: u64,
    /// The number of turns at its most rounds that made no progress.
    stalls: u32,
    refinements_left: u32,
}

impl<'a> Pilot<'a> {
    pub fn new(search: &Search, routes: &Routes, route: usize, pooled: &'a [StageId]) -> Pilot<'a> {
        Pilot {
            route,
            pooled,
            tilts: Tilts::default(),
            choices: ChoiceCounts::default(),
            reached: f64::MIN,
            chance: 1.0,
            means: [0.0; 2],
            efficiency: 0.0,
            largest_win: Ratio::ZERO,
            common_win: Ratio::ZERO,
            events_by_route: vec![0; routes.all.len()],
            rounds_played: 0,
            rounds: search.effort.first_rounds,
            turns: 0,
            turns_left: MOST_TURNS,
            work_left: MOST_WORK * search.effort.most_rounds,
            stalls: 0,
            refinements_left: search.effort.refinements,
        }
    }

    pub fn has_seen_event(&self) -> bool {
        self.means[0] > 0.0
    }

    pub fn has_learnt_event(&self) -> bool {
        self.reached == f64::INFINITY
    }

    pub fn is_done(&self) -> bool {
        self.refinements_left == 0 || self.stalls >= MOST_STALLS || self.turns_left == 0 || self.work_left == 0
    }

    /// Returns the largest win whose odds can be estimated. If wins were still growing when the pilot stopped, that is
    /// the win that it makes common.
    pub fn top_win(&self) -> Ratio {
        if self.stalls >= MOST_STALLS { self.largest_win } else { self.common_win }
    }

    pub fn common_win(&self) -> Ratio {
        self.common_win
    }

    /// Lets the pilot go on towards a goal that has been lowered to this win, if it has come that far.
    pub fn lower_goal(&mut self, search: &Search, win: Ratio) {
        if self.largest_win >= win {
            self.reached = self.reached.min(win.to_f64());
            (self.stalls, self.turns_left) = (0, 2 * u64::from(search.effort.refinements));
            self.work_left = MOST_WORK * search.effort.most_rounds;
        }
    }

    /// Plays one turn, chooses the next level and learns from its rounds. If no level is progress and the rounds of a
    /// turn can still be doubled, it only doubles them.
    pub fn take_turn(&mut self, search: &Search, goal: Goal, routes: &Routes) -> Result<(), Fault> {
        (self.turns, self.turns_left) = (self.turns + 1, self.turns_left - 1);
        let parts = self.in_parts(|part| self.play(search, goal, routes, part, None))?;
        if search.control.is_cancelled() {
            return Ok(());
        }
        let trials: Vec<Trial> = parts.iter().flat_map(|part| &part.trials).copied().collect();
        let rounds = trials.len() as f64;
        self.rounds_played += self.rounds;
        self.work_left = self.work_left.saturating_sub(parts.iter().map(|part| part.work).sum());
        let largest_win = trials.iter().map(|trial| trial.win).fold(self.largest_win, Ratio::max);
        let has_grown = std::mem::replace(&mut self.largest_win, largest_win) < largest_win;
        let levels = Level::all(&trials);
        if levels[0].score == f64::INFINITY {
            let events = trials.iter().filter(|trial| trial.score == f64::INFINITY);
            let sum = |part: usize| events.clone().map(|trial| trial.weight * trial.measure[part]).sum::<f64>();
            (self.means, self.efficiency) = ([sum(0) / rounds, sum(1) / rounds], levels[0].sample_size() / rounds);
        }

        let so_far = levels.iter().rfind(|level| level.score >= self.reached);
        let of_reached = so_far.map_or(0.0, |level| level.weights);
        let is_endless = |stage: &Stage| stage.has_unlimited_spins();
        let has_no_limit = search.slot.stages_of(search.mode).iter().any(|&id| is_endless(&search.slot.stages[id]));
        let least = if has_no_limit && goal == Goal::LARGEST_WIN { LEAST_CHANCES_WITHOUT_LIMIT } else { LEAST_CHANCES };
        let next_level = |sample_size: f64| {
            let level =
                levels.iter().find(|level| level.sample_size() >= sample_size && level.weights >= least.0 * rounds)?;
            (level.score == f64::INFINITY || level.weights <= (1.0 - STRIDE) * of_reached).then_some(level)
        };
        let mut chosen = next_level(search.effort.sample_size);
        if chosen.is_none() && self.rounds < search.effort.most_rounds {
            self.rounds *= 2;
            return Ok(());
        } else if chosen.is_none() {
            // Few rounds teach little, but that is the only way up to an event that hasn't been seen.
            if !self.has_seen_event() {
                chosen = next_level(search.effort.sample_size / 8.0).or_else(|| next_level(1.0));
            } else if self.pooled.is_empty() {
                chosen = next_level(search.effort.sample_size / 8.0);
            }
            let seeks_largest_win = goal == Goal::LARGEST_WIN && has_grown;
            self.stalls += u32::from(chosen.is_none() && !seeks_largest_win);
        }
        if goal == Goal::LARGEST_WIN && chosen.is_some_and(|level| level.weights < least.1 * rounds) {
            self.turns_left = 0;
        }
        match chosen.or(so_far) {
            Some(level) => self.learn(search, goal, routes, &trials, level),
            None => Ok(()),
        }
    }

    /// Plays the rounds of this level again, and tilts the odds towards their choices.
    fn learn(
        &mut self,
        search: &Search,
        goal: Goal,
        routes: &Routes,
        trials: &[Trial],
        level: &Level,
    ) -> Result<(), Fault> {
        let is_event = level.score == f64::INFINITY;
        // Both the hits and the pay of a label are estimated, so a round counts by its share of each.
        let value = |trial: &Trial| match is_event {
            _ if trial.score < level.score => 0.0,
            true => trial.weight * (trial.measure[0] / self.means[0] + trial.measure[1] / self.means[1].max(1e-300)),
            false => trial.weight,
        };
        let mut values: Vec<f64> = trials.iter().map(value).collect();
        // The values are scaled to add up to their effective sample size, which is what the turn then counts for.
        let scale = values.iter().sum::<f64>() / values.iter().map(|value| value * value).sum::<f64>();
        if !scale.is_finite() {
            // The chances have become too small for a float.
            self.turns_left = 0;
            return Ok(());
        }
        values.iter_mut().for_each(|value| *value *= scale);
        let parts = self.in_parts(|part| self.play(search, goal, routes, part, Some((&values, is_event))))?;
        // Turns at one level all sample one law, so their choices add up.
        if level.score != self.reached {
            self.choices = ChoiceCounts::default();
        }
        for part in parts {
            self.events_by_route.iter_mut().zip(part.events_by_route).for_each(|(sum, more)| *sum += more);
            add(&mut self.choices, part.choices);
        }
        refit(&mut self.tilts, &self.choices);
        self.tilts.aim = goal.ticks().map_or(0.0, |ticks| (AIM * level.score).min(ticks));
        let nearest = trials.iter().filter(|trial| trial.score >= level.score);
        self.common_win = nearest.map(|trial| trial.win).min().unwrap_or_default();
        (self.reached, self.chance) = (level.score, level.weights / trials.len() as f64);
        if is_event {
            self.refinements_left -= 1;
            // The tilted odds make the event commoner, so the next turn may need fewer rounds.
            if self.pooled.is_empty() {
                self.rounds = (self.rounds / 2).max(search.effort.first_rounds);
            }
        }
        Ok(())
    }

    fn in_parts(&self, work: impl Fn(Range<u64>) -> Result<TurnPart, Fault> + Sync) -> Result<Vec<TurnPart>, Fault> {
        let parts = (0..self.rounds.div_ceil(ROUNDS_IN_PART))
            .into_par_iter()
            .map(|part| work(part * ROUNDS_IN_PART..self.rounds.min((part + 1) * ROUNDS_IN_PART)));
        parts.collect::<Vec<_>>().into_iter().collect()
    }

    /// Plays some rounds of the current turn. Each round has its own generator, so the nearest ones can be played again
    /// to count their choices. For that, `again` holds a value for each round of the turn, which is 0 for a round to
    /// skip, and says whether the other rounds came to the event.
    fn play(
        &self,
        search: &Search,
        goal: Goal,
        routes: &Routes,
        rounds: Range<u64>,
        again: Option<(&[f64], bool)>,
    ) -> Result<TurnPart, Fault> {
        // A kernel skips the rules that can't fire, and so hides how near they came. Only a pool needs one.
        let is_past_rules = self.has_learnt_event() || goal.ticks().is_some() && self.reached >= 0.0;
        let kernels = if is_past_rules || !self.pooled.is_empty() { search.kernels } else { &search.plain };
        let mut player = Player::new(search.slot, search.mode, kernels);
        let explores = goal.ticks().is_none() || !self.has_learnt_event();
        let exploring = if explores { search.effort.exploring } else { 0.0 };
        let components = [Component { tilts: &self.tilts, exploring, share: 1.0 }];
        let turn = (2 * self.route as u64 + u64::from(self.pooled.is_empty())) << 16 | self.turns;
        let mut played = TurnPart { events_by_route: vec![0; routes.all.len()], ..TurnPart::default() };
        let mut chance = Mixture::new(search.mode, &components, self.pooled, search.rng("pools", turn, rounds.start));
        let mut tracker = match again {
            None => RouteTracker::for_pilot(search.slot, goal, routes, self.route),
            Some((_, is_event)) => {
                RouteTracker::new(search.slot, goal, routes, 0..if is_event { routes.all.len() } else { 0 })
            }
        };
        if again.is_some() {
            chance.notes = Some((&mut played.choices, 0.0));
        }
        for number in rounds {
            if let (Some((values, _)), Some((_, weight))) = (again, &mut chance.notes) {
                *weight = values[number as usize];
                if *weight == 0.0 {
                    continue;
                }
            }
            chance.rng = search.rng("pilot", turn, number);
            chance.start_round();
            player.start_batch();
            tracker.start_round();
            let round = player.play(&mut chance, &mut tracker)?;
            if again.is_some() {
                tracker.routes_to_event(round, chance.entry).for_each(|route| played.events_by_route[route] += 1);
                continue;
            }
            let tries = chance.before_given().map_or(1.0, |_| search.tries[chance.entry]);
            played.trials.push(Trial {
                score: tracker.score(round, chance.entry),
                weight: chance.weight() * tries,
                measure: goal.measure(round),
                win: if round.void { Ratio::ZERO } else { round.win },
            });
            if search.control.is_cancelled() {
                break;
            }
        }
        played.work = chance.work;
        Ok(played)
    }
}
