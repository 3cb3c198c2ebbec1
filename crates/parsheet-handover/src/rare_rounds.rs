//! Drawing rounds that are too rare to wait for, with an estimate of their chance, by subset simulation.

use crate::choices::Pick;
use crate::find::{Candidate, NATURAL_CHOICES, PARTS};
use crate::mode_setup::ModeSetup;
use crate::nearness::Aim;
use crate::tape::Recorder;
use parsheet_model::Fault;
use parsheet_play::Rng;
use rayon::prelude::*;

/// Subset simulation keeps from so many to so many rounds at each level. About a fifth of them seed the next.
pub(super) const POPULATION: [usize; 2] = [150, 600];
/// The Markov chain that varies a seed takes so many steps: as many as `CHAIN_CHOICES` allow for rounds of its length.
const STEPS: [usize; 2] = [10, 60];
const CHAIN_CHOICES: usize = 5_000;
const MOST_LEVELS: u64 = 60;
/// Subset simulation gives up after this many levels in a row that came no nearer.
const IDLE_LEVELS: u32 = 4;

impl ModeSetup<'_> {
    /// Returns rounds that meet the aim, nearly as they would come naturally, and an estimate of their chance.
    ///
    /// The method is subset simulation. At each level of `size` rounds, those within a smaller distance of the aim are kept. Each
    /// is varied by a Markov chain that preserves the natural law of rounds within that distance. The chance is the
    /// product of the shares that were kept, down to a distance of 0.
    pub(super) fn draw_rare(&self, aim: &Aim, purpose: u64, size: usize) -> Result<(Vec<Vec<Pick>>, f64), Fault> {
        let nearest = |near: &mut Vec<Candidate>, count: usize| {
            near.sort_by(|one, other| one.0.total_cmp(&other.0));
            near.truncate(count);
        };
        let start = |part: u64| {
            let (mut recorder, mut near, mut rounds, mut work, mut worst) =
                (Recorder::new(self, self.rng(purpose, part)), Vec::new(), 0, 0, f64::MAX);
            while work < NATURAL_CHOICES / PARTS / 4 * size as u64 / POPULATION[1] as u64
                && !self.control.is_cancelled()
            {
                let distance = recorder.record(|| aim.tracker())?.distance(recorder.round());
                near.extend((distance < worst).then(|| (distance, recorder.tape().clone())));
                if near.len() == 2 * size {
                    nearest(&mut near, size);
                    worst = near[size - 1].0;
                }
                (rounds, work) = (rounds + 1, work + 1 + recorder.picks().len() as u64);
            }
            Ok((near, rounds))
        };
        let (parts, rounds): (Vec<Vec<Candidate>>, Vec<u64>) =
            (0..PARTS).into_par_iter().map(start).collect::<Result<Vec<_>, Fault>>()?.into_iter().unzip();
        let mut population = parts.concat();
        nearest(&mut population, size);
        let mut chance = population.len() as f64 / rounds.iter().sum::<u64>().max(1) as f64;
        let (mut last_limit, mut idle) = (f64::INFINITY, 0);
        for level in (1..=MOST_LEVELS).take_while(|_| !self.control.is_cancelled()) {
            nearest(&mut population, size);
            let Some(furthest) = population.last().map(|near| near.0) else { break };
            // Where most rounds tie, the level goes just past them.
            let mut distances = population.iter().take(size / 5).map(|near| near.0);
            let limit = distances.rfind(|&distance| distance < furthest).unwrap_or(furthest);
            let seeds = &population[..population.partition_point(|near| near.0 <= limit)];
            chance *= seeds.len() as f64 / population.len() as f64;
            (idle, last_limit) = (if limit < last_limit { 0 } else { idle + 1 }, limit);
            if idle == IDLE_LEVELS {
                break;
            }
            let length = seeds.iter().map(|seed| seed.1.length()).sum::<usize>().div_ceil(seeds.len()).max(1);
            let steps = (CHAIN_CHOICES / length).clamp(STEPS[0], STEPS[1]);
            let vary = |place: usize| {
                self.vary(
                    aim,
                    &seeds[place % seeds.len()],
                    (limit, steps),
                    self.rng(purpose, (level << 32) + place as u64),
                )
            };
            let picks: Vec<Vec<Pick>>;
            (population, picks) =
                (0..size).into_par_iter().map(vary).collect::<Result<Vec<_>, Fault>>()?.into_iter().unzip();
            if limit == 0.0 {
                return Ok((picks, chance));
            }
        }
        Ok((Vec::new(), 0.0))
    }

    /// Runs a Metropolis chain from `seed`, among the rounds within `limit` of the aim. A step redraws `k` words of the
    /// tape, and one that stays within the limit is accepted with chance `(length before / length after)^k`.
    fn vary(
        &self,
        aim: &Aim,
        seed: &Candidate,
        (limit, steps): (f64, usize),
        rng: Rng,
    ) -> Result<(Candidate, Vec<Pick>), Fault> {
        let (mut recorder, mut now) = (Recorder::new(self, rng), seed.clone());
        for _ in 0..steps {
            let ((tape, changed), mut tracker) = (now.1.mutated(false, recorder.rng()), aim.tracker());
            let distance = recorder.replay(tape, &mut tracker)?.then(|| tracker.distance(recorder.round()));
            // A word is picked more rarely in a longer round, which the way back must make up for.
            let back = (now.1.length() as f64 / recorder.tape().length().max(1) as f64).powi(changed);
            if let Some(distance) = distance.filter(|&distance| distance <= limit && recorder.rng().unit() < back) {
                now = (distance, recorder.tape().clone());
            }
        }
        recorder.replay(now.1.clone(), &mut ())?;
        Ok((now, recorder.picks().to_vec()))
    }
}
