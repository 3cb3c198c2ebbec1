//! Hands batches of rounds to rayon's threads, with progress and cancelling.

use crate::Rng;
use parsheet_model::Fault;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

/// The number of rounds in a batch. Changing it changes what every seed gives.
pub const BATCH: u64 = 1 << 15;

/// Which rounds to play, and from which seed.
#[derive(Clone, Copy, Debug)]
pub struct Run {
    pub rounds: u64,
    pub seed: u64,
    /// Runs of one seed and different streams are independent.
    pub stream: u64,
    /// The first batch to play and the one after the last, of those that the rounds make up.
    pub batches: (u64, u64),
}

impl Run {
    pub fn new(rounds: u64, seed: u64, stream: u64) -> Run {
        Run { rounds, seed, stream, batches: (0, u64::MAX) }
    }
}

/// How far a piece of work has come.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// What is being done, in words.
    pub task: &'a str,
    /// Rounds or spins so far.
    pub done: u64,
    /// Rounds or spins in all, as far as that is known.
    pub total: u64,
    /// Whether the task is a result on the way that is worth keeping in sight. The numbers are then of targets met.
    pub is_milestone: bool,
}

type Listener = dyn Fn(Progress) + Send + Sync;

/// Lets the caller follow the progress of long work, and cancel it.
#[derive(Clone, Default)]
pub struct Control {
    pub cancel: Arc<AtomicBool>,
    pub listener: Option<Arc<Listener>>,
    pub task: String,
}

impl Control {
    /// Returns the same control, with another description of the task.
    pub fn doing(&self, task: impl Into<String>) -> Control {
        Control { task: task.into(), ..self.clone() }
    }

    #[inline]
    pub fn is_cancelled(&self) -> bool {
        self.cancel.load(Relaxed)
    }

    pub fn report(&self, done: u64, total: u64) {
        if let Some(listener) = &self.listener {
            listener(Progress { task: &self.task, done, total, is_milestone: false });
        }
    }

    pub fn report_milestone(&self, text: &str, done: u64, total: u64) {
        self.listener.iter().for_each(|listener| listener(Progress { task: text, done, total, is_milestone: true }));
    }
}

/// Gives each thread of the current pool a worker, and calls `play` with a batch's generator and number of rounds.
///
/// Of several faults, the one in the earliest batch is given, so that it too is the same on any number of threads.
pub fn in_batches<W: Send>(
    run: Run,
    control: &Control,
    worker: impl Fn() -> W + Sync,
    play: impl Fn(&mut W, &mut Rng, u64) -> Result<(), Fault> + Sync,
) -> Result<Vec<W>, Fault> {
    let (next, done, failed) =
        (AtomicU64::new(run.batches.0), AtomicU64::new(run.batches.0 * BATCH), AtomicBool::new(false));
    let results = rayon::broadcast(|_| {
        let mut worker = worker();
        while !failed.load(Relaxed) && !control.is_cancelled() {
            let batch = next.fetch_add(1, Relaxed);
            let rounds = run.rounds.saturating_sub(batch.saturating_mul(BATCH)).min(BATCH);
            if rounds == 0 || batch >= run.batches.1 {
                break;
            } else if let Err(fault) = play(&mut worker, &mut Rng::new(run.seed, run.stream, batch), rounds) {
                failed.store(true, Relaxed);
                return Err((batch, fault));
            }
            control.report(done.fetch_add(rounds, Relaxed) + rounds, run.rounds);
        }
        Ok(worker)
    });
    match results.iter().filter_map(|result| result.as_ref().err()).min_by_key(|(batch, _)| batch) {
        Some((_, fault)) => Err(fault.clone()),
        None => Ok(results.into_iter().flatten().collect()),
    }
}
