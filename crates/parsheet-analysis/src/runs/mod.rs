//! Long simulations: to a precision, with checkpoints, and in shards.
//!
//! A run is a row of batches that are each seeded by their number and tallied in integers. So any split of that row
//! adds up to the very same result.

mod file;

use crate::analyze::analysis_of_tallies;
use crate::engines::usage;
use crate::{Analysis, Engines};
use file::{ModeProgress, RunTerms, STREAM_VERSION, SavedRun};
use parsheet_model::Fault;
use parsheet_play::simulate::{BATCH, PLAYERS, Tally};
use parsheet_stats::significance::z_of;
use serde::Serialize;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

/// Fewer rounds can miss the wins that make up the variance, and so look more precise than they are.
const FEWEST_FOR_PRECISION: u64 = 10_000_000;
const SAVE_EVERY: Duration = Duration::from_secs(2);

/// How long a simulation runs, and how it is split and saved.
#[derive(Clone, Debug, Default)]
pub struct RunPlan {
    /// The number of rounds for each mode. With a precision, it is the most that may be played.
    pub rounds: u64,
    /// The half-width that the RTP's 95% interval should come down to.
    pub precision: Option<f64>,
    /// The number of the shard to play, from 1, and the number of shards.
    pub shard: Option<(u32, u32)>,
    pub checkpoint: Option<PathBuf>,
}

