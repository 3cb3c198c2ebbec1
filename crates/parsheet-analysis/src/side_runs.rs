//! The runs beside a mode's main one: for the tables of its stages, for the odds of its cap, and of the game without its
//! ladders or its cap.

use crate::engines::play;
use crate::estimate::{Estimator, FEWEST_STEPS, can_estimate};
use crate::gaps::Effort;
use crate::stream::Estimated;
use crate::{Engines, Stream};
use parsheet_estimate::Goal;
use parsheet_exact::without_ladders;
use parsheet_model::{Action, Comparison, Expr, Fault, Formula, Ladder, Mode, Reading, Slot};
use parsheet_play::simulate::{details, simulate_as};
use parsheet_stats::{Figure, Gaps, LadderFigures, ModeFigures};
use std::ops::RangeInclusive;

/// The least and the most spins of the detailed run, in which the plain player fills the tables of a stage that are out
/// of exact reach.
const DETAILED_SPINS: RangeInclusive<u64> = 500_000..=10_000_000;
/// The detailed run gets one spin for this many rounds of the main run.
const ROUNDS_PER_DETAILED_SPIN: u64 = 10;
/// Where the estimator fills those tables instead, it has one of so many parts of the effort.
const TABLES_SHARE: u64 = 4;
const MOST_SIDE_ROUNDS: u64 = 60_000_000;
/// Beside an estimate, a side run has one of so many parts of the effort, up to a number of steps.
const SIDE_SHARE: u64 = 16;
const MOST_SIDE_STEPS: u64 = 20_000_000;
/// The cap gets a run of its own if its odds have a larger relative error than this.
const LOOSE_CAP: f64 = 0.1;
/// That run has one of so many parts of the effort. With fewer steps than these, it would seldom come to the cap.
const CAP_SHARE: u64 = 8;
const CAP_STEPS: RangeInclusive<u64> = 3_000_000..=12_000_000;

/// Returns the effort of a run beside an estimate. If it plays whole rounds, those are no more than its steps.
pub(crate) fn side_effort(main: Effort) -> Effort {
    let Effort { rounds, steps } = main.part(SIDE_SHARE);
    Effort { rounds: rounds.min(FEWEST_STEPS), steps: steps.min(MOST_SIDE_STEPS) }
}

