//! What the page and the disk may change, and the work that each change starts.

use super::designs::{Designs, Files};
use super::figures::work_out;
use super::results::Tuning;
use super::state::{State, Workbench};
use super::view::View;
use super::{play, tables, tuning};
use crate::{Error, Options};
use serde::Deserialize;
use serde_json::Value;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

/// What the page may ask to be done. Each is a POST, whose JSON names it under `action`.
#[derive(Deserialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub enum Action {
    View(View),
    Edit(tables::Edit),
    Undo,
    Redo,
    Restore { design: u64 },
    Baseline { design: Option<u64> },
    Save,
    Reload,
    Worth { is_wanted: bool },
    Tune { rtp: String },
    StopTuning,
    AcceptTuning,
    DiscardTuning,
    Play(play::Request),
}

impl Workbench {
    pub fn open(path: &Path, options: &Options) -> Workbench {
        let mut options = options.clone();
        options.settings.control = Default::default();
        let view = View {
            mode: options.mode.clone(),
            variant: options.overrides.variant.clone(),
            strategy: options.overrides.strategy.clone(),
        };
        let workbench =
            Workbench(Arc::new(Mutex::new(State { designs: Designs::open(path), view, options, ..State::default() })));
        workbench.start_figures(&mut workbench.lock());
        workbench
    }

    /// Cancels all work, and names the files that have unsaved changes.
    pub fn close(&self) -> Vec<String> {
        let mut state = self.lock();
        state.cancel.store(true, Relaxed);
        state.tuning = None;
        state.designs.unsaved_names()
    }

    pub fn follow_the_disk(&self) {
        let mut state = self.lock();
        let before = state.subject();
        if state.designs.follow_the_disk() {
            self.after_change(&mut state, &before);
        }
    }

    fn after_change(&self, state: &mut State, before: &(Option<u64>, Option<u64>, View)) {
        if state.subject() != *before {
            self.start_figures(state);
        }
        state.version += 1;
    }

    /// Cancels the work on earlier figures, and starts on those of the current design.
    fn start_figures(&self, state: &mut State) {
        std::mem::take(&mut state.cancel).store(true, Relaxed);
        let Ok((design, options)) = state.current() else { return };
        state.figures.await_another();
        state.set_part("design", tables::of_design(&design, &options).to_string());
        let (workbench, options) = (self.clone(), state.options.clone().cancel_on(state.cancel.clone()));
        let (baseline, view) = (state.designs.baseline().cloned(), state.view.clone());
        std::thread::spawn(move || work_out(workbench, (design, baseline), view, options));
    }

    /// Does what the page asks, and returns the answer for it.
    pub fn act(&self, action: Action) -> Result<Value, Error> {
        let mut state = self.lock();
        let before = state.subject();
        match action {
            Action::Play(request) => {
                let (design, options) = state.current()?;
                drop(state);
                return play::serve(&design.game, options, request);
            }
            Action::View(view) => state.view = view,
            Action::Edit(edit) => tables::apply(&mut state, edit)?,
            Action::Undo => state.designs.step(true),
            Action::Redo => state.designs.step(false),
            Action::Restore { design } => {
                let design = state.designs.find(design)?;
                state.designs.go_to(design);
            }
            Action::Baseline { design } => {
                state.designs.pinned = design.map(|id| state.designs.find(id)).transpose()?
            }
            Action::Save => state.designs.save()?,
            Action::Reload => state.designs.take_from_disk(Files::new(), "Read from the disk"),
            Action::Worth { is_wanted } => state.wants_worth = is_wanted,
            Action::Tune { rtp } => state.tuning = Some(tuning::start(self, &state, rtp.trim())?),
            Action::StopTuning => state.tuning.iter().for_each(Tuning::stop),
            Action::AcceptTuning => tuning::accept(&mut state)?,
            Action::DiscardTuning => state.tuning = None,
        }
        self.after_change(&mut state, &before);
        Ok(state.to_json())
    }
}
