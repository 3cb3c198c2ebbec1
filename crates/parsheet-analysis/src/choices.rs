//! The figures of the player's choices: those of every named strategy, and of the best and the worst play.

use crate::Engines;
use crate::engines::usage;
use crate::gaps::{Effort, Sampling, fill_by_sampling};
use crate::side_runs::side_effort;
use parsheet_exact::Wanted;
use parsheet_load::{Model, Overrides, compile};
use parsheet_model::Fault;
use parsheet_stats::{Gaps, ModeFigures, StrategyFigures};

fn headlines(figures: &ModeFigures) -> StrategyFigures {
    StrategyFigures {
        mean_stake: figures.mean_stake.clone(),
        rtp: figures.rtp.clone(),
        hit_rate: figures.hit_rate.clone(),
        std_dev: figures.std_dev.clone(),
    }
}

/// Fills in `figures.choices` if the mode offers a choice. With an `effort`, a strategy that is out of exact reach is
/// sampled.
pub(crate) fn fill_choices(
    engines: &mut Engines,
    index: usize,
    figures: &mut ModeFigures,
    effort: Option<Effort>,
) -> Result<(), Fault> {
    let (Some(slot), control) = (engines.model.slot_of(index), &engines.settings.control) else { return Ok(()) };
    let mode = &slot.modes[index];
    if !slot
        .stages_of(mode)
        .into_iter()
        .flat_map(|id| slot.stages[id].rules())
        .any(|rule| rule.choices().next().is_some())
    {
        return Ok(());
    }
    // Some ways of choosing may never end, or may run into a fault that no named strategy meets.
    match engines.exact(index).best_and_worst(mode, control) {
        Ok(extremes) if extremes.best_rtp_uncapped.is_some() => figures.choices = extremes,
        Ok(_) => figures.notes.push("The best and the worst way to choose are out of exact reach.".into()),
        Err(fault) => figures.notes.push(format!("Some way to choose can't be played out: {}.", fault.message)),
    }
    for (place, name) in slot.strategies.iter().enumerate() {
        let of_strategy =
            if place == slot.strategy { headlines(figures) } else { strategy_figures(engines, index, name, effort)? };
        figures.choices.strategies.insert(name.clone(), of_strategy);
    }
    figures.choices.strategy = Some(slot.strategies[slot.strategy].clone());
    Ok(())
}

/// Compiles the model again, with this strategy making the choices.
pub(crate) fn with_strategy(engines: &Engines, name: &str) -> Result<Model, Fault> {
    let spec =
        engines.model.spec.with(Overrides { strategy: Some(name.into()), ..engines.model.spec.overrides.clone() });
    compile(&spec).map_err(|mistakes| usage("a strategy doesn't compile", mistakes.to_string()))
}

fn strategy_figures(
    engines: &Engines,
    mode: usize,
    name: &str,
    effort: Option<Effort>,
) -> Result<StrategyFigures, Fault> {
    let model = with_strategy(engines, name)?;
    let mut engines = Engines::new(&model, engines.settings);
    let mut whole = engines.exact_figures(&[mode], Wanted::Moments)?.remove(0);
    let mut figures = headlines(&whole);
    let has_gaps = [&figures.rtp, &figures.hit_rate, &figures.std_dev].iter().any(|figure| figure.is_none());
    match effort.filter(|_| has_gaps || engines.has_stakes(mode) && figures.mean_stake.is_none()) {
        Some(effort) if matches!(Sampling::of(&engines, mode, &whole, effort.steps), Sampling::Estimate(..)) => {
            fill_by_sampling(&engines, mode, &mut whole, side_effort(effort))?;
            figures.fill(&headlines(&whole));
        }
        Some(effort) => figures.fill(&headlines(&engines.tally_figures(mode, &engines.tally(mode, effort.rounds)?))),
        None => {}
    }
    Ok(figures)
}
