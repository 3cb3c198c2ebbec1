//! Fills the gaps that the exact engine has left in a mode's figures, from an estimate or from whole rounds.

use crate::Engines;
use crate::estimate::{Estimate, Estimator, FEWEST_STEPS, can_estimate};
use crate::stream::Estimated;
use parsheet_estimate::Goal;
use parsheet_model::{Fault, Rounding, Slot};
use parsheet_play::simulate::Tally;
use parsheet_stats::{Figure, Gaps, ModeFigures};

/// A step of the estimator takes about as long as so many base spins of a kernel.
const SPINS_PER_STEP: f64 = 12.0;
/// A bought round is taken to have so many steps.
const STEPS_OF_BOUGHT_ROUND: u64 = 20;

const ESTIMATED: &str = "The simulated figures come from weighted rounds, played most where the RTP was least sure. `simulate` plays plain ones.";

/// The work that sampling a mode may take.
#[derive(Clone, Copy, Debug)]
pub struct Effort {
    /// It is so many whole rounds, if those are played.
    pub rounds: u64,
    /// It is so many steps, if the estimator is run.
    pub steps: u64,
}

impl Effort {
    /// Returns the effort of the rounds that were asked for, or else of so many base spins of a kernel.
    pub fn new(engines: &Engines, mode: usize, rounds: Option<u64>, spins: f64) -> Effort {
        let Some(rounds) = rounds else {
            return Effort { rounds: engines.rounds_for(mode, spins), steps: (spins / SPINS_PER_STEP) as u64 };
        };
        Effort { rounds, steps: rounds.saturating_mul(if engines.is_bought(mode) { STEPS_OF_BOUGHT_ROUND } else { 1 }) }
    }

    /// Returns one of so many equal parts of it.
    pub fn part(self, parts: u64) -> Effort {
        Effort { rounds: (self.rounds / parts).max(1), steps: self.steps / parts }
    }
}

/// How the gaps of a mode are to be filled.
pub(crate) enum Sampling<'a> {
    /// It has none.
    Nothing,
    WholeRounds,
    Estimate(&'a Slot, Goal),
}

