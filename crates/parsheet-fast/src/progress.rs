//! What a round has won and counted so far.

use crate::frame::copy_list;
use parsheet_model::{Formula, Ratio};
use parsheet_play::Round;

/// The part of a position that all its visits share.
#[derive(Clone)]
pub(crate) struct Progress<'a> {
    pub round: Round,
    /// The model's `state`, as the latest visit to start, call or end has left it.
    pub state: Vec<Ratio>,
    pub counts: RoundCounts<'a>,
}

#[derive(Clone, Copy, Default)]
pub(crate) struct RoundCounts<'a> {
    /// The cap in ticks, unless it has been lifted.
    pub cap: Option<Ratio>,
    /// Jackpots of this round that join its win only at the end, in ticks.
    pub outside_cap: Ratio,
    /// What the cap has cut from the pay that reached it.
    pub cut_off: Ratio,
    /// The mode's `given`, until a spin has met it.
    pub given: Option<&'a Formula>,
    /// Whether the round has only visited the stage that all rounds start in, and has had no label or stake.
    pub is_simple: bool,
    pub failed_tries: u32,
    pub spins: u32,
    /// The spins in tries that fell short of a `min_win`.
    pub discarded_spins: u32,
    /// The turns of loops outside spins, and of those since the latest landing or drop.
    pub turns: [u32; 2],
}

impl<'a> Progress<'a> {
    #[inline]
    pub fn copy_from(&mut self, other: &Progress<'a>) {
        let (round, from) = (&mut self.round, &other.round);
        (round.win, round.staked, round.capped, round.void) = (from.win, from.staked, from.capped, from.void);
        copy_list(&mut round.stages, &from.stages);
        copy_list(&mut round.labels, &from.labels);
        copy_list(&mut round.pots, &from.pots);
        copy_list(&mut self.state, &other.state);
        self.counts = other.counts;
    }

    /// Returns all that the round has won, in ticks.
    pub fn won(&self) -> Option<Ratio> {
        self.round.win.add(self.counts.outside_cap)
    }
}
