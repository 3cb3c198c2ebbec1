//! Compiles designs, and gets the figures of the goals from each by the method that is asked for.

use super::goals::{Goal, Source};
use super::space::{Design, Space};
use crate::means::{before_cap, is_slow_to_solve};
use parsheet_analysis::{
    Analysis, Control, Engines, Settings, Tester, analyze, fill_for_targets, fill_sessions_roughly, paired,
};
use parsheet_exact::Wanted;
use parsheet_load::{Model, compile_one};
use parsheet_model::{Fault, Measure, Target, VisitPart};
use parsheet_stats::{Figure, ModeFigures};

/// For each goal, its figure if that is known.
pub(super) type Figures = Vec<Option<Figure>>;

/// A goal's figure on all of a design's paired rounds, and on each part of them.
pub(super) struct PairedFigures {
    pub whole: Figures,
    pub parts: Vec<Figures>,
}

/// Analyzes every mode, with all that these targets need.
pub(super) fn analyzed(
    model: &Model,
    settings: &Settings,
    targets: &[Target],
    rounds: Option<u64>,
) -> Result<Analysis, Fault> {
    let mut engines = Engines::new(model, settings);
    let modes = engines.select(None)?;
    let mut analysis = analyze(&mut engines, &modes, rounds)?;
    modes
        .into_iter()
        .zip(analysis.modes.values_mut())
        .try_for_each(|(mode, figures)| fill_for_targets(&engines, targets, mode, figures, rounds))?;
    Ok(analysis)
}

pub(super) struct Measurer<'a> {
    pub space: Space<'a>,
    pub goals: Vec<Goal>,
    pub settings: &'a Settings,
    /// The same settings, with no reports of progress.
    quiet: Settings,
    /// For each mode, whether the exact engine gave any stage's RTP. If it didn't, it isn't asked again.
    is_partly_exact: Vec<bool>,
}

/// Whether a figure needs the distribution of wins, and whether it needs the tables of the stages.
fn needs(measure: &Measure) -> (bool, bool) {
    use Measure::*;
    let of_wins = matches!(measure, Band(..) | Risk(_) | MedianWin | Session(..) | Visit(_, VisitPart::Percentile(_)));
    (of_wins, matches!(measure, Symbol(..) | WinRule(..) | TopAward | RarestAward | Visit(..)))
}

