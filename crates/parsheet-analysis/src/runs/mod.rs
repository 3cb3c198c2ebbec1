//! Long runs of `simulate` and `analyze`: to a precision, with checkpoints, and in shards.
//!
//! Whole rounds are played in batches that are each seeded by their number and tallied in integers (`rounds.rs`). An
//! estimate is played in groups that never meet (`sampled.rs`). So any split of a run adds up to the very same result.

mod file;
mod merge;
mod rounds;
mod sampled;
mod terms;

pub use merge::merge_shards;
pub use terms::RunPlan;

use crate::analyze::{analysis_of_tallies, exact_with_ladders, fill_the_rest, with_reference_tables};
use crate::estimate::Estimator;
use crate::gaps::{Sampling, fill_from, fill_from_estimate};
use crate::{Analysis, Engines, Estimated};
use file::{ModeProgress, RunTerms, SavedRun};
use parsheet_model::Fault;
use parsheet_play::simulate::Tally;
use parsheet_stats::significance::z_of;
use parsheet_stats::{Figure, ModeFigures};
use rounds::{finish_mode, rounds_needed, unplayed};
use sampled::{effort_of, finish_estimate};
use serde::Serialize;
use terms::{read_run, run_terms};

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

/// Reads the plan's checkpoint if that file exists, and otherwise starts a run with these parts.
fn resumed(
    engines: &Engines,
    terms: RunTerms,
    plan: &RunPlan,
    parts: impl Iterator<Item = ModeProgress>,
) -> Result<SavedRun, Fault> {
    match plan.checkpoint.as_deref().filter(|path| path.exists()) {
        Some(path) => read_run(engines, path, |_| terms),
        None => Ok(SavedRun { parts: parts.collect(), terms }),
    }
}

/// Simulates the modes as the plan says, going on from its checkpoint if that file exists.
pub fn simulate_as(engines: &Engines, modes: &[usize], plan: &RunPlan) -> Result<Simulation, Fault> {
    let parts = modes.iter().map(|&mode| unplayed(engines, mode, plan));
    let mut saved = resumed(engines, run_terms(engines, modes, plan), plan, parts)?;
    let mut tallies = Vec::new();
    for (at, &mode) in modes.iter().enumerate() {
        tallies.push(finish_mode(engines, mode, (at, &mut saved), plan.precision, plan.checkpoint.as_deref())?);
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

/// Derives the figures of the modes, and samples what is out of exact reach as the plan says. A shard leaves out the
/// side runs, which are made when the shards are merged.
pub fn analyze_as(engines: &mut Engines, modes: &[usize], plan: &RunPlan) -> Result<Simulation, Fault> {
    let terms = RunTerms { analyze: Some(engines.settings.effort), ..run_terms(engines, modes, plan) };
    let (mut saved, checkpoint) =
        (resumed(engines, terms, plan, modes.iter().map(|_| ModeProgress::default()))?, plan.checkpoint.as_deref());
    checkpoint.map(|path| saved.write(path)).transpose()?;
    let mut all = exact_with_ladders(engines, modes)?;
    for (at, (&mode, figures)) in modes.iter().zip(&mut all).enumerate() {
        let effort = effort_of(engines, mode, &saved.terms);
        let sampling = Sampling::of(engines, mode, figures, effort.steps);
        match &sampling {
            Sampling::Nothing => {}
            Sampling::WholeRounds => {
                // Only a simulated RTP needs rounds to the precision. Other gaps get the usual number.
                let precision = plan.precision.filter(|_| figures.rtp.is_none());
                if saved.parts[at].goal == 0 {
                    let rounds = if precision.is_none() {
                        effort.rounds
                    } else if plan.rounds > 0 {
                        plan.rounds
                    } else {
                        u64::MAX
                    };
                    saved.parts[at] = unplayed(engines, mode, &RunPlan { rounds, precision, ..plan.clone() });
                }
                let tally = finish_mode(engines, mode, (at, &mut saved), precision, checkpoint)?;
                fill_from(engines, mode, figures, &tally);
            }
            Sampling::Estimate(slot, goal) => {
                let estimator = Estimator::new(
                    engines,
                    (mode, slot, &slot.modes[mode]),
                    (Estimated::Rtp, goal.clone()),
                    effort.steps,
                )?;
                let with = |estimate| {
                    let mut filled = figures.clone();
                    fill_from_estimate(engines, mode, &mut filled, goal, estimate);
                    filled
                };
                let rtp_of = |estimate| engines.as_shown(mode, with(estimate)).rtp;
                *figures = with(finish_estimate(engines, &estimator, (at, &mut saved), checkpoint, rtp_of)?);
            }
        }
        if plan.shard.is_none() {
            fill_the_rest(engines, mode, figures, effort, matches!(sampling, Sampling::Estimate(..)))?;
        }
    }
    let all = engines.all_as_shown(modes, all);
    let half_width = |rtp: &Figure| rtp.error() * if rtp.is_simulated() { z_of(0.95) } else { 1.0 };
    let is_within =
        |figures: &ModeFigures, width: f64| figures.rtp.as_ref().is_some_and(|rtp| half_width(rtp) <= width);
    let converged = plan.precision.map(|width| all.iter().all(|figures| is_within(figures, width)));
    Ok(Simulation {
        analysis: with_reference_tables(engines, modes, all),
        shard: plan.shard,
        precision: plan.precision,
        converged,
    })
}
