//! Learning the tilts: play, keep the rounds that came nearest, and bend each site towards what those chose.

use super::Search;
use super::fit::{add, refit};
use super::goal::{Goal, Scorer};
use super::tilt::{Choices, Tilted, Tilts};
use parsheet_model::{Fault, Ratio};
use parsheet_play::{Kernels, Player, Rng};
use rayon::prelude::*;
use std::ops::Range;

/// The rounds of the first turn. They double where that is too few.
const ROUNDS: u64 = 16_000;
const MOST_ROUNDS: u64 = 512_000;
const ROUNDS_IN_PART: u64 = 8_000;
const MOST_TURNS: u64 = 50;
/// The rounds that are learnt from should be worth this many plain ones.
const WORTH: f64 = 200.0;
/// A level is progress if it leaves behind this much of the chance of the one before.
const STRIDE: f64 = 0.4;
/// The next level is guessed to be this many times the win of the last.
const AIM: f64 = 1.6;
/// Turns at the event itself, and turns without progress at the most rounds.
const REFINEMENTS: u32 = 4;
const MOST_STALLS: u32 = 4;

/// A pilot round: its score, its weight and its win in ticks.
type Trial = (f64, f64, Ratio);

/// The rounds that score at least so much.
#[derive(Clone, Copy)]
struct Level {
    score: f64,
    weights: f64,
    squares: f64,
}

impl Level {
    /// From the highest.
    fn all(trials: &[Trial]) -> Vec<Level> {
        let mut sorted: Vec<(f64, f64)> = trials.iter().map(|trial| (trial.0, trial.1)).collect();
        sorted.sort_by(|one, other| other.0.total_cmp(&one.0));
        let (mut weights, mut squares) = (0.0, 0.0);
        let level = |alike: &[(f64, f64)]| {
            alike.iter().for_each(|&(_, weight)| (weights, squares) = (weights + weight, squares + weight * weight));
            Level { score: alike[0].0, weights, squares }
        };
        sorted.chunk_by(|one, other| one.0 == other.0).map(level).collect()
    }

    fn worth(&self) -> f64 {
        self.weights * self.weights / self.squares
    }
}