impl<'a> Sampling<'a> {
    /// Chooses the estimator wherever the RTP is missing or loose, if it can play the mode and has steps enough.
    pub fn of(engines: &Engines<'a>, mode: usize, figures: &ModeFigures, steps: u64) -> Sampling<'a> {
        let is_unknown = |rtp: &Option<Figure>| rtp.as_ref().is_none_or(is_loose);
        // Where only the rounding of wins is unknown, whole rounds give that closely.
        let lacks_only_rounding =
            engines.model.round_win().is_some() && !figures.stages.values().any(|stage| is_unknown(&stage.rtp));
        let slot = engines
            .model
            .slot_of(mode)
            .filter(|_| is_unknown(&figures.rtp) && steps >= FEWEST_STEPS && !lacks_only_rounding);
        if let Some(slot) = slot.filter(|slot| can_estimate(slot, &slot.modes[mode])) {
            let of_stages = slot
                .stages
                .iter()
                .map(|stage| figures.stages.get(&stage.name).is_some_and(|known| is_unknown(&known.rtp)));
            let unknown: Vec<bool> = of_stages.collect();
            let is_any_unknown = unknown.contains(&true);
            return Sampling::Estimate(
                slot,
                Goal::Rtp(unknown.into_iter().map(|unknown| unknown || !is_any_unknown).collect()),
            );
        }
        let lacks_stake = engines.has_stakes(mode) && figures.mean_stake.is_none();
        if has_gaps(figures) || lacks_stake { Sampling::WholeRounds } else { Sampling::Nothing }
    }
}

/// Fills the gaps in a mode's main figures, with the effort of a default `analyze`.
pub fn fill_main_figures(engines: &Engines, mode: usize, figures: &mut ModeFigures) -> Result<(), Fault> {
    fill_by_sampling(engines, mode, figures, Effort::new(engines, mode, None, crate::FALLBACK_SPINS)).map(drop)
}

/// Fills the gaps in a mode's main figures, and says whether the estimator did that.
pub(crate) fn fill_by_sampling(
    engines: &Engines,
    mode: usize,
    figures: &mut ModeFigures,
    effort: Effort,
) -> Result<bool, Fault> {
    match Sampling::of(engines, mode, figures, effort.steps) {
        Sampling::Nothing => {}
        Sampling::WholeRounds => fill_from(engines, mode, figures, &engines.tally(mode, effort.rounds)?),
        Sampling::Estimate(slot, goal) => {
            let estimator =
                Estimator::new(engines, (mode, slot, &slot.modes[mode]), (Estimated::Rtp, goal.clone()), effort.steps)?;
            fill_from_estimate(engines, mode, figures, &goal, estimator.estimate()?);
            return Ok(true);
        }
    }
    Ok(false)
}

/// Fills the gaps in `figures` from an estimate. The RTP is that of the stages which the goal left to the exact engine,
/// and the estimate of the others.
pub(crate) fn fill_from_estimate(
    engines: &Engines,
    mode: usize,
    figures: &mut ModeFigures,
    goal: &Goal,
    estimate: Estimate,
) {
    let Estimate { figures: mut simulated, of_unknown } = estimate;
    if let (Some(slot), Goal::Rtp(unknown), Some(of_unknown), Some(whole)) =
        (engines.model.slot_of(mode), goal, of_unknown, &simulated.rtp)
    {
        let known = slot.stages.iter().zip(unknown).filter(|(_, is_unknown)| !**is_unknown);
        let known: Vec<&Figure> =
            known.filter_map(|(stage, _)| figures.stages.get(&stage.name)?.rtp.as_ref()).collect();
        if !known.is_empty() {
            let rtp = Figure::sum(known.into_iter().chain(&simulated.rtp_added_by_rounding)).plus(&of_unknown);
            let scale = if whole.value > 0.0 { rtp.value / whole.value } else { 1.0 };
            simulated.bands.iter_mut().filter_map(|band| band.rtp.as_mut()).for_each(|rtp| *rtp = rtp.scaled(scale));
            let removed = simulated.rtp_removed_by_cap.clone().or(slot.max_win.is_none().then(|| Figure::exact(0.0)));
            (simulated.rtp_uncapped, simulated.rtp) = (removed.map(|removed| rtp.plus(&removed)), Some(rtp));
        }
    }
    forget_loose(figures, &simulated);
    settle_largest_win(engines, mode, figures, &mut simulated);
    figures.notes.extend([ESTIMATED.into()].into_iter().chain(std::mem::take(&mut simulated.notes)));
    figures.fill(&simulated);
}

/// Fills the gaps in `figures` from a simulation. A derived RTP or deviation is replaced only if its bound is
/// loose, and wider than three standard errors of the simulated one.
pub fn fill_from(engines: &Engines, mode: usize, figures: &mut ModeFigures, tally: &Tally) {
    let mut simulated = engines.tally_figures(mode, tally);
    figures.skewness.fill(&simulated.skewness);
    figures.mean_stake.fill(&simulated.mean_stake);
    if !has_gaps(figures) || tally.rounds == 0 {
        return;
    }
    forget_loose(figures, &simulated);
    if let Some(slot) = engines.model.slot_of(mode) {
        for id in slot.stages_of(&slot.modes[mode]) {
            let (count, stage) = (&tally.stages[id], &mut figures.stages[&slot.stages[id].name]);
            // Where the trigger odds are exact, only the mean win of a visit is taken from the sample.
            let can_use_visits =
                tally.trajectories.is_empty() && stage.rtp.is_none() && count.times.most == 1 && count.rounds > 1;
            if can_use_visits
                && let Some(trigger) = stage.visits.as_ref()
                && trigger.error() == 0.0
                && Some(trigger) == stage.trigger_probability.as_ref()
            {
                stage.rtp = Some(tally.visit_rtp(id, slot, &slot.modes[mode]).scaled(trigger.value));
            }
            stage.fill(&simulated.stages[&slot.stages[id].name]);
        }
        let parts: Vec<&Figure> = figures.stages.values().filter_map(|stage| stage.rtp.as_ref()).collect();
        if parts.iter().any(|part| !part.is_simulated()) {
            let of_stages = sum_of_stages(&parts, simulated.rtp.as_ref());
            simulated.rtp = Some(simulated.rtp_added_by_rounding.iter().fold(of_stages, |rtp, added| rtp.plus(added)));
        }
        if slot.max_win.is_none() {
            simulated.rtp_uncapped = simulated.rtp.clone();
        }
    }
    settle_largest_win(engines, mode, figures, &mut simulated);
    if figures.rtp.is_none() || !tally.trajectories.is_empty() {
        figures.notes.append(&mut simulated.notes);
    }
    simulated.notes.clear();
    figures.fill(&simulated);
}

/// Drops each derived RTP or deviation whose bound is loose, and wider than three errors of the simulated one.
fn forget_loose(figures: &mut ModeFigures, simulated: &ModeFigures) {
    let stages =
        figures.stages.values_mut().zip(simulated.stages.values()).map(|(ours, theirs)| (&mut ours.rtp, &theirs.rtp));
    for (ours, theirs) in stages.chain([(&mut figures.rtp, &simulated.rtp), (&mut figures.std_dev, &simulated.std_dev)])
    {
        ours.take_if(|ours| {
            is_loose(ours) && theirs.as_ref().is_some_and(|theirs| 3.0 * theirs.error() < ours.error())
        });
    }
}

/// Leaves to the simulated figures only such odds of the largest win as are of the derived one.
fn settle_largest_win(engines: &Engines, mode: usize, figures: &ModeFigures, simulated: &mut ModeFigures) {
    let cap = engines.model.slot_of(mode).map_or(engines.model.max_win(), |slot| slot.max_win);
    // The frequency of the largest win seen says nothing about the odds of a different largest win.
    match (&figures.max_win, &simulated.cap_probability) {
        (None, _) => {}
        // Rounding may lift a win to the largest one, so only the wins that were paid tell its odds.
        (Some(most), _) if matches!(engines.model.round_win(), Some(Rounding::Nearest(_))) => {
            simulated
                .max_win_probability
                .take_if(|_| simulated.max_win.as_ref().is_none_or(|seen| seen.value != most.value));
        }
        (Some(most), Some(capped)) if cap.is_some_and(|cap| cap.to_f64() == most.value) => {
            simulated.max_win_probability = Some(capped.clone());
        }
        (Some(_), _) => simulated.max_win_probability = None,
    }
}

/// Adds up the stages' RTPs. `whole` is the simulation's own RTP.
///
/// A stage that never paid has the error of one hit, however unlikely that is. It adds no more to the error of the sum
/// than the whole RTP has, whose error weighs each such hit by its chance.
fn sum_of_stages(parts: &[&Figure], whole: Option<&Figure>) -> Figure {
    let (never_paid, others): (Vec<&Figure>, Vec<&Figure>) =
        parts.iter().partition(|part| part.is_simulated() && part.value == 0.0);
    let sum = Figure::sum(others);
    if never_paid.is_empty() {
        return sum;
    }
    sum.with_further_error(Figure::sum(never_paid).error().min(whole.map_or(f64::INFINITY, Figure::error)))
}

/// Whether a derived figure has so wide an error bound that a simulation may do better.
fn is_loose(figure: &Figure) -> bool {
    !figure.is_simulated() && figure.error() > 2e-3 * figure.value
}

/// Whether a main figure is missing or only loosely bounded, so that the mode needs a simulation.
pub fn has_gaps(figures: &ModeFigures) -> bool {
    let of_stages = figures.stages.values().flat_map(|stage| [&stage.rtp, &stage.visits]);
    let of_labels = figures.labels.values().flat_map(|label| [&label.rtp, &label.hits]);
    let headlines = [&figures.rtp, &figures.hit_rate, &figures.std_dev, &figures.max_win];
    figures.bands.is_empty()
        || [&figures.rtp, &figures.std_dev].into_iter().flatten().any(is_loose)
        || headlines.into_iter().chain(of_stages).chain(of_labels).any(Option::is_none)
}
