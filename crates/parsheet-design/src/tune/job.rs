//! Tunes one game of a model, which is the model itself or one of its variants, and describes the result.

use super::goals::{ERRORS, Goal, by_figure};
use super::measure::{Measurer, analyzed};
use super::search::Search;
use super::space::{Design, Space};
use super::{Conflict, TuneLimits, Tuned, TunedFigure};
use parsheet_analysis::{Analysis, Engines, LimitOutcome, LimitTest, Settings, Tester, findings_of};
use parsheet_load::{Difference, Model, Tunables};
use parsheet_model::{Fault, Measure, Span, Target};
use parsheet_stats::{Figure, ModeFigures};
use std::time::Instant;

/// The search goes on from its design so many times, if the cap turns out to have moved a figure past a limit.
const MOST_PASSES: usize = 3;
/// A search that was stopped has its design described on no more rounds than these.
const ROUNDS_AFTER_STOP: u64 = 300_000;

pub(super) struct Job<'j> {
    pub model: &'j Model,
    /// These are cancelled when the time is up.
    pub settings: &'j Settings,
    pub targets: &'j [Target],
    pub wishes: &'j [Target],
    pub before: &'j Analysis,
    pub limits: &'j TuneLimits,
    pub deadline: Option<Instant>,
}

/// What a search has found.
#[derive(Default)]
pub(super) struct Found {
    pub edits: Vec<(Span, String)>,
    changes: Vec<Difference>,
    analysis: Option<Analysis>,
    /// The tests of the simulated goals, on the longest run that the search made.
    sharpened: Vec<(Target, LimitTest)>,
    conflicts: Vec<Vec<Conflict>>,
    binding: Vec<String>,
    notes: Vec<String>,
}

impl Found {
    /// Returns the result of a search that has only these changes to tell of.
    pub fn of_changes(changes: Vec<Difference>, analysis: Analysis) -> Found {
        Found { changes, analysis: Some(analysis), ..Found::default() }
    }
}

/// Tests targets on an analysis of every mode. A simulated figure must have its 95% interval inside its range.
pub(super) fn tests_of(engines: &Engines, targets: &[Target], analysis: &Analysis) -> Vec<LimitTest> {
    let (modes, all) = analysis.numbered_modes();
    let mut tester = Tester::new(engines, &modes, &all);
    tester.errors = ERRORS;
    tester.tests(targets)
}

