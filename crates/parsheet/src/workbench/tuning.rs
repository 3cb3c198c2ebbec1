//! Runs `tune` on a design in memory, and holds its result until that is accepted.

use super::results::Tuning;
use super::state::{State, Workbench};
use crate::error::require;
use crate::{Error, TunePlan};
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, Mutex, PoisonError};

/// Starts to tune the current design to its own targets, or else the view's mode to this RTP.
pub fn start(workbench: &Workbench, state: &State, rtp: &str) -> Result<Tuning, Error> {
    let ((design, mut options), [stop, is_dropped]) =
        (state.current()?, [(); 2].map(|()| Arc::<AtomicBool>::default()));
    let files = Arc::new(Mutex::new(design.files.clone()));
    let mut plan = TunePlan { overwrite: true, in_memory: Some(files.clone()), ..TunePlan::new(&state.designs.path) };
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