/// Simulates what is still missing of the stages' tables, and of the game without its ladders or without its cap.
/// If the mode `is_estimated`, that has given its tables and its figures before the cap, as far as they can be had.
pub(crate) fn fill_tables(
    engines: &Engines,
    index: usize,
    figures: &mut ModeFigures,
    effort: Effort,
    is_estimated: bool,
) -> Result<(), Fault> {
    let Some(slot) = engines.model.slot_of(index) else { return Ok(()) };
    let (kernels, mode) = (engines.kernels(index), &slot.modes[index]);
    let (rounds, side_rounds) = (effort.rounds, effort.rounds.min(MOST_SIDE_ROUNDS));
    let lacks_tables = slot.stages_of(mode).into_iter().map(|id| &slot.stages[id]).any(|stage| {
        let (known, pays) = (&figures.stages[&stage.name], stage.as_spin().is_some_and(|spin| !spin.wins.is_empty()));
        known.visits != Some(Figure::exact(0.0))
            && (known.mean_win.is_none()
                || pays && known.wins.is_empty()
                || stage.as_hold().is_some() && known.hold_and_win.is_missing())
    });
    let steps = effort.part(TABLES_SHARE).steps;
    if lacks_tables && !is_estimated && steps >= *DETAILED_SPINS.start() && can_estimate(slot, mode) {
        // The estimator spends its steps in the features, where whole rounds would seldom come.
        let goal = (Estimated::Tables, Goal::Rtp(vec![true; slot.stages.len()]));
        let tables = Estimator::new(engines, (index, slot, mode), goal, steps)?.estimate()?.figures;
        figures.stages.values_mut().zip(tables.stages.values()).for_each(|(known, more)| known.fill(more));
        figures
            .notes
            .push(format!("Simulated means and tables of single stages come from {steps} weighted spins and refills."));
    } else if lacks_tables && !is_estimated {
        let spins = (rounds / ROUNDS_PER_DETAILED_SPIN).clamp(*DETAILED_SPINS.start(), *DETAILED_SPINS.end());
        let (run, control) =
            engines.run(index, Stream::StageTables, &format!("watching {}", mode.name), spins.min(rounds));
        match details(slot, mode, kernels, run, &control) {
            Ok(details) => {
                let mut tables = details.figures(slot, mode);
                let notes = std::mem::take(&mut tables.notes);
                figures.fill(&tables);
                let is_new = |note: &String| !figures.notes.contains(note);
                figures.notes.extend(notes.into_iter().filter(is_new).collect::<Vec<_>>());
                figures.notes.push(format!("Simulated means and tables of single stages come from a shorter run, of {} rounds.", details.rounds));
            }
            Err(_) if slot.max_win.is_some() => figures.notes.push("Without its cap the game can't be played out, so the tables that are taken before the cap are left out.".into()),
            Err(fault) => return Err(fault),
        }
    }
    if has_ladder(slot, mode) && (figures.ladder.rtp_without.is_none() || figures.ladder.std_dev_without.is_none()) {
        // Without its ladders a game may never reach the cap that ends it. That is no fault of the game as it is.
        if let Ok(flat) = without_its_ladders(
            engines,
            index,
            slot,
            if is_estimated { side_effort(effort) } else { Effort { rounds: side_rounds, steps: 0 } },
        ) {
            figures.ladder.fill(&LadderFigures {
                rtp_without: flat.rtp,
                std_dev_without: flat.std_dev,
                ..Default::default()
            });
        }
    }
    if is_estimated {
        sharpen_cap(engines, index, slot, effort, figures)?;
    }
    compare_ladder(figures);
    if figures.rtp_removed_by_cap.is_none() && !is_estimated {
        figures.rtp_removed_by_cap = removed_by_cap(engines, slot, index, side_rounds);
        let whole =
            figures.rtp.as_ref().zip(figures.rtp_removed_by_cap.as_ref()).map(|(kept, removed)| kept.plus(removed));
        figures.rtp_uncapped.fill(&whole);
    }
    use_known_mean(figures);
    use_main_run(slot, mode, figures);
    Ok(())
}

/// Estimates the RTP that the cap removes, from rounds that are played on past the cap. Returns `None` if there is
/// no cap, or if only the cap ends the rounds.
fn removed_by_cap(engines: &Engines, slot: &Slot, index: usize, rounds: u64) -> Option<Figure> {
    let (kernels, mode) = (engines.kernels(index), &slot.modes[index]);
    let (cap, mut uncapped) = (slot.max_win?, Slot { max_win: None, round_win: None, ..slot.clone() });
    // The cap cuts nothing from a jackpot outside it, but takes away the wins of it that would have come later.
    for jackpot in slot.jackpots.iter().filter(|jackpot| jackpot.outside_cap) {
        let rule = &mut uncapped.stages[jackpot.stage].start[0];
        let [Action::Pay(pay)] = &mut rule.actions[..] else { return None };
        let is_past_cap = [Expr::Reading(Reading::RoundWin), Expr::Number(cap)];
        pay.amount.expr = Expr::Number(jackpot.seed);
        rule.when =
            Some(Formula { expr: Expr::Compare(Comparison::AtLeast, is_past_cap.into()), ..pay.amount.clone() });
    }
    let (run, control) = engines.run(index, Stream::WithoutCap, &format!("{} without the cap", mode.name), rounds);
    let tally = simulate_as(slot, &uncapped, mode, kernels, run, &control).ok().filter(|tally| tally.rounds > 0)?;
    Some(tally.rtp_above(cap.to_f64(), &uncapped, mode))
}

/// Samples the figures that the mode would have with every rung of its ladders at 1.
fn without_its_ladders(engines: &Engines, index: usize, slot: &Slot, effort: Effort) -> Result<ModeFigures, Fault> {
    let (flat, mode) = (&without_ladders(slot), &slot.modes[index]);
    if effort.steps >= FEWEST_STEPS {
        let goal = (Estimated::RtpWithoutLadders, Goal::Rtp(vec![true; flat.stages.len()]));
        return Ok(Estimator::new(engines, (index, flat, mode), goal, effort.steps)?.estimate()?.figures);
    }
    let run = engines.run(index, Stream::WithoutLadders, &format!("{} without ladders", mode.name), effort.rounds);
    Ok(play(flat, mode, engines.kernels(index), run)?.slot_figures(flat, mode))
}