impl Search<'_> {
    /// `None` if the event was never reached. A goal above the largest win is lowered to the largest found.
    pub(super) fn learn(&self, goal: &mut Goal) -> Result<Option<Tilts>, Fault> {
        let has_kernel = self.slot.stages_of(self.mode).into_iter().any(|stage| self.kernels.of(stage).is_some());
        let sifts = has_kernel && matches!(goal, Goal::Win { .. });
        let (mut tilts, mut choices) =
            (Tilts { sifts_for: sifts.then_some(f64::MAX), ..Tilts::default() }, Choices::default());
        let mut rounds = ROUNDS;
        let (mut reached, mut largest, mut refinements, mut stalls, mut was_seen) =
            (f64::MIN, Ratio::ZERO, 0, 0, false);
        for turn in 1..=MOST_TURNS {
            if self.control.is_cancelled() || refinements == REFINEMENTS || stalls >= MOST_STALLS && was_seen {
                break;
            }
            self.control.report(turn, MOST_TURNS);
            let explores = refinements == 0;
            let trials = self
                .in_parts(rounds, |part| {
                    self.trials(goal, &tilts, (turn, part.start), explores, part.map(|round| (round, 0.0)), None)
                })?
                .concat();
            let levels = Level::all(&trials);
            let has_grown = trials.iter().any(|trial| trial.2 > largest);
            (largest, was_seen) = (
                trials.iter().map(|trial| trial.2).fold(largest, Ratio::max),
                was_seen || levels[0].score == f64::INFINITY,
            );

            let of_reached = levels.iter().rfind(|level| level.score >= reached).map_or(0.0, |level| level.weights);
            let is_progress =
                |level: &&Level| level.score == f64::INFINITY || level.weights <= (1.0 - STRIDE) * of_reached;
            let highest = |worth: f64| levels.iter().find(|level| level.worth() >= worth);
            let mut chosen = highest(WORTH).filter(is_progress);
            if chosen.is_none() && rounds < MOST_ROUNDS {
                rounds *= 2;
                continue;
            } else if chosen.is_none() {
                // Few rounds teach little, but that is the only way up to an event that hasn't been seen.
                chosen = highest(1.0).filter(is_progress).filter(|_| !was_seen);
                stalls += u32::from(chosen.is_none() && (was_seen || !has_grown));
            }
            if let (Goal::Win { ticks }, false, MOST_STALLS..) = (&mut *goal, was_seen, stalls) {
                (*ticks, was_seen, stalls) = (largest, true, 0);
            } else if stalls >= MOST_STALLS {
                break;
            }
            let Some(level) = chosen.or(levels.iter().rfind(|level| level.score >= reached)) else { continue };
            let parts = self.in_parts(rounds, |part| {
                // Scaled so that a turn counts by what its rounds are worth.
                let weighted = |round: u64| (round, trials[round as usize].1 * level.weights / level.squares);
                let elite = part.clone().filter(|&round| trials[round as usize].0 >= level.score).map(weighted);
                let mut choices = Choices::default();
                self.trials(goal, &tilts, (turn, part.start), explores, elite, Some(&mut choices)).map(|_| choices)
            })?;
            // Turns at one level all sample one law, so their choices add up.
            if level.score != reached {
                choices = Choices::default();
            }
            parts.into_iter().for_each(|part| add(&mut choices, part));
            refit(&mut tilts, &choices);
            if let (Some(aim), Goal::Win { ticks }) = (&mut tilts.sifts_for, &goal) {
                *aim = (AIM * level.score).min(ticks.to_f64());
            }
            (reached, refinements) = (level.score, refinements + u32::from(level.score == f64::INFINITY));
        }
        Ok(was_seen.then_some(tilts))
    }

    fn in_parts<T: Send>(
        &self,
        rounds: u64,
        work: impl Fn(Range<u64>) -> Result<T, Fault> + Sync,
    ) -> Result<Vec<T>, Fault> {
        let parts = (0..rounds / ROUNDS_IN_PART)
            .into_par_iter()
            .map(|part| work(part * ROUNDS_IN_PART..(part + 1) * ROUNDS_IN_PART));
        parts.collect::<Vec<_>>().into_iter().collect()
    }

    /// Each round has its own generator, so the elite can be played again to note their choices, with a weight each.
    fn trials(
        &self,
        goal: &Goal,
        tilts: &Tilts,
        (turn, part): (u64, u64),
        explores: bool,
        rounds: impl Iterator<Item = (u64, f64)>,
        notes: Option<&mut Choices>,
    ) -> Result<Vec<Trial>, Fault> {
        // A kernel skips the rules that can't fire, and so hides how near they came.
        let plain = Kernels::none();
        let needs_rules = matches!(goal, Goal::Label { .. })
            && explores
            && self.mode.entries.possible().all(|(entry, _)| entry.given.is_none());
        let mut player = Player::new(self.slot, self.mode, if needs_rules { &plain } else { self.kernels });
        let mut chance =
            Tilted::new(tilts, Rng::new(self.run.seed, self.run.stream.wrapping_sub(turn), part), explores);
        chance.notes = notes.map(|notes| (notes, 0.0));
        let trial = |(round, weight): (u64, f64)| {
            chance.rng = Rng::new(self.run.seed, self.run.stream.wrapping_add(turn), round);
            chance.notes.iter_mut().for_each(|notes| notes.1 = weight);
            chance.start_round();
            player.start_batch();
            let mut scorer = Scorer::new(self.slot, goal);
            let round = player.play(&mut chance, &mut scorer)?;
            Ok((scorer.score(round), chance.weight, round.win))
        };
        rounds.map(trial).collect()
    }
}
