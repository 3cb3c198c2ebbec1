//! Tunes a model and then each of its variants, and saves the files after each.

use super::first_draft::{as_fault, first_draft};
use super::instant;
use super::job::{Found, Job, tests_of};
use super::measure::analyzed;
use super::versions::{Family, Version, name_of, target_key};
use super::{DesignRequest, TuneLimits, Tuned};
use parsheet_analysis::{Analysis, Engines, LimitOutcome, Settings, usage};
use parsheet_load::{Draft, Model, NumberKind, Overrides, Spec, Tunables, compile_one};
use parsheet_model::{Fault, Instant, Measure, Ratio, Target};
use parsheet_stats::Figure;
use std::path::{Path, PathBuf};
use std::sync::PoisonError;

/// The tolerance of an RTP that has none of its own, where it is exact and where it is simulated.
const TOLERANCES: [&str; 2] = ["0.005%", "0.2%"];

/// The work on one request.
pub(super) struct Run<'r> {
    pub request: &'r DesignRequest,
    pub input: &'r Path,
    pub limits: &'r TuneLimits,
    pub deadline: Option<std::time::Instant>,
    /// The first settings are cancelled by the user or by the time. The second never are, so a design is always described.
    pub searching: &'r Settings,
    pub finishing: &'r Settings,
    /// The model with all that has been tuned so far.
    pub spec: Spec,
}

