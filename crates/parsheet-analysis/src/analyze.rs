//! The commands `analyze` and `simulate`. `analyze` derives what it can, and fills the gaps by simulation.

use crate::carry::fill_carry;
use crate::choices::fill_choices;
use crate::engines::play;
use crate::{Engines, Identity, ReferenceTables, Stream};
use indexmap::IndexMap;
use parsheet_exact::{Wanted, without_ladders};
use parsheet_model::{Action, Comparison, Expr, Fault, Formula, Ladder, Mode, Reading, Slot};
use parsheet_play::simulate::{Tally, details, simulate_as};
use parsheet_stats::{Figure, Gaps, LadderFigures, ModeFigures};
use serde::Serialize;
use std::ops::RangeInclusive;

/// The work spent on simulating what is out of exact reach, in base spins of a kernel.
pub const FALLBACK_SPINS: f64 = 6e7;
/// The least and the most spins of the detailed run, in which the plain player fills the tables of a stage that are out
/// of exact reach.
const DETAILED_SPINS: RangeInclusive<u64> = 500_000..=1_000_000_000;
/// The detailed run gets one spin for this many rounds of the main run.
const ROUNDS_PER_DETAILED_SPIN: u64 = 200;

/// The figures of each mode, by its name, with the reference tables of an instant game.
#[derive(Clone, Debug, Serialize)]
pub struct Analysis {
    #[serde(flatten)]
    pub identity: Identity,
    pub modes: IndexMap<String, ModeFigures>,
    #[serde(flatten)]
    pub reference: Option<ReferenceTables>,
}

pub(crate) fn analysis_of_tallies(engines: &Engines, modes: &[usize], tallies: &[Tally]) -> Analysis {
    let all = modes.iter().zip(tallies).map(|(&mode, tally)| engines.tally_figures(mode, tally)).collect();
    analysis_of(engines, modes, engines.all_as_shown(modes, all))
}

/// Derives the figures without any simulation. Those that are out of exact reach are missing.
pub fn analyze_exactly(engines: &mut Engines, modes: &[usize]) -> Result<Analysis, Fault> {
    let mut all = exact_with_ladders(engines, modes)?;
    for (&mode, figures) in modes.iter().zip(&mut all) {
        fill_state_and_choices(engines, mode, figures, None)?;
    }
    Ok(with_reference_tables(engines, modes, engines.all_as_shown(modes, all)))
}

/// Derives the figures, and simulates `rounds` rounds of each mode that has figures out of exact reach.
pub fn analyze(engines: &mut Engines, modes: &[usize], rounds: Option<u64>) -> Result<Analysis, Fault> {
    let mut all = exact_with_ladders(engines, modes)?;
    for (&mode, figures) in modes.iter().zip(&mut all) {
        let rounds = rounds.unwrap_or_else(|| engines.rounds_for(mode, FALLBACK_SPINS));
        if has_gaps(figures) || engines.has_stakes(mode) && figures.mean_stake.is_none() {
            fill_from(engines, mode, figures, &engines.tally(mode, rounds)?);
        }
        fill_tables(engines, mode, figures, rounds)?;
        fill_state_and_choices(engines, mode, figures, Some(rounds))?;
    }
    Ok(with_reference_tables(engines, modes, engines.all_as_shown(modes, all)))
}

/// Fills in what a player can gain from the state between rounds and from choices. With `rounds`, what is out of
/// exact reach is simulated.
pub(crate) fn fill_state_and_choices(
    engines: &mut Engines,
    mode: usize,
    figures: &mut ModeFigures,
    rounds: Option<u64>,
) -> Result<(), Fault> {
    fill_carry(engines, mode, figures, rounds).and_then(|()| fill_choices(engines, mode, figures, rounds))
}

pub(crate) fn with_reference_tables(engines: &Engines, modes: &[usize], figures: Vec<ModeFigures>) -> Analysis {
    Analysis { reference: ReferenceTables::of(engines.model), ..analysis_of(engines, modes, figures) }
}

fn analysis_of(engines: &Engines, modes: &[usize], figures: Vec<ModeFigures>) -> Analysis {
    let modes = modes.iter().map(|&mode| engines.name(mode).to_owned()).zip(figures).collect();
    Analysis { identity: engines.identity(), modes, reference: None }
}

