//! Runs `tune` on a design in memory, and holds its result until that is accepted.

use super::designs::{Design, Files};
use super::state::{State, Workbench};
use crate::error::require;
use crate::{Error, TunePlan};
use serde::Serialize;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

/// A run of `tune`. Dropping it stops the search, and nothing more is heard of it.
#[derive(Serialize)]
pub struct Tuning {
    is_running: bool,
    /// Each result on the way, with the targets that were within their limits and all of them.
    milestones: Vec<(String, u64, u64)>,
    mistake: Option<String>,
    /// Whether the result meets every target.
    is_met: bool,
    #[serde(skip)]
    from: Arc<Design>,
    #[serde(skip)]
    result: Option<Files>,
    #[serde(skip)]
    stop: Arc<AtomicBool>,
    #[serde(skip)]
    is_dropped: Arc<AtomicBool>,
}

impl Drop for Tuning {
    fn drop(&mut self) {
        self.is_dropped.store(true, Relaxed);
        self.stop();
    }
}

impl Tuning {
    /// Starts to tune the current design to its own targets, or else the view's mode to this RTP.
    pub fn start(workbench: &Workbench, state: &State, rtp: &str) -> Result<Tuning, Error> {
        let ((design, mut options), [stop, is_dropped]) =
            (state.current()?, [(); 2].map(|()| Arc::<AtomicBool>::default()));
        let files = Arc::new(Mutex::new(design.files.clone()));
        let mut plan =
            TunePlan { overwrite: true, in_memory: Some(files.clone()), ..TunePlan::new(&state.designs.path) };
        if !rtp.is_empty() {
            plan.rtps.push(rtp.parse()?);
            options.mode.clone_from(&state.view.mode);
        }
        let (listener, dropped) = (workbench.clone(), is_dropped.clone());
        let options = options.cancel_on(stop.clone()).on_progress(move |at| {
            if at.is_milestone {
                listener.update(&dropped, |state| {
                    state.tuning.iter_mut().for_each(|run| run.milestones.push((at.task.into(), at.done, at.total)))
                });
            }
        });
        let (workbench, from, dropped) = (workbench.clone(), design.clone(), is_dropped.clone());
        std::thread::spawn(move || {
            let result = design.game.tune(&plan, &options).and_then(|answer| Ok((answer.to_html()?, answer.passed())));
            workbench.update(&dropped, |state| {
                let Some(run) = &mut state.tuning else { return };
                run.is_running = false;
                match result {
                    Ok((page, is_met)) => {
                        (run.is_met, run.result) =
                            (is_met, Some(files.lock().unwrap_or_else(PoisonError::into_inner).clone()));
                        state.set_part("tuning", page);
                    }
                    Err(error) => run.mistake = Some(error.to_string()),
                }
            });
        });
        Ok(Tuning {
            is_running: true,
            milestones: Vec::new(),
            mistake: None,
            is_met: false,
            from,
            result: None,
            stop,
            is_dropped,
        })
    }

    /// Ends the search, which then gives its best design so far.
    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }

    /// Makes the tuned design the current one.
    pub fn accept(state: &mut State) -> Result<(), Error> {
        let finished = state.tuning.as_ref().and_then(|run| Some((run.from.clone(), run.result.clone()?)));
        let (from, files) = finished.ok_or_else(|| Error::new("there is no tuned design to accept"))?;
        let message = format!(
            "this was tuned from design {}, and the design has changed since; go back to that, or tune again",
            from.id
        );
        require(state.current()?.0.id == from.id, &message)?;
        let (files, game) = state.designs.compile(&from, files)?;
        let design = state.designs.add(files, game, &format!("Tuned from {}", from.id));
        state.designs.go_to(design);
        state.tuning = None;
        Ok(())
    }
}
