//! Changes what a model marks as tunable until its targets hold, in the model itself and in each of its variants.
//!
//! 1. `first_draft` writes any strips and pays that are given only by their rules.
//! 2. `job` tunes one game. `space` says which designs are allowed, `goals` what is wanted of them, and `effects` what
//!    each change does. `search` and `finish` plan with `linear_plan`, `coarse_goals` and `small_moves`, and `layout` puts the counts
//!    on the strips. `sharpen` settles simulated figures, and `conflicts` explains what stays missed.
//! 3. `versions` adds a variant for each further RTP, and `family` tunes each variant in its turn.
//!
//! Start reading at `search`. An instant game has a search of its own, in `instant`.

mod coarse_goals;
mod conflicts;
mod effects;
mod family;
mod finish;
mod first_draft;
mod goals;
mod instant;
mod job;
mod layout;
mod linear_plan;
mod measure;
mod paired_change;
mod pays;
mod search;
mod sharpen;
mod small_moves;
mod space;
mod versions;

pub use conflicts::Conflict;

use family::Run;
use parsheet_analysis::{Analysis, Control, Engines, Finding, Identity, LimitTest, Settings};
use parsheet_load::Difference;
use parsheet_model::{Fault, Ratio, Target};
use parsheet_stats::Figure;
use serde::Serialize;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

/// The result of the command `tune`.
#[derive(Clone, Debug, Serialize)]
pub struct Tuning {
    #[serde(flatten)]
    pub identity: Identity,
    /// Whether the search was stopped by its time limit.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub out_of_time: bool,
    /// Whether the designs were written to the disk.
    #[serde(skip)]
    pub is_written: bool,
    pub designs: Vec<Tuned>,
}

/// One game that was written, with its figures.
#[derive(Clone, Debug, Serialize)]
pub struct Tuned {
    /// The files that were written, starting with the model.
    pub files: Vec<PathBuf>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub variant: Option<String>,
    /// Whether the design meets every target. A simulated figure must have its 95% interval inside its range.
    pub met: bool,
    pub targets: Vec<TunedFigure>,
    pub changes: Vec<Difference>,
    /// Each set of targets that can't hold together.
    pub conflicts: Vec<Vec<Conflict>>,
    /// The marks that forbid the steps that would have helped most. The list is empty if all targets are met.
    pub binding: Vec<String>,
    /// The model's own targets that weren't held, since others were asked for or they follow the RTP.
    pub let_go: Vec<LimitTest>,
    /// Those of them that the design misses.
    pub missed_own_targets: Vec<LimitTest>,
    /// The findings that the model didn't have before it was tuned.
    pub findings: Vec<Finding>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip)]
    pub before: Analysis,
    pub analysis: Analysis,
}

/// The test of one target on the tuned design, with the figure's value before tuning.
#[derive(Clone, Debug, Serialize)]
pub struct TunedFigure {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Figure>,
    #[serde(flatten)]
    pub after: LimitTest,
}

/// One model to write.
pub struct DesignRequest {
    /// The targets to meet. If there are none, the model's own are used, and those of its variants.
    pub targets: Vec<Target>,
    /// Whether the RTP among those has the usual tolerance, which is wider where it is simulated.
    pub has_usual_tolerance: bool,
    /// Whether only ordinary symbols are to be exchanged, if the strips allow that.
    pub is_version: bool,
    /// The RTPs to make variants for, besides those that the model lists.
    pub versions: Vec<Ratio>,
    /// The path that the tuned model is written to.
    pub out: PathBuf,
    /// If this is given, the files are changed here and not on the disk.
    pub in_memory: Option<FilesInMemory>,
}

/// The contents of a model's files, by their paths.
pub type FilesInMemory = Arc<Mutex<BTreeMap<PathBuf, Vec<u8>>>>;

pub struct TuneLimits {
    /// The most rounds that are played of one design.
    pub rounds: Option<u64>,
    /// The time after which the search stops, and its best design is written.
    pub time: Option<Duration>,
}

/// Makes and writes one model for each request. `input` is the file that the model was read from.
pub fn tune(engines: &Engines, input: &Path, requests: &[DesignRequest], limits: &TuneLimits) -> Result<Tuning, Fault> {
    let (users, deadline) = (&engines.settings.control, limits.time.and_then(|time| Instant::now().checked_add(time)));
    let [searching, finishing] = [(); 2].map(|()| Settings {
        control: Control { cancel: Default::default(), ..users.clone() },
        ..engines.settings.clone()
    });
    let (is_running, wait) = channel::<()>();
    let designs = std::thread::scope(|scope| {
        let stop = &searching.control.cancel;
        scope.spawn(move || {
            while wait.recv_timeout(Duration::from_millis(20)) == Err(RecvTimeoutError::Timeout) {
                stop.fetch_or(
                    users.is_cancelled() || deadline.is_some_and(|deadline| Instant::now() > deadline),
                    Relaxed,
                );
            }
        });
        let _is_running = is_running;
        let of_request = |request| {
            Run {
                request,
                input,
                limits,
                deadline,
                searching: &searching,
                finishing: &finishing,
                spec: engines.model.spec.clone(),
            }
            .all()
        };
        requests.iter().map(of_request).collect::<Result<Vec<_>, Fault>>()
    })?;
    Ok(Tuning {
        identity: engines.identity(),
        out_of_time: searching.control.is_cancelled() && !users.is_cancelled(),
        is_written: requests.iter().all(|request| request.in_memory.is_none()),
        designs: designs.concat(),
    })
}
