//! Works out a design's figures in the background: first roughly, then as `analyze` does, and last as a whole PAR sheet.

use super::designs::Design;
use super::results::Known;
use super::state::{State, Workbench};
use super::view::View;
use crate::{Error, Options};
use parsheet_analysis::{Analysis, Engines, analyze, check_analysis, report};
use parsheet_design::{Diff, worth};
use parsheet_load::Model;
use parsheet_report::pages::headlines::{self, Headline};
use parsheet_report::{Document, pages};
use serde_json::{Value, json};
use std::sync::Arc;
use std::time::Duration;

/// The effort of the exact engine in the first pass, and its work in base spins of a kernel: on each mode's own figures, and on
/// the paired rounds.
const ROUGH_EFFORT: f64 = 0.05;
const ROUGH_SPINS: f64 = 2e5;
const ROUGH_PAIRED_SPINS: f64 = 2e6;
const FEWEST_ROUNDS: u64 = 2_000;
/// So many analyses are kept, for the designs that may become a baseline.
const MOST_ANALYSES: usize = 12;

/// The work on one design.
#[derive(Clone)]
struct Job {
    workbench: Workbench,
    design: Arc<Design>,
    baseline: Option<Arc<Design>>,
    /// The view, with a mode that the design has.
    view: View,
    options: Options,
}

fn is_exact(analysis: &Analysis) -> bool {
    analysis.modes.values().all(|figures| figures.rounds.is_none())
}

impl Job {
    fn update(&self, change: impl FnOnce(&mut State)) {
        self.workbench.update(&self.options.settings.control.cancel, change);
    }

    fn mode(&self) -> &str {
        self.view.mode.as_deref().unwrap_or_default()
    }

    /// Runs a command on a design. Figures that were cut short are an error, which nobody is shown.
    fn run<T: Send>(
        &self,
        design: &Design,
        is_rough: bool,
        command: impl FnOnce(&mut Engines, &[usize]) -> Result<T, parsheet_model::Fault> + Send,
    ) -> Result<T, Error> {
        let (options, effort) = (self.view.options(design, &self.options), self.options.settings.effort);
        let result =
            design.game.run(&options.effort(if is_rough { effort.min(ROUGH_EFFORT) } else { effort }), command)?;
        crate::error::require(!self.options.settings.control.is_cancelled(), "cancelled").map(|()| result)
    }

    fn rounds(&self, engines: &Engines, mode: usize, rough_spins: Option<f64>) -> Option<u64> {
        let rough = rough_spins.map(|spins| engines.rounds_for(mode, spins).max(FEWEST_ROUNDS));
        rough.into_iter().chain(self.options.rounds).min()
    }

    /// Returns an analysis of the view's mode of a design, which is at least as sharp as is asked.
    fn analysis_of(&self, design: &Design, is_rough: bool) -> Result<Arc<(Model, Analysis)>, Error> {
        let state = self.workbench.lock();
        let known = state
            .analyses
            .0
            .iter()
            .find(|known| (known.design, &known.view) == (design.id, &self.view) && (is_rough || !known.is_rough));
        if let Some(known) = known {
            return Ok(known.found.clone());
        }
        drop(state);
        let found = Arc::new(self.run(design, is_rough, |engines, _| {
            let modes = engines.select(Some(self.mode()))?;
            let rounds = self.rounds(engines, modes[0], is_rough.then_some(ROUGH_SPINS));
            Ok((engines.model.clone(), analyze(engines, &modes, rounds)?))
        })?);
        let analyses = &mut self.workbench.lock().analyses.0;
        analyses.retain(|known| (known.design, &known.view) != (design.id, &self.view));
        let is_rough = is_rough && !is_exact(&found.1);
        analyses.push_front(Known { design: design.id, view: self.view.clone(), is_rough, found: found.clone() });
        analyses.truncate(MOST_ANALYSES);
        Ok(found)
    }

    /// Shows the headlines of the view's mode, and returns their change from the baseline.
    fn show_headlines(&self, is_rough: bool) -> Result<(Analysis, Option<Diff>), Error> {
        let (model, analysis) = &*self.analysis_of(&self.design, is_rough)?;
        // A baseline that lacks this mode, or has no figures, gives no changes.
        let baseline = self.baseline.iter().filter(|baseline| baseline.id != self.design.id);
        let diff = baseline.filter_map(|baseline| self.analysis_of(baseline, is_rough).ok()).find_map(|before| {
            let compare = |engines: &mut Engines, _: &[usize]| {
                let rounds =
                    self.rounds(engines, engines.select(Some(self.mode()))?[0], is_rough.then_some(ROUGH_PAIRED_SPINS));
                Diff::new([&before.0, model], [before.1.clone(), analysis.clone()], engines.settings, rounds)
            };
            self.run(&self.design, is_rough, compare).ok()
        });
        let headlines = headlines::of_mode(analysis, self.mode(), diff.as_ref());
        let shown = |row: &Headline| {
            row.error.iter().fold(format!("{} {}", row.name, row.value), |text, error| format!("{text} {error}"))
        };
        let figures = Vec::from_iter(headlines.iter().take(3).map(shown)).join(" · ");
        let subject = self
            .view
            .variant
            .iter()
            .fold(model.names.mode(self.mode()).to_owned(), |mode, variant| format!("{mode} of {variant}"));
        self.update(|state| {
            state.summaries.insert(self.design.id, format!("{subject}: {figures}"));
            (state.figures.mode, state.figures.headlines, state.figures.are_headlines_old) =
                (self.mode().into(), headlines, false);
        });
        Ok((analysis.clone(), diff))
    }

