//! What one spin has paid and shown.

use crate::amounts;
use parsheet_model::{Cascade, Ratio};

/// What the win rules paid in one spin, in ticks, before the ladder and all other multipliers of the stage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spin {
    /// What the cascading rules paid on each board that won.
    pub chain: Vec<Ratio>,
    /// The multiplier of each of those boards, if a formula gives it.
    pub board_multipliers: Vec<Ratio>,
    /// What the other rules paid, if the stage's multiplier applies to them.
    pub once: Ratio,
    /// What the rules that the stage's multiplier skips paid.
    pub unmultiplied: Ratio,
    /// Each win rule's pay, with its drop. It is recorded only where a rule reads it.
    pub by_rule: Vec<(usize, Option<u32>, Ratio)>,
    /// The number of refills.
    pub drops: u32,
}

impl Spin {
    /// Returns the cascade's multiplier on the board after so many drops, where the ladder started at `first_rung`.
    #[inline]
    pub(crate) fn multiplier_of_board(&self, cascade: &Cascade, first_rung: u32, drop: u32) -> Option<Ratio> {
        let of_ladder = || amounts::rung(&cascade.ladder, first_rung.checked_add(drop)?);
        self.board_multipliers.get(drop as usize).copied().or_else(of_ladder)
    }
}
