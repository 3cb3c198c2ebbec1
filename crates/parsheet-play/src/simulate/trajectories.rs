//! Rounds that depend on those before them, played as the long sittings of a few independent players.

use super::memory::StateMemory;
use super::sitting::{FirstStreamSitting, Sitting};
use super::tally::Settling;
use super::{BATCH, Control, Run, Tally};
use crate::{Kernels, Player, Rng};
use parsheet_model::{Fault, Mode, Ratio, Slot};
use rayon::prelude::*;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// The number of independent players. Changing it changes what every seed gives.
pub const PLAYERS: u64 = 64;
/// The fewest rounds in a warm-up. Changing it changes what every seed gives.
pub(super) const LEAST_WARM_UP: u64 = 2_000;
/// A shift is drawn from a span of so many times the state's memory, which makes its phase in any cycle about even.
const SHIFT_SPAN: u64 = 8;

/// Returns how many rounds a player plays before `counted` rounds, so that the reset is forgotten.
pub(super) fn warm_up(counted: u64) -> u64 {
    (counted / 4).max(LEAST_WARM_UP)
}

/// A random number of rounds below `span`. It has a generator of its own, so that it changes no round.
pub(super) fn shift(run: Run, player: u64, span: u64) -> u64 {
    Rng::new(run.seed, !run.stream, player).below(span.max(1))
}

/// Plays each player's sitting, and tallies them. If `counted` is given, each round is also played on that slot from
/// the same state, and is counted as it goes there.
pub(super) fn simulate(
    slot: &Slot,
    counted: Option<&Slot>,
    mode: &Mode,
    kernels: &Kernels,
    run: Run,
    control: &Control,
) -> Result<Tally, Fault> {
    let player = |slot| Player::new(slot, mode, kernels);
    in_sittings(slot, mode, run, control, |rng| FirstStreamSitting::new(player(slot), counted.map(player), rng))
}

/// Plays and tallies the sittings that `start` makes, each from its generator.
pub fn in_sittings<S: Sitting>(
    slot: &Slot,
    mode: &Mode,
    run: Run,
    control: &Control,
    start: impl Fn(Rng) -> S + Sync,
) -> Result<Tally, Fault> {
    let done = AtomicU64::new(run.batches.0 * (run.rounds / PLAYERS));
    let warm_up = warm_up(run.rounds.div_ceil(PLAYERS));
    let sitting = |index: u64| {
        let mut player = start(Rng::new(run.seed, run.stream, index));
        let rounds = (run.rounds + PLAYERS - 1 - index) / PLAYERS;
        for _ in (0..warm_up / 2).take_while(|_| !control.is_cancelled()) {
            player.warm_up()?;
        }
        let mut memory = StateMemory::starting_at(slot, mode, &player);
        for _ in (warm_up / 2..warm_up).take_while(|_| !control.is_cancelled()) {
            player.warm_up()?;
            memory.follow(&player);
        }
        let shift = shift(run, index, (SHIFT_SPAN * memory.rounds()).min(rounds.max(warm_up)));
        let [mut only_counted, mut both, mut only_shifted] = [(); 3].map(|()| Tally::of_slot(slot));
        let (sooner, later) = (shift.min(rounds), shift.max(rounds));
        let middle = (shift < rounds).then_some(&mut both);
        for (stretch, mut tally) in [
            (0..sooner, Some(&mut only_counted)),
            (sooner..later, middle),
            (later..rounds + shift, Some(&mut only_shifted)),
        ] {
            for played in stretch.take_while(|_| !control.is_cancelled()) {
                player.play(tally.as_deref_mut())?;
                memory.follow(&player);
                if played < rounds && (played + 1) % BATCH == 0 {
                    control.report(done.fetch_add(BATCH, Relaxed) + BATCH, run.rounds);
                }
            }
            tally.map_or(Ok(()), |tally| player.flush(tally))?;
        }
        let settling = Settling { shifted: only_shifted.merged(&both)?, stretches: memory.stretches() };
        Ok(Tally { settling: Some(settling.into()), ..only_counted.merged(&both)? })
    };
    let sittings: Vec<Result<Tally, Fault>> =
        (run.batches.0..PLAYERS.min(run.rounds).min(run.batches.1)).into_par_iter().map(sitting).collect();
    let mut trajectories: Vec<Tally> = sittings.into_iter().collect::<Result<_, _>>()?;
    trajectories.retain(|tally| tally.rounds > 0);
    let whole = trajectories.iter().try_fold(Tally::of_slot(slot), Tally::merged)?;
    Ok(Tally { trajectories, ..whole })
}

/// Returns each state that one player meets, with the number of its rounds and what they won in ticks.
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
