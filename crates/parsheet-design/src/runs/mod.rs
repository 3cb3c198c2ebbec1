//! Long simulations: to a precision, with checkpoints, and in shards.
//!
//! A run is a row of batches that are each seeded by their number and tallied in integers. So any split of that row adds
//! up to the very same result.

mod file;

use crate::engine::usage;
use crate::{Analysis, Engine};
use file::{Part, STREAM_VERSION, Saved, Terms};
use parsheet_model::Fault;
use parsheet_play::simulate::{BATCH, PLAYERS, Tally};
use parsheet_stats::significance::z_of;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Fewer rounds can miss the wins that make up the variance, and so look more precise than they are.
const FEWEST_FOR_PRECISION: u64 = 10_000_000;
const SAVE_EVERY: Duration = Duration::from_secs(2);

#[derive(Clone, Debug, Default)]
pub struct RunPlan {
    /// Of each mode; with a precision, the most.
    pub rounds: u64,
    /// Half the width of the RTP's 95% interval.
    pub precision: Option<f64>,
    pub shard: Option<(u32, u32)>,
    pub checkpoint: Option<PathBuf>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Simulation {
    #[serde(flatten)]
    pub analysis: Analysis,
    /// The figures are those of this shard alone.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<(u32, u32)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub precision: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub converged: Option<bool>,
}

fn joined(sum: Option<Tally>, more: &Tally) -> Result<Tally, Fault> {
    sum.map_or_else(|| Ok(more.clone()), |sum| sum.merged(more))
}

impl Engine<'_> {
    pub fn simulate_as(&self, modes: &[usize], plan: &RunPlan) -> Result<Simulation, Fault> {
        let terms = self.terms(modes, plan);
        let first_goal =
            plan.precision.map_or(plan.rounds, |_| plan.rounds.min(FEWEST_FOR_PRECISION.next_multiple_of(BATCH)));
        let part = |&mode: &usize| Part {
            goal: first_goal,
            next_batch: self.share(mode, first_goal, terms.shard).0,
            tally: None,
        };
        let mut saved = match plan.checkpoint.as_deref().filter(|path| path.exists()) {
            Some(path) => self.read_run(path, |_| terms.clone())?,
            None => Saved { parts: modes.iter().map(part).collect(), terms },
        };
        let mut tallies = Vec::new();
        for (at, &mode) in modes.iter().enumerate() {
            tallies.push(self.finish(mode, at, &mut saved, plan.checkpoint.as_deref())?);
        }
        let is_met = |(&mode, tally): (&usize, &Tally)| {
            plan.precision.is_none_or(|width| self.rounds_needed(mode, tally, width).is_none())
        };
        let converged = plan.precision.map(|_| modes.iter().zip(&tallies).all(is_met));
        Ok(Simulation {
            analysis: self.of_tallies(modes, &tallies),
            shard: plan.shard,
            precision: plan.precision,
            converged,
        })
    }

    /// The result that the run would have had in one piece, under the shards' own seed.
    pub fn merge(&self, paths: &[PathBuf]) -> Result<Analysis, Fault> {
        let mut shards: Vec<(&Path, Saved)> = Vec::new();
        for path in paths {
            let wanted = |own: &Terms| {
                let first = shards.first().map_or(own, |(_, first)| &first.terms);
                let Terms { stream_version, model_hash, variant, parameters, strategy, .. } =
                    self.terms(&[], &RunPlan::default());
                Terms {
                    stream_version,
                    model_hash,
                    variant,
                    parameters,
                    strategy,
                    shard: (own.shard.0, first.shard.1),
                    ..first.clone()
                }
            };
            let shard = self.read_run(path, wanted)?;
            if let Some((twin, _)) = shards.iter().find(|(_, other)| other.terms.shard == shard.terms.shard) {
                let message = format!(
                    "{} and {} overlap: both are shard {}",
                    twin.display(),
                    path.display(),
                    shard.terms.shard.0
                );
                return Err(usage(message, "give each shard once"));
            }
            shards.push((path, shard));
        }
        shards.sort_by_key(|(_, shard)| shard.terms.shard);
        let terms =
            &shards.first().ok_or_else(|| usage("there is nothing to merge", "name the shards' files"))?.1.terms;
        let missing = (1..=terms.shard.1)
            .filter(|&number| shards.binary_search_by_key(&number, |(_, shard)| shard.terms.shard.0).is_err());
        let missing: Vec<String> = missing.take(20).map(|number| number.to_string()).collect();
        if !missing.is_empty() {
            return Err(usage(
                format!("of {} shards, these are missing: {}", terms.shard.1, missing.join(", ")),
                "run them, and name their files too",
            ));
        }
        let modes: Vec<usize> =
            terms.modes.iter().map(|name| Ok(self.select(Some(name))?[0])).collect::<Result<_, Fault>>()?;
        let mut tallies = Vec::new();
        for (at, &mode) in modes.iter().enumerate() {
            let mut whole = self.tally_batches(mode, 0, (0, 0))?;
            for (path, Saved { terms, parts }) in &shards {
                if parts[at].next_batch < self.share(mode, parts[at].goal, terms.shard).1 {
                    return Err(usage(
                        format!("{} is unfinished", path.display()),
                        "run its command again, and it goes on from there",
                    ));
                }
                whole = parts[at].tally.iter().try_fold(whole, Tally::merged)?;
            }
            tallies.push(whole);
        }
        let mut analysis = self.of_tallies(&modes, &tallies);
        analysis.identity.seed = terms.seed;
        Ok(analysis)
    }

