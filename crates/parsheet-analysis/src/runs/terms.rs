//! The terms of a run, which a file must have to be taken as part of it.

use super::file::{RunTerms, SavedRun};
use crate::Engines;
use crate::engines::usage;
use parsheet_model::Fault;
use std::path::{Path, PathBuf};

/// How long a run goes on, and how it is split and saved.
#[derive(Clone, Debug, Default)]
pub struct RunPlan {
    /// The number of rounds for each mode. With a precision, it is the most that may be played. For `analyze`, 0
    /// stands for the usual effort.
    pub rounds: u64,
    /// The half-width that the RTP's 95% interval should come down to.
    pub precision: Option<f64>,
    /// The number of the shard to play, from 1, and the number of shards.
    pub shard: Option<(u32, u32)>,
    pub checkpoint: Option<PathBuf>,
}

pub(super) fn run_terms(engines: &Engines, modes: &[usize], plan: &RunPlan) -> RunTerms {
    let identity = engines.identity();
    RunTerms {
        stream_version: identity.stream,
        analyze: None,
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
pub(super) fn read_run(
    engines: &Engines,
    path: &Path,
    wanted: impl FnOnce(&RunTerms) -> RunTerms,
) -> Result<SavedRun, Fault> {
    let mut saved = SavedRun::read(path)?;
    if engines.model.spec.has_hash(&saved.terms.model_hash) {
        saved.terms.model_hash = engines.model.spec.hash();
    }
    match saved.terms.difference(&wanted(&saved.terms)) {
        Some(how) => Err(usage(
            format!("{} is of another run: it has {how}", path.display()),
            "give the model and the flags that it was made with, or name another file",
        )),
        None => Ok(saved),
    }
}