    fn show_sheet(&self, document: Document, diff: Option<&Diff>) -> Result<(), Error> {
        let page = pages::since_baseline(document, diff).to_html().map_err(Error::new)?;
        self.update(|state| state.set_part("sheet", page));
        Ok(())
    }

    /// Shows the headlines, the targets, the findings and a short sheet. Returns the changes, and whether all is exact.
    fn pass(&self, is_rough: bool) -> Result<(Option<Diff>, bool), Error> {
        let (of_mode, diff) = self.show_headlines(is_rough)?;
        let (model, analysis, (findings, limits)) = self.run(&self.design, is_rough, |engines, modes| {
            let rounds =
                modes.iter().filter_map(|&mode| self.rounds(engines, mode, is_rough.then_some(ROUGH_SPINS))).min();
            let mut analysis = if modes.len() > 1 { analyze(engines, modes, rounds)? } else { of_mode.clone() };
            analysis.modes.extend(of_mode.modes.clone());
            let checked = check_analysis(engines, &analysis, rounds)?;
            Ok((engines.model.clone(), analysis, checked))
        })?;
        let targets = headlines::of_targets(&limits, &model.names);
        self.update(|state| {
            (state.figures.targets, state.figures.findings, state.figures.are_targets_old) = (targets, findings, false)
        });
        self.show_sheet(pages::preview(&analysis, &model), diff.as_ref())?;
        Ok((diff, is_exact(&analysis)))
    }

    /// Shows what one more of each pay and each stop is worth, or why that isn't known.
    fn show_worth(&self) {
        let found = self.run(&self.design, false, |engines, _| {
            worth(engines, engines.select(Some(self.mode()))?[0], self.options.rounds)
        });
        let mut part = match found {
            Ok(worth) => {
                let pays = worth
                    .pays
                    .iter()
                    .map(|pay| json!([pay.rule, pay.symbol, pay.count, headlines::in_points(&pay.one_more)]));
                let stops = worth.stops.iter().flat_map(|(set, symbols)| {
                    symbols.iter().map(move |(symbol, reels)| {
                        json!([
                            set,
                            symbol,
                            Vec::from_iter(reels.iter().map(|one| one.as_ref().map(headlines::in_points)))
                        ])
                    })
                });
                json!({"pays": Value::from_iter(pays), "stops": Value::from_iter(stops), "before_cap": worth.before_cap})
            }
            Err(error) => json!({"pays": [], "stops": [], "refusal": error.0.diagnostics[0].message}),
        };
        (part["design"], part["view"]) = (self.design.id.into(), json!(self.view.within(&self.design)));
        self.update(|state| state.set_part("worth", part.to_string()));
    }

    /// Waits until the page asks what the pays and stops are worth, and then shows it.
    fn show_worth_when_wanted(&self) {
        while !self.options.settings.control.is_cancelled() {
            if self.workbench.lock().wants_worth {
                return self.show_worth();
            }
            std::thread::sleep(Duration::from_millis(50));
        }
    }

    fn all(&self) -> Result<(), Error> {
        let (mut diff, is_exact) = self.pass(true)?;
        if !is_exact {
            self.update(|state| state.figures.work = Some("Sharpening"));
            diff = self.pass(false)?.0;
        }
        if self.workbench.lock().wants_worth {
            self.update(|state| state.figures.work = Some("Weighing each pay and stop"));
            self.show_worth();
        } else {
            let job = self.clone();
            std::thread::spawn(move || job.show_worth_when_wanted());
        }
        self.update(|state| state.figures.work = Some("Checking against a simulation"));
        let (model, sheet) = self.run(&self.design, false, |engines, modes| {
            Ok((engines.model.clone(), report(engines, modes, self.options.rounds)?))
        })?;
        self.update(|state| {
            (state.figures.targets, state.figures.findings) =
                (headlines::of_targets(&sheet.limits, &model.names), sheet.findings.clone());
            let has_failed = sheet.reconciliation.verdict == parsheet_analysis::Verdict::Failed;
            state.figures.mistake = has_failed
                .then(|| "The derived figures disagree with the simulation. The sheet's Checks say where.".into());
        });
        self.show_sheet(pages::par_page(&sheet, &model), diff.as_ref())
    }
}

/// Works out the figures of a design and their change from a baseline, until the options' flag cancels that.
pub fn work_out(
    workbench: Workbench,
    (design, baseline): (Arc<Design>, Option<Arc<Design>>),
    view: View,
    options: Options,
) {
    let mode = design.game.run(&view.options(&design, &options), |engines, _| {
        let mode = engines.select(view.mode.as_deref()).ok().filter(|_| view.mode.is_some());
        Ok(engines.name(mode.map_or(engines.base_mode(), |modes| modes[0])).to_owned())
    });
    let job = Job { workbench, design, baseline, view: View { mode: mode.clone().ok(), ..view }, options };
    let mistake = mode.and_then(|_| job.all()).err().map(|error| error.to_string());
    job.update(|state| (state.figures.work, state.figures.mistake) = (None, mistake.or(state.figures.mistake.take())));
}