impl Run<'_> {
    pub fn all(mut self) -> Result<Vec<Tuned>, Fault> {
        let (model, overrides) = (compile_one(&self.spec).map_err(as_fault)?, self.spec.overrides.clone());
        let is_family = self.request.targets.is_empty() && overrides.variant.is_none();
        let rtps: Vec<Ratio> = model
            .tunables()
            .versions
            .into_iter()
            .chain(self.request.versions.iter().copied())
            .filter(|_| is_family)
            .collect();
        if self.request.targets.is_empty()
            && model.targets.is_empty()
            && rtps.is_empty()
            && model.orders.refusal().is_none()
        {
            return Err(usage(
                "there is nothing to aim at",
                "give `--rtp 96%` or `--target`, or write `targets` in the model",
            ));
        }
        // An output path that can't be written should fail before the search, and not after it.
        if self.request.in_memory.is_none() {
            Draft::new(&self.request.out)?;
        }
        let mut designs = vec![self.one(model, None, None)?];
        let (main, mut versions) = (compile_one(&self.spec).map_err(as_fault)?, Vec::<Version>::new());
        let (engines, analysis) = (Engines::without_kernels(&main, self.finishing, true), designs[0].analysis.clone());
        let family = Family {
            engines: &engines,
            analysis: &analysis,
            tolerance: TOLERANCES[usize::from(is_simulated(&main, &analysis))],
        };
        for rtp in rtps.into_iter().filter(|_| !self.searching.control.is_cancelled()) {
            if main.spec.variant_names().contains(&&*name_of(rtp)) {
                self.spec = self.spec.with_values(&family.version(rtp).limits_of_wishes()).map_err(as_fault)?;
            } else if versions.iter().all(|known| known.name != name_of(rtp)) {
                versions.push(family.version(rtp));
            }
        }
        self.spec = self
            .spec
            .with_keys(&versions.iter().flat_map(|version| version.keys.clone()).collect::<Vec<_>>())
            .map_err(as_fault)?;
        let names: Vec<String> =
            self.spec.variant_names().into_iter().filter(|_| is_family).map(String::from).collect();
        for name in names {
            if self.searching.control.is_cancelled() {
                designs[0].notes.push(format!("Variant `{name}` wasn't reached."));
                continue;
            }
            let model = compile_one(&self.spec.with(Overrides { variant: Some(name.clone()), ..overrides.clone() }))
                .map_err(as_fault)?;
            let version = versions.iter().find(|version| version.name == name);
            designs.push(self.one(model, version, version.map(|_| &analysis))?);
            self.spec = self.spec.with(overrides.clone());
        }
        let files = self.save()?;
        let written = Spec::read_with(&self.request.out, &mut |path| match &self.request.in_memory {
            Some(files) => {
                files.lock().unwrap_or_else(PoisonError::into_inner).get(path).cloned().ok_or_else(String::new)
            }
            None => parsheet_load::read_file(path),
        })
        .map_err(as_fault)?;
        for design in &mut designs {
            let of_variant = |spec: &Spec| {
                compile_one(&spec.with(Overrides { variant: design.variant.clone(), ..overrides.clone() }))
                    .map_err(as_fault)
            };
            if !of_variant(&written)?.changes_to(&of_variant(&self.spec)?).is_empty() {
                return Err(usage(
                    format!("{} was written, but doesn't read back as it was tuned", self.request.out.display()),
                    "don't use it",
                ));
            }
            (design.files, design.analysis.identity.model_hash) = (files.clone(), written.hash());
        }
        Ok(designs)
    }

    /// Writes the model as it now is, and returns its files.
    fn save(&self) -> Result<Vec<PathBuf>, Fault> {
        let files = self.spec.files_of_copy(self.input, &self.request.out)?;
        match &self.request.in_memory {
            Some(kept) => kept.lock().unwrap_or_else(PoisonError::into_inner).extend(files.iter().cloned()),
            None => {
                Draft::publish_all(files.iter().map(|(path, bytes)| Draft::of(path, bytes)).collect::<Result<_, _>>()?)?
            }
        }
        Ok(files.into_iter().rev().map(|(path, _)| path).collect())
    }

    /// Returns what may move. A variant of a family keeps the pays and prices that it shares, if it has anything else.
    fn marks(&self, model: &Model, is_own: Option<&dyn Fn(parsheet_model::Span) -> bool>) -> Result<Tunables, Fault> {
        let (mut marks, ordinary) =
            (model.tunables(), model.slot().map(parsheet_load::ordinary_symbols).unwrap_or_default());
        let has_ordinary = marks
            .strips
            .iter()
            .any(|strip| strip.movable.iter().filter(|symbol| ordinary.contains(symbol)).count() > 1);
        if has_ordinary && self.request.is_version {
            for strip in &mut marks.strips {
                strip.movable.retain(|symbol| ordinary.contains(symbol));
                strip.length = strip.weights.len()..=strip.weights.len();
            }
            marks.numbers.clear();
        }
        let is_shown = |kind: NumberKind| matches!(kind, NumberKind::Pay(..) | NumberKind::Price);
        if let Some(is_own) =
            is_own.filter(|_| has_ordinary || marks.numbers.iter().any(|number| !is_shown(number.kind)))
        {
            marks.numbers.retain(|number| !is_shown(number.kind) || is_own(number.span));
        }
        if marks.numbers.is_empty() && marks.strips.iter().all(|strip| strip.movable.len() < 2) {
            return Err(usage(
                "this model has no strips with ordinary symbols to exchange",
                "say what may move, as in `tune: {pays: {RULE: {step: 1}}}`; for a reel of cells, make a weight a parameter and list it under `tune: {parameters: …}`",
            ));
        }
        Ok(marks)
    }

    /// Tunes the pays of an instant game, and saves it.
    fn of_instant(
        &mut self,
        model: &Model,
        game: &Instant,
        targets: &[Target],
        is_own_variant: bool,
    ) -> Result<Tuned, Fault> {
        self.spec = instant::tuned(model, game, self.searching, targets, is_own_variant)?;
        let tuned = compile_one(&self.spec).map_err(as_fault)?;
        self.save()?;
        let after = analyzed(&tuned, self.finishing, &[targets, &tuned.targets].concat(), self.limits.rounds)?;
        let is_draft = model.orders.refusal().is_some();
        let before =
            if is_draft { after.clone() } else { analyzed(model, self.finishing, targets, self.limits.rounds)? };
        let (settings, limits, deadline) = (self.finishing, self.limits, self.deadline);
        let job = Job {
            model: if is_draft { &tuned } else { model },
            settings,
            targets,
            wishes: &[],
            before: &before,
            limits,
            deadline,
        };
        let changes = if is_draft { Vec::new() } else { model.changes_to(&tuned) };
        let mut design = job.result(Found::of_changes(changes, after), &tuned, self.finishing)?;
        if is_draft {
            design.targets.iter_mut().for_each(|row| row.before = None);
            design.notes.push("The pays that were missing are now written out.".into());
        }
        if !self.request.targets.is_empty() {
            design.let_go =
                tests_of(&Engines::without_kernels(&tuned, settings, true), &tuned.targets, &design.analysis);
            design.let_go.retain(|test| test.outcome != LimitOutcome::Met);
            design.missed_own_targets.clone_from(&design.let_go);
        }
        if !design.met {
            let limit = match tuned.pay_tables.is_empty() {
                true => {
                    "one `return` serves every mode, and rounding and the cap set their RTPs apart; widen the tolerance, or round more finely"
                }
                false => {
                    "the odds of the outcomes are fixed, and a pay is a multiple of the `step` under `tune`; ease the targets of these modes"
                }
            };
            design.binding.push(limit.into());
        }
        Ok(design)
    }

    /// Tunes one game, and saves it. A new `version` starts as the game whose analysis is `known`.
    fn one(&mut self, model: Model, version: Option<&Version>, known: Option<&Analysis>) -> Result<Tuned, Fault> {
        let (request, variant) = (self.request, model.spec.overrides.variant.clone());
        let is_of_family = variant != self.spec.overrides.variant;
        let mut targets = if request.targets.is_empty() { model.targets.clone() } else { request.targets.clone() };
        if let Some(game) = model.instant().filter(|_| model.tunables().numbers.is_empty()) {
            return self.of_instant(&model, game, &targets, is_of_family);
        }
        let is_draft = model.orders.refusal().is_some();
        let model = if is_draft { first_draft(&model, self.finishing, &targets)? } else { model };
        let is_own = is_of_family.then(|| model.own_values()).transpose().map_err(as_fault)?;
        let mut marks = self.marks(&model, is_own.as_ref().map(|is_own| is_own as &dyn Fn(_) -> _))?;
        // Another length would move the odds of every feature.
        for strip in marks.strips.iter_mut().filter(|_| version.is_some()) {
            strip.length = strip.weights.len()..=strip.weights.len();
        }
        let before =
            known.cloned().map_or_else(|| analyzed(&model, self.finishing, &targets, self.limits.rounds), Ok)?;
        let widening =
            Ratio::parse(TOLERANCES[1]).zip(Ratio::parse(TOLERANCES[0])).and_then(|(wide, usual)| wide.sub(usual));
        for target in targets.iter_mut().filter(|target| {
            request.has_usual_tolerance && target.measure == Measure::Rtp && is_simulated(&model, &before)
        }) {
            target.range.at_least = target.range.at_least.zip(widening).and_then(|(least, more)| least.sub(more));
            target.range.at_most = target.range.at_most.zip(widening).and_then(|(most, more)| most.add(more));
        }
        let wishes = version.filter(|version| !version.must_be_same).map_or(&[][..], |version| &version.wishes);
        let job = Job {
            model: &model,
            settings: self.searching,
            targets: &targets,
            wishes,
            before: &before,
            limits: self.limits,
            deadline: self.deadline,
        };
        let found = job.search(marks, is_draft, variant.clone().unwrap_or(model.name.clone()))?;
        self.spec = match &is_own {
            Some(is_own) => model.with_variant_edits(
                &found.edits,
                &found.edits.iter().filter(|(span, _)| is_own(*span)).cloned().collect::<Vec<_>>(),
            ),
            None => model.spec.edited(&found.edits),
        }
        .map_err(as_fault)?;
        self.save()?;
        let tuned = compile_one(&self.spec).map_err(as_fault)?;
        let (mut design, engines) =
            (job.result(found, &tuned, self.finishing)?, Engines::without_kernels(&tuned, self.finishing, true));
        let let_go = version
            .map_or(if request.targets.is_empty() { &[][..] } else { &tuned.targets }, |version| &version.let_go);
        for (mode, figures) in design.analysis.modes.values_mut().enumerate() {
            parsheet_analysis::fill_for_targets(
                &Engines::new(&tuned, self.finishing),
                let_go,
                mode,
                figures,
                self.limits.rounds,
            )?;
        }
        design.let_go = tests_of(&engines, let_go, &design.analysis);
        design.missed_own_targets =
            design.let_go.iter().filter(|test| test.outcome == LimitOutcome::Missed).cloned().collect();
        for wish in wishes {
            // What has stayed the same becomes a target of the variant, so that `check` holds it there.
            match tests_of(&engines, std::slice::from_ref(wish), &design.analysis).pop() {
                Some(test) if test.outcome == LimitOutcome::Missed => design.let_go.push(test),
                Some(test) if test.value.as_ref().is_some_and(|value| !value.is_simulated()) => {
                    self.spec = self
                        .spec
                        .with_keys(&[target_key(variant.as_deref().unwrap_or_default(), wish)])
                        .map_err(as_fault)?;
                }
                _ => {}
            }
        }
        design.notes.extend(is_draft.then(|| "The strips and pays that were given only by their rules are now written out. Those rules still hold for later runs.".into()));
        let shared = variant.iter().filter(|_| !is_of_family).map(|variant| {
            format!("Whatever `{variant}` takes from the main game is changed there too, and in the other variants.")
        });
        let set = model.spec.overrides.parameters.iter().map(|(name, value)| {
            format!("These figures need `--set {name}={value}`; the file keeps its own value of that.")
        });
        let too_wide = request.targets.iter().filter(|target| target.may_lack_unit).map(|target| {
            format!("The range of `{}` is very wide. Does its tolerance lack a `%`?", target.keys.join("."))
        });
        design.notes.extend(shared.chain(set).chain(too_wide));
        Ok(design)
    }
}

fn is_simulated(model: &Model, analysis: &Analysis) -> bool {
    analysis.modes[model.base_mode()].rtp.as_ref().is_some_and(Figure::is_simulated)
}
