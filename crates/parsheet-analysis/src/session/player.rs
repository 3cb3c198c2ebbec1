//! Playing the rounds of a session one at a time, whatever the kind of game.

use parsheet_load::Model;
use parsheet_model::{Fault, Game, TickRounding};
use parsheet_play::instant::InstantPlayer;
use parsheet_play::{Kernels, Player, Rng};

/// A player of single rounds, of a slot or of an instant game.
pub(super) enum RoundPlayer<'a> {
    Slot(Player<'a>, Option<TickRounding>),
    Instant(InstantPlayer<'a>),
}

impl<'a> RoundPlayer<'a> {
    /// Returns the player, and the number of ticks in a bet.
    pub fn new(model: &'a Model, mode: usize, kernels: &'a Kernels) -> (RoundPlayer<'a>, u64) {
        match &model.game {
            Game::Slot(slot) => {
                let slot = model.slot_of(mode).unwrap_or(slot);
                (
                    RoundPlayer::Slot(Player::new(slot, &slot.modes[mode], kernels), slot.win_rounding()),
                    slot.ticks as u64,
                )
            }
            Game::Instant(game) => {
                let player = InstantPlayer::new(game, mode);
                let ticks_per_bet = player.ticks_per_bet;
                (RoundPlayer::Instant(player), ticks_per_bet)
            }
        }
    }

    /// Plays one round and returns its win, to the nearest tick.
    pub fn play(&mut self, rng: &mut Rng) -> Result<u64, Fault> {
        match self {
            RoundPlayer::Slot(player, rounding) => {
                let round = player.play(rng, &mut ())?;
                Ok(rounding.map_or_else(|| round.whole_win(), |rounding| rounding.of(round.win)))
            }
            RoundPlayer::Instant(player) => player.play(rng),
        }
    }
}
