//! What the work in the background has found so far.

use super::designs::{Design, Files};
use super::view::View;
use parsheet_analysis::{Analysis, Finding};
use parsheet_load::Model;
use parsheet_report::pages::headlines::{Headline, TargetRow};
use serde::Serialize;
use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// The figures that are always in view.
#[derive(Default, Serialize)]
pub struct Figures {
    /// The mode that the headlines are of.
    pub mode: String,
    pub headlines: Vec<Headline>,
    /// Whether the headlines are still those of an earlier design, and whether the targets and findings are.
    pub are_headlines_old: bool,
    pub are_targets_old: bool,
    pub targets: Vec<TargetRow>,
    pub findings: Vec<Finding>,
    /// What is being worked out, if anything is.
    pub work: Option<&'static str>,
    /// Why the design has no figures, if it has none.
    pub mistake: Option<String>,
}

impl Figures {
    pub fn await_another(&mut self) {
        (self.are_headlines_old, self.are_targets_old, self.work, self.mistake) =
            (true, true, Some("Working out the figures"), None);
    }
}

/// The sharpest analysis of one mode of each recent design.
#[derive(Default)]
pub struct KnownAnalyses(pub VecDeque<Known>);

pub struct Known {
    pub design: u64,
    /// The view, which names the mode.
    pub view: View,
    pub is_rough: bool,
    pub found: Arc<(Model, Analysis)>,
}

/// A run of `tune`. Dropping it stops the search, and nothing more is heard of it.
#[derive(Serialize)]
pub struct Tuning {
    pub is_running: bool,
    /// Each result on the way, with the targets that were within their limits and all of them.
    pub milestones: Vec<(String, u64, u64)>,
    pub mistake: Option<String>,
    /// Whether the result meets every target.
    pub is_met: bool,
    #[serde(skip)]
    pub from: Arc<Design>,
    #[serde(skip)]
    pub result: Option<Files>,
    #[serde(skip)]
    pub stop: Arc<AtomicBool>,
    #[serde(skip)]
    pub is_dropped: Arc<AtomicBool>,
}

impl Drop for Tuning {
    fn drop(&mut self) {
        self.is_dropped.store(true, Relaxed);
        self.stop();
    }
}

impl Tuning {
    /// Ends the search, which then gives its best design so far.
    pub fn stop(&self) {
        self.stop.store(true, Relaxed);
    }
}
