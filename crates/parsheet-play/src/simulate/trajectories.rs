//! Rounds that depend on those before them, played as the long sittings of a few independent players.

use super::{BATCH, Control, Run, Tally};
use crate::{Kernels, Player, Rng};
use parsheet_model::{Fault, Mode, Ratio, Slot};
use parsheet_stats::{Figure, ModeFigures};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Changing these changes what every seed gives.
pub const PLAYERS: u64 = 64;
const LEAST_WARM_UP: u64 = 2_000;
/// A pot is at its long-run size only once each player has won it a few times.
const WINS_OF_POT: u64 = 20 * PLAYERS;

/// Rounds that each player plays before any is counted, so that the reset is forgotten.
fn warm_up(rounds: u64) -> u64 {
    (rounds.div_ceil(PLAYERS) / 4).max(LEAST_WARM_UP)
}

pub(super) fn simulate(
    slot: &Slot,
    mode: &Mode,
    kernels: &Kernels,
    run: Run,
    control: &Control,
) -> Result<Tally, Fault> {
    let done = AtomicU64::new(run.batches.0 * (run.rounds / PLAYERS));
    let sitting = |index: u64| {
        let (mut player, mut rng) = (Player::new(slot, mode, kernels), Rng::new(run.seed, run.stream, index));
        let (mut tally, rounds) = (Tally::of_slot(slot), (run.rounds + PLAYERS - 1 - index) / PLAYERS);
        for _ in (0..warm_up(run.rounds)).take_while(|_| !control.is_cancelled()) {
            player.play(&mut rng, &mut ())?;
        }
        while tally.rounds < rounds && !control.is_cancelled() {
            tally.add_round(player.play(&mut rng, &mut ())?)?;
            if tally.rounds % BATCH == 0 {
                control.report(done.fetch_add(BATCH, Relaxed) + BATCH, run.rounds);
            }
        }
        Ok(tally)
    };
    let sittings: Vec<Result<Tally, Fault>> =
        (run.batches.0..PLAYERS.min(run.rounds).min(run.batches.1)).into_par_iter().map(sitting).collect();
    let mut trajectories: Vec<Tally> = sittings.into_iter().collect::<Result<_, _>>()?;
    trajectories.retain(|tally| tally.rounds > 0);
    let whole = trajectories.iter().try_fold(Tally::of_slot(slot), Tally::merged)?;
    Ok(Tally { trajectories, ..whole })
}

/// The means of a mode, in one order for any tally of it.
fn means(figures: &mut ModeFigures) -> impl Iterator<Item = &mut Figure> {
    let of_stages = figures
        .stages
        .values_mut()
        .flat_map(|stage| [&mut stage.rtp, &mut stage.visits, &mut stage.trigger_probability]);
    let of_labels = figures.labels.values_mut().flat_map(|label| [&mut label.rtp, &mut label.hits]);
    let headlines = [&mut figures.rtp, &mut figures.rtp_uncapped, &mut figures.hit_rate, &mut figures.cap_probability];
    let of_bands = figures.bands.iter_mut().flat_map(|band| [&mut band.probability].into_iter().chain(&mut band.rtp));
    headlines.into_iter().chain(of_stages).chain(of_labels).flatten().chain(of_bands)
}

/// Takes the errors of the means from the spread between the players, who are independent as their rounds are not.
pub(super) fn restate_errors(tally: &Tally, slot: &Slot, mode: &Mode, figures: &mut ModeFigures) {
    let players = tally.trajectories.len();
    if players < 2 {
        return;
    }
    let values =
        |part: &Tally| means(&mut part.as_if_independent(slot, mode)).map(|mean| mean.value).collect::<Vec<_>>();
    let parts: Vec<Vec<f64>> = tally.trajectories.iter().map(values).collect();
    for (index, figure) in means(figures).enumerate() {
        // A player has no bands past the largest win that it saw.
        let squares: f64 = parts.iter().map(|part| (part.get(index).unwrap_or(&0.0) - figure.value).powi(2)).sum();
        figure.std_error =
            Some((squares / (players * (players - 1)) as f64).sqrt()).filter(|&error| error > 0.0).or(figure.std_error);
    }
    for jackpot in slot
        .jackpots
        .iter()
        .filter(|jackpot| !jackpot.contribution.is_zero() && slot.stages_of(mode).contains(&jackpot.stage))
    {
        let (name, wins) = (&slot.stages[jackpot.stage].name, tally.stages[jackpot.stage].rounds);
        figures.notes.extend((wins < WINS_OF_POT).then(|| {
            format!("`{name}` was won {wins} times, too few for its pot to reach its long-run size, so the simulated RTP is too low. Play more rounds.")
        }));
    }
}

/// For each state that one player meets: its rounds, and what they won in ticks.
pub fn by_state(
    slot: &Slot,
    mode: &Mode,
    kernels: &Kernels,
    run: Run,
    control: &Control,
) -> Result<BTreeMap<Vec<Ratio>, (u64, f64)>, Fault> {
    const MOST_STATES: usize = 100_000;
    let (mut player, mut rng) = (Player::new(slot, mode, kernels), Rng::new(run.seed, run.stream, 0));
    let (mut states, mut state) = (BTreeMap::<Vec<Ratio>, (u64, f64)>::new(), Vec::new());
    for _ in (0..run.rounds).take_while(|_| !control.is_cancelled()) {
        player.state().clone_into(&mut state);
        let win = player.play(&mut rng, &mut ())?.win.to_f64();
        if let Some(sums) = states.get_mut(&state) {
            *sums = (sums.0 + 1, sums.1 + win);
        } else if states.len() < MOST_STATES {
            states.insert(state.clone(), (1, win));
        }
    }
    Ok(states)
}
