//! Changing the strips and numbers that a model marks as tunable, until its targets are met.
//!
//! `space.rs` says which designs are allowed. `moves.rs` estimates the effect of each move, `plans.rs` combines moves,
//! and `search.rs` repeats both. This file writes the design that is found, reads it back and analyzes it.

mod estimate;
mod moves;
mod plans;
mod search;
mod space;

pub(crate) use moves::shuffle;

use parsheet_analysis::{
    Analysis, Engines, Finding, Identity, LimitOutcome, LimitTest, Settings, analyze, findings_of, test_targets, usage,
};
use parsheet_load::{Difference, Draft, Mistakes, Spec, compile};
use parsheet_model::{Fault, Target};
use parsheet_stats::Figure;
use search::DesignSearch;
use serde::Serialize;
use space::DesignSpace;
use std::path::{Path, PathBuf};

/// The result of the command `tune`.
#[derive(Clone, Debug, Serialize)]
pub struct Tuning {
    #[serde(flatten)]
    pub identity: Identity,
    #[serde(skip)]
    pub before: Analysis,
    pub designs: Vec<Tuned>,
}

/// One design that was written, with its figures.
#[derive(Clone, Debug, Serialize)]
pub struct Tuned {
    /// The files that were written, starting with the model.
    pub files: Vec<PathBuf>,
    /// Whether the design meets every target. A simulated figure whose error reaches across a limit counts as met if
    /// the search met all targets.
    pub met: bool,
    pub targets: Vec<TunedFigure>,
    pub changes: Vec<Difference>,
    /// The rules that forbid the moves that would have helped most. The list is empty if the search met all targets.
    pub binding: Vec<String>,
    /// The model's own targets that the design misses, where other targets were asked for.
    pub missed_own_targets: Vec<LimitTest>,
    /// The findings that the model didn't have before it was tuned.
    pub findings: Vec<Finding>,
    /// Notes on settings that the files don't hold, and on changes that reach other variants too.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The analysis of the files as they were read back.
    pub analysis: Analysis,
}

/// The test of one target on the tuned design, with the figure's value before tuning.
#[derive(Clone, Debug, Serialize)]
pub struct TunedFigure {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub before: Option<Figure>,
    #[serde(flatten)]
    pub after: LimitTest,
}

/// One design to make.
pub struct DesignRequest {
    /// The targets to meet. If there are none, the model's own are used.
    pub targets: Vec<Target>,
    /// Whether the design is another RTP version of the same game, whose feel must stay. Only ordinary symbols are then
    /// exchanged, if the strips allow that.
    pub is_version: bool,
    /// The path that the tuned model is written to.
    pub out: PathBuf,
}

/// Makes and writes one design for each request. `input` is the file that the model was read from.
pub fn tune(
    engines: &mut Engines,
    input: &Path,
    requests: &[DesignRequest],
    rounds: Option<u64>,
) -> Result<Tuning, Fault> {
    let before = analyze(engines, &engines.select(None)?, rounds)?;
    let mut designs = Vec::new();
    for request in requests {
        designs.extend(tune_one(engines, input, request, &before, rounds)?);
    }
    Ok(Tuning { identity: engines.identity(), before, designs })
}

/// Searches for one design, writes it and analyzes it. An interrupted search writes nothing and returns `None`.
fn tune_one(
    engines: &Engines,
    input: &Path,
    request: &DesignRequest,
    before: &Analysis,
    rounds: Option<u64>,
) -> Result<Option<Tuned>, Fault> {
    let (model, modes) = (engines.model, engines.select(None)?);
    let targets = if request.targets.is_empty() { &model.targets } else { &request.targets };
    if targets.is_empty() {
        return Err(usage(
            "there is nothing to aim at",
            "give `--rtp 96%` or `--target`, or write `targets` in the model",
        ));
    }
    let mut marks = model.tunables();
    let ordinary = model.slot().map(parsheet_load::ordinary_symbols).unwrap_or_default();
    let has_ordinary =
        marks.strips.iter().any(|strip| strip.movable.iter().filter(|symbol| ordinary.contains(symbol)).count() > 1);
    if has_ordinary && request.is_version {
        marks.strips.iter_mut().for_each(|strip| strip.movable.retain(|symbol| ordinary.contains(symbol)));
        marks.numbers.clear();
    }
    if marks.numbers.is_empty() && marks.strips.iter().all(|strip| strip.movable.len() < 2) {
        return Err(usage(
            "this model has no strips with ordinary symbols to exchange",
            "mark its weights, pays or parameters under `tune`",
        ));
    }
    // An output path that can't be written should fail before the search, and not after it.
    Draft::new(&request.out)?;
    let search = DesignSearch::new(DesignSpace::new(model, marks), engines.settings, targets, rounds)?;
    let (design, binding) = search.solve();
    if engines.settings.control.is_cancelled() {
        return Ok(None);
    }
    let files = model.spec.files_of_copy(&search.space.edits(&design), input, &request.out)?;
    Draft::publish_all(files.iter().map(|(path, bytes)| Draft::of(path, bytes)).collect::<Result<_, _>>()?)?;

    let unreadable = |mistakes: Mistakes| {
        usage(format!("{} was written, but doesn't read back", request.out.display()), mistakes.to_string())
    };
    let tuned = Spec::read(&request.out)
        .and_then(|spec| compile(&spec.with(model.spec.overrides.clone())))
        .map_err(unreadable)?;
    // The search has favoured what did well on its own rounds, so the result is measured with another seed.
    let settings = Settings { seed: engines.settings.seed.wrapping_add(1), ..engines.settings.clone() };
    let mut engines = Engines::new(&tuned, &settings);
    let analysis = analyze(&mut engines, &modes, rounds).map_err(|fault| unreadable(tuned.spec.mistake(*fault)))?;
    let tests = |engines: &Engines, targets: &[Target], analysis: &Analysis| {
        test_targets(engines, targets, &modes, &Vec::from_iter(analysis.modes.values().cloned()))
    };
    let rows = tests(&engines, targets, before).into_iter().zip(tests(&engines, targets, &analysis));
    let targets: Vec<TunedFigure> = rows.map(|(before, after)| TunedFigure { before: before.value, after }).collect();
    let is_reached = |row: &TunedFigure| match row.after.outcome {
        LimitOutcome::Undecided => binding.is_empty() && row.after.value.as_ref().is_some_and(Figure::is_simulated),
        outcome => outcome == LimitOutcome::Met,
    };
    let own = tests(&engines, &tuned.targets, &analysis).into_iter();
    let findings = |engines: &Engines, analysis: &Analysis| {
        findings_of(engines, &modes, &Vec::from_iter(analysis.modes.values().cloned()))
    };
    let (earlier, mut findings) = (findings(&engines, before), findings(&engines, &analysis));
    findings.retain(|finding| earlier.iter().all(|known| known.message != finding.message));
    let overrides = &model.spec.overrides;
    let shared = overrides.variant.iter().map(|variant| {
        format!("Whatever `{variant}` takes from the main game is changed there too, and in the other variants.")
    });
    let set = overrides.parameters.iter().map(|(name, value)| {
        format!("These figures need `--set {name}={value}`; the file keeps its own value of that.")
    });
    Ok(Some(Tuned {
        notes: shared.chain(set).collect(),
        findings,
        files: files.into_iter().rev().map(|(path, _)| path).collect(),
        met: targets.iter().all(is_reached),
        missed_own_targets: own
            .filter(|test| !request.targets.is_empty() && test.outcome == LimitOutcome::Missed)
            .collect(),
        changes: search.space.changes(&design),
        targets,
        binding,
        analysis,
    }))
}