impl Job<'_> {
    fn goals(&self, engines: &Engines) -> Vec<Goal> {
        let (modes, all) = self.before.numbered_modes();
        let tester = Tester::new(engines, &modes, &all);
        let each = [(self.targets, false), (self.wishes, true)]
            .into_iter()
            .flat_map(|(targets, is_wish)| by_figure(engines, targets).into_iter().map(move |goal| (goal, is_wish)));
        let of_target = |((target, pair), is_wish): ((Target, (usize, usize)), bool)| {
            let test = tester.test(&target, pair)?;
            // A figure that a run was too short to see is still a simulated one.
            let is_unseen = test.value.is_none() && all[pair.0].rtp.as_ref().is_some_and(Figure::is_simulated);
            let mut goal = Goal::new(target, pair, test, is_wish);
            goal.is_simulated |= is_unseen;
            Some(goal)
        };
        each.filter_map(of_target).collect()
    }

    /// `name` is what progress reports call the design.
    pub fn search(&self, marks: Tunables, is_draft: bool, name: String) -> Result<Found, Fault> {
        let engines = Engines::without_kernels(self.model, self.settings, true);
        if tests_of(&engines, self.targets, self.before).iter().all(|test| test.outcome == LimitOutcome::Met)
            || self.settings.control.is_cancelled()
        {
            return Ok(Found { analysis: Some(self.before.clone()), ..Found::default() });
        }
        let measurer =
            Measurer::new(Space::new(self.model, marks, is_draft), self.goals(&engines), self.settings, self.before);
        let (mut search, mut found, mut analyzed_design) =
            (Search::new(measurer, name, self.limits.rounds), Found::default(), None::<Design>);
        let (every_goal, is_simulated) =
            ((0..search.now.values.len()).collect::<Vec<_>>(), search.measurer.has_simulated_goal());
        for _ in 0..MOST_PASSES {
            search.run();
            if is_simulated {
                let lacking = search.sharpen(self.limits.rounds, self.deadline);
                found.notes.extend(lacking.map(|rounds| format!("To be sure of every target takes about {:.0e} rounds of a mode. Give `--rounds` or `--time`, or widen the tolerance.", rounds as f64)));
                break;
            }
            let (thought_met, is_known) =
                (search.missed(&search.now).is_empty(), analyzed_design.as_ref() == Some(&search.now.design));
            let Some(model) = search.measurer.model(&search.now.design).filter(|_| !is_known) else { break };
            let analysis = analyzed(&model, self.settings, self.targets, self.limits.rounds)?;
            if search.measurer.is_cancelled() {
                break;
            }
            let (modes, all) = analysis.numbered_modes();
            search.now.figures = search.measurer.read(
                &Engines::without_kernels(&model, self.settings, true),
                &every_goal,
                &modes,
                &all,
                false,
            );
            search.now.values = search
                .measurer
                .goals
                .iter()
                .zip(&search.now.figures)
                .map(|(goal, figure)| goal.value(figure.as_ref()))
                .collect();
            search.aim(0.0);
            (found.analysis, analyzed_design) = (Some(analysis), Some(search.now.design.clone()));
            if !thought_met || search.missed(&search.now).is_empty() {
                break;
            }
        }
        found.analysis.take_if(|_| analyzed_design.as_ref() != Some(&search.now.design));
        search.aim(2.0);
        if search.missed(&search.now).iter().any(|&goal| !search.measurer.goals[goal].is_wish)
            && !search.measurer.is_cancelled()
        {
            (found.conflicts, found.binding) = (search.conflicts(), search.binding());
            let too_coarse = "no whole steps were found that meet every target; mark finer steps or a `length`, or widen a tolerance";
            found.binding.extend((found.binding.is_empty() && found.conflicts.is_empty()).then(|| too_coarse.into()));
        }
        let (Search { measurer, now, .. }, model) = (&search, self.model);
        for (goal, figure) in measurer.goals.iter().zip(&now.figures).filter(|(goal, _)| goal.is_simulated) {
            found
                .sharpened
                .extend(figure.clone().map(|figure| (goal.target.clone(), goal.test.of_value(figure, ERRORS))));
        }
        Ok(Found {
            edits: measurer.space.marks.edits(model, &now.design.strips, &now.design.numbers),
            changes: measurer.space.changes(&now.design),
            ..found
        })
    }

    /// Describes the `tuned` model that a search has found. `settings` are not cancelled when the time is up.
    pub fn result(&self, found: Found, tuned: &Model, settings: &Settings) -> Result<Tuned, Fault> {
        // The search has favoured what did well on its own rounds, so these are others.
        let settings = Settings { seed: settings.seed.wrapping_sub(1), ..settings.clone() };
        let short = self.settings.control.is_cancelled().then_some(ROUNDS_AFTER_STOP);
        let rounds = self.limits.rounds.into_iter().chain(short).min();
        let known = found.analysis.or_else(|| found.edits.is_empty().then(|| self.before.clone()));
        let mut analysis = known.map_or_else(|| analyzed(tuned, &settings, self.targets, rounds), Ok)?;
        let (engines, earlier) =
            (Engines::without_kernels(tuned, &settings, true), Engines::without_kernels(self.model, &settings, true));
        analysis.identity = parsheet_analysis::Identity { seed: analysis.identity.seed, ..engines.identity() };
        for (_, test) in
            found.sharpened.iter().filter(|(_, test)| test.measure == Measure::Rtp && test.relation.is_none())
        {
            test.mode.iter().zip(&test.value).for_each(|(mode, rtp)| sharpen_rtp(&mut analysis.modes[mode], rtp));
        }
        let mut rows = Vec::new();
        for target in self.targets {
            let [before, after] = [(&earlier, self.before), (&engines, &analysis)]
                .map(|(engines, analysis)| tests_of(engines, std::slice::from_ref(target), analysis));
            for (before, after) in before.into_iter().zip(after) {
                let own = found.sharpened.iter().filter(|(known, test)| {
                    known.keys == target.keys && (test.mode == after.mode || after.mode.is_none())
                });
                // Of the gaps that make up a spread, the one that may be widest stands for it.
                let figures = own.filter_map(|(_, test)| test.value.clone()).map(|figure| Figure {
                    value: if after.mode.is_none() { figure.value.abs() } else { figure.value },
                    ..figure
                });
                let sharper = figures.max_by(|one, other| {
                    (one.value + ERRORS * one.error()).total_cmp(&(other.value + ERRORS * other.error()))
                });
                let sharper =
                    sharper.filter(|figure| after.value.as_ref().is_none_or(|known| figure.error() < known.error()));
                rows.push(TunedFigure {
                    before: before.value,
                    after: sharper.map_or(after.clone(), |figure| after.of_value(figure, ERRORS)),
                });
            }
        }
        let findings = |engines: &Engines, analysis: &Analysis| {
            let (modes, all) = analysis.numbered_modes();
            findings_of(engines, &modes, &all)
        };
        let (known, mut findings) = (findings(&earlier, self.before), findings(&engines, &analysis));
        findings.retain(|finding| known.iter().all(|known| known.message != finding.message));
        let met = rows.iter().all(|row| row.after.outcome == LimitOutcome::Met);
        Ok(Tuned {
            files: Vec::new(),
            variant: tuned.spec.overrides.variant.clone(),
            met,
            targets: rows,
            changes: found.changes,
            conflicts: if met { Vec::new() } else { found.conflicts },
            binding: if met { Vec::new() } else { found.binding },
            let_go: Vec::new(),
            missed_own_targets: Vec::new(),
            findings,
            notes: if met { Vec::new() } else { found.notes },
            before: self.before.clone(),
            analysis,
        })
    }
}

/// Puts a sharper RTP in place of a mode's own. The stage that is least well known takes the rest, so they still add up.
fn sharpen_rtp(figures: &mut ModeFigures, rtp: &Figure) {
    let Some(old) = figures.rtp.take_if(|old| rtp.error() < old.error()) else { return };
    let stages = figures.stages.values_mut().filter_map(|stage| stage.rtp.as_mut());
    stages
        .max_by(|one, other| one.error().total_cmp(&other.error()))
        .into_iter()
        .for_each(|stage| stage.value += rtp.value - old.value);
    figures
        .bands
        .iter_mut()
        .filter_map(|band| band.rtp.as_mut())
        .for_each(|part| *part = part.scaled(rtp.value / old.value.max(1e-300)));
    figures
        .rtp_uncapped
        .iter_mut()
        .filter(|whole| whole.is_simulated())
        .for_each(|whole| whole.value += rtp.value - old.value);
    figures.rtp = Some(rtp.clone());
}
