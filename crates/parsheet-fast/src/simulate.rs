//! Plays and tallies the whole rounds of random stream 2.

use crate::progress::Progress;
use crate::{Draws, Game, Player};
use parsheet_model::{Fault, Ratio};
use parsheet_play::Rng;
use parsheet_play::simulate::{Control, Run, Sitting, Tally, in_batches, in_sittings};

/// A round that has visited one stage and won fewer ticks than this is counted by its win, and tallied later.
const COUNTED_TICKS: usize = 1 << 12;

/// Plays the rounds of a run, and tallies them.
pub fn simulate(game: &Game, run: Run, control: &Control) -> Result<Tally, Fault> {
    if game.slot.carries_state(game.mode) {
        let start = |rng| SecondStreamSitting { player: Player::new(game), draws: Draws::new(&game.tables, rng) };
        return in_sittings(game.slot, game.mode, run, control, start);
    }
    let worker = || Worker { tally: Tally::of_slot(game.slot), by_win: vec![0; COUNTED_TICKS] };
    let workers = in_batches(run, control, worker, |worker, rng, rounds| worker.play(game, rng, rounds, control))?;
    workers.into_iter().try_fold(Tally::of_slot(game.slot), |sum, worker| sum.merged(&worker.finish(game)?))
}

/// The tally of one thread.
struct Worker {
    tally: Tally,
    /// The number of counted rounds with each win in ticks.
    by_win: Vec<u64>,
}

impl Worker {
    fn play(&mut self, game: &Game, rng: &Rng, rounds: u64, control: &Control) -> Result<(), Fault> {
        let (mut player, mut draws) = (Player::new(game), Draws::new(&game.tables, rng.clone()));
        for _ in (0..rounds).take_while(|_| !control.is_cancelled()) {
            player.play(&mut draws)?;
            let Progress { round, counts, .. } = &player.position.progress;
            match round.win.as_whole().and_then(|ticks| self.by_win.get_mut(ticks as usize)) {
                Some(rounds) if counts.is_simple && !round.capped => *rounds += 1,
                _ => self.tally.add_round(round)?,
            }
        }
        Ok(())
    }

    fn finish(mut self, game: &Game) -> Result<Tally, Fault> {
        for (ticks, &rounds) in (0..).zip(&self.by_win).filter(|&(_, &rounds)| rounds > 0) {
            self.tally.add_single_spins(game.mode.entries.entries[0].stage, Ratio::whole(ticks), false, rounds)?;
        }
        Ok(self.tally)
    }
}

struct SecondStreamSitting<'a> {
    player: Player<'a>,
    draws: Draws<'a>,
}

impl Sitting for SecondStreamSitting<'_> {
    fn play(&mut self, tally: Option<&mut Tally>) -> Result<(), Fault> {
        let round = self.player.play(&mut self.draws)?;
        tally.map_or(Ok(()), |tally| tally.add_round(round))
    }

    fn state(&self) -> &[Ratio] {
        self.player.position.state()
    }

    fn pots(&self) -> &[Ratio] {
        &self.player.position.round().pots
    }
}
