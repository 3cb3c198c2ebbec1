//! Joins the shards of a run.

use super::file::{RunTerms, SavedRun};
use super::rounds::shard_batches;
use super::sampled::effort_of;
use super::terms::{RunPlan, read_run, run_terms};
use crate::analyze::{analysis_of_tallies, exact_with_ladders, fill_the_rest, with_reference_tables};
use crate::engines::usage;
use crate::estimate::Estimate;
use crate::gaps::{Sampling, fill_from, fill_from_estimate};
use crate::{Analysis, Engines, Settings};
use parsheet_estimate::{GROUPS, Group};
use parsheet_model::Fault;
use parsheet_play::simulate::Tally;
use std::path::{Path, PathBuf};

type Shards<'p> = Vec<(&'p Path, SavedRun)>;

/// Merges shards into the result that the run would have had in one piece, under the shards' own seed and stream.
pub fn merge_shards(engines: &Engines, paths: &[PathBuf]) -> Result<Analysis, Fault> {
    let shards = read_shards(engines, paths)?;
    let (terms, usual) = (&shards[0].1.terms, engines.settings.clone());
    let effort = terms.analyze.unwrap_or(usual.effort);
    let settings = Settings { seed: terms.seed, stream: Some(terms.stream_version), effort, ..usual };
    let engines = &mut Engines::new(engines.model, &settings);
    let modes: Vec<usize> =
        terms.modes.iter().map(|name| Ok(engines.select(Some(name))?[0])).collect::<Result<_, Fault>>()?;
    if terms.analyze.is_none() {
        let tallies = modes.iter().enumerate().map(|(at, &mode)| whole_tally(engines, mode, at, &shards));
        return Ok(analysis_of_tallies(engines, &modes, &tallies.collect::<Result<Vec<_>, _>>()?));
    }
    let mut all = exact_with_ladders(engines, &modes)?;
    for (at, (&mode, figures)) in modes.iter().zip(&mut all).enumerate() {
        let effort = effort_of(engines, mode, terms);
        let sampling = Sampling::of(engines, mode, figures, effort.steps);
        match &sampling {
            Sampling::Nothing => {}
            Sampling::WholeRounds => fill_from(engines, mode, figures, &whole_tally(engines, mode, at, &shards)?),
            Sampling::Estimate(slot, goal) => {
                let estimate = Estimate::of_groups(slot, &slot.modes[mode], goal, &all_groups(at, &shards)?);
                fill_from_estimate(engines, mode, figures, goal, estimate);
            }
        }
        fill_the_rest(engines, mode, figures, effort, matches!(sampling, Sampling::Estimate(..)))?;
    }
    Ok(with_reference_tables(engines, &modes, engines.all_as_shown(&modes, all)))
}

/// Reads the files of all the shards of one run, and sorts them. There is at least one.
fn read_shards<'p>(engines: &Engines, paths: &'p [PathBuf]) -> Result<Shards<'p>, Fault> {
    let mut shards: Vec<(&Path, SavedRun)> = Vec::new();
    for path in paths {
        let wanted = |own: &RunTerms| {
            let first = shards.first().map_or(own, |(_, first)| &first.terms);
            let RunTerms { stream_version, model_hash, variant, parameters, strategy, .. } =
                run_terms(engines, &[], &RunPlan::default());
            // The shards say which stream they were played on, unless the command names one.
            let stream_version = if engines.settings.stream.is_some() { stream_version } else { first.stream_version };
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
        let shard = read_run(engines, path, wanted)?;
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
    Ok(shards)
}

fn unfinished(path: &Path) -> Fault {
    usage(format!("{} is unfinished", path.display()), "run its command again, and it goes on from there")
}

/// Adds up the shards' tallies of the mode that has this place in the run.
fn whole_tally(engines: &Engines, mode: usize, at: usize, shards: &Shards) -> Result<Tally, Fault> {
    let mut whole = engines.tally_batches(mode, 0, (0, 0))?;
    for (path, SavedRun { terms, parts }) in shards {
        if parts[at].goal == 0 || parts[at].next_batch < shard_batches(engines, mode, parts[at].goal, terms.shard).1 {
            return Err(unfinished(path));
        }
        whole = parts[at].tally.iter().try_fold(whole, Tally::merged)?;
    }
    Ok(whole)
}

/// Lists the shards' groups of the mode that has this place in the run.
fn all_groups(at: usize, shards: &Shards) -> Result<Vec<Group>, Fault> {
    let mut groups = Vec::with_capacity(GROUPS);
    for (path, SavedRun { parts, .. }) in shards {
        if parts[at].goal == 0 || parts[at].groups.iter().any(|group| group.batches < parts[at].goal) {
            return Err(unfinished(path));
        }
        groups.extend_from_slice(&parts[at].groups);
    }
    Ok(groups)
}