/// The result of a run.
#[derive(Clone, Debug, Serialize)]
pub struct Simulation {
    #[serde(flatten)]
    pub analysis: Analysis,
    /// If this is set, the figures are those of this shard alone.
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

/// Simulates the modes as the plan says, going on from its checkpoint if that file exists.
pub fn simulate_as(engines: &Engines, modes: &[usize], plan: &RunPlan) -> Result<Simulation, Fault> {
    let terms = run_terms(engines, modes, plan);
    let first_goal =
        plan.precision.map_or(plan.rounds, |_| plan.rounds.min(FEWEST_FOR_PRECISION.next_multiple_of(BATCH)));
    let part = |&mode: &usize| ModeProgress {
        goal: first_goal,
        next_batch: shard_batches(engines, mode, first_goal, terms.shard).0,
        tally: None,
    };
    let mut saved = match plan.checkpoint.as_deref().filter(|path| path.exists()) {
        Some(path) => read_run(path, |_| terms.clone())?,
        None => SavedRun { parts: modes.iter().map(part).collect(), terms },
    };
    let mut tallies = Vec::new();
    for (at, &mode) in modes.iter().enumerate() {
        tallies.push(finish_mode(engines, mode, at, &mut saved, plan.checkpoint.as_deref())?);
    }
    let is_met = |(&mode, tally): (&usize, &Tally)| {
        plan.precision.is_none_or(|width| rounds_needed(engines, mode, tally, width).is_none())
    };
    let converged = plan.precision.map(|_| modes.iter().zip(&tallies).all(is_met));
    Ok(Simulation {
        analysis: analysis_of_tallies(engines, modes, &tallies),
        shard: plan.shard,
        precision: plan.precision,
        converged,
    })
}

/// Merges shards into the result that the run would have had in one piece, under the shards' own seed.
pub fn merge_shards(engines: &Engines, paths: &[PathBuf]) -> Result<Analysis, Fault> {
    let mut shards: Vec<(&Path, SavedRun)> = Vec::new();
    for path in paths {
        let wanted = |own: &RunTerms| {
            let first = shards.first().map_or(own, |(_, first)| &first.terms);
            let RunTerms { stream_version, model_hash, variant, parameters, strategy, .. } =
                run_terms(engines, &[], &RunPlan::default());
            RunTerms {
                stream_version,
                model_hash,
                variant,
                parameters,
                strategy,
                shard: (own.shard.0, first.shard.1),
                ..first.clone()
            }
        };
        let shard = read_run(path, wanted)?;
        if let Some((twin, _)) = shards.iter().find(|(_, other)| other.terms.shard == shard.terms.shard) {
            let message =
                format!("{} and {} overlap: both are shard {}", twin.display(), path.display(), shard.terms.shard.0);
            return Err(usage(message, "give each shard once"));
        }
        shards.push((path, shard));
    }
    shards.sort_by_key(|(_, shard)| shard.terms.shard);
    let terms = &shards.first().ok_or_else(|| usage("there is nothing to merge", "name the shards' files"))?.1.terms;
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
        terms.modes.iter().map(|name| Ok(engines.select(Some(name))?[0])).collect::<Result<_, Fault>>()?;
    let mut tallies = Vec::new();
    for (at, &mode) in modes.iter().enumerate() {
        let mut whole = engines.tally_batches(mode, 0, (0, 0))?;
        for (path, SavedRun { terms, parts }) in &shards {
            if parts[at].next_batch < shard_batches(engines, mode, parts[at].goal, terms.shard).1 {
                return Err(usage(
                    format!("{} is unfinished", path.display()),
                    "run its command again, and it goes on from there",
                ));
            }
            whole = parts[at].tally.iter().try_fold(whole, Tally::merged)?;
        }
        tallies.push(whole);
    }
    let mut analysis = analysis_of_tallies(engines, &modes, &tallies);
    analysis.identity.seed = terms.seed;
    Ok(analysis)
}

fn run_terms(engines: &Engines, modes: &[usize], plan: &RunPlan) -> RunTerms {
    let identity = engines.identity();
    RunTerms {
        stream_version: STREAM_VERSION,
        model_hash: identity.model_hash,
        variant: identity.variant,
        parameters: engines.model.parameters.iter().map(|(name, value)| (name.clone(), value.to_string())).collect(),
        strategy: identity.strategy,
        seed: identity.seed,
        modes: modes.iter().map(|&mode| engines.name(mode).into()).collect(),
        rounds: plan.rounds,
        precision: plan.precision,
        shard: plan.shard.unwrap_or((1, 1)),
    }
}

/// Reads a saved run, and refuses it unless its terms are those that `wanted` returns for them.
fn read_run(path: &Path, wanted: impl FnOnce(&RunTerms) -> RunTerms) -> Result<SavedRun, Fault> {
    let saved = SavedRun::read(path)?;
    match saved.terms.difference(&wanted(&saved.terms)) {
        Some(how) => Err(usage(
            format!("{} is of another run: it has {how}", path.display()),
            "give the model and the flags that it was made with, or name another file",
        )),
        None => Ok(saved),
    }
}

/// Returns a shard's first batch and the batch after its last. Where rounds depend on each other, a batch is all
/// the rounds of one player.
fn shard_batches(engines: &Engines, mode: usize, rounds: u64, (shard, shards): (u32, u32)) -> (u64, u64) {
    let batches = if engines.carries_state(mode) { PLAYERS.min(rounds) } else { rounds.div_ceil(BATCH) };
    let end_of = |shard: u32| (u128::from(batches) * u128::from(shard) / u128::from(shards)) as u64;
    (end_of(shard - 1), end_of(shard))
}

/// Estimates how many rounds the precision needs in all, given that the error falls with their square root. Returns
/// `None` if the interval is narrow enough and doesn't rest on a single win.
fn rounds_needed(engines: &Engines, mode: usize, tally: &Tally, precision: f64) -> Option<u64> {
    let error = engines.as_shown(mode, engines.tally_figures(mode, tally)).rtp.map_or(f64::INFINITY, |rtp| rtp.error());
    let times = (z_of(0.95) * error / precision).powi(2).max(if tally.rests_on_one_win() { 2.0 } else { 0.0 });
    (times > 1.0).then(|| (tally.rounds as f64 * (1.02 * times).clamp(1.05, 8.0)) as u64)
}

/// Plays the rest of one mode, a stretch of batches at a time, and saves the checkpoint between stretches. What an
/// interrupted stretch has played is in the result, but is never saved.
fn finish_mode(
    engines: &Engines,
    mode: usize,
    at: usize,
    saved: &mut SavedRun,
    checkpoint: Option<&Path>,
) -> Result<Tally, Fault> {
    let (mut stretch, terms) =
        (checkpoint.map_or(u64::MAX, |_| rayon::current_num_threads() as u64), saved.terms.clone());
    loop {
        let control = &engines.settings.control;
        if let Some(path) = checkpoint
            && !control.is_cancelled()
        {
            saved.write(path)?;
        }
        let (part, started) = (&mut saved.parts[at], Instant::now());
        let end = shard_batches(engines, mode, part.goal, terms.shard).1.min(part.next_batch.saturating_add(stretch));
        let tally = joined(part.tally.take(), &engines.tally_batches(mode, part.goal, (part.next_batch, end))?)?;
        if control.is_cancelled() {
            return Ok(tally);
        } else if end > part.next_batch {
            (part.next_batch, part.tally) = (end, Some(tally));
            stretch = if started.elapsed() < SAVE_EVERY / 2 { stretch.saturating_mul(2) } else { stretch };
            continue;
        }
        let needed = terms.precision.and_then(|precision| rounds_needed(engines, mode, &tally, precision));
        let next_goal = if part.goal < terms.rounds { needed } else { None };
        let Some(goal) = next_goal else {
            part.tally = Some(tally.clone());
            return Ok(tally);
        };
        let goal = goal.next_multiple_of(BATCH).min(terms.rounds);
        // One player's sequence of rounds can't be made longer afterwards, so such batches are played again.
        *part = match engines.carries_state(mode) {
            true => ModeProgress { goal, next_batch: 0, tally: None },
            false => ModeProgress { goal, next_batch: end, tally: Some(tally) },
        };
        stretch = if checkpoint.is_some() && engines.carries_state(mode) {
            rayon::current_num_threads() as u64
        } else {
            stretch
        };
    }
}