impl<'a> Measurer<'a> {
    /// Finds the source of each goal. `before` is the analysis of the original design.
    pub fn new(space: Space<'a>, goals: Vec<Goal>, settings: &'a Settings, before: &Analysis) -> Measurer<'a> {
        let quiet = Settings { control: Control { listener: None, ..settings.control.clone() }, ..settings.clone() };
        let is_exact = |rtp: &Option<Figure>| rtp.as_ref().is_some_and(|rtp| !rtp.is_simulated());
        let of_mode = |figures: &ModeFigures| {
            is_exact(&figures.rtp)
                || is_exact(&figures.rtp_uncapped)
                || figures.stages.values().any(|stage| is_exact(&stage.rtp))
        };
        let mut measurer =
            Measurer { space, goals, settings, quiet, is_partly_exact: before.modes.values().map(of_mode).collect() };
        let (model, all) = (measurer.space.model, (0..measurer.goals.len()).collect::<Vec<_>>());
        let has_means =
            !is_slow_to_solve(model) && measurer.modes_of(&all).iter().any(|&mode| measurer.is_partly_exact[mode]);
        let means =
            has_means
                .then(|| measurer.means(&measurer.space.original, &all))
                .flatten()
                .unwrap_or(vec![None; all.len()]);
        for (goal, mean) in measurer.goals.iter_mut().zip(means) {
            let is_of_cap = matches!(goal.test.measure, Measure::MaxWin | Measure::MaxWinProbability);
            goal.source = match mean {
                _ if model.slot().is_none() => Source::Means,
                Some(_) if !is_of_cap && !needs(&goal.test.measure).0 => Source::Means,
                _ if goal.is_rare() && !goal.is_simulated && goal.test.value.is_some() => Source::RoughlyExact,
                _ => Source::Paired,
            };
        }
        measurer
    }

    pub fn is_cancelled(&self) -> bool {
        self.settings.control.is_cancelled()
    }

    /// Returns the goals that have this source.
    pub fn goals_of(&self, source: Source) -> Vec<usize> {
        (0..self.goals.len()).filter(|&goal| self.goals[goal].source == source).collect()
    }

    pub fn has_simulated_goal(&self) -> bool {
        self.goals.iter().any(|goal| goal.is_simulated)
    }

    pub fn modes_of(&self, goals: &[usize]) -> Vec<usize> {
        let all = goals.iter().flat_map(|&goal| <[usize; 2]>::from(self.goals[goal].modes));
        all.collect::<std::collections::BTreeSet<_>>().into_iter().collect()
    }

    fn targets_of(&self, goals: &[usize]) -> Vec<Target> {
        goals.iter().map(|&goal| self.goals[goal].target.clone()).collect()
    }

    /// Says whether any of these goals names a figure of this mode of which `holds` is true.
    fn any_figure(&self, goals: &[usize], mode: usize, holds: impl Fn(&Measure) -> bool) -> bool {
        goals.iter().map(|&goal| &self.goals[goal]).any(|goal| {
            goal.modes.0 == mode && holds(&goal.target.measure)
                || goal.modes.1 == mode && goal.target.relation.as_ref().is_some_and(|other| holds(&other.measure))
        })
    }

    /// Returns `None` if the design doesn't compile, or the work is cancelled.
    pub fn model(&self, design: &Design) -> Option<Model> {
        (!self.is_cancelled()).then_some(())?;
        let Space { model, marks, .. } = &self.space;
        compile_one(&model.spec.edited(&marks.edits(model, &design.strips, &design.numbers)).ok()?).ok()
    }

    /// Reads the figures of these goals from those of some modes.
    pub fn read(
        &self,
        engines: &Engines,
        goals: &[usize],
        modes: &[usize],
        all: &[ModeFigures],
        is_smoothed: bool,
    ) -> Figures {
        let mut tester = Tester::new(engines, modes, all);
        tester.is_smoothed = is_smoothed;
        let of_goal = |(at, goal): (usize, &Goal)| {
            goals.contains(&at).then(|| tester.test(&goal.target, goal.modes)?.value).flatten()
        };
        self.goals.iter().enumerate().map(of_goal).collect()
    }

    /// Returns the exact means before the cap. An instant game gives all its figures as cheaply.
    pub fn means(&self, design: &Design, goals: &[usize]) -> Option<Figures> {
        let (model, modes) = (self.model(design)?, self.modes_of(goals));
        let (engines, mut all) =
            (Engines::without_kernels(&model, &self.quiet, true), before_cap(&model, &self.quiet, &modes, true).ok()?);
        for (&mode, figures) in modes.iter().zip(&mut all).filter(|_| model.slot().is_none()) {
            fill_for_targets(&engines, &self.targets_of(goals), mode, figures, None).ok()?;
        }
        Some(self.read(&engines, goals, &modes, &all, false)).filter(|_| !self.is_cancelled())
    }

    /// Returns the upper bounds that the exact engine gives with little work on the cap.
    pub fn roughly_exact(&self, design: &Design, goals: &[usize]) -> Option<Figures> {
        let (model, modes) = (self.model(design)?, self.modes_of(goals));
        let mut engines = Engines::without_kernels(&model, &self.quiet, false);
        let all = engines.exact_figures(&modes, Wanted::RoughMoments).ok().filter(|_| !self.is_cancelled())?;
        let figures = self.read(&engines, goals, &modes, &engines.all_as_shown(&modes, all), false);
        Some(
            figures
                .into_iter()
                .map(|figure| figure.map(|figure| Figure::exact(figure.value + figure.error())))
                .collect(),
        )
    }

    /// Plays paired rounds, as many of each mode as `rounds` says, in so many parts.
    pub fn paired(&self, design: &Design, goals: &[usize], rounds: &[u64], parts: u64) -> Option<PairedFigures> {
        let (model, modes) = (self.model(design)?, self.modes_of(goals));
        let engines = Engines::new(&model, &self.quiet);
        let of_mode = |&mode: &usize| {
            let mut played =
                paired(&engines, mode, rounds[mode], parts, self.any_figure(goals, mode, |measure| needs(measure).1))
                    .ok()?;
            fill_sessions_roughly(&engines, &self.targets_of(goals), mode, &mut played.whole);
            Some(played)
        };
        let played: Vec<_> = modes.iter().map(of_mode).collect::<Option<_>>().filter(|_| !self.is_cancelled())?;
        let read = |all: Vec<ModeFigures>| self.read(&engines, goals, &modes, &all, true);
        let parts = (0..parts as usize)
            .map(|part| read(played.iter().map(|of_mode| of_mode.parts[part].clone()).collect()))
            .collect();
        Some(PairedFigures { parts, whole: read(played.into_iter().map(|of_mode| of_mode.whole).collect()) })
    }

    /// Returns the true figures of these goals, and of others that come with them. A mode that must be simulated gets
    /// the effort of its `rounds`, from this `seed`.
    pub fn in_full(&self, design: &Design, goals: &[usize], rounds: &[u64], seed: u64) -> Option<Figures> {
        let (model, modes, targets) = (self.model(design)?, self.modes_of(goals), self.targets_of(goals));
        let (mut all, mut is_after_cap) = (Vec::new(), true);
        for &mode in &modes {
            let is_simulated =
                goals.iter().any(|&goal| self.goals[goal].is_simulated && self.modes_of(&[goal]).contains(&mode));
            let effort = if self.is_partly_exact[mode] { self.settings.effort } else { 0.0 };
            let settings = Settings { seed, effort, ..if is_simulated { self.settings } else { &self.quiet }.clone() };
            let mut engines = Engines::new(&model, &settings);
            let mut figures = if is_simulated {
                analyze(&mut engines, &[mode], Some(rounds[mode])).ok()?.modes.pop()?.1
            } else if model.round_win().is_none()
                && !self.any_figure(goals, mode, |measure| *measure != Measure::HitRate)
            {
                is_after_cap = false;
                before_cap(&model, &settings, &[mode], false).ok()?.remove(0)
            } else {
                let wanted = if self.any_figure(goals, mode, |measure| needs(measure).0) {
                    Wanted::Everything
                } else {
                    Wanted::Moments
                };
                let figures = engines.exact_figures(&[mode], wanted).ok()?.remove(0);
                engines.as_shown(mode, figures)
            };
            fill_for_targets(&engines, &targets, mode, &mut figures, is_simulated.then_some(rounds[mode])).ok()?;
            all.push(figures);
        }
        let known: Vec<usize> = if is_after_cap { (0..self.goals.len()).collect() } else { goals.to_vec() };
        Some(self.read(&Engines::without_kernels(&model, &self.quiet, true), &known, &modes, &all, false))
            .filter(|_| !self.is_cancelled())
    }
}
