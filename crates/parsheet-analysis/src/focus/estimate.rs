//! Playing weighted rounds until the estimate is precise enough.

use super::Search;
use super::given::mean_tries;
use super::goal::Goal;
use super::mixture::{Component, Mixture};
use super::progress::RouteTracker;
use super::routes::Routes;
use parsheet_model::{Fault, StageId};
use parsheet_play::Player;
use parsheet_stats::Figure;
use rayon::prelude::*;

const ROUNDS_IN_BATCH: u64 = 1_000;
const FIRST_BATCHES: u64 = 4;
const MOST_BATCHES_AT_ONCE: u64 = 128;
/// A run that hasn't had the event in this many batches is given up.
const MOST_EMPTY_BATCHES: u64 = 2_000;
/// An error is trusted only after this many events.
const FEWEST_EVENTS: f64 = 100.0;
/// An error is trusted only when no single sample moves the estimate by more than this much of the precision.
const MOST_FROM_ONE_SAMPLE: f64 = 0.3;

/// How the rounds of a stratum are played, and which of them count.
pub(super) enum Sampler<'a> {
    Natural,
    Tilted {
        components: Vec<Component<'a>>,
        pooled: &'a [StageId],
        routes: &'a Routes<'a>,
        /// The routes that are estimated apart from the rest.
        apart: Vec<usize>,
        /// If this is true, only rounds that come to the event by one of those routes count. If not, only the others
        /// do.
        counts_apart: bool,
    },
}

/// A part of the event that is estimated on its own.
pub(super) struct Stratum<'a> {
    sampler: Sampler<'a>,
    batches: u64,
    sums: Samples,
}

impl Stratum<'_> {
    pub fn new(sampler: Sampler) -> Stratum {
        Stratum { sampler, batches: 0, sums: Samples::default() }
    }
}

/// Sums over the samples, of the hits or of the pay.
#[derive(Clone, Copy, Default)]
struct Moments {
    sum: f64,
    squares: f64,
    /// The largest single sample.
    heaviest: f64,
}

/// The running totals of a stratum, or of one batch.
#[derive(Clone, Copy, Default)]
struct Samples {
    /// The number of rounds. A try that fails a mode's `given` is a sample, but not a round.
    rounds: u64,
    events: u64,
    /// The number of independent samples. A sample is one try, or a whole batch if its rounds share pools of spins.
    samples: u64,
    moments: [Moments; 2],
}

impl Samples {
    fn add_sample(&mut self, amounts: [f64; 2]) {
        let moments = amounts.map(|amount| Moments { sum: amount, squares: amount * amount, heaviest: amount });
        self.add(&Samples { rounds: 0, events: 0, samples: 1, moments });
    }

    fn add(&mut self, other: &Samples) {
        self.rounds += other.rounds;
        self.events += other.events;
        self.samples += other.samples;
        for (own, other) in self.moments.iter_mut().zip(other.moments) {
            own.sum += other.sum;
            own.squares += other.squares;
            own.heaviest = own.heaviest.max(other.heaviest);
        }
    }

    fn as_one_sample(&self) -> Samples {
        let mut one = Samples { rounds: self.rounds, events: self.events, ..Samples::default() };
        one.add_sample(self.moments.map(|moments| moments.sum / self.samples as f64));
        one
    }

    /// Returns the mean hits and the mean pay. Each error is at least `mean / samples`, since an error of 0 from
    /// samples that are all alike would claim certainty.
    fn means(&self) -> [Figure; 2] {
        let samples = self.samples.max(1);
        self.moments.map(|Moments { sum, squares, .. }| {
            let mean = Figure::sample_mean(sum, squares, samples);
            Figure::simulated(mean.value, mean.error().max(mean.value / samples as f64))
        })
    }

    /// Returns the factor by which the stratum's rounds must grow. The stratum is done when that is at most 1.
    ///
    /// The allowed error is `precision × total`, and each stratum gets an equal share of its square. So the factor is
    /// `strata × (error / allowed)²`, or more if [`FEWEST_EVENTS`] or [`MOST_FROM_ONE_SAMPLE`] demands it.
    fn shortfall(&self, totals: &[Figure; 2], strata: usize, precision: f64) -> f64 {
        let mut shortfall = FEWEST_EVENTS / self.events as f64;
        for ((mean, moments), total) in self.means().iter().zip(self.moments).zip(totals) {
            let allowed = precision * total.value;
            if allowed > 0.0 {
                shortfall = shortfall.max(strata as f64 * (mean.error() / allowed).powi(2));
                shortfall = shortfall.max(moments.heaviest / self.samples as f64 / allowed / MOST_FROM_ONE_SAMPLE);
            }
        }
        shortfall
    }
}

pub(super) struct Estimate {
    /// The means of [`Goal::measure`].
    pub means: [Figure; 2],
    pub rounds: u64,
    pub events: u64,
    pub converged: bool,
}