/// Derives all figures. For a mode with a ladder of cascade multipliers, it also derives what the ladder adds.
pub(crate) fn exact_with_ladders(engines: &mut Engines, modes: &[usize]) -> Result<Vec<ModeFigures>, Fault> {
    let mut all = engines.exact_figures(modes, Wanted::Everything)?;
    let (model, control) = (engines.model, &engines.settings.control);
    let climbs = |mode: usize| model.slot_of(mode).is_some_and(|slot| has_ladder(slot, &slot.modes[mode]));
    let (modes, climbing): (Vec<usize>, Vec<_>) = modes.iter().zip(&mut all).filter(|(mode, _)| climbs(**mode)).unzip();
    // Without its ladders a game may never reach the cap that ends it. That is no fault of the game as it is.
    let flat = engines.by_slot(&modes, |exact, modes| exact.without_ladders(modes, control)).ok();
    for (figures, flat) in climbing.into_iter().zip(flat.into_iter().flatten()) {
        figures.ladder = LadderFigures { rtp_without: flat.rtp, std_dev_without: flat.std_dev, ..Default::default() };
        compare_ladder(figures);
    }
    Ok(all)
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
    let stages =
        figures.stages.values_mut().zip(simulated.stages.values()).map(|(ours, theirs)| (&mut ours.rtp, &theirs.rtp));
    for (ours, theirs) in stages.chain([(&mut figures.rtp, &simulated.rtp), (&mut figures.std_dev, &simulated.std_dev)])
    {
        ours.take_if(|ours| {
            is_loose(ours) && theirs.as_ref().is_some_and(|theirs| 3.0 * theirs.error() < ours.error())
        });
    }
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
            simulated.rtp = Some(sum_of_stages(&parts, simulated.rtp.as_ref()));
        }
        if slot.max_win.is_none() {
            simulated.rtp_uncapped = simulated.rtp.clone();
        }
    }
    let cap = engines.model.slot_of(mode).map_or(engines.model.max_win(), |slot| slot.max_win);
    // The frequency of the largest win seen says nothing about the odds of a different largest win.
    match (&figures.max_win, &simulated.cap_probability) {
        (None, _) => {}
        (Some(most), Some(capped)) if cap.is_some_and(|cap| cap.to_f64() == most.value) => {
            simulated.max_win_probability = Some(capped.clone());
        }
        (Some(_), _) => simulated.max_win_probability = None,
    }
    if figures.rtp.is_none() || !tally.trajectories.is_empty() {
        figures.notes.append(&mut simulated.notes);
    }
    simulated.notes.clear();
    figures.fill(&simulated);
}

/// Simulates what is still missing of the stages' tables, and of the game without its ladders or without its cap.
pub(crate) fn fill_tables(
    engines: &Engines,
    index: usize,
    figures: &mut ModeFigures,
    rounds: u64,
) -> Result<(), Fault> {
    let Some(slot) = engines.model.slot_of(index) else { return Ok(()) };
    let (kernels, mode) = (engines.kernels(index), &slot.modes[index]);
    let side_rounds = rounds.min(FALLBACK_SPINS as u64);
    let lacks_tables = slot.stages_of(mode).into_iter().map(|id| &slot.stages[id]).any(|stage| {
        let (known, pays) = (&figures.stages[&stage.name], stage.as_spin().is_some_and(|spin| !spin.wins.is_empty()));
        known.visits != Some(Figure::exact(0.0))
            && (known.mean_win.is_none()
                || pays && known.wins.is_empty()
                || stage.as_hold().is_some() && known.hold_and_win.is_missing())
    });
    if lacks_tables {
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
        let (flat, task) = (without_ladders(slot), format!("{} without ladders", mode.name));
        if let Ok(tally) = play(&flat, mode, kernels, engines.run(index, Stream::WithoutLadders, &task, side_rounds)) {
            let flat = tally.slot_figures(&flat, mode);
            figures.ladder.fill(&LadderFigures {
                rtp_without: flat.rtp,
                std_dev_without: flat.std_dev,
                ..Default::default()
            });
        }
    }
    compare_ladder(figures);
    if figures.rtp_removed_by_cap.is_none() {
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
    let (cap, mut uncapped) = (slot.max_win?, Slot { max_win: None, ..slot.clone() });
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
        *last = rtp.minus(&Figure::sum(parts.iter().map(|part| &**part)));
    }
    figures.rtp = Some(rtp);
}

/// Takes the mean win of the stage that every round starts in from the whole round's, if that has the smaller error. A
/// visit of that stage is the whole round, before the cap.
fn use_main_run(slot: &Slot, mode: &Mode, figures: &mut ModeFigures) {
    let whole = figures.rtp_uncapped.as_ref().map(|rtp| rtp.scaled(mode.cost.to_f64()));
    if let Some((entry, whole)) = mode.entries.only().zip(whole) {
        let mean = &mut figures.stages[&slot.stages[entry.stage].name].mean_win;
        if mean.as_ref().is_some_and(|mean| mean.is_simulated() && whole.error() < mean.error()) {
            *mean = Some(whole);
        }
    }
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

fn has_ladder(slot: &Slot, mode: &Mode) -> bool {
    let mut cascades = slot.stages_of(mode).into_iter().filter_map(|id| slot.stages[id].as_spin()?.cascade.as_ref());
    cascades.any(|cascade| cascade.ladder != Ladder::flat())
}

/// Fills in what the ladders add to the RTP and to the standard deviation.
fn compare_ladder(figures: &mut ModeFigures) {
    let added = |with: &Option<Figure>, without: &Option<Figure>| Some(with.as_ref()?.minus(without.as_ref()?));
    figures.ladder.rtp_added = added(&figures.rtp, &figures.ladder.rtp_without);
    figures.ladder.std_dev_added = added(&figures.std_dev, &figures.ladder.std_dev_without);
}
