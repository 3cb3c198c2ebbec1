//! Plays many rounds on many threads.
//!
//! Rounds are played in batches of a fixed size, each seeded from its own index, and tallied in integers. So one seed
//! gives one result, whichever thread or CPU plays a batch.

mod batches;
mod between_players;
mod details;
mod figures;
mod known_rounds;
mod landing_odds;
mod memory;
mod paired;
mod pots;
mod prize;
mod prizes;
mod rare;
mod sitting;
mod tables;
mod tally;
mod trajectories;

pub use batches::{BATCH, Control, Progress, Run, in_batches};
pub use details::{Details, Quantity, RoundSums, details, details_of_rounds};
pub use paired::common_rounds;
pub use prize::Prize;
pub use rare::{MANY_HITS, MISSED_HITS};
pub use sitting::Sitting;
pub use tally::{Count, Sums, Tally};
pub use trajectories::{PLAYERS, by_state, in_sittings};

use crate::kernel::COUNTED_WINS;
use crate::{Board, Env, Kernels, Player, Rng, Visit};
use known_rounds::KnownRounds;
use parsheet_model::{Fault, Mode, Ratio, Slot, StageId};

/// Plays the rounds of a run, and tallies them.
pub fn simulate(slot: &Slot, mode: &Mode, kernels: &Kernels, run: Run, control: &Control) -> Result<Tally, Fault> {
    if slot.carries_state(mode) {
        return trajectories::simulate(slot, None, mode, kernels, run, control);
    }
    let workers = in_batches(
        run,
        control,
        || Worker::new(slot, mode, kernels),
        |worker, rng, rounds| worker.play(rng, rounds, control),
    )?;
    let mut tallies = workers.into_iter().map(Worker::finish);
    tallies.try_fold(Tally::of_slot(slot), |sum, tally| sum.merged(&tally?))
}

/// Plays the rounds of `slot` as they go on `other`. Any state between rounds still goes as it does on `slot`.
pub fn simulate_as(
    slot: &Slot,
    other: &Slot,
    mode: &Mode,
    kernels: &Kernels,
    run: Run,
    control: &Control,
) -> Result<Tally, Fault> {
    match slot.carries_state(mode) {
        true => trajectories::simulate(slot, Some(other), mode, kernels, run, control),
        false => simulate(other, mode, kernels, run, control),
    }
}

/// The player and the tally of one thread.
struct Worker<'a> {
    player: Player<'a>,
    tally: Tally,
    win_only: Option<WinOnlyRounds>,
    /// It is used only where `win_only` can't be, since that is faster.
    known: Option<KnownRounds>,
}

/// Rounds of a single spin on which no rule can fire. The kernel counts them by their win, without the player.
struct WinOnlyRounds {
    stage: StageId,
    /// The number of ticks in a grain, with the stage's multiplier included.
    ticks: Ratio,
    /// The multiplier of each drop. It is `None` if a chain's pay needs more than whole multipliers by drop.
    ladder: Option<Vec<u64>>,
    /// The number of rounds with each win in grains, since the last flush.
    by_win: Box<[u32; COUNTED_WINS]>,
    /// The sum of `by_win`.
    counted: u64,
}

impl WinOnlyRounds {
    /// Returns `None` unless every round of the mode starts as one natural spin that a kernel plays.
    fn new(player: &mut Player, mode: &Mode) -> Option<WinOnlyRounds> {
        let (slot, entry) = (player.slot, mode.entries.only()?);
        let stage = &slot.stages[player.stage_of_one_spin()?];
        let rules = stage.as_spin()?;
        if !stage.finish.is_empty() || !rules.credit_wins || slot.carries_state(mode) {
            return None;
        }
        let mut visit = Visit { spin: 1, ..Visit::new(slot, entry.stage) };
        entry.with.iter().for_each(|&(var, value)| visit.vars[var] = value.into());
        let board = Board::blank(&stage.grid.sure_rows);
        let multiplier = rules
            .multiplier
            .as_ref()
            .map_or(Some(Ratio::ONE), |m| m.amount(&Env::new(slot, &player.round, &visit, &board)).ok())?;
        let ladder = rules.cascade.as_ref().filter(|cascade| cascade.final_multiplier.is_none()).and_then(|cascade| {
            (0..=cascade.max_drops).map(|rung| Some(cascade.ladder.multiplier(rung)?.as_whole()? as u64)).collect()
        });
        let ticks = multiplier.mul(Ratio::whole(player.kernel_spinner(entry.stage)?.win_only_grain()?))?;
        ticks.mul(Ratio::whole(COUNTED_WINS as i64))?;
        Some(WinOnlyRounds { stage: entry.stage, ticks, ladder, by_win: Box::new([0; COUNTED_WINS]), counted: 0 })
    }

    /// Moves the counted rounds into the tally.
    fn flush(&mut self, tally: &mut Tally, cap: Option<Ratio>) -> Result<(), Fault> {
        self.counted = 0;
        for (grains, rounds) in (0..).zip(self.by_win.iter_mut()).filter(|(_, rounds)| **rounds > 0) {
            let win = self.ticks.mul(Ratio::whole(grains)).expect("the largest such win was tried");
            let win = cap.map_or(win, |cap| win.min(cap));
            tally.add_single_spins(self.stage, win, Some(win) == cap, std::mem::take(rounds).into())?;
        }
        Ok(())
    }
}

impl<'a> Worker<'a> {
    fn new(slot: &'a Slot, mode: &'a Mode, kernels: &'a Kernels) -> Worker<'a> {
        let mut player = Player::new(slot, mode, kernels);
        let win_only = WinOnlyRounds::new(&mut player, mode);
        let known = if win_only.is_none() { KnownRounds::new(&mut player) } else { None };
        Worker { win_only, known, player, tally: Tally::of_slot(slot) }
    }

    fn play(&mut self, rng: &mut Rng, mut rounds: u64, control: &Control) -> Result<(), Fault> {
        self.player.start_batch();
        while rounds > 0 && !control.is_cancelled() {
            if let Some(win_only) = &mut self.win_only {
                let spinner = self.player.kernel_spinner(win_only.stage).expect("win-only rounds have a kernel");
                let played = spinner.count_win_only(rounds, win_only.ladder.as_deref(), &mut win_only.by_win, rng);
                (rounds, win_only.counted) = (rounds - played, win_only.counted + played);
            }
            if rounds > 0 {
                match &mut self.known {
                    Some(known) => known.play(&mut self.player, rng, Some(&mut self.tally))?,
                    None => self.tally.add_round(self.player.play(rng, &mut ())?)?,
                }
                rounds -= 1;
            }
        }
        match &mut self.win_only {
            Some(win_only) if win_only.counted > u64::from(u32::MAX) - BATCH => {
                win_only.flush(&mut self.tally, self.player.cap)
            }
            _ => Ok(()),
        }
    }

    fn finish(mut self) -> Result<Tally, Fault> {
        self.win_only.as_mut().map_or(Ok(()), |win_only| win_only.flush(&mut self.tally, self.player.cap))?;
        self.known.as_mut().map_or(Ok(()), |known| known.flush(&mut self.tally))?;
        Ok(self.tally)
    }
}
