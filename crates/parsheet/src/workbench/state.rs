//! All that the workbench holds, which every thread shares.

use super::designs::{Design, Designs};
use super::results::{Figures, KnownAnalyses, Tuning};
use super::view::View;
use crate::{Error, Options};
use serde_json::{Value, json};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Default)]
pub struct State {
    /// A count of the updates, which the page polls.
    pub version: u64,
    pub designs: Designs,
    pub view: View,
    pub options: Options,
    pub figures: Figures,
    pub analyses: KnownAnalyses,
    /// The RTP and the like of each design that was worked out, as the history shows it.
    pub summaries: BTreeMap<u64, String>,
    pub tuning: Option<Tuning>,
    /// The larger things that the page fetches by name, each with the version at which it last changed.
    pub parts: BTreeMap<&'static str, (u64, Arc<str>)>,
    /// Whether the page shows what each pay and stop is worth, which takes time.
    pub wants_worth: bool,
    /// The flag that cancels the work on the figures.
    pub cancel: Arc<AtomicBool>,
}

#[derive(Clone)]
pub struct Workbench(pub Arc<Mutex<State>>);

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
    pub fn subject(&self) -> (Option<u64>, Option<u64>, View) {
        let [current, baseline] =
            [self.designs.current.as_ref(), self.designs.baseline()].map(|design| design.map(|design| design.id));
        (current, baseline, self.view.clone())
    }
}

impl Workbench {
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
}
