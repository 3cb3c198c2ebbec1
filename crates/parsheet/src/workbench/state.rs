//! All that the workbench holds, and the actions of the page that change it.

use super::designs::{Design, Designs, Files};
use super::figures::{Figures, KnownAnalyses, work_out};
use super::tuning::Tuning;
use super::{play, tables};
use crate::{Error, Options};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

/// Which of a design's games is shown. What is `None`, or what the design lacks, is the default.
#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct View {
    pub mode: Option<String>,
    pub variant: Option<String>,
    pub strategy: Option<String>,
}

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

#[derive(Default)]
pub struct State {
    /// A count of the updates, which the page polls.
    version: u64,
    pub designs: Designs,
    pub view: View,
    pub options: Options,
    pub figures: Figures,
    pub analyses: KnownAnalyses,
    /// The RTP and the like of each design that was worked out, as the history shows it.
    pub summaries: BTreeMap<u64, String>,
    pub tuning: Option<Tuning>,
    /// The larger things that the page fetches by name, each with the version at which it last changed.
    parts: BTreeMap<&'static str, (u64, Arc<str>)>,
    /// Whether the page shows what each pay and stop is worth, which takes time.
    pub wants_worth: bool,
    /// The flag that cancels the work on the figures.
    cancel: Arc<AtomicBool>,
}

#[derive(Clone)]
pub struct Workbench(Arc<Mutex<State>>);

impl View {
    /// Returns this view without what the design lacks.
    pub fn within(&self, design: &Design) -> View {
        let model = &design.game.model;
        let strategies = model.slot().map_or(&[][..], |slot| &slot.strategies);
        View {
            mode: self.mode.clone(),
            variant: self.variant.clone().filter(|name| model.spec.variant_names().contains(&&**name)),
            strategy: self.strategy.clone().filter(|name| strategies.contains(name)),
        }
    }

    /// Returns the options for all modes of this view of a design.
    pub fn options(&self, design: &Design, options: &Options) -> Options {
        let (View { variant, strategy, .. }, mut options) = (self.within(design), options.clone());
        (options.mode, options.overrides.variant, options.overrides.strategy) = (None, variant, strategy);
        options
    }
}

impl State {
    pub fn version(&self) -> String {
        // The process id is included, so that a page can tell a restarted server from this one.
        format!("{}-{}", std::process::id(), self.version)
    }

    pub fn part(&self, name: &str) -> Option<Arc<str>> {
        self.parts.get(name).map(|part| part.1.clone())
    }

    pub fn set_part(&mut self, name: &'static str, body: String) {
        if self.parts.get(name).is_none_or(|part| *part.1 != body) {
            self.parts.insert(name, (self.version + 1, body.into()));
        }
    }

    /// Returns the current design, with the options of the view.
    pub fn current(&self) -> Result<(Arc<Design>, Options), Error> {
        let design =
            self.designs.current.clone().ok_or_else(|| Error::new("the model has a mistake; mend that first"))?;
        Ok((design.clone(), self.view.options(&design, &self.options)))
    }

    pub fn to_json(&self) -> Value {
        let designs = &self.designs;
        let of_design = |design: &Arc<Design>| json!({"id": design.id, "origin": design.origin, "summary": self.summaries.get(&design.id), "is_saved": designs.is_saved(design)});
        json!({
            "version": self.version(),
            "file": designs.path.display().to_string(),
            "view": designs.current.as_ref().map_or(self.view.clone(), |design| self.view.within(design)),
            "mistake": designs.mistake.as_ref().map(Error::to_string),
            "unsaved": designs.unsaved_names(),
            "conflicts": designs.conflicts(),
            "can_undo": !designs.undo.is_empty(),
            "can_redo": !designs.redo.is_empty(),
            "current": designs.current.as_ref().map(|design| design.id),
            "baseline": designs.baseline().map(|design| design.id),
            "is_pinned": designs.pinned.is_some(),
            "history": Vec::from_iter(designs.history.iter().map(of_design)),
            "figures": self.figures,
            "tuning": self.tuning,
            "parts": BTreeMap::from_iter(self.parts.iter().map(|(name, part)| (name, format!("{}-{}", std::process::id(), part.0)))),
        })
    }

    /// Returns all that the figures depend on.
    fn subject(&self) -> (Option<u64>, Option<u64>, View) {
        let [current, baseline] =
            [self.designs.current.as_ref(), self.designs.baseline()].map(|design| design.map(|design| design.id));
        (current, baseline, self.view.clone())
    }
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

    pub fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Applies a change and tells the page, unless the flag says that the work which made it was cancelled.
    pub fn update(&self, cancel: &AtomicBool, change: impl FnOnce(&mut State)) {
        let mut state = self.lock();
        if !cancel.load(Relaxed) {
            change(&mut state);
            state.version += 1;
        }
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
            Action::Tune { rtp } => state.tuning = Some(Tuning::start(self, &state, rtp.trim())?),
            Action::StopTuning => state.tuning.iter().for_each(Tuning::stop),
            Action::AcceptTuning => Tuning::accept(&mut state)?,
            Action::DiscardTuning => state.tuning = None,
        }
        self.after_change(&mut state, &before);
        Ok(state.to_json())
    }
}