    fn terms(&self, modes: &[usize], plan: &RunPlan) -> Terms {
        let identity = self.identity();
        Terms {
            stream_version: STREAM_VERSION,
            model_hash: identity.model_hash,
            variant: identity.variant,
            parameters: self.model.parameters.iter().map(|(name, value)| (name.clone(), value.to_string())).collect(),
            strategy: identity.strategy,
            seed: identity.seed,
            modes: modes.iter().map(|&mode| self.name(mode).into()).collect(),
            rounds: plan.rounds,
            precision: plan.precision,
            shard: plan.shard.unwrap_or((1, 1)),
        }
    }

    fn read_run(&self, path: &Path, wanted: impl FnOnce(&Terms) -> Terms) -> Result<Saved, Fault> {
        let saved = Saved::read(path)?;
        match saved.terms.difference(&wanted(&saved.terms)) {
            Some(how) => Err(usage(
                format!("{} is of another run: it has {how}", path.display()),
                "give the model and the flags that it was made with, or name another file",
            )),
            None => Ok(saved),
        }
    }

    /// A shard's batches. Where rounds depend on each other, a batch is one player's whole sitting.
    fn share(&self, mode: usize, rounds: u64, (shard, shards): (u32, u32)) -> (u64, u64) {
        let batches = if self.carries(mode) { PLAYERS.min(rounds) } else { rounds.div_ceil(BATCH) };
        let end_of = |shard: u32| (u128::from(batches) * u128::from(shard) / u128::from(shards)) as u64;
        (end_of(shard - 1), end_of(shard))
    }

    /// `None` if the interval is narrow enough, and doesn't rest on a single win.
    fn rounds_needed(&self, mode: usize, tally: &Tally, precision: f64) -> Option<u64> {
        let error = self.tally_figures(mode, tally).rtp.map_or(f64::INFINITY, |rtp| rtp.error());
        let times = (z_of(0.95) * error / precision).powi(2).max(if tally.rests_on_one_win() { 2.0 } else { 0.0 });
        (times > 1.0).then(|| (tally.rounds as f64 * (1.02 * times).clamp(1.05, 8.0)) as u64)
    }

    /// Plays the rest of one mode. What an interrupted stretch has played is in the result, but is never saved.
    fn finish(&self, mode: usize, at: usize, saved: &mut Saved, checkpoint: Option<&Path>) -> Result<Tally, Fault> {
        let (mut stretch, terms) =
            (checkpoint.map_or(u64::MAX, |_| rayon::current_num_threads() as u64), saved.terms.clone());
        loop {
            let control = &self.settings.control;
            checkpoint.filter(|_| !control.is_cancelled()).into_iter().try_for_each(|path| saved.write(path))?;
            let (part, started) = (&mut saved.parts[at], Instant::now());
            let end = self.share(mode, part.goal, terms.shard).1.min(part.next_batch.saturating_add(stretch));
            let tally = joined(part.tally.take(), &self.tally_batches(mode, part.goal, (part.next_batch, end))?)?;
            if control.is_cancelled() {
                return Ok(tally);
            } else if end > part.next_batch {
                (part.next_batch, part.tally) = (end, Some(tally));
                stretch = if started.elapsed() < SAVE_EVERY / 2 { stretch.saturating_mul(2) } else { stretch };
                continue;
            }
            let needed = terms.precision.and_then(|precision| self.rounds_needed(mode, &tally, precision));
            let Some(goal) = needed.filter(|_| part.goal < terms.rounds) else {
                part.tally = Some(tally.clone());
                return Ok(tally);
            };
            let goal = goal.next_multiple_of(BATCH).min(terms.rounds);
            // A sitting can't be made longer afterwards, so those are played again.
            *part = match self.carries(mode) {
                true => Part { goal, next_batch: 0, tally: None },
                false => Part { goal, next_batch: end, tally: Some(tally) },
            };
            stretch =
                if checkpoint.is_some() && self.carries(mode) { rayon::current_num_threads() as u64 } else { stretch };
        }
    }
}
