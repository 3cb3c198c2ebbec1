//! One player's rounds in sequence, each of which starts with what the last one left.

use super::Tally;
use super::known_rounds::KnownRounds;
use crate::{Player, Rng};
use parsheet_model::{Fault, Ratio};

/// A player with a generator of its own.
pub trait Sitting {
    /// Plays a round of the warm-up.
    fn warm_up(&mut self) -> Result<(), Fault> {
        self.play(None)
    }

    /// Plays a round, which is counted if there is a tally.
    fn play(&mut self, tally: Option<&mut Tally>) -> Result<(), Fault>;

    /// Completes the tally that the latest rounds were played for.
    fn flush(&mut self, _: &mut Tally) -> Result<(), Fault> {
        Ok(())
    }

    fn state(&self) -> &[Ratio];
    fn pots(&self) -> &[Ratio];
}

/// A sitting on random stream 1.
pub(super) struct FirstStreamSitting<'a> {
    pub player: Player<'a>,
    /// If there is one, this player plays each counted round again from the same state, and its round is what counts.
    counted: Option<Player<'a>>,
    known: Option<KnownRounds>,
    pub rng: Rng,
}

impl<'a> FirstStreamSitting<'a> {
    /// Returns a sitting whose player plays every round in full.
    pub fn in_full(player: Player<'a>, rng: Rng) -> FirstStreamSitting<'a> {
        FirstStreamSitting { player, counted: None, known: None, rng }
    }

    pub fn new(mut player: Player<'a>, counted: Option<Player<'a>>, rng: Rng) -> FirstStreamSitting<'a> {
        let known = if counted.is_none() { KnownRounds::new(&mut player) } else { None };
        FirstStreamSitting { player, counted, known, rng }
    }
}

impl Sitting for FirstStreamSitting<'_> {
    #[inline]
    fn warm_up(&mut self) -> Result<(), Fault> {
        if self.counted.is_some() { self.player.play(&mut self.rng, &mut ()).map(|_| ()) } else { self.play(None) }
    }

    #[inline]
    fn play(&mut self, tally: Option<&mut Tally>) -> Result<(), Fault> {
        let round = match (&mut self.known, &mut self.counted) {
            (Some(known), _) => return known.play(&mut self.player, &mut self.rng, tally),
            (None, None) => self.player.play(&mut self.rng, &mut ())?,
            (None, Some(counted)) => {
                counted.take_state_of(&self.player);
                self.player.play(&mut self.rng, &mut ())?;
                counted.play(&mut self.rng, &mut ())?
            }
        };
        tally.map_or(Ok(()), |tally| tally.add_round(round))
    }

    fn flush(&mut self, tally: &mut Tally) -> Result<(), Fault> {
        self.known.as_mut().map_or(Ok(()), |known| known.flush(tally))
    }

    fn state(&self) -> &[Ratio] {
        &self.player.state
    }

    fn pots(&self) -> &[Ratio] {
        &self.player.round.pots
    }
}
