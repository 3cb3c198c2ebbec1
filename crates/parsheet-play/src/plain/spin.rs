//! What one spin has paid and shown.

use parsheet_model::Ratio;

/// What the win rules paid in one spin, in ticks, before the ladder and all other multipliers of the stage.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Spin {
    /// What the cascading rules paid on each board that won.
    pub chain: Vec<Ratio>,
    /// What the other rules paid, if the stage's multiplier applies to them.
    pub once: Ratio,
    /// What the rules that the stage's multiplier skips paid.
    pub unmultiplied: Ratio,
    /// Each win rule's pay, with its drop. It is recorded only where a rule reads it.
    pub by_rule: Vec<(usize, Option<u32>, Ratio)>,
    /// The number of refills.
    pub drops: u32,
}