/// Adds up the means of the strata. The strata are independent, so their variances add up too.
fn totals(strata: &[Stratum]) -> [Figure; 2] {
    [0, 1].map(|part| {
        let means = strata.iter().map(|stratum| stratum.sums.means()[part].clone());
        let (value, error) = means.fold((0.0, 0.0), |sum, mean| (sum.0 + mean.value, mean.error().hypot(sum.1)));
        Figure::simulated(value, error)
    })
}

impl Search<'_> {
    /// Plays batches in each stratum until it is precise enough, is given up, or has used its share of the rounds.
    pub(super) fn estimate(&self, goal: Goal, mut strata: Vec<Stratum>) -> Result<Estimate, Fault> {
        let count = strata.len();
        let most_rounds = self.run.rounds.div_ceil(count as u64);
        let mut is_playing = true;
        while is_playing && !self.control.is_cancelled() {
            is_playing = false;
            let totals = totals(&strata);
            for (number, Stratum { sampler, batches: done, sums }) in strata.iter_mut().enumerate() {
                let shortfall = sums.shortfall(&totals, count, self.precision);
                let is_hopeless = sums.events == 0 && *done >= MOST_EMPTY_BATCHES;
                if shortfall <= 1.0 || is_hopeless || *done * ROUNDS_IN_BATCH >= most_rounds {
                    continue;
                }
                let wanted =
                    if *done == 0 { FIRST_BATCHES } else { (*done as f64 * 1.05 * shortfall).min(1e12) as u64 };
                self.control.report(*done * ROUNDS_IN_BATCH, (wanted * ROUNDS_IN_BATCH).min(most_rounds));
                let more = (wanted - *done).clamp(2, (3 * *done).clamp(FIRST_BATCHES, MOST_BATCHES_AT_ONCE));
                let batches = *done..(*done + more).min(most_rounds.div_ceil(ROUNDS_IN_BATCH));
                (*done, is_playing) = (batches.end, true);
                let play = |batch: u64| {
                    let rounds = ROUNDS_IN_BATCH.min(most_rounds - batch * ROUNDS_IN_BATCH);
                    self.batch(goal, sampler, (number as u64, batch), rounds)
                };
                for part in batches.into_par_iter().map(play).collect::<Vec<_>>() {
                    sums.add(&part?);
                }
            }
        }
        let means = totals(&strata);
        Ok(Estimate {
            rounds: strata.iter().map(|stratum| stratum.sums.rounds).sum(),
            events: strata.iter().map(|stratum| stratum.sums.events).sum(),
            converged: strata.iter().all(|stratum| stratum.sums.shortfall(&means, count, self.precision) <= 1.0),
            means,
        })
    }

    /// Plays some natural rounds, and returns the share of them that had the event.
    pub(super) fn natural_share(&self, goal: Goal, rounds: u64) -> Result<f64, Fault> {
        let sums = self.batch(goal, &Sampler::Natural, (u64::MAX, 0), rounds)?;
        Ok(sums.events as f64 / rounds as f64)
    }

    fn batch(
        &self,
        goal: Goal,
        sampler: &Sampler,
        (stratum, batch): (u64, u64),
        rounds: u64,
    ) -> Result<Samples, Fault> {
        let mut player = Player::new(self.slot, self.mode, self.kernels);
        let (mut rng, mut sums) = (self.rng("estimate", stratum, batch), Samples::default());
        let Sampler::Tilted { components, pooled, routes, apart, counts_apart } = sampler else {
            while sums.samples < rounds && !self.control.is_cancelled() {
                let amounts = goal.measure(player.play(&mut rng, &mut ())?);
                (sums.rounds, sums.events) = (sums.rounds + 1, sums.events + u64::from(amounts[0] > 0.0));
                sums.add_sample(amounts);
            }
            return Ok(sums);
        };
        let mut chance = Mixture::new(self.mode, components, pooled, rng);
        let mut tracker = RouteTracker::new(self.slot, goal, routes, apart.iter().copied());
        let (mut counter, mut counter_rng) = (None, self.rng("counting tries", stratum + 1, batch));
        while sums.samples < rounds && !self.control.is_cancelled() {
            chance.start_round();
            tracker.start_round();
            let round = player.play(&mut chance, &mut tracker)?;
            sums.rounds += u64::from(!round.void);
            if !goal.is_met(round) || tracker.routes_to_event(round, chance.entry).next().is_some() != *counts_apart {
                sums.add_sample([0.0; 2]);
                continue;
            }
            let mut weight = chance.weight();
            if let Some(before) = chance.before_given() {
                let counter = counter.get_or_insert_with(|| Player::new(self.slot, self.mode, self.kernels));
                weight *= mean_tries(counter, before, &mut counter_rng)?;
            }
            sums.events += 1;
            sums.add_sample(goal.measure(round).map(|amount| amount * weight));
        }
        Ok(match sums.samples {
            _ if pooled.is_empty() => sums,
            ROUNDS_IN_BATCH => sums.as_one_sample(),
            _ => Samples::default(),
        })
    }
}
