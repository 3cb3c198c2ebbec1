//! What the state between rounds and the progressive jackpots are worth to a player who can see them.

use crate::engines::play;
use crate::{Engines, Stream};
use parsheet_exact::Wanted;
use parsheet_model::{Fault, Jackpot, Mode, Operation, Ratio, Slot};
use parsheet_play::simulate::by_state;
use parsheet_stats::{Figure, Gaps, JackpotFigures, ModeFigures};

/// The most rounds that are played in search of the best state, where the states are out of exact reach.
const MOST_PILOT_ROUNDS: u64 = 2_000_000;
/// A state that was met less often than this is too poorly known to be picked.
const FEWEST_MEETINGS: u64 = 200;

/// Fills in the figures from a reset, of the jackpots and of the best state, if the mode's rounds depend on earlier
/// ones. With `rounds`, what is out of exact reach is simulated.
pub(crate) fn fill_carry(
    engines: &mut Engines,
    index: usize,
    figures: &mut ModeFigures,
    rounds: Option<u64>,
) -> Result<(), Fault> {
    let Some(slot) = engines.model.slot_of(index).filter(|slot| slot.carries_state(&slot.modes[index])) else {
        return Ok(());
    };
    let (mode, stages) = (&slot.modes[index], slot.stages_of(&slot.modes[index]));
    let jackpots: Vec<&Jackpot> = slot.jackpots.iter().filter(|jackpot| stages.contains(&jackpot.stage)).collect();
    if !jackpots.is_empty() || figures.state.reset_rtp.is_none() || figures.state.reset_std_dev.is_none() {
        let reset = fresh_figures(engines, index, &mode.at_reset(), (Stream::FromReset, "from a reset"), rounds)?;
        figures.state.reset_rtp.fill(&reset.rtp);
        figures.state.reset_std_dev.fill(&reset.std_dev);
        for jackpot in jackpots {
            let of_jackpot = of_jackpot(slot, mode, jackpot, figures, &reset);
            figures.jackpots.insert(slot.stages[jackpot.stage].name.clone(), of_jackpot);
        }
    }
    let is_missing = figures.state.best_rtp.is_none() && figures.state.states.is_empty();
    let Some(rounds) = rounds else { return Ok(()) };
    if !is_missing || !slot.uses_of_mode(mode).does(Operation::ChangeState) {
        return Ok(());
    }
    // Fresh rounds measure the state that the pilot picks, since the pilot's own best is biased upwards.
    let (run, control) = engines.run(
        index,
        Stream::BestStatePilot,
        &format!("looking for the best state of {}", mode.name),
        rounds.min(MOST_PILOT_ROUNDS),
    );
    let met = by_state(slot, mode, engines.kernels(index), run, &control)?
        .into_iter()
        .filter(|(_, sums)| sums.0 >= FEWEST_MEETINGS);
    let mean = |&(rounds, ticks): &(u64, f64)| ticks / rounds as f64;
    if let Some((state, _)) = met.max_by(|one, other| mean(&one.1).total_cmp(&mean(&other.1))) {
        figures.state.best_rtp = fresh_figures(
            engines,
            index,
            &mode.in_state(&state),
            (Stream::FromBestState, "from its best state"),
            Some(rounds / 20),
        )?
        .rtp;
        let names = slot.state.iter().map(|(name, _)| name.clone());
        figures.state.best_state = Some(names.zip(state.into_iter().map(Ratio::to_f64)).collect());
        figures
            .notes
            .push("The best state is the best of those that a simulation met often, and another may be better.".into());
    }
    Ok(())
}

/// Returns the figures of `fresh`, a mode whose every round starts in the same state. With `rounds`, the gaps are
/// simulated.
fn fresh_figures(
    engines: &mut Engines,
    index: usize,
    fresh: &Mode,
    (stream, task): (Stream, &str),
    rounds: Option<u64>,
) -> Result<ModeFigures, Fault> {
    let mut figures = engines.solve(index, std::slice::from_ref(fresh), Wanted::Moments)?.remove(0);
    let lacks_triggers = figures.stages.values().any(|stage| stage.trigger_probability.is_none());
    let has_gaps = lacks_triggers || figures.rtp.is_none() || figures.std_dev.is_none();
    if let Some((slot, rounds)) = engines.model.slot_of(index).zip(rounds).filter(|&(_, rounds)| has_gaps && rounds > 0)
    {
        let run = engines.run(index, stream, &format!("{} {task}", fresh.name), rounds);
        figures.fill(&play(slot, fresh, engines.kernels(index), run)?.slot_figures(slot, fresh));
    }
    Ok(figures)
}

/// Returns a jackpot's mean pot when it is won, and the pot at which a round breaks even:
///
/// ```text
/// mean pot       = seed + contribution × cost / wins of the jackpot per round
/// break-even pot = seed + (1 - RTP from a reset) × cost / chance of the jackpot from a reset
/// ```
///
/// Both need a pot that is paid whole, which a cap may prevent. The second also needs a pot that no formula reads.
fn of_jackpot(
    slot: &Slot,
    mode: &Mode,
    jackpot: &Jackpot,
    long_run: &ModeFigures,
    reset: &ModeFigures,
) -> JackpotFigures {
    if slot.max_win.is_some() && !jackpot.outside_cap {
        return JackpotFigures::default();
    }
    let (name, seed, cost) = (&slot.stages[jackpot.stage].name, jackpot.seed.to_f64(), mode.cost.to_f64());
    let is_seen = |figure: &&Figure| figure.is_above_zero();
    let visits = long_run.stages[name].visits.as_ref().filter(is_seen);
    let trigger = reset.stages[name].trigger_probability.as_ref().filter(is_seen);
    let is_unread = !slot.uses_of_mode(mode).pots_read.iter().any(|&pot| slot.jackpots[pot].stage == jackpot.stage);
    let break_even =
        reset.rtp.as_ref().zip(trigger).filter(|(rtp, _)| is_unread && rtp.value < 1.0).map(|(rtp, trigger)| {
            let by_trigger = trigger.map_monotonic(|chance| seed + (1.0 - rtp.value) * cost / chance);
            let rounds_to_win = trigger.map_monotonic(f64::recip);
            by_trigger.plus(&rtp.derive(0.0, rtp.error() * cost * (rounds_to_win.value + rounds_to_win.error())))
        });
    let fed = jackpot.contribution.to_f64() * cost;
    JackpotFigures {
        mean_pot: visits.map(|visits| visits.map_monotonic(|visits| seed + fed / visits)),
        break_even_pot: break_even,
    }
}
