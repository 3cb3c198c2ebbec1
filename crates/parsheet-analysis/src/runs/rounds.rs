//! Plays the whole rounds of one mode of a run.

use super::file::{ModeProgress, SAVE_EVERY, SavedRun};
use super::terms::RunPlan;
use crate::Engines;
use parsheet_model::Fault;
use parsheet_play::simulate::{BATCH, PLAYERS, Tally};
use parsheet_stats::significance::z_of;
use std::path::Path;
use std::time::Instant;

/// Fewer rounds can miss the wins that make up the variance, and so look more precise than they are.
const FEWEST_FOR_PRECISION: u64 = 10_000_000;

/// Returns the progress of a mode that is yet to be played.
pub(super) fn unplayed(engines: &Engines, mode: usize, plan: &RunPlan) -> ModeProgress {
    let goal = plan.precision.map_or(plan.rounds, |_| plan.rounds.min(FEWEST_FOR_PRECISION.next_multiple_of(BATCH)));
    ModeProgress {
        goal,
        next_batch: shard_batches(engines, mode, goal, plan.shard.unwrap_or((1, 1))).0,
        ..ModeProgress::default()
    }
}

fn joined(sum: Option<Tally>, more: &Tally) -> Result<Tally, Fault> {
    sum.map_or_else(|| Ok(more.clone()), |sum| sum.merged(more))
}

/// Returns a shard's first batch and the batch after its last. Where rounds depend on each other, a batch is all
/// the rounds of one player.
pub(super) fn shard_batches(engines: &Engines, mode: usize, rounds: u64, (shard, shards): (u32, u32)) -> (u64, u64) {
    let batches = if engines.carries_state(mode) { PLAYERS.min(rounds) } else { rounds.div_ceil(BATCH) };
    let end_of = |shard: u32| (u128::from(batches) * u128::from(shard) / u128::from(shards)) as u64;
    (end_of(shard - 1), end_of(shard))
}

/// Estimates how many rounds the precision needs in all, given that the error falls with their square root. Returns
/// `None` if the interval is narrow enough and doesn't rest on a single win.
pub(super) fn rounds_needed(engines: &Engines, mode: usize, tally: &Tally, precision: f64) -> Option<u64> {
    let error = engines.as_shown(mode, engines.tally_figures(mode, tally)).rtp.map_or(f64::INFINITY, |rtp| rtp.error());
    let times = (z_of(0.95) * error / precision).powi(2).max(if tally.rests_on_one_win() { 2.0 } else { 0.0 });
    (times > 1.0).then(|| (tally.rounds as f64 * (1.02 * times).clamp(1.05, 8.0)) as u64)
}

/// Plays the rest of one mode, a stretch of batches at a time, and saves the checkpoint between stretches. What an
/// interrupted stretch has played is in the result, but is never saved.
pub(super) fn finish_mode(
    engines: &Engines,
    mode: usize,
    (at, saved): (usize, &mut SavedRun),
    precision: Option<f64>,
    checkpoint: Option<&Path>,
) -> Result<Tally, Fault> {
    let (mut stretch, terms) =
        (checkpoint.map_or(u64::MAX, |_| rayon::current_num_threads() as u64), saved.terms.clone());
    let most = if terms.rounds == 0 { u64::MAX / 2 } else { terms.rounds };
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
        let needed = precision.and_then(|precision| rounds_needed(engines, mode, &tally, precision));
        let next_goal = if part.goal < most { needed } else { None };
        let Some(goal) = next_goal else {
            part.tally = Some(tally.clone());
            return Ok(tally);
        };
        let goal = goal.next_multiple_of(BATCH).min(most);
        // One player's sequence of rounds can't be made longer afterwards, so such batches are played again.
        *part = match engines.carries_state(mode) {
            true => ModeProgress { goal, ..ModeProgress::default() },
            false => ModeProgress { goal, next_batch: end, tally: Some(tally), groups: Vec::new() },
        };
        stretch = if checkpoint.is_some() && engines.carries_state(mode) {
            rayon::current_num_threads() as u64
        } else {
            stretch
        };
    }
}
