//! Plays the estimate of one mode of a run of `analyze`.

use super::file::{RunTerms, SAVE_EVERY, SavedRun};
use crate::Engines;
use crate::analyze::FALLBACK_SPINS;
use crate::estimate::{Estimate, Estimator, FEWEST_STEPS};
use crate::gaps::Effort;
use parsheet_estimate::GROUPS;
use parsheet_model::Fault;
use parsheet_stats::Figure;
use parsheet_stats::significance::z_of;
use std::path::Path;
use std::time::Instant;

/// A step of the estimator tells about as much of an RTP as a round with this deviation.
const USUAL_DEVIATION: f64 = 3.0;
/// A run to a precision starts with at most so many steps, and then goes on as far as their error asks.
const MOST_FIRST_STEPS: u64 = 30_000_000;

/// Returns the effort that the run starts with. For a precision, that is a guess at what it needs.
pub(super) fn effort_of(engines: &Engines, mode: usize, terms: &RunTerms) -> Effort {
    let asked = Effort::new(engines, mode, Some(terms.rounds).filter(|&rounds| rounds > 0), FALLBACK_SPINS);
    let Some(precision) = terms.precision else { return asked };
    let steps = ((z_of(0.95) * USUAL_DEVIATION / precision).powi(2) as u64).clamp(5 * FEWEST_STEPS, MOST_FIRST_STEPS);
    let usual = engines.rounds_for(mode, FALLBACK_SPINS);
    if terms.rounds > 0 {
        Effort { rounds: asked.rounds.min(usual), steps: steps.min(asked.steps) }
    } else {
        Effort { rounds: usual, steps }
    }
}

/// Plays the rest of the estimate of the mode that has this place in the run, and saves the checkpoint as it goes.
/// `rtp_of` gives the mode's RTP by an estimate.
pub(super) fn finish_estimate(
    engines: &Engines,
    estimator: &Estimator,
    (at, saved): (usize, &mut SavedRun),
    checkpoint: Option<&Path>,
    rtp_of: impl Fn(Estimate) -> Option<Figure>,
) -> Result<Estimate, Fault> {
    let (RunTerms { precision, rounds, shard: (shard, shards), .. }, control) =
        (saved.terms.clone(), &engines.settings.control);
    let [first, end] = [shard - 1, shard].map(|shard| (GROUPS as u64 * u64::from(shard) / u64::from(shards)) as usize);
    if saved.parts[at].goal == 0 {
        (saved.parts[at].goal, saved.parts[at].groups) = (estimator.batches, estimator.new_groups(end - first));
    }
    let most = if rounds > 0 { (rounds / estimator.rounds_of(1)).max(estimator.batches) } else { u64::MAX };
    let (mut expected, mut last_saved) = (saved.parts[at].goal, Instant::now());
    loop {
        let part = &mut saved.parts[at];
        let done = part.groups.iter().map(|group| group.batches).min().unwrap_or(part.goal);
        if done < part.goal && !control.is_cancelled() {
            let batches = if checkpoint.is_some() { done + 1 } else { part.goal };
            estimator.play((first, &mut part.groups), batches, expected)?;
            if let Some(path) = checkpoint.filter(|_| last_saved.elapsed() >= SAVE_EVERY) {
                saved.write(path)?;
                last_saved = Instant::now();
            }
            continue;
        }
        // The error falls with the square root of the batches.
        let error = || rtp_of(estimator.estimate_from(&part.groups)).map_or(f64::INFINITY, |rtp| rtp.error());
        let times =
            precision.filter(|_| !control.is_cancelled()).map_or(0.0, |width| (z_of(0.95) * error() / width).powi(2));
        if times <= 1.0 || part.goal >= most {
            checkpoint.map(|path| saved.write(path)).transpose()?;
            return Ok(estimator.estimate_from(&saved.parts[at].groups));
        }
        let grown = |times: f64| ((part.goal as f64 * times).ceil() as u64).min(most);
        (expected, part.goal) = (grown((1.05 * times).clamp(1.1, 1e9)), grown((1.05 * times).clamp(1.1, 4.0)));
    }
}