/// Estimates the odds of the cap on their own, if the main estimate has left them loose and the effort allows it.
fn sharpen_cap(
    engines: &Engines,
    index: usize,
    slot: &Slot,
    effort: Effort,
    figures: &mut ModeFigures,
) -> Result<(), Fault> {
    let looseness = |odds: &Figure| if odds.value > 0.0 { odds.error() / odds.value } else { f64::INFINITY };
    let (steps, Some((cap, known))) =
        (effort.part(CAP_SHARE).steps, slot.max_win.zip(figures.cap_probability.as_ref()))
    else {
        return Ok(());
    };
    if !known.is_simulated() || looseness(known) <= LOOSE_CAP || steps < *CAP_STEPS.start() {
        return Ok(());
    }
    let estimator = Estimator::new(
        engines,
        (index, slot, &slot.modes[index]),
        (Estimated::Cap, Goal::Cap),
        steps.min(*CAP_STEPS.end()),
    )?;
    if let Some(odds) = estimator.estimate()?.figures.cap_probability.filter(|odds| looseness(odds) < looseness(known))
    {
        if figures.max_win.as_ref().is_some_and(|most| most.is_simulated() && most.value <= cap.to_f64()) {
            (figures.max_win, figures.max_win_probability) =
                (Some(Figure::simulated(cap.to_f64(), 0.0)), Some(odds.clone()));
        }
        figures.cap_probability = Some(odds);
    }
    Ok(())
}

/// Replaces a simulated RTP by `uncapped RTP - RTP removed by the cap`, if the first term is derived and the result has
/// the smaller error.
fn use_known_mean(figures: &mut ModeFigures) {
    let known = figures.rtp_uncapped.as_ref().filter(|whole| !whole.is_simulated());
    let Some(rtp) = known.zip(figures.rtp_removed_by_cap.as_ref()).map(|(whole, removed)| whole.minus(removed)) else {
        return;
    };
    if !figures.rtp.as_ref().is_some_and(|played| played.is_simulated() && rtp.error() < played.error()) {
        return;
    }
    // The stage that is least well known takes the rest, so that the stages still add up.
    let mut parts: Vec<&mut Figure> = figures.stages.values_mut().filter_map(|stage| stage.rtp.as_mut()).collect();
    parts.sort_by(|one, other| one.error().total_cmp(&other.error()));
    if let Some(last) = parts.pop() {
        *last = rtp.minus(&Figure::sum(parts.iter().map(|part| &**part).chain(&figures.rtp_added_by_rounding)));
    }
    figures.rtp = Some(rtp);
}

/// Takes the mean win of the stage that every round starts in from the whole round's, if that has the smaller error. A
/// visit of that stage is the whole round, before the cap.
fn use_main_run(slot: &Slot, mode: &Mode, figures: &mut ModeFigures) {
    let whole =
        figures.rtp_uncapped.as_ref().filter(|_| slot.round_win.is_none()).map(|rtp| rtp.scaled(mode.cost.to_f64()));
    if let Some((entry, whole)) = mode.entries.only().zip(whole) {
        let mean = &mut figures.stages[&slot.stages[entry.stage].name].mean_win;
        if mean.as_ref().is_some_and(|mean| mean.is_simulated() && whole.error() < mean.error()) {
            *mean = Some(whole);
        }
    }
}

pub(crate) fn has_ladder(slot: &Slot, mode: &Mode) -> bool {
    let mut cascades = slot.stages_of(mode).into_iter().filter_map(|id| slot.stages[id].as_spin()?.cascade.as_ref());
    cascades.any(|cascade| cascade.ladder != Ladder::flat())
}

/// Fills in what the ladders add to the RTP and to the standard deviation.
pub(crate) fn compare_ladder(figures: &mut ModeFigures) {
    let added = |with: &Option<Figure>, without: &Option<Figure>| Some(with.as_ref()?.minus(without.as_ref()?));
    figures.ladder.rtp_added = added(&figures.rtp, &figures.ladder.rtp_without);
    figures.ladder.std_dev_added = added(&figures.std_dev, &figures.ladder.std_dev_without);
}
